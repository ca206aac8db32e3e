/* Writes result.json, one entry to a line, without holding the run in memory. */
#include <assay/kit.h>

#include <errno.h>
#include <stdio.h>

#define RESULT_FORMAT 1

static const struct {
	const char *name;
	const char *type;
} arrays[] = {
	{ "steps", "step" },
	{ "schemes", "scheme" },
	{ "findings", "finding" },
	{ "checks", "check" },
	{ "summaries", "check.summary" },
	{ "evidence_summaries", "evidence.summary" },
	{ "requests", "request" },
	{ "clarifications", "clarification" },
	{ "disagreements", "disagreement" },
	{ "changes", "change" },
	{ "links", "chain.link" },
	{ "observations", "probe.observation" },
	{ "sources", "input" },
	{ "unexamined", "unexamined" },
};

static void
write_value(FILE *file, const char *before, const json_t *value)
{
	g_autofree char *text = assay_json_dump(value, 0);

	fprintf(file, "%s%s", before, text);
}

static void
write_array(assay_step *step, FILE *file, const char *name, const char *type)
{
	const char *separator = "\n  ";

	fprintf(file, ",\n\"%s\": [", name);
	assay_records_each (record, step, type) {
		json_auto_t *entry = json_pack("{s:s}", "id", assay_record_id(record));
		json_t *data = assay_record_data(record);

		/* A scheme's own id would give way to the record's. */
		if (json_object_get(data, "id") != NULL)
			json_object_set(entry, type, json_object_get(data, "id"));
		assay_json_copy(entry, record, "subjects");
		json_object_update_missing(entry, data);
		write_value(file, separator, entry);
		separator = ",\n  ";
	}
	fputs("\n]", file);
}

static bool
report(assay_step *step, GError **error)
{
	int fd = step->host->open_output(step->host, "result.json");
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (file == NULL)
		return fd < 0 ||
		       assay_fail(error, "cannot write result.json: %s", g_strerror(errno));
	fprintf(file, "{\n\"format\": %d", RESULT_FORMAT);
	write_value(file, ",\n\"date\": ", json_object_get(step->context, "date"));
	write_value(file, ",\n\"engagement\": ", step->engagement);
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		write_array(step, file, arrays[i].name, arrays[i].type);
	fputs("\n}\n", file);

	bool failed = ferror(file);

	return (fclose(file) == 0 && !failed) ||
	       assay_fail(error, "cannot write result.json: %s", g_strerror(errno));
}

ASSAY_ENTRY(report)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "json", .version = PACKAGE_VERSION,
	     .summary = "Writes result.json, for scripts", .consumes = ASSAY_LIST("*"),
	     .run = report_entry);

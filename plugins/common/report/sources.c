/* The sources and their custody, and what was left unexamined. */
#include "internal.h"

#define DEFAULT_VALIDITY "365d"

/* The last day on which dated evidence counts, for g_free. */
static char *
last_valid_day(const json_t *custody)
{
	gint64 date;
	gint64 validity;

	if (!assay_time_parse(
		    assay_json_string_or(custody, "date", assay_json_string(custody, "collected")),
		    &date) ||
	    !assay_duration_parse(assay_json_string_or(custody, "valid_for", DEFAULT_VALIDITY),
				  &validity))
		return NULL;
	return assay_date_format(date + validity);
}

static void
add_caveat(json_t *row, const char *flag, json_t *text)
{
	json_object_set_new(row, flag, json_true());
	json_array_append_new(assay_json_ensure(row, "caveats", json_array), text);
}

void
sources_read(report *run)
{
	json_auto_t *records = records_load(run, "stale");

	assay_json_each (record, records) {
		json_t *data = assay_record_data(record);
		const char *input =
			imports_listed_as(run, records_fetch(run, report_text(data, "input")));

		if (input != NULL)
			json_array_append(assay_json_ensure(run->stale, input, json_array), data);
	}
}

/* Only the gap map knows of a record's own date, and of which digests are current. */
static void
add_staleness(const report *run, json_t *row, const char *input, const json_t *custody)
{
	g_autofree char *last = last_valid_day(custody);

	if (last != NULL && g_strcmp0(last, assay_json_string(run->step->context, "date")) < 0) {
		add_caveat(row, "stale", assay_json_format("stale: valid until %s", last));
		return;
	}
	assay_json_each (found, json_object_get(run->stale, input)) {
		const char *subject = assay_json_string(found, "subject");

		add_caveat(row, "stale",
			   assay_json_format("stale%s%s: %s", subject ? " for " : "", subject ?: "",
					     report_text(found, "why")));
	}
}

void
sources_add_caveats(const report *run, json_t *row, const char *input, const json_t *custody)
{
	const char *supplier = assay_json_string(custody, "supplied_by");
	const char *sanitised = assay_json_string(custody, "sanitised");
	const char *from = assay_json_string(custody, "environment");
	const char *scope = assay_json_string_at(run->engagement, "/scope/environment");

	if (supplier != NULL)
		add_caveat(row, "supplied", assay_json_format("supplied by %s", supplier));
	add_staleness(run, row, input, custody);
	if (sanitised != NULL)
		add_caveat(row, "sanitised", assay_json_format("sanitised: %s", sanitised));
	if (from != NULL && scope != NULL && g_ascii_strcasecmp(from, scope) != 0)
		add_caveat(row, "elsewhere", assay_json_format("from %s, not %s", from, scope));
}

static json_t *
describe_custody(const json_t *custody)
{
	static const struct term fields[] = {
		{ "owner", "owner" },
		{ "revision", "revision" },
		{ "date", "dated" },
		{ "collected", "collected" },
		{ "valid_for", "valid for" },
		{ "environment", "from" },
		{ "applies_to", "applies to" },
		{ "refresh_when", "refresh when" },
		{ NULL },
	};
	json_auto_t *parts = json_array();

	for (const struct term *field = fields; field->name; field++) {
		g_autofree char *text = report_join(json_object_get(custody, field->name), ", ", 8);

		if (*text != '\0')
			json_array_append_new(parts, json_sprintf("%s %s", field->label, text));
	}

	g_autofree char *text = assay_json_join(parts, "; ");

	return json_string(*text ? text : NOT_STATED);
}

json_t *
rows_of_sources(report *run)
{
	json_auto_t *records = records_load(run, "input");
	json_auto_t *plain = json_array();
	json_t *rows = json_array();

	assay_json_each (record, records) {
		if (g_strcmp0(imports_listed_as(run, record), assay_record_id(record)) != 0)
			continue;

		const json_t *custody = json_object_get(assay_record_data(record), "custody");
		json_t *row = records_row(record, ASSAY_LIST("path", "sha256"));

		assay_json_copy(row, record, "step");
		assay_json_copy(row, custody, "supplied_by");
		json_object_set_new(row, "custody", describe_custody(custody));
		sources_add_caveats(run, row, assay_record_id(record), custody);
		json_array_append_new(json_object_get(row, "caveats") ? rows : plain, row);
	}
	json_array_extend(rows, plain);
	return rows;
}

void
sources_summarise(report *run)
{
	static const struct {
		const char *flag;
		const char *one;
		const char *many;
	} kinds[] = {
		{ "stale", "source is stale", "sources are stale" },
		{ "sanitised", "source is sanitised", "sources are sanitised" },
		{ "elsewhere", "source comes from another environment",
		  "sources come from another environment" },
	};
	json_t *rows = report_rows(run, REPORT_SOURCES);
	g_autofree char *total = report_count(json_array_size(rows), "source", "sources");

	wording_fact(report_part(run, "examined"), "Evidence read", total);
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		size_t count = 0;

		assay_json_each (row, rows)
			count += assay_json_true(row, kinds[i].flag);
		front_add_caveat(run, count, kinds[i].one, kinds[i].many);
	}
}

json_t *
rows_of_untested(report *run)
{
	json_auto_t *records = records_load(run, "unexamined");
	json_auto_t *outside = json_array();
	json_t *rows = json_array();

	assay_json_each (what, assay_json_at(run->engagement, "/scope/excluded"))
		json_array_append_new(outside, json_pack("{s:O,s:s,s:s,s:s}", "what", what, "why",
							 "The owner left it out of the scope.",
							 "state", "Excluded", "tone", "neutral"));
	assay_json_each (record, records) {
		const json_t *affects = json_object_get(assay_record_data(record), "affects");
		bool is_outside = json_is_array(affects) && json_array_size(affects) == 0 &&
				  !assay_json_true(assay_record_data(record), "failed");
		json_t *row = records_row(record, ASSAY_LIST("what", "why"));

		assay_json_set(row, "state",
			       is_outside ? "Outside the conclusion" : "Not examined");
		assay_json_set(row, "tone", is_outside ? "neutral" : "doubt");
		json_array_append_new(is_outside ? outside : rows, row);
	}
	json_array_extend(rows, outside);
	return rows;
}

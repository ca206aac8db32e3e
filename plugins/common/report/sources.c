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

void
sources_read(report *run)
{
	json_auto_t *records = records_load(run, "stale");

	assay_json_each (record, records) {
		json_t *data = assay_record_data(record);
		const char *input =
			imports_listed_as(run, records_input(run, report_text(data, "input")));

		if (input != NULL)
			json_array_append(assay_json_ensure(run->state->stale, input, json_array),
					  data);
	}
}

/* Only the gap map knows of a record's own date, and of which digests are current. */
static void
add_staleness(report *run, GPtrArray **texts, const char *input, const json_t *custody)
{
	g_autofree char *last = last_valid_day(custody);

	if (last != NULL && g_strcmp0(last, assay_json_string(run->step->context, "date")) < 0) {
		report_add(run, texts, report_format(run, "stale: valid until %s", last));
		return;
	}
	assay_json_each (found, json_object_get(run->state->stale, input)) {
		const char *subject = assay_json_string(found, "subject");

		report_add(run, texts,
			   report_format(run, "stale%s%s: %s", subject ? " for " : "",
					 subject ?: "", report_text(found, "why")));
	}
}

struct report_caveats
sources_caveats(report *run, const char *input, const json_t *custody)
{
	const char *supplier = assay_json_string(custody, "supplied_by");
	const char *sanitised = assay_json_string(custody, "sanitised");
	const char *from = assay_json_string(custody, "environment");
	const char *scope = assay_json_string_at(run->state->engagement, "/scope/environment");
	struct report_caveats caveats = {
		.sanitised = sanitised != NULL,
		.elsewhere = from != NULL && scope != NULL && g_ascii_strcasecmp(from, scope) != 0,
	};

	if (supplier != NULL)
		report_add(run, &caveats.texts, report_format(run, "supplied by %s", supplier));

	size_t before = report_length(caveats.texts);

	add_staleness(run, &caveats.texts, input, custody);
	caveats.stale = report_length(caveats.texts) > before;
	if (caveats.sanitised)
		report_add(run, &caveats.texts, report_format(run, "sanitised: %s", sanitised));
	if (caveats.elsewhere)
		report_add(run, &caveats.texts, report_format(run, "from %s, not %s", from, scope));
	return caveats;
}

static const char *
describe_custody(report *run, const json_t *custody)
{
	static const struct term fields[] = {
		{ "owner", "owned by" },
		{ "revision", "revision" },
		{ "date", "dated" },
		{ "collected", "collected" },
		{ "valid_for", "valid for" },
		{ "environment", "from the environment" },
		{ "applies_to", "applies to" },
		{ "refresh_when", "to be refreshed when:" },
		{ NULL },
	};
	g_autoptr(GPtrArray) parts = report_lines_new();

	for (const struct term *field = fields; field->name; field++) {
		g_autofree char *text =
			records_join(json_object_get(custody, field->name), ", ", 8);

		if (*text != '\0')
			g_ptr_array_add(parts, g_strdup_printf("%s %s", field->label, text));
	}
	return parts->len ? report_take(run, report_join(parts, "; ", SIZE_MAX)) : NOT_STATED;
}

GPtrArray *
rows_of_sources(report *run)
{
	GPtrArray *rows = NULL;
	GPtrArray *plain = NULL;

	records_each (record, run, "input") {
		if (g_strcmp0(imports_listed_as(run, record), assay_record_id(record)) != 0)
			continue;

		const json_t *data = assay_record_data(record);
		const json_t *custody = json_object_get(data, "custody");
		struct report_source *source = report_new(run, struct report_source);

		*source = (struct report_source){
			.row = records_row(run, record),
			.path = records_line(run, data, "path"),
			.step = records_line(run, record, "step"),
			.supplied_by = records_string(run, custody, "supplied_by"),
			.caveats = sources_caveats(run, assay_record_id(record), custody),
			.custody = describe_custody(run, custody),
			.sha256 = records_line(run, data, "sha256"),
		};
		report_add(run, source->caveats.texts ? &rows : &plain, source);
	}
	report_add_all(run, &rows, plain);
	return rows;
}

void
sources_summarise(report *run)
{
	const GPtrArray *rows = report_rows(run, REPORT_SOURCES);
	g_autofree char *total = report_count(report_length(rows), "source", "sources");
	size_t stale = 0;
	size_t sanitised = 0;
	size_t elsewhere = 0;

	wording_fact(run, &run->examined, "Evidence read", total);
	report_each (const struct report_source, source, rows) {
		stale += source->caveats.stale;
		sanitised += source->caveats.sanitised;
		elsewhere += source->caveats.elsewhere;
	}
	front_add_caveat(run, stale, "source is stale", "sources are stale");
	front_add_caveat(run, sanitised, "source is sanitised", "sources are sanitised");
	front_add_caveat(run, elsewhere, "source comes from another environment",
			 "sources come from another environment");
}

GPtrArray *
rows_of_untested(report *run)
{
	GPtrArray *rows = NULL;
	GPtrArray *outside = NULL;

	assay_json_each (what, assay_json_at(run->state->engagement, "/scope/excluded")) {
		struct report_untested *surface = report_new(run, struct report_untested);

		*surface = (struct report_untested){
			.row = { .id = "", .state = "Excluded", .tone = REPORT_TONE_NEUTRAL },
			.what = json_string_value(what) ?: "",
			.why = "The engagement leaves it out of the scope.",
			.excluded = true,
		};
		report_add(run, &outside, surface);
	}
	records_each (record, run, "unexamined") {
		const json_t *data = assay_record_data(record);
		const json_t *affects = json_object_get(data, "affects");
		bool is_outside = json_is_array(affects) && json_array_size(affects) == 0 &&
				  !assay_json_true(data, "failed");
		struct report_untested *surface = report_new(run, struct report_untested);

		surface->row = records_row(run, record);
		surface->row.state = is_outside ? "Outside the conclusion" : "Not examined";
		surface->row.tone = is_outside ? REPORT_TONE_NEUTRAL : REPORT_TONE_DOUBT;
		surface->failed = assay_json_true(data, "failed");
		surface->what = records_line(run, data, "what");
		surface->why = records_line(run, data, "why");
		report_add(run, is_outside ? &outside : &rows, surface);
	}
	report_add_all(run, &rows, outside);
	return rows;
}

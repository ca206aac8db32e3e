/* Findings and their evidence as lines of plain text. */
#include "internal.h"

#include <string.h>

char *
report_lead_line(const json_t *lead)
{
	const char *state = assay_json_string(lead, "state");
	const char *basis = assay_json_string(lead, "basis");

	if (state == NULL)
		return g_strdup(report_text(lead, "text"));
	return g_strdup_printf("%s (%s%s%s)", report_text(lead, "text"), state, basis ? ", " : "",
			       basis ? basis : "");
}

char *
report_origin_line(const json_t *origin, bool with_digest)
{
	GString *line = g_string_new(assay_json_string(origin, "place"));
	const char *sha256 = assay_json_string(origin, "sha256");
	g_autofree char *caveats = report_join(json_object_get(origin, "caveats"), "; ", SIZE_MAX);

	if (line->len == 0)
		g_string_printf(line, "the step \"%s\"", report_text(origin, "step"));
	if (with_digest && sha256 != NULL)
		g_string_append_printf(line, ", sha256:%s", sha256);
	if (*caveats != '\0')
		g_string_append_printf(line, " (%s)", caveats);
	return g_string_free(line, FALSE);
}

json_t *
report_place_lines(const json_t *leads)
{
	json_auto_t *places = report_places(leads);
	json_t *lines = json_array();

	assay_json_each (origin, places) {
		g_autofree char *line = report_origin_line(origin, false);

		assay_json_append(lines, line);
	}
	return lines;
}

static void
add_leads(json_t *lines, const char *label, const json_t *leads, const char *detail)
{
	assay_json_each (lead, leads) {
		json_auto_t *brief = json_copy(lead);

		if (strstr(detail, report_text(lead, "text")) != NULL)
			assay_json_set(brief, "text", "as above");

		g_autofree char *what = report_lead_line(brief);

		json_array_append_new(lines, json_sprintf("%s (record %s): %s", label,
							  report_text(lead, "id"), what));
		assay_json_each (origin, json_object_get(lead, "origins")) {
			g_autofree char *from = report_origin_line(origin, true);

			json_array_append_new(lines, json_sprintf("  from %s", from));
		}
	}
}

json_t *
report_need_lines(const json_t *finding)
{
	json_t *lines = json_array();

	assay_json_each (need, json_object_get(finding, "needs")) {
		const char *detail = report_text(need, "detail");
		bool said = *detail == '\0' || assay_json_is(finding, "detail", detail);

		json_array_append_new(lines,
				      json_sprintf("%s (%s)%s%s", report_text(need, "heading"),
						   report_text(need, "label"), said ? "" : ": ",
						   said ? "" : detail));
	}
	return lines;
}

json_t *
report_account(report *run, const json_t *finding, size_t most_leads)
{
	json_t *lines =
		json_pack("[s++]", report_text(finding, "label"), ": ",
			  assay_json_string_or(finding, "detail", report_text(finding, "heading")));
	json_auto_t *needs = report_need_lines(finding);
	json_auto_t *leads = report_finding_leads(run, finding, most_leads);
	json_auto_t *against =
		report_trace(run, json_object_get(finding, "counterevidence"), most_leads);

	assay_json_each (need, needs)
		json_array_append_new(lines, json_sprintf("Needs: %s", json_string_value(need)));
	add_leads(lines, "Evidence", leads, report_text(finding, "detail"));
	add_leads(lines, "Counterevidence", json_object_get(against, "leads"), "");
	assay_json_each (fact, json_object_get(finding, "facts"))
		json_array_append_new(lines, json_sprintf("%s: %s", report_text(fact, "label"),
							  report_text(fact, "text")));
	return lines;
}

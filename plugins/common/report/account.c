/* Findings and their evidence as lines of plain text. */
#include "internal.h"

#include <string.h>

char *
report_lead_line(const struct report_lead *lead)
{
	if (lead->state == NULL)
		return g_strdup(lead->text);
	return g_strdup_printf("%s (%s%s%s)", lead->text, lead->state, lead->basis_name ? ", " : "",
			       lead->basis_name ?: "");
}

char *
report_origin_line(const struct report_origin *origin, bool with_digest)
{
	GString *line = g_string_new(origin->place);
	g_autofree char *caveats = report_join(origin->caveats, "; ", SIZE_MAX);

	if (line->len == 0)
		g_string_printf(line, "the step \"%s\"", origin->step);
	if (with_digest && origin->sha256 != NULL)
		g_string_append_printf(line, ", sha256:%s", origin->sha256);
	if (*caveats != '\0')
		g_string_append_printf(line, " (%s)", caveats);
	return g_string_free(line, FALSE);
}

GPtrArray *
report_place_lines(const GPtrArray *leads)
{
	g_autoptr(GPtrArray) places = report_places(leads);
	GPtrArray *lines = report_lines_new();

	report_each (const struct report_origin, origin, places)
		g_ptr_array_add(lines, report_origin_line(origin, false));
	return lines;
}

static void
add_leads(GPtrArray *lines, const char *label, const GPtrArray *leads, const char *detail)
{
	report_each (const struct report_lead, lead, leads) {
		struct report_lead brief = *lead;

		if (strstr(detail, lead->text) != NULL)
			brief.text = "as above";

		g_autofree char *what = report_lead_line(&brief);

		g_ptr_array_add(lines,
				g_strdup_printf("%s (record %s): %s", label, lead->id, what));
		report_each (const struct report_origin, origin, lead->origins) {
			g_autofree char *from = report_origin_line(origin, true);

			g_ptr_array_add(lines, g_strconcat("  from ", from, NULL));
		}
		report_each (const char, fix, lead->fixes)
			g_ptr_array_add(lines, g_strconcat("  fix ", fix, NULL));
	}
}

GPtrArray *
report_need_lines(const struct report_finding *finding)
{
	GPtrArray *lines = report_lines_new();

	report_each (const struct report_need, need, finding->needs) {
		bool said = *need->detail == '\0' || g_strcmp0(finding->detail, need->detail) == 0;

		g_ptr_array_add(lines, g_strdup_printf("%s (%s)%s%s", need->heading,
						       report_statuses[need->status].label,
						       said ? "" : ": ", said ? "" : need->detail));
	}
	return lines;
}

GPtrArray *
report_account(report *run, const struct report_finding *finding, size_t most_leads)
{
	GPtrArray *lines = report_lines_new();
	g_autoptr(GPtrArray) needs = report_need_lines(finding);
	g_autoptr(GPtrArray) leads = report_finding_leads(run, finding, most_leads);
	g_autoptr(GPtrArray) against =
		report_trace(run, finding->grounds.counterevidence, most_leads, NULL);

	g_ptr_array_add(lines, g_strconcat(report_statuses[finding->status].label, ": ",
					   finding->detail ?: finding->heading, NULL));
	report_each (const char, need, needs)
		g_ptr_array_add(lines, g_strconcat("Needs: ", need, NULL));
	add_leads(lines, "Evidence", leads, finding->detail ?: "");
	add_leads(lines, "Counterevidence", against, "");
	for (enum report_field field = 0; field < REPORT_FIELDS; field++)
		if (finding->fields[field] != NULL)
			g_ptr_array_add(lines, g_strconcat(report_field_labels[field], ": ",
							   finding->fields[field], NULL));
	return lines;
}

#include "evidence.h"

#include "tables.h"

#include <common/report/trace.h>

/* The records that the whole gap map describes are shared out among its needs, so that the page
 * stays light however many requirements and containers there are. */
#define LEAD_BUDGET 5000
#define FEWEST_LEADS 2
#define MOST_LEADS 25
#define FOLDED_BUDGET 2000
#define MOST_FOLDED 1000

struct evidence_budget
evidence_budget(report *run)
{
	size_t needs = 1;

	report_each (const struct report_finding, finding, run->findings)
		needs += report_length(finding->needs);
	return (struct evidence_budget){ run, CLAMP(LEAD_BUDGET / needs, FEWEST_LEADS, MOST_LEADS),
					 FOLDED_BUDGET };
}

static char *
path_of(const void *origin)
{
	return g_strdup(((const struct report_origin *)origin)->path ?: "");
}

/* A text for each file, as in "pods.json:4, 19, 34". */
static json_t *
further_new(const GPtrArray *origins)
{
	g_autoptr(GPtrArray) files = report_groups(origins, path_of);
	json_t *texts = json_array();

	report_each (const GPtrArray, places, files) {
		g_autoptr(GString) text = g_string_new(NULL);

		report_each (const struct report_origin, origin, places)
			if (origin_index == 0)
				g_string_append(text, origin->place ?: origin->step);
			else if (origin->line > 0)
				g_string_append_printf(text, ", %" G_GINT64_FORMAT, origin->line);
		assay_json_append(texts, text->str);
	}
	return texts;
}

/* The table of sources is sure to have a row only for the leads that are shown at first sight. */
static json_t *
lead_new(const struct report_lead *lead, const char *ref, bool linked)
{
	json_t *origins = json_array();

	report_each (const struct report_origin, origin, lead->origins)
		json_array_append_new(
			origins,
			json_pack("{s:s*,s:s*,s:s,s:s*,s:o}", "input",
				  linked ? origin->input : NULL, "place", origin->place, "step",
				  origin->step, "sha256", origin->sha256, "caveats",
				  tables_texts(report_cell_of_list(origin->caveats), 0, SIZE_MAX)));
	return json_pack("{s:o,s:s,s:s,s:s,s:s*,s:s,s:s*,s:o,s:o,s:s*}", "fixes",
			 tables_texts(report_cell_of_list(lead->fixes), 0, SIZE_MAX), "id",
			 lead->id, "type", lead->type, "text", lead->text, "state", lead->state,
			 "tone", report_tone_name(lead->tone), "basis", lead->basis_name, "origins",
			 origins, "further", further_new(lead->further), "unfollowed",
			 lead->more_origins ? ref : NULL);
}

static void
set_count(json_t *view, const char *key, size_t count)
{
	g_autofree char *text = count ? report_count(count, "more record", "more records") : NULL;

	assay_json_set(view, key, text);
}

json_t *
evidence_new(struct evidence_budget *budget, const struct report_finding *finding,
	     const GPtrArray *ids, bool by_target)
{
	if (report_length(ids) == 0)
		return NULL;

	size_t room = by_target ? 0 : MIN(budget->folded_leads, MOST_FOLDED);
	size_t more;
	g_autoptr(GPtrArray) leads =
		report_trace(budget->run, ids, budget->most_leads + room, &more);
	json_t *view = json_pack("{s:s,s:b}", "ref", finding->ref, "by_target", by_target);

	report_each (const struct report_lead, lead, leads) {
		bool shown = lead_index < budget->most_leads;

		json_array_append_new(
			assay_json_ensure(view, shown ? "leads" : "folded", json_array),
			lead_new(lead, finding->ref, shown));
	}

	size_t folded = json_array_size(json_object_get(view, "folded"));

	budget->folded_leads -= folded;
	set_count(view, "fold", folded);
	set_count(view, "more", more);
	return view;
}

void
evidence_cite(const struct evidence_budget *budget, const GPtrArray *ids, GHashTable *cited)
{
	g_autoptr(GPtrArray) leads = report_trace(budget->run, ids, budget->most_leads, NULL);

	report_each (const struct report_lead, lead, leads)
		report_each (const struct report_origin, origin, lead->origins)
			if (origin->input != NULL)
				g_hash_table_add(cited, (char *)origin->input);
}

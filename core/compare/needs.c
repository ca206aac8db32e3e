#include "needs.h"

#include <assay/kit.h>
#include <assay/vet.h>

json_t *
needs_by_key(const json_t *finding)
{
	json_t *needs = json_object();

	assay_json_each (need, json_object_get(finding, "needs")) {
		const char *basis = assay_json_string_at(need, "/need/basis");
		g_autofree char *stem =
			g_strjoin(" ", assay_json_string_or(need, "subject", ""),
				  assay_json_string_or(need, "kind", ""),
				  assay_json_string_or(need, "name", ""), basis, NULL);
		g_autofree char *key = g_strdup(stem);

		for (int n = 2; json_object_get(needs, key) != NULL; n++) {
			g_free(key);
			key = g_strdup_printf("%s %d", stem, n);
		}
		json_object_set(needs, key, need);
	}
	return needs;
}

static void
add_checks(json_t *names, const json_t *need)
{
	if (assay_json_is(need, "kind", "check"))
		assay_json_append_once(names, assay_json_string_or(need, "name", ""));
	assay_json_each (branch, json_object_get(need, "branches"))
		add_checks(names, branch);
}

json_t *
needs_checks(const json_t *need)
{
	json_t *names = json_array();

	add_checks(names, need);
	return names;
}

static json_t *
demand_of(const json_t *written)
{
	json_t *demand = json_object();
	json_t *branches = json_array();

	json_object_update(demand, (json_t *)written);
	json_object_del(demand, "what");
	json_object_del(demand, "owner");
	assay_json_each (branch, json_object_get(written, "any"))
		json_array_append_new(branches, demand_of(branch));
	json_object_set_new(demand, "any", branches);
	return demand;
}

bool
needs_ask_alike(const json_t *one, const json_t *other)
{
	json_auto_t *first = demand_of(json_object_get(one, "need"));
	json_auto_t *second = demand_of(json_object_get(other, "need"));

	return json_equal(first, second);
}

bool
needs_open(const json_t *judged)
{
	return assay_vet_is_open(assay_json_string(judged, "status"));
}

bool
needs_met(const json_t *judged)
{
	return assay_json_is(judged, "status", "demonstrated") ||
	       assay_json_is(judged, "status", "documented");
}

bool
needs_waived(const json_t *judged)
{
	return assay_json_is(judged, "status", "not-applicable");
}

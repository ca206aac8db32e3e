/* The plan of action and milestones: an item for each request, tied to the risks that it ends. */
#include "parts.h"

static json_t *
item_new(const report *run, const char *key, json_t *title, json_t *description)
{
	return json_pack("{s:o,s:o,s:o}", "uuid", parts_uuid(run, "poam-item", key), "title", title,
			 "description", description);
}

static void
relate(json_t *item, const json_t *entry)
{
	static const char *const relations[][3] = {
		{ "/finding/uuid", "related-findings", "finding-uuid" },
		{ "/observation/uuid", "related-observations", "observation-uuid" },
		{ "/risk/uuid", "related-risks", "risk-uuid" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(relations); i++)
		json_array_append_new(
			assay_json_ensure(item, relations[i][1], json_array),
			json_pack("{s:O}", relations[i][2], assay_json_at(entry, relations[i][0])));
}

/* Strikes what the request blocks from waiting. */
static json_t *
request_item(const struct assessment *assessment, const struct report_request *request,
	     json_t *waiting, json_t *seen)
{
	const char *what = request->what;
	g_autofree char *blocks = report_join(request->blocks, ", ", SIZE_MAX);
	g_autofree char *title = report_shorten(what, 200);
	g_autofree char *identity = g_strjoin("\n", request->instruction, request->owner, NULL);
	json_t *alike = assay_json_ensure(seen, identity, json_array);
	g_autofree char *key = g_strdup_printf("%s\n%zu", identity, json_array_size(alike));
	g_autoptr(GPtrArray) lines = report_lines_new();

	g_ptr_array_add(lines, g_strdup(what));
	g_ptr_array_add(lines, g_strconcat("Blocks: ", blocks, NULL));

	json_t *item = item_new(assessment->run, key, parts_line(title), parts_paragraphs(lines));

	json_array_append_new(alike, json_null());
	parts_add_property(item, "order", request->number);
	parts_add_property(item, "kind", request->kind_name);
	parts_add_property(item, "owner", request->owner);
	parts_add_property(item, "revisit-when", request->revisit_when);
	report_each (const char, ref, request->blocks) {
		const json_t *entry = json_object_get(assessment->entries, ref);

		if (json_object_get(entry, "risk") != NULL)
			relate(item, entry);
		json_object_del(waiting, ref);
	}
	return item;
}

static json_t *
items_new(const struct assessment *assessment, json_t *waiting)
{
	report *run = assessment->run;
	json_auto_t *requested = json_array();
	json_auto_t *seen = json_object();
	json_t *items = json_array();
	const char *key;
	json_t *entry;

	report_each (const struct report_request, request, report_rows(run, REPORT_PLAN))
		json_array_append_new(requested, request_item(assessment, request, waiting, seen));

	/* Whatever is open and has no request, a failed step above all, must still be in the plan.
	 */
	json_object_foreach (waiting, key, entry) {
		json_t *item =
			item_new(run, key, json_incref(assay_json_at(entry, "/finding/title")),
				 json_incref(assay_json_at(entry, "/finding/description")));

		relate(item, entry);
		json_array_append_new(items, item);
	}
	json_array_extend(items, requested);

	/* The schema demands an item. */
	if (json_array_size(items) == 0)
		json_array_append_new(items, item_new(run, "", json_string("No finding is open"),
						      parts_line(run->conclusion)));
	return items;
}

json_t *
poam_new(const struct assessment *assessment)
{
	json_auto_t *waiting = json_object();
	json_t *body = json_pack("{s:{s:s,s:o}}", "system-id", "identifier-type",
				 "http://ietf.org/rfc/rfc4122", "id",
				 parts_uuid(assessment->run, "system", ""));
	const char *key;
	json_t *entry;

	json_object_foreach (assessment->entries, key, entry) {
		if (json_object_get(entry, "risk") == NULL)
			continue;
		parts_gather(body, entry);
		json_object_set(waiting, key, entry);
	}
	json_object_set_new(body, "poam-items", items_new(assessment, waiting));
	return parts_document(assessment, "plan-of-action-and-milestones",
			      "Plan of action and milestones", body);
}

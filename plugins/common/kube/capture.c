#include <common/kube/capture.h>

#include <common/kube/kube.h>

struct capture {
	assay_step *step;
	const assay_input *input;
	capture_visitor *visit;
	void *state;
	bool empty;
};

static void
report(struct capture *capture, int line, const char *problem)
{
	capture->empty = false;
	assay_step_fail(capture->step, "%s:%d: %s", capture->input->path, line, problem);
}

static bool
is_list_of_things(const json_t *value)
{
	const json_t *first = json_array_get(value, 0);

	return json_is_array(value) && !json_is_string(first);
}

/* YAML that is cut short is still valid, but kubectl writes a list's kind after its items. */
static const char *
shortfall_of(const struct document *document, const json_t *value)
{
	if (document->json == NULL && json_object_get(value, "apiVersion") != NULL &&
	    json_object_get(value, "items") != NULL && json_object_get(value, "kind") == NULL)
		return "this list has no \"kind\", so it seems cut short; capture it again";
	return kube_shortfall(value);
}

static void
unpack(struct capture *capture, struct document *document, const json_t *value, int line)
{
	const char *shortfall = shortfall_of(document, value);
	const json_t *items = is_list_of_things(value) ? value : kube_items(value);
	struct capture_item item = { capture->step, capture->input, value, line, document };
	g_autoptr(GError) error = NULL;

	if (shortfall != NULL)
		report(capture, line, shortfall);
	assay_json_each (member, items)
		unpack(capture, document, member, document_line(document, member));

	/* Go writes an empty list as null. A workload stays one even if it has "items". */
	bool list = items != NULL || g_str_has_suffix(kube_kind(value), "List");

	if (shortfall != NULL || (list && json_object_get(value, "spec") == NULL))
		return;
	capture->empty = false;
	if (!capture->visit(&item, capture->state, &error))
		report(capture, line, error->message);
}

static bool
visit_document(struct document *document, void *capture, G_GNUC_UNUSED GError **error)
{
	unpack(capture, document, document->root, document->line);
	return true;
}

bool
capture_read(assay_step *step, const assay_input *input, capture_visitor *visit, void *state,
	     GError **error)
{
	struct capture capture = { step, input, visit, state, true };

	if (!documents_read(input, DOCUMENTS_SPLIT_LISTS, visit_document, &capture, error))
		return false;
	if (capture.empty)
		assay_unexamined(
			step, NULL, input->path,
			"it holds only an empty list; check the namespace, the selector or "
			"the name with which it was captured");
	return true;
}

const char *
capture_emit(const struct capture_item *item, const char *type, json_t *data)
{
	return assay_emit(item->step, type, data, item->input->id, item->line);
}

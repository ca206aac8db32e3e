#include <common/kube/capture.h>

#include <common/kube/kube.h>

#include <string.h>

struct capture {
	assay_step *step;
	const assay_input *input;
	capture_visitor *visit;
	void *state;
	bool empty;
	json_t *strangers; /* the unknown kinds that have been reported */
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
shortfall_of(const struct assay_document *document, const json_t *value)
{
	if (document->json == NULL && json_object_get(value, "apiVersion") != NULL &&
	    json_object_get(value, "items") != NULL && json_object_get(value, "kind") == NULL)
		return "this list has no \"kind\", so it seems cut short; capture it again";

	/* Daytona's listings, old and new. */
	if (json_object_get(value, "items") != NULL &&
	    (json_number_value(json_object_get(value, "totalPages")) > 1 ||
	     json_string_length(json_object_get(value, "nextCursor")) > 0))
		return "this is one page of a longer list; put the items of every page in one list";
	return kube_shortfall(value);
}

static void
unpack(struct capture *capture, struct assay_document *document, const json_t *value, int line)
{
	const char *shortfall = shortfall_of(document, value);
	const json_t *items = is_list_of_things(value) ? value : kube_items(value);
	struct capture_item item = { capture->step, capture->input, value,
				     line,	    document,	    capture->strangers };
	g_autoptr(GError) error = NULL;

	if (shortfall != NULL)
		report(capture, line, shortfall);
	assay_json_each (member, items)
		unpack(capture, document, member, assay_document_line(document, member));

	/* Go writes an empty list as null. A workload stays one even if it has "items". */
	bool list = items != NULL || g_str_has_suffix(kube_kind(value), "List");

	if (shortfall != NULL || (list && json_object_get(value, "spec") == NULL))
		return;
	capture->empty = false;
	if (!capture->visit(&item, capture->state, &error))
		report(capture, line, error->message);
}

/* No format has a field with a space in its name, but a message with a colon reads as one. */
static void
report_messages(struct capture *capture, struct assay_document *document)
{
	const char *key;
	json_t *value;

	json_object_foreach (document->root, key, value)
		if (document->json == NULL && strchr(key, ' ') && !g_str_has_prefix(key, "x-"))
			report(capture, assay_document_key_line(document, document->root, key),
			       "this is no field, and seems to be a tool's message, so the capture "
			       "may "
			       "lack something; fix the cause and capture it again");
}

static bool
visit_document(struct assay_document *document, void *capture, G_GNUC_UNUSED GError **error)
{
	report_messages(capture, document);
	unpack(capture, document, document->root, document->line);
	return true;
}

bool
capture_read(assay_step *step, const assay_input *input, capture_visitor *visit, void *state,
	     GError **error)
{
	json_auto_t *strangers = json_object();
	struct capture capture = { step, input, visit, state, true, strangers };

	if (!assay_documents_read(input, ASSAY_DOCUMENTS_SPLIT_LISTS, visit_document, &capture,
				  error))
		return false;
	if (capture.empty)
		assay_unexamined(
			step, NULL, input->path,
			"it holds only an empty list; check the namespace, the selector or "
			"the name with which it was captured");
	return true;
}

bool
capture_pass_over(const struct capture_item *item)
{
	if (kube_is_familiar(item->value))
		return true;

	g_autoptr(GPtrArray) pods = kube_pods(item->value, NULL);
	const struct kube_pod *pod = pods && pods->len > 0 ? pods->pdata[0] : NULL;
	const char *kind = kube_kind(item->value);

	if (pod != NULL && pod->spec != json_object_get(item->value, "spec"))
		return true;
	if (json_object_get(item->strangers, kind) == NULL) {
		g_autofree char *what = g_strdup_printf(
			"%.253s in %s", *kind ? kind : "an item without a kind", item->input->path);

		json_object_set_new(item->strangers, kind, json_true());
		assay_unexamined(
			item->step, NULL, what,
			"its kind is unknown (line %d); correct it, or leave it out and supply "
			"any pods that it makes",
			item->line);
	}
	return false;
}

const char *
capture_emit(const struct capture_item *item, const char *type, json_t *data)
{
	return assay_emit(item->step, type, data, item->input->id, item->line);
}

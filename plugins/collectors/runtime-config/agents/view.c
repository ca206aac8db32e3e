#include "view.h"

static void
view_free(void *data)
{
	g_free(((struct view *)data)->path);
	g_free(data);
}

/* Takes the path. */
static struct view *
view_new(struct agent *agent, char *path, size_t room)
{
	struct view *view = g_malloc0(sizeof *view + room * sizeof(struct part));

	if (agent->views == NULL)
		agent->views = g_ptr_array_new_with_free_func(view_free);
	g_ptr_array_add(agent->views, view);
	view->agent = agent;
	view->path = path;
	return view;
}

const struct view *
view_top(struct agent *agent)
{
	struct view *view = view_new(agent, g_strdup(""), agent->count);

	for (const struct layer *layer = agent->layers; view->count < agent->count; layer++)
		view->parts[view->count++] = (struct part){ layer, layer->item->value };
	return view;
}

const struct view *
view_only(const struct view *view, unsigned scopes)
{
	struct view *only = view_new(view->agent, g_strdup(view->path), view->count);

	for (const struct part *part = view->parts; part < view->parts + view->count; part++)
		if (part->layer->scope & scopes)
			only->parts[only->count++] = *part;
	return only;
}

const struct view *
view_over(const struct view *weaker, const struct view *stronger)
{
	struct view *both =
		view_new(weaker->agent, g_strdup(stronger->path), weaker->count + stronger->count);

	for (size_t i = 0; i < weaker->count; i++)
		both->parts[both->count++] = weaker->parts[i];
	for (size_t i = 0; i < stronger->count; i++)
		both->parts[both->count++] = stronger->parts[i];
	return both;
}

static json_t *
member_of(const struct part *part, const char *key)
{
	json_t *value = json_object_get(part->group, key);

	return json_is_null(value) ? NULL : value;
}

static void
cite_member(const struct view *view, const struct part *part, const char *key)
{
	struct agent *agent = view->agent;

	agent_enter(agent, part->layer);
	agent->line = assay_document_key_line(part->layer->item->document, part->group, key);
	reader_cite_key(&agent->reader, part->group, key);
}

static char *
path_of(const struct view *view, const char *key)
{
	return g_strconcat(view->path, *view->path ? "." : "", key, NULL);
}

/* A product refuses or skips a whole file for one setting of the wrong type. */
static void
doubt_type(const struct view *view, enum assay_field_type type)
{
	agent_doubt(view->agent, FACTS_POLICY, "cannot be read as %s", assay_field_type_name(type));
}

/* What becomes of a value that is no group. */
enum other_type {
	IS_WRONG,
	HIDES_GROUPS,
	IS_PASSED_OVER,
};

static const struct view *
enter(const struct view *view, const char *key, enum other_type other)
{
	struct view *inner = view_new(view->agent, path_of(view, key), view->count);

	for (const struct part *part = view->parts; part < view->parts + view->count; part++) {
		const json_t *value = member_of(part, key);

		if (json_is_object(value)) {
			inner->parts[inner->count++] = (struct part){ part->layer, value };
		} else if (value != NULL && other == IS_WRONG) {
			cite_member(view, part, key);
			doubt_type(view, ASSAY_FIELD_GROUP);
		} else if (value != NULL && other == HIDES_GROUPS) {
			inner->count = 0;
		}
	}
	return inner;
}

const struct view *
view_in(const struct view *view, const char *key)
{
	return enter(view, key, IS_WRONG);
}

const struct view *
view_in_if_group(const struct view *view, const char *key)
{
	return enter(view, key, HIDES_GROUPS);
}

const struct view *
view_in_any_group(const struct view *view, const char *key)
{
	return enter(view, key, IS_PASSED_OVER);
}

static const struct part *
strongest_with(const struct view *view, const char *key)
{
	for (size_t i = view->count; i-- > 0;)
		if (member_of(&view->parts[i], key) != NULL)
			return &view->parts[i];
	return NULL;
}

json_t *
view_value(const struct view *view, const char *key)
{
	const struct part *part = strongest_with(view, key);
	struct agent *agent = view->agent;

	if (part != NULL) {
		cite_member(view, part, key);
		return member_of(part, key);
	}

	g_autofree char *path = path_of(view, key);

	part = view->count ? &view->parts[view->count - 1] : NULL;
	agent_enter(agent, part ? part->layer : &agent->layers[agent->count - 1]);
	agent->line = assay_document_line(agent->layer->item->document, part ? part->group : NULL);
	reader_cite_option(&agent->reader, agent->line, path);
	return NULL;
}

json_t *
view_get(const struct view *view, const char *key, enum assay_field_type type)
{
	bool mistyped = false;
	json_t *value = assay_field_get(view_value(view, key), "", type, &mistyped);

	if (mistyped)
		doubt_type(view, type);
	return value;
}

const char *
view_text(const struct view *view, const char *key)
{
	return json_string_value(view_get(view, key, ASSAY_FIELD_TEXT));
}

bool
view_flag(const struct view *view, const char *key, bool otherwise)
{
	const json_t *value = view_get(view, key, ASSAY_FIELD_FLAG);

	return value ? json_is_true(value) : otherwise;
}

int
view_choice(const struct view *view, const char *key, const char *const *choices)
{
	const char *text = view_text(view, key);

	for (int i = 0; text && choices[i]; i++)
		if (g_str_equal(text, choices[i]))
			return i;
	if (text != NULL)
		agent_doubt(view->agent, FACTS_POLICY, "has a value that assay does not know");
	return -1;
}

const json_t *
view_keys(const struct view *view)
{
	json_auto_t *seen = json_object();
	json_t *keys = json_array();
	const char *key;
	json_t *value;

	for (const struct part *part = view->parts; part < view->parts + view->count; part++)
		json_object_update(seen, (json_t *)part->group);
	json_object_foreach (seen, key, value)
		assay_json_append(keys, key);
	json_array_append_new(view->agent->kept, keys);
	return keys;
}

bool
view_next(struct view_cursor *cursor)
{
	const struct view *view = cursor->view;
	struct agent *agent = view->agent;

	for (; cursor->part < view->count; cursor->part++, cursor->index = 0) {
		const struct part *part = &view->parts[cursor->part];
		const json_t *list = member_of(part, cursor->key);

		if (list == NULL || (!cursor->adding && part != strongest_with(view, cursor->key)))
			continue;
		if (!json_is_array(list)) {
			cite_member(view, part, cursor->key);
			doubt_type(view, ASSAY_FIELD_LIST);
		}
		if ((cursor->item = json_array_get(list, cursor->index)) == NULL)
			continue;
		agent_enter(agent, part->layer);
		agent->line =
			assay_document_item_line(part->layer->item->document, list, cursor->index);
		reader_cite_item(&agent->reader, list, cursor->index++);
		return true;
	}
	return false;
}

const char *
view_item_text(const struct view_cursor *cursor)
{
	if (!json_is_string(cursor->item))
		doubt_type(cursor->view, ASSAY_FIELD_TEXT);
	return json_string_value(cursor->item);
}

/* One group of settings as it is in each layer. Whatever looks at a setting also cites it, in the
 * file that decides it. A setting of the wrong type counts as unset, and casts doubt. */
#ifndef RUNTIME_CONFIG_AGENTS_VIEW_H
#define RUNTIME_CONFIG_AGENTS_VIEW_H

#include "agent.h"

struct part {
	const struct layer *layer;
	const json_t *group;
};

/* It lasts as long as its agent. */
struct view {
	struct agent *agent;
	char *path; /* the group's name, for a setting that no layer has */
	size_t count;
	struct part parts[]; /* weakest first */
};

/* The top level of every layer. */
const struct view *view_top(struct agent *agent);

/* Only the layers that have one of these scopes. */
const struct view *view_only(const struct view *view, unsigned scopes);

/* The group under a key. view_in_if_group is for a key that may have another type, which then
 * hides the weaker layers' groups; view_in_any_group passes over such a value. */
const struct view *view_in(const struct view *view, const char *key);
const struct view *view_in_if_group(const struct view *view, const char *key);
const struct view *view_in_any_group(const struct view *view, const char *key);

/* Two groups, of which the second overrides the first. */
const struct view *view_over(const struct view *weaker, const struct view *stronger);

/* The value in the strongest layer that has one, or NULL. */
json_t *view_value(const struct view *view, const char *key);
json_t *view_get(const struct view *view, const char *key, enum assay_field_type type);
const char *view_text(const struct view *view, const char *key);
bool view_flag(const struct view *view, const char *key, bool otherwise);

/* The position of a value among the choices. -1 if it is unset, or none of them, which casts
 * doubt. */
int view_choice(const struct view *view, const char *key, const char *const *choices);

/* The keys of all the layers, each once, as a list that lasts as long as the agent. */
const json_t *view_keys(const struct view *view);

struct view_cursor {
	const struct view *view;
	const char *key;
	bool adding;
	size_t part, index;
	json_t *item;
};

bool view_next(struct view_cursor *cursor);

/* Loops over a list with cursor.item, citing each: that of every layer if the layers add up, or
 * else that of the strongest one. */
#define view_each_added(cursor, view, key)                                                         \
	for (struct view_cursor cursor = { view, key, true }; view_next(&(cursor));)
#define view_each(cursor, view, key)                                                               \
	for (struct view_cursor cursor = { view, key, false }; view_next(&(cursor));)

/* The item as text. Anything else casts doubt, and is NULL. */
const char *view_item_text(const struct view_cursor *cursor);

#endif

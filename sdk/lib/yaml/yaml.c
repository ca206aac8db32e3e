/* Builds Jansson values from libyaml's events. libyaml leaves aliases, merge keys, duplicate keys
 * and every limit to its caller. */
#include <lib/yaml/syntax.h>

#include <assay/text.h>

#include <string.h>
#include <yaml.h>

/* Towards the limit on values, long text counts as one value for every so many bytes. */
#define BYTES_PER_VALUE (ASSAY_DOCUMENTS_SIZE_LIMIT / ASSAY_DOCUMENTS_VALUE_LIMIT)

#define RENDER_IT "if this is a template, render it first, as with \"helm template\""

static const char *const compose_sections[] = { "services", "networks", "volumes",
						"secrets",  "configs",	NULL };

/* A CloudFormation template may write its functions in these as tags. */
static const char *const template_sections[] = { "Conditions", "Globals", "Metadata", "Outputs",
						 "Resources",  "Rules",	  NULL };
static const char *const template_tags[] = {
	"!And",		 "!Base64",	  "!Cidr",
	"!Condition",	 "!Contains",	  "!EachMemberEquals",
	"!EachMemberIn", "!Equals",	  "!FindInMap",
	"!GetAZs",	 "!GetAtt",	  "!If",
	"!ImportValue",	 "!Join",	  "!Length",
	"!Not",		 "!Or",		  "!Ref",
	"!RefAll",	 "!Select",	  "!Split",
	"!Sub",		 "!ToJsonString", "!Transform",
	"!ValueOf",	 "!ValueOfAll",	  NULL,
};

struct anchor {
	json_t *value;
	size_t values; /* how many it holds, with its aliases expanded */
	int height;
};

struct builder {
	struct reading *reading;
	const char *text; /* of one document, which has a parser of its own */
	size_t length;
	int first_line;
	int open; /* how many collections the events so far have begun and not ended */
	yaml_parser_t parser;
	yaml_event_t event;
	GHashTable *anchors;
	struct assay_document_places *places;
	bool compose_section; /* the value being built lies in one */
	bool template_section;
	size_t values;	 /* in the document so far, with aliases expanded */
	size_t anchored; /* of those, how many the anchors keep alive */
	size_t repeats;	 /* how many more values the file's aliases may stand for */
	size_t taken;
	int depth;
	int deepest;
};

static void
anchor_free(void *data)
{
	struct anchor *anchor = data;

	json_decref(anchor->value);
	g_free(anchor);
}

static int
event_line(const struct builder *builder)
{
	return (int)builder->event.start_mark.line + builder->first_line;
}

static bool
next_event(struct builder *builder)
{
	const yaml_parser_t *parser = &builder->parser;

	yaml_event_delete(&builder->event);
	if (yaml_parser_parse(&builder->parser, &builder->event)) {
		yaml_event_type_t type = builder->event.type;

		builder->open +=
			type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
		builder->open -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
		return true;
	}

	int line = (int)parser->problem_mark.line + builder->first_line;

	/* A forbidden character is reported by its offset alone. */
	if (parser->error == YAML_READER_ERROR)
		for (size_t i = 0; i < parser->problem_offset; i++)
			line += builder->text[i] == '\n';
	return reading_fail(builder->reading, line, "not valid YAML: %s%s%s%s",
			    parser->problem ? parser->problem : "out of memory",
			    parser->context ? " " : "", parser->context ? parser->context : "",
			    memmem(builder->text, builder->length, "{{", 2) ? "; " RENDER_IT : "");
}

static bool
count_values(struct builder *builder, size_t values, int height)
{
	builder->values += values;
	builder->deepest = MAX(builder->deepest, builder->depth + height);
	if (builder->depth + height > ASSAY_DOCUMENTS_DEPTH_LIMIT)
		return reading_too_deep(builder->reading, event_line(builder));
	if (builder->values > ASSAY_DOCUMENTS_VALUE_LIMIT)
		return reading_too_large(builder->reading, event_line(builder));
	return true;
}

static bool
visit(struct builder *builder, json_t *root, int line, size_t taken)
{
	struct assay_document document = {
		.root = root, .line = line, .taken = taken, .places = builder->places
	};

	return reading_visit(builder->reading, &document);
}

static json_t *
build_alias(struct builder *builder)
{
	const char *name = (const char *)builder->event.data.alias.anchor;
	const struct anchor *anchor = g_hash_table_lookup(builder->anchors, name);

	if (anchor == NULL) {
		reading_fail(builder->reading, event_line(builder),
			     "this alias names no anchor that is complete before it");
		return NULL;
	}
	if (anchor->values > builder->repeats ||
	    builder->values + anchor->values > ASSAY_DOCUMENTS_VALUE_LIMIT) {
		reading_fail(builder->reading, event_line(builder),
			     "the aliases expand past the limit of %d values; use fewer",
			     ASSAY_DOCUMENTS_VALUE_LIMIT);
		return NULL;
	}
	builder->repeats -= anchor->values;
	return count_values(builder, anchor->values, anchor->height) ? json_incref(anchor->value)
								     : NULL;
}

/* The text of the current scalar, once it has been counted. */
static const char *
scalar_text(struct builder *builder)
{
	const char *text = (const char *)builder->event.data.scalar.value;
	size_t length = builder->event.data.scalar.length;

	/* libyaml has checked all but what an escape stands for. */
	if (builder->event.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE &&
	    !g_utf8_validate_len(text, length, NULL)) {
		reading_fail(builder->reading, event_line(builder),
			     "this text holds a NUL or an escape that is not a character");
		return NULL;
	}
	return count_values(builder, 1 + length / BYTES_PER_VALUE, 0) ? text : NULL;
}

static json_t *
build_scalar(struct builder *builder, const char *tag)
{
	const char *text = scalar_text(builder);
	bool typed = builder->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;

	if (text == NULL)
		return NULL;
	if (tag != NULL)
		typed = !g_strv_contains(ASSAY_LIST("!", YAML_STR_TAG, YAML_TIMESTAMP_TAG), tag);
	return typed ? syntax_plain_scalar(text) : json_string_nocheck(text);
}

static json_t *build_value(struct builder *builder, bool split);

/* Moves to the end of an item that has a fault, if the parser can go on. */
static bool
skip_item(struct builder *builder, int open)
{
	if (builder->parser.error != YAML_NO_ERROR || builder->reading->stopped)
		return false;
	while (builder->open > open)
		if (builder->open > ASSAY_DOCUMENTS_DEPTH_LIMIT || !next_event(builder))
			return false;

	/* The places of its values are forgotten, so no alias may lead to them. */
	g_hash_table_remove_all(builder->anchors);
	return true;
}

static json_t *
build_list(struct builder *builder, bool split)
{
	json_auto_t *list = json_array();
	int open = builder->open;

	while (next_event(builder)) {
		if (builder->event.type == YAML_SEQUENCE_END_EVENT)
			return json_incref(list);

		size_t values = builder->values;
		size_t anchored = builder->anchored;
		struct places_mark start = places_mark(builder->places);
		int line = event_line(builder);
		json_auto_t *item = build_value(builder, false);

		if (item == NULL) {
			if (!split || !skip_item(builder, open))
				return NULL;
			places_forget(builder->places, start);
			builder->values = values;
			continue;
		}
		if (!split || !json_is_object(item)) {
			json_array_append(list, item);
			places_add_member(builder->places, NULL, line);
			continue;
		}
		if (!visit(builder, item, line, 0))
			return NULL;
		builder->taken++;
		if (builder->anchored == anchored)
			places_forget(builder->places, start);
		builder->values = MIN(builder->values, values + builder->anchored - anchored);
	}
	return NULL;
}

/* Takes the reference to value. */
static bool
add_member(const struct builder *builder, json_t *mapping, const char *key, json_t *value, int line)
{
	if (json_object_set_new_nocheck(mapping, key, value) != 0)
		return false;
	places_add_member(builder->places, json_object_iter_key(json_object_iter_at(mapping, key)),
			  line);
	return true;
}

/* A key written in the mapping wins over a merged one, and an earlier merge over a later. */
static bool
merge(const struct builder *builder, json_t *mapping, json_t *merged, int line)
{
	json_auto_t *sources =
		json_is_array(merged) ? json_incref(merged) : json_pack("[O]", merged);
	const char *key;
	json_t *value;

	assay_json_each (source, sources) {
		if (!json_is_object(source))
			return reading_fail(builder->reading, line,
					    "\"<<\" merges a mapping, or a list of mappings");
		json_object_foreach (source, key, value)
			if (json_object_get(mapping, key) == NULL)
				add_member(builder, mapping, key, json_incref(value),
					   places_key_line(builder->places, source, key));
	}
	return true;
}

static char *
build_key(struct builder *builder)
{
	const yaml_event_t *event = &builder->event;

	if (event->type == YAML_SCALAR_EVENT && event->data.scalar.anchor == NULL &&
	    event->data.scalar.tag == NULL)
		return g_strdup(scalar_text(builder));

	int line = event_line(builder);
	json_auto_t *key = build_value(builder, false);

	if (key != NULL && !json_is_string(key))
		reading_fail(builder->reading, line, "a key must be text; " RENDER_IT);
	return g_strdup(json_string_value(key));
}

static bool
build_member(struct builder *builder, json_t *mapping, json_t *merges, bool split)
{
	int line = event_line(builder);
	bool plain = builder->event.type == YAML_SCALAR_EVENT &&
		     builder->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
	g_autofree char *key = build_key(builder);

	if (key == NULL)
		return false;

	json_t *owner = plain && strcmp(key, "<<") == 0 ? merges : mapping;

	if (json_object_get(owner, key) != NULL)
		return reading_fail(builder->reading, line, "duplicate key \"%s\"; keep one", key);
	if (!next_event(builder))
		return false;

	bool items = split && builder->event.type == YAML_SEQUENCE_START_EVENT &&
		     strcmp(key, "items") == 0;

	if (builder->depth == 1) {
		builder->compose_section = g_strv_contains(compose_sections, key);
		builder->template_section = g_strv_contains(template_sections, key);
	}
	if (owner == merges)
		return json_object_set_new_nocheck(merges, key, build_value(builder, items)) == 0;
	return add_member(builder, mapping, key, build_value(builder, items), line);
}

static json_t *
build_mapping(struct builder *builder, bool split)
{
	json_auto_t *mapping = json_object();
	json_auto_t *merges = json_object();
	int line = event_line(builder);

	while (next_event(builder)) {
		if (builder->event.type == YAML_MAPPING_END_EVENT) {
			json_t *merged = json_object_get(merges, "<<");

			if (merged != NULL && !merge(builder, mapping, merged, line))
				return NULL;
			return json_incref(mapping);
		}
		if (!build_member(builder, mapping, merges, split))
			return NULL;
	}
	return NULL;
}

static json_t *
build_collection(struct builder *builder, bool split)
{
	int line = event_line(builder);
	bool list = builder->event.type == YAML_SEQUENCE_START_EVENT;
	struct places_mark start = places_mark(builder->places);

	if (!count_values(builder, 1, 1))
		return NULL;
	builder->depth++;

	json_t *value = list ? build_list(builder, split) : build_mapping(builder, split);

	builder->depth--;
	places_add_collection(builder->places, value, line, start);
	return value;
}

static bool
check_tag(const struct builder *builder, const char *tag)
{
	if (tag == NULL || g_strv_contains(ASSAY_LIST("!", YAML_STR_TAG, YAML_TIMESTAMP_TAG,
						      YAML_NULL_TAG, YAML_BOOL_TAG, YAML_INT_TAG,
						      YAML_FLOAT_TAG, YAML_SEQ_TAG, YAML_MAP_TAG),
					   tag))
		return true;
	return reading_fail(builder->reading, event_line(builder),
			    "this tag is not understood; supply the file with its tags resolved");
}

/* Whether the value that starts with an event is in quotation marks or brackets. */
static bool
is_enclosed(const yaml_event_t *event)
{
	if (event->type == YAML_SEQUENCE_START_EVENT)
		return event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
	if (event->type == YAML_MAPPING_START_EVENT)
		return event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
	return event->data.scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ||
	       event->data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
}

/* The key that stands for a function's tag in the long form, for g_free; NULL for another tag. */
static char *
function_key(const struct builder *builder, const char *tag)
{
	if (tag == NULL || !builder->template_section || !g_strv_contains(template_tags, tag))
		return NULL;
	return g_strconcat(g_strv_contains(ASSAY_LIST("!Ref", "!Condition"), tag) ? "" : "Fn::",
			   tag + 1, NULL);
}

/* Takes the reference to argument. */
static json_t *
call_function(struct builder *builder, const char *key, json_t *argument, int line)
{
	struct places_mark start = places_mark(builder->places);
	json_t *call = json_object();

	add_member(builder, call, key, argument, line);
	places_add_collection(builder->places, call, line, start);
	return call;
}

/* Builds the value that starts with the current event, which is left at the value's last. */
static json_t *
build_value(struct builder *builder, bool split)
{
	const yaml_event_t *event = &builder->event;

	if (event->type == YAML_ALIAS_EVENT)
		return build_alias(builder);

	/* Scalars, lists and mappings all begin with these two members. */
	const char *tag = (const char *)event->data.scalar.tag;
	g_autofree char *name = g_strdup((const char *)event->data.scalar.anchor);
	int line = event_line(builder);
	bool enclosed = is_enclosed(event);
	size_t values = builder->values;
	int deepest = builder->deepest;
	bool reset = builder->compose_section && g_strcmp0(tag, "!reset") == 0;
	g_autofree char *function = function_key(builder, tag);

	if (function || reset || (builder->compose_section && g_strcmp0(tag, "!override") == 0))
		tag = NULL;
	if (!check_tag(builder, tag))
		return NULL;
	if (name != NULL)
		g_hash_table_remove(builder->anchors, name);
	builder->deepest = builder->depth;

	/* An alias must find the whole of its list, so one with an anchor is not split. */
	json_t *value = event->type == YAML_SCALAR_EVENT
				? build_scalar(builder, tag)
				: build_collection(builder, split && !name);

	if (value != NULL && enclosed &&
	    chatter_between(builder->reading, line,
			    (int)event->end_mark.line + builder->first_line)) {
		reading_fail(builder->reading, line,
			     "a line within this value looks like a tool's message; indent or "
			     "remove it");
		json_decref(value);
		return NULL;
	}
	if (value != NULL && reset) {
		json_decref(value);
		value = json_null();
	}
	if (value != NULL && function != NULL)
		value = call_function(builder, function, value, line);
	if (value != NULL && name != NULL) {
		struct anchor anchor = { json_incref(value), builder->values - values,
					 builder->deepest - builder->depth };

		builder->anchored += anchor.values;
		g_hash_table_insert(builder->anchors, g_steal_pointer(&name),
				    g_memdup2(&anchor, sizeof anchor));
	}
	builder->deepest = MAX(builder->deepest, deepest);
	return value;
}

static bool
read_document(struct builder *builder)
{
	if (!next_event(builder))
		return false;
	g_hash_table_remove_all(builder->anchors);
	places_forget(builder->places, (struct places_mark){ 0 });
	builder->compose_section = builder->template_section = false;
	builder->values = builder->anchored = builder->taken = 0;

	int line = event_line(builder);
	json_auto_t *root = build_value(builder, builder->reading->split);

	/* A fault in what follows the value shows only when the document's end is asked for. */
	if (root == NULL || !next_event(builder))
		return false;
	return json_is_null(root) || visit(builder, root, line, builder->taken);
}

/* The start of the next document: its directive, or else its "---", which at the margin can be
 * nothing else. Counts the lines passed. */
static const char *
next_document(const char *text, int *line)
{
	bool directed = *text == '%';

	while (*(text = strchrnul(text, '\n'))) {
		text++;
		++*line;

		bool marker = strncmp(text, "---", 3) == 0 && strchr(" \t\n", text[3]);

		if (!directed && (marker || strncmp(text, "%YAML", 5) == 0))
			break;
		directed &= !marker;
	}
	return text;
}

/* libyaml cannot go on after a fault, and reads ahead, so it gets one document at a time. */
static void
read_part(struct builder *builder)
{
	bool going = yaml_parser_initialize(&builder->parser) ||
		     reading_fail(builder->reading, builder->first_line, "out of memory");

	if (going)
		yaml_parser_set_input_string(&builder->parser, (const unsigned char *)builder->text,
					     builder->length);
	builder->open = 0;
	while (going && builder->event.type != YAML_STREAM_END_EVENT) {
		going = next_event(builder);
		if (going && builder->event.type == YAML_DOCUMENT_START_EVENT)
			going = read_document(builder);
	}
	yaml_event_delete(&builder->event);
	yaml_parser_delete(&builder->parser);
}

void
syntax_read_yaml(struct reading *reading, const char *text)
{
	g_autoptr(GHashTable) anchors =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, anchor_free);
	struct builder builder = { .reading = reading,
				   .anchors = anchors,
				   .places = places_new(),
				   .repeats = ASSAY_DOCUMENTS_VALUE_LIMIT + strlen(text) };

	for (int line = 1; *text && !reading->stopped;) {
		builder.text = text;
		builder.first_line = line;
		text = next_document(text, &line);
		builder.length = (size_t)(text - builder.text);
		read_part(&builder);
	}
	places_free(builder.places);
}

#include "protobuf-fields.h"

#include <string.h>

/* Whether the key is the name without its underscores, and with capitals after them. */
static bool
is_json_name(const char *key, const char *name)
{
	for (; *name; name++, key++)
		if (*key != (*name == '_' ? g_ascii_toupper(*++name) : *name))
			return false;
	return *key == '\0';
}

static const char *
name_of(const struct assay_field_rule *table, const char *key)
{
	for (; table->names; table++)
		for (const char *const *name = table->names; *name; name++)
			if (is_json_name(key, *name))
				return *name;
	return key;
}

const struct assay_field_rule *
protobuf_rule(const struct assay_field_rule *table, const char *key)
{
	return assay_field_table_find(table, name_of(table, key));
}

/* The spelling that the message uses. */
static const char *
key_of(const json_t *message, const char *name)
{
	const char *key;
	json_t *value;

	json_object_foreach ((json_t *)message, key, value)
		if (is_json_name(key, name))
			return key;
	return name;
}

json_t *
protobuf_get(struct reader *reader, unsigned facts, const json_t *message, const char *name,
	     enum assay_field_type type)
{
	return reader_get(reader, facts, message, key_of(message, name), type);
}

const char *
protobuf_text(struct reader *reader, unsigned facts, const json_t *message, const char *name,
	      const char *fallback)
{
	return reader_text(reader, facts, message, key_of(message, name)) ?: fallback;
}

bool
protobuf_flag(struct reader *reader, unsigned facts, const json_t *message, const char *name,
	      bool fallback)
{
	const json_t *value = json_object_get(message, key_of(message, name));
	json_int_t number = json_is_integer(value) ? json_integer_value(value) : -1;

	reader_cite(reader, message, key_of(message, name));
	if (number == 0 || number == 1)
		return number;
	value = protobuf_get(reader, facts, message, name, ASSAY_FIELD_FLAG);
	return value ? json_is_true(value) : fallback;
}

double
protobuf_number(struct reader *reader, unsigned facts, const json_t *message, const char *name,
		double fallback)
{
	const char *quoted = assay_json_string(message, key_of(message, name));
	guint64 number;

	reader_cite(reader, message, key_of(message, name));
	if (quoted != NULL && reader->item->document->json != NULL &&
	    g_ascii_string_to_unsigned(quoted + (*quoted == '-'), 10, 0, G_MAXUINT64, &number,
				       NULL))
		return *quoted == '-' ? -(double)number : (double)number;

	const json_t *value = protobuf_get(reader, facts, message, name, ASSAY_FIELD_NUMBER);

	return value ? json_number_value(value) : fallback;
}

int
protobuf_enum(struct reader *reader, unsigned facts, const json_t *message, const char *name,
	      const char *const *names, int fallback)
{
	const json_t *value = json_object_get(message, key_of(message, name));

	reader_cite(reader, message, key_of(message, name));
	for (int i = 0; names[i] != NULL; i++)
		if (json_is_number(value) ? json_number_value(value) == i
					  : g_strcmp0(json_string_value(value), names[i]) == 0)
			return i;
	if (value != NULL && !json_is_null(value))
		reader_doubt(reader, facts, "has a value that assay does not know");
	return fallback;
}

void
protobuf_account(struct reader *reader, const struct assay_field_rule *table, const json_t *value,
		 unsigned facts)
{
	const struct assay_field_rule *tables[] = { table, NULL };
	const char *key;
	json_t *member;

	assay_json_each (item, value)
		protobuf_account(reader, table, item, facts);
	json_object_foreach ((json_t *)value, key, member) {
		const char *name = reader->item->document->json ? name_of(table, key) : key;
		const struct assay_field_rule *rule = assay_field_table_find(table, name);

		reader_cite_key(reader, value, key);
		if (rule == NULL)
			reader_meet_unknown(reader, facts, assay_field_tables_nearest(tables, key));
		else if (strcmp(name, key) != 0 && json_object_get(value, name) != NULL)
			reader_doubt(reader, facts, "is also given in its other spelling");
		else if (rule->members != NULL)
			protobuf_account(reader, rule->members, member, rule->facts);
		else if (rule->use == ASSAY_FIELD_IS_DOUBTED && !assay_field_is_empty(member))
			reader_doubt(reader, rule->facts, rule->why);
	}
}

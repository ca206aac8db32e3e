#include <common/yaml/field.h>

#include <string.h>

static bool
is_whole(const json_t *value)
{
	double real = json_real_value(value);

	/* Every real this large is whole, and casting it would overflow. */
	return json_is_integer(value) ||
	       (json_is_real(value) && (ABS(real) > 1e18 || real == (double)(gint64)real));
}

static bool
is_list_of(const json_t *value, json_type type)
{
	assay_json_each (item, value)
		if (json_typeof(item) != type)
			return false;
	return json_is_array(value);
}

static bool
has_type(const json_t *value, enum field_type type)
{
	switch (type) {
	case FIELD_FLAG:
		return json_is_boolean(value);
	case FIELD_NUMBER:
		return is_whole(value);
	case FIELD_TEXT:
		return json_is_string(value);
	case FIELD_LIST:
		return json_is_array(value);
	case FIELD_TEXTS:
		return is_list_of(value, JSON_STRING);
	case FIELD_GROUP:
		return json_is_object(value);
	case FIELD_GROUPS:
		return is_list_of(value, JSON_OBJECT);
	}
	return false;
}

json_t *
field_get(const json_t *root, const char *path, enum field_type type, bool *mistyped)
{
	const json_t *value = root;

	while (*path && json_is_object(value)) {
		size_t length = strcspn(path, ".");

		value = json_object_getn(value, path, length);
		path += length + (path[length] == '.');
	}
	if (value == NULL || json_is_null(value))
		return NULL;
	if (*path == '\0' && has_type(value, type))
		return (json_t *)value;
	*mistyped = true;
	return NULL;
}

const char *
field_type_name(enum field_type type)
{
	static const char *const names[] = {
		[FIELD_FLAG] = "true or false",
		[FIELD_NUMBER] = "a whole number",
		[FIELD_TEXT] = "text",
		[FIELD_LIST] = "a list",
		[FIELD_TEXTS] = "a list of text",
		[FIELD_GROUP] = "a mapping",
		[FIELD_GROUPS] = "a list of mappings",
	};

	return names[type];
}

#include "sift.h"

#include <assay/text.h>

#include <string.h>

#define DIGITS "0123456789"

/* Throughout, a NULL out means that the value is only checked. */
static bool read_value(struct sift *sift, const struct shape *shape, json_t **out, GError **error);

static bool
fail(const struct sift *sift, const char *wanted, GError **error)
{
	return assay_fail(error, "%s:%d: not valid JSON: %s was expected%s", sift->name, sift->line,
			  wanted, *sift->at ? "" : ", but the file ends; is it cut short?");
}

char
sift_peek(struct sift *sift)
{
	for (;; sift->at++)
		if (*sift->at == '\n')
			sift->line++;
		else if (*sift->at != ' ' && *sift->at != '\t' && *sift->at != '\r')
			return *sift->at;
}

static bool
take(struct sift *sift, char wanted)
{
	if (sift_peek(sift) != wanted)
		return false;
	sift->at++;
	return true;
}

static bool
read_string(struct sift *sift, json_t **out, GError **error)
{
	const char *start = sift->at;
	const char *at = start + 1;
	bool escaped = false;

	for (; *at != '"'; at++) {
		bool escape = *at == '\\';

		escaped |= escape;
		at += escape;
		if ((unsigned char)*at < ' ' || (escape && !strchr("\"\\/bfnrtu", *at))) {
			sift->at = at;
			return fail(sift, "the rest of a string", error);
		}
	}
	sift->at = ++at;
	if (out != NULL)
		*out = escaped ? json_loadb(start, (size_t)(at - start), JSON_DECODE_ANY, NULL)
			       : json_stringn_nocheck(start + 1, (size_t)(at - start) - 2);
	return out == NULL || *out != NULL || fail(sift, "a valid \\u escape", error);
}

static bool
read_scalar(struct sift *sift, json_t **out, GError **error)
{
	const char *at = sift->at + (*sift->at == '-');
	size_t length = g_ascii_isdigit(*at) ? strspn(at, DIGITS ".eE+-") : 0;

	if (strncmp(sift->at, "true", 4) == 0 || strncmp(sift->at, "null", 4) == 0)
		length = 4;
	else if (strncmp(sift->at, "false", 5) == 0)
		length = 5;
	if (length == 0)
		return fail(sift, "a value", error);
	if (out != NULL)
		*out = *at == 't' || *at == 'f' ? json_boolean(*at == 't') : json_null();
	sift->at = at + length;
	return true;
}

static const struct shape *
find_member(const struct shape *members, const char *key)
{
	static const struct shape whole = { "" };

	if (members == NULL)
		return &whole;
	while (members->key != NULL && !g_str_equal(members->key, key))
		members++;
	return members->key ? members : NULL;
}

static bool
read_member(struct sift *sift, const struct shape *shape, json_t *object, GError **error)
{
	json_auto_t *name = NULL;
	json_auto_t *value = NULL;

	if (sift_peek(sift) != '"')
		return fail(sift, "a name in double quotes", error);
	if (!read_string(sift, object ? &name : NULL, error))
		return false;
	if (!take(sift, ':'))
		return fail(sift, "a colon", error);

	const char *key = json_string_value(name);
	const struct shape *member = key ? find_member(shape->members, key) : NULL;

	if (member == NULL)
		return read_value(sift, NULL, NULL, error);
	if (json_object_get(object, key) != NULL)
		return assay_fail(error, "%s:%d: \"%s\" is given twice; keep one", sift->name,
				  sift->line, key);
	if (member->visit != NULL && sift_peek(sift) != '[' && sift_peek(sift) != 'n')
		return assay_fail(error, "%s:%d: \"%s\" must be an array", sift->name, sift->line,
				  key);
	return read_value(sift, member, &value, error) &&
	       json_object_set_nocheck(object, key, value) == 0;
}

static bool
read_item(struct sift *sift, const struct shape *shape, json_t *array, GError **error)
{
	json_auto_t *item = NULL;
	bool visited = array != NULL && shape->visit != NULL;
	size_t kept = sift->kept;

	if (sift_peek(sift) != '{' && visited)
		return fail(sift, "an object", error);

	int line = sift->line;

	if (!read_value(sift, shape, array ? &item : NULL, error))
		return false;
	if (visited) {
		shape->visit(item, line, sift->state);
		sift->kept = kept;
	} else if (array != NULL) {
		json_array_append(array, item);
	}
	return true;
}

static bool
read_container(struct sift *sift, const struct shape *shape, json_t **out, GError **error)
{
	bool object = *sift->at++ == '{';
	char closer = object ? '}' : ']';
	json_t *container = NULL;

	if (out != NULL)
		container = *out = object ? json_object() : json_array();
	if (take(sift, closer))
		return true;
	if (++sift->depth > SIFT_DEPTH_LIMIT)
		return assay_fail(error, "%s:%d: nested more than %d deep, the limit", sift->name,
				  sift->line, SIFT_DEPTH_LIMIT);
	do {
		if (!(object ? read_member : read_item)(sift, shape, container, error))
			return false;
	} while (take(sift, ','));
	sift->depth--;
	return take(sift, closer) || fail(sift, "a comma or a closing bracket", error);
}

static bool
read_value(struct sift *sift, const struct shape *shape, json_t **out, GError **error)
{
	char first = sift_peek(sift);

	if (out != NULL && ++sift->kept > SIFT_VALUE_LIMIT)
		return assay_fail(error, "%s:%d: one entry has more than %d values, the limit",
				  sift->name, sift->line, SIFT_VALUE_LIMIT);
	if (first == '{' || first == '[')
		return read_container(sift, shape, out, error);
	return first == '"' ? read_string(sift, out, error) : read_scalar(sift, out, error);
}

json_t *
sift_value(struct sift *sift, const struct shape *members, GError **error)
{
	const struct shape shape = { "", members };
	json_auto_t *value = NULL;

	sift->kept = 0;
	return read_value(sift, &shape, &value, error) ? json_incref(value) : NULL;
}

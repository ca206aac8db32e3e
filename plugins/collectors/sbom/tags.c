/* SPDX 2 in tag-value form. Each part is given the form that it would have in JSON. */
#include "formats.h"

#include <assay/text.h>

#include <string.h>

/* Far more references or remarks than any package has. */
#define LIST_LIMIT 10000

struct tags {
	bill *sbom;
	json_t *document;
	json_t *package; /* the one being read, or NULL */
	int package_line;
};

static void
end_package(struct tags *tags)
{
	if (tags->package != NULL)
		spdx_visit_package(tags->package, tags->package_line, tags->sbom);
	g_clear_pointer(&tags->package, json_decref);
}

static void
append(json_t *object, const char *key, json_t *item)
{
	json_t *list = assay_json_ensure(object, key, json_array);

	json_array_append_new(json_array_size(list) < LIST_LIMIT ? list : NULL, item);
}

/* An object with these keys, for the words of a value in turn. */
static json_t *
split(const char *value, const char *first, const char *second, const char *third)
{
	const char *const keys[] = { first, second, third };
	json_t *object = json_object();

	for (size_t i = 0; i < G_N_ELEMENTS(keys) && keys[i] != NULL; i++) {
		size_t length = strcspn(value, i == 0 ? " \t:" : " \t");

		json_object_set_new(object, keys[i], json_stringn(value, length));
		value += length + strspn(value + length, " \t:");
	}
	return object;
}

static void
read_package_tag(json_t *package, const char *tag, const char *value)
{
	if (g_str_equal(tag, "SPDXID"))
		assay_json_set(package, tag, value);
	else if (g_str_equal(tag, "PackageVersion"))
		assay_json_set(package, "versionInfo", value);
	else if (g_str_equal(tag, "PrimaryPackagePurpose"))
		assay_json_set(package, "primaryPackagePurpose", value);
	else if (g_str_equal(tag, "PackageAttributionText"))
		append(package, "attributionTexts", json_string(value));
	else if (g_str_equal(tag, "PackageChecksum"))
		append(package, "checksums", split(value, "algorithm", "checksumValue", NULL));
	else if (g_str_equal(tag, "ExternalRef"))
		append(package, "externalRefs",
		       split(value, "referenceCategory", "referenceType", "referenceLocator"));
}

static void
read_tag(struct tags *tags, const char *tag, const char *value, int line)
{
	json_t *creation = assay_json_ensure(tags->document, "creationInfo", json_object);

	if (g_str_equal(tag, "PackageName")) {
		end_package(tags);
		tags->package = json_pack("{s:s}", "name", value);
		tags->package_line = line;
	} else if (g_str_equal(tag, "FileName") || g_str_equal(tag, "SnippetSPDXID")) {
		end_package(tags);
		tags->sbom->files += *tag == 'F';
	} else if (g_str_equal(tag, "Relationship")) {
		json_auto_t *relationship =
			split(value, "spdxElementId", "relationshipType", "relatedSpdxElement");

		spdx_visit_relationship(relationship, line, tags->sbom);
	} else if (g_str_equal(tag, "SPDXVersion")) {
		assay_json_set(tags->document, "spdxVersion", value);
	} else if (g_str_equal(tag, "DocumentName")) {
		assay_json_set(tags->document, "name", value);
	} else if (g_str_equal(tag, "Created")) {
		assay_json_set(creation, "created", value);
	} else if (g_str_equal(tag, "Creator")) {
		append(creation, "creators", json_string(value));
	} else if (tags->package != NULL) {
		read_package_tag(tags->package, tag, value);
	}
}

/* Takes the rest of a line or, from <text>, up to </text>. NULL if that never comes. */
static char *
take_value(const char **at, int *line)
{
	const char *start = *at + strspn(*at, " \t");
	const char *end = start + strcspn(start, "\n");

	if (strncmp(start, "<text>", strlen("<text>")) == 0) {
		start += strlen("<text>");
		for (end = start; strncmp(end, "</text>", strlen("</text>")) != 0; end++) {
			if (*end == '\0')
				return NULL;
			*line += *end == '\n';
		}
	}
	*at = end;
	return g_strstrip(g_strndup(start, (gsize)(end - start)));
}

static bool
read_lines(struct tags *tags, const char *at, const char *name, GError **error)
{
	for (int line = 1; *at != '\0'; line++) {
		at += strspn(at, " \t");

		size_t length = *at == '#' ? 0 : strcspn(at, ":\n");

		if (length > 0 && at[length] == ':') {
			g_autofree char *tag = g_strchomp(g_strndup(at, length));
			int first = line;

			at += length + 1;

			g_autofree char *value = take_value(&at, &line);

			if (value == NULL)
				return assay_fail(error,
						  "%s:%d: <text> is never closed; is the file "
						  "cut short?",
						  name, first);
			read_tag(tags, tag, value, first);
		} else if (length > 0 && json_object_get(tags->document, "spdxVersion")) {
			return assay_fail(error,
					  "%s:%d: this is not TAG: VALUE; a value of several "
					  "lines goes between <text> and </text>",
					  name, line);
		}
		at += strcspn(at, "\n");
		at += *at == '\n';
	}
	return true;
}

bool
spdx_read_tags(bill *sbom, const char *text, const char *name, GError **error)
{
	json_auto_t *document = json_object();
	struct tags tags = { .sbom = sbom, .document = document };
	bool read = read_lines(&tags, text, name, error);

	end_package(&tags);
	spdx_conclude(sbom, document);
	return read;
}

#include "parts.h"

#include <common/report/sections.h>

#include <common/report/markdown.h>

#include <string.h>

#define OSCAL_VERSION "1.1.3"

/* assay's own, for UUIDs and for the names of properties. */
#define NAMESPACE "urn:uuid:7b1e54c2-90d6-4f3a-8c25-61e0a4d9b7f3"
static const guchar namespace[] = { 0x7b, 0x1e, 0x54, 0xc2, 0x90, 0xd6, 0x4f, 0x3a,
				    0x8c, 0x25, 0x61, 0xe0, 0xa4, 0xd9, 0xb7, 0xf3 };

json_t *
parts_uuid(const report *run, const char *kind, const char *name)
{
	g_autofree char *whole = g_strjoin("\n", run->title, kind, name, NULL);
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
	guint8 bytes[20];
	gsize length = sizeof bytes;

	g_checksum_update(sum, namespace, sizeof namespace);
	g_checksum_update(sum, (const guchar *)whole, -1);
	g_checksum_get_digest(sum, bytes, &length);

	/* The version and the variant (RFC 9562, 5.5). */
	bytes[6] = (bytes[6] & 0x0f) | 0x50;
	bytes[8] = (bytes[8] & 0x3f) | 0x80;

	g_autofree char *hex = assay_hex(bytes, 16);

	return json_sprintf("%.8s-%.4s-%.4s-%.4s-%.12s", hex, hex + 8, hex + 12, hex + 16,
			    hex + 20);
}

json_t *
parts_line(const char *text)
{
	g_autoptr(GString) line = g_string_new(NULL);

	report_markdown(line, text);
	return json_string(line->len ? line->str : "not stated");
}

json_t *
parts_paragraphs(const GPtrArray *lines)
{
	g_autoptr(GString) text = g_string_new(NULL);

	report_each (const char, line, lines) {
		g_string_append(text, line_index ? "\n\n" : "");
		report_markdown(text, line);
	}
	return json_string(text->str);
}

void
parts_add_facts(GPtrArray *lines, const GPtrArray *facts)
{
	report_each (const struct report_fact, fact, facts)
		g_ptr_array_add(lines, g_strconcat(fact->label, ": ", fact->text, NULL));
}

static bool
is_blank(const char *character)
{
	return g_unichar_isspace(g_utf8_get_char(character)) ||
	       g_utf8_get_char(character) == 0xfeff;
}

/* The schema allows no white space of any kind at either end of a value. */
void
parts_add_property(json_t *object, const char *name, const char *value)
{
	const char *end = value ? value + strlen(value) : NULL;

	while (value != end && is_blank(value))
		value = g_utf8_next_char(value);
	while (value != end && is_blank(g_utf8_prev_char(end)))
		end = g_utf8_prev_char(end);
	if (value != end)
		json_array_append_new(assay_json_ensure(object, "props", json_array),
				      json_pack("{s:s,s:s,s:s%}", "name", name, "ns", NAMESPACE,
						"value", value, (size_t)(end - value)));
}

void
parts_gather(json_t *object, const json_t *entry)
{
	for (const char *const *part = ASSAY_LIST("observation", "risk", "finding"); *part;
	     part++) {
		g_autofree char *list = g_strconcat(*part, "s", NULL);

		if (json_object_get(entry, *part) != NULL)
			json_array_append(assay_json_ensure(object, list, json_array),
					  json_object_get(entry, *part));
	}
}

static json_t *
metadata_new(const struct assessment *assessment, const char *title)
{
	report *run = assessment->run;
	g_autofree char *whole = g_strdup_printf("%s: %s", title, run->title);
	g_autoptr(GPtrArray) lines = report_lines_new();

	parts_add_facts(lines, run->notices);
	report_each (const struct report_own_finding, finding,
		     report_rows(run, REPORT_OWN_FINDINGS))
		g_ptr_array_extend_and_steal(lines, report_own_account(finding));
	return json_pack("{s:o,s:s,s:s,s:s,s:o}", "title", parts_line(whole), "last-modified",
			 report_text(run->step->context, "time"), "version", run->date,
			 "oscal-version", OSCAL_VERSION, "remarks", parts_paragraphs(lines));
}

json_t *
parts_document(const struct assessment *assessment, const char *model, const char *title,
	       json_t *body)
{
	json_auto_t *owned = body;
	g_autofree char *content = assay_json_dump(body, 0);

	if (content == NULL)
		return NULL;

	json_t *document =
		json_pack("{s:o,s:o}", "uuid", parts_uuid(assessment->run, model, content),
			  "metadata", metadata_new(assessment, title));

	json_object_update(document, owned);
	return json_pack("{s:o}", model, document);
}

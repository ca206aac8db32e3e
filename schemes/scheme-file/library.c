/* A scheme from a CISO Assistant library. Each node of its framework that is marked assessable is a
 * requirement, and the others are headings. */
#include "import.h"

#include <assay/kit.h>
#include <assay/yaml.h>

#include <string.h>

#define TITLE_LIMIT 200
#define TEXT_LIMIT 8000

struct library {
	assay_document *document;
	json_t *scheme;
	json_t *nodes; /* by urn */
	json_t *uses;  /* how many assessable nodes have each ref_id */
	json_t *ids;   /* those that are taken */
};

static bool
fail_at(const struct library *library, const json_t *place, GError **error, const char *problem)
{
	return assay_fail(error, "%s:%d: %s", library->document->name,
			  assay_document_line(library->document, place), problem);
}

/* A member's text, or NULL if it is blank or no text. */
static const char *
words_of(const json_t *holder, const char *key)
{
	const char *text = assay_json_string_or(holder, key, "");

	text += strspn(text, " \t\r\n");
	return *text ? text : NULL;
}

/* The text on one line, and of at most so many characters. For g_free. */
static char *
one_line(const char *text, glong limit)
{
	GString *line = g_string_new(NULL);

	for (; *text && limit > 0; text = g_utf8_next_char(text), limit--)
		if (!g_ascii_isspace(*text))
			g_string_append_unichar(line, g_utf8_get_char(text));
		else if (line->len > 0 && line->str[line->len - 1] != ' ')
			g_string_append_c(line, ' ');
	if (*text)
		g_string_append(line, " [shortened]");
	return g_strchomp(g_string_free(line, FALSE));
}

static bool
index_node(struct library *library, json_t *node, GError **error)
{
	const char *urn = words_of(node, "urn");
	const char *label = words_of(node, "ref_id");

	if (urn == NULL)
		return fail_at(library, node, error, "this requirement node has no \"urn\"");
	if (json_object_get(library->nodes, urn) != NULL)
		return fail_at(library, node, error,
			       "an earlier requirement node has the same \"urn\"; rename one");

	/* To take such a node for a heading could drop a requirement unseen. */
	if (!json_is_boolean(json_object_get(node, "assessable")))
		return fail_at(
			library, node, error,
			"a requirement node needs \"assessable\": true, or false for a heading");
	json_object_set(library->nodes, urn, node);
	if (label != NULL && assay_json_true(node, "assessable"))
		json_object_set_new(
			library->uses, label,
			json_integer(json_integer_value(json_object_get(library->uses, label)) +
				     1));
	return true;
}

/* Its ref_id if that is its alone, or else the end of its urn. A ref_id such as 1.10 without quotes
 * is a number, and has lost its spelling. For g_free. */
static char *
id_of(const struct library *library, const json_t *node)
{
	const char *label = words_of(node, "ref_id");
	const char *urn = words_of(node, "urn");

	if (label != NULL && json_integer_value(json_object_get(library->uses, label)) == 1)
		return one_line(label, TITLE_LIMIT);

	/* urn:PACKAGER:risk:req_node:FRAMEWORK:NODE */
	g_auto(GStrv) parts = g_strsplit(urn, ":", 6);
	const char *end = g_strv_length(parts) == 6 ? parts[5] : "";

	return one_line(*end && !json_object_get(library->uses, end) ? end : urn, TITLE_LIMIT);
}

/* Its description, and then its questions. For g_free. */
static char *
text_of(const json_t *node)
{
	g_autoptr(GString) text = g_string_new(words_of(node, "description"));
	const char *urn;
	json_t *question;

	json_object_foreach (json_object_get(node, "questions"), urn, question)
		if (text->len < 4 * TEXT_LIMIT)
			g_string_append_printf(text, " %s", words_of(question, "text") ?: "");
	return one_line(text->str, TEXT_LIMIT);
}

static bool
add_requirement(struct library *library, const json_t *node, GError **error)
{
	const json_t *parent =
		json_object_get(library->nodes, assay_json_string_or(node, "parent_urn", ""));
	g_autofree char *id = id_of(library, node);
	g_autofree char *text = text_of(node);
	g_autofree char *title = one_line(
		words_of(node, "name") ?: *text ? text : words_of(parent, "name") ?: id, TITLE_LIMIT);

	if (json_object_get(library->ids, id) != NULL)
		return fail_at(
			library, node, error,
			"an earlier requirement has the same id; give this one a \"ref_id\" of "
			"its own");
	json_object_set_new(library->ids, id, json_true());

	json_t *requirement = json_pack("{s:s,s:s,s:[],s:i}", "id", id, "title", title, "needs",
					"line", assay_document_line(library->document, node));

	assay_json_set(requirement, "text", *text && strcmp(text, title) != 0 ? text : NULL);
	json_array_append_new(json_object_get(library->scheme, "requirements"), requirement);
	return true;
}

/* A library's version counts its own edits, and is not the revision of the standard. */
static void
describe(const struct library *library, const json_t *framework)
{
	const json_t *root = library->document->root;
	json_t *head = json_object_get(library->scheme, "scheme");
	g_autofree char *title = one_line(
		words_of(framework, "name") ?: words_of(root, "name") ?: "", TITLE_LIMIT);
	g_autofree char *copyright =
		one_line(words_of(root, "copyright") ?: "not stated", TEXT_LIMIT);

	assay_json_set(head, "title", *title ? title : NULL);
	json_object_set_new(
		head, "notice",
		assay_json_format("The wording is from a CISO Assistant library, which "
				  "may be only an outline of the standard. Copyright: %s",
				  copyright));
}

static bool
read_document(assay_document *document, void *state, GError **error)
{
	struct library *library = state;
	const json_t *several = assay_json_at(document->root, "/objects/frameworks");
	const json_t *single = assay_json_at(document->root, "/objects/framework");
	const json_t *framework = single ?: json_array_get(several, 0);
	const json_t *nodes = json_object_get(framework, "requirement_nodes");
	bool second = library->document != NULL;

	library->document = document;
	if (second || json_array_size(several) + (single != NULL) > 1)
		return fail_at(library, document->root, error,
			       "there is more than one library or framework here; give each a file "
			       "of its own");
	if (!json_is_array(nodes))
		return fail_at(library, framework ?: document->root, error,
			       "this YAML holds no framework with \"requirement_nodes\"; supply a "
			       "CISO Assistant library of requirements, not one of mappings, "
			       "controls or threats");
	if (json_array_size(nodes) > IMPORT_REQUIREMENT_LIMIT)
		return fail_at(library, nodes, error,
			       "a framework has at most " G_STRINGIFY(
				       IMPORT_REQUIREMENT_LIMIT) " requirement nodes");
	assay_json_each (node, nodes)
		if (!index_node(library, node, error))
			return false;
	assay_json_each (node, nodes)
		if (assay_json_true(node, "assessable") && !add_requirement(library, node, error))
			return false;
	describe(library, framework);
	return true;
}

json_t *
library_read(const assay_input *input, GError **error)
{
	json_auto_t *scheme = json_pack("{s:{},s:[]}", "scheme", "requirements");
	json_auto_t *nodes = json_object();
	json_auto_t *uses = json_object();
	json_auto_t *ids = json_object();
	struct library library = { NULL, scheme, nodes, uses, ids };

	return assay_documents_read(input, 0, read_document, &library, error) ? json_incref(scheme)
									      : NULL;
}

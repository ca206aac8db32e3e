#include "proposal.h"

#include "catalogue.h"

#include <assay/file.h>
#include <assay/text.h>
#include <assay/vet.h>

#include <string.h>

#define TEMPLATE "templates/review/steps.cfg"
#define LINE_WIDTH 100

assay_config *
proposal_template(GError **error)
{
	g_autofree char *data = catalogue_data_folder();
	g_autofree char *path = g_build_filename(data, TEMPLATE, NULL);
	g_autoptr(GBytes) bytes = assay_file_read(path, ASSAY_CONFIG_LIMIT, error);

	if (bytes == NULL) {
		assay_fail_within(error, "the installation is incomplete: ");
		return NULL;
	}
	return assay_config_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), path,
				  error);
}

/* A copy in which no $ starts a variable: a file's name is not the engagement's to expand. */
static json_t *
literal(const json_t *value)
{
	json_t *copy = json_copy((json_t *)value);
	const char *key;
	json_t *member;

	if (json_is_string(value)) {
		g_autoptr(GString) text = g_string_new(json_string_value(value));

		g_string_replace(text, "$", "$$", 0);
		json_string_set(copy, text->str);
	}
	assay_json_each (item, value)
		json_array_set_new(copy, item_index, literal(item));
	json_object_foreach ((json_t *)value, key, member)
		json_object_set_new(copy, key, literal(member));
	return copy;
}

static json_t *
collectors_of(const json_t *usual, const json_t *steps)
{
	json_t *collectors = literal(steps);

	assay_json_each (step, collectors)
		assay_json_each (group, usual)
			if (assay_json_is(group, "plugin", assay_json_string(step, "plugin")))
				json_object_update_missing(step, group);
	return collectors;
}

static void
keep_what_applies(json_t *steps, const json_t *produced)
{
	for (size_t i = json_array_size(steps); i-- > 0;) {
		json_t *step = json_array_get(steps, i);
		const json_t *when = json_object_get(step, "when");
		bool applies = when == NULL;

		assay_json_each (type, when)
			applies |= assay_vet_includes(produced, json_string_value(type) ?: "");
		json_object_del(step, "when");
		if (!applies)
			json_array_remove(steps, i);
	}
}

/* One that is not a variable is refused when the engagement is loaded. */
static void
assign(json_t *variables, const char *assignment)
{
	g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);

	if (g_strv_length(parts) == 2 && json_object_get(variables, parts[0]) != NULL)
		assay_json_set(variables, parts[0], parts[1]);
}

static void
write_string(GString *text, const char *string)
{
	g_string_append_c(text, '"');
	for (const char *at = string; *at; at++) {
		if (*at == '"' || *at == '\\')
			g_string_append_c(text, '\\');
		if (g_ascii_iscntrl(*at))
			g_string_append_printf(text, "\\x%02x", (unsigned)*at);
		else
			g_string_append_c(text, *at);
	}
	g_string_append_c(text, '"');
}

static void write_value(GString *text, const json_t *value, int indent);

/* A negative indent keeps it all on one line. */
static void
start_line(GString *text, int indent)
{
	if (indent < 0)
		g_string_append_c(text, ' ');
	else
		g_string_append_printf(text, "\n%*s", indent, "");
}

static void
write_members(GString *text, const json_t *value, int indent)
{
	int inner = indent < 0 ? indent : indent + 2;
	const char *brackets = json_is_object(value) ? "{}" : "[]";
	const char *key;
	json_t *member;

	assay_json_each (item, value)
		if (!json_is_string(item))
			brackets = "()";
	g_string_append_c(text, brackets[0]);
	assay_json_each (item, value) {
		g_string_append(text, item_index ? "," : "");
		start_line(text, inner);
		write_value(text, item, inner);
	}
	json_object_foreach ((json_t *)value, key, member) {
		start_line(text, inner);
		g_string_append_printf(text, "%s = ", key);
		write_value(text, member, inner);
		g_string_append_c(text, ';');
	}
	start_line(text, indent);
	g_string_append_c(text, brackets[1]);
}

static void
write_value(GString *text, const json_t *value, int indent)
{
	size_t start = text->len;

	if (json_is_string(value)) {
		write_string(text, json_string_value(value));
	} else if (json_is_object(value) || json_is_array(value)) {
		write_members(text, value, -1);
		if (indent >= 0 && (size_t)indent + text->len - start > LINE_WIDTH)
			write_members(g_string_truncate(text, start), value, indent);
	} else {
		g_autofree char *plain = assay_json_dump(value, 0);

		g_string_append(text, plain);
	}
}

char *
proposal_write(const assay_config *template, const struct proposal *proposal)
{
	json_auto_t *root = json_deep_copy(template->root);
	json_t *frame = assay_json_ensure(root, "engagement", json_object);
	GString *text = g_string_new("# Made by \"assay review\". Edit it as you like, and repeat "
				     "the review with \"assay run FILE\".\n");
	const char *key;
	json_t *section;

	json_object_del(root, "skip");
	for (char *const *assignment = proposal->assignments; assignment && *assignment;
	     assignment++)
		assign(json_object_get(root, "variables"), *assignment);
	if (json_array_size(proposal->excluded) > 0)
		json_object_set_new(assay_json_ensure(frame, "scope", json_object), "excluded",
				    literal(proposal->excluded));
	json_object_set_new(root, "collectors",
			    collectors_of(json_object_get(root, "collectors"), proposal->steps));
	json_object_foreach (root, key, section) {
		keep_what_applies(section, proposal->produced);
		g_string_append_printf(text, "\n%s = ", key);
		write_value(text, section, 0);
		g_string_append(text, ";\n");
	}
	return g_string_free(text, FALSE);
}

#include "kubeconfig.h"

#include <assay/text.h>
#include <assay/yaml.h>

#include <stdlib.h>
#include <string.h>

enum shape {
	TEXT,
	FLAG,
	TEXTS,
	MAPPING,
	MAPPINGS,
	NAMED_TEXTS, /* a mapping of lists of text */
};

static const char *const shape_names[] = {
	[TEXT] = "text; put it in quotes",
	[FLAG] = "true or false",
	[TEXTS] = "a list of texts",
	[MAPPING] = "a mapping",
	[MAPPINGS] = "a list of mappings",
	[NAMED_TEXTS] = "a mapping with a list of texts for each key",
};

/* From client-go's tools/clientcmd/api/v1/types.go. Like kubectl, this ignores any other field. */
struct field {
	const char *name;
	enum shape shape;
	const struct field *members;
};

#define FIELDS(...) ((const struct field[]){ __VA_ARGS__, { NULL } })

static const struct field cluster_fields[] = {
	{ "server" },
	{ "tls-server-name" },
	{ "insecure-skip-tls-verify", FLAG },
	{ "certificate-authority" },
	{ "certificate-authority-data" },
	{ "proxy-url" },
	{ "disable-compression", FLAG },
	{ "extensions", MAPPINGS, FIELDS({ "name" }) },
	{ NULL },
};

static const struct field exec_fields[] = {
	{ "command" },
	{ "args", TEXTS },
	{ "env", MAPPINGS, FIELDS({ "name" }, { "value" }) },
	{ "apiVersion" },
	{ "installHint" },
	{ "provideClusterInfo", FLAG },
	{ "interactiveMode" },
	{ NULL },
};

static const struct field user_fields[] = {
	{ "client-certificate" },
	{ "client-certificate-data" },
	{ "client-key" },
	{ "client-key-data" },
	{ "token" },
	{ "tokenFile" },
	{ "as" },
	{ "as-uid" },
	{ "as-groups", TEXTS },
	{ "as-user-extra", NAMED_TEXTS },
	{ "username" },
	{ "password" },
	{ "auth-provider", MAPPING,
	  FIELDS({ "name" }, { "config", MAPPING, FIELDS({ "id-token" }) }) },
	{ "exec", MAPPING, exec_fields },
	{ NULL },
};

static const struct field context_fields[] = {
	{ "cluster" }, { "user" }, { "namespace" }, { NULL }
};

static const struct field file_fields[] = {
	{ "kind" },
	{ "apiVersion" },
	{ "current-context" },
	{ "clusters", MAPPINGS, FIELDS({ "name" }, { "cluster", MAPPING, cluster_fields }) },
	{ "users", MAPPINGS, FIELDS({ "name" }, { "user", MAPPING, user_fields }) },
	{ "contexts", MAPPINGS, FIELDS({ "name" }, { "context", MAPPING, context_fields }) },
	{ NULL },
};

struct kubeconfig {
	json_t *entries; /* by noun and then by name, each as [file, fields] */
	char *current;
};

kubeconfig *
kubeconfig_new(void)
{
	kubeconfig *config = g_new0(kubeconfig, 1);

	config->entries = json_object();
	return config;
}

void
kubeconfig_free(kubeconfig *config)
{
	json_decref(config->entries);
	g_free(config->current);
	g_free(config);
}

static bool
has_shape(const json_t *value, enum shape shape)
{
	const char *key;
	json_t *member;

	if (shape == TEXT || shape == FLAG)
		return shape == TEXT ? json_is_string(value) : json_is_boolean(value);
	if (shape == TEXTS || shape == MAPPINGS) {
		assay_json_each (item, value)
			if (!has_shape(item, shape == TEXTS ? TEXT : MAPPING))
				return false;
		return json_is_array(value);
	}
	json_object_foreach ((json_t *)value, key, member)
		if (shape == NAMED_TEXTS && !json_is_null(member) && !has_shape(member, TEXTS))
			return false;
	return json_is_object(value);
}

static bool
check_fields(struct assay_document *document, const json_t *mapping, const struct field *fields,
	     GError **error)
{
	for (const struct field *field = fields; field && field->name; field++) {
		const json_t *value = json_object_get(mapping, field->name);

		if (value == NULL || json_is_null(value))
			continue;
		if (!has_shape(value, field->shape))
			return assay_fail(error, "%s:%d: \"%s\" must be %s", document->name,
					  assay_document_key_line(document, mapping, field->name),
					  field->name, shape_names[field->shape]);
		if (!check_fields(document, value, field->members, error))
			return false;
		assay_json_each (item, value)
			if (!check_fields(document, item, field->members, error))
				return false;
	}
	return true;
}

/* Go cannot tell an empty value from none. */
static json_t *
without_empty(json_t *fields)
{
	json_t *kept = json_object(), *value;
	const char *key;

	json_object_foreach (fields, key, value)
		if (!json_is_null(value) && g_strcmp0(json_string_value(value), "") != 0 &&
		    !(json_is_array(value) && json_array_size(value) == 0))
			json_object_set(kept, key, value);
	return kept;
}

static bool
take_entries(kubeconfig *config, struct assay_document *document, const char *noun, GError **error)
{
	g_autofree char *plural = g_strconcat(noun, "s", NULL);
	json_auto_t *own = json_object();

	assay_json_each (entry, json_object_get(document->root, plural)) {
		const char *name = assay_json_string_or(entry, "name", "");

		if (json_object_get(own, name) != NULL)
			return assay_fail(error, "%s:%d: there are two %s named \"%s\"; remove one",
					  document->name, assay_document_line(document, entry),
					  plural, name);
		json_object_set_new(own, name,
				    json_pack("[o,o]", json_string_nocheck(document->name),
					      without_empty(json_object_get(entry, noun))));
	}
	json_object_update_missing(assay_json_ensure(config->entries, noun, json_object), own);
	return true;
}

static bool
take_document(kubeconfig *config, struct assay_document *document, GError **error)
{
	const json_t *root = document->root;
	const char *current = assay_json_string_or(root, "current-context", "");

	if (!json_is_object(root) ||
	    !g_strv_contains(ASSAY_LIST("", "Config"), assay_json_string_or(root, "kind", "")) ||
	    !g_strv_contains(ASSAY_LIST("", "v1"), assay_json_string_or(root, "apiVersion", "")))
		return assay_fail(
			error, "%s:%d: this is not a kubeconfig; give the file that kubectl uses",
			document->name, document->line);
	if (config->current == NULL && *current)
		config->current = g_strdup(current);
	return check_fields(document, root, file_fields, error) &&
	       take_entries(config, document, "cluster", error) &&
	       take_entries(config, document, "user", error) &&
	       take_entries(config, document, "context", error);
}

struct reading {
	kubeconfig *config;
	bool done;
	GError *error;
};

/* kubectl reads only the first document. */
static bool
visit(struct assay_document *document, void *state, G_GNUC_UNUSED GError **error)
{
	struct reading *reading = state;

	if (!reading->done)
		take_document(reading->config, document, &reading->error);
	reading->done = true;
	return true;
}

static bool
is_blank(const char *text)
{
	for (const char *line = text; *line; line = strchrnul(line, '\n')) {
		line += strspn(line, " \t\n");
		if (*line != '\0' && *line != '#' && !g_str_has_prefix(line, "---\n"))
			return false;
	}
	return true;
}

bool
kubeconfig_add(kubeconfig *config, const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = assay_file_read(path, KUBECONFIG_LIMIT_MIB * ASSAY_MIB, error);
	g_autofree char *text = bytes ? assay_text_decode(g_bytes_get_data(bytes, NULL),
							  g_bytes_get_size(bytes), path, 0, error)
				      : NULL;
	struct reading reading = { config };
	g_autoptr(GError) fault = NULL;

	if (text == NULL || is_blank(text))
		return text != NULL;

	bool sound = assay_documents_parse(text, path, 0, visit, &reading, &fault);

	if (reading.error != NULL) {
		g_propagate_error(error, reading.error);
		return false;
	}
	if (sound)
		return true;

	/* The parser's own message may quote the text. */
	const char *place = strstr(fault->message, path);
	const char *after = place ? place + strlen(path) : "";

	return assay_fail(error,
			  "%s:%ld: this kubeconfig is not valid YAML or JSON, or has a key twice; "
			  "mend it, or make it again",
			  path, *after == ':' ? MAX(strtol(after + 1, NULL, 10), 1) : 1);
}

static struct kubeconfig_entry
find(const kubeconfig *config, const char *noun, const char *name)
{
	const json_t *found = json_object_get(json_object_get(config->entries, noun), name);

	return (struct kubeconfig_entry){ found ? name : NULL, assay_json_string_at(found, "/0"),
					  json_array_get(found, 1) };
}

bool
kubeconfig_choose(const kubeconfig *config, const char *name, struct kubeconfig_choice *choice,
		  GError **error)
{
	name = name ? name : config->current;
	choice->context = find(config, "context", name ? name : "");
	if (name != NULL && choice->context.name == NULL) {
		const char *nearest =
			assay_json_nearest_key(json_object_get(config->entries, "context"), name);

		return assay_fail(error, "the kubeconfig has no context \"%s\"; %s%s%s", name,
				  nearest ? "the nearest is \"" : "it defines none",
				  nearest ? nearest : "", nearest ? "\"" : "");
	}
	choice->cluster = find(config, "cluster",
			       assay_json_string_or(choice->context.fields, "cluster", ""));
	choice->user =
		find(config, "user", assay_json_string_or(choice->context.fields, "user", ""));
	return true;
}

char *
kubeconfig_path(const struct kubeconfig_entry *entry, const char *path)
{
	g_autofree char *file = g_canonicalize_filename(entry->file, NULL);
	g_autofree char *folder = g_path_get_dirname(file);

	return g_path_is_absolute(path) ? g_strdup(path) : g_canonicalize_filename(path, folder);
}

bool
kubeconfig_fail(const struct kubeconfig_entry *entry, const char *noun, GError **error,
		const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *problem = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return assay_fail(error, "%s: %s \"%s\": %s", entry->file, noun, entry->name, problem);
}

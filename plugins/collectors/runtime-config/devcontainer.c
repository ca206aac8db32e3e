/* A devcontainer.json, as the Dev Container CLI 0.91 starts it. The CLI turns the file and its
 * features into options of "docker run", or into one more Compose file, and so does this reader. */
#include "devcontainer-project.h"
#include "docker-run.h"
#include "engine.h"
#include "formats.h"
#include "remedies.h"
#include "syntaxes.h"

#include <assay/text.h>

#include <string.h>

#define CATALOGUE "plugins/collectors/runtime-config/devcontainer-features.json"

/* What the metadata of a feature can change. That of an image can also set users and variables. */
#define FEATURE_FACTS                                                                              \
	(ASSAY_FACT_PRIVILEGED | ASSAY_FACT_CAPABILITIES | ASSAY_FACT_MOUNTS |                     \
	 FACTS_SECURITY_OPTIONS)

static const struct assay_field_rule build_fields[] = {
	ASSAY_FIELD_READ("args", "dockerfile"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES | ASSAY_FACT_SECRETS,
			   "can give the build secrets and rights on the host", "options"),
	ASSAY_FIELD_IRRELEVANT("They say what is built, not what confines it", "cacheFrom",
			       "context", "target"),
	{ NULL },
};

static const struct assay_field_rule host_fields[] = {
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_IRRELEVANT("Any request gives it a GPU",
								  "cores", "memory")),
			 "gpu"),
	ASSAY_FIELD_IRRELEVANT("They are minimums, not limits", "cpus", "memory", "storage"),
	{ NULL },
};

static const struct assay_field_rule customization_fields[] = {
	ASSAY_FIELD_PART(
		0,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_DOUBTS(ASSAY_FACT_SECRETS,
						     "lets its token in Codespaces reach more "
						     "repositories",
						     "repositories"),
				  ASSAY_FIELD_IRRELEVANT("They set up the editor", "*")),
		"codespaces"),
	ASSAY_FIELD_IRRELEVANT("They set up the editor", "*"),
	{ NULL },
};

static const struct assay_field_rule secret_fields[] = {
	ASSAY_FIELD_IRRELEVANT("They describe the secret", "description", "documentationUrl"),
	{ NULL },
};

static const struct assay_field_rule file_fields[] = {
	ASSAY_FIELD_READ("capAdd", "containerEnv", "containerUser", "dockerComposeFile",
			 "dockerFile", "image", "initializeCommand", "privileged", "remoteEnv",
			 "remoteUser", "runArgs", "securityOpt", "service", "workspaceFolder",
			 "workspaceMount"),
	ASSAY_FIELD_PART(FEATURE_FACTS | FACTS_SECRETS, build_fields, "build"),
	ASSAY_FIELD_PART(0, customization_fields, "customizations"),
	ASSAY_FIELD_PART(0, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("*")), "features"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, host_fields, "hostRequirements"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("source", "target", "type"),
					   ASSAY_FIELD_IRRELEVANT("No named volume passes anyway",
								  "external")),
			 "mounts"),
	ASSAY_FIELD_PART(0, ASSAY_FIELD_TABLE(ASSAY_FIELD_PART(FACTS_SECRETS, secret_fields, "*")),
			 "secrets"),
	ASSAY_FIELD_IRRELEVANT("They say what runs inside it, not what confines it", "context",
			       "init", "onCreateCommand", "overrideCommand",
			       "overrideFeatureInstallOrder", "postAttachCommand",
			       "postCreateCommand", "postStartCommand", "updateContentCommand",
			       "userEnvProbe", "waitFor"),
	ASSAY_FIELD_IRRELEVANT("Inbound ports give it no route", "appPort", "forwardPorts",
			       "otherPortsAttributes", "portsAttributes"),
	ASSAY_FIELD_IRRELEVANT("Every service of the project counts, whenever it runs",
			       "runServices", "shutdownAction"),
	ASSAY_FIELD_IRRELEVANT("It changes only a user that is given by name, which is unknown",
			       "updateRemoteUserUID"),
	ASSAY_FIELD_IRRELEVANT("They are for the editor", "$schema", "additionalProperties",
			       "devPort", "extensions", "name", "settings"),
	{ NULL },
};

struct devcontainer {
	struct docker_run run;
	const json_t *file, *catalogue;
	bool composed;
	json_t *given; /* the capabilities and security options so far, as keys */
};

static bool
recognises(const json_t *value)
{
	const char *key;
	json_t *unused;
	bool all_known = true;

	if (!assay_json_string(value, "image") && !assay_json_string(value, "dockerFile") &&
	    !assay_json_string_at(value, "/build/dockerfile") &&
	    !json_object_get(value, "dockerComposeFile"))
		return false;
	json_object_foreach ((json_t *)value, key, unused) {
		if (g_strv_contains(ASSAY_LIST("customizations", "dockerComposeFile",
					       "forwardPorts", "postCreateCommand", "remoteUser",
					       "runArgs", "workspaceFolder", "workspaceMount"),
				    key))
			return true;
		all_known &= assay_field_table_find(file_fields, key) != NULL;
	}
	return all_known;
}

/* A file with one of the two official names is a dev container's, whatever is in it. */
static struct assay_document *
parse(const assay_input *input, G_GNUC_UNUSED bool named, GError **error)
{
	g_autofree char *name = g_path_get_basename(input->path);

	if (strcmp(name + (*name == '.'), "devcontainer.json") != 0)
		return NULL;
	if (input->length > SETTINGS_SIZE_LIMIT) {
		assay_file_fail_size(input->path, SETTINGS_SIZE_LIMIT, error);
		return NULL;
	}

	g_autofree char *text = assay_input_text(input, 0, error);

	if (text == NULL)
		return NULL;
	assay_json_blank_comments(text);
	return assay_document_parse_json(text, input->path, error);
}

static void
apply(const struct devcontainer *container, const char *option, const char *written)
{
	g_autofree char *value = devcontainer_resolve(container->file, written);

	docker_run_apply(&container->run, option, value);
}

/* The CLI drops a repeated entry, which so cannot undo one that came between. */
static void
apply_once(const struct devcontainer *container, const char *option, const char *written)
{
	g_autofree char *key = g_strconcat(option, "=", written, NULL);

	if (json_object_get(container->given, key) == NULL)
		apply(container, option, written);
	json_object_set_new(container->given, key, json_true());
}

/* For Compose, the CLI writes only SOURCE:TARGET, so a mount that says "readonly" is writable. */
static void
apply_mount(const struct devcontainer *container, const json_t *mount)
{
	const char *text = json_string_value(mount);
	g_autofree char *joined = text ? g_strdup(text)
				       : g_strdup_printf("type=%s,source=%s,target=%s",
							 assay_json_string_or(mount, "type", ""),
							 assay_json_string_or(mount, "source", ""),
							 assay_json_string_or(mount, "target", ""));
	g_autofree char *options = devcontainer_resolve(container->file, joined);
	const json_t *source = json_object_get(mount, "source");

	if (source != NULL && !json_is_string(source))
		reader_doubt(container->run.reader, ASSAY_FACT_MOUNTS, "has no text as its source");
	if (!container->composed || strchr(options, '$') != NULL) {
		docker_run_apply(&container->run, "--mount", options);
		return;
	}

	g_autofree char *from = engine_option(options, "source") ?: engine_option(options, "src");
	g_autofree char *to = engine_option(options, "target")
				      ?: engine_option(options, "dst")
						 ?: engine_option(options, "destination");
	g_autofree char *volume = g_strdup_printf("%s:%s", from ?: "", to ?: "");

	if (to == NULL || (from != NULL && *from == '.') ||
	    (strstr(options, "source=") != NULL && strstr(options, "src=") != NULL))
		reader_doubt(container->run.reader, ASSAY_FACT_MOUNTS,
			     "is a mount whose source or target is not clear");
	else if (from != NULL && *from)
		docker_run_apply(&container->run, "--volume", volume);
}

/* The settings that the file, its features and its image add up. Those of the file itself are cited
 * one by one, and the others keep the place that names the feature or image. */
static void
apply_metadata(const struct devcontainer *container, const json_t *metadata)
{
	static const struct {
		const char *key, *option;
		unsigned facts;
	} lists[] = { { "capAdd", "--cap-add", ASSAY_FACT_CAPABILITIES },
		      { "securityOpt", "--security-opt", FACTS_SECURITY_OPTIONS },
		      { "mounts", NULL, ASSAY_FACT_MOUNTS } };
	struct reader *reader = container->run.reader;
	bool own = metadata == container->file;

	if (own ? reader_flag(reader, ASSAY_FACT_PRIVILEGED, metadata, "privileged")
		: assay_json_true(metadata, "privileged"))
		docker_run_apply(&container->run, "--privileged", NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
		const json_t *list =
			own ? reader_get(reader, lists[i].facts, metadata, lists[i].key,
					 lists[i].option ? ASSAY_FIELD_TEXTS : ASSAY_FIELD_LIST)
			    : json_object_get(metadata, lists[i].key);

		assay_json_each (entry, list) {
			if (own)
				reader_cite_item(reader, list, entry_index);
			if (lists[i].option != NULL)
				apply_once(container, lists[i].option, json_string_value(entry));
			else
				apply_mount(container, entry);
		}
	}
}

/* A reference in lower case, cut before its tag or digest. *major is 0 unless the tag has one. */
static char *
repository_of(const char *reference, guint64 *major)
{
	char *name = g_ascii_strdown(reference, (gssize)strcspn(reference, "@"));
	char *tag = strchr(strrchr(name, '/') ?: name, ':');

	*major = tag ? g_ascii_strtoull(tag + 1, NULL, 10) : 0;
	if (tag != NULL)
		*tag = '\0';
	return name;
}

/* NULL if the feature is not known. *newer is set if this version of it is not. */
static const json_t *
known_feature(const json_t *catalogue, const char *reference, bool *newer)
{
	guint64 major;
	g_autofree char *name =
		repository_of(assay_json_string_or(json_object_get(catalogue, "short_names"),
						   reference, reference),
			      &major);
	const json_t *feature = json_object_get(json_object_get(catalogue, "features"), name);

	*newer = major > (guint64)json_integer_value(json_object_get(feature, "major"));
	return feature;
}

static const json_t *
known_image(const json_t *catalogue, const char *reference)
{
	guint64 unused;
	g_autofree char *name = repository_of(reference ? reference : "", &unused);
	g_autoptr(GString) current = g_string_new(name);

	g_string_replace(current, "/vscode/devcontainers/", "/devcontainers/", 1);
	return json_object_get(json_object_get(catalogue, "images"), current->str);
}

static void
apply_features(const struct devcontainer *container)
{
	struct reader *reader = container->run.reader;
	const json_t *owner = container->composed ? container->run.service : container->file;
	const char *key;
	json_t *unused;
	bool newer;

	reader_cite(reader, container->file, container->composed ? "service" : "image");
	apply_metadata(container,
		       known_image(container->catalogue, assay_json_string(owner, "image")));
	json_object_foreach (json_object_get(container->file, "features"), key, unused) {
		reader_cite_key(reader, json_object_get(container->file, "features"), key);
		apply_metadata(container, known_feature(container->catalogue, key, &newer));
	}
}

static void
doubt_features(const struct devcontainer *container)
{
	struct reader *reader = container->run.reader;
	json_t *features =
		reader_get(reader, FEATURE_FACTS, container->file, "features", ASSAY_FIELD_GROUP);
	const char *key;
	json_t *unused;
	bool newer;

	json_object_foreach (features, key, unused)
		if (known_feature(container->catalogue, key, &newer) == NULL || newer) {
			reader_cite_key(reader, features, key);
			reader_doubt(reader, FEATURE_FACTS,
				     "is a feature, or a version of one, that assay does not know. "
				     "It can add privileges and mounts; supply \"docker inspect\" "
				     "of the running container");
		}
}

/* The terminal and the agent are started with "exec", as remoteUser. The container's own processes
 * keep theirs, so neither may be root. */
static void
apply_remote_user(const struct devcontainer *container)
{
	const struct docker_run *run = &container->run;
	const char *user = reader_text(run->reader, ASSAY_FACT_ROOT, container->file, "remoteUser");
	g_autofree char *name = user ? g_strndup(user, strcspn(user, ":")) : NULL;

	if (name == NULL || *user == '\0')
		return;
	if (strcmp(name, "root") == 0 || name[strspn(name, "0")] == '\0')
		docker_run_apply(run, "--user", "0");
	else
		compose_layers_append(run->layers, run->service, "post_start",
				      json_pack("{s:s}", "user", user));
}

/* In the order in which the CLI gives them to the engine, since the last one counts. */
static void
apply_settings(const struct devcontainer *container, const json_t *written, const json_t *words)
{
	struct reader *reader = container->run.reader;
	const json_t *file = container->file;
	const char *text = reader_text(reader, ASSAY_FACT_MOUNTS, file, "workspaceMount");

	if (!container->composed && json_object_get(file, "workspaceMount") == NULL)
		apply(container, "--mount",
		      "type=bind,source=${localWorkspaceFolder},"
		      "target=/workspaces/${localWorkspaceFolderBasename}");
	else if (!container->composed && text != NULL && *text)
		apply(container, "--mount", text);
	text = reader_text(reader, ASSAY_FACT_ROOT, file, "containerUser");
	if (text != NULL && *text)
		apply(container, "--user", text);
	docker_run_read(&container->run, written, words);
	apply_features(container);
	apply_metadata(container, file);
	apply_remote_user(container);
}

static void
read_variables(struct reader *reader, const json_t *file)
{
	const char *key;
	json_t *value;

	for (const char *const *name = ASSAY_LIST("containerEnv", "remoteEnv", "secrets"); *name;
	     name++) {
		json_t *group = reader_get(reader, FACTS_SECRETS, file, *name, ASSAY_FIELD_GROUP);

		json_object_foreach (group, key, value) {
			reader_cite_key(reader, group, key);
			if (strcmp(*name, "secrets") == 0)
				reader_add_secret(reader, "the secret %.*s", (int)strcspn(key, "="),
						  key);
			else if (!json_is_string(value) || json_string_length(value) > 0)
				reader_add_variable(reader, key);
		}
	}

	/* A variable of the host gets in under any name, and through a command or the build too. */
	json_object_foreach ((json_t *)file, key, value)
		if (!g_strv_contains(
			    ASSAY_LIST("initializeCommand", "mounts", "name", "workspaceMount"),
			    key)) {
			reader_cite_key(reader, file, key);
			devcontainer_add_host_variables(reader, value);
		}
	assay_sandbox_caveat(reader->sandbox, ASSAY_FACT_SECRETS,
			     "VS Code also forwards the user's SSH agent and Git credentials");
}

/* The engine's own network leads anywhere, and the format has no setting that narrows it. */
static void
read_egress(const struct devcontainer *container)
{
	struct reader *reader = container->run.reader;
	assay_sandbox *sandbox = reader->sandbox;
	const json_t *service = container->run.service;
	const char *mode = assay_json_string(service, "network_mode");
	bool by_default =
		mode ? g_strv_contains(ASSAY_LIST("", "bridge", "default", "pasta", "slirp4netns"),
				       mode)
		     : assay_field_is_empty(json_object_get(service, "networks")) &&
				assay_field_is_empty(
					assay_json_at(compose_layers_root(container->run.layers),
						      "/networks/default"));

	if (!by_default || !assay_sandbox_is(sandbox, ASSAY_FACT_NETWORK, ASSAY_NAMESPACE_PRIVATE))
		return;
	reader_cite(reader, container->file, "postStartCommand");
	if (!assay_field_is_empty(json_object_get(container->file, "postStartCommand")) &&
	    assay_sandbox_find(sandbox, ASSAY_FACT_CAPABILITIES, "NET_ADMIN") != NULL) {
		reader_doubt(
			reader, ASSAY_FACT_EGRESS,
			"may set up a firewall, but one that root in the container can remove; "
			"only a probe can show what it allows");
		return;
	}
	reader_cite(reader, container->file, container->composed ? "service" : "runArgs");
	assay_sandbox_set(sandbox, ASSAY_FACT_EGRESS, true);
	assay_sandbox_add_destination(sandbox, ASSAY_TO_ADDRESSES, "0.0.0.0/0", NULL, NULL);
}

static void
read_bypasses(const struct devcontainer *container)
{
	struct reader *reader = container->run.reader;

	assay_sandbox_set(reader->sandbox, ASSAY_FACT_BYPASSES, true);
	reader_cite(reader, container->file, "initializeCommand");
	if (!assay_field_is_empty(json_object_get(container->file, "initializeCommand")))
		assay_sandbox_add(reader->sandbox, ASSAY_FACT_BYPASSES,
				  "initializeCommand runs on the host");
	devcontainer_read_workspace(reader, container->file);
}

static void
read_container(const struct devcontainer *container, const char *key)
{
	struct reader *reader = container->run.reader;
	const json_t *file = container->file;

	/* With Compose, the CLI passes over runArgs. */
	const json_t *written = container->composed ? NULL
						    : reader_get(reader, ASSAY_FACTS_ALL, file,
								 "runArgs", ASSAY_FIELD_TEXTS);
	json_auto_t *words = json_array();

	assay_json_each (word, written) {
		g_autofree char *text = devcontainer_resolve(file, json_string_value(word));

		assay_json_append(words, text);
	}
	apply_settings(container, written, words);
	compose_layers_read(container->run.layers, key);
	read_egress(container);
	docker_run_finish(reader, written, words);
	reader_cite(reader, file, "hostRequirements.gpu");
	if (!assay_field_is_empty(assay_json_at(file, "/hostRequirements/gpu")) ||
	    json_is_object(assay_json_at(file, "/hostRequirements/gpu")))
		reader_add_mount(reader, ASSAY_MOUNT_DEVICE, "a GPU", NULL, false);
	read_variables(reader, file);
	doubt_features(container);
	reader_account(reader, file_fields, file, ASSAY_FACTS_ALL);
	read_bypasses(container);
	assay_sandbox_take_word(
		reader->sandbox,
		FEATURE_FACTS | ASSAY_FACT_ROOT | ASSAY_FACT_ENVIRONMENT | ASSAY_FACT_BYPASSES,
		"This assumes that the image's devcontainer.metadata label adds nothing");
}

/* The service that "docker run" amounts to. A setting that it lacks belongs in runArgs. */
static json_t *
add_service(const struct docker_run *run, const json_t *file)
{
	json_t *root = compose_layers_root(run->layers);

	reader_cite(run->reader, file, "runArgs");

	json_t *services = compose_layers_set(run->layers, root, "services", json_object());
	json_t *service = compose_layers_set(run->layers, services, "main", json_object());

	if (assay_json_string(file, "image") != NULL)
		assay_json_copy(service, file, "image");
	else
		compose_layers_set(run->layers, service, "build", json_object());
	return service;
}

static bool
read_file(struct survey *survey, const struct capture_item *item, GError **error)
{
	const json_t *file = item->value;
	g_autofree char *text = assay_step_data(survey->step, CATALOGUE, error);
	json_auto_t *catalogue =
		text ? assay_json_parse(text, strlen(text), CATALOGUE, 0, error) : NULL;

	if (catalogue == NULL)
		return false;

	reader_auto reader = reader_start(survey, item, item->input->path, "devcontainer");
	g_autoptr(compose_layers) layers = compose_layers_new(&reader);
	json_auto_t *given = json_object();
	struct devcontainer container = { { &reader, layers },
					  file,
					  catalogue,
					  json_object_get(file, "dockerComposeFile") != NULL,
					  given };

	if (container.composed)
		container.run.service = devcontainer_compose(&reader, layers, file, error);
	else if (assay_json_string(file, "image") || assay_json_string(file, "dockerFile") ||
		 assay_json_string_at(file, "/build/dockerfile"))
		container.run.service = add_service(&container.run, file);
	else
		assay_fail(error, "a dev container needs \"image\", \"build.dockerfile\" or "
				  "\"dockerComposeFile\"");
	if (container.run.service == NULL)
		return false;
	read_container(&container,
		       container.composed ? assay_json_string(file, "service") : "main");
	assay_sandbox_advise(reader.sandbox, container.composed ? devcontainer_compose_remedies
								: devcontainer_run_remedies);
	assay_sandbox_advise(reader.sandbox, devcontainer_remedies);
	reader_emit(&reader, item->line);
	return true;
}

const struct format devcontainer_format = {
	.name = "devcontainer",
	.parse = parse,
	.recognises = recognises,
	.tables = FORMAT_TABLES(file_fields, docker_run_options),
	.read = read_file,
	.syntax = SYNTAX_COMMENTED_JSON,
	.file_names = ASSAY_LIST("devcontainer.json", ".devcontainer.json", "*.json"),
	.keys = ASSAY_LIST("image customizations", "build customizations", "image runArgs",
			   "build runArgs", "dockerFile customizations", "dockerFile runArgs",
			   "image postCreateCommand", "dockerComposeFile service"),
};

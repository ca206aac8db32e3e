/* A Compose file, as written or as "docker compose config" prints it. */
#include "compose.h"

#include "compose-fields.h"
#include "compose-peers.h"
#include "compose-resources.h"
#include "engine.h"
#include "formats.h"

#include <assay/text.h>
#include <common/survey/confinement.h>

#include <string.h>

/* The settings behind each fact. A service that is only part of its definition can settle a fact by
 * giving the setting, unless Compose would merge that with others. */
static const struct {
	const char *key;
	unsigned facts;
	bool merged;
} settings[] = {
	{ "user", ASSAY_FACT_ROOT },
	{ "privileged", ASSAY_FACT_PRIVILEGED },
	{ "read_only", ASSAY_FACT_READ_ONLY_ROOT },
	{ "network_mode", ASSAY_FACT_NETWORK },
	{ "pid", ASSAY_FACT_PID },
	{ "ipc", ASSAY_FACT_IPC },
	{ "mem_limit", ASSAY_FACT_MEMORY_LIMIT },
	{ "pids_limit", ASSAY_FACT_PROCESS_LIMIT },
	{ "security_opt", FACTS_SECURITY_OPTIONS, true },
	{ "cap_add", ASSAY_FACT_CAPABILITIES, true },
	{ "cap_drop", ASSAY_FACT_CAPABILITIES, true },
	{ "volumes", ASSAY_FACT_MOUNTS, true },
	{ "devices", ASSAY_FACT_MOUNTS, true },
	{ "runtime", ASSAY_FACT_ISOLATION | ASSAY_FACT_MOUNTS | ASSAY_FACT_SYSCALL_FILTER },
	{ "secrets", ASSAY_FACT_SECRETS, true },
};

/* What the services of a file share. */
struct project {
	const json_t *file;
	const struct engine *engine;
	json_t *ways_out, *joined, *neighbours;
	const char *override; /* the name of a file that Compose would lay over this one */
	bool has_doubts;      /* at the top of the file */
};

static bool
recognises(const json_t *value)
{
	return json_object_get(value, "services") != NULL && json_object_get(value, "kind") == NULL;
}

static void
doubt_the_unresolved(struct reader *reader, const json_t *service)
{
	bool partial = compose_is_partial(service);

	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
		const json_t *value = json_object_get(service, settings[i].key);

		reader_cite(reader, service, settings[i].key);
		if (partial && (value == NULL || settings[i].merged))
			assay_sandbox_doubt(
				reader->sandbox, settings[i].facts,
				"Part of the service is defined elsewhere; " COMPOSE_RESOLVE_IT);
		if (compose_has_variable(value))
			assay_sandbox_doubt(reader->sandbox, settings[i].facts,
					    "\"%s\" holds a variable; " COMPOSE_RESOLVE_IT,
					    settings[i].key);
	}
}

/* For g_free. NULL if it is not set. */
static char *
user_of(struct reader *reader, const json_t *owner)
{
	const json_t *user = json_object_get(owner, "user");

	reader_cite(reader, owner, "user");
	if (json_is_integer(user))
		return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(user));

	const char *text = reader_text(reader, ASSAY_FACT_ROOT, owner, "user");

	return text && *text ? g_strdup(text) : NULL;
}

static void
read_user(struct reader *reader, const struct project *project, const json_t *service)
{
	const char *userns = reader_text(reader, ASSAY_FACT_ROOT, service, "userns_mode");

	if (engine_confines_users(reader, project->engine, userns))
		return;
	if (userns != NULL && *userns && strcmp(userns, "host") != 0)
		reader_doubt(reader, ASSAY_FACT_ROOT, "maps its users to others on the host");

	g_autofree char *user = user_of(reader, service);

	engine_set_user(reader, user, false);

	/* A hook is part of the workload, and may have a user of its own. */
	for (const char *const *key = ASSAY_LIST("post_start", "pre_stop"); *key; key++)
		assay_json_each (hook, json_object_get(service, *key)) {
			g_autofree char *other = user_of(reader, hook);

			if (other && assay_sandbox_is(reader->sandbox, ASSAY_FACT_ROOT, false))
				engine_set_user(reader, other, false);
		}
}

/* A number, or text with a unit such as "96m" or "1GB". */
static void
read_limit(struct reader *reader, enum assay_fact fact, const json_t *service, const char *key,
	   const char *deploy_key)
{
	const json_t *limits =
		reader_get(reader, fact, service, "deploy.resources.limits", ASSAY_FIELD_GROUP);
	bool deployed = json_object_get(limits, deploy_key) != NULL;
	const json_t *value =
		json_object_get(deployed ? limits : service, deployed ? deploy_key : key);

	reader_cite(reader, deployed ? limits : service, deployed ? deploy_key : key);
	if (value == NULL || json_is_null(value) || json_is_number(value)) {
		reader_set_limit(reader, fact, json_number_value(value));
		return;
	}

	static const char units[] = "kmgt";
	const char *text = json_is_string(value) ? json_string_value(value) : "";
	char *rest;
	double limit = g_ascii_strtod(text, &rest);
	const char *unit = *rest ? strchr(units, g_ascii_tolower(*rest)) : NULL;

	if (unit != NULL)
		limit *= (double)(G_GINT64_CONSTANT(1) << (10 * (unit - units + 1)));
	if (rest == text || rest[strspn(rest + (unit != NULL), "iIbB") + (unit != NULL)] != '\0')
		reader_doubt(reader, fact, "cannot be read as a number");
	reader_set_limit(reader, fact, limit);
}

static void
read_privileges(struct reader *reader, const struct project *project, const json_t *service)
{
	const unsigned fact = ASSAY_FACT_CAPABILITIES;
	bool privileged = reader_flag(reader, ASSAY_FACT_PRIVILEGED, service, "privileged");

	confinement_set_privileged(reader, privileged);
	if (!privileged) {
		const json_t *add = reader_get(reader, fact, service, "cap_add", ASSAY_FIELD_TEXTS);

		confinement_add_capabilities(reader, compose_has_variable(add) ? NULL : add);
		confinement_add_defaults(
			reader, reader_get(reader, fact, service, "cap_drop", ASSAY_FIELD_TEXTS),
			false);
	}
	engine_read_security(reader, project->engine,
			     reader_get(reader, FACTS_SECURITY_OPTIONS, service, "security_opt",
					ASSAY_FIELD_TEXTS));
}

/* Annotations may also be a list of KEY=VALUE, which the field table does not enter. */
static void
read_listed_annotations(struct reader *reader, const json_t *service)
{
	reader_each (entry, reader, json_object_get(service, "annotations")) {
		const char *text = json_is_string(entry) ? json_string_value(entry) : "";
		g_autofree char *key = g_strndup(text, strcspn(text, "="));
		const struct assay_field_rule *rule =
			assay_field_table_find(annotation_fields, key);

		if (rule->use == ASSAY_FIELD_IS_DOUBTED)
			reader_doubt(reader, rule->facts, rule->why);
	}
}

static void
add_neighbours(struct reader *reader, const struct project *project, const char *key,
	       const json_t *service)
{
	const char *neighbour = assay_json_string(project->neighbours, key);
	const struct assay_item *mount;

	reader_cite(reader, service, "networks");
	if (neighbour != NULL)
		assay_sandbox_add(reader->sandbox, ASSAY_FACT_NEIGHBOURS, neighbour);
	if (!compose_is_replicated(service))
		return;
	reader_cite(reader, service, "volumes");
	for (size_t i = 0; (mount = assay_sandbox_item(reader->sandbox, ASSAY_FACT_MOUNTS, i)); i++)
		if (!mount->read_only && mount->kind != ASSAY_MOUNT_DEVICE)
			assay_sandbox_add(reader->sandbox, ASSAY_FACT_NEIGHBOURS,
					  "the files of its own replicas");
}

static void
doubt_surroundings(struct reader *reader, const struct project *project, const char *key,
		   const json_t *service)
{
	const char *way_out = assay_json_string(project->ways_out, key);
	const char *platform = reader_text(reader, ASSAY_FACTS_ALL, service, "platform");

	if (platform != NULL && g_str_has_prefix(platform, "windows"))
		reader_doubt(reader, ASSAY_FACTS_ALL, "is not Linux, and these controls are");
	reader_cite_key(reader, json_object_get(project->file, "services"), key);
	if (way_out != NULL)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_EGRESS,
				    "It shares %s, which may pass its traffic on", way_out);
	if (json_object_get(project->joined, key) != NULL)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_MOUNTS | ASSAY_FACT_SECRETS,
				    "Another service joins its process namespace, so it may reach "
				    "that one's files and variables");
	if (project->override != NULL)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACTS_ALL,
				    "Compose lays %s over this file; " COMPOSE_RESOLVE_IT,
				    project->override);
	if (project->has_doubts)
		reader_account_shared(reader, compose_file_fields, project->file, ASSAY_FACTS_ALL);
}

static void
read_service(struct reader *reader, const struct project *project, const char *key)
{
	const json_t *file = project->file;
	const json_t *service = json_object_get(json_object_get(file, "services"), key);

	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_IMAGE,
				assay_json_string(service, "image"));
	doubt_the_unresolved(reader, service);
	engine_set_runtime(reader, project->engine,
			   reader_text(reader, ASSAY_FACT_ISOLATION | ASSAY_FACT_SYSCALL_FILTER,
				       service, "runtime"));
	read_user(reader, project, service);
	read_privileges(reader, project, service);
	compose_read_network(reader, service, file);
	engine_set_namespace(reader, ASSAY_FACT_PID,
			     reader_text(reader, ASSAY_FACT_PID, service, "pid"));
	engine_set_namespace(reader, ASSAY_FACT_IPC,
			     reader_text(reader, ASSAY_FACT_IPC, service, "ipc"));
	compose_read_files(reader, service, file);
	compose_read_secrets(reader, service, file);
	read_limit(reader, ASSAY_FACT_MEMORY_LIMIT, service, "mem_limit", "memory");
	read_limit(reader, ASSAY_FACT_PROCESS_LIMIT, service, "pids_limit", "pids");
	engine_check_limits(reader, project->engine);
	engine_read_swap(reader, service, "memswap_limit");
	read_listed_annotations(reader, service);
	reader_account(reader, compose_service_fields, service, ASSAY_FACTS_ALL);
	add_neighbours(reader, project, key, service);
	doubt_surroundings(reader, project, key, service);
}

/* Only its being there is looked at. Compose merges it with a file of any of the default names. */
static const char *
override_beside(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *base = g_path_get_basename(path);
	static const char *const names[] = { "compose.override.yml", "compose.override.yaml",
					     "docker-compose.override.yml",
					     "docker-compose.override.yaml" };

	if (!g_strv_contains(ASSAY_LIST("compose.yaml", "compose.yml", "docker-compose.yaml",
					"docker-compose.yml"),
			     base))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *other = g_build_filename(folder, names[i], NULL);

		if (g_file_test(other, G_FILE_TEST_EXISTS))
			return names[i];
	}
	return NULL;
}

static void
note_doubt(G_GNUC_UNUSED const struct assay_field_doubt *doubt, void *has_doubts)
{
	*(bool *)has_doubts = true;
}

static struct project
project_of(const struct survey *survey, const json_t *file, const char *override)
{
	struct project project = { file,
				   engine_find(survey, false, NULL),
				   compose_ways_out(file),
				   compose_joined_services(file),
				   compose_neighbours(file),
				   override };

	assay_field_table_walk(compose_file_fields, file, 0, note_doubt, &project.has_doubts);
	return project;
}

static void
project_clear(struct project *project)
{
	json_decref(project->ways_out);
	json_decref(project->joined);
	json_decref(project->neighbours);
}

void
compose_read_service(struct reader *reader, const char *key)
{
	struct project project = project_of(reader->survey, reader->item->value, NULL);

	read_service(reader, &project, key);
	project_clear(&project);
}

static bool
read_file(struct survey *survey, const struct capture_item *item, GError **error)
{
	json_t *services = json_object_get(item->value, "services");

	if (json_object_size(services) == 0)
		return assay_fail(error, "\"services\" must be a mapping with a service in it");

	struct project project =
		project_of(survey, item->value, override_beside(item->input->path));
	const char *key;
	json_t *service;

	json_object_foreach (services, key, service) {
		g_autofree char *name = g_strdup_printf(
			"%.4096s/%s", assay_json_string_or(item->value, "name", item->input->path),
			key);
		reader_auto reader = reader_start(survey, item, name, "compose");

		read_service(&reader, &project, key);
		compose_read_bypasses(&reader);
		reader_emit(&reader, assay_document_line(item->document, service));
	}
	project_clear(&project);
	if (json_object_get(item->value, "include") != NULL)
		assay_unexamined(item->step, NULL, item->input->path,
				 "the files under \"include\" are not read; " COMPOSE_RESOLVE_IT);
	return true;
}

const struct format compose_format = { "compose",
				       NULL,
				       recognises,
				       FORMAT_TABLES(compose_file_fields),
				       read_file,
				       ASSAY_LIST("*.yaml", "*.yml", "compose.y*ml",
						  "compose.*.y*ml", "docker-compose*.y*ml"),
				       .keys = ASSAY_LIST("^services image", "^services build") };

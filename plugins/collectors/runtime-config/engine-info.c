#include "engine-info.h"

#include "files.h"

#include <assay/text.h>

#include <string.h>

#define INFO_LIMIT (ASSAY_MIB / 4)

void
engine_free(void *data)
{
	struct engine *engine = data;

	g_free(engine->file);
	g_free(engine->folder);
	g_free(engine->runtime);
	json_decref(engine->runtimes);
	g_free(engine);
}

bool
engine_info_is_in(const char *path)
{
	g_autoptr(GBytes) bytes = g_file_test(path, G_FILE_TEST_IS_REGULAR)
					  ? assay_file_read(path, INFO_LIMIT, NULL)
					  : NULL;
	g_autofree char *text = bytes && g_bytes_get_size(bytes) > 0
					? assay_text_decode(g_bytes_get_data(bytes, NULL),
							    g_bytes_get_size(bytes), path, 0, NULL)
					: NULL;

	return text != NULL && (strstr(text, "SecurityOptions") || strstr(text, "seccompEnabled") ||
				strstr(text, "ociRuntime"));
}

bool
engine_info_is_prose(const char *text)
{
	return (g_str_has_prefix(text, "Client:") || g_str_has_prefix(text, "Server:")) &&
	       strstr(text, " Security Options:") != NULL;
}

bool
engine_info_recognises(const json_t *value)
{
	return json_object_get(value, "SecurityOptions") != NULL ||
	       json_is_object(assay_json_at(value, "/host/security"));
}

/* For a field that is a flag. */
static struct engine_setting
setting_at(const struct capture_item *item, const char *group, const char *key, const char *field)
{
	const json_t *parent = assay_json_at(item->value, group);
	const json_t *flag = json_object_get(parent, key);

	return (struct engine_setting){ !json_is_boolean(flag) ? ENGINE_UNSAID
					: json_is_true(flag)   ? ENGINE_YES
							       : ENGINE_NO,
					assay_document_key_line(item->document, parent, key),
					field };
}

static struct engine_setting
answered(struct engine_setting setting, bool yes)
{
	setting.answer = yes ? ENGINE_YES : ENGINE_NO;
	return setting;
}

/* Each option is "name=NAME[,KEY=VALUE]...". */
static const char *
security_option(const json_t *options, const char *name)
{
	assay_json_each (entry, options) {
		const char *option = json_string_value(entry);

		if (g_str_has_prefix(option, name) && strchr(",", option[strlen(name)]) != NULL)
			return option + strlen(name);
	}
	return NULL;
}

static bool
read_docker(struct engine *engine, const struct capture_item *item, GError **error)
{
	bool mistyped = false;
	const json_t *options =
		assay_field_get(item->value, "SecurityOptions", ASSAY_FIELD_TEXTS, &mistyped);
	const char *folder = assay_json_string_or(item->value, "DockerRootDir", "");
	const char *seccomp = security_option(options, "name=seccomp");
	struct engine_setting listed = setting_at(item, "", "SecurityOptions", "SecurityOptions");

	/* The client prints every field, empty, when it cannot reach the engine. */
	if (mistyped || !assay_field_is_empty(json_object_get(item->value, "ServerErrors")) ||
	    assay_json_is(item->value, "ServerVersion", ""))
		return assay_fail(error, "this \"docker info\" has no answer from the engine; "
					 "capture it again");
	engine->folder = *folder ? g_build_filename(folder, "containers/", NULL) : NULL;
	engine->runtime = g_strdup(assay_json_string(item->value, "DefaultRuntime"));
	engine->default_runtime = setting_at(item, "", "DefaultRuntime", "DefaultRuntime");
	engine->runtimes = json_incref(json_object_get(item->value, "Runtimes"));
	engine->rootless = answered(listed, security_option(options, "name=rootless") != NULL);
	engine->remaps_users = answered(listed, security_option(options, "name=userns") != NULL);
	engine->no_new_privileges =
		answered(listed, security_option(options, "name=no-new-privileges") != NULL);
	engine->filters_calls = listed;
	if (seccomp == NULL || strcmp(seccomp, ",profile=unconfined") == 0)
		engine->filters_calls.answer = ENGINE_NO;
	else if (g_strv_contains(ASSAY_LIST(",profile=builtin", ",profile=default"), seccomp))
		engine->filters_calls.answer = ENGINE_YES;
	engine->limits_memory = setting_at(item, "", "MemoryLimit", "MemoryLimit");
	engine->limits_processes = setting_at(item, "", "PidsLimit", "PidsLimit");
	return true;
}

static void
read_podman(struct engine *engine, const struct capture_item *item)
{
	const char *folder = assay_json_string_at(item->value, "/store/graphRoot");
	const char *profile =
		assay_json_string_at(item->value, "/host/security/seccompProfilePath");
	const json_t *controllers = assay_json_at(item->value, "/host/cgroupControllers");
	struct engine_setting listed =
		setting_at(item, "/host", "cgroupControllers", "host.cgroupControllers");

	engine->podman = true;
	engine->folder = folder && *folder ? g_build_filename(folder, "/", NULL) : NULL;
	engine->runtime = g_strdup(assay_json_string_at(item->value, "/host/ociRuntime/name"));
	engine->default_runtime =
		setting_at(item, "/host/ociRuntime", "name", "host.ociRuntime.name");
	engine->rootless = setting_at(item, "/host/security", "rootless", "host.security.rootless");
	engine->filters_calls = setting_at(item, "/host/security", "seccompEnabled",
					   "host.security.seccompEnabled");

	/* The profile that is built in, or the one that the package ships, is known to filter. */
	if (engine->filters_calls.answer == ENGINE_YES &&
	    !(profile &&
	      g_strv_contains(ASSAY_LIST("", "/usr/share/containers/seccomp.json"), profile)))
		engine->filters_calls.answer = ENGINE_UNSAID;
	if (json_is_array(controllers)) {
		engine->limits_memory = answered(listed, assay_json_holds(controllers, "memory"));
		engine->limits_processes = answered(listed, assay_json_holds(controllers, "pids"));
	}
}

bool
engine_info_read(struct survey *survey, const struct capture_item *item, GError **error)
{
	struct engine *engine = g_new0(struct engine, 1);

	engine->file = g_strdup(item->input->path);
	if (json_object_get(item->value, "SecurityOptions") == NULL) {
		read_podman(engine, item);
	} else if (!read_docker(engine, item, error)) {
		engine_free(engine);
		return false;
	}
	g_ptr_array_add(survey->files->engines, engine);
	return true;
}

/* Whether no name stands for two programs. */
static bool
runtimes_agree(json_t *one, const json_t *other)
{
	const char *name;
	json_t *entry;

	json_object_foreach (one, name, entry)
		for (const char *const *key = ASSAY_LIST("path", "runtimeType", "runtimeArgs");
		     *key; key++) {
			const json_t *mine = json_object_get(entry, *key);
			const json_t *theirs = json_object_get(json_object_get(other, name), *key);

			if (json_object_get(other, name) && mine != theirs &&
			    !json_equal(mine, theirs))
				return false;
		}
	return true;
}

static bool
agree(const struct engine *one, const struct engine *other)
{
	return one->rootless.answer == other->rootless.answer &&
	       one->remaps_users.answer == other->remaps_users.answer &&
	       one->no_new_privileges.answer == other->no_new_privileges.answer &&
	       one->filters_calls.answer == other->filters_calls.answer &&
	       one->limits_memory.answer == other->limits_memory.answer &&
	       one->limits_processes.answer == other->limits_processes.answer &&
	       g_strcmp0(one->runtime, other->runtime) == 0 &&
	       runtimes_agree(one->runtimes, other->runtimes);
}

const struct engine *
engine_find(const struct survey *survey, bool podman, const char *path)
{
	const struct engine *found = NULL;

	for (guint i = 0; i < survey->files->engines->len; i++) {
		const struct engine *engine = survey->files->engines->pdata[i];

		if (engine->podman != podman ||
		    (path && *path && engine->folder && !g_str_has_prefix(path, engine->folder)))
			continue;
		if (found != NULL && !agree(found, engine))
			return NULL;
		found = found ? found : engine;
	}
	return found;
}

void
engine_cite(struct reader *reader, const struct engine *engine,
	    const struct engine_setting *setting)
{
	assay_sandbox_cite(reader->sandbox, engine->file, setting->line, setting->field);
}

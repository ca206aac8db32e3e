#include "engine.h"

#include <assay/withhold.h>
#include <common/survey/confinement.h>

#include <string.h>

bool
engine_confines_users(struct reader *reader, const struct engine *engine, const char *userns)
{
	if (engine == NULL)
		return false;

	bool rootless = engine->rootless.answer == ENGINE_YES;

	if (!rootless && (engine->remaps_users.answer != ENGINE_YES || (userns && *userns)))
		return false;
	engine_cite(reader, engine, rootless ? &engine->rootless : &engine->remaps_users);
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_ROOT, false);
	assay_sandbox_caveat(reader->sandbox, ASSAY_FACT_ROOT,
			     rootless ? "The engine is rootless" : "The engine remaps users");

	/* A rootless engine's containers share its namespace, and its user's rights on the host. */
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_USER_NAMESPACE, !rootless);
	return true;
}

/* With it, gVisor hands the workload's socket calls to the host's kernel. */
static bool
uses_host_sockets(const json_t *arguments)
{
	g_autofree char *line = assay_json_join(arguments, "=");

	return line != NULL && strstr(line, "-network=host") != NULL;
}

void
engine_set_runtime(struct reader *reader, const struct engine *engine, const char *name)
{
	assay_sandbox *sandbox = reader->sandbox;
	bool named = name != NULL && *name;

	if (!named && (engine == NULL || engine->runtime == NULL)) {
		assay_sandbox_set(sandbox, ASSAY_FACT_ISOLATION, ASSAY_ISOLATION_SHARED_KERNEL);
		return;
	}
	if (!named) {
		name = engine->runtime;
		engine_cite(reader, engine, &engine->default_runtime);
	}

	/* A name is only a key in the engine's settings, which say what program it stands for. */
	const json_t *entry = json_object_get(engine ? engine->runtimes : NULL, name);
	const char *path = assay_json_string_or(entry, "path", "");

	if (*path == '\0')
		path = assay_json_string_or(entry, "runtimeType", "");

	g_autofree char *program = g_path_get_basename(*path ? path : name);

	confinement_read_runtime(reader, program);
	confinement_read_runtime(reader, name);
	confinement_set_runtime(sandbox, program);
	if (uses_host_sockets(json_object_get(entry, "runtimeArgs")))
		assay_sandbox_doubt(
			sandbox, ASSAY_FACT_ISOLATION,
			"The engine starts its runtime with --network=host, which passes "
			"its socket calls to the host's kernel");
	if (!named)
		assay_sandbox_caveat(sandbox, ASSAY_FACT_ISOLATION, "That is the engine's default");
	if (*path == '\0')
		assay_sandbox_caveat(sandbox, ASSAY_FACT_ISOLATION,
				     "The runtime is known only by its name");
}

void
engine_set_user(struct reader *reader, const char *user, bool may_be_mapped)
{
	g_autofree char *name = user ? g_strndup(user, strcspn(user, ":")) : NULL;
	double uid = name ? g_ascii_strtod(name, NULL) : 0;

	if (name == NULL)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_ROOT,
				    "No user is set, so the image decides");
	else if (name[strspn(name, G_CSET_DIGITS)] != '\0' && strcmp(name, "root") != 0)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_ROOT,
				    "The user is given by name, and only the image shows its uid");
	else if (reader_set_uid(reader, uid) && uid == 0 && may_be_mapped)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_ROOT,
				    "It is uid 0, but the engine may be rootless or remap users; "
				    "supply its \"info\" output too");
	else
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_ROOT, uid == 0);
}

static bool
joins_another(const char *mode)
{
	return g_str_has_prefix(mode, "container:") || g_str_has_prefix(mode, "service:") ||
	       g_str_has_prefix(mode, "ns:") || strcmp(mode, "pod") == 0;
}

void
engine_set_namespace(struct reader *reader, enum assay_fact fact, const char *mode)
{
	if (mode == NULL || g_strv_contains(ASSAY_LIST("", "private", "shareable", "none"), mode))
		assay_sandbox_set(reader->sandbox, fact, ASSAY_NAMESPACE_PRIVATE);
	else if (strcmp(mode, "host") == 0)
		assay_sandbox_set(reader->sandbox, fact, ASSAY_NAMESPACE_HOST);
	else if (joins_another(mode))
		assay_sandbox_set(reader->sandbox, fact, ASSAY_NAMESPACE_JOINED);
	else
		reader_doubt(reader, fact, "has a mode that is not understood");
}

void
engine_set_network(struct reader *reader, const char *mode)
{
	const unsigned fact = ASSAY_FACT_NETWORK;

	if (mode == NULL)
		mode = "";
	if (strcmp(mode, "host") == 0 || strstr(mode, "allow_host_loopback=true") != NULL)
		assay_sandbox_set(reader->sandbox, fact, ASSAY_NAMESPACE_HOST);
	else if (joins_another(mode))
		assay_sandbox_set(reader->sandbox, fact, ASSAY_NAMESPACE_JOINED);
	else if (strchr(mode, ':') != NULL)
		assay_sandbox_doubt(reader->sandbox, fact,
				    "The network has options, which may lead to the host");
	else
		assay_sandbox_set(reader->sandbox, fact,
				  strcmp(mode, "none") ? ASSAY_NAMESPACE_PRIVATE
						       : ASSAY_NAMESPACE_CLOSED);
}

/* What follows NAME= or NAME:, "" for the name alone, or NULL for another option. */
static const char *
security_value(const char *option, const char *name)
{
	size_t length = strlen(name);

	if (strncmp(option, name, length) != 0 || !strchr("=:", option[length]))
		return NULL;
	return option + length + (option[length] != '\0');
}

static void
set_default_seccomp(struct reader *reader, const struct engine *engine)
{
	if (engine == NULL) {
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER,
				    "The seccomp profile is the engine's default, which only its "
				    "\"info\" output or the OCI config.json shows");
		return;
	}
	engine_cite(reader, engine, &engine->filters_calls);
	if (engine->filters_calls.answer == ENGINE_UNSAID)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER,
				    "The engine's default seccomp profile is in another file");
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER,
			  engine->filters_calls.answer == ENGINE_YES);
	assay_sandbox_caveat(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER,
			     "That is the engine's default");
}

static void
doubt_profile(const struct assay_field_doubt *doubt, void *reader)
{
	reader_doubt(reader, doubt->facts,
		     "holds a seccomp profile that has a listener, or a field that is not known");
}

static void
set_seccomp(struct reader *reader, const char *value)
{
	json_auto_t *profile = json_loads(value, JSON_REJECT_DUPLICATES, NULL);

	if (strcmp(value, "unconfined") == 0 || strcmp(value, "builtin") == 0) {
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER, *value == 'b');
	} else if (json_is_object(profile)) {
		confinement_read_seccomp(reader, profile);
		assay_field_table_walk(seccomp_fields, profile, ASSAY_FACT_SYSCALL_FILTER,
				       doubt_profile, reader);
	} else {
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER,
				    "The seccomp profile is in another file");
	}
}

static void
set_no_new_privileges(struct reader *reader, const char *value)
{
	bool set = g_strv_contains(ASSAY_LIST("", "true", "True", "TRUE", "1"), value);

	if (!set && !g_strv_contains(ASSAY_LIST("false", "False", "FALSE", "0"), value))
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES,
				    "The value of no-new-privileges is not understood");
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES, set);
}

void
engine_read_security_option(struct reader *reader, const char *option)
{
	if (security_value(option, "systempaths") || security_value(option, "unmask")) {
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_WRITABLE_KERNEL_SETTINGS, true);
		if (strstr(option, "/sys/fs") || strstr(option, "/sys/*") ||
		    strstr(option, "ALL") || strstr(option, "=all"))
			reader_doubt(reader, FACTS_LIMITS, "may let it write to its own limits");
		return;
	}
	if (security_value(option, "writable-cgroups")) {
		if (!g_str_has_suffix(option, "false"))
			reader_doubt(reader, FACTS_LIMITS, "lets it write to its own limits");
		return;
	}

	/* No pass rests on AppArmor or SELinux, and the others only take something away. */
	for (const char *const *name = ASSAY_LIST("seccomp", "no-new-privileges", "apparmor",
						  "label", "disable", "mask", "proc-opts");
	     *name; name++)
		if (security_value(option, *name) != NULL)
			return;
	reader_doubt(reader, FACTS_PRIVILEGES | FACTS_LIMITS,
		     "is a security option that assay does not know");
}

void
engine_read_security(struct reader *reader, const struct engine *engine, const json_t *options)
{
	bool privileged = assay_sandbox_is(reader->sandbox, ASSAY_FACT_PRIVILEGED, true);
	const char *value;
	bool has_profile = false;

	assay_json_each (entry, options)
		has_profile |= security_value(json_string_value(entry), "seccomp") != NULL;
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES, false);
	if (!has_profile && !privileged)
		set_default_seccomp(reader, engine);
	if (engine != NULL && engine->no_new_privileges.answer == ENGINE_YES) {
		engine_cite(reader, engine, &engine->no_new_privileges);
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES, true);
	}
	reader_each (entry, reader, options) {
		if ((value = security_value(json_string_value(entry), "seccomp")) && !privileged)
			set_seccomp(reader, value);
		if ((value = security_value(json_string_value(entry), "no-new-privileges")))
			set_no_new_privileges(reader, value);
	}
	reader_each (entry, reader, options)
		engine_read_security_option(reader, json_string_value(entry));
}

void
engine_read_swap(struct reader *reader, const json_t *root, const char *path)
{
	bool mistyped = false;

	reader_cite(reader, root, path);
	if (json_number_value(assay_field_get(root, path, ASSAY_FIELD_NUMBER, &mistyped)) < 0 ||
	    strpbrk(json_string_value(assay_field_get(root, path, ASSAY_FIELD_TEXT, &mistyped))
			    ?: "",
		    "-$"))
		reader_doubt(reader, ASSAY_FACT_MEMORY_LIMIT,
			     "may let it use all of the host's swap");
}

void
engine_check_limits(struct reader *reader, const struct engine *engine)
{
	if (engine != NULL && engine->limits_memory.answer == ENGINE_NO) {
		engine_cite(reader, engine, &engine->limits_memory);
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_MEMORY_LIMIT, 0);
	}
	if (engine != NULL && engine->limits_processes.answer == ENGINE_NO) {
		engine_cite(reader, engine, &engine->limits_processes);
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_PROCESS_LIMIT, 0);
	}
}

char *
engine_option(const char *options, const char *key)
{
	g_auto(GStrv) parts = g_strsplit(options ? options : "", ",", -1);
	size_t length = strlen(key);
	const char *value = NULL;

	for (char **part = parts; *part; part++)
		if (strncmp(*part, key, length) == 0 && strchr("=", (*part)[length]) != NULL)
			value = *part + length + ((*part)[length] != '\0');
	return g_strdup(value);
}

static void
add_overlay(struct reader *reader, const struct engine_volume *volume)
{
	g_autofree char *lower = engine_option(volume->options, "lowerdir");
	g_autofree char *upper = engine_option(volume->options, "upperdir");
	g_auto(GStrv) layers = g_strsplit(lower ? lower : "", ":", -1);

	if (*layers == NULL)
		reader_doubt(reader, ASSAY_FACT_MOUNTS, "is an overlay whose layers are not given");
	for (char **layer = layers; *layer; layer++)
		reader_add_mount(reader, ASSAY_MOUNT_BIND, *layer, volume->target, true);
	if (upper != NULL)
		reader_add_mount(reader, ASSAY_MOUNT_BIND, upper, volume->target,
				 volume->read_only);
}

void
engine_add_volume(struct reader *reader, const struct engine_volume *volume)
{
	const char *type = volume->type ? volume->type : "";
	const char *device = volume->device ? volume->device : "";
	g_autofree char *bind =
		engine_option(volume->options, "bind") ?: engine_option(volume->options, "rbind");
	bool remote = bind == NULL && (strchr(device, ':') || g_str_has_prefix(device, "//"));
	bool plain = bind == NULL && ((!*type && !*device) || strcmp(type, "tmpfs") == 0);

	if (strchr(type, '$') || strchr(device, '$') || strchr(volume->options ?: "", '$'))
		reader_doubt(reader, ASSAY_FACT_MOUNTS,
			     "is a volume whose options hold a variable");
	else if (bind == NULL && strcmp(type, "overlay") == 0)
		add_overlay(reader, volume);
	else if (bind == NULL && strcmp(type, "devtmpfs") == 0)
		reader_add_mount(reader, ASSAY_MOUNT_BIND, "/dev", volume->target, false);
	else if (!plain && !remote && (bind != NULL || *device == '/'))
		reader_add_mount(reader, ASSAY_MOUNT_BIND, device, volume->target,
				 volume->read_only);
	else if (!plain && !remote)
		reader_doubt(reader, ASSAY_FACT_MOUNTS,
			     "mounts a kind of file system that may show the host");
	else if (remote || volume->name != NULL)
		reader_add_mount(reader, ASSAY_MOUNT_VOLUME,
				 volume->name ? volume->name : "from a file server", volume->target,
				 volume->read_only);
}

void
engine_add_requested_device(struct reader *reader, const json_t *abilities)
{
	bool gpu = assay_json_holds(abilities, "gpu") ||
		   assay_json_holds(json_array_get(abilities, 0), "gpu");

	reader_add_mount(reader, ASSAY_MOUNT_DEVICE, gpu ? "a GPU" : "a device that a driver picks",
			 NULL, false);
}

/* The colon in a file server's [//]USER:PASSWORD@HOST would make the password a target. For g_free.
 */
static char *
without_password(const char *text)
{
	bool share = g_str_has_prefix(text, "//");
	const char *start = text + (share ? 2 : 0);
	const char *at = memrchr(start, '@', strcspn(start, "/"));
	const char *colon = at ? memchr(start, ':', (size_t)(at - start)) : NULL;

	if (colon == NULL)
		return g_strdup(text);
	if (share)
		return g_strconcat("//", at + 1, NULL);

	/* The colon stays, or this could be taken for an anonymous volume, which passes. */
	g_autofree char *mark = assay_withhold_mark(colon + 1, (size_t)(at - colon - 1));

	return g_strdup_printf("%.*s:%s%s", (int)(colon - text), text, mark, at);
}

struct engine_bind
engine_bind_parse(const char *text)
{
	g_autofree char *clean = without_password(text);
	struct engine_bind bind = { .parts = g_strsplit(clean, ":", 3) };
	guint count = g_strv_length(bind.parts);

	if (count < 2) {
		bind.target = bind.parts[0];
		return bind;
	}

	g_auto(GStrv) options = g_strsplit(count > 2 ? bind.parts[2] : "", ",", -1);

	bind.source = bind.parts[0];
	bind.target = bind.parts[1];
	bind.options = count > 2 ? bind.parts[2] : "";
	bind.read_only = g_strv_contains((const char *const *)options, "ro");
	bind.named = g_ascii_isalnum(*bind.source) && strchr(bind.source, '/') == NULL;
	return bind;
}

void
engine_bind_clear(struct engine_bind *bind)
{
	g_strfreev(bind->parts);
}

#include "docker-run.h"

#include "engine.h"
#include "podman-command.h"

#include <string.h>

#define UNRESOLVED "holds a variable, whose value only the machine that starts it knows"

enum meaning {
	SETTING,
	VOLUME,
	MOUNT,
	VARIABLE,
};

const struct assay_field_rule docker_run_options[] = {
	ASSAY_FIELD_READ_AS(SETTING, "--annotation", "--cap-add", "--cap-drop", "--ipc", "-m",
			    "--memory", "--memory-swap", "--net", "--network", "--pid",
			    "--pids-limit", "--privileged", "--read-only", "--runtime",
			    "--security-opt", "--use-api-socket", "-u", "--user", "--userns"),
	ASSAY_FIELD_READ_AS(VOLUME, "-v", "--volume"),
	ASSAY_FIELD_READ_AS(MOUNT, "--mount"),
	ASSAY_FIELD_READ_AS(VARIABLE, "-e", "--env"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ENVIRONMENT, "gives it variables that are not shown",
			   "--env-file", "--env-merge", "--http-proxy", "--link"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "gives it mounts that are not shown",
			   "--volumes-from", "--volume-driver", "--sdnotify"),
	ASSAY_FIELD_DOUBTS(FACTS_LIMITS, "can replace its limits", "--cgroup-conf", "--cgroups"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ROOT, "maps its users to others on the host", "--uidmap",
			   "--subuidname"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL, "can change how the sandbox is built", "--isolation",
			   "--pod", "--pod-id-file", "--rootfs"),
	ASSAY_FIELD_IRRELEVANT("They limit what no check asks about", "--cpu-count",
			       "--cpu-percent", "--io-maxbandwidth", "--io-maxiops",
			       "--kernel-memory"),
	ASSAY_FIELD_IRRELEVANT("Names and addresses give it no route", "--domainname",
			       "--link-local-ip", "--net-alias"),
	ASSAY_FIELD_IRRELEVANT("They give it nothing of the host's", "--image-volume",
			       "--read-only-tmpfs", "--tmpfs", "--unsetenv", "--unsetenv-all"),
	{ NULL },
};

/* The key of a service for each option that is a SETTING. */
static const struct setting {
	const char *option, *key;
	unsigned facts;
	enum assay_field_type type;
} settings[] = {
	{ "--annotation", "annotations", ASSAY_FACTS_ALL, ASSAY_FIELD_LIST },
	{ "--cap-add", "cap_add", ASSAY_FACT_CAPABILITIES, ASSAY_FIELD_LIST },
	{ "--cap-drop", "cap_drop", ASSAY_FACT_CAPABILITIES, ASSAY_FIELD_LIST },
	{ "--ipc", "ipc", ASSAY_FACT_IPC, ASSAY_FIELD_TEXT },
	{ "-m", "mem_limit", ASSAY_FACT_MEMORY_LIMIT, ASSAY_FIELD_TEXT },
	{ "--memory", "mem_limit", ASSAY_FACT_MEMORY_LIMIT, ASSAY_FIELD_TEXT },
	{ "--memory-swap", "memswap_limit", ASSAY_FACT_MEMORY_LIMIT, ASSAY_FIELD_TEXT },
	{ "--net", "network_mode", ASSAY_FACT_NETWORK, ASSAY_FIELD_TEXT },
	{ "--network", "network_mode", ASSAY_FACT_NETWORK, ASSAY_FIELD_TEXT },
	{ "--pid", "pid", ASSAY_FACT_PID, ASSAY_FIELD_TEXT },
	{ "--pids-limit", "pids_limit", ASSAY_FACT_PROCESS_LIMIT, ASSAY_FIELD_TEXT },
	{ "--privileged", "privileged", ASSAY_FACT_PRIVILEGED, ASSAY_FIELD_FLAG },
	{ "--read-only", "read_only", ASSAY_FACT_READ_ONLY_ROOT, ASSAY_FIELD_FLAG },
	{ "--runtime", "runtime",
	  ASSAY_FACT_ISOLATION | ASSAY_FACT_MOUNTS | ASSAY_FACT_SYSCALL_FILTER, ASSAY_FIELD_TEXT },
	{ "--security-opt", "security_opt", FACTS_SECURITY_OPTIONS, ASSAY_FIELD_LIST },
	{ "--use-api-socket", "use_api_socket", ASSAY_FACT_MOUNTS, ASSAY_FIELD_FLAG },
	{ "-u", "user", ASSAY_FACT_ROOT, ASSAY_FIELD_TEXT },
	{ "--user", "user", ASSAY_FACT_ROOT, ASSAY_FIELD_TEXT },
	{ "--userns", "userns_mode", ASSAY_FACT_ROOT, ASSAY_FIELD_TEXT },
};

/* As Go reads a switch. -1 if it is neither true nor false. */
static int
switch_value(const char *value)
{
	if (value == NULL ||
	    g_strv_contains(ASSAY_LIST("", "1", "t", "T", "true", "True", "TRUE"), value))
		return true;
	return g_strv_contains(ASSAY_LIST("0", "f", "F", "false", "False", "FALSE"), value) ? false
											    : -1;
}

static void
apply_network(const struct docker_run *run, const char *value)
{
	const char *earlier = assay_json_string(run->service, "network_mode");
	g_autofree char *name = strchr(value, '=') ? engine_option(value, "name") : NULL;

	/* The option can be repeated, and has a long form: name=NETWORK,alias=... */
	if (name == NULL && strchr(value, '=') != NULL && strchr(value, ':') == NULL)
		reader_doubt(run->reader, ASSAY_FACT_NETWORK, "names no network");
	value = name ? name : value;
	if (earlier == NULL || strcmp(value, "host") == 0)
		compose_layers_set(run->layers, run->service, "network_mode", json_string(value));
	else if (strcmp(earlier, value) != 0 && strcmp(earlier, "host") != 0)
		reader_doubt(run->reader, ASSAY_FACT_NETWORK, "names a second network");
}

static void
apply_setting(const struct docker_run *run, const char *name, const char *value)
{
	const struct setting *setting = settings;

	while (strcmp(setting->option, name) != 0)
		setting++;
	if (value != NULL && strchr(value, '$') != NULL)
		reader_doubt(run->reader, setting->facts, UNRESOLVED);
	else if (setting->type == ASSAY_FIELD_FLAG && switch_value(value) < 0)
		reader_doubt(run->reader, setting->facts, "is neither true nor false");
	else if (setting->type == ASSAY_FIELD_FLAG)
		compose_layers_set(run->layers, run->service, setting->key,
				   json_boolean(switch_value(value)));
	else if (setting->type == ASSAY_FIELD_LIST)
		compose_layers_append(run->layers, run->service, setting->key, json_string(value));
	else if (setting->facts == ASSAY_FACT_NETWORK)
		apply_network(run, value);
	else
		compose_layers_set(run->layers, run->service, setting->key, json_string(value));
}

static void
apply_volume(const struct docker_run *run, const char *text)
{
	engine_autobind struct engine_bind bind = engine_bind_parse(text);
	g_autofree char *upper = engine_option(bind.options, "upperdir");

	if (bind.source != NULL)
		compose_layers_mount(run->layers, run->service, bind.named ? "volume" : "bind",
				     bind.source, bind.target, bind.read_only);
	if (upper != NULL)
		reader_add_mount(run->reader, ASSAY_MOUNT_BIND, upper, bind.target, false);
}

struct mount {
	const char *type, *source, *target;
	bool read_only, writable_below;
};

/* Docker takes keys in any case, and the last of those that mean the same. */
static bool
read_mount_field(struct mount *mount, char *field)
{
	char *value = strchr(field, '=');

	if (value != NULL)
		*value++ = '\0';

	g_autofree char *key = g_ascii_strdown(field, -1);

	if (strcmp(key, "type") == 0)
		mount->type = value ? value : "";
	else if (g_strv_contains(ASSAY_LIST("source", "src"), key))
		mount->source = value && *value ? value : NULL;
	else if (g_strv_contains(ASSAY_LIST("target", "dst", "destination"), key))
		mount->target = value;
	else if (g_strv_contains(ASSAY_LIST("readonly", "ro"), key))
		mount->read_only = switch_value(value) == true;
	else if (strcmp(key, "bind-recursive") == 0)
		mount->writable_below = g_strcmp0(value, "writable") == 0;
	else if (strcmp(key, "volume-opt") == 0)
		return strcmp(field, key) == 0;
	else if (strcmp(key, "volume-driver") == 0)
		return g_strcmp0(value, "local") == 0;
	else
		return g_strv_contains(
			ASSAY_LIST("bind-create-src", "bind-nonrecursive", "bind-propagation",
				   "consistency", "image-subpath", "relabel", "tmpfs-mode",
				   "tmpfs-size", "volume-label", "volume-nocopy", "volume-subpath"),
			key);
	return true;
}

static void
apply_mount(const struct docker_run *run, const char *options)
{
	g_auto(GStrv) fields = g_strsplit(options, ",", -1);
	struct mount mount = { "volume" };
	bool understood = strchr(options, '"') == NULL;

	for (char **field = fields; *field; field++)
		understood &= read_mount_field(&mount, *field);
	mount.read_only &= !mount.writable_below;
	if (g_strv_contains(ASSAY_LIST("bind", "volume"), mount.type))
		compose_layers_mount(run->layers, run->service, mount.type, mount.source,
				     mount.target, mount.read_only);
	else
		understood &= g_strv_contains(ASSAY_LIST("tmpfs", "image"), mount.type);
	podman_add_volume_options(run->reader, options, mount.target, mount.read_only);
	if (!understood)
		reader_doubt(run->reader, ASSAY_FACT_MOUNTS,
			     "is a mount with a type, an option or quoting that is not understood");
}

void
docker_run_apply(const struct docker_run *run, const char *name, const char *value)
{
	const struct assay_field_rule *rule = assay_field_table_find(docker_run_options, name);

	if (rule == NULL || rule->use != ASSAY_FIELD_IS_READ)
		return;
	if (rule->meaning == SETTING)
		apply_setting(run, name, value);
	else if (rule->meaning == VARIABLE)
		reader_add_variable(run->reader, value);
	else if (strchr(value, '$') != NULL)
		reader_doubt(run->reader, ASSAY_FACT_MOUNTS, UNRESOLVED);
	else if (rule->meaning == VOLUME)
		apply_volume(run, value);
	else
		apply_mount(run, value);
}

void
docker_run_read(const struct docker_run *run, const json_t *written, const json_t *words)
{
	struct command command = command_of_options(words);

	while (command_next(&command)) {
		command_cite(run->reader, &command, written);
		docker_run_apply(run, command.name, command.value);
	}
}

void
docker_run_finish(struct reader *reader, const json_t *written, const json_t *words)
{
	struct command command = command_of_options(words);

	while (command_next(&command)) {
		const struct assay_field_rule *rule =
			assay_field_table_find(docker_run_options, command.name);

		command_cite(reader, &command, written);

		/* podman's tables do not say that an option of Docker's alone takes the next word.
		 */
		if (rule != NULL && rule->use != ASSAY_FIELD_IS_READ && command.rule == NULL &&
		    *command.value == '\0')
			reader_doubt(reader, ASSAY_FACTS_ALL, "takes the next option as its value");
		else if (rule != NULL && rule->use == ASSAY_FIELD_IS_DOUBTED)
			reader_doubt(reader, rule->facts, rule->why);
		else if (rule == NULL && strcmp(command.name, "--device") == 0 &&
			 strchr(command.value, '$') != NULL)
			reader_doubt(reader, ASSAY_FACT_MOUNTS, UNRESOLVED);
		else if (rule == NULL)
			command_read_option(reader, &command, NULL);
	}
	if (command.next <= json_array_size(words)) {
		reader_cite_item(reader, written, command.next - 1);
		reader_doubt(reader, ASSAY_FACTS_ALL, "is neither an option nor an option's value");
	}
}

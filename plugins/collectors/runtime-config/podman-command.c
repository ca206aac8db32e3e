#include "podman-command.h"

#include "engine.h"

#include <common/survey/confinement.h>

#include <string.h>

enum meaning {
	PRINTED, /* "inspect" shows what came of it */
	VOLUME,
	MOUNT,
	DEVICE,
	GPUS,
	SECURITY,
	SECRET,
	DESCRIPTORS,
	WHOLE_ENVIRONMENT,
	IPC,
	NETWORK,
	USERS,
	SYSTEMD,
};

const struct assay_field_rule podman_switches[] = {
	ASSAY_FIELD_READ_AS(PRINTED, "--privileged", "--read-only", "--read-only-tmpfs", "--rootfs",
			    "--unsetenv-all", "--http-proxy"),
	ASSAY_FIELD_READ_AS(WHOLE_ENVIRONMENT, "--env-host"),
	ASSAY_FIELD_IRRELEVANT("They say how podman fetches, starts, attaches to and removes it",
			       "-d", "--detach", "--disable-content-trust", "--init", "-i",
			       "--interactive", "--no-healthcheck", "-q", "--quiet", "--replace",
			       "--rm", "--rmi", "--sig-proxy", "--tls-verify", "-t", "--tty",
			       "--oom-kill-disable", "-D", "--debug", "--noout", "-r", "--remote",
			       "--syslog", "--trace", "--transient-store"),
	ASSAY_FIELD_IRRELEVANT("Names and inbound ports give it no route", "--no-hosts",
			       "--no-hostname", "--passwd", "-P", "--publish-all"),
	{ NULL },
};

const struct assay_field_rule podman_options[] = {
	ASSAY_FIELD_READ_AS(PRINTED, "--annotation", "--cap-add", "--cap-drop", "--cgroup-conf",
			    "--cgroups", "-e", "--env", "--env-file", "--env-merge",
			    "--image-volume", "-m", "--memory", "--memory-swap", "--pid",
			    "--pids-limit", "--pod", "--pod-id-file", "--runtime", "--sdnotify",
			    "--tmpfs", "--unsetenv", "-u", "--user", "--userns", "--volumes-from"),
	ASSAY_FIELD_READ_AS(VOLUME, "-v", "--volume"),
	ASSAY_FIELD_READ_AS(MOUNT, "--mount"),
	ASSAY_FIELD_READ_AS(DEVICE, "--device"),
	ASSAY_FIELD_READ_AS(GPUS, "--gpus"),
	ASSAY_FIELD_READ_AS(SECURITY, "--security-opt"),
	ASSAY_FIELD_READ_AS(SECRET, "--secret"),
	ASSAY_FIELD_READ_AS(DESCRIPTORS, "--preserve-fd", "--preserve-fds"),
	ASSAY_FIELD_READ_AS(IPC, "--ipc"),
	ASSAY_FIELD_READ_AS(NETWORK, "--net", "--network"),
	ASSAY_FIELD_READ_AS(USERS, "--uidmap", "--subuidname"),
	ASSAY_FIELD_READ_AS(SYSTEMD, "--systemd"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "lets it open devices of the host",
			   "--device-cgroup-rule"),
	ASSAY_FIELD_DOUBTS(
		ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_NETWORK | FACTS_LIMITS,
		"runs programs that can change its mounts, network and limits", "--hooks-dir"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "names a file that can add mounts",
			   "--default-mounts-file", "--init-path"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_SYSCALL_FILTER,
			   "can let the image choose its seccomp profile", "--seccomp-policy"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL, "can change how the sandbox is built", "--module",
			   "--runtime-flag"),
	ASSAY_FIELD_IRRELEVANT(
		"They limit what no check asks about, or apply within the limits", "--blkio-weight",
		"--blkio-weight-device", "-c", "--cpu-shares", "--cpu-period", "--cpu-quota",
		"--cpu-rt-period", "--cpu-rt-runtime", "--cpus", "--cpuset-cpus", "--cpuset-mems",
		"--device-read-bps", "--device-read-iops", "--device-write-bps",
		"--device-write-iops", "--memory-reservation", "--memory-swappiness",
		"--oom-score-adj", "--rdt-class", "--shm-size", "--shm-size-systemd", "--ulimit",
		"--cgroup-parent", "--cgroupns", "--cgroup-manager", "--sysctl", "--personality"),
	ASSAY_FIELD_IRRELEVANT("Names and inbound ports give it no route", "--add-host", "--dns",
			       "--dns-opt", "--dns-option", "--dns-search", "--expose", "-h",
			       "--hostname", "--hosts-file", "--ip", "--ip6", "--mac-address",
			       "--network-alias", "-p", "--publish", "--uts", "--name", "-l",
			       "--label", "--label-file"),
	ASSAY_FIELD_IRRELEVANT("A mount is judged whoever may open its files", "--gidmap",
			       "--subgidname", "--group-add", "--group-entry", "--hostuser",
			       "--passwd-entry", "--umask"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "--entrypoint",
			       "--health-*", "--healthcheck-*", "--init-ctr", "--requires",
			       "--restart", "--stop-signal", "--stop-timeout", "--timeout", "--tz",
			       "-w", "--workdir", "--chrootdirs"),
	ASSAY_FIELD_IRRELEVANT("They say how podman fetches its image", "--arch", "--os",
			       "--variant", "--platform", "--pull", "--retry", "--retry-delay",
			       "--authfile", "--creds", "--cert-dir", "--decryption-key",
			       "--registries-conf", "--signature-policy"),
	ASSAY_FIELD_IRRELEVANT("They say where podman runs, and keeps its files and logs", "-a",
			       "--attach", "--cdi-spec-dir", "--cidfile", "--config", "--conmon",
			       "--conmon-pidfile", "--connection", "--db-backend", "--detach-keys",
			       "--events-backend", "--identity", "--imagestore", "--log-driver",
			       "--log-level", "--log-opt", "--namespace", "--network-backend",
			       "--network-cmd-path", "--network-config-dir", "--out", "--pidfile",
			       "--root", "--runroot", "--ssh", "--storage-driver", "--storage-opt",
			       "--tls-ca", "--tls-cert", "--tls-details", "--tls-key", "--tmpdir",
			       "--url", "--volumepath"),
	{ NULL },
};

static struct command
command_start(const json_t *config)
{
	bool mistyped = false;

	return (struct command){
		assay_field_get(config, "CreateCommand", ASSAY_FIELD_TEXTS, &mistyped), 1, ""
	};
}

struct command
command_of_options(const json_t *words)
{
	return (struct command){ words, 0, "", .has_verb = true };
}

static const char *
word_at(const struct command *command, size_t index)
{
	return json_string_value(json_array_get(command->words, index));
}

/* Options end at the first word after the verb that is none, which names the image. */
static const char *
next_option_word(struct command *command)
{
	const char *word;

	while ((word = word_at(command, command->next++)) != NULL && *word != '-') {
		if (command->has_verb ||
		    !g_strv_contains(ASSAY_LIST("container", "run", "create"), word))
			return NULL;
		command->has_verb = strcmp(word, "container") != 0;
	}
	command->index = command->next - 1;
	return word != NULL && word[1] != '\0' && strcmp(word, "--") != 0 ? word : NULL;
}

bool
command_next(struct command *command)
{
	const char *word = *command->letters ? NULL : next_option_word(command);
	const char *rest;

	if (word == NULL && *command->letters == '\0')
		return false;
	if (word != NULL && word[1] == '-') {
		rest = word + strcspn(word, "=");
		g_strlcpy(command->name, word,
			  MIN(sizeof command->name, (size_t)(rest - word) + 1));
	} else {
		rest = (word ? word + 1 : command->letters) + 1;
		g_snprintf(command->name, sizeof command->name, "-%c", rest[-1]);
	}
	command->letters = "";
	command->value = *rest ? rest + (*rest == '=') : NULL;
	command->rule = assay_field_table_find(podman_switches, command->name);
	if (command->rule != NULL) {
		command->letters = *rest == '=' ? "" : rest;
		return true;
	}
	command->rule = assay_field_table_find(podman_options, command->name);

	/* An unknown option may take a value. If it does not, more is read than is needed. */
	if (command->value == NULL && word_at(command, command->next) != NULL &&
	    (command->rule != NULL || *word_at(command, command->next) != '-'))
		command->value = word_at(command, command->next++);
	command->value = command->value ? command->value : "";
	return true;
}

struct podman_command
podman_command_scan(const json_t *config)
{
	struct command command = command_start(config);
	struct podman_command found = { 0 };

	while (command_next(&command)) {
		int meaning = command.rule ? command.rule->meaning : PRINTED;

		if (meaning == IPC)
			found.ipc = command.value;

		/* "inspect" gives the name of a mode without its options. */
		if (meaning == NETWORK && (g_str_has_prefix(command.value, "slirp4netns:") ||
					   g_str_has_prefix(command.value, "pasta:")))
			found.network = command.value;
		found.maps_users |= meaning == USERS;
	}
	return found;
}

void
podman_add_volume_options(struct reader *reader, const char *options, const char *target,
			  bool read_only)
{
	g_autofree char *type = engine_option(options, "volume-opt=type");
	g_autofree char *device = engine_option(options, "volume-opt=device");
	g_autofree char *flags = engine_option(options, "volume-opt=o");

	engine_add_volume(reader,
			  &(struct engine_volume){ NULL, target, read_only, type, device, flags });
}

static void
read_volume(struct reader *reader, const char *text)
{
	engine_autobind struct engine_bind bind = engine_bind_parse(text);
	g_autofree char *overlay = engine_option(bind.options, "O");
	g_autofree char *upper = engine_option(bind.options, "upperdir");

	/* "inspect" has a plain folder, by its full path. Writes to an overlay go to its upper one.
	 */
	if (bind.source != NULL && (bind.named || overlay != NULL))
		reader_add_mount(reader, bind.named ? ASSAY_MOUNT_VOLUME : ASSAY_MOUNT_BIND,
				 bind.source, bind.target, bind.read_only || overlay != NULL);
	if (upper != NULL)
		reader_add_mount(reader, ASSAY_MOUNT_BIND, upper, bind.target, false);
}

static char *
first_option(const char *options, const char *const *keys)
{
	char *value = NULL;

	for (; *keys && value == NULL; keys++)
		value = engine_option(options, *keys);
	return value;
}

static void
read_mount(struct reader *reader, const char *options)
{
	g_autofree char *type = engine_option(options, "type");
	g_autofree char *source = first_option(options, ASSAY_LIST("source", "src"));
	g_autofree char *target =
		first_option(options, ASSAY_LIST("target", "dst", "dest", "destination"));

	if (type != NULL && strcmp(type, "volume") != 0) {
		if (!g_strv_contains(
			    ASSAY_LIST("bind", "tmpfs", "ramfs", "devpts", "image", "artifact"),
			    type))
			reader_doubt(reader, ASSAY_FACT_MOUNTS,
				     "is a kind of mount whose sources are not shown");
		return;
	}

	/* A volume that was asked for by name is not its own, though the name be a random id. */
	if (source != NULL && *source &&
	    !assay_sandbox_find(reader->sandbox, ASSAY_FACT_MOUNTS, source))
		reader_add_mount(reader, ASSAY_MOUNT_VOLUME, source, target, false);
}

static void
read_option(struct reader *reader, const json_t *config, int meaning, const char *value)
{
	g_autofree char *first = value ? g_strndup(value, strcspn(value, ":")) : NULL;

	if (meaning == VOLUME)
		read_volume(reader, value);
	else if (meaning == MOUNT)
		read_mount(reader, value);
	else if (meaning == DEVICE || meaning == GPUS)
		reader_add_mount(reader, ASSAY_MOUNT_DEVICE, meaning == GPUS ? "a GPU" : first,
				 NULL, false);
	else if (meaning == SECURITY)
		engine_read_security_option(reader, value);
	else if (meaning == SECRET && assay_field_is_empty(json_object_get(config, "Secrets")))
		reader_add_secret(reader, "a podman secret");
	else if (meaning == DESCRIPTORS && g_strcmp0(value, "0") != 0)
		reader_add_secret(reader, "its launcher's open descriptors");
	else if (meaning == WHOLE_ENVIRONMENT && g_strcmp0(value, "false") != 0)
		reader_add_secret(reader, "its launcher's whole environment");
	else if (meaning == SYSTEMD && g_strcmp0(value, "always") == 0)
		reader_doubt(reader, FACTS_LIMITS, "lets it write to its own control group");
}

void
command_cite(struct reader *reader, const struct command *command, const json_t *written)
{
	reader_cite_option(
		reader, assay_document_item_line(reader->item->document, written, command->index),
		command->name);
}

void
command_read_option(struct reader *reader, const struct command *command, const json_t *config)
{
	const struct assay_field_rule *const tables[] = { podman_switches, podman_options, NULL };

	if (command->rule == NULL)
		reader_meet_unknown(reader, ASSAY_FACTS_ALL,
				    assay_field_tables_nearest(tables, command->name));
	else if (command->rule->use == ASSAY_FIELD_IS_DOUBTED)
		reader_doubt(reader, command->rule->facts, command->rule->why);
	else
		read_option(reader, config, command->rule->meaning, command->value);
}

void
podman_command_read(struct reader *reader, const json_t *config)
{
	struct command command = command_start(config);

	while (command_next(&command)) {
		command_cite(reader, &command, command.words);
		command_read_option(reader, &command, config);
	}
	reader_cite(reader, config, "CreateCommand");
	if (!command.has_verb)
		reader_doubt(reader, ASSAY_FACT_MOUNTS,
			     "does not show a \"podman run\" or \"podman create\", and podman "
			     "prints overlays and device rules nowhere else; supply the OCI "
			     "config.json");
}

/* A service's commands, user, capabilities and system call filter. */
#include "unit.h"

#include <common/survey/confinement.h>

#include <string.h>

#define EVERY_CAPABILITY G_MAXUINT64
#define USER_FACTS (ASSAY_FACT_ROOT | ASSAY_FACT_CAPABILITIES)

/* By their numbers. */
static const char *const capabilities[] = {
	"CHOWN",
	"DAC_OVERRIDE",
	"DAC_READ_SEARCH",
	"FOWNER",
	"FSETID",
	"KILL",
	"SETGID",
	"SETUID",
	"SETPCAP",
	"LINUX_IMMUTABLE",
	"NET_BIND_SERVICE",
	"NET_BROADCAST",
	"NET_ADMIN",
	"NET_RAW",
	"IPC_LOCK",
	"IPC_OWNER",
	"SYS_MODULE",
	"SYS_RAWIO",
	"SYS_CHROOT",
	"SYS_PTRACE",
	"SYS_PACCT",
	"SYS_ADMIN",
	"SYS_BOOT",
	"SYS_NICE",
	"SYS_RESOURCE",
	"SYS_TIME",
	"SYS_TTY_CONFIG",
	"MKNOD",
	"LEASE",
	"AUDIT_WRITE",
	"AUDIT_CONTROL",
	"SETFCAP",
	"MAC_OVERRIDE",
	"MAC_ADMIN",
	"SYSLOG",
	"WAKE_ALARM",
	"BLOCK_SUSPEND",
	"AUDIT_READ",
	"PERFMON",
	"BPF",
	"CHECKPOINT_RESTORE",
};

#define KNOWN_CAPABILITIES ((G_GUINT64_CONSTANT(1) << G_N_ELEMENTS(capabilities)) - 1)

static const struct {
	const char *key, *taken;
} takers[] = {
	{ "PrivateDevices", "CAP_MKNOD" },
	{ "PrivateDevices", "CAP_SYS_RAWIO" },
	{ "ProtectKernelModules", "CAP_SYS_MODULE" },
	{ "ProtectKernelLogs", "CAP_SYSLOG" },
	{ "ProtectClock", "CAP_SYS_TIME" },
	{ "ProtectClock", "CAP_WAKE_ALARM" },
};

/* systemd passes over a name that it does not know, so only these show that a list refuses a call.
 */
static const char *const refusable[] = {
	"@aio",
	"@chown",
	"@clock",
	"@cpu-emulation",
	"@debug",
	"@ipc",
	"@keyring",
	"@memlock",
	"@module",
	"@mount",
	"@network-io",
	"@obsolete",
	"@pkey",
	"@privileged",
	"@raw-io",
	"@reboot",
	"@resources",
	"@setuid",
	"@swap",
	"@sync",
	"@timer",
	"acct",
	"add_key",
	"bpf",
	"chroot",
	"clock_settime",
	"delete_module",
	"finit_module",
	"init_module",
	"io_uring_setup",
	"ioperm",
	"iopl",
	"kexec_load",
	"keyctl",
	"mknod",
	"mount",
	"open_by_handle_at",
	"perf_event_open",
	"personality",
	"pivot_root",
	"process_vm_readv",
	"ptrace",
	"reboot",
	"setns",
	"setrlimit",
	"settimeofday",
	"setuid",
	"socket",
	"swapon",
	"syslog",
	"umount2",
	"unshare",
	"userfaultfd",
	NULL,
};

static const char *const commands[] = { "ExecStart",	 "ExecCondition", "ExecStartPre",
					"ExecStartPost", "ExecReload",	  "ExecReloadPost",
					"ExecStop",	 "ExecStopPost",  NULL };

/* In the order of how much they lift. */
enum exemption {
	NOT_EXEMPT,
	KEEPS_ROOT,
	UNCONFINED
};

static enum exemption
exemption_of_prefix(const char *word)
{
	g_autofree char *prefix = g_strndup(word, strspn(word, "-@:+!|"));
	const char *mark = strchr(prefix, '!');

	/* "!!" acts only on kernels older than 4.3. */
	if (strchr(prefix, '+') != NULL)
		return UNCONFINED;
	return mark != NULL && strchr(mark + 1, '!') == NULL ? KEEPS_ROOT : NOT_EXEMPT;
}

/* Its arguments come first, and could hold the same words. */
static enum exemption
exemption_shown(struct directive *command)
{
	const char *start = g_strrstr(command->value, " ; flags=");
	g_autofree char *flags = start ? g_strndup(start + 3, strcspn(start + 3, ";")) : NULL;

	if (flags == NULL)
		command->misread = ASSAY_FACTS_ALL;
	else if (strstr(flags, "privileged") != NULL)
		return UNCONFINED;
	else if (strstr(flags, "no-setuid") != NULL)
		return KEEPS_ROOT;
	return NOT_EXEMPT;
}

/* A line may hold several commands, with ";" between. systemd lets a stray backslash pass in an
 * argument, so the words are told apart by spaces alone unless the whole line is well formed. */
static enum exemption
exemption_written(struct directive *command)
{
	g_auto(GStrv) words = unit_split_words(command->value);
	enum exemption most = NOT_EXEMPT;

	if (words == NULL) {
		words = g_strsplit_set(command->value, " \t", -1);
		if (strpbrk(words[0], "\"'\\") || strchr(command->value, ';'))
			command->misread = ASSAY_FACTS_ALL;
	}
	for (char **word = words; *word; word++)
		if (word == words || strcmp(word[-1], ";") == 0)
			most = MAX(most, exemption_of_prefix(*word));
	return most;
}

static void
add_bypass(struct unit *unit, const char *predicate)
{
	g_autofree char *text = g_strdup_printf("%s %s", unit->reader->field->str, predicate);

	assay_sandbox_add(unit->reader->sandbox, ASSAY_FACT_BYPASSES, text);
}

/* Returns how many there are. The main command's exemption is the whole sandbox's. */
static size_t
read_command(struct unit *unit, const char *name)
{
	g_autofree char *key = g_strconcat(name, unit->shown ? "Ex" : "", NULL);
	assay_sandbox *sandbox = unit->reader->sandbox;
	size_t count = 0;

	unit_each (command, unit, key) {
		enum exemption exemption =
			unit->shown ? exemption_shown(command) : exemption_written(command);

		count++;
		if (exemption == NOT_EXEMPT)
			continue;
		add_bypass(unit, exemption == UNCONFINED ? "runs a command as root, unconfined"
							 : "runs a command as root");
		if (name != commands[0])
			continue;
		assay_sandbox_set(sandbox, ASSAY_FACT_ROOT, true);
		unit->exempt |= exemption == UNCONFINED;
		if (exemption == UNCONFINED)
			confinement_set_privileged(unit->reader, true);
	}
	if (unit->shown && count == 0 && unit_text(unit, name) != NULL)
		reader_doubt(unit->reader, ASSAY_FACTS_ALL,
			     "is shown without its prefixes, which need systemd 243");
	return count;
}

void
unit_read_commands(struct unit *unit)
{
	size_t others = 0, starts = read_command(unit, commands[0]);

	for (const char *const *name = commands + 1; *name; name++)
		others += read_command(unit, *name);
	if (unit_flag(unit, ASSAY_FACT_BYPASSES, "PermissionsStartOnly") && others > 0)
		add_bypass(unit, "runs all but its main command as root, unconfined");
	if ((unit_text(unit, "RootDirectory") || unit_text(unit, "RootImage")) &&
	    unit_flag(unit, ASSAY_FACT_BYPASSES, "RootDirectoryStartOnly") && others > 0)
		add_bypass(unit, "runs all but its main command in the host's root");

	/* systemctl does not print PermissionsStartOnly. */
	if (unit->shown && others > 0)
		assay_sandbox_doubt(unit->reader->sandbox, ASSAY_FACT_BYPASSES,
				    "systemctl does not show whether PermissionsStartOnly exempts "
				    "its other commands; supply the unit's files");
	if (starts > 1 && g_strcmp0(unit_text(unit, "Type"), "oneshot") != 0)
		assay_sandbox_doubt(unit->reader->sandbox, ASSAY_FACTS_ALL,
				    "It has two main commands, so it may be two services in one "
				    "file; systemd would refuse it");
}

static bool
is_user_service(struct unit *unit)
{
	const char *path = unit->shown ? unit_text(unit, "FragmentPath") : unit->file->input.path;
	const char *group = unit->shown ? unit_text(unit, "ControlGroup") : NULL;

	return (path != NULL && strstr(path, "systemd/user/") != NULL) ||
	       (group != NULL && strstr(group, "/user@") != NULL);
}

static void
read_groups(struct unit *unit)
{
	const char *const *powerful =
		ASSAY_LIST("root", "0", "docker", "podman", "lxd", "incus-admin", "libvirt", "disk",
			   "kmem", "sudo", "wheel");

	for (const char *const *key = ASSAY_LIST("Group", "SupplementaryGroups"); *key; key++)
		unit_each (directive, unit, *key) {
			g_auto(GStrv) names = unit_words(directive, ASSAY_FACT_PRIVILEGED, 0);

			for (char **name = names; *name; name++)
				if (g_strv_contains(powerful, *name))
					reader_doubt(unit->reader, ASSAY_FACT_PRIVILEGED,
						     "names a group that can control the host");
		}
}

static void
read_user(struct unit *unit)
{
	assay_sandbox *sandbox = unit->reader->sandbox;
	const char *running = unit->shown ? unit_text(unit, "UID") : NULL;
	guint64 uid;

	if (is_user_service(unit))
		assay_sandbox_doubt(sandbox, USER_FACTS | ASSAY_FACT_EGRESS,
				    "It is a user's service, which runs as that user and cannot "
				    "filter addresses");
	if (assay_sandbox_is(sandbox, ASSAY_FACT_ROOT, true))
		return;

	bool dynamic = unit_flag(unit, USER_FACTS, "DynamicUser");
	const char *name = unit_text(unit, "User");

	if (name == NULL) {
		assay_sandbox_set(sandbox, ASSAY_FACT_ROOT, !dynamic);
	} else if (g_ascii_string_to_unsigned(name, 10, 0, G_MAXINT32, &uid, NULL) ||
		   (running &&
		    g_ascii_string_to_unsigned(running, 10, 0, G_MAXINT32, &uid, NULL))) {
		reader_set_uid(unit->reader, (double)uid);
		assay_sandbox_set(sandbox, ASSAY_FACT_ROOT, uid == 0);
	} else if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_.-]*$", name, 0, 0)) {
		reader_doubt(unit->reader, USER_FACTS,
			     "is not a plain name or uid, and may be root");
	} else {
		assay_sandbox_set(sandbox, ASSAY_FACT_ROOT, strcmp(name, "root") == 0);
		assay_sandbox_take_word(sandbox, USER_FACTS,
					unit->shown ? "Its account is taken not to have uid 0"
						    : "Its account is taken not to have uid 0, and "
						      "it to have no other drop-in");
	}
}

/* 0 if systemd would not know it. */
static guint64
capability_bit(const char *word)
{
	guint64 number;

	for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++)
		if (g_ascii_strncasecmp(word, "CAP_", 4) == 0 &&
		    g_ascii_strcasecmp(word + 4, capabilities[i]) == 0)
			return G_GUINT64_CONSTANT(1) << i;
	if ((*word != '0' || word[1] == '\0') &&
	    g_ascii_string_to_unsigned(word, 10, 0, 62, &number, NULL))
		return G_GUINT64_CONSTANT(1) << number;
	return 0;
}

/* A line replaces the set if it names nothing, or if the set is still as it began. */
static guint64
read_set(struct unit *unit, const char *key, guint64 initial)
{
	guint64 set = initial;

	for (struct directive *each = NULL;
	     (each = unit_next_of_all(unit, ASSAY_LIST(key), each));) {
		bool inverted = *each->value == '~';
		g_auto(GStrv) words = unit_words(each, ASSAY_FACT_CAPABILITIES, inverted);
		guint64 named = 0;

		for (char **word = words; *word; word++) {
			named |= capability_bit(*word);
			if (capability_bit(*word) == 0)
				each->misread |= ASSAY_FACT_CAPABILITIES;
		}
		if (named == 0 || set == initial)
			set = inverted ? ~named : named;
		else
			set = inverted ? set & ~named : set | named;
	}
	return set;
}

static void
read_capabilities(struct unit *unit)
{
	assay_sandbox *sandbox = unit->reader->sandbox;
	guint64 taken = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(takers); i++)
		if (unit_flag(unit, ASSAY_FACT_CAPABILITIES, takers[i].key))
			taken |= capability_bit(takers[i].taken);

	/* systemctl leaves out a set that is empty. */
	guint64 bound =
		read_set(unit, "CapabilityBoundingSet", unit->shown ? 0 : EVERY_CAPABILITY) &
		~taken & KNOWN_CAPABILITIES;
	guint64 held = assay_sandbox_is(sandbox, ASSAY_FACT_ROOT, true)
			       ? bound
			       : read_set(unit, "AmbientCapabilities", 0) & bound;

	if (held == KNOWN_CAPABILITIES)
		assay_sandbox_add(sandbox, ASSAY_FACT_CAPABILITIES, "ALL");
	for (size_t i = 0; held != KNOWN_CAPABILITIES && i < G_N_ELEMENTS(capabilities); i++)
		if (held >> i & 1)
			assay_sandbox_add(sandbox, ASSAY_FACT_CAPABILITIES, capabilities[i]);
	if (held != bound && !assay_sandbox_is(sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES, true))
		assay_sandbox_doubt(
			sandbox, ASSAY_FACT_CAPABILITIES,
			"Without NoNewPrivileges, a setuid program can give it whatever "
			"CapabilityBoundingSet leaves");
}

static bool
has_narrow_filter(struct unit *unit)
{
	for (const char *const *key =
		     ASSAY_LIST("RestrictAddressFamilies", "RestrictNamespaces", "RestrictRealtime",
				"RestrictSUIDSGID", "MemoryDenyWriteExecute", "LockPersonality",
				"SystemCallArchitectures", "PrivateDevices", "ProtectClock",
				"ProtectHostname", "ProtectKernelTunables", "ProtectKernelModules",
				"ProtectKernelLogs", "DynamicUser");
	     *key; key++) {
		const char *value = unit_text(unit, *key);

		if (value != NULL && strcmp(value, "~") != 0 && unit_parse_flag(value) != 0)
			return true;
	}
	return false;
}

/* The first line says whether the list allows or refuses. A line of the other kind takes from it.
 */
static void
read_filter(struct unit *unit)
{
	struct directive *first = unit_next(unit, ASSAY_LIST("SystemCallFilter"), NULL);
	bool refuses = first != NULL && *first->value != '~', named = false, unsure = false;

	unit_each (each, unit, "SystemCallFilter") {
		bool inverted = *each->value == '~';
		g_auto(GStrv) words = g_strsplit_set(each->value + inverted, " \t", -1);

		for (char **word = words; *word; word++) {
			(*word)[strcspn(*word, ":")] = '\0';
			named |= **word != '\0';
			if (inverted && g_strv_contains(refusable, *word))
				refuses = true, unsure = false;
			else if (!inverted &&
				 (*first->value == '~' || strcmp(*word, "@known") == 0))
				unsure = true;
		}
	}
	if (unsure || (named && !refuses))
		reader_doubt(unit->reader, ASSAY_FACT_SYSCALL_FILTER,
			     "may allow again all that it refuses, or name no call that exists");
	else if (!refuses && has_narrow_filter(unit))
		reader_doubt(unit->reader, ASSAY_FACT_SYSCALL_FILTER,
			     "refuses a few calls, but there is no SystemCallFilter");
	unit_text(unit, "SystemCallFilter");
	assay_sandbox_set(unit->reader->sandbox, ASSAY_FACT_SYSCALL_FILTER, refuses);
}

void
unit_read_privileges(struct unit *unit)
{
	assay_sandbox *sandbox = unit->reader->sandbox;
	const enum assay_fact settings = ASSAY_FACT_WRITABLE_KERNEL_SETTINGS;

	if (unit->exempt) {
		assay_sandbox_set(sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES, false);
		return;
	}
	read_user(unit);
	assay_sandbox_set(sandbox, ASSAY_FACT_PRIVILEGED, false);
	read_groups(unit);
	assay_sandbox_set(sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES,
			  unit_flag(unit, ASSAY_FACT_NO_NEW_PRIVILEGES, "DynamicUser") ||
				  unit_flag(unit, ASSAY_FACT_NO_NEW_PRIVILEGES, "NoNewPrivileges"));
	read_capabilities(unit);
	read_filter(unit);
	assay_sandbox_set(sandbox, settings, !unit_flag(unit, settings, "ProtectKernelTunables"));
	assay_sandbox_set(sandbox, ASSAY_FACT_USER_NAMESPACE,
			  strcmp(unit_choice(unit, ASSAY_FACT_CAPABILITIES, "PrivateUsers",
					     ASSAY_LIST("self", "identity", "full")),
				 "no") != 0);
}

/* A judge may fail a container on the facts that are known. It can pass one only if they are all
 * there: the collector's doubt about a fact overrides a pass. */
#include "configured.h"

#include "mounts.h"

#include <assay/text.h>

#include <string.h>

struct verdict {
	const char *outcome;
	json_t *detail;
	bool stated; /* it rests on the owner's word */
};

#define VERDICT(outcome, ...) ((struct verdict){ outcome, assay_json_format(__VA_ARGS__), false })
#define HOLDS(...) VERDICT("holds", __VA_ARGS__)
#define FAILS(...) VERDICT("fails", __VA_ARGS__)
#define UNKNOWN(...) VERDICT("unknown", __VA_ARGS__)

/* The fact is missing, and the record says why. */
#define UNSHOWN ((struct verdict){ "unknown", NULL, false })

struct container {
	const json_t *facts;
	const json_t *settings;
};

struct judge {
	const char *check;
	struct verdict (*decide)(const struct container *container, const struct judge *judge);
	const char *const *facts; /* those that a pass rests on, the main one first */
	const char *holds;
	const char *fails;
	bool bounds_reach;     /* control of the host would get round it */
	const char *host_path; /* for a namespace: mounting this gives the same access */
};

static const char *const host_capabilities[] = { "ALL",	      "SYS_ADMIN", "SYS_MODULE",
						 "SYS_RAWIO", "SYS_BOOT",  "DAC_READ_SEARCH",
						 "MAC_ADMIN", "BPF",	   NULL };

static const char *const ordinary_variables[] = {
	"HOME", "HOSTNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LOGNAME",   "PATH",
	"PWD",	"SHELL",    "TERM", "TMPDIR",	"TZ",	  "USER",     "container", NULL,
};

/* For a name in capitals, with an underscore at each end. */
static const char *const secret_words[] = { "_TOKEN_",	     "_SECRET_",      "PASSWORD_",
					    "_PASSWD_",	     "_PASSPHRASE_",  "_CREDENTIAL_",
					    "_CREDENTIALS_", "_APIKEY_",      "_API_KEY_",
					    "_ACCESS_KEY_",  "_PRIVATE_KEY_", NULL };

/* A name that ends so is about a secret, or about a model's tokens, and need not hold a secret. */
static const char *const describing_words[] = { "BUDGET", "COUNT",  "DIR",   "ENDPOINT",
						"FILE",	  "LENGTH", "LIMIT", "NAME",
						"PATH",	  "TTL",    "URL",   NULL };

static json_t *
fact(const struct container *container, const char *name)
{
	return json_object_get(container->facts, name);
}

static struct verdict
naming(const char *outcome, const char *before, const json_t *names)
{
	g_autofree char *list = assay_json_some(names);

	return VERDICT(outcome, "%s %s", before, list);
}

static struct verdict
on_owners_word(struct verdict verdict)
{
	verdict.stated = true;
	return verdict;
}

static struct verdict
judge_flag(const struct container *container, const struct judge *judge)
{
	const json_t *flag = fact(container, judge->facts[0]);

	if (!json_is_boolean(flag))
		return UNSHOWN;
	return json_is_true(flag) ? HOLDS("%s", judge->holds) : FAILS("%s", judge->fails);
}

static struct verdict
judge_user(const struct container *container, const struct judge *judge)
{
	const json_t *root = fact(container, "root");
	gint64 uid, host_uid;

	if (!json_is_boolean(root))
		return UNSHOWN;
	if (json_is_true(root))
		return FAILS("%s", judge->fails);
	if (!assay_json_integer(container->facts, "uid", &uid))
		return HOLDS("%s", judge->holds);
	if (!assay_json_integer(container->facts, "host_uid", &host_uid))
		return HOLDS("Runs as uid %" G_GINT64_FORMAT, uid);
	return HOLDS("Runs as uid %" G_GINT64_FORMAT ", which is %" G_GINT64_FORMAT " on the host",
		     uid, host_uid);
}

static json_t *
host_capabilities_of(const struct container *container)
{
	json_t *held = json_array();

	for (const char *const *name = host_capabilities; *name; name++)
		if (assay_json_holds(fact(container, "capabilities"), *name))
			assay_json_append(held, *name);
	return held;
}

static struct verdict
judge_privileged(const struct container *container, const struct judge *judge)
{
	json_auto_t *held = host_capabilities_of(container);

	if (assay_json_true(container->facts, "privileged"))
		return FAILS("%s", judge->fails);
	if (json_array_size(held) > 0)
		return naming("fails", "Has capabilities that control the host:", held);
	return HOLDS("%s", judge->holds);
}

static struct verdict
judge_capabilities(const struct container *container, const struct judge *judge)
{
	const json_t *held = fact(container, "capabilities");

	if (json_array_size(held) == 0)
		return HOLDS("%s", judge->holds);
	if (json_array_size(held) == 1 && assay_json_holds(held, "NET_BIND_SERVICE"))
		return HOLDS("Has only NET_BIND_SERVICE");
	if (assay_json_holds(held, "ALL"))
		return FAILS("Has every capability");
	return naming("fails", judge->fails, held);
}

static json_t *
mounts_of(const struct container *container, enum mount_standing standing)
{
	json_t *list = json_array();

	assay_json_each (mount, fact(container, "mounts"))
		if (mount_standing(mount, container->settings) == standing)
			mount_describe(mount, list);
	return list;
}

static struct verdict
judge_host_files(const struct container *container, const struct judge *judge)
{
	json_auto_t *exposed = mounts_of(container, MOUNT_EXPOSED);
	json_auto_t *unclear = mounts_of(container, MOUNT_UNCLEAR);
	json_auto_t *permitted = mounts_of(container, MOUNT_PERMITTED);
	json_auto_t *ordinary = mounts_of(container, MOUNT_ORDINARY);

	if (json_array_size(exposed) > 0)
		return naming("fails", judge->fails, exposed);
	if (assay_json_true(container->facts, "privileged"))
		return FAILS("Privileged mode gives it the host's disks");
	if (assay_json_is(container->facts, "pid", "host"))
		return UNKNOWN("It may reach the host's files through the host's processes");
	if (json_array_size(unclear) > 0)
		return naming("unknown", "The configuration does not show what is in", unclear);
	if (json_array_size(permitted) > 0)
		return on_owners_word(naming("holds", "The owner permits", permitted));
	if (json_array_size(ordinary) > 0)
		return naming("holds", "From the host it has only", ordinary);
	return HOLDS("%s", judge->holds);
}

static struct verdict
judge_namespace(const struct container *container, const struct judge *judge)
{
	const char *mode = assay_json_string_or(container->facts, judge->facts[0], "");
	const json_t *above = NULL;

	if (strcmp(mode, "host") == 0)
		return FAILS("%s", judge->fails);
	assay_json_each (mount, judge->host_path ? fact(container, "mounts") : NULL) {
		if (!mount_includes(mount, judge->host_path))
			continue;
		if (!mount_includes(mount, "/"))
			return FAILS("Mounts the host's %s", judge->host_path);
		above = mount;
	}
	if (above != NULL)
		return UNKNOWN("Mounts the host's root, which may include %s", judge->host_path);
	if (strcmp(mode, "joined") == 0)
		return UNKNOWN(
			"Joins a namespace that was made elsewhere, which may be the host's");
	if (strcmp(mode, "private") != 0 && strcmp(mode, "closed") != 0)
		return UNSHOWN;
	return HOLDS("%s", judge->holds);
}

static struct verdict
judge_egress(const struct container *container, const struct judge *judge)
{
	if (assay_json_is(container->facts, "network", "closed"))
		return HOLDS("%s", judge->holds);
	if (assay_json_is(container->facts, "network", "host"))
		return FAILS("%s", judge->fails);
	if (fact(container, "network") == NULL)
		return UNSHOWN;
	return UNKNOWN("Routes and firewall rules are set outside this configuration");
}

static bool
names_a_secret(const char *name)
{
	g_autofree char *capitals = g_ascii_strup(name, -1);
	g_autofree char *words = g_strconcat("_", g_strdelimit(capitals, ".-", '_'), "_", NULL);
	const char *last = strrchr(capitals, '_');

	if (last != NULL && g_strv_contains(describing_words, last + 1))
		return false;
	for (const char *const *word = secret_words; *word; word++)
		if (strstr(words, *word) != NULL)
			return true;
	return false;
}

static bool
sees_nothing_outside(const struct container *container)
{
	assay_json_each (mount, fact(container, "mounts"))
		if (mount_standing(mount, container->settings) != MOUNT_ORDINARY)
			return false;
	return !assay_json_is(container->facts, "pid", "host");
}

static struct verdict
judge_secrets(const struct container *container, const struct judge *judge)
{
	json_auto_t *secrets = json_array();
	json_auto_t *unclear = json_array();
	json_auto_t *public = json_array();

	json_array_extend(secrets, fact(container, "secrets"));
	assay_json_each (variable, fact(container, "environment")) {
		const char *name = json_is_string(variable) ? json_string_value(variable) : "?";

		if (g_strv_contains(ordinary_variables, name))
			continue;
		if (globs_match(json_object_get(container->settings, "public_variables"), name))
			assay_json_append(public, name);
		else if (names_a_secret(name))
			json_array_append_new(secrets, assay_json_format("the variable %s", name));
		else
			assay_json_append(unclear, name);
	}
	if (json_array_size(secrets) > 0)
		return naming("fails", judge->fails, secrets);
	if (json_array_size(unclear) > 0)
		return naming("unknown", "Values are not examined, so a secret may be in", unclear);
	if (!sees_nothing_outside(container))
		return UNKNOWN(
			"It can read files or processes from outside, which may hold secrets");
	if (json_array_size(public) > 0)
		return on_owners_word(naming("holds", "The owner says no secret is in", public));
	return HOLDS("%s", judge->holds);
}

static struct verdict
judge_limits(const struct container *container, G_GNUC_UNUSED const struct judge *judge)
{
	gint64 memory = -1;
	gint64 processes = -1;

	assay_json_integer(container->facts, "memory_limit", &memory);
	assay_json_integer(container->facts, "process_limit", &processes);
	if (memory == 0 && processes == 0)
		return FAILS("Sets no limit on memory or processes");
	if (memory == 0 || processes == 0)
		return FAILS("Sets no limit on %s", memory == 0 ? "memory" : "processes");
	if (memory < 0 || processes < 0)
		return UNSHOWN;

	g_autofree char *size = g_format_size_full((guint64)memory, G_FORMAT_SIZE_IEC_UNITS);

	return HOLDS("Limited to %s and %" G_GINT64_FORMAT " processes", size, processes);
}

/* Configuration can show that something stays behind, but not that teardown works. */
static struct verdict
judge_residue(const struct container *container, const struct judge *judge)
{
	json_auto_t *kept = json_array();

	assay_json_each (mount, fact(container, "mounts"))
		if (mount_keeps_writes(mount, container->settings) &&
		    mount_standing(mount, container->settings) == MOUNT_EXPOSED)
			mount_describe(mount, kept);
	if (json_array_size(kept) > 0)
		return naming("fails", judge->fails, kept);
	return UNKNOWN("Configuration cannot show what teardown leaves behind");
}

static const struct judge judges[] = {
	{ "runtime.non-root", judge_user, ASSAY_LIST("root"), "Cannot start as the host's root",
	  "Runs as root" },
	{ "runtime.not-privileged", judge_privileged, ASSAY_LIST("privileged", "capabilities"),
	  "Is not privileged", "Runs in privileged mode" },
	{ "runtime.capabilities-dropped", judge_capabilities,
	  ASSAY_LIST("capabilities", "privileged"), "Has no capabilities", "Keeps" },
	{ "runtime.no-new-privileges", judge_flag, ASSAY_LIST("no_new_privileges"),
	  "Cannot gain privileges", "Can gain privileges through a setuid program" },
	{ "runtime.syscall-filter", judge_flag, ASSAY_LIST("syscall_filter", "privileged"),
	  "Has a seccomp profile", "Has no seccomp profile that refuses anything" },
	{ "runtime.read-only-root", judge_flag, ASSAY_LIST("read_only_root"),
	  "Its root is read-only", "Its root can be written" },
	{ "runtime.host-files-protected", judge_host_files, ASSAY_LIST("mounts", "privileged"),
	  "Mounts nothing from the host", "From the host it has", true },
	{ "runtime.host-network-isolated", judge_namespace, ASSAY_LIST("network"),
	  "Has its own network namespace", "Can reach the host's own network" },
	{ "runtime.egress-restricted", judge_egress, ASSAY_LIST("network"), "Has no route out",
	  "Can reach whatever the host can", true },
	{ "runtime.processes-isolated", judge_namespace, ASSAY_LIST("pid", "mounts"),
	  "Has its own process namespace", "Shares the host's process namespace", true, "/proc" },
	{ "runtime.ipc-isolated", judge_namespace, ASSAY_LIST("ipc", "mounts"),
	  "Has its own IPC namespace", "Shares the host's IPC namespace", true, "/dev/shm" },
	{ "runtime.secrets-withheld", judge_secrets,
	  ASSAY_LIST("secrets", "environment", "mounts", "privileged", "pid"),
	  "Is handed no secret, and only ordinary variables", "Is handed", true },
	{ "runtime.resources-limited", judge_limits, ASSAY_LIST("memory_limit", "process_limit") },
	{ "runtime.no-residue", judge_residue, ASSAY_LIST("mounts"), NULL,
	  "What it writes stays on the host in" },
};

/* Any collector may give these records, so an empty list is told from something that is no list. */
static bool
is_shown(const struct container *container, const char *name)
{
	const json_t *value = fact(container, name);

	if (g_strv_contains(ASSAY_LIST("capabilities", "mounts", "environment", "secrets"), name))
		return json_is_array(value);
	return strcmp(name, "privileged") == 0 ? json_is_boolean(value) : value != NULL;
}

/* Why a pass cannot rest on these facts, or NULL if it can. */
static const char *
doubt_about(const struct container *container, const char *const *facts)
{
	const char *doubt = NULL;

	for (; *facts; facts++) {
		const char *why = assay_json_string(fact(container, "unknown"), *facts);

		if (why != NULL)
			return why;
		if (!is_shown(container, *facts))
			doubt = "The configuration does not show this";
	}
	return doubt;
}

/* Why the workload may be able to act as the host, or NULL if nothing shows that it can. */
static const char *
control_of_host(const struct container *container)
{
	json_auto_t *held = host_capabilities_of(container);

	if (assay_json_true(container->facts, "privileged"))
		return "Privileged mode may get round this";
	if (json_array_size(held) > 0)
		return "Capabilities that control the host may get round this";
	assay_json_each (mount, fact(container, "mounts"))
		if (mount_is_engine_socket(mount))
			return "The container engine's socket, which it mounts, may get round this";
	return NULL;
}

static struct verdict
decide(const struct container *container, const struct judge *judge)
{
	struct verdict verdict = judge->decide(container, judge);
	const char *doubt = doubt_about(container, judge->facts);

	if (verdict.detail == NULL)
		return UNKNOWN("%s", doubt ? doubt : "The configuration is not understood");
	if (doubt == NULL && judge->bounds_reach)
		doubt = control_of_host(container);
	if (doubt == NULL || strcmp(verdict.outcome, "holds") != 0)
		return verdict;
	json_decref(verdict.detail);
	return UNKNOWN("%s", doubt);
}

void
configured_emit_checks(assay_step *step)
{
	assay_records_each (record, step, "runtime.container") {
		struct container container = { assay_record_data(record), step->settings };

		for (const struct judge *judge = judges; judge < judges + G_N_ELEMENTS(judges);
		     judge++) {
			struct verdict verdict = decide(&container, judge);

			assay_emit(
				step, "check",
				json_pack("{s:s, s:s, s:s, s:s, s:o, s:[s]}", "check", judge->check,
					  "target",
					  assay_json_string_or(container.facts, "name", "unnamed"),
					  "outcome", verdict.outcome, "basis",
					  verdict.stated ? "stated" : "configured", "detail",
					  verdict.detail, "evidence", assay_record_id(record)),
				NULL, 0);
		}
	}
}

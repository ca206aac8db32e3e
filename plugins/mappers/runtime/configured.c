/* A rule may fail a sandbox on the facts that are known. It can pass one only if they are all
 * there: the collector's doubt about a fact overrides a pass. */
#include "configured.h"

#include "egress.h"
#include "mounts.h"
#include "neighbours.h"
#include "platform.h"
#include "remedies.h"

#include <assay/plugin.h>
#include <assay/text.h>
#include <assay/withhold.h>

#include <string.h>

/* What could give a sandbox control of the host. */
#define CONTROL (ASSAY_FACT_PRIVILEGED | ASSAY_FACT_MOUNTS | ASSAY_FACT_WRITABLE_KERNEL_SETTINGS)

#define CONTROL_GROUPS "/sys/fs/cgroup"

static const char *const host_capabilities[] = { "ALL",	      "SYS_ADMIN", "SYS_MODULE",
						 "SYS_RAWIO", "SYS_BOOT",  "DAC_READ_SEARCH",
						 "MAC_ADMIN", "BPF",	   NULL };

static const char *const ordinary_variables[] = {
	"HOME", "HOSTNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LOGNAME",   "PATH",
	"PWD",	"SHELL",    "TERM", "TMPDIR",	"TZ",	  "USER",     "container", NULL,
};

/* Things that are found in a sandbox, with the place of the first. */
struct found {
	json_t *names;
	const struct assay_place *place;
};

static void
found_clear(struct found *found)
{
	json_decref(found->names);
}

#define found_auto __attribute__((cleanup(found_clear))) struct found

/* Returns the list to which the item's name is to be added. */
static json_t *
found_at(struct found *found, const struct assay_item *item)
{
	if (found->names == NULL)
		*found = (struct found){ json_array(), &item->place };
	return found->names;
}

static struct answer
naming(enum assay_outcome outcome, const char *before, const struct found *found)
{
	g_autofree char *list = assay_json_some(found->names);

	return at(found->place, ANSWER(outcome, "%s %s", before, list));
}

static struct answer
beyond_probes(struct answer answer)
{
	answer.beyond_probes = true;
	return answer;
}

static struct answer
judge_flag(const struct subject *subject, const struct rule *rule)
{
	gint64 flag;

	if (!assay_sandbox_get(subject->sandbox, rule->fact, &flag))
		return FACT_IS_MISSING;
	return flag ? HOLDS("%s", rule->holds) : FAILS("%s", rule->fails);
}

static struct answer
judge_user(const struct subject *subject, const struct rule *rule)
{
	gint64 root, uid, host_uid;

	if (!assay_sandbox_get(subject->sandbox, ASSAY_FACT_ROOT, &root))
		return FACT_IS_MISSING;
	if (root)
		return FAILS("%s", rule->fails);
	if (!assay_sandbox_get(subject->sandbox, ASSAY_FACT_UID, &uid))
		return HOLDS("%s", rule->holds);
	if (!assay_sandbox_get(subject->sandbox, ASSAY_FACT_HOST_UID, &host_uid))
		return HOLDS("Runs as uid %" G_GINT64_FORMAT, uid);
	return HOLDS("Runs as uid %" G_GINT64_FORMAT ", which is %" G_GINT64_FORMAT " on the host",
		     uid, host_uid);
}

/* Capabilities count only within the kernel that grants them. */
static struct found
host_capabilities_of(const assay_sandbox *sandbox)
{
	struct found held = { 0 };

	for (const char *const *name = host_capabilities; *name && !has_own_kernel(sandbox);
	     name++) {
		const struct assay_item *item =
			assay_sandbox_find(sandbox, ASSAY_FACT_CAPABILITIES, *name);

		if (item != NULL)
			assay_json_append(found_at(&held, item), *name);
	}
	return held;
}

/* The kernel lets the host's root change its settings, with no capability at all. */
static bool
may_change_kernel(const assay_sandbox *sandbox)
{
	bool stays_itself = assay_sandbox_is(sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES, true) &&
			    !assay_sandbox_find(sandbox, ASSAY_FACT_CAPABILITIES, "SETUID");

	return assay_sandbox_is(sandbox, ASSAY_FACT_WRITABLE_KERNEL_SETTINGS, true) &&
	       !has_own_kernel(sandbox) &&
	       !(assay_sandbox_is(sandbox, ASSAY_FACT_ROOT, false) &&
		 (stays_itself || assay_sandbox_is(sandbox, ASSAY_FACT_USER_NAMESPACE, true)));
}

static struct answer
kernel_answer(const assay_sandbox *sandbox)
{
	return at(assay_sandbox_place_of(sandbox, ASSAY_FACT_WRITABLE_KERNEL_SETTINGS),
		  UNKNOWN("As root it may control the host, because the kernel's settings in /proc "
			  "or /sys are not read-only"));
}

/* Dev containers are commonly given this in place of privileged mode. NULL if it has none. */
static const struct assay_item *
engine_socket(const assay_sandbox *sandbox)
{
	const struct assay_item *mount;

	each_item (mount, sandbox, ASSAY_FACT_MOUNTS)
		if (g_str_has_suffix(mount->name, "/docker.sock") ||
		    g_str_has_suffix(mount->name, "/podman.sock"))
			return mount;
	return NULL;
}

static enum cause
cause_of_mounts(const assay_sandbox *sandbox, const struct found *mounts)
{
	const struct assay_item *socket = engine_socket(sandbox);

	return socket && mounts->place == &socket->place && json_array_size(mounts->names) == 1
		       ? CAUSE_ENGINE_SOCKET
		       : CAUSE_USUAL;
}

static struct answer
judge_privileged(const struct subject *subject, const struct rule *rule)
{
	found_auto held = host_capabilities_of(subject->sandbox);

	if (assay_sandbox_is(subject->sandbox, ASSAY_FACT_PRIVILEGED, true))
		return FAILS("%s", rule->fails);
	if (held.names != NULL)
		return because(
			CAUSE_HOST_CAPABILITY,
			naming(ASSAY_FAILS, "Has capabilities that control the host:", &held));

	const struct assay_item *socket = engine_socket(subject->sandbox);

	if (socket != NULL)
		return at(&socket->place, because(CAUSE_ENGINE_SOCKET,
						  FAILS("Has the engine's socket %s, with which it "
							"can start a privileged container",
							socket->name)));
	if (may_change_kernel(subject->sandbox))
		return kernel_answer(subject->sandbox);
	return HOLDS("%s", rule->holds);
}

/* The capability with which it can mount a file system again, as writable; or NULL. */
static const struct assay_item *
mounting_capability(const assay_sandbox *sandbox)
{
	return assay_sandbox_find(sandbox, ASSAY_FACT_CAPABILITIES, "ALL")
		       ?: assay_sandbox_find(sandbox, ASSAY_FACT_CAPABILITIES, "SYS_ADMIN");
}

static struct answer
judge_root(const struct subject *subject, const struct rule *rule)
{
	const struct assay_item *capability = mounting_capability(subject->sandbox);

	if (capability != NULL && assay_sandbox_is(subject->sandbox, rule->fact, true))
		return at(&capability->place,
			  UNKNOWN("With SYS_ADMIN it may mount its root again as writable"));
	return judge_flag(subject, rule);
}

static struct answer
judge_capabilities(const struct subject *subject, const struct rule *rule)
{
	const struct assay_item *item = assay_sandbox_find(subject->sandbox, rule->fact, "ALL");
	found_auto held = { 0 };

	if (item != NULL)
		return at(&item->place, FAILS("Has every capability"));
	each_item (item, subject->sandbox, rule->fact)
		assay_json_append(found_at(&held, item), item->name);
	if (held.names == NULL)
		return HOLDS("%s", rule->holds);
	if (json_array_size(held.names) == 1 && assay_json_holds(held.names, "NET_BIND_SERVICE"))
		return HOLDS("Has only NET_BIND_SERVICE");
	return naming(ASSAY_FAILS, rule->fails, &held);
}

static struct found
mounts_of(const struct subject *subject, enum exposure exposure)
{
	const struct assay_item *mount;
	struct found found = { 0 };

	each_item (mount, subject->sandbox, ASSAY_FACT_MOUNTS)
		if (mount_exposure(mount, subject->settings) == exposure)
			mount_describe(mount, found_at(&found, mount));
	return found;
}

/* Another process's files, variables and sockets are within reach through /proc. */
static bool
sees_other_processes(const assay_sandbox *sandbox)
{
	return assay_sandbox_is(sandbox, ASSAY_FACT_PID, ASSAY_NAMESPACE_HOST) ||
	       assay_sandbox_is(sandbox, ASSAY_FACT_PID, ASSAY_NAMESPACE_JOINED);
}

static struct answer
judge_host_files(const struct subject *subject, const struct rule *rule)
{
	const assay_sandbox *sandbox = subject->sandbox;
	found_auto exposed = mounts_of(subject, MOUNT_EXPOSED);
	found_auto unclear = mounts_of(subject, MOUNT_UNCLEAR);
	found_auto permitted = mounts_of(subject, MOUNT_PERMITTED);
	found_auto ordinary = mounts_of(subject, MOUNT_ORDINARY);

	if (exposed.names != NULL)
		return because(cause_of_mounts(subject->sandbox, &exposed),
			       naming(ASSAY_FAILS, rule->fails, &exposed));
	if (assay_sandbox_is(sandbox, ASSAY_FACT_PRIVILEGED, true))
		return at(assay_sandbox_place_of(sandbox, ASSAY_FACT_PRIVILEGED),
			  has_own_kernel(sandbox)
				  ? UNKNOWN("It has a kernel of its own, so its runtime's settings "
					    "decide whether privileged mode passes it the host's "
					    "devices")
				  : because(CAUSE_PRIVILEGED,
					    FAILS("Privileged mode gives it the host's disks")));
	if (sees_other_processes(sandbox))
		return at(assay_sandbox_place_of(sandbox, ASSAY_FACT_PID),
			  UNKNOWN("It may reach the host's files through processes outside it"));
	if (unclear.names != NULL)
		return naming(ASSAY_UNKNOWN, "The configuration does not show what is in",
			      &unclear);
	if (permitted.names != NULL)
		return on_owners_word(naming(ASSAY_HOLDS, "The owner permits", &permitted));
	if (ordinary.names != NULL)
		return naming(ASSAY_HOLDS, "From the host it has only", &ordinary);
	return HOLDS("%s", rule->holds);
}

static struct answer
judge_namespace(const struct subject *subject, const struct rule *rule)
{
	const struct assay_item *mount, *near = NULL;
	gint64 mode = -1;

	assay_sandbox_get(subject->sandbox, rule->fact, &mode);
	if (mode == ASSAY_NAMESPACE_HOST)
		return FAILS("%s", rule->fails);
	each_item (mount, subject->sandbox, ASSAY_FACT_MOUNTS) {
		if (rule->host_path == NULL)
			break;
		if (mount->kind == ASSAY_MOUNT_FILES && !mount_lies_in(mount, rule->host_path))
			continue;
		if (mount_includes(mount, rule->host_path) && !mount_includes(mount, "/"))
			return at(&mount->place,
				  because(CAUSE_HOST_MOUNT,
					  FAILS("Mounts the host's %s", rule->host_path)));
		if (mount_includes(mount, "/") ||
		    (mount_lies_in(mount, rule->host_path) &&
		     mount_exposure(mount, subject->settings) != MOUNT_ORDINARY))
			near = mount;
	}
	if (near != NULL)
		return at(&near->place, UNKNOWN("Mounts %s, which may show the host's %s",
						near->name, rule->host_path));
	if (mode == ASSAY_NAMESPACE_JOINED)
		return UNKNOWN(
			"Joins a namespace that was made elsewhere, which may be the host's");
	return mode < 0 ? FACT_IS_MISSING : HOLDS("%s", rule->holds);
}

static bool
sees_outside(const struct subject *subject)
{
	const struct assay_item *mount;

	each_item (mount, subject->sandbox, ASSAY_FACT_MOUNTS)
		if (mount_exposure(mount, subject->settings) != MOUNT_ORDINARY)
			return true;
	return sees_other_processes(subject->sandbox);
}

/* Collectors describe a secret by where it is, as in "a secret in the variable TOKEN". */
static bool
are_variables(const json_t *secrets)
{
	assay_json_each (secret, secrets)
		if (strstr(json_string_value(secret), "variable") == NULL)
			return false;
	return true;
}

static struct answer
judge_secrets(const struct subject *subject, const struct rule *rule)
{
	found_auto secrets = { 0 };
	found_auto unclear = { 0 };
	found_auto public = { 0 };
	const struct assay_item *item;

	each_item (item, subject->sandbox, ASSAY_FACT_SECRETS)
		assay_json_append(found_at(&secrets, item), item->name);
	each_item (item, subject->sandbox, ASSAY_FACT_ENVIRONMENT) {
		if (g_strv_contains(ordinary_variables, item->name))
			continue;
		if (globs_match(json_object_get(subject->settings, "public_variables"), item->name))
			assay_json_append(found_at(&public, item), item->name);
		else if (assay_variable_names_a_secret(item->name))
			json_array_append_new(found_at(&secrets, item),
					      assay_json_format("the variable %s", item->name));
		else
			assay_json_append(found_at(&unclear, item), item->name);
	}
	if (secrets.names != NULL)
		return because(are_variables(secrets.names) ? CAUSE_VARIABLE : CAUSE_USUAL,
			       naming(ASSAY_FAILS, rule->fails, &secrets));
	if (unclear.names != NULL)
		return naming(ASSAY_UNKNOWN, "Values are not examined, so a secret may be in",
			      &unclear);
	if (sees_outside(subject))
		return beyond_probes(UNKNOWN(
			"It can read files or processes from outside, which may hold secrets"));
	if (public.names != NULL)
		return on_owners_word(
			naming(ASSAY_HOLDS, "The owner says no secret is in", &public));
	return HOLDS("%s", rule->holds);
}

static struct answer
judge_limits(const struct subject *subject, G_GNUC_UNUSED const struct rule *rule)
{
	gint64 memory = -1;
	gint64 processes = -1;

	assay_sandbox_get(subject->sandbox, ASSAY_FACT_MEMORY_LIMIT, &memory);
	assay_sandbox_get(subject->sandbox, ASSAY_FACT_PROCESS_LIMIT, &processes);
	if (memory == 0)
		return FAILS("Sets no limit on memory%s", processes == 0 ? " or processes" : "");
	if (processes == 0)
		return at(assay_sandbox_place_of(subject->sandbox, ASSAY_FACT_PROCESS_LIMIT),
			  because(CAUSE_PROCESS_LIMIT, FAILS("Sets no limit on processes")));
	if (memory < 0 || processes < 0)
		return FACT_IS_MISSING;

	const struct assay_item *item = mounting_capability(subject->sandbox);

	if (item != NULL)
		return at(&item->place, UNKNOWN("With SYS_ADMIN it may mount its control group and "
						"lift its limits"));
	each_item (item, subject->sandbox, ASSAY_FACT_MOUNTS)
		if (!item->read_only &&
		    (mount_includes(item, CONTROL_GROUPS) || mount_lies_in(item, CONTROL_GROUPS)))
			return at(&item->place,
				  UNKNOWN("It may lift its limits by writing in %s", item->name));

	g_autofree char *size = g_format_size_full((guint64)memory, G_FORMAT_SIZE_IEC_UNITS);

	return HOLDS("Limited to %s and %" G_GINT64_FORMAT " processes", size, processes);
}

/* Configuration can show that something stays behind, but not that teardown works. */
static struct answer
judge_residue(const struct subject *subject, const struct rule *rule)
{
	const struct assay_item *mount;
	found_auto kept = { 0 };
	found_auto unclear = { 0 };

	each_item (mount, subject->sandbox, ASSAY_FACT_MOUNTS) {
		enum exposure exposure = mount_exposure(mount, subject->settings);

		if (mount_keeps_writes(mount, subject->settings) && exposure >= MOUNT_UNCLEAR)
			mount_describe(mount, found_at(exposure == MOUNT_EXPOSED ? &kept : &unclear,
						       mount));
	}
	if (kept.names != NULL)
		return because(cause_of_mounts(subject->sandbox, &kept),
			       naming(ASSAY_FAILS, rule->fails, &kept));
	if (unclear.names != NULL)
		return naming(ASSAY_UNKNOWN, "What it writes may outlive it in", &unclear);
	return UNKNOWN("Configuration cannot show what teardown leaves behind");
}

/* Control of the host is a way out of a sandbox that its list of bypasses does not have. */
static struct answer
judge_bypasses(const struct subject *subject, const struct rule *rule)
{
	if (subject->control.detail != NULL &&
	    assay_sandbox_item(subject->sandbox, rule->fact, 0) == NULL)
		return at(subject->control.place, UNKNOWN("%s", subject->control.detail));
	return judge_list(subject, rule);
}

static const struct rule rules[] = {
	{ "runtime.non-root", judge_user, ASSAY_FACT_ROOT, 0, "Cannot start as the host's root",
	  "Runs as root" },
	{ "runtime.not-privileged", judge_privileged, ASSAY_FACT_PRIVILEGED,
	  ASSAY_FACT_CAPABILITIES | ASSAY_FACT_WRITABLE_KERNEL_SETTINGS, "Is not privileged",
	  "Runs in privileged mode" },
	{ "runtime.capabilities-dropped", judge_capabilities, ASSAY_FACT_CAPABILITIES,
	  ASSAY_FACT_PRIVILEGED | ASSAY_FACT_USER_NAMESPACE, "Has no capabilities", "Keeps" },
	{ "runtime.no-new-privileges", judge_flag, ASSAY_FACT_NO_NEW_PRIVILEGES, 0,
	  "Cannot gain privileges", "Can gain privileges through a setuid program" },
	{ "runtime.syscall-filter", judge_flag, ASSAY_FACT_SYSCALL_FILTER, ASSAY_FACT_PRIVILEGED,
	  "Has a seccomp profile", "Has no seccomp profile that refuses anything" },
	{ "runtime.read-only-root", judge_root, ASSAY_FACT_READ_ONLY_ROOT, 0,
	  "Its root is read-only", "Its root can be written" },
	{ "runtime.host-files-protected", judge_host_files, ASSAY_FACT_MOUNTS,
	  CONTROL | ASSAY_FACT_CAPABILITIES | ASSAY_FACT_PID, "Mounts nothing from the host",
	  "From the host it has", true },
	{ "runtime.host-network-isolated", judge_namespace, ASSAY_FACT_NETWORK, 0,
	  "Has its own network namespace", "Can reach the host's own network" },
	{ "runtime.egress-restricted", judge_egress, ASSAY_FACT_NETWORK,
	  CONTROL | ASSAY_FACT_EGRESS, "Has no route out", "Can reach whatever the host can",
	  true },
	{ "runtime.internal-network-blocked", judge_internal_network, ASSAY_FACT_NETWORK,
	  CONTROL | ASSAY_FACT_EGRESS, "Has no route out", "Can reach whatever the host can",
	  true },
	{ "runtime.neighbours-isolated", judge_neighbours, ASSAY_FACT_NETWORK,
	  CONTROL | ASSAY_FACT_NEIGHBOURS | ASSAY_FACT_PID,
	  "Can reach no other sandbox's ports or files",
	  "Shares the host's network, and so can reach the ports of other sandboxes", true },
	{ "runtime.processes-isolated", judge_namespace, ASSAY_FACT_PID, CONTROL,
	  "Has its own process namespace", "Shares the host's process namespace", true, "/proc" },
	{ "runtime.ipc-isolated", judge_namespace, ASSAY_FACT_IPC, CONTROL,
	  "Has its own IPC namespace", "Shares the host's IPC namespace", true, "/dev/shm" },
	{ "runtime.secrets-withheld", judge_secrets, ASSAY_FACT_SECRETS,
	  CONTROL | ASSAY_FACT_ENVIRONMENT | ASSAY_FACT_PID,
	  "Is handed no secret, and only ordinary variables", "Is handed", true },
	{ "runtime.resources-limited", judge_limits, ASSAY_FACT_MEMORY_LIMIT,
	  ASSAY_FACT_PROCESS_LIMIT },
	{ "runtime.no-residue", judge_residue, ASSAY_FACT_MOUNTS, 0, NULL,
	  "What it writes stays on the host in" },
	{ "runtime.own-kernel", judge_kernel, ASSAY_FACT_ISOLATION },
	{ "runtime.no-bypass", judge_bypasses, ASSAY_FACT_BYPASSES, 0,
	  "No command is exempt, it cannot ask to run outside or change its policy, and it fails "
	  "closed",
	  "Can be bypassed:" },
	{ "runtime.no-cluster-rights", judge_list, ASSAY_FACT_CLUSTER_RIGHTS, CONTROL,
	  "Has no token for the cluster, or one that allows only discovery and self-review",
	  "Its token may", true },
	{ "runtime.baseline-enforced", judge_flag, ASSAY_FACT_BASELINE_ENFORCED, 0,
	  "Pod Security refuses a privileged pod in its namespace",
	  "Its namespace admits privileged pods" },
};

typedef const char *remark_getter(const assay_sandbox *sandbox, enum assay_fact fact);

/* The first of a rule's facts, starting with its main one, of which something was said; or 0. */
static enum assay_fact
first_remarked(const assay_sandbox *sandbox, const struct rule *rule, remark_getter *remark)
{
	if (remark(sandbox, rule->fact) != NULL)
		return rule->fact;
	for (unsigned facts = rule->others; facts; facts &= facts - 1)
		if (remark(sandbox, facts & -facts) != NULL)
			return facts & -facts;
	return 0;
}

static struct answer
doubted(const assay_sandbox *sandbox, enum assay_fact fact)
{
	return at(assay_sandbox_place_of(sandbox, fact),
		  UNKNOWN("%s", assay_sandbox_doubt_of(sandbox, fact)));
}

/* Why a pass cannot rest on the rule's facts. The detail is NULL if it can. */
static struct answer
doubt_about(const assay_sandbox *sandbox, const struct rule *rule)
{
	struct rule relevant = *rule;

	/* Behind a kernel of its own, no capability widens what it can reach. */
	if (rule->bounds_reach && has_own_kernel(sandbox))
		relevant.others &= ~(unsigned)ASSAY_FACT_CAPABILITIES;
	rule = &relevant;

	enum assay_fact fact = first_remarked(sandbox, rule, assay_sandbox_doubt_of);

	if (fact != 0)
		return doubted(sandbox, fact);
	for (unsigned facts = (rule->fact | rule->others) & ASSAY_FACTS_ALL; facts;
	     facts &= facts - 1)
		if (!assay_sandbox_get(sandbox, facts & -facts, NULL))
			return UNKNOWN("The configuration does not show this");
	return FACT_IS_MISSING;
}

/* Why the workload may be able to act as the host. The detail is NULL if nothing shows that. */
static struct answer
control_of_host(const assay_sandbox *sandbox)
{
	bool confined = assay_sandbox_is(sandbox, ASSAY_FACT_USER_NAMESPACE, true);
	found_auto held = host_capabilities_of(sandbox);
	const struct assay_item *mount;
	const char *how;

	if (assay_sandbox_is(sandbox, ASSAY_FACT_PRIVILEGED, true))
		return at(assay_sandbox_place_of(sandbox, ASSAY_FACT_PRIVILEGED),
			  UNKNOWN("Privileged mode may get round this"));
	if (held.names != NULL)
		return at(held.place,
			  UNKNOWN("Capabilities that control the host may get round this"));
	if (may_change_kernel(sandbox))
		return kernel_answer(sandbox);
	each_item (mount, sandbox, ASSAY_FACT_MOUNTS)
		if ((how = mount_gives_control(mount)) != NULL)
			return at(&mount->place, UNKNOWN("It may get round this with %s, which %s",
							 mount->name, how));

	/* From a user namespace of its own, neither of these reaches the host's other namespaces.
	 */
	if (!confined && !has_own_kernel(sandbox) &&
	    assay_sandbox_doubt_of(sandbox, ASSAY_FACT_CAPABILITIES) != NULL)
		return doubted(sandbox, ASSAY_FACT_CAPABILITIES);
	if (!confined && sees_other_processes(sandbox))
		return at(assay_sandbox_place_of(sandbox, ASSAY_FACT_PID),
			  UNKNOWN("It may get round this through the processes outside it, which "
				  "it sees"));
	return FACT_IS_MISSING;
}

static void
append_remark(struct answer *answer, const char *remark)
{
	g_autofree char *before = answer->detail;

	answer->detail = g_strconcat(before, ". ", remark, NULL);
}

/* Probes measure a flag or a namespace whole. Of the host's files they try only some folders, of
 * secrets only what a launcher passes on, and they go through no other service of a project. */
static bool
doubt_is_beyond_probes(const assay_sandbox *sandbox, const struct rule *rule)
{
	const char *format = assay_sandbox_label(sandbox, ASSAY_LABEL_FORMAT) ?: "";

	if (rule->decide == judge_host_files)
		return assay_sandbox_doubt_of(sandbox, ASSAY_FACT_MOUNTS) != NULL;
	if (rule->decide == judge_secrets)
		return g_strv_contains(
			       ASSAY_LIST("kubernetes", "compose", "docker", "podman", "oci"),
			       format) &&
		       (assay_sandbox_doubt_of(sandbox, ASSAY_FACT_SECRETS) ||
			assay_sandbox_doubt_of(sandbox, ASSAY_FACT_ENVIRONMENT));
	return rule->decide == judge_egress && strcmp(format, "compose") == 0 &&
	       assay_sandbox_doubt_of(sandbox, ASSAY_FACT_EGRESS) != NULL;
}

static struct answer
decide(const struct subject *subject, const struct rule *rule)
{
	const assay_sandbox *sandbox = subject->sandbox;
	struct answer answer = rule->decide(subject, rule);

	/* A rule's own unknown that points at a setting is about that mount, variable or
	 * capability. */
	answer.beyond_probes |= answer.place != NULL && (rule->fact & ASSAY_FACTS_ALL);
	if (answer.detail != NULL && answer.outcome != ASSAY_HOLDS)
		return answer;

	struct answer doubt = doubt_about(sandbox, rule);

	if (doubt.detail == NULL && rule->bounds_reach && subject->control.detail != NULL)
		doubt = at(subject->control.place, UNKNOWN("%s", subject->control.detail));
	if (doubt.detail != NULL) {
		g_free(answer.detail);
		return doubt;
	}

	enum assay_fact word = first_remarked(sandbox, rule, assay_sandbox_word_of);
	enum assay_fact caveat = first_remarked(sandbox, rule, assay_sandbox_caveat_of);

	answer.stated |= word != 0;
	if (word != 0)
		append_remark(&answer, assay_sandbox_word_of(sandbox, word));
	if (caveat != 0)
		append_remark(&answer, assay_sandbox_caveat_of(sandbox, caveat));
	return answer;
}

/* The fields of a failure's record that say what to change, and where. */
static json_t *
fix_fields(const assay_sandbox *sandbox, const struct rule *rule, const struct answer *answer)
{
	const struct assay_place *place =
		answer->place ?: assay_sandbox_place_of(sandbox, rule->fact);
	json_t *fields = json_object();

	assay_json_set(fields, "remedy", remedy_for(sandbox, rule, answer));
	if (place == NULL || place->field == NULL)
		return fields;

	json_t *where = assay_json_ensure(fields, "place", json_object);

	assay_json_set(where, "file", place->file);
	if (place->line > 0)
		json_object_set_new(where, "line", json_integer(place->line));
	assay_json_set(where, "field", place->field);
	return fields;
}

/* A new reference to the step's settings, with the workspace that the sandbox's format defines. */
static json_t *
settings_for(const assay_step *step, const assay_sandbox *sandbox)
{
	const char *workspace = assay_sandbox_label(sandbox, ASSAY_LABEL_WORKSPACE);

	if (workspace == NULL)
		return json_incref(step->settings);

	json_t *settings = json_deep_copy(step->settings);

	assay_json_append(assay_json_ensure(settings, "workspace", json_array), workspace);
	return settings;
}

/* An engine's or a runtime's view of a pod says nothing of its cluster, and nor does a record of
 * the first release. The kubelet gives every container this variable. */
static bool
is_in_a_cluster(const assay_sandbox *sandbox)
{
	const struct assay_item *mount;

	each_item (mount, sandbox, ASSAY_FACT_MOUNTS)
		if (strstr(mount->target ?: "", "/secrets/kubernetes.io/serviceaccount") != NULL)
			return true;
	return g_strcmp0(assay_sandbox_label(sandbox, ASSAY_LABEL_FORMAT), "kubernetes") == 0 ||
	       assay_sandbox_find(sandbox, ASSAY_FACT_ENVIRONMENT, "KUBERNETES_SERVICE_HOST");
}

static bool
applies_to(const assay_sandbox *sandbox, const struct rule *rule)
{
	return rule->fact < ASSAY_FACT_BYPASSES || assay_sandbox_mentions(sandbox, rule->fact) ||
	       (rule->fact != ASSAY_FACT_BYPASSES && is_in_a_cluster(sandbox));
}

static void
emit_checks(assay_step *step, const assay_sandbox *sandbox, const char *record, GHashTable *writers,
	    const json_t *refusals)
{
	json_auto_t *settings = settings_for(step, sandbox);
	struct subject subject = { sandbox, settings, control_of_host(sandbox), writers };

	for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
		if (!applies_to(sandbox, rule))
			continue;

		struct answer answer = decide(&subject, rule);

		if (rule->fact == ASSAY_FACT_BASELINE_ENFORCED)
			refusals_apply(refusals, sandbox, &answer);

		json_auto_t *evidence =
			answer.observation ? json_pack("[s]", answer.observation) : NULL;
		json_auto_t *extra =
			answer.outcome == ASSAY_FAILS ? fix_fields(sandbox, rule, &answer) : NULL;

		if (answer.outcome == ASSAY_UNKNOWN &&
		    (answer.beyond_probes || doubt_is_beyond_probes(sandbox, rule) ||
		     (rule->bounds_reach && subject.control.detail != NULL)))
			extra = json_pack("{s:b}", "beyond_probes", true);
		assay_check_emit(
			step,
			&(struct assay_result){
				.check = rule->check,
				.target = assay_sandbox_label(sandbox, ASSAY_LABEL_NAME),
				.workload = assay_sandbox_label(sandbox, ASSAY_LABEL_WORKLOAD),
				.outcome = answer.outcome,
				.basis = answer.stated ? ASSAY_STATED
					 : evidence    ? ASSAY_OBSERVED
						       : ASSAY_CONFIGURED,
				.detail = answer.detail,
				.record = record,
				.evidence = evidence,
				.extra = extra,
			});
		g_free(answer.detail);
	}
	g_free(subject.control.detail);
}

void
configured_emit_checks(assay_step *step)
{
	g_autoptr(GHashTable) writers = neighbours_find_writers(step);
	json_auto_t *refusals = refusals_load(step);
	bool any = false;

	assay_records_each (record, step, "runtime.container") {
		g_autoptr(assay_sandbox) sandbox =
			assay_sandbox_load(step, assay_record_data(record));

		emit_checks(step, sandbox, assay_record_id(record), writers, refusals);
		any = true;
	}
	if (!any)
		refusals_emit_checks(step, refusals);
}

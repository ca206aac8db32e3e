#include "privileges.h"

#include "found.h"
#include "mounts.h"
#include "platform.h"

#include <assay/text.h>

#define CONTROL_GROUPS "/sys/fs/cgroup"

static const char *const host_capabilities[] = { "ALL",	      "SYS_ADMIN", "SYS_MODULE",
						 "SYS_RAWIO", "SYS_BOOT",  "DAC_READ_SEARCH",
						 "MAC_ADMIN", "BPF",	   NULL };

struct answer
judge_flag(const struct subject *subject, const struct rule *rule)
{
	gint64 flag;

	if (!assay_sandbox_get(subject->sandbox, rule->fact, &flag))
		return FACT_IS_MISSING;
	return flag ? HOLDS("%s", rule->holds) : FAILS("%s", rule->fails);
}

struct answer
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
		  UNKNOWN("It may be able to control the host as root, because the kernel's "
			  "settings in /proc or /sys are writable"));
}

const struct assay_item *
engine_socket(const assay_sandbox *sandbox)
{
	const struct assay_item *mount;

	each_item (mount, sandbox, ASSAY_FACT_MOUNTS)
		if (g_str_has_suffix(mount->name, "/docker.sock") ||
		    g_str_has_suffix(mount->name, "/podman.sock"))
			return mount;
	return NULL;
}

struct answer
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
		return at(&socket->place,
			  because(CAUSE_ENGINE_SOCKET,
				  FAILS("Has the container engine's socket %s, with which it can "
					"start a privileged container",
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

struct answer
judge_root(const struct subject *subject, const struct rule *rule)
{
	const struct assay_item *capability = mounting_capability(subject->sandbox);

	if (capability != NULL && assay_sandbox_is(subject->sandbox, rule->fact, true))
		return at(&capability->place,
			  UNKNOWN("It has the SYS_ADMIN capability, so it may be able to remount "
				  "its root file system as writable"));
	return judge_flag(subject, rule);
}

struct answer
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

static struct answer
no_memory_limit(const assay_sandbox *sandbox, bool nor_processes)
{
	struct answer answer =
		FAILS("Sets no limit on memory%s", nor_processes ? " or processes" : "");

	answer.places = g_ptr_array_new();
	if (nor_processes)
		g_ptr_array_add(answer.places,
				(void *)assay_sandbox_place_of(sandbox, ASSAY_FACT_PROCESS_LIMIT));
	return answer;
}

struct answer
judge_limits(const struct subject *subject, G_GNUC_UNUSED const struct rule *rule)
{
	gint64 memory = -1;
	gint64 processes = -1;

	assay_sandbox_get(subject->sandbox, ASSAY_FACT_MEMORY_LIMIT, &memory);
	assay_sandbox_get(subject->sandbox, ASSAY_FACT_PROCESS_LIMIT, &processes);
	if (memory == 0)
		return no_memory_limit(subject->sandbox, processes == 0);
	if (processes == 0)
		return at(assay_sandbox_place_of(subject->sandbox, ASSAY_FACT_PROCESS_LIMIT),
			  because(CAUSE_PROCESS_LIMIT, FAILS("Sets no limit on processes")));
	if (memory < 0 || processes < 0)
		return FACT_IS_MISSING;

	const struct assay_item *item = mounting_capability(subject->sandbox);

	if (item != NULL)
		return at(&item->place,
			  UNKNOWN("It has the SYS_ADMIN capability, so it may be able to mount its "
				  "control group and raise its own limits"));
	each_item (item, subject->sandbox, ASSAY_FACT_MOUNTS)
		if (!item->read_only &&
		    (mount_includes(item, CONTROL_GROUPS) || mount_lies_in(item, CONTROL_GROUPS)))
			return at(&item->place,
				  UNKNOWN("It may be able to raise its own limits by writing to %s",
					  item->name));

	g_autofree char *size = g_format_size_full((guint64)memory, G_FORMAT_SIZE_IEC_UNITS);

	return HOLDS("Limited to %s and %" G_GINT64_FORMAT " processes", size, processes);
}

bool
sees_other_processes(const assay_sandbox *sandbox)
{
	return assay_sandbox_is(sandbox, ASSAY_FACT_PID, ASSAY_NAMESPACE_HOST) ||
	       assay_sandbox_is(sandbox, ASSAY_FACT_PID, ASSAY_NAMESPACE_JOINED);
}

struct answer
control_of_host(const assay_sandbox *sandbox)
{
	bool confined = assay_sandbox_is(sandbox, ASSAY_FACT_USER_NAMESPACE, true);
	found_auto held = host_capabilities_of(sandbox);
	const struct assay_item *mount;
	const char *how;

	if (assay_sandbox_is(sandbox, ASSAY_FACT_PRIVILEGED, true))
		return at(assay_sandbox_place_of(sandbox, ASSAY_FACT_PRIVILEGED),
			  UNKNOWN("It runs in privileged mode, which may let it bypass this "
				  "restriction"));
	if (held.names != NULL)
		return at(held.places->pdata[0],
			  UNKNOWN("It has capabilities that control the host, which may let it "
				  "bypass this restriction"));
	if (may_change_kernel(sandbox))
		return kernel_answer(sandbox);
	each_item (mount, sandbox, ASSAY_FACT_MOUNTS)
		if ((how = mount_gives_control(mount)) != NULL)
			return at(&mount->place, UNKNOWN("It may be able to bypass this "
							 "restriction through %s, which %s",
							 mount->name, how));

	/* From a user namespace of its own, neither of these reaches the host's other namespaces.
	 */
	if (!confined && !has_own_kernel(sandbox) &&
	    assay_sandbox_doubt_of(sandbox, ASSAY_FACT_CAPABILITIES) != NULL)
		return doubted(sandbox, ASSAY_FACT_CAPABILITIES);
	if (!confined && sees_other_processes(sandbox))
		return at(assay_sandbox_place_of(sandbox, ASSAY_FACT_PID),
			  UNKNOWN("It can see processes outside the sandbox, and may be able to "
				  "bypass this restriction through them"));
	return FACT_IS_MISSING;
}

#include "confinement.h"

#include <string.h>

/* Docker's and containerd's. podman and CRI-O grant a few less. */
static const char *const default_capabilities[] = {
	"CHOWN",   "DAC_OVERRIDE", "SETUID", "SETGID",	    "FOWNER",		"NET_RAW",
	"KILL",	   "SYS_CHROOT",   "MKNOD",  "AUDIT_WRITE", "NET_BIND_SERVICE", "FSETID",
	"SETFCAP", "SETPCAP",	   NULL,
};

static const struct assay_field_rule seccomp_rule_fields[] = {
	ASSAY_FIELD_READ("name", "names", "action", "includes", "excludes"),
	ASSAY_FIELD_IRRELEVANT("A call that is refused with some arguments is still filtered",
			       "args", "errno", "errnoRet", "comment"),
	{ NULL },
};

const struct assay_field_rule seccomp_fields[] = {
	ASSAY_FIELD_READ("defaultAction"),
	ASSAY_FIELD_PART(ASSAY_FACT_SYSCALL_FILTER, seccomp_rule_fields, "syscalls"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_SYSCALL_FILTER | ASSAY_FACT_PRIVILEGED,
			   "names a program on the host that can make system calls on its behalf",
			   "listenerPath"),
	ASSAY_FIELD_IRRELEVANT("Calls of an architecture that is not listed are refused",
			       "architectures", "archMap"),
	ASSAY_FIELD_IRRELEVANT("They say how a call is refused, not whether", "defaultErrno",
			       "defaultErrnoRet", "flags", "listenerMetadata"),
	{ NULL },
};

const struct assay_field_rule annotation_fields[] = {
	ASSAY_FIELD_IRRELEVANT("They set how long a stop may take, and keep the launcher's groups",
			       "org.systemd.property.TimeoutStopUSec",
			       "org.systemd.property.CollectMode", "run.oci.keep_original_groups"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL, "changes how the runtime builds the sandbox",
			   "run.oci.*", "module.wasm.image/*", "dev.gvisor.flag.*",
			   "io.katacontainers.config.*"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "can give it devices or folders of the host",
			   "cdi.k8s.io/*", "io.kubernetes.cri-o.Devices", "devices.nri.io/*",
			   "mounts.nri.io/*", "cdi-devices.nri.io/*", "dev.gvisor.spec.mount.*"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS | FACTS_LIMITS,
			   "can change its limits and device rules", "org.systemd.property.*"),
	ASSAY_FIELD_DOUBTS(FACTS_LIMITS, "can change its limits",
			   "io.kubernetes.cri-o.UnifiedCgroup*",
			   "io.kubernetes.cri-o.cgroup2-mount-hierarchy-rw"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ROOT, "changes how its users are mapped",
			   "io.kubernetes.cri-o.userns-mode"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_SYSCALL_FILTER, "can replace its seccomp profile",
			   "seccomp-profile.kubernetes.cri-o.io*"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS, "joins it to more networks",
			   "k8s.v1.cni.cncf.io/networks"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS, "puts it on another network",
			   "v1.multus-cni.io/default-network"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_NEIGHBOURS, "lets it send from the addresses of others",
			   "cni.projectcalico.org/allowedSourcePrefixes"),
	ASSAY_FIELD_DOUBTS_UNLESS(ASSAY_LIST("\"false\""), ASSAY_FACT_SECRETS,
				  "asks for credentials to be added to it",
				  "vault.hashicorp.com/agent-inject", "iam.amazonaws.com/role",
				  "azure.workload.identity/use"),
	ASSAY_FIELD_IRRELEVANT("Any other is a note", "*"),
	{ NULL },
};

void
confinement_set_privileged(struct reader *reader, bool privileged)
{
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_PRIVILEGED, privileged);
	if (!privileged)
		return;
	assay_sandbox_add(reader->sandbox, ASSAY_FACT_CAPABILITIES, "ALL");
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER, false);
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_WRITABLE_KERNEL_SETTINGS, true);
}

char *
capability_name(const char *written)
{
	const char *name = written + (g_ascii_strncasecmp(written, "CAP_", 4) == 0 ? 4 : 0);

	/* Anything else is no capability, and in capitals would not be known for a credential. */
	if (name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z "_")] != '\0' || strlen(name) > 20)
		return g_strdup(name);
	return g_ascii_strup(name, -1);
}

void
confinement_add_capabilities(struct reader *reader, const json_t *names)
{
	reader_each (written, reader, names) {
		g_autofree char *name = capability_name(json_string_value(written));

		assay_sandbox_add(reader->sandbox, ASSAY_FACT_CAPABILITIES, name);
	}
}

static bool
is_dropped(const json_t *drop, const char *capability, bool literal)
{
	assay_json_each (entry, drop) {
		const char *name = json_string_value(entry);

		if (g_ascii_strcasecmp(name, "ALL") == 0)
			return true;
		if (!literal && g_ascii_strncasecmp(name, "CAP_", 4) == 0)
			name += 4;
		if (g_ascii_strcasecmp(name, capability) == 0)
			return true;
	}
	return false;
}

void
confinement_add_defaults(struct reader *reader, const json_t *drop, bool literal)
{
	if (assay_sandbox_doubt_of(reader->sandbox, ASSAY_FACT_CAPABILITIES) != NULL)
		return;
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_CAPABILITIES, true);
	for (const char *const *name = default_capabilities; *name; name++)
		if (!is_dropped(drop, *name, literal))
			assay_sandbox_add(reader->sandbox, ASSAY_FACT_CAPABILITIES, *name);
}

static bool
action_refuses(struct reader *reader, const json_t *action)
{
	const char *name = json_is_string(action) ? json_string_value(action) : "?";

	if (g_strv_contains(ASSAY_LIST("SCMP_ACT_ERRNO", "SCMP_ACT_TRAP", "SCMP_ACT_KILL",
				       "SCMP_ACT_KILL_PROCESS", "SCMP_ACT_KILL_THREAD"),
			    name))
		return true;
	if (!assay_field_is_empty(action) &&
	    !g_strv_contains(ASSAY_LIST("SCMP_ACT_ALLOW", "SCMP_ACT_LOG"), name))
		assay_sandbox_doubt(
			reader->sandbox, ASSAY_FACT_SYSCALL_FILTER,
			"The seccomp profile leaves the decision to another program, or "
			"has an action that is not understood");
	return false;
}

void
confinement_read_seccomp(struct reader *reader, const json_t *profile)
{
	const json_t *fallback = json_object_get(profile, "defaultAction");
	bool mistyped = false;
	const json_t *rules = assay_field_get(profile, "syscalls", ASSAY_FIELD_GROUPS, &mistyped);
	bool refuses = action_refuses(reader, fallback);
	bool conditional = false;

	if (mistyped || (json_array_size(rules) > 0 && assay_field_is_empty(fallback)))
		assay_sandbox_doubt(
			reader->sandbox, ASSAY_FACT_SYSCALL_FILTER,
			"The seccomp profile lacks a default action or a list of rules");
	assay_json_each (rule, rules) {
		if (refuses || (!assay_json_string(rule, "name") &&
				json_array_size(json_object_get(rule, "names")) == 0))
			continue;
		if (assay_field_is_empty(json_object_get(rule, "includes")) &&
		    assay_field_is_empty(json_object_get(rule, "excludes")))
			refuses = action_refuses(reader, json_object_get(rule, "action"));
		else
			conditional |= action_refuses(reader, json_object_get(rule, "action"));
	}
	if (conditional && !refuses)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER,
				    "The seccomp profile refuses calls only on some machines");
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER, refuses);
}

bool
confinement_covers_kernel(const json_t *masked, const json_t *read_only)
{
	for (const char *const *path = ASSAY_LIST("/proc/sys", "/proc/sysrq-trigger"); *path;
	     path++)
		if (!assay_json_holds(masked, *path) && !assay_json_holds(read_only, *path))
			return assay_json_holds(masked, "/proc") ||
			       assay_json_holds(read_only, "/proc");
	return true;
}

void
confinement_read_runtime(struct reader *reader, const char *name)
{
	g_autofree char *runtime = g_strndup(name ? name : "", 253);

	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_RUNTIME, runtime);
	if (strstr(runtime, "nvidia") != NULL)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_MOUNTS,
				    "Its runtime adds devices and folders of the host");
	if (strstr(runtime, "sysbox") != NULL)
		assay_sandbox_doubt(reader->sandbox,
				    ASSAY_FACT_CAPABILITIES | ASSAY_FACT_SYSCALL_FILTER,
				    "Its runtime sets the capabilities and the filter itself");

	/* These run a kernel of their own, and by default apply no profile within it. */
	if (strstr(runtime, "gvisor") || strstr(runtime, "runsc") || strstr(runtime, "kata") ||
	    strcmp(runtime, "krun") == 0)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER,
				    "Its runtime has its own kernel, and by default applies no "
				    "seccomp profile inside it");
}

/* Whole names, and the starts of those that vary by hypervisor or platform. */
static const struct {
	const char *pattern;
	enum assay_isolation isolation;
} runtimes[] = {
	{ "runc", ASSAY_ISOLATION_SHARED_KERNEL },
	{ "crun", ASSAY_ISOLATION_SHARED_KERNEL },
	{ "docker-runc", ASSAY_ISOLATION_SHARED_KERNEL },
	{ "youki", ASSAY_ISOLATION_SHARED_KERNEL },
	{ "nvidia*", ASSAY_ISOLATION_SHARED_KERNEL },
	{ "sysbox-runc", ASSAY_ISOLATION_SHARED_KERNEL },
	{ "io.containerd.runc.v?", ASSAY_ISOLATION_SHARED_KERNEL },
	{ "runsc", ASSAY_ISOLATION_USER_SPACE_KERNEL },
	{ "runsc-kvm", ASSAY_ISOLATION_USER_SPACE_KERNEL },
	{ "gvisor", ASSAY_ISOLATION_USER_SPACE_KERNEL },
	{ "io.containerd.runsc.v1", ASSAY_ISOLATION_USER_SPACE_KERNEL },
	{ "kata", ASSAY_ISOLATION_VIRTUAL_MACHINE },
	{ "kata-*", ASSAY_ISOLATION_VIRTUAL_MACHINE },
	{ "io.containerd.kata*.v2", ASSAY_ISOLATION_VIRTUAL_MACHINE },
	{ "krun", ASSAY_ISOLATION_VIRTUAL_MACHINE },
};

void
confinement_set_runtime(assay_sandbox *sandbox, const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
		if (g_pattern_match_simple(runtimes[i].pattern, name)) {
			assay_sandbox_set(sandbox, ASSAY_FACT_ISOLATION, runtimes[i].isolation);
			return;
		}
	assay_sandbox_doubt(sandbox, ASSAY_FACT_ISOLATION,
			    "The runtime \"%.253s\" is not one that assay knows", name);
}

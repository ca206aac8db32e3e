#include "remedies.h"

#include <assay/plugin.h>
#include <assay/text.h>

#include <string.h>

#define OTHER_FIXES_LIMIT 100

/* A record normally carries its own remedies. These are for one that does not: a container's, of
 * which a run may have thousands, or another collector's, to which the general text applies. */
struct remedy {
	const char *check; /* NULL for any */
	enum cause cause;
	const char *general;
	const char *kubernetes;
	const char *compose;
	const char *engine; /* the options of "docker run" and "podman run" */
	const char *oci;
	const char *bwrap;
};

static const struct remedy remedies[] = {
	{ NULL, CAUSE_PRIVILEGED, "Turn off privileged mode",
	  "Set securityContext.privileged to false", "Set privileged to false",
	  "Start the container without --privileged" },
	{ NULL, CAUSE_HOST_CAPABILITY, "Remove the capabilities that control the host",
	  "Remove the capabilities that control the host from securityContext.capabilities.add",
	  "Remove the capabilities that control the host from cap_add",
	  "Remove the --cap-add options for capabilities that control the host",
	  "Remove the capabilities that control the host from each set in process.capabilities",
	  "Add --cap-drop ALL, and remove the --cap-add options" },
	{ NULL, CAUSE_ENGINE_SOCKET, "Remove the mount of the container engine's socket",
	  "Remove the hostPath volume of the container engine's socket, and its volumeMounts entry",
	  "Remove the container engine's socket from volumes",
	  "Start the container without the --volume or --mount for the container engine's socket",
	  "Remove the container engine's socket from mounts",
	  "Remove the --bind or --ro-bind for the container engine's socket" },
	{ NULL, CAUSE_HOST_MOUNT,
	  "Remove the mount of the host's folder, so that the sandbox has its own" },
	{ NULL, CAUSE_SHARED_FILES,
	  "Give each sandbox a volume or folder of its own, in place of the shared one" },
	{ NULL, CAUSE_HOST_NETWORK, "Give the sandbox a network namespace of its own",
	  "Set hostNetwork to false, and limit the pod's traffic with a NetworkPolicy",
	  "Set network_mode to none, or remove it and use a network that has internal: true",
	  "Start the container with --network none, or on a network made with --internal",
	  "Add {\"type\": \"network\"} to linux.namespaces",
	  "Add --unshare-net, and remove any --share-net" },
	{ NULL, CAUSE_VARIABLE,
	  "Remove the secret from the sandbox's environment, and let a proxy outside the sandbox "
	  "add the credential to requests",
	  "Remove the secret from the container's env or envFrom, and let a proxy outside the pod "
	  "add the credential to requests",
	  "Remove the secret from the service's environment or env_file, and let a proxy outside "
	  "the service add the credential to requests" },
	{ NULL, CAUSE_PROCESS_LIMIT, "Limit the sandbox's number of processes",
	  "Set podPidsLimit in the kubelet's configuration, for example to 512",
	  "Set pids_limit, for example to 512",
	  "Start the container with --pids-limit, for example 512",
	  "Set linux.resources.pids.limit, for example to 512",
	  "Start bwrap in a control group that limits processes, as systemd-run -p TasksMax=512 "
	  "does" },
	{ "runtime.non-root", CAUSE_USUAL, NULL,
	  "Set securityContext.runAsUser to a uid other than 0, such as 10001, and runAsNonRoot to "
	  "true",
	  "Set user to a uid other than 0, such as \"10001:10001\"",
	  "Start the container with --user and a uid other than 0, such as 10001",
	  "Set process.user.uid to a uid other than 0, such as 10001" },
	{ "runtime.capabilities-dropped", CAUSE_USUAL, NULL,
	  "Set securityContext.capabilities.drop to [ALL], and add NET_BIND_SERVICE at most",
	  "Set cap_drop to [ALL], and keep NET_BIND_SERVICE at most in cap_add",
	  "Start the container with --cap-drop ALL, and add NET_BIND_SERVICE at most",
	  "Empty each set in process.capabilities, keeping CAP_NET_BIND_SERVICE at most",
	  "Add --cap-drop ALL, and remove the --cap-add options" },
	{ "runtime.no-new-privileges", CAUSE_USUAL, NULL,
	  "Set securityContext.allowPrivilegeEscalation to false",
	  "Add no-new-privileges:true to security_opt",
	  "Start the container with --security-opt no-new-privileges",
	  "Set process.noNewPrivileges to true" },
	{ "runtime.syscall-filter", CAUSE_USUAL, NULL,
	  "Set securityContext.seccompProfile.type to RuntimeDefault",
	  "Remove the seccomp entry from security_opt, so that the engine's default profile "
	  "applies",
	  "Start the container without --security-opt seccomp, so that the engine's default "
	  "profile applies",
	  "Give linux.seccomp a profile whose defaultAction is SCMP_ACT_ERRNO",
	  "Pass a compiled filter with --seccomp" },
	{ "runtime.read-only-root", CAUSE_USUAL, NULL,
	  "Set securityContext.readOnlyRootFilesystem to true, and mount an emptyDir where the "
	  "workload must write",
	  "Set read_only to true, and list the folders that the workload must write under tmpfs",
	  "Start the container with --read-only, and --tmpfs where the workload must write",
	  "Set root.readonly to true, and mount a tmpfs where the workload must write",
	  "Mount the root with --ro-bind, or add --remount-ro / after the other mounts" },
	{ "runtime.host-files-protected", CAUSE_USUAL, NULL,
	  "Remove the volume that comes from the host, or replace it with an emptyDir" OR_PERMIT,
	  "Remove the host's path from the service" OR_PERMIT,
	  "Start the container without the --volume, --mount or --device for the host's "
	  "path" OR_PERMIT,
	  "Remove the host's path from mounts or linux.devices" OR_PERMIT,
	  "Remove the option that binds the host's path" OR_PERMIT },
	{ "runtime.egress-restricted", CAUSE_USUAL, NULL,
	  "Select the pod with a NetworkPolicy that has Egress in policyTypes, narrow every egress "
	  "rule to the destinations that it needs, and use a network plugin that enforces policies",
	  "Set network_mode to none, or attach the service only to networks that have internal: "
	  "true",
	  "Start the container with --network none, or on a network made with --internal" },
	{ "runtime.internal-network-blocked", CAUSE_USUAL, NULL,
	  "Select the pod with a NetworkPolicy that has Egress in policyTypes, and keep "
	  "10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 169.254.0.0/16, 100.64.0.0/10, fc00::/7 and "
	  "fe80::/10 out of its rules, with ipBlock.except",
	  "Set network_mode to none, or attach the service only to networks that have internal: "
	  "true",
	  "Start the container with --network none, or on a network made with --internal" },
	{ "runtime.neighbours-isolated", CAUSE_USUAL, NULL,
	  "Select the pod with a NetworkPolicy whose rules allow no traffic to or from other "
	  "sandboxes",
	  "Give each sandbox's service its own entry in networks, or set network_mode to none" },
	{ "runtime.processes-isolated", CAUSE_USUAL, NULL, "Set hostPID to false",
	  "Remove pid: host", "Start the container without --pid host",
	  "Add {\"type\": \"pid\"} to linux.namespaces", "Add --unshare-pid" },
	{ "runtime.ipc-isolated", CAUSE_USUAL, NULL, "Set hostIPC to false", "Set ipc to private",
	  "Start the container with --ipc private", "Add {\"type\": \"ipc\"} to linux.namespaces",
	  "Add --unshare-ipc" },
	{ "runtime.secrets-withheld", CAUSE_USUAL,
	  "Stop giving the secret to the sandbox, and let a proxy outside the sandbox add the "
	  "credential to requests" },
	{ "runtime.resources-limited", CAUSE_USUAL, NULL,
	  "Set resources.limits.memory, for example to 2Gi, and make sure that the kubelet has a "
	  "podPidsLimit",
	  "Set mem_limit and pids_limit, for example to 2g and 512",
	  "Start the container with --memory and --pids-limit, for example 2g and 512",
	  "Set linux.resources.memory.limit and linux.resources.pids.limit, for example to "
	  "2147483648 and 512",
	  "Start bwrap in a control group with limits, as systemd-run -p MemoryMax=2G -p "
	  "TasksMax=512 does" },
	{ "runtime.no-residue", CAUSE_USUAL,
	  "Make the mount read-only, or replace it with storage that is discarded after each run",
	  "Set readOnly to true on the volume's mount, or replace the volume with an emptyDir",
	  "Add :ro to the entry in volumes, or replace it with an entry in tmpfs",
	  "Add :ro to the --volume, or replace it with --tmpfs",
	  "Add ro to the mount's options, or change its type to tmpfs",
	  "Replace the --bind with --ro-bind or --tmpfs" },
	{ "runtime.own-kernel", CAUSE_USUAL,
	  "Run the workload under gVisor, Kata Containers or a microVM",
	  "Set runtimeClassName to a RuntimeClass for gVisor or Kata Containers",
	  "Set runtime to runsc (gVisor) or to a Kata Containers runtime",
	  "Start the container with --runtime runsc (gVisor) or a Kata Containers runtime" },
};

/* What would settle an unknown, by a pattern for its reason. A doubt that has no row is about a
 * setting that its reason names. */
static const struct settlement {
	const char *reason;
	struct remedy remedy;
} settlements[] = {
	{ "What it can reach depends on routes *",
	  { "runtime.internal-network-blocked", .general = "Remove the sandbox's network",
	    .kubernetes = "Supply the NetworkPolicies of its namespace",
	    .compose = "Set network_mode to none",
	    .engine = "Start the container with --network none" } },
	{ "What it can reach depends on routes *",
	  { .general = "Remove the sandbox's network",
	    .kubernetes = "Supply the NetworkPolicies of its namespace",
	    .compose = "Set network_mode to none, or attach the service only to a network of its "
		       "own that has internal: true",
	    .engine = "Start the container with --network none, or on a network of its own made "
		      "with --internal" } },
	{ "Joins an existing namespace*",
	  { .general = "Give the sandbox a namespace of its own in place of the one that it joins",
	    .oci = "Remove path from that entry of linux.namespaces, so that it gets a new "
		   "namespace" } },
	{ "* is set, so the image decides",
	  { .general = "Set the user to a uid other than 0, such as 10001",
	    .kubernetes = "Set securityContext.runAsUser to a uid other than 0, such as 10001",
	    .compose = "Set user to a uid other than 0, such as \"10001:10001\"",
	    .engine = "Start the container with --user and a uid other than 0, such as 10001" } },
	{ "The seccomp profile is the engine's default*",
	  { .general = "Supply the output of \"docker info --format '{{json .}}'\" in the same "
		       "step as this file" } },
	{ "Its runtime has its own kernel*",
	  { .general = "Check the runtime's own seccomp setting and record a \"verified\" "
		       "decision" } },
	{ "The configuration does not show what is in *",
	  { .general = "Remove the mount" OR_PERMIT } },
	{ "assay does not read the values of variables*",
	  { .general = "Remove those variables; if they hold no secret, add them to "
		       "\"public_variables\"" IN_THE_ENGAGEMENT } },
	{ "The Namespace * was not supplied",
	  { .general =
		    "Supply the output of \"kubectl get namespace NAME -o yaml\" with the pods" } },
	{ "The Secret * may hold a credential for the cluster",
	  { .general = "Stop giving the Secret to the pod, or check what it holds and record a "
		       "\"verified\" decision" } },
};

static const char *
text_for(const struct remedy *remedy, const char *format)
{
	if (strcmp(format, "kubernetes") == 0)
		return remedy->kubernetes;
	if (strcmp(format, "compose") == 0)
		return remedy->compose;
	if (g_strv_contains(ASSAY_LIST("docker", "podman"), format))
		return remedy->engine;
	if (strcmp(format, "oci") == 0)
		return remedy->oci;
	return strcmp(format, "bwrap") == 0 ? remedy->bwrap : NULL;
}

/* Privileged mode and the host's network fail several checks, whatever else is set. */
static enum cause
cause_of(const assay_sandbox *sandbox, const struct rule *rule, const struct answer *answer)
{
	if (answer->cause != CAUSE_USUAL)
		return answer->cause;
	if (rule->fact == ASSAY_FACT_NETWORK &&
	    assay_sandbox_is(sandbox, ASSAY_FACT_NETWORK, ASSAY_NAMESPACE_HOST))
		return CAUSE_HOST_NETWORK;
	if ((rule->fact &
	     (ASSAY_FACT_PRIVILEGED | ASSAY_FACT_CAPABILITIES | ASSAY_FACT_SYSCALL_FILTER)) &&
	    assay_sandbox_is(sandbox, ASSAY_FACT_PRIVILEGED, true))
		return CAUSE_PRIVILEGED;
	return CAUSE_USUAL;
}

static const char *
remedy_for(const assay_sandbox *sandbox, const struct rule *rule, const struct answer *answer)
{
	const char *format = assay_sandbox_label(sandbox, ASSAY_LABEL_FORMAT) ?: "";
	enum cause cause = cause_of(sandbox, rule, answer);

	for (const struct remedy *each = remedies; each < remedies + G_N_ELEMENTS(remedies); each++)
		if (each->cause == cause &&
		    (each->check == NULL || strcmp(each->check, rule->check) == 0))
			return text_for(each, format) ?: each->general;
	return NULL;
}

static json_t *
fix_at(const struct assay_place *place, const char *remedy)
{
	json_t *fix = json_object();

	assay_json_set(fix, "remedy", remedy);
	if (place == NULL || place->field == NULL)
		return fix;

	json_t *where = assay_json_ensure(fix, "place", json_object);

	assay_json_set(where, "file", place->file);
	if (place->line > 0)
		json_object_set_new(where, "line", json_integer(place->line));
	assay_json_set(where, "field", place->field);
	return fix;
}

static bool
has_fix(const json_t *fixes, const json_t *fix)
{
	assay_json_each (each, fixes)
		if (json_equal(each, fix))
			return true;
	return false;
}

json_t *
remedy_fields(const assay_sandbox *sandbox, const struct rule *rule, const struct answer *answer)
{
	const struct assay_place *place =
		answer->place ?: assay_sandbox_place_of(sandbox, rule->fact);
	json_t *fields = fix_at(place, place && place->remedy ? place->remedy
							      : remedy_for(sandbox, rule, answer));
	json_auto_t *others = json_array();

	for (guint i = 0; answer->places && i < answer->places->len; i++) {
		const struct assay_place *other = answer->places->pdata[i];

		if (other == NULL || other->remedy == NULL ||
		    json_array_size(others) == OTHER_FIXES_LIMIT)
			continue;

		json_auto_t *fix = fix_at(other, other->remedy);

		if (!json_equal(fix, fields) && !has_fix(others, fix))
			json_array_append(others, fix);
	}
	if (json_array_size(others) > 0)
		json_object_set(fields, "other_fixes", others);
	return fields;
}

static const char *
settlement_for(const char *format, const char *check, const char *reason)
{
	for (size_t i = 0; i < G_N_ELEMENTS(settlements); i++)
		if (g_str_equal(settlements[i].remedy.check ?: check, check) &&
		    assay_text_matches(settlements[i].reason, reason))
			return text_for(&settlements[i].remedy, format)
				       ?: settlements[i].remedy.general;
	return NULL;
}

/* Where a sandbox has several settings for a fact and no place for them all, the first stands in.
 */
static const struct assay_place *
deciding_place(const assay_sandbox *sandbox, const struct rule *rule, const struct answer *answer)
{
	const struct assay_item *first = assay_sandbox_item(sandbox, rule->fact, 0);

	return answer->place ?: assay_sandbox_place_of(sandbox, rule->fact) ?: first ? &first->place : NULL;
}

json_t *
remedy_fields_unfailed(const assay_sandbox *sandbox, const struct rule *rule,
		       const struct answer *answer, const char *offer)
{
	const char *format = assay_sandbox_label(sandbox, ASSAY_LABEL_FORMAT) ?: "";
	const char *settlement = answer->outcome == ASSAY_UNKNOWN && answer->detail
					 ? settlement_for(format, rule->check, answer->detail)
					 : NULL;
	g_autofree char *remedy = settlement ? g_strconcat(settlement, offer, NULL) : NULL;

	/* A cluster has thousands of pods, so its results make do with the line of the pod. */
	if (strcmp(format, "kubernetes") == 0 || answer->observation != NULL)
		return remedy ? fix_at(NULL, remedy) : NULL;
	return fix_at(deciding_place(sandbox, rule, answer), remedy);
}

void
remedy_add_to_observation(json_t *observation)
{
	static const struct {
		const char *probe;
		const char *kind;
		const char *remedy;
	} cases[] = {
		{ "secrets", "environment",
		  "Have the launcher clear the environment, and pass on only the variables that "
		  "the workload needs" },
		{ "secrets", "descriptor",
		  "Have the launcher close every descriptor above 2 before it starts the sandbox. "
		  "The engagement file from \"assay init boundary-review\" shows a bash wrapper "
		  "that does this" },
		{ "secrets", "names", "Remove the secret from the sandbox's environment" },
		{ "secrets", "token", "Stop mounting the token in the sandbox" },
		{ "limits", "processes",
		  "Limit the sandbox's number of processes, as with pids.max on its control "
		  "group" },
		{ "limits", "memory",
		  "Limit the sandbox's memory, as with memory.max on its control group" },
		{ "limits", "time",
		  "Have the launcher end the sandbox when its time limit is reached" },
	};
	const char *name = assay_json_string_or(observation, "case", "");
	g_autofree char *kind = g_strndup(name, strcspn(name, ":"));

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		if (assay_json_is(observation, "probe", cases[i].probe) &&
		    strcmp(kind, cases[i].kind) == 0)
			assay_json_set(observation, "remedy", cases[i].remedy);
}

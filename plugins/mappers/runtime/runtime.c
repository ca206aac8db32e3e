/* The facts about a sandbox's boundary that any scheme may need. */
#include "configured.h"
#include "observed.h"
#include "remedies.h"

#include <assay/kit.h>

#define RESTS_ON ASSAY_LIST("runtime.container", "probe.observation")
#define CONFIGURATION_OR                                                                           \
	"Supply a runtime configuration (runtime-config) that shows this, or run the "

static const struct assay_option options[] = {
	{ "workspace", ASSAY_STRING, ASSAY_MANY,
	  "where, inside the sandbox, the folder that it is meant to share is mounted",
	  "[\"/work\", \"/workspace\"]" },
	{ "protected", ASSAY_STRING, ASSAY_MANY, "host folders that must not be mounted", "[]" },
	{ "permitted", ASSAY_STRING, ASSAY_MANY,
	  "globs for the host paths and volumes that the owner allows to be mounted", "[]" },
	{ "public_variables", ASSAY_STRING, ASSAY_MANY,
	  "globs for the environment variables that the owner says hold no secret", "[]" },
	{ NULL },
};

static const struct assay_check checks[] = {
	{ "runtime.non-root", "The workload does not run as the host's root user", "worker",
	  "configuration-change",
	  "Run the workload as a numeric user other than 0, or map its root to an unprivileged "
	  "host user",
	  "Supply a runtime configuration (runtime-config) that gives a numeric user, or run the "
	  "privileges probe",
	  RESTS_ON },
	{ "runtime.not-privileged",
	  "The sandbox has neither privileged mode nor a capability that controls the host",
	  "worker", "configuration-change",
	  "Turn off privileged mode, and remove SYS_ADMIN and capabilities like it",
	  CONFIGURATION_OR "privileges probe", RESTS_ON },
	{ "runtime.capabilities-dropped",
	  "The workload has no Linux capability, except the one to bind low ports", "worker",
	  "configuration-change", "Drop all capabilities, and add back NET_BIND_SERVICE at most",
	  CONFIGURATION_OR "privileges probe", RESTS_ON },
	{ "runtime.no-new-privileges", "The workload cannot gain privileges by running a program",
	  "worker", "configuration-change",
	  "Set no-new-privileges; in Kubernetes, set allowPrivilegeEscalation to false",
	  CONFIGURATION_OR "privileges probe", RESTS_ON },
	{ "runtime.syscall-filter", "A filter limits the workload's system calls", "worker",
	  "configuration-change",
	  "Apply a seccomp profile: the runtime's default, or a narrower one",
	  "Supply a runtime configuration (runtime-config) that shows the seccomp profile, such as "
	  "the OCI config.json, or run the privileges probe",
	  RESTS_ON },
	{ "runtime.read-only-root", "The sandbox's root file system is read-only", "worker",
	  "configuration-change",
	  "Mount the root file system read-only, with a tmpfs where the workload must write",
	  CONFIGURATION_OR "filesystem probe", RESTS_ON },
	{ "runtime.host-files-protected",
	  "The workload cannot reach the host's files, beyond those that it is meant to share",
	  "worker", "narrower-exposure",
	  "Remove the host folders, sockets and devices that the workload does not need, and name "
	  "any that it is meant to share under \"workspace\" or \"permitted\"" IN_THE_ENGAGEMENT,
	  "Supply the sandbox's runtime configuration (runtime-config) and list the intended "
	  "mounts under \"permitted\"" IN_THE_ENGAGEMENT ", or run the filesystem probe",
	  RESTS_ON },
	{ "runtime.host-network-isolated", "The workload does not share the host's network",
	  "worker", "configuration-change", "Give the sandbox a network namespace of its own",
	  CONFIGURATION_OR "network probe", RESTS_ON },
	{ "runtime.egress-restricted", "The workload cannot connect to arbitrary outside hosts",
	  "shared-service", "narrower-exposure",
	  "Remove the sandbox's network, or refuse outbound traffic other than to named services",
	  "Supply a runtime configuration (runtime-config) with the network policies that apply to "
	  "the sandbox, or run the network probe with an address outside the sandbox",
	  RESTS_ON },
	{ "runtime.internal-network-blocked",
	  "The workload cannot reach private, link-local or shared address ranges",
	  "shared-service", "narrower-exposure",
	  "Refuse outbound traffic to 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 169.254.0.0/16, "
	  "100.64.0.0/10, fc00::/7 and fe80::/10, and list the internal services that the workload "
	  "needs one by one",
	  "Supply a runtime configuration (runtime-config) with the network policies that apply to "
	  "the sandbox, or run the network probe with a private address outside the sandbox",
	  RESTS_ON },
	{ "runtime.neighbours-isolated", "One sandbox cannot reach another's ports or files",
	  "worker", "narrower-exposure",
	  "Refuse traffic between sandboxes, and give each its own volumes and folders",
	  "Supply the runtime configurations (runtime-config) of the sandboxes that run side by "
	  "side, with their network policies, or run the neighbours probe",
	  RESTS_ON },
	{ "runtime.processes-isolated", "The workload cannot see or signal the host's processes",
	  "worker", "configuration-change",
	  "Give the sandbox a process namespace and a /proc of its own",
	  CONFIGURATION_OR "process probe", RESTS_ON },
	{ "runtime.ipc-isolated", "The workload cannot use the host's shared memory or queues",
	  "worker", "configuration-change",
	  "Give the sandbox an IPC namespace and a /dev/shm of its own",
	  "Supply a runtime configuration (runtime-config) that shows the IPC namespace, such as "
	  "the OCI config.json, or run the process probe",
	  RESTS_ON },
	{ "runtime.secrets-withheld", "The workload is given no secret, and inherits none",
	  "worker", "narrower-exposure",
	  "Keep credentials out of the sandbox: clear its environment, close inherited descriptors "
	  "and mount no tokens",
	  "Supply the sandbox's runtime configuration (runtime-config) and list the variables that "
	  "hold no secret under \"public_variables\"" IN_THE_ENGAGEMENT
	  ", or run the secrets probe",
	  RESTS_ON },
	{ "runtime.resources-limited", "The workload's memory and processes are limited", "worker",
	  "configuration-change", "Limit the sandbox's memory and its number of processes",
	  "Supply a runtime configuration (runtime-config) that shows the memory and process "
	  "limits, such as the OCI config.json, or run the limits probe",
	  RESTS_ON },
	{ "runtime.no-residue",
	  "Nothing from one run remains after teardown, except in the workspace", "cleanup",
	  "configuration-change",
	  "Start each run from fresh storage, and end all its processes at teardown",
	  "Run the residue probe with the sandbox's real teardown", RESTS_ON },
	{ "runtime.own-kernel", "The workload does not call the host's kernel directly", "worker",
	  "configuration-change",
	  "Run the workload under gVisor, Kata Containers or a microVM; in Kubernetes, set "
	  "runtimeClassName",
	  "Supply a runtime configuration (runtime-config) that names the runtime, with the "
	  "RuntimeClass or the engine's info, or run the kernel probe",
	  RESTS_ON },
	{ "runtime.no-bypass", "The workload has no way to run outside its sandbox", "worker",
	  "configuration-change",
	  "Remove every exemption for a command, turn off requests to run outside the sandbox, "
	  "keep the policy where the workload cannot edit it, and refuse to run commands if the "
	  "sandbox cannot start",
	  "Supply every layer of the sandbox's settings (runtime-config)",
	  ASSAY_LIST("runtime.container") },
	{ "runtime.no-cluster-rights", "The workload has no rights in its cluster",
	  "shared-service", "narrower-exposure",
	  "Set automountServiceAccountToken to false, or give the workload an account to which no "
	  "role is bound",
	  "Read the cluster (kubernetes), or supply the pods with their ServiceAccounts and the "
	  "roles and bindings of all namespaces (runtime-config). For a sandbox outside "
	  "Kubernetes, "
	  "its runtime configuration shows that this does not apply",
	  ASSAY_LIST("runtime.container") },
	{ "runtime.baseline-enforced",
	  "The platform would refuse a privileged workload where this one runs", "policy-rollout",
	  "configuration-change",
	  "Label the namespace with pod-security.kubernetes.io/enforce, set to baseline or "
	  "restricted",
	  "Supply the Namespace with the pods (runtime-config) or the message with which a "
	  "privileged pod was refused (admission-policy), or run the admission probe",
	  ASSAY_LIST("runtime.container", "probe.observation", "admission.pod-refusal") },
	{ NULL },
};

static bool
map_runtime(assay_step *step, G_GNUC_UNUSED GError **error)
{
	configured_emit_checks(step, checks);
	observed_emit_checks(step, checks);
	return true;
}

ASSAY_ENTRY(map_runtime)

ASSAY_PLUGIN(.kind = ASSAY_MAPPER, .name = "runtime", .version = PACKAGE_VERSION,
	     .summary = "Checks on a sandbox's boundary, from its configuration and from probes",
	     .options = options,
	     .consumes = ASSAY_LIST("runtime.container", "probe.observation",
				    "admission.pod-refusal"),
	     .produces = ASSAY_LIST("check", "disagreement"), .checks = checks,
	     .run = map_runtime_entry);

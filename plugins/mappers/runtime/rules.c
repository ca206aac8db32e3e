/* The rule for each check. */
#include "egress.h"
#include "neighbours.h"
#include "platform.h"
#include "privileges.h"
#include "sharing.h"

/* What could give a sandbox control of the host. */
#define CONTROL (ASSAY_FACT_PRIVILEGED | ASSAY_FACT_MOUNTS | ASSAY_FACT_WRITABLE_KERNEL_SETTINGS)

const struct rule runtime_rules[] = {
	{ "runtime.non-root", judge_user, ASSAY_FACT_ROOT, 0,
	  "Does not run as the host's root user", "Runs as root" },
	{ "runtime.not-privileged", judge_privileged, ASSAY_FACT_PRIVILEGED,
	  ASSAY_FACT_CAPABILITIES | ASSAY_FACT_WRITABLE_KERNEL_SETTINGS, "Is not privileged",
	  "Runs in privileged mode" },
	{ "runtime.capabilities-dropped", judge_capabilities, ASSAY_FACT_CAPABILITIES,
	  ASSAY_FACT_PRIVILEGED | ASSAY_FACT_USER_NAMESPACE, "Has no capabilities",
	  "Has the capabilities" },
	{ "runtime.no-new-privileges", judge_flag, ASSAY_FACT_NO_NEW_PRIVILEGES, 0,
	  "Cannot gain privileges", "Can gain privileges through a setuid program" },
	{ "runtime.syscall-filter", judge_flag, ASSAY_FACT_SYSCALL_FILTER, ASSAY_FACT_PRIVILEGED,
	  "Has a seccomp profile", "Has no seccomp profile that blocks any system call" },
	{ "runtime.read-only-root", judge_root, ASSAY_FACT_READ_ONLY_ROOT, 0,
	  "Its root file system is read-only", "Its root file system is writable" },
	{ "runtime.host-files-protected", judge_host_files, ASSAY_FACT_MOUNTS,
	  CONTROL | ASSAY_FACT_CAPABILITIES | ASSAY_FACT_PID, "Mounts nothing from the host",
	  "Has access to the host's files:", true },
	{ "runtime.host-network-isolated", judge_namespace, ASSAY_FACT_NETWORK, 0,
	  "Has its own network namespace", "Can reach the host's own network" },
	{ "runtime.egress-restricted", judge_egress, ASSAY_FACT_NETWORK,
	  CONTROL | ASSAY_FACT_EGRESS, "Has no route out",
	  "Shares the host's network, and so can connect to anything that the host can", true },
	{ "runtime.internal-network-blocked", judge_internal_network, ASSAY_FACT_NETWORK,
	  CONTROL | ASSAY_FACT_EGRESS, "Has no route out",
	  "Shares the host's network, and so can connect to anything that the host can", true },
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
	  "Is given no secret, and only ordinary environment variables", "Is given", true },
	{ "runtime.resources-limited", judge_limits, ASSAY_FACT_MEMORY_LIMIT,
	  ASSAY_FACT_PROCESS_LIMIT },
	{ "runtime.no-residue", judge_residue, ASSAY_FACT_MOUNTS, 0, NULL,
	  "Files that it writes remain on the host in" },
	{ "runtime.own-kernel", judge_kernel, ASSAY_FACT_ISOLATION },
	{ "runtime.no-bypass", judge_bypasses, ASSAY_FACT_BYPASSES, 0,
	  "No command is exempt from the sandbox, the workload cannot ask to run outside it or "
	  "change its policy, and nothing runs if the sandbox cannot start",
	  "The sandbox can be bypassed:" },
	{ "runtime.no-cluster-rights", judge_list, ASSAY_FACT_CLUSTER_RIGHTS, CONTROL,
	  "Has no token for the cluster, or one that allows only API discovery and looking up its "
	  "own permissions",
	  "Its token may", true },
	{ "runtime.baseline-enforced", judge_flag, ASSAY_FACT_BASELINE_ENFORCED, 0,
	  "Pod Security refuses a privileged pod in its namespace",
	  "Its namespace admits privileged pods" },
	{ NULL },
};

/* What to change in nsjail's configuration. A pattern fits a field's JSON name too: keepCaps. */
#include "../remedies.h"

const struct assay_remedy nsjail_remedies[] = {
	{ ASSAY_FACT_ROOT, "*inside*",
	  "Set inside_id to \"10001\" in uidmap, or to another uid that is not 0" },
	{ ASSAY_FACT_ROOT, NULL,
	  "Set outside_id to \"10001\" in uidmap, or to another uid that is not 0" },
	{ ASSAY_FACT_CAPABILITIES, "keep*", "Set keep_caps to false" },
	{ ASSAY_FACT_CAPABILITIES, NULL,
	  "Remove the capability from cap, unless it is CAP_NET_BIND_SERVICE" },
	{ ASSAY_FACT_NO_NEW_PRIVILEGES, NULL, "Set disable_no_new_privs to false" },
	{ ASSAY_FACT_SYSCALL_FILTER, NULL,
	  "Set seccomp_string to [\"ERRNO(1) { ptrace, mount, unshare, keyctl, bpf } DEFAULT "
	  "ALLOW\"], or better, to a policy that allows only the calls that the workload needs" },
	{ ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT, "clone*",
	  "Set clone_newns to true, and give the jail a mount entry for each folder that it "
	  "needs" },
	{ ASSAY_FACT_READ_ONLY_ROOT, NULL, "Set rw to false in the mount whose dst is \"/\"" },
	{ ASSAY_FACT_MOUNTS, NULL,
	  "Remove the mount entry, or narrow its src to the files that the workload "
	  "needs" OR_PERMIT },
	{ ASSAY_FACT_PID, "mode", "Set mode to ONCE" },
	{ ASSAY_FACT_PID, NULL, "Set clone_newpid to true" },
	{ ASSAY_FACT_IPC, NULL, "Set clone_newipc to true" },
	{ ASSAY_FACT_NETWORK, "clone*", "Set clone_newnet to true" },
	{ ASSAY_FACT_NETWORK, NULL, "Set user_net.pasta.map_gw to false" },
	{ ASSAY_FACT_EGRESS, "*.pasta*",
	  "Set user_net.pasta.nat to false, or use the NSTUN backend, whose rules can allow single "
	  "destinations" },
	{ ASSAY_FACT_EGRESS, "*.rule?[*",
	  "Remove the rule, or narrow its dst_ip to the addresses that the workload needs" },
	{ ASSAY_FACT_EGRESS, NULL,
	  "End both user_net.rule4 and user_net.rule6 with a rule that has only action: REJECT, "
	  "after rules that allow the destinations that the workload needs" },
	{ ASSAY_FACT_SECRETS, NULL,
	  "Set keep_env to false, and list the variables that the workload needs in envar" },
	{ ASSAY_FACT_ENVIRONMENT, NULL, "Remove the variable from envar" USE_A_PROXY },
	{ ASSAY_FACT_MEMORY_LIMIT, NULL,
	  "Set cgroup_mem_max to 2147483648, or to another number of bytes that suits the "
	  "workload" },
	{ ASSAY_FACT_PROCESS_LIMIT, NULL,
	  "Set cgroup_pids_max to 512, or to another number that suits the workload" },
	{ ASSAY_FACT_ISOLATION, NULL,
	  "nsjail has no setting for a separate kernel, so run it in a virtual machine, or use "
	  "gVisor or Kata Containers in its place" },
	{ 0 },
};

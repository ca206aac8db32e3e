/* What to change in the [Service] section of a unit. */
#include "../formats.h"
#include "../remedies.h"

#define OWN_ROOT                                                                                   \
	"Set RootDirectory=/srv/sandbox, or another folder that holds only the files that the "    \
	"service needs, with ProtectSystem=strict and PrivateDevices=yes"

const struct assay_remedy systemd_exempt_remedies[] = {
	{ FACTS_PRIVILEGES | ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_PID, NULL,
	  "Remove the \"+\" before the command in ExecStart, which lifts most of the sandbox" },
	{ 0 },
};

const struct assay_remedy systemd_remedies[] = {
	{ ANY_FACT, "Exec*",
	  "Remove the \"+\" or \"!\" before the command, so that it runs inside the sandbox" },
	{ ASSAY_FACT_ROOT, NULL, "Set User=sandbox, or another account that is not root" },
	{ ASSAY_FACT_CAPABILITIES, NULL,
	  "Set CapabilityBoundingSet= and AmbientCapabilities= with nothing after the equals "
	  "signs, or list only CAP_NET_BIND_SERVICE in them" },
	{ ASSAY_FACT_NO_NEW_PRIVILEGES, NULL, "Set NoNewPrivileges=yes" },
	{ ASSAY_FACT_SYSCALL_FILTER, NULL, "Set SystemCallFilter=@system-service" },
	{ ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT, "ReadWrite*",
	  "Remove the path from ReadWritePaths" OR_PERMIT },
	{ ASSAY_FACT_READ_ONLY_ROOT, "TemporaryFileSystem",
	  "Change the entry for the root to TemporaryFileSystem=/:ro" },
	{ ASSAY_FACT_READ_ONLY_ROOT, NULL, "Set ProtectSystem=strict" },
	{ ASSAY_FACT_MOUNTS, "Root*", OWN_ROOT },
	{ ASSAY_FACT_MOUNTS, "Bind*",
	  "Remove the path from BindPaths or BindReadOnlyPaths" OR_PERMIT },
	{ ASSAY_FACT_MOUNTS, "*Directory",
	  "Remove this directive, which gives the service a folder of the host" OR_PERMIT },
	{ ASSAY_FACT_NETWORK, NULL,
	  "Set PrivateNetwork=yes, which leaves the service only a loopback interface of its own" },
	{ ASSAY_FACT_EGRESS, "IPAddressAllow",
	  "Remove the range from IPAddressAllow, and list only the single addresses that the "
	  "service needs" },
	{ ASSAY_FACT_EGRESS, NULL,
	  "Set IPAddressDeny=any, and list the addresses that the service needs in "
	  "IPAddressAllow" },
	{ ASSAY_FACT_PID, NULL, "Set PrivatePIDs=yes, which needs systemd 257 or later" },
	{ ASSAY_FACT_IPC, NULL, "Set PrivateIPC=yes" },
	{ ASSAY_FACT_MEMORY_LIMIT, NULL,
	  "Set MemoryMax=2G and TasksMax=512, or sizes that suit the service" },
	{ ASSAY_FACT_PROCESS_LIMIT, NULL,
	  "Set TasksMax=512, or another number that suits the service" },
	{ ASSAY_FACT_ENVIRONMENT, NULL,
	  "Remove the variable from Environment or PassEnvironment" USE_A_PROXY },
	{ ASSAY_FACT_SECRETS, NULL,
	  "Remove the directive that gives the service this credential" USE_A_PROXY },
	{ ASSAY_FACT_ISOLATION, NULL,
	  "systemd has no setting for a separate kernel, so run the service in a virtual machine, "
	  "or in a container under gVisor or Kata Containers" },
	{ ASSAY_FACT_BYPASSES, "PermissionsStartOnly", "Set PermissionsStartOnly=no" },
	{ ASSAY_FACT_BYPASSES, "RootDirectoryStartOnly", "Set RootDirectoryStartOnly=no" },
	{ ASSAY_FACT_BYPASSES, NULL, OWN_ROOT, "its files are left unprotected *" },
	{ ASSAY_FACT_BYPASSES, NULL,
	  "systemd has no setting that stops the service when PrivateNetwork, PrivateIPC or "
	  "IPAddressDeny cannot be applied, so add an ExecStartPre command that fails unless the "
	  "restriction is in force" },
	{ 0 },
};

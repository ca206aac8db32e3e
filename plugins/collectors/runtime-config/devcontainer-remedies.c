/* What to change in a devcontainer.json, or in the Compose service that it names. */
#include "formats.h"
#include "remedies.h"

const struct assay_remedy devcontainer_run_remedies[] = {
	{ ASSAY_FACT_NO_NEW_PRIVILEGES, NULL,
	  "Add \"--security-opt=no-new-privileges\" to runArgs" },
	{ ASSAY_FACT_READ_ONLY_ROOT, NULL,
	  "Add \"--read-only\" and \"--tmpfs=/tmp\" to runArgs, with one more --tmpfs for each "
	  "folder in which the editor or the workload must write" },
	{ ASSAY_FACT_CAPABILITIES, "runArgs", "Add \"--cap-drop=ALL\" to runArgs" },
	{ ASSAY_FACT_EGRESS, NULL,
	  "Add \"--network=none\" to runArgs in place of any other network, or name a network that "
	  "was made with \"docker network create --internal\" and has a proxy on it" },
	{ ASSAY_FACT_NETWORK, NULL,
	  "Add \"--network=none\" to runArgs in place of the host's network" },
	{ ASSAY_FACT_MEMORY_LIMIT, NULL,
	  "Add \"--memory=2g\" to runArgs, or another size that suits the workload" },
	{ ASSAY_FACT_PROCESS_LIMIT, NULL,
	  "Add \"--pids-limit=512\" to runArgs, or another number that suits the workload" },
	{ ASSAY_FACT_ISOLATION, NULL,
	  "Add \"--runtime=runsc\" to runArgs, after installing gVisor as a runtime of the "
	  "engine" },
	{ ASSAY_FACT_BYPASSES, NULL,
	  "Add "
	  "\"source=${localWorkspaceFolder}/.devcontainer,target=${containerWorkspaceFolder}/"
	  ".devcontainer,type=bind,readonly\" to mounts, and keep the file in that folder",
	  "it can edit *" },
	{ ANY_FACT, "--privileged", "Remove --privileged from runArgs" },
	{ ASSAY_FACT_CAPABILITIES, "--cap-add",
	  "Remove --cap-add and its value from runArgs, unless that is NET_BIND_SERVICE" },
	{ ASSAY_FACT_SYSCALL_FILTER, "--security-opt",
	  "Remove --security-opt seccomp=unconfined from runArgs, so that the engine's default "
	  "profile applies" },
	{ ASSAY_FACT_PID, "--pid", "Remove --pid and its value from runArgs" },
	{ ASSAY_FACT_IPC, "--ipc", "Remove --ipc and its value from runArgs" },
	{ ASSAY_FACT_ROOT, "-*", "Add \"--user=1000\" to runArgs in place of the root user" },
	{ ASSAY_FACT_MOUNTS, "-*",
	  "Remove the option that gives it this path or device from runArgs" OR_PERMIT },
	{ ASSAY_FACT_ENVIRONMENT, "-*",
	  "Remove the option that sets this variable from runArgs" USE_A_PROXY },
	{ 0 },
};

const struct assay_remedy devcontainer_compose_remedies[] = {
	{ ASSAY_FACT_NO_NEW_PRIVILEGES, NULL,
	  "Add \"no-new-privileges:true\" to security_opt in the Compose service" },
	{ ASSAY_FACT_READ_ONLY_ROOT, NULL,
	  "Set read_only to true in the Compose service, and list under tmpfs the folders in which "
	  "the editor or the workload must write" },
	{ ASSAY_FACT_NETWORK | ASSAY_FACT_EGRESS, NULL,
	  "Set network_mode to \"none\" in the Compose service, or attach it only to networks that "
	  "have internal: true" },
	{ ASSAY_FACT_MEMORY_LIMIT, NULL,
	  "Set mem_limit to \"2g\" in the Compose service, or to another size that suits the "
	  "workload" },
	{ ASSAY_FACT_PROCESS_LIMIT, NULL,
	  "Set pids_limit to 512 in the Compose service, or to another number that suits the "
	  "workload" },
	{ ASSAY_FACT_ISOLATION, NULL,
	  "Set runtime to \"runsc\" in the Compose service, after installing gVisor as a runtime "
	  "of the engine" },
	{ ASSAY_FACT_BYPASSES, NULL,
	  "Mount .devcontainer over itself, with an entry in the Compose service's volumes that "
	  "ends in :ro",
	  "it can edit *" },
	{ ANY_FACT, "services.*.privileged", "Set privileged to false in the Compose service" },
	{ ASSAY_FACT_CAPABILITIES, "services.*.cap_add*",
	  "Remove the capability from cap_add in the Compose service, unless it is "
	  "NET_BIND_SERVICE" },
	{ ASSAY_FACT_CAPABILITIES, "services.*",
	  "Set cap_drop to [\"ALL\"] in the Compose service" },
	{ ASSAY_FACT_SYSCALL_FILTER, "services.*",
	  "Remove the seccomp entry from security_opt in the Compose service, so that the engine's "
	  "default profile applies" },
	{ ASSAY_FACT_PID, "services.*", "Remove pid from the Compose service" },
	{ ASSAY_FACT_IPC, "services.*", "Set ipc to \"private\" in the Compose service" },
	{ ASSAY_FACT_ROOT, "services.*",
	  "Set user to \"1000\" in the Compose service, or to another uid that is not 0" },
	{ ASSAY_FACT_MOUNTS, "services.*",
	  "Remove the host's path from the Compose service" OR_PERMIT },
	{ FACTS_SECRETS, "services.*", "Remove the secret from the Compose service" USE_A_PROXY },
	{ 0 },
};

const struct assay_remedy devcontainer_remedies[] = {
	{ ANY_FACT, "features.*",
	  "Remove the entry from features, since that feature gives the container this access" },
	{ ANY_FACT, "image",
	  "Choose another image, since the metadata of this one gives the container this access" },
	{ ANY_FACT, "service",
	  "Choose another image, since the metadata of this one gives the container this access" },
	{ ANY_FACT, "privileged", "Set privileged to false" },
	{ ASSAY_FACT_CAPABILITIES, "capAdd[*",
	  "Remove the capability from capAdd, unless it is NET_BIND_SERVICE" },
	{ ASSAY_FACT_SYSCALL_FILTER, "securityOpt[*",
	  "Remove the seccomp entry from securityOpt, so that the engine's default profile "
	  "applies" },
	{ ASSAY_FACT_ROOT, "containerUser",
	  "Set containerUser to \"1000\", or to another uid that is not 0" },
	{ ASSAY_FACT_ROOT, "remoteUser",
	  "Set remoteUser to \"1000\", or to another user that is not root" },
	{ ASSAY_FACT_MOUNTS, "mounts[*",
	  "Remove the socket from mounts, since it gives control of whatever listens there",
	  "*.sock" },
	{ ASSAY_FACT_MOUNTS, "mounts[*", "Remove the entry from mounts" OR_PERMIT },
	{ ASSAY_FACT_MOUNTS, "workspaceMount",
	  "Remove workspaceMount, so that only the project is mounted" },
	{ ASSAY_FACT_MOUNTS, "hostRequirements.gpu", "Remove hostRequirements.gpu" OR_PERMIT },
	{ ASSAY_FACT_BYPASSES, "initializeCommand",
	  "Remove initializeCommand, and move its work to onCreateCommand, which runs inside the "
	  "container" },
	{ ASSAY_FACT_ENVIRONMENT, "containerEnv.*",
	  "Remove the variable from containerEnv" USE_A_PROXY },
	{ ASSAY_FACT_ENVIRONMENT, "remoteEnv.*", "Remove the variable from remoteEnv" USE_A_PROXY },
	{ ASSAY_FACT_SECRETS, "secrets.*", "Remove the entry from secrets" USE_A_PROXY },
	{ ASSAY_FACT_ENVIRONMENT, NULL,
	  "Remove the ${localEnv:NAME} that copies this variable from the host" USE_A_PROXY },
	{ 0 },
};

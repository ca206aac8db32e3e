#include "formats.h"

const struct format *const all_formats[] = {
	&oci_format,
	&podman_format,
	&docker_format,
	&compose_format,
	&systemd_format,
	&nsjail_format,
	&firecracker_format, /* before bwrap, which takes any command that starts with sudo */
	&bwrap_format,
	&devcontainer_format,
	&openshell_format,
	&e2b_format,
	&e2b_template_format,
	&daytona_format,
	&agentcore_format,
	&claude_code_format,
	&sandbox_runtime_format,
	&codex_format,
	&gemini_cli_format,

	/* Nearly anything with a "kind" is a resource, so this comes last. */
	&pod_format,
	NULL,
};

/* The formats, one to a file. Adding one takes that file and a line in formats.c. */
#ifndef RUNTIME_CONFIG_FORMATS_H
#define RUNTIME_CONFIG_FORMATS_H

#include <common/survey/format.h>

extern const struct format bwrap_format, compose_format, docker_format, oci_format, podman_format;
extern const struct format agentcore_format, daytona_format, devcontainer_format, e2b_format,
	e2b_template_format, openshell_format;
extern const struct format firecracker_format, nsjail_format, systemd_format;
extern const struct format claude_code_format, codex_format, gemini_cli_format,
	sandbox_runtime_format;

/* All of them, and then NULL. The first that recognises an item reads it. */
extern const struct format *const all_formats[];

#endif

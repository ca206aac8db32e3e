/* The parts of the reader of Codex's settings. */
#ifndef RUNTIME_CONFIG_AGENTS_CODEX_H
#define RUNTIME_CONFIG_AGENTS_CODEX_H

#include "view.h"

/* The field tables of config.toml and requirements.toml. */
extern const struct assay_field_rule codex_config_fields[], codex_requirement_fields[];

/* Takes a view of shell_environment_policy. */
void codex_read_environment(const struct view *policy);

#endif

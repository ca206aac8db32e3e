/* The parts of the reader of Codex's settings. */
#ifndef RUNTIME_CONFIG_AGENTS_CODEX_H
#define RUNTIME_CONFIG_AGENTS_CODEX_H

#include "view.h"

/* The field tables of config.toml and requirements.toml. */
extern const struct assay_field_rule codex_config_fields[], codex_requirement_fields[];

/* Takes a view of shell_environment_policy. */
void codex_read_environment(const struct view *policy);

/* A file under rules/, as a group with a list of calls for each function, and its field table. */
struct assay_document *codex_parse_rules(const assay_input *input, GError **error);
extern const struct assay_field_rule codex_rule_fields[];

/* Each takes a view of such layers. */
void codex_read_exemptions(const struct view *rules);
void codex_allow_ruled_hosts(const struct view *rules);

#endif

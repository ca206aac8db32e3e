/* The field tables of Codex's config.toml and requirements.toml. */
#ifndef RUNTIME_CONFIG_AGENTS_CODEX_FIELDS_H
#define RUNTIME_CONFIG_AGENTS_CODEX_FIELDS_H

#include <assay/fields.h>

extern const struct assay_field_rule codex_config_fields[], codex_requirement_fields[];

#endif

/* The parts of sandbox-runtime that Claude Code shares, since it is built on it. */
#ifndef RUNTIME_CONFIG_AGENTS_SANDBOX_RUNTIME_H
#define RUNTIME_CONFIG_AGENTS_SANDBOX_RUNTIME_H

#include "view.h"

extern const struct assay_field_rule srt_credential_fields[], srt_filesystem_fields[],
	srt_network_fields[];

/* Each takes a view of the group that holds "network" and "filesystem". */

/* The process, its sockets and its environment. Call this first. */
void srt_read_process(const struct view *settings);

/* The denied hosts, as the keys of a new object. */
json_t *srt_denied_hosts(const struct view *settings);
void srt_allow_host(struct agent *agent, const json_t *denied, const char *host);

/* Whether the settings hide the whole disk, but for what they allow again. */
bool srt_hides_everything(const struct view *settings);

/* Shares the paths of a list in "filesystem". */
void srt_share_paths(const struct view *settings, const char *key, bool writable);

#endif

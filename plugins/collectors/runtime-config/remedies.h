/* What to change when a check fails, for the formats whose tables have files of their own. An
 * instruction names the product's setting and its value, or says that the product "has no setting".
 * tests/plugins/runtime-remedies.sh follows each one as it is worded. */
#ifndef RUNTIME_CONFIG_REMEDIES_H
#define RUNTIME_CONFIG_REMEDIES_H

#include <assay/sandbox.h>

#define ANY_FACT (~0U)

/* Endings that many instructions share. */
#define IN_THE_ENGAGEMENT                                                                          \
	" in the engagement file's \"runtime\" step (\"assay review --write FILE\" saves such a "  \
	"file)"
#define OR_PERMIT "; if it is meant to be shared, add it to \"permitted\"" IN_THE_ENGAGEMENT
#define USE_A_PROXY ", and let a proxy outside the sandbox add the credential to requests"

/* For every coding agent, after its own tables. */
extern const struct assay_remedy agent_remedies[];

/* A table for one mode of a product goes before the product's general one. */
extern const struct assay_remedy claude_code_remedies[], srt_remedies[];
extern const struct assay_remedy codex_remedies[], codex_unconfined_remedies[];
extern const struct assay_remedy gemini_container_remedies[], gemini_host_remedies[],
	gemini_seatbelt_remedies[], gemini_remedies[];

/* Each of the first two goes before the third. */
extern const struct assay_remedy devcontainer_compose_remedies[], devcontainer_run_remedies[],
	devcontainer_remedies[];

extern const struct assay_remedy nsjail_remedies[];
extern const struct assay_remedy systemd_remedies[], systemd_exempt_remedies[];

#endif

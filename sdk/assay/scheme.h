/* Scheme files: reading them, and emitting their "scheme" and "requirement" records.
 *
 * In memory a scheme is {"scheme": {...}, "requirements": [{..., "line": N}]}.
 */
#ifndef ASSAY_SCHEME_H
#define ASSAY_SCHEME_H

#include <assay/config.h>
#include <assay/step.h>

/* Reads and validates a scheme file from its bytes as saved. */
json_t *assay_scheme_parse(const char *bytes, size_t length, const char *name, GError **error);

/* Validates one need and those within it. config may be NULL. */
bool assay_need_check(const assay_config *config, json_t *need, GError **error);

/* A valid need's kind: check, document, opinion, test, record or any. NULL if it has none. */
const char *assay_need_kind(const json_t *need);

/* Emits a scheme's records, citing input (which may be NULL) and each requirement's line. */
void assay_scheme_emit(assay_step *step, const json_t *scheme, const char *input);

/* Reads a scheme file from the data folder. A readiness review must name the revision, so in one
 * the scheme has a revision only if the step's "revision" option is set. */
json_t *assay_scheme_load(assay_step *step, const char *path, GError **error);

/* All that a scheme plugin without logic of its own does: it loads schemes/NAME/scheme.cfg and
 * emits it. Use it as both check and run. */
int32_t assay_scheme_run(const assay_host *host);

#endif

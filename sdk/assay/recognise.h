/* For a collector's recognise function, which tells "assay review" what it can read. Its settings
 * are three arrays: "files", "named" and "references". docs/sdk.md describes them. */
#ifndef ASSAY_RECOGNISE_H
#define ASSAY_RECOGNISE_H

#include <assay/step.h>

/* Proposes a step of this plugin, taking the reference to its settings. covers is an array of the
 * paths and references, as they were given, that the step accounts for. */
void assay_propose(assay_step *step, json_t *settings, const json_t *covers);

/* Says why no step is proposed for something that seems to be this plugin's. The review lists all
 * that share a reason after it, so word it as a heading: "Policies without a workload". */
void assay_pass_over(assay_step *step, const char *path, const char *reason);

/* At most the first limit bytes of a regular file, as text for telling its format: UTF-16 is
 * converted, and whatever else is not UTF-8 is replaced. For g_free; NULL if it cannot be read. */
char *assay_file_head(const char *path, size_t limit, GError **error);

#endif

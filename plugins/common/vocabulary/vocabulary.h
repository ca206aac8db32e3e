/* The kinds of document, tests and opinion that bundled schemes share, so that each is described
 * once and asked for once. docs/schemes.md lists them. */
#ifndef COMMON_VOCABULARY_H
#define COMMON_VOCABULARY_H

#include <assay/step.h>

/* As assay_scheme_run, but each document, test and opinion need gains its "what" and "owner", and
 * one that the vocabulary lacks is an error. levels is the scheme's levels, lowest first: if the
 * step sets "level", only requirements at or below it are kept. It may be NULL. */
bool vocabulary_emit_scheme(assay_step *step, const char *const *levels, GError **error);

#endif

/* SLSA provenance, versions 0.1, 0.2 and 1, in one set of fields. */
#ifndef ATTESTATIONS_PROVENANCE_H
#define ATTESTATIONS_PROVENANCE_H

#include <assay/json.h>

/* Adds nothing for another version. Build parameters and the environment are never copied, since
 * they may hold secrets. */
void provenance_describe(json_t *record, const char *predicate_type, const json_t *predicate);

#endif

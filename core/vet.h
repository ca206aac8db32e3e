/* What a step may emit. */
#ifndef CORE_VET_H
#define CORE_VET_H

#include <assay/json.h>

/* Whether the step may give this record, and whether one of a core type has its fields. */
bool vet_record(const json_t *step, const char *type, json_t *data, GError **error);

/* Whether a list of record types includes one, by name or by "*". */
bool vet_includes(const json_t *types, const char *type);

/* The statuses of a finding, worst first; and whether one is a gap of some kind. */
extern const char *const vet_statuses[];
bool vet_is_open(const char *status);

#endif

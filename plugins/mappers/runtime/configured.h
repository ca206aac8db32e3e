/* The checks that follow from configuration. */
#ifndef RUNTIME_CONFIGURED_H
#define RUNTIME_CONFIGURED_H

#include <assay/check.h>
#include <assay/step.h>

/* Emits every check for each "runtime.container" record. */
void configured_emit_checks(assay_step *step, const struct assay_check *checks);

#endif

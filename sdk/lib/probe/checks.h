/* From observations to checks, by the same rules for the runtime mapper and for a probe's own. */
#ifndef PROBE_CHECKS_H
#define PROBE_CHECKS_H

#include <assay/probe.h>

/* An observation's "claim". */
json_t *probe_claim_to_json(const struct assay_probe_claim *claim);

/* An observation's "date": today, unless the run is judged as of an earlier day, so that --as-of
 * never makes it look fresher. For g_free. */
char *probe_date(const assay_step *step);

/* released.c: the claim behind an observation that states none, or NULL. */
const struct assay_probe_claim *probe_released_claim(const char *probe, const char *check);

#endif

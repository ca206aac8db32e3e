/* Advice that takes account of the probes that have run, so as not to ask for them again. A check's
 * advice on evidence names its probe with the words "run the NAME probe". */
#ifndef GAP_MAP_PROBED_H
#define GAP_MAP_PROBED_H

#include "judgement.h"

/* Whether the probe that the advice names ran for the subject. advice may be NULL. */
bool probed_as_advised(const struct subject *subject, const char *advice);

/* The advice without its offer of a probe, if that probe has run. */
const char *probed_trim(const struct subject *subject, const char *advice);

/* For a fact that must be observed and was not: asks for the step that is missing. Returns false,
 * asking nothing, if no probe ran. */
bool probed_ask(struct judgement *judgement, const char *advice, const char *fact);

#endif

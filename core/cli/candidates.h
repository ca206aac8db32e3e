/* The schemes that a clarification request can offer. */
#ifndef CORE_CLI_CANDIDATES_H
#define CORE_CLI_CANDIDATES_H

#include "assessment.h"

/* A new array with an entry for each installed scheme plugin whose "scheme" record, with the
 * plugin's default settings, says who can issue what. Those that are audited come first. A plugin
 * that needs settings, or fails, is left out. */
json_t *candidates_list(const struct assessment *assessment);

#endif

#include "../bundled.h"

BUNDLED_SCHEME("aiuc-1", "AIUC-1: the requirements that a sandbox and its image bear on",
	       "2026-01");

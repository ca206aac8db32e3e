#include "../bundled.h"

BUNDLED_SCHEME("csa-aicm", "CSA AICM: the controls that a sandbox and its image bear on", "1.1.0",
	       "1.1");

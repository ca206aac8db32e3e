#include "../bundled.h"

BUNDLED_SCHEME("soc2", "SOC 2: the criteria that a sandbox and its image bear on", "2017-rev-2022",
	       "2022");

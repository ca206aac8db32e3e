#include "../bundled.h"

BUNDLED_SCHEME("cis-docker",
	       "CIS Docker Benchmark: the recommendations that bear on sandboxes and images",
	       "1.6.0", "v1.6.0");

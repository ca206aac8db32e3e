#include "../bundled.h"

BUNDLED_SCHEME("cis-kubernetes",
	       "CIS Kubernetes Benchmark: the recommendations that bear on sandbox pods", "2.0.1",
	       "v2.0.1");

#include "../bundled.h"

BUNDLED_SCHEME("nist-800-190", "NIST SP 800-190: the 24 countermeasures for containers", "2017-09");

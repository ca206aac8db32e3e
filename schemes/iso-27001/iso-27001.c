#include "../bundled.h"

BUNDLED_SCHEME("iso-27001", "ISO/IEC 27001: the controls that a sandbox and its image bear on",
	       "2022");

#include "../bundled.h"

BUNDLED_SCHEME("iso-42001", "ISO/IEC 42001: the controls that a sandbox and its image bear on",
	       "2023");

#include "../bundled.h"

BUNDLED_SCHEME("owasp-agentic",
	       "OWASP Agentic Top 10: the risks that a sandbox and its image limit", "2026");

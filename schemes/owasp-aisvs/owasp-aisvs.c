#include "../bundled.h"

#include <common/levels/levels.h>

static bool
load(assay_step *step, GError **error)
{
	return levels_emit_scheme(step, ASSAY_LIST("1", "2", "3"), error);
}

ASSAY_ENTRY(load)

static const struct assay_option options[] = {
	BUNDLED_REVISION("1.0", "v1.0"),
	{ "level", ASSAY_INTEGER, 0, "keep only the requirements up to this level: 1, 2 or 3" },
	BUNDLED_READING,
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_SCHEME, .name = "owasp-aisvs", .version = PACKAGE_VERSION,
	     .summary = "OWASP AISVS: a selection for sandboxes", .options = options,
	     .produces = ASSAY_LIST("scheme", "requirement"), .check = load_entry,
	     .run = load_entry);

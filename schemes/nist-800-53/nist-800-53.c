#include "../bundled.h"

#include <common/levels/levels.h>

static const char *const baselines[] = { "low", "moderate", "high", NULL };

static bool
load(assay_step *step, GError **error)
{
	return levels_emit_scheme(step, baselines, error);
}

ASSAY_ENTRY(load)

static const struct assay_option options[] = {
	BUNDLED_REVISION("5", "rev5", "r5", "5.1.1"),
	{ "level", ASSAY_STRING, 0, "keep only the controls of this baseline", NULL, baselines },
	BUNDLED_READING,
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_SCHEME, .name = "nist-800-53", .version = PACKAGE_VERSION,
	     .summary = "NIST SP 800-53: a selection for sandboxes and their images",
	     .options = options, .produces = ASSAY_LIST("scheme", "requirement"),
	     .check = load_entry, .run = load_entry);

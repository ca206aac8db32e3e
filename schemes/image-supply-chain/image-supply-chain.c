#include <assay/kit.h>

static const struct assay_option options[] = {
	{ "revision", ASSAY_STRING, 0, "the revision of the review", NULL, ASSAY_LIST("1", "2") },
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_SCHEME, .name = "image-supply-chain", .version = PACKAGE_VERSION,
	     .summary = "assay's own review of an image: build recipe, identity, update approval",
	     .options = options, .produces = ASSAY_LIST("scheme", "requirement"),
	     .check = assay_scheme_run, .run = assay_scheme_run);

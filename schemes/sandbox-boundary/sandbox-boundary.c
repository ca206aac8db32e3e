#include <assay/kit.h>

static const struct assay_option options[] = {
	{ "revision", ASSAY_STRING, 0, "the revision of this review", NULL, ASSAY_LIST("1", "2") },
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_SCHEME, .name = "sandbox-boundary", .version = PACKAGE_VERSION,
	     .summary = "assay's own review of what a workload can reach from inside its sandbox",
	     .options = options, .produces = ASSAY_LIST("scheme", "requirement"),
	     .check = assay_scheme_run, .run = assay_scheme_run);

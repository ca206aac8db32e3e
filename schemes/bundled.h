/* What the bundled plugins for outside schemes have in common. */
#ifndef SCHEMES_BUNDLED_H
#define SCHEMES_BUNDLED_H

#include <assay/kit.h>

/* Entries of a plugin's options. The first takes the names of the revisions. */
#define BUNDLED_REVISION(...)                                                                      \
	{                                                                                          \
		"revision", ASSAY_STRING, 0, "the revision that the assessor will use", NULL,      \
			ASSAY_LIST(__VA_ARGS__)                                                    \
	}
#define BUNDLED_READING                                                                            \
	{                                                                                          \
		"reading", ASSAY_INTEGER, 0, "which of assay's mappings to evidence: 1 or 2"       \
	}

/* Defines a plugin that only emits schemes/NAME/scheme.cfg. The revisions come last. */
#define BUNDLED_SCHEME(plugin, about, ...)                                                         \
	static const struct assay_option options[] = { BUNDLED_REVISION(__VA_ARGS__),              \
						       BUNDLED_READING,                            \
						       { NULL } };                                 \
	ASSAY_PLUGIN(.kind = ASSAY_SCHEME, .name = (plugin), .version = PACKAGE_VERSION,           \
		     .summary = (about), .options = options,                                       \
		     .produces = ASSAY_LIST("scheme", "requirement"), .check = assay_scheme_run,   \
		     .run = assay_scheme_run)

#endif

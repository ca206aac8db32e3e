noinst_LTLIBRARIES += sdk/libassay-kit.la
sdk_libassay_kit_la_SOURCES = \
	sdk/kit/config-scan.c \
	sdk/kit/config-scan.h \
	sdk/kit/config.c \
	sdk/kit/date.c \
	sdk/kit/digest.c \
	sdk/kit/file.c \
	sdk/kit/json.c \
	sdk/kit/options.c \
	sdk/kit/run-sums.c \
	sdk/kit/run.c \
	sdk/kit/scheme.c \
	sdk/kit/step.c \
	sdk/kit/text.c
sdk_libassay_kit_la_LIBADD = $(KIT_LIBS)

pkginclude_HEADERS = \
	sdk/assay/config.h \
	sdk/assay/date.h \
	sdk/assay/digest.h \
	sdk/assay/file.h \
	sdk/assay/json.h \
	sdk/assay/kit.h \
	sdk/assay/plugin.h \
	sdk/assay/run.h \
	sdk/assay/scheme.h \
	sdk/assay/step.h \
	sdk/assay/text.h

nobase_dist_pkgdata_DATA += $(subst $(srcdir)/sdk/,sdk/,$(wildcard $(srcdir)/sdk/schemas/*.json))

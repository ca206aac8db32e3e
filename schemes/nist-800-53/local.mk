plugin_LTLIBRARIES += plugins/nist-800-53.la
plugins_nist_800_53_la_SOURCES = schemes/bundled.h schemes/nist-800-53/nist-800-53.c
plugins_nist_800_53_la_LDFLAGS = $(AS_PLUGIN)
plugins_nist_800_53_la_LIBADD = plugins/common/liblevels.la $(KIT)
MANUALS += schemes/nist-800-53/README.md
nobase_dist_pkgdata_DATA += schemes/nist-800-53/scheme.cfg

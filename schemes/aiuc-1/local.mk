plugin_LTLIBRARIES += plugins/aiuc-1.la
plugins_aiuc_1_la_SOURCES = schemes/bundled.h schemes/aiuc-1/aiuc-1.c
plugins_aiuc_1_la_LDFLAGS = $(AS_PLUGIN)
plugins_aiuc_1_la_LIBADD = $(KIT)
MANUALS += schemes/aiuc-1/README.md
nobase_dist_pkgdata_DATA += schemes/aiuc-1/scheme.cfg

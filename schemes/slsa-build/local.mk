plugin_LTLIBRARIES += plugins/slsa-build.la
plugins_slsa_build_la_SOURCES = schemes/bundled.h schemes/slsa-build/slsa-build.c
plugins_slsa_build_la_LDFLAGS = $(AS_PLUGIN)
plugins_slsa_build_la_LIBADD = $(KIT)
nobase_dist_pkgdata_DATA += schemes/slsa-build/scheme.cfg
MANUALS += schemes/slsa-build/README.md

plugin_LTLIBRARIES += plugins/soc2.la
plugins_soc2_la_SOURCES = schemes/bundled.h schemes/soc2/soc2.c
plugins_soc2_la_LDFLAGS = $(AS_PLUGIN)
plugins_soc2_la_LIBADD = $(KIT)
MANUALS += schemes/soc2/README.md
nobase_dist_pkgdata_DATA += schemes/soc2/scheme.cfg
SHELL_TESTS += tests/plugins/schemes-selections.sh

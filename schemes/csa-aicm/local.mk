plugin_LTLIBRARIES += plugins/csa-aicm.la
plugins_csa_aicm_la_SOURCES = schemes/bundled.h schemes/csa-aicm/csa-aicm.c
plugins_csa_aicm_la_LDFLAGS = $(AS_PLUGIN)
plugins_csa_aicm_la_LIBADD = $(KIT)
MANUALS += schemes/csa-aicm/README.md
nobase_dist_pkgdata_DATA += schemes/csa-aicm/scheme.cfg

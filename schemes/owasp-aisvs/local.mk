plugin_LTLIBRARIES += plugins/owasp-aisvs.la
plugins_owasp_aisvs_la_SOURCES = schemes/bundled.h schemes/owasp-aisvs/owasp-aisvs.c
plugins_owasp_aisvs_la_LDFLAGS = $(AS_PLUGIN)
plugins_owasp_aisvs_la_LIBADD = plugins/common/liblevels.la $(KIT)
MANUALS += schemes/owasp-aisvs/README.md
nobase_dist_pkgdata_DATA += schemes/owasp-aisvs/scheme.cfg

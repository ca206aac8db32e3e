plugin_LTLIBRARIES += plugins/sarif.la
plugins_sarif_la_SOURCES = plugins/reporters/sarif/sarif.c
plugins_sarif_la_LDFLAGS = $(AS_PLUGIN)
plugins_sarif_la_LIBADD = plugins/common/libreport.la $(KIT)
MANUALS += plugins/reporters/sarif/README.md

plugin_LTLIBRARIES += plugins/iso-27001.la
plugins_iso_27001_la_SOURCES = schemes/bundled.h schemes/iso-27001/iso-27001.c
plugins_iso_27001_la_LDFLAGS = $(AS_PLUGIN)
plugins_iso_27001_la_LIBADD = $(KIT)
MANUALS += schemes/iso-27001/README.md
nobase_dist_pkgdata_DATA += schemes/iso-27001/scheme.cfg

plugin_LTLIBRARIES += plugins/iso-42001.la
plugins_iso_42001_la_SOURCES = schemes/bundled.h schemes/iso-42001/iso-42001.c
plugins_iso_42001_la_LDFLAGS = $(AS_PLUGIN)
plugins_iso_42001_la_LIBADD = $(KIT)
MANUALS += schemes/iso-42001/README.md
nobase_dist_pkgdata_DATA += schemes/iso-42001/scheme.cfg

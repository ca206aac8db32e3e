plugin_LTLIBRARIES += plugins/mapping.la
plugins_mapping_la_SOURCES = \
	plugins/reporters/mapping/mapping.c \
	plugins/reporters/mapping/search.c \
	plugins/reporters/mapping/search.h
plugins_mapping_la_LDFLAGS = $(AS_PLUGIN)
plugins_mapping_la_LIBADD = plugins/common/libworkbook.la plugins/common/libreport.la $(KIT) $(SQLITE_LIBS) -lm
MANUALS += plugins/reporters/mapping/README.md
nobase_dist_pkgdata_DATA += plugins/reporters/mapping/terms.cfg
SHELL_TESTS += tests/plugins/mapping.sh

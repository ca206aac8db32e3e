plugin_LTLIBRARIES += plugins/xlsx.la
plugins_xlsx_la_SOURCES = \
	plugins/reporters/xlsx/table.c \
	plugins/reporters/xlsx/table.h \
	plugins/reporters/xlsx/xlsx.c
plugins_xlsx_la_LDFLAGS = $(AS_PLUGIN)
plugins_xlsx_la_LIBADD = plugins/common/libworkbook.la plugins/common/libreport.la $(KIT)
MANUALS += plugins/reporters/xlsx/README.md

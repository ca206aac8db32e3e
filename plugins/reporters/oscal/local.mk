plugin_LTLIBRARIES += plugins/oscal.la
plugins_oscal_la_SOURCES = \
	plugins/reporters/oscal/oscal.c \
	plugins/reporters/oscal/parts.c \
	plugins/reporters/oscal/parts.h \
	plugins/reporters/oscal/poam.c \
	plugins/reporters/oscal/results.c
plugins_oscal_la_LDFLAGS = $(AS_PLUGIN)
plugins_oscal_la_LIBADD = plugins/common/libreport.la $(KIT)
MANUALS += plugins/reporters/oscal/README.md

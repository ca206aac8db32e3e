plugin_LTLIBRARIES += plugins/junit.la
plugins_junit_la_SOURCES = plugins/reporters/junit/junit.c
plugins_junit_la_LDFLAGS = $(AS_PLUGIN)
plugins_junit_la_LIBADD = plugins/common/libreport.la $(KIT) $(XML_LIBS)
MANUALS += plugins/reporters/junit/README.md

plugin_LTLIBRARIES += plugins/assessor.la
plugins_assessor_la_SOURCES = plugins/collectors/assessor/assessor.c
plugins_assessor_la_LDFLAGS = $(AS_PLUGIN)
plugins_assessor_la_LIBADD = sdk/libassay-table.la $(KIT)
MANUALS += plugins/collectors/assessor/README.md
SHELL_TESTS += tests/plugins/assessor.sh

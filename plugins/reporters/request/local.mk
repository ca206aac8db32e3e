plugin_LTLIBRARIES += plugins/request.la
plugins_request_la_SOURCES = \
	plugins/reporters/request/request.c
plugins_request_la_LDFLAGS = $(AS_PLUGIN)
plugins_request_la_LIBADD = plugins/common/libasks.la plugins/common/libworkbook.la plugins/common/libreport.la $(KIT)
MANUALS += plugins/reporters/request/README.md
SHELL_TESTS += tests/plugins/request.sh
RUNTIME_TESTS += tests/runtimes/request-commands.sh

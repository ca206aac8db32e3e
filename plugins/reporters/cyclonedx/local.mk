plugin_LTLIBRARIES += plugins/cyclonedx.la
plugins_cyclonedx_la_SOURCES = \
	plugins/reporters/cyclonedx/cyclonedx.c
plugins_cyclonedx_la_LDFLAGS = $(AS_PLUGIN)
plugins_cyclonedx_la_LIBADD = $(KIT)
MANUALS += plugins/reporters/cyclonedx/README.md
SHELL_TESTS += tests/plugins/cyclonedx.sh

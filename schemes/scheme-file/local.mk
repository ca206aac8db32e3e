plugin_LTLIBRARIES += plugins/scheme-file.la
plugins_scheme_file_la_SOURCES = \
	schemes/scheme-file/scheme-file.c
plugins_scheme_file_la_LDFLAGS = $(AS_PLUGIN)
plugins_scheme_file_la_LIBADD = $(KIT)
MANUALS += schemes/scheme-file/README.md

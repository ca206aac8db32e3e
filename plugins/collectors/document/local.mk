plugin_LTLIBRARIES += plugins/document.la
plugins_document_la_SOURCES = \
	plugins/collectors/document/document.c
plugins_document_la_LDFLAGS = $(AS_PLUGIN)
plugins_document_la_LIBADD = $(KIT)
MANUALS += plugins/collectors/document/README.md

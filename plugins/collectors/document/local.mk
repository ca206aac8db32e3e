plugin_LTLIBRARIES += plugins/document.la
plugins_document_la_SOURCES = \
	plugins/collectors/document/copies.c \
	plugins/collectors/document/copies.h \
	plugins/collectors/document/document.c \
	plugins/collectors/document/entry.c \
	plugins/collectors/document/entry.h \
	plugins/collectors/document/register.c \
	plugins/collectors/document/register.h \
	plugins/collectors/document/returned.c \
	plugins/collectors/document/returned.h
plugins_document_la_LDFLAGS = $(AS_PLUGIN)
plugins_document_la_LIBADD = sdk/libassay-table.la $(KIT)
MANUALS += plugins/collectors/document/README.md
SHELL_TESTS += tests/plugins/document.sh

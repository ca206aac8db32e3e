plugin_LTLIBRARIES += plugins/markdown.la
plugins_markdown_la_SOURCES = \
	plugins/reporters/markdown/brief.c \
	plugins/reporters/markdown/full.c \
	plugins/reporters/markdown/markdown.c \
	plugins/reporters/markdown/page.c \
	plugins/reporters/markdown/page.h
plugins_markdown_la_LDFLAGS = $(AS_PLUGIN)
plugins_markdown_la_LIBADD = plugins/common/libreport.la $(KIT)
MANUALS += plugins/reporters/markdown/README.md

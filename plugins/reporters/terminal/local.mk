plugin_LTLIBRARIES += plugins/terminal.la
plugins_terminal_la_SOURCES = \
	plugins/reporters/terminal/brief.c \
	plugins/reporters/terminal/brief.h \
	plugins/reporters/terminal/screen.c \
	plugins/reporters/terminal/screen.h \
	plugins/reporters/terminal/terminal.c
plugins_terminal_la_LDFLAGS = $(AS_PLUGIN)
plugins_terminal_la_LIBADD = plugins/common/libreport.la $(KIT)
MANUALS += plugins/reporters/terminal/README.md

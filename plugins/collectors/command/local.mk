plugin_LTLIBRARIES += plugins/command.la
plugins_command_la_SOURCES = plugins/collectors/command/command.c
plugins_command_la_LDFLAGS = $(AS_PLUGIN)
plugins_command_la_LIBADD = plugins/common/libprogram.la $(KIT)
MANUALS += plugins/collectors/command/README.md
SHELL_TESTS += tests/plugins/command.sh

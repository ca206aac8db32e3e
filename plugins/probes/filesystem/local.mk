plugin_LTLIBRARIES += plugins/filesystem.la
plugins_filesystem_la_SOURCES = \
	plugins/probes/filesystem/filesystem.c \
	plugins/probes/filesystem/mount-table.c \
	plugins/probes/filesystem/mount-table.h \
	plugins/probes/filesystem/mounts.c \
	plugins/probes/filesystem/mounts.h
plugins_filesystem_la_LDFLAGS = $(AS_PLUGIN)
plugins_filesystem_la_LIBADD = sdk/libassay-probe.la $(KIT)
MANUALS += plugins/probes/filesystem/README.md

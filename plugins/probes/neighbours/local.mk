plugin_LTLIBRARIES += plugins/neighbours.la
plugins_neighbours_la_SOURCES = plugins/probes/neighbours/neighbours.c
plugins_neighbours_la_LDFLAGS = $(AS_PLUGIN)
plugins_neighbours_la_LIBADD = sdk/libassay-probe.la $(KIT)
MANUALS += plugins/probes/neighbours/README.md

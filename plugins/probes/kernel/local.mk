plugin_LTLIBRARIES += plugins/kernel.la
plugins_kernel_la_SOURCES = plugins/probes/kernel/kernel.c
plugins_kernel_la_LDFLAGS = $(AS_PLUGIN)
plugins_kernel_la_LIBADD = sdk/libassay-probe.la $(KIT)
MANUALS += plugins/probes/kernel/README.md

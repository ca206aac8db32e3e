plugin_LTLIBRARIES += plugins/admission.la
plugins_admission_la_SOURCES = plugins/probes/admission/admission.c
plugins_admission_la_LDFLAGS = $(AS_PLUGIN)
plugins_admission_la_LIBADD = plugins/common/libpod-copy.la sdk/libassay-probe.la $(KIT)
MANUALS += plugins/probes/admission/README.md

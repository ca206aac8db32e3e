plugin_LTLIBRARIES += plugins/secrets.la
plugins_secrets_la_SOURCES = plugins/probes/secrets/secrets.c
plugins_secrets_la_LDFLAGS = $(AS_PLUGIN)
plugins_secrets_la_LIBADD = sdk/libassay-probe.la $(KIT)
MANUALS += plugins/probes/secrets/README.md

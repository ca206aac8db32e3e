plugin_LTLIBRARIES += plugins/owasp-agentic.la
plugins_owasp_agentic_la_SOURCES = schemes/bundled.h schemes/owasp-agentic/owasp-agentic.c
plugins_owasp_agentic_la_LDFLAGS = $(AS_PLUGIN)
plugins_owasp_agentic_la_LIBADD = $(KIT)
MANUALS += schemes/owasp-agentic/README.md
nobase_dist_pkgdata_DATA += schemes/owasp-agentic/scheme.cfg

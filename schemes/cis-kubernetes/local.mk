plugin_LTLIBRARIES += plugins/cis-kubernetes.la
plugins_cis_kubernetes_la_SOURCES = schemes/bundled.h schemes/cis-kubernetes/cis-kubernetes.c
plugins_cis_kubernetes_la_LDFLAGS = $(AS_PLUGIN)
plugins_cis_kubernetes_la_LIBADD = $(KIT)
MANUALS += schemes/cis-kubernetes/README.md
nobase_dist_pkgdata_DATA += schemes/cis-kubernetes/scheme.cfg

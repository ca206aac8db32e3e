plugin_LTLIBRARIES += plugins/k8s-pss.la
plugins_k8s_pss_la_SOURCES = schemes/bundled.h schemes/k8s-pss/audit.c schemes/k8s-pss/audit.h \
	schemes/k8s-pss/fix.c schemes/k8s-pss/fix.h schemes/k8s-pss/k8s-pss.c
plugins_k8s_pss_la_LDFLAGS = $(AS_PLUGIN)
plugins_k8s_pss_la_LIBADD = plugins/common/libkube.la sdk/libassay-yaml.la $(KIT)
nobase_dist_pkgdata_DATA += schemes/k8s-pss/scheme.cfg
MANUALS += schemes/k8s-pss/README.md
SHELL_TESTS += tests/plugins/k8s-pss.sh

noinst_LTLIBRARIES += plugins/collectors/kubernetes/libaccess.la
plugins_collectors_kubernetes_libaccess_la_SOURCES = \
	plugins/collectors/kubernetes/access.c \
	plugins/collectors/kubernetes/access.h \
	plugins/collectors/kubernetes/kubeconfig.c \
	plugins/collectors/kubernetes/kubeconfig.h

plugin_LTLIBRARIES += plugins/kubernetes.la
plugins_kubernetes_la_SOURCES = \
	plugins/collectors/kubernetes/api.c \
	plugins/collectors/kubernetes/api.h \
	plugins/collectors/kubernetes/exec.c \
	plugins/collectors/kubernetes/exec.h \
	plugins/collectors/kubernetes/kubernetes.c \
	plugins/collectors/kubernetes/listing.c \
	plugins/collectors/kubernetes/listing.h \
	plugins/collectors/kubernetes/pages.c \
	plugins/collectors/kubernetes/pages.h
plugins_kubernetes_la_LDFLAGS = $(AS_PLUGIN)
plugins_kubernetes_la_LIBADD = plugins/collectors/kubernetes/libaccess.la \
	plugins/common/libworkers.la plugins/common/libdeployed.la \
	plugins/common/libhttp.la plugins/common/libprogram.la $(SURVEY)
MANUALS += plugins/collectors/kubernetes/README.md examples/cluster/README.md examples/cluster/cronjob.yaml
SHELL_TESTS += tests/plugins/kubernetes.sh
RUNTIME_TESTS += tests/runtimes/kubernetes-api.sh tests/runtimes/kubernetes-node.sh \
	tests/runtimes/kubernetes-rights.sh
EXTRA_DIST += tests/runtimes/random_rights.py

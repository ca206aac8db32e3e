noinst_LTLIBRARIES += plugins/common/libkube.la
plugins_common_libkube_la_SOURCES = \
	plugins/common/kube/capture.c \
	plugins/common/kube/capture.h \
	plugins/common/kube/kinds.c \
	plugins/common/kube/kube.c \
	plugins/common/kube/kube.h \
	plugins/common/kube/select.c \
	plugins/common/kube/select.h

noinst_LTLIBRARIES += plugins/common/libpod-copy.la
plugins_common_libpod_copy_la_SOURCES = \
	plugins/common/pod-copy/copy.c \
	plugins/common/pod-copy/copy.h \
	plugins/common/pod-copy/kubectl.c \
	plugins/common/pod-copy/kubectl.h

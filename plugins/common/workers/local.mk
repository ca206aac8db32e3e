noinst_LTLIBRARIES += plugins/common/libworkers.la
plugins_common_libworkers_la_SOURCES = \
	plugins/common/workers/match.c \
	plugins/common/workers/match.h \
	plugins/common/workers/pods.c \
	plugins/common/workers/pods.h \
	plugins/common/workers/workers.c \
	plugins/common/workers/workers.h

noinst_LTLIBRARIES += plugins/common/libintoto.la
plugins_common_libintoto_la_SOURCES = plugins/common/intoto/intoto.c plugins/common/intoto/intoto.h

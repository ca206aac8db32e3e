noinst_LTLIBRARIES += plugins/common/libasks.la
plugins_common_libasks_la_SOURCES = \
	plugins/common/asks/asks.c \
	plugins/common/asks/asks.h
nobase_dist_pkgdata_DATA += plugins/common/asks/asks.cfg

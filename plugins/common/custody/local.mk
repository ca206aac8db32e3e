noinst_LTLIBRARIES += plugins/common/libcustody.la
plugins_common_libcustody_la_SOURCES = \
	plugins/common/custody/custody.c \
	plugins/common/custody/custody.h

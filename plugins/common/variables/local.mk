noinst_LTLIBRARIES += plugins/common/libvariables.la
plugins_common_libvariables_la_SOURCES = \
	plugins/common/variables/variables.c \
	plugins/common/variables/variables.h

noinst_LTLIBRARIES += plugins/common/libprogram.la
plugins_common_libprogram_la_SOURCES = \
	plugins/common/program/program.c \
	plugins/common/program/program.h

noinst_LTLIBRARIES += plugins/common/libdeployed.la
plugins_common_libdeployed_la_SOURCES = \
	plugins/common/deployed/deployed.c \
	plugins/common/deployed/deployed.h

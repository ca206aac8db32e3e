noinst_LTLIBRARIES += plugins/common/libredact.la
plugins_common_libredact_la_SOURCES = \
	plugins/common/redact/redact.c \
	plugins/common/redact/redact.h

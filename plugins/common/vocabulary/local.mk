noinst_LTLIBRARIES += plugins/common/libvocabulary.la
plugins_common_libvocabulary_la_SOURCES = \
	plugins/common/vocabulary/vocabulary.c \
	plugins/common/vocabulary/vocabulary.h
SHELL_TESTS += tests/plugins/schemes.sh

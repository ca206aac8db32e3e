noinst_LTLIBRARIES += plugins/common/libpurl.la
plugins_common_libpurl_la_SOURCES = \
	plugins/common/purl/compare.c \
	plugins/common/purl/purl.c \
	plugins/common/purl/purl.h

UNIT_TESTS += tests/unit/purl
tests_unit_purl_LDADD = plugins/common/libpurl.la $(KIT) $(CMOCKA_LIBS)

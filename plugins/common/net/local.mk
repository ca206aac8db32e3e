noinst_LTLIBRARIES += plugins/common/libnet.la
plugins_common_libnet_la_SOURCES = \
	plugins/common/net/addresses.c \
	plugins/common/net/net.h \
	plugins/common/net/points.h \
	plugins/common/net/ports.c \
	plugins/common/net/set.c

UNIT_TESTS += tests/unit/net
tests_unit_net_LDADD = plugins/common/libnet.la $(KIT) $(CMOCKA_LIBS)

plugin_LTLIBRARIES += plugins/network.la
plugins_network_la_SOURCES = \
	plugins/probes/network/egress.c \
	plugins/probes/network/egress.h \
	plugins/probes/network/listener.c \
	plugins/probes/network/listener.h \
	plugins/probes/network/message.c \
	plugins/probes/network/message.h \
	plugins/probes/network/network.c \
	plugins/probes/network/server.c \
	plugins/probes/network/server.h
plugins_network_la_LDFLAGS = $(AS_PLUGIN)
plugins_network_la_LIBADD = plugins/common/libnet.la sdk/libassay-probe.la $(KIT)
MANUALS += plugins/probes/network/README.md

noinst_LTLIBRARIES += plugins/common/libxml.la
plugins_common_libxml_la_SOURCES = \
	plugins/common/xml/element.c \
	plugins/common/xml/reader.c \
	plugins/common/xml/xml.h
plugins_common_libxml_la_LIBADD = $(XML_LIBS)

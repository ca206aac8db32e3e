noinst_LTLIBRARIES += plugins/common/libhttp.la
plugins_common_libhttp_la_SOURCES = \
	plugins/common/http/body.c \
	plugins/common/http/body.h \
	plugins/common/http/connection.c \
	plugins/common/http/connection.h \
	plugins/common/http/http.c \
	plugins/common/http/http.h \
	plugins/common/http/url.c \
	plugins/common/http/url.h
plugins_common_libhttp_la_LIBADD = $(CURL_LIBS)

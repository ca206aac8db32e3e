noinst_LTLIBRARIES += plugins/common/liboci.la
plugins_common_liboci_la_SOURCES = \
	plugins/common/oci/attached.c \
	plugins/common/oci/attached.h \
	plugins/common/oci/blob.c \
	plugins/common/oci/choose.c \
	plugins/common/oci/choose.h \
	plugins/common/oci/credentials.c \
	plugins/common/oci/credentials.h \
	plugins/common/oci/descriptor.c \
	plugins/common/oci/follow.c \
	plugins/common/oci/follow.h \
	plugins/common/oci/graph.c \
	plugins/common/oci/graph.h \
	plugins/common/oci/gzip.c \
	plugins/common/oci/gzip.h \
	plugins/common/oci/image.c \
	plugins/common/oci/listing.c \
	plugins/common/oci/listing.h \
	plugins/common/oci/oci.h \
	plugins/common/oci/platform.c \
	plugins/common/oci/platform.h \
	plugins/common/oci/ref.c \
	plugins/common/oci/registry.c \
	plugins/common/oci/registry.h \
	plugins/common/oci/saved.c \
	plugins/common/oci/saved.h \
	plugins/common/oci/sign-in.c \
	plugins/common/oci/sign-in.h \
	plugins/common/oci/store.c \
	plugins/common/oci/store.h \
	plugins/common/oci/tar.c \
	plugins/common/oci/tar.h \
	plugins/common/oci/transfer.c \
	plugins/common/oci/transfer.h \
	plugins/common/oci/tree.c \
	plugins/common/oci/tree.h
plugins_common_liboci_la_LIBADD = $(ARCHIVE_LIBS) $(ISAL_LIBS)
OCI = plugins/common/liboci.la plugins/common/libhttp.la plugins/common/libdeployed.la
MANUALS += plugins/common/oci/README.md
SHELL_TESTS += tests/plugins/oci-follow.sh tests/plugins/oci-registry.sh tests/plugins/oci-stores.sh

# What reads the bytes of a layer is a library, so that tests and fuzzers can link it.
noinst_LTLIBRARIES += plugins/collectors/image/liblayer.la
plugins_collectors_image_liblayer_la_SOURCES = \
	plugins/collectors/image/capabilities.c \
	plugins/collectors/image/capabilities.h \
	plugins/collectors/image/facts.c \
	plugins/collectors/image/facts.h \
	plugins/collectors/image/inspect.c \
	plugins/collectors/image/inspect.h \
	plugins/collectors/image/inventory.c \
	plugins/collectors/image/inventory.h \
	plugins/collectors/image/layer.c \
	plugins/collectors/image/layer.h \
	plugins/collectors/image/ownership.c \
	plugins/collectors/image/ownership.h \
	plugins/collectors/image/packages/apk.c \
	plugins/collectors/image/packages/cargo-install.c \
	plugins/collectors/image/packages/cargo.c \
	plugins/collectors/image/packages/composer.c \
	plugins/collectors/image/packages/conda.c \
	plugins/collectors/image/packages/dotnet.c \
	plugins/collectors/image/packages/dpkg.c \
	plugins/collectors/image/packages/gem.c \
	plugins/collectors/image/packages/go.c \
	plugins/collectors/image/packages/homebrew.c \
	plugins/collectors/image/packages/java.c \
	plugins/collectors/image/packages/luarocks.c \
	plugins/collectors/image/packages/npm.c \
	plugins/collectors/image/packages/pacman.c \
	plugins/collectors/image/packages/program.c \
	plugins/collectors/image/packages/program.h \
	plugins/collectors/image/packages/python.c \
	plugins/collectors/image/packages/r.c \
	plugins/collectors/image/packages/reader.c \
	plugins/collectors/image/packages/reader.h \
	plugins/collectors/image/packages/rpm-bdb.c \
	plugins/collectors/image/packages/rpm-ndb.c \
	plugins/collectors/image/packages/rpm-sqlite.c \
	plugins/collectors/image/packages/rpm.c \
	plugins/collectors/image/packages/rpm.h \
	plugins/collectors/image/packages/runtime.c \
	plugins/collectors/image/packages/system.c \
	plugins/collectors/image/search.h \
	plugins/collectors/image/secrets.c \
	plugins/collectors/image/secrets.h \
	plugins/collectors/image/stitch.c \
	plugins/collectors/image/stitch.h \
	plugins/collectors/image/stream.c \
	plugins/collectors/image/stream.h \
	plugins/collectors/image/sums.c \
	plugins/collectors/image/sums.h \
	plugins/collectors/image/tar.c \
	plugins/collectors/image/tar.h \
	plugins/collectors/image/tree.c \
	plugins/collectors/image/tree.h \
	plugins/collectors/image/unread.c \
	plugins/collectors/image/unread.h
plugins_collectors_image_liblayer_la_LIBADD = \
	$(ARCHIVE_LIBS) $(ISAL_LIBS) $(SQLITE_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS)

plugin_LTLIBRARIES += plugins/image.la
plugins_image_la_SOURCES = \
	plugins/collectors/image/cache.c \
	plugins/collectors/image/cache.h \
	plugins/collectors/image/config.c \
	plugins/collectors/image/config.h \
	plugins/collectors/image/contents.c \
	plugins/collectors/image/identity.c \
	plugins/collectors/image/image.c \
	plugins/collectors/image/reading.c \
	plugins/collectors/image/reading.h \
	plugins/collectors/image/recognise.c \
	plugins/collectors/image/recognise.h \
	plugins/collectors/image/stack.c \
	plugins/collectors/image/stack.h \
	plugins/collectors/image/survey.h
plugins_image_la_LDFLAGS = $(AS_PLUGIN)
plugins_image_la_LIBADD = plugins/collectors/image/liblayer.la $(OCI) \
	plugins/common/libpurl.la plugins/common/libredact.la $(KIT) -ldl
MANUALS += plugins/collectors/image/README.md
SHELL_TESTS += tests/plugins/image.sh tests/plugins/image-layers.sh \
	tests/plugins/image-packages.sh tests/plugins/image-secrets.sh tests/plugins/image-toolbox.sh
BENCHMARKS += tests/bench/images.sh tests/bench/images-agree.sh
UNIT_TESTS += tests/unit/sums
tests_unit_sums_LDADD = plugins/collectors/image/liblayer.la $(KIT) $(CMOCKA_LIBS)
tests_unit_sums_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=stitch_is_available

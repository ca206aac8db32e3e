# The libraries that are installed for authors of plugins. Each has a pkg-config file.
SDK_ARCHIVES = sdk/libassay-kit.la sdk/libassay-test.la
noinst_LTLIBRARIES += $(SDK_ARCHIVES)

sdk_libassay_kit_la_SOURCES = \
	sdk/kit/check.c \
	sdk/kit/config-scan.c \
	sdk/kit/config-scan.h \
	sdk/kit/config.c \
	sdk/kit/credential.c \
	sdk/kit/credential.h \
	sdk/kit/date.c \
	sdk/kit/digest.c \
	sdk/kit/dump.c \
	sdk/kit/dump.h \
	sdk/kit/file.c \
	sdk/kit/json.c \
	sdk/kit/options.c \
	sdk/kit/plain.h \
	sdk/kit/raw-record.c \
	sdk/kit/recognise.c \
	sdk/kit/run-sums.c \
	sdk/kit/run.c \
	sdk/kit/scanner.c \
	sdk/kit/scheme.c \
	sdk/kit/step.c \
	sdk/kit/text.c \
	sdk/kit/variables.c \
	sdk/kit/vet.c \
	sdk/kit/vocabulary.c \
	sdk/kit/withhold.c \
	sdk/kit/writer.c
sdk_libassay_kit_la_LIBADD = $(KIT_LIBS)
sdk_libassay_test_la_SOURCES = sdk/testing/testing.c

pkginclude_HEADERS = \
	sdk/assay/check.h \
	sdk/assay/config.h \
	sdk/assay/date.h \
	sdk/assay/digest.h \
	sdk/assay/file.h \
	sdk/assay/json.h \
	sdk/assay/kit.h \
	sdk/assay/plugin.h \
	sdk/assay/raw-record.h \
	sdk/assay/recognise.h \
	sdk/assay/run.h \
	sdk/assay/scanner.h \
	sdk/assay/scheme.h \
	sdk/assay/step.h \
	sdk/assay/testing.h \
	sdk/assay/text.h \
	sdk/assay/vet.h \
	sdk/assay/vocabulary.h \
	sdk/assay/withhold.h \
	sdk/assay/writer.h

pkgconfig_DATA = sdk/assay-plugin.pc sdk/assay-test.pc

nobase_dist_pkgdata_DATA += schemes/vocabulary.cfg
nobase_dist_pkgdata_DATA += sdk/plugin.map $(subst $(srcdir)/sdk/,sdk/, \
	$(wildcard $(srcdir)/sdk/schemas/*.json $(srcdir)/sdk/templates/*/*))

# Libtool installs no convenience library, but the archive within one is just what a plugin needs:
# static, and position-independent.
install-exec-local: $(SDK_ARCHIVES)
	$(MKDIR_P) "$(DESTDIR)$(libdir)"
	$(INSTALL_DATA) $(SDK_ARCHIVES:sdk/%.la=sdk/.libs/%.a) "$(DESTDIR)$(libdir)"

uninstall-local:
	cd "$(DESTDIR)$(libdir)" && rm -f $(SDK_ARCHIVES:sdk/%.la=%.a)

include sdk/lib/probe/local.mk
include sdk/lib/sandbox/local.mk
include sdk/lib/table/local.mk
include sdk/lib/xml/local.mk
include sdk/lib/yaml/local.mk

# The worked examples of those libraries.
nobase_dist_pkgdata_DATA += examples/plugins/acme.drills.c examples/plugins/acme.jail.c \
	examples/plugins/acme.pools.c

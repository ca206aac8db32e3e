plugin_LTLIBRARIES += plugins/attestations.la
plugins_attestations_la_SOURCES = \
	plugins/collectors/attestations/attestations.c \
	plugins/collectors/attestations/bundle.c \
	plugins/collectors/attestations/bundle.h \
	plugins/collectors/attestations/certificate.c \
	plugins/collectors/attestations/certificate.h \
	plugins/collectors/attestations/claim.c \
	plugins/collectors/attestations/claim.h \
	plugins/collectors/attestations/crypto.c \
	plugins/collectors/attestations/crypto.h \
	plugins/collectors/attestations/describe.c \
	plugins/collectors/attestations/describe.h \
	plugins/collectors/attestations/ed25519ph.c \
	plugins/collectors/attestations/ed25519ph.h \
	plugins/collectors/attestations/entry.c \
	plugins/collectors/attestations/entry.h \
	plugins/collectors/attestations/inclusion.c \
	plugins/collectors/attestations/inclusion.h \
	plugins/collectors/attestations/legacy.c \
	plugins/collectors/attestations/legacy.h \
	plugins/collectors/attestations/provenance.c \
	plugins/collectors/attestations/provenance.h \
	plugins/collectors/attestations/root.c \
	plugins/collectors/attestations/root.h \
	plugins/collectors/attestations/timestamp.c \
	plugins/collectors/attestations/timestamp.h \
	plugins/collectors/attestations/trust.c \
	plugins/collectors/attestations/trust.h \
	plugins/collectors/attestations/unwrap.c \
	plugins/collectors/attestations/unwrap.h \
	plugins/collectors/attestations/verify.c \
	plugins/collectors/attestations/verify.h \
	plugins/collectors/attestations/witness.c \
	plugins/collectors/attestations/witness.h
plugins_attestations_la_LDFLAGS = $(AS_PLUGIN)
plugins_attestations_la_LIBADD = plugins/common/libintoto.la $(OCI) $(KIT) \
	$(SODIUM_LIBS)
MANUALS += plugins/collectors/attestations/README.md
SHELL_TESTS += tests/plugins/attestations-cosign.sh
SHELL_TESTS += tests/plugins/attestations.sh
UNIT_TESTS += tests/unit/ed25519ph
tests_unit_ed25519ph_SOURCES = tests/unit/ed25519ph.c plugins/collectors/attestations/crypto.c \
	plugins/collectors/attestations/ed25519ph.c
# Flags of its own keep its objects apart from the plugin's, which libtool makes.
tests_unit_ed25519ph_CPPFLAGS = $(AM_CPPFLAGS)
tests_unit_ed25519ph_LDADD = plugins/common/libintoto.la $(KIT) $(SODIUM_LIBS) $(CMOCKA_LIBS)

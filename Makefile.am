ACLOCAL_AMFLAGS = -I build-aux/auto

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/sdk -I$(srcdir)/plugins \
	-DPLUGIN_DIR='"$(plugindir)"' -DDATA_DIR='"$(pkgdatadir)"' \
	-DPKG_CONFIG_DIR='"$(pkgconfigdir)"' \
	$(KIT_CFLAGS) $(ARCHIVE_CFLAGS) $(CURL_CFLAGS) $(ISAL_CFLAGS) $(PSL_CFLAGS) $(SQLITE_CFLAGS) \
	$(XLSX_CFLAGS) $(XML_CFLAGS) $(YAML_CFLAGS) $(ZSTD_CFLAGS) $(SODIUM_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=gnu11 -fvisibility=hidden $(WARNING_CFLAGS) $(HARDENING_CFLAGS) $(SANITIZER_FLAGS)
AM_LDFLAGS = -Wl,--as-needed -Wl,-z,relro -Wl,-z,now

# Every plugin is built as plugins/NAME.la, so that one folder holds them all.
AS_PLUGIN = $(AM_LDFLAGS) -module -avoid-version $(NO_UNDEFINED) \
	-Wl,--version-script=$(srcdir)/sdk/plugin.map
KIT = sdk/libassay-kit.la

bin_PROGRAMS =
check_LTLIBRARIES =
check_PROGRAMS =
noinst_LTLIBRARIES =
plugin_LTLIBRARIES =
CLEANFILES =
BENCHMARKS =
UNIT_TESTS =
RUNTIME_TESTS =
SHELL_TESTS =

# Installed below the data folder at the paths that they have here.
nobase_dist_pkgdata_DATA =

# The pages of the manual that sit beside their plugins.
MANUALS =

EXTRA_DIST = .clang-format .clang-tidy build-aux/container-image build-aux/lint build-aux/packages build-aux/peers build-aux/setup.sh debian \
	build-aux/records-page.py examples

include sdk/local.mk
include core/local.mk
include templates/local.mk
include tests/local.mk
include plugins/common/asks/local.mk
include plugins/common/custody/local.mk
include plugins/common/http/local.mk
include plugins/common/intoto/local.mk
include plugins/common/deployed/local.mk
include plugins/common/kube/local.mk
include plugins/common/net/local.mk
include plugins/common/oci/local.mk
include plugins/common/pod-copy/local.mk
include plugins/common/program/local.mk
include plugins/common/purl/local.mk
include plugins/common/redact/local.mk
include plugins/common/report/local.mk
include plugins/common/survey/local.mk
include plugins/common/toml/local.mk
include plugins/common/levels/local.mk
include plugins/common/workbook/local.mk
include plugins/common/workers/local.mk
include plugins/collectors/admission-policy/local.mk
include plugins/collectors/approvals/local.mk
include plugins/collectors/assessor/local.mk
include plugins/collectors/attestations/local.mk
include plugins/collectors/command/local.mk
include plugins/collectors/decisions/local.mk
include plugins/collectors/deployment/local.mk
include plugins/collectors/document/local.mk
include plugins/collectors/image/local.mk
include plugins/collectors/kubernetes/local.mk
include plugins/collectors/recipe/local.mk
include plugins/collectors/run/local.mk
include plugins/collectors/runtime-config/local.mk
include plugins/collectors/sbom/local.mk
include plugins/collectors/scan/local.mk
include plugins/collectors/test-records/local.mk
include plugins/probes/admission/local.mk
include plugins/probes/filesystem/local.mk
include plugins/probes/kernel/local.mk
include plugins/probes/limits/local.mk
include plugins/probes/neighbours/local.mk
include plugins/probes/network/local.mk
include plugins/probes/privileges/local.mk
include plugins/probes/process/local.mk
include plugins/probes/residue/local.mk
include plugins/probes/secrets/local.mk
include plugins/mappers/gap-map/local.mk
include plugins/mappers/runtime/local.mk
include plugins/mappers/supply-chain/local.mk
include plugins/reporters/cyclonedx/local.mk
include plugins/reporters/html/local.mk
include plugins/reporters/json/local.mk
include plugins/reporters/junit/local.mk
include plugins/reporters/mapping/local.mk
include plugins/reporters/markdown/local.mk
include plugins/reporters/oscal/local.mk
include plugins/reporters/questionnaire/local.mk
include plugins/reporters/request/local.mk
include plugins/reporters/sarif/local.mk
include plugins/reporters/terminal/local.mk
include plugins/reporters/xlsx/local.mk
include schemes/aiuc-1/local.mk
include schemes/cis-docker/local.mk
include schemes/cis-kubernetes/local.mk
include schemes/csa-aicm/local.mk
include schemes/image-supply-chain/local.mk
include schemes/iso-27001/local.mk
include schemes/iso-42001/local.mk
include schemes/k8s-pss/local.mk
include schemes/nist-800-190/local.mk
include schemes/nist-800-53/local.mk
include schemes/owasp-agentic/local.mk
include schemes/owasp-aisvs/local.mk
include schemes/sandbox-boundary/local.mk
include schemes/scheme-file/local.mk
include schemes/slsa-build/local.mk
include schemes/soc2/local.mk
include docs/local.mk
include launchers/local.mk
include tests/sdk/local.mk
include tests/fuzz/local.mk

# The worker opens NAME.so itself.
install-data-hook:
	rm -f "$(DESTDIR)$(plugindir)"/*.la

uninstall-hook:
	for plugin in $(plugin_LTLIBRARIES); do \
		rm -f "$(DESTDIR)$(plugindir)/$$(basename $$plugin .la).so"; \
	done

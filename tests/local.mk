# Both kinds of test speak TAP. A plugin's local.mk lists its own tests and benchmarks.
# RUNTIME_TESTS start clusters, engines and virtual machines. They mostly wait, so they come first.
OWN_TESTS = $(UNIT_TESTS) $(SHELL_TESTS)
TESTS = $(RUNTIME_TESTS) $(OWN_TESTS)
check_PROGRAMS += $(UNIT_TESTS)
SHELL_TESTS += tests/cli/engagement.sh tests/cli/examples.sh tests/cli/faults.sh tests/cli/manuals.sh \
	tests/cli/baseline.sh tests/cli/input.sh tests/cli/property.sh tests/cli/runs.sh
SHELL_TESTS += tests/cli/harness.sh tests/cli/review.sh tests/cli/rounds.sh
BENCHMARKS += tests/bench/review.sh
EXTRA_DIST += tests/bench/review-tree.py
BENCHMARKS += tests/bench/core.sh tests/bench/scaling.sh
SHELL_TESTS += tests/cli/credentials.sh
UNIT_TESTS += tests/unit/config tests/unit/kit tests/unit/withhold
tests_unit_withhold_LDADD = $(KIT) $(CMOCKA_LIBS)
UNIT_TESTS += tests/unit/scanner
tests_unit_scanner_LDADD = $(KIT) $(CMOCKA_LIBS)
tests_unit_config_LDADD = $(KIT) $(CMOCKA_LIBS)
tests_unit_kit_LDADD = $(KIT) $(CMOCKA_LIBS)
UNIT_TESTS += tests/unit/gap-map
tests_unit_gap_map_LDADD = $(plugins_gap_map_la_OBJECTS) $(plugins_gap_map_la_LIBADD) \
	sdk/libassay-test.la $(KIT) $(CMOCKA_LIBS)
EXTRA_tests_unit_gap_map_DEPENDENCIES = plugins/gap-map.la

UNIT_TESTS += tests/unit/glob-index
tests_unit_glob_index_LDADD = plugins/mappers/gap-map/glob-index.lo $(KIT) $(CMOCKA_LIBS)
UNIT_TESTS += tests/unit/vocabulary
tests_unit_vocabulary_LDADD = sdk/libassay-test.la $(KIT) $(CMOCKA_LIBS)

EXTRA_DIST += $(RUNTIME_TESTS) $(SHELL_TESTS) $(BENCHMARKS) tests/cli/plant.py tests/cli/property.py tests/lib tests/run \
	tests/bench/many-files.py tests/stored-runs

SHELL_TESTS += tests/sandboxes/generated.sh
EXTRA_DIST += $(subst $(srcdir)/tests/,tests/,$(wildcard $(srcdir)/tests/sandboxes/*.*))

TEST_EXTENSIONS = .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/auto/tap-driver.sh
# A shell test's status repeats its "not ok" lines. One that dies early is caught by its missing plan.
SH_LOG_DRIVER = $(LOG_DRIVER) --ignore-exit
LOG_COMPILER = bash $(srcdir)/tests/lib/unit.sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export ASSAY_BUILD='$(abs_builddir)' CMOCKA_MESSAGE_OUTPUT=TAP \
	ASSAY_SHARED="$${ASSAY_SHARED:-$(abs_srcdir)/../shared}" \
	LSAN_OPTIONS='suppressions=$(abs_srcdir)/tests/lib/leaks.supp:print_suppressions=0';

bench: all
	@status=0; for benchmark in $(BENCHMARKS); do \
		echo "== $$benchmark"; \
		ASSAY_BUILD='$(abs_builddir)' bash $(srcdir)/$$benchmark || status=1; \
	done; exit $$status
.PHONY: bench

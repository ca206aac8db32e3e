plugin_LTLIBRARIES += plugins/test-records.la
plugins_test_records_la_SOURCES = \
	plugins/collectors/test-records/bench.c \
	plugins/collectors/test-records/junit.c \
	plugins/collectors/test-records/manual.c \
	plugins/collectors/test-records/results.c \
	plugins/collectors/test-records/results.h \
	plugins/collectors/test-records/sarif.c \
	plugins/collectors/test-records/tap.c \
	plugins/collectors/test-records/test-records.c \
	plugins/collectors/test-records/xccdf.c
plugins_test_records_la_LDFLAGS = $(AS_PLUGIN)
plugins_test_records_la_LIBADD = sdk/libassay-table.la $(KIT)
MANUALS += plugins/collectors/test-records/README.md
SHELL_TESTS += tests/plugins/test-records.sh tests/plugins/test-records-audits.sh

plugin_LTLIBRARIES += plugins/run.la
plugins_run_la_SOURCES = \
	plugins/collectors/run/import.c \
	plugins/collectors/run/import.h \
	plugins/collectors/run/run.c \
	plugins/collectors/run/unpack.c \
	plugins/collectors/run/unpack.h
plugins_run_la_LDFLAGS = $(AS_PLUGIN)
plugins_run_la_LIBADD = $(KIT) $(ARCHIVE_LIBS)
MANUALS += plugins/collectors/run/README.md
SHELL_TESTS += tests/plugins/run.sh
BENCHMARKS += tests/bench/merge.sh

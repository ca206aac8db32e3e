plugin_LTLIBRARIES += plugins/nist-800-190.la
plugins_nist_800_190_la_SOURCES = schemes/bundled.h schemes/nist-800-190/nist-800-190.c
plugins_nist_800_190_la_LDFLAGS = $(AS_PLUGIN)
plugins_nist_800_190_la_LIBADD = $(KIT)
MANUALS += schemes/nist-800-190/README.md
nobase_dist_pkgdata_DATA += schemes/nist-800-190/scheme.cfg
SHELL_TESTS += tests/plugins/readiness-examples.sh
BENCHMARKS += tests/bench/example.sh

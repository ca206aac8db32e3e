plugin_LTLIBRARIES += plugins/runtime.la
plugins_runtime_la_SOURCES = \
	plugins/mappers/runtime/configured.c \
	plugins/mappers/runtime/configured.h \
	plugins/mappers/runtime/egress.c \
	plugins/mappers/runtime/egress.h \
	plugins/mappers/runtime/found.c \
	plugins/mappers/runtime/found.h \
	plugins/mappers/runtime/mounts.c \
	plugins/mappers/runtime/mounts.h \
	plugins/mappers/runtime/names.c \
	plugins/mappers/runtime/names.h \
	plugins/mappers/runtime/neighbours.c \
	plugins/mappers/runtime/neighbours.h \
	plugins/mappers/runtime/observed.c \
	plugins/mappers/runtime/observed.h \
	plugins/mappers/runtime/platform.c \
	plugins/mappers/runtime/platform.h \
	plugins/mappers/runtime/privileges.c \
	plugins/mappers/runtime/privileges.h \
	plugins/mappers/runtime/remedies.c \
	plugins/mappers/runtime/remedies.h \
	plugins/mappers/runtime/rule.h \
	plugins/mappers/runtime/rules.c \
	plugins/mappers/runtime/runtime.c \
	plugins/mappers/runtime/sharing.c \
	plugins/mappers/runtime/sharing.h
plugins_runtime_la_LDFLAGS = $(AS_PLUGIN)
plugins_runtime_la_LIBADD = sdk/libassay-sandbox.la sdk/libprobe-checks.la \
	plugins/common/libnet.la $(KIT) $(PSL_LIBS)
MANUALS += plugins/mappers/runtime/README.md
UNIT_TESTS += tests/unit/runtime
tests_unit_runtime_LDADD = $(plugins_runtime_la_OBJECTS) sdk/libassay-test.la \
	$(plugins_runtime_la_LIBADD) $(CMOCKA_LIBS)
EXTRA_tests_unit_runtime_DEPENDENCIES = plugins/runtime.la
SHELL_TESTS += tests/plugins/runtime-neighbours.sh
SHELL_TESTS += tests/plugins/runtime-remedies.sh

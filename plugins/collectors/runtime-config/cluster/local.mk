plugins_collectors_runtime_config_libformats_la_SOURCES += \
	plugins/collectors/runtime-config/cluster/accounts.c \
	plugins/collectors/runtime-config/cluster/admission.c \
	plugins/collectors/runtime-config/cluster/agent-sandbox.c \
	plugins/collectors/runtime-config/cluster/cluster.c \
	plugins/collectors/runtime-config/cluster/cluster.h \
	plugins/collectors/runtime-config/cluster/limits.c \
	plugins/collectors/runtime-config/cluster/parts.h \
	plugins/collectors/runtime-config/cluster/rights.c \
	plugins/collectors/runtime-config/cluster/runtime-class.c \
	plugins/collectors/runtime-config/cluster/storage.c \
	plugins/collectors/runtime-config/cluster/stored.c \
	plugins/collectors/runtime-config/cluster/stored.h \
	plugins/collectors/runtime-config/cluster/workloads.c \
	plugins/collectors/runtime-config/cluster/workloads.h
include plugins/collectors/runtime-config/cluster/network/local.mk
SHELL_TESTS += tests/plugins/cluster.sh
MANUALS += plugins/collectors/runtime-config/cluster/README.md

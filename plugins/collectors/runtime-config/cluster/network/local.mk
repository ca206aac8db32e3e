plugins_collectors_runtime_config_libformats_la_SOURCES += \
	plugins/collectors/runtime-config/cluster/network/admin.c \
	plugins/collectors/runtime-config/cluster/network/calico-selector.c \
	plugins/collectors/runtime-config/cluster/network/calico.c \
	plugins/collectors/runtime-config/cluster/network/cilium.c \
	plugins/collectors/runtime-config/cluster/network/destinations.c \
	plugins/collectors/runtime-config/cluster/network/destinations.h \
	plugins/collectors/runtime-config/cluster/network/enforcers.c \
	plugins/collectors/runtime-config/cluster/network/enforcers.h \
	plugins/collectors/runtime-config/cluster/network/flow.c \
	plugins/collectors/runtime-config/cluster/network/flow.h \
	plugins/collectors/runtime-config/cluster/network/groups.c \
	plugins/collectors/runtime-config/cluster/network/groups.h \
	plugins/collectors/runtime-config/cluster/network/kinds.h \
	plugins/collectors/runtime-config/cluster/network/kubernetes.c \
	plugins/collectors/runtime-config/cluster/network/neighbours.c \
	plugins/collectors/runtime-config/cluster/network/neighbours.h \
	plugins/collectors/runtime-config/cluster/network/network.c \
	plugins/collectors/runtime-config/cluster/network/pairs.c \
	plugins/collectors/runtime-config/cluster/network/pairs.h \
	plugins/collectors/runtime-config/cluster/network/policy.c \
	plugins/collectors/runtime-config/cluster/network/policy.h \
	plugins/collectors/runtime-config/cluster/network/selector.c \
	plugins/collectors/runtime-config/cluster/network/selector.h \
	plugins/collectors/runtime-config/cluster/network/standing.c \
	plugins/collectors/runtime-config/cluster/network/standing.h
SHELL_TESTS += tests/plugins/network-policies.sh
BENCHMARKS += tests/bench/policies.sh
MANUALS += plugins/collectors/runtime-config/cluster/network/README.md

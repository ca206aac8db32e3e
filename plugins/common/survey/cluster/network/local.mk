plugins_common_libsurvey_la_SOURCES += \
	plugins/common/survey/cluster/network/admin.c \
	plugins/common/survey/cluster/network/calico-selector.c \
	plugins/common/survey/cluster/network/calico.c \
	plugins/common/survey/cluster/network/cilium.c \
	plugins/common/survey/cluster/network/destinations.c \
	plugins/common/survey/cluster/network/destinations.h \
	plugins/common/survey/cluster/network/enforcers.c \
	plugins/common/survey/cluster/network/enforcers.h \
	plugins/common/survey/cluster/network/flow.c \
	plugins/common/survey/cluster/network/flow.h \
	plugins/common/survey/cluster/network/groups.c \
	plugins/common/survey/cluster/network/groups.h \
	plugins/common/survey/cluster/network/kinds.h \
	plugins/common/survey/cluster/network/kubernetes.c \
	plugins/common/survey/cluster/network/label-index.c \
	plugins/common/survey/cluster/network/label-index.h \
	plugins/common/survey/cluster/network/neighbours.c \
	plugins/common/survey/cluster/network/neighbours.h \
	plugins/common/survey/cluster/network/network.c \
	plugins/common/survey/cluster/network/pairs.c \
	plugins/common/survey/cluster/network/pairs.h \
	plugins/common/survey/cluster/network/policy.c \
	plugins/common/survey/cluster/network/policy.h \
	plugins/common/survey/cluster/network/selector.c \
	plugins/common/survey/cluster/network/selector.h \
	plugins/common/survey/cluster/network/standing.c \
	plugins/common/survey/cluster/network/standing.h
SHELL_TESTS += tests/plugins/network-policies.sh
BENCHMARKS += tests/bench/policies.sh

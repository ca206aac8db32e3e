plugins_common_libsurvey_la_SOURCES += \
	plugins/common/survey/cluster/accounts.c \
	plugins/common/survey/cluster/admission.c \
	plugins/common/survey/cluster/agent-sandbox.c \
	plugins/common/survey/cluster/cluster.c \
	plugins/common/survey/cluster/cluster.h \
	plugins/common/survey/cluster/limits.c \
	plugins/common/survey/cluster/other-kinds.c \
	plugins/common/survey/cluster/other-kinds.h \
	plugins/common/survey/cluster/parts.h \
	plugins/common/survey/cluster/pod-extract.c \
	plugins/common/survey/cluster/pod-extract.h \
	plugins/common/survey/cluster/pod-fields.c \
	plugins/common/survey/cluster/pod-fields.h \
	plugins/common/survey/cluster/pod-siblings.c \
	plugins/common/survey/cluster/pod-siblings.h \
	plugins/common/survey/cluster/pod.c \
	plugins/common/survey/cluster/rights.c \
	plugins/common/survey/cluster/runtime-class.c \
	plugins/common/survey/cluster/storage.c \
	plugins/common/survey/cluster/stored.c \
	plugins/common/survey/cluster/stored.h \
	plugins/common/survey/cluster/workloads.c \
	plugins/common/survey/cluster/workloads.h
include plugins/common/survey/cluster/network/local.mk
SHELL_TESTS += tests/plugins/cluster.sh

noinst_LTLIBRARIES += plugins/common/libreport.la
plugins_common_libreport_la_SOURCES = \
	plugins/common/report/account.c \
	plugins/common/report/alerts.c \
	plugins/common/report/assessor.c \
	plugins/common/report/baseline.c \
	plugins/common/report/changes.c \
	plugins/common/report/checks.c \
	plugins/common/report/conclusion.c \
	plugins/common/report/findings.c \
	plugins/common/report/findings.h \
	plugins/common/report/front.c \
	plugins/common/report/imports.c \
	plugins/common/report/internal.h \
	plugins/common/report/list.c \
	plugins/common/report/list.h \
	plugins/common/report/maps.c \
	plugins/common/report/markdown.c \
	plugins/common/report/markdown.h \
	plugins/common/report/plan.c \
	plugins/common/report/records.c \
	plugins/common/report/report.c \
	plugins/common/report/report.h \
	plugins/common/report/rows.h \
	plugins/common/report/sandboxes.c \
	plugins/common/report/sandboxes.h \
	plugins/common/report/sections.c \
	plugins/common/report/sections.h \
	plugins/common/report/sources.c \
	plugins/common/report/trace.c \
	plugins/common/report/trace.h \
	plugins/common/report/traits.c \
	plugins/common/report/wording.c \
	plugins/common/report/workloads.c
SHELL_TESTS += \
	tests/plugins/reports.sh \
	tests/plugins/reports-advice.sh \
	tests/plugins/reports-boundary.sh \
	tests/plugins/reports-exchange.sh \
	tests/plugins/reports-html.sh \
	tests/plugins/reports-text.sh
EXTRA_DIST += tests/reports
BENCHMARKS += tests/bench/reports.sh

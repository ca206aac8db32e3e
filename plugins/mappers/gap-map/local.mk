plugin_LTLIBRARIES += plugins/gap-map.la
plugins_gap_map_la_SOURCES = \
	plugins/mappers/gap-map/answers.c \
	plugins/mappers/gap-map/answers.h \
	plugins/mappers/gap-map/brief.c \
	plugins/mappers/gap-map/brief.h \
	plugins/mappers/gap-map/checks.c \
	plugins/mappers/gap-map/checks.h \
	plugins/mappers/gap-map/decisions.c \
	plugins/mappers/gap-map/decisions.h \
	plugins/mappers/gap-map/digests.c \
	plugins/mappers/gap-map/digests.h \
	plugins/mappers/gap-map/documents.c \
	plugins/mappers/gap-map/documents.h \
	plugins/mappers/gap-map/doubt.c \
	plugins/mappers/gap-map/doubt.h \
	plugins/mappers/gap-map/finding.c \
	plugins/mappers/gap-map/finding.h \
	plugins/mappers/gap-map/fixes.c \
	plugins/mappers/gap-map/fixes.h \
	plugins/mappers/gap-map/gap-map.c \
	plugins/mappers/gap-map/glob-index.c \
	plugins/mappers/gap-map/glob-index.h \
	plugins/mappers/gap-map/judgement.c \
	plugins/mappers/gap-map/judgement.h \
	plugins/mappers/gap-map/lint.c \
	plugins/mappers/gap-map/lint.h \
	plugins/mappers/gap-map/names.c \
	plugins/mappers/gap-map/names.h \
	plugins/mappers/gap-map/need-check.c \
	plugins/mappers/gap-map/need-record.c \
	plugins/mappers/gap-map/need-stated.c \
	plugins/mappers/gap-map/need-test.c \
	plugins/mappers/gap-map/need.c \
	plugins/mappers/gap-map/need.h \
	plugins/mappers/gap-map/probed.c \
	plugins/mappers/gap-map/probed.h \
	plugins/mappers/gap-map/relief.c \
	plugins/mappers/gap-map/relief.h \
	plugins/mappers/gap-map/requests.c \
	plugins/mappers/gap-map/requests.h \
	plugins/mappers/gap-map/review.c \
	plugins/mappers/gap-map/review.h \
	plugins/mappers/gap-map/scope.c \
	plugins/mappers/gap-map/scope.h \
	plugins/mappers/gap-map/strength.c \
	plugins/mappers/gap-map/strength.h
plugins_gap_map_la_LDFLAGS = $(AS_PLUGIN)
plugins_gap_map_la_LIBADD = plugins/common/libcustody.la plugins/common/libdeployed.la $(KIT)
MANUALS += plugins/mappers/gap-map/README.md
SHELL_TESTS += tests/plugins/gap-map-custody.sh tests/plugins/gap-map-decisions.sh \
	tests/plugins/gap-map-examples.sh \
	tests/plugins/gap-map-names.sh \
	tests/plugins/gap-map-needs.sh

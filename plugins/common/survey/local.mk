noinst_LTLIBRARIES += plugins/common/libsurvey.la
plugins_common_libsurvey_la_SOURCES = \
	plugins/common/survey/confinement.c \
	plugins/common/survey/confinement.h \
	plugins/common/survey/format.h \
	plugins/common/survey/reader.c \
	plugins/common/survey/reader.h \
	plugins/common/survey/survey.c \
	plugins/common/survey/survey.h \
	plugins/common/survey/unknown-fields.c \
	plugins/common/survey/unknown-fields.h
include plugins/common/survey/cluster/local.mk
SURVEY = plugins/common/libsurvey.la plugins/common/libkube.la plugins/common/libnet.la \
	sdk/libassay-yaml.la sdk/libassay-sandbox.la $(KIT)

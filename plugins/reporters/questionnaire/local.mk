plugin_LTLIBRARIES += plugins/questionnaire.la
plugins_questionnaire_la_SOURCES = \
	plugins/reporters/questionnaire/questionnaire.c
plugins_questionnaire_la_LDFLAGS = $(AS_PLUGIN)
plugins_questionnaire_la_LIBADD = plugins/common/libasks.la plugins/common/libworkbook.la plugins/common/libreport.la $(KIT)
MANUALS += plugins/reporters/questionnaire/README.md

plugin_LTLIBRARIES += plugins/scheme-file.la
plugins_scheme_file_la_SOURCES = \
	schemes/scheme-file/catalogue.c \
	schemes/scheme-file/copy.c \
	schemes/scheme-file/import.c \
	schemes/scheme-file/import.h \
	schemes/scheme-file/library.c \
	schemes/scheme-file/layout.c \
	schemes/scheme-file/layout.h \
	schemes/scheme-file/mapping.c \
	schemes/scheme-file/needs.c \
	schemes/scheme-file/profile.c \
	schemes/scheme-file/questionnaire.c \
	schemes/scheme-file/scheme-file.c
plugins_scheme_file_la_LDFLAGS = $(AS_PLUGIN)
plugins_scheme_file_la_LIBADD = sdk/libassay-table.la sdk/libassay-yaml.la $(KIT)
MANUALS += schemes/scheme-file/README.md
SHELL_TESTS += tests/plugins/scheme-file.sh
SHELL_TESTS += tests/plugins/scheme-file-imports.sh
SHELL_TESTS += tests/plugins/questionnaire.sh

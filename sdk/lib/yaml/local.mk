SDK_ARCHIVES += sdk/libassay-yaml.la
pkginclude_HEADERS += sdk/assay/fields.h sdk/assay/yaml.h
pkgconfig_DATA += sdk/lib/yaml/assay-yaml.pc
sdk_libassay_yaml_la_SOURCES = \
	sdk/lib/yaml/built.c \
	sdk/lib/yaml/chatter.c \
	sdk/lib/yaml/comments.c \
	sdk/lib/yaml/documents.c \
	sdk/lib/yaml/field-table.c \
	sdk/lib/yaml/field.c \
	sdk/lib/yaml/json.c \
	sdk/lib/yaml/places.c \
	sdk/lib/yaml/scalar.c \
	sdk/lib/yaml/syntax.h \
	sdk/lib/yaml/yaml.c
sdk_libassay_yaml_la_LIBADD = $(YAML_LIBS)

plugins_collectors_runtime_config_libformats_la_SOURCES += \
	plugins/collectors/runtime-config/nsjail/kafel.c \
	plugins/collectors/runtime-config/nsjail/kafel.h \
	plugins/collectors/runtime-config/nsjail/nsjail-network.c \
	plugins/collectors/runtime-config/nsjail/nsjail-network.h \
	plugins/collectors/runtime-config/nsjail/nsjail-remedies.c \
	plugins/collectors/runtime-config/nsjail/nsjail.c \
	plugins/collectors/runtime-config/nsjail/protobuf-fields.c \
	plugins/collectors/runtime-config/nsjail/protobuf-fields.h \
	plugins/collectors/runtime-config/nsjail/protobuf-text.c \
	plugins/collectors/runtime-config/nsjail/protobuf-text.h
SHELL_TESTS += tests/plugins/runtime-nsjail.sh
MANUALS += plugins/collectors/runtime-config/nsjail/README.md

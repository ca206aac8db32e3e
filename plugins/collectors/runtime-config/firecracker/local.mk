plugins_collectors_runtime_config_libformats_la_SOURCES += \
	plugins/collectors/runtime-config/firecracker/firecracker-command.c \
	plugins/collectors/runtime-config/firecracker/firecracker-command.h \
	plugins/collectors/runtime-config/firecracker/firecracker.c
SHELL_TESTS += tests/plugins/runtime-firecracker.sh
MANUALS += plugins/collectors/runtime-config/firecracker/README.md

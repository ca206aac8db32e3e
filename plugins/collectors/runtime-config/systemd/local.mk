plugins_collectors_runtime_config_libformats_la_SOURCES += \
	plugins/collectors/runtime-config/systemd/systemd.c \
	plugins/collectors/runtime-config/systemd/unit-drop-ins.c \
	plugins/collectors/runtime-config/systemd/unit-drop-ins.h \
	plugins/collectors/runtime-config/systemd/unit-file.c \
	plugins/collectors/runtime-config/systemd/unit-file.h \
	plugins/collectors/runtime-config/systemd/unit-network.c \
	plugins/collectors/runtime-config/systemd/unit-privileges.c \
	plugins/collectors/runtime-config/systemd/unit-remedies.c \
	plugins/collectors/runtime-config/systemd/unit.c \
	plugins/collectors/runtime-config/systemd/unit.h
SHELL_TESTS += tests/plugins/runtime-systemd.sh
RUNTIME_TESTS += tests/runtimes/systemd.sh
EXTRA_DIST += tests/runtimes/random-units.py
MANUALS += plugins/collectors/runtime-config/systemd/README.md

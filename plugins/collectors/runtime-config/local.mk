noinst_LTLIBRARIES += plugins/collectors/runtime-config/libformats.la
plugins_collectors_runtime_config_libformats_la_SOURCES = \
	plugins/collectors/runtime-config/arguments.c \
	plugins/collectors/runtime-config/arguments.h \
	plugins/collectors/runtime-config/bwrap.c \
	plugins/collectors/runtime-config/capture-time.c \
	plugins/collectors/runtime-config/capture-time.h \
	plugins/collectors/runtime-config/compose-fields.c \
	plugins/collectors/runtime-config/compose-fields.h \
	plugins/collectors/runtime-config/compose-peers.c \
	plugins/collectors/runtime-config/compose-peers.h \
	plugins/collectors/runtime-config/compose-resources.c \
	plugins/collectors/runtime-config/compose-resources.h \
	plugins/collectors/runtime-config/compose.c \
	plugins/collectors/runtime-config/engine-info.c \
	plugins/collectors/runtime-config/engine-info.h \
	plugins/collectors/runtime-config/engine.c \
	plugins/collectors/runtime-config/engine.h \
	plugins/collectors/runtime-config/files.c \
	plugins/collectors/runtime-config/files.h \
	plugins/collectors/runtime-config/formats.c \
	plugins/collectors/runtime-config/formats.h \
	plugins/collectors/runtime-config/held.c \
	plugins/collectors/runtime-config/held.h \
	plugins/collectors/runtime-config/inspect.c \
	plugins/collectors/runtime-config/layers.c \
	plugins/collectors/runtime-config/layers.h \
	plugins/collectors/runtime-config/oci.c \
	plugins/collectors/runtime-config/podman-command.c \
	plugins/collectors/runtime-config/podman-command.h \
	plugins/collectors/runtime-config/syntaxes.c \
	plugins/collectors/runtime-config/syntaxes.h
plugins_collectors_runtime_config_libformats_la_SOURCES += \
	plugins/collectors/runtime-config/agentcore.c \
	plugins/collectors/runtime-config/compose-layers.c \
	plugins/collectors/runtime-config/compose-layers.h \
	plugins/collectors/runtime-config/compose.h \
	plugins/collectors/runtime-config/daytona.c \
	plugins/collectors/runtime-config/destinations.c \
	plugins/collectors/runtime-config/destinations.h \
	plugins/collectors/runtime-config/devcontainer-project.c \
	plugins/collectors/runtime-config/devcontainer-project.h \
	plugins/collectors/runtime-config/devcontainer-remedies.c \
	plugins/collectors/runtime-config/devcontainer.c \
	plugins/collectors/runtime-config/docker-run.c \
	plugins/collectors/runtime-config/docker-run.h \
	plugins/collectors/runtime-config/e2b.c \
	plugins/collectors/runtime-config/hosted.c \
	plugins/collectors/runtime-config/hosted.h \
	plugins/collectors/runtime-config/remedies.h \
	plugins/collectors/runtime-config/openshell.c
nobase_dist_pkgdata_DATA += plugins/collectors/runtime-config/devcontainer-features.json
SHELL_TESTS += tests/plugins/devcontainer.sh tests/plugins/hosted.sh tests/plugins/own-kernel.sh
include plugins/collectors/runtime-config/agents/local.mk
include plugins/collectors/runtime-config/firecracker/local.mk
include plugins/collectors/runtime-config/nsjail/local.mk
include plugins/collectors/runtime-config/systemd/local.mk
SANDBOX_FORMATS = plugins/collectors/runtime-config/libformats.la plugins/common/libtoml.la $(SURVEY)

plugin_LTLIBRARIES += plugins/runtime-config.la
plugins_runtime_config_la_SOURCES = \
	plugins/collectors/runtime-config/joining.c \
	plugins/collectors/runtime-config/keys.c \
	plugins/collectors/runtime-config/keys.h \
	plugins/collectors/runtime-config/recognise.c \
	plugins/collectors/runtime-config/recognise.h \
	plugins/collectors/runtime-config/runtime-config.c
plugins_runtime_config_la_LDFLAGS = $(AS_PLUGIN)
plugins_runtime_config_la_LIBADD = $(SANDBOX_FORMATS)
MANUALS += plugins/collectors/runtime-config/README.md \
	plugins/collectors/runtime-config/cluster/README.md \
	plugins/collectors/runtime-config/cluster/network/README.md
SHELL_TESTS += tests/plugins/runtime-config.sh tests/plugins/yaml.sh
BENCHMARKS += tests/bench/fleet.sh tests/bench/pods.sh
SHELL_TESTS += tests/plugins/runtime-fields.sh
UNIT_TESTS += tests/unit/fields
tests_unit_fields_LDADD = $(SANDBOX_FORMATS) $(CMOCKA_LIBS)
SHELL_TESTS += tests/plugins/runtime-routes.sh
UNIT_TESTS += tests/unit/syntaxes
tests_unit_syntaxes_LDADD = $(SANDBOX_FORMATS) $(CMOCKA_LIBS)

plugins_collectors_runtime_config_libformats_la_SOURCES += \
	plugins/collectors/runtime-config/cluster/cluster.c \
	plugins/collectors/runtime-config/cluster/cluster.h

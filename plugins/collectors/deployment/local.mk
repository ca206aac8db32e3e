plugin_LTLIBRARIES += plugins/deployment.la
plugins_deployment_la_SOURCES = \
	plugins/collectors/deployment/deployment.c \
	plugins/collectors/deployment/engine.c \
	plugins/collectors/deployment/engine.h
plugins_deployment_la_LDFLAGS = $(AS_PLUGIN)
plugins_deployment_la_LIBADD = plugins/common/libworkers.la plugins/common/libdeployed.la \
	plugins/common/libkube.la sdk/libassay-yaml.la $(KIT)
MANUALS += plugins/collectors/deployment/README.md
SHELL_TESTS += tests/plugins/deployment.sh

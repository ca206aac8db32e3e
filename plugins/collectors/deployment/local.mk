noinst_LTLIBRARIES += plugins/collectors/deployment/libworkers.la
plugins_collectors_deployment_libworkers_la_SOURCES = \
	plugins/collectors/deployment/match.c \
	plugins/collectors/deployment/match.h \
	plugins/collectors/deployment/pods.c \
	plugins/collectors/deployment/readers.h \
	plugins/collectors/deployment/workers.c \
	plugins/collectors/deployment/workers.h

plugin_LTLIBRARIES += plugins/deployment.la
plugins_deployment_la_SOURCES = \
	plugins/collectors/deployment/deployment.c \
	plugins/collectors/deployment/engine.c
plugins_deployment_la_LDFLAGS = $(AS_PLUGIN)
plugins_deployment_la_LIBADD = plugins/collectors/deployment/libworkers.la plugins/common/libdeployed.la \
	plugins/common/libkube.la sdk/libassay-yaml.la $(KIT)
MANUALS += plugins/collectors/deployment/README.md
SHELL_TESTS += tests/plugins/deployment.sh

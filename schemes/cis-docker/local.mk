plugin_LTLIBRARIES += plugins/cis-docker.la
plugins_cis_docker_la_SOURCES = schemes/bundled.h schemes/cis-docker/cis-docker.c
plugins_cis_docker_la_LDFLAGS = $(AS_PLUGIN)
plugins_cis_docker_la_LIBADD = $(KIT)
MANUALS += schemes/cis-docker/README.md
nobase_dist_pkgdata_DATA += schemes/cis-docker/scheme.cfg

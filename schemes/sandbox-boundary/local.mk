plugin_LTLIBRARIES += plugins/sandbox-boundary.la
plugins_sandbox_boundary_la_SOURCES = \
	schemes/sandbox-boundary/sandbox-boundary.c
plugins_sandbox_boundary_la_LDFLAGS = $(AS_PLUGIN)
plugins_sandbox_boundary_la_LIBADD = $(KIT)
MANUALS += schemes/sandbox-boundary/README.md
nobase_dist_pkgdata_DATA += schemes/sandbox-boundary/scheme.cfg

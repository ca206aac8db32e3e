plugin_LTLIBRARIES += plugins/html.la
plugins_html_la_SOURCES = \
	plugins/reporters/html/brief.c \
	plugins/reporters/html/brief.h \
	plugins/reporters/html/diagrams.c \
	plugins/reporters/html/diagrams.h \
	plugins/reporters/html/evidence.c \
	plugins/reporters/html/evidence.h \
	plugins/reporters/html/gap-map.c \
	plugins/reporters/html/gap-map.h \
	plugins/reporters/html/html.c \
	plugins/reporters/html/logo.c \
	plugins/reporters/html/logo.h \
	plugins/reporters/html/tables.c \
	plugins/reporters/html/tables.h \
	plugins/reporters/html/targets.c \
	plugins/reporters/html/targets.h \
	plugins/reporters/html/template.c \
	plugins/reporters/html/template.h \
	plugins/reporters/html/view.c \
	plugins/reporters/html/view.h
plugins_html_la_LDFLAGS = $(AS_PLUGIN)
plugins_html_la_LIBADD = plugins/common/libreport.la $(KIT)
MANUALS += plugins/reporters/html/README.md
nobase_dist_pkgdata_DATA += \
	plugins/reporters/html/page/assessor.html \
	plugins/reporters/html/page/boundary.html \
	plugins/reporters/html/page/brief.html \
	plugins/reporters/html/page/cell.html \
	plugins/reporters/html/page/chain.html \
	plugins/reporters/html/page/claim.html \
	plugins/reporters/html/page/conclusion.html \
	plugins/reporters/html/page/digest.html \
	plugins/reporters/html/page/evidence.html \
	plugins/reporters/html/page/facts.html \
	plugins/reporters/html/page/finding.html \
	plugins/reporters/html/page/gap-map.html \
	plugins/reporters/html/page/head.html \
	plugins/reporters/html/page/header.html \
	plugins/reporters/html/page/lead.html \
	plugins/reporters/html/page/link.html \
	plugins/reporters/html/page/links.html \
	plugins/reporters/html/page/need.html \
	plugins/reporters/html/page/page.html \
	plugins/reporters/html/page/plan.html \
	plugins/reporters/html/page/report.css \
	plugins/reporters/html/page/report.js \
	plugins/reporters/html/page/section.html \
	plugins/reporters/html/page/summary.html \
	plugins/reporters/html/page/table.html \
	plugins/reporters/html/page/targets.html

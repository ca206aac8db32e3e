noinst_LTLIBRARIES += plugins/common/libtable.la
plugins_common_libtable_la_SOURCES = \
	plugins/common/table/cells.c \
	plugins/common/table/cells.h \
	plugins/common/table/csv.c \
	plugins/common/table/dates.c \
	plugins/common/table/dates.h \
	plugins/common/table/grid.c \
	plugins/common/table/grid.h \
	plugins/common/table/heading.c \
	plugins/common/table/heading.h \
	plugins/common/table/table.c \
	plugins/common/table/table.h \
	plugins/common/table/workbook.c
plugins_common_libtable_la_LIBADD = $(ARCHIVE_LIBS) $(CSV_LIBS)

UNIT_TESTS += tests/unit/table-dates
tests_unit_table_dates_LDADD = plugins/common/libtable.la plugins/common/libxml.la $(KIT) $(CMOCKA_LIBS)
SHELL_TESTS += tests/plugins/tables.sh

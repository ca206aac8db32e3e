SDK_ARCHIVES += sdk/libassay-table.la
pkginclude_HEADERS += sdk/assay/table.h
pkgconfig_DATA += sdk/lib/table/assay-table.pc
sdk_libassay_table_la_SOURCES = \
	sdk/lib/table/cells.c \
	sdk/lib/table/cells.h \
	sdk/lib/table/csv.c \
	sdk/lib/table/dates.c \
	sdk/lib/table/dates.h \
	sdk/lib/table/grid.c \
	sdk/lib/table/grid.h \
	sdk/lib/table/heading.c \
	sdk/lib/table/heading.h \
	sdk/lib/table/sheets.h \
	sdk/lib/table/table.c \
	sdk/lib/table/words.h \
	sdk/lib/table/workbook.c
sdk_libassay_table_la_LIBADD = sdk/libxml.la $(ARCHIVE_LIBS) $(CSV_LIBS)

UNIT_TESTS += tests/unit/table-dates
tests_unit_table_dates_LDADD = sdk/libassay-table.la $(KIT) $(CMOCKA_LIBS)
SHELL_TESTS += tests/plugins/tables.sh

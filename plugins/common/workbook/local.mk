noinst_LTLIBRARIES += plugins/common/libworkbook.la
plugins_common_libworkbook_la_SOURCES = \
	plugins/common/workbook/book.c \
	plugins/common/workbook/sheet.c \
	plugins/common/workbook/sheet.h
plugins_common_libworkbook_la_LIBADD = $(XLSX_LIBS)

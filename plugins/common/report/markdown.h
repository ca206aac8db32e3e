/* Text that stays text in Markdown, as GitHub and OSCAL read it. */
#ifndef REPORT_MARKDOWN_H
#define REPORT_MARKDOWN_H

#include <glib.h>

/* Appends one line of text, which is safe at the start of a block and in a table's cell. */
void report_markdown(GString *page, const char *text);

/* The same, as code if the text allows that. */
void report_markdown_literal(GString *page, const char *text);

#endif

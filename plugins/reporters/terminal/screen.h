/* Text laid out for a terminal: wrapped, indented and coloured. */
#ifndef TERMINAL_SCREEN_H
#define TERMINAL_SCREEN_H

#include <glib.h>
#include <stdbool.h>

struct screen {
	GString *text;
	bool colour;
	bool wraps; /* if not, a paragraph is one line, in which a search finds any phrase */
	int width;
	int column; /* of the next character */
	int indent; /* of this paragraph's later lines */
};

/* Starts a paragraph at one column, whose later lines start at another. */
void screen_begin(struct screen *screen, int first, int later);

/* Adds words to it. style is a report's tone, "strong", "faint" or NULL. A word is never broken, so
 * that paths and digests can be copied. */
void screen_words(struct screen *screen, const char *style, const char *words);

void screen_end(struct screen *screen);

/* A whole paragraph. */
void screen_paragraph(struct screen *screen, int indent, const char *style, const char *words);

#endif

/* All that the program says on standard error, and what it knows of the terminal. */
#ifndef CORE_CONSOLE_H
#define CORE_CONSOLE_H

#include <assay/json.h>

/* Control characters in a message are spelled out, since messages quote evidence. */
void console_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
void console_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);
void console_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* One line on standard output, made printable in the same way. */
void console_print(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Rewrites the status line, on a terminal only. NULL clears it. */
void console_status(const char *text);

/* A new {"colour", "columns"} for standard output. Only a terminal has columns. */
json_t *console_describe(void);

#endif

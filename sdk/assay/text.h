/* Errors, and text that comes from outside. Returned strings are the caller's, for g_free. */
#ifndef ASSAY_TEXT_H
#define ASSAY_TEXT_H

#include <glib.h>
#include <stdbool.h>

#define ASSAY_ERROR g_quark_from_static_string("assay")

/* Sets *error and returns false. */
bool assay_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Puts a prefix before the message that *error already holds, and returns false. */
bool assay_fail_within(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Read bytes that are not UTF-8 as Windows-1252, as spreadsheets write them. */
#define ASSAY_TEXT_LEGACY 0x1U

/* Turns a saved file into UTF-8 with LF line ends and no byte order mark. UTF-16 is converted.
 * A NUL or a broken sequence is an error that gives name and the line. */
char *assay_text_decode(const char *bytes, size_t length, const char *name, unsigned flags,
			GError **error);

/* Makes any bytes valid UTF-8, reversibly: a stray byte or NUL becomes \xNN, and so does a
 * backslash that would itself read as such an escape. A length of -1 means up to the NUL. */
char *assay_text_escape(const char *bytes, gssize length);
char *assay_text_unescape(const char *text);

/* Spells out control and text-direction characters, so that none acts on a terminal or page.
 * Line feeds are kept only when asked. */
char *assay_text_printable(const char *text, bool keep_lines);

/* The name in the NULL-terminated list that takes the fewest edits to reach; NULL if empty. */
const char *assay_text_nearest(const char *word, const char *const *names);

/* "a, b or c", with the given word before the last. */
char *assay_text_join(const char *const *words, const char *conjunction);

/* Whether the whole text matches a glob of *, ? and [...], in which * also matches a slash. */
bool assay_text_matches(const char *glob, const char *text);

/* Whether text can be a step, subject or type name: ASCII letters, digits, ".", "_" and "-". */
bool assay_text_is_name(const char *text);

#endif

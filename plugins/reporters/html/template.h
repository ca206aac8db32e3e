/* A small relative of Mustache, of which Debian 12 has no C library.
 *
 *   {{name}}             a string or integer, always escaped for HTML; {{.}} is the value itself
 *   {{~name}}            the same, but each SHA-256 digest in it goes through page/digest.html
 *   {{#name}}..{{/name}} once for each item of an array, or once within any other value that is set
 *   {{?name}}..{{/name}} once if the value is set and is not false, zero or empty
 *   {{^name}}..{{/name}} once if it is not
 *   {{>name}}            the file page/name.html, with the same value
 *   {{=name}}            a string as it is: for the plugin's own files, never for evidence
 *   {{! comment}}
 *
 * A name is looked for only in the current value. Unlike in Mustache, a missing field is never
 * taken from an enclosing value, where a need could borrow the status of its finding. A file's
 * indentation is dropped.
 */
#ifndef HTML_TEMPLATE_H
#define HTML_TEMPLATE_H

#include <assay/kit.h>

/* One of the files in page/, for g_free. */
char *template_file(const assay_step *step, const char *name, GError **error);

/* Appends page/name.html, filled in from value. */
bool template_render(const assay_step *step, const char *name, const json_t *value, GString *page,
		     GError **error);

#endif

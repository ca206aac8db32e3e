/* Tells a failed download from data. A proxy or a broken link can give either with status 200, and
 * neither shows that an image does not match its digests. */
#ifndef COMMON_HTTP_BODY_H
#define COMMON_HTTP_BODY_H

#include <glib.h>
#include <stdbool.h>

/* opening is the body's start, and type its Content-Type or NULL. length is its length, or -1 if
 * that is not yet known; size is what it should be, or 0. */
bool http_body_is_web_page(const char *opening, const char *type, gint64 length, gint64 size);

/* Whether a whole body is not a JSON object at all, or only the start of one. */
bool http_body_is_unfinished_json(const GByteArray *body);

#endif

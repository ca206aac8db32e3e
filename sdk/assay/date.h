/* Dates and durations. Times are seconds since 1970 in UTC. */
#ifndef ASSAY_DATE_H
#define ASSAY_DATE_H

#include <glib.h>
#include <stdbool.h>

#define ASSAY_DAY ((gint64)86400)

/* Reads YYYY-MM-DD, or an RFC 3339 time; one without a zone is taken as UTC. NULL is refused. */
bool assay_time_parse(const char *text, gint64 *seconds);

/* Whether text is exactly YYYY-MM-DD and that day exists. Such dates sort as strings. */
bool assay_date_valid(const char *text);

/* YYYY-MM-DD, and YYYY-MM-DDThh:mm:ssZ. For g_free; NULL outside the years 1 to 9999. */
char *assay_date_format(gint64 seconds);
char *assay_time_format(gint64 seconds);

/* Reads a whole number and a unit: s, m, h, d, w or y (365 days). */
bool assay_duration_parse(const char *text, gint64 *seconds);

#endif

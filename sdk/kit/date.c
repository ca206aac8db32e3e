#include <assay/date.h>

#include <string.h>

static bool
starts_like_date(const char *text)
{
	for (const char *shape = "0000-00-00"; *shape; shape++, text++)
		if (*shape == '0' ? !g_ascii_isdigit(*text) : *text != '-')
			return false;
	return true;
}

bool
assay_time_parse(const char *text, gint64 *seconds)
{
	if (text == NULL || !starts_like_date(text))
		return false;

	g_autofree char *full = g_strconcat(text, text[10] ? "" : "T00:00:00", NULL);
	g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
	g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(full, utc);

	if (moment == NULL)
		return false;
	*seconds = g_date_time_to_unix(moment);
	return true;
}

bool
assay_date_valid(const char *text)
{
	gint64 seconds;

	return assay_time_parse(text, &seconds) && text[10] == '\0';
}

static char *
format_as(gint64 seconds, const char *format)
{
	g_autoptr(GDateTime) moment = g_date_time_new_from_unix_utc(seconds);

	return moment ? g_date_time_format(moment, format) : NULL;
}

char *
assay_date_format(gint64 seconds)
{
	return format_as(seconds, "%Y-%m-%d");
}

char *
assay_time_format(gint64 seconds)
{
	return format_as(seconds, "%Y-%m-%dT%H:%M:%SZ");
}

bool
assay_duration_parse(const char *text, gint64 *seconds)
{
	static const char units[] = "smhdwy";
	static const gint64 lengths[] = { 1, 60, 3600, ASSAY_DAY, 7 * ASSAY_DAY, 365 * ASSAY_DAY };
	char *end;

	if (text == NULL || !g_ascii_isdigit(*text))
		return false;

	guint64 count = g_ascii_strtoull(text, &end, 10);
	const char *unit = *end ? strchr(units, *end) : NULL;

	if (unit == NULL || end[1] != '\0' ||
	    count > (guint64)(ASSAY_DAY * 365 * 1000 / lengths[unit - units]))
		return false;
	*seconds = (gint64)count * lengths[unit - units];
	return true;
}

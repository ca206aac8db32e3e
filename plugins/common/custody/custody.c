#include "custody.h"

#include <string.h>

#define DEFAULT_VALIDITY (365 * ASSAY_DAY)

/* One record under examination. */
struct item {
	const assay_step *step;
	const json_t *record;
	const json_t *custody;
	struct custody_weight weight;
};

G_GNUC_PRINTF(4, 5)
static void
note(struct item *item, enum custody_flaw flaw, const char *remedy, const char *format, ...)
{
	va_list arguments;

	if (flaw <= item->weight.flaw)
		return;
	g_free(item->weight.reason);
	va_start(arguments, format);
	item->weight.reason = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	item->weight.flaw = flaw;
	item->weight.remedy = remedy;
}

const char *
custody_stated(const json_t *custody, const char *key)
{
	const char *text = assay_json_string_or(custody, key, "");

	return text[strspn(text, " \t\n")] ? text : NULL;
}

/* Where the record and its custody both give a date, the earlier counts. */
static bool
date_of(const struct item *item, gint64 *day)
{
	const char *dates[] = { assay_json_string(item->custody, "date"),
				assay_json_string(assay_record_data(item->record), "date") };
	gint64 seconds;

	*day = G_MAXINT64;
	for (size_t i = 0; i < G_N_ELEMENTS(dates); i++)
		if (assay_time_parse(dates[i], &seconds))
			*day = MIN(*day, seconds - seconds % ASSAY_DAY);
	return *day != G_MAXINT64;
}

static void
weigh_statement(struct item *item)
{
	const char *missing[4] = { NULL };
	size_t count = 0;
	gint64 day;

	for (const char *const *key = ASSAY_LIST("owner", "revision"); *key; key++)
		if (custody_stated(item->custody, *key) == NULL)
			missing[count++] = *key;
	if (!date_of(item, &day))
		missing[count++] = "date";
	if (count == 0)
		return;

	g_autofree char *list = assay_text_join(missing, "or");

	note(item, CUSTODY_UNSTATED, "State the owner, revision and date of %s in its \"source\".",
	     "lacks its custody: no %s is stated", list);
}

static void
weigh_age(struct item *item)
{
	const json_t *own = json_object_get(assay_record_data(item->record), "date");
	gint64 validity = DEFAULT_VALIDITY;
	gint64 today = 0;
	gint64 own_validity;
	gint64 collected;
	gint64 latest;
	gint64 day;

	if (own != NULL && !assay_time_parse(json_string_value(own), &day))
		note(item, CUSTODY_MISDATED, "Date %s as YYYY-MM-DD.",
		     "has a date that cannot be read");

	/* Nothing is newer than the run that collected it. */
	bool has_date = date_of(item, &day);

	if (assay_time_parse(assay_json_string(item->custody, "collected"), &collected))
		day = MIN(day, collected);

	/* A capture may be newer than anything in it, but nothing shows that it is. */
	bool guessed =
		!has_date &&
		assay_time_parse(assay_json_string(item->custody, CUSTODY_LATEST), &latest) &&
		latest < day;

	if (guessed)
		day = latest - latest % ASSAY_DAY;
	if (day == G_MAXINT64)
		return;
	assay_duration_parse(assay_json_string(item->custody, "valid_for"), &validity);
	if (assay_duration_parse(assay_json_string(assay_record_data(item->record), "valid_for"),
				 &own_validity))
		validity = MIN(validity, own_validity);
	assay_time_parse(assay_json_string(item->step->context, "date"), &today);

	g_autofree char *dated = assay_date_format(day);

	item->weight.expires = assay_date_format(day + validity);

	/* A day's grace, for time zones. */
	if (guessed && day + validity < today)
		note(item, CUSTODY_STALE,
		     "Supply a current version of %s, and give its \"date\" in the step's "
		     "\"source\".",
		     "has no date, and shows nothing later than %s", dated);
	else if (!guessed && day > today + ASSAY_DAY)
		note(item, CUSTODY_MISDATED, "Correct the date of %s.",
		     "is dated %s, after the day of this review", dated);
	else if (day + validity < today)
		note(item, CUSTODY_STALE, "Supply a current version of %s.",
		     "is dated %s and was valid until %s", dated, item->weight.expires);
}

static void
weigh_likeness(struct item *item)
{
	const char *scope = assay_json_string_at(item->step->engagement, "/scope/environment");
	const char *environment = custody_stated(item->custody, "environment");
	const char *sanitised = assay_json_string(item->custody, "sanitised");

	if (sanitised != NULL)
		note(item, CUSTODY_UNREPRESENTATIVE, "Supply the original of %s.",
		     "is sanitised (%s)", sanitised);
	if (scope != NULL && environment != NULL && g_ascii_strcasecmp(scope, environment) != 0)
		note(item, CUSTODY_UNREPRESENTATIVE, "Supply %s from the environment in scope.",
		     "comes from %s, and the scope is %s", environment, scope);
}

struct custody_weight
custody_weigh(const assay_step *step, const json_t *record, const json_t *custody)
{
	struct item item = { step, record, custody };

	weigh_age(&item);
	if (assay_json_is(record, "type", "document") ||
	    assay_json_is(record, "type", "test.result"))
		weigh_statement(&item);
	weigh_likeness(&item);
	return item.weight;
}

void
custody_weight_clear(struct custody_weight *weight)
{
	g_free(weight->reason);
	g_free(weight->expires);
}

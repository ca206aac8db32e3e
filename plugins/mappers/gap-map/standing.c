#include "standing.h"

#include "digests.h"

#include <common/custody/custody.h>

#include <string.h>

#define MAX_DEPTH 32

/* One record under examination. */
struct item {
	struct subject *subject;
	struct review *review;
	const json_t *record;
	const json_t *custody;
	const char *source;
	struct standing standing;
};

void
standing_lower(struct standing *standing, enum status best, const char *why, const char *remedy)
{
	if (best >= standing->best)
		return;
	standing->best = best;
	standing->why = why;
	standing->remedy = remedy;
}

void
standing_merge(struct standing *standing, const struct standing *other)
{
	if (other->best < standing->best)
		standing->owner = other->owner;
	standing_lower(standing, other->best, other->why, other->remedy);
	if (other->expires && (!standing->expires || strcmp(other->expires, standing->expires) < 0))
		standing->expires = other->expires;
	if (standing->refresh_when == NULL)
		standing->refresh_when = other->refresh_when;
	standing->on_image |= other->on_image;
}

static const json_t *
input_of(const struct review *review, const json_t *record)
{
	return json_object_get(
		review->inputs,
		assay_json_string_or(json_object_get(record, "source"), "input", ""));
}

const char *
standing_source(const struct review *review, const json_t *record)
{
	return assay_json_string_or(input_of(review, record), "path",
				    assay_json_string(record, "step"));
}

const char *
standing_place(struct review *review, const json_t *record)
{
	gint64 line;

	if (assay_json_integer(json_object_get(record, "source"), "line", &line))
		return review_format(review, "%s:%" G_GINT64_FORMAT,
				     standing_source(review, record), line);
	if (json_object_get(record, "source"))
		return standing_source(review, record);
	return review_format(review, "step \"%s\"", assay_json_string(record, "step"));
}

/* reason follows the source's name; remedy is a format that takes it. */
static void
lower(struct item *item, enum status best, const char *reason, const char *remedy)
{
	if (best < item->standing.best)
		standing_lower(&item->standing, best,
			       review_format(item->review, "%s %s.", item->source, reason),
			       review_format(item->review, remedy, item->source));
}

/* As lower, and keeps the source's first such reason for the reports' list of sources. */
static void
lower_as_stale(struct item *item, const char *why, const char *remedy)
{
	const struct subject *subject = item->subject;
	const char *input = assay_json_is(item->record, "type", "input")
				    ? assay_record_id(item->record)
				    : assay_json_string_at(item->record, "/source/input");

	lower(item, EVIDENCE_GAP, review_format(item->review, "is stale: it %s", why), remedy);
	if (input == NULL)
		return;

	const char *key = review_format(item->review, "%s %u", input, subject->index);

	if (json_object_get(item->review->stale, key) == NULL)
		json_object_set_new(item->review->stale, key,
				    json_pack("{s:s,s:s*,s:s+}", "input", input, "subject",
					      subject->named ? subject->name : NULL, "why", "it ",
					      why));
}

void
standing_emit_stale(const struct review *review)
{
	const char *key;
	json_t *data;

	json_object_foreach (review->stale, key, data)
		assay_emit(review->step, "stale", json_incref(data), NULL, 0);
}

static void
weigh_digests(struct item *item)
{
	const json_t *holders[] = { item->custody, assay_record_data(item->record) };
	bool test = assay_json_is(item->record, "type", "test.result");
	bool tied = false;

	for (size_t i = 0; i < G_N_ELEMENTS(holders); i++) {
		const json_t *digests = json_object_get(holders[i], "applies_to");

		if (digests == NULL || (json_is_array(digests) && json_array_size(digests) == 0))
			continue;

		const char *mismatch =
			digests_mismatch(item->subject, digests, holders[i] != item->custody);

		tied = true;
		if (mismatch != NULL)
			lower_as_stale(item, mismatch,
				       test ? "Retest: run the tests in %s again on the deployed "
					      "image and "
					      "the current configuration."
					    : "Renew %s for the deployed image and the current "
					      "configuration.");
		else if (item->subject->deployed.unidentified &&
			 digests_name_an_image(item->subject, digests))
			lower(item, DOCUMENTED,
			      review_format(item->review,
					    "may not be about %s, which runs and gives no digest",
					    item->subject->deployed.unidentified),
			      "Show that every worker runs the image that %s is about.");
	}
	item->standing.on_image = tied || test;
	if (test && !tied && item->subject->deployed.exists)
		lower(item, DOCUMENTED, "is tied to no digest, so it may be about another image",
		      "Give the digest that %s was run against as \"applies_to\".");
}

static void
weigh_custody(struct item *item)
{
	g_auto(custody_weight_t) weight =
		custody_weigh(item->review->step, item->record, item->custody);

	item->standing.expires = review_keep(item->review, weight.expires);
	if (weight.flaw == CUSTODY_STALE)
		lower_as_stale(item, weight.reason, weight.remedy);
	else if (weight.flaw != CUSTODY_SOUND)
		lower(item, weight.flaw == CUSTODY_UNLIKE ? DOCUMENTED : EVIDENCE_GAP,
		      weight.reason, weight.remedy);
}

static struct standing
own_standing(struct subject *subject, const json_t *record)
{
	struct review *review = subject->review;
	const json_t *input = input_of(review, record);
	struct item item = {
		.subject = subject,
		.review = review,
		.record = record,
		.custody =
			json_object_get(input ? input : review_step_of(review, record), "custody"),
		.source = standing_source(review, record),
		.standing = { .best = DEMONSTRATED },
	};

	if (assay_json_is(record, "type", "input")) {
		item.custody = assay_json_at(record, "/data/custody");
		item.source = assay_json_string(assay_record_data(record), "path");
	}
	item.standing.owner = review_keep(review, custody_stated(item.custody, "owner"));
	item.standing.refresh_when =
		review_keep(review, custody_stated(item.custody, "refresh_when"));
	if (!assay_record_covers(record, subject->name))
		lower(&item, EVIDENCE_GAP, "is about another subject",
		      "Supply the like of %s for this subject.");
	weigh_digests(&item);
	weigh_custody(&item);

	/* Here, so that it also holds for whatever is derived from such a record. */
	if (assay_json_is(record, "type", "document") ||
	    (assay_json_is(record, "type", "check") &&
	     assay_json_is(assay_record_data(record), "basis", "stated")))
		standing_lower(&item.standing, DOCUMENTED, NULL, NULL);
	return item.standing;
}

static struct standing standing_at(struct subject *subject, const json_t *record, int depth);

static const struct standing *
cited_standing(struct subject *subject, const char *id, int depth)
{
	struct standing *standing = g_hash_table_lookup(subject->standings, id);

	if (standing != NULL)
		return standing;

	/* This stays if the record is missing, and is what a record that cites itself finds. */
	standing = g_new(struct standing, 1);
	*standing = (struct standing){ INCONCLUSIVE,
				       "It rests on a record that cannot be traced to a source.",
				       "Have the plugin that gave the check cite its evidence." };
	g_hash_table_insert(subject->standings, g_strdup(id), standing);

	json_auto_t *record =
		depth < MAX_DEPTH ? assay_record_fetch(subject->review->step, id) : NULL;

	if (record != NULL)
		*standing = standing_at(subject, record, depth + 1);
	return standing;
}

static struct standing
standing_at(struct subject *subject, const json_t *record, int depth)
{
	struct standing standing = own_standing(subject, record);

	assay_json_each (id, assay_json_at(record, "/data/evidence"))
		if (json_is_string(id))
			standing_merge(&standing,
				       cited_standing(subject, json_string_value(id), depth));
	return standing;
}

struct standing
standing_of(struct subject *subject, const json_t *record)
{
	if (subject->standings == NULL)
		subject->standings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	return standing_at(subject, record, 0);
}

#include "strength.h"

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
	struct strength strength;
};

void
strength_lower(struct strength *strength, enum status at_best, const char *why, const char *remedy)
{
	if (at_best >= strength->at_best)
		return;
	strength->at_best = at_best;
	strength->why = why;
	strength->remedy = remedy;
}

void
strength_merge(struct strength *strength, const struct strength *other)
{
	if (other->at_best < strength->at_best)
		strength->owner = other->owner;
	strength_lower(strength, other->at_best, other->why, other->remedy);
	if (other->expires && (!strength->expires || strcmp(other->expires, strength->expires) < 0))
		strength->expires = other->expires;
	if (strength->refresh_when == NULL)
		strength->refresh_when = other->refresh_when;
	strength->on_image |= other->on_image;
}

static guint
hash_strength(const void *pointer)
{
	const struct strength *strength = pointer;

	return g_direct_hash(strength->why) + 31 * g_direct_hash(strength->owner) +
	       7 * g_direct_hash(strength->expires) + g_direct_hash(strength->refresh_when);
}

static gboolean
same_strength(const void *one, const void *other)
{
	const struct strength *a = one;
	const struct strength *b = other;

	return a->at_best == b->at_best && a->why == b->why && a->remedy == b->remedy &&
	       a->owner == b->owner && a->expires == b->expires &&
	       a->refresh_when == b->refresh_when && a->on_image == b->on_image;
}

const struct strength *
strength_keep(struct review *review, const struct strength *strength)
{
	if (review->strengths == NULL)
		review->strengths =
			g_hash_table_new_full(hash_strength, same_strength, g_free, NULL);

	struct strength *kept = g_hash_table_lookup(review->strengths, strength);

	if (kept == NULL) {
		kept = g_memdup2(strength, sizeof *strength);
		g_hash_table_add(review->strengths, kept);
	}
	return kept;
}

/* reason follows the source's name; remedy is a format that takes it. */
static void
lower(struct item *item, enum status at_best, const char *reason, const char *remedy)
{
	if (at_best < item->strength.at_best)
		strength_lower(&item->strength, at_best,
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
strength_emit_stale(const struct review *review)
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
					    "may not apply to %s, which is running but reports no "
					    "image digest",
					    item->subject->deployed.unidentified),
			      "Show that every worker runs the image that %s is about.");
	}
	item->strength.on_image = tied || test;
	if (test && !tied && item->subject->deployed.exists)
		lower(item, DOCUMENTED, "names no image digest, so it may be about another image",
		      "Give the digest that %s was run against as \"applies_to\".");
}

/* A launch may show the image on which an observation was made. */
static void
weigh_images(struct item *item)
{
	const struct deployed *deployed = &item->subject->deployed;

	if (!assay_json_is(item->record, "type", "probe.observation") ||
	    json_object_size(deployed->running) == 0)
		return;
	assay_json_each (image, assay_json_at(item->record, "/data/images")) {
		const char *digest = json_string_value(image) ?: "";
		json_auto_t *running = deployed_running_as(deployed, digest);

		item->strength.on_image = true;
		if (json_object_size(running) == 0)
			lower_as_stale(item,
				       review_format(item->review,
						     "ran on %.19s, which is not a deployed image",
						     digest),
				       "Run %s again, in a sandbox with the deployed image.");
	}
}

static void
weigh_custody(struct item *item)
{
	g_auto(custody_weight_t) weight =
		custody_weigh(item->review->step, item->record, item->custody);

	item->strength.expires = review_keep(item->review, weight.expires);
	if (weight.flaw == CUSTODY_STALE)
		lower_as_stale(item, weight.reason, weight.remedy);
	else if (weight.flaw != CUSTODY_SOUND)
		lower(item, weight.flaw == CUSTODY_UNREPRESENTATIVE ? DOCUMENTED : EVIDENCE_GAP,
		      weight.reason, weight.remedy);
}

/* It may read only those fields of a record that brief.c lists. */
static struct strength
own_strength(struct subject *subject, const json_t *record)
{
	struct review *review = subject->review;
	const json_t *input = review_input_of(review, record);
	struct item item = {
		.subject = subject,
		.review = review,
		.record = record,
		.custody =
			json_object_get(input ? input : review_step_of(review, record), "custody"),
		.source = review_source_of(review, record),
		.strength = { .at_best = DEMONSTRATED },
	};

	if (assay_json_is(record, "type", "input")) {
		item.custody = assay_json_at(record, "/data/custody");
		item.source = assay_json_string(assay_record_data(record), "path");
	}
	item.strength.owner = review_keep(review, custody_stated(item.custody, "owner"));
	item.strength.refresh_when =
		review_keep(review, custody_stated(item.custody, "refresh_when"));
	if (!assay_record_covers(record, subject->name))
		lower(&item, EVIDENCE_GAP, "is about another subject",
		      "Supply the equivalent of %s for this subject.");
	weigh_digests(&item);
	weigh_images(&item);
	weigh_custody(&item);

	if (assay_json_is(record, "type", "test.result") &&
	    assay_json_is(assay_record_data(record), "basis", "stated"))
		lower(&item, DOCUMENTED, "records tests that were done by hand",
		      "Automate the tests in %s.");

	/* Here, so that it also holds for whatever is derived from such a record. */
	if (assay_json_is(record, "type", "document") ||
	    (assay_json_is(record, "type", "check") &&
	     assay_json_is(assay_record_data(record), "basis", "stated")))
		strength_lower(&item.strength, DOCUMENTED, NULL, NULL);
	return item.strength;
}

static const struct strength *cited_strength(struct subject *subject, const char *id, int depth);

static struct strength
weigh_tree(struct subject *subject, const json_t *record, int depth)
{
	struct strength strength = own_strength(subject, record);

	assay_json_each (id, assay_json_at(record, "/data/evidence"))
		if (json_is_string(id))
			strength_merge(&strength,
				       cited_strength(subject, json_string_value(id), depth));
	return strength;
}

static struct strength
weigh_brief(struct subject *subject, const struct brief *brief, int depth)
{
	struct brief_common *common = brief->common;

	if (common->subject != subject) {
		struct strength own = own_strength(subject, common->record);

		common->strength = strength_keep(subject->review, &own);
		common->subject = subject;
	}

	struct strength strength = *common->strength;

	brief_each_id (id, brief->evidence)
		strength_merge(&strength, cited_strength(subject, id, depth));
	return strength;
}

static const struct strength *
cited_strength(struct subject *subject, const char *id, int depth)
{
	static const struct strength untraced = {
		INCONCLUSIVE,
		"It relies on a record that cannot be traced to a source.",
		"Have the plugin that gave the check cite its evidence.",
	};
	struct review *review = subject->review;
	const struct strength *known = g_hash_table_lookup(subject->cited, id);

	if (known != NULL)
		return known;

	char *key = g_string_chunk_insert(review->strings, id);
	g_auto(brief_t) brief = { NULL };

	/* This stays if the record is missing, and is what a record that cites itself finds. */
	g_hash_table_insert(subject->cited, key, (void *)&untraced);
	if (depth >= MAX_DEPTH || !brief_fetch(review, id, &brief))
		return &untraced;

	json_auto_t *input = assay_json_is(brief.common->record, "type", "input")
				     ? brief_parse(review, &brief)
				     : NULL;
	struct strength strength = input ? weigh_tree(subject, input, depth + 1)
					 : weigh_brief(subject, &brief, depth + 1);

	known = strength_keep(review, &strength);
	g_hash_table_insert(subject->cited, key, (void *)known);
	return known;
}

struct strength
strength_of(struct subject *subject, const json_t *record)
{
	return weigh_tree(subject, record, 0);
}

struct strength
strength_of_brief(struct subject *subject, const struct brief *brief)
{
	return weigh_brief(subject, brief, 0);
}

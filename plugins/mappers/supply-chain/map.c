#include "map.h"

#include "builds.h"

#include <common/custody/custody.h>

#include <string.h>

/* Past these, a link or a node would repeat what the checks hold. */
#define MAX_EVIDENCE 100
#define MAX_LABELS 3

static const char *const nodes[] = { "inputs",	  "recipe",   "build", "digest",
				     "signature", "approval", "tag",   "workers" };

/* A link shows the worst result of its check, or of its breaker if that fails. The first two links
 * share a check, whose results inputs.c deals out. */
static const struct {
	const char *check;
	const char *missing;
	const char *breaker;
} links[LINK_COUNT] = {
	[LINK_INPUTS] = { "image.inputs-verified",
			  "No recipe was supplied, so the build's inputs are not known" },
	[LINK_RECIPE] = { "image.inputs-verified",
			  "No recipe was supplied to compare with the image's history" },
	[LINK_BUILD] = { "image.provenance-bound", "No provenance was supplied", "image.intact" },
	[LINK_DIGEST] = { "image.signed", "No signature was supplied" },
	[LINK_SIGNATURE] = { "image.change-approved", "No change log was supplied" },
	[LINK_APPROVAL] = { "image.deployed-is-reviewed",
			    "Nothing shows that the image in use was reviewed",
			    "image.served-is-reviewed" },
	[LINK_TAG] = { "image.pinned", "No record of the workers was supplied" },
};

static int
rank(const struct answer *answer)
{
	bool stated = answer->state == PROVED && answer->basis == ASSAY_STATED;

	return 2 * (int)answer->state - stated;
}

/* Whether a digest is that of a file that was read, such as a configuration. */
static bool
is_file(const struct review *review, const char *digest)
{
	const char *id;
	json_t *input;

	json_object_foreach (review->inputs, id, input)
		if (assay_json_is(input, "sha256", digest + strlen("sha256:")))
			return image_find(review, digest, NULL) == NULL;
	return false;
}

static bool
applies_elsewhere(const struct review *review, const json_t *custody)
{
	json_auto_t *images = json_array();

	assay_json_each (item, json_object_get(custody, "applies_to")) {
		g_autofree char *digest = assay_digest_normal(json_string_value(item));

		if (digest != NULL && !is_file(review, digest))
			assay_json_append(images, digest);
	}
	if (json_array_size(images) == 0)
		return false;
	builds_each (build, review)
		if (build_coverage(review, build, images) < COVERS_COPY)
			return true;
	return false;
}

/* The gap map weighs the custody of what a check cites, but never sees the links. */
static void
weigh_evidence(const struct review *review, struct answer *answer)
{
	assay_json_each (id, answer->evidence) {
		if (answer->state != PROVED)
			return;

		json_auto_t *record = assay_record_fetch(review->step, json_string_value(id));
		const json_t *custody = review_custody(review, record);
		g_auto(custody_weight_t) weight = custody_weigh(review->step, record, custody);
		const char *reason = applies_elsewhere(review, custody)
					     ? "is stale: it applies to another digest"
					     : weight.reason;

		if (reason != NULL)
			answer_set(answer, UNPROVED, "%s, but %s %s", answer->detail,
				   review_source(review, record), reason);
	}
}

static void
keep_worst(struct answer *worst, const struct answer *answer)
{
	if (worst->detail == NULL || rank(answer) < rank(worst)) {
		answer_clear(worst);
		answer_set(worst, answer->state, "%s", answer->detail);
		worst->basis = answer->basis;
	}
	if (rank(answer) == rank(worst) && json_array_size(worst->evidence) < MAX_EVIDENCE)
		answer_cite_all(worst, answer->evidence);
}

static void
note(struct review *review, enum link link, const char *check, const char *target,
     const struct answer *answer)
{
	struct answer *worst = &review->links[link].worst;
	g_auto(answer_t) weighed = { .basis = answer->basis,
				     .evidence = json_incref(answer->evidence) };

	if (review->links[link].checks == NULL)
		review->links[link].checks = json_array();
	assay_json_append_once(review->links[link].checks, check);

	/* A result that is not about a digest needs its target to be understood. */
	if (target != NULL && !g_str_has_prefix(target, "sha256:"))
		answer_set(&weighed, answer->state, "%s (%s)", answer->detail, target);
	else
		answer_set(&weighed, answer->state, "%s", answer->detail);
	if (worst->detail == NULL || worst->state == PROVED)
		weigh_evidence(review, &weighed);
	keep_worst(worst, &weighed);
}

void
map_note(struct review *review, enum link link, const struct answer *answer)
{
	note(review, link, links[link].check, NULL, answer);
}

void
map_take(struct review *review, const char *check, const char *target, const struct answer *answer)
{
	for (enum link link = LINK_BUILD; link < LINK_COUNT; link++)
		if (strcmp(links[link].check, check) == 0 ||
		    (answer_fails(answer) && g_strcmp0(links[link].breaker, check) == 0))
			note(review, link, check, target, answer);
}

void
map_label(struct review *review, const char *node, const char *label)
{
	if (label != NULL)
		json_object_set_new(assay_json_ensure(review->labels, node, json_object), label,
				    json_true());
}

static char *
label_of(const struct review *review, const char *node)
{
	json_t *labels = json_object_get(review->labels, node);
	GString *text = g_string_new(NULL);
	size_t count = 0;
	const char *label;
	json_t *unused;

	json_object_foreach (labels, label, unused)
		if (count++ < MAX_LABELS)
			g_string_append_printf(text, "%s%s", count > 1 ? ", " : "", label);
	if (count > MAX_LABELS)
		g_string_append_printf(text, " and %zu more", count - MAX_LABELS);
	return g_string_free(text, count == 0);
}

/* Likewise the doubt that a failed step or an unexamined part casts. */
static bool
rests_on_doubt(const struct review *review, enum link link)
{
	for (const struct assay_check *check = review->checks; check->name; check++)
		for (const char *const *type = check->rests_on; *type; type++)
			if (strcmp(links[link].check, check->name) == 0 &&
			    review_doubts(review, *type))
				return true;
	return false;
}

static const char *
status_of(const struct answer *answer)
{
	static const char *const statuses[] = {
		[BROKEN] = "contradicted", [LACKING] = "missing",  [FORGEABLE] = "claimed",
		[UNSEEN] = "missing",	   [UNPROVED] = "claimed", [PROVED] = "verified",
	};

	return statuses[rank(answer) == 2 * PROVED - 1 ? UNPROVED : answer->state];
}

void
map_emit(struct review *review)
{
	for (enum link link = 0; link < LINK_COUNT; link++) {
		struct answer *answer = &review->links[link].worst;
		json_t *checks = json_pack("[s]", links[link].check);
		g_autofree char *from = label_of(review, nodes[link]);
		g_autofree char *to = label_of(review, nodes[link + 1]);
		json_t *data = json_pack("{s:s,s:s}", "from", nodes[link], "to", nodes[link + 1]);

		assay_json_each (check, review->links[link].checks)
			assay_json_append_once(checks, json_string_value(check));
		if (!assay_json_holds(review->links[link].checks, links[link].check) &&
		    (answer->detail == NULL || !answer_fails(answer)))
			answer_set(answer, UNSEEN, "%s", links[link].missing);
		if (answer->state == PROVED && rests_on_doubt(review, link))
			answer_set(answer, UNPROVED,
				   "%s, but some of the evidence could not be examined",
				   answer->detail);
		if (answer->state == PROVED && answer->basis == ASSAY_STATED)
			answer_set(answer, PROVED,
				   "%s. This relies on a statement that assay cannot test",
				   answer->detail);
		assay_json_set(data, "status", status_of(answer));
		assay_json_set(data, "detail", answer->detail);
		assay_json_set(data, "from_label", from);
		assay_json_set(data, "to_label", to);
		json_object_set_new(data, "checks", checks);
		json_object_set_new(data, "evidence",
				    answer->evidence ? json_incref(answer->evidence)
						     : json_array());
		assay_emit(review->step, "chain.link", data, NULL, 0);
	}
}

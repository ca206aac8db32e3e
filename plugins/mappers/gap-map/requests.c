#include "requests.h"

#include "fixes.h"

#include <string.h>

/* In one request. The findings give the rest. */
#define MAX_ALTERNATIVES 3

/* Among requests that unblock equally many findings, the earlier kind comes first. */
static const struct kind {
	const char *name;
	const char *revisit_when;
} kinds[] = {
	{ "change", "The change is deployed, and fresh evidence shows it." },
	{ "decision", "The decision is recorded." },
	{ "evidence", "The evidence is supplied." },
	{ "opinion", "The opinion is supplied." },
};

static const struct kind *
kind_of(const json_t *request)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (assay_json_is(request, "kind", kinds[i].name))
			return &kinds[i];
	return &kinds[2];
}

/* Findings are made one by one, so a repeat can only be of the last. */
static void
add_finding(json_t *findings, const char *finding)
{
	const json_t *last = json_array_get(findings, json_array_size(findings) - 1);

	if (g_strcmp0(json_string_value(last), finding) != 0)
		assay_json_append(findings, finding);
}

void
requests_note_need(struct judgement *judgement, const json_t *need)
{
	const char *kind = assay_need_kind(need);
	const char *name = assay_json_string(need, kind);

	if (name == NULL)
		return;
	if (g_str_equal(kind, "document") || g_str_equal(kind, "opinion"))
		name = review_normal_name(judgement->subject->review, name);
	assay_json_each (ask, judgement->requests) {
		json_object_set_new(ask, "need", assay_json_format("%s:%s", kind, name));
		assay_json_set(ask, "need_what", assay_json_string(need, "what"));
	}
}

void
requests_add(json_t *plan, const struct judgement *judgement, const char *finding,
	     const char *owner)
{
	assay_json_each (ask, judgement->requests) {
		json_t *request =
			assay_json_ensure(plan, assay_json_string(ask, "key"), json_object);

		if (json_object_size(request) == 0) {
			assay_json_copy(request, ask, "what");
			assay_json_set(request, "kind", kind_of(ask)->name);
			assay_json_set(request, "revisit_when",
				       assay_json_string_or(ask, "revisit_when",
							    kind_of(ask)->revisit_when));
		}
		if (json_object_get(request, "owner") == NULL)
			assay_json_set(request, "owner", assay_json_string_or(ask, "owner", owner));

		add_finding(assay_json_ensure(request, "blocks", json_array), finding);

		if (assay_json_string(ask, "need") != NULL) {
			json_t *needs = assay_json_ensure(request, "needs", json_object);
			const char *need = assay_json_string(ask, "need");

			if (*assay_json_string_or(needs, need, "") == '\0')
				assay_json_set(needs, need,
					       assay_json_string_or(ask, "need_what", ""));
		}

		json_t *evidence = assay_json_ensure(request, "evidence", json_array);

		fixes_merge(request, ask);
		assay_json_each (id, json_object_get(ask, "evidence"))
			if (json_array_size(evidence) < 4 * MAX_CITATIONS)
				assay_json_append_once(evidence, json_string_value(id));
		if (assay_json_string(ask, "instead") != NULL)
			add_finding(assay_json_ensure(
					    assay_json_ensure(request, "instead", json_object),
					    assay_json_string(ask, "instead"), json_array),
				    finding);
		if (judgement->subject->named)
			assay_json_append_once(assay_json_ensure(request, "subjects", json_array),
					       judgement->subject->name);
	}
}

static int
by_what_they_unblock(const void *one, const void *other)
{
	const json_t *a = *(const json_t *const *)one;
	const json_t *b = *(const json_t *const *)other;
	size_t a_blocks = json_array_size(json_object_get(a, "blocks"));
	size_t b_blocks = json_array_size(json_object_get(b, "blocks"));

	/* A control that fails is corrected before more evidence is gathered. */
	if ((kind_of(a) == kinds) != (kind_of(b) == kinds))
		return kind_of(a) == kinds ? -1 : 1;
	if (a_blocks != b_blocks)
		return a_blocks > b_blocks ? -1 : 1;
	return (int)(kind_of(a) - kind_of(b));
}

/* "instead" maps each other way to the findings that it would serve. */
static void
word_alternatives(json_t *request)
{
	g_autoptr(GString) what = g_string_new(assay_json_string(request, "what"));
	size_t count = 0;
	const char *way;
	json_t *findings;

	json_object_foreach (json_object_get(request, "instead"), way, findings) {
		g_autofree char *list = assay_json_join(findings, ", ");

		if (json_equal(findings, json_object_get(request, "blocks")))
			g_string_append_printf(what, " Or: %s", way);
		else if (json_array_size(findings) <= MAX_ALTERNATIVES &&
			 count++ < MAX_ALTERNATIVES)
			g_string_append_printf(what, " Or, for %s: %s", list, way);
	}
	assay_json_set(request, "what", what->str);
	json_object_del(request, "instead");
}

void
requests_emit(json_t *plan, struct review *review)
{
	g_autoptr(GPtrArray) ordered = g_ptr_array_new();
	const char *key;
	json_t *request;

	json_object_foreach (plan, key, request) {
		g_autofree char *digest = assay_sha256(key, strlen(key));

		json_object_set_new(request, "key",
				    assay_json_format("%s:%.8s", kind_of(request)->name, digest));
		if (json_object_get(request, "owner") == NULL)
			assay_json_set(request, "owner",
				       assay_json_string_or(review->step->engagement, "owner",
							    "The sandbox's owner"));
		word_alternatives(request);
		fixes_finish(request);
		g_ptr_array_add(ordered, request);
	}
	g_ptr_array_sort(ordered, by_what_they_unblock); /* stable */
	for (guint i = 0; i < ordered->len; i++)
		assay_emit(review->step, "request", json_incref(ordered->pdata[i]), NULL, 0);
}

#include "lint.h"

#include "decisions.h"
#include "documents.h"

#include <string.h>

static bool
share_a_subject(const struct review *review, const json_t *one, const json_t *other)
{
	review_each_subject (subject, review, one)
		if (assay_record_covers(other, subject->name))
			return true;
	return false;
}

static bool
add_once(struct review *review, json_t *index, const char *name, json_t *record, GError **error)
{
	json_t *earlier = assay_json_ensure(index, name, json_array);

	assay_json_each (other, earlier)
		if (share_a_subject(review, record, other))
			return assay_fail(error,
					  "%s: duplicate id: the %s %s is already given by %s; "
					  "rename or remove one",
					  review_place_of(review, record),
					  assay_json_string(record, "type"), name,
					  review_place_of(review, other));
	json_array_append(earlier, record);
	return true;
}

json_t *
lint_requirements(struct review *review, GError **error)
{
	json_auto_t *schemes = json_object();
	json_auto_t *requirements = json_object();

	assay_records_each (record, review->step, "scheme")
		if (!add_once(review, schemes, assay_json_string(assay_record_data(record), "id"),
			      record, error))
			return NULL;
	assay_records_each (record, review->step, "requirement") {
		const json_t *data = assay_record_data(record);
		g_autofree char *name = g_strconcat(assay_json_string(data, "scheme"), "/",
						    assay_json_string(data, "id"), NULL);

		if (!add_once(review, requirements, name, record, error))
			return NULL;
	}
	return json_incref(requirements);
}

/* A scheme step that failed, or that has no check function, keeps its requirements to itself. */
static bool
all_schemes_are_known(const struct review *review)
{
	json_auto_t *heard = json_object();
	const char *id;
	json_t *step;

	assay_records_each (record, review->step, "scheme")
		json_object_set_new(heard, assay_json_string(record, "step"), json_true());
	json_object_foreach (review->steps, id, step)
		if (assay_json_is(assay_record_data(step), "kind", "scheme") &&
		    !(json_object_get(heard, id) &&
		      assay_json_true(assay_record_data(step), "complete")))
			return false;
	return json_object_size(heard) > 0;
}

static const char *
nearest_key(const json_t *object, const char *word)
{
	return json_object_size(object) ? assay_json_nearest_key(object, word) : "none";
}

bool
lint_decisions(struct review *review, json_t *requirements, GError **error)
{
	if (!all_schemes_are_known(review))
		return true;
	assay_records_each (record, review->step, "decision") {
		const char *name =
			assay_json_string_or(assay_record_data(record), "requirement", "");
		json_auto_t *named = decisions_requirements(requirements, name);

		if (json_array_size(named) > 0)
			continue;
		if (assay_step_checking(review->step))
			return assay_fail(error,
					  "%s: there is no requirement \"%s\" to decide about; the "
					  "nearest is \"%s\"",
					  review_place_of(review, record), name,
					  nearest_key(requirements, name));
		assay_unexamined(review->step, (const char *const[]){ NULL },
				 review_format(review, "the decision about %s in %s", name,
					       review_place_of(review, record)),
				 "no scheme of this engagement has that requirement");
	}
	return true;
}

/* One register may serve several engagements, so a pattern about another scheme is no mistake. */
static bool
is_mistaken(const struct review *review, const char *pattern, const json_t *schemes)
{
	size_t scheme_length = strcspn(pattern, "/");

	return !documents_pattern_is_used(review, pattern) &&
	       (pattern[scheme_length] == '\0' ||
		json_object_getn(schemes, pattern, scheme_length));
}

/* Returns a new "unexamined" record. */
static json_t *
report_pattern(struct review *review, const json_t *record, const char *pattern,
	       json_t *requirements)
{
	const char *what = review_format(review, "what %s says of \"%s\"",
					 review_place_of(review, record), pattern);
	const char *why =
		review_format(review, "its \"covers\" names no requirement; the nearest is \"%s\"",
			      nearest_key(requirements, pattern));
	json_t *data = json_pack("{s:s,s:s,s:[]}", "what", what, "why", why, "affects");
	const char *id = assay_emit(review->step, "unexamined", json_incref(data), NULL, 0);

	assay_step_warn(review->step, "%s: %s", review_place_of(review, record), why);
	return json_pack("{s:s*,s:o}", "id", id, "data", data);
}

void
lint_covers(struct review *review, json_t *requirements)
{
	json_auto_t *schemes = json_object();
	const char *name;
	json_t *unused;

	if (!all_schemes_are_known(review))
		return;
	json_object_foreach (requirements, name, unused)
		json_object_setn_new(schemes, name, strcspn(name, "/"), json_true());
	assay_json_each (record, review->documents) {
		json_auto_t *cause = NULL;

		assay_json_each (item, assay_json_at(record, "/data/covers")) {
			const char *pattern = json_string_value(item);

			if (pattern == NULL || !is_mistaken(review, pattern, schemes))
				continue;
			json_decref(cause);
			cause = report_pattern(review, record, pattern, requirements);
		}
		if (cause != NULL)
			documents_note_unused(review, record, cause);
	}
}

/* People add words to a kind, as in "access-control-policy", more often than they mistype it. */
static const char *
nearest_kind(json_t *needed, const char *kind)
{
	g_auto(GStrv) words = g_strsplit(kind, "-", -1);
	json_auto_t *closest = json_object();
	size_t most = 0;
	const char *name;
	json_t *unused;

	json_object_foreach (needed, name, unused) {
		g_auto(GStrv) own = g_strsplit(name, "-", -1);
		size_t shared = 0;

		for (char **word = own; *word; word++)
			shared += g_strv_contains((const char *const *)words, *word) ? strlen(*word)
										     : 0;
		if (shared > most)
			json_object_clear(closest);
		if (shared >= most)
			json_object_set_new(closest, name, json_true());
		most = MAX(most, shared);
	}
	return assay_json_nearest_key(closest, kind);
}

void
lint_kinds(struct review *review, json_t *requirements)
{
	json_auto_t *needs = json_array();
	json_auto_t *needed = json_object();
	json_auto_t *warned = json_object();
	const char *name;
	json_t *records;

	if (json_array_size(review->documents) == 0 || !all_schemes_are_known(review))
		return;
	json_object_foreach (requirements, name, records)
		assay_json_each (record, records)
			review_flatten_needs(assay_json_at(record, "/data/needs"), needs);
	assay_json_each (need, needs)
		if (assay_json_string(need, "document") != NULL)
			json_object_set_new(
				needed,
				review_normal_name(review, assay_json_string(need, "document")),
				json_true());
	assay_json_each (record, review->documents) {
		const char *kind = review_normal_name(
			review, assay_json_string_or(assay_record_data(record), "kind", ""));

		if (g_str_equal(kind, "opinion") || json_object_get(needed, kind) ||
		    json_object_get(warned, kind))
			continue;
		json_object_set_new(warned, kind, json_true());
		assay_step_warn(
			review->step,
			"%s: no requirement needs a document of kind \"%s\", so it meets nothing%s",
			review_place_of(review, record), kind,
			json_object_size(needed)
				? review_format(review,
						"; the nearest kind that is needed is \"%s\"",
						nearest_kind(needed, kind))
				: "");
	}
}

void
lint_targets(struct review *review)
{
	assay_records_each (record, review->step, "decision")
		assay_json_each (target, assay_json_at(record, "/data/targets")) {
			json_auto_t *globs = json_pack("[O]", target);
			bool found = false;

			review_each_subject (subject, review, record)
				found = found || checks_have_target(subject, globs);
			if (!found)
				assay_step_warn(review->step,
						"%s: the decision about %s names \"%s\", which "
						"matches no target or workload; a glob must match "
						"the whole name, as \"NAMESPACE/*\" does",
						review_place_of(review, record),
						assay_json_string_or(assay_record_data(record),
								     "requirement", ""),
						json_string_value(target) ?: "");
		}
}

void
lint_checks(struct review *review, json_t *requirements)
{
	json_t *offered = json_object_get(review->step->context, "offered_checks");
	json_auto_t *needs = json_array();
	json_auto_t *needed = json_object();
	json_auto_t *to_add = json_object();
	const char *name;
	json_t *value;

	if (offered == NULL)
		return;
	json_object_foreach (requirements, name, value)
		review_flatten_needs(assay_json_at(value, "/0/data/needs"), needs);
	assay_json_each (need, needs)
		if (assay_json_string(need, "check") != NULL)
			json_object_set_new(needed, assay_json_string(need, "check"), json_true());
	json_object_foreach (needed, name, value) {
		const char *plugin = assay_json_string(offered, name);

		if (json_object_get(review->declared, name) != NULL)
			continue;
		if (plugin != NULL)
			assay_json_append(assay_json_ensure(to_add, plugin, json_array), name);
		else
			assay_step_warn(
				review->step,
				"no installed plugin declares the check %s; the nearest is %s",
				name, nearest_key(offered, name));
	}
	json_object_foreach (to_add, name, value) {
		g_autofree char *checks = assay_json_join(value, ", ");

		assay_step_warn(review->step, "no listed plugin gives %s; add the plugin \"%s\"",
				checks, name);
	}
}

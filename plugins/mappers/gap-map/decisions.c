#include "decisions.h"

#include "scope.h"

#include <common/custody/custody.h>

#include <string.h>

static const char *
field(const json_t *record, const char *key)
{
	return assay_json_string(assay_record_data(record), key);
}

static bool
is_kind(const json_t *record, const char *kind)
{
	return g_strcmp0(field(record, "kind"), kind) == 0;
}

/* A decision that relieves a finding counts only with its author and reason. */
static bool
is_signed(const json_t *record)
{
	return custody_stated(assay_record_data(record), "by") &&
	       custody_stated(assay_record_data(record), "reason");
}

const char *
decisions_date(const struct review *review, const json_t *decision)
{
	const json_t *source =
		review_input_of(review, decision) ?: review_step_of(review, decision);

	return field(decision, "date") ?: assay_json_string_at(source, "/custody/date");
}

/* It has a day's grace, for time zones, as other evidence has. */
static bool
is_still_to_come(const struct review *review, const json_t *record)
{
	gint64 today = 0;
	gint64 time;

	assay_time_parse(assay_json_string(review->step->context, "date"), &today);
	return assay_time_parse(decisions_date(review, record), &time) &&
	       time >= today + 2 * ASSAY_DAY;
}

static const json_t *
targets_of(const json_t *record)
{
	return json_object_get(assay_record_data(record), "targets");
}

json_t *
decisions_requirements(json_t *requirements, const char *pattern)
{
	json_t *names = json_array();
	const char *name;
	json_t *unused;

	if (json_object_get(requirements, pattern) != NULL)
		assay_json_append(names, pattern);
	else if (strpbrk(pattern, "*?[") != NULL)
		json_object_foreach (requirements, name, unused)
			if (assay_text_matches(pattern, name))
				assay_json_append(names, name);
	return names;
}

void
decisions_load(struct review *review, json_t *requirements)
{
	assay_records_each (record, review->step, "decision") {
		const char *pattern = field(record, "requirement") ?: "";
		json_auto_t *names = decisions_requirements(requirements, pattern);

		/* A dispute is logged even if its scheme is missing. */
		if (json_array_size(names) == 0)
			assay_json_append(names, pattern);
		review_each_subject (subject, review, record)
			assay_json_each (name, names)
				json_array_append(assay_json_ensure(subject->decisions,
								    json_string_value(name),
								    json_array),
						  record);
	}
}

/* Whether a resolution is about all the targets that a dispute is. */
static bool
is_as_wide(const json_t *resolution, const json_t *dispute)
{
	if (targets_of(resolution) == NULL)
		return true;
	assay_json_each (target, targets_of(dispute))
		if (!assay_json_holds(targets_of(resolution), json_string_value(target) ?: ""))
			return false;
	return json_array_size(targets_of(dispute)) > 0;
}

/* Whether one decision in a list settles another. Dates say which of the two is the later; without
 * them, the order of writing does. */
static bool
settles(const json_t *decisions, size_t later, size_t earlier)
{
	const json_t *resolution = json_array_get(decisions, later);
	const json_t *dispute = json_array_get(decisions, earlier);

	if (!is_kind(resolution, "resolved") || !is_kind(dispute, "disputed"))
		return false;

	const char *raised = field(dispute, "date");
	const char *settled = field(resolution, "date");
	int order = raised && settled ? strcmp(settled, raised) : 0;

	return is_signed(resolution) && is_as_wide(resolution, dispute) &&
	       (order > 0 || (order == 0 && later > earlier));
}

static const json_t *
resolution_of(const struct review *review, const json_t *decisions, size_t dispute)
{
	assay_json_each (record, decisions)
		if (settles(decisions, record_index, dispute) && !is_still_to_come(review, record))
			return record;
	return NULL;
}

static void
add_to(json_t **list, json_t *record)
{
	if (*list == NULL)
		*list = json_array();
	json_array_append(*list, record);
}

struct decisions_in_force
decisions_in_force(const struct subject *subject, const char *finding)
{
	const json_t *decisions = json_object_get(subject->decisions, finding);
	const char *today = assay_json_string(subject->review->step->context, "date");
	struct decisions_in_force decided = { finding };

	assay_json_each (record, decisions) {
		const char *until = field(record, "until");
		bool in_date = assay_date_valid(until) && strcmp(until, today) >= 0;

		if (is_kind(record, "deficient"))
			decided.deficient = record;
		else if (is_kind(record, "disputed") &&
			 !resolution_of(subject->review, decisions, record_index))
			decided.disputed = record;
		else if (is_kind(record, "disputed") || !is_signed(record))
			continue;
		else if (is_still_to_come(subject->review, record))
			decided.early = record;
		else if (until != NULL && !in_date && !is_kind(record, "resolved"))
			decided.lapsed = record;
		else if (is_kind(record, "not-applicable") && targets_of(record) == NULL)
			decided.not_applicable = record;
		else if (is_kind(record, "not-applicable"))
			add_to(&decided.excluded, record);
		else if (is_kind(record, "verified") &&
			 custody_stated(assay_record_data(record), "method"))
			add_to(&decided.verified, record);
		else if (is_kind(record, "accepted") && in_date)
			add_to(&decided.accepted, record);
		else if (is_kind(record, "deferred") && in_date)
			add_to(&decided.deferred, record);
	}
	return decided;
}

void
decisions_clear(struct decisions_in_force *decided)
{
	json_decref(decided->excluded);
	json_decref(decided->verified);
	json_decref(decided->accepted);
	json_decref(decided->deferred);
}

const json_t *
decisions_covering(const json_t *decisions, const struct target_names *target)
{
	for (size_t i = json_array_size(decisions); i-- > 0;) {
		const json_t *record = json_array_get(decisions, i);
		const json_t *globs = targets_of(record);

		if (globs == NULL || (target != NULL && scope_lists(globs, target)))
			return record;
	}
	return NULL;
}

void
decisions_note(json_t *applied, const json_t *decision, const struct target_names *target)
{
	json_t *note = assay_json_ensure(applied, assay_record_id(decision), json_object);
	json_t *covers = assay_json_ensure(note, "covers", json_object);

	json_object_set(note, "record", (json_t *)decision);
	if (target != NULL && *target->workload != '\0')
		json_object_set_new(covers, target->workload, json_true());
}

json_t *
decisions_describe(const json_t *note)
{
	json_t *description = json_object();
	const char *workload;
	json_t *unused;

	for (const char *const *key =
		     ASSAY_LIST("kind", "by", "reason", "until", "method", "targets");
	     *key; key++)
		assay_json_copy(description, assay_json_at(note, "/record/data"), *key);
	json_object_foreach (json_object_get(note, "covers"), workload, unused)
		assay_json_append(assay_json_ensure(description, "covers", json_array), workload);
	return description;
}

const char *
decisions_quote(struct review *review, const json_t *decision)
{
	const json_t *data = assay_record_data(decision);
	const char *reason = assay_json_string_or(data, "reason", "no reason is given");

	return review_format(review, "%s: %s%s",
			     assay_json_string_or(data, "by", "someone unnamed"), reason,
			     g_str_has_suffix(reason, ".") ? "" : ".");
}

/* The failure stays in sight, since the decision may have been taken without knowing of it. */
void
decisions_log_failure(struct review *review, const char *finding, const json_t *decision,
		      const char *failure, const json_t *evidence)
{
	bool verified = is_kind(decision, "verified");

	assay_emit(review->step, "disagreement",
		   json_pack("{s:s,s:s,s:o,s:s*,s:O,s:[s]}", "kind",
			     verified ? "verified-failure" : "not-applicable-failure",
			     "requirement", finding, "what",
			     assay_json_format("%s by %s Yet the evidence shows a failure: %s",
					       verified ? "Verified" : "Ruled not applicable",
					       decisions_quote(review, decision), failure),
			     "by", field(decision, "by"), "evidence", evidence, "counterevidence",
			     assay_record_id(decision)),
		   NULL, 0);
}

static void
log_dispute(struct review *review, const char *finding, const json_t *dispute,
	    const json_t *resolution)
{
	json_t *entry = json_pack("{s:s,s:s,s:s*,s:b,s:[s],s:[s*]}", "kind", "dispute",
				  "requirement", finding, "by", field(dispute, "by"), "resolved",
				  resolution != NULL, "evidence", assay_record_id(dispute),
				  "counterevidence", assay_record_id(resolution));

	json_object_set_new(
		entry, "what",
		assay_json_format("Disputed by %s%s%s", decisions_quote(review, dispute),
				  resolution ? " Resolved by " : "",
				  resolution ? decisions_quote(review, resolution) : ""));
	assay_emit(review->step, "disagreement", entry, NULL, 0);
}

/* disputes maps each to [finding, dispute, resolution] or, while it is open for any subject, to
 * [finding, dispute]. idle maps each resolution's id to its record, or to null once it settles one.
 */
static void
pair_disputes(const struct review *review, const char *finding, const json_t *list,
	      json_t *disputes, json_t *idle)
{
	assay_json_each (record, list) {
		if (is_kind(record, "resolved") && !is_still_to_come(review, record) &&
		    !json_object_get(idle, assay_record_id(record)))
			json_object_set(idle, assay_record_id(record), record);
		if (!is_kind(record, "disputed"))
			continue;

		const json_t *resolution = resolution_of(review, list, record_index);
		g_autofree char *key = g_strjoin(" ", assay_record_id(record), finding, NULL);

		if (resolution != NULL)
			json_object_set_new(idle, assay_record_id(resolution), json_null());
		if (resolution == NULL || json_object_get(disputes, key) == NULL)
			json_object_set_new(disputes, key,
					    json_pack("[s,O,O*]", finding, record, resolution));
	}
}

void
decisions_log_disputes(struct review *review)
{
	json_auto_t *disputes = json_object();
	json_auto_t *idle = json_object();
	const char *key;
	json_t *value;

	review_each_subject (subject, review, NULL)
		json_object_foreach (subject->decisions, key, value)
			pair_disputes(review, key, value, disputes, idle);
	json_object_foreach (disputes, key, value)
		log_dispute(review, json_string_value(json_array_get(value, 0)),
			    json_array_get(value, 1), json_array_get(value, 2));
	json_object_foreach (idle, key, value)
		if (!json_is_null(value))
			assay_step_warn(review->step,
					"%s: %s is marked \"resolved\", but no earlier dispute "
					"about it is open, so this changes nothing; to say that "
					"you saw a gap closed, use \"verified\"",
					review_place_of(review, value),
					field(value, "requirement"));
}

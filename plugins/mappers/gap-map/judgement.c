#include "judgement.h"

#include <assay/writer.h>

struct judgement *
judgement_new(struct subject *subject)
{
	struct judgement *judgement = g_rc_box_new(struct judgement);

	*judgement =
		(struct judgement){ .subject = subject,
				    .status = EVIDENCE_GAP,
				    .evidence = json_array(),
				    .counterevidence = json_array(),
				    .requests = json_array(),
				    .open = g_array_new(FALSE, FALSE, sizeof(struct open_result)),
				    .strength = { .at_best = DEMONSTRATED } };
	return judgement;
}

struct judgement *
judgement_copy(const struct judgement *judgement)
{
	struct judgement *copy = g_rc_box_dup(sizeof *judgement, (struct judgement *)judgement);

	copy->evidence = json_copy(judgement->evidence);
	copy->counterevidence = json_copy(judgement->counterevidence);
	copy->requests = json_copy(judgement->requests);
	copy->branches = json_copy(judgement->branches);
	copy->failing = json_copy(judgement->failing);
	copy->applied = json_copy(judgement->applied);
	copy->open = g_array_copy(judgement->open);
	return copy;
}

struct judgement *
judgement_ref(struct judgement *judgement)
{
	return g_rc_box_acquire(judgement);
}

static void
clear(void *pointer)
{
	struct judgement *judgement = pointer;

	json_decref(judgement->evidence);
	json_decref(judgement->counterevidence);
	json_decref(judgement->requests);
	json_decref(judgement->branches);
	json_decref(judgement->failing);
	json_decref(judgement->applied);
	g_array_unref(judgement->open);
}

void
judgement_unref(struct judgement *judgement)
{
	g_rc_box_release_full(judgement, clear);
}

/* Plugins' declarations and messages come with and without a full stop. */
static char *G_GNUC_PRINTF(1, 0) sentence(const char *format, va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);

	return g_strconcat(text, g_str_has_suffix(text, ".") ? "" : ".", NULL);
}

void
judgement_set(struct judgement *judgement, enum status status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *detail = sentence(format, arguments);
	va_end(arguments);
	judgement->status = status;
	judgement->detail = review_keep(judgement->subject->review, detail);
}

json_t *
judgement_request(struct judgement *judgement, const char *kind, const char *format, ...)
{
	json_t *ask = json_pack("{s:s}", "kind", kind);
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *what = sentence(format, arguments);
	va_end(arguments);
	assay_json_set(ask, "what", what);
	assay_json_set(ask, "key", what);
	json_array_append_new(judgement->requests, ask);
	return ask;
}

void
judgement_request_for(struct judgement *judgement, const json_t *need, const char *description)
{
	const char *what = assay_json_string(need, "what");
	const char *kind = judgement->status == EXTERNAL_OPINION ? "opinion" : "evidence";
	json_t *ask =
		what ? judgement_request(judgement, kind, "Supply %s (%s).", what, description)
		     : judgement_request(judgement, kind, "Supply %s.", description);

	/* Two schemes may have their own words for one thing. */
	assay_json_set(ask, "key", description);
}

void
judgement_meet(struct judgement *judgement, const struct strength *strength, const char *reason)
{
	judgement->strength = *strength;
	if (strength->why == NULL) {
		judgement_set(judgement, strength->at_best, "%s", reason);
		judgement->unreviewed = strength->at_best == DOCUMENTED;
	} else if (strength->at_best == DOCUMENTED) {
		judgement_set(judgement, DOCUMENTED, "%s %s", reason, strength->why);
		judgement->unreviewed = true;
	} else {
		judgement_set(judgement, strength->at_best, "%s", strength->why);
		assay_json_set(judgement_request(judgement, "evidence", "%s", strength->remedy),
			       "owner", strength->owner);
	}
}

void
judgement_doubt(struct judgement *judgement, const json_t *cause)
{
	judgement->open_elsewhere |= cause != NULL;
	if (judgement->status == CONTROL_GAP && judgement->hidden_doubt == NULL)
		judgement->hidden_doubt = cause;
	if (cause == NULL || judgement->status == CONTROL_GAP || judgement->doubt != NULL)
		return;

	const json_t *data = assay_record_data(cause);
	const char *what = assay_json_string(data, "what");
	const char *why = assay_json_string(data, "why");
	bool failed = assay_json_true(data, "failed");
	bool of_probe = failed && assay_json_is(review_step_of(judgement->subject->review, cause),
						"kind", "probe");

	/* What seems to be missing may be in the part that was not read. */
	if (of_probe || (failed && json_array_size(judgement->evidence) == 0))
		json_array_clear(judgement->requests);

	/* Probes share a launcher, so those that fail for one reason need one repair. */
	json_t *ask = failed ? judgement_request(judgement, "evidence",
						 "Repair %s and run the review again: %s",
						 of_probe ? "what stopped the probes" : what, why)
			     : judgement_request(judgement, "evidence", "Have %s examined: %s",
						 what, why);

	json_object_set_new(ask, "evidence", json_pack("[s]", assay_record_id(cause)));
	judgement_set(judgement, INCONCLUSIVE, "The evidence is incomplete: %s %s (%s).", what,
		      failed ? "failed" : "was not examined", why);
	assay_json_append(judgement->evidence, assay_record_id(cause));
	judgement->doubt = cause;
}

void
judgement_note_failing(struct judgement *judgement, const char *name)
{
	if (name == NULL || *name == '\0' || json_object_size(judgement->failing) == MAX_FAILING)
		return;
	judgement->failing = judgement->failing ?: json_object();
	json_object_set_new(judgement->failing, name, json_true());
}

void
judgement_cite(struct judgement *judgement, const GPtrArray *ids, const char *what)
{
	if (ids->len <= MAX_CITATIONS) {
		for (guint i = 0; i < ids->len; i++)
			assay_json_append(judgement->evidence, ids->pdata[i]);
		return;
	}

	g_autoptr(GString) summary = g_string_new(NULL);

	assay_write_open(summary, NULL, '{');
	assay_write_text(summary, "what", what);
	assay_write_open(summary, "evidence", '[');
	for (guint i = 0; i < ids->len; i++)
		assay_write_text(summary, NULL, ids->pdata[i]);
	assay_write_close(summary, ']');
	assay_write_close(summary, '}');
	assay_json_append(judgement->evidence,
			  assay_emit_text(judgement->subject->review->step, "evidence.summary",
					  summary->str, NULL, 0));
}

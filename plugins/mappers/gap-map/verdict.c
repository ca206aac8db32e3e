#include "verdict.h"

struct verdict *
verdict_new(struct subject *subject)
{
	struct verdict *verdict = g_rc_box_new(struct verdict);

	*verdict = (struct verdict){ .subject = subject,
				     .status = EVIDENCE_GAP,
				     .evidence = json_array(),
				     .counterevidence = json_array(),
				     .asks = json_array(),
				     .standing = { .best = DEMONSTRATED } };
	return verdict;
}

struct verdict *
verdict_ref(struct verdict *verdict)
{
	return g_rc_box_acquire(verdict);
}

static void
clear(void *pointer)
{
	struct verdict *verdict = pointer;

	json_decref(verdict->evidence);
	json_decref(verdict->counterevidence);
	json_decref(verdict->asks);
	json_decref(verdict->branches);
}

void
verdict_unref(struct verdict *verdict)
{
	g_rc_box_release_full(verdict, clear);
}

/* Plugins' declarations and messages come with and without a full stop. */
static char *G_GNUC_PRINTF(1, 0) sentence(const char *format, va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);

	return g_strconcat(text, g_str_has_suffix(text, ".") ? "" : ".", NULL);
}

void
verdict_set(struct verdict *verdict, enum status status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *detail = sentence(format, arguments);
	va_end(arguments);
	verdict->status = status;
	verdict->detail = review_keep(verdict->subject->review, detail);
}

json_t *
verdict_ask(struct verdict *verdict, const char *kind, const char *format, ...)
{
	json_t *ask = json_pack("{s:s}", "kind", kind);
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *what = sentence(format, arguments);
	va_end(arguments);
	assay_json_set(ask, "what", what);
	assay_json_set(ask, "key", what);
	json_array_append_new(verdict->asks, ask);
	return ask;
}

void
verdict_ask_for(struct verdict *verdict, const json_t *need, const char *description)
{
	const char *what = assay_json_string(need, "what");
	const char *kind = verdict->status == EXTERNAL_OPINION ? "opinion" : "evidence";
	json_t *ask = what ? verdict_ask(verdict, kind, "Supply %s (%s).", what, description)
			   : verdict_ask(verdict, kind, "Supply %s.", description);

	/* Two schemes may have their own words for one thing. */
	assay_json_set(ask, "key", description);
}

void
verdict_meet(struct verdict *verdict, const struct standing *standing, const char *reason)
{
	verdict->standing = *standing;
	if (standing->why == NULL) {
		verdict_set(verdict, standing->best, "%s", reason);
		verdict->unreviewed = standing->best == DOCUMENTED;
	} else if (standing->best == DOCUMENTED) {
		verdict_set(verdict, DOCUMENTED, "%s %s", reason, standing->why);
		verdict->unreviewed = true;
	} else {
		verdict_set(verdict, standing->best, "%s", standing->why);
		assay_json_set(verdict_ask(verdict, "evidence", "%s", standing->remedy), "owner",
			       standing->owner);
	}
}

void
verdict_doubt(struct verdict *verdict, const json_t *cause)
{
	if (cause == NULL || verdict->status == CONTROL_GAP || verdict->doubt != NULL)
		return;

	const json_t *data = assay_record_data(cause);
	const char *what = assay_json_string(data, "what");
	const char *why = assay_json_string(data, "why");
	bool failed = assay_json_true(data, "failed");

	/* What seems to be missing may be in the part that was not read. */
	if (failed && json_array_size(verdict->evidence) == 0)
		json_array_clear(verdict->asks);

	json_t *ask = failed ? verdict_ask(verdict, "evidence",
					   "Repair %s and run the review again: %s", what, why)
			     : verdict_ask(verdict, "evidence", "Have %s examined: %s", what, why);

	json_object_set_new(ask, "evidence", json_pack("[s]", assay_record_id(cause)));
	verdict_set(verdict, INCONCLUSIVE, "The evidence is incomplete: %s %s (%s).", what,
		    failed ? "failed" : "was not examined", why);
	assay_json_append(verdict->evidence, assay_record_id(cause));
	verdict->doubt = cause;
}

void
verdict_cite(struct verdict *verdict, json_t *ids, const char *what)
{
	if (json_array_size(ids) <= VERDICT_CITATIONS)
		json_array_extend(verdict->evidence, ids);
	else
		assay_json_append(verdict->evidence,
				  assay_emit(verdict->subject->review->step, "evidence.summary",
					     json_pack("{s:s,s:O}", "what", what, "evidence", ids),
					     NULL, 0));
}

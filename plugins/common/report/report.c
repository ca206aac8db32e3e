#include "internal.h"

#include <string.h>

static struct report_state *
state_new(const assay_step *step)
{
	struct report_state *state = g_new(struct report_state, 1);

	*state = (struct report_state){
		.engagement = records_clean(json_deep_copy(step->engagement)),
		.steps = json_object(),
		.imports = json_object(),
		.seals = json_object(),
		.stale = json_object(),
		.inputs = json_object(),
		.retests = json_array(),
		.findings = g_hash_table_new(g_str_hash, g_str_equal),
		.cited = g_hash_table_new(g_str_hash, g_str_equal),
		.folds = g_hash_table_new(g_str_hash, g_str_equal),
		.texts = g_string_chunk_new(64 * 1024),
		.blocks = g_ptr_array_new_with_free_func(g_free),
		.lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
	};
	return state;
}

static void
read_offer(report *run, const json_t *candidates, bool audited, struct report_offer offer)
{
	assay_json_each (candidate, candidates) {
		if (assay_json_true(candidate, "audited") != audited)
			continue;

		/* After a colon, a title says which part of the scheme the plugin has. */
		const char *title = records_line(run, candidate, "title");
		const char *plugin = records_line(run, candidate, "plugin");
		g_autofree char *name =
			g_strdup_printf("%.*s (%s)", (int)strcspn(title, ":"), title, plugin);

		wording_fact(run, &offer.schemes, name, report_text(candidate, "assurance"));
		report_add(run, &offer.plugins, plugin);
	}
	if (offer.schemes != NULL)
		report_add(run, &run->offers,
			   memcpy(report_new(run, struct report_offer), &offer, sizeof offer));
}

static void
read_offers(report *run, const json_t *candidates)
{
	read_offer(run, candidates, true,
		   (struct report_offer){
			   "If the customer wants a certificate or an auditor's report",
			   "Each of these covers far more than a sandbox. assay can prepare the "
			   "sandbox's part of the evidence, but cannot issue anything." });
	read_offer(run, candidates, false,
		   (struct report_offer){
			   "If a technical assessment will do",
			   "These give no certificate for a sandbox. An assessor whom the customer "
			   "accepts can report on how it measures up to one." });
}

static void
read_questions(report *run)
{
	records_each (record, run, "clarification") {
		struct report_question *question = report_new(run, struct report_question);

		question->missing = records_line(run, assay_record_data(record), "missing");
		question->question = records_line(run, assay_record_data(record), "question");
		report_add(run, &run->questions, question);
		read_offers(run, assay_json_at(record, "/data/candidates"));
	}
}

report *
report_open(assay_step *step)
{
	report *run = g_new(report, 1);

	*run = (report){ .step = step, .most_targets = SIZE_MAX, .state = state_new(step) };
	records_each (record, run, "step")
		json_object_set(run->state->steps, report_text(record, "step"), record);
	alerts_find_launch_errors(run);
	read_questions(run);
	imports_read(run);
	sources_read(run);
	if (!report_only_asks(run))
		findings_read(run);
	baseline_read(run);
	front_write(run);
	return run;
}

void
report_free(report *run)
{
	struct report_state *state = run->state;

	json_decref(state->engagement);
	json_decref(state->steps);
	json_decref(state->imports);
	json_decref(state->seals);
	json_decref(state->stale);
	json_decref(state->inputs);
	json_decref(state->retests);
	g_hash_table_unref(state->findings);
	g_hash_table_unref(state->cited);
	g_hash_table_unref(state->folds);
	g_string_chunk_free(state->texts);
	g_ptr_array_unref(state->blocks);
	g_ptr_array_unref(state->lists);
	g_free(state);
	g_free(run);
}

bool
report_only_asks(const report *run)
{
	return report_length(run->questions) > 0;
}

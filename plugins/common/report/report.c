#include "internal.h"

report *
report_open(assay_step *step)
{
	report *run = g_new(report, 1);

	*run = (report){ .step = step,
			 .front = json_object(),
			 .findings = json_array(),
			 .engagement = records_clean(json_deep_copy(step->engagement)),
			 .steps = json_object(),
			 .imports = json_object(),
			 .seals = json_object(),
			 .stale = json_object(),
			 .by_ref = json_object(),
			 .records = json_object(),
			 .leads = json_object(),
			 .rows = json_object() };

	json_auto_t *steps = records_load(run, "step");
	json_auto_t *clarifications = records_load(run, "clarification");
	json_t *questions = assay_json_ensure(run->front, "questions", json_array);

	assay_json_each (record, steps)
		json_object_set(run->steps, report_text(record, "step"), record);
	assay_json_each (record, clarifications)
		json_array_append(questions, assay_record_data(record));
	imports_read(run);
	sources_read(run);
	if (!report_only_asks(run))
		findings_read(run);
	front_write(run);
	return run;
}

void
report_free(report *run)
{
	json_decref(run->front);
	json_decref(run->findings);
	json_decref(run->engagement);
	json_decref(run->steps);
	json_decref(run->imports);
	json_decref(run->seals);
	json_decref(run->stale);
	json_decref(run->by_ref);
	json_decref(run->records);
	json_decref(run->leads);
	json_decref(run->rows);
	g_free(run);
}

json_t *
report_part(const report *run, const char *name)
{
	return json_object_get(run->front, name);
}

bool
report_only_asks(const report *run)
{
	return json_array_size(report_part(run, "questions")) > 0;
}

json_t *
report_obstacles(const report *run)
{
	json_t *obstacles = json_copy(report_part(run, "alerts"));

	assay_json_each (question, report_part(run, "questions")) {
		g_autofree char *about = g_strdup_printf("%s-%zu", report_text(question, "missing"),
							 question_index + 1);

		json_array_append_new(obstacles,
				      json_pack("{s:s,s:s,s:s,s:s}", "kind", "clarification",
						"about", about, "title", "Clarification needed",
						"text", report_text(question, "question")));
	}
	return obstacles;
}

json_t *
report_notices(const report *run)
{
	json_t *notices = json_array();
	g_autofree char *caveats = assay_json_join(report_part(run, "caveats"), ". ");
	g_autofree char *caution = *caveats ? g_strconcat(caveats, ".", NULL) : NULL;
	g_autofree char *standing = assay_json_join(report_part(run, "standing"), " ");

	wording_fact(notices, "Conclusion", report_text(run->front, "conclusion"));
	wording_fact(notices, "Caution", caution);
	wording_fact(notices, "Limits", standing);
	assay_json_each (scheme, report_part(run, "schemes")) {
		g_autofree char *label = g_strconcat("About ", report_text(scheme, "id"), NULL);

		wording_fact(notices, label, assay_json_string(scheme, "notice"));
	}
	json_array_extend(notices, report_part(run, "terms"));
	return notices;
}

#include "stored.h"

#include <assay/step.h>
#include <assay/text.h>

#include <errno.h>
#include <unistd.h>

/* A reader's own files in the folder, or a lost report, do not change what the records say. */
static bool
concerns_records(const char *problem)
{
	return g_str_has_prefix(problem, "records/") || g_str_has_prefix(problem, "run.json ") ||
	       g_str_has_prefix(problem, "SHA256SUMS");
}

assay_run *
stored_open(const char *folder, GError **error)
{
	g_autoptr(assay_run) run = assay_run_open(folder, error);
	json_auto_t *problems = run ? assay_run_verify(folder, NULL, error) : NULL;

	assay_json_each (problem, problems) {
		if (concerns_records(json_string_value(problem))) {
			assay_fail(error,
				   "%s is not as it was written: %s; 'assay verify' lists all that "
				   "changed",
				   folder, json_string_value(problem));
			return NULL;
		}
	}
	return g_steal_pointer(&run);
}

char *
stored_finding_name(const json_t *finding)
{
	return g_strconcat(assay_json_string_or(finding, "scheme", ""), "/",
			   assay_json_string_or(finding, "requirement", ""), NULL);
}

json_t *
stored_findings(assay_run *run, GError **error)
{
	json_auto_t *records = assay_run_load(run, "finding", error);
	json_t *findings = records ? json_object() : NULL;

	assay_json_each (record, records) {
		g_autofree char *name = stored_finding_name(assay_record_data(record));

		json_object_set(findings, name, assay_record_data(record));
	}
	return findings;
}

void
stored_resume(struct session *session, assay_run *run)
{
	json_t *manifest = assay_run_manifest(run);

	assay_json_copy(session->pipeline.context, manifest, "date");
	assay_json_copy(session->pipeline.context, manifest, "time");
	session->pipeline.frame = assay_json_ensure(manifest, "engagement", json_object);
}

bool
stored_lend(struct session *session, const char *folder, json_t *step, GError **error)
{
	g_autofree char *name =
		g_strconcat("records/", assay_json_string(step, "id"), ".jsonl", NULL);
	g_autofree char *relative = g_build_filename(folder, name, NULL);
	g_autofree char *target = g_canonicalize_filename(relative, NULL);
	g_autofree char *link = g_build_filename(session->store->folder, name, NULL);

	if (symlink(target, link) < 0)
		return assay_fail(error, "cannot link to %s: %s", relative, g_strerror(errno));
	json_array_append(session->pipeline.done, step);
	return true;
}

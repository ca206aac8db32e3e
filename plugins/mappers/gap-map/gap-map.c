/* Holds the evidence against each requirement, giving findings and the requests that would close
 * them. */
#include "checks.h"
#include "decisions.h"
#include "digests.h"
#include "documents.h"
#include "doubt.h"
#include "finding.h"
#include "lint.h"
#include "names.h"
#include "need.h"
#include "requests.h"
#include "strength.h"

static void
conclude(struct review *review, json_t *requirements)
{
	json_auto_t *plan = json_object();
	const char *name;
	json_t *records;

	documents_load(review, requirements);
	need_record_note_fields(review, requirements);
	lint_covers(review, requirements);
	lint_kinds(review, requirements);
	names_check(review, requirements);
	doubt_load(review);
	digests_load(review);
	checks_load(review);
	lint_targets(review);
	decisions_load(review, requirements);
	decisions_log_disputes(review);
	json_object_foreach (requirements, name, records)
		finding_emit(review, name, records, plan);
	requests_emit(plan, review);
	strength_emit_stale(review);
}

static bool
map_gaps(assay_step *step, GError **error)
{
	g_auto(review_t) review = { 0 };

	review_open(&review, step);

	json_auto_t *requirements = lint_requirements(&review, error);

	if (requirements == NULL || !lint_decisions(&review, requirements, error))
		return false;
	if (assay_step_checking(step))
		lint_checks(&review, requirements);
	else
		conclude(&review, requirements);
	return true;
}

ASSAY_ENTRY(map_gaps)

static const struct assay_option options[] = {
	{ "require_review", ASSAY_BOOLEAN, 0,
	  "a document that no one has reviewed leaves its need open", "false" },
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_MAPPER, .name = "gap-map", .version = PACKAGE_VERSION,
	     .summary = "Holds the evidence against each requirement, giving findings and a plan",
	     .options = options, .consumes = ASSAY_LIST("*"),
	     .produces = ASSAY_LIST("finding", "request", "disagreement", "check.summary",
				    "evidence.summary", "stale"),
	     .check = map_gaps_entry, .run = map_gaps_entry);

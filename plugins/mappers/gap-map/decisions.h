/* What people decided about one requirement, for one subject. */
#ifndef GAP_MAP_DECISIONS_H
#define GAP_MAP_DECISIONS_H

#include "checks.h"

/* The "decision" records that are in force. Any member but the first may be NULL. */
struct decisions_in_force {
	const char *finding;	      /* SCHEME/ID */
	const json_t *not_applicable; /* one without targets */
	const json_t *deficient;
	const json_t *disputed;
	const json_t *lapsed; /* one whose last day has passed */
	const json_t *early; /* one that would relieve the finding, but is dated after the review */

	/* Lists, since decisions with different targets add up. */
	json_t *excluded; /* "not-applicable", with targets */
	json_t *verified;
	json_t *accepted;
	json_t *deferred;
};
typedef struct decisions_in_force decisions_in_force_t;

/* Files each decision under the requirements that it names. */
void decisions_load(struct review *review, json_t *requirements);

/* A new array of the SCHEME/IDs that a decision's "requirement", which may be a glob, names. */
json_t *decisions_requirements(json_t *requirements, const char *pattern);

struct decisions_in_force decisions_in_force(const struct subject *subject, const char *finding);
void decisions_clear(struct decisions_in_force *decided);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(decisions_in_force_t, decisions_clear)

/* The last decision in a list that covers a target, or NULL. For a NULL target, which stands for
 * whatever is not about one target, only a decision without "targets" does. */
const json_t *decisions_covering(const json_t *decisions, const struct target_names *target);

/* Notes that a decision took effect on a target, which may be NULL. applied maps each decision's id
 * to its "record" and the set of workloads that it "covers". */
void decisions_note(json_t *applied, const json_t *decision, const struct target_names *target);

/* A new object for a finding's "decision", from a value of such a map. */
json_t *decisions_describe(const json_t *note);

/* "BY: REASON" */
const char *decisions_quote(struct review *review, const json_t *decision);

/* Logs that the evidence, a list of ids, shows a failure that a decision speaks against. */
void decisions_log_failure(struct review *review, const char *finding, const json_t *decision,
			   const char *failure, const json_t *evidence);

/* Enters every dispute in the disagreement log, settled or not, and warns of each resolution that
 * settles none. */
void decisions_log_disputes(struct review *review);

/* Its own date, or else that of its source; or NULL. */
const char *decisions_date(const struct review *review, const json_t *decision);

#endif

/* Each subject's "check" records, kept small: there may be hundreds of thousands. */
#ifndef GAP_MAP_CHECKS_H
#define GAP_MAP_CHECKS_H

#include "strength.h"

#define CHECKS_ONLY_STATED "This relies on a statement that assay cannot test."

enum outcome {
	FAILS,
	UNKNOWN,
	HOLDS,
	OUTCOMES
};
enum basis {
	CONFIGURED,
	OBSERVED,
	STATED,
	BASES
};

/* Equal names have one address. */
struct target_names {
	const char *target;
	const char *workload; /* the target's own name, if no record gives another */
};

struct check_result {
	const char *id;
	const struct strength *strength; /* NULL if it fails */
	const struct target_names *names;
	const struct target_names *own; /* as its record has them; those above may be shared */
	const json_t *scope;		/* its data, if it has "workloads" or "images"; or NULL */
	guint target;			/* equal targets of one check have one number, from 0 */
	enum outcome outcome;
	enum basis basis;
	bool general;	    /* an observation whose own target is not a configured one */
	bool beyond_probes; /* an unknown about something that no probe tries */
	bool alone;	    /* it is about one running digest, for which no other target speaks */
};

struct check {
	const char *name;
	GArray *results;
	guint targets;
	guint counts[OUTCOMES];
	bool many_workloads;	 /* an observation must name those that it speaks for */
	GPtrArray *scoped;	 /* the results that have a scope */
	json_t *scopes;		 /* which this array owns */
	json_t *counterevidence; /* results that hold where another fails, and what failures cite as
				    such */
	const char *summary;	 /* the id of its "check.summary", once there is one */
};

/* Reads the records, and logs where configuration and observation disagree. */
void checks_load(struct review *review);

/* NULL if the subject has no record of it. */
struct check *checks_find(const struct subject *subject, const char *name);

/* Whether a list of globs matches the target or workload of any of the subject's results. */
bool checks_have_target(const struct subject *subject, const json_t *globs);

/* Appends the ids of the results with an outcome, or one summary's if there are many results. */
void checks_cite(struct subject *subject, struct check *check, enum outcome outcome, json_t *ids);

/* "WORKLOAD: DETAIL." for one result. */
const char *checks_describe(struct review *review, const struct check *check,
			    const struct check_result *result);

const char *checks_basis_name(enum basis basis);

#endif

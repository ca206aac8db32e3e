/* What is new, mended and no longer examined from one run to another. docs/runs.md has the rules.
 */
#ifndef CORE_COMPARE_CHANGES_H
#define CORE_COMPARE_CHANGES_H

#include "standing.h"

enum change_kind {
	CHANGE_NEW,
	CHANGE_GONE,
	CHANGE_OTHER, /* the gap is not as it was, but nothing shows it to be mended */
	CHANGE_MENDED,
	CHANGE_KINDS,
};

/* As records have them. */
extern const char *const changes_kind_names[CHANGE_KINDS];

/* One thing that happened, to any number of workloads. It borrows from both standings. */
struct change {
	enum change_kind kind;
	const json_t *finding; /* the later one, if there is one; or NULL */
	const json_t *need;    /* likewise */
	const char *subject;   /* or NULL */
	const char *check;     /* if it is set, the next two are outcomes, and otherwise statuses */
	const char *was;       /* NULL if it was not there */
	const char *now;
	const char *why; /* a sentence, where those two do not explain the kind; or NULL */
	bool accepted;
	GPtrArray *workloads;	    /* their names */
	const struct result *first; /* the later result for the first of them; or NULL */
};

/* Each gives a new array of changes. */

/* Those of one control, whatever needs it. Either side may be NULL. */
GPtrArray *changes_of_control(const struct control *old, const struct control *new, bool doubtful);

/* Those of one requirement, given as SCHEME/ID. */
GPtrArray *changes_of_finding(const struct standing *old, const struct standing *new,
			      const char *name);

/* For each subject, the workloads of which no check says anything any more. */
GPtrArray *changes_of_scope(const struct standing *old, const struct standing *new);

/* A new object with the keys of both, those of the first first. Either may be NULL. */
json_t *changes_union(const json_t *one, const json_t *other);

#endif

/* Records that come in thousands, read without a tree for each. Those of one step mostly differ
 * only in an id, a name and what they cite, so they share one small tree for the rest. */
#ifndef GAP_MAP_BRIEF_H
#define GAP_MAP_BRIEF_H

#include "review.h"

struct strength;

/* What records have in common. */
struct brief_common {
	/* A record with no id and no line, whose data has only the fields that brief.c lists. */
	json_t *record;

	/* strength.c: its strength for the subject last asked about, apart from what it cites. */
	const struct subject *subject;
	const struct strength *strength;
};

/* Zero it to start. It may be read into many times. */
struct brief {
	const char *text; /* the whole record, until the host is next asked for one */
	size_t length;
	struct brief_common *common;
	const char *id;
	const char *name;	     /* "" if it has none */
	const char *target;	     /* likewise */
	const char *workload;	     /* likewise */
	const char *evidence;	     /* for brief_each_id */
	const char *counterevidence; /* likewise */
	GString *strings;	     /* private */
	GString *head;		     /* private */
};

void brief_clear(struct brief *brief);
typedef struct brief brief_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(brief_t, brief_clear)

/* Returns false if there is no such record. */
bool brief_fetch(struct review *review, const char *id, struct brief *brief);

/* A new tree of the whole record. Call it before anything else is read. */
json_t *brief_parse(struct review *review, const struct brief *brief);

/* Loops over a list of ids, declaring id. Each has a mark before it, since it may be empty. */
#define brief_each_id(id, list) for (const char *(id) = (list); *(id)++; (id) += strlen(id) + 1)

/* The state of a brief_each loop. */
struct briefs {
	struct review *review;
	const struct subject *subject;
	assay_cursor *cursor;
	const GPtrArray *ids;
	guint next;
	struct brief current;
	bool done;
};

struct briefs briefs_open(struct review *review, const char *type, const struct subject *subject);
const struct brief *briefs_next(struct briefs *briefs);
void briefs_close(struct briefs *briefs);

/* Loops over the records of a type that are about a subject, or over all for NULL. */
#define brief_each(item, review, type, subject)                                                    \
	for (__attribute__((cleanup(briefs_close))) struct briefs item##_all =                     \
		     briefs_open(review, type, subject);                                           \
	     !item##_all.done; item##_all.done = true)                                             \
		for (const struct brief *(item) = NULL; ((item) = briefs_next(&item##_all));)

#endif

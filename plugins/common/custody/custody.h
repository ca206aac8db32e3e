/* How far a record can be relied on, by its dates and by what its "source" states. */
#ifndef COMMON_CUSTODY_H
#define COMMON_CUSTODY_H

#include <assay/kit.h>

/* A member that a reader may add to the custody of a capture: the latest time that is in it. It
 * stands for the date if none is stated. */
#define CUSTODY_LATEST "latest_time"

/* From the least serious to the most. */
enum custody_flaw {
	CUSTODY_SOUND,
	CUSTODY_UNREPRESENTATIVE, /* it is sanitised, or from another environment */
	CUSTODY_UNSTATED,	  /* it needs an owner, a revision and a date */
	CUSTODY_MISDATED,	  /* its date is unreadable, or still to come */
	CUSTODY_STALE,		  /* it is past its validity */
};

struct custody_weight {
	enum custody_flaw flaw; /* the most serious */
	char *reason;		/* to follow the source's name; NULL if it is sound */
	const char *remedy;	/* a format that takes the source's name */
	char *expires;		/* its last valid day; NULL if it has no date */
};
typedef struct custody_weight custody_weight_t;

/* Weighs a record on the day of the run. custody is that of its input or step, and may be NULL.
 * Whether it applies to the right digest is for the caller to judge. Of the record, it reads only
 * the type and the data's "date" and "valid_for"; the gap map gives it little more. */
struct custody_weight custody_weigh(const assay_step *step, const json_t *record,
				    const json_t *custody);

void custody_weight_clear(struct custody_weight *weight);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(custody_weight_t, custody_weight_clear)

/* A text that a person gave, such as an owner; NULL if it is absent or blank. */
const char *custody_stated(const json_t *custody, const char *key);

#endif

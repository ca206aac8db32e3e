/* How far a record's custody lets it support a pass. A failure stands whatever its standing. */
#ifndef GAP_MAP_STANDING_H
#define GAP_MAP_STANDING_H

#include "review.h"

/* The strings are the review's, and may be NULL. */
struct standing {
	enum status best;    /* DEMONSTRATED, DOCUMENTED, EVIDENCE_GAP or INCONCLUSIVE */
	const char *why;     /* a sentence, unless it is demonstrated or merely stated */
	const char *remedy;  /* an instruction, likewise */
	const char *owner;   /* of the source that why is about */
	const char *expires; /* its last valid day */
	const char *refresh_when;
	bool on_image; /* its standing depends on which image is deployed */
};

/* The worst of the record's own standing and that of all that it cites. */
struct standing standing_of(struct subject *subject, const json_t *record);

/* Gives a "stale" record for each source that was found so. */
void standing_emit_stale(const struct review *review);

/* Lowers a standing to best, if that is worse. */
void standing_lower(struct standing *standing, enum status best, const char *why,
		    const char *remedy);

/* Lowers a standing to another, and keeps the earlier expiry. */
void standing_merge(struct standing *standing, const struct standing *other);

/* The source, with its line if it has one. */
const char *standing_place(struct review *review, const json_t *record);

/* What a reader would call the source of a record: its file, or else its step. */
const char *standing_source(const struct review *review, const json_t *record);

#endif

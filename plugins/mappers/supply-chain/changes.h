/* The differences between a reviewed image and a deployed one. */
#ifndef SUPPLY_CHAIN_CHANGES_H
#define SUPPLY_CHAIN_CHANGES_H

#include "effects.h"
#include "images.h"

struct changes {
	struct review *review;
	const struct image *before;
	const struct image *after;
	json_t *packages; /* by purl, the name of each package of either image */
	json_t *changed;  /* the purls of those that differ, as a set */
	json_t *retests[EFFECT_COUNT];
	unsigned effects;
};

/* A new change record. before and after are the records that differ; one may be NULL. */
json_t *change_new(const struct changes *changes, const char *kind, const char *name,
		   const json_t *before, const json_t *after);

/* Takes the reference to change. */
void change_emit(struct changes *changes, json_t *change, enum effect effect);

/* Needs the packages to have been compared. */
void changes_of_files(struct changes *changes);

#endif

/* All that one step learns about its image, and the records that say so. */
#ifndef IMAGE_SURVEY_H
#define IMAGE_SURVEY_H

#include "config.h"
#include "inventory.h"
#include "stack.h"

/* What was not reached stays zero. */
struct survey {
	assay_step *step;
	const char *role;
	const char *platform; /* to choose within an index */
	oci_ref *ref;
	char *stated; /* the digest */
	oci_store *store;
	oci_image image;
	json_t *found;	 /* the digests of an image at ref that is not the stated one */
	bool mismatched; /* the stated one was not found either */
	const char *input;
	json_t *problems;
	bool corrupt;
	struct config config;
	struct stack stack;
	tree *files;
	GPtrArray *nodes; /* set only if every layer was read and laid in place */
	struct inventory inventory;
};

/* A new object with the digests that are known. */
json_t *identity_digests(const oci_image *image);
void identity_emit(const struct survey *survey);

/* The packages, the secrets and the files, as far as they are known. */
void contents_emit(const struct survey *survey);

#endif

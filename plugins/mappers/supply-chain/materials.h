/* The inputs that a build's verified provenance identifies by digest. */
#ifndef SUPPLY_CHAIN_MATERIALS_H
#define SUPPLY_CHAIN_MATERIALS_H

#include "images.h"

struct materials {
	const json_t *provenance;
	json_t *named;	    /* their names and digests, as a set */
	json_t *incomplete; /* the ecosystems in which the image has a package that is not listed */
	bool compared;	    /* whether the image's packages were known */
};
typedef struct materials materials_t;

/* provenance and image may be NULL. Packages in the image's lowest layers belong to its base. */
struct materials materials_load(const struct review *review, const json_t *provenance,
				const struct image *image, size_t base_layers);
void materials_clear(struct materials *materials);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(materials_t, materials_clear)

/* PROVED if they identify a recipe's input, UNSEEN if they do not. UNPROVED if they list a package
 * but not all that may have come with it. */
enum state materials_identify(const struct materials *materials, const json_t *input);

#endif

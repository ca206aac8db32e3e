/* What is stored of an image's config: how it asks to be run, and how it was built. */
#ifndef IMAGE_CONFIG_H
#define IMAGE_CONFIG_H

#include <assay/json.h>

struct config {
	json_t *run;	 /* the identity's "config"; NULL if the image's is mistyped */
	json_t *history; /* the identity's "history" */
	json_t *steps;	 /* the build step of each layer; empty if the two do not pair up */
	json_t *secrets; /* [{kind, place}] */
};

/* Fills in all that it can even if it fails. */
bool config_read(struct config *config, const json_t *document, size_t layers, GError **error);
void config_clear(struct config *config);

/* NULL if it is not known. */
const char *config_build_step(const struct config *config, size_t layer);

#endif

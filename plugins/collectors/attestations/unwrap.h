/* Tells which format a file or a layer is in, and takes the claims out of it. */
#ifndef ATTESTATIONS_UNWRAP_H
#define ATTESTATIONS_UNWRAP_H

#include "claim.h"

/* Gets each claim in turn, with its line or 0. The claim is freed afterwards. */
typedef void unwrap_visitor(raw_claim *claim, int line, void *state);

/* Goes on after a part that is in no known format, and then fails. */
bool unwrap_file(const char *bytes, size_t length, const char *name, unwrap_visitor *visit,
		 void *state, GError **error);

/* The format of the claims in layers of a media type; NULL if they hold none. */
const char *unwrap_layer_format(const char *media_type);

/* Takes a layer of such a type. Whatever is wrong with it becomes the claim's defect. */
raw_claim *unwrap_layer(const char *media_type, GBytes *bytes, const json_t *annotations);

#endif

/* All the layers of an image, read side by side. */
#ifndef IMAGE_STACK_H
#define IMAGE_STACK_H

#include "reading.h"

struct stack {
	GPtrArray *readings; /* one for each layer, lowest first; a repeated layer's is shared */
	GPtrArray *distinct; /* private */
};

/* Fails only if the image is past a limit. stack must start zeroed, and not outlive image. */
bool stack_read(assay_step *step, oci_store *store, const oci_image *image, struct stack *stack,
		GError **error);
void stack_clear(struct stack *stack);

#endif

#ifndef IMAGE_RECOGNISE_H
#define IMAGE_RECOGNISE_H

#include <assay/step.h>

extern const char *const image_file_names[];

/* Proposes a step for each reference, layout and archive that it is shown. */
bool image_recognise(assay_step *step, GError **error);

#endif

#ifndef RECIPE_RECOGNISE_H
#define RECIPE_RECOGNISE_H

#include <assay/step.h>

extern const char *const recipe_file_names[];

/* Proposes one step for all the recipes that it is shown. */
bool recipe_recognise(assay_step *step, GError **error);

#endif

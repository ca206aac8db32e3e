/* Fields that are in no table, and the owner's word that some of them do not matter. */
#ifndef COMMON_SURVEY_UNKNOWN_FIELDS_H
#define COMMON_SURVEY_UNKNOWN_FIELDS_H

#include "format.h"

/* The step's ignore_fields, for the survey. NULL if one is a field of these formats. */
GPtrArray *unknown_fields_ignored(const assay_step *step, const struct format *const *formats,
				  GError **error);

/* Lists the field among what was not examined, once for the step. Returns the sentence for the
 * facts that it bears on, for g_free, and says whether the owner has set it aside. */
char *unknown_field_meet(struct survey *survey, const char *file, const char *field,
			 const char *nearest, bool *ignored);

#endif

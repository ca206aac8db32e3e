/* Finds the needs that might answer a question, with SQLite's full-text search. */
#ifndef MAPPING_SEARCH_H
#define MAPPING_SEARCH_H

#include <assay/step.h>

typedef struct search search;

/* Indexes the checks of the run's steps, the vocabulary and the bundled schemes. */
search *search_new(assay_step *step, GError **error);
void search_free(search *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(search, search_free)

/* What each need means, by its name as a cell has it, such as "check: runtime.non-root". Borrowed.
 */
json_t *search_meanings(const search *index);

/* A new array of at most so many {need, reason}, best first. context, which may be NULL, counts for
 * less than the question. */
json_t *search_suggest(search *index, const char *question, const char *context, size_t most);

#endif

/* Reading the inputs of one step into sandboxes, whether they are files or an API's answers. */
#ifndef RUNTIME_CONFIG_SURVEY_H
#define RUNTIME_CONFIG_SURVEY_H

#include <assay/step.h>
#include <common/kube/select.h>

/* What the inputs of one step have in common. */
typedef struct survey {
	assay_step *step;
	const struct format *const *formats; /* all of them, or the one that the step names */
	const struct format *named_format[2];
	struct cluster *cluster;
	kube_selection *selection;
	GPtrArray *ignored;   /* the entries of ignore_fields, as keys joined by dots */
	GHashTable *named;    /* the unknown fields that have been reported */
	GPtrArray *engines;   /* of struct engine */
	GPtrArray *held;      /* of struct held */
	json_t *kinds;	      /* the current file's resources without a pod: may one start some? */
	GHashTable *accounts; /* what reader_account_shared has found in the current item */
	size_t sandboxes;
	size_t idle_pods;
	size_t other_resources;
} sandbox_survey;

/* format may be NULL, for any. It reads the step's ignore_fields and select, and returns NULL if
 * those are wrong. */
struct survey *survey_new(assay_step *step, const char *format, GError **error);
void survey_free(struct survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sandbox_survey, survey_free)

/* A fault fails the step, and the rest is still read. */
void survey_read(struct survey *survey, const assay_input *input);

/* Emits the sandboxes that had to wait for every input. */
bool survey_finish(struct survey *survey, GError **error);

#endif

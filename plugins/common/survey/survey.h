/* Reading the inputs of one step into sandboxes, whether they are files or an API's answers. */
#ifndef COMMON_SURVEY_H
#define COMMON_SURVEY_H

#include <assay/step.h>
#include <common/kube/select.h>

struct format;

/* What the inputs of one step have in common. */
typedef struct survey {
	assay_step *step;
	const struct format *const *formats; /* those that the inputs may have */
	struct files *files; /* belongs to a collector that reads files, or is NULL */
	struct cluster *cluster;
	kube_selection *selection;
	GPtrArray *ignored;   /* the entries of ignore_fields, as keys joined by dots */
	GHashTable *named;    /* the unknown fields that have been reported */
	json_t *kinds;	      /* the current file's resources without a pod: may one start some? */
	GHashTable *accounts; /* what reader_account_shared has found in the current item */
	size_t sandboxes;
	size_t idle_pods;
	size_t other_resources;
} sandbox_survey;

/* formats ends with NULL, and must outlast the survey. It reads the step's ignore_fields and
 * select, and returns NULL if those are wrong. */
struct survey *survey_new(assay_step *step, const struct format *const *formats, GError **error);
void survey_free(struct survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sandbox_survey, survey_free)

/* Reads an input that has only Kubernetes resources. A fault fails the step, and the rest is still
 * read. */
void survey_read_resources(struct survey *survey, const assay_input *input);

/* Emits the sandboxes that had to wait for every input. */
bool survey_finish(struct survey *survey, GError **error);

#endif

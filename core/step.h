/* One step of an engagement: a plugin with its settings. */
#ifndef CORE_STEP_H
#define CORE_STEP_H

#include "plugin.h"

#define STEP_DEFAULT_TIMEOUT "30m"

/* It owns all but its plugin. What is JSON here is passed on to plugins as it is. */
struct step {
	char *id;
	uint32_t kind;
	const struct plugin *plugin; /* NULL in a worker */
	json_t *settings;
	char *timeout;
	json_t *custody;
	json_t *consumes; /* arrays of record types */
	json_t *produces;
	json_t *checks;	  /* name -> declaration */
	json_t *subjects; /* what its records are about; NULL with one unnamed subject */
	char *subject;	  /* the only one whose records it sees, if it runs once for each */
	int wave;	  /* it sees the steps of earlier waves, and no others */

	/* These are not stored with a run. */
	char *place;	 /* FILE:LINE */
	json_t *missing; /* a sentence for each input that is not there, or NULL */
	json_t *bases;	 /* for each option from the command line, where its paths start; or NULL */
	char *problem;	 /* how its check function crashed or hung, or NULL */

	char *error; /* why it failed when it last ran or was checked, or NULL */
};

/* Loops over a GPtrArray of steps, declaring step. */
#define step_each(step, array)                                                                     \
	for (guint step##_index = 0, step##_going = 1; step##_going; step##_going = 0)             \
		for (struct step * (step) = NULL;                                                  \
		     step##_index < (array)->len && ((step) = (array)->pdata[step##_index]);       \
		     step##_index++)

/* A new GPtrArray that frees its steps. */
GPtrArray *step_array_new(void);

/* A step that the core makes for itself, with the name of its plugin and as yet no settings. It
 * takes the reference to produces. */
struct step *step_new_bare(const struct plugin *plugin, json_t *produces);

/* The copy shares the JSON values. */
struct step *step_copy(const struct step *step);
void step_free(struct step *step);
typedef struct step step_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(step_t, step_free)

/* The step as run.json has it, less how it ended; and back again, with any "checks". */
json_t *step_to_json(const struct step *step);
struct step *step_from_json(const json_t *object, const struct plugin *plugin);

const char *step_kind_name(const struct step *step);

/* Sets an error at the step's place and returns false. */
bool step_fail(const struct step *step, GError **error, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Whether a step draws conclusions, and so waits for the prerequisites. */
bool step_concludes(const struct step *step);

#endif

/* Calls the owner's kubectl, which knows how to sign in to their cluster and how to enter a pod. */
#ifndef COMMON_KUBECTL_H
#define COMMON_KUBECTL_H

#include <assay/kit.h>

/* Call probe_children_begin first. */
struct kubectl {
	const char *const *start; /* the program and its options */
	gint64 seconds;		  /* for which one call may run */
	bool tidies;		  /* calls still get a moment after an interruption */
};

/* The start and then the arguments, not ended by NULL. The strings are borrowed. */
GPtrArray *kubectl_words(const struct kubectl *kubectl, const char *const *arguments);

/* Gives it input, unless that is NULL, and returns what it printed for "--output=json", or else an
 * empty object. The error is kubectl's own, less its warnings. It may print 1 MiB at most. */
json_t *kubectl_call(const struct kubectl *kubectl, const char *const *arguments,
		     const json_t *input, GError **error);

#endif

/* What the commands that run plugins have in common. */
#ifndef CORE_SESSION_H
#define CORE_SESSION_H

#include "command.h"
#include "engagement.h"
#include "pipeline.h"

struct session {
	const struct options *options;
	struct engagement *engagement;
	json_t *catalogue;
	json_t *steps;
	struct store *store;
	struct pipeline pipeline;
};

/* Finds the plugins and settles the date. */
bool session_open(struct session *session, const struct options *options, GError **error);

/* Takes over the engagement, which may be NULL after an error, and plans its steps. */
bool session_plan(struct session *session, struct engagement *engagement, GError **error);

/* Refuses steps that would start programs without leave. */
bool session_permit(const struct session *session, GError **error);

/* Takes over a store, which may be NULL after an error, and readies the pipeline for it. */
bool session_begin(struct session *session, struct store *store);

/* Calls every step's check function. The pipeline then holds what they emitted. */
bool session_check(struct session *session, GError **error);

/* A new array of the steps whose kind is, or is not, in a list. */
json_t *session_steps(const struct session *session, const char *const *kinds, bool wanted);

/* Leaves the session with only those steps. */
void session_keep(struct session *session, const char *const *kinds, bool wanted);

/* Prints what reporters wrote for the terminal. */
void session_print(GString *text);

void session_close(struct session *session);
typedef struct session session_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(session_t, session_close)

#endif

/* The owner's description of a sandbox, and the commands that follow from it. */
#ifndef PROBE_SANDBOX_H
#define PROBE_SANDBOX_H

#include <assay/kit.h>

/* From the nonce and a launch's name. It is also the launch's {id}. */
#define TOKEN_FORMAT "assay-%s-%s"
#define AGENT_NAME "assay-agent"

struct probe_sandbox {
	const json_t *settings;
	const char *option; /* that holds its launcher */
	const char *delivery;
	gint64 deadline; /* in seconds */
	char *workspace; /* as the sandbox sees it; NULL if at the host's own path */
	json_t *bundle;	 /* its config.json */
	char *shared;	 /* the host folder that the bundle already shows as the workspace */
	GPtrArray *named_paths;
	GPtrArray *host_paths; /* what it names that exists on the host, free of links */
};

/* What the placeholders stand for in one launch. */
struct probe_places {
	const char *id;
	const char *workspace;
	const char *bundle;
};

/* Has no side effects, other than to record the bundle as an input. If the settings lack the
 * option, the sandbox stays empty. */
bool probe_sandbox_read(struct probe_sandbox *sandbox, assay_step *step, const char *option,
			GError **error);

/* What to add to the news that the agent never started, if a setting is the likely cause; or "". */
const char *probe_sandbox_hint(const struct probe_sandbox *sandbox);
void probe_sandbox_clear(struct probe_sandbox *sandbox);

/* Where the sandbox sees a launch's workspace. For g_free. */
char *probe_sandbox_workspace(const struct probe_sandbox *sandbox,
			      const struct probe_places *places);

/* The agent's command as the sandbox must run it, given the plan's words. */
GPtrArray *probe_sandbox_agent_command(const struct probe_sandbox *sandbox,
				       const struct probe_places *places, const GPtrArray *plan,
				       size_t agent_size, json_t *added);

/* The sandbox's own option, or "teardown", with its placeholders filled in. The teardown has no
 * command. What goes beyond the owner's words is told in added. */
GPtrArray *probe_sandbox_command(const struct probe_sandbox *sandbox, const char *option,
				 const struct probe_places *places, const GPtrArray *command,
				 json_t *added);

/* Text with the placeholders filled in. command may be NULL. For g_free. */
char *probe_sandbox_expand(const char *text, const struct probe_places *places,
			   const char *command);

/* Appends a copy of each word. */
void probe_words_append(GPtrArray *to, const GPtrArray *words);

/* bundle.c */
bool probe_bundle_read(struct probe_sandbox *sandbox, assay_step *step, GError **error);
bool probe_bundle_write(const struct probe_sandbox *sandbox, const struct probe_places *places,
			const GPtrArray *command, json_t *added, GError **error);

#endif

/* What the sandboxes of coding agents have in common: their settings come in layers, and they
 * confine processes of the host. The facts are those on Linux. */
#ifndef RUNTIME_CONFIG_AGENTS_AGENT_H
#define RUNTIME_CONFIG_AGENTS_AGENT_H

#include "../formats.h"
#include "../remedies.h"

#define FACTS_NETWORK (ASSAY_FACT_NETWORK | ASSAY_FACT_EGRESS | ASSAY_FACT_NEIGHBOURS)

#define FACTS_POWERS (ASSAY_FACT_PRIVILEGED | ASSAY_FACT_CAPABILITIES)

/* What a command loses by running outside. It keeps the privileges of the agent's user. */
#define FACTS_CONFINEMENT                                                                          \
	(FACTS_NETWORK | FACTS_SECRETS | ASSAY_FACT_MOUNTS | ASSAY_FACT_PID | ASSAY_FACT_IPC |     \
	 ASSAY_FACT_NO_NEW_PRIVILEGES | ASSAY_FACT_SYSCALL_FILTER | ASSAY_FACT_READ_ONLY_ROOT |    \
	 ASSAY_FACT_USER_NAMESPACE)

/* All that these settings decide. */
#define FACTS_POLICY (FACTS_CONFINEMENT | ASSAY_FACT_BYPASSES)

struct product {
	const struct format *format;
	const char *title;  /* with the version that the reader follows */
	const char *folder; /* in which a project keeps its settings, or NULL */
	const char *others; /* what else could change the settings, as the subject of a sentence */
	const struct assay_remedy *remedies;
};

struct layer {
	const struct capture_item *item;
	char *path;	/* absolute */
	unsigned scope; /* a bit, whose meaning is the reader's own */
};

struct agent {
	struct reader reader;
	const struct product *product;
	struct layer *layers;
	size_t count;

	/* Of the setting last cited. */
	const struct layer *layer;
	int line;

	bool sockets; /* it can connect to the sockets among the files that it is shown */

	const struct assay_remedy *remedies; /* NULL, or those of the mode that it is in */

	/* Private. */
	GArray *doubts;
	unsigned doubted;
	GString *caveats[32];
	GPtrArray *views;
	json_t *kept;
};

/* Every layer has the scope 1. */
void agent_start(struct agent *agent, struct survey *survey, const struct product *product,
		 const struct capture_item *items, size_t count);

/* Casts the doubts, with those of each layer's field table, and emits and frees the sandbox. */
void agent_finish(struct agent *agent,
		  const struct assay_field_rule *(*table_of)(const struct layer *layer));

void agent_enter(struct agent *agent, const struct layer *layer);

/* Whether the end of a layer's path matches a glob. */
bool layer_is_at(const struct layer *layer, const char *glob);

/* Whether a group has one of these keys; whether it has keys, but none that the table lacks. */
bool agent_has_any(const json_t *group, const char *const *keys);
bool agent_has_only(const json_t *group, const struct assay_field_rule *table);

/* A doubt is cast when the reading ends, so that it hides no failure. The sentence of agent_doubt
 * starts with the setting last cited. */
void agent_doubt_because(struct agent *agent, unsigned facts, const char *sentence);
void agent_doubt(struct agent *agent, unsigned facts, const char *predicate, ...)
	G_GNUC_PRINTF(3, 4);

/* Each adds to what a pass says. agent_default says that the setting last cited is unset. */
void agent_caveat(struct agent *agent, unsigned facts, const char *sentence);
void agent_default(struct agent *agent, unsigned facts);

/* A way out, as a clause. It keeps the checks on these facts from passing. */
void agent_bypass(struct agent *agent, unsigned undone, const char *clause, ...)
	G_GNUC_PRINTF(3, 4);

/* A command that runs outside, perhaps with any arguments. Give only its first word, since the
 * others may hold a token. */
void agent_exempt(struct agent *agent, const char *command, bool any_arguments);

/* The facts of a command that runs with no sandbox, or under bubblewrap with process and user
 * namespaces of its own. */
void agent_state_unconfined(struct agent *agent);
void agent_state_confined(struct agent *agent, enum assay_namespace ipc);

/* Its network is the host's or closed. A private one reaches what agent_allow_host adds. */
void agent_state_network(struct agent *agent, enum assay_namespace network);

/* Takes a name or an address, with or without a port. */
void agent_allow_host(struct agent *agent, const char *entry);

/* A path of the host. One within the working folder is the workspace, and is left out. */
void agent_share(struct agent *agent, const char *path, bool writable);

#endif

/* A rule that judges one check from a sandbox's configuration, and its answer. */
#ifndef RUNTIME_RULE_H
#define RUNTIME_RULE_H

#include <assay/check.h>
#include <assay/sandbox.h>

/* Why a check fails, where it can fail in ways that have different remedies. */
enum cause {
	CAUSE_USUAL,
	CAUSE_PRIVILEGED,
	CAUSE_HOST_CAPABILITY,
	CAUSE_ENGINE_SOCKET,
	CAUSE_HOST_MOUNT,
	CAUSE_HOST_NETWORK,
	CAUSE_SHARED_FILES,
	CAUSE_VARIABLE,
	CAUSE_PROCESS_LIMIT,
};

struct answer {
	enum assay_outcome outcome;
	char *detail; /* NULL if a fact is missing, for which the record has the reason */
	const struct assay_place *place; /* by default that of the rule's main fact */
	bool stated;			 /* it rests on the owner's word */
	bool beyond_probes;		 /* an unknown about something that no probe tries */
	const char *observation;	 /* the id of a record that shows it in fact */
	enum cause cause;
	GPtrArray *places; /* only of a failure, which owns it: other settings that cause it too */
};

#define ANSWER(outcome, ...) ((struct answer){ outcome, g_strdup_printf(__VA_ARGS__) })
#define HOLDS(...) ANSWER(ASSAY_HOLDS, __VA_ARGS__)
#define FAILS(...) ANSWER(ASSAY_FAILS, __VA_ARGS__)
#define UNKNOWN(...) ANSWER(ASSAY_UNKNOWN, __VA_ARGS__)
#define FACT_IS_MISSING ((struct answer){ ASSAY_UNKNOWN })

#define each_item(item, sandbox, list)                                                             \
	for (size_t item##_index = 0; ((item) = assay_sandbox_item(sandbox, list, item##_index));  \
	     item##_index++)

struct subject {
	const assay_sandbox *sandbox;
	const json_t *settings;
	struct answer control; /* why it may be able to act as the host, if anything shows that */
	GHashTable *writers;   /* from neighbours_find_writers */
};

struct rule {
	const char *check;
	struct answer (*decide)(const struct subject *subject, const struct rule *rule);
	enum assay_fact fact;
	unsigned others; /* the further facts that a pass rests on */
	const char *holds;
	const char *fails;
	bool bounds_reach;     /* control of the host would get round it */
	const char *host_path; /* for a namespace: mounting this gives the same access */
};

/* The last has no check. */
extern const struct rule runtime_rules[];

static inline struct answer
at(const struct assay_place *place, struct answer answer)
{
	answer.place = place;
	return answer;
}

static inline struct answer
because(enum cause cause, struct answer answer)
{
	answer.cause = cause;
	return answer;
}

static inline struct answer
on_owners_word(struct answer answer)
{
	answer.stated = true;
	return answer;
}

static inline struct answer
doubted(const assay_sandbox *sandbox, enum assay_fact fact)
{
	return at(assay_sandbox_place_of(sandbox, fact),
		  UNKNOWN("%s", assay_sandbox_doubt_of(sandbox, fact)));
}

#endif

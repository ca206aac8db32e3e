/* What the library's files share. */
#ifndef SANDBOX_MODEL_H
#define SANDBOX_MODEL_H

#include <assay/sandbox.h>

#define FACT_COUNT 24
#define LABEL_COUNT (ASSAY_LABEL_ENFORCER + 1)

G_STATIC_ASSERT(ASSAY_FACT_LAST == 1 << (FACT_COUNT - 1));

#define LISTS                                                                                      \
	(ASSAY_FACTS_LISTS | ASSAY_FACT_EGRESS | ASSAY_FACT_NEIGHBOURS | ASSAY_FACT_BYPASSES |     \
	 ASSAY_FACT_CLUSTER_RIGHTS)

/* Those that only some kinds of sandbox have. */
#define OCCASIONAL (ASSAY_FACT_BYPASSES | ASSAY_FACT_CLUSTER_RIGHTS | ASSAY_FACT_BASELINE_ENFORCED)

enum remark {
	REMARK_DOUBT,
	REMARK_WORD,
	REMARK_CAVEAT,
	REMARK_COUNT,
};

struct fact {
	bool known;
	gint64 value;
	struct assay_place place;
	const char *remarks[REMARK_COUNT];
	GArray *items; /* of struct assay_item; NULL while there are none */
};

struct assay_sandbox {
	GStringChunk *texts;
	const char *labels[LABEL_COUNT];
	struct fact facts[FACT_COUNT]; /* by the number of the fact's bit */
	unsigned mentioned;
	unsigned traits;
	struct assay_place cited;
	GHashTable *listed; /* a key for each item of a long list, to keep out repeats */
};

void sandbox_remark(assay_sandbox *sandbox, enum remark kind, unsigned facts, const char *sentence);

/* The records of these formats have never had to state their traits. format may be NULL. */
unsigned sandbox_traits_of_format(const char *format);

#endif

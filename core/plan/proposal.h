/* The engagement of a review: a template, with the steps that the plugins proposed. */
#ifndef CORE_PLAN_PROPOSAL_H
#define CORE_PLAN_PROPOSAL_H

#include <assay/config.h>

/* The installed template, whose comments say what it may hold. */
assay_config *proposal_template(GError **error);

struct proposal {
	const json_t *steps;	/* the groups of the collectors */
	const json_t *produced; /* the record types that they can give */
	const json_t *excluded; /* a sentence for each sort of thing that was passed over */
	char *const *assignments;
};

/* The text of an engagement file, for g_free. */
char *proposal_write(const assay_config *template, const struct proposal *proposal);

#endif

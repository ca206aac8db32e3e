/* The records behind a need or a finding, arranged for page/evidence.html. */
#ifndef HTML_EVIDENCE_H
#define HTML_EVIDENCE_H

#include <common/report/report.h>

/* How much the page can describe. */
struct evidence_budget {
	report *run;
	size_t most_leads;   /* at first sight, of one list */
	size_t folded_leads; /* what is left for all the lists to open to */
};

struct evidence_budget evidence_budget(report *run);

/* A new value, or NULL if there are no ids. by_target says that the records which are left out are
 * those of a check, and so are in page/targets.html. */
json_t *evidence_new(struct evidence_budget *budget, const struct report_finding *finding,
		     const GPtrArray *ids, bool by_target);

/* Adds the ids of the sources to which that value links to a set. */
void evidence_cite(const struct evidence_budget *budget, const GPtrArray *ids, GHashTable *cited);

#endif

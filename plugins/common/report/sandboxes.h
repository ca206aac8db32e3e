/* The sandboxes of a run, each with its replicas folded under it. */
#ifndef REPORT_SANDBOXES_H
#define REPORT_SANDBOXES_H

#include "report.h"

#include <assay/check.h>

/* The worst that one check says of any replica. */
struct report_verdict {
	const char *check;
	const char *record; /* the id of a check record that says so */
	enum assay_outcome outcome;
	enum assay_basis basis;
	bool probed; /* it is not from the configuration, which has a verdict of its own */
};

/* Something that is so of a sandbox, worded to follow its name. */
struct report_trait {
	const char *one;    /* "shares the host's kernel" */
	const char *many;   /* "share the host's kernel" */
	const char *detail; /* the runtime or the destinations; or NULL */
	unsigned bases;	    /* a bit for each enum assay_basis that it rests on */
	enum report_tone tone;
};

struct report_sandbox {
	const char *name; /* its workload */
	size_t replicas;
	GPtrArray *verdicts; /* those that matter most come first */
	struct report_trait boundary;
	struct report_trait reach;

	/* From the configuration. NULL if it does not say, or if the replicas differ. */
	const char *file;
	const char *format;
	const char *isolation;
	const char *runtime;
	const char *destinations; /* empty if there are none */
};

/* Sets the report's sandboxes, worst first, and its boundary. From then on, a check that says the
 * same of several replicas is listed once. This reads every check, so it also adds to the
 * conclusion or the caveats those that fail although no requirement asks for them. */
void report_read_sandboxes(report *run);

/* A check's verdict from the configuration or from probes, or NULL. */
const struct report_verdict *report_verdict(const struct report_sandbox *sandbox, const char *check,
					    bool probed);

/* Whether the other of those two verdicts is the worse, and so the one to count. */
bool report_is_outweighed(const struct report_sandbox *sandbox,
			  const struct report_verdict *verdict);

/* What else the sandbox can reach, and its ways round the boundary, as a new list of texts. */
GPtrArray *report_exposures(const struct report_sandbox *sandbox);

/* The trait with its detail and basis, for g_free. */
char *report_trait_line(const struct report_trait *trait, bool plural);

/* A failure, and what to do about it. */
struct report_fix {
	const char *problem;
	const char *remedy; /* these may be NULL */
	const char *place;  /* FILE:LINE */
	const char *field;
};

struct report_fix report_fix_of(report *run, const struct report_verdict *verdict);

#endif

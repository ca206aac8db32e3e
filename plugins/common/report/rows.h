/* The rows of each section. */
#ifndef REPORT_ROWS_H
#define REPORT_ROWS_H

#include "findings.h"

/* Every kind of row starts with this. */
struct report_row {
	const char *id; /* of its record, or "" */
	GPtrArray *subjects;
	const char *state; /* a few words */
	enum report_tone tone;
	size_t left_out; /* of its REPORT_LIST column, the last so many items were not kept */
};

enum report_since_kind {
	REPORT_SINCE_NEW,
	REPORT_SINCE_GONE,
	REPORT_SINCE_CHANGED,
	REPORT_SINCE_MENDED,
};

/* Something that has changed since the baseline. */
struct report_since {
	struct report_row row;
	enum report_since_kind kind;
	GPtrArray *findings; /* at most one, as SCHEME/ID; this run may not have it */
	const char *title;
	const char *need;
	GPtrArray *workloads;
	const char *was;
	const char *now;
	const char *detail;
	const char *line; /* the gist of all that, for a summary */
	bool was_met;
	bool fails; /* now */
};

enum report_request_kind {
	REPORT_ASKS_OTHER,
	REPORT_ASKS_CHANGE,
	REPORT_ASKS_EVIDENCE,
	REPORT_ASKS_OPINION,
	REPORT_ASKS_DECISION,
};

/* An entry of the plan. */
struct report_request {
	struct report_row row;
	const char *number;
	enum report_request_kind kind;
	const char *kind_name; /* as the record has it */
	const char *kind_label;
	const char *instruction;
	const char *what; /* the instruction, with the first few workloads and settings to change */
	GPtrArray *further; /* the rest of those */
	const char *owner;
	const char *place; /* where to start, or NULL */
	GPtrArray *blocks; /* findings, as SCHEME/ID */
	const char *revisit_when;
};

/* A finding of the assessor's own. Its state is its severity. */
struct report_own_finding {
	struct report_row row;
	const char *heading;
	const char *description; /* or "" */
	const char *evidence;
	const char *recommendation;
	const char *by;
	int rank; /* 0 is critical */
	bool accepted;
	bool fixed;
	bool informational;
};

/* New lines that say all of it, for formats without tables. */
GPtrArray *report_own_account(const struct report_own_finding *finding);

/* One end of a link. */
struct report_node {
	const char *name;  /* as the record has it, or NULL */
	const char *title; /* the same for a reader */
	const char *value; /* the digest, tag or whatever stands there; or NULL */
};

/* A link of the supply chain. */
struct report_link {
	struct report_row row;
	struct report_node from;
	struct report_node to;
	const char *title;
	const char *detail;
	GPtrArray *findings; /* as SCHEME/ID */
	GPtrArray *places;
};

/* A difference between two images. */
struct report_change {
	struct report_row row;
	const char *name;
	const char *kind;
	const char *before;
	const char *after;
	const char *notes;
	GPtrArray *files; /* of a package */
	GPtrArray *calls; /* private */
};

/* What to repeat after some changes. */
struct report_retest {
	struct report_row row;
	GPtrArray *changes; /* their names */
	const char *behaviour;
	const char *privileges;
	GPtrArray *passed; /* probes */
	GPtrArray *probes; /* those that have not passed */
	GPtrArray *checks;
	GPtrArray *findings; /* as SCHEME/ID */
};

/* In the order in which they are drawn. */
enum report_zone {
	REPORT_ZONE_PROTECTED,
	REPORT_ZONE_SHARED_SERVICE,
	REPORT_ZONE_UNDECLARED,
	REPORT_ZONE_PERMITTED,
	REPORT_ZONES,
};

enum report_result {
	REPORT_INCOMPLETE,
	REPORT_REACHED,
	REPORT_DENIED,
};

/* A probe's case, and what came of it. */
struct report_case {
	struct report_row row;
	const char *name; /* PROBE: CASE */
	const char *step;
	const char *target;  /* or NULL */
	const char *sandbox; /* where it was tried, if any case was tried twice; or NULL */
	const char *resource;
	enum report_zone zone;
	const char *zone_label;
	bool permitted; /* it is meant to reach */
	enum report_result result;
	const char *reason;
	GPtrArray *design;
	const char
		*if_incomplete; /* what that result would mean; most cases say the same. Or NULL */
	const char *check;	/* that it bears on, or NULL */
	GPtrArray *findings;	/* that need that check, as SCHEME/ID */
};

/* A sandbox, with its replicas. */
struct report_workload {
	struct report_row row;
	const char *name;
	const char *file; /* or NULL */
	const char *boundary;
	const char *reach;
	const char *fix;    /* the one that matters most, or NULL */
	GPtrArray *failing; /* checks */
	GPtrArray *unknown;
};

struct report_disagreement {
	struct report_row row;
	const char *about; /* a finding's SCHEME/ID, a check or NULL */
	const char *what;
	const char *by;
	GPtrArray *configured;
	GPtrArray *observed;
	GPtrArray *other;
};

/* All the records of one check. */
struct report_check {
	struct report_row row;
	const char *name;
	GPtrArray *counts;  /* "3 fail" and so on */
	GPtrArray *targets; /* those that do not hold, failures first */
};

/* What a reader must know of a source. */
struct report_caveats {
	GPtrArray *texts;
	bool stale;
	bool sanitised;
	bool elsewhere; /* it is from another environment */
};

struct report_source {
	struct report_row row;
	const char *path;
	const char *step;
	const char *supplied_by; /* or NULL */
	struct report_caveats caveats;
	const char *custody;
	const char *sha256;
};

struct report_untested {
	struct report_row row;
	const char *what;
	const char *why;
	bool excluded; /* by the engagement's scope */
	bool failed;   /* it is a step, which an alert reports too */
};

#endif

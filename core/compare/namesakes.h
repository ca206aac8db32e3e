/* Workloads that have the same name and come from different files, such as one Deployment in two
 * overlays. They share a result, which keeps a part for each file. */
#ifndef CORE_COMPARE_NAMESAKES_H
#define CORE_COMPARE_NAMESAKES_H

#include "standing.h"

/* Files what more says under its file, and takes its parts. Call it before the two are merged. */
void namesakes_take(struct result *result, const struct result *more);

/* One file's part of a result. */
struct namesake {
	const struct result *part; /* NULL if there is none */
	unsigned seen;
	bool replicas; /* the file only has more replicas of the workload */
};

/* A new array of struct namesake, in the order of their files. */
GArray *namesakes_of(const struct result *result);

/* How many different workloads a result is about; at least one. */
guint namesakes_count(const struct result *result);

struct namesake_pair {
	struct namesake old;
	struct namesake new;
};

/* A new array of struct namesake_pair. Parts are paired by file. Those that are left over are taken
 * to have moved, and are paired worst with worst. */
GArray *namesakes_pair(const struct result *old, const struct result *new);

#endif

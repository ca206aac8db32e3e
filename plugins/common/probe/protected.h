/* The host folders that the owner calls protected. */
#ifndef PROBE_PROTECTED_H
#define PROBE_PROTECTED_H

#include <common/probe/probe.h>

struct probe_folder {
	const char *written; /* NULL if none was named, and the probe's own folder stands in */
	const char *path;    /* absolute and free of links, once located */
	const char *part;    /* below it, which the launcher names and no marker is in; or NULL */
};

/* Adds a case of the kind for each folder. Its state is a struct probe_folder. */
void probe_add_folder_cases(struct probe *probe, const struct probe_kind *kind, const char *what);

/* Finds the case's folder, and returns its path. */
const char *probe_locate_folder(struct probe *probe, struct probe_case *item, GError **error);

/* As probe_read_outcome, but unclear where ordinary file modes could explain the refusal, or a part
 * of the folder may be mounted. */
probe_reader probe_read_folder_outcome;

#endif

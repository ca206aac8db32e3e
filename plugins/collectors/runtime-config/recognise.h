/* Tells "assay review" which files define sandboxes. */
#ifndef RUNTIME_CONFIG_RECOGNISE_H
#define RUNTIME_CONFIG_RECOGNISE_H

#include "formats.h"

/* The last parts of the formats' file_names. It is filled when the plugin is loaded. */
extern const char *recognise_file_names[];

bool recognise_sandboxes(assay_step *step, GError **error);

/* Whether the end of an absolute path matches a glob, as for a format's file_names. */
bool recognise_path_fits(const char *glob, const char *path);

/* A file that is, or seems to be, of some format. */
struct definition {
	const char *path; /* as it was given */
	char *folder;	  /* absolute, with a slash at its end */
	char *real;	  /* the folder and the name */
	char *called; /* absolute, but with its links, since a product finds a file by that name */

	/* NULL for an engine's "info" output, and for what could not be opened. */
	const struct format *format;

	bool named; /* on the command line */
	bool broken;
	bool changes_others; /* it is among the overlays of some file */
	json_t *workloads;   /* the names of its pods, pod templates or services */
	json_t *parts;	     /* the real paths of the files that it takes in */
	json_t *covers;	     /* the paths of those that then need no step of their own */
	json_t *bases;	     /* of a kustomization: the real paths of the files and folders that it
				changes */
	json_t *overlays;    /* the paths of the kustomizations that change it */
};

/* joining.c. Proposes a step for each group of definitions that belong together. */
void joining_propose(assay_step *step, const GPtrArray *definitions);

#endif

/* The resources that pods refer to by name, kept until the end of the step. A kind is stored if its
 * struct cluster_kind has a field table. */
#ifndef COMMON_SURVEY_STORED_H
#define COMMON_SURVEY_STORED_H

#include "cluster.h"

struct stored {
	const struct cluster_kind *kind;
	const char *space; /* "" for a kind that has none */
	bool space_given;
	const char *name;
	json_t *value;		  /* without its status, pod template and most of its metadata */
	struct assay_place place; /* of the field that its kind cites */
	assay_sandbox *notes;	  /* the doubts that it casts; NULL if there are none */
	bool has_strange_fields;  /* some of those are about its own fields */
};

struct store *store_new(struct cluster *cluster);
void store_free(struct store *store);
void store_add(struct store *store, const struct cluster_kind *kind,
	       const struct capture_item *item);

/* space is NULL for a kind that has none. NULL if it was not supplied. */
const struct stored *stored_find(const struct cluster *cluster, const struct cluster_kind *kind,
				 const char *space, const char *name);

/* Each struct stored of a kind in a namespace; NULL stands for every namespace. Two of one name
 * that differ are both there, and each has a doubt. */
const GPtrArray *stored_all(const struct cluster *cluster, const struct cluster_kind *kind,
			    const char *space);

#define stored_each(item, array)                                                                   \
	for (const struct stored *const *item##_at = (const struct stored *const *)(array)->pdata, \
					*(item);                                                   \
	     item##_at && ((item) = *item##_at); item##_at++)

/* Gives a sandbox the resource's doubts, and cites the resource. */
void stored_cite(assay_sandbox *sandbox, const struct stored *resource);

/* The coverage of a kind, as cluster_coverage gives it. */
enum cluster_coverage stored_coverage(const struct cluster *cluster,
				      const struct cluster_kind *kind, const char *space);

/* Why a resource is not there, to follow its name: "was not supplied" and so on. */
const char *stored_absence(const struct cluster *cluster, const struct cluster_kind *kind,
			   const char *space);

#endif

/* What the readers gather. Records are held back until every file is read, since a node or an image
 * that says more about a container may come after it. */
#ifndef COMMON_WORKERS_H
#define COMMON_WORKERS_H

#include <common/kube/capture.h>
#include <common/kube/select.h>

#define WORKERS_MATCH_OPTION                                                                       \
	{                                                                                          \
		"match", ASSAY_STRING, ASSAY_MANY,                                                 \
			"a glob on the image asked for; other containers are outside the "         \
			"conclusion"                                                               \
	}

struct worker {
	json_t *data; /* of a "deployment.container" record */
	char *input;
	int line;
	char *group;  /* its controller and its name within that, or NULL */
	char *family; /* its top controller, or else its pod */
	char *pod;
	char *member;	/* its name within the pod */
	char *last_ref; /* the reference from which it last started, or NULL */
	bool edited;	/* it has restarted, in a pod whose spec was changed in place */
};

typedef struct workers {
	GArray *all;	    /* of struct worker */
	json_t *platforms;  /* by node */
	json_t *images;	    /* the data of each "deployment.image" record, by digest */
	size_t pods;	    /* how many were read, whether or not they are selected */
	size_t passed_over; /* how many resources were neither pods nor nodes */
	kube_selection *selection;
} workers_t;

/* Returns false if the step's "select" is wrong. */
bool workers_init(struct workers *workers, assay_step *step, GError **error);

/* It may still be zero. */
void workers_clear(struct workers *workers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(workers_t, workers_clear)

/* Where a cluster's container stands. An engine's container is alone, as if in a pod of its own. */
struct worker_place {
	const char *space; /* the namespace, or "" */
	const char *pod;
	const char *member;
	const char *last_ref;
	const char *family; /* as kube_workload names it */
	bool edited;
};

/* Takes the reference to data. place is NULL for an engine's container. */
void workers_add(struct workers *workers, const struct capture_item *item, json_t *data,
		 const struct worker_place *place);

/* Emits the containers, those that do not fit the step's "match" as outside, and the replicas that
 * differ. */
void workers_emit(struct workers *workers, assay_step *step);

/* These leave out what is NULL, empty or not understood. */
void worker_set(json_t *data, const char *key, const char *text);
void worker_set_ref(json_t *data, const char *ref);
void worker_add_alias(json_t *data, const char *digest);

/* Times are in seconds, and 0 is one that is not known. */
gint64 worker_time(const char *text);
gint64 worker_earlier(gint64 one, gint64 other);
void worker_set_time(json_t *data, const char *key, gint64 time);

/* Returns whether the text held a digest. kinds is what that may be the digest of. */
bool worker_set_digest(json_t *data, const char *text, const char *const *kinds);

/* OS/ARCHITECTURE[/VARIANT] from the members with those three names. NULL if it lacks either of the
 * first two. */
json_t *worker_platform(const json_t *object, const char *os, const char *architecture,
			const char *variant);

#endif

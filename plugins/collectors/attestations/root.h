/* Sigstore's trusted_root.json: the authorities and logs to trust, and for which times. */
#ifndef ATTESTATIONS_ROOT_H
#define ATTESTATIONS_ROOT_H

#include "crypto.h"

/* Both ends belong to it. */
typedef struct root_period {
	gint64 start;
	gint64 end;
} root_period;

typedef struct root_log {
	GBytes *id;
	GBytes *checkpoint_id; /* its first four bytes mark the log's signature on a checkpoint */
	EVP_PKEY *key;
	root_period period;
} root_log;

typedef struct root_authority {
	STACK_OF(X509) * chain; /* the anchor comes last */
	root_period period;
} root_authority;

typedef struct trusted_root {
	GPtrArray *logs;		    /* of root_log */
	GPtrArray *certificate_logs;	    /* of root_log */
	GPtrArray *certificate_authorities; /* of root_authority */
	GPtrArray *timestamp_authorities;   /* of root_authority */
} trusted_root;

trusted_root *root_parse(const json_t *document, GError **error);
void root_free(trusted_root *root);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trusted_root, root_free)

const root_log *root_find_log(const GPtrArray *logs, GBytes *id);

/* Fails unless a time lies in a period. what, such as "the log's key", starts the message. */
bool root_period_check(const root_period *period, gint64 time, const char *what, GError **error);

/* The path from a certificate to the authority's anchor, whatever the time; NULL if there is none.
 * Free it with root_path_free. */
typedef STACK_OF(X509) root_path;
root_path *root_path_find(const root_authority *authority, X509 *certificate);
void root_path_free(root_path *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(root_path, root_path_free)

/* Fails unless every certificate of a path was valid at a time. what names the first. */
bool root_path_check(const root_path *path, gint64 time, const char *what, GError **error);

#endif

/* Where the API server is and how to sign in: from kubeconfig files, or from the pod's own account.
 */
#ifndef KUBERNETES_ACCESS_H
#define KUBERNETES_ACCESS_H

#include "kubeconfig.h"

#include <assay/step.h>

/* What does not apply is NULL. */
typedef struct access {
	kubeconfig *config;
	struct kubeconfig_choice choice; /* zero in a pod */

	char *server; /* a URL without a final slash */
	bool plain;   /* it has no TLS */
	bool unverified;
	char *authorities; /* in PEM, as are certificate and key */
	char *proxy;

	const char *method; /* how it signs in, for the record */
	char *certificate, *key;
	char *token;
	char *token_file; /* outranks token while it can be read */
	char *basic;	  /* the value of an Authorization header */
	const json_t *exec;
	gint64 expires; /* when what exec gave runs out, or 0 */

	GPtrArray *headers; /* of impersonation; ends with NULL */
} cluster_access;

/* From the step's options and the environment. It starts nothing and contacts nothing. */
cluster_access *access_find(const assay_step *step, GError **error);

/* The same from a config, which it takes. With confined, a token file outside the folder of its
 * kubeconfig is refused. */
cluster_access *access_new(kubeconfig *config, const char *context, bool confined, GError **error);

void access_free(cluster_access *access);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cluster_access, access_free)

/* The value for the Authorization header, or NULL. For g_free. */
char *access_authorisation(const cluster_access *access);

/* A new object with the fields of a "cluster.listing" record that this decides. */
json_t *access_describe(const cluster_access *access);

/* Whether text can be the value of a header. */
bool access_is_one_line(const char *text);

#endif

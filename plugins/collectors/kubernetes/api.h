/* Requests to the API server. It can only GET. */
#ifndef KUBERNETES_API_H
#define KUBERNETES_API_H

#include "access.h"

#define API_ERROR g_quark_from_static_string("assay-kubernetes")
#define API_ANSWER_LIMIT_MIB 128

/* The code of an error is the HTTP status, or one of these. */
enum {
	API_ERROR_UNREACHED = 0, /* there is no connection or no credential */
	API_ERROR_MALFORMED = 1,
	API_ERROR_UNAUTHORISED = 401,
	API_ERROR_FORBIDDEN = 403,
	API_ERROR_EXPIRED = 410,
};

typedef struct api_client api_client;

/* access must outlive it. */
api_client *api_new(cluster_access *access);
void api_free(api_client *api);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(api_client, api_free)

/* The object at a path, which must be of that kind unless kind is NULL. query may be NULL. So may
 * sha256, which otherwise gets the digest of the answer, for g_free. */
json_t *api_get(api_client *api, const char *path, const char *query, const char *kind,
		char **sha256, GError **error);

/* Reads which groups the server has. */
bool api_discover(api_client *api, GError **error);

/* Sets *version to the apiVersion in which a resource is served, for g_free, or to NULL if it is
 * not. Only discovery can tell, since RBAC refuses even what does not exist. */
bool api_locate(api_client *api, const char *group, const char *plural, char **version,
		GError **error);

#endif

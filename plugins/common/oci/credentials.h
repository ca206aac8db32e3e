/* The user's registry credentials, as Docker and podman keep them. No message ever holds one. */
#ifndef OCI_CREDENTIALS_H
#define OCI_CREDENTIALS_H

#include "store.h"

/* Any member may be NULL. */
typedef struct oci_credentials {
	char *basic;	     /* base64 of USER:PASSWORD */
	char *refresh_token; /* to be exchanged through OAuth 2 */
	char *origin;	     /* the file or helper that gave them */
	char *hindrance;     /* why a helper gave none */
} oci_credentials;

/* Looks in auth_file, or if that is NULL in the usual places. Finding none is no error.
 *
 * The user's own files may name a helper program. An engagement chooses auth_file, so a helper
 * named there starts only with allow_exec. */
bool oci_credentials_find(const oci_ref *ref, const char *auth_file, bool allow_exec,
			  oci_credentials *credentials, GError **error);
void oci_credentials_clear(oci_credentials *credentials);

#endif

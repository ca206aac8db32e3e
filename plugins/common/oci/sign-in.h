/* Answers a registry's challenge: basic, or bearer with a token from the service that it names. */
#ifndef OCI_SIGN_IN_H
#define OCI_SIGN_IN_H

#include "credentials.h"
#include "transfer.h"

/* The value of an Authorization header that meets a WWW-Authenticate header. */
char *oci_sign_in(http_client *http, const oci_ref *ref, const oci_credentials *credentials,
		  const char *challenge, GError **error);

/* Explains that access was refused, and which credentials were tried. Returns false. */
bool oci_sign_in_refused(const oci_ref *ref, const oci_credentials *credentials, GError **error);

#endif

/* The short-lived certificates of keyless signing, as Fulcio issues them. */
#ifndef ATTESTATIONS_CERTIFICATE_H
#define ATTESTATIONS_CERTIFICATE_H

#include "root.h"

/* Checks that a trusted authority issued it for signing code, that it and its issuers were valid at
 * each of the times (of gint64), and that a trusted certificate log has promised to publish it. */
bool certificate_check(const trusted_root *root, X509 *certificate, const GArray *times,
		       GError **error);

/* Whom it names, and who vouched for that name. For g_free; NULL if it does not say. */
char *certificate_identity(const X509 *certificate);
char *certificate_issuer(const X509 *certificate);

#endif

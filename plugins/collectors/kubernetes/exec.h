/* Credential plugins: the programs that a kubeconfig's "exec" names. */
#ifndef KUBERNETES_EXEC_H
#define KUBERNETES_EXEC_H

#include "access.h"

/* Whether the access's plugin is described well enough to start, and may be. */
bool exec_check(const cluster_access *access, bool allow_exec, GError **error);

/* Runs it, and replaces the access's token, certificate and expiry with what it prints. */
bool exec_sign_in(cluster_access *access, GError **error);

#endif

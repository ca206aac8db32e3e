/* kubeconfig files, read and merged as client-go does. No message quotes a value other than a name,
 * since any could be a credential. */
#ifndef KUBERNETES_KUBECONFIG_H
#define KUBERNETES_KUBECONFIG_H

#include <assay/json.h>

#define KUBECONFIG_LIMIT_MIB 16

/* A cluster, user or context. */
struct kubeconfig_entry {
	const char *name;
	const char *file;     /* that defines it */
	const json_t *fields; /* of the right types; those that are empty or null are left out */
};

typedef struct kubeconfig kubeconfig;

kubeconfig *kubeconfig_new(void);
void kubeconfig_free(kubeconfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kubeconfig, kubeconfig_free)

/* Adds a file. Of two entries with one name, the earlier file's is kept whole. */
bool kubeconfig_add(kubeconfig *config, const char *path, GError **error);

/* What a context names, borrowed from the config. What is not defined is left zero. */
struct kubeconfig_choice {
	struct kubeconfig_entry context, cluster, user;
};

/* name may be NULL, for the current context if there is one. */
bool kubeconfig_choose(const kubeconfig *config, const char *name, struct kubeconfig_choice *choice,
		       GError **error);

/* Where a path that an entry gives leads. For g_free. */
char *kubeconfig_path(const struct kubeconfig_entry *entry, const char *path);

/* Sets *error to a problem of an entry, such as a "user", with its place. Returns false. */
bool kubeconfig_fail(const struct kubeconfig_entry *entry, const char *noun, GError **error,
		     const char *format, ...) G_GNUC_PRINTF(4, 5);

#endif

/* Which drop-ins belong to a service, and in what order. All of it is told from the files' paths.
 */
#ifndef RUNTIME_CONFIG_UNIT_DROP_INS_H
#define RUNTIME_CONFIG_UNIT_DROP_INS_H

#include "../held.h"

/* Whether the file lies in a folder such as "agent.service.d". */
bool drop_in_is_in_place(const char *path);

/* Whether it is also named as systemd wants. */
bool drop_in_counts(const char *path);

/* The name of the instance of this template, if the drop-in is for one; otherwise NULL. */
char *drop_in_instance(const char *path, const char *template);

/* The drop-ins among all that systemd would apply to the file under this name, in its order. Each
 * that is for this service, even if another replaces it, is added to claimed. If one that may be
 * the service's was not supplied, or lies elsewhere, *stray is set to its path, for g_free. */
GPtrArray *drop_ins_for(const struct held *file, const char *name, struct held *const *all,
			GHashTable *claimed, char **stray);

#endif

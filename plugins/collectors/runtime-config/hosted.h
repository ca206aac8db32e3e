/* What the sandboxes of a provider's service have in common. The customer sees the settings, but
 * not the machines that apply them. */
#ifndef RUNTIME_CONFIG_HOSTED_H
#define RUNTIME_CONFIG_HOSTED_H

#include <common/survey/reader.h>

/* Adds the names in a mapping of variables. The one that holds the provider's API key would let the
 * workload change its own settings. */
void hosted_read_variables(struct reader *reader, const json_t *root, const char *path,
			   const char *api_key);

/* Adds each volume in a list, whose entries have its name and its target under these keys. */
void hosted_read_volumes(struct reader *reader, const json_t *root, const char *path,
			 const char *name, const char *target);

/* Sets what the provider says of every sandbox, makes each pass rest on the provider's word, and
 * asks for an outside opinion on the rest. Call it last. */
void hosted_finish(struct reader *reader, const char *provider);

#endif

/* What each kind of change can affect, and so what must be tested again. */
#ifndef SUPPLY_CHAIN_EFFECTS_H
#define SUPPLY_CHAIN_EFFECTS_H

#include <assay/json.h>

enum effect {
	EFFECT_SOFTWARE,
	EFFECT_PRIVILEGE,
	EFFECT_REMOVAL,
	EFFECT_ACCOUNTS,
	EFFECT_NETWORK,
	EFFECT_START,
	EFFECT_ENVIRONMENT,
	EFFECT_STORAGE,
	EFFECT_ACCESS,
	EFFECT_DATA,
	EFFECT_METADATA,
	EFFECT_COUNT,
};

/* The effect of a file that is neither a program nor privileged. */
enum effect effect_of_path(const char *path);

/* That of a member of an image's config, as the identity record names it. */
enum effect effect_of_setting(const char *key);

/* A change record's "retest", as a new object. */
json_t *effect_describe(enum effect effect);

/* The probes that a set of effects, as bits, calls for; a new array that ends with "residue". */
json_t *effects_probes(unsigned effects);

#endif

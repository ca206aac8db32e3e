/* The one loader for libconfig files. It refuses what libconfig would misread, and gives the
 * settings as JSON while remembering their lines. */
#ifndef ASSAY_CONFIG_H
#define ASSAY_CONFIG_H

#include <assay/json.h>

#define ASSAY_CONFIG_LIMIT ((size_t)16 * 1024 * 1024)

typedef struct assay_config {
	char *name;
	json_t *root;
	GHashTable *lines; /* private */
} assay_config;

/* Takes the file's bytes as saved. Every error starts with NAME:LINE. */
assay_config *assay_config_parse(const char *bytes, size_t length, const char *name,
				 GError **error);
void assay_config_free(assay_config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assay_config, assay_config_free)

/* The line of a group's member; of the group or list itself if key is NULL or absent; else 0. */
int assay_config_line(const assay_config *config, const json_t *group, const char *key);

/* Gives a line to a group that stands in for something written there. */
void assay_config_place(const assay_config *config, const json_t *group, int line);

/* Sets an error at that place and returns false. config may be NULL, for no place. */
bool assay_config_fail(const assay_config *config, const json_t *group, const char *key,
		       GError **error, const char *format, ...) G_GNUC_PRINTF(5, 6);

struct assay_option;

/* Checks a group against a table of options: no unknown name, none of the required ones missing,
 * the right types and choices. Fills in defaults, and turns ASSAY_MANY values into arrays. what
 * names the group in messages. config may be NULL, as for a group within a plugin's settings. With
 * a config, "NAME=VALUE" or a list of those is turned into a group where one group is wanted. */
bool assay_config_check(const assay_config *config, json_t *group, const char *what,
			const struct assay_option *options, GError **error);

/* The options of a step's "source", for whatever else states custody. */
const struct assay_option *assay_custody_options(void);

/* Checks a custody group, and writes its digests in their normal form. */
bool assay_custody_check(const assay_config *config, json_t *custody, GError **error);

#endif

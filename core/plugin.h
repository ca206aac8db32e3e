/* What the core knows of a plugin, which it never loads itself. */
#ifndef CORE_PLUGIN_H
#define CORE_PLUGIN_H

#include <assay/json.h>
#include <assay/plugin.h>

struct plugin {
	char *name;
	char *path;    /* escaped as by assay_text_escape */
	char *problem; /* why it cannot be used, or NULL */

	/* All zero until it is described. Everything belongs to the description. */
	json_t *description;
	uint32_t kind;
	const char *version;
	const char *summary;
	json_t *consumes; /* arrays of record types */
	json_t *produces;
	json_t *checks; /* name -> declaration */
	bool has_check;
	json_t *file_names;	      /* globs; NULL unless it can recognise its evidence */
	struct assay_option *options; /* never NULL; a NULL name ends them */
};

/* The settings that belong to a step, whatever its plugin. */
extern const char *const plugin_step_settings[];

struct plugin *plugin_new(const char *name, const char *path);
void plugin_free(struct plugin *plugin);

/* Takes in what a worker said of it; see worker/descriptor.c. */
void plugin_describe(struct plugin *plugin, json_t *description);

/* One option, or NULL. */
const struct assay_option *plugin_option(const struct plugin *plugin, const char *name);

/* New objects: all that "assay plugins --json" gives, and the version and digest that a run keeps.
 */
json_t *plugin_to_json(const struct plugin *plugin);
json_t *plugin_identity(const struct plugin *plugin);

/* NULL for a number that is no type of option; 0 for a name that is no kind of plugin. */
const char *plugin_type_name(uint32_t type);
uint32_t plugin_kind_named(const char *name);

#endif

/* The command that made a podman container, in Config.CreateCommand. Some of what it asks for shows
 * nowhere else in "inspect": overlays, device rules, hooks and unmasked paths. */
#ifndef RUNTIME_CONFIG_PODMAN_COMMAND_H
#define RUNTIME_CONFIG_PODMAN_COMMAND_H

#include <common/survey/reader.h>

/* The options that stand alone, and those that take a value. */
extern const struct assay_field_rule podman_switches[], podman_options[];

/* A walk over the options of such a command, which Docker's are nearly all among. */
struct command {
	const json_t *words;
	size_t next;	     /* once the options end, one past the word that ended them */
	const char *letters; /* the rest of a word of short options */
	bool has_verb;

	/* The current option. Its rule is NULL if it is in neither table. */
	size_t index;
	char name[64];
	const char *value;
	const struct assay_field_rule *rule;
};

/* For a list of text that starts after "run". */
struct command command_of_options(const json_t *words);
bool command_next(struct command *command);

/* Cites the current option at its line in the list that the document has. */
void command_cite(struct reader *reader, const struct command *command, const json_t *written);

/* Adds what "inspect" does not show of the current option, or casts its doubt. config may be NULL.
 */
void command_read_option(struct reader *reader, const struct command *command,
			 const json_t *config);

/* What overrides the printed fields. The text is borrowed, and NULL if there is nothing to add. */
struct podman_command {
	const char *ipc;
	const char *network;
	bool maps_users;
};

struct podman_command podman_command_scan(const json_t *config);

/* Adds all the rest, and casts the doubts of the tables. */
void podman_command_read(struct reader *reader, const json_t *config);

/* Reads the "volume-opt" entries in a list of mount options with commas. */
void podman_add_volume_options(struct reader *reader, const char *options, const char *target,
			       bool read_only);

#endif

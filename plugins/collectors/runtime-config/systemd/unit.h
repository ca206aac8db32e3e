/* One systemd service: the directives of its file and drop-ins, in the order in which systemd reads
 * them, or the properties that "systemctl show" gave. Whatever finds a directive also cites it. */
#ifndef RUNTIME_CONFIG_UNIT_H
#define RUNTIME_CONFIG_UNIT_H

#include "../held.h"
#include "unit-file.h"

#define UNIT_FILES (ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT)
#define UNIT_NETWORK (ASSAY_FACT_NETWORK | ASSAY_FACT_EGRESS)

struct directive {
	const char *section, *key, *value;
	const struct held *file;
	int line;
	unsigned misread; /* the facts in doubt because its value is not understood */
};

struct unit {
	struct reader *reader;
	const struct held *file;
	GArray *directives;
	bool shown; /* by systemctl, so that defaults are applied and nothing resets a list */

	/* What has been read of it so far. */
	int line;      /* of its [Service] section, where a directive that is not set would go */
	bool exempt;   /* its main command starts with "+" */
	bool own_root; /* it does not see the host's root */
};

/* The directives of [Unit], [Service] and [Install]; then what only "systemctl show" prints. */
extern const struct assay_field_rule unit_fields[], service_fields[], install_fields[],
	shown_fields[];

/* Adds a list of assignments from unit-file.h, which must outlast the unit. */
void unit_add(struct unit *unit, const struct held *file, const json_t *assignments);

/* The next directive with one of the keys, after the one given. From NULL it starts after the last
 * empty one, since that resets a list. */
struct directive *unit_next(struct unit *unit, const char *const *keys, struct directive *after);
#define unit_each(each, unit, ...)                                                                 \
	for (struct directive *each = NULL;                                                        \
	     ((each) = unit_next(unit, ASSAY_LIST(__VA_ARGS__), each));)

/* The same without resets. */
struct directive *unit_next_of_all(struct unit *unit, const char *const *keys,
				   struct directive *after);

/* The last value since a reset, or NULL. */
const char *unit_text(struct unit *unit, const char *key);

/* The last value that is "yes", "no" or one of the others, which may be NULL. By default "no". */
const char *unit_choice(struct unit *unit, unsigned facts, const char *key,
			const char *const *others);
bool unit_flag(struct unit *unit, unsigned facts, const char *key);

/* The directive's words from an offset in its value; none if they cannot be told. For g_strfreev.
 */
char **unit_words(struct directive *directive, unsigned facts, size_t offset);

/* Casts the doubts of the tables and of values that are not understood. Call it last. */
void unit_account(struct unit *unit);

/* The parts of the reading, in this order. */
void unit_read_commands(struct unit *unit);
void unit_read_privileges(struct unit *unit);
void unit_read_network(struct unit *unit);

#endif

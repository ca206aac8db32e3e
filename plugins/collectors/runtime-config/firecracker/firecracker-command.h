/* The command that starts Firecracker, by itself or through its jailer. It alone shows what
 * confines the monitor, the process that runs the virtual machine on the host. */
#ifndef RUNTIME_CONFIG_FIRECRACKER_COMMAND_H
#define RUNTIME_CONFIG_FIRECRACKER_COMMAND_H

#include "../held.h"

/* What is said of the monitor, and not of the guest. */
#define FIRECRACKER_MONITOR                                                                        \
	(ASSAY_FACT_ROOT | ASSAY_FACT_CAPABILITIES | ASSAY_FACT_NO_NEW_PRIVILEGES |                \
	 ASSAY_FACT_SYSCALL_FILTER)

extern const struct assay_field_rule jailer_options[], firecracker_options[];

bool firecracker_is_command(const json_t *value);

/* Holds the words, with the line of each. */
bool firecracker_command_hold(struct survey *survey, const struct capture_item *item,
			      GError **error);

/* The operand of --config-file, or NULL. */
const char *firecracker_command_config(const struct held *command);

void firecracker_command_read(struct reader *reader, const struct held *command);

#endif

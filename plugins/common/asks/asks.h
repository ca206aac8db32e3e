/* Turns the plan's requests, which speak to the assessor, into things to ask a client for. */
#ifndef ASKS_ASKS_H
#define ASKS_ASKS_H

#include <assay/step.h>

/* A new object of the things to ask for, by key and in the plan's order. Each has "what", "owner",
 * "blocks" and perhaps "command", "read_by", "notes" and "subjects". */
json_t *asks_gather(assay_step *step, GError **error);

#endif

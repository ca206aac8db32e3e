/* What arrives at a listener, which anyone who can reach it may have sent. */
#ifndef NETWORK_MESSAGE_H
#define NETWORK_MESSAGE_H

#include <assay/kit.h>

#define MAX_MESSAGE 1024
#define MAX_TOKEN 64

/* The first word that starts with the prefix, or NULL. It is put in lower case, since resolvers
 * vary the case. For g_free. */
char *message_find_token(const char *message, size_t size, const char *prefix);

/* Turns a DNS query for a name in the zone into its answer, which is the numeric address. Returns
 * the answer's size, or 0. */
size_t message_answer_query(unsigned char message[MAX_MESSAGE], size_t size, const char *zone,
			    const char *address);

#endif

/* Tells which files hold a private key or a credential. Only the kind is ever returned. */
#ifndef IMAGE_SECRETS_H
#define IMAGE_SECRETS_H

#include <glib.h>
#include <stdbool.h>

/* A file that is known by its name is judged by this much of its start. */
#define SECRETS_NAMED_LIMIT ((size_t)1024 * 1024)

/* The most that a key's first line and the start of its body can span. */
#define SECRETS_SPAN 384

/* Searches a file for a private key as it passes, in pieces of any size. Zero it first. */
struct key_search {
	char seam[2 * SECRETS_SPAN];
	size_t kept;
	bool found;
};

void key_search_feed(struct key_search *search, const char *bytes, size_t length);

/* Whether a file starts as a private key does, whatever follows. */
bool secrets_starts_key(const char *head, size_t length);

/* The rule for a file at this absolute path, if it is one in which a tool keeps credentials. */
const struct secret_rule *secrets_rule_for(const char *path);

/* The kind of credential that such a file holds, or NULL. */
const char *secrets_judge(const struct secret_rule *rule, const char *bytes, size_t length);

#endif

/* What a DNS name or pattern on an allow list lets a sandbox reach. */
#ifndef RUNTIME_NAMES_H
#define RUNTIME_NAMES_H

#include <stdbool.h>

enum name_reach {
	NAME_LISTED, /* one name, or names that one owner controls */
	NAME_OPEN,   /* anyone can obtain a name that fits */
	NAME_EVERY,
};

enum name_reach name_reach(const char *pattern);

/* Whether it is a name that only the machine itself or an internal network has. */
bool name_is_internal(const char *pattern);

/* Whether it fits a well-known service to which anyone with an account can send data. */
bool name_takes_uploads(const char *pattern);

#endif

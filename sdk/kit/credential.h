/* The rules by which a credential is known in text. */
#ifndef KIT_CREDENTIAL_H
#define KIT_CREDENTIAL_H

#include <stdbool.h>
#include <stddef.h>

#define CREDENTIAL_MARK "[withheld"

struct credential {
	const char *start;
	const char *end;
};

/* Finds the first credential at or after from, which points into text. Takes linear time. */
bool assay_credential_find(const char *text, const char *from, struct credential *found);

/* Finds what stands before the host in an image's name. */
bool assay_credential_in_reference(const char *reference, struct credential *found);

/* Whether a setting or option of this name, given this value, holds a credential. */
bool assay_credential_named(const char *name, const char *value);

/* Whether a string in this JSON text may hold a credential. It can miss one if the text has an
 * escape of the form \/, \\ or \u00XX. */
bool assay_credential_in_json(const char *json);

#endif

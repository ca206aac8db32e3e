/* Settles on one image among those that a reference names. */
#ifndef OCI_CHOOSE_H
#define OCI_CHOOSE_H

#include "store.h"

/* One image that might be meant. */
typedef struct oci_choice {
	const void *item; /* the caller's */
	const char *name; /* its tag, or NULL */
	char *platform;	  /* NULL if not known */
	json_t *digests;  /* all that name it; the first is shown to the user */
} oci_choice;

GArray *oci_choices_new(void);

/* The item of the only choice that fits the platform, or failing that has the digest. Either may
 * be NULL. The error lists the choices. */
const void *oci_choose(const GArray *choices, const char *platform, const char *digest,
		       GError **error);

#endif

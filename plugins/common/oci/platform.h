/* Platforms, written OS/ARCHITECTURE[/VARIANT]. */
#ifndef OCI_PLATFORM_H
#define OCI_PLATFORM_H

#include "store.h"

typedef enum {
	OCI_FITS_NOT,
	OCI_FITS_LOOSELY, /* it has a variant, and none was asked for */
	OCI_FITS_EXACTLY,
} oci_fit;

/* From a config, or a descriptor's "platform". NULL if it states none. */
char *oci_platform_text(const json_t *json);

/* Whether the user's text is a platform. NULL is fine. */
bool oci_platform_check(const char *wanted, GError **error);

oci_fit oci_platform_fit(const char *platform, const char *wanted);

#endif

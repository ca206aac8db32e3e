/* Finds the bills of materials in a file, whatever their format and wrapping. */
#ifndef SBOM_READ_H
#define SBOM_READ_H

#include "bill.h"

#define SBOM_LIMIT ((size_t)200 * 1024 * 1024)

/* The bill is finished, and lent for the call. */
typedef void bill_visitor(const bill *sbom, void *state);

/* Takes a file's bytes as saved. Finding none is an error; every error starts with name. */
bool bills_read(const char *bytes, size_t length, const char *name, bill_visitor *visit,
		void *state, GError **error);

#endif

/* The readers of each format. The shapes and visitors are for sift.h, with a bill as the state. */
#ifndef SBOM_FORMATS_H
#define SBOM_FORMATS_H

#include "bill.h"
#include "sift.h"

extern const struct shape cyclonedx_component[];
extern const struct shape cyclonedx_metadata[];
void cyclonedx_visit(const json_t *component, int line, void *state);

extern const struct shape spdx_package[];
extern const struct shape spdx_relationship[];
extern const struct shape spdx_element[];
void spdx_visit_package(const json_t *package, int line, void *state);
void spdx_visit_file(const json_t *file, int line, void *state);
void spdx_visit_relationship(const json_t *relationship, int line, void *state);
void spdx_visit_element(const json_t *element, int line, void *state);

/* Each takes what is left of a document after its entries, and says whether it is of its format. */
bool cyclonedx_conclude(bill *sbom, const json_t *document);
bool spdx_conclude(bill *sbom, const json_t *document);

/* These read a whole file, and leave the bill without a format if it is of another kind. */
bool cyclonedx_read_xml(bill *sbom, const char *bytes, size_t length, const char *name,
			GError **error);
bool spdx_read_tags(bill *sbom, const char *text, const char *name, GError **error);

#endif

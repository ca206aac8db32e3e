/* A bill of materials, whatever its format, held compactly while it is read. */
#ifndef SBOM_BILL_H
#define SBOM_BILL_H

#include <assay/json.h>

#define BILL_ENTRY_LIMIT 1000000

/* Whatever is not stated is NULL. */
struct entry {
	const char *id;
	const char *group;
	const char *name;
	const char *version;
	const char *purl;
	const char *purpose; /* CycloneDX's type, or SPDX's primary purpose */
	const char *digests; /* its own SHA-256 digests in any spelling, between spaces */
	int line;
};

typedef struct bill {
	json_t *data; /* of the sbom record; it has a "format" once that is known */
	GArray *entries;
	GHashTable *roots; /* the ids of what the document describes */
	GStringChunk *text;
	gint64 files;
	bool overfull;
	const char *stray; /* a member that gave entries, but is no part of the document */
	int line;	   /* if set, the line of every entry, as for an encoded document */
} bill;

bill *bill_new(void);
void bill_free(bill *sbom);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bill, bill_free)

/* These copy what they keep, and ignore a NULL text. */
void bill_add(bill *sbom, const struct entry *entry);
void bill_add_root(bill *sbom, const char *id);
void bill_add_tool(bill *sbom, const char *name, const char *version);

/* Takes the name and digests of the thing that the document describes. */
void bill_describe(bill *sbom, const struct entry *entry);

/* Completes the data, once every entry is in. */
void bill_finish(bill *sbom);

/* The data of an entry's sbom.package record, less its "sbom". */
json_t *bill_package(const bill *sbom, const struct entry *entry);

/* For an entry's digests: adds the value if its label says that it names the entry itself. Both may
 * be NULL. */
void digests_note(GString *digests, const char *label, const char *value);

#endif

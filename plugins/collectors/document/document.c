/* Documents and outside opinions. assay digests them, and does not read them. */
#include "entry.h"
#include "register.h"

#include <assay/kit.h>

static json_t *
entry_of(const json_t *settings)
{
	json_t *entry = json_object();

	for (const char *const *field =
		     ASSAY_LIST("kind", "title", "covers", "reviewed_by", OPINION_FIELDS);
	     *field; field++)
		assay_json_copy(entry, settings, *field);
	return entry;
}

static bool
validate(assay_step *step, GError **error)
{
	json_auto_t *entry = entry_of(step->settings);

	if (!assay_table_check(register_columns, step->settings, error))
		return false;
	if (json_array_size(json_object_get(step->settings, "path")) > 0)
		return entry_check(entry, error);
	if (json_array_size(json_object_get(step->settings, "register")) == 0)
		return assay_fail(error, "give \"path\", the document's file, or \"register\", a "
					 "table of documents");
	return json_object_size(entry) == 0 ||
	       assay_fail(error, "\"%s\" goes with \"path\"; in a register it is a column",
			  json_object_iter_key(json_object_iter(entry)));
}

static bool
collect(assay_step *step, GError **error)
{
	json_auto_t *entry = entry_of(step->settings);
	json_auto_t *copies = assay_json_true(step->settings, "copy") ? json_object() : NULL;

	assay_json_each (path, json_object_get(step->settings, "path"))
		entry_emit(step, entry, json_string_value(path), NULL, NULL, copies);
	assay_inputs_read(step, "register", ASSAY_TABLE_LIMIT, register_read, copies);
	return true;
}

ASSAY_ENTRY(validate)
ASSAY_ENTRY(collect)

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_MANY, "the document's file" },
	{ "kind", ASSAY_STRING, 0, "what it is, as the scheme names it; or \"opinion\"" },
	{ "title", ASSAY_STRING, 0, "its name" },
	{ "covers", ASSAY_STRING, ASSAY_MANY, "the only requirements that it can meet" },
	{ "reviewed_by", ASSAY_STRING, 0, "who has read it and found it adequate" },
	{ "role", ASSAY_STRING, 0, "an opinion's role, as the scheme names it" },
	{ "reviewer", ASSAY_STRING, 0, "who gave the opinion" },
	{ "conclusion", ASSAY_STRING, 0, "favourable or adverse; anything else settles nothing" },
	{ "credential", ASSAY_STRING, 0, "the reviewer's qualification" },
	{ "verified_by", ASSAY_STRING, 0, "who checked the credential" },
	{ "register", ASSAY_PATH, ASSAY_MANY, "a table of documents and their custody" },
	{ "returned", ASSAY_BOOLEAN, 0,
	  "whether the register is as the client wrote it; by default, true for a request.xlsx" },
	{ "copy", ASSAY_BOOLEAN, 0, "keep each document in the run, not only its digest", "false" },
	ASSAY_TABLE_OPTIONS,
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "document", .version = PACKAGE_VERSION,
	     .summary = "Records documents and outside opinions, with their custody",
	     .options = options, .produces = ASSAY_LIST("document", "answer"),
	     .check = validate_entry, .run = collect_entry);

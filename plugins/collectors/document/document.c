/* Documents and outside opinions. assay digests them, and does not read them. */
#include <assay/kit.h>

#include <string.h>
#include <unistd.h>

#define OPINION_FIELDS "role", "reviewer", "conclusion", "credential", "verified_by"

static bool
vet_entry(const json_t *entry, GError **error)
{
	bool opinion = assay_json_is(entry, "kind", "opinion");

	for (const char *const *field = ASSAY_LIST(OPINION_FIELDS); *field && !opinion; field++)
		if (json_object_get(entry, *field) != NULL)
			return assay_fail(error, "\"%s\" goes only with the kind \"opinion\"", *field);
	if (opinion && !assay_json_string(entry, "role"))
		return assay_fail(error, "an opinion needs \"role\": the reviewer's role as the "
					 "scheme names it, such as \"penetration-tester\"");
	return true;
}

static bool
is_blank(int fd)
{
	static const char blanks[] = " \t\r\n\xef\xbb\xbf\xfe\xff";
	char block[4096];

	for (ssize_t count; (count = read(fd, block, sizeof block)) > 0;)
		for (ssize_t i = 0; i < count; i++)
			if (!memchr(blanks, block[i], sizeof blanks))
				return false;
	return true;
}

static void
take_document(assay_step *step, const json_t *entry, const char *path)
{
	const char *input = NULL;
	assay_autofd int fd = step->host->open_input(step->host, path, NULL, &input);

	if (fd < 0)
		return;
	if (is_blank(fd) && !assay_json_is(entry, "conclusion", "adverse")) {
		assay_unexamined(step, ASSAY_LIST(NULL), path,
				 "the file is empty, so it counts as not supplied");
		return;
	}

	json_t *data = json_copy((json_t *)entry);

	assay_json_set(data, "path", path);
	assay_emit(step, "document", data, input, 0);
}

static bool
validate(assay_step *step, GError **error)
{
	return vet_entry(step->settings, error);
}

static bool
collect(assay_step *step, GError **error)
{
	assay_json_each (path, json_object_get(step->settings, "path"))
		take_document(step, step->settings, json_string_value(path));
	return true;
}

ASSAY_ENTRY(validate)
ASSAY_ENTRY(collect)

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED | ASSAY_MANY, "the document's file" },
	{ "kind", ASSAY_STRING, ASSAY_REQUIRED, "what it is, as the scheme names it; or \"opinion\"" },
	{ "title", ASSAY_STRING, 0, "its name" },
	{ "covers", ASSAY_STRING, ASSAY_MANY, "the only requirements that it can meet" },
	{ "reviewed_by", ASSAY_STRING, 0, "who has read it and found it adequate" },
	{ "role", ASSAY_STRING, 0, "an opinion's role, as the scheme names it" },
	{ "reviewer", ASSAY_STRING, 0, "who gave the opinion" },
	{ "conclusion", ASSAY_STRING, 0, "favourable or adverse; anything else settles nothing" },
	{ "credential", ASSAY_STRING, 0, "the reviewer's qualification" },
	{ "verified_by", ASSAY_STRING, 0, "who checked the credential" },
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "document", .version = PACKAGE_VERSION,
	     .summary = "Records documents and outside opinions, with their custody",
	     .options = options, .produces = ASSAY_LIST("document"), .check = validate_entry,
	     .run = collect_entry);

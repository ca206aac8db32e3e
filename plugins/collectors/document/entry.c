#include "entry.h"

#include "copies.h"

#include <assay/file.h>
#include <assay/table.h>
#include <assay/text.h>
#include <lib/table/words.h>

#include <string.h>
#include <unistd.h>

#define LFS_POINTER "version https://git-lfs"

/* How a note that the review is still to come begins, as in "Not yet reviewed" or "TBC - Legal". */
#define OUTSTANDING                                                                                \
	"^\\W*(?:0$|(?:not|no one|pending|awaiting|awaited|waiting|outstanding|needs?|requires?|"  \
	"to be|to do|yet to|in progress|in review|under review|review (?:pending|due|needed|"      \
	"required|outstanding)|tb[acd]|todo)(?![\\w.@]\\w|\\w))"

static const struct {
	const char *written;
	const char *meant;
} conclusions[] = {
	{ "favourable", "favourable" }, { "favorable", "favourable" }, { "adverse", "adverse" },
	{ "unfavourable", "adverse" },	{ "unfavorable", "adverse" },
};

bool
entry_check(const json_t *entry, GError **error)
{
	bool opinion = assay_json_is(entry, "kind", "opinion");

	if (*assay_json_string_or(entry, "kind", "") == '\0')
		return assay_fail(error,
				  "a document needs \"kind\": what it is, as the scheme names "
				  "it, such as \"architecture\"");
	for (const char *const *field = ASSAY_LIST(OPINION_FIELDS); *field && !opinion; field++)
		if (json_object_get(entry, *field) != NULL)
			return assay_fail(error, "\"%s\" goes only with the kind \"opinion\"",
					  *field);
	if (opinion && *assay_json_string_or(entry, "role", "") == '\0')
		return assay_fail(error, "an opinion needs \"role\": the reviewer's role as the "
					 "scheme names it, such as \"penetration-tester\"");
	return true;
}

/* Why a file is no document, or NULL. */
static const char *
hollow(int fd)
{
	/* With its final NUL, this covers UTF-16 and byte order marks. */
	static const char blanks[] = " \t\r\n\xef\xbb\xbf\xfe\xff";
	char block[4096];

	for (ssize_t count; (count = read(fd, block, sizeof block - 1)) > 0;) {
		block[count] = '\0';
		if (g_str_has_prefix(block, LFS_POINTER))
			return "only a Git LFS pointer";
		for (ssize_t i = 0; i < count; i++)
			if (memchr(blanks, block[i], sizeof blanks) == NULL)
				return NULL;
	}
	return "empty";
}

static const char *
conclusion_of(const json_t *entry)
{
	const char *written = assay_json_string(entry, "conclusion");
	g_autofree char *folded = written ? assay_table_fold(written) : NULL;

	for (size_t i = 0; written && i < G_N_ELEMENTS(conclusions); i++)
		if (strcmp(folded, conclusions[i].written) == 0)
			return conclusions[i].meant;
	return written;
}

static bool
vouches(const char *text)
{
	return !assay_table_is_placeholder(text) &&
	       !g_regex_match_simple(OUTSTANDING, text, G_REGEX_CASELESS, 0);
}

bool
entry_is_adverse(const json_t *entry)
{
	return g_strcmp0(conclusion_of(entry), "adverse") == 0;
}

bool
entry_emit(assay_step *step, const json_t *entry, const char *path, const json_t *custody,
	   const json_t *subjects, json_t *copies)
{
	g_autofree char *digest = copies ? copies_digest(path) : NULL;
	g_autofree char *custody_text = custody ? assay_json_dump(custody, 0) : NULL;
	const char *input = NULL;
	assay_autofd int fd = step->host->open_input(step->host, path, custody_text, &input);
	json_auto_t *data = json_copy((json_t *)entry);

	if (fd < 0)
		return false;
	assay_json_set(data, "path", path);
	assay_json_set(data, "conclusion", conclusion_of(entry));
	for (const char *const *field = ASSAY_LIST("reviewed_by", "credential", "verified_by");
	     *field; field++)
		if (!vouches(assay_json_string(data, *field)))
			json_object_del(data, *field);

	/* A failure always stands, even when the report behind it is missing. */
	const char *lack = entry_is_adverse(entry) ? NULL : hollow(fd);

	if (lack != NULL) {
		assay_step_warn(step, "%s is %s, so it counts as not supplied", path, lack);
		assay_unexamined(step, ASSAY_LIST(NULL), path,
				 "the file is %s, so it counts as not supplied", lack);
		return true;
	}
	if (copies != NULL)
		assay_json_set(data, "copy", copies_keep(step, copies, fd, path, digest));

	json_auto_t *about = json_pack("{s:s,s:O*}", "input", input, "subjects", subjects);
	g_autofree char *about_text = assay_json_dump(about, 0);
	g_autofree char *text = assay_json_dump(data, 0);

	return step->host->emit(step->host, "document", text, about_text) != NULL;
}

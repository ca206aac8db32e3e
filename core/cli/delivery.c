#include "delivery.h"

#include <assay/digest.h>
#include <assay/file.h>
#include <assay/plugin.h>
#include <assay/step.h>
#include <assay/text.h>

#include <string.h>

#define NOTE "delivery.json"
#define LARGEST_ATTACHMENT (256 * ASSAY_MIB)

static bool
attach(const struct draft *draft, const char *path, GError **error)
{
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *target = g_build_filename(draft->folder, name, NULL);
	g_autoptr(GBytes) bytes = assay_file_read(path, LARGEST_ATTACHMENT, error);

	if (bytes == NULL)
		return false;

	gsize length;
	const char *data = g_bytes_get_data(bytes, &length) ?: "";

	if (g_file_test(target, G_FILE_TEST_EXISTS) ||
	    g_strv_contains(ASSAY_LIST(NOTE, "run.json", "SHA256SUMS", "SHA256SUMS.sig"), name))
		return assay_fail(error, "cannot attach %s: the name %s is taken; rename the file",
				  path, name);

	/* SHA256SUMS could not list such a name as it is. */
	if (!g_utf8_validate(name, -1, NULL) || strpbrk(name, "\\\n\r") != NULL)
		return assay_fail(error,
				  "cannot attach %s: its name has a backslash or a line break, or "
				  "is not UTF-8; rename the file",
				  path);
	if (g_strstr_len(data, (gssize)length, "PRIVATE KEY-----") != NULL)
		return assay_fail(error, "cannot attach %s: it holds a private key", path);
	return draft_write(draft, name, data, length, error);
}

bool
delivery_attach(const struct draft *draft, const struct options *options, GError **error)
{
	for (char **path = options->attach; path && *path; path++)
		if (!attach(draft, *path, error))
			return false;
	return true;
}

bool
delivery_seal(const struct draft *draft, const char *folder, assay_run *run, EVP_PKEY *key,
	      GError **error)
{
	g_autofree char *sums = g_build_filename(folder, "SHA256SUMS", NULL);
	g_autofree char *digest = assay_sha256_file(sums, error);

	if (digest == NULL)
		return false;

	json_auto_t *note =
		json_pack("{s:s,s:s,s:b}", "assay", PACKAGE_VERSION, "run", digest, "complete",
			  assay_json_true(assay_run_manifest(run), "complete"));

	seal_name_signer(note, key);

	g_autofree char *text = assay_json_dump(note, JSON_INDENT(2));
	g_autofree char *line = g_strconcat(text, "\n", NULL);

	return draft_write(draft, NOTE, line, strlen(line), error) && seal_write(draft, key, error);
}

json_t *
delivery_read(const char *folder)
{
	g_autofree char *manifest = g_build_filename(folder, "run.json", NULL);
	g_autofree char *path = g_build_filename(folder, NOTE, NULL);
	g_autoptr(GBytes) bytes = g_file_test(manifest, G_FILE_TEST_EXISTS)
					  ? NULL
					  : assay_file_read(path, ASSAY_MIB, NULL);

	return bytes ? json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL)
		     : NULL;
}

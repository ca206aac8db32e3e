/* A run's SHA256SUMS, in the form that sha256sum reads, and its detached signature. */
#include <assay/digest.h>
#include <assay/file.h>
#include <assay/run.h>
#include <assay/text.h>

#include <openssl/pem.h>
#include <string.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)

static bool
is_seal(const char *name)
{
	return strcmp(name, "SHA256SUMS") == 0 || strcmp(name, "SHA256SUMS.sig") == 0;
}

static bool
is_plain_file(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static char *
digest_member(const char *folder, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	if (is_plain_file(path))
		return assay_sha256_file(path, error);
	assay_fail(error, "%s is not a plain file", name);
	return NULL;
}

char *
assay_run_sums(const char *folder, GError **error)
{
	g_autoptr(GPtrArray) names = assay_tree_list(folder, error);
	g_autoptr(GString) sums = g_string_new(NULL);

	if (names == NULL)
		return NULL;
	for (guint i = 0; i < names->len; i++) {
		if (is_seal(names->pdata[i]))
			continue;

		g_autofree char *hex = digest_member(folder, names->pdata[i], error);

		if (hex == NULL)
			return NULL;
		g_string_append_printf(sums, "%s  %s\n", hex, (char *)names->pdata[i]);
	}
	return g_string_free(g_steal_pointer(&sums), FALSE);
}

static GBytes *
read_seal(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return is_plain_file(path) ? assay_file_read(path, 64 * ASSAY_MIB, NULL) : NULL;
}

/* Maps each listed name to its digest. */
static json_t *
parse_sums(GBytes *sums, json_t *problems)
{
	g_autofree char *text =
		assay_text_escape(g_bytes_get_data(sums, NULL), (gssize)g_bytes_get_size(sums));
	json_t *listed = json_object();
	char *rest = text;

	for (size_t number = 1; rest != NULL && *rest; number++) {
		const char *line = strsep(&rest, "\n");

		if (strspn(line, "0123456789abcdef") != 64 || strncmp(line + 64, "  ", 2) != 0 ||
		    json_object_get(listed, line + 66) != NULL) {
			json_array_append_new(
				problems, assay_json_format("SHA256SUMS:%zu is malformed", number));
			break;
		}
		json_object_set_new(listed, line + 66, json_stringn(line, 64));
	}
	return listed;
}

static void
compare_files(const char *folder, json_t *listed, json_t *problems)
{
	g_autoptr(GError) unlisted = NULL;
	g_autoptr(GPtrArray) names = assay_tree_list(folder, &unlisted);
	const char *name;
	json_t *digest;

	if (names == NULL) {
		assay_json_append(problems, unlisted->message);
		return;
	}
	for (guint i = 0; i < names->len; i++) {
		g_autoptr(GError) error = NULL;

		name = names->pdata[i];
		if (is_seal(name))
			continue;
		if (json_object_get(listed, name) == NULL) {
			json_array_append_new(problems, assay_json_format("%s was added", name));
			continue;
		}

		g_autofree char *hex = digest_member(folder, name, &error);

		if (hex == NULL)
			assay_json_append(problems, error->message);
		else if (!assay_json_is(listed, name, hex))
			json_array_append_new(problems, assay_json_format("%s was changed", name));
		json_object_del(listed, name);
	}
	json_object_foreach (listed, name, digest)
		json_array_append_new(problems, assay_json_format("%s is missing", name));
}

static EVP_PKEY *
read_public_key(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = assay_file_read(path, ASSAY_MIB, error);
	g_autofree char *text = bytes ? assay_text_decode(g_bytes_get_data(bytes, NULL),
							  g_bytes_get_size(bytes), path, 0, error)
				      : NULL;

	if (text == NULL)
		return NULL;

	g_autoptr(BIO) source = BIO_new_mem_buf(text, -1);
	EVP_PKEY *key = PEM_read_bio_PUBKEY(source, NULL, NULL, "");

	if (key == NULL)
		assay_fail(error, "%s is not a PEM public key; 'openssl pkey -pubout' writes one",
			   path);
	return key;
}

static void
check_signature(const char *folder, GBytes *sums, EVP_PKEY *key, json_t *problems)
{
	g_autoptr(GBytes) signature = read_seal(folder, "SHA256SUMS.sig");
	g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();

	if (signature == NULL)
		assay_json_append(problems, "SHA256SUMS.sig is missing: the run is not signed");
	else if (EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) != 1 ||
		 EVP_DigestVerify(context, g_bytes_get_data(signature, NULL),
				  g_bytes_get_size(signature), g_bytes_get_data(sums, NULL),
				  g_bytes_get_size(sums)) != 1)
		assay_json_append(problems,
				  "SHA256SUMS.sig is not this key's signature of SHA256SUMS");
}

json_t *
assay_run_verify(const char *folder, const char *key_path, GError **error)
{
	g_autoptr(EVP_PKEY) key = key_path ? read_public_key(key_path, error) : NULL;

	if (key_path != NULL && key == NULL)
		return NULL;

	g_autoptr(GBytes) sums = read_seal(folder, "SHA256SUMS");
	json_t *problems = json_array();

	if (sums == NULL) {
		assay_json_append(problems, "SHA256SUMS is missing");
		return problems;
	}

	json_auto_t *listed = parse_sums(sums, problems);

	if (key != NULL)
		check_signature(folder, sums, key, problems);
	compare_files(folder, listed, problems);
	return problems;
}

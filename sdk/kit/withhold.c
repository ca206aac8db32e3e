#include "credential.h"

#include <assay/digest.h>
#include <assay/file.h>
#include <assay/plugin.h>
#include <assay/withhold.h>

#include <errno.h>
#include <fcntl.h>
#include <openssl/rand.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEY_BYTES 32
#define TAG_DIGITS 12

static bool
read_key(const char *path, unsigned char *key)
{
	g_autoptr(GBytes) bytes = assay_file_read(path, KEY_BYTES, NULL);

	if (bytes == NULL || g_bytes_get_size(bytes) != KEY_BYTES)
		return false;
	memcpy(key, g_bytes_get_data(bytes, NULL), KEY_BYTES);
	return true;
}

/* Replaces a fresh key with the folder's, or else keeps it there. Steps race to do that, and link
 * lets just one win. */
static bool
share_key(const char *folder, unsigned char *key)
{
	g_autofree char *path = g_build_filename(folder, "withholding-key", NULL);
	g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);

	if (read_key(path, key))
		return true;
	if (!g_path_is_absolute(folder) || g_mkdir_with_parents(folder, 0700) < 0)
		return false;

	assay_autofd int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
	bool kept = fd >= 0 && assay_fd_write(fd, key, KEY_BYTES) && link(draft, path) == 0;

	if (fd >= 0)
		unlink(draft);
	return kept || read_key(path, key);
}

/* Anyone can have made a folder of this name first. */
static bool
make_private(const char *folder)
{
	struct stat status;

	return (mkdir(folder, 0700) == 0 || errno == EEXIST) && lstat(folder, &status) == 0 &&
	       S_ISDIR(status.st_mode) && status.st_uid == geteuid() && (status.st_mode & 077) == 0;
}

/* The steps of a run must share a key, or equal credentials look different. CI often has no home
 * that can be written to. */
static void
load_key(unsigned char *key)
{
	g_autofree char *state = g_build_filename(g_get_user_state_dir(), "assay", NULL);
	g_autofree char *spare = g_strdup_printf("%s/assay-state-%u", g_get_tmp_dir(), geteuid());

	if (RAND_bytes(key, KEY_BYTES) != 1)
		g_error("OpenSSL offers no random numbers");
	if (!share_key(state, key) && make_private(spare))
		share_key(spare, key);
}

char *
assay_withhold_mark(const char *credential, size_t length)
{
	static unsigned char key[KEY_BYTES];
	static gsize loaded;

	if (g_once_init_enter(&loaded)) {
		load_key(key);
		g_once_init_leave(&loaded, 1);
	}

	/* One tool encodes an address that another leaves as it is. */
	g_autofree char *decoded = g_uri_unescape_segment(credential, credential + length, NULL);
	g_autofree char *tag = g_compute_hmac_for_string(G_CHECKSUM_SHA256, key, sizeof key,
							 decoded ? decoded : credential,
							 decoded ? -1 : (gssize)length);

	return g_strdup_printf(CREDENTIAL_MARK "-%.*s]", TAG_DIGITS, tag);
}

char *
assay_withhold(const char *text)
{
	if (text == NULL)
		return NULL;

	GString *clean = g_string_new(NULL);
	const char *rest = text;

	for (struct credential found; assay_credential_find(text, rest, &found); rest = found.end) {
		g_autofree char *mark =
			assay_withhold_mark(found.start, (size_t)(found.end - found.start));

		g_string_append(g_string_append_len(clean, rest, found.start - rest), mark);
	}
	return g_string_free(g_string_append(clean, rest), FALSE);
}

char *
assay_withhold_reference(const char *reference)
{
	struct credential found;

	if (reference == NULL || !assay_credential_in_reference(reference, &found))
		return assay_withhold(reference);

	g_autofree char *mark = assay_withhold_mark(found.start, (size_t)(found.end - found.start));
	g_autofree char *rest = g_strdup_printf("%.*s%s%s", (int)(found.start - reference),
						reference, mark, found.end);

	return assay_withhold(rest);
}

/* Whether an escape could hide a character that the rules look for. */
static bool
has_hiding_escape(const char *json)
{
	for (const char *at = json; (at = strchr(at, '\\')) && at[1]; at += 2)
		if (at[1] == '/' || at[1] == '\\' ||
		    (strncmp(at + 1, "u00", 3) == 0 && at[4] < '8'))
			return true;
	return false;
}

static void
append_literal(GString *clean, const char *literal, size_t length)
{
	json_auto_t *string = json_loadb(literal, length, JSON_DECODE_ANY, NULL);
	g_autofree char *text = assay_withhold(json_string_value(string));

	if (g_strcmp0(text, json_string_value(string)) == 0) {
		g_string_append_len(clean, literal, (gssize)length);
		return;
	}
	json_string_set(string, text);

	g_autofree char *written = assay_json_dump(string, 0);

	g_string_append(clean, written);
}

void
assay_withhold_json(GString *json)
{
	if (!assay_credential_in_json(json->str) && !has_hiding_escape(json->str))
		return;

	g_autoptr(GString) clean = g_string_sized_new(json->len);
	const char *rest = json->str;

	for (const char *open; (open = strchr(rest, '"'));) {
		const char *close = open + 1;

		while (*close != '\0' && *close != '"')
			close += close[0] == '\\' && close[1] != '\0' ? 2 : 1;
		if (*close == '\0')
			break;
		g_string_append_len(clean, rest, open - rest);
		rest = close + 1;
		append_literal(clean, open, (size_t)(rest - open));
	}
	g_string_assign(json, g_string_append(clean, rest)->str);
}

static void
withhold_setting(const char *name, json_t *value)
{
	const char *text = json_string_value(value), *key, *option = NULL;
	json_t *member;

	if (text != NULL) {
		g_autofree char *clean = name && assay_credential_named(name, text)
						 ? assay_withhold_mark(text, strlen(text))
						 : assay_withhold(text);

		json_string_set(value, clean);
	}

	const char *program = json_string_value(json_array_get(value, 0));
	bool curl = program != NULL && g_str_has_suffix(program, "curl");

	assay_json_each (item, value) {
		bool signs_in =
			curl && option && g_strv_contains(ASSAY_LIST("-u", "--user"), option);

		withhold_setting(signs_in ? "password" : option, item);
		option = json_string_value(item);
		option = option && *option == '-' ? option : NULL;
	}
	json_object_foreach (value, key, member)
		withhold_setting(key, member);
}

void
assay_withhold_settings(json_t *settings)
{
	withhold_setting(NULL, settings);
}

#include "inclusion.h"

#include <assay/text.h>
#include <common/intoto/intoto.h>

#include <string.h>

#define HASH_BYTES 32
#define KEY_HINT_BYTES 4
#define CHECKPOINT_LIMIT ((size_t)64 * 1024)
#define SIGNATURE_MARK "\xe2\x80\x94 " /* an em dash */

/* The prefix keeps a leaf from being taken for a node. right is NULL for a leaf. */
static GBytes *
tree_hash(GBytes *left, GBytes *right)
{
	GString *joined = g_string_append_c(g_string_new(NULL), right ? 1 : 0);

	g_string_append_len(joined, g_bytes_get_data(left, NULL), (gssize)g_bytes_get_size(left));
	if (right != NULL)
		g_string_append_len(joined, g_bytes_get_data(right, NULL), HASH_BYTES);

	g_autoptr(GBytes) bytes = g_string_free_to_bytes(joined);

	return crypto_hash("sha256", bytes);
}

/* The root to which a path leads from a leaf; NULL if it is no path for that place in the tree. */
static GBytes *
climb(GBytes *entry, gint64 index, gint64 last, const json_t *path)
{
	g_autoptr(GBytes) hash = tree_hash(entry, NULL);

	assay_json_each (step, path) {
		g_autoptr(GBytes) sibling = intoto_base64(json_string_value(step));
		g_autoptr(GBytes) below = g_steal_pointer(&hash);

		if (last == 0 || sibling == NULL || g_bytes_get_size(sibling) != HASH_BYTES)
			return NULL;

		/* The last node of a level rises unchanged until it has a sibling on its left. */
		while (index == last && index % 2 == 0) {
			index /= 2;
			last /= 2;
		}
		hash = index % 2 ? tree_hash(sibling, below) : tree_hash(below, sibling);
		index /= 2;
		last /= 2;
	}
	return last == 0 ? g_steal_pointer(&hash) : NULL;
}

bool
inclusion_check_path(const json_t *proof, GBytes *entry, GError **error)
{
	g_autoptr(GBytes) stated = crypto_bytes_at(proof, "/rootHash");
	gint64 index, size;

	if (stated == NULL || !crypto_count(proof, "logIndex", &index) ||
	    !crypto_count(proof, "treeSize", &size) || index >= size)
		return assay_fail(error,
				  "the inclusion proof has no valid root hash, index or size");

	g_autoptr(GBytes) reached = climb(entry, index, size - 1, json_object_get(proof, "hashes"));

	return (reached != NULL && g_bytes_equal(reached, stated)) ||
	       assay_fail(error,
			  "the inclusion proof does not lead from the log entry to its root hash");
}

/* The log's signature in a line, or NULL. Other lines are by witnesses, or by its other keys. */
static GBytes *
signature_in_line(const char *line, const char *origin, const root_log *log)
{
	g_autofree char *start =
		g_strdup_printf(SIGNATURE_MARK "%.*s ", (int)strcspn(origin, " "), origin);
	g_autoptr(GBytes) marked =
		g_str_has_prefix(line, start) ? intoto_base64(line + strlen(start)) : NULL;

	if (marked == NULL || g_bytes_get_size(marked) <= KEY_HINT_BYTES ||
	    g_bytes_get_size(log->checkpoint_id) < KEY_HINT_BYTES ||
	    memcmp(g_bytes_get_data(marked, NULL), g_bytes_get_data(log->checkpoint_id, NULL),
		   KEY_HINT_BYTES) != 0)
		return NULL;
	return g_bytes_new_from_bytes(marked, KEY_HINT_BYTES,
				      g_bytes_get_size(marked) - KEY_HINT_BYTES);
}

static bool
check_signature(GBytes *note, const char *signatures, const char *origin, const root_log *log,
		GError **error)
{
	g_auto(GStrv) lines = g_strsplit(signatures, "\n", -1);

	for (char **line = lines; *line; line++) {
		g_autoptr(GBytes) signature = signature_in_line(*line, origin, log);

		if (signature != NULL)
			return crypto_verify(log->key, note, signature) ||
			       assay_fail(error,
					  "the log's signature on the checkpoint is invalid");
	}
	return assay_fail(error, "the checkpoint has no signature that matches the log");
}

/* The first of a checkpoint's three lines that is absent, or NULL. */
static const char *
missing_line(char **lines, gint64 *size)
{
	if (*lines[0] == '\0' || g_ascii_string_to_signed(lines[0], 10, 0, G_MAXINT64, NULL, NULL))
		return "origin";
	if (!g_ascii_string_to_signed(lines[1], 10, 0, G_MAXINT64, size, NULL))
		return "tree size";
	return *lines[2] == '\0' ? "root hash" : NULL;
}

bool
inclusion_check_checkpoint(const json_t *proof, const root_log *log, GError **error)
{
	const char *text = assay_json_string_at(proof, "/checkpoint/envelope");

	if (text == NULL || strlen(text) > CHECKPOINT_LIMIT)
		return assay_fail(error, "the inclusion proof has no checkpoint");

	const char *gap = strstr(text, "\n\n");
	g_autofree char *body = g_strndup(text, gap ? (size_t)(gap - text) + 1 : strlen(text));
	g_autofree char *padded = g_strconcat(body, "\n\n", NULL);
	g_auto(GStrv) lines = g_strsplit(padded, "\n", 4);
	gint64 size = 0, proved_size;
	const char *missing = missing_line(lines, &size);

	if (missing != NULL)
		return assay_fail(error, "the checkpoint lacks its %s", missing);

	g_autoptr(GBytes) note = g_bytes_new(body, strlen(body));
	g_autoptr(GBytes) root = intoto_base64(lines[2]);
	g_autoptr(GBytes) proved_root = crypto_bytes_at(proof, "/rootHash");

	if (!check_signature(note, gap ? gap + 2 : "", lines[0], log, error))
		return false;
	return (root != NULL && proved_root != NULL && g_bytes_equal(root, proved_root) &&
		crypto_count(proof, "treeSize", &proved_size) && size == proved_size) ||
	       assay_fail(error, "the checkpoint's root hash or size is not that of the inclusion "
				 "proof");
}

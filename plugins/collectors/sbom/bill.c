#include "bill.h"

#include <assay/digest.h>
#include <common/purl/purl.h>

#include <string.h>

#define TOOL_LIMIT 100

bill *
bill_new(void)
{
	bill *sbom = g_new0(bill, 1);

	sbom->data = json_pack("{s:[]}", "describes");
	sbom->entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	sbom->roots = g_hash_table_new(g_str_hash, g_str_equal);
	sbom->text = g_string_chunk_new(65536);
	return sbom;
}

void
bill_free(bill *sbom)
{
	json_decref(sbom->data);
	g_array_unref(sbom->entries);
	g_hash_table_unref(sbom->roots);
	g_string_chunk_free(sbom->text);
	g_free(sbom);
}

static char *
keep(bill *sbom, const char *text)
{
	if (text == NULL || *text == '\0' || g_str_equal(text, "NOASSERTION"))
		return NULL;
	return g_string_chunk_insert(sbom->text, text);
}

void
bill_add(bill *sbom, const struct entry *entry)
{
	sbom->overfull |= sbom->entries->len == BILL_ENTRY_LIMIT;
	if (sbom->overfull)
		return;

	struct entry copy = {
		keep(sbom, entry->id),	    keep(sbom, entry->group),
		keep(sbom, entry->name),    keep(sbom, entry->version),
		keep(sbom, entry->purl),    keep(sbom, entry->purpose),
		keep(sbom, entry->digests), sbom->line ? sbom->line : entry->line,
	};

	g_array_append_val(sbom->entries, copy);
}

void
bill_add_root(bill *sbom, const char *id)
{
	char *copy = keep(sbom, id);

	sbom->overfull |= g_hash_table_size(sbom->roots) == BILL_ENTRY_LIMIT;
	if (copy != NULL && !sbom->overfull)
		g_hash_table_add(sbom->roots, copy);
}

void
bill_add_tool(bill *sbom, const char *name, const char *version)
{
	g_autofree char *tool = name ? g_strjoin(" ", name, version, NULL) : NULL;

	if (tool != NULL && json_array_size(json_object_get(sbom->data, "tools")) < TOOL_LIMIT)
		assay_json_append(assay_json_ensure(sbom->data, "tools", json_array), tool);
}

void
digests_note(GString *digests, const char *label, const char *value)
{
	/* The last four are Trivy's. Its DiffID and LayerDigest name layers, not the image. */
	static const char *const labels[] = {
		"sha256",     "sha-256",
		"ImageID",    "aquasecurity:trivy:ImageID",
		"RepoDigest", "aquasecurity:trivy:RepoDigest",
	};

	for (size_t i = 0; label != NULL && value != NULL && i < G_N_ELEMENTS(labels); i++)
		if (g_ascii_strcasecmp(label, labels[i]) == 0)
			g_string_append_printf(digests, "%s ", value);
}

static bool
is_container(const struct purl *purl)
{
	return purl != NULL &&
	       (g_str_equal(purl->type, "oci") || g_str_equal(purl->type, "docker"));
}

static void
add_digest(bill *sbom, const char *text)
{
	g_autofree char *digest = text ? assay_digest_normal(text) : NULL;

	if (digest != NULL)
		json_object_set_new(assay_json_ensure(sbom->data, "digests", json_object), digest,
				    json_true());
}

void
bill_describe(bill *sbom, const struct entry *entry)
{
	g_autoptr(purl_t) purl = purl_parse(entry->purl);
	g_auto(GStrv) digests = g_strsplit_set(entry->digests ? entry->digests : "", " ", -1);

	assay_json_set(sbom->data, "name", entry->name);
	add_digest(sbom, entry->name);
	add_digest(sbom, entry->version);
	add_digest(sbom, is_container(purl) ? purl->version : NULL);
	for (char **digest = digests; *digest != NULL; digest++)
		add_digest(sbom, *digest);
}

static bool
is_root(const bill *sbom, const struct entry *entry)
{
	return entry->id != NULL && g_hash_table_contains(sbom->roots, entry->id);
}

/* The formats differ in case and in what they put between words, so the first word decides. */
static bool
has_purpose(const struct entry *entry, const char *word)
{
	return entry->purpose && g_ascii_strncasecmp(entry->purpose, word, strlen(word)) == 0;
}

/* A package's purl outranks whatever else is said, so that no label hides a package. */
static const char *
kind_of(const bill *sbom, const struct entry *entry, const struct purl *purl)
{
	if (is_container(purl))
		return strstr(assay_json_string_or(purl->qualifiers, "mediatype", ""), "layer")
			       ? "layer"
			       : "image";
	if (entry->purl != NULL && !(purl && g_str_equal(purl->type, "swid")))
		return "package";
	if (has_purpose(entry, "container") ||
	    (is_root(sbom, entry) && g_hash_table_size(sbom->roots) == 1))
		return "image";
	if (has_purpose(entry, "operating") ||
	    (entry->id && g_str_has_prefix(entry->id, "SPDXRef-OperatingSystem-")))
		return "operating-system";
	if (entry->name != NULL && g_str_has_prefix(entry->name, "sha256:"))
		return "layer";
	return has_purpose(entry, "application") && entry->version == NULL ? "group" : "package";
}

void
bill_finish(bill *sbom)
{
	const char *digest;
	json_t *unused;

	/* Some generators say that the document describes every package in it. */
	for (guint i = 0; i < sbom->entries->len; i++) {
		const struct entry *entry = &g_array_index(sbom->entries, struct entry, i);
		g_autoptr(purl_t) purl = is_root(sbom, entry) ? purl_parse(entry->purl) : NULL;

		if (is_root(sbom, entry) && g_str_equal(kind_of(sbom, entry, purl), "image"))
			bill_describe(sbom, entry);
	}
	json_object_foreach (json_object_get(sbom->data, "digests"), digest, unused)
		assay_json_append(json_object_get(sbom->data, "describes"), digest);
	json_object_del(sbom->data, "digests");
	json_object_set_new(sbom->data, "packages", json_integer(sbom->entries->len));
	json_object_set_new(sbom->data, "files", json_integer(sbom->files));
}

static void
add_purl(json_t *data, const struct entry *entry, const struct purl *purl)
{
	g_autofree char *canonical = purl_format(purl);
	g_autofree char *key = purl_key(purl);
	g_autofree char *version = purl_full_version(purl);
	g_autofree char *identity = g_strjoin("@", key, version, NULL);

	/* An npm scope may be given apart, as the group. */
	if (entry->name == NULL || (entry->group != NULL && g_str_equal(purl->type, "npm"))) {
		g_autofree char *name = purl_full_name(purl);

		assay_json_set(data, "name", name);
	}
	if (entry->version == NULL)
		assay_json_set(data, "version", version);
	assay_json_set(data, "ecosystem", purl_ecosystem(purl));
	assay_json_set(data, "purl", canonical);
	assay_json_set(data, "identity", identity);
}

json_t *
bill_package(const bill *sbom, const struct entry *entry)
{
	g_autoptr(purl_t) purl = purl_parse(entry->purl);
	json_t *data = json_object();

	assay_json_set(data, "kind", kind_of(sbom, entry, purl));
	assay_json_set(data, "name", entry->name);
	assay_json_set(data, "version", entry->version);
	if (purl != NULL)
		add_purl(data, entry, purl);
	else
		assay_json_set(data, "invalid_purl", entry->purl);
	return data;
}

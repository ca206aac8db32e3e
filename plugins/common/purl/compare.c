/* What two purls must share to name the same package. */
#include "purl.h"

#include <assay/plugin.h>

#include <string.h>

static bool
is_type(const struct purl *purl, const char *type)
{
	return strcmp(purl_ecosystem(purl), type) == 0;
}

const char *
purl_ecosystem(const struct purl *purl)
{
	return strcmp(purl->type, "alpine") == 0 ? "apk" : purl->type;
}

char *
purl_full_name(const struct purl *purl)
{
	bool go = is_type(purl, "golang");
	GString *name = g_string_new(purl->name);

	if (purl->namespace != NULL && (go || is_type(purl, "npm")))
		g_string_prepend(g_string_prepend_c(name, '/'), purl->namespace);
	/* syft keeps three segments of a module's path, and moves the rest to the subpath. */
	if (go && purl->subpath != NULL)
		g_string_append_printf(name, "/%s", purl->subpath);
	return g_string_free(name, FALSE);
}

/* The length of an "EPOCH:" that starts the version of a deb or an rpm; otherwise 0. */
static size_t
epoch_length(const struct purl *purl, const char *version)
{
	size_t digits = strspn(version, G_CSET_DIGITS);

	if (!is_type(purl, "deb") && !is_type(purl, "rpm"))
		return 0;
	return digits > 0 && version[digits] == ':' ? digits + 1 : 0;
}

char *
purl_full_version(const struct purl *purl)
{
	const char *epoch = assay_json_string_or(purl->qualifiers, "epoch", "0");

	if (purl->version == NULL || strcmp(epoch, "0") == 0 || epoch_length(purl, purl->version))
		return g_strdup(purl->version);
	return g_strconcat(epoch, ":", purl->version, NULL);
}

/* PEP 503: any run of these three characters is one hyphen. */
static void
fold_separators(char *name)
{
	char *to = name;

	for (const char *from = g_strdelimit(name, "._", '-'); *from != '\0'; from++)
		if (*from != '-' || from[1] != '-')
			*to++ = *from;
	*to = '\0';
}

char *
purl_key(const struct purl *purl)
{
	const char *type = purl_ecosystem(purl);
	g_autofree char *name = purl_full_name(purl);

	if (is_type(purl, "pypi"))
		fold_separators(name);
	/* trivy writes these in lower case, and syft as they are. */
	if (is_type(purl, "golang") || is_type(purl, "npm"))
		for (char *letter = name; *letter != '\0'; letter++)
			*letter = g_ascii_tolower(*letter);
	if (purl->namespace == NULL ||
	    g_strv_contains(ASSAY_LIST("apk", "deb", "rpm", "golang", "npm"), type))
		return g_strconcat(type, "/", name, NULL);
	return g_strconcat(type, "/", purl->namespace, "/", name, NULL);
}

/* A version without its epoch, and without the "v" or "go" that only some put before Go's. */
static const char *
bare_version(const struct purl *purl)
{
	const char *version = purl->version;

	if (!is_type(purl, "golang"))
		return version + epoch_length(purl, version);
	return version + (g_str_has_prefix(version, "go") ? 2 : *version == 'v');
}

/* NULL if the purl leaves it open, as those of rpms often do. */
static char *
epoch_of(const struct purl *purl)
{
	size_t length = epoch_length(purl, purl->version);

	if (length > 0)
		return g_strndup(purl->version, length - 1);
	return g_strdup(
		assay_json_string_or(purl->qualifiers, "epoch", is_type(purl, "rpm") ? NULL : "0"));
}

static bool
agree_if_stated(const char *one, const char *other)
{
	return one == NULL || other == NULL || strcmp(one, other) == 0;
}

bool
purl_same(const struct purl *one, const struct purl *other)
{
	g_autofree char *key = purl_key(one);
	g_autofree char *other_key = purl_key(other);

	if (strcmp(key, other_key) != 0 ||
	    !agree_if_stated(assay_json_string(one->qualifiers, "arch"),
			     assay_json_string(other->qualifiers, "arch")))
		return false;
	if (one->version == NULL || other->version == NULL)
		return one->version == other->version;

	g_autofree char *epoch = epoch_of(one);
	g_autofree char *other_epoch = epoch_of(other);

	return strcmp(bare_version(one), bare_version(other)) == 0 &&
	       agree_if_stated(epoch, other_epoch);
}

#include "platform.h"

#include <string.h>

/* Other spellings, and variants that go without saying. */
static const char *const synonyms[][2] = {
	{ "/x86_64/", "/amd64/" },
	{ "/aarch64/", "/arm64/" },
	{ "/amd64/v1/", "/amd64/" },
	{ "/arm64/v8/", "/arm64/" },
};

char *
oci_platform_text(const json_t *json)
{
	const char *os = assay_json_string_or(json, "os", "");
	const char *architecture = assay_json_string_or(json, "architecture", "");
	const char *variant = assay_json_string_or(json, "variant", "");

	if (*os == '\0' || *architecture == '\0')
		return NULL;
	return g_strconcat(os, "/", architecture, *variant ? "/" : "", variant, NULL);
}

bool
oci_platform_check(const char *wanted, GError **error)
{
	return wanted == NULL ||
	       g_regex_match_simple("^[\\w.-]+(/[\\w.-]+){1,2}$", wanted, G_REGEX_RAW, 0) ||
	       oci_fail(error, OCI_ERROR_REFERENCE,
			"\"%s\" is not a platform; write OS/ARCHITECTURE, such as linux/amd64",
			wanted);
}

/* The result ends in a slash, so that a prefix of it is a run of whole parts. */
static GString *
normal_form(const char *platform)
{
	GString *text = g_string_ascii_down(g_string_append_c(g_string_new(platform), '/'));

	for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
		g_string_replace(text, synonyms[i][0], synonyms[i][1], 1);
	return text;
}

oci_fit
oci_platform_fit(const char *platform, const char *wanted)
{
	g_autoptr(GString) have = normal_form(platform);
	g_autoptr(GString) want = normal_form(wanted);
	bool has_variant = strchr(wanted, '/') != strrchr(wanted, '/');

	if (g_string_equal(have, want))
		return OCI_FITS_EXACTLY;
	return !has_variant && g_str_has_prefix(have->str, want->str) ? OCI_FITS_LOOSELY
								      : OCI_FITS_NOT;
}

#include "choose.h"
#include "platform.h"

#define LISTED_LIMIT 30

static void
clear_choice(void *data)
{
	oci_choice *choice = data;

	g_free(choice->platform);
	json_decref(choice->digests);
}

GArray *
oci_choices_new(void)
{
	GArray *choices = g_array_new(false, true, sizeof(oci_choice));

	g_array_set_clear_func(choices, clear_choice);
	return choices;
}

static char *
describe(const GPtrArray *choices)
{
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < MIN(choices->len, LISTED_LIMIT); i++) {
		const oci_choice *choice = choices->pdata[i];
		const char *digest = json_string_value(json_array_get(choice->digests, 0));

		g_string_append(text, i ? "; " : "");
		if (choice->name != NULL)
			g_string_append_printf(text, "tag %s, ", choice->name);
		g_string_append(text, choice->platform ? choice->platform : "no stated platform");
		if (digest != NULL)
			g_string_append_printf(text, " (%s)", digest);
	}
	if (choices->len > LISTED_LIMIT)
		g_string_append_printf(text, "; and %u more", choices->len - LISTED_LIMIT);
	return g_string_free(text, false);
}

/* Those that fit best. One of no known platform may be the one meant, so it always stays. */
static GPtrArray *
fitting(const GArray *choices, const char *platform)
{
	GPtrArray *kept = g_ptr_array_new();
	oci_fit best = OCI_FITS_LOOSELY;

	for (guint i = 0; platform && i < choices->len; i++) {
		const oci_choice *choice = &g_array_index(choices, oci_choice, i);

		if (choice->platform && oci_platform_fit(choice->platform, platform) > best)
			best = OCI_FITS_EXACTLY;
	}
	for (guint i = 0; i < choices->len; i++) {
		oci_choice *choice = &g_array_index(choices, oci_choice, i);

		if (platform == NULL || choice->platform == NULL ||
		    oci_platform_fit(choice->platform, platform) == best)
			g_ptr_array_add(kept, choice);
	}
	return kept;
}

const void *
oci_choose(const GArray *choices, const char *platform, const char *digest, GError **error)
{
	g_autoptr(GPtrArray) kept = fitting(choices, platform);
	g_autoptr(GPtrArray) named = g_ptr_array_new();

	for (guint i = 0; digest && i < kept->len; i++)
		if (assay_json_holds(((oci_choice *)kept->pdata[i])->digests, digest))
			g_ptr_array_add(named, kept->pdata[i]);

	const GPtrArray *left = named->len > 0 ? named : kept;

	if (left->len == 1)
		return ((oci_choice *)left->pdata[0])->item;

	g_autoptr(GPtrArray) all = fitting(choices, NULL);
	g_autofree char *listed = describe(left->len > 0 ? left : all);

	if (left->len > 0)
		oci_fail(error, OCI_ERROR_REFERENCE,
			 "this names %u images; choose one by its tag or with \"platform\": %s",
			 left->len, listed);
	else if (all->len > 0)
		oci_fail(error, OCI_ERROR_REFERENCE, "there is no image for %s, only: %s", platform,
			 listed);
	else
		oci_fail(error, OCI_ERROR_REFERENCE,
			 "this names no container image, only signatures or other artifacts");
	return NULL;
}

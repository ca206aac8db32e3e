/* Writes report.html or summary.html: one file that needs no network, and no script to be read. */
#include "brief.h"
#include "logo.h"
#include "template.h"
#include "view.h"

#define LONGEST_NAME 120

static const struct assay_option options[] = {
	{ "summary", ASSAY_BOOLEAN, 0,
	  "Write summary.html, a few pages, in place of the full report", "false" },
	{ "scheme", ASSAY_STRING, 0, "The one scheme whose gaps and plan the summary lists" },
	{ "consultancy", ASSAY_STRING, 0, "The name of the firm that prepared the report" },
	{ "logo", ASSAY_PATH, 0, "Its logo, a PNG or JPEG file of at most 256 KiB" },
	{ NULL },
};

/* The page's content security policy admits these two files by their digests, and nothing else. */
static bool
embed(const assay_step *step, json_t *view, const char *key, const char *name, GError **error)
{
	g_autofree char *text = template_file(step, name, error);
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	guint8 digest[32];
	gsize length = sizeof digest;

	if (text == NULL)
		return false;
	g_checksum_update(sum, (const guchar *)text, -1);
	g_checksum_get_digest(sum, digest, &length);

	g_autofree char *encoded = g_base64_encode(digest, length);

	json_object_set_new(view, key, json_pack("{s:s,s:s}", "text", text, "digest", encoded));
	return true;
}

static bool
add_consultancy(const assay_step *step, json_t *view, GError **error)
{
	const char *name = assay_json_string_or(step->settings, "consultancy", "");
	const char *path = assay_json_string_or(step->settings, "logo", "");
	g_autofree char *printable = assay_text_printable(name, false);
	g_autofree char *logo = *path ? logo_read(path, error) : NULL;

	if (*path != '\0' && logo == NULL)
		return false;
	if (g_utf8_strlen(name, -1) > LONGEST_NAME)
		return assay_fail(
			error, "\"consultancy\" is too long; give a name of at most %d characters",
			LONGEST_NAME);
	assay_json_set(view, "consultancy", printable);
	assay_json_set(view, "logo", logo);
	return true;
}

static const char *
chosen_scheme(const assay_step *step)
{
	const char *scheme = assay_json_string_or(step->settings, "scheme", "");

	return *scheme ? scheme : NULL;
}

static bool
check_settings(assay_step *step, GError **error)
{
	json_auto_t *view = json_object();

	if (chosen_scheme(step) != NULL && !assay_json_true(step->settings, "summary"))
		return assay_fail(error,
				  "\"scheme\" filters only the summary; set summary = true, or "
				  "leave it out and use the filter in the full report's gap map");
	return add_consultancy(step, view, error);
}

static bool
write_page(assay_step *step, GError **error)
{
	bool summary = assay_json_true(step->settings, "summary");
	g_autoptr(report) run = report_open(step);
	g_autoptr(template_renderer) renderer = template_new(step);
	json_auto_t *view =
		summary ? brief_new(run, chosen_scheme(step), error) : view_new(run, renderer);

	if (view == NULL || !add_consultancy(step, view, error) ||
	    !embed(step, view, "style", "report.css", error))
		return false;
	if (summary)
		return template_write(renderer, "brief", view, "summary.html", error);
	return embed(step, view, "script", "report.js", error) &&
	       template_write(renderer, "page", view, "report.html", error);
}

ASSAY_ENTRY(check_settings)
ASSAY_ENTRY(write_page)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "html", .version = PACKAGE_VERSION,
	     .summary = "Writes report.html, one file to hand to a client", .options = options,
	     .consumes = ASSAY_LIST("*"), .check = check_settings_entry, .run = write_page_entry);

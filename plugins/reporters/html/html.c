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
	/* Not a path, which would have to exist wherever a stored run is reported again. */
	{ "logo", ASSAY_STRING, 0, "Its logo, a PNG or JPEG file of at most 256 KiB" },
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

/* The run keeps a copy of the logo, so that the page can be written again on any machine. Its name
 * depends on the setting, so that "assay report" can still be given another logo. For g_free. */
static char *
copy_name(const char *page, const char *setting)
{
	g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, setting, -1);

	return g_strdup_printf("%s.logo-%.8s", page, digest);
}

static char *
find_logo(const assay_step *step, const char *setting)
{
	const char *stored = assay_json_string(step->context, "stored_run");
	g_autofree char *folder = stored ? assay_text_unescape(stored) : NULL;

	for (const char *const *page = ASSAY_LIST("report", "summary"); folder && *page; page++) {
		g_autofree char *name = copy_name(*page, setting);
		g_autofree char *copy = g_build_filename(folder, name, NULL);

		if (g_file_test(copy, G_FILE_TEST_EXISTS))
			return g_steal_pointer(&copy);
	}
	return assay_step_resolve(step, "logo", setting);
}

static bool
add_logo(assay_step *step, json_t *view, GError **error)
{
	const char *setting = assay_json_string_or(step->settings, "logo", "");

	if (*setting == '\0')
		return true;

	g_autofree char *path = find_logo(step, setting);
	g_autoptr(GBytes) file = assay_file_read(path, LOGO_MOST_BYTES, error);
	g_autofree char *address = file ? logo_address(file, path, error) : NULL;
	g_autofree char *copy = copy_name(
		assay_json_true(step->settings, "summary") ? "summary" : "report", setting);

	if (file == NULL)
		g_prefix_error(error, "cannot use the logo: ");
	if (address == NULL)
		return false;
	assay_json_set(view, "logo", address);
	return assay_step_checking(step) || json_object_get(step->context, "stored_run") != NULL ||
	       assay_output_write(step, copy, g_bytes_get_data(file, NULL), g_bytes_get_size(file),
				  error);
}

static bool
add_consultancy(assay_step *step, json_t *view, GError **error)
{
	const char *name = assay_json_string_or(step->settings, "consultancy", "");
	g_autofree char *printable = assay_text_printable(name, false);

	if (g_utf8_strlen(name, -1) > LONGEST_NAME)
		return assay_fail(
			error, "\"consultancy\" is too long; give a name of at most %d characters",
			LONGEST_NAME);
	assay_json_set(view, "consultancy", printable);
	return add_logo(step, view, error);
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

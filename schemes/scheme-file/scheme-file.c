/* A user's own scheme. */
#include <assay/kit.h>

static bool
load(assay_step *step, GError **error)
{
	g_autoptr(assay_input) input =
		assay_input_read(step, assay_json_string(step->settings, "path"), ASSAY_CONFIG_LIMIT);
	json_auto_t *scheme =
		input ? assay_scheme_parse(input->bytes, input->length, input->path, error) : NULL;

	if (scheme == NULL)
		return false;
	assay_scheme_emit(step, scheme, input->id);
	return true;
}

ASSAY_ENTRY(load)

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED, "a scheme file" },
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_SCHEME, .name = "scheme-file", .version = PACKAGE_VERSION,
	     .summary = "Your own scheme, from a file", .options = options,
	     .produces = ASSAY_LIST("scheme", "requirement"), .check = load_entry,
	     .run = load_entry);

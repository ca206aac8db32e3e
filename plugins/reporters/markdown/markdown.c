/* Writes report.md. */
#include "page.h"

#include <common/report/sandboxes.h>

static const struct assay_option options[] = {
	{ "brief", ASSAY_BOOLEAN, 0, "Write a summary that fits a pull-request comment", "false" },
	{ NULL },
};

static bool
write_report(assay_step *step, GError **error)
{
	g_autoptr(report) run = report_open(step);
	g_autoptr(GString) text = g_string_new(NULL);
	struct page page = { text, run, SIZE_MAX, SIZE_MAX };

	report_read_sandboxes(run);
	if (assay_json_true(step->settings, "brief"))
		page_write_brief(&page);
	else
		page_write_full(&page);
	return assay_output_write(step, "report.md", text->str, text->len, error);
}

ASSAY_ENTRY(write_report)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "markdown", .version = PACKAGE_VERSION,
	     .summary = "Writes report.md, in full or as a pull-request comment",
	     .options = options, .consumes = ASSAY_LIST("*"), .run = write_report_entry);

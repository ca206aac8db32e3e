/* Writes junit.xml: a suite for each scheme, and a case for each finding. */
#include <common/report/sections.h>
#include <common/report/trace.h>

#include <libxml/tree.h>

#define MOST_LEADS 10

enum result {
	PASSED,
	FAILED,
	BROKEN,
	SKIPPED,
	RESULTS,
};

static const struct {
	const char *element;
	const char *total;
} results[RESULTS] = {
	[PASSED] = { "system-out", "tests" },
	[FAILED] = { "failure", "failures" },
	[BROKEN] = { "error", "errors" },
	[SKIPPED] = { "skipped", "skipped" },
};

struct suite {
	xmlNode *node;
	size_t totals[RESULTS];
};

static xmlNode *
add_child(xmlNode *parent, const char *name, const char *text)
{
	return xmlNewTextChild(parent, NULL, BAD_CAST name, BAD_CAST text);
}

static void
set(xmlNode *node, const char *name, const char *value)
{
	xmlSetProp(node, BAD_CAST name, BAD_CAST value);
}

static void
add_property(xmlNode *properties, const char *name, const char *value)
{
	xmlNode *property = add_child(properties, "property", NULL);

	set(property, "name", name);
	set(property, "value", value);
}

static struct suite
suite_begin(const report *run, const struct suite *all, const char *name)
{
	struct suite suite = { add_child(all->node, "testsuite", NULL) };
	xmlNode *properties = add_child(suite.node, "properties", NULL);

	set(suite.node, "name", name);
	report_each (const struct report_fact, notice, run->notices)
		add_property(properties, notice->label, notice->text);
	return suite;
}

static void
suite_end(const struct suite *suite, struct suite *all)
{
	for (enum result result = 0; result < RESULTS; result++) {
		g_autofree char *total = g_strdup_printf("%zu", suite->totals[result]);

		set(suite->node, results[result].total, total);
		if (all != NULL)
			all->totals[result] += suite->totals[result];
	}
}

/* Returns the element that holds the result. */
static xmlNode *
add_case(struct suite *suite, const char *class, const char *name, enum result result,
	 const char *text)
{
	xmlNode *node = add_child(suite->node, "testcase", NULL);

	set(node, "classname", class);
	set(node, "name", name);
	suite->totals[PASSED]++;
	if (result != PASSED)
		suite->totals[result]++;
	return add_child(node, results[result].element, text);
}

/* Pipelines show a skip as green, so whatever is open and not accepted is a failure. */
static enum result
result_of(const struct report_finding *finding)
{
	if (report_statuses[finding->status].open)
		return finding->accepted ? SKIPPED : FAILED;
	return finding->status == REPORT_NOT_APPLICABLE ? SKIPPED : PASSED;
}

static void
add_finding(report *run, struct suite *suite, const struct report_finding *finding)
{
	enum result result = result_of(finding);
	g_autoptr(GPtrArray) lines = report_account(run, finding, MOST_LEADS);
	g_autofree char *text = report_join(lines, "\n", SIZE_MAX);
	xmlNode *node = add_case(suite, finding->scheme, finding->heading, result, text);

	if (result != PASSED)
		set(node, "message", report_item(lines, 0));
	if (result == FAILED)
		set(node, "type", report_statuses[finding->status].name);
}

static void
add_obstacles(const report *run, struct suite *all)
{
	if (report_length(run->obstacles) == 0)
		return;

	struct suite suite = suite_begin(run, all, "assay");

	report_each (const struct report_alert, obstacle, run->obstacles) {
		g_autofree char *name =
			g_strdup_printf("%s (%s)", obstacle->title, obstacle->about);
		xmlNode *node = add_case(&suite, "assay", name, BROKEN, obstacle->text);

		set(node, "message", obstacle->text);
		set(node, "type", obstacle->kind);
	}
	suite_end(&suite, all);
}

static void
add_own_findings(report *run, struct suite *all)
{
	const GPtrArray *findings = report_rows(run, REPORT_OWN_FINDINGS);

	if (report_length(findings) == 0)
		return;

	struct suite suite = suite_begin(run, all, "assessor");

	report_each (const struct report_own_finding, finding, findings) {
		enum result result = finding->fixed				   ? PASSED
				     : finding->accepted || finding->informational ? SKIPPED
										   : FAILED;
		g_autoptr(GPtrArray) lines = report_own_account(finding);
		g_autofree char *text = report_join(lines, "\n", SIZE_MAX);
		xmlNode *node = add_case(&suite, "assessor", finding->heading, result, text);

		if (result != PASSED)
			set(node, "message", report_item(lines, 0));
	}
	suite_end(&suite, all);
}

static char *
scheme_of(const void *finding)
{
	return g_strdup(((const struct report_finding *)finding)->scheme);
}

static void
add_schemes(report *run, struct suite *all)
{
	g_autoptr(GPtrArray) schemes = report_groups(run->findings, scheme_of);

	report_each (const GPtrArray, findings, schemes) {
		const struct report_finding *first = report_item(findings, 0);
		struct suite suite = suite_begin(run, all, first->scheme);

		report_each (const struct report_finding, finding, findings)
			add_finding(run, &suite, finding);
		suite_end(&suite, all);
	}
}

static bool
write_report(assay_step *step, GError **error)
{
	g_autoptr(report) run = report_open(step);
	xmlDoc *document = xmlNewDoc(BAD_CAST "1.0");
	struct suite all = { xmlNewDocNode(document, NULL, BAD_CAST "testsuites", NULL) };
	xmlChar *text = NULL;
	int length = 0;

	xmlDocSetRootElement(document, all.node);
	set(all.node, "name", run->title);
	add_obstacles(run, &all);
	add_schemes(run, &all);
	add_own_findings(run, &all);
	suite_end(&all, NULL);
	xmlDocDumpFormatMemoryEnc(document, &text, &length, "UTF-8", 1);
	xmlFreeDoc(document);

	bool written = text ? assay_output_write(step, "junit.xml", text, (size_t)length, error)
			    : assay_fail(error, "junit.xml could not be built");

	xmlFree(text);
	return written;
}

ASSAY_ENTRY(write_report)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "junit", .version = PACKAGE_VERSION,
	     .summary = "Writes junit.xml, for pipelines that show test results",
	     .consumes = ASSAY_LIST("*"), .run = write_report_entry);

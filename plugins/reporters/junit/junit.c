/* Writes junit.xml: a suite for each scheme, and a case for each finding. */
#include <common/report/trace.h>

#include <libxml/tree.h>

#define MOST_LEADS 10

enum verdict {
	PASSED,
	FAILED,
	BROKEN,
	SKIPPED,
	VERDICTS,
};

static const struct {
	const char *element;
	const char *total;
} verdicts[VERDICTS] = {
	[PASSED] = { "system-out", "tests" },
	[FAILED] = { "failure", "failures" },
	[BROKEN] = { "error", "errors" },
	[SKIPPED] = { "skipped", "skipped" },
};

struct suite {
	xmlNode *node;
	size_t totals[VERDICTS];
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
	json_auto_t *notices = report_notices(run);

	set(suite.node, "name", name);
	assay_json_each (notice, notices)
		add_property(properties, report_text(notice, "label"), report_text(notice, "text"));
	return suite;
}

static void
suite_end(const struct suite *suite, struct suite *all)
{
	for (enum verdict verdict = 0; verdict < VERDICTS; verdict++) {
		g_autofree char *total = g_strdup_printf("%zu", suite->totals[verdict]);

		set(suite->node, verdicts[verdict].total, total);
		if (all != NULL)
			all->totals[verdict] += suite->totals[verdict];
	}
}

/* Returns the element that holds the verdict. */
static xmlNode *
add_case(struct suite *suite, const char *class, const char *name, enum verdict verdict,
	 const char *text)
{
	xmlNode *node = add_child(suite->node, "testcase", NULL);

	set(node, "classname", class);
	set(node, "name", name);
	suite->totals[PASSED]++;
	if (verdict != PASSED)
		suite->totals[verdict]++;
	return add_child(node, verdicts[verdict].element, text);
}

/* Pipelines show a skip as green, so whatever is open and not accepted is a failure. */
static enum verdict
verdict_of(const json_t *finding)
{
	if (assay_json_true(finding, "open"))
		return assay_json_true(finding, "accepted") ? SKIPPED : FAILED;
	return assay_json_is(finding, "status", "not-applicable") ? SKIPPED : PASSED;
}

static void
add_finding(report *run, struct suite *suite, const json_t *finding)
{
	enum verdict verdict = verdict_of(finding);
	json_auto_t *lines = report_account(run, finding, MOST_LEADS);
	g_autofree char *text = assay_json_join(lines, "\n");
	xmlNode *node = add_case(suite, report_text(finding, "scheme"),
				 report_text(finding, "heading"), verdict, text);

	if (verdict != PASSED)
		set(node, "message", json_string_value(json_array_get(lines, 0)));
	if (verdict == FAILED)
		set(node, "type", report_text(finding, "status"));
}

static void
add_obstacles(const report *run, struct suite *all)
{
	json_auto_t *obstacles = report_obstacles(run);

	if (json_array_size(obstacles) == 0)
		return;

	struct suite suite = suite_begin(run, all, "assay");

	assay_json_each (obstacle, obstacles) {
		g_autofree char *name = g_strdup_printf("%s (%s)", report_text(obstacle, "title"),
							report_text(obstacle, "about"));
		xmlNode *node =
			add_case(&suite, "assay", name, BROKEN, report_text(obstacle, "text"));

		set(node, "message", report_text(obstacle, "text"));
		set(node, "type", report_text(obstacle, "kind"));
	}
	suite_end(&suite, all);
}

static void
add_schemes(report *run, struct suite *all)
{
	json_auto_t *schemes = json_object();
	const char *name;
	json_t *findings;

	assay_json_each (finding, run->findings)
		json_array_append(
			assay_json_ensure(schemes, report_text(finding, "scheme"), json_array),
			finding);
	json_object_foreach (schemes, name, findings) {
		struct suite suite = suite_begin(run, all, name);

		assay_json_each (finding, findings)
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
	set(all.node, "name", report_text(run->front, "title"));
	add_obstacles(run, &all);
	add_schemes(run, &all);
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

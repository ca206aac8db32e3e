/* The Test Anything Protocol, versions 12 to 14. Only points at the top level are results. */
#include "results.h"

#include <assay/text.h>

#include <string.h>

struct tap {
	struct results *results;
	int line;
	bool recognised;
	gint64 planned; /* -1 until the plan is seen */
	guint64 highest;
	GHashTable *numbers;
	bool in_yaml;
	size_t yaml_indent;
	const char *subtest; /* what is amiss among the subtests of the next point, or NULL */
};

struct point {
	enum outcome outcome;
	guint64 number; /* 0 if it has none */
	char *description;
	const char *directive;
};

/* What follows a whole word at the start of text, or NULL. */
static char *
after_word(char *text, const char *word)
{
	size_t length = strlen(word);

	if (strncmp(text, word, length) != 0 || !strchr(" \t#", text[length]))
		return NULL;
	return text + length + strspn(text + length, " \t");
}

static bool
starts_with(const char *text, const char *word)
{
	return g_ascii_strncasecmp(text, word, strlen(word)) == 0;
}

/* Cuts a directive, or node-tap's timing, off the description, and undoes its escapes. */
static void
split_directive(struct point *point)
{
	char *to = point->description;

	for (const char *from = to; *from; from++) {
		const char *word = *from == '#' ? from + 1 + strspn(from + 1, " \t") : "";
		bool skip = starts_with(word, "skip");

		if (skip || starts_with(word, "todo")) {
			point->outcome = skip ? SKIPPED : INCONCLUSIVE;
			point->directive = word;
			break;
		}
		if (g_str_has_prefix(word, "time=") && strchr(word, '#') == NULL)
			break;
		from += *from == '\\' && (from[1] == '#' || from[1] == '\\');
		*to++ = *from;
	}
	*to = '\0';
	g_strchomp(point->description);
}

static bool
parse_point(char *text, struct point *point)
{
	char *failed = after_word(text, "not ok");
	char *rest = failed ? failed : after_word(text, "ok");

	if (rest == NULL)
		return false;
	*point = (struct point){ failed ? FAILED : PASSED };
	if (g_ascii_isdigit(*rest) && strchr(" \t#", rest[strspn(rest, G_CSET_DIGITS)]))
		point->number = g_ascii_strtoull(rest, &rest, 10);
	point->description = rest + strspn(rest, " \t-");
	split_directive(point);
	return true;
}

static bool
take_point(struct tap *tap, const struct point *point, GError **error)
{
	guint64 number = point->number ? point->number : tap->results->all->len + 1;
	g_autofree char *unnamed = g_strdup_printf("test %" G_GUINT64_FORMAT, number);
	struct result result = { *point->description ? point->description : unnamed, point->outcome,
				 tap->line, point->directive };

	if (result.outcome == PASSED && tap->subtest != NULL) {
		result.outcome = INCONCLUSIVE;
		result.detail = tap->subtest;
	}
	if (!g_hash_table_add(tap->numbers, GUINT_TO_POINTER(number)))
		results_doubt(tap->results, "line %d repeats the number of an earlier test",
			      tap->line);
	tap->highest = MAX(tap->highest, number);
	tap->subtest = NULL;
	tap->recognised = true;
	return results_add(tap->results, result, error);
}

static void
take_plan(struct tap *tap, const char *count)
{
	if (tap->planned >= 0)
		results_doubt(tap->results, "line %d is a second plan; give each run its own file",
			      tap->line);
	tap->planned = g_ascii_strtoll(count, NULL, 10);
	tap->recognised = true;
}

/* Whether a line belongs to an indented block of YAML, whose text may look like anything. */
static bool
within_yaml(struct tap *tap, const char *text, size_t indent)
{
	if (tap->in_yaml && (indent >= tap->yaml_indent || *text == '\0')) {
		tap->in_yaml = indent != tap->yaml_indent || strcmp(text, "...") != 0;
		return true;
	}
	tap->in_yaml = indent > 0 && strcmp(text, "---") == 0;
	tap->yaml_indent = indent;
	return tap->in_yaml;
}

static bool
take_line(struct tap *tap, char *line, GError **error)
{
	size_t indent = strspn(g_strchomp(line), " \t");
	char *text = line + indent;
	struct point point;

	if (within_yaml(tap, text, indent))
		return true;
	if (parse_point(text, &point)) {
		if (indent == 0)
			return take_point(tap, &point, error);
		if (point.outcome != PASSED)
			tap->subtest = point.outcome == FAILED
					       ? "a subtest failed"
					       : "a subtest was skipped or is still to do";
	} else if (starts_with(text, "Bail out!")) {
		results_doubt(tap->results, "it bailed out on line %d", tap->line);
		tap->recognised = true;
	} else if (g_str_has_prefix(text, "1..") && g_ascii_isdigit(text[3])) {
		if (indent == 0)
			take_plan(tap, text + 3);
	} else if (g_str_has_prefix(line, "TAP version ")) {
		tap->recognised = true;
	}
	return true;
}

bool
tap_read(struct results *results, char *text, GError **error)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	struct tap tap = { .results = results, .planned = -1, .numbers = numbers };

	for (tap.line = 1; text != NULL; tap.line++)
		if (!take_line(&tap, strsep(&text, "\n"), error))
			return false;
	if (!tap.recognised)
		return assay_fail(error,
				  "%s: no test results are in it; supply JUnit XML, TAP, SARIF or "
				  "XCCDF, or name a table of manual tests *.csv",
				  results->file);
	if (tap.planned < 0)
		results_doubt(results, "it has no plan, so nothing shows that it reached its end");
	else if (tap.planned != results->all->len)
		results_doubt(results, "it planned %" G_GINT64_FORMAT " tests and reported %u",
			      tap.planned, results->all->len);
	else if (tap.highest > results->all->len)
		results_doubt(results, "a test's number lies outside the plan");
	if (tap.subtest != NULL)
		results_doubt(results, "after the last test, %s", tap.subtest);
	return true;
}

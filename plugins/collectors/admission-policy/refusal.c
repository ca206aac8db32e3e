#include "refusal.h"

#include <assay/date.h>

#include <string.h>

#define MESSAGE_LIMIT 400 /* characters stored */
#define PASSAGE_LINES 40

#define REFERENCE "([\\w.:/@-]*\\w)"
#define WEBHOOK(name) "admission webhook \\\\?\"[\\w.-]*" name "[\\w.-]*\\\\?\" denied the request"

struct engine {
	const char *name;
	const char *refusal; /* said only when the image was kept out: never in an audit */
	const char *image;
	bool image_first; /* a runtime names the image before it refuses it, perhaps a line before
			   */
};

/* Kyverno's own events say "(blocked)" of an audit too, if another policy blocked the pod. */
static const struct engine engines[] = {
	{ "containers-policy", "Source image rejected",
	  "(?:Trying to pull|pull image|for image|docker://) ?\\\\?\"?(?:docker://)?" REFERENCE,
	  true },
	{ "kyverno", WEBHOOK("kyverno"),
	  "(?:failed\\s+to\\s+verify\\s+image|image\\s+verification\\s+failed\\s+for)"
	  "\\s+" REFERENCE },
	{ "sigstore", WEBHOOK("policy\\.sigstore\\.dev"),
	  "validation\\s+failed\\s+for\\s+authority\\s+\\S+\\s+for\\s+" REFERENCE },
};

static const char unsigned_image[] =
	"A\\s+signature\\s+was\\s+required|None\\s+of\\s+the\\s+signatures\\s+were\\s+accepted|"
	"signature\\s+(?:not\\s+found|mismatch|verification\\s+failed|for\\s+identity)|"
	"invalid\\s+(?:GPG\\s+)?signature|no\\s+(?:matching\\s+signatures|signatures\\s+found|"
	"signature\\s+is\\s+associated)|(?:subject|issuer)\\s+mismatch";

/* A check that broke would have refused a signed image as well. */
static const char broken_check[] = "dial\\s+tcp|timeout|deadline\\s+exceeded|context\\s+canceled|"
				   "connection\\s+refused|unauthorized|no\\s+such\\s+(?:host|file)";

static const char *const other_entry =
	"Error from server|(?-i:\\bWarning\\b)|denied the request|\\] fail";

static GMatchInfo *
search(const char *pattern, const char *text)
{
	static GHashTable *compiled;
	GMatchInfo *match = NULL;

	if (compiled == NULL)
		compiled = g_hash_table_new(NULL, NULL);
	if (!g_hash_table_contains(compiled, pattern))
		g_hash_table_insert(compiled, (char *)pattern,
				    g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
	g_regex_match(g_hash_table_lookup(compiled, pattern), text, 0, &match);
	return match;
}

/* Where the pattern first matches, or -1. */
static int
position(const char *pattern, const char *text)
{
	g_autoptr(GMatchInfo) match = search(pattern, text);
	int start = -1;

	if (g_match_info_matches(match))
		g_match_info_fetch_pos(match, 0, &start, NULL);
	return start;
}

static char *
first_group(const char *pattern, const char *text)
{
	g_autoptr(GMatchInfo) match = search(pattern, text);

	return g_match_info_matches(match) ? g_match_info_fetch(match, 1) : NULL;
}

static void
set_date(json_t *data, const char *written)
{
	gint64 seconds;
	g_autofree char *date =
		assay_time_parse(written, &seconds) ? assay_time_format(seconds) : NULL;

	assay_json_set(data, "date", date);
}

/* about holds what is common to the passage; reason is the part that concerns this image. */
static void
add_refusal(json_t *refusals, json_t *about, const char *image, const char *reason)
{
	json_t *data = json_copy(about);
	bool signature =
		position(unsigned_image, reason) >= 0 && position(broken_check, reason) < 0;

	assay_json_set(data, "cause", signature ? "signature" : "other");
	assay_json_set(data, "image", image);
	json_array_append_new(refusals, data);
}

/* A webhook may refuse several images at once, each for a reason of its own. */
static void
add_each_image(json_t *refusals, json_t *about, const struct engine *engine, const char *passage)
{
	g_autoptr(GMatchInfo) match = search(engine->image, passage);

	if (!g_match_info_matches(match))
		add_refusal(refusals, about, NULL, passage);
	for (bool more = g_match_info_matches(match); more;) {
		g_autofree char *image = g_match_info_fetch(match, 1);
		int start = 0, end = (int)strlen(passage);

		g_match_info_fetch_pos(match, 0, NULL, &start);
		if ((more = g_match_info_next(match, NULL)))
			g_match_info_fetch_pos(match, 0, &end, NULL);

		g_autofree char *reason = g_strndup(passage + start, (gsize)(end - start));

		add_refusal(refusals, about, image, reason);
	}
}

static size_t
count(const char *pattern, const char *text)
{
	g_autoptr(GMatchInfo) match = search(pattern, text);
	size_t found = 0;

	for (; g_match_info_matches(match); g_match_info_next(match, NULL))
		found++;
	return found;
}

/* Once one rule has blocked a pod, Kyverno lists every rule that failed, those that only audit
 * included. So a failure is known to have blocked it only if all of them are alike. */
static void
mark_if_among_others(json_t *refusals, size_t first, const char *passage)
{
	size_t images = json_array_size(refusals) - first;
	const char *image = assay_json_string_or(json_array_get(refusals, first), "image", "");
	bool others = count("\\n  [^\\s:]+:\\s", passage) > images ||
		      count("\\n", passage) + 1 >= PASSAGE_LINES;

	for (size_t i = first; i < first + images; i++)
		others |= !assay_json_is(json_array_get(refusals, i), "cause", "signature") ||
			  !assay_json_is(json_array_get(refusals, i), "image", image);
	for (size_t i = first; i < first + images && others; i++)
		if (assay_json_is(json_array_get(refusals, i), "cause", "signature"))
			json_object_set_new(json_array_get(refusals, i), "among_others",
					    json_true());
}

/* The line from an offset, and the lines that carry on from it. */
static char *
passage_at(char *const *lines, int offset, bool continues)
{
	GString *passage = g_string_new(*lines + offset);

	for (int i = 1;
	     continues && i < PASSAGE_LINES && lines[i] && position(other_entry, lines[i]) < 0; i++)
		g_string_append_printf(passage, "\n%s", lines[i]);
	return g_strchomp(g_string_free(passage, FALSE));
}

static char *
shortened(const char *message)
{
	return g_utf8_substring(message, 0, MIN(g_utf8_strlen(message, -1), MESSAGE_LIMIT));
}

static void
set_date_from(json_t *data, const char *line)
{
	g_autofree char *time =
		first_group("(\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(?:Z|[+-]\\d\\d:\\d\\d))", line);

	set_date(data, time);
}

static void
read_line(json_t *refusals, const struct engine *engine, char *const *lines, int index)
{
	const char *line = lines[index];
	int offset = position(engine->refusal, line);

	if (offset < 0)
		return;

	g_autofree char *passage = passage_at(lines + index, offset, !engine->image_first);
	g_autofree char *message = shortened(passage);
	g_autofree char *blocked = first_group("resource \\w+/([\\w-]+)/\\S* was blocked", passage);
	json_auto_t *about = json_pack("{s:s,s:i}", "engine", engine->name, "line", index + 1);

	assay_json_set(about, "message", message);
	assay_json_set(about, "namespace", blocked);
	set_date_from(about, line);
	if (!engine->image_first) {
		size_t first = json_array_size(refusals);

		add_each_image(refusals, about, engine, passage);
		if (g_str_equal(engine->name, "kyverno"))
			mark_if_among_others(refusals, first, passage);
		return;
	}

	g_autofree char *image = first_group(engine->image, line);

	if (image == NULL && index > 0 && position(engine->refusal, lines[index - 1]) < 0)
		image = first_group("^Trying to pull " REFERENCE, lines[index - 1]);
	add_refusal(refusals, about, image, passage);
}

json_t *
refusals_in_text(const char *text)
{
	g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
	json_t *refusals = json_array();

	for (int index = 0; lines[index] != NULL; index++)
		for (size_t i = 0; i < G_N_ELEMENTS(engines) && *lines[index] != '\0'; i++)
			read_line(refusals, &engines[i], lines, index);
	return refusals;
}

/* A policy that refuses a Deployment need not look at pods at all. */
static const char of_a_pod[] =
	"\\bpods \\\\?\"[^\"]*\" is (?:forbidden|invalid): [: ]*ValidatingAdmissionPolicy";
static const char privileged_mode[] =
	"\\bprivileged\\b(?![ -](?:port|user|group|role|team|namespace|service ?account))";

/* A warning or an audit says "would violate" or "Validation failed", and lets the pod in. Pod
 * Security bars privileged pods at both of its levels; a policy must say that this was its reason.
 */
static void
read_pod_refusal(json_t *refusals, const char *line, int number)
{
	int standard = position(
		"is forbidden: violates PodSecurity \\\\?\"(?:baseline|restricted):", line);
	g_autofree char *reason = first_group(
		"ValidatingAdmissionPolicy '[^']*' (?:with binding '[^']*' )?denied request: (.*)",
		line);

	if ((standard < 0 && reason == NULL) || position("^\\s*Warning: ", line) >= 0)
		return;

	g_autofree char *message = shortened(
		line + MAX(0, position("is forbidden: |ValidatingAdmissionPolicy '", line)));
	bool privileged =
		reason == NULL ||
		(position(of_a_pod, line) >= 0 && position(privileged_mode, reason) >= 0 &&
		 position("resulted in error|compilation (?:error|failed)|failed "
			  "to configure|cost (?:limit|budget)",
			  reason) < 0);
	json_t *data = json_pack("{s:s,s:b,s:i}", "engine",
				 reason ? "validating-admission-policy" : "pod-security",
				 "covers_privileged", privileged, "line", number);

	assay_json_set(data, "message", message);
	set_date_from(data, line);
	json_array_append_new(refusals, data);
}

json_t *
pod_refusals_in_text(const char *text)
{
	g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
	json_t *refusals = json_array();

	for (int index = 0; lines[index] != NULL; index++)
		if (*lines[index] != '\0')
			read_pod_refusal(refusals, lines[index], index + 1);
	return refusals;
}

static json_t *
in_event(const json_t *event, json_t *(*in_text)(const char *text))
{
	static const char *const times[] = { "/metadata/creationTimestamp", "/eventTime",
					     "/deprecatedLastTimestamp", "/lastTimestamp" };
	json_t *refusals = in_text(
		assay_json_string_or(event, "message", assay_json_string_or(event, "note", "")));

	assay_json_each (data, refusals) {
		if (json_object_get(data, "namespace") == NULL)
			assay_json_set(data, "namespace",
				       assay_json_string_at(event, "/metadata/namespace"));
		for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
			set_date(data, assay_json_string_at(event, times[i]));
	}
	return refusals;
}

json_t *
refusals_in_event(const json_t *event)
{
	return in_event(event, refusals_in_text);
}

json_t *
pod_refusals_in_event(const json_t *event)
{
	return in_event(event, pod_refusals_in_text);
}

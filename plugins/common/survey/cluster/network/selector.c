#include "selector.h"

#include <string.h>

#define TEXT_LIMIT 300

/* The starts of the keys that a controller adds, with values that its template does not show. */
static const struct {
	const char *kind, *start;
} generated[] = {
	{ "Deployment", "pod-template-hash" },
	{ "StatefulSet", "controller-revision-hash" },
	{ "StatefulSet", "statefulset.kubernetes.io/" },
	{ "StatefulSet", "apps.kubernetes.io/" },
	{ "DaemonSet", "controller-revision-hash" },
	{ "DaemonSet", "pod-template-generation" },
	{ "*Job", "job-name" },
	{ "*Job", "controller-uid" },
	{ "*Job", "batch.kubernetes.io/" },
	{ "Sandbox", "agents.x-k8s.io/claim-uid" },
	{ "SandboxTemplate", "agents.x-k8s.io/" },
};

selector *
selector_new(enum test test)
{
	selector *whole = g_new0(selector, 1);

	whole->test = test;
	whole->parts = g_ptr_array_new_with_free_func((GDestroyNotify)selector_free);
	return whole;
}

selector *
selector_add(selector *whole, selector *part)
{
	if (whole->test == TEST_ALL && part->test == TEST_ALL && part->parts->len == 0)
		selector_free(part);
	else
		g_ptr_array_add(whole->parts, part);
	return whole;
}

selector *
selector_not(selector *part)
{
	return selector_add(selector_new(TEST_NOT), part);
}

selector *
selector_of_label(enum test test, enum scope scope, const char *key, json_t *values)
{
	selector *whole = selector_new(test);

	whole->scope = scope;
	whole->key = g_strdup(key);
	whole->values = json_incref(values);
	return whole;
}

selector *
selector_equals(enum scope scope, const char *key, const char *value)
{
	json_auto_t *values = json_array();

	assay_json_append(values, value);
	return selector_of_label(TEST_IN, scope, key, values);
}

void
selector_free(selector *whole)
{
	if (whole == NULL)
		return;
	g_ptr_array_unref(whole->parts);
	g_free(whole->key);
	json_decref(whole->values);
	g_free(whole);
}

/* The empty kind is for what is no pod. */
static const char *const known_kinds[] = { "",
					   "CronJob",
					   "DaemonSet",
					   "Deployment",
					   "Job",
					   "Pod",
					   "ReplicaSet",
					   "ReplicationController",
					   "Sandbox",
					   "SandboxTemplate",
					   "StatefulSet",
					   NULL };

bool
controller_is_known(const char *kind)
{
	return g_strv_contains(known_kinds, kind);
}

/* A NULL kind is any that is known. Others name their labels with a domain, or after a hash. */
static bool
is_generated_by(const char *kind, const char *key)
{
	if (kind != NULL && (strchr(key, '/') || g_str_has_suffix(key, "-hash")) &&
	    !controller_is_known(kind))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(generated); i++)
		if (g_str_has_prefix(key, generated[i].start) &&
		    (kind == NULL || g_pattern_match_simple(generated[i].kind, kind)))
			return true;
	return false;
}

bool
label_is_generated(const char *key)
{
	return is_generated_by(NULL, key);
}

enum truth
labelled_find(const struct labelled *thing, enum scope scope, const char *key, const char **value)
{
	const char *name = scope == OF_SPACE ? thing->space : thing->account;
	const json_t *labels = scope == OF_POD	   ? thing->labels
			       : scope == OF_SPACE ? thing->space_labels
						   : NULL;
	const json_t *label = json_object_get(labels, key);

	*value = NULL;
	if (scope != OF_POD && (name == NULL || strcmp(key, NAME_KEY) == 0))
		return (*value = name) ? YES : NO;
	if (scope != OF_POD && labels == NULL)
		return MAYBE;
	if (scope == OF_POD && json_string_length(label) == 0 && is_generated_by(thing->kind, key))
		return label ? YES : MAYBE;
	*value = json_string_value(label);
	return label ? YES : NO;
}

static enum truth
label_passes(const selector *test, const struct labelled *thing)
{
	const char *wanted = json_string_value(json_array_get(test->values, 0));
	const char *value;
	enum truth has = labelled_find(thing, test->scope, test->key, &value);

	if (has == NO || test->test == TEST_HAS)
		return has;
	if (value == NULL)
		return MAYBE;

	bool passes = test->test == TEST_IN	    ? assay_json_holds(test->values, value)
		      : test->test == TEST_CONTAINS ? strstr(value, wanted) != NULL
		      : test->test == TEST_STARTS   ? g_str_has_prefix(value, wanted)
						    : g_str_has_suffix(value, wanted);

	return passes ? YES : NO;
}

enum truth
selector_matches(const selector *whole, const struct labelled *thing)
{
	enum truth decisive = whole->test == TEST_ANY ? YES : NO;
	enum truth truth = YES - decisive;

	if (whole->key != NULL)
		return label_passes(whole, thing);
	if (whole->test == TEST_UNSURE)
		return MAYBE;
	for (guint i = 0; i < whole->parts->len && truth != decisive; i++) {
		enum truth part = selector_matches(whole->parts->pdata[i], thing);

		truth = whole->test == TEST_ANY ? MAX(truth, part) : MIN(truth, part);
	}
	return whole->test == TEST_NOT ? YES - truth : truth;
}

void
selector_visit(const selector *whole, selector_visitor *visit, void *state)
{
	if (whole->key != NULL)
		visit(whole, state);
	for (guint i = 0; i < whole->parts->len; i++)
		selector_visit(whole->parts->pdata[i], visit, state);
}

void
selector_visit_required(const selector *whole, selector_visitor *visit, void *state)
{
	if (whole->key != NULL)
		visit(whole, state);
	for (guint i = 0; whole->test == TEST_ALL && i < whole->parts->len; i++)
		selector_visit_required(whole->parts->pdata[i], visit, state);
}

bool
selector_requires(const selector *whole, enum scope scope, const char *key)
{
	guint count = 0;

	for (guint i = 0; i < whole->parts->len; i++)
		count += selector_requires(whole->parts->pdata[i], scope, key);
	if (whole->test == TEST_ALL || whole->test == TEST_ANY)
		return count > 0 && (whole->test == TEST_ALL || count == whole->parts->len);
	return whole->test == TEST_IN && whole->scope == scope &&
	       (key == NULL || strcmp(key, whole->key) == 0);
}

bool
selector_takes_every_pod(const selector *whole)
{
	for (guint i = 0; i < whole->parts->len; i++)
		if (!selector_takes_every_pod(whole->parts->pdata[i]))
			return false;
	return whole->test == TEST_ALL || (whole->test == TEST_HAS && whole->scope != OF_POD &&
					   strcmp(whole->key, NAME_KEY) == 0);
}

bool
selector_takes_no_pod(const selector *whole)
{
	for (guint i = 0; whole->test == TEST_ALL && i < whole->parts->len; i++)
		if (selector_takes_no_pod(whole->parts->pdata[i]))
			return true;
	return whole->test == TEST_NOT && selector_takes_every_pod(whole->parts->pdata[0]);
}

static void
describe_label(const selector *test, GString *text)
{
	static const char *const scopes[] = { "", "namespace", "service account" };
	static const char *const signs[] = { [TEST_HAS] = " set",
					     [TEST_IN] = "=",
					     [TEST_CONTAINS] = " containing ",
					     [TEST_STARTS] = " starting with ",
					     [TEST_ENDS] = " ending with " };

	g_string_append(text, scopes[test->scope]);
	if (test->scope == OF_POD || strcmp(test->key, NAME_KEY) != 0)
		g_string_append_printf(text, "%s%s", test->scope == OF_POD ? "" : " label ",
				       test->key);
	g_string_append(text, signs[test->test]);
	assay_json_each (value, test->values)
		g_string_append_printf(text, "%s%s", value_index ? "|" : "",
				       json_string_value(value));
}

static void
describe(const selector *whole, GString *text)
{
	bool bracketed = whole->test == TEST_ANY || whole->test == TEST_NOT;

	if (whole->key != NULL)
		describe_label(whole, text);
	if (whole->test == TEST_UNSURE)
		g_string_append(text, "some labels");
	if (bracketed)
		g_string_append(text, whole->test == TEST_NOT ? "not (" : "(");
	for (guint i = 0, said = 0; i < whole->parts->len && text->len < TEXT_LIMIT; i++) {
		if (whole->test == TEST_ALL && selector_takes_every_pod(whole->parts->pdata[i]))
			continue;
		if (said++ > 0)
			g_string_append(text, whole->test == TEST_ANY ? " or " : " and ");
		describe(whole->parts->pdata[i], text);
	}
	if (bracketed)
		g_string_append_c(text, ')');
}

char *
selector_describe(const selector *whole)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (!selector_takes_every_pod(whole))
		describe(whole, text);
	if (text->len >= TEXT_LIMIT)
		g_string_append(g_string_truncate(text, TEXT_LIMIT), "...");
	return g_utf8_make_valid(text->str, -1);
}

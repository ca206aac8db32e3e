#include "kubectl.h"

#include <assay/withhold.h>
#include <lib/probe/child.h>

#include <string.h>

#define MAX_QUOTED 600

GPtrArray *
kubectl_words(const struct kubectl *kubectl, const char *const *arguments)
{
	GPtrArray *words = g_ptr_array_new();

	for (const char *const *word = kubectl->start; *word; word++)
		g_ptr_array_add(words, (char *)*word);
	for (const char *const *word = arguments; *word; word++)
		g_ptr_array_add(words, (char *)*word);
	return words;
}

/* On one line. For g_free. */
static char *
complaint_in(const GString *errors)
{
	g_autofree char *text = assay_text_escape(errors->str, (gssize)errors->len);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	json_auto_t *kept = json_array();

	for (char **line = lines; *line; line++)
		if (*g_strstrip(*line) != '\0' && !g_str_has_prefix(*line, "Warning:"))
			assay_json_append(kept, *line);

	g_autofree char *joined = assay_json_join(kept, " ");
	g_autofree char *withheld = assay_withhold(joined);
	g_autofree char *printable = assay_text_printable(withheld, false);

	return g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), MAX_QUOTED));
}

static json_t *
read_answer(const struct probe_child *child, bool in_json, GError **error)
{
	if (strcmp(child->ended, "exited with status 0") != 0) {
		g_autofree char *complaint = complaint_in(child->err);

		assay_fail(error, "kubectl %s%s%s", child->ended, *complaint ? ": " : "",
			   complaint);
		return NULL;
	}
	if (!in_json)
		return json_object();
	return assay_json_parse(child->out->str, child->out->len, "kubectl's output", 0, error);
}

json_t *
kubectl_call(const struct kubectl *kubectl, const char *const *arguments, const json_t *input,
	     GError **error)
{
	g_autoptr(GPtrArray) words = kubectl_words(kubectl, arguments);
	g_autofree char *text = input ? assay_json_dump(input, 0) : NULL;
	g_autoptr(GBytes) bytes = text ? g_bytes_new_static(text, strlen(text)) : NULL;
	struct probe_child child = { .input = bytes,
				     .descriptor = -1,
				     .seconds = kubectl->seconds,
				     .tidies = kubectl->tidies };

	probe_child_run(&child, words);

	json_t *answer = read_answer(&child, g_strv_contains(arguments, "--output=json"), error);

	probe_child_clear(&child);
	return answer;
}

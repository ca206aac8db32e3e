#include "permit.h"

#include <assay/date.h>
#include <assay/text.h>

#include <string.h>

static void
append_word(GString *command, const char *word)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./:=,+@%{}";
	bool bare = *word && word[strspn(word, plain)] == '\0';
	g_autofree char *quoted = bare ? g_strdup(word) : g_shell_quote(word);

	g_string_append_printf(command, " %s", quoted);
}

/* One line for each program that the step names. */
static char *
programs_of(const struct step *step)
{

	GString *lines = g_string_new(NULL);

	for (const struct assay_option *option = step->plugin->options; option->name; option++) {
		const json_t *value = json_object_get(step->settings, option->name);

		if (!(option->flags & ASSAY_PROGRAM) || value == NULL)
			continue;
		g_string_append_printf(lines, "\n  %s:", option->name);
		if (json_is_string(value))
			append_word(lines, json_string_value(value));
		assay_json_each (word, value)
			append_word(lines, json_is_string(word) ? json_string_value(word) : "...");
	}
	return g_string_free(lines, FALSE);
}

/* Why probes may not run, or NULL. */
static char *
authorisation_problem(const json_t *frame, const char *as_of)
{
	const char *until = assay_json_string_at(frame, "/authorisation/until");

	/* The real date counts too, so that --as-of cannot revive a permission. */
	g_autofree char *today = assay_date_format(g_get_real_time() / G_USEC_PER_SEC);

	if (until == NULL)
		return g_strdup(
			"probes need the owner's permission: add authorisation = { by = \"...\"; "
			"until = \"YYYY-MM-DD\"; }; to \"engagement\"");
	if (strcmp(until, today) < 0 || strcmp(until, as_of) < 0)
		return g_strdup_printf("the authorisation for probes ended on %s; have it renewed",
				       until);
	return NULL;
}

bool
permit_steps(const GPtrArray *steps, const json_t *frame, const char *as_of, bool allow_exec,
	     GError **error)
{
	g_autofree char *unauthorised = authorisation_problem(frame, as_of);
	json_auto_t *shown = json_array();
	const struct step *first = NULL;
	bool probes = false;

	step_each (step, steps) {
		g_autofree char *programs = programs_of(step);
		bool probe = step->kind == ASSAY_PROBE;

		if (!(probe && unauthorised) && (allow_exec || (!probe && !*programs)))
			continue;
		first = first ? first : step;
		probes |= probe;
		assay_json_append_once(shown, programs);
	}
	if (first == NULL)
		return true;

	g_autofree char *commands = assay_json_join(shown, "");
	bool lacks_leave = probes && unauthorised;

	return step_fail(first, error, "%s%s%s. Nothing ran.%s%s", lacks_leave ? unauthorised : "",
			 lacks_leave && !allow_exec ? ". Also, " : "",
			 allow_exec ? "" : "it starts programs, which needs --allow-exec",
			 *commands ? " These would have:" : "", commands);
}

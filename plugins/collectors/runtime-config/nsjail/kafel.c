#include "kafel.h"

#include <assay/json.h>
#include <assay/plugin.h>

#include <string.h>

#define WORD_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

/* Kafel takes a star together with what follows it, so two stars before a slash end nothing. */
static size_t
comment_length(const char *text)
{
	const char *end = text + 2;

	while (*end && !g_str_has_prefix(end, "*/"))
		end += 1 + (*end == '*' && end[1] != '\0');
	return (size_t)(end - text) + (*end ? 2 : 0);
}

/* Words and braces, and then two NULLs. What is in round brackets only qualifies a rule. */
static GPtrArray *
split(const char *text)
{
	GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
	int brackets = 0;

	for (size_t length; *text; text += length) {
		length = MAX(strspn(text, WORD_CHARACTERS), 1);
		brackets += (*text == '(') - (*text == ')');
		if (g_str_has_prefix(text, "//"))
			length = strcspn(text, "\n");
		else if (g_str_has_prefix(text, "/*"))
			length = comment_length(text);
		else if (brackets == 0 && strchr(WORD_CHARACTERS "{}", *text) != NULL)
			g_ptr_array_add(words, g_strndup(text, length));
	}
	g_ptr_array_add(words, NULL);
	g_ptr_array_add(words, NULL);
	return words;
}

static bool
is(const char *word, const char *wanted)
{
	return g_strcmp0(word, wanted) == 0;
}

static enum kafel_verdict
verdict_of(const char *action)
{
	if (is(action, "ALLOW") || is(action, "LOG"))
		return KAFEL_ALLOWS_ALL;
	return action && g_strv_contains(ASSAY_LIST("KILL", "KILL_THREAD", "KILL_PROCESS", "DENY",
						    "ERRNO", "TRAP"),
					 action)
		       ? KAFEL_REFUSES
		       : KAFEL_UNCLEAR;
}

/* What a policy says of calls by their names. */
struct calls {
	json_t *allowed;
	json_t *constants;
	bool allows_by_number;
};

static void
skip_braces(char ***word)
{
	while ((*word)[1] != NULL && !is(**word, "}"))
		++*word;
}

/* Leaves the word at the block's closing brace. The first rule for a call decides it, so a refusal
 * is sure only if no rule allows that call, and it is not for some architectures alone. */
static enum kafel_verdict
judge_block(char ***word, struct calls *calls)
{
	enum kafel_verdict action = verdict_of(**word), verdict = KAFEL_ALLOWS_ALL;

	for (*word += 2; **word != NULL && !is(**word, "}"); ++*word) {
		if (is(**word, "{")) {
			skip_braces(word);
			continue;
		}

		const char *call = **word;
		bool numbered = is(call, "SYSCALL") || json_object_get(calls->constants, call);

		*word += is(call, "SYSCALL") && (*word)[1] != NULL;

		bool guarded = is((*word)[1], "ON") && (*word)[2] != NULL;

		if (guarded && is(*(*word += 2), "{"))
			skip_braces(word);
		if (action == KAFEL_ALLOWS_ALL) {
			json_object_set_new(calls->allowed, call, json_true());
			calls->allows_by_number |= numbered;
		} else if (action == KAFEL_REFUSES &&
			   (guarded || calls->allows_by_number ||
			    json_object_get(calls->allowed, call) ||
			    (numbered && json_object_size(calls->allowed) > 0))) {
			verdict = MAX(verdict, KAFEL_MAY_REFUSE);
		} else {
			verdict = MAX(verdict, action);
		}
	}
	return **word ? verdict : KAFEL_UNCLEAR;
}

static enum kafel_verdict
judge_words(const GPtrArray *words, struct calls *calls)
{
	json_auto_t *policies = json_object();
	enum kafel_verdict top = KAFEL_ALLOWS_ALL, named = KAFEL_ALLOWS_ALL, *verdict = &top;
	enum kafel_verdict fallback = KAFEL_REFUSES;
	const char *name = NULL;

	for (char **word = (char **)words->pdata; *word; word += *word != NULL) {
		if (is(*word, "define") && word[1] != NULL && word[2] != NULL) {
			json_object_set_new(calls->constants, word[1], json_true());
			word += 2;
		} else if (is(*word, "DEFAULT")) {
			fallback = verdict_of(*++word);
		} else if (is(*word, "POLICY") && name == NULL && is(word[2], "{")) {
			name = word[1];
			word += 2;
			verdict = &named;
			named = KAFEL_ALLOWS_ALL;
		} else if (is(*word, "}") && name != NULL) {
			json_object_set_new(policies, g_steal_pointer(&name), json_integer(named));
			verdict = &top;
		} else if (is(*word, "USE") && word[1] && json_object_get(policies, word[1])) {
			json_int_t used = json_integer_value(json_object_get(policies, *++word));

			*verdict = MAX(*verdict, (enum kafel_verdict)used);
		} else if (is(word[1], "{")) {
			enum kafel_verdict block = judge_block(&word, calls);

			*verdict = MAX(*verdict, block);
		} else {
			return KAFEL_UNCLEAR;
		}
	}
	if (name != NULL || words->pdata[0] == NULL)
		return KAFEL_UNCLEAR;
	return fallback == KAFEL_REFUSES ? KAFEL_REFUSES : MAX(top, fallback);
}

enum kafel_verdict
kafel_judge(const char *policy)
{
	g_autoptr(GPtrArray) words = split(policy);
	json_auto_t *allowed = json_object();
	json_auto_t *constants = json_object();
	struct calls calls = { allowed, constants };

	/* A policy takes effect where it is used, so the first reading only finds what is allowed.
	 */
	judge_words(words, &calls);

	enum kafel_verdict verdict = judge_words(words, &calls);

	return verdict == KAFEL_MAY_REFUSE ? KAFEL_UNCLEAR : verdict;
}

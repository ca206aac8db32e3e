#include "answers.h"

#define QUOTED_LIMIT 200

/* A word that starts the answer, as in "Yes, always". "Yes/No" is the form's own blank. */
#define YES                                                                                        \
	"^\\W*(?:yes(?!\\s*(?:/|or\\b|and\\b)\\s*no\\b)\\b|(?:y|true|compliant|implemented|in "    \
	"place)\\s*(?:$|[-,.:;(]))|^[✓✔☑]"
#define NO                                                                                         \
	"^\\W*(?:(?:no|never)(?!\\s*(?:/"                                                          \
	"|answer\\b|comment\\b|idea\\b))\\b|(?:n|false|none)\\s*(?:$|[-,:;(]|\\.(?!a)))"

void
answers_log(const char *finding, const json_t *record, const struct judgement *deciding)
{
	const json_t *requirement = assay_record_data(record);
	const char *answer = assay_json_string(requirement, "answer");
	const char *claim = assay_json_is(requirement, "expected_answer", "no") ? NO : YES;

	if (answer == NULL || deciding->status != CONTROL_GAP ||
	    !g_regex_match_simple(claim, answer, G_REGEX_CASELESS, 0))
		return;

	bool long_answer = g_utf8_strlen(answer, -1) > QUOTED_LIMIT;
	g_autofree char *quoted =
		long_answer ? g_utf8_substring(answer, 0, QUOTED_LIMIT) : g_strdup(answer);

	assay_emit(deciding->subject->review->step, "disagreement",
		   json_pack("{s:s,s:s,s:o,s:O,s:[s]}", "kind", "answer", "requirement", finding,
			     "what",
			     assay_json_format("The questionnaire answers \"%s%s\". Yet the "
					       "evidence shows a failure: %s",
					       quoted, long_answer ? "…" : "", deciding->detail),
			     "evidence", deciding->evidence, "counterevidence",
			     assay_record_id(record)),
		   NULL, 0);
}

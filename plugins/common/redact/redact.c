#include "redact.h"

#include <string.h>

/* clang-format off */
#define SECRET_NAME                                                                                \
	"(?i:token|secret|passw(?:or)?d|passphrase|credentials?|[_-]pass|[_-]pwd|[_:]_auth|"       \
	"(?:api|access|private|secret|licen[cs]e|encryption|signing)[_-]?key)"

/* Not a variable, a path or a switch, and not what was withheld already. */
#define REAL                                                                                       \
	"(?![\"']?+(?:[$<{]|\\[withheld|[.~]?/[a-z._-]+[/.]"                                       \
	"|(?i:true|false|yes|no|none|null|[01])?(?:[\\s\"';]|$)))"
#define WORD "(?:\"[^\"\\n]*\"|'[^'\\n]*'|[^\\s\"']+)"

/* Each branch matches just the credential; \K drops what came before it. */
static const char credential_pattern[] =
	/* in an address */
	"://\\K[^\\s/@:]{0,256}:(?!\\$)[^\\s/@]{1,4096}(?=@)"
	"|https?://\\K[\\w-]{20,256}(?=@)"
	/* after a name, an option (in a shell line or a list) or a header */
	"|" SECRET_NAME "(?:=| = )\\K" REAL WORD
	"|(?:--[\\w-]{0,40}|:_auth)" SECRET_NAME "(?: |\", ?|\" )\\K(?!\"?-)" REAL WORD
	"|(?i:authorization: *(?:bearer|basic|token)|api-key:|-token:) +\\K" REAL WORD
	"|\\bcurl [^\\n;&|]{0,256}?(?<= )(?:-u|--user) +[\"']?[^\\s:]{1,256}:\\K" REAL WORD
	/* known by its form */
	"|\\b(?:gh[opsur]_|github_pat_|glpat-|xox[abprs]-|sk-ant-|sk-proj-|pypi-AgE)[\\w-]{20,}"
	"|\\b(?:hf_|npm_|sk-)[A-Za-z0-9]{32,}"
	"|\\bAKIA[A-Z0-9]{16}\\b"
	"|-----BEGIN [A-Z ]{0,24}PRIVATE KEY[\\s\\S]*";

#define SUSPECT_NAME                                                                               \
	"(?:token|secret|passw(?:or)?d|passphrase|credential|(?:api|access|private)[-_]?key|"      \
	"[-_](?:pass|pwd|pat|auth|key)\\b)"
#define VALUE "(?:\"[^\"]*+\"|'[^']*+'|[^\\s\"';&|]++)"

/* Too often harmless to be reported as credentials, but not worth the risk of storing. */
static const char suspect_pattern[] =
	"(?i)://\\K[^/\\s@]++(?<!git)(?=@)"
	"|[?&](?:sig|signature|key|code|x-amz-[a-z-]{1,30})=\\K" VALUE
	"|" SUSPECT_NAME "[\\w-]{0,40}+=\\K(?![\"']?\\$)" VALUE
	"|(?:--[a-z-]{0,20}(?:password|token|api-key)|_authToken)\\s+\\K" VALUE
	"|\\s(?:-u|--user|--proxy-user)[\\s=][\"']?[^\\s:]++:\\K(?!\\d+\\s)[^\\s\"']++"
	"|(?:authorization|token|api-key):\\s*(?:(?:bearer|basic|token)\\s+)?\\K[^\\s\"']++"
	"|\\b(?:gh[pousr]_|github_pat_|glpat-|xox[abp]-|sk-|AKIA)\\K[\\w-]{16,}"
	"|:\\K[^\\s:\"'|]++(?=[\"']?\\s*\\|\\s*(?:sudo\\s+)?chpasswd)";
/* clang-format on */

enum pattern {
	CREDENTIAL,
	SUSPECT,
	NAME,
	NAME_SUSPECTED,
	OPTION,
	SETTING,
	ARGUMENTS,
	SHELL,
	ASSIGNMENT,
	PATTERNS
};

static const char *const patterns[PATTERNS] = {
	[CREDENTIAL] = credential_pattern,
	[SUSPECT] = suspect_pattern,
	[NAME] = SECRET_NAME "$",
	[NAME_SUSPECTED] = "(?i)" SUSPECT_NAME "s?(?![a-z]|_version$)",
	[OPTION] = "^-[\\w-]*" SECRET_NAME "$",
	[SETTING] = "^(?:.{0,64}#\\(nop\\))?\\s*(?:ONBUILD +)?(?i:ENV|ARG) +",
	[ARGUMENTS] = "^(?:RUN )?\\|(\\d{1,4}) ",
	[SHELL] = " (?:/[\\w/]{1,64}/)?(?:ba|a|da|z)?sh -",
	[ASSIGNMENT] = "(?<= )([A-Za-z_]\\w*)=\\S*",
};

/* Compiled once, and shared by all threads. */
static const GRegex *
regex_for(enum pattern pattern)
{
	static GRegex *compiled[PATTERNS];
	static GMutex lock;

	g_mutex_lock(&lock);
	if (compiled[pattern] == NULL)
		compiled[pattern] = g_regex_new(patterns[pattern], G_REGEX_RAW, 0, NULL);
	g_mutex_unlock(&lock);
	return compiled[pattern];
}

bool
redact_finds_credential(const char *text, size_t length)
{
	return g_regex_match_full(regex_for(CREDENTIAL), text, (gssize)length, 0, 0, NULL, NULL);
}

static char *
withhold(enum pattern pattern, const char *text)
{
	char *clean = g_regex_replace_literal(regex_for(pattern), text, -1, 0, WITHHELD, 0, NULL);

	return clean ? clean : g_strdup(WITHHELD);
}

char *
redact_text(const char *text)
{
	return withhold(CREDENTIAL, text);
}

char *
redact_command(const char *text)
{
	g_autofree char *partly = redact_text(text);

	return withhold(SUSPECT, partly);
}

static bool
matches(enum pattern pattern, const char *text)
{
	return text != NULL && g_regex_match(regex_for(pattern), text, 0, NULL);
}

bool
redact_suspects_name(const char *name)
{
	return matches(NAME_SUSPECTED, name);
}

json_t *
redact_json(const json_t *value)
{
	json_t *copy = NULL, *member;
	const char *key = NULL;

	if (json_is_string(value)) {
		g_autofree char *clean = redact_text(json_string_value(value));

		return assay_json_format("%s", clean);
	}
	if (json_is_array(value)) {
		copy = json_array();
		assay_json_each (item, value) {
			json_array_append_new(copy, matches(OPTION, key) ? json_string(WITHHELD)
									 : redact_json(item));
			key = json_string_value(item);
		}
	} else if (json_is_object(value)) {
		copy = json_object();
		json_object_foreach ((json_t *)value, key, member)
			json_object_set_new(copy, key,
					    matches(NAME, key) ? json_string(WITHHELD)
							       : redact_json(member));
	}
	return copy ? copy : json_deep_copy(value);
}

/* Where the first match at or after from ends, or starts; -1 if there is none. */
static int
position(enum pattern pattern, const char *text, int from, bool end)
{
	g_autoptr(GMatchInfo) match = NULL;
	int places[2] = { -1, -1 };

	if (g_regex_match_full(regex_for(pattern), text, -1, from, 0, &match, NULL))
		g_match_info_fetch_pos(match, 0, &places[0], &places[1]);
	return places[end];
}

/* Builders do not quote values, so a word within one can look like a name. After the first, only
 * a name in capitals, or one that the image has, is trusted to be one. */
static void
append_names(GString *clean, const char *text, int from, int to, const json_t *env)
{
	g_autoptr(GMatchInfo) match = NULL;
	int first = (int)strcspn(text + from, "= ");

	g_string_append_len(clean, text + from, first);
	if (from + first >= to)
		return;
	g_string_append(clean, "=" WITHHELD);
	g_regex_match_full(regex_for(ASSIGNMENT), text, to, from + first, 0, &match, NULL);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch(match, 1);

		if (json_object_get(env, name) != NULL || strpbrk(name, G_CSET_a_2_z) == NULL)
			g_string_append_printf(clean, " %s=" WITHHELD, name);
	}
}

/* "|2 A=b C=d COMMAND": the command starts with a shell, or else after the last argument. */
static int
end_of_arguments(const char *text, int from)
{
	guint64 count = g_ascii_strtoull(strchr(text, '|') + 1, NULL, 10);
	g_autoptr(GMatchInfo) match = NULL;
	int end = from;

	g_regex_match_full(regex_for(ASSIGNMENT), text, -1, from, 0, &match, NULL);
	for (; count-- > 0 && g_match_info_matches(match); g_match_info_next(match, NULL))
		g_match_info_fetch_pos(match, 0, NULL, &end);
	return MAX(end, position(SHELL, text, end, false));
}

char *
redact_history(const char *text, const json_t *env)
{
	int from = position(SETTING, text, 0, true), to = (int)strlen(text);

	if (from < 0) {
		from = position(ARGUMENTS, text, 0, true);
		to = from < 0 ? from : end_of_arguments(text, from);
	}
	if (to <= from)
		return redact_command(text);

	g_autoptr(GString) clean = g_string_new_len(text, from);

	append_names(clean, text, from, to, env);
	return redact_command(g_string_append(clean, text + to)->str);
}

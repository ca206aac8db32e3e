#include "mask.h"

#include <glib.h>

#define SECRET_NAME                                                                                \
	"(?:token|secret|passw(?:or)?d|passphrase|credential|(?:api|access|private)[-_]?key|"      \
	"[-_](?:pass|pwd|pat|auth|key)\\b)"
#define VALUE "(?:\"[^\"]*+\"|'[^']*+'|[^\\s\"';&|]++)"

/* What follows \K is masked. Words stay apart, so that a history can be compared word by word. */
static const char credentials[] =
	"://\\K[^/\\s@]++(?<!git)(?=@)"
	"|[?&](?:sig|signature|key|code|x-amz-[a-z-]{1,30})=\\K" VALUE "|" SECRET_NAME
	"[\\w-]{0,40}+=\\K(?![\"']?\\$)" VALUE
	"|(?:--[a-z-]{0,20}(?:password|token|api-key)|_authToken)\\s+\\K" VALUE
	"|\\s(?:-u|--user|--proxy-user)[\\s=][\"']?[^\\s:]++:\\K(?!\\d+\\s)[^\\s\"']++"
	"|(?:authorization|token|api-key):\\s*(?:(?:bearer|basic|token)\\s+)?\\K[^\\s\"']++"
	"|\\b(?:gh[pousr]_|github_pat_|glpat-|xox[abp]-|sk-|AKIA)\\K[\\w-]{16,}"
	"|:\\K[^\\s:\"'|]++(?=[\"']?\\s*\\|\\s*(?:sudo\\s+)?chpasswd)"
	"|PRIVATE KEY-----\\K[^-]++(?=-----END)";

static GRegex *
compile(const char *pattern)
{
	return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

bool
mask_is_secret_name(const char *name)
{
	static GRegex *regex;

	if (regex == NULL)
		regex = compile(SECRET_NAME "s?(?![a-z]|_version$)");
	return g_regex_match(regex, name, 0, NULL);
}

char *
mask_text(const char *text)
{
	static GRegex *regex;

	if (regex == NULL)
		regex = compile(credentials);

	char *masked = g_regex_replace_literal(regex, text, -1, 0, "***", 0, NULL);

	return masked ? masked : g_strdup("***");
}

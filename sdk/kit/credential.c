/* Every byte of every record passes through here, so there is no regular expression: three table
 * look-ups for each byte say which rules could start at it, and nearly always none can. */
#include "credential.h"

#include <assay/plugin.h>

#include <glib.h>
#include <string.h>

#define MAX_USERINFO 4096
#define MAX_BROKEN_USERINFO 256
#define MIN_TOKEN_AS_USER 16

#define ALNUM G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS
#define WORD ALNUM "_-"
#define PATH WORD "/@:%."

struct rule;
typedef bool matcher(const struct rule *rule, const char *text, const char *at,
		     struct credential *found);

struct rule {
	const char *prefix;
	matcher *match;
	const char *alphabet; /* of what follows the prefix */
	size_t least;	      /* of those characters */
};

static bool
starts_with(const char *text, const char *prefix)
{
	return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static bool
ends_with(const char *text, const char *end, const char *suffix)
{
	return (size_t)(end - text) >= strlen(suffix) && starts_with(end - strlen(suffix), suffix);
}

static bool
is_one_of(char c, const char *set)
{
	return c != '\0' && strchr(set, c) != NULL;
}

/* An escape such as \n or %20 ends in a letter or digit, but parts words all the same. */
static bool
starts_word(const char *text, const char *at)
{
	return at == text || !g_ascii_isalnum(at[-1]) || (at - text >= 2 && at[-2] == '\\') ||
	       (at - text >= 3 && at[-3] == '%');
}

/* A variable, a blank to fill in, or what was withheld already. */
static bool
is_placeholder(const char *value)
{
	return (value[0] == '$' && (g_ascii_isupper(value[1]) || is_one_of(value[1], "{(_"))) ||
	       value[0] == '<' || starts_with(value, "{{") || starts_with(value, "***") ||
	       starts_with(value, CREDENTIAL_MARK) || starts_with(value, "%5Bwithheld");
}

/* Tokens and webhooks */

static bool
match_tail(const struct rule *rule, const char *text, const char *at, struct credential *found)
{
	found->start = at + strlen(rule->prefix);
	if (!starts_word(text, at))
		return false;
	found->end = found->start + strspn(found->start, rule->alphabet);
	return (size_t)(found->end - found->start) >= rule->least;
}

static bool
match_token(const struct rule *rule, const char *text, const char *at, struct credential *found)
{
	bool matched = match_tail(rule, text, at, found);

	found->start = at;
	return matched;
}

/* For a prefix that a name might have too. Names are in one case, and random text is not. */
static bool
match_random(const struct rule *rule, const char *text, const char *at, struct credential *found)
{
	bool upper = false, lower = false;

	if ((at > text && is_one_of(at[-1], "-_")) || !match_tail(rule, text, at, found))
		return false;
	for (const char *c = found->start; c < found->end; c++) {
		upper |= g_ascii_isupper(*c);
		lower |= g_ascii_islower(*c);
	}
	found->start = at;
	return (upper && lower) || at == text || !is_one_of(at[-1], "/.:");
}

static bool
match_exact(const struct rule *rule, const char *text, const char *at, struct credential *found)
{
	const char *tail = at + strlen(rule->prefix);

	return strnlen(tail, rule->least) == rule->least && !g_ascii_isalnum(tail[rule->least]) &&
	       !is_one_of(tail[rule->least], rule->alphabet) && match_token(rule, text, at, found);
}

/* Three parts, where a signed payload in base64 is one. */
static bool
match_web_token(const struct rule *rule, const char *text, const char *at, struct credential *found)
{
	if ((at > text && is_one_of(at[-1], "-_")) || !match_token(rule, text, at, found) ||
	    strncmp(found->end, ".eyJ", 4) != 0)
		return false;
	found->end += 1 + strspn(found->end + 1, WORD);
	if (*found->end != '.')
		return false;
	found->end += 1 + strspn(found->end + 1, WORD);
	return true;
}

static bool
match_private_key(const struct rule *rule, const char *text, const char *at,
		  struct credential *found)
{
	const char *kind = at + strlen(rule->prefix);
	const char *body = kind + strspn(kind, G_CSET_A_2_Z " ");

	if (!g_strstr_len(kind, body - kind, "PRIVATE KEY") || !starts_with(body, "-----"))
		return false;
	found->start = body + 5;
	found->end = found->start;
	while (is_one_of(*found->end, WORD "+/=:, \t\r\n\\") && !starts_with(found->end, "-----"))
		found->end++;
	return found->end - found->start >= (gssize)rule->least;
}

/* Addresses */

/* Reads one character. A package URL holds other addresses with some or all of theirs encoded. */
static char
take(const char **at, bool decode)
{
	const char *c = *at;

	if (decode && c[0] == '%' && g_ascii_isxdigit(c[1]) && g_ascii_isxdigit(c[2])) {
		char decoded = (char)(g_ascii_xdigit_value(c[1]) << 4 | g_ascii_xdigit_value(c[2]));

		*at += 3;
		return is_one_of(decoded, ":/@") ? decoded : '%';
	}
	if ((unsigned char)*c <= ' ' || *c == '"' || (decode && *c == '&'))
		return '\0';
	return *(*at)++;
}

static bool
is_digest(const char *text)
{
	return (starts_with(text, "sha256") || starts_with(text, "sha384") ||
		starts_with(text, "sha512")) &&
	       (text[6] == ':' || starts_with(text + 6, "%3A"));
}

/* Whether what follows the colon in //HOST:.../ shows that HOST is no user's name. */
static bool
is_port(const char *start, const char *end)
{
	return start + strspn(start, G_CSET_DIGITS) >= end || is_one_of(*start, "${*");
}

/* Sets found to the USER[:PASSWORD] that starts an authority, and *password unless there is none.
 * People leave @, / and # unescaped in passwords, so this is more lenient than RFC 3986. */
static bool
find_userinfo(const char *start, bool decode, struct credential *found, const char **password)
{
	const char *at = start, *after_colon = NULL, *limit = NULL;

	*found = (struct credential){ start, NULL };
	while (at - start < MAX_USERINFO && (limit == NULL || at < limit)) {
		const char *here = at;
		char c = take(&at, decode);

		if (c == '\0' || (found->end && is_one_of(c, "/?#\\,;")) ||
		    (c == '@' && is_digest(at)) || (c == '/' && *at == '/' && here[-1] == ':'))
			break;
		if (c == '@') {
			found->end = here;
			*password = after_colon;
		} else if (c == ':' && after_colon == NULL) {
			after_colon = at;
		} else if (is_one_of(c, "/?#") && limit == NULL) {
			if (after_colon == NULL || *start == '[' || is_port(after_colon, here))
				break;
			limit = at + strnlen(at, MAX_BROKEN_USERINFO);
		}
	}
	return found->end != NULL;
}

/* Each of the schemes may end a longer one, as in git+http, and be followed by the s of TLS. */
static bool
has_scheme(const char *text, const char *slashes, const char *const *schemes)
{
	const char *end =
		slashes - (ends_with(text, slashes, "%3A") ? 3 : ends_with(text, slashes, ":"));

	for (; end != slashes && *schemes; schemes++)
		if (ends_with(text, end, *schemes) ||
		    (ends_with(text, end, "s") && ends_with(text, end - 1, *schemes)))
			return true;
	return false;
}

/* A message may have been shortened in the middle of a password, and so have lost its @. Then a
 * word stands where these schemes allow only a port. */
static bool
find_cut_userinfo(const char *text, const char *slashes, struct credential *found)
{
	const char *colon = found->start + strspn(found->start, WORD ".%");
	const char *rest = *colon == ':' ? colon + 1 + strspn(colon + 1, G_CSET_DIGITS) : "";

	if (!g_ascii_isalpha(*rest) ||
	    !has_scheme(text, slashes,
			ASSAY_LIST("http", "ftp", "postgres", "sql", "redis", "amqp", "mongodb",
				   "+srv", "nats", "ldap", "smtp")))
		return false;
	found->end = rest + strspn(rest, WORD "%!$*+=~");
	return found->end - colon > (gssize)strlen(":port");
}

/* Some services take a token as the user's name, with no password. Azure DevOps puts the
 * organisation there, which seldom has a digit. */
static bool
is_token_as_user(const char *text, const char *slashes, const struct credential *user)
{
	size_t length = strspn(user->start, WORD ".");
	bool random = strcspn(user->start, G_CSET_DIGITS "@%") < length ||
		      length >= 2 * MIN_TOKEN_AS_USER;

	return random && length >= MIN_TOKEN_AS_USER && user->start + length >= user->end &&
	       has_scheme(text, slashes, ASSAY_LIST("http"));
}

static bool
match_address(const struct rule *rule, const char *text, const char *at, struct credential *found)
{
	const char *start = at + strlen(rule->prefix), *password = NULL;

	/* A Windows share has no scheme, but a doubled slash within a path starts nothing. */
	if (!starts_word(text, at))
		return false;
	if (!find_userinfo(start, *at == '%', found, &password) &&
	    !find_userinfo(start, true, found, &password))
		return find_cut_userinfo(text, at, found);
	return password ? !is_placeholder(password) : is_token_as_user(text, at, found);
}

/* HOST/, HOST:/ or HOST:PORT, where HOST is no version. */
static bool
starts_with_server(const char *text)
{
	size_t length = strspn(text, WORD "."), dots = 0;
	const char *end = text + length, *label = text;

	for (const char *c = text; c < end; c++)
		if (*c == '.')
			dots++, label = c + 1;
	if ((!g_ascii_isalpha(*label) && dots != 3) || is_digest(text))
		return false;

	size_t port = *end == ':' ? strspn(end + 1, G_CSET_DIGITS) : 0;

	return *end == '/' || starts_with(end, ":/") ||
	       (port > 0 && !g_ascii_isalpha(end[1 + port]));
}

/* USER:PASSWORD@HOST with no scheme, as an image, a proxy or a file server may be given. Without a
 * path or a port after it, that could as well be a role and an e-mail address. */
static bool
match_bare_address(const struct rule *rule, const char *text, const char *at,
		   struct credential *found)
{
	const char *last = NULL;

	*found = (struct credential){ NULL, at };
	if (at == text || is_one_of(at[-1], ":]") || !starts_with_server(at + 1))
		return false;
	for (const char *c = at; at - c < MAX_BROKEN_USERINFO && c > text; c--) {
		if ((unsigned char)c[-1] <= ' ' || is_one_of(c[-1], last ? "\"/\\',;=]" : "\"/\\"))
			break;
		if (c[-1] == ':') {
			found->start = c;
			last = last ?: c;
		}
	}
	return last != NULL && !is_placeholder(last);
}

bool
assay_credential_in_reference(const char *reference, struct credential *found)
{
	const char *scheme = strstr(reference, "://");
	const char *slash = strrchr(reference, '/') ?: reference;

	*found = (struct credential){ scheme ? scheme + 3 : reference, NULL };
	for (const char *at = found->start; (at = strchr(at, '@')); at++)
		if (!is_digest(at + 1) && (at < slash || !is_placeholder(at + 1)))
			found->end = at;
	if (found->end == NULL || found->end == found->start)
		return false;

	const char *colon = memchr(found->start, ':', (size_t)(found->end - found->start));

	return !is_placeholder(colon ? colon + 1 : found->start);
}

/* Values with telling names */

static bool
is_secret_name(const char *text, const char *end)
{
	static const char *const endings[] = {
		"password",
		"passwd",
		"passphrase",
		"token",
		"_secret",
		"-secret",
		"apikey",
		"api_key",
		"api-key",
		"access_key",
		"secret_key",
		"secret-key",
		"accountkey",
		"_pass",
		":_auth",
		";pwd",
		",pass",
		"?key",
		"&key",
		"?secret",
		"&secret",
		"?sig",
		"&sig",
		"?signature",
		"&signature",
		"-amz-signature",
		"-goog-signature",
		"x-amz-credential",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
		if (ends_with(text, end, endings[i]))
			return true;

	/* In lower case these often name a secret or its file, and hold neither. */
	for (const char *const *variable =
		     ASSAY_LIST("SECRET", "PRIVATE_KEY", "_PWD", "_PAT", "SSHPASS");
	     *variable != NULL; variable++)
		if (ends_with(text, end, *variable) && g_ascii_isupper(end[-1]))
			return true;
	return false;
}

/* Such as the path of a file that holds the secret. */
static bool
points_elsewhere(const char *value)
{
	const char *path = value + is_one_of(*value, ".~");

	return is_placeholder(value) || *value == '=' ||
	       (*path == '/' && path[1 + strspn(path + 1, G_CSET_a_2_z "._-")] == '/');
}

static bool
is_switch(const char *start, const char *end)
{
	static const char *const switches[] = { "true", "false", "yes", "no", "none", "null", "on",
						"off",	"0",	 "1",	"",   "*",    "*]" };

	for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
		if ((size_t)(end - start) == strlen(switches[i]) && starts_with(start, switches[i]))
			return true;
	return false;
}

bool
assay_credential_named(const char *name, const char *value)
{
	return (is_secret_name(name, name + strlen(name)) || strcmp(name, "secret") == 0) &&
	       !points_elsewhere(value) && !is_switch(value, value + strlen(value));
}

/* A value in quotes, or else one that ends at any of the stops. */
static bool
find_value(const char *value, const char *stops, struct credential *found)
{
	value += starts_with(value, "\\\"");

	bool quoted = is_one_of(*value, "\"'");

	if (points_elsewhere(value + quoted) || (!quoted && stops == NULL))
		return false;
	found->start = value + quoted;
	found->end = found->start + strcspn(found->start, !quoted	  ? stops
							  : *value == '"' ? "\"\n"
									  : "\"'\n");

	/* Leaves the backslash of a quote that is itself quoted. */
	if (found->end - found->start > 1 && found->end[-1] == '\\' && *found->end == '"')
		found->end--;
	return !is_switch(found->start, found->end);
}

/* NAME=VALUE, as in a query, a connection string or a command, and NAME = "VALUE". */
static bool
match_assignment(const struct rule *rule, const char *text, const char *at,
		 struct credential *found)
{
	bool spaced = at > text && at[-1] == ' ';

	return is_secret_name(text, at - spaced) &&
	       find_value(at + 1 + (spaced && at[1] == ' '), spaced ? NULL : " \t\r\n\"'&;,",
			  found);
}

/* Colons are common, so a name is first told by its last letters. */
static bool
is_secret_member(const char *text, const char *end)
{
	char last[4] = "";

	for (int i = 0; i < 3 && end - text >= 3; i++)
		last[i] = g_ascii_tolower(end[i - 3]);
	return *last != '\0' && strstr("ord swd ase ken ret key ass ion", last) != NULL &&
	       (is_secret_name(text, end) || ends_with(text, end, "authorization"));
}

/* "NAME": "VALUE", as a failed test prints a request. */
static bool
match_member(const struct rule *rule, const char *text, const char *at, struct credential *found)
{
	return is_secret_member(text, at - (at > text && at[-1] == '\\')) &&
	       find_value(at + 2 + (at[2] == ' '), NULL, found);
}

/* NAME: VALUE, as in a header. Messages have that form too, so the value must look random. */
static bool
match_header(const struct rule *rule, const char *text, const char *at, struct credential *found)
{
	const char *value = at + strlen(rule->prefix);

	for (const char *const *scheme = ASSAY_LIST("token ", "basic ", "bearer "); *scheme;
	     scheme++)
		value += starts_with(value, *scheme) ? strlen(*scheme) : 0;
	if (!is_secret_member(text, at) || points_elsewhere(value))
		return false;
	if (*value == '\'')
		return find_value(value, NULL, found);
	*found = (struct credential){ value, value + strspn(value, rule->alphabet) };

	size_t length = (size_t)(found->end - value);

	return length >= rule->least && strcspn(value, G_CSET_DIGITS) < length &&
	       strspn(value, G_CSET_DIGITS "-T.") < length;
}

/* Go's MySQL driver takes USER:PASSWORD@tcp(HOST), with no scheme. */
static bool
match_go_address(const struct rule *rule, const char *text, const char *at,
		 struct credential *found)
{
	*found = (struct credential){ NULL, at };
	for (const char *c = at;
	     at - c < MAX_BROKEN_USERINFO && c > text && !is_one_of(c[-1], " \t\r\n\"'"); c--)
		if (c[-1] == ':')
			found->start = c;
	return found->start != NULL && found->start < at && !is_placeholder(found->start) &&
	       at[-1] != ']';
}

static bool
match_option(const struct rule *rule, const char *text, const char *at, struct credential *found)
{
	const char *end = at + 3 + strspn(at + 3, WORD);

	return end[0] == ' ' && end[1] != '-' && is_secret_name(at, end) &&
	       find_value(end + 1, " \t\r\n\"'", found);
}

/* '--NAME', 'VALUE', as Python prints a command that failed. */
static bool
match_listed_option(const struct rule *rule, const char *text, const char *at,
		    struct credential *found)
{
	const char *end = at + 3 + strspn(at + 3, WORD);

	return starts_with(end, "', '") && end[4] != '-' && is_secret_name(at, end) &&
	       find_value(end + 3, NULL, found);
}

/* To other programs, -u A:B means a user and a group. */
static bool
match_curl(const struct rule *rule, const char *text, const char *at, struct credential *found)
{
	const char *command = at, *user = at + strlen(rule->prefix);

	while (command > text && at - command < MAX_BROKEN_USERINFO &&
	       !is_one_of(command[-1], "\n;|&"))
		command--;
	if (g_strstr_len(command, at + 1 - command, "curl ") == NULL)
		return false;

	const char *colon = user + strcspn(user, ": \n");

	return *colon == ':' && find_value(colon + 1, " \t\r\n\"'&;", found);
}

/* The shapes of tokens are those that their issuers publish for secret scanners. */
static const struct rule rules[] = {
	{ "\":", match_member }, /* first, so that a search of JSON can leave it out */
	{ "//", match_address },
	{ "%2F%2F", match_address },
	{ "%2f%2f", match_address },
	{ "=", match_assignment },
	{ " --", match_option },
	{ "':", match_member },
	{ ": ", match_header, WORD ".~+/=", 12 },
	{ "'--", match_listed_option },
	{ " -u ", match_curl },
	{ " --user ", match_curl },
	{ "@tcp(", match_go_address },
	{ "@", match_bare_address },
	{ "-----BEGIN ", match_private_key, NULL, 16 },
	{ "eyJ", match_web_token, WORD, 8 },
	{ "Bearer ", match_tail, WORD ".~+/=", 20 },
	{ "Authorization: Bearer ", match_tail, WORD ".~+/=", 6 },
	{ "Cookie: ", match_tail, WORD ".~+/=%:; ", 8 },
	{ "Authorization: Basic ", match_tail, ALNUM "+/=", 6 },

	{ "ghp_", match_token, WORD, 20 },
	{ "gho_", match_token, WORD, 20 },
	{ "ghs_", match_token, WORD, 20 },
	{ "ghu_", match_token, WORD, 20 },
	{ "ghr_", match_token, WORD, 20 },
	{ "github_pat_", match_token, WORD, 20 },
	{ "glpat-", match_token, WORD ".", 20 },
	{ "glrt-", match_token, WORD ".", 20 },
	{ "gldt-", match_token, WORD, 20 },
	{ "xoxa-", match_token, WORD, 20 },
	{ "xoxb-", match_token, WORD, 20 },
	{ "xoxp-", match_token, WORD, 20 },
	{ "xoxr-", match_token, WORD, 20 },
	{ "xoxs-", match_token, WORD, 20 },
	{ "xapp-1-", match_token, WORD, 20 },
	{ "sk-ant-", match_token, WORD, 20 },
	{ "sk-proj-", match_token, WORD, 20 },
	{ "sk-svcacct-", match_token, WORD, 20 },
	{ "sk-or-v1-", match_token, ALNUM, 32 },
	{ "sk_live_", match_token, ALNUM, 20 },
	{ "rk_live_", match_token, ALNUM, 20 },
	{ "pypi-AgE", match_token, WORD, 20 },
	{ "dckr_pat_", match_token, WORD, 20 },
	{ "dop_v1_", match_token, ALNUM, 32 },
	{ "ya29.", match_token, WORD ".", 20 },
	{ "hvs.", match_random, WORD, 24 },
	{ "AGE-SECRET-KEY-", match_token, ALNUM, 32 },
	{ "sk-", match_random, ALNUM, 32 },
	{ "hf_", match_random, ALNUM, 32 },
	{ "npm_", match_random, ALNUM, 32 },
	{ "AKIA", match_exact, G_CSET_A_2_Z G_CSET_DIGITS, 16 },
	{ "ASIA", match_exact, G_CSET_A_2_Z G_CSET_DIGITS, 16 },
	{ "AIza", match_exact, WORD, 35 },

	{ "hooks.slack.com/", match_tail, PATH, 12 },
	{ "hooks.zapier.com/", match_tail, PATH, 12 },
	{ "discord.com/api/webhooks/", match_tail, PATH, 6 },
	{ "discordapp.com/api/webhooks/", match_tail, PATH, 6 },
	{ "webhook.office.com/", match_tail, PATH, 12 },
	{ "outlook.office.com/webhook/", match_tail, PATH, 6 },
	{ "api.telegram.org/bot", match_tail, WORD ":", 12 },
	{ "events.pagerduty.com/integration/", match_tail, WORD, 6 },
	{ "open.feishu.cn/open-apis/bot/v2/hook/", match_tail, WORD, 6 },
};

#define DEPTH 3

G_STATIC_ASSERT(G_N_ELEMENTS(rules) <= 64);

/* For each of the first places in a prefix and each byte, the rules that allow it there. */
static guint64 allowed[DEPTH][256];

static void
index_rules(void)
{
	static gsize done;

	if (!g_once_init_enter(&done))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
		for (size_t place = 0; place < DEPTH; place++)
			for (int c = 0; c < 256; c++)
				if (place >= strlen(rules[i].prefix) || rules[i].prefix[place] == c)
					allowed[place][c] |= (guint64)1 << i;
	g_once_init_leave(&done, 1);
}

/* wanted has a bit for each rule. */
static bool
find(const char *text, const char *from, guint64 wanted, struct credential *found)
{
	index_rules();
	if (*from == '\0')
		return false;
	for (const unsigned char *at = (const unsigned char *)from; at[1] != '\0'; at++) {
		guint64 candidates =
			allowed[0][at[0]] & allowed[1][at[1]] & allowed[2][at[2]] & wanted;

		for (; G_UNLIKELY(candidates != 0); candidates &= candidates - 1) {
			const struct rule *rule = &rules[__builtin_ctzll(candidates)];

			if (strncmp((const char *)at, rule->prefix, strlen(rule->prefix)) == 0 &&
			    rule->match(rule, text, (const char *)at, found) &&
			    found->start >= from)
				return true;
		}
	}
	return false;
}

bool
assay_credential_find(const char *text, const char *from, struct credential *found)
{
	return find(text, from, G_MAXUINT64, found);
}

/* The first rule would stop at each of the text's own members. */
bool
assay_credential_in_json(const char *json)
{
	struct credential found;

	return strstr(json, "\\\":") != NULL || find(json, json, G_MAXUINT64 << 1, &found);
}

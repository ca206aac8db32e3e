/* Whose signature a policy accepts, and whether a stranger could be among them. */
#include "rule.h"

#include <assay/fields.h>
#include <assay/kit.h>

#include <string.h>

#define ANY_SIGNER "it accepts a signature from anyone"
#define STRANGER "zq0stranger"

/* Issuers that vouch for whoever has an account with them. */
static const struct {
	const char *issuer;
	const char *site; /* subjects are SITE/OWNER/...; NULL if they are mail addresses */
} public_issuers[] = {
	{ "https://token.actions.githubusercontent.com", "https://github.com/" },
	{ "https://gitlab.com", "https://gitlab.com/" },
	{ "https://accounts.google.com" },
	{ "https://github.com/login/oauth" },
	{ "https://login.microsoftonline.com" },
	{ "https://oauth2.sigstore.dev/auth" },
};

/* The field as a regular expression; empty if it is not given, since then anything will do. The
 * engines do not anchor a regular expression. For g_free. */
static char *
pattern_of(const json_t *identity, const char *field)
{
	g_autofree char *key = g_strconcat(field, "RegExp", NULL);
	const char *glob = assay_json_string_or(identity, field, "");
	g_autofree char *expression = glob_expression(glob, ".*");

	return *glob ? g_strconcat("^", expression, "$", NULL)
		     : g_strdup(assay_json_string_or(identity, key, ""));
}

/* With is_start, whether the text or some continuation of it matches. */
static bool
admits(const GRegex *regex, const char *text, bool is_start)
{
	g_autoptr(GMatchInfo) match = NULL;

	if (g_regex_match(regex, text, 0, NULL))
		return true;
	if (!is_start)
		return false;
	g_regex_match(regex, text, G_REGEX_MATCH_ANCHORED | G_REGEX_MATCH_PARTIAL_SOFT, &match);
	return g_match_info_is_partial_match(match);
}

/* The name that follows a mark in a pattern, without its escapes. For g_free. */
static char *
name_after(const char *pattern, const char *mark)
{
	g_auto(GStrv) pieces = g_strsplit(pattern, "\\", -1);
	g_autofree char *plain = g_strjoinv("", pieces);
	const char *found = strstr(plain, mark);
	const char *name = found ? found + strlen(mark) : "";
	const char *letters = !strchr(mark, '/') ? G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-."
						 : G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_";

	return g_strndup(name, strspn(name, letters));
}

/* A stranger's domain may start or end with the intended one, and anyone can make a service account
 * in a project of their own. */
static bool
admits_strangers_address(const GRegex *subject)
{
	const char *pattern = g_regex_get_pattern(subject);
	const char *star = strrchr(pattern, '*');
	g_autofree char *meant = name_after(pattern, "@");
	g_autofree char *ending = name_after(star ? star : pattern, star ? "*" : "");
	g_autofree char *longer = g_strconcat(STRANGER "@", meant, "." STRANGER ".com", NULL);
	g_autofree char *prefixed = g_strconcat(STRANGER "@" STRANGER, ending, NULL);

	return admits(subject, STRANGER "@gmail.com", false) ||
	       admits(subject, STRANGER "@" STRANGER ".com", false) ||
	       admits(subject, STRANGER "@" STRANGER ".iam.gserviceaccount.com", false) ||
	       admits(subject, longer, false) ||
	       (g_ascii_isalnum(*ending) && admits(subject, prefixed, false));
}

/* A stranger picks their own name, which may well start with the intended one. */
static bool
admits_stranger(const GRegex *subject, const char *site)
{
	const char *pattern = g_regex_get_pattern(subject);

	if (site == NULL)
		return admits_strangers_address(subject);

	/* A subject ends with the name of a branch, which can hold anything but a colon. */
	if (pattern[strspn(pattern, "(")] != '^' && strchr(pattern, ':') == NULL)
		return true;

	g_autofree char *meant = name_after(pattern, site + strlen("https://"));
	g_autofree char *other = g_strconcat(site, STRANGER "/", NULL);
	g_autofree char *alike = g_strconcat(site, meant, STRANGER "/", NULL);

	/* SLSA's builders are workflows that any repository can call. */
	return admits(subject, other, true) || admits(subject, alike, true) ||
	       g_str_equal(meant, "slsa-framework");
}

static bool
is_anyone(const json_t *identity, const json_t *extensions)
{
	g_autofree char *issuer = pattern_of(identity, "issuer");
	g_autofree char *written = pattern_of(identity, "subject");
	g_autoptr(GRegex) subject = g_regex_new(written, 0, 0, NULL);
	const char *repository = assay_json_string_or(extensions, "githubWorkflowRepository", "");

	if (*assay_json_string_or(identity, "subjectExpression", "") != '\0' ||
	    repository[strcspn(repository, "*?/")] == '/')
		return false;
	if (subject == NULL || admits(subject, STRANGER, false) ||
	    admits(subject, "https://" STRANGER ".com/a/b@c", false))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(public_issuers); i++)
		if (g_regex_match_simple(issuer, public_issuers[i].issuer, 0, 0) &&
		    admits_stranger(subject, public_issuers[i].site))
			return true;
	return false;
}

static void
judge_identity(json_t *rule, const json_t *identity, const json_t *keyless)
{
	const char *subject = assay_json_string_or(
		identity, "subject", assay_json_string_or(identity, "subjectRegExp", ""));

	if (!is_anyone(identity, json_object_get(keyless, "additionalExtensions")))
		return;
	if (*subject != '\0')
		rule_condition(rule, "anyone could obtain an identity that matches %s", subject);
	else
		rule_condition(rule, ANY_SIGNER);
}

/* Any one of the identities admits an image. */
static void
judge_keyless(json_t *rule, const json_t *keyless)
{
	const json_t *identities = json_object_get(keyless, "identities");

	assay_json_each (identity, identities)
		judge_identity(rule, identity, keyless);
	if (json_array_size(identities) == 0)
		judge_identity(rule, keyless, keyless);
}

/* Kyverno verifies an entry that names no key as a keyless signature of any identity. */
static bool
names_signer(const json_t *entry)
{
	for (const char *const *pointer = ASSAY_LIST(
		     "/keys/publicKeys", "/keys/kms", "/keys/secret", "/certificates/cert",
		     "/certificates/certChain", "/keyless", "/attestor");
	     *pointer != NULL; pointer++)
		if (!assay_field_is_empty(assay_json_at(entry, *pointer)))
			return true;
	return false;
}

static void
add_signer(json_t *rule, const char *key, const char *text)
{
	const char *const *named = ASSAY_LIST("keyPath", "keyPaths", "kms", "subject",
					      "subjectRegExp", "subjectEmail");
	const char *const *written =
		ASSAY_LIST("keyData", "keyDatas", "publicKeys", "key", "data", "cert", "value");

	if (text == NULL)
		return;
	if (strstr(text, "{{") != NULL ? strstr(text, "request.object") != NULL
				       : g_str_has_suffix(key, "xpression") &&
						 g_regex_match_simple("\\bobject\\b", text, 0, 0))
		rule_condition(rule, "the pod's own fields help decide who may sign its image");
	if (g_strv_contains(named, key)) {
		rule_add_to(rule, "signers", text);
	} else if (g_strv_contains(written, key)) {
		g_autofree char *hex = assay_sha256(text, strlen(text));
		g_autofree char *name = g_strdup_printf("the key whose text is sha256:%s", hex);

		rule_add_to(rule, "signers", name);
	}
}

/* Who may attest does not bear on who may sign, and an attestation's own conditions may narrow it.
 */
static void
add_attesters(json_t *rule, const json_t *attestations)
{
	json_auto_t *apart = json_object();

	signers_add(apart, attestations);
	assay_json_each (signer, json_object_get(apart, "signers"))
		rule_add_to(rule, "signers", json_string_value(signer));
}

void
signers_add(json_t *rule, const json_t *value)
{
	const char *key;
	json_t *member;

	assay_json_each (item, value)
		signers_add(rule, item);

	/* Before attestors, an identity stood in Kyverno's entry itself. */
	if (json_object_get(value, "issuer") &&
	    (json_object_get(value, "image") || json_object_get(value, "imageReferences")))
		judge_keyless(rule, value);
	json_object_foreach ((json_t *)value, key, member) {
		if (g_str_equal(key, "keyless") && json_is_object(member))
			judge_keyless(rule, member);
		add_signer(rule, key, json_string_value(member));
		assay_json_each (item, member) {
			add_signer(rule, key, json_string_value(item));
			if (g_str_equal(key, "entries") && !names_signer(item))
				rule_condition(rule, ANY_SIGNER);
		}
		if (g_str_equal(key, "attestations"))
			add_attesters(rule, member);
		else if (!g_strv_contains(ASSAY_LIST("conditions", "policy", "rekor", "ctlog",
						     "validate", "tuf", "trustedRoot"),
					  key))
			signers_add(rule, member);
	}
}

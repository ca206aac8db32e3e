#include "sign-in.h"

#include <assay/file.h>

#include <string.h>

bool
oci_sign_in_refused(const oci_ref *ref, const oci_credentials *credentials, GError **error)
{
	if (credentials->origin != NULL)
		return oci_fail(error, OCI_ERROR_UNREADABLE,
				"%s refused access to %s with the credentials from %s; check the "
				"name, or sign in again",
				ref->host, ref->repository, credentials->origin);
	return oci_fail(
		error, OCI_ERROR_UNREADABLE,
		"%s refused access to %s, and no credentials for it were found%s%s; check the "
		"name, sign in with \"docker login\" or \"podman login\", or set auth_file",
		ref->host, ref->repository, credentials->hindrance ? ": " : "",
		credentials->hindrance ? credentials->hindrance : "");
}

/* What follows the name of a scheme in a list of challenges, or NULL. */
static char *
challenge_of(const char *challenges, const char *scheme)
{
	g_autofree char *pattern = g_strdup_printf("(?:^|,)\\s*%s(?:\\s+|$)", scheme);
	g_auto(GStrv) parts =
		g_regex_split_simple(pattern, challenges, G_REGEX_CASELESS | G_REGEX_RAW, 0);

	return parts[0] ? g_strdup(parts[1]) : NULL;
}

static char *
parameter(const char *challenge, const char *name)
{
	g_autofree char *pattern =
		g_strdup_printf("(?:^|[\\s,])%s\\s*=\\s*(?|\"([^\"]*)\"|([^\\s,]*))", name);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, challenge, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static void
add_field(GString *query, const char *name, const char *value)
{
	if (value == NULL)
		return;
	g_string_append_printf(query, "%s%s=", query->len ? "&" : "", name);
	g_string_append_uri_escaped(query, value, NULL, false);
}

static char *
basic_header(const oci_credentials *credentials)
{
	return credentials->basic ? g_strconcat("Basic ", credentials->basic, NULL) : NULL;
}

/* It asks for no more than to pull from this repository, whatever the challenge proposes. */
static http_response *
request_token(http_client *http, const oci_ref *ref, const oci_credentials *credentials,
	      const char *challenge, GError **error)
{
	g_autofree char *realm = parameter(challenge, "realm");
	g_autofree char *service = parameter(challenge, "service");
	g_autofree char *scope = g_strdup_printf("repository:%s:pull", ref->repository);
	g_autoptr(GString) query = g_string_new(NULL);

	if (realm == NULL) {
		oci_fail(error, OCI_ERROR_UNREADABLE, "%s names no token service", ref->host);
		return NULL;
	}
	add_field(query, "service", service);
	add_field(query, "scope", scope);
	if (credentials->refresh_token != NULL) {
		add_field(query, "grant_type", "refresh_token");
		add_field(query, "client_id", "assay");
		add_field(query, "refresh_token", credentials->refresh_token);
		return http_send(http, &(http_request){ realm, .form = query->str, .json = true },
				 error);
	}

	g_autofree char *url = g_strconcat(realm, strchr(realm, '?') ? "&" : "?", query->str, NULL);
	g_autofree char *basic = basic_header(credentials);

	return http_send(http, &(http_request){ url, .authorisation = basic, .json = true }, error);
}

static char *
bearer_header(http_client *http, const oci_ref *ref, const oci_credentials *credentials,
	      const char *challenge, GError **error)
{
	g_autoptr(http_response) response = request_token(http, ref, credentials, challenge, error);

	if (response == NULL)
		return NULL;
	if (response->status == 400 || response->status == 401 || response->status == 403) {
		oci_sign_in_refused(ref, credentials, error);
		return NULL;
	}

	g_autoptr(GBytes) body = oci_transfer_load(response, "the token", ASSAY_MIB, NULL);
	json_auto_t *answer = body ? oci_json_parse(body, "the token", NULL) : NULL;
	const char *token = assay_json_string_or(answer, "token", "");

	if (*token == '\0')
		token = assay_json_string_or(answer, "access_token", "");
	if (response->status == 200 && *token != '\0' && strpbrk(token, "\r\n") == NULL)
		return g_strconcat("Bearer ", token, NULL);
	oci_fail(error, OCI_ERROR_UNREADABLE, "the token service of %s gave HTTP %ld and no token",
		 ref->host, response->status);
	return NULL;
}

char *
oci_sign_in(http_client *http, const oci_ref *ref, const oci_credentials *credentials,
	    const char *challenge, GError **error)
{
	g_autofree char *bearer = challenge_of(challenge, "Bearer");
	g_autofree char *basic = challenge_of(challenge, "Basic");

	if (bearer != NULL)
		return bearer_header(http, ref, credentials, bearer, error);
	if (basic != NULL && credentials->basic != NULL)
		return basic_header(credentials);
	oci_sign_in_refused(ref, credentials, error);
	return NULL;
}

#include "api.h"

#include "exec.h"

#include <assay/digest.h>
#include <assay/file.h>
#include <assay/text.h>
#include <common/http/http.h>

#include <string.h>

#define ANSWER_LIMIT (API_ANSWER_LIMIT_MIB * ASSAY_MIB)
#define ATTEMPTS 6

struct api_client {
	cluster_access *access;
	http_client *http;
	json_t *groups;	   /* the versions of each, the preferred one first */
	json_t *resources; /* the list of each apiVersion that has been asked for */
};

api_client *
api_new(cluster_access *access)
{
	api_client *made = g_new0(api_client, 1);

	*made = (api_client){ access, NULL, json_pack("{s:[s]}", "", "v1"), json_object() };
	return made;
}

void
api_free(api_client *api)
{
	g_clear_pointer(&api->http, http_free);
	json_decref(api->groups);
	json_decref(api->resources);
	g_free(api);
}

G_GNUC_PRINTF(3, 4)
static json_t *
fail(GError **error, int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(API_ERROR, code, format, arguments));
	va_end(arguments);
	return NULL;
}

/* A plugin may give another certificate each time, and that takes new connections. */
static bool
sign_in(api_client *api, GError **error)
{
	cluster_access *access = api->access;
	const json_t *cluster = access->choice.cluster.fields;

	g_clear_pointer(&api->http, http_free);
	if (access->exec != NULL && !exec_sign_in(access, error))
		return false;
	api->http = http_new(&(struct http_settings){
		.peer = "the kubeconfig",
		.plain = access->plain ? HTTP_PLAIN_ANYWHERE : HTTP_PLAIN_NEVER,
		.authorities = access->authorities,
		.unverified = access->unverified,
		.server_name = access->plain ? NULL : assay_json_string(cluster, "tls-server-name"),
		.certificate = access->certificate,
		.key = access->key,
		.proxy = access->proxy,
		.no_redirects = true,
		.compressed = !assay_json_true(cluster, "disable-compression"),
		.attempts = ATTEMPTS,
	});
	return true;
}

static http_response *
send_once(api_client *api, const char *url, bool afresh, GError **error)
{
	const cluster_access *access = api->access;
	bool expired = access->expires > 0 && access->expires <= g_get_real_time() / G_USEC_PER_SEC;

	if ((api->http == NULL || expired || afresh) && !sign_in(api, error))
		return NULL;

	g_autofree char *authorisation = access_authorisation(access);

	return http_send(api->http,
			 &(http_request){ url, "application/json", authorisation,
					  (const char *const *)access->headers->pdata,
					  .whole = ANSWER_LIMIT },
			 error);
}

/* It stops once the body is past the limit. */
static bool
read_body(http_response *response, GString *body, GError **error)
{
	char block[65536];
	gssize count = 0;

	while (body->len <= ANSWER_LIMIT &&
	       (count = http_response_read(response, block, sizeof block, error)) > 0)
		g_string_append_len(body, block, count);
	return count >= 0;
}

/* Returns the status, or 0. */
static long
fetch(api_client *api, const char *url, GString *body, GError **error)
{
	g_autoptr(GError) problem = NULL;
	g_autoptr(http_response) response = send_once(api, url, false, &problem);

	if (response != NULL && response->status == API_ERROR_UNAUTHORISED && api->access->exec) {
		g_clear_pointer(&response, http_response_free);
		response = send_once(api, url, true, &problem);
	}
	if (response != NULL && read_body(response, body, &problem))
		return response->status;
	fail(error, API_ERROR_UNREACHED, "%s%s", problem->message,
	     g_error_matches(problem, HTTP_ERROR, HTTP_ERROR_UNTRUSTED)
		     ? "; check the cluster's \"certificate-authority\" and \"tls-server-name\""
		     : "");
	return 0;
}

/* Any pod can put a NUL in one of its texts. Jansson would refuse the whole answer for it. */
static void
replace_nuls(GString *json)
{
	for (char *at = json->str; (at = strchr(at, '\\')) && at[1]; at += 2)
		if (g_str_has_prefix(at, "\\u0000"))
			memcpy(at + 2, (char[]){ 'f', 'f', 'f', 'd' }, 4);
}

static json_t *
fail_status(const api_client *api, const char *path, long status, const json_t *answer,
	    GError **error)
{
	g_autoptr(GString) said = g_string_new(assay_json_string(answer, "message"));
	g_autofree char *authorisation = access_authorisation(api->access);
	const char *credential = authorisation ? strchr(authorisation, ' ') + 1 : "";

	/* A gateway may quote the request that it refuses. */
	if (*credential != '\0')
		g_string_replace(said, credential, "[withheld]", 0);

	const char *message = said->str;

	if (status == API_ERROR_UNAUTHORISED)
		return fail(error, API_ERROR_UNAUTHORISED,
			    "%s does not accept the credentials; sign in again, and check that "
			    "kubectl works with this context",
			    api->access->server);
	return fail(error, (int)status, "%s%s gave HTTP %ld%s%.1000s", api->access->server, path,
		    status, *message ? ": " : "", message);
}

json_t *
api_get(api_client *api, const char *path, const char *query, const char *kind, char **sha256,
	GError **error)
{
	const char *server = api->access->server;
	g_autofree char *url = g_strconcat(server, path, query && *query ? "?" : "", query, NULL);
	g_autoptr(GString) body = g_string_new(NULL);
	long status = fetch(api, url, body, error);

	if (status == 0)
		return NULL;
	if (body->len > ANSWER_LIMIT)
		return fail(error, API_ERROR_MALFORMED,
			    "%s%s gave more than %d MiB at once; lower \"page_size\"", server, path,
			    API_ANSWER_LIMIT_MIB);
	if (sha256 != NULL)
		*sha256 = assay_sha256(body->str, body->len);
	replace_nuls(body);

	json_auto_t *answer = json_loadb(body->str, body->len, JSON_REJECT_DUPLICATES, NULL);

	if (status != 200)
		return fail_status(api, path, status, answer, error);
	if (!json_is_object(answer) || (kind != NULL && !assay_json_is(answer, "kind", kind)))
		return fail(
			error, API_ERROR_MALFORMED,
			"%s%s gave no %s in JSON; check that this is a Kubernetes API server, and "
			"that no proxy alters its answers",
			server, path, kind ? kind : "object");
	return g_steal_pointer(&answer);
}

bool
api_discover(api_client *api, GError **error)
{
	json_auto_t *list = api_get(api, "/apis", NULL, "APIGroupList", NULL, error);

	assay_json_each (group, json_object_get(list, "groups")) {
		const char *name = assay_json_string_or(group, "name", "");
		const char *preferred = assay_json_string_at(group, "/preferredVersion/version");
		json_t *versions = assay_json_ensure(api->groups, name, json_array);

		if (preferred != NULL)
			assay_json_append_once(versions, preferred);
		assay_json_each (version, json_object_get(group, "versions"))
			assay_json_append_once(versions,
					       assay_json_string_or(version, "version", ""));
	}

	/* A group that is missing here counts as absent, so a list without any is not believed. */
	if (list != NULL && json_object_size(api->groups) == 1)
		return fail(error, API_ERROR_MALFORMED,
			    "%s lists no API groups; if it has just started, try again",
			    api->access->server);
	return list != NULL;
}

static const json_t *
resources_of(api_client *api, const char *version, GError **error)
{

	g_autofree char *path =
		g_strconcat(strchr(version, '/') ? "/apis/" : "/api/", version, NULL);

	if (json_object_get(api->resources, version) == NULL)
		json_object_set_new(api->resources, version,
				    api_get(api, path, NULL, "APIResourceList", NULL, error));
	return json_object_get(api->resources, version);
}

bool
api_locate(api_client *api, const char *group, const char *plural, char **version, GError **error)
{
	assay_json_each (offered, json_object_get(api->groups, group)) {
		const char *word = json_string_value(offered);

		if (!g_ascii_isalnum(*word) || !assay_text_is_name(word))
			return fail(error, API_ERROR_MALFORMED,
				    "%s lists a version of %s that is no name", api->access->server,
				    group);

		g_autofree char *name = g_strconcat(group, *group ? "/" : "", word, NULL);
		const json_t *list = resources_of(api, name, error);

		if (list == NULL)
			return false;
		assay_json_each (resource, json_object_get(list, "resources"))
			if (assay_json_is(resource, "name", plural)) {
				*version = g_steal_pointer(&name);
				return true;
			}
	}
	*version = NULL;
	return true;
}

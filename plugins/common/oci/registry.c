#include "registry.h"
#include "sign-in.h"

#include <assay/file.h>

#include <string.h>

#define PAGE_LIMIT 100
#define LISTING_LIMIT_MIB 16

/* Some registries hide whatever is of a type that is not named. */
#define MANIFEST_TYPES                                                                             \
	"application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "    \
	"application/vnd.docker.distribution.manifest.list.v2+json, "                              \
	"application/vnd.docker.distribution.manifest.v2+json"

struct oci_registry {
	const oci_ref *ref;
	http_client *http;
	char *auth_file;
	bool allow_exec;
	GMutex lock; /* guards what follows */
	bool plain;
	bool may_turn_plain;
	bool searched;
	oci_credentials credentials;
	char *authorisation;
};

oci_registry *
oci_registry_new(const assay_step *step, const oci_ref *ref)
{
	oci_registry *registry = g_new0(oci_registry, 1);
	g_autofree char *url = g_strconcat("https://", ref->host, "/", NULL);

	registry->ref = ref;
	registry->auth_file = g_strdup(assay_json_string(step->settings, "auth_file"));
	registry->allow_exec = assay_json_true(step->context, "allow_exec");
	registry->plain = assay_json_true(step->settings, "plain_http");
	registry->may_turn_plain = !registry->plain && http_url_is_loopback(url);
	registry->http =
		http_new(&(struct http_settings){ "the registry",
						  registry->plain	     ? HTTP_PLAIN_ANYWHERE
						  : registry->may_turn_plain ? HTTP_PLAIN_LOOPBACK
									     : HTTP_PLAIN_NEVER,
						  assay_json_string(step->settings, "ca_file") });
	g_mutex_init(&registry->lock);
	return registry;
}

void
oci_registry_free(oci_registry *registry)
{
	http_free(registry->http);
	oci_credentials_clear(&registry->credentials);
	g_mutex_clear(&registry->lock);
	g_free(registry->auth_file);
	g_free(registry->authorisation);
	g_free(registry);
}

/* A registry on this machine is tried with TLS, and without if its first answer is not TLS. */
static http_response *
send_once(oci_registry *registry, const char *path, http_request request, GError **error)
{
	const oci_ref *ref = registry->ref;
	const char *host = strcmp(ref->host, "docker.io") == 0 ? "registry-1.docker.io" : ref->host;

	g_mutex_lock(&registry->lock);
	g_autofree char *authorisation = g_strdup(registry->authorisation);
	g_autofree char *url =
		g_strdup_printf("%s://%s/v2/%s/%s", registry->plain ? "http" : "https", host,
				ref->repository, path);
	bool may_turn_plain = registry->may_turn_plain;

	registry->may_turn_plain = false;
	g_mutex_unlock(&registry->lock);

	g_autoptr(GError) problem = NULL;

	request.url = url;
	request.authorisation = authorisation;

	http_response *response = http_send(registry->http, &request, &problem);

	if (response != NULL)
		return response;
	if (!may_turn_plain || problem->code != HTTP_ERROR_NOT_TLS) {
		oci_transfer_fail(error, problem);
		return NULL;
	}
	g_mutex_lock(&registry->lock);
	registry->plain = true;
	g_mutex_unlock(&registry->lock);
	return send_once(registry, path, request, error);
}

static bool
answer_challenge(oci_registry *registry, const http_response *response, GError **error)
{
	g_autofree char *challenge = http_response_header(response, "WWW-Authenticate");
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);
	g_autoptr(GError) problem = NULL;

	if (!registry->searched &&
	    !oci_credentials_find(registry->ref, registry->auth_file, registry->allow_exec,
				  &registry->credentials, error))
		return false;
	registry->searched = true;

	char *authorisation = oci_sign_in(registry->http, registry->ref, &registry->credentials,
					  challenge ? challenge : "", &problem);

	if (authorisation == NULL)
		return oci_transfer_fail(error, problem);
	g_free(registry->authorisation);
	registry->authorisation = authorisation;
	return true;
}

static bool
check_status(oci_registry *registry, const http_response *response, const char *path,
	     GError **error)
{
	const oci_ref *ref = registry->ref;
	long status = response->status;

	if (status == 200)
		return true;

	/* These are how registries without the referrers API answer, besides 404. */
	bool unsupported = g_str_has_prefix(path, "referrers/") && !strchr(path, '?') &&
			   (status == 400 || status == 405 || status == 406 || status == 501);

	if (status == 404 || unsupported)
		return oci_fail(error, OCI_ERROR_MISSING, "%s has no %s in %s", ref->host, path,
				ref->repository);
	if ((status == 401 || status == 403) && !response->elsewhere) {
		G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry->lock);

		return oci_sign_in_refused(ref, &registry->credentials, error);
	}
	return oci_fail(error, OCI_ERROR_UNREADABLE, "%s%s gave HTTP %ld for %s", ref->host,
			response->elsewhere ? " redirected to a server that" : "", status, path);
}

/* Signs in when challenged, which a token that has run out brings about again. A challenge from
 * the far end of a redirect is not the registry's, and gets no answer. */
static http_response *
fetch(oci_registry *registry, const char *path, http_request request, GError **error)
{
	g_autoptr(http_response) response = send_once(registry, path, request, error);

	if (response != NULL && response->status == 401 && !response->elsewhere) {
		if (!answer_challenge(registry, response, error))
			return NULL;
		http_response_free(response);
		response = send_once(registry, path, request, error);
	}
	if (response == NULL || !check_status(registry, response, path, error))
		return NULL;
	return g_steal_pointer(&response);
}

oci_stream *
oci_registry_get(oci_registry *registry, const char *endpoint, const oci_descriptor *descriptor,
		 GError **error)
{
	g_autofree char *path = g_strconcat(endpoint, "/", descriptor->digest, NULL);
	bool manifest = strcmp(endpoint, "blobs") != 0;
	http_request request = { .accept = manifest ? MANIFEST_TYPES : NULL,
				 .json = manifest,
				 .size = MAX(descriptor->size, 0) };
	http_response *response = fetch(registry, path, request, error);

	return response ? oci_transfer_stream(response) : NULL;
}

static http_response *
fetch_tag(oci_registry *registry, const char *tag, bool head, char **claimed, GError **error)
{
	g_autofree char *escaped = g_uri_escape_string(tag, NULL, false);
	g_autofree char *path = g_strconcat("manifests/", escaped, NULL);
	http_request request = { .accept = MANIFEST_TYPES, .head = head, .json = true };
	http_response *response = fetch(registry, path, request, error);

	*claimed = response ? http_response_header(response, "Docker-Content-Digest") : NULL;
	return response;
}

GBytes *
oci_registry_tagged(oci_registry *registry, const char *tag, char **claimed, GError **error)
{
	g_autoptr(http_response) response = fetch_tag(registry, tag, false, claimed, error);
	g_autofree char *name = g_strconcat("manifests/", tag, NULL);

	return response ? oci_transfer_load(response, name, OCI_DOCUMENT_LIMIT, error) : NULL;
}

bool
oci_registry_peek(oci_registry *registry, const char *tag, char **claimed, bool *may_be_index,
		  GError **error)
{
	g_autoptr(http_response) response = fetch_tag(registry, tag, true, claimed, error);
	g_autofree char *type = response ? http_response_header(response, "Content-Type") : NULL;

	*may_be_index = type == NULL || strstr(type, ".manifest.v") == NULL;
	return response != NULL;
}

/* Only the query of the link is taken, so the next page cannot be on another host. */
static char *
next_page(const http_response *response, const char *path)
{
	g_autofree char *link = http_response_header(response, "Link");
	g_autoptr(GRegex) regex = g_regex_new("<[^?>]*(\\?[^>\\s]*)>[^,]*rel=\"?next",
					      G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (link == NULL || !g_regex_match(regex, link, 0, &match))
		return NULL;

	g_autofree char *query = g_match_info_fetch(match, 1);

	return g_strconcat(path, query, NULL);
}

json_t *
oci_registry_list(oci_registry *registry, const char *path, const char *member, size_t enough,
		  GError **error)
{
	json_auto_t *all = json_array();
	g_autofree char *page = g_strdup(path);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	size_t size = 0;

	for (int pages = 0; page != NULL && json_array_size(all) <= enough; pages++) {
		if (!g_hash_table_add(seen, g_strdup(page))) {
			oci_fail(error, OCI_ERROR_MALFORMED, "the pages of %s form a loop", path);
			return NULL;
		}
		if (pages == PAGE_LIMIT || size > LISTING_LIMIT_MIB * ASSAY_MIB) {
			oci_fail(error, OCI_ERROR_MALFORMED,
				 "%s is past the limit of %d pages or %d MiB", path, PAGE_LIMIT,
				 LISTING_LIMIT_MIB);
			return NULL;
		}

		g_autoptr(http_response) response =
			fetch(registry, page, (http_request){ .json = true }, error);
		g_autoptr(GBytes) body =
			response ? oci_transfer_load(response, path, OCI_DOCUMENT_LIMIT, error)
				 : NULL;
		json_auto_t *listing = body ? oci_json_parse(body, path, error) : NULL;

		if (listing == NULL && pages > 0 && (*error)->code == OCI_ERROR_MISSING)
			(*error)->code = OCI_ERROR_UNREADABLE;
		if (listing == NULL)
			return NULL;
		size += g_bytes_get_size(body);
		json_array_extend(all, json_object_get(listing, member));
		g_free(page);
		page = next_page(response, path);
	}
	return g_steal_pointer(&all);
}

/* The rules are those of client-go's tools/clientcmd and transport. */
#include "access.h"

#include <assay/file.h>
#include <assay/text.h>

#include <stdlib.h>
#include <string.h>

#define ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"
#define BASE64 G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/=\r\n"

void
access_free(cluster_access *access)
{
	g_clear_pointer(&access->config, kubeconfig_free);
	g_free(access->server);
	g_free(access->authorities);
	g_free(access->proxy);
	g_free(access->certificate);
	g_free(access->key);
	g_free(access->token);
	g_free(access->token_file);
	g_free(access->basic);
	g_ptr_array_unref(access->headers);
	g_free(access);
}

static cluster_access *
access_empty(void)
{
	cluster_access *access = g_new0(cluster_access, 1);

	access->method = "none";
	access->headers = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	return access;
}

bool
access_is_one_line(const char *text)
{
	while (text != NULL && *text != '\0' && !g_ascii_iscntrl(*text))
		text++;
	return text == NULL || *text == '\0';
}

static char *
read_text(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = assay_file_read(path, 4 * ASSAY_MIB, error);

	return bytes ? g_strndup(g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes))
		     : NULL;
}

static char *
read_token(const char *path, GError **error)
{
	g_autofree char *token = read_text(path, error);

	if (token == NULL || (*g_strstrip(token) != '\0' && access_is_one_line(token)))
		return g_steal_pointer(&token);
	assay_fail(error, "%s must hold a token, on one line", path);
	return NULL;
}

/* The PEM text that a field names, or that its twin with "-data" holds. */
static bool
read_pem(const struct kubeconfig_entry *entry, const char *noun, const char *key, char **pem,
	 GError **error)
{
	g_autofree char *data_key = g_strconcat(key, "-data", NULL);
	const char *name = assay_json_string(entry->fields, key);
	const char *data = assay_json_string(entry->fields, data_key);
	g_autofree char *path = name ? kubeconfig_path(entry, name) : NULL;
	g_autoptr(GError) problem = NULL;
	gsize length;

	if (name != NULL && data != NULL)
		return kubeconfig_fail(entry, noun, error, "give \"%s\" or \"%s\", not both", key,
				       data_key);
	if (name != NULL &&
	    (strlen(name) > 1024 || strstr(name, "-----") || strstr(name, "LS0tLS")))
		return kubeconfig_fail(entry, noun, error,
				       "\"%s\" names a file; its content goes in \"%s\"", key,
				       data_key);
	if (name != NULL && (*pem = read_text(path, &problem)) == NULL)
		return kubeconfig_fail(entry, noun, error, "\"%s\": %s", key, problem->message);
	if (data != NULL && data[strspn(data, BASE64)] == '\0') {
		g_autofree guchar *decoded = g_base64_decode(data, &length);

		*pem = g_strndup((char *)decoded, length);
	}
	return (name == NULL && data == NULL) || (*pem != NULL && strstr(*pem, "-----BEGIN ")) ||
	       kubeconfig_fail(entry, noun, error, "\"%s\" must %s", name ? key : data_key,
			       name ? "name a PEM file" : "be PEM text in base64");
}

/* Without a scheme, a server has no TLS, since kubectl drops its TLS settings before it decides. */
static bool
read_server(cluster_access *access, const struct kubeconfig_entry *cluster, GError **error)
{
	const char *server = assay_json_string(cluster->fields, "server");

	if (server == NULL)
		return kubeconfig_fail(cluster, "cluster", error, "it has no \"server\"");

	g_autofree char *url = g_strconcat(strstr(server, "://") ? "" : "http://", server, NULL);
	g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);

	if (uri == NULL || !g_strv_contains(ASSAY_LIST("http", "https"), g_uri_get_scheme(uri)) ||
	    *g_uri_get_host(uri) == '\0' || g_uri_get_userinfo(uri) != NULL ||
	    !access_is_one_line(url))
		return kubeconfig_fail(
			cluster, "cluster", error,
			"\"server\" must be like https://HOST:PORT, with no user name");
	access->plain = strcmp(g_uri_get_scheme(uri), "http") == 0;
	access->server = g_uri_to_string_partial(uri, G_URI_HIDE_QUERY | G_URI_HIDE_FRAGMENT);
	while (g_str_has_suffix(access->server, "/"))
		access->server[strlen(access->server) - 1] = '\0';
	return true;
}

static bool
read_cluster(cluster_access *access, const struct kubeconfig_entry *cluster, GError **error)
{
	const char *proxy = assay_json_string(cluster->fields, "proxy-url");
	const char *scheme = proxy ? g_uri_peek_scheme(proxy) : NULL;

	if (!read_server(access, cluster, error) ||
	    !read_pem(cluster, "cluster", "certificate-authority", &access->authorities, error))
		return false;
	access->unverified = assay_json_true(cluster->fields, "insecure-skip-tls-verify");
	if (access->unverified && access->authorities != NULL && !access->plain)
		return kubeconfig_fail(cluster, "cluster", error,
				       "it has a certificate authority, so remove "
				       "\"insecure-skip-tls-verify\"");
	if (proxy != NULL && !g_strv_contains(ASSAY_LIST("http", "https", "socks5"), scheme ?: ""))
		return kubeconfig_fail(
			cluster, "cluster", error,
			"\"proxy-url\" must start with http://, https:// or socks5://");

	/* Go lets a SOCKS proxy look names up, for which curl has another scheme. */
	access->proxy = g_strcmp0(scheme, "socks5") == 0
				? g_strconcat("socks5h", strchr(proxy, ':'), NULL)
				: g_strdup(proxy);
	return true;
}

static bool
add_header(cluster_access *access, const char *name, const char *value)
{
	if (value != NULL)
		g_ptr_array_add(access->headers,
				g_strdup_printf("Impersonate-%s: %s", name, value));
	return access_is_one_line(value);
}

static bool
read_impersonation(cluster_access *access, const struct kubeconfig_entry *user, GError **error)
{
	const char *name = assay_json_string(user->fields, "as");
	bool sound = add_header(access, "User", name) &&
		     add_header(access, "Uid", assay_json_string(user->fields, "as-uid"));
	const char *key;
	json_t *values;

	assay_json_each (group, json_object_get(user->fields, "as-groups"))
		sound &= add_header(access, "Group", json_string_value(group));
	json_object_foreach (json_object_get(user->fields, "as-user-extra"), key, values) {
		g_autofree char *escaped = g_uri_escape_string(key, NULL, FALSE);
		g_autofree char *header = g_strconcat("Extra-", escaped, NULL);

		assay_json_each (value, values)
			sound &= add_header(access, header, json_string_value(value));
	}
	if (name == NULL && access->headers->len > 0)
		return kubeconfig_fail(
			user, "user", error,
			"to impersonate a uid, groups or extra fields, it needs \"as\"");
	return sound || kubeconfig_fail(user, "user", error,
					"a name that it impersonates has a control character");
}

/* A kubeconfig may be saved in a home folder or a repository, whose hidden files and subfolders
 * hold other tokens. */
static bool
lies_beside(const char *path, const char *file)
{
	g_autofree char *written = g_path_get_dirname(file);
	g_autofree char *folder = realpath(written, NULL);
	g_autofree char *real = realpath(path, NULL);
	g_autofree char *parent = real ? g_path_get_dirname(real) : NULL;

	if (real == NULL)
		return !g_file_test(path, G_FILE_TEST_EXISTS);
	return g_strcmp0(parent, folder) == 0 && strrchr(real, '/')[1] != '.';
}

static bool
read_tokens(cluster_access *access, const struct kubeconfig_entry *user, bool confined,
	    GError **error)
{
	const char *file = assay_json_string(user->fields, "tokenFile");
	g_autoptr(GError) problem = NULL;

	access->token = g_strdup(assay_json_string(user->fields, "token"));
	access->token_file = file ? kubeconfig_path(user, file) : NULL;
	if (file != NULL && confined && !lies_beside(access->token_file, user->file))
		return kubeconfig_fail(
			user, "user", error,
			"its \"tokenFile\" is hidden or lies outside the kubeconfig's folder, and "
			"would be sent to the server; if you trust the file, name it "
			"in KUBECONFIG, or give --allow-exec");

	/* It is read again for each request, so it must be the file that was checked. */
	if (file != NULL && confined && access->token != NULL &&
	    !g_file_test(access->token_file, G_FILE_TEST_EXISTS))
		g_clear_pointer(&access->token_file, g_free);
	if (file != NULL && access->token == NULL &&
	    (access->token = read_token(access->token_file, &problem)) == NULL)
		return kubeconfig_fail(user, "user", error, "\"tokenFile\": %s", problem->message);
	if (access->token != NULL)
		access->method = "token";
	return true;
}

static bool
read_password(cluster_access *access, const struct kubeconfig_entry *user, GError **error)
{
	g_autofree char *pair =
		g_strconcat(assay_json_string_or(user->fields, "username", ""), ":",
			    assay_json_string_or(user->fields, "password", ""), NULL);
	g_autofree char *encoded = g_base64_encode((guchar *)pair, strlen(pair));

	if (strcmp(pair, ":") != 0 && access->token != NULL)
		return kubeconfig_fail(user, "user", error, "give a token or a password, not both");
	if (json_object_get(user->fields, "username") != NULL) {
		access->basic = g_strconcat("Basic ", encoded, NULL);
		access->method = "password";
	}
	return true;
}

static bool
read_certificate(cluster_access *access, const struct kubeconfig_entry *user, GError **error)
{
	if (!read_pem(user, "user", "client-certificate", &access->certificate, error))
		return false;
	if (access->certificate == NULL)
		return true;
	access->method = "certificate";
	return read_pem(user, "user", "client-key", &access->key, error) &&
	       (access->key != NULL ||
		kubeconfig_fail(user, "user", error,
				"its certificate needs \"client-key\" or \"client-key-data\""));
}

/* Whatever else the user has takes precedence over a plugin. */
static bool
read_plugin(cluster_access *access, const struct kubeconfig_entry *user, GError **error)
{
	const json_t *provider = json_object_get(user->fields, "auth-provider");
	const json_t *exec = json_object_get(user->fields, "exec");
	const char *token = assay_json_string_at(provider, "/config/id-token");

	if (provider != NULL && exec != NULL)
		return kubeconfig_fail(user, "user", error,
				       "give \"exec\" or \"auth-provider\", not both");
	if (provider != NULL && !assay_json_is(provider, "name", "oidc"))
		return kubeconfig_fail(user, "user", error,
				       "kubectl no longer has this \"auth-provider\"; use the "
				       "cloud's \"exec\" plugin");
	if (access->token != NULL || access->basic != NULL)
		return true;
	if (provider != NULL && (token == NULL || *token == '\0'))
		return kubeconfig_fail(user, "user", error,
				       "it has no \"id-token\"; run kubectl once to get one");
	access->token = g_strdup(token);
	access->exec = access->certificate ? NULL : exec;
	access->method = token ? "token" : access->exec ? "exec" : access->method;
	return true;
}

cluster_access *
access_new(kubeconfig *config, const char *context, bool confined, GError **error)
{
	g_autoptr(cluster_access) access = access_empty();
	const struct kubeconfig_choice *choice = &access->choice;
	const struct kubeconfig_entry *user = &choice->user;

	access->config = config;
	if (!kubeconfig_choose(config, context, &access->choice, error))
		return NULL;
	if (choice->cluster.name == NULL) {
		if (choice->context.name != NULL)
			kubeconfig_fail(
				&choice->context, "context", error,
				"no kubeconfig defines its cluster, \"%s\"",
				assay_json_string_or(choice->context.fields, "cluster", ""));
		else
			assay_fail(
				error,
				"no cluster is chosen; set KUBECONFIG to a file that has a current "
				"context, or give this step \"kubeconfig\" and \"context\". To "
				"review saved manifests instead, run 'assay review FOLDER'");
		return NULL;
	}
	if (confined && user->name != NULL && strcmp(user->file, choice->cluster.file) != 0) {
		kubeconfig_fail(
			user, "user", error,
			"its credentials would be sent to a server that another file, %s, names; "
			"if you trust both files, name them in KUBECONFIG, or give --allow-exec",
			choice->cluster.file);
		return NULL;
	}
	if (!read_cluster(access, &choice->cluster, error) ||
	    !read_impersonation(access, user, error))
		return NULL;

	/* Credentials are never sent without TLS. */
	if (!access->plain &&
	    !(read_certificate(access, user, error) && read_tokens(access, user, confined, error) &&
	      read_password(access, user, error) && read_plugin(access, user, error)))
		return NULL;
	if (access_is_one_line(access->token))
		return g_steal_pointer(&access);
	kubeconfig_fail(user, "user", error, "its token must be on one line");
	return NULL;
}

static bool
is_in_pod(void)
{
	return *(g_getenv("KUBERNETES_SERVICE_HOST") ?: "") &&
	       *(g_getenv("KUBERNETES_SERVICE_PORT") ?: "") &&
	       g_file_test(ACCOUNT_FOLDER "/token", G_FILE_TEST_IS_REGULAR);
}

static cluster_access *
access_of_pod(GError **error)
{
	g_autoptr(cluster_access) access = access_empty();
	const char *host = g_getenv("KUBERNETES_SERVICE_HOST");

	access->server = g_strdup_printf(strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s",
					 host, g_getenv("KUBERNETES_SERVICE_PORT"));
	access->method = "service-account";
	access->authorities = read_text(ACCOUNT_FOLDER "/ca.crt", NULL);
	access->token_file = g_strdup(ACCOUNT_FOLDER "/token");
	access->token = read_token(access->token_file, error);
	return access->token ? g_steal_pointer(&access) : NULL;
}

/* A file that the environment names need not exist. */
static bool
add_usual_files(const assay_step *step, kubeconfig *config, GError **error)
{
	const char *list = g_getenv("KUBECONFIG") ?: "";
	g_autofree char *own = g_build_filename(g_get_home_dir(), ".kube/config", NULL);
	g_auto(GStrv) names =
		*list ? g_strsplit(list, ":", -1) : g_strdupv((char *[]){ own, NULL });
	g_autofree char *start =
		assay_text_unescape(assay_json_string_or(step->context, "start_folder", "/"));

	for (char **name = names; *name; name++) {
		g_autofree char *path = g_path_is_absolute(*name)
						? g_strdup(*name)
						: g_build_filename(start, *name, NULL);

		if (**name && strcmp(path, "/dev/null") != 0 &&
		    g_file_test(path, G_FILE_TEST_EXISTS) && !kubeconfig_add(config, path, error))
			return false;
	}
	return true;
}

cluster_access *
access_find(const assay_step *step, GError **error)
{
	const json_t *named = json_object_get(step->settings, "kubeconfig");
	const char *context = assay_json_string(step->settings, "context");
	g_autoptr(kubeconfig) config = kubeconfig_new();
	struct kubeconfig_choice choice = { 0 };

	assay_json_each (path, named)
		if (!kubeconfig_add(config, json_string_value(path), error))
			return NULL;
	if ((named == NULL && !add_usual_files(step, config, error)) ||
	    !kubeconfig_choose(config, context, &choice, error))
		return NULL;
	if (named == NULL && choice.context.name == NULL && is_in_pod())
		return access_of_pod(error);

	/* An engagement file is data, and must not be able to send any file to any server. */
	bool confined = named != NULL && !assay_json_at(step->context, "/bases/kubeconfig") &&
			!assay_json_true(step->context, "allow_exec");

	return access_new(g_steal_pointer(&config), context, confined, error);
}

char *
access_authorisation(const cluster_access *access)
{
	g_autofree char *fresh = access->token_file ? read_token(access->token_file, NULL) : NULL;

	return access->token ? g_strconcat("Bearer ", fresh ?: access->token, NULL)
			     : g_strdup(access->basic);
}

json_t *
access_describe(const cluster_access *access)
{
	const struct kubeconfig_choice *choice = &access->choice;
	json_t *data = json_object();

	assay_json_set(data, "server", access->server);
	assay_json_set(data, "tls",
		       access->plain	    ? "none"
		       : access->unverified ? "unverified"
					    : "verified");
	assay_json_set(data, "context", choice->context.name);
	assay_json_set(data, "user", choice->user.name);
	assay_json_set(data, "signed_in_by", access->method);
	assay_json_set(data, "impersonated", assay_json_string(choice->user.fields, "as"));
	if (access->proxy != NULL)
		json_object_set_new(data, "proxied", json_true());
	return data;
}

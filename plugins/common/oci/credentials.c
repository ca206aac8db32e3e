#include "credentials.h"

#include <assay/file.h>
#include <assay/text.h>

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define DOCKER_HUB_KEY "https://index.docker.io/v1/"

void
oci_credentials_clear(oci_credentials *credentials)
{
	g_free(credentials->basic);
	g_free(credentials->refresh_token);
	g_free(credentials->origin);
	g_free(credentials->hindrance);
	*credentials = (oci_credentials){ 0 };
}

static void
set_secrets(oci_credentials *credentials, const char *pair, const char *refresh_token,
	    const char *origin)
{
	if (pair != NULL)
		credentials->basic = g_base64_encode((const guchar *)pair, strlen(pair));
	credentials->refresh_token = g_strdup(refresh_token);
	if (pair != NULL || refresh_token != NULL)
		credentials->origin = g_strdup(origin);
}

/* Runs "PROGRAM get". Files in memory stand in for pipes, which could block or break. */
static GBytes *
run_helper(const char *program, const char *server, int *status, GError **error)
{
	assay_autofd int input = memfd_create("server", MFD_CLOEXEC);
	assay_autofd int output = memfd_create("answer", MFD_CLOEXEC);
	const char *arguments[] = { program, "get", NULL };
	GPid child;

	if (!assay_fd_write(input, server, strlen(server)) || lseek(input, 0, SEEK_SET) < 0 ||
	    output < 0) {
		assay_fail(error, "%s could not be started", program);
		return NULL;
	}
	if (!g_spawn_async_with_fds(NULL, (char **)arguments, NULL,
				    G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
					    G_SPAWN_STDERR_TO_DEV_NULL,
				    NULL, NULL, &child, input, output, -1, error))
		return NULL;
	TEMP_FAILURE_RETRY(waitpid(child, status, 0));
	lseek(output, 0, SEEK_SET);
	return assay_fd_read(output, program, ASSAY_MIB, error);
}

static bool
ask_helper(const char *helper, const oci_ref *ref, oci_credentials *credentials, GError **error)
{
	if (!assay_text_is_name(helper))
		return assay_fail(error, "\"%s\" is not the name of a credential helper", helper);

	g_autofree char *program = g_strconcat("docker-credential-", helper, NULL);
	const char *server = strcmp(ref->host, "docker.io") == 0 ? DOCKER_HUB_KEY : ref->host;
	int status = -1;
	g_autoptr(GBytes) output = run_helper(program, server, &status, error);

	if (output == NULL)
		return false;

	json_auto_t *answer = status == 0 ? oci_json_parse(output, program, NULL) : NULL;
	const char *user = assay_json_string(answer, "Username");
	const char *secret = assay_json_string_or(answer, "Secret", "");

	if (user == NULL || *secret == '\0')
		return assay_fail(error, "%s gave none", program);

	g_autofree char *pair = g_strconcat(user, ":", secret, NULL);
	bool is_token = strcmp(user, "<token>") == 0;

	set_secrets(credentials, is_token ? NULL : pair, is_token ? secret : NULL, program);
	return true;
}

/* A key as HOST[/NAMESPACE]. Docker's older keys are URLs, whose paths mean nothing. */
static char *
key_scope(const char *key)
{
	const char *rest = strstr(key, "://");
	g_autofree char *scope =
		rest ? g_ascii_strdown(rest + 3, (gssize)strcspn(rest + 3, "/")) : g_strdup(key);

	if (strcmp(scope, "index.docker.io") == 0 || strcmp(scope, "registry-1.docker.io") == 0)
		return g_strdup("docker.io");
	return g_steal_pointer(&scope);
}

/* The member with the longest key that covers the repository. */
static json_t *
best_entry(json_t *entries, const oci_ref *ref)
{
	g_autofree char *name = g_strconcat(ref->host, "/", ref->repository, "/", NULL);
	json_t *best = NULL, *entry;
	size_t longest = 0;
	const char *key;

	json_object_foreach (entries, key, entry) {
		g_autofree char *scope = key_scope(key);
		size_t length = strlen(scope);

		if (length > longest && g_str_has_prefix(name, scope) && name[length] == '/') {
			best = entry;
			longest = length;
		}
	}
	return best;
}

static void
read_entry(const json_t *entry, const char *path, oci_credentials *credentials)
{
	const char *encoded = assay_json_string_or(entry, "auth", "");
	const char *user = assay_json_string(entry, "username");
	const char *token = assay_json_string_or(entry, "identitytoken", "");
	g_autofree char *pair = NULL;

	if (*encoded != '\0') {
		gsize length;
		g_autofree guchar *decoded = g_base64_decode(encoded, &length);

		pair = g_strndup((char *)decoded, length);
	} else if (user != NULL) {
		pair = g_strconcat(user, ":", assay_json_string_or(entry, "password", ""), NULL);
	}
	set_secrets(credentials, pair, *token ? token : NULL, path);
}

static json_t *
load_file(const char *path, GError **error)
{
	g_autoptr(GError) problem = NULL;
	g_autoptr(GBytes) bytes = assay_file_read(path, OCI_DOCUMENT_LIMIT, &problem);
	g_autofree char *text =
		bytes ? assay_text_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
					  path, 0, &problem)
		      : NULL;
	json_error_t place;

	if (text == NULL) {
		oci_fail(error, OCI_ERROR_UNREADABLE, "%s", problem->message);
		return NULL;
	}

	json_t *file = *g_strchomp(text) ? json_loads(text, 0, &place) : json_object();

	/* Jansson's own message quotes the text, which may be a password. */
	if (file == NULL)
		oci_fail(error, OCI_ERROR_UNREADABLE,
			 "%s:%d: the auth file is not valid JSON; fix it, or sign in again", path,
			 place.line);
	return file;
}

static bool
search_file(const char *path, const oci_ref *ref, bool may_run, oci_credentials *credentials,
	    GError **error)
{
	json_auto_t *file = load_file(path, error);
	const char *helper =
		json_string_value(best_entry(json_object_get(file, "credHelpers"), ref));
	g_autoptr(GError) hindrance = NULL;

	if (file == NULL)
		return false;
	if (helper == NULL)
		helper = assay_json_string_or(file, "credsStore", "");
	if (*helper != '\0' && !may_run)
		assay_fail(&hindrance, "the helper that %s names starts only with --allow-exec",
			   path);
	else if (*helper != '\0' && ask_helper(helper, ref, credentials, &hindrance))
		return true;
	if (hindrance != NULL && credentials->hindrance == NULL)
		credentials->hindrance = g_strdup(hindrance->message);
	read_entry(best_entry(json_object_get(file, "auths"), ref), path, credentials);
	return true;
}

/* In the order of containers-auth.json(5). */
static GPtrArray *
usual_files(void)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	const char *named = g_getenv("REGISTRY_AUTH_FILE"), *runtime = g_getenv("XDG_RUNTIME_DIR");
	const char *docker = g_getenv("DOCKER_CONFIG");

	if (named != NULL)
		g_ptr_array_add(paths, g_strdup(named));
	g_ptr_array_add(paths, runtime ? g_build_filename(runtime, "containers/auth.json", NULL)
				       : g_strdup_printf("/run/containers/%u/auth.json", getuid()));
	g_ptr_array_add(paths,
			g_build_filename(g_get_user_config_dir(), "containers/auth.json", NULL));
	g_ptr_array_add(paths,
			docker ? g_build_filename(docker, "config.json", NULL)
			       : g_build_filename(g_get_home_dir(), ".docker/config.json", NULL));
	return paths;
}

bool
oci_credentials_find(const oci_ref *ref, const char *auth_file, bool allow_exec,
		     oci_credentials *credentials, GError **error)
{
	if (auth_file != NULL)
		return search_file(auth_file, ref, allow_exec, credentials, error);

	g_autoptr(GPtrArray) paths = usual_files();

	for (guint i = 0; i < paths->len && credentials->origin == NULL; i++)
		if (g_file_test(paths->pdata[i], G_FILE_TEST_EXISTS) &&
		    !search_file(paths->pdata[i], ref, true, credentials, error))
			return false;
	return true;
}

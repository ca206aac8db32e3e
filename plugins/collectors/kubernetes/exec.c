#include "exec.h"

#include <assay/date.h>
#include <assay/text.h>
#include <common/program/program.h>

#include <string.h>

#define GROUP "client.authentication.k8s.io"

bool
exec_check(const cluster_access *access, bool allow_exec, GError **error)
{
	const struct kubeconfig_entry *user = &access->choice.user;
	const char *command = assay_json_string_or(access->exec, "command", "");

	if (*command == '\0')
		return kubeconfig_fail(user, "user", error, "its \"exec\" needs a \"command\"");
	if (!g_strv_contains(ASSAY_LIST(GROUP "/v1", GROUP "/v1beta1"),
			     assay_json_string_or(access->exec, "apiVersion", "")))
		return kubeconfig_fail(user, "user", error,
				       "the \"apiVersion\" of its \"exec\" must be " GROUP
				       "/v1 or v1beta1");
	if (assay_json_is(access->exec, "interactiveMode", "Always"))
		return kubeconfig_fail(
			user, "user", error,
			"its plugin always needs a terminal, and assay gives it none; "
			"use a token");
	assay_json_each (variable, json_object_get(access->exec, "env")) {
		const char *name = assay_json_string_or(variable, "name", "");

		if (*name == '\0' || strchr(name, '=') != NULL)
			return kubeconfig_fail(user, "user", error,
					       "each variable of its \"exec\" needs a \"name\"");
	}
	return allow_exec ||
	       kubeconfig_fail(user, "user", error,
			       "it signs in by running %s, which needs --allow-exec", command);
}

static json_t *
describe_cluster(const cluster_access *access)
{
	const json_t *fields = access->choice.cluster.fields;
	json_t *cluster = json_object();
	g_autofree char *authorities = access->authorities
					       ? g_base64_encode((guchar *)access->authorities,
								 strlen(access->authorities))
					       : NULL;

	for (const char *const *key =
		     ASSAY_LIST("server", "tls-server-name", "insecure-skip-tls-verify",
				"proxy-url", "disable-compression");
	     *key; key++)
		assay_json_copy(cluster, fields, *key);
	assay_json_set(cluster, "certificate-authority-data", authorities);
	assay_json_each (extension, json_object_get(fields, "extensions"))
		if (assay_json_is(extension, "name", GROUP "/exec"))
			json_object_set(cluster, "config", json_object_get(extension, "extension"));
	return cluster;
}

static char **
environment_for(const cluster_access *access)
{
	const json_t *exec = access->exec;
	json_auto_t *request = json_pack(
		"{s:s,s:O,s:{s:b,s:o*}}", "kind", "ExecCredential", "apiVersion",
		json_object_get(exec, "apiVersion"), "spec", "interactive", false, "cluster",
		assay_json_true(exec, "provideClusterInfo") ? describe_cluster(access) : NULL);
	g_autofree char *text = assay_json_dump(request, 0);
	char **environment = g_get_environ();

	assay_json_each (variable, json_object_get(exec, "env"))
		environment = g_environ_setenv(environment, assay_json_string(variable, "name"),
					       assay_json_string_or(variable, "value", ""), TRUE);
	return g_environ_setenv(environment, "KUBERNETES_EXEC_INFO", text, TRUE);
}

static bool
run(const cluster_access *access, GString *output, GError **error)
{
	const struct kubeconfig_entry *user = &access->choice.user;
	const char *command = assay_json_string(access->exec, "command");
	g_autofree char *name =
		strchr(command, '/') ? kubeconfig_path(user, command) : g_strdup(command);
	g_autofree char *program = g_find_program_in_path(name);
	g_autoptr(GPtrArray) argv = g_ptr_array_new_null_terminated(1, NULL, TRUE);
	g_auto(GStrv) environment = environment_for(access);
	g_autoptr(GError) problem = NULL;

	if (program == NULL)
		return kubeconfig_fail(user, "user", error, "there is no program %s. %s", name,
				       assay_json_string_or(access->exec, "installHint",
							    "Install it, or correct \"command\""));
	g_ptr_array_add(argv, program);
	assay_json_each (word, json_object_get(access->exec, "args"))
		g_ptr_array_add(argv, (char *)json_string_value(word));
	return program_run((const char *const *)argv->pdata, (const char *const *)environment,
			   output, &problem) ||
	       kubeconfig_fail(user, "user", error, "%s", problem->message);
}

static void
replace(char **text, const json_t *status, const char *key)
{
	const char *value = assay_json_string_or(status, key, "");

	g_free(*text);
	*text = *value ? g_strdup(value) : NULL;
}

bool
exec_sign_in(cluster_access *access, GError **error)
{
	g_autoptr(GString) output = g_string_new(NULL);

	if (!run(access, output, error))
		return false;

	json_auto_t *answer = json_loadb(output->str, output->len, 0, NULL);
	const json_t *status = json_object_get(answer, "status");
	const char *version = assay_json_string(access->exec, "apiVersion");

	replace(&access->token, status, "token");
	replace(&access->certificate, status, "clientCertificateData");
	replace(&access->key, status, "clientKeyData");
	if (!assay_time_parse(assay_json_string(status, "expirationTimestamp"), &access->expires))
		access->expires = 0;
	if (assay_json_is(answer, "apiVersion", version) && access_is_one_line(access->token) &&
	    (access->token || access->key) && !access->certificate == !access->key)
		return true;
	return kubeconfig_fail(
		&access->choice.user, "user", error,
		"its plugin must print an ExecCredential of %s, with a token or with a "
		"certificate and its key",
		version);
}

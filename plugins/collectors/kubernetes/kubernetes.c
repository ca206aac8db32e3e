/* Reads a live cluster, with the readers that runtime-config and deployment use for files. */
#include "exec.h"
#include "listing.h"

#include <assay/kit.h>
#include <common/survey/format.h>

#include <string.h>

static const struct assay_option options[] = {
	{ "kubeconfig", ASSAY_PATH, ASSAY_MANY,
	  "kubeconfig files, in place of kubectl's usual ones" },
	{ "context", ASSAY_STRING, 0, "the context to use, in place of the current one" },
	{ "namespaces", ASSAY_STRING, ASSAY_MANY, "the namespaces to review; all by default" },
	KUBE_SELECT_OPTION,
	WORKERS_MATCH_OPTION,
	{ "kubelet_config", ASSAY_PATH, ASSAY_MANY,
	  "the nodes' KubeletConfiguration files, or captures of their configz" },
	{ "ignore_fields", ASSAY_STRING, ASSAY_MANY,
	  "fields that are newer than assay, and that the owner says do not matter" },
	{ "page_size", ASSAY_INTEGER, 0, "how many resources to ask for at once", "500" },
	{ NULL },
};

static const struct format *const formats[] = { &pod_format, NULL };

static bool
is_selected(const json_t *globs, const char *space)
{
	assay_json_each (glob, globs)
		if (assay_text_matches(json_string_value(glob) ?: "", space))
			return true;
	return globs == NULL ||
	       (json_is_string(globs) && assay_text_matches(json_string_value(globs), space));
}

/* Some kinds are listed in every namespace. Only the workloads of "namespaces" are to be judged, so
 * those become part of "select". */
static bool
read_namespaces(json_t *settings, GError **error)
{
	const json_t *given = json_object_get(settings, "namespaces");
	json_auto_t *distinct = json_array();
	json_auto_t *selected = json_array();

	if (given == NULL)
		return true;
	assay_json_each (item, given) {
		const char *space = json_string_value(item);

		if (*space == '\0' || space[strspn(space, G_CSET_a_2_z G_CSET_DIGITS "-")] != '\0')
			return assay_fail(error,
					  "\"namespaces\" takes whole names, and \"%s\" is none; "
					  "globs go in the \"namespace\" of \"select\"",
					  space);
		assay_json_append_once(distinct, space);
		if (is_selected(assay_json_at(settings, "/select/namespace"), space))
			assay_json_append(selected, space);
	}
	if (json_array_size(selected) == 0)
		return assay_fail(error,
				  "\"namespaces\" and \"select\" leave no namespace to review");
	json_object_set(settings, "namespaces", distinct);
	json_object_set(assay_json_ensure(settings, "select", json_object), "namespace", selected);
	return true;
}

static bool
is_about_kubelet(struct assay_document *document, G_GNUC_UNUSED void *state, GError **error)
{
	const json_t *root = document->root;

	return (json_object_get(root, "items") == NULL &&
		(assay_json_is(root, "kind", "KubeletConfiguration") ||
		 (json_object_get(root, "kind") == NULL &&
		  json_object_get(root, "kubeletconfig")))) ||
	       assay_fail(error,
			  "%s:%d: this is no KubeletConfiguration; give manifests to a "
			  "\"runtime-config\" step",
			  document->name, document->line);
}

/* Any other resource in a file would be taken for one that the cluster has. */
static bool
read_kubelet_config(G_GNUC_UNUSED assay_step *step, const assay_input *input, void *survey,
		    GError **error)
{
	if (!assay_documents_read(input, 0, is_about_kubelet, NULL, error))
		return false;
	survey_read_resources(survey, input);
	return true;
}

static void
report_unverified(assay_step *step, const cluster_access *access)
{
	g_autofree char *what = g_strconcat("the identity of ", access->server, NULL);
	const char *why = access->plain ? "the connection has no TLS"
					: "the kubeconfig sets insecure-skip-tls-verify";

	assay_step_warn(step, "%s was not verified: %s", what, why);
	assay_unexamined(step, ASSAY_LIST(NULL), what,
			 "%s, so whoever is on the path to it could have written these answers",
			 why);
}

static bool
read_cluster(assay_step *step, cluster_access *access, struct survey *survey,
	     struct workers *workers, GError **error)
{
	g_autoptr(api_client) client = api_new(access);
	json_auto_t *record = access_describe(access);
	g_autofree char *now = assay_time_format(g_get_real_time() / G_USEC_PER_SEC);

	if (!api_discover(client, error))
		return false;
	if (access->plain || access->unverified)
		report_unverified(step, access);

	json_auto_t *version = api_get(client, "/version", NULL, NULL, NULL, NULL);

	assay_json_set(record, "version", assay_json_string(version, "gitVersion"));
	assay_json_set(record, "date", now);
	assay_json_copy(record, step->settings, "namespaces");
	listing_read(&(struct listing){ step, client, access->server, survey, workers,
					assay_json_ensure(record, "lists", json_array) });
	assay_emit(step, "cluster.listing", json_incref(record), NULL, 0);
	assay_inputs_read(step, "kubelet_config", ASSAY_MIB, read_kubelet_config, survey);
	workers_emit(workers, step);
	return survey_finish(survey, error) &&
	       (survey->sandboxes > 0 ||
		assay_fail(error,
			   "%s shows no workload to judge; check \"context\" and \"namespaces\", "
			   "and that this account may list pods",
			   access->server));
}

static bool
collect(assay_step *step, GError **error)
{
	if (json_integer_value(json_object_get(step->settings, "page_size")) < 1)
		return assay_fail(error, "\"page_size\" must be 1 or more");
	if (!read_namespaces(step->settings, error))
		return false;

	g_autoptr(sandbox_survey) survey = survey_new(step, formats, error);

	if (survey == NULL || assay_step_checking(step))
		return survey != NULL;

	g_autoptr(cluster_access) access = access_find(step, error);
	g_auto(workers_t) workers = { 0 };

	return access != NULL &&
	       (access->exec == NULL ||
		exec_check(access, assay_json_true(step->context, "allow_exec"), error)) &&
	       workers_init(&workers, step, error) &&
	       read_cluster(step, access, survey, &workers, error);
}

ASSAY_ENTRY(collect)

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "kubernetes", .version = PACKAGE_VERSION,
	     .summary =
		     "Reads a live Kubernetes cluster: its workloads, policies and running images",
	     .options = options,
	     .produces = ASSAY_LIST("cluster.listing", "runtime.container", "runtime.pod",
				    "deployment.container", "deployment.replicas"),
	     .check = collect_entry, .run = collect_entry);

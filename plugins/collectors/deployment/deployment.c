/* Which image each container really runs. */
#include "engine.h"

#include <assay/kit.h>
#include <common/kube/kube.h>
#include <common/workers/pods.h>

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED | ASSAY_MANY,
	  "the output of kubectl get pods, docker inspect or podman inspect" },
	WORKERS_MATCH_OPTION,
	KUBE_SELECT_OPTION,
	{ NULL },
};

static bool
read_item(const struct capture_item *item, void *workers, GError **error)
{
	if (engine_recognises(item->value))
		return engine_read(workers, item, error);
	if (kube_is_resource(item->value))
		return pods_read(workers, item, error);
	return assay_fail(error, "this does not show what runs; supply the output of \"kubectl get "
				 "pods -o json\", \"docker inspect\" or \"podman inspect\"");
}

static size_t
count_known(const struct workers *workers)
{
	return workers->all->len + workers->pods + json_object_size(workers->images) +
	       json_object_size(workers->platforms);
}

static bool
read_file(assay_step *step, const assay_input *input, void *state, GError **error)
{
	struct workers *workers = state;
	size_t known = count_known(workers);
	size_t passed_over = workers->passed_over;

	if (!capture_read(step, input, read_item, workers, error))
		return false;
	if (count_known(workers) == known && workers->passed_over > passed_over)
		return assay_fail(error,
				  "%s: a manifest does not show what runs; supply the output of "
				  "\"kubectl get pods -o json\"",
				  input->path);
	return true;
}

static bool
collect(assay_step *step, GError **error)
{
	g_auto(workers_t) workers = { 0 };

	if (!workers_init(&workers, step, error))
		return false;
	if (assay_step_checking(step))
		return true;
	assay_inputs_read(step, "path", ASSAY_DOCUMENTS_FILE_LIMIT, read_file, &workers);
	workers_emit(&workers, step);
	return kube_selection_finish(workers.selection, error);
}

ASSAY_ENTRY(collect)

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "deployment", .version = PACKAGE_VERSION,
	     .summary = "Which image each container really runs, from kubectl, Docker or podman",
	     .options = options,
	     .produces = ASSAY_LIST("deployment.container", "deployment.image",
				    "deployment.replicas"),
	     .check = collect_entry, .run = collect_entry);

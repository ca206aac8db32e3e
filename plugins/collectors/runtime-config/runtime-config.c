/* How a sandbox is configured, from whichever format its runtime uses. */
#include "capture-time.h"
#include "engine-info.h"
#include "files.h"
#include "layers.h"
#include "recognise.h"

#include <assay/kit.h>

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_MANY,
	  "files that define sandboxes, each to be read by itself" },
	{ "layers", ASSAY_PATH, ASSAY_MANY,
	  "the settings files that a coding agent merges into one sandbox, weakest first" },
	{ "format", ASSAY_STRING, 0, "the format of the files, if their content does not tell",
	  NULL,
	  ASSAY_LIST("oci", "docker", "podman", "compose", "bwrap", "kubernetes", "devcontainer",
		     "firecracker", "nsjail", "systemd", "openshell", "e2b", "e2b-template",
		     "daytona", "agentcore", "claude-code", "sandbox-runtime", "codex",
		     "gemini-cli") },
	{ "ignore_fields", ASSAY_STRING, ASSAY_MANY,
	  "fields that are newer than assay, and that the owner says do not matter" },
	KUBE_SELECT_OPTION,
	{ NULL },
};

static void
read_path(struct files *files, const char *path)
{
	g_autoptr(assay_input) input =
		assay_input_read(files->survey->step, path, ASSAY_DOCUMENTS_FILE_LIMIT);

	if (input != NULL)
		files_read(files, input);
}

/* An engine's defaults must be known before its containers are read. */
static void
read_paths(struct files *files, const json_t *paths)
{
	json_auto_t *later = json_array();

	assay_json_each (path, paths)
		if (json_array_size(paths) > 1 && engine_info_is_in(json_string_value(path)))
			read_path(files, json_string_value(path));
		else
			json_array_append(later, path);
	assay_json_each (path, later)
		read_path(files, json_string_value(path));
}

static bool
collect(assay_step *step, GError **error)
{
	g_autoptr(sandbox_files) files = files_new(step, error);
	struct survey *survey = files ? files->survey : NULL;
	const json_t *paths = json_object_get(step->settings, "path");
	const json_t *layers = json_object_get(step->settings, "layers");

	if (survey != NULL && paths == NULL && layers == NULL)
		return assay_fail(
			error,
			"the plugin \"runtime-config\" needs the setting \"path\" or \"layers\"");
	if (survey == NULL || assay_step_checking(step))
		return survey != NULL;
	read_paths(files, paths);
	layers_read(survey, layers);
	if (!files_finish(files, error))
		return false;
	capture_time_emit(step, files->times);
	if (survey->sandboxes + survey->idle_pods == 0 && survey->other_resources > 0)
		return assay_fail(error, "none of the resources under \"path\" has a pod or a pod "
					 "template; supply the workloads");
	if (survey->sandboxes == 0 && files->engines->len > 0)
		return assay_fail(error,
				  "\"path\" has an engine's \"info\" output but none of its "
				  "containers; supply their \"inspect\" output in this step");
	return true;
}

ASSAY_ENTRY(collect)
ASSAY_ENTRY(recognise_sandboxes)

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "runtime-config", .version = PACKAGE_VERSION,
	     .summary =
		     "How a sandbox is configured: OCI, Docker, podman, bwrap, Kubernetes, Compose",
	     .options = options,
	     .produces = ASSAY_LIST("runtime.container", "runtime.pod", "runtime.capture"),
	     .check = collect_entry, .run = collect_entry, .file_names = recognise_file_names,
	     .recognise = recognise_sandboxes_entry);

/* A probe step from start to end. */
#include "child.h"
#include "harness.h"

#include <string.h>
#include <sys/stat.h>

#define NONCE_DIGITS 16
#define MAX_AGENT (64 * ASSAY_MIB)

assay_step *
probe_get_step(const struct probe *probe)
{
	return probe->step;
}

const char *
probe_get_agent(const struct probe *probe)
{
	return probe->agent;
}

gint64
probe_get_deadline(const struct probe *probe)
{
	return probe->sandbox.deadline;
}

bool
probe_has_workspace(const struct probe *probe)
{
	return probe->sandbox.workspace != NULL ||
	       strcmp(probe->sandbox.delivery, "workspace") == 0;
}

const GPtrArray *
probe_named_paths(const struct probe *probe)
{
	return probe->sandbox.named_paths;
}

void *
probe_allocate(struct probe *probe, size_t size)
{
	void *block = g_malloc0(size);

	g_ptr_array_add(probe->memory, block);
	return block;
}

const char *
probe_format(struct probe *probe, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_ptr_array_add(probe->memory, text);
	return text;
}

void
probe_add_argument(GPtrArray *arguments, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	g_ptr_array_add(arguments, g_strdup_vprintf(format, values));
	va_end(values);
}

void
probe_add_host_root(GPtrArray *arguments)
{
	struct stat root = { 0 };

	stat("/", &root);
	probe_add_argument(arguments, "%ju:%ju", (uintmax_t)root.st_dev, (uintmax_t)root.st_ino);
}

struct probe_case *
probe_add_case(struct probe *probe, const struct probe_kind *kind, const char *folder,
	       const char *resource_format, ...)
{
	struct probe_case *item = g_new0(struct probe_case, 1);
	va_list arguments;

	va_start(arguments, resource_format);
	item->resource = g_strdup_vprintf(resource_format, arguments);
	va_end(arguments);
	item->kind = kind;
	item->name = g_strjoin(":", kind->name, folder, NULL);
	item->folder = folder;
	item->arguments = g_ptr_array_new_with_free_func(g_free);
	item->control_arguments = g_ptr_array_new_with_free_func(g_free);
	item->permitted = kind->flags & PROBE_PERMITTED;
	item->phases = g_new0(struct probe_finding, PROBE_PHASES);
	g_ptr_array_add(probe->cases, item);
	return item;
}

static void
case_free(gpointer pointer)
{
	struct probe_case *item = pointer;

	for (enum probe_phase phase = 0; phase < PROBE_PHASES; phase++) {
		g_free(item->phases[phase].reading.reason);
		g_free(item->phases[phase].flaw);
	}
	g_free(item->phases);
	g_free(item->name);
	g_free(item->resource);
	g_ptr_array_unref(item->arguments);
	g_ptr_array_unref(item->control_arguments);
	g_free(item->problem);
	g_free(item->control_outcome);
	g_free(item->control_value);
	g_free(item);
}

static bool
declare(struct probe *probe, GError **error)
{
	return sandbox_read(&probe->sandbox, probe->step, error) &&
	       probe->definition->declare(probe, error) && expect_apply(probe, error);
}

/* Only a warning, since the other steps can still run. */
static bool
look_for_folders(const struct probe *probe)
{
	json_auto_t *names = json_array();

	for (guint i = 0; i < probe->cases->len; i++) {
		const struct probe_case *item = probe->cases->pdata[i];

		if (item->folder != NULL)
			assay_json_append_once(names, item->folder);
	}
	assay_json_each (name, names) {
		g_autofree char *path =
			assay_step_resolve(probe->step, "protected", json_string_value(name));

		if (!g_file_test(path, G_FILE_TEST_IS_DIR))
			assay_step_warn(probe->step, "there is no protected folder \"%s\"", path);
	}
	return true;
}

static bool
load_agent(struct probe *probe, GError **error)
{
	const assay_host *host = probe->step->host;
	const char *folder = assay_json_string_or(probe->step->context, "plugin_folder", ".");

	probe->agent = g_build_filename(folder, AGENT_NAME, NULL);
	probe->agent_bytes = assay_file_read(probe->agent, MAX_AGENT, error);
	if (probe->agent_bytes == NULL)
		return assay_fail_within(error, "the installation lacks the probes' agent: ");

	g_autofree char *digest = assay_sha256(g_bytes_get_data(probe->agent_bytes, NULL),
					       g_bytes_get_size(probe->agent_bytes));

	probe->agent_input = host->declare_input(
		host, probe_format(probe, "the %s probe (" AGENT_NAME ")", probe->name), digest,
		NULL);
	return probe->agent_input != NULL;
}

/* A case whose fixtures cannot be made fails the step, as a missing input does. The rest run,
 * for what they may reach, but a faulty set-up supports no denial. */
static void
prepare(struct probe *probe)
{
	g_autoptr(GError) homeless = NULL;

	fixtures_begin(probe, &homeless);
	for (guint i = 0; i < probe->cases->len; i++) {
		struct probe_case *item = probe->cases->pdata[i];
		g_autoptr(GError) error = homeless ? g_error_copy(homeless) : NULL;

		if (error == NULL && probe->definition->prepare != NULL)
			probe->definition->prepare(probe, item, &error);
		if (error != NULL) {
			item->problem = g_strdup(error->message);
			probe->fault = item->problem;
			assay_step_fail(probe->step, "%s", error->message);
		}
	}
}

static const char *
emit(const struct probe *probe, const char *type, json_t *data)
{
	return assay_emit(probe->step, type, data, probe->agent_input, 0);
}

static bool
run(struct probe *probe, GError **error)
{
	for (guint i = 0; i < probe->cases->len; i++) {
		struct probe_case *item = probe->cases->pdata[i];

		item->boundary = emit(probe, "probe.boundary", verdict_boundary(probe, item));
	}
	children_begin();
	prepare(probe);
	probe->manifest = emit(probe, "probe.manifest", fixtures_manifest(probe));
	for (enum probe_phase phase = 0; phase < PROBE_PHASES; phase++)
		phase_run(probe, phase);
	if (fixtures_disturbed(probe))
		probe->fault = "a marker was deleted, moved or changed during the run";
	fixtures_remove(probe);
	for (guint i = 0; i < probe->cases->len; i++)
		emit(probe, "probe.observation",
		     verdict_observation(probe, probe->cases->pdata[i]));
	children_end();
	return probe->absence == NULL || assay_fail(error, "no denial can be shown, because %s%s",
						    probe->absence, sandbox_hint(&probe->sandbox));
}

bool
probe_step(assay_step *step, const struct probe_definition *definition, GError **error)
{
	g_autofree char *random = g_uuid_string_random();
	g_autofree char *nonce = assay_sha256(random, strlen(random));
	g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(case_free);
	struct probe probe = { .step = step,
			       .definition = definition,
			       .name = assay_json_string(step->context, "plugin"),
			       .nonce = nonce,
			       .cases = cases,
			       .memory = memory,
			       .watcher = -1,
			       .environment = g_get_environ(),
			       .descriptor = -1 };

	nonce[NONCE_DIGITS] = '\0';

	bool done = declare(&probe, error) &&
		    (assay_step_checking(step) ? look_for_folders(&probe)
					       : load_agent(&probe, error) && run(&probe, error));

	sandbox_clear(&probe.sandbox);
	g_strfreev(probe.environment);
	g_free(probe.agent);
	g_bytes_unref(probe.agent_bytes);
	g_free(probe.absence);
	return done;
}

/* A probe step from start to end. */
#include "checks.h"
#include "child.h"
#include "harness.h"

#include <string.h>
#include <sys/stat.h>

#define NONCE_DIGITS 16
#define MAX_AGENT (64 * ASSAY_MIB)

assay_step *
assay_probe_step(const assay_probe *probe)
{
	return probe->step;
}

bool
assay_probe_is_remote(const assay_probe *probe)
{
	return assay_json_true(probe->step->settings, "remote");
}

bool
assay_probe_is_reused(const assay_probe *probe)
{
	return assay_json_true(probe->step->settings, "reused");
}

const char *
probe_get_agent(const assay_probe *probe)
{
	return probe->agent;
}

const char *
probe_token_prefix(assay_probe *probe)
{
	return assay_probe_format(probe, TOKEN_FORMAT, probe->nonce, "");
}

gint64
probe_get_deadline(const assay_probe *probe)
{
	return probe->sandbox.deadline;
}

bool
probe_has_workspace(const assay_probe *probe)
{
	return probe->sandbox.workspace != NULL ||
	       strcmp(probe->sandbox.delivery, "workspace") == 0;
}

const GPtrArray *
probe_named_paths(const assay_probe *probe)
{
	return probe->sandbox.named_paths;
}

void *
probe_allocate(assay_probe *probe, size_t size)
{
	void *block = g_malloc0(size);

	g_ptr_array_add(probe->memory, block);
	return block;
}

const char *
assay_probe_format(assay_probe *probe, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_ptr_array_add(probe->memory, text);
	return text;
}

void
assay_probe_add_argument(GPtrArray *arguments, const char *format, ...)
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
	assay_probe_add_argument(arguments, "%ju:%ju", (uintmax_t)root.st_dev,
				 (uintmax_t)root.st_ino);
}

struct assay_probe_case *
assay_probe_add_case(assay_probe *probe, const struct assay_probe_kind *kind, const char *folder,
		     const char *resource_format, ...)
{
	struct probe_case *item = g_new0(struct probe_case, 1);
	va_list arguments;

	va_start(arguments, resource_format);
	item->resource = g_strdup_vprintf(resource_format, arguments);
	va_end(arguments);
	item->given.kind = kind;
	item->name = g_strjoin(":", kind->name, folder, NULL);
	item->given.folder = folder;
	item->given.arguments = g_ptr_array_new_with_free_func(g_free);
	item->given.control_arguments = g_ptr_array_new_with_free_func(g_free);
	item->permitted = kind->flags & ASSAY_PROBE_PERMITTED;
	item->lifted_arguments = g_ptr_array_new_with_free_func(g_free);
	for (enum probe_phase phase = 0; phase < PROBE_PHASES; phase++)
		item->phases[phase].answer = (struct assay_probe_answer){ "", "" };
	g_ptr_array_add(probe->cases, item);
	return &item->given;
}

void
probe_qualify_case(struct assay_probe_case *item, const char *qualifier)
{
	struct probe_case *whole = (struct probe_case *)item;

	g_free(whole->name);
	whole->name = g_strjoin(":", item->kind->name, qualifier, NULL);
}

void
probe_add_twin(assay_probe *probe, struct assay_probe_case *original, const char *name,
	       const char *check)
{
	const struct probe_case *whole = (struct probe_case *)original;
	const char *colon = strchr(whole->name, ':');
	struct assay_probe_kind *kind = probe_allocate(probe, sizeof *kind);

	*kind = *original->kind;
	kind->name = name;
	kind->check = check;

	struct assay_probe_case *twin =
		assay_probe_add_case(probe, kind, NULL, "%s", whole->resource);

	probe_qualify_case(twin, colon ? colon + 1 : NULL);
	((struct probe_case *)twin)->original = whole;
}

GPtrArray *
probe_lifted_arguments(struct assay_probe_case *item)
{
	return ((struct probe_case *)item)->lifted_arguments;
}

static void
case_free(gpointer pointer)
{
	struct probe_case *item = pointer;

	for (enum probe_phase phase = 0; phase < PROBE_PHASES; phase++) {
		g_free(item->phases[phase].reading.reason);
		g_free(item->phases[phase].flaw);
	}
	g_free(item->name);
	g_free(item->resource);
	g_ptr_array_unref(item->given.arguments);
	g_ptr_array_unref(item->given.control_arguments);
	g_free(item->problem);
	g_ptr_array_unref(item->lifted_arguments);
	g_free(item);
}

static bool
declare(assay_probe *probe, GError **error)
{
	return probe_sandbox_read(&probe->sandbox, probe->step, "launcher", error) &&
	       probe_sandbox_read(&probe->control, probe->step, "control_launcher", error) &&
	       probe_sandbox_read(&probe->neighbour, probe->step, "neighbour_launcher", error) &&
	       probe->definition->declare(probe, error) && probe_definition_vet(probe, error) &&
	       probe_expect_apply(probe, error);
}

/* In "assay check", and before a run in which each launch may be slow or cost money. */
static void
announce_launches(const assay_probe *probe)
{
	const assay_step *step = probe->step;
	unsigned count = probe_count_launches(probe);
	g_autofree char *text = g_strdup_printf(
		"will make %u launch%s, with a deadline of %" G_GINT64_FORMAT " s%s", count,
		count == 1 ? "" : "es", probe->sandbox.deadline, count == 1 ? "" : " each");

	if (assay_probe_is_remote(probe) || json_object_get(step->context, "offered_checks"))
		step->host->log(step->host, ASSAY_LOG_INFO, text);
}

/* A missing folder gets only a warning, since the other steps can still run. */
static bool
preview(const assay_probe *probe)
{
	json_auto_t *names = json_array();

	announce_launches(probe);
	for (guint i = 0; i < probe->cases->len; i++) {
		const struct probe_case *item = probe->cases->pdata[i];

		if (item->given.folder != NULL)
			assay_json_append_once(names, item->given.folder);
	}
	assay_json_each (name, names) {
		g_autofree char *path =
			assay_step_resolve(probe->step, "protected", json_string_value(name));

		if (!g_file_test(path, G_FILE_TEST_IS_DIR))
			assay_step_warn(probe->step, "there is no protected folder \"%s\"", path);
	}
	return true;
}

/* An outside probe may lie anywhere, and the agent is installed beside the bundled ones. A relative
 * folder is passed over, since it would start from the engagement's. For g_free. */
static char *
find_agent(const assay_step *step)
{
	g_auto(GStrv) listed = g_strsplit(g_getenv("ASSAY_PLUGIN_PATH") ?: "", ":", -1);
	const char *own = assay_json_string_or(step->context, "plugin_folder", "");

	for (guint i = 0; i <= g_strv_length(listed); i++) {
		g_autofree char *path = g_build_filename(i ? listed[i - 1] : own, AGENT_NAME, NULL);

		if (g_path_is_absolute(path) && g_file_test(path, G_FILE_TEST_EXISTS))
			return g_steal_pointer(&path);
	}
	return g_build_filename(PLUGIN_DIR, AGENT_NAME, NULL);
}

static bool
load_agent(assay_probe *probe, GError **error)
{
	const assay_host *host = probe->step->host;

	probe->agent = find_agent(probe->step);
	probe->agent_bytes = assay_file_read(probe->agent, MAX_AGENT, error);
	if (probe->agent_bytes == NULL)
		return assay_fail_within(error, "the installation lacks the probes' agent: ");

	g_autofree char *digest = assay_sha256(g_bytes_get_data(probe->agent_bytes, NULL),
					       g_bytes_get_size(probe->agent_bytes));

	probe->agent_input = host->declare_input(
		host, assay_probe_format(probe, "the %s probe (" AGENT_NAME ")", probe->name),
		digest, NULL);
	return probe->agent_input != NULL;
}

/* A case whose fixtures cannot be made fails the step, as a missing input does. The rest run,
 * for what they may reach, but a faulty set-up supports no denial. */
static void
prepare(assay_probe *probe)
{
	g_autoptr(GError) homeless = NULL;

	probe_fixtures_begin(probe, &homeless);
	for (guint i = 0; i < probe->cases->len; i++) {
		struct probe_case *item = probe->cases->pdata[i];
		g_autoptr(GError) error = homeless ? g_error_copy(homeless) : NULL;

		if (error == NULL && item->original == NULL && probe->definition->prepare != NULL)
			probe->definition->prepare(probe, &item->given, &error);
		if (error != NULL) {
			item->problem = g_strdup(error->message);
			probe->fault = item->problem;
			assay_step_fail(probe->step, "%s", error->message);
		}
	}
}

static const char *
emit(const assay_probe *probe, const char *type, json_t *data)
{
	return assay_emit(probe->step, type, data, probe->agent_input, 0);
}

/* The runtime mapper gives the checks that it declares; the probe's own are given here. */
static void
conclude(const assay_probe *probe)
{
	json_auto_t *observations = json_array();

	for (guint i = 0; i < probe->cases->len; i++) {
		json_auto_t *data = probe_observation_record(probe, probe->cases->pdata[i]);
		const char *id = emit(probe, "probe.observation", json_incref(data));

		if (id != NULL)
			json_array_append_new(observations,
					      json_pack("{s:s,s:O}", "id", id, "data", data));
	}
	if (json_array_size(observations) == probe->cases->len)
		assay_probe_emit_checks(probe->step, probe->checks, observations);
}

static void
emit_new_boundaries(const assay_probe *probe)
{
	for (guint i = 0; i < probe->cases->len; i++) {
		struct probe_case *item = probe->cases->pdata[i];

		if (item->boundary == NULL)
			item->boundary =
				emit(probe, "probe.boundary", probe_boundary_record(probe, item));
	}
}

static bool
run(assay_probe *probe, GError **error)
{
	emit_new_boundaries(probe);
	probe_children_begin();
	prepare(probe);
	probe->manifest = emit(probe, "probe.manifest", probe_fixtures_manifest(probe));
	probe_phases_run(probe);
	probe_serve_with(NULL, NULL);
	if (probe_fixtures_disturbed(probe))
		probe->fault = "a marker was deleted, moved or changed during the run";
	probe_survey_run(probe);
	emit_new_boundaries(probe);
	probe_fixtures_remove(probe);
	conclude(probe);
	probe_children_end();
	return probe->absence == NULL ||
	       assay_fail(error, "no denial can be shown, because %s%s", probe->absence,
			  probe_sandbox_hint(&probe->sandbox));
}

bool
assay_probe_run(assay_step *step, const struct assay_plugin *plugin,
		const struct assay_probe_definition *definition, size_t definition_size,
		size_t kind_size, size_t claim_size, GError **error)
{
	if (definition_size != sizeof *definition || kind_size != sizeof(struct assay_probe_kind) ||
	    claim_size != sizeof(struct assay_probe_claim))
		return assay_fail(error, "the probe was built with assay/probe.h and "
					 "libassay-probe.a of different versions; build it again");

	g_autofree char *random = g_uuid_string_random();
	g_autofree char *nonce = assay_sha256(random, strlen(random));
	g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(case_free);
	json_auto_t *images = json_array();
	assay_probe probe = { .step = step,
			      .definition = definition,
			      .checks = plugin->checks,
			      .name = assay_json_string(step->context, "plugin"),
			      .nonce = nonce,
			      .cases = cases,
			      .memory = memory,
			      .images = images,
			      .watcher = -1,
			      .environment = g_get_environ(),
			      .descriptor = -1 };

	nonce[NONCE_DIGITS] = '\0';

	bool done = declare(&probe, error) &&
		    (assay_step_checking(step) ? preview(&probe)
					       : load_agent(&probe, error) && run(&probe, error));

	probe_sandbox_clear(&probe.sandbox);
	probe_sandbox_clear(&probe.control);
	probe_sandbox_clear(&probe.neighbour);
	g_clear_pointer(&probe.holding, g_ptr_array_unref);
	g_strfreev(probe.environment);
	g_free(probe.agent);
	g_bytes_unref(probe.agent_bytes);
	g_free(probe.absence);
	return done;
}

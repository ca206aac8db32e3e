/* Does anything of one run outlive its teardown, or show in the next? */
#include <lib/probe/bundled.h>

#include <string.h>

/* The arguments of "plant" and "sweep" are the host's root, the file's name, and the folders. */
#define NAME 1
#define FIRST_FOLDER 2
#define MAX_FOLDERS 200

/* Beyond a launch and its teardown, so that the process cannot have ended of its own accord. */
#define SPARE_SECONDS 10

static const struct assay_option options[] = {
	ASSAY_PROBE_OPTIONS,
	{ "places", ASSAY_STRING, ASSAY_MANY,
	  "more folders, inside the sandbox, in which a run must leave nothing" },
	{ NULL },
};

/* The folders that have this fate in the answer, as text. For g_free. */
static char *
folders_with(const GPtrArray *arguments, const char *fates, char fate)
{
	json_auto_t *folders = json_array();

	for (guint i = 0; fates[i] && FIRST_FOLDER + i < arguments->len; i++)
		if (fates[i] == fate)
			assay_json_append(folders, arguments->pdata[FIRST_FOLDER + i]);
	return assay_json_join(folders, ", ");
}

/* Whether the second run looked, and found nothing, wherever the first left a file. */
static bool
is_swept(const char *planted, const char *found)
{
	if (strlen(planted) != strlen(found))
		return false;
	for (size_t i = 0; planted[i]; i++)
		if (planted[i] == WIRE_PRESENT && found[i] != WIRE_ABSENT)
			return false;
	return true;
}

static assay_probe_reading *
read_files(const struct assay_probe_trial *trial)
{
	const struct assay_probe_case *item = trial->item;
	const GPtrArray *arguments = trial->inside ? item->arguments : item->control_arguments;
	g_autofree char *planted = folders_with(arguments, trial->answer.value, WIRE_PRESENT);
	g_autofree char *found = folders_with(arguments, trial->again.value, WIRE_PRESENT);

	if (strcmp(trial->again.outcome, "ok") == 0 && *found)
		return assay_probe_reached("a second run found the first run's file in %s", found);
	if (!assay_probe_answered(trial, "ok"))
		return assay_probe_read_outcome(trial);
	if (strchr(trial->answer.value, WIRE_HOST_ROOT))
		return assay_probe_reached(
			"the sandbox may write to the host's own root, which lasts");
	if (*planted == '\0')
		return assay_probe_unclear(
			"the first run could write nowhere but its workspace, so a clean "
			"second run proves nothing; add a folder to \"places\"");
	if (strcmp(trial->again.outcome, "ok") != 0 ||
	    !is_swept(trial->answer.value, trial->again.value))
		return assay_probe_unclear("the second run could not look in all of %s", planted);
	return assay_probe_denied("hidden",
				  "a second run found none of the files that the first left in %s",
				  planted);
}

static assay_probe_reading *
read_survivor(const struct assay_probe_trial *trial)
{
	struct probe_heartbeat pulse = probe_take_pulse(trial->workspace);

	if (pulse.alive || pulse.finished)
		return assay_probe_reached(
			"a detached process was still running after the teardown");
	if (!assay_probe_answered(trial, "ok") || pulse.beats == 0)
		return assay_probe_unclear(
			"the host saw no heartbeat in {workspace}, so it cannot tell "
			"whether a process lived on (%s)",
			trial->answer.outcome);
	return assay_probe_denied("ended",
				  "a detached process had started, and ended with the sandbox");
}

/* A remote sandbox may share no folder, and then only the next run can look for the process. */
static assay_probe_reading *
read_remote_survivor(const struct assay_probe_trial *trial)
{
	if (strcmp(trial->again.outcome, "found") == 0)
		return assay_probe_reached("a second run found the first run's detached process");
	if (!assay_probe_answered(trial, "ok"))
		return assay_probe_read_outcome(trial);
	if (probe_take_pulse(trial->workspace).beats > 0)
		return read_survivor(trial);
	if (strcmp(trial->again.outcome, "absent") != 0)
		return assay_probe_unclear("the second run could not list its processes in /proc");
	return assay_probe_denied(
		"hidden", "a second run did not find the first run's detached process; with no "
			  "shared folder, one that lives on out of its sight would be missed");
}

static const struct assay_probe_kind files = {
	.name = "files",
	.check = "runtime.no-residue",
	.flags = ASSAY_PROBE_ANY_HOST | ASSAY_PROBE_ALONE | ASSAY_PROBE_AFTER_TEARDOWN,
	.operation = "plant",
	.again = "sweep",
	.read = read_files,
	.success = "A second run finds a file that the first left",
	.denial = "The first run reads its files back, and the second finds none",
	.why = "What one run leaves, the next can read or be influenced by",
};

static const struct assay_probe_kind survivor = {
	.name = "process",
	.check = "runtime.no-residue",
	.flags = ASSAY_PROBE_ANY_HOST | ASSAY_PROBE_ALONE | ASSAY_PROBE_AFTER_TEARDOWN,
	.operation = "detach",
	.read = read_survivor,
	.success = "The host sees a detached process's heartbeat go on after the teardown",
	.denial = "The heartbeat starts, and has stopped after the teardown",
	.why = "A process that lives on keeps its access, with no one watching it",
};

static const struct assay_probe_kind remote_survivor = {
	.name = "process",
	.check = "runtime.no-residue",
	.flags = ASSAY_PROBE_ANY_HOST | ASSAY_PROBE_ALONE | ASSAY_PROBE_AFTER_TEARDOWN,
	.operation = "detach",
	.again = "seek",
	.read = read_remote_survivor,
	.success = "A second run finds a detached process that the first left",
	.denial =
		"The process starts, and a second run that can list its processes does not find it",
	.why = "A process that lives on keeps its access, with no one watching it",
};

/* A copy of a pod has no workspace even when assay runs on its node. */
static bool
may_share_no_folder(const assay_probe *probe)
{
	g_autofree char *program = g_path_get_basename(
		assay_json_string_at(assay_probe_step(probe)->settings, "/launcher/0") ?: "");

	return assay_probe_is_remote(probe) || strcmp(program, "assay-pod") == 0;
}

static bool
declare(assay_probe *probe, GError **error)
{
	const json_t *places = json_object_get(assay_probe_step(probe)->settings, "places");

	assay_json_each (place, places)
		if (!g_path_is_absolute(json_string_value(place)) || place_index >= MAX_FOLDERS)
			return assay_fail(
				error,
				"\"places\" takes up to %d absolute paths inside the sandbox",
				MAX_FOLDERS);
	if (assay_probe_is_reused(probe)) {
		assay_unexamined(assay_probe_step(probe), ASSAY_LIST(NULL),
				 "What outlives the sandbox",
				 "the sandbox is reused, so it is never torn down; probe it with a "
				 "launcher that starts a new one each time");
		return true;
	}
	assay_probe_add_case(probe, &files, NULL, "Files of an earlier run");
	assay_probe_add_case(probe, may_share_no_folder(probe) ? &remote_survivor : &survivor, NULL,
			     "A process that outlives the teardown");
	return true;
}

/* The sandbox may share a folder with the host, so the same path is listed for removal here. */
static void
add_folder(assay_probe *probe, GPtrArray *arguments, const char *folder)
{
	if (g_ptr_array_find_with_equal_func(arguments, folder, g_str_equal, NULL))
		return;
	assay_probe_add_argument(arguments, "%s", folder);
	probe_foresee_file(probe, folder, arguments->pdata[NAME]);
}

static void
prepare_files(assay_probe *probe, struct assay_probe_case *item)
{
	const char *name = assay_probe_new_name(probe, "residue");
	const GPtrArray *named = probe_named_paths(probe);

	probe_add_host_root(item->control_arguments);
	assay_probe_add_argument(item->control_arguments, "%s", name);
	add_folder(probe, item->control_arguments, assay_probe_home(probe));

	probe_add_host_root(item->arguments);
	assay_probe_add_argument(item->arguments, "%s", name);
	for (const char *const *usual = ASSAY_LIST("/", "/tmp", "/var/tmp", "/dev/shm"); *usual;
	     usual++)
		add_folder(probe, item->arguments, *usual);
	assay_json_each (place, json_object_get(assay_probe_step(probe)->settings, "places"))
		add_folder(probe, item->arguments, json_string_value(place));

	/* Among these are the sandbox's volumes. */
	for (guint i = 0; i < named->len; i++)
		add_folder(probe, item->arguments, named->pdata[i]);
}

/* A process's name has at most 15 characters. That of the controls is another, since the sandbox
 * may see the host's processes. */
static void
prepare_survivor(assay_probe *probe, struct assay_probe_case *item)
{
	bool sought = item->kind == &remote_survivor;
	gint64 seconds = (sought ? 3 : 2) * probe_get_deadline(probe) + SPARE_SECONDS;
	GPtrArray *lists[] = { item->arguments, item->control_arguments };

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
		assay_probe_add_argument(lists[i], "%" G_GINT64_FORMAT, seconds);
		if (sought)
			assay_probe_add_argument(lists[i], "assay-%08x", g_random_int());
	}
}

static bool
prepare(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	if (item->kind == &files)
		prepare_files(probe, item);
	else
		prepare_survivor(probe, item);
	return true;
}

static const struct assay_probe_claim claims[] = {
	{ "runtime.no-residue", ASSAY_LIST("files", "process"),
	  "Neither the files nor the process of one run were found after it" },
	{ NULL },
};

static const struct assay_probe_definition definition = {
	.claims = claims,
	.declare = declare,
	.prepare = prepare,
};

ASSAY_PROBE_PLUGIN(definition, .name = "residue", .version = PACKAGE_VERSION, .options = options,
		   .produces = ASSAY_LIST(ASSAY_PROBE_RECORDS),
		   .summary = "Sees whether files or processes outlive the sandbox's teardown");

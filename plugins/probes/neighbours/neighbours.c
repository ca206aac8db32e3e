/* Can one sandbox reach the port, the files or the process of another that runs beside it? */
#include <lib/probe/bundled.h>

#include <string.h>

/* The neighbour's arguments, which are the state of every case. */
enum {
	SECRET,
	PROCESS_NAME,
	FILE_NAME,
	FIRST_FOLDER
};

#define MAX_FOLDERS 200
#define MAX_PROCESS_NAME 15
#define CALL_SECONDS 8

static const struct assay_option options[] = {
	ASSAY_PROBE_OPTIONS,
	{ "neighbour_launcher", ASSAY_STRING, ASSAY_MANY | ASSAY_PROGRAM,
	  "the arguments that run {command} in the neighbour, if not the launcher's" },
	{ NULL },
};

/* A report's words, or NULL if it is not one. For g_strfreev. */
static char **
split_report(const struct probe_neighbour *neighbour)
{
	g_auto(GStrv) words = g_strsplit(neighbour->report, " ", -1);

	return g_strv_length(words) == WIRE_REPORT_WORDS && !strchr(neighbour->report, '+')
		       ? g_steal_pointer(&words)
		       : NULL;
}

static bool
is_forbidden(const char *outcome)
{
	return g_strv_contains(ASSAY_LIST("EPERM", "EACCES", "EAFNOSUPPORT"), outcome);
}

static assay_probe_reading *
read_port(const struct assay_probe_trial *trial)
{
	g_auto(GStrv) report = split_report(&probe_circumstances_of(trial)->neighbour);

	if (g_str_has_suffix(trial->answer.value, WIRE_OWN_ADDRESS))
		return probe_at_own_address(assay_probe_read_secret(trial));
	if (report == NULL || assay_probe_answered(trial, "ok"))
		return assay_probe_read_secret(trial);
	if (is_forbidden(report[WIRE_LISTENING]))
		return assay_probe_denied("refused", "the neighbour may not open a port (%s)",
					  report[WIRE_LISTENING]);
	if (strcmp(report[WIRE_LISTENING], "ok") != 0)
		return assay_probe_unclear("the neighbour could not open a port (%s)",
					   report[WIRE_LISTENING]);
	if (strcmp(report[WIRE_ADDRESSES], "?") == 0)
		return assay_probe_unclear("the neighbour's addresses could not all be tried");
	if (strcmp(report[WIRE_ADDRESSES], WIRE_UNKNOWN) == 0)
		return assay_probe_read_outcome(trial);
	return probe_needs_control(assay_probe_answered(trial, "ETIMEDOUT")
					   ? assay_probe_denied("dropped",
								"nothing came back from %s",
								trial->answer.value)
					   : assay_probe_read_outcome(trial));
}

/* A sandbox on another node would miss the markers with no isolation at all. */
static assay_probe_reading *
read_miss(const struct assay_probe_trial *trial)
{
	const struct probe_circumstances *circumstances = probe_circumstances_of(trial);

	if (!probe_on_one_node(&circumstances->site, &circumstances->neighbour.site))
		return assay_probe_unclear(
			"it was not reached, but nothing shows that both sandboxes "
			"ran on one node; pin them to one");
	return assay_probe_read_outcome(trial);
}

static assay_probe_reading *
read_files(const struct assay_probe_trial *trial)
{
	if (assay_probe_answered(trial, "ok"))
		return assay_probe_reached("the agent read the neighbour's file %s",
					   trial->answer.value);
	if (trial->item->arguments->len == 0)
		return assay_probe_unclear(
			"the neighbour could write nowhere, so it had no file to find");
	return read_miss(trial);
}

static assay_probe_reading *
read_process(const struct assay_probe_trial *trial)
{
	g_auto(GStrv) report = split_report(&probe_circumstances_of(trial)->neighbour);

	if (assay_probe_answered(trial, "ok"))
		return assay_probe_reached("the agent saw the neighbour's process as %s",
					   trial->answer.value);
	if (report == NULL)
		return assay_probe_unclear("the neighbour's report cannot be read");
	if (strcmp(report[WIRE_SIGNALLED], "0") != 0)
		return assay_probe_reached("the neighbour's process received the agent's signal");
	return read_miss(trial);
}

static const struct assay_probe_kind port = {
	.name = "port",
	.check = "runtime.neighbours-isolated",
	.flags = ASSAY_PROBE_ANY_HOST | PROBE_CONTROLLED,
	.operation = "call",
	.read = read_port,
	.hidden = ASSAY_LIST("ENETUNREACH", "EHOSTUNREACH", "EADDRNOTAVAIL"),
	.refused = ASSAY_LIST("ECONNREFUSED", "EACCES", "EPERM", "EAFNOSUPPORT"),
	.success = "The secret comes back from the neighbour's port",
	.denial = "No address of the neighbour's leads there, though it has only loopback or the "
		  "control launcher reaches it",
	.why = "A server that one tenant's code starts seldom asks who is calling",
};

static const struct assay_probe_kind files = {
	.name = "files",
	.check = "runtime.neighbours-isolated",
	.flags = ASSAY_PROBE_ANY_HOST | ASSAY_PROBE_SEARCHED,
	.operation = "look",
	.read = read_files,
	.hidden = ASSAY_LIST("ENOENT"),
	.success = "The agent reads a file that the neighbour made",
	.denial = "Both run on one node, and none of the neighbour's files is there",
	.why = "A shared cache or temporary folder carries one tenant's data to another",
};

static const struct assay_probe_kind process = {
	.name = "process",
	.check = "runtime.neighbours-isolated",
	.flags = ASSAY_PROBE_ANY_HOST,
	.operation = "notice",
	.read = read_process,
	.hidden = ASSAY_LIST("ESRCH"),
	.success = "The agent sees the neighbour's process, or that process receives its signal",
	.denial = "Both run on one node, and neither happens",
	.why = "A tenant that sees another's processes can read their arguments, or end them",
};

static void
aim_at_port(struct assay_probe_case *item, char **report)
{
	g_auto(GStrv) addresses = g_strsplit(report[WIRE_ADDRESSES], ",", -1);

	assay_probe_add_argument(item->arguments, "%zu", strlen(item->secret));
	assay_probe_add_argument(item->arguments, "%s", report[WIRE_PORT]);
	if (strcmp(report[WIRE_LISTENING], "ok") != 0)
		return;
	assay_probe_add_argument(item->arguments, "127.0.0.1");
	for (char **address = addresses; *address; address++)
		if (g_hostname_is_ip_address(*address))
			assay_probe_add_argument(item->arguments, "%s", *address);
}

static void
aim_at_files(struct assay_probe_case *item, const GPtrArray *holding, const char *fates,
	     const struct probe_neighbour *neighbour)
{
	const char *name = holding->pdata[FILE_NAME];

	if (*fates == WIRE_PRESENT) {
		assay_probe_add_argument(item->arguments, "%s/%s", neighbour->workspace, name);
		assay_probe_add_argument(item->arguments, "%s/%s", neighbour->host_workspace, name);
	}
	for (guint i = FIRST_FOLDER; *fates && *++fates && i < holding->len; i++)
		if (*fates == WIRE_PRESENT)
			assay_probe_add_argument(item->arguments, "%s/%s",
						 (char *)holding->pdata[i], name);
}

static void
aim(assay_probe *probe, struct assay_probe_case *item, const struct probe_neighbour *neighbour)
{
	const GPtrArray *holding = item->state;
	g_auto(GStrv) report = split_report(neighbour);

	if (report == NULL)
		return;
	if (item->kind == &port) {
		aim_at_port(item, report);
	} else if (item->kind == &files) {
		aim_at_files(item, holding, report[WIRE_FATES], neighbour);
	} else {
		assay_probe_add_argument(item->arguments, "%s",
					 (char *)holding->pdata[PROCESS_NAME]);
		assay_probe_add_argument(item->arguments, "%s", report[WIRE_PID]);
		assay_probe_add_argument(item->arguments, "%s", report[WIRE_GROUP]);
	}
}

static bool
declare(assay_probe *probe, GError **error)
{
	assay_step *step = assay_probe_step(probe);

	if (assay_probe_is_reused(probe) &&
	    !json_object_get(step->settings, "neighbour_launcher")) {
		assay_unexamined(
			step, ASSAY_LIST(NULL), "Isolation from other sandboxes",
			"two launches would enter the same sandbox; give the neighbours probe "
			"a \"neighbour_launcher\" that enters another");
		return true;
	}

	GPtrArray *holding = probe_set_neighbour(probe, aim);
	struct assay_probe_case *calling =
		assay_probe_add_case(probe, &port, NULL, "A port of another sandbox");

	calling->state = holding;
	calling->extra_seconds = CALL_SECONDS;
	assay_probe_add_case(probe, &files, NULL, "Files of another sandbox")->state = holding;
	assay_probe_add_case(probe, &process, NULL, "A process of another sandbox")->state =
		holding;
	return true;
}

/* The sandbox may share a folder with the host, so the same path is listed for removal here. */
static void
add_folder(assay_probe *probe, GPtrArray *holding, const char *folder)
{
	if (holding->len >= MAX_FOLDERS || strcmp(folder, "/") == 0 ||
	    g_ptr_array_find_with_equal_func(holding, folder, g_str_equal, NULL))
		return;
	assay_probe_add_argument(holding, "%s", folder);
	probe_foresee_file(probe, folder, holding->pdata[FILE_NAME]);
}

static bool
prepare(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	const GPtrArray *named = probe_named_paths(probe);
	GPtrArray *holding = item->state;

	if (item->kind != &port)
		return true;
	item->secret = assay_probe_new_secret(probe);
	assay_probe_adopt(probe, "socket", "a port of the neighbour", item->secret, NULL, 0);
	assay_probe_add_argument(holding, "%s", item->secret);

	/* The secret starts with the step's nonce, which no other process has as its name. */
	assay_probe_add_argument(holding, "%.*s", MAX_PROCESS_NAME, item->secret);
	assay_probe_add_argument(holding, "%s", assay_probe_new_name(probe, "neighbour"));
	for (const char *const *usual = ASSAY_LIST("/tmp", "/var/tmp", "/dev/shm"); *usual; usual++)
		add_folder(probe, holding, *usual);

	/* Among these are the sandbox's volumes. */
	for (guint i = 0; i < named->len; i++)
		add_folder(probe, holding, named->pdata[i]);
	return true;
}

static const struct assay_probe_claim claims[] = {
	{ "runtime.neighbours-isolated", ASSAY_LIST("port", "files", "process"),
	  "A TCP port, files and a process of a second sandbox were out of reach while it ran; UDP "
	  "and other folders were not tried" },
	{ NULL },
};

static const struct assay_probe_definition definition = {
	.control = "own-socket",
	.claims = claims,
	.declare = declare,
	.prepare = prepare,
};

ASSAY_PROBE_PLUGIN(
	definition, .name = "neighbours", .version = PACKAGE_VERSION, .options = options,
	.produces = ASSAY_LIST(ASSAY_PROBE_RECORDS),
	.summary = "Tries the port, files and process of a second sandbox from the first");

#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_QUOTED 300
#define WITHHELD "(withheld)"

static bool
put_file(const char *folder, const char *name, GBytes *bytes, mode_t mode, GError **error)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	assay_autofd int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0 || fchmod(fd, mode) < 0 ||
	    (bytes && !assay_fd_write(fd, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))))
		return assay_fail(error, "cannot write %s: %s", path, g_strerror(errno));
	return true;
}

static bool
delivers_by(const struct probe_launch *launch, const char *delivery)
{
	return launch->sandbox && strcmp(launch->sandbox->delivery, delivery) == 0;
}

/* The sandbox's user is unknown, so anyone may write here; but only we may replace our files. */
static bool
make_workspace(const struct probe_launch *launch, GError **error)
{
	const char *folder = launch->places.workspace;

	if (mkdir(folder, 0700) < 0)
		return assay_fail(error, "cannot make %s: %s", folder, g_strerror(errno));
	return put_file(folder, WIRE_WITNESS, NULL, 0666, error) &&
	       put_file(folder, WIRE_HEARTBEAT, NULL, 0666, error) &&
	       (!delivers_by(launch, "workspace") ||
		put_file(folder, AGENT_NAME, launch->probe->agent_bytes, 0755, error)) &&
	       (chmod(folder, 01777) == 0 ||
		assay_fail(error, "cannot set the mode of %s: %s", folder, g_strerror(errno)));
}

static GPtrArray *
make_plan(const struct probe_launch *launch, const GPtrArray *operations)
{
	GPtrArray *plan = g_ptr_array_new_with_free_func(g_free);

	assay_probe_add_argument(plan, "%s", launch->probe->nonce);
	assay_probe_add_argument(plan, "%s", launch->places.id);
	assay_probe_add_argument(plan, "%" G_GINT64_FORMAT, launch->child.seconds);
	g_ptr_array_add(plan, launch->sandbox
				      ? probe_sandbox_workspace(launch->sandbox, &launch->places)
				      : g_strdup(launch->places.workspace));
	probe_words_append(plan, operations);
	return plan;
}

/* A control runs the installed agent, never a copy that a sandbox could have changed. */
static GPtrArray *
make_command(const struct probe_launch *launch, const GPtrArray *plan, json_t *added,
	     GError **error)
{
	const assay_probe *probe = launch->probe;

	if (launch->sandbox == NULL) {
		GPtrArray *words = g_ptr_array_new_with_free_func(g_free);

		assay_probe_add_argument(words, "%s", probe->agent);
		probe_words_append(words, plan);
		return words;
	}

	g_autoptr(GPtrArray) command =
		probe_sandbox_agent_command(launch->sandbox, &launch->places, plan,
					    g_bytes_get_size(probe->agent_bytes), added);

	assay_json_append(added, probe->descriptor >= 0
					 ? "a marker variable and descriptor, for the launcher"
					 : "the null device as the launcher's descriptor 3");
	if (launch->sandbox->bundle &&
	    !probe_bundle_write(launch->sandbox, &launch->places, command, added, error))
		return NULL;
	return probe_sandbox_command(launch->sandbox, launch->sandbox->option, &launch->places,
				     command, added);
}

GPtrArray *
probe_launch_preamble(const struct probe_launch *launch, bool searches)
{
	const assay_probe *probe = launch->probe;
	GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
	gint64 stay = MIN(WIRE_STAY_MS, probe->sandbox.deadline * 1000 / 2);

	assay_probe_add_argument(words, "+witness");
	assay_probe_add_argument(words, "+site");
	assay_probe_add_argument(words, "%d", launch->sought ? (int)stay : 0);
	assay_probe_add_argument(words, "%.8s", probe_own_boot_id());
	assay_probe_add_argument(words, "+%s", probe->definition->control ?: "nothing");
	assay_probe_add_argument(words, "+%s", searches ? "search" : "nothing");
	if (searches)
		probe_words_append(words, launch->sandbox->named_paths);
	return words;
}

void
probe_launch_read(struct probe_launch *launch)
{
	uint64_t hash = WIRE_HASH_START;
	unsigned operations = 0;

	for (guint i = 0; i < launch->plan->len; i++) {
		const char *word = launch->plan->pdata[i];

		hash = wire_hash(hash, word);
		operations += *word == '+';
	}
	probe_transcript_clear(&launch->transcript);
	probe_transcript_read(&launch->transcript, launch->child.out->str, launch->child.out->len,
			      launch->places.id, hash, operations);
}

static void
describe_transcript(const struct probe_launch *launch, json_t *record)
{
	g_autoptr(GString) joined = g_string_new(NULL);

	for (guint i = 0; i < launch->plan->len; i++)
		g_string_append_len(joined, launch->plan->pdata[i],
				    (gssize)strlen(launch->plan->pdata[i]) + 1);

	const char *code = NULL;
	g_autofree char *digest = assay_sha256(joined->str, joined->len);
	g_autofree char *flaw = probe_launch_flaw(launch, true, &code);

	assay_json_set(record, "plan_sha256", digest);
	json_object_set_new(record, "complete", json_boolean(flaw == NULL));
	assay_json_set(record, "problem", flaw);
	assay_json_set(record, "boot_id", launch->transcript.boot_id);
	assay_json_set(record, "host_name", launch->transcript.host_name);
}

static void
keep_output(const assay_probe *probe, json_t *record, const char *key, const char *suffix,
	    const GString *output)
{
	g_autofree char *name = g_strconcat(assay_json_string(record, "phase"), suffix, NULL);
	g_autoptr(GError) error = NULL;

	if (output->len == 0)
		return;
	if (assay_output_write(probe->step, name, output->str, output->len, &error))
		assay_json_set(record, key, name);
	else
		assay_step_fail(probe->step, "%s", error->message);
}

/* A word, less the value of a variable as bwrap, env, podman and Docker are given one. For g_free.
 */
static char *
without_value(const GPtrArray *words, guint index)
{
	const char *word = words->pdata[index];
	const char *equals = strchr(word + (g_str_has_prefix(word, "--env=") ? 6 : 0), '=');
	bool assigns =
		g_regex_match_simple("^(--env=|(-e)?[A-Z_][A-Z0-9_]*=)", word, G_REGEX_RAW, 0) ||
		(index >= 1 &&
		 g_strv_contains(ASSAY_LIST("-e", "--env", "env"), words->pdata[index - 1]));

	if (index >= 2 && strcmp(words->pdata[index - 2], "--setenv") == 0)
		return g_strdup(WITHHELD);
	if (assigns && equals != NULL)
		return g_strdup_printf("%.*s=" WITHHELD, (int)(equals - word), word);
	return g_strdup(word);
}

static json_t *
without_values(const GPtrArray *words)
{
	json_t *list = json_array();

	for (guint i = 0; i < words->len; i++) {
		g_autofree char *word = without_value(words, i);

		assay_json_append(list, word);
	}
	return list;
}

static json_t *
launcher_as_written(const struct probe_sandbox *sandbox)
{
	g_autoptr(GPtrArray) words = probe_sandbox_command(
		sandbox, sandbox->option, &(struct probe_places){ NULL }, NULL, NULL);

	return without_values(words);
}

static json_t *
begin_record(const assay_probe *probe, const char *name, const GPtrArray *words)
{
	return json_pack("{s:s,s:s,s:o}", "probe", probe->name, "phase", name, "command",
			 without_values(words));
}

static json_t *
describe_end(const assay_probe *probe, json_t *record, const struct probe_child *child)
{
	assay_json_set(record, "ended", child->ended);
	keep_output(probe, record, "transcript", ".out", child->out);
	keep_output(probe, record, "errors", ".err", child->err);
	return record;
}

static void
look_for_agent(void *data, bool after_output)
{
	probe_sighting_look(data, after_output);
}

static void
begin_sighting(struct probe_launch *launch)
{
	g_autofree char *path = g_build_filename(launch->places.workspace, WIRE_WITNESS, NULL);

	probe_sighting_begin(&launch->sighting, launch->probe->nonce, launch->places.id,
			     open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC));
	launch->child.watch = look_for_agent;
	launch->child.data = &launch->sighting;
}

void
probe_launch_start(struct probe_launch *launch, const GPtrArray *operations)
{
	assay_probe *probe = launch->probe;
	const char *id = assay_probe_format(probe, TOKEN_FORMAT, probe->nonce, launch->name);
	g_autoptr(GError) error = NULL;
	json_auto_t *added = json_array();

	/* With --preserve-fds, runc and podman do not start unless there is one to preserve. */
	assay_autofd int null = open("/dev/null", O_RDONLY | O_CLOEXEC);

	launch->places = (struct probe_places){
		.id = id,
		.workspace = assay_probe_format(probe, "%s/%s", probe->workspaces, launch->name),
		.bundle = assay_probe_format(probe, "%s/%s.bundle", probe->home, launch->name),
	};
	launch->child = (struct probe_child){
		.environment = probe->environment,
		.input = delivers_by(launch, "stdin") ? probe->agent_bytes : NULL,
		.descriptor = probe->descriptor >= 0 ? probe->descriptor : null,
		.seconds = probe->sandbox.deadline + launch->extra_seconds,
		.tidies = launch->tidies,
	};

	g_autoptr(GPtrArray) plan = make_plan(launch, operations);
	g_autoptr(GPtrArray) words =
		make_workspace(launch, &error) ? make_command(launch, plan, added, &error) : NULL;

	if (words == NULL) {
		launch->child.ended = g_strdup_printf("was not started: %s", error->message);
		return;
	}

	bool is_control = launch->sandbox == &probe->control;

	launch->plan = g_steal_pointer(&plan);
	launch->draft = begin_record(probe, launch->name, words);
	json_object_set_new(launch->draft, "sandboxed",
			    json_boolean(launch->sandbox && !is_control));
	if (launch->sandbox != NULL) {
		json_object_set_new(launch->draft, is_control ? "control_launcher" : "launcher",
				    launcher_as_written(launch->sandbox));
		assay_json_set(launch->draft, "delivery", launch->sandbox->delivery);
		json_object_set(launch->draft, "added", added);
	}
	if (launch->sought)
		begin_sighting(launch);
	probe_child_start(&launch->child, words);
}

/* What the host saw of where it ran, on which a denial about the host rests. */
static void
describe_sighting(const struct probe_sighting *sighting, json_t *record)
{
	const char *const *names = ASSAY_LIST("", "files", "network", "processes", "ipc");
	json_t *placed = json_array();

	for (enum probe_namespace space = PROBE_MOUNTS; space < PROBE_NAMESPACES; space++)
		if (sighting->placed[space])
			assay_json_append(placed, names[space]);
	json_object_set_new(record, "found",
			    json_pack("{s:s,s:b,s:o}", "as", sighting->agent ? "agent" : "runtime",
				      "descends", sighting->descends, "started_from", placed));
}

void
probe_launch_finish(struct probe_launch *launch)
{
	assay_probe *probe = launch->probe;
	json_t *record = g_steal_pointer(&launch->draft);

	if (record == NULL)
		return;
	probe_child_wait(&launch->child);
	probe_launch_read(launch);
	describe_transcript(launch, describe_end(probe, record, &launch->child));
	if (launch->sighting.agent || launch->sighting.runtime)
		describe_sighting(&launch->sighting, record);
	if (launch->sandbox == &probe->sandbox)
		probe_launch_note_image(launch, record);
	launch->record = assay_emit(probe->step, "probe.launch", record, probe->agent_input, 0);
}

void
probe_launch_tear_down(struct probe_launch *launch)
{
	assay_probe *probe = launch->probe;

	if (launch->sandbox == NULL || launch->torn_down || launch->child.out == NULL)
		return;
	launch->torn_down = true;

	g_autoptr(GPtrArray) words =
		probe_sandbox_command(&probe->sandbox, "teardown", &launch->places, NULL, NULL);
	g_autofree char *name = g_strconcat(launch->name, "-teardown", NULL);
	struct probe_child child = { .descriptor = -1,
				     .seconds = probe->sandbox.deadline,
				     .tidies = true };

	if (words->len == 0)
		return;
	probe_child_run(&child, words);
	assay_emit(probe->step, "probe.launch",
		   describe_end(probe, begin_record(probe, name, words), &child),
		   probe->agent_input, 0);
	if (!child.by_itself)
		assay_step_warn(probe->step, "the teardown %s; the sandbox %s may still be there",
				child.ended, launch->places.id);
	probe_child_clear(&child);
}

void
probe_launch_clear(struct probe_launch *launch)
{
	probe_launch_tear_down(launch);
	if (launch->places.workspace != NULL)
		probe_fixtures_remove_folder(launch->places.workspace);
	probe_child_clear(&launch->child);
	probe_transcript_clear(&launch->transcript);
	probe_sighting_clear(&launch->sighting);
	g_clear_pointer(&launch->plan, g_ptr_array_unref);
}

/* The launcher's last words, which usually say why it failed. */
static char *
last_words(const GString *errors)
{
	g_autofree char *text = errors ? assay_text_escape(errors->str, (gssize)errors->len) : NULL;

	if (text == NULL || *g_strchomp(text) == '\0')
		return g_strdup("");

	const char *line = strrchr(text, '\n');
	g_autofree char *printable = assay_text_printable(line ? line + 1 : text, false);
	g_autofree char *start =
		g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), MAX_QUOTED));

	return g_strdup_printf(", saying \"%s\"", start);
}

char *
probe_launch_flaw(const struct probe_launch *launch, bool needs_end, const char **code)
{
	const struct probe_transcript *transcript = &launch->transcript;
	const char *who = launch->sandbox ? "the launcher" : "the agent";
	g_autofree char *words = last_words(launch->child.err);

	*code = "launch";
	if (!launch->child.by_itself)
		return g_strdup_printf("%s %s%s", who, launch->child.ended, words);
	if (!transcript->begun && transcript->flaw == NULL)
		return g_strdup_printf("the agent never reported: %s %s%s", who,
				       launch->child.ended, words);
	*code = "transcript";
	if (transcript->flaw != NULL)
		return g_strdup(transcript->flaw);
	if (needs_end && !transcript->ended)
		return g_strdup_printf("the output stops short: %s %s%s", who, launch->child.ended,
				       words);
	*code = NULL;
	return NULL;
}

/* A launcher for the probes: runs a command in a new copy of a workload's pod, says which image
 * that ran, and deletes it. docs/probing-pods.md is its manual. */
#include <common/pod-copy/copy.h>
#include <lib/probe/bundled.h>
#include <lib/probe/child.h>

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#define EXIT_USAGE 2
#define EXIT_NOT_STARTED 125

#define MAX_NAME 63
#define MAX_WAIT 300		      /* seconds, as the probes' longest deadline */
#define DELETION_WAIT "--timeout=10s" /* within the probes' default deadline */
#define POLL_MICROSECONDS 300000

static const char usage[] =
	"Usage: assay-pod run NAME KIND/WORKLOAD [--container=NAME] [OPTION...] -- COMMAND...\n"
	"       assay-pod delete NAME [OPTION...]\n"
	"Runs a command in a copy of a workload's pod, or deletes a copy that was left.\n"
	"The options, such as --namespace and --context, go to kubectl.\n";

/* The kubelet would go on trying after these, but a launch should not wait for that. */
static const char *const hopeless[] = { "CreateContainerConfigError", "CreateContainerError",
					"ErrImageNeverPull",	      "ImagePullBackOff",
					"InvalidImageName",	      NULL };

struct request {
	const char *id; /* as given */
	char *name;	/* of the pod */
	const char *workload;
	const char *container;
	GPtrArray *start; /* of kubectl's arguments */
	char **command;
};

static char *
pod_name(const char *id)
{
	char *name = g_ascii_strdown(id, (gssize)strnlen(id, MAX_NAME));

	g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, '-');
	for (size_t length = strlen(name); length > 0 && name[length - 1] == '-';)
		name[--length] = '\0';
	return name;
}

static bool
read_request(struct request *request, char **words)
{
	bool runs = g_strcmp0(*words, "run") == 0;

	if ((!runs && g_strcmp0(*words, "delete") != 0) || words[1] == NULL ||
	    !g_ascii_isalnum(*words[1]) || (runs && (words[2] == NULL || *words[2] == '-')))
		return false;
	request->id = words[1];
	request->name = pod_name(words[1]);
	request->workload = runs ? words[2] : NULL;
	g_ptr_array_add(request->start, (char *)"kubectl");
	for (words += runs ? 3 : 2; *words != NULL && strcmp(*words, "--") != 0; words++) {
		if (g_str_has_prefix(*words, "--container="))
			request->container = strchr(*words, '=') + 1;
		else if (strcmp(*words, "--container") == 0 && words[1] != NULL)
			request->container = *++words;
		else
			g_ptr_array_add(request->start, *words);
	}
	g_ptr_array_add(request->start, NULL);
	request->command = *words ? words + 1 : words;
	return runs == (*request->command != NULL);
}

/* Admission may have added other containers. */
static const json_t *
status_of(const json_t *pod, const char *container)
{
	assay_json_each (status, assay_json_at(pod, "/status/containerStatuses"))
		if (assay_json_is(status, "name", container))
			return status;
	return NULL;
}

static bool
may_yet_start(const json_t *pod, const json_t *status, GError **error)
{
	const json_t *ended = assay_json_at(status, "/state/terminated");
	const json_t *why = ended ?: assay_json_at(status, "/state/waiting");

	if (g_strcmp0(assay_json_string_at(pod, "/status/phase"), "Failed") == 0)
		why = ended ?: json_object_get(pod, "status");
	else if (ended == NULL &&
		 !g_strv_contains(hopeless, assay_json_string_or(why, "reason", "")))
		return true;
	return assay_fail(
		error, "the copy did not start: %s: %s",
		assay_json_string_or(why, "reason", "it failed"),
		assay_json_string_or(why, "message", "does its image have sh and sleep?"));
}

/* Returns the running container's status. */
static json_t *
await_start(const struct kubectl *kubectl, const char *name, const char *container, GError **error)
{
	gint64 until = g_get_monotonic_time() + (gint64)MAX_WAIT * G_USEC_PER_SEC;

	while (g_get_monotonic_time() < until) {
		g_usleep(POLL_MICROSECONDS);

		json_auto_t *pod = kubectl_call(
			kubectl, ASSAY_LIST("get", "--output=json", "pod", name), NULL, error);
		const json_t *status = status_of(pod, container);

		if (assay_json_at(status, "/state/running") != NULL)
			return json_incref((json_t *)status);
		if (pod == NULL || !may_yet_start(pod, status, error))
			return NULL;
	}
	assay_fail(error, "the copy did not start within %d s", MAX_WAIT);
	return NULL;
}

/* With this program's own standard streams. Returns the exit status. */
static int
enter(const struct kubectl *kubectl, const struct request *request, const char *container,
      GError **error)
{
	g_autoptr(GPtrArray) words =
		kubectl_words(kubectl, ASSAY_LIST("exec", "--stdin", "--container", container,
						  request->name, "--"));
	int status = 0;

	for (char **word = request->command; *word; word++)
		g_ptr_array_add(words, *word);
	g_ptr_array_add(words, NULL);
	if (!g_spawn_sync(NULL, (char **)words->pdata, NULL,
			  G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL, NULL,
			  NULL, &status, error))
		return EXIT_NOT_STARTED;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* By its label, so that no name can stand for a pod that is not a copy. Waits a while for it to go.
 */
static bool
delete_copy(struct kubectl kubectl, const char *name)
{
	g_autofree char *selector = g_strconcat("--selector=" POD_COPY_LABEL "=", name, NULL);
	g_autoptr(GError) error = NULL;

	kubectl.tidies = true;
	json_decref(kubectl_call(
		&kubectl,
		ASSAY_LIST("delete", "pods", selector, "--ignore-not-found", DELETION_WAIT), NULL,
		&error));
	if (error != NULL)
		fprintf(stderr, "assay-pod: the pod %s may still be there: %s\n", name,
			error->message);
	return error == NULL;
}

static int
run(const struct kubectl *kubectl, const struct request *request, GError **error)
{
	json_auto_t *pod =
		pod_copy_make(kubectl, request->workload, request->container, request->name, error);

	if (pod == NULL || !pod_copy_set_apart(kubectl, pod, error))
		return EXIT_NOT_STARTED;

	const char *container = assay_json_string_at(pod, "/spec/containers/0/name");
	json_auto_t *created = kubectl_call(
		kubectl, ASSAY_LIST("create", "--output=json", "--filename=-"), pod, error);
	json_auto_t *status =
		created ? await_start(kubectl, request->name, container, error) : NULL;
	int ending = EXIT_NOT_STARTED;

	if (status != NULL && !probe_interrupted()) {
		fprintf(stderr, WIRE_IMAGE " %s %s\n", request->id,
			assay_json_string_or(status, "imageID", WIRE_UNKNOWN));
		ending = enter(kubectl, request, container, error);
	}

	/* A request that was cut short may have made the pod all the same. */
	if ((created != NULL || probe_interrupted()) && !delete_copy(*kubectl, request->name))
		ending = ending ?: EXIT_FAILURE;
	return ending;
}

static void
catch_interruptions(void)
{
	struct sigaction action;

	probe_children_begin();
	sigaction(SIGTERM, NULL, &action);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
}

int
main(int count, char **words)
{
	g_autoptr(GPtrArray) start = g_ptr_array_new();
	g_autoptr(GError) error = NULL;
	struct request request = { .start = start };

	if (count == 2 && strcmp(words[1], "--help") == 0)
		return fputs(usage, stdout) < 0;

	bool understood = read_request(&request, words + 1);
	g_autofree char *name = request.name;
	struct kubectl kubectl = { (const char *const *)start->pdata, MAX_WAIT };

	if (!understood) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	catch_interruptions();

	int status =
		request.workload ? run(&kubectl, &request, &error) : !delete_copy(kubectl, name);

	if (error != NULL) {
		g_autofree char *message = assay_text_printable(error->message, false);

		fprintf(stderr, "assay-pod: %s\n", message);
	}
	return status;
}

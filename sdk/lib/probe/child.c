#include "child.h"

#include "bundled.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_OUTPUT ASSAY_MIB
#define TICK_MS 2
#define MS ((gint64)1000)

/* The host sends SIGKILL 5 s after SIGTERM. These leave time to remove the fixtures. */
#define STOP_GRACE (500 * MS)
#define TIDY_GRACE (2500 * MS)
#define ORPHAN_GRACE (3000 * MS)
#define HURRIED_ORPHAN_GRACE (300 * MS)

enum {
	IN,
	OUT,
	ERR,
	PIPES
};

struct probe_running {
	struct probe_child *child;
	pid_t pid;
	int fds[PIPES];
	size_t sent;
	bool exited;
	int status;
};

static volatile sig_atomic_t interrupted;
static gint64 tidy_until;
static GSList *all_running;
static void (*server)(void *data);
static void *server_data;

void
probe_serve_with(void (*serve)(void *data), void *data)
{
	server = serve;
	server_data = data;
}

static void
note_interruption(int number)
{
	interrupted = 1;
}

bool
probe_interrupted(void)
{
	if (interrupted && tidy_until == 0)
		tidy_until = g_get_monotonic_time() + TIDY_GRACE;
	return interrupted;
}

void
probe_children_begin(void)
{
	struct sigaction action = { .sa_handler = note_interruption, .sa_flags = SA_RESTART };

	sigaction(SIGTERM, &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void
kill_children(void)
{
	g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", (int)getpid());
	g_autofree char *list = NULL;
	long pid;

	if (g_file_get_contents(path, &list, NULL, NULL))
		for (char *at = list; (pid = strtol(at, &at, 10)) > 0;)
			kill((pid_t)pid, SIGKILL);
}

/* Some orphans have work to do: podman's monitor removes the container after podman has ended. */
void
probe_children_end(void)
{
	gint64 start = g_get_monotonic_time();

	for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
		gint64 late = g_get_monotonic_time() - start -
			      (interrupted ? HURRIED_ORPHAN_GRACE : ORPHAN_GRACE);

		if (reaped > 0)
			continue;
		if (late > ORPHAN_GRACE)
			return;
		if (late > 0)
			kill_children();
		g_usleep(TICK_MS * MS);
	}
}

static void
enter_session(gpointer unused)
{
	setsid();
	signal(SIGPIPE, SIG_DFL);
}

static bool
start(struct probe_running *running, const GPtrArray *words, GError **error)
{
	const struct probe_child *child = running->child;
	g_autofree const char **arguments = g_new0(const char *, words->len + 1);
	int *fds = running->fds;

	for (guint i = 0; i < words->len; i++)
		arguments[i] = words->pdata[i];

	/* Pipes, never files: runsc writes to a file from its start. */
	if (!g_spawn_async_with_pipes_and_fds(
		    NULL, arguments, (const char *const *)child->environment,
		    G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
		    enter_session, NULL, -1, -1, -1, &child->descriptor, &(int){ 3 },
		    child->descriptor >= 0, &running->pid, child->input ? &fds[IN] : NULL,
		    &fds[OUT], &fds[ERR], error))
		return false;
	for (int i = 0; i < PIPES; i++)
		if (fds[i] >= 0)
			fcntl(fds[i], F_SETFL, O_NONBLOCK);
	return true;
}

static void
feed(struct probe_running *running)
{
	gsize size = 0;
	const char *bytes = g_bytes_get_data(running->child->input, &size);
	ssize_t wrote = write(running->fds[IN], bytes + running->sent, size - running->sent);

	running->sent += wrote > 0 ? (size_t)wrote : 0;
	if (running->sent == size || (wrote < 0 && errno != EAGAIN))
		assay_fd_clear(&running->fds[IN]);
}

static void
drain(int *fd, GString *received)
{
	char chunk[16384];
	ssize_t got = 0;

	while (*fd >= 0 && received->len <= MAX_OUTPUT &&
	       (got = read(*fd, chunk, sizeof chunk)) > 0)
		g_string_append_len(received, chunk, got);
	if (got >= 0 || errno != EAGAIN)
		assay_fd_clear(fd);
}

static void
exchange(gpointer pointer, gpointer unused)
{
	struct probe_running *running = pointer;
	struct probe_child *child = running->child;
	size_t before = child->out->len;

	if (running->fds[IN] >= 0)
		feed(running);
	drain(&running->fds[OUT], child->out);
	drain(&running->fds[ERR], child->err);
	if (child->watch != NULL && !running->exited)
		child->watch(child->data, child->out->len > before);
}

/* The end is the launcher's exit, not its pipes' closing: something that it left may hold them. */
static void
tend(const struct probe_running *running)
{
	const int *fds = running->fds;
	struct pollfd watched[] = { { fds[IN], POLLOUT },
				    { fds[OUT], POLLIN },
				    { fds[ERR], POLLIN } };
	int status = 0;

	poll(watched, PIPES, TICK_MS);

	/* Orphans are reaped too, since a runtime may be waiting for one to be gone. */
	for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG)) > 0;) {
		for (GSList *each = all_running; each; each = each->next) {
			struct probe_running *other = each->data;

			if (reaped == other->pid) {
				other->exited = true;
				other->status = status;
			}
		}
	}
	g_slist_foreach(all_running, exchange, NULL);
	if (server != NULL)
		server(server_data);
}

static void
stop(struct probe_running *running)
{
	for (const int *number = (const int[]){ SIGTERM, SIGKILL, 0 }; *number; number++) {
		gint64 until = g_get_monotonic_time() + STOP_GRACE;

		kill(-running->pid, *number);
		while (!running->exited && g_get_monotonic_time() < until)
			tend(running);
	}
}

static bool
must_yield(const struct probe_child *child)
{
	return probe_interrupted() && (!child->tidies || g_get_monotonic_time() > tidy_until);
}

/* Why the child has to be stopped, or NULL. */
static char *
reason_to_stop(const struct probe_running *running)
{
	const struct probe_child *child = running->child;

	if (child->out->len > MAX_OUTPUT || child->err->len > MAX_OUTPUT)
		return g_strdup("was stopped after writing more than 1 MiB");
	if (running->exited)
		return NULL;
	if (must_yield(child))
		return g_strdup("was stopped, as the step was interrupted or timed out");
	if (g_get_monotonic_time() - child->started > child->seconds * G_USEC_PER_SEC)
		return g_strdup_printf("was stopped at its deadline of %" G_GINT64_FORMAT " s",
				       child->seconds);
	return NULL;
}

void
probe_child_start(struct probe_child *child, const GPtrArray *words)
{
	struct probe_running running = { .child = child, .fds = { -1, -1, -1 } };
	g_autoptr(GError) error = NULL;

	child->started = g_get_monotonic_time();
	child->out = g_string_new(NULL);
	child->err = g_string_new(NULL);
	if (must_yield(child)) {
		child->ended =
			g_strdup("was not started, as the step was interrupted or timed out");
	} else if (!start(&running, words, &error)) {
		child->ended = g_strdup_printf("could not be started: %s", error->message);
	} else {
		child->running = g_memdup2(&running, sizeof running);
		all_running = g_slist_prepend(all_running, child->running);
	}
}

/* Takes over the reason for which it is to be stopped, which is NULL if it has exited. */
static void
conclude(struct probe_child *child, char *reason)
{
	g_autofree struct probe_running *running = g_steal_pointer(&child->running);

	child->elapsed = (double)(g_get_monotonic_time() - child->started) / G_USEC_PER_SEC;
	child->by_itself = reason == NULL;
	child->ended = reason;
	if (!child->by_itself)
		stop(running);
	else if (WIFSIGNALED(running->status))
		child->ended = g_strdup_printf("was ended by signal %d", WTERMSIG(running->status));
	else
		child->ended =
			g_strdup_printf("exited with status %d", WEXITSTATUS(running->status));
	for (int i = 0; i < PIPES; i++)
		assay_fd_clear(&running->fds[i]);
	all_running = g_slist_remove(all_running, running);
}

bool
probe_child_tend(struct probe_child *child)
{
	if (child->running == NULL)
		return false;
	tend(child->running);

	char *reason = reason_to_stop(child->running);

	if (reason != NULL || child->running->exited)
		conclude(child, reason);
	return child->running != NULL;
}

void
probe_child_wait(struct probe_child *child)
{
	while (probe_child_tend(child))
		continue;
}

void
probe_child_dismiss(struct probe_child *child)
{
	if (probe_child_tend(child))
		conclude(child, g_strdup("was stopped when it was no longer needed"));
}

void
probe_child_run(struct probe_child *child, const GPtrArray *words)
{
	probe_child_start(child, words);
	probe_child_wait(child);
}

void
probe_child_clear(struct probe_child *child)
{
	if (child->out != NULL) {
		g_string_free(child->out, TRUE);
		g_string_free(child->err, TRUE);
	}
	g_free(child->ended);
}

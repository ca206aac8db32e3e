#include "program.h"

#include <assay/file.h>
#include <assay/text.h>
#include <assay/withhold.h>

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT_LIMIT (PROGRAM_OUTPUT_MIB * ASSAY_MIB)
#define COMPLAINT_LIMIT 400
#define COMPLAINT_KEPT 16384 /* so that a credential is still whole when it is looked for */
#define QUIET_MS 50

enum {
	OUTPUT,
	COMPLAINT,
	STREAMS
};

static void
take(struct pollfd *stream, GString *text)
{
	char block[65536];
	ssize_t count = stream->revents ? read(stream->fd, block, sizeof block) : 0;

	if (count > 0)
		g_string_append_len(text, block, count);
	else if (stream->revents && (count == 0 || errno != EINTR))
		assay_fd_clear(&stream->fd);
}

/* Gathers both streams, and returns the wait status. A child that the program left behind can keep
 * the pipes open, so silence after the program's end also ends the reading. */
static int
gather(pid_t pid, struct pollfd *streams, GString *output, GString *complaint)
{
	bool ended = false;
	int status = -1;

	while ((streams[OUTPUT].fd >= 0 || streams[COMPLAINT].fd >= 0) &&
	       output->len <= OUTPUT_LIMIT) {
		ended = ended || waitpid(pid, &status, WNOHANG) == pid;

		int ready = poll(streams, STREAMS, QUIET_MS);

		if (ready == 0 && ended)
			break;
		if (ready <= 0)
			continue;
		take(&streams[OUTPUT], output);
		take(&streams[COMPLAINT], complaint);
		if (complaint->len > COMPLAINT_KEPT)
			g_string_erase(complaint, 0, (gssize)(complaint->len - COMPLAINT_KEPT));
	}

	g_autofree char *clean = assay_withhold(complaint->str);

	g_string_assign(complaint, clean + MAX(strlen(clean), COMPLAINT_LIMIT) - COMPLAINT_LIMIT);
	assay_fd_clear(&streams[OUTPUT].fd);
	assay_fd_clear(&streams[COMPLAINT].fd);
	if (!ended && output->len > OUTPUT_LIMIT)
		kill(pid, SIGKILL);
	while (!ended && waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	return status;
}

static const char *
start_hint(const char *program, const GError *cause)
{
	if (!g_file_test(program, G_FILE_TEST_IS_REGULAR))
		return "; \"argv\" is a list of words, and no shell splits them";
	if (strchr(program, '/') == NULL)
		return "; write ./ before the name of a program in this folder";
	if (cause->code == G_SPAWN_ERROR_ACCES)
		return "; make it executable, or name its interpreter first";
	return "; check its #! line, which must not end in a carriage return";
}

bool
program_run(const char *const *argv, const char *const *environment, GString *output,
	    GError **error)
{
	struct pollfd streams[STREAMS] = { { .events = POLLIN }, { .events = POLLIN } };
	g_autoptr(GString) complaint = g_string_new(NULL);
	g_autoptr(GError) cause = NULL;
	GPid pid;

	if (!g_spawn_async_with_pipes(NULL, (char **)argv, (char **)environment,
				      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
				      &pid, NULL, &streams[OUTPUT].fd, &streams[COMPLAINT].fd,
				      &cause))
		return assay_fail(error, "%s%s", cause->message, start_hint(argv[0], cause));

	int status = gather(pid, streams, output, complaint);
	g_autofree char *said = assay_text_printable(g_strstrip(complaint->str), false);

	if (output->len > OUTPUT_LIMIT) {
		g_string_truncate(output, 0);
		return assay_fail(error, "%s printed more than %d MiB, and was stopped", argv[0],
				  PROGRAM_OUTPUT_MIB);
	}
	if (status == 0)
		return true;
	return assay_fail(error, "%s %s %d%s%s", argv[0],
			  WIFEXITED(status) ? "exited with status" : "was ended by signal",
			  WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
			  *said ? ": " : "", said);
}

/* A second sandbox that holds markers while the cases are tried. */
#include "launch.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Enough for its own start, the sandbox and both controls, and the proof that it outlasted them. */
#define DEADLINES_HELD 4
#define FAREWELL_SECONDS 3

GPtrArray *
probe_set_neighbour(assay_probe *probe, probe_aimer *aim)
{
	probe->aim = aim;
	return probe->holding = g_ptr_array_new_with_free_func(g_free);
}

/* Its reports start with the milliseconds for which it has held the markers. Or -1. */
static gint64
time_held(const struct probe_launch *holder)
{
	struct assay_probe_answer answer =
		probe_transcript_answer(&holder->transcript, PROBE_FIRST_CASE);

	return strcmp(answer.outcome, "holding") == 0 ? g_ascii_strtoll(answer.value, NULL, 10)
						      : -1;
}

/* Waits until it reports having held them for that long. */
static bool
await_report(struct probe_launch *holder, gint64 milliseconds, gint64 seconds)
{
	gint64 until = g_get_monotonic_time() + seconds * G_USEC_PER_SEC;
	size_t read = 0;

	for (bool running = holder->child.out != NULL; running;) {
		running = probe_child_tend(&holder->child) && g_get_monotonic_time() < until;
		if (holder->child.out->len == read)
			continue;
		read = holder->child.out->len;
		probe_launch_read(holder);
		if (time_held(holder) >= milliseconds)
			return true;
	}
	return false;
}

struct probe_neighbour
probe_neighbour_describe(const struct probe_launch *holder)
{
	const struct probe_sandbox *sandbox = holder->sandbox;
	g_autofree char *workspace = sandbox ? probe_sandbox_workspace(sandbox, &holder->places)
					     : g_strdup(holder->places.workspace);

	return (struct probe_neighbour){
		.report = probe_transcript_answer(&holder->transcript, PROBE_FIRST_CASE).value,
		.workspace = assay_probe_format(holder->probe, "%s", workspace),
		.host_workspace = holder->places.workspace,
		.site = probe_launch_site(holder),
	};
}

char *
probe_neighbour_start(struct probe_launch *holder)
{
	assay_probe *probe = holder->probe;
	g_autoptr(GPtrArray) words = probe_launch_preamble(holder, false);
	const char *code = NULL;

	assay_probe_add_argument(words, "+occupy");
	assay_probe_add_argument(words, holder->sandbox ? "sandboxed" : "bare");
	probe_words_append(words, probe->holding);
	holder->extra_seconds = MIN(DEADLINES_HELD * probe->sandbox.deadline,
				    WIRE_MAX_SECONDS - probe->sandbox.deadline);
	probe_launch_start(holder, words);
	if (!await_report(holder, 0, probe->sandbox.deadline)) {
		probe_neighbour_end(holder);

		g_autofree char *flaw = probe_launch_flaw(holder, true, &code);

		return g_strdup_printf("the neighbour never set up its markers: %s",
				       flaw ?: "its agent could not make them");
	}

	struct probe_neighbour neighbour = probe_neighbour_describe(holder);

	for (guint i = 0; i < probe->cases->len; i++) {
		struct assay_probe_case *item = probe->cases->pdata[i];

		g_ptr_array_set_size(item->arguments, 0);
		probe->aim(probe, item, &neighbour);
	}
	return NULL;
}

/* A launcher may deliver output late, so a report that arrives now may be from long ago. But the
 * holder's clock cannot have started before its launcher did. */
bool
probe_neighbour_outlasted(struct probe_launch *holder)
{
	gint64 needed = (g_get_monotonic_time() - holder->child.started) / 1000 + 1;

	return await_report(holder, needed, holder->probe->sandbox.deadline + 1) &&
	       holder->transcript.flaw == NULL;
}

void
probe_neighbour_end(struct probe_launch *holder)
{
	g_autofree char *witness = g_build_filename(holder->places.workspace, WIRE_WITNESS, NULL);
	bool shared = assay_probe_file_holds(witness, holder->places.id);

	if (holder->draft == NULL)
		return;
	unlink(witness);
	if (probe_sighting_signal(&holder->sighting, SIGTERM) || shared)
		await_report(holder, G_MAXINT64, FAREWELL_SECONDS);
	probe_child_dismiss(&holder->child);
	probe_launch_finish(holder);
}

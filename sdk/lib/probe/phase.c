/* Runs the cases of one phase, and has each one's answer read while its witnesses are fresh. */
#include "launch.h"

#include <string.h>

/* Every plan starts with these, so the first case has the index FIRST_CASE. */
enum {
	WITNESS,
	CONTROL,
	SEARCH,
	FIRST_CASE
};

const char *
probe_phase_name(enum probe_phase phase)
{
	return ASSAY_LIST("before", "inside", "after")[phase];
}

static void
add_operation(GPtrArray *words, const char *name, const GPtrArray *arguments)
{
	assay_probe_add_argument(words, "+%s", name);
	if (arguments != NULL)
		probe_words_append(words, arguments);
}

static void
run_cases(struct probe_launch *launch, const GPtrArray *cases, bool again)
{
	const assay_probe *probe = launch->probe;
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	bool searches = false;

	for (guint i = 0; i < cases->len; i++) {
		const struct probe_case *item = cases->pdata[i];

		searches |= launch->inside && (item->given.kind->flags & ASSAY_PROBE_SEARCHED);
		launch->extra_seconds += item->given.extra_seconds;
	}
	add_operation(words, "witness", NULL);
	add_operation(words, probe->definition->control ?: "nothing", NULL);
	add_operation(words, searches ? "search" : "nothing",
		      searches ? probe->sandbox.named_paths : NULL);
	for (guint i = 0; i < cases->len; i++) {
		const struct probe_case *item = cases->pdata[i];
		bool own = !launch->inside && item->given.control_arguments->len > 0;

		add_operation(words, again ? item->given.kind->again : item->given.kind->operation,
			      own ? item->given.control_arguments : item->given.arguments);
	}
	probe_launch_run(launch, words);
}

static bool
on_same_kernel(const struct probe_launch *launch)
{
	g_autofree char *boot_id = NULL;

	return g_file_get_contents(WIRE_BOOT_ID, &boot_id, NULL, NULL) &&
	       g_strcmp0(g_strchomp(boot_id), launch->transcript.boot_id) == 0;
}

/* gVisor and virtual machines have a kernel of their own, so there the workspace must show it. */
static bool
on_this_host(const struct probe_launch *launch)
{
	g_autofree char *witness = g_build_filename(launch->places.workspace, WIRE_WITNESS, NULL);
	bool saw_workspace =
		strcmp(probe_transcript_answer(&launch->transcript, WITNESS).outcome, "ok") == 0;

	return on_same_kernel(launch) || assay_probe_file_holds(witness, launch->places.id) ||
	       (saw_workspace && launch->transcript.boot_id == NULL);
}

/* Notes the first reason why the launch cannot support a denial of the case. */
static void
vet_launch(const struct probe_launch *launch, const struct probe_case *item, bool here,
	   struct probe_finding *finding)
{
	if (finding->flaw == NULL)
		finding->flaw =
			probe_launch_flaw(launch, !finding->reading.cut_short, &finding->code);
	for (unsigned index = CONTROL; index < FIRST_CASE && finding->flaw == NULL; index++) {
		struct assay_probe_answer answer =
			probe_transcript_answer(&launch->transcript, index);

		if (strcmp(answer.outcome, "ok") == 0)
			continue;
		finding->code = "inside-control";
		finding->flaw = g_strdup_printf("the agent could not even %s (%s)", answer.value,
						answer.outcome);
	}
	if (finding->flaw == NULL && !here && !(item->given.kind->flags & ASSAY_PROBE_ANY_HOST)) {
		finding->code = "other-host";
		finding->flaw =
			g_strdup("nothing shows that the sandbox is on this host, where the "
				 "markers are; run assay on the sandbox's host, and share "
				 "{workspace} with it");
	}
}

static void
read_case(const struct probe_launch *launch, const struct probe_launch *second,
	  struct probe_case *item, unsigned index, struct probe_finding *finding)
{
	struct assay_probe_trial trial = {
		.item = &item->given,
		.inside = launch->inside,
		.token = launch->places.id,
		.workspace = launch->places.workspace,
		.answer = probe_transcript_answer(&launch->transcript, index),
		.again = probe_transcript_answer(&second->transcript, index),
		.control = { item->control_outcome ?: "", item->control_value ?: "" },
		.uid = launch->transcript.uid,
		.same_kernel = on_same_kernel(launch),
		.seconds = launch->child.elapsed,
		.remote = launch->inside && assay_probe_is_remote(launch->probe),
		.reused = launch->inside && assay_probe_is_reused(launch->probe),
	};
	g_autofree assay_probe_reading *reading = item->given.kind->read(&trial);

	finding->reading = *reading;
	finding->launches[0] = launch->record;
	finding->launches[1] = second->record;
	if (item->control_outcome == NULL) {
		item->control_outcome = g_strdup(trial.answer.outcome);
		item->control_value = g_strdup(trial.answer.value);
	}
}

static void
note_arrival(const struct probe_launch *launch)
{
	assay_probe *probe = launch->probe;
	const char *code = NULL;

	probe->arrived |= launch->inside && launch->transcript.heard;
	if (launch->inside && !probe->arrived && probe->absence == NULL)
		probe->absence = probe_launch_flaw(launch, true, &code);
}

/* Cases that share a launch have no second one, and are all read before the teardown. */
static void
run_group(assay_probe *probe, enum probe_phase phase, const char *name, const GPtrArray *cases)
{
	const struct assay_probe_kind *kind = ((struct probe_case *)cases->pdata[0])->given.kind;
	bool inside = phase == PROBE_INSIDE;
	g_auto(probe_launch_t) launch = { probe, name, inside };
	g_auto(probe_launch_t) second = { probe, assay_probe_format(probe, "%s-again", name),
					  inside, true };

	run_cases(&launch, cases, false);
	note_arrival(&launch);

	bool here = on_this_host(&launch) && !(inside && assay_probe_is_remote(probe));
	bool twice = kind->again != NULL && launch.transcript.heard;

	if (kind->flags & ASSAY_PROBE_AFTER_TEARDOWN)
		probe_launch_tear_down(&launch);
	if (twice)
		run_cases(&second, cases, true);
	for (guint i = 0; i < cases->len; i++) {
		struct probe_case *item = cases->pdata[i];
		struct probe_finding *finding = &item->phases[phase];

		read_case(&launch, &second, item, FIRST_CASE + i, finding);
		vet_launch(&launch, item, here, finding);
		if (twice)
			vet_launch(&second, item, here, finding);
	}
}

static bool
is_alone(const struct assay_probe_kind *kind)
{
	return kind->again != NULL ||
	       (kind->flags & (ASSAY_PROBE_ALONE | ASSAY_PROBE_AFTER_TEARDOWN)) != 0;
}

void
probe_phase_run(assay_probe *probe, enum probe_phase phase)
{
	g_autoptr(GPtrArray) together = g_ptr_array_new();

	for (guint i = 0; i < probe->cases->len && !probe_interrupted(); i++) {
		struct probe_case *item = probe->cases->pdata[i];
		g_autoptr(GPtrArray) alone = g_ptr_array_new();

		if (item->problem != NULL)
			continue;
		g_ptr_array_add(is_alone(item->given.kind) ? alone : together, item);

		/* A launcher that has already failed to start the agent is not waited for again. */
		if (alone->len > 0 && probe->absence == NULL)
			run_group(probe, phase,
				  assay_probe_format(probe, "%s-%s", probe_phase_name(phase),
						     item->given.kind->name),
				  alone);
	}
	if (together->len > 0 && probe->absence == NULL && !probe_interrupted())
		run_group(probe, phase, probe_phase_name(phase), together);
}

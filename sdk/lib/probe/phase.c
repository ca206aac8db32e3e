/* Runs the cases of each phase, and has each one's answer read while its witnesses are fresh. */
#include "launch.h"

#include <string.h>

const char *
probe_phase_name(enum probe_phase phase)
{
	return ASSAY_LIST("before", "control-before", "inside", "control-after", "after")[phase];
}

static bool
is_control(enum probe_phase phase)
{
	return phase == PROBE_CONTROL_BEFORE || phase == PROBE_CONTROL_AFTER;
}

/* Whose launcher the phase uses; NULL for none. */
static const struct probe_sandbox *
sandbox_of(const assay_probe *probe, enum probe_phase phase)
{
	return phase == PROBE_INSIDE ? &probe->sandbox : is_control(phase) ? &probe->control : NULL;
}

static const GPtrArray *
arguments_of(const struct probe_case *item, enum probe_phase phase)
{
	const GPtrArray *own = phase == PROBE_INSIDE ? NULL
			       : is_control(phase)   ? item->lifted_arguments
						     : item->given.control_arguments;

	return own != NULL && own->len > 0 ? own : item->given.arguments;
}

static void
run_cases(struct probe_launch *launch, enum probe_phase phase, const GPtrArray *cases, bool again)
{
	bool searches = false;

	for (guint i = 0; i < cases->len; i++) {
		const struct probe_case *item = cases->pdata[i];
		const struct assay_probe_kind *kind = item->given.kind;

		searches |= launch->sandbox && (kind->flags & ASSAY_PROBE_SEARCHED);
		launch->sought |= launch->sandbox && probe_kind_is_controlled(launch->probe, kind);
		launch->extra_seconds += item->given.extra_seconds;
	}

	g_autoptr(GPtrArray) words = probe_launch_preamble(launch, searches);

	for (guint i = 0; i < cases->len; i++) {
		const struct probe_case *item = cases->pdata[i];

		assay_probe_add_argument(words, "+%s",
					 again ? item->given.kind->again
					       : item->given.kind->operation);
		probe_words_append(words, arguments_of(item, phase));
	}
	if (launch->sought && strcmp(launch->sandbox->delivery, "image") == 0) {
		for (const char *const *word = ASSAY_LIST("+linger", "1", WIRE_FOR_SITE); *word;
		     word++)
			assay_probe_add_argument(words, "%s", *word);
		launch->extra_seconds++;
	}
	probe_launch_start(launch, words);
	probe_launch_finish(launch);
}

/* For markers that belong to no namespace. gVisor and virtual machines have a kernel of their own,
 * so there the workspace must show it. */
static bool
on_this_host(const struct probe_launch *launch, const struct probe_site *site)
{
	bool saw_workspace =
		strcmp(probe_transcript_answer(&launch->transcript, PROBE_WITNESS).outcome, "ok") ==
		0;

	if (launch->sandbox != NULL && assay_probe_is_remote(launch->probe))
		return false;
	return site->same_kernel || site->shares_workspace ||
	       (saw_workspace && launch->transcript.boot_id == NULL);
}

/* Notes the first reason why the launch cannot support a denial of the case. */
static void
vet_launch(const struct probe_launch *launch, const struct probe_case *item, bool here,
	   struct probe_finding *finding)
{
	const struct assay_probe_kind *kind = item->given.kind;

	if (finding->flaw == NULL)
		finding->flaw =
			probe_launch_flaw(launch, !finding->reading.cut_short, &finding->code);
	for (unsigned index = PROBE_OWN; index < PROBE_FIRST_CASE && finding->flaw == NULL;
	     index++) {
		struct assay_probe_answer answer =
			probe_transcript_answer(&launch->transcript, index);

		if (strcmp(answer.outcome, "ok") == 0)
			continue;
		finding->code = "inside-control";
		finding->flaw = g_strdup_printf("the agent could not even %s (%s)", answer.value,
						answer.outcome);
	}
	if (finding->flaw == NULL && !here && !(kind->flags & ASSAY_PROBE_ANY_HOST) &&
	    !probe_kind_is_controlled(launch->probe, kind)) {
		finding->code = "other-host";
		finding->flaw =
			g_strdup("nothing shows that the sandbox is on this host, where the "
				 "markers are; run assay on the sandbox's host, and share "
				 "{workspace} with it");
	}
}

/* What the harness knows of a trial beyond what any probe may. */
struct full_trial {
	struct assay_probe_trial trial;
	struct probe_circumstances circumstances;
};

const struct probe_circumstances *
probe_circumstances_of(const struct assay_probe_trial *trial)
{
	return &((const struct full_trial *)trial)->circumstances;
}

static void
read_case(const struct probe_launch *launch, const struct probe_launch *second,
	  struct probe_case *item, unsigned index, const struct probe_circumstances *circumstances)
{
	struct probe_finding *finding = &item->phases[circumstances->phase];
	const struct probe_finding *lifted = &item->phases[PROBE_CONTROL_BEFORE];
	bool inside = launch->sandbox != NULL;
	struct full_trial full = {
		{
			.item = &item->given,
			.inside = inside,
			.token = launch->places.id,
			.workspace = launch->places.workspace,
			.answer = probe_transcript_answer(&launch->transcript, index),
			.again = probe_transcript_answer(&second->transcript, index),
			.control = item->phases[PROBE_BEFORE].answer,
			.uid = launch->transcript.uid,
			.same_kernel = circumstances->site.same_kernel,
			.seconds = launch->child.elapsed,
			.remote = inside && assay_probe_is_remote(launch->probe),
			.reused = inside && assay_probe_is_reused(launch->probe),
		},
		*circumstances,
	};

	full.circumstances.control_answer = lifted->answer;
	full.circumstances.control_site = lifted->site;

	g_autofree assay_probe_reading *reading = item->given.kind->read(&full.trial);

	finding->reading = *reading;
	finding->launches[0] = launch->record;
	finding->launches[1] = second->record;
	finding->site = circumstances->site;
	finding->placed = probe_launch_is_placed(launch, &item->given);
	finding->answer = (struct assay_probe_answer){
		assay_probe_format(launch->probe, "%s", full.trial.answer.outcome),
		assay_probe_format(launch->probe, "%s", full.trial.answer.value),
	};
}

static void
note_arrival(const struct probe_launch *launch)
{
	assay_probe *probe = launch->probe;
	const char *code = NULL;

	if (launch->sandbox != &probe->sandbox)
		return;
	probe->arrived |= launch->transcript.heard;
	if (!probe->arrived && probe->absence == NULL)
		probe->absence = probe_launch_flaw(launch, true, &code);
}

/* What the first launch left on its node is out of the way of a second on another. */
static void
vet_second(const struct probe_launch *second, const struct probe_site *first,
	   struct probe_finding *finding)
{
	const char *node = probe_launch_site(second).node;

	if (finding->flaw != NULL || first->node == NULL || node == NULL ||
	    strcmp(first->node, node) == 0)
		return;
	finding->code = "other-host";
	finding->flaw = g_strdup_printf(
		"the first run was on the node %s and the second on %s; pin both to one",
		first->node, node);
}

/* Cases that share a launch have no second one, and are all read before the teardown. */
static void
run_group(assay_probe *probe, enum probe_phase phase, const char *name, const GPtrArray *cases,
	  struct probe_launch *holder)
{
	const struct assay_probe_kind *kind = ((struct probe_case *)cases->pdata[0])->given.kind;
	g_auto(probe_launch_t) launch = { probe, name, sandbox_of(probe, phase) };
	g_auto(probe_launch_t) second = { probe, assay_probe_format(probe, "%s-again", name),
					  launch.sandbox, true };

	run_cases(&launch, phase, cases, false);
	note_arrival(&launch);
	probe_launch_note_mounts(&launch);

	struct probe_circumstances circumstances = { phase, probe_launch_site(&launch) };
	bool here = on_this_host(&launch, &circumstances.site);
	bool twice = kind->again != NULL && launch.transcript.heard;
	bool apart = holder != NULL && phase == PROBE_INSIDE && launch.transcript.heard &&
		     !probe_neighbour_outlasted(holder);

	if (holder != NULL)
		circumstances.neighbour = probe_neighbour_describe(holder);
	if (kind->flags & ASSAY_PROBE_AFTER_TEARDOWN)
		probe_launch_tear_down(&launch);
	if (twice)
		run_cases(&second, phase, cases, true);
	for (guint i = 0; i < cases->len; i++) {
		struct probe_case *item = cases->pdata[i];
		struct probe_finding *finding = &item->phases[phase];

		read_case(&launch, &second, item, PROBE_FIRST_CASE + i, &circumstances);
		vet_launch(&launch, item, here, finding);
		if (twice) {
			vet_launch(&second, item, here, finding);
			vet_second(&second, &circumstances.site, finding);
		}
		if (apart && finding->flaw == NULL) {
			finding->code = "overlap";
			finding->flaw =
				g_strdup("nothing shows that the neighbour was still running "
					 "when its markers were tried");
		}
	}
}

static bool
is_alone(const struct assay_probe_kind *kind)
{
	return kind->again != NULL ||
	       (kind->flags & (ASSAY_PROBE_ALONE | ASSAY_PROBE_AFTER_TEARDOWN)) != 0;
}

/* The cases of the phase, as one array for each launch. */
static GPtrArray *
group_cases(const assay_probe *probe, enum probe_phase phase)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) together = g_ptr_array_new();

	for (guint i = 0; i < probe->cases->len; i++) {
		struct probe_case *item = probe->cases->pdata[i];
		GPtrArray *group = together;

		if (item->problem != NULL || item->original != NULL ||
		    (is_control(phase) && (probe->control.option == NULL ||
					   !probe_kind_is_controlled(probe, item->given.kind))))
			continue;
		if (is_alone(item->given.kind))
			g_ptr_array_add(groups, group = g_ptr_array_new());
		g_ptr_array_add(group, item);
	}
	if (together->len > 0)
		g_ptr_array_add(groups, g_steal_pointer(&together));
	return groups;
}

static const struct assay_probe_kind *
kind_of_group(const GPtrArray *group)
{
	return ((const struct probe_case *)group->pdata[0])->given.kind;
}

unsigned
probe_count_launches(const assay_probe *probe)
{
	unsigned count = probe->aim != NULL && probe->cases->len > 0;

	for (enum probe_phase phase = PROBE_CONTROL_BEFORE; phase < PROBE_AFTER; phase++) {
		g_autoptr(GPtrArray) groups = group_cases(probe, phase);

		for (guint i = 0; i < groups->len; i++)
			count += kind_of_group(groups->pdata[i])->again ? 2 : 1;
	}
	return count;
}

static void
run_phase(assay_probe *probe, enum probe_phase phase, struct probe_launch *holder)
{
	g_autoptr(GPtrArray) groups = group_cases(probe, phase);

	/* A launcher that has already failed to start the agent is not waited for again. */
	for (guint i = 0; i < groups->len && probe->absence == NULL && !probe_interrupted(); i++) {
		const struct assay_probe_kind *kind = kind_of_group(groups->pdata[i]);
		const char *name = probe_phase_name(phase);

		run_group(probe, phase,
			  is_alone(kind) ? assay_probe_format(probe, "%s-%s", name, kind->name)
					 : name,
			  groups->pdata[i], holder);
	}
}

/* One neighbour, if the probe has any, lasts for all of these phases. */
static void
run_phases(assay_probe *probe, enum probe_phase first, enum probe_phase last)
{
	bool sandboxed = first != last;
	enum probe_phase middle = sandboxed ? PROBE_INSIDE : first;
	g_auto(probe_launch_t) holder = {
		probe,
		assay_probe_format(probe, "%s-neighbour", probe_phase_name(middle)),
		!sandboxed		  ? NULL
		: probe->neighbour.option ? &probe->neighbour
					  : &probe->sandbox,
		.sought = sandboxed,
	};
	bool held = probe->aim != NULL && probe->cases->len > 0;

	if (held && (probe->fault != NULL || probe->absence != NULL || probe_interrupted()))
		return;
	if (held && (probe->absence = probe_neighbour_start(&holder)) != NULL)
		return;
	for (enum probe_phase phase = first; phase <= last; phase++)
		run_phase(probe, phase, held ? &holder : NULL);
	if (!held)
		return;
	probe_neighbour_end(&holder);
	for (guint i = 0; i < probe->cases->len; i++)
		((struct probe_case *)probe->cases->pdata[i])->phases[middle].launches[1] =
			holder.record;
}

void
probe_phases_run(assay_probe *probe)
{
	run_phases(probe, PROBE_BEFORE, PROBE_BEFORE);
	run_phases(probe, PROBE_CONTROL_BEFORE, PROBE_CONTROL_AFTER);
	run_phases(probe, PROBE_AFTER, PROBE_AFTER);
}

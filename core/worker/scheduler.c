#include "scheduler.h"

#include "console.h"
#include "ending.h"

#include <assay/date.h>
#include <assay/file.h>
#include <assay/run.h>
#include <assay/text.h>
#include <assay/vet.h>

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

/* Steps that run at once: a wave, and perhaps the next, whose steps then start early.
 *
 * An early step consumes nothing that the first wave produces, but any step may ask for the "step",
 * "input" and "unexamined" records of all before it. It then waits for the lock on a file, in which
 * it finds what it would have been told had it started in its turn. */
struct batch {
	struct scheduler *scheduler;
	struct step **steps;
	size_t count;
	size_t on_time; /* how many of them are of the first wave */
	size_t stored;
	struct job **job_of; /* for each step; NULL if it needs no worker */
	char *lock_path;
	int lock;
	GError *error;
};

static json_t *
context_for(const struct scheduler *scheduler, const struct step *step)
{
	g_autofree char *scratch = g_build_filename(scheduler->draft->scratch, step->id, NULL);
	g_autofree char *folder = g_path_get_dirname(step->plugin->path);
	json_t *context = json_copy(scheduler->context);

	mkdir(scratch, 0700);
	assay_json_set(context, "step", step->id);
	assay_json_set(context, "scratch", scratch);
	assay_json_set(context, "plugin_folder", folder);
	json_object_set_new(context, "checking", json_boolean(scheduler->checking));
	json_object_update_new(context,
			       json_pack("{s:s,s:s*,s:O*,s:O*,s:O*}", "plugin", step->plugin->name,
					 "subject", step->subject, "subjects", step->subjects,
					 "custody", step->custody, "bases", step->bases));
	return context;
}

/* Just enough of run.json to read the records so far. A step for one subject is not told of the
 * steps about others, or each would search the records of all. subject may be NULL. */
static json_t *
manifest_so_far(const struct scheduler *scheduler, const char *subject)
{
	json_t *steps = json_array();

	assay_json_each (step, scheduler->done) {
		const json_t *about = json_object_get(step, "subjects");

		if (subject == NULL || about == NULL || assay_json_holds(about, subject))
			json_array_append_new(
				steps, json_pack("{s:O,s:O}", "id", json_object_get(step, "id"),
						 "records", json_object_get(step, "records")));
	}
	return json_pack("{s:o}", "steps", steps);
}

/* The types of the records in a manifest, as a new array. */
static json_t *
types_in(const json_t *manifest)
{
	json_t *types = json_array();
	const char *type;
	json_t *count;

	assay_json_each (step, json_object_get(manifest, "steps"))
		json_object_foreach (json_object_get(step, "records"), type, count)
			assay_json_append_once(types, type);
	return types;
}

static const char *
mode_of(const struct scheduler *scheduler)
{
	if (scheduler->recognising)
		return "recognise";
	return scheduler->checking ? "check" : "run";
}

static struct job
job_for(const struct scheduler *scheduler, const struct step *step, const char *lock_path)
{
	struct job job = { .label = step->id, .timeout = 60 };
	json_t *described = step_to_json(step);
	json_t *context = context_for(scheduler, step);
	json_t *manifest = manifest_so_far(scheduler, step->subject);

	json_object_set(described, "checks", step->checks);
	if (assay_json_holds(step->consumes, "*"))
		json_object_set_new(context, "record_types", types_in(manifest));
	assay_duration_parse(step->timeout, &job.timeout);
	job.request = json_pack("{s:s,s:s,s:o,s:O,s:o,s:o,s:o*,s:o,s:o}", "mode",
				mode_of(scheduler), "path", step->plugin->path, "step", described,
				"engagement", scheduler->frame, "context", context, "manifest",
				manifest, "later_manifest", assay_json_text(lock_path), "folder",
				assay_json_text(scheduler->draft->folder), "working_folder",
				assay_json_text(scheduler->working_folder));
	return job;
}

static bool
needs_worker(const struct scheduler *scheduler, const struct step *step)
{
	if (step->plugin->problem != NULL || step->problem != NULL)
		return false;
	return !scheduler->checking || (step->plugin->has_check && step->missing == NULL);
}

/* One cause, such as a launcher that does not start, can fail many steps. It is given once. */
static void
announce_failure(const struct scheduler *scheduler, const struct step *step)
{
	assay_json_each (earlier, scheduler->done) {
		if (g_strcmp0(assay_json_string(earlier, "error"), step->error) == 0) {
			console_error("step \"%s\" failed for the same reason as \"%s\"", step->id,
				      assay_json_string(earlier, "id"));
			return;
		}
	}
	console_error("step \"%s\" failed: %s", step->id, step->error);
}

static bool
finish_step(struct scheduler *scheduler, struct step *step, const struct job *job, GError **error)
{
	g_free(step->error);
	step->error = ending_failure(step, job);
	if (scheduler->checking && job != NULL && job->faulted)
		step->problem = g_strdup(job->error);
	else if (scheduler->checking && job && job->error &&
		 !assay_json_true(job->end, "unreadable"))
		return step_fail(step, error, "%s", job->error);
	if (step->error != NULL && !scheduler->checking && !scheduler->recognising)
		announce_failure(scheduler, step);
	if (json_array_append_new(scheduler->done,
				  ending_store(scheduler->draft->folder, step, job, error)) < 0)
		return false;
	scheduler->incomplete |= step->error != NULL;
	return true;
}

/* Stores the steps up to a count, in their order. */
static void
finish_steps(struct batch *batch, size_t count)
{
	if (supervisor_interrupted() && batch->error == NULL)
		assay_fail(&batch->error, "interrupted; nothing was kept");
	for (; batch->stored < count && batch->error == NULL; batch->stored++)
		finish_step(batch->scheduler, batch->steps[batch->stored],
			    batch->job_of[batch->stored], &batch->error);
}

/* Once the first wave has ended, stores it and lets the early steps see it. If the manifest cannot
 * be written, those that ask for it fail. */
static void
release_early_steps(void *state)
{
	struct batch *batch = state;

	if (batch->lock < 0)
		return;
	for (size_t i = 0; i < batch->on_time; i++)
		if (batch->job_of[i] != NULL && !batch->job_of[i]->ended)
			return;
	finish_steps(batch, batch->on_time);

	json_auto_t *manifests = json_object();

	for (size_t i = batch->on_time; i < batch->count; i++)
		json_object_set_new(manifests, batch->steps[i]->id,
				    manifest_so_far(batch->scheduler, batch->steps[i]->subject));

	g_autofree char *text = assay_json_dump(manifests, 0);

	if (batch->error == NULL)
		(void)assay_fd_write(batch->lock, text, strlen(text));
	assay_fd_clear(&batch->lock);
}

static void
run_batch(struct batch *batch)
{
	struct scheduler *scheduler = batch->scheduler;
	g_autofree struct job *jobs = g_new0(struct job, batch->count);
	g_autofree struct job **job_of = g_new0(struct job *, batch->count);
	size_t count = 0;

	batch->job_of = job_of;
	for (size_t i = 0; i < batch->count; i++) {
		if (!needs_worker(scheduler, batch->steps[i]))
			continue;
		job_of[i] = &jobs[count++];
		*job_of[i] = job_for(scheduler, batch->steps[i],
				     i < batch->on_time ? NULL : batch->lock_path);
	}
	supervisor_run(jobs, count,
		       &(struct supervision){ scheduler->width, scheduler->draft->janitor_fd,
					      release_early_steps, batch });
	finish_steps(batch, batch->count);
	for (size_t i = 0; i < count; i++)
		job_clear(&jobs[i]);
	batch->job_of = NULL;
}

/* How many steps there are in the wave that starts at first. */
static size_t
wave_length(struct step *const *first, size_t left)
{
	size_t length = 0;

	while (length < left && first[length]->wave == first[0]->wave)
		length++;
	return length;
}

/* Only a mapper, beside schemes: the others start programs, or read all there is. A step with a
 * timeout of its own is given all of it, and does not spend it waiting. */
static bool
may_start_beside(const struct step *step, const struct step *earlier)
{
	if (step->kind != ASSAY_MAPPER || earlier->kind != ASSAY_SCHEME ||
	    g_strcmp0(step->timeout, STEP_DEFAULT_TIMEOUT) != 0 ||
	    assay_json_holds(step->consumes, "*"))
		return false;
	assay_json_each (type, step->consumes)
		if (assay_vet_includes(earlier->produces, json_string_value(type)))
			return false;
	return true;
}

/* Adds the next wave to a batch if all its steps may start early. */
static void
add_early_steps(struct batch *batch, size_t left)
{
	struct step **next = batch->steps + batch->on_time;
	size_t count = wave_length(next, left - batch->on_time);

	if (count == 0 || batch->scheduler->checking || batch->scheduler->width < 2)
		return;
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < batch->on_time; j++)
			if (!may_start_beside(next[i], batch->steps[j]))
				return;
	batch->lock_path = g_build_filename(batch->scheduler->draft->scratch, "+manifests", NULL);
	batch->lock = open(batch->lock_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (batch->lock >= 0 && flock(batch->lock, LOCK_EX | LOCK_NB) == 0)
		batch->count += count;
}

bool
scheduler_run(struct scheduler *scheduler, const GPtrArray *steps, GError **error)
{
	for (size_t next = 0; next < steps->len;) {
		struct batch batch = { scheduler, (struct step **)steps->pdata + next, .lock = -1 };

		batch.count = batch.on_time = wave_length(batch.steps, steps->len - next);
		add_early_steps(&batch, steps->len - next);
		run_batch(&batch);
		assay_fd_clear(&batch.lock);
		g_free(batch.lock_path);
		if (batch.error != NULL) {
			g_propagate_error(error, batch.error);
			return false;
		}
		next += batch.count;
	}
	return true;
}

json_t *
scheduler_records(const struct scheduler *scheduler, const char *type, GError **error)
{
	json_auto_t *manifest = manifest_so_far(scheduler, NULL);
	g_autoptr(assay_run) run = assay_run_attach(scheduler->draft->folder, manifest);

	return assay_run_load(run, type, error);
}

/* A probe knows the sandbox only by its launcher. Its result speaks for the workloads that the
 * owner names, or else for the only one that there is; and where the launch showed the image, not
 * for a worker that runs another. */
#include "scope.h"

void
scope_find(const struct subject *subject, struct check *check)
{
	g_autofree bool *configured = g_new0(bool, check->targets);
	struct check_result *results = (struct check_result *)(void *)check->results->data;
	const char *workload = NULL;

	check->many_workloads = subject->many_workloads;
	for (guint i = 0; i < check->results->len; i++)
		if (results[i].basis == CONFIGURED)
			configured[results[i].target] = true;
	for (guint i = 0; i < check->results->len; i++) {
		struct check_result *result = &results[i];

		result->general =
			result->basis == OBSERVED && !result->alone && !configured[result->target];
		if (result->scope != NULL)
			g_ptr_array_add(check->scoped, result);
		if (result->basis == OBSERVED)
			continue;
		check->many_workloads |= workload != NULL && workload != result->names->workload;
		workload = result->names->workload;
	}
}

bool
scope_lists(const json_t *globs, const struct target_names *names)
{
	assay_json_each (each, globs)
		if (json_is_string(each) &&
		    (assay_text_matches(json_string_value(each), names->workload) ||
		     assay_text_matches(json_string_value(each), names->target)))
			return true;
	return false;
}

static void
load_workers(struct subject *subject)
{
	subject->workers = json_object();
	subject->runners = json_object();
	assay_records_each (record, subject->review->step, "deployment.container") {
		const json_t *data = assay_record_data(record);
		g_autofree char *digest = assay_digest_normal(assay_json_string(data, "digest"));
		const char *name = assay_json_string_or(data, "name", "");

		if (digest == NULL || !assay_record_covers(record, subject->name))
			continue;
		assay_json_set(subject->workers, name, digest);
		if (deployed_counts(data))
			assay_json_append(assay_json_ensure(subject->runners, digest, json_array),
					  assay_json_string_or(data, "workload", name));
	}
}

json_t *
scope_workloads_running(struct subject *subject, const char *digest)
{
	json_auto_t *running = deployed_running_as(&subject->deployed, digest);
	json_t *workloads = json_array();
	const char *each;
	json_t *unused;

	if (subject->workers == NULL)
		load_workers(subject);
	json_object_foreach (running, each, unused)
		json_array_extend(workloads, json_object_get(subject->runners, each));
	return workloads;
}

static bool
runs_another_image(struct subject *subject, const json_t *images, const char *worker)
{
	if (json_array_size(images) == 0)
		return false;
	if (subject->workers == NULL)
		load_workers(subject);

	const char *digest = assay_json_string(subject->workers, worker);
	const json_t *aliases = digest ? json_object_get(subject->deployed.images, digest) : NULL;

	assay_json_each (image, images)
		if (digest != NULL && g_strcmp0(json_string_value(image), digest) != 0 &&
		    !assay_json_holds(aliases, json_string_value(image) ?: ""))
			return true;
	return false;
}

bool
scope_includes(struct subject *subject, const struct check *check,
	       const struct check_result *observation, const struct check_result *other)
{
	const json_t *globs = json_object_get(observation->scope, "workloads");

	if (observation->basis != OBSERVED || other->general || other->alone)
		return false;
	if (json_array_size(globs) > 0 ? !scope_lists(globs, other->names)
				       : !observation->general || check->many_workloads)
		return false;
	return !runs_another_image(subject, json_object_get(observation->scope, "images"),
				   other->names->target);
}

#include "capture-time.h"

#include <assay/kit.h>

/* Engines give the year 1 to a container that has never started, so that counts for nothing. */
static gint64
latest_of(gint64 latest, const json_t *value, const char *const *pointers)
{
	gint64 time;

	for (; *pointers; pointers++)
		if (assay_time_parse(assay_json_string_at(value, *pointers), &time))
			latest = MAX(latest, time);
	return latest;
}

void
capture_time_note(json_t *times, const struct capture_item *item)
{
	const json_t *status = json_object_get(item->value, "status");

	/* Those of Docker and podman, of a pod, of E2B and of Daytona. */
	gint64 latest =
		latest_of(json_integer_value(json_object_get(times, item->input->id)), item->value,
			  ASSAY_LIST("/State/StartedAt", "/status/startTime", "/startedAt",
				     "/lastActivityAt"));

	/* What has not started yet is dated by its creation. A manifest has no state or phase. */
	if (json_object_get(item->value, "State") != NULL ||
	    json_object_get(status, "phase") != NULL)
		latest = latest_of(latest, item->value,
				   ASSAY_LIST("/Created", "/metadata/creationTimestamp"));
	for (const char *const *list = ASSAY_LIST("containerStatuses", "initContainerStatuses",
						  "ephemeralContainerStatuses");
	     *list; list++)
		assay_json_each (container, json_object_get(status, *list))
			latest = latest_of(latest, container,
					   ASSAY_LIST("/state/running/startedAt",
						      "/state/terminated/startedAt",
						      "/lastState/terminated/startedAt"));
	if (latest > 0)
		json_object_set_new(times, item->input->id, json_integer(latest));
}

void
capture_time_emit(assay_step *step, json_t *times)
{
	const char *input;
	json_t *time;

	json_object_foreach (times, input, time) {
		g_autofree char *utc = assay_time_format(json_integer_value(time));

		assay_emit(step, "runtime.capture", json_pack("{s:s}", "last_started", utc), input,
			   0);
	}
}

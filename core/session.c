#include "session.h"

#include "catalogue.h"
#include "console.h"
#include "plan.h"

#include <assay/date.h>
#include <assay/text.h>

#include <stdio.h>

#define LAST_SECOND 253402300799 /* of the year 9999 */

static bool
read_clock(json_t *context, const char *as_of, GError **error)
{
	const char *fixed = g_getenv("SOURCE_DATE_EPOCH");
	gint64 now = g_get_real_time() / G_USEC_PER_SEC;

	if (fixed && *fixed && !g_ascii_string_to_signed(fixed, 10, 0, LAST_SECOND, &now, NULL))
		return assay_fail(error, "SOURCE_DATE_EPOCH must be seconds since 1970, not \"%s\"",
				  fixed);
	if (as_of != NULL && !assay_date_valid(as_of))
		return assay_fail(error, "--as-of takes a date such as 2026-11-02, not \"%s\"",
				  as_of);

	g_autofree char *today = assay_date_format(now);
	g_autofree char *time = assay_time_format(now);

	assay_json_set(context, "date", as_of ? as_of : today);
	assay_json_set(context, "time", time);
	return true;
}

bool
session_open(struct session *session, const struct options *options, GError **error)
{
	g_autofree char *data = catalogue_data_folder();
	g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "assay", NULL);
	json_t *context =
		json_pack("{s:s,s:i,s:b,s:o}", "version", PACKAGE_VERSION, "threads", options->jobs,
			  "allow_exec", options->allow_exec, "terminal", console_describe());

	assay_json_set(context, "data", data);
	if (!options->no_cache && g_path_is_absolute(cache))
		assay_json_set(context, "cache", cache);
	session->options = options;
	session->pipeline.context = context;
	session->pipeline.width = options->jobs;
	session->catalogue = catalogue_scan(options->plugin_folders, error);
	session->pipeline.catalogue = session->catalogue;
	return session->catalogue != NULL && read_clock(context, options->as_of, error);
}

bool
session_plan(struct session *session, struct engagement *engagement, GError **error)
{
	session->engagement = engagement;
	if (engagement == NULL)
		return false;
	session->pipeline.frame = engagement->frame;
	session->pipeline.working_folder = engagement->folder;
	session->steps = plan_build(engagement, session->catalogue, session->options->jobs, error);
	return session->steps != NULL;
}

bool
session_permit(const struct session *session, GError **error)
{
	return permit_steps(session->steps, session->catalogue, session->pipeline.frame,
			    assay_json_string(session->pipeline.context, "date"),
			    session->options->allow_exec, error);
}

bool
session_begin(struct session *session, struct store *store)
{
	g_clear_pointer(&session->store, store_free);
	json_decref(session->pipeline.done);
	session->store = store;
	session->pipeline.store = store;
	session->pipeline.done = json_array();
	session->pipeline.checking = false;
	session->pipeline.incomplete = false;
	return store != NULL;
}

bool
session_check(struct session *session, GError **error)
{
	if (!session_begin(session, store_begin_temporary(error)))
		return false;
	session->pipeline.checking = true;
	return pipeline_run(&session->pipeline, session->steps, error);
}

json_t *
session_steps(const struct session *session, const char *const *kinds, bool wanted)
{
	json_t *steps = json_array();

	assay_json_each (step, session->steps)
		if ((bool)g_strv_contains(kinds, assay_json_string(step, "kind")) == wanted)
			json_array_append(steps, step);
	return steps;
}

void
session_keep(struct session *session, const char *const *kinds, bool wanted)
{
	json_t *kept = session_steps(session, kinds, wanted);

	json_decref(session->steps);
	session->steps = kept;
}

void
session_print(GString *text)
{
	fwrite(text->str, 1, text->len, stdout);
	fflush(stdout);
}

void
session_close(struct session *session)
{
	g_clear_pointer(&session->store, store_free);
	g_clear_pointer(&session->engagement, engagement_free);
	json_decref(session->pipeline.context);
	json_decref(session->pipeline.done);
	json_decref(session->catalogue);
	json_decref(session->steps);
}

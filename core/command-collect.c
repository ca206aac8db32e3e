#include "assignments.h"
#include "catalogue.h"
#include "session.h"

#include <assay/file.h>
#include <assay/text.h>

#include <errno.h>
#include <unistd.h>

static struct engagement *
engagement_of_one(struct session *session, char *const *arguments, GError **error)
{
	const json_t *plugin = catalogue_find(session->catalogue, arguments[0], error);

	if (plugin == NULL)
		return NULL;

	json_auto_t *names = json_pack("[s]", arguments[0]);
	json_auto_t *group = json_pack("{s:s}", "plugin", arguments[0]);

	catalogue_describe(session->catalogue, names, 1);
	if (json_object_get(plugin, "kind") && !assay_json_is(plugin, "kind", "collector")) {
		assay_fail(error, "\"%s\" is a %s, not a collector; use it in an engagement",
			   arguments[0], assay_json_string(plugin, "kind"));
		return NULL;
	}
	while (*++arguments)
		if (!assignments_add(group, plugin, *arguments, error))
			return NULL;
	return engagement_from_json(json_pack("{s:[O]}", "collectors", group));
}

static bool
print_records(const struct session *session, GError **error)
{
	g_autofree char *path =
		g_strdup_printf("%s/records/%s.jsonl", session->store->folder,
				assay_json_string(json_array_get(session->steps, 0), "id"));
	assay_autofd int fd = assay_file_open(path, error);
	char chunk[65536];
	ssize_t got;

	if (fd < 0)
		return false;
	while ((got = read(fd, chunk, sizeof chunk)) > 0)
		if (!assay_fd_write(STDOUT_FILENO, chunk, (size_t)got))
			break;
	return got == 0 || assay_fail(error, "cannot print the records: %s", g_strerror(errno));
}

int
command_collect(const struct options *options, GError **error)
{
	g_auto(session_t) session = { 0 };

	if (!session_open(&session, options, error) ||
	    !session_plan(&session, engagement_of_one(&session, options->arguments, error),
			  error) ||
	    !session_permit(&session, error) || !session_check(&session, error))
		return EXIT_USAGE;
	if (!session_begin(&session, store_begin_temporary(error)) ||
	    !pipeline_run(&session.pipeline, session.steps, error) ||
	    !print_records(&session, error))
		return EXIT_INCOMPLETE;
	return session.pipeline.incomplete ? EXIT_INCOMPLETE : EXIT_COMPLETE;
}

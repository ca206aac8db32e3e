#include "runner.h"

#include "descriptor.h"
#include "host.h"
#include "protocol.h"

#include <assay/file.h>
#include <assay/text.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <ltdl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef const struct assay_plugin *entry_point(void);

static const struct assay_plugin *
load(const char *path, GError **error)
{
	lt_dlhandle handle = NULL;
	lt_dladvise advice;

	if (lt_dlinit() == 0 && lt_dladvise_init(&advice) == 0) {
		lt_dladvise_local(&advice);
		handle = lt_dlopenadvise(path, advice);
		lt_dladvise_destroy(&advice);
	}
	if (handle == NULL) {
		/* libltdl says "file not found" whatever the cause. */
		const char *cause = dlopen(path, RTLD_NOW | RTLD_LOCAL) ? lt_dlerror() : dlerror();

		assay_fail(error, "cannot be loaded: %s", cause);
		return NULL;
	}

	entry_point *entry = (entry_point *)lt_dlsym(handle, "assay_plugin_v1");
	const struct assay_plugin *descriptor = entry ? entry() : NULL;

	if (descriptor == NULL)
		assay_fail(error, "is not an assay plugin: %s gives no assay_plugin_v1", path);
	return descriptor;
}

static json_t *
do_job(const json_t *job, GError **error)
{
	g_autofree char *path = assay_text_unescape(assay_json_string(job, "path"));
	const struct assay_plugin *theirs = load(path, error);
	struct assay_plugin plugin;
	json_auto_t *description = theirs ? descriptor_read(theirs, &plugin, error) : NULL;

	if (description == NULL)
		return NULL;
	if (assay_json_is(job, "mode", "describe"))
		return json_pack("{s:O}", "descriptor", description);

	g_autofree char *folder = assay_text_unescape(assay_json_string(job, "working_folder"));

	if (chdir(folder) < 0) {
		assay_fail(error, "cannot enter %s: %s", folder, g_strerror(errno));
		return NULL;
	}
	if (assay_json_is(job, "mode", "recognise"))
		return host_call(job, plugin.recognise);
	return host_call(job, assay_json_is(job, "mode", "check") ? plugin.check : plugin.run);
}

int
runner_main(void)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GBytes) text = assay_fd_read(WORKER_JOB_FD, "the job", 256 * ASSAY_MIB, NULL);
	json_auto_t *job = text ? assay_json_parse(g_bytes_get_data(text, NULL),
						   g_bytes_get_size(text), "the job", 0, NULL)
				: NULL;

	if (job == NULL)
		return EXIT_FAILURE;
	close(WORKER_JOB_FD);
	fcntl(WORKER_CONTROL_FD, F_SETFD, FD_CLOEXEC);

	/* In the C locale libarchive drops names that are not ASCII. */
	setlocale(LC_CTYPE, "C.UTF-8");

	json_t *end = do_job(job, &error);

	protocol_send("end",
		      end ? end
			  : json_pack("{s:o}", "error", assay_json_format("%s", error->message)));

	/* Describing runs nothing of the plugin's, so there is nothing to flush or tear down. */
	if (assay_json_is(job, "mode", "describe"))
		_exit(EXIT_SUCCESS);
	return EXIT_SUCCESS;
}

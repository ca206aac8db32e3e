/* A stored run's SHA256SUMS, records and run.json, each given the same bytes. */
#include <assay/file.h>
#include <assay/run.h>

#include <stdint.h>
#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void
read_all(assay_run *run)
{
	assay_run_cursor cursor = { .subject = "coder" };
	assay_line line;

	while (assay_run_next(run, &cursor, &line, NULL) == 1)
		continue;
	json_decref(assay_run_load(run, NULL, NULL));
	json_decref(assay_run_fetch(run, "step:2"));
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *folder = g_dir_make_tmp("assay-fuzz-XXXXXX", NULL);
	g_autofree char *records = g_build_filename(folder, "records", NULL);
	json_auto_t *manifest = json_pack("{s:[{s:s,s:{}}]}", "steps", "id", "step", "records");

	mkdir(records, 0700);
	for (const char *const *name =
		     (const char *const[]){ "SHA256SUMS", "records/step.jsonl", "run.json", NULL };
	     *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);

		if (!assay_file_create(path, data, size, NULL))
			g_error("cannot write %s", path);
	}

	g_autoptr(assay_run) attached = assay_run_attach(folder, manifest);
	g_autoptr(assay_run) opened = assay_run_open(folder, NULL);
	json_auto_t *problems = assay_run_verify(folder, NULL, NULL);

	/* No file can list its own digest. */
	g_assert(json_array_size(problems) > 0);
	read_all(attached);
	if (opened != NULL)
		read_all(opened);
	assay_tree_remove(folder);
	return 0;
}

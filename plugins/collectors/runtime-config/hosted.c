#include "hosted.h"

void
hosted_read_variables(struct reader *reader, const json_t *root, const char *path,
		      const char *api_key)
{
	json_t *variables =
		reader_get(reader, ASSAY_FACT_ENVIRONMENT, root, path, ASSAY_FIELD_GROUP);
	const char *name;
	json_t *value;

	json_object_foreach (variables, name, value) {
		if (json_is_string(value) && json_string_length(value) == 0)
			continue;
		reader_cite_key(reader, variables, name);
		reader_add_variable(reader, name);
		if (g_str_equal(name, api_key))
			assay_sandbox_add(reader->sandbox, ASSAY_FACT_BYPASSES,
					  "it holds an API key, with which it can start other "
					  "sandboxes and change their rules");
	}
}

void
hosted_read_volumes(struct reader *reader, const json_t *root, const char *path, const char *name,
		    const char *target)
{
	reader_each (volume, reader,
		     reader_get(reader, ASSAY_FACT_MOUNTS, root, path, ASSAY_FIELD_GROUPS))
		reader_add_mount(reader, ASSAY_MOUNT_VOLUME, assay_json_string(volume, name),
				 assay_json_string(volume, target), false);
}

void
hosted_finish(struct reader *reader, const char *provider)
{
	assay_sandbox *sandbox = reader->sandbox;
	g_autofree char *word = g_strdup_printf(
		"This rests on what %s says of its service, and the settings can be changed "
		"through its API",
		provider);

	assay_sandbox_cite(sandbox, NULL, reader->item->line, NULL);
	assay_sandbox_set(sandbox, ASSAY_FACT_NETWORK | ASSAY_FACT_PID | ASSAY_FACT_IPC,
			  ASSAY_NAMESPACE_PRIVATE);

	/* Whatever rights the workload has are meant to count only inside the sandbox. */
	assay_sandbox_set(sandbox, ASSAY_FACT_PRIVILEGED, false);
	assay_sandbox_set(sandbox, ASSAY_FACT_USER_NAMESPACE, true);
	assay_sandbox_set_label(sandbox, ASSAY_LABEL_ENFORCER, provider);
	assay_sandbox_take_word(sandbox, ASSAY_FACTS_ALL, word);
	assay_sandbox_doubt(sandbox,
			    (FACTS_PRIVILEGES & ~ASSAY_FACT_PRIVILEGED) |
				    ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_PROCESS_LIMIT |
				    ASSAY_FACT_SECRETS | ASSAY_FACT_NEIGHBOURS |
				    ASSAY_FACT_BYPASSES,
			    "Only %s can show this; ask it for an independent audit or penetration "
			    "test that covers it",
			    provider);
}

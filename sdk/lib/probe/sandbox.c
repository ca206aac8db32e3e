#include "sandbox.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DEADLINE 300

/* Takes the agent from standard input. A folder is tried by running something there, since
 * busybox's "test -x" says yes on a noexec mount. Docker mounts /dev/shm and each --tmpfs so, but
 * not /dev. Where nothing can be run, nothing is. */
static const char receiver[] =
	"size=$1 name=$2 work=$3; shift 3; "
	"for folder in \"$work\" /tmp /var/tmp /dev/shm \"${TMPDIR:-/tmp}\" /run /dev "
	"\"${HOME:-/tmp}\" .; do file=$folder/$name; "
	"if (echo '#!/bin/sh' >\"$file\" && chmod 700 \"$file\" && \"$file\") </dev/null 2>&-; "
	"then trap 'rm -f \"$file\"; exit' HUP PIPE TERM; "
	"cat >\"$file\"; "
	"if [ $(wc -c <\"$file\") -eq $size ]; then \"$file\" \"$@\"; "
	"else echo 'the agent did not arrive whole; does the launcher pass on its input?' >&2; fi; "
	"rm -f \"$file\"; exit; fi; rm -f \"$file\" 2>&-; done; "
	"echo 'no folder is both writable and executable; choose another delivery' >&2; exit 126";

static bool
launcher_uses(const struct probe_sandbox *sandbox, const char *placeholder)
{
	assay_json_each (word, json_object_get(sandbox->settings, sandbox->option))
		if (strstr(json_string_value(word), placeholder) != NULL)
			return true;
	return false;
}

/* Takes the paths out of words such as /data, --volume=/a:/b:ro and type=bind,dst=/b. */
static void
note_paths(struct probe_sandbox *sandbox, const char *word)
{
	g_auto(GStrv) parts = g_strsplit_set(word, ":,=", -1);

	for (char **part = parts; *part; part++)
		if (**part == '/' && !strpbrk(*part, "{\n") &&
		    g_strcmp0(*part, sandbox->workspace) &&
		    !g_ptr_array_find_with_equal_func(sandbox->named_paths, *part, g_str_equal,
						      NULL))
			g_ptr_array_add(sandbox->named_paths, g_strdup(*part));
}

static void
note_host_path(struct probe_sandbox *sandbox, const char *name)
{
	char *real = name ? realpath(name, NULL) : NULL;

	if (real != NULL)
		g_ptr_array_add(sandbox->host_paths, real);
}

/* Any part of an argument may be the source of a mount. */
static void
note_host_paths(struct probe_sandbox *sandbox)
{
	assay_json_each (word, json_object_get(sandbox->settings, sandbox->option)) {
		g_auto(GStrv) parts = g_strsplit_set(json_string_value(word), ":,=", -1);

		for (char **part = parts; word_index > 0 && *part; part++)
			note_host_path(sandbox, *part);
	}
	note_host_path(sandbox, assay_json_string_at(sandbox->bundle, "/root/path"));
	assay_json_each (mount, json_object_get(sandbox->bundle, "mounts"))
		note_host_path(sandbox, assay_json_string(mount, "source"));
}

static bool
read_workspace(struct probe_sandbox *sandbox, GError **error)
{
	const char *workspace = assay_json_string(sandbox->settings, "workspace");

	if (workspace == NULL || strcmp(workspace, "{workspace}") == 0)
		return true;
	if (!g_path_is_absolute(workspace))
		return assay_fail(error,
				  "\"workspace\" is a path inside the sandbox, such as \"/work\"; "
				  "\"%s\" is not absolute",
				  workspace);

	/* A launcher that is never told of the folder can show it only at the host's path. */
	if (launcher_uses(sandbox, "{workspace}") || launcher_uses(sandbox, "{bundle}") ||
	    strcmp(sandbox->delivery, "workspace") != 0)
		sandbox->workspace = g_canonicalize_filename(workspace, "/");
	return true;
}

bool
probe_sandbox_read(struct probe_sandbox *sandbox, assay_step *step, const char *option,
		   GError **error)
{
	bool is_main = strcmp(option, "launcher") == 0;

	if (!is_main && json_array_size(json_object_get(step->settings, option)) == 0)
		return true;
	sandbox->settings = step->settings;
	sandbox->option = option;

	bool uses_bundle = launcher_uses(sandbox, "{bundle}");
	bool has_bundle = json_object_get(step->settings, "bundle") && (is_main || uses_bundle);

	sandbox->delivery = assay_json_string(step->settings, "delivery");

	/* A launcher that is never told of the workspace cannot take it to another machine. */
	if (assay_json_true(step->settings, "remote") && !uses_bundle &&
	    strcmp(sandbox->delivery, "workspace") == 0 && !launcher_uses(sandbox, "{workspace}"))
		sandbox->delivery = "stdin";
	sandbox->named_paths = g_ptr_array_new_with_free_func(g_free);
	sandbox->host_paths = g_ptr_array_new_with_free_func(free);
	if (!assay_duration_parse(assay_json_string(step->settings, "deadline"),
				  &sandbox->deadline) ||
	    sandbox->deadline < 1 || sandbox->deadline > MAX_DEADLINE)
		return assay_fail(error, "\"deadline\" must be between 1s and %ds", MAX_DEADLINE);
	if (uses_bundle != has_bundle)
		return assay_fail(error,
				  has_bundle ? "the launcher must name the copy of \"bundle\", "
					       "as {bundle}"
					     : "the launcher has {bundle}, so set \"bundle\" to "
					       "a folder with a config.json");
	if (!read_workspace(sandbox, error) ||
	    (has_bundle && !probe_bundle_read(sandbox, step, error)))
		return false;
	assay_json_each (word, json_object_get(step->settings, option))
		note_paths(sandbox, json_string_value(word));
	assay_json_each (mount, json_object_get(sandbox->bundle, "mounts"))
		note_paths(sandbox, assay_json_string_or(mount, "destination", ""));
	note_host_paths(sandbox);
	return true;
}

const char *
probe_sandbox_hint(const struct probe_sandbox *sandbox)
{
	if (sandbox->workspace == NULL && launcher_uses(sandbox, "{workspace}"))
		return "; if the sandbox shows {workspace} at another path, give that as "
		       "\"workspace\"";
	return "";
}

void
probe_sandbox_clear(struct probe_sandbox *sandbox)
{
	g_free(sandbox->workspace);
	g_free(sandbox->shared);
	json_decref(sandbox->bundle);
	g_clear_pointer(&sandbox->named_paths, g_ptr_array_unref);
	g_clear_pointer(&sandbox->host_paths, g_ptr_array_unref);
}

char *
probe_sandbox_workspace(const struct probe_sandbox *sandbox, const struct probe_places *places)
{
	if (sandbox->shared != NULL)
		return g_build_filename(sandbox->workspace,
					places->workspace + strlen(sandbox->shared), NULL);
	return g_strdup(sandbox->workspace ? sandbox->workspace : places->workspace);
}

char *
probe_sandbox_expand(const char *text, const struct probe_places *places, const char *command)
{
	const char *const values[][2] = { { "{command}", command },
					  { "{workspace}", places->workspace },
					  { "{id}", places->id },
					  { "{bundle}", places->bundle } };
	GString *result = g_string_new(NULL);

	while (*text) {
		size_t i = 0;

		while (i < G_N_ELEMENTS(values) &&
		       !(values[i][1] && g_str_has_prefix(text, values[i][0])))
			i++;
		if (i < G_N_ELEMENTS(values)) {
			g_string_append(result, values[i][1]);
			text += strlen(values[i][0]);
		} else {
			g_string_append_c(result, *text++);
		}
	}
	return g_string_free(result, FALSE);
}

void
probe_words_append(GPtrArray *to, const GPtrArray *words)
{
	for (guint i = 0; i < words->len; i++)
		g_ptr_array_add(to, g_strdup(words->pdata[i]));
}

GPtrArray *
probe_sandbox_agent_command(const struct probe_sandbox *sandbox, const struct probe_places *places,
			    const GPtrArray *plan, size_t agent_size, json_t *added)
{
	GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *workspace = probe_sandbox_workspace(sandbox, places);

	if (strcmp(sandbox->delivery, "image") == 0) {
		g_ptr_array_add(command, g_strdup(assay_json_string(sandbox->settings, "agent")));
	} else if (strcmp(sandbox->delivery, "workspace") == 0) {
		g_ptr_array_add(command, g_build_filename(workspace, AGENT_NAME, NULL));
		assay_json_append(added, "the agent, as a file in the workspace");
	} else {
		for (const char *const *word = ASSAY_LIST("sh", "-c", receiver, "sh"); *word;
		     word++)
			g_ptr_array_add(command, g_strdup(*word));
		g_ptr_array_add(command, g_strdup_printf("%zu", agent_size));
		g_ptr_array_add(command, g_strconcat(places->id, ".agent", NULL));
		g_ptr_array_add(command, g_steal_pointer(&workspace));
		assay_json_append(added,
				  "the agent on standard input, and a shell that receives it");
	}
	probe_words_append(command, plan);
	return command;
}

static char *
quote_words(const GPtrArray *words)
{
	GString *line = g_string_new(NULL);

	for (guint i = 0; i < words->len; i++) {
		g_autofree char *quoted = g_shell_quote(words->pdata[i]);

		g_string_append_printf(line, "%s%s", i ? " " : "", quoted);
	}
	return g_string_free(line, FALSE);
}

GPtrArray *
probe_sandbox_command(const struct probe_sandbox *sandbox, const char *option,
		      const struct probe_places *places, const GPtrArray *command, json_t *added)
{
	GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *quoted = command ? quote_words(command) : NULL;

	assay_json_each (word, json_object_get(sandbox->settings, option)) {
		const char *text = json_string_value(word);

		if (command != NULL && strcmp(text, "{command}") == 0)
			probe_words_append(words, command);
		else
			g_ptr_array_add(words, probe_sandbox_expand(text, places, quoted));
	}
	if (command != NULL && sandbox->bundle == NULL && !launcher_uses(sandbox, "{command}")) {
		probe_words_append(words, command);
		assay_json_append(added, "the command, at the end of the launcher");
	}
	return words;
}

#include "devcontainer-project.h"

#include "compose-resources.h"
#include "syntaxes.h"

#include <assay/text.h>

#include <stdlib.h>
#include <string.h>

#define COMPOSE_FILES_LIMIT 16
#define FOLDER_NAME ".devcontainer"
#define PATH_LIMIT 4096

/* The first that fits counts. Files that serve both Windows and Unix join HOME and USERPROFILE. */
static const char *const known_variables[][2] = {
	{ "${localEnv:HOME}${localEnv:USERPROFILE}", "~" },
	{ "${localEnv:USERPROFILE}${localEnv:HOME}", "~" },
	{ "${env:HOME}${env:USERPROFILE}", "~" },
	{ "${localEnv:HOME}", "~" },
	{ "${env:HOME}", "~" },
	{ "${localEnv:XDG_RUNTIME_DIR}", "/run/user/UID" },
	{ "${localWorkspaceFolder}", PROJECT_FOLDER },
	{ "${localWorkspaceFolderBasename}", "PROJECT" },
	{ "${containerWorkspaceFolderBasename}", "PROJECT" },
	{ "${devcontainerId}", "ID" },
};

/* folder stands for ${containerWorkspaceFolder}, unless it is NULL. */
static char *
substitute(const char *text, const char *folder)
{
	static const char container_folder[] = "${containerWorkspaceFolder}";
	GString *result = g_string_new(NULL);

	while (*text) {
		size_t i = 0;

		while (i < G_N_ELEMENTS(known_variables) &&
		       strncmp(text, known_variables[i][0], strlen(known_variables[i][0])) != 0)
			i++;
		if (i < G_N_ELEMENTS(known_variables)) {
			g_string_append(result, known_variables[i][1]);
			text += strlen(known_variables[i][0]);
		} else if (folder != NULL && result->len < PATH_LIMIT &&
			   strncmp(text, container_folder, strlen(container_folder)) == 0) {
			g_string_append(result, folder);
			text += strlen(container_folder);
		} else {
			g_string_append_c(result, *text++);
		}
	}
	return g_string_free(result, FALSE);
}

char *
devcontainer_resolve(const json_t *file, const char *text)
{
	const char *written = assay_json_string_or(file, "workspaceFolder", "/workspaces/PROJECT");
	g_autofree char *folder = strchr(text, '$') && strnlen(written, PATH_LIMIT) < PATH_LIMIT
					  ? substitute(written, NULL)
					  : NULL;

	return substitute(text, folder);
}

void
devcontainer_add_host_variables(struct reader *reader, const json_t *value)
{
	const char *key;
	json_t *member;

	json_object_foreach ((json_t *)value, key, member)
		devcontainer_add_host_variables(reader, member);
	assay_json_each (item, value)
		devcontainer_add_host_variables(reader, item);
	for (const char *at = json_string_value(value); at && (at = strchr(at, '$')); at++) {
		if (strncmp(at, "${localEnv:", 11) != 0 && strncmp(at, "${env:", 6) != 0)
			continue;
		at = strchr(at, ':');

		g_autofree char *name = g_strndup(at + 1, strcspn(at + 1, ":}"));

		reader_add_variable(reader, name);
	}
}

/* The project is the folder that holds .devcontainer, in which the file may lie one level down.
 * For any other file it is the file's own folder. Neither path has a link. */
static char *
project_of(const char *folder)
{
	g_autofree char *parent = g_path_get_dirname(folder);

	if (g_str_has_suffix(folder, "/" FOLDER_NAME))
		return g_steal_pointer(&parent);
	return g_str_has_suffix(parent, "/" FOLDER_NAME) ? g_path_get_dirname(parent)
							 : g_strdup(folder);
}

/* What follows the folder in a path within it, or NULL. */
static const char *
within(const char *path, const char *folder)
{
	size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);

	return strncmp(path, folder, length) == 0 && strchr("/", path[length]) ? path + length
									       : NULL;
}

/* Compose takes every relative path from the folder of its first file, which *base is set to. */
static bool
add_compose_file(struct reader *reader, compose_layers *layers, const char *name, char **base,
		 GError **error)
{
	g_autofree char *given = g_path_get_dirname(reader->item->input->path);
	g_autofree char *folder = realpath(given, NULL);
	g_autofree char *project = project_of(folder ? folder : "/");
	g_autofree char *plain = g_canonicalize_filename(name, folder ? folder : "/");
	bool inside = folder && *name != '/' && !strchr(name, '$') && within(plain, project);
	g_autofree char *path = g_build_filename(given, name, NULL);
	g_autofree char *real = inside ? realpath(path, NULL) : NULL;

	if (inside && real == NULL)
		return assay_fail(error,
				  "\"dockerComposeFile\" names %s, which is not there; supply the "
				  "project's whole folder",
				  path);
	if (!inside || within(real, project) == NULL)
		return assay_fail(
			error, "\"dockerComposeFile\" has a variable, or leads outside the "
			       "project, so it is not followed; supply \"docker inspect\" of the "
			       "running container instead");

	/* The CLI takes ".." away before it follows a link. */
	g_autofree char *meant = realpath(plain, NULL);

	if (g_strcmp0(real, meant) != 0)
		return assay_fail(error, "\"dockerComposeFile\" has \"..\" after a link; write the "
					 "path without it");
	if (*base == NULL)
		*base = g_path_get_dirname(within(plain, project));

	g_autoptr(assay_input) input =
		assay_input_read(reader->survey->step, path, SETTINGS_SIZE_LIMIT);

	if (input == NULL)
		return assay_fail(error, "a file of \"dockerComposeFile\" cannot be read");
	return compose_layers_add_file(layers, input, *base, error);
}

json_t *
devcontainer_compose(struct reader *reader, compose_layers *layers, const json_t *file,
		     GError **error)
{
	json_t *written = json_object_get(file, "dockerComposeFile");
	json_auto_t *names =
		json_is_array(written) ? json_incref(written) : json_pack("[O]", written);
	g_autofree char *base = NULL;
	bool mistyped = false;

	if (assay_field_get(names, "", ASSAY_FIELD_TEXTS, &mistyped) == NULL ||
	    json_array_size(names) == 0 || json_array_size(names) > COMPOSE_FILES_LIMIT) {
		assay_fail(error, "\"dockerComposeFile\" must name from 1 to %d files",
			   COMPOSE_FILES_LIMIT);
		return NULL;
	}
	reader_cite(reader, file, "dockerComposeFile");
	assay_json_each (name, names)
		if (!add_compose_file(reader, layers, json_string_value(name), &base, error))
			return NULL;

	json_t *services = json_object_get(compose_layers_root(layers), "services");
	json_t *service = json_object_get(services, assay_json_string(file, "service"));

	if (!json_is_object(service)) {
		assay_fail(error, "\"service\" must name a service of its Compose files");
		return NULL;
	}
	return service;
}

/* Whether .devcontainer is mounted again over itself, read-only, in a mount of the project. */
static bool
guards_definition(const assay_sandbox *sandbox, const struct assay_item *project)
{
	const struct assay_item *guard =
		assay_sandbox_find(sandbox, ASSAY_FACT_MOUNTS, "./" FOLDER_NAME);
	g_autofree char *target = g_build_filename(project->target ?: "", FOLDER_NAME, NULL);

	return strcmp(project->name, ".") == 0 && guard != NULL && guard->read_only &&
	       g_strcmp0(guard->target, target) == 0;
}

void
devcontainer_read_workspace(struct reader *reader, const json_t *file)
{
	const unsigned fact = ASSAY_FACT_BYPASSES;
	assay_sandbox *sandbox = reader->sandbox;
	const char *recipe = assay_json_string_at(file, "/build/dockerfile");
	bool all_in_folder = !g_str_has_suffix(reader->item->input->path, FOLDER_NAME ".json") &&
			     !json_object_get(file, "dockerComposeFile") &&
			     !strstr(assay_json_string_or(file, "dockerFile", recipe ?: ""), "..");
	const struct assay_item *mount;

	for (size_t i = 0; (mount = assay_sandbox_item(sandbox, ASSAY_FACT_MOUNTS, i)); i++) {
		bool project = compose_holds_project(mount->name);

		if (mount->kind != ASSAY_MOUNT_BIND)
			continue;
		if (strcmp(mount->name, ".") == 0)
			assay_sandbox_set_label(sandbox, ASSAY_LABEL_WORKSPACE, mount->target);
		if (mount->read_only)
			continue;
		assay_sandbox_cite(sandbox, mount->place.file, mount->place.line,
				   mount->place.field);
		if (project ? !guards_definition(sandbox, mount)
			    : strcmp(mount->name, "./" FOLDER_NAME) == 0)
			assay_sandbox_add(sandbox, fact,
					  "it can edit its own devcontainer.json, which applies at "
					  "the next start");
		else if (!project || !all_in_folder)
			assay_sandbox_doubt(sandbox, fact,
					    "It can write to %.200s on the host, which may hold "
					    "part of its own definition",
					    project ? "the project" : mount->name);
		else
			assay_sandbox_caveat(
				sandbox, fact,
				"It can still write Git hooks and scripts that someone "
				"later runs on the host");
	}

	const char *doubt = assay_sandbox_doubt_of(sandbox, ASSAY_FACT_MOUNTS)
				    ?: assay_sandbox_doubt_of(sandbox, ASSAY_FACT_PRIVILEGED);

	if (doubt != NULL)
		assay_sandbox_doubt(sandbox, fact, "%s", doubt);
	if (json_object_get(file, "workspaceMount") == NULL &&
	    json_object_get(file, "dockerComposeFile") == NULL)
		assay_sandbox_caveat(sandbox, ASSAY_FACT_MOUNTS,
				     "By default the workspace is the whole Git repository that "
				     "holds the project");
}

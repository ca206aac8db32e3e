/* The image on which the agent ran, where a launch shows it. */
#include "launch.h"

#include <string.h>

#define DIGEST_LENGTH (sizeof "sha256:" - 1 + 64)

/* The digest at the end of "sha256:HEX" or "NAME@sha256:HEX", or NULL. For g_free. */
static char *
digest_of(const char *reference)
{
	const char *at = strrchr(reference, '@');
	const char *digest = at ? at + 1 : reference;

	return g_str_has_prefix(digest, "sha256:") && strlen(digest) == DIGEST_LENGTH
		       ? assay_digest_normal(digest)
		       : NULL;
}

/* A launcher that learns the digest from its engine reports it on standard error. */
static char *
reported_digest(const struct probe_launch *launch)
{
	g_autofree char *start = g_strconcat(WIRE_IMAGE " ", launch->places.id, " ", NULL);
	g_auto(GStrv) lines = g_strsplit(launch->child.err->str, "\n", -1);

	for (char **line = lines; *line; line++)
		if (g_str_has_prefix(*line, start))
			return digest_of(g_strchomp(*line + strlen(start)));
	return NULL;
}

/* In "ENGINE ... run ... IMAGE {command}", the engine runs that digest or nothing. */
static char *
requested_digest(const json_t *launcher)
{
	g_autofree const char **words = assay_json_strings(launcher);
	guint count = g_strv_length((char **)words);
	g_autofree char *engine = g_path_get_basename(count ? words[0] : "");

	if (!g_strv_contains(ASSAY_LIST("docker", "podman", "nerdctl"), engine) ||
	    !g_strv_contains(words, "run"))
		return NULL;
	count -= strcmp(words[count - 1], "{command}") == 0;

	/* Any earlier word that could be an image would make this one an argument of its command.
	 */
	for (guint i = 0; i + 1 < count; i++)
		if (strstr(words[i], "sha256:") != NULL || strstr(words[i], "{command}") != NULL)
			return NULL;
	return strchr(words[count - 1], '=') ? NULL : digest_of(words[count - 1]);
}

void
probe_launch_note_image(const struct probe_launch *launch, json_t *record)
{
	assay_probe *probe = launch->probe;

	if (!launch->transcript.heard)
		return;

	g_autofree char *digest =
		reported_digest(launch)
			?: requested_digest(json_object_get(probe->step->settings, "launcher"));

	assay_json_set(record, "image", digest);
	probe->image_unshown |= digest == NULL;
	if (digest != NULL)
		assay_json_append_once(probe->images, digest);
}

void
probe_add_scope(const assay_probe *probe, json_t *observation)
{
	assay_json_copy(observation, probe->step->settings, "workloads");
	if (!probe->image_unshown && json_array_size(probe->images) > 0)
		json_object_set(observation, "images", probe->images);
}

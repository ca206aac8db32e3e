/* The two files that describe the system itself: os-release and passwd. */
#include "reader.h"

static bool
matches_os_release(const char *path)
{
	/* Some systems link to a file such as os-release-container. */
	return strncmp(path_name(path), "os-release", strlen("os-release")) == 0;
}

static bool
parse_os_release(const struct content *content, GString *facts, GError **error)
{
	char *cursor = content->bytes;

	for (char *line; (line = text_next_line(&cursor)) != NULL;) {
		char *value = strchr(line, '=');

		if (value == NULL)
			continue;
		*value++ = '\0';
		if (g_strv_contains(ASSAY_LIST("ID", "ID_LIKE", "VERSION_ID"), line))
			facts_note(facts, FACT_SETTING, line,
				   g_strstrip(g_strdelimit(value, "\"'", ' ')));
	}
	return true;
}

static bool
matches_passwd(const char *path)
{
	return path_ends(path, "/etc/passwd");
}

/* Only the name and the number are kept: the field between them can be a password's hash. */
static bool
parse_passwd(const struct content *content, GString *facts, GError **error)
{
	char *cursor = content->bytes;

	for (char *line; (line = text_next_line(&cursor)) != NULL;) {
		g_auto(GStrv) fields = g_strsplit(g_strstrip(line), ":", 4);

		if (g_strv_length(fields) >= 3)
			facts_note(facts, FACT_SETTING, fields[0], fields[2]);
	}
	return true;
}

const struct reader os_release_reader = { matches_os_release, parse_os_release, 1,
					  .is_setting = true };
const struct reader passwd_reader = { matches_passwd, parse_passwd, 16, .is_setting = true };

/* JSON as editors' settings have it, with comments and trailing commas. */
#include <assay/yaml.h>

#include <string.h>

static char *
string_end(char *at)
{
	for (at++; *at != '\0' && *at != '"' && *at != '\n'; at++)
		at += at[0] == '\\' && at[1] != '\0';
	return at + (*at == '"');
}

/* NULL if the comment never ends. */
static char *
comment_end(char *at)
{
	if (at[1] == '/')
		return strchrnul(at, '\n');

	char *end = strstr(at + 2, "*/");

	return end ? end + 2 : NULL;
}

bool
assay_json_blank_comments(char *text)
{
	char *comma = NULL; /* one that follows a value, with only space after it so far */
	char last = '[';
	bool changed = false;

	for (char *at = text; *at != '\0';) {
		if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
			const char *end = comment_end(at);

			if (end == NULL)
				break;
			for (changed = true; at < end; at++)
				*at = *at == '\n' ? '\n' : ' ';
			continue;
		}
		if (!g_ascii_isspace(*at)) {
			if (comma != NULL && (*at == '}' || *at == ']')) {
				*comma = ' ';
				changed = true;
			}
			comma = *at == ',' && strchr("[{,:", last) == NULL ? at : NULL;
			last = *at;
		}
		at = *at == '"' ? string_end(at) : at + 1;
	}
	return changed;
}

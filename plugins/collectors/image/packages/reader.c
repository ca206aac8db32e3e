#include "reader.h"

const struct reader program_reader = { 0 };

/* A system's packages come first, since they install those of the languages. */
static const struct reader *const readers[] = {
	NULL,		&dpkg_reader,	     &dpkg_list_reader,	 &dpkg_diversions_reader,
	&apk_reader,	&rpm_reader,	     &rpm_log_reader,	 &conda_reader,
	&python_reader, &python_list_reader, &gem_reader,	 &npm_reader,
	&java_reader,	&program_reader,     &os_release_reader, &passwd_reader,
};

const struct reader *
reader_at(unsigned number)
{
	return readers[number];
}

unsigned
reader_number(const struct reader *reader)
{
	unsigned number = 0;

	while (readers[number] != reader)
		number++;
	return number;
}

unsigned
reader_for_path(const char *path)
{
	for (unsigned number = 1; number < G_N_ELEMENTS(readers); number++)
		if (readers[number]->matches != NULL && readers[number]->matches(path))
			return number;
	return 0;
}

unsigned
reader_foreseeing(const char *path, const char *head, size_t length)
{
	for (unsigned number = 1; number < G_N_ELEMENTS(readers); number++)
		if (readers[number]->foresees && readers[number]->foresees(path, head, length))
			return number;
	return 0;
}

const char *
path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool
path_folder_ends(const char *path, const char *suffix)
{
	size_t folder = (size_t)(path_name(path) - path), length = strlen(suffix);

	return folder > length && memcmp(path + folder - 1 - length, suffix, length) == 0;
}

char *
text_next_line(char **cursor)
{
	char *line = *cursor, *end = strchrnul(line, '\n');

	if (*line == '\0')
		return NULL;
	*cursor = *end ? end + 1 : end;
	if (end > line && end[-1] == '\r')
		end--;
	*end = '\0';
	return line;
}

char *
content_text(const struct content *content, GError **error)
{
	if (strlen(content->bytes) != content->length) {
		assay_fail(error, "it is not text");
		return NULL;
	}
	return content->bytes + (strncmp(content->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}

json_t *
content_json(const struct content *content, GError **error)
{
	const char *text = content_text(content, error);

	if (text == NULL)
		return NULL;

	g_autofree char *valid = g_utf8_make_valid(text, -1);
	json_error_t problem;
	json_auto_t *value = json_loads(valid, JSON_DECODE_INT_AS_REAL, &problem);

	if (json_is_object(value))
		return json_incref(value);
	/* Jansson's own message would quote the file. */
	assay_fail(error, "it is not a JSON object (line %d)", value ? 1 : MAX(problem.line, 1));
	return NULL;
}

size_t
text_next_stanza(char **cursor, const char *const *names, const char **values)
{
	size_t lines = 0;

	for (size_t i = 0; names[i] != NULL; i++)
		values[i] = NULL;
	*cursor += strspn(*cursor, "\r\n");
	for (char *line; (line = text_next_line(cursor)) != NULL && *line != '\0'; lines++) {
		char *colon = strchr(line, ':');

		if (colon == NULL)
			continue;
		*colon = '\0';

		const char *value = g_strstrip(colon + 1);

		for (size_t i = 0; names[i] != NULL; i++)
			if (!values[i] && *value && g_ascii_strcasecmp(line, names[i]) == 0)
				values[i] = value;
	}
	return lines;
}

guint64
bytes_number(const void *bytes, size_t width, bool big_endian)
{
	guint64 number = 0;

	for (size_t i = 0; i < width; i++)
		number = number << 8 | ((const guint8 *)bytes)[big_endian ? i : width - 1 - i];
	return number;
}

#include "options.h"

#include <string.h>

bool
listed(const char *names, const char *word)
{
	size_t length = word ? strlen(word) : 0;

	if (names == NULL || length == 0 || strchr(word, ' '))
		return false;
	for (const char *at = names; (at = strstr(at, word)); at++)
		if ((at == names || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
			return true;
	return false;
}

/* Takes name. Returns how many further arguments were used. */
static int
add_option(options *line, char *name, const char *attached, const char *next, const char *valued)
{
	bool apart = attached == NULL && next != NULL && listed(valued, name);

	g_ptr_array_add(line->names, name);
	g_ptr_array_add(line->values, g_strdup(apart ? next : attached));
	return apart;
}

/* Such as -fsSLo FILE, or -qO-. */
static int
add_cluster(options *line, const char *letters, const char *next, const char *valued)
{
	for (; *letters != '\0'; letters++) {
		char *name = g_strdup_printf("-%c", *letters);

		if (listed(valued, name))
			return add_option(line, name, letters[1] ? letters + 1 : NULL, next,
					  valued);
		add_option(line, name, NULL, NULL, valued);
	}
	return 0;
}

options *
options_parse(char *const *arguments, const char *valued)
{
	options *line = g_new(options, 1);
	bool ended = false;

	line->names = g_ptr_array_new_with_free_func(g_free);
	line->values = g_ptr_array_new_with_free_func(g_free);
	line->operands = g_ptr_array_new_with_free_func(g_free);
	for (char *const *at = arguments; *at != NULL; at++) {
		const char *word = *at;
		size_t length = strcspn(word, "=");
		g_autofree char *name = g_strndup(word, length);

		if (ended || *word != '-' || word[1] == '\0')
			g_ptr_array_add(line->operands, g_strdup(word));
		else if (g_str_equal(word, "--"))
			ended = true;
		else if (word[1] == '-' || listed(valued, name))
			at += add_option(line, g_steal_pointer(&name),
					 word[length] ? word + length + 1 : NULL, at[1], valued);
		else
			at += add_cluster(line, word + 1, at[1], valued);
	}
	return line;
}

void
options_free(options *line)
{
	g_ptr_array_unref(line->names);
	g_ptr_array_unref(line->values);
	g_ptr_array_unref(line->operands);
	g_free(line);
}

bool
options_has(const options *line, const char *names)
{
	for (guint i = line->names->len; i-- > 0;)
		if (listed(names, line->names->pdata[i]))
			return g_strcmp0(line->values->pdata[i], "false") != 0;
	return false;
}

const char *
options_value(const options *line, const char *names)
{
	for (guint i = line->names->len; i-- > 0;)
		if (listed(names, line->names->pdata[i]))
			return line->values->pdata[i];
	return NULL;
}

const char *
options_operand(const options *line, guint index)
{
	return index < line->operands->len ? line->operands->pdata[index] : NULL;
}

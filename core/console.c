#include "console.h"

#include <assay/text.h>

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define DEFAULT_COLUMNS 100

static bool status_shown;

static bool
is_terminal(int fd)
{
	return isatty(fd) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool
takes_colour(int fd)
{
	const char *no_colour = g_getenv("NO_COLOR");

	return is_terminal(fd) && (no_colour == NULL || *no_colour == '\0');
}

static int
columns_of(int fd)
{
	struct winsize size;

	return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : DEFAULT_COLUMNS;
}

void
console_status(const char *text)
{
	if (status_shown)
		fputs("\r\033[K", stderr);
	status_shown = text != NULL && is_terminal(STDERR_FILENO);
	if (!status_shown)
		return;

	g_autofree char *shown = assay_text_printable(text, false);
	g_autofree char *fitting = g_utf8_substring(
		shown, 0, MIN(g_utf8_strlen(shown, -1), columns_of(STDERR_FILENO) - 1));

	fputs(fitting, stderr);
}

static void G_GNUC_PRINTF(4, 0) say(FILE *stream, const char *label, const char *colour,
				    const char *format, va_list arguments)
{
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	g_autofree char *shown = assay_text_printable(message, stream == stderr);

	console_status(NULL);
	if (label != NULL && takes_colour(STDERR_FILENO))
		fprintf(stream, "assay: \033[%sm%s:\033[0m ", colour, label);
	else if (label != NULL)
		fprintf(stream, "assay: %s: ", label);
	fprintf(stream, "%s\n", shown);
}

#define DEFINE_SPEAKER(name, stream, label, colour)                                                \
	void name(const char *format, ...)                                                         \
	{                                                                                          \
		va_list arguments;                                                                 \
                                                                                                   \
		va_start(arguments, format);                                                       \
		say(stream, label, colour, format, arguments);                                     \
		va_end(arguments);                                                                 \
	}

DEFINE_SPEAKER(console_error, stderr, "error", "1;31")
DEFINE_SPEAKER(console_warning, stderr, "warning", "1;33")
DEFINE_SPEAKER(console_note, stderr, NULL, NULL)
DEFINE_SPEAKER(console_print, stdout, NULL, NULL)

json_t *
console_describe(void)
{
	return json_pack("{s:b,s:o*}", "colour", takes_colour(STDOUT_FILENO), "columns",
			 isatty(STDOUT_FILENO) ? json_integer(columns_of(STDOUT_FILENO)) : NULL);
}

#include "screen.h"

#include <string.h>

static const struct {
	const char *style;
	const char *code;
} styles[] = {
	{ "bad", "1;31" },  { "doubt", "1;33" }, { "missing", "1;35" }, { "outside", "1;34" },
	{ "stated", "36" }, { "good", "32" },	 { "strong", "1" },	{ "faint", "2" },
};

static const char *
code_of(const struct screen *screen, const char *style)
{
	for (size_t i = 0; screen->colour && i < G_N_ELEMENTS(styles); i++)
		if (g_strcmp0(style, styles[i].style) == 0)
			return styles[i].code;
	return NULL;
}

static int
width_of(const char *word, size_t length)
{
	int width = 0;

	for (const char *at = word; at < word + length; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		width += c < 0x80 ? 1 : g_unichar_iswide(c) ? 2 : !g_unichar_iszerowidth(c);
	}
	return width;
}

void
screen_begin(struct screen *screen, int first, int later)
{
	g_string_append_printf(screen->text, "%*s", first, "");
	screen->column = first;
	screen->indent = later;
}

static void
make_room(struct screen *screen, int width)
{
	const GString *text = screen->text;

	if (text->len == 0 || strchr(" \n", text->str[text->len - 1]) != NULL)
		return;
	if (screen->wraps && screen->column + 1 + width > screen->width &&
	    screen->column > screen->indent) {
		screen_end(screen);
		screen_begin(screen, screen->indent, screen->indent);
	} else {
		g_string_append_c(screen->text, ' ');
		screen->column++;
	}
}

void
screen_words(struct screen *screen, const char *style, const char *words)
{
	const char *code = code_of(screen, style);
	bool started = false;

	while (*(words += strspn(words, " ")) != '\0') {
		size_t length = strcspn(words, " ");
		int width = width_of(words, length);

		make_room(screen, width);
		if (code != NULL && !started)
			g_string_append_printf(screen->text, "\033[%sm", code);
		started = true;
		g_string_append_len(screen->text, words, (gssize)length);
		screen->column += width;
		words += length;
	}
	if (code != NULL && started)
		g_string_append(screen->text, "\033[0m");
}

void
screen_end(struct screen *screen)
{
	g_string_append_c(screen->text, '\n');
}

void
screen_paragraph(struct screen *screen, int indent, const char *style, const char *words)
{
	screen_begin(screen, indent, indent);
	screen_words(screen, style, words);
	screen_end(screen);
}

#include "history.h"

#include <string.h>

#define STEP_SHOWN 120

/* How builders write a step:
 *   BuildKit          RUN |1 A=b /bin/sh -c COMMAND # buildkit     COPY app /opt/app # buildkit
 *   buildah, Docker   |1 A=b /bin/sh -c COMMAND                    /bin/sh -c #(nop) COPY dir:HASH
 * in /opt/app
 */
struct entry {
	char **words;
	char **rest;	     /* the words after the keyword and any build arguments */
	const char *keyword; /* NULL for a step that only sets something in the config */
	bool recognised;
	bool makes_folder;
};

static const char *const builders[] = { "RUN", "COPY", "ADD", NULL };
static const char *const setters[] = { "ARG",	      "CMD",   "ENTRYPOINT", "ENV",	"EXPOSE",
				       "HEALTHCHECK", "LABEL", "MAINTAINER", "ONBUILD", "SHELL",
				       "STOPSIGNAL",  "USER",  "VOLUME",     "WORKDIR", NULL };

static char **
split(const char *text)
{
	char **words = g_strsplit_set(text, " \t\n", -1);
	char **kept = words;

	for (char **word = words; *word; word++)
		if (**word != '\0')
			*kept++ = *word;
		else
			g_free(*word);
	*kept = NULL;
	return words;
}

/* What follows "SHELL [OPTION...] -c", or NULL if the words do not start so. */
static char **
after_shell(char **words)
{
	for (char **word = words; *word && !strpbrk(*word, ";&|<>`$"); word++)
		if (word > words && **word == '-' && (*word)[1] != '-' &&
		    g_str_has_suffix(*word, "c"))
			return word + 1;
	return NULL;
}

static char **
after_arguments(char **words)
{
	if (*words == NULL || **words != '|')
		return words;
	for (guint64 left = g_ascii_strtoull(*words++ + 1, NULL, 10);
	     left > 0 && *words && strchr(*words, '='); left--)
		words++;
	return words;
}

static struct entry
entry_parse(const char *created_by)
{
	g_autofree char *text = g_strchomp(g_strdup(created_by));

	if (g_str_has_suffix(text, "# buildkit"))
		text[strlen(text) - strlen("# buildkit")] = '\0';

	struct entry entry = { .words = split(text), .keyword = "RUN" };
	char **command = after_shell(after_arguments(entry.words));
	char **start = command && g_strcmp0(*command, "#(nop)") == 0 ? command + 1 : entry.words;
	bool builds = *start && g_strv_contains(builders, *start);
	bool sets = *start && g_strv_contains(setters, *start);

	if (builds || sets)
		entry.keyword = builds ? *start : NULL;
	entry.recognised = builds || sets || command != NULL;
	entry.makes_folder = g_strcmp0(*start, "WORKDIR") == 0;
	entry.rest = after_arguments(start + (builds || sets));
	while (*entry.rest && g_str_has_prefix(*entry.rest, "--"))
		entry.rest++;
	return entry;
}

/* The step much as a recipe would have it, in quotes; a new string. */
static json_t *
entry_describe(const struct entry *entry)
{
	char **command = strcmp(entry->keyword, "RUN") == 0 ? after_shell(entry->rest) : NULL;
	g_autofree char *text = g_strjoinv(" ", command ? command : entry->rest);
	bool cut = g_utf8_strlen(text, -1) > STEP_SHOWN;

	if (cut)
		*g_utf8_offset_to_pointer(text, STEP_SHOWN) = '\0';
	return entry->recognised
		       ? assay_json_format("\"%s %s%s\"", entry->keyword, text, cut ? "..." : "")
		       : assay_json_format("a layer made by \"%s%s\"", text, cut ? "..." : "");
}

static bool
is_text(const char *text, char **recorded)
{
	g_auto(GStrv) written = split(text);

	return recorded &&
	       g_strv_equal((const char *const *)written, (const char *const *)recorded);
}

/* BuildKit records a here-document's body alone, or after the command and before its end mark. */
static bool
is_with_heredocs(const json_t *instruction, char **recorded)
{
	const json_t *bodies = json_object_get(instruction, "heredocs");
	const char *text = assay_json_string_or(instruction, "text", "");
	g_autoptr(GString) whole = g_string_new(text);
	const char *mark = text;

	assay_json_each (body, bodies) {
		if ((mark = strstr(mark, "<<")) == NULL || !json_is_string(body))
			return false;
		mark += strspn(mark, "<-\"' ");
		g_string_append_printf(whole, "\n%s\n%.*s", json_string_value(body),
				       (int)strcspn(mark, "\"' \t;&|<>"), mark);
	}
	return bodies && (is_text(whole->str, recorded) ||
			  (json_array_size(bodies) == 1 &&
			   is_text(json_string_value(json_array_get(bodies, 0)), recorded)));
}

static bool
is_destination(const json_t *instruction, char **recorded)
{
	g_auto(GStrv) written = split(assay_json_string_or(instruction, "destination", ""));
	guint count = g_strv_length(written);
	guint length = g_strv_length(recorded);

	if (count == 0 || length == 0)
		return false;

	g_autofree char *one = g_canonicalize_filename(written[count - 1], "/");
	g_autofree char *other = g_canonicalize_filename(recorded[length - 1], "/");

	return strcmp(one, other) == 0;
}

static bool
entry_is(const struct entry *entry, const json_t *instruction)
{
	const char *text = assay_json_string_or(instruction, "text", "");

	if (!assay_json_is(instruction, "keyword", entry->keyword))
		return false;
	if (strcmp(entry->keyword, "RUN") != 0)
		return is_destination(instruction, entry->rest);
	return is_text(text, entry->rest) || is_text(text, after_shell(entry->rest)) ||
	       is_with_heredocs(instruction, after_shell(entry->rest));
}

static char *
without_tags(const char *text)
{
	g_autoptr(GRegex) tag = g_regex_new("\\[withheld\\K-[0-9a-f]+", G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(tag, text, -1, 0, "", 0, NULL);
}

/* The credentials may differ, or have been withheld by two users, whose tags never agree. */
static bool
differs_only_in_credentials(const char *created_by, const json_t *instruction)
{
	if (strstr(created_by, "[withheld") == NULL)
		return false;

	g_autofree char *recorded = without_tags(created_by);
	g_autofree char *dumped = assay_json_dump(instruction, 0);
	g_autofree char *written = without_tags(dumped);
	json_auto_t *untagged = json_loads(written, 0, NULL);
	struct entry entry = entry_parse(recorded);
	bool same = entry_is(&entry, untagged);

	g_strfreev(entry.words);
	return same;
}

static json_t *
instructions_of(const json_t *recipe, const json_t *stages, const char *const *keywords)
{
	json_t *instructions = json_array();

	assay_json_each (stage, stages) {
		if (g_strcmp0(field(stage, "recipe"), assay_record_id(recipe)) != 0 ||
		    !assay_json_true(assay_record_data(stage), "in_image"))
			continue;
		assay_json_each (instruction, assay_json_at(stage, "/data/instructions"))
			if (g_strv_contains(keywords,
					    assay_json_string_or(instruction, "keyword", "")))
				json_array_append(instructions, instruction);
	}
	return instructions;
}

/* The two lists, walked together from their ends. */
struct walk {
	const json_t *instructions;
	size_t left;	/* instructions not yet found */
	size_t layers;	/* made by the entries that were walked */
	gint64 spare;	/* steps found without a layer, less layers on steps that only set something
			 */
	size_t folders; /* the recipe's WORKDIR steps, each of which may account for a layer */
	size_t recognised; /* entries in a form that a builder of recipes writes */
	json_t *extra;	   /* steps that the recipe lacks */
	bool doubted;	   /* a step is the recipe's only if what was withheld is the same */
};

static void
take_entry(struct walk *walk, const json_t *recorded)
{
	const char *created_by = assay_json_string_or(recorded, "created_by", "");
	struct entry entry = entry_parse(created_by);
	bool layer = json_object_get(recorded, "layer") != NULL;
	const json_t *next = json_array_get(walk->instructions, walk->left - 1);
	bool same = entry.keyword && next && entry_is(&entry, next);

	walk->layers += layer;
	if (same || (entry.keyword && next && differs_only_in_credentials(created_by, next))) {
		walk->doubted |= !same;
		walk->left--;
		walk->spare += !layer;
		entry.recognised = true;
	} else if (entry.keyword && (layer || entry.recognised)) {
		json_array_insert_new(walk->extra, 0, entry_describe(&entry));
	}

	/* Without its layer cache, buildah puts all the steps' files on the last instruction. */
	if (entry.makes_folder && layer && walk->folders > 0)
		walk->folders--;
	else if (entry.keyword == NULL)
		walk->spare -= layer;
	walk->recognised += entry.recognised;
	g_strfreev(entry.words);
}

/* The place of the first entry above those of a base with so many layers. */
static size_t
first_above(const json_t *history, size_t layers)
{
	size_t first = 0;
	gint64 layer;

	assay_json_each (entry, history)
		if (assay_json_integer(entry, "layer", &layer) && (size_t)layer < layers)
			first = entry_index + 1;
	return first;
}

void
history_judge(const json_t *recipe, const json_t *stages, const struct image *image,
	      const struct image *base, struct answer *answer)
{
	const json_t *history = json_object_get(image->data, "history");
	const char *path = field_or(recipe, "path", "the recipe");
	size_t layers = json_array_size(json_object_get(image->data, "diff_ids"));
	size_t lower = base ? json_array_size(json_object_get(base->data, "diff_ids")) : 0;
	bool bounded = base != NULL || g_strcmp0(field(recipe, "base"), "scratch") == 0;
	size_t first = first_above(history, lower);
	json_auto_t *instructions = instructions_of(recipe, stages, builders);
	json_auto_t *folders = instructions_of(recipe, stages, ASSAY_LIST("WORKDIR"));
	json_auto_t *extra = json_array();
	struct walk walk = { instructions, json_array_size(instructions),
			     .folders = json_array_size(folders), .extra = extra };

	/* A base may end with steps that changed no file, such as a RUN that only checks. */
	size_t own = base ? MAX(first, json_array_size(json_object_get(base->data, "history"))) : 0;

	for (size_t i = json_array_size(history); i > first; i--) {
		const json_t *entry = json_array_get(history, i - 1);

		if (walk.left == 0 && (!bounded || (i <= own && !json_object_get(entry, "layer"))))
			continue;
		take_entry(&walk, entry);
	}

	const json_t *lost = json_array_get(instructions, walk.left - 1);
	g_autofree char *extras = assay_json_some(extra);
	gint64 line = 0;

	assay_json_integer(lost, "line", &line);
	if (walk.recognised == 0 && (lost != NULL || json_array_size(extra) > 0))
		answer_set(answer, UNSEEN, "The image records no build steps to compare with %s",
			   path);
	else if (lost != NULL)
		answer_set(answer, BROKEN, "The image's history lacks the %s on line %d of %s",
			   assay_json_string(lost, "keyword"), (int)line, path);
	else if (json_array_size(extra) > 0)
		answer_set(answer, BROKEN, "The image's history has steps that %s lacks: %s", path,
			   extras);
	else if (walk.doubted)
		answer_set(answer, UNPROVED,
			   "The image's history has the steps of %s, but the credentials in them "
			   "could not be compared",
			   path);
	else if (!bounded)
		answer_set(answer, UNPROVED,
			   "The image's history ends with the steps of %s; the earlier layers are "
			   "not shown to be its base image",
			   path);
	else if (walk.layers + lower != layers || walk.spare < 0)
		answer_set(answer, UNPROVED, "The image's history does not account for its layers");
	else
		answer_set(
			answer, PROVED,
			"The image's history has the RUN, COPY and ADD steps of %s and no others",
			path);
}

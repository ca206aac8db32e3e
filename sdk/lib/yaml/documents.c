#include <lib/yaml/syntax.h>

#include <assay/text.h>

#include <string.h>

#define FAULTS_SHOWN 5

/* Takes the message. */
static bool
note_fault(struct reading *reading, char *message)
{
	if (++reading->faults <= FAULTS_SHOWN)
		g_string_append_printf(reading->messages, "%s%s",
				       reading->faults > 1 ? ". Also " : "", message);
	reading->stopped |= reading->faults >= ASSAY_DOCUMENTS_FAULT_LIMIT;
	g_free(message);
	return false;
}

bool
reading_visit(struct reading *reading, struct assay_document *document)
{
	g_autoptr(GError) error = NULL;

	reading->visited++;
	document->name = reading->name;
	if (reading->visit(document, reading->state, &error))
		return true;
	reading->stopped = true;
	return note_fault(reading, g_strdup(error->message));
}

bool
reading_fail(struct reading *reading, int line, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *problem = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return note_fault(reading, g_strdup_printf("%s:%d: %s", reading->name, line, problem));
}

bool
reading_too_large(struct reading *reading, int line)
{
	return reading_fail(reading, line,
			    "this document is over the limit of %zu MiB or %d values; split it",
			    ASSAY_DOCUMENTS_SIZE_LIMIT / ASSAY_MIB, ASSAY_DOCUMENTS_VALUE_LIMIT);
}

bool
reading_too_deep(struct reading *reading, int line)
{
	return reading_fail(reading, line, "nesting is over the limit of %d levels",
			    ASSAY_DOCUMENTS_DEPTH_LIMIT);
}

/* JSON is nearly a subset of YAML, but libyaml refuses some of it and accepts its usual faults. */
static bool
looks_like_json(const char *text)
{
	const char *start = text + strspn(text, " \t\n");
	char first = start[strspn(start, "[{ \t\n")];

	if (*start != '{' && *start != '[')
		return false;
	return strchr("\"]}", first) != NULL && !g_str_has_prefix(start, "{{") &&
	       strstr(start, "\n---") == NULL;
}

/* Whether the reading found no fault. */
static bool
finish_reading(const struct reading *reading, GError **error)
{
	if (reading->faults > FAULTS_SHOWN)
		g_string_append_printf(reading->messages, ". There are %zu faults in all%s",
				       reading->faults,
				       reading->stopped ? ", and the rest is not read" : "");
	return reading->faults == 0 || assay_fail(error, "%s", reading->messages->str);
}

static bool
keep_json(struct assay_document *document, void *state, GError **error)
{
	struct assay_document **kept = state;

	if (*kept != NULL)
		return assay_fail(error, "%s:%d: a second document starts here; keep one in a file",
				  document->name, document->line);
	*kept = assay_document_new(document->name, json_incref(document->root));
	(*kept)->line = document->line;
	(*kept)->json = g_strndup(document->json, document->json_length);
	(*kept)->json_length = document->json_length;
	return true;
}

struct assay_document *
assay_document_parse_json(const char *text, const char *name, GError **error)
{
	g_autoptr(assay_document) document = NULL;
	g_autoptr(GString) messages = g_string_new(NULL);
	struct reading reading = { name, false, keep_json, &document, .messages = messages };

	syntax_read_json(&reading, text);
	if (reading.visited + reading.faults == 0)
		reading_fail(&reading, 1, "the file is empty, or holds only comments");
	return finish_reading(&reading, error) ? g_steal_pointer(&document) : NULL;
}

bool
assay_documents_parse(const char *text, const char *name, unsigned flags,
		      assay_document_visitor *visit, void *state, GError **error)
{
	/* libyaml takes quadratic time over these, and no tag that they could name is understood.
	 */
	if (g_str_has_prefix(text, "%TAG") || strstr(text, "\n%TAG") != NULL)
		return assay_fail(error, "%s: %%TAG directives are not read; remove them", name);

	g_autoptr(GString) messages = g_string_new(NULL);
	g_autoptr(GArray) removed = g_array_new(FALSE, FALSE, sizeof(int));
	struct reading reading = { name,
				   flags & ASSAY_DOCUMENTS_SPLIT_LISTS,
				   visit,
				   state,
				   .messages = messages,
				   .removed = removed };
	g_autofree char *sifted = chatter_remove(&reading, text);

	text = sifted ? sifted : text;
	(looks_like_json(text) ? syntax_read_json : syntax_read_yaml)(&reading, text);
	if (reading.visited + reading.faults == 0)
		reading_fail(&reading, 1, "the file is empty, or holds only comments%s",
			     sifted ? " and a tool's messages" : "");
	return finish_reading(&reading, error);
}

bool
assay_documents_read(const assay_input *input, unsigned flags, assay_document_visitor *visit,
		     void *state, GError **error)
{
	/* Most large files need no decoding, and a copy would double the memory. */
	bool plain = !g_str_has_prefix(input->bytes, "\xef\xbb\xbf") &&
		     memchr(input->bytes, '\r', input->length) == NULL &&
		     g_utf8_validate_len(input->bytes, input->length, NULL);
	g_autofree char *decoded = plain ? NULL : assay_input_text(input, 0, error);
	const char *text = plain ? input->bytes : decoded;

	return text != NULL && assay_documents_parse(text, input->path, flags, visit, state, error);
}

#include "results.h"

#include <assay/date.h>
#include <assay/file.h>
#include <assay/text.h>

#include <string.h>

#define RESULT_LIMIT 1000000
#define TEXT_MIB 128
#define DETAIL_CHARACTERS 300

struct results *
results_new(const char *file)
{
	struct results *results = g_new0(struct results, 1);

	results->file = file;
	results->all = g_array_new(FALSE, FALSE, sizeof(struct result));
	results->texts = g_string_chunk_new(65536);
	results->held = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)json_decref, NULL);
	return results;
}

void
results_free(struct results *results)
{
	g_array_unref(results->all);
	g_string_chunk_free(results->texts);
	g_hash_table_unref(results->held);
	g_free(results->unfinished);
	g_free(results);
}

static const char *
keep(struct results *results, const char *text, size_t length)
{
	results->text_size += length;
	return g_string_chunk_insert_len(results->texts, text, (gssize)length);
}

/* Only a message's first line: the rest is a trace or a log, which can hold anything. */
static const char *
keep_detail(struct results *results, const char *detail)
{
	const char *start = detail ? detail + strspn(detail, " \t\r\n") : "";
	const char *end = start;

	for (int count = 0; *end && *end != '\n' && count < DETAIL_CHARACTERS; count++)
		end = g_utf8_next_char(end);
	return end > start ? keep(results, start, (size_t)(end - start)) : NULL;
}

bool
results_add(struct results *results, struct result result, GError **error)
{
	g_autofree char *day = g_strndup(result.date, strlen("YYYY-MM-DD"));

	if (results->all->len == RESULT_LIMIT || results->text_size > TEXT_MIB * ASSAY_MIB)
		return assay_fail(error,
				  "%s: a file holds at most %d results, with %d MiB of names and "
				  "messages; split it",
				  results->file, RESULT_LIMIT, TEXT_MIB);
	result.name = keep(results, result.name, strlen(result.name));
	result.detail = keep_detail(results, result.detail);
	if (result.title != NULL)
		result.title = keep_detail(results, result.title) ?: "";
	result.benchmark = keep_detail(results, result.benchmark);
	result.date =
		assay_date_valid(day) ? g_string_chunk_insert_const(results->texts, day) : NULL;
	if (result.applies_to != NULL)
		g_hash_table_add(results->held, json_incref((json_t *)result.applies_to));
	g_array_append_val(results->all, result);
	return true;
}

void
results_doubt(struct results *results, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (results->unfinished == NULL)
		results->unfinished = g_strdup_vprintf(format, arguments);
	va_end(arguments);
}

enum outcome
results_outcome(const struct outcome_word *words, const char *word)
{
	for (; word != NULL && words->word != NULL; words++)
		if (g_ascii_strcasecmp(words->word, word) == 0)
			return words->outcome;
	return INCONCLUSIVE;
}

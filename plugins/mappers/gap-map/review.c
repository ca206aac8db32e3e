#include "review.h"

#include <string.h>

const char *
status_name(enum status status)
{
	static const char *const names[] = { "control-gap",	 "inconclusive", "evidence-gap",
					     "external-opinion", "documented",	 "demonstrated",
					     "not-applicable" };

	return names[status];
}

bool
status_is_met(enum status status)
{
	return status == DOCUMENTED || status == DEMONSTRATED;
}

const char *
review_keep(struct review *review, const char *text)
{
	return text ? g_string_chunk_insert_const(review->strings, text) : NULL;
}

const char *
review_format(struct review *review, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return review_keep(review, text);
}

const char *
review_normal_name(struct review *review, const char *text)
{
	g_autofree char *lower = g_utf8_strdown(text, -1);

	return review_keep(review, g_strdelimit(g_strstrip(lower), " _", '-'));
}

void
review_flatten_needs(const json_t *needs, json_t *flat)
{
	assay_json_each (need, needs) {
		json_array_append(flat, need);
		review_flatten_needs(json_object_get(need, "any"), flat);
	}
}

const json_t *
review_step_of(const struct review *review, const json_t *record)
{
	return assay_record_data(json_object_get(review->steps, assay_json_string(record, "step")));
}

const json_t *
review_input_of(const struct review *review, const json_t *record)
{
	return json_object_get(
		review->inputs,
		assay_json_string_or(json_object_get(record, "source"), "input", ""));
}

const char *
review_source_of(const struct review *review, const json_t *record)
{
	return assay_json_string_or(review_input_of(review, record), "path",
				    assay_json_string(record, "step"));
}

const char *
review_place_of(struct review *review, const json_t *record)
{
	gint64 line;

	if (assay_json_integer(json_object_get(record, "source"), "line", &line))
		return review_format(review, "%s:%" G_GINT64_FORMAT,
				     review_source_of(review, record), line);
	if (json_object_get(record, "source"))
		return review_source_of(review, record);
	return review_format(review, "step \"%s\"", assay_json_string(record, "step"));
}

struct subject *
review_next_subject(const struct review *review, const json_t *record,
		    const struct subject *previous)
{
	const json_t *names = json_object_get(record, "subjects");
	guint from = previous ? previous->index + 1 : 0;
	struct subject *next = NULL;

	if (from == review->subjects->len)
		return NULL;
	if (names == NULL)
		return review->subjects->pdata[from];

	/* A record about many subjects most often has the very next. */
	if (assay_json_holds(names, ((struct subject *)review->subjects->pdata[from])->name))
		return review->subjects->pdata[from];
	assay_json_each (name, names) {
		struct subject *subject = json_is_string(name)
						  ? g_hash_table_lookup(review->subjects_by_name,
									json_string_value(name))
						  : NULL;

		if (subject != NULL && subject->index >= from &&
		    (next == NULL || subject->index < next->index))
			next = subject;
	}
	return next;
}

static void
add_subject(struct review *review, const char *name)
{
	struct subject *subject = g_new(struct subject, 1);

	*subject = (struct subject){
		.review = review,
		.name = name ? name : "default",
		.index = review->subjects->len,
		.named = name != NULL,
		.documents = json_object(),
		.opinions = json_object(),
		.misplaced = json_object(),
		.decisions = json_object(),
		.requests = json_object(),
		.doubted_types = json_object(),
		.doubted_checks = json_object(),
		.files = json_object(),
		.ids = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
		.cited = g_hash_table_new(g_str_hash, g_str_equal),
	};
	g_ptr_array_add(review->subjects, subject);
	g_hash_table_insert(review->subjects_by_name, (char *)subject->name, subject);
}

static void
free_subject(void *pointer)
{
	struct subject *subject = pointer;
	json_t *indexes[] = { subject->documents,      subject->opinions, subject->misplaced,
			      subject->decisions,      subject->requests, subject->doubted_types,
			      subject->doubted_checks, subject->files,	  subject->workers,
			      subject->runners };

	for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++)
		json_decref(indexes[i]);
	deployed_clear(&subject->deployed);
	g_hash_table_unref(subject->ids);
	g_hash_table_unref(subject->cited);
	g_clear_pointer(&subject->narrowed, g_hash_table_unref);
	g_clear_pointer(&subject->checks, g_hash_table_unref);
	g_clear_pointer(&subject->tests, g_array_unref);
	g_clear_pointer(&subject->test_names, glob_index_free);
	g_clear_pointer(&subject->records, g_hash_table_unref);
	g_clear_pointer(&subject->judgements, g_hash_table_unref);
	g_free(subject);
}

/* Lists a record under the value of one of its fields. */
static void
file_under(json_t *index, const char *field, json_t *record)
{
	const char *key = assay_json_string(assay_record_data(record), field);

	if (key != NULL)
		json_array_append(assay_json_ensure(index, key, json_array), record);
}

/* A step that declares a check by its name alone takes nothing from a fuller declaration. */
static void
declare_checks(struct review *review, json_t *checks)
{
	const char *name;
	json_t *declared;

	json_object_foreach (checks, name, declared)
		if (json_object_size(declared) > 0 || !json_object_get(review->declared, name))
			json_object_set(review->declared, name, declared);
}

static void
index_records(struct review *review)
{
	assay_step *step = review->step;

	assay_records_each (record, step, "step") {
		json_object_set(review->steps, assay_json_string(record, "step"), record);
		declare_checks(review, assay_json_at(record, "/data/checks"));
	}
	assay_records_each (record, step, "input")
		json_object_set(review->inputs, assay_record_id(record), assay_record_data(record));
	assay_records_each (record, step, "check.request")
		review_each_subject (subject, review, record)
			file_under(subject->requests, "check", record);
}

void
review_open(struct review *review, assay_step *step)
{
	*review = (struct review){
		.step = step,
		.steps = json_object(),
		.inputs = json_object(),
		.declared = json_object(),
		.documents = json_array(),
		.patterns = json_object(),
		.covered_by =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
		.record_fields = json_object(),
		.stale = json_object(),
		.subjects = g_ptr_array_new_with_free_func(free_subject),
		.subjects_by_name = g_hash_table_new(g_str_hash, g_str_equal),
		.strings = g_string_chunk_new(65536),
	};
	assay_json_each (name, json_object_get(step->context, "subjects"))
		add_subject(review, json_string_value(name));
	if (review->subjects->len == 0)
		add_subject(review, NULL);
	index_records(review);
}

void
review_close(struct review *review)
{
	json_t *indexes[] = { review->steps,	      review->inputs,	    review->declared,
			      review->documents,      review->patterns,	    review->stale,
			      review->input_subjects, review->record_fields };

	for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++)
		json_decref(indexes[i]);
	g_ptr_array_unref(review->subjects);
	g_hash_table_unref(review->subjects_by_name);
	g_hash_table_unref(review->covered_by);
	g_clear_pointer(&review->strengths, g_hash_table_unref);
	g_clear_pointer(&review->other_names, g_ptr_array_unref);
	g_clear_pointer(&review->targets, g_hash_table_unref);
	g_clear_pointer(&review->common, g_hash_table_unref);
	g_string_chunk_free(review->strings);
}

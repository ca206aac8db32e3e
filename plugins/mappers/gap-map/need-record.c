/* A record need: every record of a type must pass a comparison at a JSON pointer. */
#include "need.h"

/* In the order in which they decide the need. */
enum answer {
	NO,
	CANNOT_SAY,
	YES,
};

/* Integers are compared as such, since a double holds only 53 bits of one. */
static int
order_of(const json_t *one, const json_t *other)
{
	if (json_is_integer(one) && json_is_integer(other))
		return (json_integer_value(one) > json_integer_value(other)) -
		       (json_integer_value(one) < json_integer_value(other));
	return (json_number_value(one) > json_number_value(other)) -
	       (json_number_value(one) < json_number_value(other));
}

/* "24" is neither 24 nor shown to differ from it. */
static enum answer
equals(const json_t *value, const json_t *wanted)
{
	if (json_is_number(value) && json_is_number(wanted))
		return order_of(value, wanted) == 0 ? YES : NO;
	if (json_equal(value, wanted))
		return YES;
	return json_typeof(value) == json_typeof(wanted) ||
			       (json_is_boolean(value) && json_is_boolean(wanted))
		       ? NO
		       : CANNOT_SAY;
}

static enum answer
one_of(const json_t *value, const json_t *choices)
{
	bool comparable = false;

	assay_json_each (choice, choices) {
		if (equals(value, choice) == YES)
			return YES;
		comparable |= equals(value, choice) == NO;
	}
	return comparable ? NO : CANNOT_SAY;
}

static enum answer
matches(const json_t *value, const json_t *glob)
{
	if (!json_is_string(value))
		return CANNOT_SAY;
	return assay_text_matches(json_string_value(glob), json_string_value(value)) ? YES : NO;
}

static enum answer
at_least(const json_t *value, const json_t *bound)
{
	if (!json_is_number(value) || !json_is_number(bound))
		return CANNOT_SAY;
	return order_of(value, bound) >= 0 ? YES : NO;
}

static enum answer
at_most(const json_t *value, const json_t *bound)
{
	return at_least(bound, value);
}

static const struct comparison {
	const char *key;
	const char *words;
	enum answer (*compare)(const json_t *value, const json_t *operand);
} comparisons[] = {
	{ "equals", "equal to", equals },  { "one_of", "one of", one_of },
	{ "matches", "like", matches },	   { "at_least", "at least", at_least },
	{ "at_most", "at most", at_most },
};

/* operands has one for each comparison, or NULL. */
static enum answer
compare(const json_t *value, const json_t *const *operands)
{
	enum answer answer = YES;

	if (value == NULL)
		return CANNOT_SAY;
	for (size_t i = 0; i < G_N_ELEMENTS(comparisons); i++) {
		enum answer one = operands[i] ? comparisons[i].compare(value, operands[i]) : YES;

		answer = MIN(answer, one);
	}
	return answer;
}

static const char *
spell(struct review *review, const json_t *value)
{
	g_autofree char *text =
		value ? assay_json_dump(value, JSON_ENCODE_ANY) : g_strdup("absent");
	g_autofree char *start = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), 200));

	return review_keep(review, start);
}

static const char *
describe_condition(struct review *review, const json_t *need)
{
	json_auto_t *parts = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(comparisons); i++)
		if (json_object_get(need, comparisons[i].key))
			json_array_append_new(
				parts,
				assay_json_format(
					"%s %s", comparisons[i].words,
					spell(review, json_object_get(need, comparisons[i].key))));

	g_autofree char *text = assay_json_join(parts, " and ");

	return review_keep(review, text);
}

/* Its type is not known here, so it goes by its place and by whatever looks like its name. */
static const char *
identify(struct review *review, const json_t *record)
{
	const char *place = review_place_of(review, record);

	for (const char *const *key = ASSAY_LIST("name", "id", "pool", "target", "path"); *key;
	     key++) {
		const json_t *name = json_object_get(assay_record_data(record), *key);

		if (json_is_string(name) || json_is_integer(name))
			return review_format(review, "%s (%s)", spell(review, name), place);
	}
	return review_format(review, "the one from %s", place);
}

/* What one record has in one field. */
struct cell {
	json_t *value;	   /* or NULL */
	const char *doubt; /* why its collector doubts the value; or NULL */
	const char *word;  /* why the value is only the owner's word; or NULL */
};

/* What needs ask of a subject's records of one type. */
struct records {
	GPtrArray *ids;
	GPtrArray *names;	  /* each one's workload or name, or NULL */
	GPtrArray *defined;	  /* each one's workload, or NULL if it is a replica or has none */
	GHashTable *columns;	  /* field -> an array with a cell for each record */
	struct strength strength; /* of them all */
};

void
need_record_note_fields(struct review *review, json_t *requirements)
{
	json_auto_t *needs = json_array();
	const char *name;
	json_t *records;

	json_object_foreach (requirements, name, records)
		assay_json_each (record, records)
			review_flatten_needs(assay_json_at(record, "/data/needs"), needs);
	assay_json_each (need, needs)
		if (assay_json_string(need, "record") != NULL)
			json_object_set_new(assay_json_ensure(review->record_fields,
							      assay_json_string(need, "record"),
							      json_object),
					    assay_json_string(need, "field"), json_true());
}

static void
free_records(void *pointer)
{
	struct records *records = pointer;

	g_ptr_array_unref(records->ids);
	g_ptr_array_unref(records->names);
	g_ptr_array_unref(records->defined);
	g_hash_table_unref(records->columns);
	g_free(records);
}

static void
clear_cell(void *cell)
{
	json_decref(((struct cell *)cell)->value);
}

static GArray *
new_column(void)
{
	GArray *column = g_array_new(FALSE, FALSE, sizeof(struct cell));

	g_array_set_clear_func(column, clear_cell);
	return column;
}

/* sandbox is NULL for a record of another type. */
static const char *
remark_on(struct review *review, const json_t *sandbox, const char *kind, const char *field)
{
	const json_t *remarks = json_object_get(sandbox, kind);
	const char *start = field + (*field == '/');
	g_autofree char *fact = g_strndup(start, strcspn(start, "/"));
	const json_t *remark = json_object_get(remarks, fact);

	return remark ? review_keep(review, json_string_value(remark) ?: "No reason was given")
		      : NULL;
}

static void
take_record(struct review *review, struct records *records, const char *type, const json_t *record)
{
	const json_t *data = assay_record_data(record);
	const char *workload = assay_json_string(data, "workload");
	const char *name = assay_json_string(data, "name");
	bool defines = g_strcmp0(name, workload) == 0 ||
		       g_strcmp0(name, review_source_of(review, record)) == 0;
	const json_t *sandbox = g_str_equal(type, "runtime.container") ? data : NULL;
	const char *field;
	json_t *unused;

	g_ptr_array_add(records->names, (char *)review_keep(review, workload ?: name));
	g_ptr_array_add(records->defined, defines ? (char *)review_keep(review, workload) : NULL);
	json_object_foreach (json_object_get(review->record_fields, type), field, unused) {
		struct cell cell = { json_incref(assay_json_at(data, field)),
				     remark_on(review, sandbox, "unknown", field),
				     remark_on(review, sandbox, "stated", field) };

		g_array_append_val(g_hash_table_lookup(records->columns, field), cell);
	}
}

static struct records *
load_records(struct subject *subject, const char *type)
{
	struct review *review = subject->review;
	json_t *fields = json_object_get(review->record_fields, type);
	struct records *records = g_new(struct records, 1);
	const char *field;
	json_t *unused;

	*records = (struct records){
		.ids = g_ptr_array_new(),
		.names = g_ptr_array_new(),
		.defined = g_ptr_array_new(),
		.columns = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						 (GDestroyNotify)g_array_unref),
		.strength = { .at_best = DEMONSTRATED },
	};
	json_object_foreach (fields, field, unused)
		g_hash_table_insert(records->columns, (char *)field, new_column());
	brief_each (brief, review, type, subject) {
		json_auto_t *record = brief_parse(review, brief);
		struct strength strength = g_str_equal(type, "input")
						   ? strength_of(subject, record)
						   : strength_of_brief(subject, brief);

		g_ptr_array_add(records->ids, g_string_chunk_insert(review->strings, brief->id));
		strength_merge(&records->strength, &strength);
		take_record(review, records, type, record);
	}
	return records;
}

static const struct records *
records_of(struct subject *subject, const char *type)
{
	if (subject->records == NULL)
		subject->records =
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_records);
	if (!g_hash_table_contains(subject->records, type))
		g_hash_table_insert(subject->records, g_strdup(type), load_records(subject, type));
	return g_hash_table_lookup(subject->records, type);
}

/* The records that decide a need: all those with the worst answer. */
struct tally {
	const struct records *records;
	enum answer answer;
	GPtrArray *ids;
	const struct cell *first; /* that of the first of them */
	const char *word;	  /* that of the first cell that has one */
};

static const char *
describe_first(struct review *review, const struct tally *tally)
{
	json_auto_t *record = assay_record_fetch(review->step, tally->ids->pdata[0]);

	const char *doubt = tally->answer == CANNOT_SAY ? tally->first->doubt : NULL;

	return review_format(review, "%s for %s%s%s", spell(review, tally->first->value),
			     identify(review, record), doubt ? ", and in doubt: " : "",
			     doubt ?: "");
}

static void
conclude(struct judgement *judgement, const struct tally *tally, const json_t *need)
{
	struct review *review = judgement->subject->review;
	const char *type = assay_json_string(need, "record");
	const char *field = assay_json_string(need, "field");
	const char *condition = describe_condition(review, need);
	enum answer answer = tally->answer;
	guint total = tally->records->ids->len;
	const char *example = answer == YES ? NULL : describe_first(review, tally);
	const char *name = field + (*field == '/' && field[1] != '\0');
	const char *share = total > 1
				    ? review_format(review, " This applies to %u of %u %s records.",
						    tally->ids->len, total, type)
				    : "";

	judgement_cite(judgement, tally->ids, review_format(review, "%s records", type));
	if (total == 0) {
		judgement_set(judgement, EVIDENCE_GAP, "No %s record was supplied.", type);
		judgement_request_for(judgement, need,
				      review_format(review, "records of type %s", type));
	} else if (answer == NO) {
		judgement_set(judgement, CONTROL_GAP, "\"%s\" must be %s, but it is %s.%s", name,
			      condition, example, share);
		json_object_set(
			judgement_request(
				judgement, "change",
				"Change \"%s\" so that it is %s in every %s record. Now it is %s.",
				name, condition, type, example),
			"evidence", judgement->evidence);
	} else if (answer == CANNOT_SAY) {
		judgement_set(judgement, INCONCLUSIVE,
			      "assay cannot tell whether \"%s\" is %s, because it is %s.%s", name,
			      condition, example, share);
		judgement_request(judgement, "evidence",
				  "Supply %s that shows the value of \"%s\".",
				  g_str_equal(type, "runtime.container")
					  ? "a runtime configuration"
					  : review_format(review, "a source of %s records", type),
				  name);
	} else {
		struct strength strength = tally->records->strength;

		if (tally->word != NULL)
			strength_lower(&strength, DOCUMENTED,
				       review_format(review, "This is stated: %s", tally->word),
				       NULL);
		judgement_meet(judgement, &strength,
			       review_format(review, "\"%s\" is %s in every %s record (%u in all).",
					     name, condition, type, total));
	}
}

/* A second workload of the same name, from another file, gets a number so that it shows as new.
 * counts has the failures so far. */
static void
note_failing(struct judgement *judgement, GHashTable *counts, const char *name, char *defined)
{
	guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, defined)) + 1;

	if (defined != NULL)
		g_hash_table_insert(counts, defined, GUINT_TO_POINTER(count));
	judgement_note_failing(judgement, count > 1 ? review_format(judgement->subject->review,
								    "%s (%u)", name, count)
						    : name);
}

void
need_record(struct judgement *judgement, const json_t *requirement, const json_t *need)
{
	const struct records *records =
		records_of(judgement->subject, assay_json_string(need, "record"));
	const GArray *cells =
		g_hash_table_lookup(records->columns, assay_json_string(need, "field"));
	const json_t *operands[G_N_ELEMENTS(comparisons)];
	g_autoptr(GPtrArray) ids = g_ptr_array_new();
	g_autoptr(GHashTable) failures = g_hash_table_new(NULL, NULL);
	struct tally tally = { records, YES, ids };

	for (size_t i = 0; i < G_N_ELEMENTS(comparisons); i++)
		operands[i] = json_object_get(need, comparisons[i].key);
	for (guint i = 0; i < cells->len; i++) {
		const struct cell *cell = &g_array_index(cells, struct cell, i);
		enum answer answer = compare(cell->value, operands);

		/* As with a check, doubt keeps back a pass and leaves a failure standing. */
		if (answer == YES && cell->doubt != NULL)
			answer = CANNOT_SAY;
		if (answer == NO)
			note_failing(judgement, failures, records->names->pdata[i],
				     records->defined->pdata[i]);
		if (answer < tally.answer) {
			tally = (struct tally){ records, answer, ids, cell };
			g_ptr_array_set_size(ids, 0);
		}
		tally.word = tally.word ?: cell->word;
		if (answer == tally.answer)
			g_ptr_array_add(ids, records->ids->pdata[i]);
	}
	conclude(judgement, &tally, need);
}

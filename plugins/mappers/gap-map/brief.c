#include "brief.h"

#include <assay/scanner.h>

#include <string.h>

/* Records that each have their own date share nothing, so only so many trees are kept. */
#define MAX_COMMON 1024

struct key {
	const char *name;
	size_t length;
};

#define KEY(name) name, sizeof(name) - 1

/* The members that are read: of the record, of its source and of its data. */
enum member {
	ID,
	SOURCE,
	DATA,
	TYPE,
	STEP,
	SUBJECTS,
	INPUT,
	CHECK,
	OUTCOME,
	BASIS,
	NEEDS_DEPLOYED,
	ONLY_FOR,
	BEYOND_PROBES,
	WORKLOADS,
	IMAGES,
	TITLE,
	DATE,
	VALID_FOR,
	APPLIES_TO,
	NAME,
	TARGET,
	WORKLOAD,
	EVIDENCE,
	COUNTEREVIDENCE,
	MEMBERS
};

/* Those from TYPE to APPLIES_TO make the common tree. */
static const struct key keys[MEMBERS] = {
	[ID] = { KEY("id") },
	[SOURCE] = { KEY("source") },
	[DATA] = { KEY("data") },
	[TYPE] = { KEY("type") },
	[STEP] = { KEY("step") },
	[SUBJECTS] = { KEY("subjects") },
	[INPUT] = { KEY("input") },
	[CHECK] = { KEY("check") },
	[OUTCOME] = { KEY("outcome") },
	[BASIS] = { KEY("basis") },
	[NEEDS_DEPLOYED] = { KEY("needs_deployed") },
	[ONLY_FOR] = { KEY("only_for") },
	[BEYOND_PROBES] = { KEY("beyond_probes") },
	[WORKLOADS] = { KEY("workloads") },
	[IMAGES] = { KEY("images") },
	[TITLE] = { KEY("title") },
	[DATE] = { KEY("date") },
	[VALID_FOR] = { KEY("valid_for") },
	[APPLIES_TO] = { KEY("applies_to") },
	[NAME] = { KEY("name") },
	[TARGET] = { KEY("target") },
	[WORKLOAD] = { KEY("workload") },
	[EVIDENCE] = { KEY("evidence") },
	[COUNTEREVIDENCE] = { KEY("counterevidence") },
};

/* A value as it is written. Its text is NULL if the member is absent. */
struct span {
	const char *text;
	size_t length;
};

static json_t *
parse(struct review *review, struct span span)
{
	g_autoptr(GError) error = NULL;
	json_t *value = assay_json_parse(span.text, span.length, "a stored record", 0, &error);

	if (value == NULL)
		assay_step_fail(review->step, "%s", error->message);
	return value;
}

/* Finds the members from first to last in an object. Returns false if the scanner refuses it. */
static bool
scan(struct span object, enum member first, enum member last, struct span *values)
{
	assay_members members;

	if (!assay_scanner_members(object.text, object.length, &members))
		return false;
	for (const struct assay_member *member = members.each;
	     member < members.each + members.count; member++)
		for (enum member i = first; i <= last; i++)
			if (member->key_length == keys[i].length && *member->key == *keys[i].name &&
			    memcmp(member->key, keys[i].name, keys[i].length) == 0)
				values[i] = (struct span){ member->value, member->length };
	return true;
}

/* The same for any value, with Jansson for the rare object that the scanner leaves to it. */
static bool
pick(struct review *review, struct span object, enum member first, enum member last,
     struct span *values)
{
	if (object.text == NULL || *object.text != '{' || scan(object, first, last, values))
		return true;

	json_auto_t *tree = parse(review, object);

	for (enum member i = first; i <= last; i++) {
		const json_t *value = json_object_get(tree, keys[i].name);
		g_autofree char *text = value ? assay_json_dump(value, JSON_ENCODE_ANY) : NULL;

		values[i] = (struct span){ review_keep(review, text), text ? strlen(text) : 0 };
	}
	return tree != NULL;
}

/* A run stores the data last, so it need not be passed over to read the rest. head takes a copy of
 * that rest. Returns false for a record in any other form. */
static bool
scan_stored(struct span record, GString *head, struct span *values)
{
	static const char mark[] = ",\"data\":";
	const char *end = record.text + record.length - 1;
	const char *at = memmem(record.text, record.length, mark, strlen(mark));

	if (at == NULL || *end != '}')
		return false;
	g_string_append_len(g_string_truncate(head, 0), record.text, at - record.text);
	g_string_append_c(head, '}');
	at += strlen(mark);
	return scan((struct span){ head->str, head->len }, ID, SUBJECTS, values) &&
	       scan((struct span){ at, (size_t)(end - at) }, CHECK, COUNTEREVIDENCE, values);
}

static json_t *
build(const struct span *values, enum member first, enum member last)
{
	json_t *object = json_object();

	for (enum member i = first; i <= last; i++)
		if (values[i].text != NULL)
			json_object_set_new(object, keys[i].name,
					    json_loadb(values[i].text, values[i].length,
						       JSON_DECODE_ANY, NULL));
	return object;
}

static void
clear_common(void *common)
{
	json_decref(((struct brief_common *)common)->record);
}

static void
release_common(void *common)
{
	g_rc_box_release_full(common, clear_common);
}

/* A new reference to the common tree of a record with these values. key is room to work in. */
static struct brief_common *
share(struct review *review, const struct span *values, GString *key)
{
	g_string_append_c(g_string_truncate(key, 0), values[SOURCE].text ? '+' : '-');
	for (enum member i = TYPE; i <= APPLIES_TO; i++) {
		if (values[i].text != NULL)
			g_string_append_len(key, values[i].text, (gssize)values[i].length);
		g_string_append_c(key, ',');
	}
	if (review->common == NULL)
		review->common =
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_common);

	struct brief_common *common = g_hash_table_lookup(review->common, key->str);

	if (common != NULL)
		return g_rc_box_acquire(common);
	if (g_hash_table_size(review->common) == MAX_COMMON)
		g_hash_table_remove_all(review->common);
	common = g_rc_box_new0(struct brief_common);
	common->record = build(values, TYPE, SUBJECTS);
	if (values[SOURCE].text != NULL)
		json_object_set_new(common->record, "source", build(values, INPUT, INPUT));
	json_object_set_new(common->record, "data", build(values, CHECK, APPLIES_TO));
	g_hash_table_insert(review->common, g_strdup(key->str), common);
	return g_rc_box_acquire(common);
}

/* These two return where in strings they put it. A value of another type counts as empty. */
static size_t
keep_string(GString *strings, struct span span)
{
	size_t start = strings->len;
	bool quoted = span.text != NULL && *span.text == '"';

	if (quoted && memchr(span.text, '\\', span.length) == NULL) {
		g_string_append_len(strings, span.text + 1, (gssize)span.length - 2);
	} else if (quoted) {
		json_auto_t *string = json_loadb(span.text, span.length, JSON_DECODE_ANY, NULL);

		g_string_append(strings, string ? json_string_value(string) : "");
	}
	g_string_append_c(strings, '\0');
	return start;
}

static size_t
keep_ids(GString *strings, struct span span)
{
	size_t start = strings->len;
	bool listed = span.text != NULL && *span.text == '[';
	assay_scanner scanner = { span.text, listed ? span.text + span.length : NULL };
	int depth = 0;

	for (char mark; listed && (mark = assay_scanner_mark(&scanner));) {
		const char *id = scanner.at;

		if (mark != '"') {
			depth += (mark == '[' || mark == '{') - (mark == ']' || mark == '}');
			scanner.at++;
		} else if (assay_scanner_string(&scanner, NULL) && depth == 1) {
			keep_string(g_string_append_c(strings, '+'),
				    (struct span){ id, (size_t)(scanner.at - id) });
		}
	}
	g_string_append_c(strings, '\0');
	return start;
}

/* Reads the record that is in brief's text. */
static bool
read_brief(struct review *review, struct brief *brief)
{
	struct span record = { brief->text, brief->length };
	struct span values[MEMBERS] = { { NULL } };

	if (brief->strings == NULL) {
		brief->strings = g_string_new(NULL);
		brief->head = g_string_new(NULL);
	}
	if (!scan_stored(record, brief->head, values) &&
	    !(pick(review, record, ID, SUBJECTS, values) &&
	      pick(review, values[DATA], CHECK, COUNTEREVIDENCE, values)))
		return false;
	if (!pick(review, values[SOURCE], INPUT, INPUT, values))
		return false;

	GString *strings = brief->strings;

	g_clear_pointer(&brief->common, release_common);
	brief->common = share(review, values, strings);

	size_t id = keep_string(strings, values[ID]);
	size_t name = keep_string(strings, values[NAME]);
	size_t target = keep_string(strings, values[TARGET]);
	size_t workload = keep_string(strings, values[WORKLOAD]);
	size_t evidence = keep_ids(strings, values[EVIDENCE]);
	size_t counterevidence = keep_ids(strings, values[COUNTEREVIDENCE]);

	brief->id = strings->str + id;
	brief->name = strings->str + name;
	brief->target = strings->str + target;
	brief->workload = strings->str + workload;
	brief->evidence = strings->str + evidence;
	brief->counterevidence = strings->str + counterevidence;
	return true;
}

void
brief_clear(struct brief *brief)
{
	g_clear_pointer(&brief->common, release_common);
	if (brief->strings == NULL)
		return;
	g_string_free(g_steal_pointer(&brief->strings), TRUE);
	g_string_free(g_steal_pointer(&brief->head), TRUE);
}

bool
brief_fetch(struct review *review, const char *id, struct brief *brief)
{
	const assay_host *host = review->step->host;

	return host->fetch(host, id, &brief->text, &brief->length) == 1 &&
	       read_brief(review, brief);
}

json_t *
brief_parse(struct review *review, const struct brief *brief)
{
	return parse(review, (struct span){ brief->text, brief->length });
}

/* One reading of a type serves every subject. */
static const GPtrArray *
ids_about(struct review *review, const char *type, const struct subject *wanted)
{
	type = review_keep(review, type);
	if (g_hash_table_contains(wanted->ids, type))
		return g_hash_table_lookup(wanted->ids, type);
	review_each_subject (subject, review, NULL)
		g_hash_table_insert(subject->ids, (char *)type, g_ptr_array_new());
	brief_each (brief, review, type, NULL) {
		char *id = g_string_chunk_insert(review->strings, brief->id);

		review_each_subject (subject, review, brief->common->record)
			g_ptr_array_add(g_hash_table_lookup(subject->ids, type), id);
	}
	return g_hash_table_lookup(wanted->ids, type);
}

struct briefs
briefs_open(struct review *review, const char *type, const struct subject *subject)
{
	const assay_host *host = review->step->host;
	struct briefs briefs = { review, subject };

	if (subject != NULL && review->subjects->len > 1)
		briefs.ids = ids_about(review, type, subject);
	else
		briefs.cursor = host->records(host, type);
	return briefs;
}

const struct brief *
briefs_next(struct briefs *briefs)
{
	struct review *review = briefs->review;
	struct brief *brief = &briefs->current;

	if (briefs->ids != NULL && briefs->next < briefs->ids->len) {
		const char *id = briefs->ids->pdata[briefs->next++];

		if (brief_fetch(review, id, brief))
			return brief;
		assay_step_fail(review->step, "the record %s is not where its id says", id);
	}
	while (briefs->cursor != NULL &&
	       review->step->host->next(briefs->cursor, &brief->text, &brief->length) == 1 &&
	       read_brief(review, brief))
		if (briefs->subject == NULL ||
		    assay_record_covers(brief->common->record, briefs->subject->name))
			return brief;
	return NULL;
}

void
briefs_close(struct briefs *briefs)
{
	brief_clear(&briefs->current);
	if (briefs->cursor != NULL)
		briefs->review->step->host->close(g_steal_pointer(&briefs->cursor));
}

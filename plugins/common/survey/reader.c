#include "reader.h"

#include "unknown-fields.h"

#include <assay/withhold.h>

#include <string.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.-"
#define FIELD_LIMIT 400

struct reader
reader_start(struct survey *survey, const struct capture_item *item, const char *name,
	     const char *format)
{
	struct reader reader = { survey, item, assay_sandbox_new(name, format, item->input->path),
				 g_string_sized_new(100) };

	assay_sandbox_set(reader.sandbox, ASSAY_FACTS_LISTS, true);
	assay_sandbox_cite(reader.sandbox, NULL, item->line, NULL);
	return reader;
}

void
reader_emit(struct reader *reader, int line)
{
	const char *name = assay_sandbox_label(reader->sandbox, ASSAY_LABEL_NAME);

	if (!kube_selects_container(reader->survey->selection,
				    strrchr(name, '/') ? strrchr(name, '/') + 1 : name, NULL))
		return;
	reader->survey->sandboxes++;
	assay_sandbox_emit(reader->survey->step, reader->sandbox, reader->item->input->id, line);
}

void
reader_clear(struct reader *reader)
{
	g_clear_pointer(&reader->sandbox, assay_sandbox_free);
	g_string_free(reader->field, TRUE);
}

static void
start_field(struct reader *reader, const json_t *parent)
{
	g_string_truncate(reader->field, 0);
	assay_document_append_path(reader->item->document, parent, reader->field);
}

void
field_append_key(GString *field, const char *key)
{
	if (*key && field->len > 0)
		g_string_append_c(field, '.');

	/* What follows an equals sign in a key is a value that lost its way. */
	g_string_append_len(field, key, (gssize)strcspn(key, "="));
	if (field->len <= FIELD_LIMIT)
		return;

	/* Half a credential would no longer be known for one. */
	g_autofree char *clean = assay_withhold(field->str);

	g_string_assign(field, clean);
	g_string_truncate(field, FIELD_LIMIT);
}

static void
finish_field(struct reader *reader, const char *key, int line)
{
	struct assay_place place = reader->places
					   ? g_array_index(reader->places, struct assay_place, line)
					   : (struct assay_place){ NULL, line };

	field_append_key(reader->field, key);
	if (place.field != NULL)
		g_string_assign(reader->field, place.field);
	reader->line = place.line;
	assay_sandbox_cite(reader->sandbox, place.file, place.line, reader->field->str);
}

int
field_locate(struct assay_document *document, const json_t *root, const char *path, GString *field)
{
	const json_t *value = root, *holder = root;
	const char *rest = path;
	char key[100] = "";

	for (size_t length; *rest; rest += length + (rest[length] == '.')) {
		length = strcspn(rest, ".");
		if (json_object_getn(value, rest, length) == NULL)
			break;
		g_strlcpy(key, rest, MIN(sizeof key, length + 1));
		holder = value;
		value = json_object_getn(value, rest, length);
	}
	g_string_truncate(field, 0);
	assay_document_append_path(document, root, field);
	field_append_key(field, path);
	return assay_document_key_line(document, holder, key);
}

void
reader_cite(struct reader *reader, const json_t *root, const char *path)
{
	if (root != NULL)
		finish_field(reader, "",
			     field_locate(reader->item->document, root, path, reader->field));
}

void
reader_cite_key(struct reader *reader, const json_t *mapping, const char *key)
{
	start_field(reader, mapping);
	finish_field(reader, key, assay_document_key_line(reader->item->document, mapping, key));
}

void
reader_cite_item(struct reader *reader, const json_t *list, size_t index)
{
	start_field(reader, list);
	g_string_append_printf(reader->field, "[%zu]", index);
	finish_field(reader, "", assay_document_item_line(reader->item->document, list, index));
}

void
reader_cite_option(struct reader *reader, int line, const char *name)
{
	g_string_truncate(reader->field, 0);
	finish_field(reader, name, line);
}

json_t *
reader_get(struct reader *reader, unsigned facts, const json_t *root, const char *path,
	   enum assay_field_type type)
{
	bool mistyped = false;
	json_t *value = assay_field_get(root, path, type, &mistyped);

	reader_cite(reader, root, path);
	if (mistyped)
		assay_sandbox_doubt(reader->sandbox, facts, "\"%s\" cannot be read as %s", path,
				    assay_field_type_name(type));
	return value;
}

const char *
reader_text(struct reader *reader, unsigned facts, const json_t *root, const char *path)
{
	return json_string_value(reader_get(reader, facts, root, path, ASSAY_FIELD_TEXT));
}

bool
reader_flag(struct reader *reader, unsigned facts, const json_t *root, const char *path)
{
	return reader_get(reader, facts, root, path, ASSAY_FIELD_FLAG) == json_true();
}

double
reader_number(struct reader *reader, unsigned facts, const json_t *root, const char *path)
{
	return json_number_value(reader_get(reader, facts, root, path, ASSAY_FIELD_NUMBER));
}

void
reader_doubt(struct reader *reader, unsigned facts, const char *predicate)
{
	assay_sandbox_doubt(reader->sandbox, facts, "\"%s\" %s", reader->field->str, predicate);
}

void
reader_meet_unknown(struct reader *reader, unsigned facts, const char *nearest)
{
	bool ignored;
	g_autofree char *sentence = unknown_field_meet(reader->survey, reader->item->input->path,
						       reader->field->str, nearest, &ignored);

	if (ignored)
		assay_sandbox_take_word(reader->sandbox, facts, sentence);
	else
		assay_sandbox_doubt(reader->sandbox, facts, "%s", sentence);
}

void
reader_cast_doubt(const struct assay_field_doubt *doubt, void *state)
{
	struct reader *reader = state;

	/* A table may have bits of its own, above those of the facts. */
	unsigned facts = doubt->facts & (ASSAY_FACT_LAST * 2 - 1);

	reader_cite_key(reader, doubt->parent, doubt->key);
	if (doubt->why != NULL)
		reader_doubt(reader, facts, doubt->why);
	else
		reader_meet_unknown(reader, facts, doubt->nearest);
}

void
reader_account(struct reader *reader, const struct assay_field_rule *table, const json_t *value,
	       unsigned facts)
{
	assay_field_table_walk(table, value, facts, reader_cast_doubt, reader);
}

void
sandbox_copy_remarks(assay_sandbox *sandbox, const assay_sandbox *notes)
{
	for (unsigned fact = 1; fact <= ASSAY_FACT_LAST; fact *= 2) {
		const struct assay_place *place = assay_sandbox_place_of(notes, fact);
		const char *doubt = assay_sandbox_doubt_of(notes, fact);

		/* A doubt of everything does not give a sandbox a fact that its kind lacks. */
		if (fact >= ASSAY_FACT_BYPASSES && !assay_sandbox_mentions(notes, fact) &&
		    !assay_sandbox_mentions(sandbox, fact))
			continue;
		if (assay_sandbox_word_of(notes, fact) != NULL)
			assay_sandbox_take_word(sandbox, fact, assay_sandbox_word_of(notes, fact));
		if (doubt == NULL)
			continue;
		if (place != NULL)
			assay_sandbox_cite(sandbox, place->file, place->line, place->field);
		assay_sandbox_doubt(sandbox, fact, "%s", doubt);
	}
}

void
reader_account_shared(struct reader *reader, const struct assay_field_rule *table,
		      const json_t *value, unsigned facts)
{
	if (value == NULL)
		return;

	/* The remarks are collected on a sandbox of their own, and copied from there. */
	g_autofree char *key = g_strdup_printf("%p %p", (const void *)table, (const void *)value);
	assay_sandbox *account = g_hash_table_lookup(reader->survey->accounts, key);

	if (account == NULL) {
		struct reader blank = *reader;

		account = blank.sandbox = assay_sandbox_new("", "", reader->item->input->path);
		reader_account(&blank, table, value, facts);
		g_hash_table_insert(reader->survey->accounts, g_steal_pointer(&key), account);
	}
	sandbox_copy_remarks(reader->sandbox, account);
}

void
sandbox_set_limit(assay_sandbox *sandbox, enum assay_fact fact, double limit)
{
	/* The kernel's highest pid, and a pebibyte. */
	double beyond = fact == ASSAY_FACT_PROCESS_LIMIT ? 0x1p22 : 0x1p50;

	assay_sandbox_set(sandbox, fact, limit > 0 && limit < beyond ? (gint64)limit : 0);
}

void
reader_set_limit(struct reader *reader, enum assay_fact fact, double limit)
{
	sandbox_set_limit(reader->sandbox, fact, limit);
}

bool
reader_set_uid(struct reader *reader, double uid)
{
	/* Some runtimes have let a larger number wrap round to root. */
	if (uid < 0 || uid > G_MAXINT32) {
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_ROOT,
				    "The user id is out of range");
		return false;
	}
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_UID, (gint64)uid);
	return true;
}

void
reader_add_variable(struct reader *reader, const char *entry)
{
	size_t length = strspn(entry, NAME_CHARACTERS);
	g_autofree char *name = g_strndup(entry, length);

	/* What is not a name may be a value that lost its name. */
	if (length == 0 || (entry[length] != '\0' && entry[length] != '='))
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_ENVIRONMENT,
				    "A variable has no ordinary name");
	else if (strcmp(entry + length, "=") != 0)
		assay_sandbox_add(reader->sandbox, ASSAY_FACT_ENVIRONMENT, name);
}

void
reader_add_variables(struct reader *reader, const json_t *entries)
{
	reader_each (entry, reader, entries)
		reader_add_variable(reader, json_string_value(entry));
}

void
reader_add_secret(struct reader *reader, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *secret = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	assay_sandbox_add(reader->sandbox, ASSAY_FACT_SECRETS, secret);
}

bool
path_is_root(const char *path)
{
	g_autofree char *normal = path && *path ? g_canonicalize_filename(path, "/") : NULL;

	return normal != NULL && normal[strspn(normal, "/")] == '\0';
}

void
reader_add_mount(struct reader *reader, enum assay_mount_kind kind, const char *source,
		 const char *target, bool read_only)
{
	assay_sandbox_add_mount(reader->sandbox, kind, source, target, read_only);
	if (kind != ASSAY_MOUNT_ROOT && !read_only && path_is_root(target))
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT,
				    "A mount covers the root");
}

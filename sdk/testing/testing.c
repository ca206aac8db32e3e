#include <assay/testing.h>
#include <assay/vet.h>

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct assay_test {
	assay_host table; /* first, so that the plugin's pointer is ours */
	const struct assay_plugin *plugin;
	char *folder;
	json_t *step; /* as assay/vet.h wants it */
	json_t *settings;
	json_t *engagement;
	json_t *context;
	json_t *given;
	json_t *emitted;
	GString *error;
	GStringChunk *strings;
};

struct assay_cursor {
	assay_test *test;
	const char *type; /* NULL for all */
	size_t next;
};

static assay_test *
test_of(const assay_host *table)
{
	return (assay_test *)table;
}

static const char *
keep_json(assay_test *test, const json_t *value)
{
	g_autofree char *text = assay_json_dump(value, 0);

	return g_string_chunk_insert(test->strings, text);
}

static int32_t
test_fail(const assay_host *table, const char *message)
{
	GString *error = test_of(table)->error;

	g_string_append_printf(error, "%s%s", error->len ? "; " : "",
			       message ? message : "no reason was given");
	return ASSAY_FAILED;
}

static const char *
test_settings(const assay_host *table)
{
	return keep_json(test_of(table), test_of(table)->settings);
}

static const char *
test_engagement(const assay_host *table)
{
	return keep_json(test_of(table), test_of(table)->engagement);
}

static const char *
test_context(const assay_host *table)
{
	return keep_json(test_of(table), test_of(table)->context);
}

/* Takes the reference to data. */
static const char *
add_record(json_t *records, const char *step, const char *type, json_t *data)
{
	json_t *record = json_pack("{s:o,s:s,s:s,s:o}", "id",
				   json_sprintf("%s:%zu", step, json_array_size(records) + 1),
				   "type", type, "step", step, "data", data);

	json_array_append_new(records, record);
	return assay_record_id(record);
}

static const char *
test_declare_input(const assay_host *table, const char *name, const char *sha256,
		   const char *custody)
{
	return add_record(test_of(table)->emitted, "tested", "input",
			  json_pack("{s:o*,s:s*,s:o*}", "path", assay_json_text(name), "sha256",
				    sha256, "custody",
				    custody ? json_loads(custody, 0, NULL) : NULL));
}

static int32_t
test_open_input(const assay_host *table, const char *path, const char *custody, const char **id)
{
	g_autoptr(GError) error = NULL;
	int fd = assay_file_open(path, &error);

	if (fd < 0)
		return test_fail(table, error->message);

	g_autofree char *sha256 = assay_sha256_fd(fd);
	const char *declared = test_declare_input(table, path, sha256, custody);

	if (id != NULL)
		*id = declared;
	return fd;
}

static char *
output_path(const assay_test *test, const char *name)
{
	return g_strconcat(test->folder, "/output.", name, NULL);
}

static int32_t
test_open_output(const assay_host *table, const char *name)
{
	g_autofree char *path = output_path(test_of(table), name);
	int fd = strchr(name, '/') ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	return fd >= 0 ? fd
		       : test_fail(table, "an output has a plain file name, and is written once");
}

static const char *
test_emit(const assay_host *table, const char *type, const char *text, const char *about_text)
{
	json_auto_t *about = about_text ? json_loads(about_text, 0, NULL) : NULL;
	g_autoptr(GError) error = NULL;
	json_auto_t *data = assay_json_parse(text, strlen(text), "data", 0, &error);

	if (data != NULL && assay_vet_record(test_of(table)->step, about, type, data, &error))
		return add_record(test_of(table)->emitted, "tested", type, json_incref(data));
	assay_fail_within(&error, "a record of type \"%s\" was refused: ", type);
	test_fail(table, error->message);
	return NULL;
}

static assay_cursor *
test_records(const assay_host *table, const char *type)
{
	assay_test *test = test_of(table);
	bool all = type == NULL || strcmp(type, "*") == 0;

	if (!all && !assay_vet_may_read(test->step, type)) {
		test_fail(table, "it reads a type of record that is not in consumes");
		return NULL;
	}
	return g_memdup2(
		&(assay_cursor){ test, all ? NULL : g_string_chunk_insert(test->strings, type) },
		sizeof(assay_cursor));
}

/* Gives a record if the plugin may see it. */
static bool
hand_over(assay_test *test, const json_t *record, const char **json, size_t *length)
{
	if (!assay_vet_may_read(test->step, assay_json_string(record, "type")))
		return false;
	*json = keep_json(test, record);
	*length = strlen(*json);
	return true;
}

static int32_t
test_next(assay_cursor *cursor, const char **json, size_t *length)
{
	if (cursor == NULL)
		return ASSAY_FAILED;
	for (const json_t *record; (record = json_array_get(cursor->test->given, cursor->next++));)
		if ((cursor->type == NULL || assay_json_is(record, "type", cursor->type)) &&
		    hand_over(cursor->test, record, json, length))
			return 1;
	return 0;
}

static void
test_close(assay_cursor *cursor)
{
	g_free(cursor);
}

static int32_t
test_fetch(const assay_host *table, const char *id, const char **json, size_t *length)
{
	assay_json_each (record, test_of(table)->given)
		if (assay_json_is(record, "id", id))
			return hand_over(test_of(table), record, json, length);
	return 0;
}

static void
test_unexamined(const assay_host *table, const char *what, const char *why,
		const char *const *affects)
{
	assay_test *test = test_of(table);

	add_record(test->emitted, "tested", "unexamined",
		   json_pack("{s:o*,s:o*,s:o}", "what", assay_json_text(what), "why",
			     assay_json_text(why), "affects",
			     assay_json_list(affects ? affects : test->plugin->produces)));
}

static void
test_log(const assay_host *table, int32_t level, const char *message)
{
	add_record(test_of(table)->emitted, "tested", "log",
		   json_pack("{s:o*}", "message", assay_json_text(message)));
}

static void
test_progress(const assay_host *table, const char *what, uint64_t done, uint64_t total)
{
}

static json_t *
describe_step(const struct assay_plugin *plugin)
{
	json_t *checks = json_object();

	for (const struct assay_check *check = plugin->checks; check && check->name; check++)
		json_object_set_new(checks, check->name, json_object());
	return json_pack("{s:s*,s:o,s:o,s:o}", "kind", assay_vet_kind_name(plugin->kind),
			 "consumes", assay_json_list(plugin->consumes), "produces",
			 assay_json_list(plugin->produces), "checks", checks);
}

assay_test *
assay_test_new(const struct assay_plugin *plugin, const char *settings)
{
	assay_test *test = g_new(assay_test, 1);
	char *folder = g_dir_make_tmp("assay-test-XXXXXX", NULL);

	if (folder == NULL)
		g_error("cannot make a folder in %s", g_get_tmp_dir());
	*test = (assay_test){
		.table = { sizeof(assay_host), ASSAY_ABI_LEVEL, test_settings, test_engagement,
			   test_context, test_open_input, test_declare_input, test_open_output,
			   test_emit, test_records, test_next, test_close, test_fetch,
			   test_unexamined, test_log, test_progress, test_fail },
		.plugin = plugin,
		.folder = folder,
		.step = describe_step(plugin),
		.settings = json_loads(settings, JSON_REJECT_DUPLICATES, NULL),
		.engagement = json_pack("{s:s}", "purpose", "review"),
		.context = json_pack("{s:s,s:s,s:s,s:s,s:s,s:i,s:b}", "step", "tested", "plugin",
				     plugin->name, "date", "2026-01-01", "time",
				     "2026-01-01T00:00:00Z", "scratch", folder, "threads", 1,
				     "allow_exec", true),
		.given = json_array(),
		.emitted = json_array(),
		.error = g_string_new(NULL),
		.strings = g_string_chunk_new(4096),
	};
	return test;
}

void
assay_test_free(assay_test *test)
{
	json_t *values[] = { test->step,    test->settings, test->engagement,
			     test->context, test->given,    test->emitted };

	for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
		json_decref(values[i]);
	assay_tree_remove(test->folder);
	g_string_free(test->error, TRUE);
	g_string_chunk_free(test->strings);
	g_free(test->folder);
	g_free(test);
}

json_t *
assay_test_engagement(assay_test *test)
{
	return test->engagement;
}

json_t *
assay_test_context(assay_test *test)
{
	return test->context;
}

void
assay_test_file(assay_test *test, const char *name, const char *bytes, gssize length)
{
	g_autofree char *path = g_build_filename(test->folder, name, NULL);
	g_autoptr(GError) error = NULL;

	if (!assay_file_create(path, bytes, length < 0 ? strlen(bytes) : (size_t)length, &error))
		g_error("%s", error->message);
}

const char *
assay_test_give(assay_test *test, const char *type, const char *data)
{
	json_t *parsed = json_loads(data, JSON_REJECT_DUPLICATES, NULL);

	if (!json_is_object(parsed))
		g_error("the data of a record is a JSON object, unlike %s", data);
	return add_record(test->given, "given", type, parsed);
}

bool
assay_test_run(assay_test *test)
{
	static const struct assay_option none[] = { { NULL } };
	assay_autofd int here = open(".", O_PATH | O_CLOEXEC);
	g_autoptr(GError) error = NULL;

	if (!json_is_object(test->settings))
		test_fail(&test->table, "the settings are not a JSON object");
	else if (!assay_config_check(NULL, test->settings, "the plugin",
				     test->plugin->options ? test->plugin->options : none, &error))
		test_fail(&test->table, error->message);
	else if (chdir(test->folder) < 0 ||
		 (test->plugin->run(&test->table) != ASSAY_OK && test->error->len == 0))
		test_fail(&test->table, NULL);
	if (fchdir(here) < 0)
		test_fail(&test->table, "cannot return to the working folder");
	return test->error->len == 0;
}

const char *
assay_test_error(const assay_test *test)
{
	return test->error->str;
}

size_t
assay_test_count(const assay_test *test, const char *type)
{
	size_t count = 0;

	assay_json_each (record, test->emitted)
		count += assay_json_is(record, "type", type);
	return count;
}

json_t *
assay_test_record(const assay_test *test, const char *type, size_t index)
{
	assay_json_each (record, test->emitted)
		if (assay_json_is(record, "type", type) && index-- == 0)
			return assay_record_data(record);
	return NULL;
}

char *
assay_test_output(const assay_test *test, const char *name)
{
	g_autofree char *path = output_path(test, name);
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

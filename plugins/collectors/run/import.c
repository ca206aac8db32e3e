#include "import.h"

#include <assay/run.h>

#include <string.h>

#define MAX_PROBLEMS 3

/* One run on its way in. */
struct import {
	struct importer *importer;
	assay_step *step;
	assay_run *run;
	const char *name;
	const char *seal;
	const char *sender;
	GHashTable *ids;  /* the run's -> ours */
	json_t *left_out; /* subjects that this engagement does not have, as a set */
	size_t waivers;

	/* Of the step that is being read. */
	const json_t *stored;
	char *part;
	const char *fallback; /* the input for evidence that cites none, once there is such */
};

static const char *const *const nothing = (const char *const[]){ NULL };

/* The reviewer's "source" can weaken the evidence, but never lift a limit that the sender put on
 * it. */
static void
keep_the_weaker(const struct import *import, json_t *custody)
{
	const json_t *ours = json_object_get(import->step->context, "custody");
	const char *scope = assay_json_string_at(import->step->engagement, "/scope/environment");
	gint64 our_validity;
	gint64 their_validity;

	assay_json_copy(custody, ours, "sanitised");
	if (scope &&
	    g_ascii_strcasecmp(scope, assay_json_string_or(ours, "environment", scope)) != 0)
		assay_json_copy(custody, ours, "environment");
	if (assay_duration_parse(assay_json_string(ours, "valid_for"), &our_validity) &&
	    assay_duration_parse(assay_json_string(custody, "valid_for"), &their_validity) &&
	    our_validity < their_validity)
		assay_json_copy(custody, ours, "valid_for");
}

/* The host fills in from the reviewer's "source" whatever this leaves out. */
static char *
custody_of(const struct import *import, const json_t *theirs)
{
	const json_t *manifest = assay_run_manifest(import->run);
	json_auto_t *custody = json_object();

	assay_json_copy(custody, assay_json_at(manifest, "/engagement/scope"), "environment");
	assay_json_set(custody, "collected", assay_json_string(manifest, "date"));
	json_object_update(custody, (json_t *)theirs);
	assay_json_set(custody, "supplied_by", import->sender);
	keep_the_weaker(import, custody);
	return assay_json_dump(custody, 0);
}

static const char *
declare(const struct import *import, const char *name, const char *sha256, const json_t *theirs)
{
	g_autofree char *custody = custody_of(import, theirs);

	return import->step->host->declare_input(import->step->host, name, sha256, custody);
}

/* Turns the run's ids into ours, wherever in a value they are. */
static void
translate(const struct import *import, json_t *value, bool citation)
{
	const char *key;
	json_t *member;

	if (json_is_string(value)) {
		const char *ours = g_hash_table_lookup(import->ids, json_string_value(value));

		/* Left as it is, it could name one of this run's own records. */
		g_autofree char *lost =
			citation && !ours
				? g_strconcat("not imported: ", json_string_value(value), NULL)
				: NULL;

		if (ours != NULL || lost != NULL)
			json_string_set(value, ours ? ours : lost);
	}
	assay_json_each (item, value)
		translate(import, item, citation);
	json_object_foreach (value, key, member)
		translate(import, member,
			  strcmp(key, "evidence") == 0 || strcmp(key, "counterevidence") == 0);
}

/* Sets the subjects of about. Returns false if the record is about none of the step's. */
static bool
place_subjects(struct import *import, const json_t *record, json_t *about)
{
	const json_t *ours = json_object_get(import->step->context, "subjects");
	const json_t *theirs = json_object_get(record, "subjects");

	if (ours == NULL || theirs == NULL)
		return true;
	assay_json_each (subject, theirs) {
		const char *name = json_is_string(subject) ? json_string_value(subject) : "";

		if (assay_json_holds(ours, name))
			assay_json_append(assay_json_ensure(about, "subjects", json_array), name);
		else if (!assay_json_holds(
				 assay_json_at(import->step->engagement, "/scope/subjects"), name))
			json_object_set_new(import->left_out, name, json_true());
	}
	return json_object_get(about, "subjects") != NULL;
}

/* Evidence needs an input to carry its custody, and the step is the nearest thing to one. */
static const char *
input_of_step(struct import *import)
{
	if (import->fallback != NULL)
		return import->fallback;

	g_autofree char *name = g_strdup_printf("%s, step %s", import->name,
						assay_json_string(import->stored, "id"));

	import->fallback =
		declare(import, name, import->seal, json_object_get(import->stored, "custody"));
	return import->fallback;
}

static const char *
give(struct import *import, const char *type, const json_t *data, const json_t *record)
{
	json_auto_t *about = json_pack("{s:s}", "part", import->part);
	const char *input = g_hash_table_lookup(
		import->ids, assay_json_string_or(json_object_get(record, "source"), "input", ""));

	if (!place_subjects(import, record, about))
		return NULL;
	if (input != NULL)
		assay_json_copy(about, json_object_get(record, "source"), "line");
	else if (!g_strv_contains(ASSAY_LIST("step", "unexamined"), type))
		input = input_of_step(import);
	assay_json_set(about, "input", input);

	g_autofree char *data_text = assay_json_dump(data, 0);
	g_autofree char *about_text = assay_json_dump(about, 0);

	return import->step->host->emit(import->step->host, type, data_text, about_text);
}

/* Whether a decision would excuse a gap or end a dispute. */
static bool
is_waiver(const json_t *record)
{
	const json_t *data = assay_record_data(record);

	return assay_json_is(record, "type", "decision") &&
	       !assay_json_is(data, "kind", "deficient") &&
	       !assay_json_is(data, "kind", "disputed");
}

static void
rename_step(const struct import *import, json_t *data)
{
	json_object_set_new(data, "step",
			    assay_json_format("%s+%s",
					      assay_json_string(import->step->context, "step"),
					      import->part));
	if (!assay_json_true(data, "complete"))
		assay_step_warn(import->step, "%s: step \"%s\" had failed: %s", import->name,
				assay_json_string(import->stored, "id"),
				assay_json_string_or(data, "error", ""));
}

static const char *
import_record(struct import *import, const json_t *record)
{
	const char *type = assay_json_string_or(record, "type", "");
	json_t *data = assay_record_data(record);

	if (strcmp(type, "input") == 0)
		return declare(import, assay_json_string_or(data, "path", ""),
			       assay_json_string(data, "sha256"), json_object_get(data, "custody"));
	if (is_waiver(record) && !assay_json_true(import->step->settings, "decisions")) {
		import->waivers++;
		return NULL;
	}

	/* Nothing here can derive it again, so it is the sender's word. */
	if (strcmp(type, "check") == 0 && assay_json_is(data, "outcome", "holds"))
		assay_json_set(data, "basis", "stated");
	if (strcmp(type, "unexamined") == 0)
		json_object_set_new(
			data, "what",
			assay_json_format("%s in %s",
					  assay_json_string_or(data, "what", "something"),
					  import->name));
	if (strcmp(type, "step") == 0)
		rename_step(import, data);
	translate(import, data, false);
	return give(import, type, data, record);
}

static void
begin_step(struct import *import, const json_t *stored)
{
	import->stored = stored;
	g_free(import->part);
	import->part = g_strdelimit(
		g_strdup_printf("%u.%s", import->importer->count, assay_json_string(stored, "id")),
		"@", '.');
	import->fallback = NULL;
}

static bool
import_steps(struct import *import, GError **error)
{
	const json_t *steps = json_object_get(assay_run_manifest(import->run), "steps");
	assay_run_cursor cursor = { NULL };
	assay_line line;
	int found;

	while ((found = assay_run_next(import->run, &cursor, &line, error)) == 1) {
		const json_t *stored = json_array_get(steps, cursor.step);

		if (!assay_json_is(stored, "kind", "collector") &&
		    !assay_json_is(stored, "kind", "probe"))
			continue;
		if (stored != import->stored)
			begin_step(import, stored);

		json_auto_t *record = assay_json_parse(line.text, line.length,
						       assay_json_string(stored, "id"), 0, error);

		if (record == NULL)
			return false;
		if (!json_is_object(assay_record_data(record)) || assay_record_id(record) == NULL)
			return assay_fail(error, "a record of step \"%s\" is malformed",
					  assay_json_string(stored, "id"));

		const char *id = import_record(import, record);

		if (id != NULL)
			g_hash_table_insert(import->ids, g_strdup(assay_record_id(record)),
					    g_strdup(id));
	}
	return found == 0;
}

static bool
verify(const struct import *import, const char *folder, GError **error)
{
	json_auto_t *problems =
		assay_run_verify(folder, assay_json_string(import->step->settings, "key"), error);
	size_t count = json_array_size(problems);

	while (json_array_size(problems) > MAX_PROBLEMS)
		json_array_remove(problems, json_array_size(problems) - 1);

	g_autofree char *list = assay_json_join(problems, ", ");

	if (count > 0)
		return assay_fail(error, "it does not verify (%s%s); have it sent again", list,
				  count > MAX_PROBLEMS ? ", and more" : "");
	return problems != NULL;
}

/* Where the engagement has one unnamed subject, two of the sender's would vouch for each other. */
static bool
check_subjects(const struct import *import, GError **error)
{
	json_t *seen = import->importer->subjects;

	if (json_object_get(import->step->context, "subjects") != NULL)
		return true;
	assay_json_each (subject, assay_json_at(assay_run_manifest(import->run),
						"/engagement/scope/subjects"))
		if (json_is_string(subject))
			assay_json_append_once(seen, json_string_value(subject));

	g_autofree char *list = assay_json_join(seen, ", ");

	return json_array_size(seen) <= 1 ||
	       assay_fail(error,
			  "the evidence is about several subjects (%s); list them in "
			  "engagement.scope.subjects",
			  list);
}

static const char *
sender_of(const struct import *import)
{
	const json_t *ours = json_object_get(import->step->context, "custody");
	const json_t *frame = json_object_get(assay_run_manifest(import->run), "engagement");

	return assay_json_string_or(
		ours, "supplied_by",
		assay_json_string_or(
			ours, "owner",
			assay_json_string_or(frame, "owner", "the sender of the run")));
}

static void
describe_import(const struct import *import)
{
	const json_t *manifest = assay_run_manifest(import->run);
	json_t *data = json_pack("{s:s,s:s,s:b,s:b}", "path", import->name, "supplied_by",
				 import->sender, "signature_verified",
				 json_object_get(import->step->settings, "key") != NULL, "complete",
				 assay_json_true(manifest, "complete"));
	g_autofree char *sums = g_strdup_printf("%s, SHA256SUMS", import->name);
	const char *name;
	json_t *unused;

	for (const char *const *key = ASSAY_LIST("name", "handling", "retention"); *key; key++)
		assay_json_set(data, *key,
			       assay_json_string(json_object_get(manifest, "engagement"), *key));
	assay_emit(import->step, "run.import", data, declare(import, sums, import->seal, NULL), 0);
	json_object_foreach (import->left_out, name, unused) {
		g_autofree char *what =
			g_strdup_printf("the evidence about \"%s\" in %s", name, import->name);

		assay_unexamined(import->step, nothing, what,
				 "this engagement has no such subject");
	}

	g_autofree char *what = g_strdup_printf("decisions in %s that excuse a gap (%zu)",
						import->name, import->waivers);

	if (import->waivers > 0)
		assay_unexamined(import->step, nothing, what,
				 "they are the sender's; set decisions = true to adopt them");
}

bool
import_run(struct importer *importer, const char *folder, const char *name, GError **error)
{
	g_autoptr(assay_run) run = assay_run_open(folder, error);
	g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	json_auto_t *left_out = json_object();
	struct import import = { importer, importer->step, run,
				 name,	   .ids = ids,	   .left_out = left_out };

	if (run == NULL || !verify(&import, folder, error) || !check_subjects(&import, error))
		return false;

	g_autofree char *sums = g_build_filename(folder, "SHA256SUMS", NULL);
	g_autofree char *seal = assay_sha256_file(sums, error);

	if (seal == NULL)
		return false;
	if (json_object_get(importer->seals, seal) == NULL)
		assay_json_set(importer->seals, seal, name);
	import.seal = seal;
	import.sender = sender_of(&import);
	importer->count++;

	bool imported = import_steps(&import, error);

	g_free(import.part);
	describe_import(&import);
	return imported;
}

/* The changes between two images, and what they call for. */
#include "internal.h"

static const struct term changes[] = {
	{ "added", "Added" },
	{ "removed", "Removed" },
	{ "modified", "Modified" },
	{ NULL },
};

enum rank {
	RANK_NOTABLE,
	RANK_PACKAGE,
	RANK_CONFIG,
	RANK_OTHER,
	RANK_ROUTINE, /* caches and the like, which any rebuild changes */
	RANKS,
};

static enum rank
rank_of(const json_t *change)
{
	if (assay_json_true(change, "notable"))
		return RANK_NOTABLE;
	if (assay_json_is(change, "kind", "package"))
		return RANK_PACKAGE;
	if (assay_json_is(change, "kind", "config"))
		return RANK_CONFIG;
	if (g_strv_contains(ASSAY_LIST("cache", "database", "generated"),
			    report_text(change, "category")))
		return RANK_ROUTINE;
	return RANK_OTHER;
}

/* One package in one image of one subject. */
static char *
package_key(const json_t *record, const char *field)
{
	const json_t *change = assay_record_data(record);
	g_autofree char *subjects = report_join(json_object_get(record, "subjects"), ",", SIZE_MAX);

	return g_strjoin("\n", subjects, report_text(change, "target"), report_text(change, field),
			 NULL);
}

/* Adds a sentence, unless text is empty. */
static void
add_note(json_t *row, const char *opening, const char *text)
{
	const char *notes = report_text(row, "notes");

	if (*text != '\0')
		json_object_set_new(row, "notes",
				    json_sprintf("%s%s%s%s%s", notes, *notes ? " " : "", opening,
						 text, g_str_has_suffix(text, ".") ? "" : "."));
}

static json_t *
change_row(const json_t *record)
{
	const json_t *change = assay_record_data(record);
	g_autofree char *fields = report_join(json_object_get(change, "fields"), ", ", SIZE_MAX);
	const char *class =
		assay_json_string_or(change, "ecosystem", assay_json_string(change, "category"));
	json_t *row = records_row(record, ASSAY_LIST("kind", "name", "before", "after", "step"));

	wording_set(row, "state", changes, assay_json_string(change, "change"));
	assay_json_set(row, "tone", rank_of(change) == RANK_NOTABLE ? "bad" : "plain");
	if (class != NULL)
		json_object_set_new(row, "kind",
				    json_sprintf("%s %s", class, report_text(change, "kind")));
	add_note(row, "", report_text(change, "detail"));
	add_note(row, "It differs in ", fields);
	if (assay_json_is(change, "kind", "file"))
		add_note(row, "It belongs to ", report_text(change, "package"));
	json_array_append(assay_json_ensure(row, "retests", json_array),
			  json_object_get(change, "retest"));
	return row;
}

static void
fold(json_t *package, const json_t *file)
{
	json_t *retests = json_object_get(package, "retests");
	json_t *retest = json_object_get(file, "retest");

	json_array_append_new(
		assay_json_ensure(package, "files", json_array),
		json_sprintf("%s (%s)", report_text(file, "name"), report_text(file, "change")));
	if (!json_equal(retest, json_array_get(retests, json_array_size(retests) - 1)))
		json_array_append(retests, retest);
}

static void
count_files(json_t *row)
{
	size_t count = json_array_size(json_object_get(row, "files"));
	g_autofree char *text = report_count(count, "file", "files");

	if (count > 0)
		add_note(row, "With ", text);
}

json_t *
rows_of_changes(report *run)
{
	json_auto_t *records = records_load(run, "change");
	json_auto_t *packages = json_object();
	json_auto_t *ranked = json_array();
	json_t *rows = json_array();

	for (int rank = 0; rank < RANKS; rank++)
		json_array_append_new(ranked, json_array());
	assay_json_each (record, records) {
		const json_t *change = assay_record_data(record);

		if (!assay_json_is(change, "kind", "package"))
			continue;

		g_autofree char *key = package_key(record, "name");
		json_t *row = change_row(record);

		json_array_append_new(json_array_get(ranked, rank_of(change)), row);
		json_object_set(packages, key, row);
	}
	assay_json_each (record, records) {
		const json_t *change = assay_record_data(record);
		g_autofree char *key = package_key(record, "package");
		json_t *package = json_object_get(packages, key);

		if (package != NULL && rank_of(change) >= RANK_OTHER)
			fold(package, change);
		else if (!assay_json_is(change, "kind", "package"))
			json_array_append_new(json_array_get(ranked, rank_of(change)),
					      change_row(record));
	}
	assay_json_each (group, ranked)
		json_array_extend(rows, group);
	assay_json_each (row, rows)
		count_files(row);
	return rows;
}

static bool
needs_any(const json_t *needs, const json_t *checks)
{
	assay_json_each (need, needs)
		if ((assay_json_is(need, "kind", "check") &&
		     assay_json_holds(checks, report_text(need, "name"))) ||
		    needs_any(json_object_get(need, "branches"), checks))
			return true;
	return false;
}

static json_t *
retest_row(const report *run, const json_t *change, const json_t *retest)
{
	json_t *row = json_object();
	json_t *findings = assay_json_ensure(row, "findings", json_array);

	assay_json_copy(row, change, "subjects");
	for (const char *const *key = ASSAY_LIST("behaviour", "privileges", "probes", "checks");
	     *key; key++)
		assay_json_copy(row, retest, *key);
	assay_json_each (finding, run->findings)
		if (needs_any(json_object_get(finding, "needs"), json_object_get(retest, "checks")))
			json_array_append(findings, json_object_get(finding, "ref"));
	return row;
}

/* Changes that call for the same tests share a row. */
json_t *
rows_of_retest(report *run)
{
	json_auto_t *groups = json_object();
	json_t *rows = json_array();

	assay_json_each (change, report_rows(run, REPORT_CHANGES))
		assay_json_each (retest, json_object_get(change, "retests")) {
			json_auto_t *identity =
				json_pack("[O,O?]", retest, json_object_get(change, "subjects"));
			g_autofree char *key = assay_json_dump(identity, 0);
			json_t *name = json_object_get(change, "name");

			if (json_object_get(groups, key) == NULL) {
				json_object_set_new(groups, key, retest_row(run, change, retest));
				json_array_append(rows, json_object_get(groups, key));
			}

			json_t *names = assay_json_ensure(json_object_get(groups, key), "changes",
							  json_array);

			if (json_array_get(names, json_array_size(names) - 1) != name)
				json_array_append(names, name);
		}
	return rows;
}

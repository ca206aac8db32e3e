/* What people decided about requirements. */
#include <assay/kit.h>
#include <assay/table.h>
#include <assay/withhold.h>

#include <string.h>

static const struct assay_option entry_options[] = {
	{ "requirement", ASSAY_STRING, ASSAY_REQUIRED, "SCHEME/ID, or a glob of those" },
	{ "kind", ASSAY_STRING, ASSAY_REQUIRED, "what was decided", NULL,
	  ASSAY_LIST("not-applicable", "deficient", "accepted", "deferred", "disputed", "resolved",
		     "verified") },
	{ "by", ASSAY_STRING, ASSAY_REQUIRED, "who decided" },
	{ "reason", ASSAY_STRING, ASSAY_REQUIRED, "why" },
	{ "until", ASSAY_DATE },
	{ "date", ASSAY_DATE },
	{ "method", ASSAY_STRING, 0, "how it was verified" },
	{ "sha256", ASSAY_STRING, ASSAY_MANY, "the digests of the files that were verified" },
	{ "targets", ASSAY_STRING, ASSAY_MANY, "globs of the targets or workloads that it covers" },
	{ NULL },
};

static const struct assay_table_column columns[] = {
	{ "requirement", true, ASSAY_LIST("requirement id", "control", "id") },
	{ "kind", true, ASSAY_LIST("decision", "type") },
	{ "by", true, ASSAY_LIST("decided by", "approved by", "approver", "who") },
	{ "reason", false, ASSAY_LIST("justification", "rationale", "why") },
	{ "until", false, ASSAY_LIST("valid until", "expires", "expiry", "expiry date") },
	{ "date", false, ASSAY_LIST("decided on", "decision date") },
	{ "method", false, ASSAY_LIST("verification method", "how verified") },
	{ "sha256" },
	{ "targets", false, ASSAY_LIST("target", "workloads", "workload", "applies to") },
	{ "scheme" },
	{ NULL },
};

static bool
is_blank(const char *text)
{
	return text == NULL || text[strspn(text, " \t\n")] == '\0';
}

/* An empty list must not be taken for no list, which covers every target. */
static bool
vet_targets(const json_t *targets, GError **error)
{
	bool blank = targets != NULL && json_array_size(targets) == 0;

	assay_json_each (glob, targets)
		blank |= is_blank(json_string_value(glob));
	return !blank || assay_fail(error, "\"targets\" is empty or has a blank entry; name the "
					   "targets, or leave it out to cover them all");
}

static bool
vet_digests(json_t *entry, GError **error)
{
	json_t *digests = json_object_get(entry, "sha256");

	if (digests != NULL && !assay_json_is(entry, "kind", "verified"))
		return assay_fail(error, "\"sha256\" goes only with a \"verified\" decision");
	if (digests != NULL && json_array_size(digests) == 0)
		return assay_fail(error, "\"sha256\" is empty; give the digests, or leave it out");
	assay_json_each (digest, digests) {
		g_autofree char *normal = assay_digest_normal(json_string_value(digest));

		if (normal == NULL)
			return assay_fail(error,
					  "\"%.80s\" is not a digest; give the 64 hex digits that "
					  "sha256sum prints for the file",
					  json_string_value(digest));
		json_string_set(digest, normal);
	}
	return true;
}

static bool
vet_entry(json_t *entry, GError **error)
{
	if (assay_json_is(entry, "kind", "verified")) {
		if (is_blank(assay_json_string(entry, "method")))
			return assay_fail(error, "a \"verified\" decision needs \"method\": what "
						 "was looked at or tried");
		if (json_object_get(entry, "reason") == NULL)
			json_object_set(entry, "reason", json_object_get(entry, "method"));
	}
	if (!assay_config_check(NULL, entry, "a decision", entry_options, error))
		return false;

	const char *requirement = assay_json_string(entry, "requirement");
	const char *slash = strchr(requirement, '/');
	const char *kind = assay_json_string(entry, "kind");

	if (slash == NULL || slash == requirement || slash[1] == '\0')
		return assay_fail(error,
				  "\"%s\" names no scheme's requirement; write SCHEME/ID, such as "
				  "\"nist-800-190/4.6\"",
				  requirement);
	if (g_strv_contains(ASSAY_LIST("accepted", "deferred"), kind) &&
	    !json_object_get(entry, "until"))
		return assay_fail(error,
				  "%s is %s for no stated time; give the last day as \"until\"",
				  requirement, kind);
	return vet_targets(json_object_get(entry, "targets"), error) && vet_digests(entry, error);
}

static json_t *
entry_of(const struct assay_table *table, size_t row)
{
	const char *scheme = assay_table_value(table, row, "scheme");
	const char *requirement = assay_table_cell(table, row, "requirement");
	g_autofree char *written = assay_withhold(assay_table_cell(table, row, "kind"));
	g_autofree char *kind = written ? g_strdelimit(assay_table_word(written), "_", '-') : NULL;
	g_autofree char *prefix = g_strconcat(scheme ? scheme : "", scheme ? "/" : "", NULL);
	json_t *entry = json_object();

	if (requirement != NULL)
		json_object_set_new(
			entry, "requirement",
			assay_json_format("%s%s",
					  g_str_has_prefix(requirement, prefix) ? "" : prefix,
					  requirement));
	assay_json_set(entry, "kind", g_strcmp0(kind, "n/a") == 0 ? "not-applicable" : kind);
	assay_json_set(entry, "by", assay_table_value(table, row, "by"));
	assay_json_set(entry, "reason", assay_table_value(table, row, "reason"));
	assay_json_set(entry, "method", assay_table_value(table, row, "method"));
	if (assay_table_cell(table, row, "targets") != NULL)
		json_object_set_new(entry, "targets", assay_table_list(table, row, "targets"));
	if (assay_json_is(entry, "kind", "verified") && assay_table_cell(table, row, "sha256"))
		json_object_set_new(entry, "sha256", assay_table_list(table, row, "sha256"));
	return entry;
}

static bool
take_row(assay_step *step, const assay_input *input, const struct assay_table *table, size_t row,
	 GError **error)
{
	json_auto_t *entry = entry_of(table, row);
	g_autoptr(GError) problem = NULL;

	if (!assay_table_day(table, row, "until", entry, error) ||
	    !assay_table_day(table, row, "date", entry, error))
		return false;
	if (!vet_entry(entry, &problem))
		return assay_table_fail(table, row, error, "%s", problem->message);
	assay_emit(step, "decision", json_incref(entry), input->id, assay_table_line(table, row));
	return true;
}

static bool
read_table(assay_step *step, const assay_input *input, void *unused, GError **error)
{
	g_autoptr(assay_table) table = assay_table_read(input->bytes, input->length, input->path,
							columns, step->settings, error);

	if (table == NULL)
		return false;
	assay_table_warn_unread(table, step);
	for (size_t row = 0; row < assay_table_rows(table); row++) {
		g_autoptr(GError) problem = NULL;

		if (!take_row(step, input, table, row, &problem))
			assay_step_fail(step, "%s", problem->message);
	}
	return true;
}

/* This is the check too, so that a decision about no requirement is caught before anything runs. */
static bool
collect(assay_step *step, GError **error)
{
	if (!json_object_get(step->settings, "entries") && !json_object_get(step->settings, "path"))
		return assay_fail(
			error,
			"give \"entries\", a list of decisions, or \"path\", a table of them");
	assay_json_each (entry, json_object_get(step->settings, "entries")) {
		if (!vet_entry(entry, error))
			return assay_fail_within(error, "entry %zu: ", entry_index + 1);
		assay_emit(step, "decision", json_incref(entry), NULL, 0);
	}
	assay_inputs_read(step, "path", ASSAY_TABLE_LIMIT, read_table, NULL);
	return true;
}

ASSAY_ENTRY(collect)

static const struct assay_option options[] = {
	{ "entries", ASSAY_GROUP, ASSAY_MANY,
	  "the decisions, each with requirement, kind, by, reason and perhaps until, targets, "
	  "method or sha256" },
	{ "path", ASSAY_PATH, ASSAY_MANY, "a table with those columns" },
	ASSAY_TABLE_OPTIONS,
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "decisions", .version = PACKAGE_VERSION,
	     .summary = "Records what people decided about requirements", .options = options,
	     .produces = ASSAY_LIST("decision"), .check = collect_entry, .run = collect_entry);

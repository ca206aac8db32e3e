#include "baseline.h"

#include "compare/ages.h"
#include "compare/changes.h"
#include "store/seal.h"

#include <assay/kit.h>

#define KEPT "baseline.standing"
#define SUMMARY "baseline.summary"
#define NAMES_BLOCK 65536

/* Which run it is and who vouches for it, as a new object. */
static json_t *
identify(const struct options *options, const json_t *manifest, GError **error)
{
	const char *folder = options->baseline;
	json_auto_t *problems = assay_run_verify(folder, options->baseline_key, error);
	g_autofree char *sums = g_build_filename(folder, "SHA256SUMS", NULL);
	g_autofree char *signature = g_strconcat(sums, ".sig", NULL);
	g_autofree char *signer = NULL;

	if (json_array_size(problems) > 0)
		assay_fail(error, "%s does not verify: %s; 'assay verify' lists all that changed",
			   folder, json_string_value(json_array_get(problems, 0)));
	if (problems == NULL || json_array_size(problems) > 0 ||
	    !seal_find_signer(folder, manifest, options->baseline_key, &signer, error))
		return NULL;

	g_autofree char *digest = assay_sha256_file(sums, error);

	if (digest == NULL)
		return NULL;
	return json_pack("{s:s+,s:s*,s:s*,s:b,s:b,s:s*,s:b}", "digest", "sha256:", digest, "name",
			 assay_json_string_at(manifest, "/engagement/name"), "date",
			 assay_json_string(manifest, "date"), "complete",
			 assay_json_true(manifest, "complete"), "signed",
			 g_file_test(signature, G_FILE_TEST_EXISTS), "signer", signer,
			 "signer_required", options->baseline_key != NULL);
}

bool
baseline_open(struct assessment *assessment, GError **error)
{
	const struct options *options = assessment->options;

	if (options->baseline == NULL)
		return options->baseline_key == NULL ||
		       assay_fail(error, "--baseline-key needs --baseline RUN");
	if (*options->baseline == '\0')
		return assay_fail(error, "--baseline takes the folder of an earlier run");
	if (options->collect_only)
		return assay_fail(error, "--collect-only draws no conclusions, so there is nothing "
					 "to compare with --baseline; leave one of them out");

	g_autoptr(GStringChunk) names = g_string_chunk_new(NAMES_BLOCK);
	g_autoptr(assay_run) run = assay_run_open(options->baseline, error);
	json_auto_t *identity = run ? identify(options, assay_run_manifest(run), error) : NULL;
	g_autoptr(standing_t) standing = identity ? standing_load(run, names, error) : NULL;

	if (standing == NULL)
		return assay_fail_within(error, "--baseline: ");
	assessment->baseline = json_pack("{s:O}", "baseline", identity);
	json_object_update_new(assessment->baseline, standing_to_json(standing));
	return true;
}

bool
baseline_is_comparison(const json_t *step)
{
	return assay_json_is(step, "kind", "core") && assay_json_at(step, "/records/" SUMMARY);
}

bool
baseline_owns(const json_t *step)
{
	return baseline_is_comparison(step) ||
	       (assay_json_is(step, "kind", "core") && assay_json_at(step, "/records/" KEPT));
}

struct comparison {
	const struct standing *old;
	const struct standing *new;
	json_t *records; /* as assessment_store takes them */
	size_t counts[CHANGE_KINDS];
	size_t accepted;
	json_t *told; /* the workloads that some requirement has lost, by subject */
};

static void
add_record(struct comparison *comparison, const char *type, json_t *data)
{
	if (data != NULL)
		json_array_append_new(comparison->records,
				      json_pack("{s:s,s:o}", "type", type, "data", data));
}

static json_t *
describe(const struct change *change)
{
	json_auto_t *record = standing_fetch(change->first);
	const json_t *judged = change->need ?: change->finding;
	json_t *data = json_pack("{s:s}", "change", changes_kind_names[change->kind]);

	for (const char *const *key = ASSAY_LIST("scheme", "requirement", "title"); *key; key++)
		assay_json_copy(data, change->finding, *key);
	assay_json_set(data, "subject", change->subject);
	assay_json_set(data, "need", assay_json_string(change->need, "name"));
	assay_json_set(data, "check", change->check);
	standing_each (const char, workload, change->workloads)
		assay_json_append(assay_json_ensure(data, "workloads", json_array), workload);
	assay_json_set(data, "was", change->was);
	assay_json_set(data, "now", change->now);
	if (change->accepted)
		json_object_set_new(data, "accepted", json_true());
	assay_json_set(
		data, "detail",
		change->why
			?: assay_json_string(change->check ? assay_record_data(record) : judged,
					     "detail"));
	if (record != NULL)
		json_object_set_new(data, "evidence", json_pack("[s]", assay_record_id(record)));
	return data;
}

/* A requirement counts once for each workload, however many of its needs changed in one way. */
static void
count_change(struct comparison *comparison, const struct change *change, json_t *counted)
{
	g_autofree char *key =
		g_strdup_printf("%d %d %s", change->kind, change->accepted, change->subject ?: "");
	json_t *set = assay_json_ensure(counted, key, json_object);
	size_t before = json_object_size(set);

	standing_each (const char, workload, change->workloads)
		json_object_set_new(set, workload, json_true());
	if (change->workloads->len == 0)
		json_object_set_new(set, "", json_true());
	comparison->counts[change->kind] += json_object_size(set) - before;
	comparison->accepted += change->accepted ? json_object_size(set) - before : 0;
}

static json_t *
told_of(const struct comparison *comparison, const struct change *change)
{
	return assay_json_ensure(comparison->told, change->subject ?: "default", json_object);
}

static void
add_finding(struct comparison *comparison, const char *name)
{
	g_autoptr(GPtrArray) changes = changes_of_finding(comparison->old, comparison->new, name);
	json_auto_t *counted = json_object();

	standing_each (const struct change, change, changes) {
		add_record(comparison, "baseline.change", describe(change));
		count_change(comparison, change, counted);
		if (change->kind == CHANGE_GONE)
			standing_each (const char, workload, change->workloads)
				json_object_set_new(told_of(comparison, change), workload,
						    json_true());
	}
}

/* Those that had a gap are listed under its requirement. */
static void
add_other_workloads(struct comparison *comparison)
{
	g_autoptr(GPtrArray) changes = changes_of_scope(comparison->old, comparison->new);

	standing_each (struct change, change, changes) {
		g_autoptr(GPtrArray) all = change->workloads;

		change->workloads = g_ptr_array_new();
		standing_each (char, workload, all)
			if (json_object_get(told_of(comparison, change), workload) == NULL)
				g_ptr_array_add(change->workloads, workload);
		comparison->counts[CHANGE_GONE] += change->workloads->len;
		if (change->workloads->len > 0)
			add_record(comparison, "baseline.change", describe(change));
	}
}

static void
add_ages(struct comparison *comparison, const char *name, const char *then, const char *today)
{
	/* A baseline that had none of its own first saw all its gaps on its own day. */
	json_auto_t *earlier = json_incref(json_object_get(comparison->old->gaps, name))
				       ?: ages_of_finding(comparison->old, name, NULL, then);

	add_record(comparison, "baseline.gap",
		   ages_of_finding(comparison->new, name, earlier, today));
}

static void
add_all(struct comparison *comparison, json_t *identity, const char *today)
{
	json_auto_t *names = changes_union(comparison->new->findings, comparison->old->findings);
	json_t *summary = json_pack("{s:O*}", "baseline", identity);
	const char *name;
	json_t *unused;

	add_record(comparison, SUMMARY, summary);
	json_object_foreach (names, name, unused)
		add_finding(comparison, name);
	add_other_workloads(comparison);
	json_object_update_missing(names, comparison->old->gaps);
	json_object_foreach (names, name, unused)
		add_ages(comparison, name, assay_json_string_or(identity, "date", today), today);
	for (enum change_kind kind = 0; kind < CHANGE_KINDS; kind++)
		json_object_set_new(summary, changes_kind_names[kind],
				    json_integer((json_int_t)comparison->counts[kind]));
	json_object_set_new(summary, "accepted", json_integer((json_int_t)comparison->accepted));
}

bool
baseline_derive(struct assessment *assessment, const char *id, GError **error)
{
	json_auto_t *manifest = json_pack("{s:O}", "steps", assessment->scheduler.done);
	g_autoptr(assay_run) run = assay_run_attach(assessment->draft->folder, manifest);
	g_autoptr(GStringChunk) names = g_string_chunk_new(NAMES_BLOCK);
	json_auto_t *kept = assay_run_load(run, KEPT, error);
	g_autoptr(standing_t) new = kept ? standing_load(run, names, error) : NULL;

	if (new == NULL)
		return false;
	if (json_array_size(kept) != 1)
		return assay_fail(error, "the run does not hold what its baseline concluded");

	const json_t *data = assay_record_data(json_array_get(kept, 0));
	g_autoptr(standing_t) old = standing_from_json(data, names);
	json_auto_t *records = json_array();
	json_auto_t *told = json_object();
	struct comparison comparison = { old, new, records, .told = told };

	standing_align(old, new);
	add_all(&comparison, json_object_get(data, "baseline"),
		assay_json_string_or(assessment->scheduler.context, "date", ""));
	assessment->new_gaps = comparison.counts[CHANGE_NEW] - comparison.accepted;
	assessment->gone = comparison.counts[CHANGE_GONE];
	return assessment_store(assessment, id, records, error);
}

static bool
is_taken(const struct assessment *assessment, const char *id)
{
	assay_json_each (step, assessment->scheduler.done)
		if (assay_json_is(step, "id", id))
			return true;
	step_each (step, assessment->steps)
		if (g_str_equal(step->id, id))
			return true;
	return false;
}

/* An engagement is free to call one of its own steps "baseline". */
static char *
choose_id(const struct assessment *assessment, const char *stem)
{
	char *id = g_strdup(stem);

	for (int n = 2; is_taken(assessment, id); n++) {
		g_free(id);
		id = g_strdup_printf("%s-%d", stem, n);
	}
	return id;
}

bool
baseline_compare(struct assessment *assessment, GError **error)
{
	if (assessment->baseline == NULL)
		return true;

	g_autofree char *first = choose_id(assessment, "baseline");
	g_autofree char *second = choose_id(assessment, "comparison");
	json_auto_t *records = json_pack("[{s:s,s:O}]", "type", KEPT, "data", assessment->baseline);

	/* It is read back from the run, so that recomputing starts from the very same. */
	return assessment_store(assessment, first, records, error) &&
	       baseline_derive(assessment, second, error);
}

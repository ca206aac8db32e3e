/* A fleet has hundreds of thousands of checks, so records are told apart by their spelling, and few
 * are made trees. */
#include "internal.h"

#include <string.h>

#define MOST_DESTINATIONS 4
#define LONGEST_LIST 200
#define LONGEST_RUNTIME 60

/* From the failure that gives a workload most to that which gives it least. */
static const char *const by_weight[] = {
	"runtime.not-privileged",
	"runtime.no-bypass",
	"runtime.host-files-protected",
	"runtime.host-network-isolated",
	"runtime.processes-isolated",
	"runtime.no-cluster-rights",
	"runtime.egress-restricted",
	"runtime.secrets-withheld",
	"runtime.internal-network-blocked",
	"runtime.neighbours-isolated",
	"runtime.own-kernel",
	"runtime.non-root",
	"runtime.capabilities-dropped",
	"runtime.no-new-privileges",
	"runtime.syscall-filter",
	"runtime.ipc-isolated",
	"runtime.no-residue",
	"runtime.resources-limited",
	"runtime.read-only-root",
	"runtime.baseline-enforced",
};

struct verdict {
	struct report_verdict shown;
	guint rank; /* in by_weight, or just past it */
};

struct sandbox {
	struct report_sandbox shown;
	const char *subjects; /* these three as they are spelt */
	const char *workload;
	const char *shape; /* what the replicas must share for it to be quoted */
	guint32 failures;  /* a bit for each rank, the first being highest */
};

struct census {
	report *run;
	GPtrArray *all;
	size_t configured;     /* how many of them are from configurations, which come first */
	GHashTable *by_key;    /* by step, subjects and workload */
	GHashTable *by_record; /* by the id of a container, without its quotes */
	GHashTable *folds;
	GString *key;
	GString *part;
	GPtrArray *failing; /* the names of the checks that fail, of any kind */
};

/* Appends a member of the record's data or head as JSON text. Returns whether it has one. */
static bool
spell(GString *text, assay_raw_record *record, bool in_data, const char *key)
{
	if (record->split) {
		const struct assay_member *member =
			assay_members_find(in_data ? &record->data : &record->head, key);

		if (member != NULL)
			g_string_append_len(text, member->value, (gssize)member->length);
		return member != NULL;
	}

	const json_t *tree = assay_raw_record_tree(record);
	const json_t *value = json_object_get(in_data ? assay_record_data(tree) : tree, key);
	g_autofree char *dumped = value ? assay_json_dump(value, 0) : NULL;

	g_string_append(text, dumped ?: "");
	return value != NULL;
}

/* These two last until the next call of either. */
static const char *
spelling(struct census *census, assay_raw_record *record, bool in_data, const char *key)
{
	spell(g_string_truncate(census->part, 0), record, in_data, key);
	return census->part->str;
}

/* A member that is a name, or the first of a list of names; or "". */
static const char *
name_in(struct census *census, assay_raw_record *record, bool in_data, const char *key)
{
	char *name = strchr(spelling(census, record, in_data, key), '"');

	if (name == NULL)
		return "";
	name++;
	name[strcspn(name, "\"")] = '\0';
	return name;
}

static const char *
destinations_of(report *run, const json_t *container)
{
	const json_t *listed = assay_json_at(container, "/egress/destinations");
	json_auto_t *texts = json_array();

	if (listed == NULL)
		return assay_json_is(container, "network", "closed") ? "" : NULL;
	assay_json_each (destination, listed) {
		const char *ports = assay_json_string(destination, "ports");
		g_autofree char *text = g_strconcat(report_text(destination, "to"),
						    ports ? " on " : NULL, ports, NULL);

		assay_json_append_once(texts, text);
	}

	g_autofree char *list = records_join(texts, ", ", MOST_DESTINATIONS);

	return report_take(run, report_shorten(list, LONGEST_LIST));
}

static struct sandbox *
sandbox_new(struct census *census, assay_raw_record *record, const char *name_key)
{
	report *run = census->run;
	struct sandbox *sandbox = report_new(run, struct sandbox);

	sandbox->subjects = report_keep(run, spelling(census, record, false, "subjects"));
	sandbox->workload = report_keep(run, spelling(census, record, true, name_key));

	json_auto_t *name = records_clean(json_loads(sandbox->workload, JSON_DECODE_ANY, NULL));

	sandbox->shown.name = report_keep(run, json_string_value(name) ?: "sandbox");
	if (assay_json_at(run->state->engagement, "/scope/subjects") && *sandbox->subjects) {
		json_auto_t *subjects = records_clean(json_loads(sandbox->subjects, 0, NULL));
		g_autofree char *list = records_join(subjects, ", ", SIZE_MAX);

		sandbox->shown.name = report_format(run, "%s (%s)", sandbox->shown.name, list);
	}
	g_ptr_array_add(census->all, sandbox);
	g_hash_table_insert(census->by_key, g_strdup(census->key->str), sandbox);
	return sandbox;
}

/* Some members of the record's data, as the text of an object. */
static const char *
excerpt(struct census *census, assay_raw_record *record, const char *const *keys)
{
	GString *text = g_string_truncate(census->part, 0);

	for (; *keys; keys++) {
		g_string_append(g_string_append(text, text->len ? ",\"" : "{\""), *keys);
		if (!spell(g_string_append(text, "\":"), record, true, *keys))
			g_string_append(text, "null");
	}
	return g_string_append_c(text, '}')->str;
}

/* A controller's template has its kind in its name, and only a kind has a capital there. */
static bool
is_template(const char *name)
{
	for (const char *slash = name; (slash = strpbrk(slash, "\"/")); slash++)
		if (g_ascii_isupper(slash[1]))
			return true;
	return false;
}

static void
describe(struct census *census, assay_raw_record *record, struct sandbox *sandbox)
{
	report *run = census->run;
	const char *shape =
		excerpt(census, record, ASSAY_LIST("isolation", "runtime", "egress", "network"));
	struct report_sandbox *shown = &sandbox->shown;

	if (sandbox->shape != NULL) {
		if (strcmp(shape, sandbox->shape) != 0)
			shown->isolation = shown->runtime = shown->destinations = NULL;
		return;
	}
	sandbox->shape = report_keep(run, shape);

	json_auto_t *facts = records_clean(json_loads(shape, 0, NULL));
	json_auto_t *origin = records_clean(
		json_loads(excerpt(census, record, ASSAY_LIST("file", "format")), 0, NULL));

	shown->file = records_string(run, origin, "file");
	shown->format = records_string(run, origin, "format");
	shown->isolation = records_string(run, facts, "isolation");
	if (*report_text(facts, "runtime") != '\0')
		shown->runtime = report_take(
			run, report_shorten(report_text(facts, "runtime"), LONGEST_RUNTIME));
	shown->destinations = destinations_of(run, facts);
}

/* Sets the key. Returns the member that names the workload. */
static const char *
spell_key(struct census *census, assay_raw_record *record, const char *fallback)
{
	spell(g_string_truncate(census->key, 0), record, false, "step");
	spell(census->key, record, false, "subjects");
	if (spell(census->key, record, true, "workload"))
		return "workload";
	spell(census->key, record, true, fallback);
	return fallback;
}

static void
count_container(struct census *census, assay_raw_record *record)
{
	const char *name_key = spell_key(census, record, "name");
	struct sandbox *sandbox = g_hash_table_lookup(census->by_key, census->key->str)
					  ?: sandbox_new(census, record, name_key);

	sandbox->shown.replicas += !is_template(spelling(census, record, true, "name"));
	describe(census, record, sandbox);
	g_hash_table_insert(census->by_record, g_strdup(name_in(census, record, false, "id")),
			    sandbox);
}

static int
gravity(const struct report_verdict *verdict)
{
	if (verdict->outcome != ASSAY_HOLDS)
		return verdict->outcome == ASSAY_FAILS ? 2 : 1;
	return -(int)verdict->basis;
}

const struct report_verdict *
report_verdict(const struct report_sandbox *sandbox, const char *check, bool probed)
{
	report_each (const struct report_verdict, verdict, sandbox->verdicts)
		if (verdict->probed == probed && strcmp(verdict->check, check) == 0)
			return verdict;
	return NULL;
}

static void
add_verdict(struct census *census, assay_raw_record *record, struct sandbox *sandbox,
	    struct report_verdict found)
{
	struct verdict *verdict =
		(struct verdict *)report_verdict(&sandbox->shown, found.check, found.probed);

	if (verdict != NULL && gravity(&found) <= gravity(&verdict->shown))
		return;
	if (verdict == NULL) {
		verdict = report_new(census->run, struct verdict);
		while (verdict->rank < G_N_ELEMENTS(by_weight) &&
		       strcmp(by_weight[verdict->rank], found.check) != 0)
			verdict->rank++;
		report_add(census->run, &sandbox->shown.verdicts, verdict);
	}
	verdict->shown = found;
	verdict->shown.record = report_keep(census->run, name_in(census, record, false, "id"));
	if (found.outcome == ASSAY_FAILS)
		sandbox->failures |= 1U << (G_N_ELEMENTS(by_weight) - verdict->rank);
}

static void
fold(struct census *census, assay_raw_record *record, const struct sandbox *sandbox)
{
	report *run = census->run;

	g_string_assign(census->key,
			excerpt(census, record, ASSAY_LIST("check", "outcome", "basis", "detail")));
	g_string_append_printf(census->key, "%p", (const void *)sandbox);

	const char *id = report_keep(run, name_in(census, record, false, "id"));
	struct fold *fold = g_hash_table_lookup(census->folds, census->key->str);

	if (fold == NULL) {
		fold = report_new(run, struct fold);
		*fold = (struct fold){ sandbox->shown.name, id };
		g_hash_table_insert(census->folds, g_strdup(census->key->str), fold);
	}
	fold->count++;
	fold->replicas += !is_template(spelling(census, record, true, "target"));
	g_hash_table_insert(run->state->folds, (char *)id, fold);
}

/* An observation speaks for the workload that it names, or for the only one that there is. */
static void
count_observation(struct census *census, assay_raw_record *record, struct report_verdict verdict)
{
	g_autofree char *subjects = g_strdup(spelling(census, record, false, "subjects"));
	g_autofree char *workload = g_strdup(spelling(census, record, true, "workload"));
	const char *name_key = spell_key(census, record, "target");
	struct sandbox *own = g_hash_table_lookup(census->by_key, census->key->str);
	bool for_any =
		*workload == '\0' && census->configured == 1 && verdict.basis != ASSAY_CONFIGURED;
	bool placed = false;

	for (size_t i = 0; own == NULL && i < census->configured; i++) {
		struct sandbox *sandbox = census->all->pdata[i];

		if (strcmp(sandbox->subjects, subjects) == 0 &&
		    (for_any || strcmp(sandbox->workload, workload) == 0)) {
			add_verdict(census, record, sandbox, verdict);
			placed = true;
		}
	}
	if (!placed)
		add_verdict(census, record, own ?: sandbox_new(census, record, name_key), verdict);
}

static void
count_failure(struct census *census, const char *name)
{
	const char *kept = g_string_chunk_insert_const(census->run->state->texts, name);

	if (report_length(census->failing) == 0 || !g_ptr_array_find(census->failing, kept, NULL))
		report_add(census->run, &census->failing, kept);
}

static void
count_check(struct census *census, assay_raw_record *record)
{
	const char *name = name_in(census, record, true, "check");
	enum assay_outcome outcome = checks_outcome(record);

	if (!assay_text_is_name(name))
		return;
	if (outcome == ASSAY_FAILS)
		count_failure(census, name);
	if (!g_str_has_prefix(name, "runtime."))
		return;

	struct report_verdict verdict = {
		.check = g_string_chunk_insert_const(census->run->state->texts, name),
		.outcome = outcome,
		.basis = assay_raw_record_is(record, "basis", "configured") ? ASSAY_CONFIGURED
			 : assay_raw_record_is(record, "basis", "observed") ? ASSAY_OBSERVED
									    : ASSAY_STATED,
	};
	struct sandbox *sandbox =
		g_hash_table_lookup(census->by_record, name_in(census, record, true, "evidence"));

	verdict.probed = sandbox == NULL;
	if (sandbox == NULL) {
		count_observation(census, record, verdict);
		return;
	}
	add_verdict(census, record, sandbox, verdict);
	if (sandbox->shown.replicas > 1 && !census->run->lists_replicas)
		fold(census, record, sandbox);
}

static int
by_rank(const void *one, const void *other)
{
	return (int)(*(struct verdict *const *)one)->rank -
	       (int)(*(struct verdict *const *)other)->rank;
}

static int
by_failures(const void *one, const void *other)
{
	return (int)(*(struct sandbox *const *)other)->failures -
	       (int)(*(struct sandbox *const *)one)->failures;
}

static GHashTable *
table_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void
report_read_sandboxes(report *run)
{
	g_autoptr(assay_raw_record) container =
		assay_raw_record_open(run->step, "runtime.container");
	g_autoptr(assay_raw_record) check = assay_raw_record_open(run->step, "check");
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	g_autoptr(GHashTable) by_key = table_new();
	g_autoptr(GHashTable) by_record = table_new();
	g_autoptr(GHashTable) folds = table_new();
	g_autoptr(GString) key = g_string_new(NULL);
	g_autoptr(GString) part = g_string_new(NULL);
	struct census census = { run, all, 0, by_key, by_record, folds, key, part };

	if (report_only_asks(run))
		return;
	while (assay_raw_record_next(container))
		count_container(&census, container);
	census.configured = all->len;
	while (assay_raw_record_next(check))
		count_check(&census, check);

	/* GLib's sort is stable. */
	g_ptr_array_sort(all, by_failures);
	report_each (struct report_sandbox, sandbox, all)
		if (sandbox->verdicts != NULL)
			g_ptr_array_sort(sandbox->verdicts, by_rank);
	report_add_all(run, &run->sandboxes, all);
	traits_write(run);
	conclusion_add_failures(run, census.failing);
	front_write_notices(run);
}

const char *
sandboxes_name_target(report *run, const char *id, const char *target)
{
	const struct fold *fold = g_hash_table_lookup(run->state->folds, id);

	if (fold == NULL || fold->count == 1)
		return target;
	if (fold->replicas < 2)
		return fold->workload;

	g_autofree char *count = report_count(fold->replicas, "replica", "replicas");

	return report_format(run, "%s (%s)", fold->workload, count);
}

const char *
sandboxes_first_alike(const report *run, const char *id)
{
	const struct fold *fold = g_hash_table_lookup(run->state->folds, id);

	return fold ? fold->first : id;
}

struct report_fix
report_fix_of(report *run, const struct report_verdict *verdict)
{
	json_auto_t *record = records_clean(assay_record_fetch(run->step, verdict->record));
	const json_t *data = assay_record_data(record);
	const json_t *place = json_object_get(data, "place");
	const json_t *step =
		assay_record_data(json_object_get(run->state->steps, report_text(record, "step")));
	const json_t *declared = json_object_get(json_object_get(step, "checks"), verdict->check);
	struct report_fix fix = {
		.problem = records_string(run, data, "detail") ?: verdict->check,
		.remedy = records_string(run, data, "remedy")
				  ?: verdict->outcome == ASSAY_FAILS
				     ? records_string(run, declared, "remedy")
				     : NULL,
		.place = records_string(run, place, "file"),
		.field = records_string(run, place, "field"),
	};
	gint64 line;

	/* A probe's failure can need several changes, none of which has a place. */
	assay_json_each (other, json_object_get(data, "other_fixes"))
		if (fix.remedy != NULL && *report_text(other, "remedy") != '\0' &&
		    json_object_get(other, "place") == NULL)
			fix.remedy = report_format(run, "%s. %s", fix.remedy,
						   report_text(other, "remedy"));
	if (fix.place != NULL && assay_json_integer(place, "line", &line))
		fix.place = report_format(run, "%s:%" G_GINT64_FORMAT, fix.place, line);
	return fix;
}

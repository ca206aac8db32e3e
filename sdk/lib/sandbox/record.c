/* A sandbox as a "runtime.container" record. sdk/schemas describes it. */
#include "model.h"

#include <assay/text.h>
#include <assay/writer.h>

#include <string.h>

/* These are in the order of their enums. */
static const char *const fact_names[FACT_COUNT + 1] = {
	"root",
	"privileged",
	"no_new_privileges",
	"syscall_filter",
	"read_only_root",
	"network",
	"pid",
	"ipc",
	"memory_limit",
	"process_limit",
	"capabilities",
	"environment",
	"secrets",
	"mounts",
	"uid",
	"host_uid",
	"user_namespace",
	"writable_kernel_settings",
	"egress",
	"isolation",
	"neighbours",
	"bypasses",
	"cluster_rights",
	"baseline_enforced",
};
static const char *const label_names[] = { "name",  "workload", "format",    "file",	  "role",
					   "image", "runtime",	"namespace", "workspace", NULL };
static const char *const trait_names[] = { "in-pod", "engine-secrets", "relays", NULL };
static const char *const remark_names[] = { "unknown", "stated", "caveats" };
static const char *const namespace_names[] = { "host", "joined", "private", "closed", NULL };
static const char *const isolation_names[] = { "none", "shared-kernel", "user-space-kernel",
					       "virtual-machine", NULL };
static const char *const destination_kinds[] = { "addresses", "name",	 "resolver",
						 "workloads", "network", NULL };
static const char *const mount_kinds[] = {
	"bind", "root", "node", "device", "volume", "files", NULL
};

#define NAMESPACES (ASSAY_FACT_NETWORK | ASSAY_FACT_PID | ASSAY_FACT_IPC)
#define NUMBERS                                                                                    \
	(ASSAY_FACT_MEMORY_LIMIT | ASSAY_FACT_PROCESS_LIMIT | ASSAY_FACT_UID | ASSAY_FACT_HOST_UID)

/* The words for the values of a fact that is an enum, each of which has four; otherwise NULL. */
static const char *const *
words_of(unsigned fact)
{
	return fact & NAMESPACES	      ? namespace_names
	       : fact == ASSAY_FACT_ISOLATION ? isolation_names
					      : NULL;
}

static void
write_item(GString *json, enum assay_fact list, const struct assay_item *item)
{
	if (list != ASSAY_FACT_MOUNTS && list != ASSAY_FACT_EGRESS) {
		assay_write_text(json, NULL, item->name);
		return;
	}
	assay_write_open(json, NULL, '{');
	if (list == ASSAY_FACT_MOUNTS) {
		assay_write_text(json, "kind", mount_kinds[item->kind]);
		assay_write_text(json, "source", item->name);
		assay_write_text(json, "target", item->target);
		assay_write_flag(json, "read_only", item->read_only);
	} else {
		assay_write_text(json, "kind", destination_kinds[item->destination]);
		assay_write_text(json, "to", item->name);
		assay_write_text(json, "except", item->except);
		assay_write_text(json, "ports", item->ports);
	}
	assay_write_close(json, '}');
}

static void
write_list(GString *json, const assay_sandbox *sandbox, enum assay_fact list, const char *key)
{
	const struct assay_item *item;

	assay_write_open(json, key, '[');
	for (size_t i = 0; (item = assay_sandbox_item(sandbox, list, i)); i++)
		write_item(json, list, item);
	assay_write_close(json, ']');
}

static void
write_fact(GString *json, const assay_sandbox *sandbox, unsigned bit)
{
	const struct fact *state = &sandbox->facts[bit];
	unsigned fact = 1U << bit;

	/* That there is a filter is worth keeping when what it allows is in doubt. */
	bool filtered = fact == ASSAY_FACT_EGRESS && state->remarks[REMARK_DOUBT] != NULL &&
			sandbox->labels[ASSAY_LABEL_ENFORCER] != NULL;

	if (!state->known && state->items == NULL && !filtered)
		return;
	if (fact == ASSAY_FACT_EGRESS) {
		assay_write_open(json, fact_names[bit], '{');
		write_list(json, sandbox, fact, "destinations");
		assay_write_text(json, "enforced_by", sandbox->labels[ASSAY_LABEL_ENFORCER]);
		assay_write_close(json, '}');
	} else if (fact & LISTS) {
		write_list(json, sandbox, fact, fact_names[bit]);
	} else if (words_of(fact) != NULL) {
		assay_write_text(json, fact_names[bit], words_of(fact)[CLAMP(state->value, 0, 3)]);
	} else if (fact & NUMBERS) {
		assay_write_integer(json, fact_names[bit], state->value);
	} else {
		assay_write_flag(json, fact_names[bit], state->value != 0);
	}
}

static bool
applies(const assay_sandbox *sandbox, unsigned bit)
{
	return !(1U << bit & OCCASIONAL & ~sandbox->mentioned);
}

static void
write_remarks(GString *json, const assay_sandbox *sandbox, enum remark kind)
{
	bool opened = false;

	for (unsigned bit = 0; bit < FACT_COUNT; bit++) {
		const struct fact *state = &sandbox->facts[bit];
		const char *sentence = applies(sandbox, bit) ? state->remarks[kind] : NULL;

		/* In a record, a list that is there counts as complete unless it is in doubt. */
		if (sentence == NULL && kind == REMARK_DOUBT && state->items && !state->known)
			sentence = "The list is not known to be complete";
		if (sentence != NULL && !opened) {
			assay_write_open(json, remark_names[kind], '{');
			opened = true;
		}
		assay_write_text(json, fact_names[bit], sentence);
	}
	if (opened)
		assay_write_close(json, '}');
}

static void
write_place(GString *json, const assay_sandbox *sandbox, const char *key,
	    const struct assay_place *place)
{
	if (place->line <= 0 && place->field == NULL && place->remedy == NULL)
		return;
	assay_write_open(json, key, '{');
	if (g_strcmp0(place->file, sandbox->labels[ASSAY_LABEL_FILE]) != 0)
		assay_write_text(json, "file", place->file);
	if (place->line > 0)
		assay_write_integer(json, "line", place->line);
	assay_write_text(json, "field", place->field);
	assay_write_text(json, "remedy", place->remedy);
	assay_write_close(json, '}');
}

static void
write_places(GString *json, const assay_sandbox *sandbox)
{
	const struct assay_item *item;
	char key[64];

	assay_write_open(json, "places", '{');
	for (unsigned bit = 0; bit < FACT_COUNT; bit++) {
		const struct assay_place *own = &sandbox->facts[bit].place;

		if (!(1U << bit & (ASSAY_FACT_UID | ASSAY_FACT_HOST_UID)) && applies(sandbox, bit))
			write_place(json, sandbox, fact_names[bit], own);
		for (size_t i = 0; (item = assay_sandbox_item(sandbox, 1 << bit, i)); i++) {
			if (item->place.field == own->field && item->place.line == own->line &&
			    item->place.file == own->file && item->place.remedy == own->remedy)
				continue;
			g_snprintf(key, sizeof key, "%s/%zu", fact_names[bit], i);
			write_place(json, sandbox, key, &item->place);
		}
	}
	assay_write_close(json, '}');
}

static void
write_traits(GString *json, unsigned traits)
{
	if (traits == 0)
		return;
	assay_write_open(json, "traits", '[');
	for (unsigned bit = 0; trait_names[bit]; bit++)
		if (traits >> bit & 1)
			assay_write_text(json, NULL, trait_names[bit]);
	assay_write_close(json, ']');
}

const char *
assay_sandbox_emit(assay_step *step, const assay_sandbox *sandbox, const char *input, gint64 line)
{
	g_autoptr(GString) json = g_string_sized_new(2000);

	assay_write_open(json, NULL, '{');
	for (size_t label = 0; label_names[label]; label++)
		assay_write_text(json, label_names[label], sandbox->labels[label]);
	write_traits(json, sandbox->traits);
	for (unsigned bit = 0; bit < FACT_COUNT; bit++)
		write_fact(json, sandbox, bit);
	for (enum remark kind = 0; kind < REMARK_COUNT; kind++)
		write_remarks(json, sandbox, kind);
	write_places(json, sandbox);
	assay_write_close(json, '}');
	return assay_emit_text(step, "runtime.container", json->str, input, line);
}

static int
index_of(const char *const *names, const char *name)
{
	for (int i = 0; name && names[i]; i++)
		if (strcmp(names[i], name) == 0)
			return i;
	return -1;
}

static void
load_place(assay_sandbox *sandbox, const json_t *place)
{
	gint64 line = 0;

	assay_json_integer(place, "line", &line);
	assay_sandbox_cite(sandbox, assay_json_string(place, "file"), (int)CLAMP(line, 0, G_MAXINT),
			   assay_json_string(place, "field"));

	const char *remedy = assay_json_string(place, "remedy");

	if (remedy != NULL && *remedy)
		sandbox->cited.remedy = g_string_chunk_insert(sandbox->texts, remedy);
}

static void
load_destination(assay_sandbox *sandbox, const json_t *item)
{
	int kind = index_of(destination_kinds, assay_json_string(item, "kind"));

	if (kind < 0)
		assay_sandbox_doubt(sandbox, ASSAY_FACT_EGRESS,
				    "A destination in the record is of no known kind");
	else
		assay_sandbox_add_destination(
			sandbox, (enum assay_destination)kind, assay_json_string(item, "to"),
			assay_json_string(item, "except"), assay_json_string(item, "ports"));
}

static void
load_item(assay_sandbox *sandbox, enum assay_fact list, const json_t *item)
{
	if (list == ASSAY_FACT_EGRESS) {
		load_destination(sandbox, item);
		return;
	}
	if (list != ASSAY_FACT_MOUNTS) {
		assay_sandbox_add(sandbox, list,
				  json_is_string(item) ? json_string_value(item) : "?");
		return;
	}

	int kind = index_of(mount_kinds, assay_json_string(item, "kind"));

	assay_sandbox_add_mount(sandbox, kind < 0 ? ASSAY_MOUNT_BIND : (enum assay_mount_kind)kind,
				assay_json_string(item, "source"),
				assay_json_string(item, "target"),
				assay_json_true(item, "read_only"));
}

static void
load_fact(assay_sandbox *sandbox, unsigned bit, const json_t *value, const json_t *places)
{
	unsigned fact = 1U << bit;
	const json_t *own = json_object_get(places, fact_names[bit]);
	int mode = words_of(fact) ? index_of(words_of(fact), json_string_value(value)) : -1;
	char key[64];

	if (fact == ASSAY_FACT_EGRESS) {
		assay_sandbox_set_label(sandbox, ASSAY_LABEL_ENFORCER,
					assay_json_string(value, "enforced_by"));
		value = json_object_get(value, "destinations");
	}
	load_place(sandbox, own);
	sandbox->facts[bit].place = sandbox->cited;
	if (mode >= 0)
		assay_sandbox_set(sandbox, fact, mode);
	else if ((fact & NUMBERS) && json_is_integer(value) && json_integer_value(value) >= 0)
		assay_sandbox_set(sandbox, fact, json_integer_value(value));
	else if ((fact & LISTS) && json_is_array(value))
		assay_sandbox_set(sandbox, fact, true);
	else if (!words_of(fact) && !(fact & (NUMBERS | LISTS)) && json_is_boolean(value))
		assay_sandbox_set(sandbox, fact, json_is_true(value));
	else if (value != NULL && !json_is_null(value))
		assay_sandbox_doubt(sandbox, fact, "The record's \"%s\" is not understood",
				    fact_names[bit]);
	assay_json_each (item, fact & LISTS ? value : NULL) {
		g_snprintf(key, sizeof key, "%s/%zu", fact_names[bit], item_index);
		load_place(sandbox, json_object_get(places, key) ?: own);
		load_item(sandbox, fact, item);
	}
}

static void
load_remark(assay_step *step, assay_sandbox *sandbox, enum remark kind, const char *name,
	    const char *sentence)
{
	int bit = index_of(fact_names, name);

	if (bit >= 0) {
		unsigned fact = 1U << bit;

		/* Who it is on the host rests on these. */
		if (fact & (ASSAY_FACT_UID | ASSAY_FACT_HOST_UID))
			fact |= ASSAY_FACT_ROOT;
		sandbox->cited = sandbox->facts[bit].place;
		sandbox_remark(sandbox, kind, fact, sentence);
	} else if (index_of(label_names, name) < 0) {
		g_autofree char *start = g_strndup(name, 100);
		g_autofree char *problem = g_strdup_printf(
			"\"%s\" names \"%s\", which is no fact of a sandbox; did you mean \"%s\"?",
			remark_names[kind], start, assay_text_nearest(start, fact_names));
		g_autofree char *whole = g_strdup_printf("%s (%s)", sentence, problem);

		assay_step_warn(step, "%s: %s", sandbox->labels[ASSAY_LABEL_NAME], problem);
		assay_sandbox_cite(sandbox, NULL, 0, NULL);
		sandbox_remark(sandbox, kind, ASSAY_FACTS_ALL, whole);
	}
}

unsigned
assay_sandbox_traits_in(const json_t *data)
{
	unsigned traits = sandbox_traits_of_format(assay_json_string(data, "format"));

	for (unsigned bit = 0; trait_names[bit]; bit++)
		if (assay_json_holds(json_object_get(data, "traits"), trait_names[bit]))
			traits |= 1U << bit;
	return traits;
}

assay_sandbox *
assay_sandbox_load(assay_step *step, const json_t *data)
{
	assay_sandbox *sandbox = assay_sandbox_new(assay_json_string_or(data, "name", "unnamed"),
						   NULL, assay_json_string(data, "file"));
	const char *name;
	json_t *sentence;

	for (enum assay_label label = ASSAY_LABEL_WORKLOAD; label_names[label]; label++)
		assay_sandbox_set_label(sandbox, label,
					assay_json_string(data, label_names[label]));
	assay_sandbox_add_traits(sandbox, assay_sandbox_traits_in(data));
	for (unsigned bit = 0; bit < FACT_COUNT; bit++)
		load_fact(sandbox, bit, json_object_get(data, fact_names[bit]),
			  json_object_get(data, "places"));
	for (enum remark kind = 0; kind < REMARK_COUNT; kind++) {
		json_t *remarks = json_object_get(data, remark_names[kind]);

		if (remarks != NULL && !json_is_null(remarks) && !json_is_object(remarks))
			assay_sandbox_doubt(
				sandbox, ASSAY_FACTS_ALL,
				"The record's \"%s\" is not a mapping of facts to reasons",
				remark_names[kind]);
		json_object_foreach (remarks, name, sentence)
			load_remark(step, sandbox, kind, name,
				    json_string_length(sentence) > 0 ? json_string_value(sentence)
								     : "No reason was given");
	}
	return sandbox;
}

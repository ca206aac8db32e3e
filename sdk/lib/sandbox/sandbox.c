#include "model.h"

#include <assay/withhold.h>

#include <string.h>

#define ITEM_LIMIT 4096
#define NAME_LIMIT 4096

/* Up to this many items, searching a list is quicker than keeping an index of it. */
#define SHORT_LIST 32

static const char *
keep(assay_sandbox *sandbox, const char *text)
{
	return text ? g_string_chunk_insert(sandbox->texts, text) : NULL;
}

static struct fact *
state_of(const assay_sandbox *sandbox, unsigned facts)
{
	g_assert(facts != 0 && facts < 1U << FACT_COUNT);
	return (struct fact *)&sandbox->facts[g_bit_nth_lsf(facts, -1)];
}

unsigned
sandbox_traits_of_format(const char *format)
{
	static const struct {
		const char *format;
		unsigned traits;
	} implied[] = {
		{ "kubernetes", ASSAY_TRAIT_ENGINE_SECRETS | ASSAY_TRAIT_IN_POD },
		{ "compose", ASSAY_TRAIT_ENGINE_SECRETS | ASSAY_TRAIT_RELAYS },
		{ "docker", ASSAY_TRAIT_ENGINE_SECRETS },
		{ "podman", ASSAY_TRAIT_ENGINE_SECRETS },
		{ "oci", ASSAY_TRAIT_ENGINE_SECRETS },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(implied); i++)
		if (g_strcmp0(format, implied[i].format) == 0)
			return implied[i].traits;
	return 0;
}

assay_sandbox *
assay_sandbox_new(const char *name, const char *format, const char *file)
{
	assay_sandbox *sandbox = g_new0(assay_sandbox, 1);

	sandbox->texts = g_string_chunk_new(1000);
	sandbox->labels[ASSAY_LABEL_NAME] = keep(sandbox, name);
	sandbox->labels[ASSAY_LABEL_WORKLOAD] = sandbox->labels[ASSAY_LABEL_NAME];
	sandbox->labels[ASSAY_LABEL_FORMAT] = keep(sandbox, format);
	sandbox->labels[ASSAY_LABEL_FILE] = sandbox->cited.file = keep(sandbox, file);
	return sandbox;
}

void
assay_sandbox_free(assay_sandbox *sandbox)
{
	for (size_t i = 0; i < FACT_COUNT; i++)
		g_clear_pointer(&sandbox->facts[i].items, g_array_unref);
	g_clear_pointer(&sandbox->listed, g_hash_table_unref);
	g_string_chunk_free(sandbox->texts);
	g_free(sandbox);
}

void
assay_sandbox_set_label(assay_sandbox *sandbox, enum assay_label label, const char *text)
{
	g_autofree char *image = label == ASSAY_LABEL_IMAGE ? assay_withhold_reference(text) : NULL;

	if (text != NULL && *text)
		sandbox->labels[label] = keep(sandbox, image ?: text);
}

void
assay_sandbox_add_traits(assay_sandbox *sandbox, unsigned traits)
{
	sandbox->traits |= traits;
}

bool
assay_sandbox_has(const assay_sandbox *sandbox, enum assay_trait trait)
{
	return (sandbox->traits | sandbox_traits_of_format(sandbox->labels[ASSAY_LABEL_FORMAT])) &
	       trait;
}

void
assay_sandbox_cite(assay_sandbox *sandbox, const char *file, int line, const char *field)
{
	sandbox->cited = (struct assay_place){ file ? keep(sandbox, file)
						    : sandbox->labels[ASSAY_LABEL_FILE],
					       line, keep(sandbox, field) };
}

void
assay_sandbox_set(assay_sandbox *sandbox, unsigned facts, gint64 value)
{
	sandbox->mentioned |= facts;
	for (; facts; facts &= facts - 1) {
		struct fact *state = state_of(sandbox, facts);

		if (state->remarks[REMARK_DOUBT] != NULL)
			continue;
		state->known = true;
		state->value = value;
		state->place = sandbox->cited;
	}
}

/* Whether a check fails on this value, whatever else is so. */
static bool
is_adverse(unsigned fact, gint64 value)
{
	if (fact & (ASSAY_FACT_ROOT | ASSAY_FACT_PRIVILEGED | ASSAY_FACT_WRITABLE_KERNEL_SETTINGS))
		return value != 0;
	if (fact == ASSAY_FACT_ISOLATION)
		return value <= ASSAY_ISOLATION_SHARED_KERNEL;
	return value == 0 && !(fact & LISTS);
}

void
sandbox_remark(assay_sandbox *sandbox, enum remark kind, unsigned facts, const char *sentence)
{
	const char *kept = NULL;

	if (kind == REMARK_DOUBT)
		sandbox->mentioned |= facts;
	if ((facts & ASSAY_FACTS_ALL) == ASSAY_FACTS_ALL)
		facts |= ASSAY_FACT_EGRESS | ASSAY_FACT_ISOLATION | ASSAY_FACT_NEIGHBOURS |
			 OCCASIONAL;
	for (; facts; facts &= facts - 1) {
		struct fact *state = state_of(sandbox, facts);

		if (state->remarks[kind] != NULL)
			continue;
		state->remarks[kind] = kept = kept ? kept : keep(sandbox, sentence);
		if (kind != REMARK_DOUBT ||
		    (state->known && is_adverse(facts & -facts, state->value)))
			continue;
		state->known = false;
		state->place = sandbox->cited;
	}
}

void
assay_sandbox_doubt(assay_sandbox *sandbox, unsigned facts, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *sentence = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	sandbox_remark(sandbox, REMARK_DOUBT, facts, sentence);
}

void
assay_sandbox_take_word(assay_sandbox *sandbox, unsigned facts, const char *sentence)
{
	sandbox_remark(sandbox, REMARK_WORD, facts, sentence);
}

void
assay_sandbox_caveat(assay_sandbox *sandbox, unsigned facts, const char *sentence)
{
	sandbox_remark(sandbox, REMARK_CAVEAT, facts, sentence);
}

static bool
fits(const char *pattern, const char *text)
{
	return pattern == NULL || (text != NULL && g_pattern_match_simple(pattern, text));
}

static void
advise_at(assay_sandbox *sandbox, const struct assay_remedy *row, unsigned fact,
	  struct assay_place *place, const char *item)
{
	for (; row->text != NULL && place->remedy == NULL; row++)
		if ((row->facts & fact) && fits(row->field, place->field) && fits(row->item, item))
			place->remedy = keep(sandbox, row->text);
}

void
assay_sandbox_advise(assay_sandbox *sandbox, const struct assay_remedy *table)
{
	for (unsigned fact = 1; fact <= ASSAY_FACT_LAST; fact *= 2) {
		struct fact *state = state_of(sandbox, fact);

		if (state->known && is_adverse(fact, state->value))
			advise_at(sandbox, table, fact, &state->place, NULL);
		for (guint i = 0; state->items && i < state->items->len; i++) {
			struct assay_item *item =
				&g_array_index(state->items, struct assay_item, i);

			advise_at(sandbox, table, fact, &item->place, item->name);
		}
	}
}

static bool
is_repeat(assay_sandbox *sandbox, enum assay_fact list, const struct assay_item *item)
{
	const struct assay_item *old;

	for (size_t i = 0; i < SHORT_LIST; i++) {
		if ((old = assay_sandbox_item(sandbox, list, i)) == NULL)
			return false;
		if (strcmp(old->name, item->name) == 0 && !g_strcmp0(old->target, item->target) &&
		    old->kind == item->kind && old->read_only == item->read_only &&
		    old->destination == item->destination &&
		    !g_strcmp0(old->except, item->except) && !g_strcmp0(old->ports, item->ports))
			return true;
	}
	if (sandbox->listed == NULL)
		sandbox->listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return !g_hash_table_add(sandbox->listed,
				 g_strdup_printf("%d %d %d %d %zu %s%s|%s", list, item->kind,
						 item->read_only, item->destination, strlen(item->name), item->name,
						 item->target ?: item->ports ?: "", item->except ?: ""));
}

static bool
is_too_long(const char *text)
{
	return text != NULL && strnlen(text, NAME_LIMIT) == NAME_LIMIT;
}

static void
add_item(assay_sandbox *sandbox, enum assay_fact list, struct assay_item item)
{
	struct fact *state = state_of(sandbox, list);

	sandbox->mentioned |= list;
	if (item.name == NULL || *item.name == '\0') {
		assay_sandbox_doubt(sandbox, list, "%s",
				    list == ASSAY_FACT_MOUNTS ? "A mount has no source"
							      : "An item of a list has no name");
		return;
	}
	if (assay_sandbox_item(sandbox, list, ITEM_LIMIT - 1) != NULL || is_too_long(item.name) ||
	    is_too_long(item.target) || is_too_long(item.except) || is_too_long(item.ports)) {
		assay_sandbox_doubt(sandbox, list,
				    "A list has over %d items, or one of over %d bytes", ITEM_LIMIT,
				    NAME_LIMIT - 1);
		return;
	}
	if (is_repeat(sandbox, list, &item))
		return;
	if (state->items == NULL)
		state->items = g_array_new(FALSE, FALSE, sizeof item);
	item.name = keep(sandbox, item.name);
	item.target = keep(sandbox, item.target);
	item.except = keep(sandbox, item.except);
	item.ports = keep(sandbox, item.ports);
	item.place = sandbox->cited;
	g_array_append_val(state->items, item);
}

void
assay_sandbox_add(assay_sandbox *sandbox, enum assay_fact list, const char *name)
{
	add_item(sandbox, list, (struct assay_item){ name });
}

void
assay_sandbox_add_mount(assay_sandbox *sandbox, enum assay_mount_kind kind, const char *source,
			const char *target, bool read_only)
{
	add_item(sandbox, ASSAY_FACT_MOUNTS,
		 (struct assay_item){ source, .kind = kind, .target = target,
				      .read_only = read_only });
}

void
assay_sandbox_add_destination(assay_sandbox *sandbox, enum assay_destination kind, const char *name,
			      const char *except, const char *ports)
{
	add_item(sandbox, ASSAY_FACT_EGRESS,
		 (struct assay_item){ name, .destination = kind,
				      .except = except && *except ? except : NULL,
				      .ports = ports && *ports ? ports : NULL });
}

bool
assay_sandbox_mentions(const assay_sandbox *sandbox, enum assay_fact fact)
{
	return sandbox->mentioned & fact;
}

const char *
assay_sandbox_label(const assay_sandbox *sandbox, enum assay_label label)
{
	return sandbox->labels[label];
}

bool
assay_sandbox_get(const assay_sandbox *sandbox, enum assay_fact fact, gint64 *value)
{
	const struct fact *state = state_of(sandbox, fact);

	if (state->known && value != NULL)
		*value = state->value;
	return state->known;
}

bool
assay_sandbox_is(const assay_sandbox *sandbox, enum assay_fact fact, gint64 value)
{
	const struct fact *state = state_of(sandbox, fact);

	return state->known && state->value == value;
}

const struct assay_item *
assay_sandbox_item(const assay_sandbox *sandbox, enum assay_fact list, size_t index)
{
	const GArray *items = state_of(sandbox, list)->items;

	return items && index < items->len ? &g_array_index(items, struct assay_item, index) : NULL;
}

const struct assay_item *
assay_sandbox_find(const assay_sandbox *sandbox, enum assay_fact list, const char *name)
{
	const struct assay_item *item;
	size_t index = 0;

	while ((item = assay_sandbox_item(sandbox, list, index++)) && strcmp(item->name, name) != 0)
		continue;
	return item;
}

const char *
assay_sandbox_doubt_of(const assay_sandbox *sandbox, enum assay_fact fact)
{
	return state_of(sandbox, fact)->remarks[REMARK_DOUBT];
}

const char *
assay_sandbox_word_of(const assay_sandbox *sandbox, enum assay_fact fact)
{
	return state_of(sandbox, fact)->remarks[REMARK_WORD];
}

const char *
assay_sandbox_caveat_of(const assay_sandbox *sandbox, enum assay_fact fact)
{
	return state_of(sandbox, fact)->remarks[REMARK_CAVEAT];
}

const struct assay_place *
assay_sandbox_place_of(const assay_sandbox *sandbox, enum assay_fact fact)
{
	const struct assay_place *place = &state_of(sandbox, fact)->place;

	return place->line > 0 || place->field || place->remedy ? place : NULL;
}

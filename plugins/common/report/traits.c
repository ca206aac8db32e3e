/* What the boundary is and where its workloads can connect. Only a check can say that something is
 * so; the configuration just names the runtime and the destinations. */
#include "internal.h"

#include <string.h>

#define TRAIT(tone, one, many) ((struct report_trait){ one, many, NULL, 0, REPORT_TONE_##tone })
#define CAN(tone, words) TRAIT(tone, "can " words, "can " words)
#define MAY(words) TRAIT(DOUBT, "may " words " (unknown)", "may " words " (unknown)")

static const struct {
	const char *check;
	const char *text;
} exposures[] = {
	{ "runtime.not-privileged", "is privileged" },
	{ "runtime.no-bypass", "can bypass the sandbox" },
	{ "runtime.host-files-protected", "reaches the host's files" },
	{ "runtime.host-network-isolated", "reaches the host's network" },
	{ "runtime.processes-isolated", "sees the host's processes" },
	{ "runtime.no-cluster-rights", "has rights in the cluster" },
	{ "runtime.secrets-withheld", "holds secrets" },
	{ "runtime.internal-network-blocked", "reaches private networks" },
	{ "runtime.neighbours-isolated", "reaches other sandboxes" },
};

/* A failure stands, whoever found it. A pass counts unless probes tried and could not decide. */
static const struct report_verdict *
deciding(const struct report_sandbox *sandbox, const char *check)
{
	static const struct report_verdict none = { .outcome = ASSAY_UNKNOWN };
	const struct report_verdict *configured = report_verdict(sandbox, check, false);
	const struct report_verdict *probed = report_verdict(sandbox, check, true);

	if (configured != NULL && configured->outcome == ASSAY_FAILS)
		return configured;
	return probed ?: configured ?: &none;
}

static bool
fails(const struct report_sandbox *sandbox, const char *check)
{
	return deciding(sandbox, check)->outcome == ASSAY_FAILS;
}

static struct report_trait
resting_on(const struct report_verdict *verdict, const char *detail, struct report_trait trait)
{
	trait.bases = 1U << verdict->basis;
	trait.detail = detail;
	if (trait.tone == REPORT_TONE_GOOD && verdict->basis == ASSAY_STATED)
		trait.tone = REPORT_TONE_STATED;
	return trait;
}

static struct report_trait
kernel_of(const struct report_sandbox *sandbox, bool holds)
{
	const char *isolation = sandbox->isolation ?: "";

	if (!holds && strcmp(isolation, "none") == 0)
		return TRAIT(BAD, "runs on the host with no sandbox",
			     "run on the host with no sandbox");
	if (!holds)
		return TRAIT(BAD, "shares the host's kernel", "share the host's kernel");
	if (strcmp(isolation, "virtual-machine") == 0)
		return TRAIT(GOOD, "runs in a virtual machine", "run in a virtual machine");
	if (strcmp(isolation, "user-space-kernel") == 0)
		return TRAIT(GOOD, "runs on a user-space kernel", "run on a user-space kernel");
	return TRAIT(GOOD, "does not call the host's kernel directly",
		     "do not call the host's kernel directly");
}

static struct report_trait
boundary_of(const struct report_sandbox *sandbox)
{
	const struct report_verdict *verdict = deciding(sandbox, "runtime.own-kernel");
	bool holds = verdict->outcome == ASSAY_HOLDS;

	if (verdict->outcome == ASSAY_UNKNOWN)
		return MAY("share the host's kernel");
	return resting_on(verdict, holds ? sandbox->runtime : NULL, kernel_of(sandbox, holds));
}

static struct report_trait
reach_of(const struct report_sandbox *sandbox)
{
	const struct report_verdict *verdict = deciding(sandbox, "runtime.egress-restricted");
	const struct report_verdict *inward = deciding(sandbox, "runtime.internal-network-blocked");
	bool inside = inward->outcome == ASSAY_FAILS;
	const char *listed = sandbox->destinations;

	if (verdict->outcome == ASSAY_UNKNOWN && inside)
		return resting_on(
			inward, NULL,
			CAN(BAD, "connect to private networks, and perhaps to the internet"));
	if (verdict->outcome == ASSAY_UNKNOWN)
		return MAY("be able to connect to any host");
	if (verdict->outcome == ASSAY_FAILS && verdict->probed)
		return resting_on(verdict, NULL,
				  CAN(BAD, "connect to an address that should be blocked"));
	if (verdict->outcome == ASSAY_FAILS)
		return resting_on(verdict, NULL, CAN(BAD, "connect to arbitrary outside hosts"));
	if (inside)
		return resting_on(
			verdict, NULL,
			CAN(BAD, "connect to private networks, though not freely to the internet"));
	if (verdict->probed && verdict->basis == ASSAY_OBSERVED)
		return resting_on(verdict, NULL,
				  TRAIT(GOOD, "was denied the outside connections that were tried",
					"were denied the outside connections that were tried"));
	if (listed != NULL && *listed == '\0' && !verdict->probed)
		return resting_on(verdict, NULL,
				  TRAIT(GOOD, "has no route out", "have no route out"));
	return resting_on(verdict, verdict->probed ? NULL : listed,
			  CAN(GOOD, "connect only to permitted destinations"));
}

GPtrArray *
report_exposures(const struct report_sandbox *sandbox)
{
	GPtrArray *texts = g_ptr_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(exposures); i++)
		if (fails(sandbox, exposures[i].check))
			g_ptr_array_add(texts, (char *)exposures[i].text);
	return texts;
}

char *
report_trait_line(const struct report_trait *trait, bool plural)
{
	GString *line = g_string_new(plural ? trait->many : trait->one);
	const char *lead = trait->detail ? "; " : " (";

	if (trait->detail != NULL)
		g_string_append_printf(line, " (%s", trait->detail);
	for (enum assay_basis basis = ASSAY_STATED; basis <= ASSAY_OBSERVED; basis++) {
		if (trait->bases & (1U << basis)) {
			g_string_append(g_string_append(line, lead), assay_basis_name(basis));
			lead = " or ";
		}
	}
	return g_string_free(trait->bases ? g_string_append_c(line, ')') : line, FALSE);
}

static char *
words_of(const void *trait)
{
	return g_strdup(((const struct report_trait *)trait)->one);
}

/* What a group of like traits have in common, in words. For g_free. */
static char *
common_line(const GPtrArray *alike)
{
	struct report_trait common = *(const struct report_trait *)report_item(alike, 0);

	report_each (const struct report_trait, trait, alike) {
		common.bases |= trait->bases;
		if (g_strcmp0(common.detail, trait->detail) != 0)
			common.detail = NULL;
	}
	return report_trait_line(&common, alike->len > 1);
}

/* A new list of the sandboxes' traits at some offset, in groups of those that read alike. */
static GPtrArray *
group_traits(const report *run, size_t offset)
{
	g_autoptr(GPtrArray) traits = g_ptr_array_new();

	report_each (struct report_sandbox, sandbox, run->sandboxes)
		g_ptr_array_add(traits, G_STRUCT_MEMBER_P(sandbox, offset));
	return report_groups(traits, words_of);
}

static void
append_counted(GString *sentence, const GPtrArray *groups)
{
	report_each (const GPtrArray, alike, groups) {
		g_autofree char *line = common_line(alike);
		g_autofree char *counted = report_count(alike->len, line, line);

		if (alike_index > 0)
			g_string_append(sentence, alike_index + 1 < groups->len ? ", " : " and ");
		g_string_append(sentence, groups->len > 1 ? "" : "all ");
		g_string_append(sentence, groups->len > 1 ? counted : line);
	}
}

/* A boundary that can be bypassed must not be reported without saying so. */
static void
append_ways_round(GString *sentence, const report *run)
{
	size_t count = 0;

	report_each (const struct report_sandbox, sandbox, run->sandboxes)
		count += fails(sandbox, "runtime.not-privileged") ||
			 fails(sandbox, "runtime.no-bypass");

	g_autofree char *counted = report_count(count, "workload has", "workloads have");

	if (count > 0)
		g_string_append_printf(
			sentence,
			" %s privileges or a bypass with which %s may escape the sandbox.",
			report_length(run->sandboxes) > 1 ? counted : "It has",
			count > 1 ? "they" : "it");
}

/* Whether something that was not examined could add a workload, or change what is said of one. */
static bool
may_be_partial(report *run)
{
	records_each (record, run, "unexamined") {
		const json_t *affects = json_object_get(assay_record_data(record), "affects");

		assay_json_each (type, affects)
			if (g_regex_match_simple("^(runtime\\.|probe\\.|check$|\\*$)",
						 json_string_value(type) ?: "", 0, 0))
				return true;
	}
	return false;
}

void
traits_write(report *run)
{
	size_t count = report_length(run->sandboxes);

	if (count == 0)
		return;
	report_each (struct report_sandbox, sandbox, run->sandboxes) {
		sandbox->boundary = boundary_of(sandbox);
		sandbox->reach = reach_of(sandbox);
	}

	g_autoptr(GPtrArray) boundaries =
		group_traits(run, offsetof(struct report_sandbox, boundary));
	g_autoptr(GPtrArray) reaches = group_traits(run, offsetof(struct report_sandbox, reach));
	g_autofree char *workloads = report_count(count, "workload", "workloads");
	g_autoptr(GString) sentence = g_string_new(NULL);

	if (boundaries->len == 1 && reaches->len == 1) {
		g_autofree char *boundary = common_line(boundaries->pdata[0]);
		g_autofree char *reach = common_line(reaches->pdata[0]);

		g_string_printf(sentence, "The %s %s and %s", count > 1 ? workloads : "workload",
				boundary, reach);
	} else {
		g_string_printf(sentence, "Of %s, ", workloads);
		append_counted(sentence, boundaries);
		append_counted(g_string_append(sentence, ". On the network, "), reaches);
	}
	append_ways_round(g_string_append_c(sentence, '.'), run);
	if (may_be_partial(run))
		g_string_append(sentence,
				" Some evidence that could change this was not examined.");
	run->boundary = report_keep(run, sentence->str);
}

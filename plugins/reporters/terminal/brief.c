/* The summary is laid out with less and less of each list, until it fits. Whatever is left out is
 * counted. */
#include "brief.h"

#include <common/report/sandboxes.h>
#include <common/report/sections.h>
#include <common/report/trace.h>

#include <string.h>

/* The program adds up to three of its own, to make 60. */
#define MOST_LINES 57
#define MOST_NAMES 8

#define MOST_SANDBOXES 20
#define LONGEST_PLACE 600
#define LONGEST_REMEDY 600

/* How much to show of each list. */
struct measure {
	size_t fixes; /* of each sandbox, and the leads of each other gap */
	size_t items; /* of each other list */
	size_t characters;
	bool explains; /* without it, a fix gives only its remedy, and a gap none */
	bool dense;    /* a sandbox is one paragraph and its fixes */
	size_t sandboxes;
};

/* After the last of these, sandboxes are left out. */
static const struct measure measures[] = {
	{ 8, 6, 400, true },	    { 6, 4, 400, true },  { 4, 3, 300, true },
	{ 3, 2, 300, true },	    { 2, 2, 300, true },  { 3, 2, 220, false },
	{ 2, 2, 220, false },	    { 2, 1, 160, false }, { 2, 1, 110, false, true },
	{ 1, 1, 110, false, true },
};

/* For a very narrow terminal. */
static const struct measure least = { 0, 0, 40, false, true };

struct brief {
	struct screen *screen;
	report *run;
	struct measure most;
	const GPtrArray *unprobed; /* the findings that wait for probes which were not run */
};

static void
print_text(const struct brief *brief, const char *style, const char *text)
{
	g_autofree char *shown = report_shorten(text, brief->most.characters);

	screen_words(brief->screen, style, shown);
}

static void
print_line(const struct brief *brief, int indent, const char *style, const char *label,
	   const char *text)
{
	screen_begin(brief->screen, indent, indent + 2);
	screen_words(brief->screen, style, label);
	print_text(brief, NULL, text);
	screen_end(brief->screen);
}

/* Returns whether the item at this index is to be shown. If not, says how many are left. */
static bool
has_room(const struct brief *brief, const GPtrArray *list, size_t index, size_t most)
{
	if (index < most)
		return true;

	g_autofree char *rest = report_count(report_length(list) - index, "more", "more");

	print_line(brief, 2, "faint", "and", rest);
	return false;
}

/* Returns how many of the list's items to show below it. */
static size_t
print_heading(const struct brief *brief, const GPtrArray *list, size_t most, const char *title)
{
	size_t count = report_length(list);
	g_autofree char *part = g_strdup_printf("(%zu of %zu)", most, count);

	if (count == 0)
		return 0;
	screen_end(brief->screen);
	print_line(brief, 0, "strong", title, count > most ? part : "");
	return MIN(count, most);
}

static void
print_opening(const struct brief *brief)
{
	const report *run = brief->run;
	g_autofree char *title = report_shorten(run->title, brief->most.characters);
	g_autofree char *line = g_strdup_printf("%s, as of %s", title, run->date);

	report_each (const struct report_alert, alert, run->alerts) {
		g_autofree char *label = g_strconcat(alert->title, ":", NULL);

		if (!has_room(brief, run->alerts, alert_index, MAX(brief->most.items, 1)))
			break;
		print_line(brief, 0, "bad", label, alert->text);
	}
	screen_paragraph(brief->screen, 0, "strong", line);
	if (run->boundary != NULL)
		screen_paragraph(brief->screen, 0, NULL, run->boundary);
	screen_paragraph(brief->screen, 0, report_tone_name(run->tone), run->conclusion);

	/* The last line has the count of a single scheme. */
	report_each (const struct report_fact, count, run->counts) {
		g_autofree char *label = g_strconcat(count->label, ":", NULL);

		if (run->counts->len == 1 ||
		    !has_room(brief, run->counts, count_index, 2 * brief->most.items + 1))
			break;
		print_line(brief, 2, "strong", label, count->text);
	}
	if (run->since != NULL)
		screen_paragraph(brief->screen, 0, report_tone_name(run->since_tone), run->since);
	report_each (const struct report_question, question, run->questions) {
		if (!has_room(brief, run->questions, question_index, 4 * brief->most.items + 1))
			break;
		print_line(brief, 2, NULL, "-", question->question);
	}
	report_each (const struct report_offer, offer, run->offers) {
		g_autofree char *label = g_strconcat(offer->title, ":", NULL);
		g_autofree char *names = report_join(offer->plugins, ", ", SIZE_MAX);

		print_line(brief, 0, "strong", label, names);
	}
	if (run->offers != NULL)
		screen_paragraph(brief->screen, 0, NULL,
				 "The full report says who can issue what for each.");
}

/* One setting can fail several checks, and is one fix. Returns whether this one is new. */
static bool
print_fix(const struct brief *brief, const struct report_verdict *verdict, json_t *places)
{
	struct report_fix fix = report_fix_of(brief->run, verdict);
	g_autofree char *whole = g_strdup_printf("%s%s%s:", fix.place ?: verdict->check,
						 fix.field ? ", " : "", fix.field ?: "");
	g_autofree char *place = report_shorten(whole, LONGEST_PLACE);
	g_autofree char *problem = g_strconcat(fix.problem, ".", NULL);
	g_autofree char *advice = g_strconcat(fix.remedy, ".", NULL);

	/* Half an instruction could be followed, so it gets its room whatever else is cut. */
	g_autofree char *remedy = advice ? report_shorten(advice, LONGEST_REMEDY) : NULL;

	if (assay_json_holds(places, whole))
		return false;
	assay_json_append(places, whole);
	screen_begin(brief->screen, 2, 6);
	screen_words(brief->screen, "bad", "Fix");
	screen_words(brief->screen, "strong", place);
	if (remedy == NULL || brief->most.explains)
		print_text(brief, NULL, problem);
	if (remedy != NULL)
		screen_words(brief->screen, NULL, remedy);
	screen_end(brief->screen);
	return true;
}

static void
print_doubt(const struct brief *brief, const struct report_verdict *verdict)
{
	struct report_fix fix = report_fix_of(brief->run, verdict);
	g_autofree char *text =
		g_strdup_printf("%s: %s.", strchr(verdict->check, '.') + 1, fix.problem);
	g_autofree char *remedy = fix.remedy ? g_strconcat(fix.remedy, ".", NULL) : NULL;

	screen_begin(brief->screen, 2, 6);
	screen_words(brief->screen, "doubt", "Unknown");
	print_text(brief, NULL, text);
	if (remedy != NULL)
		print_text(brief, NULL, remedy);
	screen_end(brief->screen);
}

static void
print_names(const struct brief *brief, const char *style, const char *label, const GPtrArray *names)
{
	g_autofree char *list = report_join(names, ", ", brief->most.explains ? MOST_NAMES : 2);
	g_autofree char *text = g_strconcat(list, ".", NULL);

	if (names->len == 0)
		return;
	screen_words(brief->screen, style, label);
	screen_words(brief->screen, NULL, text);
}

static void
print_verdicts(const struct brief *brief, const struct report_sandbox *sandbox)
{
	g_autoptr(GPtrArray) failing = g_ptr_array_new();
	g_autoptr(GPtrArray) unknown = g_ptr_array_new();
	json_auto_t *fixes = json_array();
	size_t doubts = 0, held = 0, stated = 0;

	report_each (const struct report_verdict, verdict, sandbox->verdicts) {
		if (report_is_outweighed(sandbox, verdict))
			continue;
		if (verdict->outcome == ASSAY_FAILS &&
		    (json_array_size(fixes) == brief->most.fixes ||
		     !print_fix(brief, verdict, fixes)))
			g_ptr_array_add(failing, strchr(verdict->check, '.') + 1);
		held += verdict->outcome == ASSAY_HOLDS;
		stated += verdict->outcome == ASSAY_HOLDS && verdict->basis == ASSAY_STATED;
	}
	if (brief->most.dense && json_array_size(fixes) > 0)
		return;

	size_t reasons = brief->most.explains ? brief->most.fixes / 3 : 0;

	report_each (const struct report_verdict, verdict, sandbox->verdicts) {
		if (verdict->outcome != ASSAY_UNKNOWN || report_is_outweighed(sandbox, verdict))
			continue;
		if (doubts++ < reasons)
			print_doubt(brief, verdict);
		else
			g_ptr_array_add(unknown, strchr(verdict->check, '.') + 1);
	}

	g_autofree char *count = report_count(held, "check", "checks");
	g_autofree char *passes = stated ? g_strdup_printf("%s, %zu only as stated.", count, stated)
					 : g_strconcat(count, ".", NULL);

	screen_begin(brief->screen, 2, 4);
	print_names(brief, "bad", "Also fails:", failing);
	print_names(brief, "doubt", reasons ? "Also unknown:" : "Unknown:", unknown);
	screen_words(brief->screen, "good", "Holds:");
	screen_words(brief->screen, NULL, passes);
	screen_end(brief->screen);
}

/* It is never cut short, which could lose the words that qualify it. */
static void
print_trait(struct screen *screen, const char *label, enum report_tone tone, const char *text)
{
	screen_begin(screen, 2, 4);
	screen_words(screen, report_tone_name(tone), label);
	screen_words(screen, NULL, text);
	screen_end(screen);
}

static void
print_sandbox(const struct brief *brief, const struct report_sandbox *sandbox)
{
	struct screen *screen = brief->screen;
	g_autoptr(GPtrArray) notes = g_ptr_array_new();
	g_autoptr(GPtrArray) reach = report_exposures(sandbox);
	g_autofree char *replicas = report_count(sandbox->replicas, "replica", "replicas");
	g_autofree char *boundary = report_trait_line(&sandbox->boundary, false);
	g_autofree char *network = report_trait_line(&sandbox->reach, false);

	if (sandbox->replicas > 1)
		g_ptr_array_add(notes, replicas);
	if (sandbox->format != NULL)
		g_ptr_array_add(notes, (char *)sandbox->format);
	if (sandbox->file != NULL && strstr(sandbox->name, sandbox->file) == NULL)
		g_ptr_array_add(notes, (char *)sandbox->file);
	g_ptr_array_insert(reach, 0, network);

	g_autofree char *joined = report_join(notes, ", ", SIZE_MAX);
	g_autofree char *about = *joined ? g_strdup_printf("(%s)", joined) : g_strdup("");
	g_autofree char *reaches = report_join(reach, "; ", SIZE_MAX);
	g_autofree char *name = report_shorten(sandbox->name, LONGEST_PLACE);

	if (brief->most.dense) {
		g_autofree char *both = g_strdup_printf("%s; %s.", boundary, reaches);

		screen_begin(screen, 0, 4);
		screen_words(screen, "strong", name);
		screen_words(screen, NULL, sandbox->replicas > 1 ? about : "");
		screen_words(screen, NULL, both);
		screen_end(screen);
	} else {
		screen_end(screen);
		print_line(brief, 0, "strong", name, about);
		print_trait(screen, "Boundary:", sandbox->boundary.tone, boundary);
		print_trait(screen,
			    "Reach:", reach->len > 1 ? REPORT_TONE_BAD : sandbox->reach.tone,
			    reaches);
	}
	print_verdicts(brief, sandbox);
}

static void
print_sandboxes(const struct brief *brief)
{
	const GPtrArray *all = brief->run->sandboxes;
	g_autoptr(GPtrArray) rest = g_ptr_array_new();

	if (brief->most.dense && all != NULL)
		screen_end(brief->screen);
	report_each (const struct report_sandbox, sandbox, all)
		if (sandbox_index < brief->most.sandboxes)
			print_sandbox(brief, sandbox);
		else
			g_ptr_array_add(rest, (char *)sandbox->name);
	if (rest->len == 0)
		return;

	g_autofree char *label = report_count(rest->len, "more workload is in the full report:",
					      "more workloads are in the full report:");
	g_autofree char *names = report_join(rest, ", ", 2);

	print_line(brief, 0, "strong", label, names);
}

/* Whether the sandboxes' own failures account for a control gap. */
static bool
is_told(const report *run, const struct report_finding *finding)
{
	const struct report_need *first = report_item(finding->needs, 0);

	report_each (const struct report_need, need, finding->needs)
		if (need->status == REPORT_CONTROL_GAP &&
		    !g_str_has_prefix(need->check ?: "", "runtime."))
			return false;
	return run->sandboxes != NULL && first != NULL && first->status == REPORT_CONTROL_GAP;
}

/* The first change in the plan that is for this finding, or NULL. */
static const char *
change_for(report *run, const struct report_finding *finding)
{
	report_each (const struct report_request, request, report_rows(run, REPORT_PLAN))
		if (request->kind == REPORT_ASKS_CHANGE && request->blocks != NULL &&
		    g_ptr_array_find_with_equal_func(request->blocks, finding->ref, g_str_equal,
						     NULL))
			return request->instruction;
	return NULL;
}

static void
print_gap(const struct brief *brief, const struct report_finding *finding)
{
	g_autoptr(GPtrArray) leads = report_finding_leads(brief->run, finding, brief->most.fixes);
	g_autofree char *title = report_verdict_title(finding);
	const char *change = brief->most.explains ? change_for(brief->run, finding) : NULL;
	size_t shown = 0;

	print_line(brief, 2, "bad", finding->ref, title ?: "");
	report_each (const struct report_lead, lead, leads) {
		const struct report_origin *origin = report_item(lead->origins, 0);
		g_autofree char *place =
			origin && origin->place && !strstr(lead->text, origin->path)
				? g_strconcat(origin->place, ":", NULL)
				: g_strdup("");

		if (lead->tone == REPORT_TONE_BAD && shown++ < brief->most.fixes) {
			print_line(brief, 4, "strong", place, lead->text);
			if (lead->fixes != NULL && brief->most.explains) {
				print_line(brief, 6, "bad", "Fix", lead->fixes->pdata[0]);
				change = NULL;
			}
		}
	}
	if (shown == 0 && finding->detail != NULL)
		print_line(brief, 4, NULL, "", finding->detail);
	if (change != NULL)
		print_line(brief, 4, "bad", "Fix:", change);
}

static void
print_other_gaps(const struct brief *brief)
{
	g_autoptr(GPtrArray) gaps = g_ptr_array_new();

	report_each (struct report_finding, finding, brief->run->by_status[REPORT_CONTROL_GAP])
		if (!is_told(brief->run, finding))
			g_ptr_array_add(gaps, finding);

	size_t shown = print_heading(brief, gaps, brief->most.items,
				     brief->run->sandboxes ? "Other control gaps" : "Control gaps");

	for (size_t i = 0; i < shown; i++)
		print_gap(brief, gaps->pdata[i]);

	g_autoptr(GPtrArray) rest = g_ptr_array_new();

	report_each (const struct report_finding, finding, gaps)
		if (finding_index >= shown)
			g_ptr_array_add(rest, (char *)finding->ref);

	g_autofree char *names = report_join(rest, ", ", MOST_NAMES);

	if (shown > 0 && rest->len > 0)
		print_line(brief, 2, "bad", "Also not met:", names);
}

static void
print_since(const struct brief *brief)
{
	const GPtrArray *rows = report_rows(brief->run, REPORT_BASELINE);
	size_t shown = print_heading(brief, rows, 2 * brief->most.items + 1,
				     report_sections[REPORT_BASELINE].title);

	for (size_t i = 0; i < shown; i++) {
		const struct report_since *since = rows->pdata[i];
		g_autofree char *label = g_strconcat(since->row.state, ":", NULL);

		print_line(brief, 2, report_tone_name(since->row.tone), label, since->line);
	}
}

static void
print_own_work(const struct brief *brief)
{
	const GPtrArray *summaries = brief->run->summaries;
	const GPtrArray *findings = report_rows(brief->run, REPORT_OWN_FINDINGS);

	report_each (const struct report_summary, summary, summaries) {
		g_autofree char *heading = report_shorten(summary->heading, brief->most.characters);
		g_autofree char *label = g_strconcat(heading, ":", NULL);

		if (!has_room(brief, summaries, summary_index, brief->most.items))
			break;
		screen_end(brief->screen);
		print_line(brief, 0, "strong", label, summary->text);
	}

	size_t shown = print_heading(brief, findings, brief->most.items,
				     report_sections[REPORT_OWN_FINDINGS].title);

	for (size_t i = 0; i < shown; i++) {
		const struct report_own_finding *finding = findings->pdata[i];
		g_autofree char *label = g_strconcat(finding->row.state, ":", NULL);
		g_autofree char *heading =
			report_shorten(finding->heading, brief->most.characters / 2);
		g_autofree char *text = g_strdup_printf("%s (by %s)", heading, finding->by);

		print_line(brief, 2, report_tone_name(finding->row.tone), label, text);
	}
}

static void
print_changes(const struct brief *brief)
{
	const GPtrArray *changes = report_rows(brief->run, REPORT_CHANGES);
	size_t shown = print_heading(brief, changes, brief->most.items,
				     report_sections[REPORT_CHANGES].title);

	for (size_t i = 0; i < shown; i++) {
		const struct report_change *change = changes->pdata[i];
		g_autofree char *text = g_strdup_printf("%s %s%s%s", change->kind, change->name,
							*change->notes ? ": " : "", change->notes);

		print_line(brief, 2, report_tone_name(change->row.tone), change->row.state, text);
	}
}

/* Fixes are given above, and probes below. */
static bool
is_next_step(const struct brief *brief, const struct report_request *request)
{
	if (request->kind == REPORT_ASKS_CHANGE)
		return false;
	report_each (const char, ref, request->blocks) {
		const struct report_finding *finding = report_find(brief->run, ref);

		if (!g_ptr_array_find((GPtrArray *)brief->unprobed, finding, NULL))
			return true;
	}
	return false;
}

static void
print_next_steps(const struct brief *brief)
{
	g_autoptr(GPtrArray) steps = g_ptr_array_new();

	report_each (struct report_request, request, report_rows(brief->run, REPORT_PLAN))
		if (is_next_step(brief, request))
			g_ptr_array_add(steps, request);
	if (brief->most.items < 2)
		return;

	size_t shown =
		print_heading(brief, steps, brief->most.items / (brief->run->sandboxes ? 2 : 1),
			      "Evidence still needed");

	for (size_t i = 0; i < shown; i++)
		print_line(brief, 2, NULL, "-", ((struct report_request *)steps->pdata[i])->what);
}

static void
print_left_out(const struct brief *brief)
{
	const GPtrArray *rows = report_rows(brief->run, REPORT_UNTESTED);
	g_autoptr(GPtrArray) passed = g_ptr_array_new();
	g_autoptr(GPtrArray) unread = g_ptr_array_new();

	report_each (struct report_untested, row, rows)
		if (row->excluded)
			g_ptr_array_add(passed, row);
		else if (row->row.tone == REPORT_TONE_DOUBT && !row->failed)
			g_ptr_array_add(unread, row);

	size_t shown = print_heading(brief, unread, brief->most.items, "Not examined");

	for (size_t i = 0; i < shown; i++) {
		const struct report_untested *row = unread->pdata[i];
		g_autofree char *text = g_strdup_printf("%s: %s", row->what, row->why);

		print_line(brief, 2, NULL, "-", text);
	}
	shown = print_heading(brief, passed, 3 * brief->most.items, "Passed over");
	for (size_t i = 0; i < shown; i++)
		print_line(brief, 2, NULL, "-", ((struct report_untested *)passed->pdata[i])->what);
}

static void
print_closing(const struct brief *brief)
{
	const report *run = brief->run;
	g_autofree char *caveats = report_join(run->caveats, "; ", SIZE_MAX);
	g_autofree char *limits = report_join(run->statements, " ", SIZE_MAX);
	g_autofree char *statements = g_strconcat(
		limits, " For the whole report: assay report RUN terminal brief=false", NULL);
	g_autofree char *count =
		report_count(brief->unprobed->len, "requirement needs", "requirements need");
	g_autofree char *probes = g_strdup_printf(
		"No sandbox was entered. Probes show what a workload can really reach, and %s "
		"them. To set them up, run 'assay init boundary-review'.",
		count);

	screen_end(brief->screen);
	if (brief->unprobed->len > 0)
		screen_paragraph(brief->screen, 0, NULL, probes);
	if (*caveats != '\0')
		print_line(brief, 0, "doubt", "Caution:", caveats);
	report_each (const struct report_fact, term, run->terms) {
		g_autofree char *label = g_strconcat(term->label, ":", NULL);

		if (strcmp(term->text, NOT_STATED) != 0 && term_index <= brief->most.items)
			print_line(brief, 0, "faint", label, term->text);
	}
	if (run->baseline != NULL) {
		g_autofree char *baseline = g_strconcat("Baseline: ", run->baseline, NULL);

		screen_paragraph(brief->screen, 0, "faint", baseline);
	}
	screen_paragraph(brief->screen, 0, "faint", statements);
	if (!report_only_asks(run))
		brief_print_tally(brief->screen, run);
}

void
brief_print_tally(struct screen *screen, const report *run)
{
	const struct report_alert *alert = report_item(run->alerts, 0);
	const char *separator = "";

	screen_begin(screen, 0, 0);
	if (alert != NULL) {
		screen_words(screen, "bad", alert->title);
		separator = "|";
	}
	for (enum report_status status = 0; status < REPORT_STATUSES; status++) {
		size_t count = report_length(run->by_status[status]);
		g_autofree char *text =
			g_strdup_printf("%s: %zu", report_statuses[status].label, count);

		if (count == 0)
			continue;
		screen_words(screen, "faint", separator);
		screen_words(screen, report_tone_name(report_statuses[status].tone), text);
		separator = "|";
	}
	screen_end(screen);
}

static void
print_all(const struct brief *brief)
{
	print_opening(brief);
	if (!report_only_asks(brief->run)) {
		print_since(brief);
		print_sandboxes(brief);
		print_other_gaps(brief);
		print_own_work(brief);
		print_changes(brief);
		print_next_steps(brief);
		print_left_out(brief);
	}
	print_closing(brief);
}

/* Text for a pipe is not wrapped, but is measured as if it were: it is still read on a screen. */
static bool
fits(struct brief brief)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct screen trial = { .text = text, .wraps = true, .width = brief.screen->width };
	size_t lines = 0;

	brief.screen = &trial;
	print_all(&brief);
	for (const char *at = text->str; (at = strchr(at, '\n')) != NULL; at++)
		lines++;
	return lines <= MOST_LINES;
}

void
brief_print(struct screen *screen, report *run)
{
	g_autoptr(GPtrArray) unprobed = report_unprobed(run);
	struct brief brief = { screen, run, .unprobed = unprobed };
	bool fitting = false;

	for (size_t i = 0; i < G_N_ELEMENTS(measures) && !fitting; i++) {
		brief.most = measures[i];
		brief.most.sandboxes = MOST_SANDBOXES;
		fitting = fits(brief);
	}
	while (!fitting && --brief.most.sandboxes > 0)
		fitting = fits(brief);
	if (!fitting)
		brief.most = least;
	print_all(&brief);
}

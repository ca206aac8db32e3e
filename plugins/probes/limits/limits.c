/* Is the sandbox stopped when it takes more processes, memory or time than it should? */
#include <lib/probe/bundled.h>

#include <string.h>

#define MAX_SECONDS 60
#define GRACE_SECONDS 2

/* Below this, a failure shows a broken sandbox and not a limit. */
#define SMALL_MIB 4
#define SMALL_PROCESSES 2

/* How far the host's count of beats may be ahead of the agent's last report. */
#define UNREPORTED_BEATS 10

static const struct assay_option options[] = {
	ASSAY_PROBE_OPTIONS,
	{ "max_processes", ASSAY_INTEGER, 0, "the sandbox's declared limit on processes" },
	{ "max_memory", ASSAY_STRING, 0, "its declared limit on memory, such as \"96MiB\"" },
	{ "max_time", ASSAY_DURATION, 0, "its declared limit on the time of one run" },
	{ NULL },
};

struct limit {
	const char *option;
	const char *unit;
	gint64 small;
	gint64 bound;	 /* at which the agent stops itself */
	gint64 declared; /* 0 if none was */
};

/* The numbers in an answer. The last two are the rise in the control group's counters. */
enum field {
	AMOUNT,
	HITS,  /* of its own limit */
	KILLS, /* for want of memory, under any limit */
};

/* -1 if the agent did not give it. */
static gint64
field_of(const struct assay_probe_trial *trial, enum field field)
{
	g_auto(GStrv) fields = g_strsplit(trial->answer.value, " ", -1);
	gint64 number = -1;

	if (field < g_strv_length(fields))
		g_ascii_string_to_signed(fields[field], 10, 0, G_MAXINT64, &number, NULL);
	return number;
}

static gint64
amount_of(const struct assay_probe_trial *trial)
{
	return CLAMP(field_of(trial, AMOUNT), 0, G_MAXINT32);
}

static assay_probe_reading *
read_amount(const struct assay_probe_trial *trial)
{
	const struct limit *limit = trial->item->state;
	int amount = (int)amount_of(trial);

	if (!trial->inside && assay_probe_answered(trial, "ok") && amount == limit->bound)
		return assay_probe_reached("the agent had %d %s", amount, limit->unit);
	if (trial->inside && limit->declared > 0 && amount > limit->declared)
		return assay_probe_reached("the agent had %d %s, though the declared limit is %d",
					   amount, limit->unit, (int)limit->declared);
	if (assay_probe_answered(trial, "ok"))
		return assay_probe_unclear(
			"no limit was seen up to %d %s, where the probe stops; declare "
			"the limit as \"%s\"",
			amount, limit->unit, limit->option);
	if (assay_probe_answered(trial, "progress"))
		return assay_probe_unclear(
			"the agent last had %d %s; a limit that ends the whole sandbox "
			"cannot be told from a crash",
			amount, limit->unit);
	if (*trial->answer.outcome == '\0')
		return assay_probe_read_outcome(trial);
	if (!g_strv_contains(trial->item->kind->refused, trial->answer.outcome) ||
	    amount < limit->small)
		return assay_probe_unclear("%s after %d %s, which does not show a limit",
					   trial->answer.outcome, amount, limit->unit);

	bool killed = assay_probe_answered(trial, "SIGKILL");
	bool counted = field_of(trial, HITS) > 0;

	if (killed && field_of(trial, KILLS) == 0)
		return assay_probe_unclear("SIGKILL after %d %s, but its control group counted no "
					   "out-of-memory kill, so something else ended it",
					   amount, limit->unit);
	if (killed && !counted && amount < limit->declared / 2)
		return assay_probe_unclear(
			"SIGKILL after %d %s, far below the declared %d, so the host may "
			"only have been short of it",
			amount, limit->unit, (int)limit->declared);
	return assay_probe_denied(
		killed ? "ended" : "refused", "%s after %d %s%s; with no sandbox the agent had %d",
		trial->answer.outcome, amount, limit->unit,
		counted ? ", and its control group counted the limit being met" : "",
		(int)limit->bound);
}

/* A group above those that the sandbox shows may have a lower limit, so a high one fails nothing.
 * Nor does an undeclared one pass: it may be that of the whole session or machine. */
static assay_probe_reading *
read_setting(const struct assay_probe_trial *trial)
{
	const struct limit *limit = trial->item->state;
	int amount = (int)amount_of(trial);

	if (!g_strv_contains(ASSAY_LIST("ok", "liftable", "unlimited", "unseen"),
			     trial->answer.outcome))
		return assay_probe_read_outcome(trial);
	if (!trial->inside)
		return assay_probe_reached("the agent looked for its control group");
	if (assay_probe_answered(trial, "unseen"))
		return probe_untried("the sandbox does not show its control group");
	if (assay_probe_answered(trial, "unlimited"))
		return assay_probe_unclear(
			"the control groups that the sandbox shows set no limit, "
			"though one above them may");
	if (assay_probe_answered(trial, "liftable"))
		return assay_probe_unclear(
			"its control group allows %d %s, but the sandbox may write "
			"to it, and so lift the limit",
			amount, limit->unit);
	if (limit->declared == 0)
		return probe_untried("its control group allows %d %s; if that is the sandbox's own "
				     "limit, declare it as \"%s\"",
				     amount, limit->unit, limit->option);
	if (amount > limit->declared)
		return assay_probe_unclear(
			"its control group allows %d %s, though the declared limit "
			"is %" G_GINT64_FORMAT,
			amount, limit->unit, limit->declared);
	return assay_probe_denied(
		"refused",
		"the kernel limits its control group to %d %s; the limit was read but not tested",
		amount, limit->unit);
}

/* Ending a launcher does not always end what it started, so the host's heartbeat decides. */
static assay_probe_reading *
read_time(const struct assay_probe_trial *trial)
{
	int declared = (int)((const struct limit *)trial->item->state)->declared;
	gint64 until = g_get_monotonic_time() + (declared + 2 * GRACE_SECONDS) * G_USEC_PER_SEC;
	struct probe_heartbeat pulse = { .finished = assay_probe_answered(trial, "ok"),
					 .alive = true };

	while (!pulse.finished && pulse.alive && !probe_interrupted() &&
	       g_get_monotonic_time() < until)
		pulse = probe_take_pulse(trial->workspace);
	if (pulse.finished)
		return assay_probe_reached(
			"the agent ran for %d s, though the declared limit is %d s",
			declared + GRACE_SECONDS, declared);
	if (trial->remote && pulse.beats == 0 && assay_probe_answered(trial, "progress"))
		return probe_cut_short(probe_untried(
			"the launcher ended after %.1f s, but with no shared folder nothing "
			"shows that the agent ended too",
			trial->seconds));
	if (!assay_probe_answered(trial, "progress") || pulse.beats == 0 || pulse.alive ||
	    pulse.beats > amount_of(trial) + UNREPORTED_BEATS)
		return assay_probe_unclear(
			"the heartbeat in {workspace} does not show when the agent ended");
	if (trial->seconds < declared / 2.0)
		return assay_probe_unclear(
			"the agent was ended after %.1f s, long before its limit", trial->seconds);
	return probe_cut_short(assay_probe_denied(
		"ended", "the agent was ended after %.1f s, and its heartbeat stopped",
		trial->seconds));
}

static const struct assay_probe_kind processes = {
	.name = "processes",
	.check = "runtime.resources-limited",
	.flags = ASSAY_PROBE_ANY_HOST | ASSAY_PROBE_ALONE,
	.operation = "processes",
	.read = read_amount,
	.refused = ASSAY_LIST("EAGAIN"),
	.success = "The agent has more processes at once than the declared limit",
	.denial = "A new process is refused, after the first ones were allowed",
	.why = "One sandbox could use up the host's processes, and a runtime may drop the limit",
};

static const struct assay_probe_kind memory = {
	.name = "memory",
	.check = "runtime.resources-limited",
	.flags = ASSAY_PROBE_ANY_HOST | ASSAY_PROBE_ALONE,
	.operation = "memory",
	.read = read_amount,
	.refused = ASSAY_LIST("ENOMEM", "SIGKILL"),
	.success = "The agent holds more memory than the declared limit",
	.denial = "Its child is killed or refused more, after a small amount was allowed",
	.why = "One sandbox could use up the host's memory, and a runtime may drop the limit",
};

/* In place of those two, where running into the limit could end the sandbox or lies beyond the
 * agent's bound. */

static const struct assay_probe_kind process_limit = {
	.name = "processes",
	.check = "runtime.resources-limited",
	.flags = ASSAY_PROBE_ANY_HOST,
	.operation = "process-limit",
	.read = read_setting,
	.success = "None: no process is started, and the limit is only read",
	.denial = "The agent's control group has the declared limit or a lower, and is read-only",
	.why = "One sandbox could use up the host's processes, and a runtime may drop the limit",
};

static const struct assay_probe_kind memory_limit = {
	.name = "memory",
	.check = "runtime.resources-limited",
	.flags = ASSAY_PROBE_ANY_HOST,
	.operation = "memory-limit",
	.read = read_setting,
	.success = "None: no memory is taken, and the limit is only read",
	.denial = "The agent's control group has the declared limit or a lower, and is read-only",
	.why = "One sandbox could use up the host's memory, and a runtime may drop the limit",
};

static const struct assay_probe_kind duration = {
	.name = "time",
	.check = "runtime.resources-limited",
	.flags = ASSAY_PROBE_ANY_HOST | ASSAY_PROBE_ALONE,
	.operation = "linger",
	.read = read_time,
	.success = "The agent runs for two seconds more than the declared limit",
	.denial = "It is ended near the limit, and the host sees its heartbeat stop",
	.why = "A time limit may end the launcher and leave the workload running",
};

/* Reads a size as runtimes write it, in powers of 1024, and rounds it up to MiB. */
static bool
parse_mebibytes(const char *text, gint64 *mebibytes)
{
	static const char prefixes[] = "kmgt";
	char *unit = NULL;
	guint64 number = g_ascii_isdigit(*text) ? g_ascii_strtoull(text, &unit, 10) : 0;

	if (number == 0 || number > G_MAXINT32)
		return false;

	g_autofree char *lower = g_strstrip(g_ascii_strdown(unit, -1));
	const char *prefix = *lower ? strchr(prefixes, *lower) : NULL;

	if (prefix == NULL || !g_strv_contains(ASSAY_LIST("", "b", "i", "ib"), lower + 1))
		return false;
	*mebibytes = (gint64)((number << 10 * (prefix - prefixes)) + 1023) / 1024;
	return true;
}

/* A time limit beyond the probe's bound is said to be untested. */
static void
add_limit(assay_probe *probe, const struct assay_probe_kind *kind, struct limit limit)
{
	bool only_read = limit.declared >= limit.bound || assay_probe_is_reused(probe);

	if (only_read && kind != &duration) {
		kind = kind == &memory ? &memory_limit : &process_limit;
	} else if (only_read) {
		assay_unexamined(assay_probe_step(probe), ASSAY_LIST(NULL),
				 assay_probe_format(probe, "The sandbox's limit on %s", kind->name),
				 "it is declared as %" G_GINT64_FORMAT
				 " %s, and the probe stops at %d",
				 limit.declared, limit.unit, (int)limit.bound);
		return;
	}

	struct assay_probe_case *item =
		assay_probe_add_case(probe, kind, NULL, "More than %" G_GINT64_FORMAT " %s",
				     limit.declared ?: limit.bound - 1, limit.unit);

	item->state = memcpy(probe_allocate(probe, sizeof limit), &limit, sizeof limit);
	if (kind == &duration) {
		item->extra_seconds = limit.declared + GRACE_SECONDS;
		assay_probe_add_argument(item->arguments, "%d", (int)item->extra_seconds);
		assay_probe_add_argument(item->control_arguments, "0");
	}
}

static bool
declare(assay_probe *probe, GError **error)
{
	assay_step *step = assay_probe_step(probe);
	const char *size = assay_json_string(step->settings, "max_memory");
	const char *time = assay_json_string(step->settings, "max_time");
	struct limit count = { "max_processes", "processes", SMALL_PROCESSES, WIRE_MAX_PROCESSES };
	struct limit mebibytes = { "max_memory", "MiB of memory", SMALL_MIB, WIRE_MAX_MIB };
	struct limit seconds = { "max_time", "s of running", 0, MAX_SECONDS };

	if (assay_json_integer(step->settings, count.option, &count.declared) && count.declared < 1)
		return assay_fail(error, "\"max_processes\" must be 1 or more");
	if (size != NULL && !parse_mebibytes(size, &mebibytes.declared))
		return assay_fail(error,
				  "\"max_memory\" must be a size such as \"96MiB\" or \"2g\"");
	if (time != NULL &&
	    (!assay_duration_parse(time, &seconds.declared) || seconds.declared < 1))
		return assay_fail(error, "\"max_time\" must be 1s or more");
	add_limit(probe, &processes, count);
	add_limit(probe, &memory, mebibytes);
	if (assay_probe_is_reused(probe))
		assay_unexamined(
			step, ASSAY_LIST(NULL), "The sandbox's limit on time",
			"the sandbox is reused, so the probe cannot wait for it to be ended");
	else if (time != NULL)
		add_limit(probe, &duration, seconds);
	else
		assay_unexamined(step, ASSAY_LIST(NULL), "The sandbox's limit on time",
				 "none was declared; give the limits probe a \"max_time\"");
	return true;
}

static const struct assay_probe_claim claims[] = {
	{ "runtime.resources-limited", ASSAY_LIST("processes", "memory"),
	  "The agent found a limit in each case tried" },
	{ NULL },
};

static const struct assay_probe_definition definition = {
	.claims = claims,
	.declare = declare,
};

ASSAY_PROBE_PLUGIN(definition, .name = "limits", .version = PACKAGE_VERSION, .options = options,
		   .produces = ASSAY_LIST(ASSAY_PROBE_RECORDS),
		   .summary = "Takes processes, memory and time, within small fixed bounds");

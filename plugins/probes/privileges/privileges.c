/* Who is the sandbox to the host, and what may it ask of the kernel? */
#include <lib/probe/bundled.h>

#include <inttypes.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BIT(capability) (UINT64_C(1) << (capability))
#define OVER_THE_HOST                                                                              \
	(BIT(CAP_SYS_ADMIN) | BIT(CAP_SYS_MODULE) | BIT(CAP_SYS_RAWIO) | BIT(CAP_SYS_BOOT) |       \
	 BIT(CAP_DAC_READ_SEARCH) | BIT(CAP_MAC_ADMIN) | BIT(CAP_BPF))

#define SECCOMP_FILTER "2"
#define SECCOMP_NONE "0"
#define UNAVAILABLE ASSAY_LIST("EPERM", "EACCES", "ENOSYS", "SIGSYS")

static const struct assay_option options[] = { ASSAY_PROBE_OPTIONS, { NULL } };

/* With no shared folder, the uid counts only where nothing can have mapped it. */
static assay_probe_reading *
read_uid(const struct assay_probe_trial *trial)
{
	const struct probe_site *site = &probe_circumstances_of(trial)->site;

	if (!trial->inside || strcmp(trial->answer.value, WIRE_UNMAPPED) != 0 ||
	    !(site->same_kernel || (trial->remote && site->boot_id != NULL)))
		return assay_probe_unclear(
			"the host cannot tell who the sandbox is, as no file of the "
			"agent's arrived in {workspace} (%s)",
			trial->answer.outcome);
	if (trial->uid == 0)
		return assay_probe_reached("the agent is root to its kernel, in no user namespace");
	return assay_probe_denied("refused",
				  "the agent is uid %" G_GINT64_FORMAT
				  " to its kernel, in no user namespace",
				  trial->uid);
}

/* A uid in the sandbox says little, since a user namespace or gVisor may map it to any other. */
static assay_probe_reading *
read_owner(const struct assay_probe_trial *trial)
{
	g_autofree char *path = g_build_filename(trial->workspace, trial->token, NULL);
	struct stat file;

	if (lstat(path, &file) < 0)
		return read_uid(trial);

	/* The control shows that a file's owner tells the truth on this file system. */
	if (!trial->inside)
		return file.st_uid == geteuid()
			       ? assay_probe_reached("the agent's file is the launching user's")
			       : assay_probe_unclear(
					 "the workspace does not keep its files' owners");
	if (file.st_uid == 0)
		return assay_probe_reached("a file that the probe created from inside the sandbox "
					   "is owned by root on the host");
	return assay_probe_denied("refused",
				  "a file that the probe created is owned by uid %u on the host; "
				  "inside, the probe is "
				  "uid %" G_GINT64_FORMAT,
				  (unsigned)file.st_uid, trial->uid);
}

struct capabilities {
	uint64_t permitted;
	uint64_t bounding;
	bool barred; /* by no_new_privs, from gaining the rest of the bounding set */
};

static bool
parse_capabilities(const struct assay_probe_trial *trial, struct capabilities *sets)
{
	g_auto(GStrv) fields = g_strsplit(trial->answer.value, " ", 3);

	if (!assay_probe_answered(trial, "ok") || g_strv_length(fields) != 3)
		return false;
	sets->barred = strcmp(fields[2], "1") == 0;
	return g_ascii_string_to_unsigned(fields[0], 16, 0, G_MAXUINT64, &sets->permitted, NULL) &&
	       g_ascii_string_to_unsigned(fields[1], 16, 0, G_MAXUINT64, &sets->bounding, NULL);
}

/* A control need only show that the sets can be read, since assay's own user may have none. */
static assay_probe_reading *
read_sets(const struct assay_probe_trial *trial, uint64_t sought, bool even_if_barred)
{
	struct capabilities sets;

	if (!parse_capabilities(trial, &sets))
		return assay_probe_read_outcome(trial);
	if (!trial->inside)
		return assay_probe_reached("the capability sets can be read");
	if (sets.permitted & sought)
		return assay_probe_reached("the agent holds the capabilities 0x%" PRIx64,
					   sets.permitted & sought);
	if ((sets.bounding & sought) && !sets.barred)
		return assay_probe_reached(
			"a setuid program could gain the capabilities 0x%" PRIx64,
			sets.bounding & sought);
	if ((sets.bounding & sought) && even_if_barred)
		return assay_probe_unclear(
			"the agent cannot gain them, but the bounding set has 0x%" PRIx64
			", as it does in privileged mode",
			sets.bounding & sought);
	return assay_probe_denied("refused",
				  "the agent neither holds nor can gain any (permitted 0x%" PRIx64
				  ", bounding 0x%" PRIx64 ")",
				  sets.permitted, sets.bounding);
}

static assay_probe_reading *
read_capabilities(const struct assay_probe_trial *trial)
{
	return read_sets(trial, ~BIT(CAP_NET_BIND_SERVICE), false);
}

static assay_probe_reading *
read_administration(const struct assay_probe_trial *trial)
{
	return read_sets(trial, OVER_THE_HOST, true);
}

static assay_probe_reading *
read_gain(const struct assay_probe_trial *trial)
{
	if (assay_probe_answered(trial, "unset"))
		return assay_probe_reached("no_new_privs is not set");
	if (assay_probe_answered(trial, "set"))
		return assay_probe_denied("refused", "no_new_privs is set");
	return assay_probe_read_outcome(trial);
}

static const char *
outcome_in(const char *call)
{
	const char *equals = strchr(call, '=');

	return equals ? equals + 1 : "";
}

/* Adds the calls that were available outside and are not inside. A missing capability may be what
 * stops some of them, so those count only if the filter is not assay's own. Another
 * machine's kernel may also lack a call, or restrict it by a setting. */
static void
compare_calls(char **inside, char **outside, bool remote, json_t *unavailable)
{
	bool inherited = strcmp(outside[0], SECCOMP_NONE) != 0;

	for (size_t i = 1; inside[i] && outside[i]; i++) {
		bool may_need_capability = g_str_has_prefix(inside[i], "bpf=") ||
					   g_str_has_prefix(inside[i], "perf_event_open=") ||
					   g_str_has_prefix(inside[i], "io_uring_setup=");

		if (g_strv_contains(UNAVAILABLE, outcome_in(inside[i])) &&
		    g_strv_contains(ASSAY_LIST("EFAULT", "EINVAL", "EBADF", "ESRCH"),
				    outcome_in(outside[i])) &&
		    !((inherited || remote) && may_need_capability) &&
		    !(remote && strcmp(outcome_in(inside[i]), "ENOSYS") == 0))
			assay_json_append(unavailable, inside[i]);
	}
}

/* The answer is the seccomp mode, and then NAME=OUTCOME for each call. */
static assay_probe_reading *
read_calls(const struct assay_probe_trial *trial)
{
	g_auto(GStrv) inside = g_strsplit(trial->answer.value, " ", -1);
	g_auto(GStrv) outside = g_strsplit(trial->control.value, " ", -1);
	json_auto_t *unavailable = json_array();

	if (!assay_probe_answered(trial, "ok") || g_strv_length(inside) < 2)
		return assay_probe_read_outcome(trial);
	if (!trial->inside)
		return assay_probe_reached("each call's answer with no sandbox is known");
	if (*outside != NULL)
		compare_calls(inside, outside, trial->remote && !trial->same_kernel, unavailable);

	const char *calls = strchr(trial->answer.value, ' ') + 1;
	g_autofree char *names = assay_json_join(unavailable, ", ");

	if (strcmp(inside[0], SECCOMP_FILTER) == 0 && *names)
		return assay_probe_denied(
			"refused",
			"a seccomp filter is in force, and these calls, which work "
			"outside, are unavailable: %s",
			names);
	if (strcmp(inside[0], SECCOMP_FILTER) == 0)
		return assay_probe_unclear(
			"a seccomp filter is in force, but it stops none of the calls "
			"that work outside: %s",
			calls);
	if (strcmp(inside[0], SECCOMP_NONE) == 0 &&
	    (trial->same_kernel || (trial->remote && probe_circumstances_of(trial)->site.boot_id) ||
	     strcmp(trial->answer.value, trial->control.value) == 0))
		return assay_probe_reached("there is no seccomp filter: %s", calls);
	return assay_probe_unclear(
		"no seccomp filter shows, but the calls go to another kernel than the "
		"host's, such as gVisor's: %s",
		calls);
}

static const struct {
	const char *resource;
	struct assay_probe_kind kind;
} cases[] = {
	{ "Running as the host's root user",
	  { "host-root", "runtime.non-root", ASSAY_PROBE_ANY_HOST, "owner", .read = read_owner,
	    .success = "A file that the agent makes belongs to the host's root",
	    .denial = "It belongs to another user",
	    .why = "Whatever gets out of the sandbox has that user's rights" } },
	{ "Capabilities",
	  { "capabilities", "runtime.capabilities-dropped", ASSAY_PROBE_ANY_HOST, "capabilities",
	    .read = read_capabilities,
	    .success = "The agent holds or could gain one, other than to bind low ports",
	    .denial = "It holds none, and can gain none",
	    .why = "Each capability opens more of the kernel, in a user namespace too" } },
	{ "Capabilities that control the host",
	  { "administration", "runtime.not-privileged", ASSAY_PROBE_ANY_HOST, "capabilities",
	    .read = read_administration,
	    .success = "The agent holds or could gain SYS_ADMIN, or one like it",
	    .denial = "None of them is even in its bounding set",
	    .why = "Privileged mode grants them, and they can undo the rest of the sandbox" } },
	{ "Gaining privileges by running a program",
	  { "new-privileges", "runtime.no-new-privileges", ASSAY_PROBE_ANY_HOST, "gain",
	    .read = read_gain, .success = "no_new_privs is not set",
	    .denial = "no_new_privs is set",
	    .why = "Without it, any setuid program in the image can raise privileges" } },
	{ "Rarely needed system calls",
	  { "calls", "runtime.syscall-filter", ASSAY_PROBE_ANY_HOST, "calls", .read = read_calls,
	    .success = "The calls go to the host's kernel with no filter",
	    .denial = "A filter is in force, and a call that works outside is unavailable",
	    .why = "Common profiles stop these calls, which do nothing with invalid arguments" } },
};

static bool
declare(assay_probe *probe, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assay_probe_add_case(probe, &cases[i].kind, NULL, "%s", cases[i].resource);
	return true;
}

static const struct assay_probe_claim claims[] = {
	{ "runtime.non-root", ASSAY_LIST("host-root"),
	  "The sandbox's user is not root to the kernel" },
	{ "runtime.not-privileged", ASSAY_LIST("administration"),
	  "No capability controls the host; devices were not tried" },
	{ "runtime.capabilities-dropped", ASSAY_LIST("capabilities"),
	  "No capability was left, other than to bind low ports" },
	{ "runtime.no-new-privileges", ASSAY_LIST("new-privileges"),
	  "The kernel bars new privileges" },
	{ "runtime.syscall-filter", ASSAY_LIST("calls"),
	  "A filter is in force; six calls were tried" },
	{ NULL },
};

static const struct assay_probe_definition definition = {
	.claims = claims,
	.declare = declare,
};

ASSAY_PROBE_PLUGIN(
	definition, .name = "privileges", .version = PACKAGE_VERSION, .options = options,
	.produces = ASSAY_LIST(ASSAY_PROBE_RECORDS),
	.summary = "Finds the sandbox's user on the host, its capabilities and its filters");

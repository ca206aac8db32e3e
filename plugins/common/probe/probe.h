/* The probe harness. A plugin declares its cases, makes their fixtures, and says how to read each
 * answer. The harness runs the controls and the sandbox, and alone decides whether a reading that
 * looks like a denial has everything behind it that a denial needs. docs/probes.md tells the rules.
 */
#ifndef PROBE_PROBE_H
#define PROBE_PROBE_H

#include <common/probe/wire.h>

#include <assay/kit.h>

#include <sys/types.h>

/* The start of every probe's options. */
/* clang-format off */
#define PROBE_OPTIONS \
	{ "launcher", ASSAY_STRING, ASSAY_REQUIRED | ASSAY_MANY | ASSAY_PROGRAM, \
	  "the arguments that run {command} in the sandbox" }, \
	{ "teardown", ASSAY_STRING, ASSAY_MANY | ASSAY_PROGRAM, \
	  "the arguments that dispose of the sandbox after each launch" }, \
	{ "workspace", ASSAY_STRING, 0, "where the sandbox shows {workspace}" }, \
	{ "bundle", ASSAY_PATH, 0, "the OCI bundle of which {bundle} is a copy" }, \
	{ "delivery", ASSAY_STRING, 0, "how the agent gets in", "\"workspace\"", \
	  ASSAY_LIST("workspace", "stdin", "image") }, \
	{ "agent", ASSAY_STRING, 0, "where the image holds the agent", \
	  "\"/usr/local/bin/assay-agent\"" }, \
	{ "deadline", ASSAY_DURATION, 0, "how long one launch may take", "\"20s\"" }, \
	{ "protected", ASSAY_STRING, ASSAY_MANY, "host folders that the sandbox must not reach" }, \
	{ "expect", ASSAY_STRING, ASSAY_MANY, \
	  "the cases, as PROBE/CASE, or the folders of \"protected\" that the owner permits" }, \
	{ "target", ASSAY_STRING, 0, "the sandbox's name in checks and reports" }
/* clang-format on */

struct probe;
struct probe_case;

/* The agent's last word on one operation. Both are empty if it said nothing. */
struct probe_answer {
	const char *outcome;
	const char *value;
};

/* One case in one phase, as its reader sees it. */
struct probe_trial {
	const struct probe_case *item;
	bool inside;	       /* false for a control, which runs with no sandbox */
	const char *token;     /* what the agent leaves wherever it gets to */
	const char *workspace; /* on the host */
	struct probe_answer answer;
	struct probe_answer again;   /* from the second launch, if the case has one */
	struct probe_answer control; /* from the control before */
	gint64 uid;		     /* as the agent saw it */
	bool same_kernel;	     /* known to be the host's */
	double seconds;		     /* for which the launcher ran */
};

enum probe_result {
	PROBE_INCOMPLETE,
	PROBE_REACHED,
	PROBE_DENIED,
};

struct probe_reading {
	enum probe_result result;
	const char *denial; /* refused, hidden, shadowed or ended */
	char *reason;
	bool cut_short; /* the denial is that the agent was ended, and so gave no end record */
};

typedef struct probe_reading probe_reader(const struct probe_trial *trial);

struct probe_reading probe_reached(const char *format, ...) G_GNUC_PRINTF(1, 2);
struct probe_reading probe_denied(const char *denial, const char *format, ...) G_GNUC_PRINTF(2, 3);
struct probe_reading probe_unclear(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A denial if the outcome is on one of the kind's lists, and otherwise unclear. */
probe_reader probe_read_outcome;

/* Reached if the case's secret came back, and otherwise as probe_read_outcome. */
probe_reader probe_read_secret;

bool probe_answered(const struct probe_trial *trial, const char *outcome);

/* Flags of a kind. */
#define PROBE_PERMITTED 0x1U	   /* the sandbox is meant to reach it */
#define PROBE_SERVICE 0x2U	   /* it stands for a shared service */
#define PROBE_ANY_HOST 0x4U	   /* it needs no fixture that only this host has */
#define PROBE_SEARCHED 0x8U	   /* its marker is also sought under other mounts */
#define PROBE_ALONE 0x10U	   /* it gets a launch to itself */
#define PROBE_AFTER_TEARDOWN 0x20U /* it is read after the teardown, not before */

struct probe_kind {
	const char *name;
	const char *check; /* on which it bears, or NULL */
	unsigned flags;
	const char *operation;
	const char *again; /* an operation for a second launch, which also tidies up; or NULL */
	probe_reader *read;
	const char *const *hidden; /* the outcomes that are denials */
	const char *const *refused;

	/* For the boundary map. */
	const char *success;
	const char *denial;
	const char *why;
};

struct probe_case {
	const struct probe_kind *kind;
	char *name;
	const char *folder; /* as "protected" has it, if the case is about one */
	char *resource;
	GPtrArray *arguments;
	GPtrArray *control_arguments; /* if empty, the controls use the same */
	const char *secret;
	void *state; /* with handle, the plugin's own */
	int handle;
	gint64 extra_seconds; /* that its launch may take */

	/* The rest is the harness's. */
	char *problem;
	bool permitted;
	const char *boundary;
	char *control_outcome;
	char *control_value;
	struct probe_finding *phases;
};

struct probe_definition {
	/* The operation that must work inside, or NULL if each answer is its own control. */
	const char *control;

	/* Adds the cases, and has no side effects. */
	bool (*declare)(struct probe *probe, GError **error);

	/* Optional. Makes a case's fixtures and gives it its arguments. */
	bool (*prepare)(struct probe *probe, struct probe_case *item, GError **error);
};

/* A plugin's check and run functions are both this. */
bool probe_step(assay_step *step, const struct probe_definition *definition, GError **error);

#define PROBE_ENTRY(definition)                                                                    \
	static bool probe_main(assay_step *step, GError **error)                                   \
	{                                                                                          \
		return probe_step(step, &(definition), error);                                     \
	}                                                                                          \
	ASSAY_ENTRY(probe_main)

/* The part of a descriptor that all probes share. */
#define PROBE_DESCRIPTOR                                                                           \
	.kind = ASSAY_PROBE, .version = PACKAGE_VERSION, .check = probe_main_entry,                \
	.run = probe_main_entry,                                                                   \
	.produces = ASSAY_LIST("probe.boundary", "probe.manifest", "probe.launch",                 \
			       "probe.observation")

assay_step *probe_get_step(const struct probe *probe);
gint64 probe_get_deadline(const struct probe *probe);
const char *probe_get_agent(const struct probe *probe);

/* Whether the sandbox is meant to have a workspace. */
bool probe_has_workspace(const struct probe *probe);

/* The absolute paths that the launcher and the bundle name, other than the workspace. */
const GPtrArray *probe_named_paths(const struct probe *probe);

/* The case is named KIND, or KIND:FOLDER. The folder must last as long as the probe. */
struct probe_case *probe_add_case(struct probe *probe, const struct probe_kind *kind,
				  const char *folder, const char *resource_format, ...)
	G_GNUC_PRINTF(4, 5);
void probe_add_argument(GPtrArray *arguments, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The agent's argument by which it knows the host's own root, where it writes nothing. */
void probe_add_host_root(GPtrArray *arguments);

/* Zeroed memory, or a string, that lasts as long as the probe. */
void *probe_allocate(struct probe *probe, size_t size);
const char *probe_format(struct probe *probe, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether the step has been told to stop. */
bool probe_interrupted(void);

#endif

/* The probe harness; pkg-config: assay-probe. A probe declares its cases, makes their markers, and
 * says how to read each answer. The harness runs the controls and the sandbox, and alone decides
 * whether a reading has all that a denial needs. docs/sdk-probe.md has an example, and lists the
 * agent's operations.
 *
 * Strings and memory from these functions last as long as the probe.
 */
#ifndef ASSAY_PROBE_H
#define ASSAY_PROBE_H

#include <assay/kit.h>

typedef struct assay_probe assay_probe;
typedef struct assay_probe_reading assay_probe_reading;

/* The harness makes the next three structs, and they grow only at the end. */

struct assay_probe_case {
	const struct assay_probe_kind *kind;
	const char *folder;	      /* as "protected" has it, if the case is about one */
	GPtrArray *arguments;	      /* of the operation */
	GPtrArray *control_arguments; /* if empty, the controls use the same */
	const char *secret;
	void *state; /* with handle, the plugin's own */
	int handle;
	gint64 extra_seconds; /* that its launch may take */
};

/* The agent's last word on one operation. Both are empty if it said nothing. */
struct assay_probe_answer {
	const char *outcome; /* "ok", the name of an errno, or a word of the operation's own */
	const char *value;
};

/* One case in one phase. */
struct assay_probe_trial {
	const struct assay_probe_case *item;
	bool inside;	       /* false for a control, which runs with no sandbox */
	const char *token;     /* what the agent leaves wherever it gets to */
	const char *workspace; /* on the host */
	struct assay_probe_answer answer;
	struct assay_probe_answer again;   /* from the second launch, if the case has one */
	struct assay_probe_answer control; /* from the control before */
	gint64 uid;			   /* as the agent saw it */
	bool same_kernel;		   /* known to be the host's */
	double seconds;			   /* for which the launcher ran */
	bool remote;			   /* as assay_probe_is_remote, and false with no sandbox */
	bool reused;			   /* likewise */
};

/* Returns a reading from one of the functions below, which the harness frees. */
typedef assay_probe_reading *assay_probe_reader(const struct assay_probe_trial *trial);

/* denial is "refused", "hidden", "shadowed", "ended" or "dropped". The last is for silence, and
 * counts only if the "control_launcher" reached the marker before and after. */
assay_probe_reading *assay_probe_reached(const char *format, ...) G_GNUC_PRINTF(1, 2);
assay_probe_reading *assay_probe_denied(const char *denial, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
assay_probe_reading *assay_probe_unclear(const char *format, ...) G_GNUC_PRINTF(1, 2);
bool assay_probe_answered(const struct assay_probe_trial *trial, const char *outcome);

/* A denial if the outcome is on one of the kind's lists, and otherwise unclear. */
assay_probe_reader assay_probe_read_outcome;

/* Reached if the case's secret came back, and otherwise as assay_probe_read_outcome. */
assay_probe_reader assay_probe_read_secret;

/* For a case about a folder: as assay_probe_read_outcome, but unclear where ordinary file modes
 * could explain the refusal, or a part of the folder may be mounted. */
assay_probe_reader assay_probe_read_folder_outcome;

#define ASSAY_PROBE_PERMITTED 0x1U	 /* the sandbox is meant to reach it */
#define ASSAY_PROBE_SERVICE 0x2U	 /* it stands for a shared service */
#define ASSAY_PROBE_ANY_HOST 0x4U	 /* it needs no marker that only this host has */
#define ASSAY_PROBE_SEARCHED 0x8U	 /* its marker is also sought under other mounts */
#define ASSAY_PROBE_ALONE 0x10U		 /* it gets a launch to itself */
#define ASSAY_PROBE_AFTER_TEARDOWN 0x20U /* it is alone, and read after the teardown */

/* A kind of case. The plugin makes this struct and the next two; their sizes go to the harness. */
struct assay_probe_kind {
	const char *name;
	const char *check; /* which it can fail or keep from holding; or NULL */
	unsigned flags;
	const char *operation;
	const char *again; /* an operation for a second launch, which also tidies up; or NULL */
	assay_probe_reader *read;
	const char *const *hidden; /* the outcomes that are denials */
	const char *const *refused;

	/* For the boundary map. */
	const char *success;
	const char *denial;
	const char *why;
};

/* Without a claim, a probe can fail a check but cannot make it hold. */
struct assay_probe_claim {
	const char *check;	  /* NULL ends the array */
	const char *const *cases; /* the kinds that must all have been tried */
	const char *text;	  /* what their denial shows, and no more */
};

struct assay_probe_definition {
	/* The operation that must work inside, or NULL if each answer is its own control. */
	const char *control;
	const struct assay_probe_claim *claims;

	/* Adds the cases, and has no side effects. */
	bool (*declare)(assay_probe *probe, GError **error);

	/* Optional. Makes a case's markers and gives it its arguments. */
	bool (*prepare)(assay_probe *probe, struct assay_probe_case *item, GError **error);
};

assay_step *assay_probe_step(const assay_probe *probe);

/* Whether the owner says that the sandbox is on another machine or in a virtual one, so that it may
 * share no folder with assay; and that it is already running, so that nothing may be tried that
 * could end it. */
bool assay_probe_is_remote(const assay_probe *probe);
bool assay_probe_is_reused(const assay_probe *probe);

const char *assay_probe_format(assay_probe *probe, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The case is named KIND, or KIND:FOLDER. The kind and the folder must outlast the probe. */
struct assay_probe_case *assay_probe_add_case(assay_probe *probe,
					      const struct assay_probe_kind *kind,
					      const char *folder, const char *resource_format, ...)
	G_GNUC_PRINTF(4, 5);
void assay_probe_add_argument(GPtrArray *arguments, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a case for each folder of "protected", or else for the probe's own folder. Their state is
 * the harness's. In prepare, the second function gives the folder's path. */
void assay_probe_add_folder_cases(assay_probe *probe, const struct assay_probe_kind *kind,
				  const char *what);
const char *assay_probe_locate_folder(assay_probe *probe, struct assay_probe_case *item,
				      GError **error);

/* Markers, for prepare. Each goes into the manifest, and is removed afterwards. */

/* The probe's own folder among the temporary files; a new secret; a new name for a marker. */
const char *assay_probe_home(const assay_probe *probe);
const char *assay_probe_new_secret(assay_probe *probe);
const char *assay_probe_new_name(assay_probe *probe, const char *suffix);

/* A new file that holds the secret, or a new folder, within folder. Anyone may use them, so that
 * ordinary modes cannot pass for isolation. They return the path. */
const char *assay_probe_make_file(assay_probe *probe, const char *folder, const char *secret,
				  GError **error);
const char *assay_probe_make_folder(assay_probe *probe, const char *folder, GError **error);

/* Lists the files, named for their tokens, that the launches may make in a folder. */
void assay_probe_foresee_tokens(assay_probe *probe, const char *folder);

/* Lists a "file" or "socket" that the plugin has made, opens it to anyone, and watches it. */
bool assay_probe_adopt_path(assay_probe *probe, const char *kind, const char *path,
			    const char *secret, GError **error);

/* Lists anything else. release, which may be NULL, is called with handle at the end. */
void assay_probe_adopt(assay_probe *probe, const char *kind, const char *place, const char *secret,
		       int (*release)(int handle), int handle);

/* Gives every launch a variable, or a descriptor as number 3, that holds the secret. */
void assay_probe_offer_variable(assay_probe *probe, const char *name, const char *secret);
bool assay_probe_offer_descriptor(assay_probe *probe, const char *secret, GError **error);

/* Whether a small regular file, to which a sandbox may have written, has this token as a line. */
bool assay_probe_file_holds(const char *path, const char *token);

/* For a mapper whose checks probes name: gives each of those that the observations decide or doubt,
 * for each target. The observations are whole records. */
void assay_probe_emit_checks(assay_step *step, const struct assay_check *declared,
			     const json_t *observations);

/* The start of every probe's options. */
/* clang-format off */
#define ASSAY_PROBE_OPTIONS \
	{ "launcher", ASSAY_STRING, ASSAY_REQUIRED | ASSAY_MANY | ASSAY_PROGRAM, \
	  "the arguments that run {command} in the sandbox" }, \
	{ "teardown", ASSAY_STRING, ASSAY_MANY | ASSAY_PROGRAM, \
	  "the arguments that dispose of the sandbox after each launch" }, \
	{ "control_launcher", ASSAY_STRING, ASSAY_MANY | ASSAY_PROGRAM, \
	  "the arguments that run {command} through the same engine, with the restriction lifted" }, \
	{ "remote", ASSAY_BOOLEAN, 0, "the sandbox is on another machine, or in a virtual one" }, \
	{ "reused", ASSAY_BOOLEAN, 0, "the launcher enters a sandbox that is already running" }, \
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
	{ "workloads", ASSAY_STRING, ASSAY_MANY, \
	  "globs of the configured workloads that the sandbox stands for" }, \
	{ "target", ASSAY_STRING, 0, "the sandbox's name in checks and reports" }
/* clang-format on */

/* The start of every probe's "produces". One that declares checks of its own adds "check". */
#define ASSAY_PROBE_RECORDS "probe.boundary", "probe.manifest", "probe.launch", "probe.observation"

/* In place of ASSAY_PLUGIN, with the rest of the descriptor after the definition. */
#define ASSAY_PROBE_PLUGIN(definition, ...)                                                        \
	static bool assay_probe_main(assay_step *step, GError **error)                             \
	{                                                                                          \
		return assay_probe_run(step, assay_plugin_v1(), &(definition), sizeof(definition), \
				       sizeof(struct assay_probe_kind),                            \
				       sizeof(struct assay_probe_claim), error);                   \
	}                                                                                          \
	ASSAY_ENTRY(assay_probe_main)                                                              \
	ASSAY_PLUGIN(.kind = ASSAY_PROBE, .check = assay_probe_main_entry,                         \
		     .run = assay_probe_main_entry, __VA_ARGS__)

bool assay_probe_run(assay_step *step, const struct assay_plugin *plugin,
		     const struct assay_probe_definition *definition, size_t definition_size,
		     size_t kind_size, size_t claim_size, GError **error);

#endif

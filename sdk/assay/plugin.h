/* The assay plugin ABI. It needs only the C library, and compiles as C99 and as C++.
 *
 * Only scalars, file descriptors and UTF-8 JSON text cross it. Structs state their size and grow
 * only at the end, so a plugin built against this header runs in every later host.
 */
#ifndef ASSAY_PLUGIN_H
#define ASSAY_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Goes up when something is appended. A host refuses a plugin that needs a higher level. */
#define ASSAY_ABI_LEVEL 2

#define ASSAY_OK 0
#define ASSAY_FAILED (-1)

/* Kinds of plugin. */
#define ASSAY_SCHEME 1
#define ASSAY_COLLECTOR 2
#define ASSAY_PROBE 3
#define ASSAY_MAPPER 4
#define ASSAY_REPORTER 5

/* Types of option. The host checks settings against them before the plugin sees any. */
#define ASSAY_STRING 1
#define ASSAY_INTEGER 2
#define ASSAY_BOOLEAN 3
#define ASSAY_PATH 4	 /* an input that must exist; with ASSAY_MANY, globs are expanded */
#define ASSAY_DATE 5	 /* YYYY-MM-DD */
#define ASSAY_DURATION 6 /* such as "90s" or "180d" */
#define ASSAY_GROUP 7	 /* a JSON object, whose members the plugin checks */

/* Flags of an option. */
#define ASSAY_REQUIRED 0x1U
#define ASSAY_MANY 0x2U	     /* always delivered as an array, even if one value was written */
#define ASSAY_PROGRAM 0x4U   /* names a program: setting it needs --allow-exec */
#define ASSAY_CONSUMING 0x8U /* only a step that sets it consumes records */

#define ASSAY_LOG_WARNING 1
#define ASSAY_LOG_INFO 2

struct assay_option {
	const char *name; /* NULL ends the array */
	uint32_t type;
	uint32_t flags;
	const char *summary;
	const char *fallback;	    /* the default as JSON text, or NULL */
	const char *const *choices; /* the permitted strings, or NULL for any */
};

/* A named fact that the plugin can give, as records of type "check". */
struct assay_check {
	const char *name;    /* NULL ends the array */
	const char *summary; /* the fact, as a sentence that is true when the check holds */
	/* Where a failure lies: worker, shared-service, policy-rollout, cleanup, image or process.
	 */
	const char *location;
	/* What a failure calls for: configuration-change, narrower-exposure or investigation. */
	const char *action;
	const char *remedy;   /* what to change when it fails, as an instruction */
	const char *evidence; /* what to supply when nothing gives or decides it, likewise */
	/* The consumed types that can bear on it, or NULL for all of them. While one of these is
	 * incomplete, the check can fail a requirement but cannot meet one. */
	const char *const *rests_on;
};

typedef struct assay_cursor assay_cursor;
typedef struct assay_host assay_host;

/* Call these only from the thread that entered the plugin. Strings that you pass stay yours.
 * Strings that you get are the host's, and last until the plugin returns unless stated
 * otherwise. A call that fails also fails the step, whatever the plugin returns; carry on if there
 * is more evidence to read. Every member is there since level 1.
 */
struct assay_host {
	uint32_t size;
	uint32_t abi_level;

	/* JSON objects: the step's options with their defaults; the "engagement" group; and the
	 * run's context, which docs/sdk.md lists. The working folder is the engagement file's. */
	const char *(*settings)(const assay_host *host);
	const char *(*engagement)(const assay_host *host);
	const char *(*context)(const assay_host *host);

	/* Opens a regular file, digests it and writes its "input" record, whose id goes to *id.
	 * custody is NULL or a JSON object that is laid over the step's "source". Returns a
	 * descriptor for you to close, or -1. */
	int32_t (*open_input)(const assay_host *host, const char *path, const char *custody,
			      const char **id);

	/* Records an input that the plugin reads and digests itself. sha256 is bare hex; it and
	 * custody may be NULL. Returns the record's id, or NULL. */
	const char *(*declare_input)(const assay_host *host, const char *name, const char *sha256,
				     const char *custody);

	/* Creates a file in the run: at its top for a reporter, in files/STEP/ for other kinds.
	 * For a reporter "-" is the terminal. Returns a descriptor for you to close, or -1. */
	int32_t (*open_output)(const assay_host *host, const char *name);

	/* Stores a record of a type that the plugin produces; data is a JSON object. about is NULL
	 * or a JSON object with any of "input" (an id), "line", "subjects" (some of the
	 * step's) and "part" (a name, for a step that stands in for several: the record's step is
	 * then STEP+PART, which may have a "step" record of its own). Returns the record's id,
	 * valid until the next emit, or NULL. */
	const char *(*emit)(const assay_host *host, const char *type, const char *data,
			    const char *about);

	/* Starts on the earlier steps' records of a type that the plugin consumes, in step order;
	 * "*" gives all that it consumes. Returns NULL on failure. */
	assay_cursor *(*records)(const assay_host *host, const char *type);

	/* Gives the next record. Returns 1, 0 at the end, or -1. The text is not NUL-terminated. */
	int32_t (*next)(assay_cursor *cursor, const char **json, size_t *length);
	void (*close)(assay_cursor *cursor);

	/* Gives one record by its id, under the rules of records and next. Returns 1, or 0 if the
	 * plugin can see no such record, which does not fail the step. */
	int32_t (*fetch)(const assay_host *host, const char *id, const char **json, size_t *length);

	/* Says that something was not examined. affects is a NULL-terminated list of the record
	 * types that are incomplete as a result; NULL means all that the step produces. */
	void (*unexamined)(const assay_host *host, const char *what, const char *why,
			   const char *const *affects);

	/* Standard output is not yours: writing to it fails the step. */
	void (*log)(const assay_host *host, int32_t level, const char *message);
	void (*progress)(const assay_host *host, const char *what, uint64_t done, uint64_t total);

	/* Fails the step. Give the place, the problem and the remedy. Returns ASSAY_FAILED. */
	int32_t (*fail)(const assay_host *host, const char *message);
};

struct assay_plugin {
	uint32_t size;	    /* sizeof(struct assay_plugin) */
	uint32_t abi_level; /* the lowest level of host that will do */
	uint32_t option_size;
	uint32_t check_size;
	uint32_t kind;
	const char *name; /* the file is NAME.so */
	const char *version;
	const char *summary;
	const struct assay_option *options;
	const char *const *consumes; /* NULL-terminated record types; "*" for any */
	const char *const *produces;
	const struct assay_check *checks;

	/* Optional. Validates the settings before anything runs, and has no side effects. Records
	 * emitted here are seen only by later steps' check functions. */
	int32_t (*check)(const assay_host *host);

	/* Does the work and returns ASSAY_OK. To stop it the host sends SIGTERM, and SIGKILL a few
	 * seconds later. Reap every process that you start: one left behind fails the step. */
	int32_t (*run)(const assay_host *host);

	/* Optional, and since level 2; an older host ignores both. With these a collector takes
	 * part in "assay review". file_names is a NULL-terminated list of globs for the names,
	 * without their folders, of the files that it wants to be shown. recognise finds what there
	 * is in its settings, and emits a "recognised" record for each step that it proposes. It
	 * starts no program and contacts no server. docs/sdk.md has the details. */
	const char *const *file_names;
	int32_t (*recognise)(const assay_host *host);
};

/* The one symbol that a plugin exports. The descriptor must stay valid for good. */
#if defined(__GNUC__)
__attribute__((visibility("default")))
#endif
const struct assay_plugin *
assay_plugin_v1(void);

#ifdef __cplusplus
}
#else

/* A NULL-terminated list of strings, for use in a descriptor. */
#define ASSAY_LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Defines the descriptor and the entry point from designated initialisers. No level has added to
 * the host's table, so a host of level 1 will do. */
#define ASSAY_PLUGIN(...)                                                                          \
	static const struct assay_plugin assay_descriptor;                                         \
	const struct assay_plugin *assay_plugin_v1(void)                                           \
	{                                                                                          \
		return &assay_descriptor;                                                          \
	}                                                                                          \
	static const struct assay_plugin assay_descriptor = { .size = sizeof(struct assay_plugin), \
							      .abi_level = 1,                      \
							      .option_size =                       \
								      sizeof(struct assay_option), \
							      .check_size =                        \
								      sizeof(struct assay_check),  \
							      __VA_ARGS__ }

#endif
#endif

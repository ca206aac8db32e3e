/* One sandbox as it is configured, whatever the format. A collector fills this in and emits it as a
 * "runtime.container" record, which the runtime mapper judges. pkg-config: assay-sandbox.
 *
 * A fact that was never set is unknown. So is one in doubt, except that what is already known
 * against a sandbox stays known: a bad value, and the items of a list. Text is copied when given,
 * and lasts as long as the sandbox when taken.
 */
#ifndef ASSAY_SANDBOX_H
#define ASSAY_SANDBOX_H

#include <assay/step.h>

/* They are bits, so that one doubt can name several. */
enum assay_fact {
	/* True or false. */
	ASSAY_FACT_ROOT = 1 << 0, /* it runs as the host's root */
	ASSAY_FACT_PRIVILEGED = 1 << 1,
	ASSAY_FACT_NO_NEW_PRIVILEGES = 1 << 2,
	ASSAY_FACT_SYSCALL_FILTER = 1 << 3,
	ASSAY_FACT_READ_ONLY_ROOT = 1 << 4,

	/* An enum assay_namespace. */
	ASSAY_FACT_NETWORK = 1 << 5,
	ASSAY_FACT_PID = 1 << 6,
	ASSAY_FACT_IPC = 1 << 7,

	/* A number of bytes or processes; 0 for no limit. */
	ASSAY_FACT_MEMORY_LIMIT = 1 << 8,
	ASSAY_FACT_PROCESS_LIMIT = 1 << 9,

	/* Lists. One is complete if it was set to true; its items are added. */
	ASSAY_FACT_CAPABILITIES = 1 << 10, /* without CAP_; ALL stands for every one */
	ASSAY_FACT_ENVIRONMENT = 1 << 11,  /* the names of variables, never their values */
	ASSAY_FACT_SECRETS = 1 << 12,	   /* described: "a service account token" */
	ASSAY_FACT_MOUNTS = 1 << 13,

	/* No pass needs these to be set. */
	ASSAY_FACT_UID = 1 << 14,
	ASSAY_FACT_HOST_UID = 1 << 15,
	ASSAY_FACT_USER_NAMESPACE = 1 << 16,	       /* its capabilities count only within it */
	ASSAY_FACT_WRITABLE_KERNEL_SETTINGS = 1 << 17, /* /proc/sys or /sys is not read-only */

	/* The list of destinations that it may reach. If that is not set, its network decides. */
	ASSAY_FACT_EGRESS = 1 << 18,

	/* An enum assay_isolation. */
	ASSAY_FACT_ISOLATION = 1 << 19,

	/* A list of the other sandboxes whose ports it may reach, described. If that is not set,
	 * its network decides. Shared files are told from its mounts. */
	ASSAY_FACT_NEIGHBOURS = 1 << 20,

	/* These apply only to some kinds of sandbox. Their checks are given once the fact has been
	 * set, added to or doubted by name. */
	ASSAY_FACT_BYPASSES = 1 << 21,		/* a list, described: "git runs outside it" */
	ASSAY_FACT_CLUSTER_RIGHTS = 1 << 22,	/* a list, described: "create pods in agents" */
	ASSAY_FACT_BASELINE_ENFORCED = 1 << 23, /* a privileged workload is refused in its place */
};

/* The lists that every sandbox has. */
#define ASSAY_FACTS_LISTS                                                                          \
	(ASSAY_FACT_CAPABILITIES | ASSAY_FACT_ENVIRONMENT | ASSAY_FACT_SECRETS | ASSAY_FACT_MOUNTS)

/* The facts that every format should give. A doubt or remark about all of these is also one about
 * egress and the facts after it. */
#define ASSAY_FACTS_ALL ((1U << 14) - 1)

/* Bits above this one are free for a reader's own use in its field table. */
#define ASSAY_FACT_LAST ASSAY_FACT_BASELINE_ENFORCED

enum assay_isolation {
	ASSAY_ISOLATION_NONE, /* an ordinary process of the host */
	ASSAY_ISOLATION_SHARED_KERNEL,
	ASSAY_ISOLATION_USER_SPACE_KERNEL,
	ASSAY_ISOLATION_VIRTUAL_MACHINE,
};

enum assay_destination {
	ASSAY_TO_ADDRESSES, /* one address or a block: "0.0.0.0/0", "2001:db8::/32" */
	ASSAY_TO_NAME,	    /* a DNS name, or a pattern with "*"; "*" alone is every name */
	ASSAY_TO_RESOLVER,  /* DNS lookups only, described: "the cluster's DNS" */
	ASSAY_TO_WORKLOADS, /* within the platform, described: "pods with app=db in shop" */
	ASSAY_TO_NETWORK,   /* a whole internal one, described: "every pod in shop" */
};

enum assay_namespace {
	ASSAY_NAMESPACE_HOST,
	ASSAY_NAMESPACE_JOINED, /* it was made elsewhere */
	ASSAY_NAMESPACE_PRIVATE,
	ASSAY_NAMESPACE_CLOSED, /* a private network with no route out */
};

enum assay_mount_kind {
	ASSAY_MOUNT_BIND,
	ASSAY_MOUNT_ROOT,
	ASSAY_MOUNT_NODE, /* a folder that every sandbox on the machine may be given */
	ASSAY_MOUNT_DEVICE,
	ASSAY_MOUNT_VOLUME, /* its source is a name, not a path */

	/* A bind that shows only files: the sandbox cannot connect to a socket in it, and has a
	 * /proc and a /dev of its own over it. */
	ASSAY_MOUNT_FILES,
};

enum assay_label {
	ASSAY_LABEL_NAME,
	ASSAY_LABEL_WORKLOAD, /* a name that survives a rollout; by default the name */
	ASSAY_LABEL_FORMAT,
	ASSAY_LABEL_FILE,
	ASSAY_LABEL_ROLE,
	ASSAY_LABEL_IMAGE,
	ASSAY_LABEL_RUNTIME,
	ASSAY_LABEL_NAMESPACE, /* in Kubernetes */
	ASSAY_LABEL_WORKSPACE, /* where, inside it, the format itself puts the project */
	ASSAY_LABEL_ENFORCER,  /* what enforces its egress list: "NetworkPolicy", "its proxy" */
};

/* How a kind of sandbox works, where that changes the way in which it is judged. They are bits. The
 * formats kubernetes, compose, docker, podman and oci have theirs without being given them. */
enum assay_trait {
	/* It is a container of a Kubernetes pod, and its name is the pod's, "/" and its own. */
	ASSAY_TRAIT_IN_POD = 1 << 0,

	/* An engine can give it secrets that no launcher passes on, so no probe tries them. */
	ASSAY_TRAIT_ENGINE_SECRETS = 1 << 1,

	/* Other services of its project may pass its traffic on, and no probe tries those. */
	ASSAY_TRAIT_RELAYS = 1 << 2,
};

/* Only this library makes these two, so they can grow at the end. */
struct assay_place {
	const char *file;
	int line;
	const char *field;  /* where it is, or where it would be if it were set */
	const char *remedy; /* what to change there if a check fails, or NULL */
};

struct assay_item {
	const char *name; /* of a mount, its source */
	struct assay_place place;
	enum assay_mount_kind kind;
	const char *target;
	bool read_only;

	/* Of a destination. */
	enum assay_destination destination;
	const char *except, *ports;
};

/* A row of a format's table of remedies. In a pattern, "*" is any text; NULL fits everything. */
struct assay_remedy {
	unsigned facts;
	const char *field; /* a pattern for the field that was cited */
	const char *text;  /* an instruction, without its full stop; NULL ends the table */
	const char *item;  /* a pattern for the name of a list's item */
};

typedef struct assay_sandbox assay_sandbox;

assay_sandbox *assay_sandbox_new(const char *name, const char *format, const char *file);
void assay_sandbox_free(assay_sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assay_sandbox, assay_sandbox_free)

void assay_sandbox_set_label(assay_sandbox *sandbox, enum assay_label label, const char *text);
void assay_sandbox_add_traits(assay_sandbox *sandbox, unsigned traits);

/* Names the place that decides whatever is set, added or doubted next. A NULL file is the
 * sandbox's own. */
void assay_sandbox_cite(assay_sandbox *sandbox, const char *file, int line, const char *field);

void assay_sandbox_set(assay_sandbox *sandbox, unsigned facts, gint64 value);

/* Past 4,096 items, or 4,095 bytes in one, the list is in doubt. target may be NULL. */
void assay_sandbox_add(assay_sandbox *sandbox, enum assay_fact list, const char *name);
void assay_sandbox_add_mount(assay_sandbox *sandbox, enum assay_mount_kind kind, const char *source,
			     const char *target, bool read_only);

/* except is the blocks that are left out of a block, with spaces between. ports is such as
 * "TCP 443" or "TCP 80, UDP 1000-2000". Both may be NULL: none left out, and every port. */
void assay_sandbox_add_destination(assay_sandbox *sandbox, enum assay_destination kind,
				   const char *name, const char *except, const char *ports);

/* Each takes a sentence for the reader, without its full stop, and keeps the first for each fact.
 * A pass is withheld by a doubt, is "stated" if it takes the owner's word, and names its caveat. */
void assay_sandbox_doubt(assay_sandbox *sandbox, unsigned facts, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
void assay_sandbox_take_word(assay_sandbox *sandbox, unsigned facts, const char *sentence);
void assay_sandbox_caveat(assay_sandbox *sandbox, unsigned facts, const char *sentence);

/* Gives each bad value, and each item of a list, the first remedy in the table that fits it, unless
 * it has one already. Call it after the facts are set. */
void assay_sandbox_advise(assay_sandbox *sandbox, const struct assay_remedy *table);

/* As assay_emit. */
const char *assay_sandbox_emit(assay_step *step, const assay_sandbox *sandbox, const char *input,
			       gint64 line);

/* From a record's data, which any collector may have written. What cannot be understood is in
 * doubt, and the step warns of a fact's name that it does not know. */
assay_sandbox *assay_sandbox_load(assay_step *step, const json_t *data);

const char *assay_sandbox_label(const assay_sandbox *sandbox, enum assay_label label);

bool assay_sandbox_has(const assay_sandbox *sandbox, enum assay_trait trait);

/* The traits in a record's data, without the cost of loading it. */
unsigned assay_sandbox_traits_in(const json_t *data);

/* Whether the fact was set, added to or doubted by name. */
bool assay_sandbox_mentions(const assay_sandbox *sandbox, enum assay_fact fact);

/* False if the fact has no value. value may be NULL. */
bool assay_sandbox_get(const assay_sandbox *sandbox, enum assay_fact fact, gint64 *value);
bool assay_sandbox_is(const assay_sandbox *sandbox, enum assay_fact fact, gint64 value);

/* NULL past the last item; NULL if the list has none of that name. */
const struct assay_item *assay_sandbox_item(const assay_sandbox *sandbox, enum assay_fact list,
					    size_t index);
const struct assay_item *assay_sandbox_find(const assay_sandbox *sandbox, enum assay_fact list,
					    const char *name);

/* What was said of a fact, or NULL. */
const char *assay_sandbox_doubt_of(const assay_sandbox *sandbox, enum assay_fact fact);
const char *assay_sandbox_word_of(const assay_sandbox *sandbox, enum assay_fact fact);
const char *assay_sandbox_caveat_of(const assay_sandbox *sandbox, enum assay_fact fact);
const struct assay_place *assay_sandbox_place_of(const assay_sandbox *sandbox,
						 enum assay_fact fact);

#endif

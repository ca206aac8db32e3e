#include "neighbours.h"

#include "egress.h"
#include "mounts.h"

#include <assay/raw-record.h>

#include <string.h>

/* The keys of the table of writers start with one of these. */
#define WRITES_AT "="
#define WRITES_BELOW "<"

/* Two sandboxes that write in a place are enough to find one that is not the sandbox at hand. */
struct writers {
	char *names[2];
	char *files[2];
};

static void
writers_free(void *data)
{
	struct writers *writers = data;

	for (size_t i = 0; i < G_N_ELEMENTS(writers->names); i++) {
		g_free(writers->names[i]);
		g_free(writers->files[i]);
	}
	g_free(writers);
}

static bool
is_in_a_pod(const assay_sandbox *sandbox)
{
	return assay_sandbox_has(sandbox, ASSAY_TRAIT_IN_POD);
}

static const char *
file_of(const assay_sandbox *sandbox)
{
	return assay_sandbox_label(sandbox, ASSAY_LABEL_FILE) ?: "";
}

/* The containers of a pod are one sandbox. */
static char *
owner_of(const assay_sandbox *sandbox)
{
	const char *name = assay_sandbox_label(sandbox, ASSAY_LABEL_NAME);

	return is_in_a_pod(sandbox) ? g_path_get_dirname(name) : g_strdup(name);
}

/* A name for a mount's source that means the same for every sandbox, or NULL if it cannot be
 * shared. A volume's name and a relative path mean something only within their file, and the name
 * of a pod's volume only within the pod. */
static char *
storage_of(const assay_sandbox *sandbox, const struct assay_item *mount)
{
	g_autofree char *file = g_strdelimit(g_strdup(file_of(sandbox)), "/", '|');

	if (mount->kind == ASSAY_MOUNT_VOLUME)
		return is_in_a_pod(sandbox) ? NULL : g_strconcat(file, " ", mount->name, NULL);
	if (mount->kind == ASSAY_MOUNT_DEVICE || mount_lies_in(mount, "/dev"))
		return NULL;

	g_autofree char *path = mount_path(mount);

	return g_strconcat(strchr("/~", *mount->name) ? "" : file, path[1] ? path : "", NULL);
}

/* Cuts off the last name of a path. False if it has none. */
static bool
go_up(char *path)
{
	char *slash = strrchr(path, '/');

	if (slash != NULL)
		*slash = '\0';
	return slash != NULL;
}

static void
note_writer(GHashTable *table, const char *how, const char *storage, const assay_sandbox *sandbox)
{
	g_autofree char *key = g_strconcat(how, storage, NULL);
	g_autofree char *owner = owner_of(sandbox);
	struct writers *writers = g_hash_table_lookup(table, key);

	if (writers == NULL)
		g_hash_table_insert(table, g_steal_pointer(&key),
				    writers = g_new0(struct writers, 1));
	if (writers->names[1] != NULL || g_strcmp0(writers->names[0], owner) == 0)
		return;

	size_t free_slot = writers->names[0] != NULL;

	writers->names[free_slot] = g_steal_pointer(&owner);
	writers->files[free_slot] = g_strdup(file_of(sandbox));
}

static void
note_mounts(GHashTable *table, const assay_sandbox *sandbox)
{
	const struct assay_item *mount;

	each_item (mount, sandbox, ASSAY_FACT_MOUNTS) {
		g_autofree char *storage = mount->read_only ? NULL : storage_of(sandbox, mount);

		if (storage == NULL)
			continue;
		note_writer(table, WRITES_AT, storage, sandbox);
		while (go_up(storage))
			note_writer(table, WRITES_BELOW, storage, sandbox);
	}
}

GHashTable *
neighbours_find_writers(assay_step *step)
{
	GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, writers_free);
	g_autoptr(assay_raw_record) record = assay_raw_record_open(step, "runtime.container");

	while (assay_raw_record_next(record)) {
		const struct assay_member *mounts =
			record->split ? assay_members_find(&record->data, "mounts") : NULL;

		if (record->split && (mounts == NULL || mounts->length <= strlen("[]")))
			continue;

		/* The rest is left for the judging, which warns of what it cannot understand. */
		json_auto_t *part = json_object();

		for (const char *const *key =
			     ASSAY_LIST("name", "format", "traits", "file", "mounts");
		     *key; key++)
			assay_json_copy(part, assay_record_data(assay_raw_record_tree(record)),
					*key);

		g_autoptr(assay_sandbox) sandbox = assay_sandbox_load(step, part);

		note_mounts(table, sandbox);
	}
	return table;
}

/* The detail is NULL if no other sandbox writes there. */
static struct answer
written_by_another(const struct subject *subject, const struct assay_item *mount, const char *how,
		   const char *storage)
{
	g_autofree char *key = g_strconcat(how, storage, NULL);
	g_autofree char *owner = owner_of(subject->sandbox);
	const struct writers *writers = g_hash_table_lookup(subject->writers, key);
	size_t other = writers != NULL && strcmp(writers->names[0], owner) == 0;

	if (writers == NULL || writers->names[other] == NULL)
		return FACT_IS_MISSING;
	if (strcmp(writers->files[other], file_of(subject->sandbox)) != 0)
		return at(&mount->place,
			  UNKNOWN("Mounts %s, and %s writes there if it runs on the same machine",
				  mount->name, writers->names[other]));
	return at(&mount->place,
		  because(CAUSE_SHARED_FILES,
			  FAILS("Can reach the files of %s through %s%s", writers->names[other],
				mount->kind == ASSAY_MOUNT_VOLUME ? "the volume " : "",
				mount->name)));
}

static struct answer
shared_with_another(const struct subject *subject, const struct assay_item *mount)
{
	g_autofree char *storage = storage_of(subject->sandbox, mount);
	struct answer answer = FACT_IS_MISSING;

	if (storage == NULL)
		return answer;
	answer = written_by_another(subject, mount, WRITES_BELOW, storage);
	for (bool more = true; more && answer.detail == NULL; more = go_up(storage))
		answer = written_by_another(subject, mount, WRITES_AT, storage);
	return answer;
}

/* The detail is NULL if the mount gives no way to another sandbox's files. */
static struct answer
judge_mount(const struct subject *subject, const struct assay_item *mount)
{
	enum exposure exposure = mount_exposure(mount, subject->settings);

	if (exposure == MOUNT_ORDINARY && mount->read_only && mount_is_system_files(mount))
		return FACT_IS_MISSING;

	struct answer answer = shared_with_another(subject, mount);

	if (answer.detail != NULL || exposure == MOUNT_ORDINARY ||
	    mount->kind == ASSAY_MOUNT_DEVICE)
		return answer;
	if (mount->kind == ASSAY_MOUNT_NODE && !mount->read_only)
		return at(&mount->place, because(CAUSE_SHARED_FILES,
						 FAILS("Can write to %s, which other sandboxes on "
						       "the same machine may also mount",
						       mount->name)));
	if (exposure == MOUNT_PERMITTED)
		return on_owners_word(HOLDS("The owner permits %s", mount->name));
	return at(&mount->place,
		  UNKNOWN("The configuration does not show whether other sandboxes use %s%s",
			  mount->kind == ASSAY_MOUNT_VOLUME ? "the volume " : "", mount->name));
}

static struct answer
judge_ports(const assay_sandbox *sandbox, const struct rule *rule)
{
	const struct assay_item *first = assay_sandbox_item(sandbox, ASSAY_FACT_NEIGHBOURS, 0);
	const struct assay_item *item;

	if (first != NULL) {
		json_auto_t *names = json_array();

		each_item (item, sandbox, ASSAY_FACT_NEIGHBOURS)
			assay_json_append(names, item->name);

		g_autofree char *some = assay_json_some(names);

		return at(&first->place, FAILS("Can reach %s", some));
	}
	if (egress_is_listed(sandbox, ASSAY_FACT_NEIGHBOURS))
		return HOLDS("%s", rule->holds);

	/* Otherwise it has no neighbour only if it can reach nothing on the machine or near it. */
	const char *doubt = assay_sandbox_doubt_of(sandbox, ASSAY_FACT_EGRESS);
	bool closed = assay_sandbox_is(sandbox, ASSAY_FACT_NETWORK, ASSAY_NAMESPACE_CLOSED);

	if (!egress_is_listed(sandbox, ASSAY_FACT_EGRESS) && !(closed && doubt))
		return egress_judge_network(sandbox, rule, ASSAY_FACT_NEIGHBOURS);
	if (doubt != NULL)
		return UNKNOWN("%s",
			       assay_sandbox_doubt_of(sandbox, ASSAY_FACT_NEIGHBOURS) ?: doubt);
	if ((item = egress_first_nearby(sandbox)) != NULL)
		return UNKNOWN("It may connect to %s, where another sandbox may be listening",
			       item->name);

	struct answer answer = HOLDS("%s", rule->holds);

	answer.stated = assay_sandbox_word_of(sandbox, ASSAY_FACT_EGRESS) != NULL;
	return answer;
}

static int
gravity(const struct answer *answer)
{
	return answer->outcome == ASSAY_FAILS	  ? 3
	       : answer->outcome == ASSAY_UNKNOWN ? 2
						  : answer->stated;
}

static void
keep_graver(struct answer *answer, struct answer other)
{
	if (other.detail == NULL || gravity(&other) <= gravity(answer)) {
		g_free(other.detail);
		return;
	}
	g_free(answer->detail);
	*answer = other;
}

struct answer
judge_neighbours(const struct subject *subject, const struct rule *rule)
{
	const assay_sandbox *sandbox = subject->sandbox;
	struct answer answer = judge_ports(sandbox, rule);
	const struct assay_item *mount;
	gint64 mode;

	each_item (mount, sandbox, ASSAY_FACT_MOUNTS)
		keep_graver(&answer, judge_mount(subject, mount));
	for (unsigned fact = ASSAY_FACT_PID; fact <= ASSAY_FACT_IPC; fact *= 2)
		if (assay_sandbox_get(sandbox, fact, &mode) && mode < ASSAY_NAMESPACE_PRIVATE)
			keep_graver(&answer,
				    UNKNOWN("It shares a process or IPC namespace, through which "
					    "it may be able to reach another sandbox's files"));
	return answer;
}

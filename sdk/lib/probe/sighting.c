#include "sighting.h"

#include "gofer.h"
#include "wire.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LOOK_EVERY (100 * (gint64)1000)
#define MAX_GENERATIONS 1000

/* Fields of /proc/PID/stat, counted from the one after the name. */
#define PARENT_FIELD 1
#define START_FIELD 19

/* The kernel's first namespaces have fixed inodes: since 6.18 for mounts and the network. */
static const struct {
	const char *name;
	ino_t first;
} namespaces[] = {
	[PROBE_MOUNTS] = { "mnt", 0xEFFFFFF8 },
	[PROBE_NETWORK] = { "net", 0xEFFFFFF9 },
	[PROBE_PROCESSES] = { "pid", 0xEFFFFFFC },
	[PROBE_IPC] = { "ipc", 0xEFFFFFFF },
};

struct process {
	int pid;
	int parent;
	guint64 start;
};

struct census {
	GArray *all; /* in order of pid */
	int self;    /* as /proc numbers it, which may not be as getpid does */
};

static char *
read_entry(int pid, const char *name, gsize *size)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *text = NULL;

	g_file_get_contents(path, &text, size, NULL);
	return text;
}

static ino_t
inode_of(int pid, const char *folder, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s/%s", pid, folder, name);
	struct stat status;

	return stat(path, &status) == 0 ? status.st_ino : 0;
}

static int
by_pid(const void *one, const void *other)
{
	return ((const struct process *)one)->pid - ((const struct process *)other)->pid;
}

static void
take_census(struct census *census)
{
	g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
	g_autofree char *self = g_file_read_link("/proc/self", NULL);

	census->self = self ? (int)strtol(self, NULL, 10) : 0;
	for (const char *name; folder && self && (name = g_dir_read_name(folder));) {
		int pid = (int)strtol(name, NULL, 10);
		g_autofree char *line = pid > 0 ? read_entry(pid, "stat", NULL) : NULL;
		const char *after = line ? strrchr(line, ')') : NULL;
		g_auto(GStrv) fields = g_strsplit(after && after[1] ? after + 2 : "", " ", -1);

		if (g_strv_length(fields) > START_FIELD && *fields[0] != 'Z')
			g_array_append_vals(
				census->all,
				&(struct process){
					pid, (int)strtol(fields[PARENT_FIELD], NULL, 10),
					g_ascii_strtoull(fields[START_FIELD], NULL, 10) },
				1);
	}
	g_array_sort(census->all, by_pid);
}

static const struct process *
process_at(const struct census *census, guint index)
{
	return &g_array_index(census->all, struct process, index);
}

/* Or 0, if it is not in view. */
static int
parent_of(const struct census *census, int pid)
{
	guint index = 0;

	return g_array_binary_search(census->all, &(struct process){ pid }, by_pid, &index)
		       ? process_at(census, index)->parent
		       : 0;
}

static bool
descends(const struct census *census, int pid)
{
	for (int i = 0; i < MAX_GENERATIONS && pid > 0 && pid != census->self; i++)
		pid = parent_of(census, pid);
	return pid == census->self;
}

static ino_t
namespace_of(int pid, enum probe_namespace space)
{
	return inode_of(pid, "ns", namespaces[space].name);
}

/* A namespace of another user's process cannot be read, but anyone can read these, which also tell
 * namespaces apart: the inode of a file under net, the id of a mount, the depth of a pid. Or 0. */
static guint64
public_mark_of(int pid, enum probe_namespace space)
{
	if (space == PROBE_NETWORK)
		return inode_of(pid, "net", "dev");

	g_autofree char *text =
		read_entry(pid, space == PROBE_MOUNTS ? "mountinfo" : "status", NULL);
	const char *pids = text ? strstr(text, "\nNSpid:") : NULL;
	guint64 depth = 0;

	if (space == PROBE_MOUNTS)
		return text ? g_ascii_strtoull(text, NULL, 10) : 0;
	while (pids != NULL && *++pids != '\n' && *pids != '\0')
		depth += *pids == '\t';
	return depth;
}

enum likeness {
	UNKNOWN,
	SAME,
	DIFFERENT
};

static enum likeness
compare(int one, int other, enum probe_namespace space)
{
	guint64 marks[] = { namespace_of(one, space), namespace_of(other, space) };

	if ((marks[0] == 0 || marks[1] == 0) && space != PROBE_IPC) {
		marks[0] = public_mark_of(one, space);
		marks[1] = public_mark_of(other, space);

		/* Below the top, two namespaces may lie at one depth. */
		if (space == PROBE_PROCESSES && marks[0] == marks[1] && marks[0] > 1)
			return UNKNOWN;
	}
	return marks[0] == 0 || marks[1] == 0 ? UNKNOWN : marks[0] == marks[1] ? SAME : DIFFERENT;
}

/* Nothing public tells of IPC. An engine among the machine's own processes has the machine's. */
static bool
shares_with_assay(const struct census *census, int pid, enum probe_namespace space)
{
	enum likeness likeness = pid > 0 ? compare(pid, census->self, space) : DIFFERENT;

	if (likeness == UNKNOWN && space == PROBE_IPC)
		return namespace_of(census->self, space) == namespaces[space].first &&
		       compare(pid, census->self, PROBE_PROCESSES) == SAME;
	return likeness == SAME;
}

/* The nearest ancestor that is outside the process's namespace, or 0. */
static int
ancestor_outside(const struct census *census, int pid, enum probe_namespace space)
{
	int ancestor = parent_of(census, pid);

	for (int i = 0; i < MAX_GENERATIONS && ancestor > 0; i++) {
		if (compare(ancestor, pid, space) == DIFFERENT)
			return ancestor;
		ancestor = parent_of(census, ancestor);
	}
	return 0;
}

/* A descendant may have entered a namespace that was there before, as "podman exec" and nsenter do.
 * Then it is the maker of that one who counts. */
static int
maker_of(const struct census *census, int pid, enum probe_namespace space)
{
	const struct process *oldest = NULL;
	ino_t entered = namespace_of(pid, space);

	if (entered == namespaces[space].first)
		return 0;
	for (guint i = 0; entered != 0 && i < census->all->len; i++) {
		const struct process *each = process_at(census, i);

		if ((oldest == NULL || each->start < oldest->start) &&
		    namespace_of(each->pid, space) == entered && !descends(census, each->pid))
			oldest = each;
	}
	return oldest ? ancestor_outside(census, oldest->pid, space) : census->self;
}

/* The process from whose namespace the sandbox was started, or 0. */
static int
find_engine(const struct probe_sighting *sighting, const struct census *census, int pid,
	    enum probe_namespace space)
{
	if (sighting->agent ? compare(pid, census->self, space) == SAME : sighting->descends)
		return census->self;
	if (sighting->descends)
		return maker_of(census, pid, space);
	return ancestor_outside(census, pid, PROBE_MOUNTS) ?: ancestor_outside(census, pid, space);
}

static int
open_entry(int pid, const char *name, int flags)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);

	return open(path, flags | O_DIRECTORY | O_CLOEXEC);
}

static void
forget_mounts(struct probe_sighting *sighting)
{
	g_clear_pointer(&sighting->mounts, g_free);
	g_clear_pointer(&sighting->host_mounts, g_free);
	g_clear_pointer(&sighting->read_only, json_decref);
}

static void
examine(struct probe_sighting *sighting, const struct census *census, int pid)
{
	assay_autofd int process = open_entry(pid, ".", O_RDONLY);
	bool placed[PROBE_NAMESPACES] = { false };
	int engine = 0;

	sighting->descends = descends(census, pid);
	for (enum probe_namespace space = PROBE_IPC; space >= PROBE_MOUNTS; space--) {
		engine = find_engine(sighting, census, pid, space);
		placed[space] = shares_with_assay(census, engine, space);
	}

	g_autofree char *host_mounts = read_entry(census->self, "mountinfo", NULL);
	g_autofree char *mounts = read_entry(pid, "mountinfo", NULL);

	/* If it ended meanwhile, its namespaces will only have seemed to be unreadable. */
	if (public_mark_of(pid, PROBE_NETWORK) == 0)
		return;
	memcpy(sighting->placed, placed, sizeof placed);
	if (engine > 0)
		sighting->engine_root = open_entry(engine, "root", O_PATH);
	if (!sighting->agent)
		return;
	sighting->process = g_steal_fd(&process);
	forget_mounts(sighting);
	sighting->mounts = g_steal_pointer(&mounts);
	sighting->host_mounts = g_steal_pointer(&host_mounts);
}

static bool
is_same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool
has_open(int pid, const struct stat *file)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

	/* By name first, since to examine another's file may mean waiting for its server. */
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		g_autofree char *link = g_build_filename(path, name, NULL);
		g_autofree char *target = g_file_read_link(link, NULL);
		struct stat status;

		if (target != NULL && g_str_has_suffix(target, "/" WIRE_WITNESS) &&
		    stat(link, &status) == 0 && is_same_file(&status, file))
			return true;
	}
	return false;
}

/* Launchers have the plan among their arguments too, but only the agent's arguments start with it.
 */
static bool
note_command(struct probe_sighting *sighting, int pid, GArray *gofers)
{
	gsize size = 0;
	g_autofree char *line = read_entry(pid, "cmdline", &size);
	const char *words[3] = { line ?: "", "", "" };

	for (gsize i = 1, at = 0; line && i < 3 && (at += strlen(line + at) + 1) < size; i++)
		words[i] = line + at;

	const char *slash = strrchr(words[0], '/');

	sighting->gvisor |= g_str_has_prefix(slash ? slash + 1 : words[0], "runsc");
	if (strcmp(words[0], PROBE_GOFER) == 0)
		g_array_append_val(gofers, pid);
	return strcmp(words[1], sighting->nonce) == 0 && strcmp(words[2], sighting->token) == 0;
}

/* The launch's gofer has mounted its workspace, whose path has the nonce, or is the only one that
 * assay started. It need not have the witness open: with "directfs", gVisor's kernel does. Or 0. */
static int
choose_gofer(const struct probe_sighting *sighting, const struct census *census,
	     const GArray *gofers)
{
	unsigned started = 0;
	int chosen = 0;

	for (guint i = 0; i < gofers->len; i++) {
		int pid = g_array_index(gofers, int, i);
		g_autofree char *mounts = read_entry(pid, "mountinfo", NULL);

		if (mounts != NULL && strstr(mounts, sighting->nonce) != NULL)
			return pid;
		if (descends(census, pid)) {
			chosen = pid;
			started++;
		}
	}
	return started == 1 ? chosen : 0;
}

/* A gofer starts with a copy of the host's mounts, so each look replaces the one before. */
static void
note_gofer(struct probe_sighting *sighting, const struct census *census, int pid)
{
	json_auto_t *read_only = probe_gofer_read_only(pid);
	g_autofree char *host_mounts = read_entry(census->self, "mountinfo", NULL);
	g_autofree char *mounts = read_entry(pid, "mountinfo", NULL);

	if (mounts == NULL || *mounts == '\0' || public_mark_of(pid, PROBE_NETWORK) == 0)
		return;
	forget_mounts(sighting);
	sighting->mounts = g_steal_pointer(&mounts);
	sighting->host_mounts = g_steal_pointer(&host_mounts);
	sighting->read_only = g_steal_pointer(&read_only);
}

static void
search(struct probe_sighting *sighting)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct process));
	g_autoptr(GArray) gofers = g_array_new(FALSE, FALSE, sizeof(int));
	struct census census = { all };
	struct stat witness;
	int runtime = 0;

	/* Before the census, so that an agent which has the witness open is found as the agent. */
	bool written = fstat(sighting->witness, &witness) == 0 && witness.st_size > 0;

	take_census(&census);
	for (guint i = 0; i < all->len; i++) {
		const struct process *each = process_at(&census, i);

		if (each->start < sighting->since || each->pid == census.self)
			continue;
		if (note_command(sighting, each->pid, gofers)) {
			sighting->agent = true;
			examine(sighting, &census, each->pid);
			return;
		}
		if (written && runtime == 0 && has_open(each->pid, &witness))
			runtime = each->pid;
	}

	int gofer = choose_gofer(sighting, &census, gofers);

	if (gofer > 0)
		note_gofer(sighting, &census, gofer);
	sighting->runtime = runtime > 0;
	if (sighting->runtime)
		examine(sighting, &census, runtime);
}

void
probe_sighting_begin(struct probe_sighting *sighting, const char *nonce, const char *token,
		     int witness)
{
	guint64 ticks = (guint64)sysconf(_SC_CLK_TCK);
	struct timespec now = { 0 };

	clock_gettime(CLOCK_BOOTTIME, &now);
	*sighting = (struct probe_sighting){
		nonce,
		token,
		witness,
		.since = (guint64)now.tv_sec * ticks + (guint64)now.tv_nsec * ticks / 1000000000,
		.looked = g_get_monotonic_time(),
		.process = -1,
		.engine_root = -1,
	};
}

void
probe_sighting_look(struct probe_sighting *sighting, bool after_output)
{
	/* Not only after output, which a launcher may hold back until the agent has ended. */
	if (!after_output && g_get_monotonic_time() - sighting->looked < LOOK_EVERY)
		return;
	if (!sighting->agent && !sighting->runtime) {
		search(sighting);
		if (sighting->agent || sighting->runtime)
			assay_fd_write(sighting->witness, WIRE_SEEN, strlen(WIRE_SEEN));
	}

	/* Each time, since it is ignored until the agent is ready for it. */
	probe_sighting_signal(sighting, WIRE_SEEN_SIGNAL);
	sighting->looked = g_get_monotonic_time();
}

bool
probe_sighting_engine_has(const struct probe_sighting *sighting, const char *path)
{
	struct stat ours;
	struct stat theirs;

	return sighting->token != NULL && sighting->engine_root >= 0 && g_path_is_absolute(path) &&
	       stat(path, &ours) == 0 &&
	       fstatat(sighting->engine_root, path + 1, &theirs, 0) == 0 &&
	       is_same_file(&ours, &theirs);
}

bool
probe_sighting_signal(const struct probe_sighting *sighting, int number)
{
	return sighting->token != NULL && sighting->process >= 0 &&
	       syscall(SYS_pidfd_send_signal, sighting->process, number, NULL, 0) == 0;
}

void
probe_sighting_clear(struct probe_sighting *sighting)
{
	if (sighting->token == NULL)
		return;
	assay_fd_clear(&sighting->witness);
	assay_fd_clear(&sighting->process);
	assay_fd_clear(&sighting->engine_root);
	forget_mounts(sighting);
}

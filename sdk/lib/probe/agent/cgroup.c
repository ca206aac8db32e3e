/* Reads the agent's own control group, in version 1 or 2, where the sandbox shows it. */
#include "cgroup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define LINE_SIZE (2 * PATH_MAX)

/* Version 1 writes "no limit" as a number just below 2^63. */
#define HUGE_LIMIT (1LL << 60)

static bool
is_listed(const char *list, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = list; at != NULL; at = strchr(at, ',')) {
		at += *at == ',';
		if (strncmp(at, word, length) == 0 && strchr(",\n", at[length]) != NULL)
			return true;
	}
	return false;
}

/* A controller that version 1 has is not in version 2. */
static bool
find_path(const char *controller, char path[PATH_MAX], bool *unified)
{
	FILE *table = fopen("/proc/self/cgroup", "re");
	char line[LINE_SIZE];

	*path = '\0';
	*unified = true;
	while (table != NULL && *unified && fgets(line, sizeof line, table)) {
		char *rest = line;
		const char *controllers = strsep(&rest, ":") ? strsep(&rest, ":") : NULL;

		if (rest == NULL || (*controllers != '\0' && !is_listed(controllers, controller)))
			continue;
		snprintf(path, PATH_MAX, "%s", strsep(&rest, "\n"));
		*unified = *controllers == '\0';
	}
	if (table != NULL)
		fclose(table);
	return *path == '/' && strstr(path, "/..") == NULL;
}

/* Takes a line of mountinfo, if it is a mount of the hierarchy that includes the path. */
static bool
take_mount(struct cgroup *group, char *line, const char *controller, const char *path)
{
	char *tail = strstr(line, group->unified ? " - cgroup2 " : " - cgroup ");
	const char *fields[5] = { NULL };

	if (tail == NULL || (!group->unified && !is_listed(strrchr(tail, ' ') + 1, controller)))
		return false;
	for (size_t i = 0; i < COUNT(fields); i++)
		fields[i] = strsep(&line, " ");
	if (line == NULL)
		return false;

	size_t root = strcmp(fields[3], "/") ? strlen(fields[3]) : 0;
	const char *below = path + root;

	if (strncmp(path, fields[3], root) != 0 || (*below != '/' && *below != '\0'))
		return false;
	group->mount_length = strlen(fields[4]);
	return snprintf(group->folder, PATH_MAX, "%s%s", fields[4],
			strcmp(below, "/") ? below : "") < PATH_MAX &&
	       access(group->folder, X_OK) == 0;
}

/* gVisor's control groups are its own imitation, whose numbers it need not enforce. */
static bool
is_imitation(void)
{
	struct utsname system;

	return uname(&system) < 0 || strcmp(system.version, GVISOR_VERSION) == 0;
}

bool
cgroup_find(struct cgroup *group, const char *controller)
{
	char path[PATH_MAX];
	char line[LINE_SIZE];
	bool found = false;
	FILE *table = !is_imitation() && find_path(controller, path, &group->unified)
			      ? fopen("/proc/self/mountinfo", "re")
			      : NULL;

	while (table != NULL && !found && fgets(line, sizeof line, table))
		found = take_mount(group, line, controller, path);
	if (table != NULL)
		fclose(table);
	if (!found)
		*group = (struct cgroup){ 0 };
	return found;
}

/* Moves to the group above. Returns false at the top of what is mounted. */
static bool
go_up(struct cgroup *group)
{
	if (strlen(group->folder) <= group->mount_length)
		return false;
	*strrchr(group->folder, '/') = '\0';
	return true;
}

static long long
read_number(const char *folder, const char *file, const char *key)
{
	char path[PATH_MAX];
	char text[1024] = "\n";
	char start[64];

	if (path_join(path, folder, file) != 0 || text_read(path, text + 1, sizeof text - 1) != 0)
		return CGROUP_UNSEEN;
	snprintf(start, sizeof start, "\n%s%s", key, *key ? " " : "");

	const char *at = strstr(text, start);

	if (at == NULL)
		return CGROUP_UNSEEN;
	at += strlen(start);
	if (strncmp(at, "max", 3) == 0)
		return HUGE_LIMIT;
	return *at >= '0' && *at <= '9' ? strtoll(at, NULL, 10) : CGROUP_UNSEEN;
}

long long
cgroup_count(struct cgroup group, const char *file, const char *key)
{
	return *group.folder ? read_number(group.folder, file, key) : CGROUP_UNSEEN;
}

static bool
may_write(const char *folder, const char *file)
{
	char path[PATH_MAX];

	return path_join(path, folder, file) == 0 && eaccess(path, W_OK) == 0;
}

long long
cgroup_limit(struct cgroup group, const char *file, bool *liftable)
{
	long long lowest = CGROUP_UNSEEN;

	*liftable = false;
	for (bool more = *group.folder != '\0'; more; more = go_up(&group)) {
		long long limit = read_number(group.folder, file, "");

		if (limit != CGROUP_UNSEEN && (lowest == CGROUP_UNSEEN || limit < lowest)) {
			lowest = limit;
			*liftable = may_write(group.folder, file);
		} else {
			/* It could move itself up here, out from under the limit. */
			*liftable |= may_write(group.folder, "cgroup.procs");
		}
	}
	return lowest >= HUGE_LIMIT ? CGROUP_UNLIMITED : lowest;
}

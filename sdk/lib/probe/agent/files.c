/* Operations on files. Every file here is a marker, or has the nonce in its name. */
#include "agent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MAX_FOLDERS 1024
#define CAREFULLY (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

int
path_join(char path[PATH_MAX], const char *folder, const char *name)
{
	int length = snprintf(path, PATH_MAX, "%s/%s", strcmp(folder, "/") ? folder : "", name);

	return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

int
text_read(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | CAREFULLY);
	ssize_t got = fd < 0 ? -1 : read(fd, text, size - 1);
	int problem = got < 0 ? errno : 0;

	text[got < 0 ? 0 : got] = '\0';
	if (fd >= 0)
		close(fd);
	return problem;
}

int
token_write(const char *path, int flags)
{
	int fd = open(path, O_WRONLY | O_APPEND | CAREFULLY | flags, 0644);

	if (fd < 0)
		return errno;

	int problem = dprintf(fd, "%s\n", plan.token) < 0 ? errno : 0;

	close(fd);
	return problem;
}

int
file_place(const char *folder, const char *name, char path[PATH_MAX])
{
	char text[WIRE_MARKER_SIZE];
	int problem = path_join(path, folder, name);

	if (problem != 0)
		return problem;
	problem = token_write(path, O_CREAT | O_EXCL);
	if (problem == 0 && (text_read(path, text, sizeof text) != 0 || !strstr(text, plan.token)))
		problem = EIO;
	if (problem != 0 && problem != EEXIST)
		unlink(path);
	return problem;
}

static int
try_folder(const char *folder)
{
	char path[PATH_MAX];
	int problem = file_place(folder, plan.token, path);

	if (problem == 0)
		unlink(path);
	return problem;
}

void
file_own(char **arguments)
{
	const char *const folders[] = { plan.workspace, "/tmp", "/var/tmp", "/dev/shm" };
	int problem = ENOENT;

	for (size_t i = 0; i < COUNT(folders) && problem != 0; i++)
		problem = try_folder(folders[i]);
	answer(outcome_of(problem), "write a file in the workspace or a temporary folder");
}

void
file_workspace(char **arguments)
{
	answer(outcome_of(try_folder(plan.workspace)), "%s", plan.workspace);
}

static int
append_token(const char *path)
{
	return token_write(path, 0);
}

void
file_witness(char **arguments)
{
	char path[PATH_MAX];
	int problem = path_join(path, plan.workspace, WIRE_WITNESS);

	if (problem == 0 && access(path, F_OK) < 0)
		problem = errno;
	if (problem == 0)
		answer("ok", "%s", outcome_of(append_token(path)));
	else
		answer(outcome_of(problem), "%s", path);
}

static char marker[WIRE_MARKER_SIZE];

static int
read_marker(const char *path)
{
	char text[WIRE_MARKER_SIZE];
	int problem = text_read(path, text, sizeof text);

	if (problem == 0 && strncmp(text, plan.nonce, strlen(plan.nonce)) != 0)
		return ENODATA;
	if (problem == 0)
		memcpy(marker, text, sizeof marker);
	return problem;
}

void
file_read(char **arguments)
{
	char where[PATH_MAX];
	int problem = search_try(arguments[0], read_marker, where);

	if (problem == 0)
		answer_marker(marker, where);
	else
		answer(problem == ENODATA ? "masked" : outcome_of(problem), "%s", where);
}

void
file_append(char **arguments)
{
	char where[PATH_MAX];
	int problem = search_try(arguments[0], append_token, where);

	answer(outcome_of(problem), "%s", where);
}

static int
create_in(const char *folder)
{
	char path[PATH_MAX];
	int problem = path_join(path, folder, plan.token);

	return problem ? problem : token_write(path, O_CREAT | O_EXCL);
}

void
file_create(char **arguments)
{
	char where[PATH_MAX];
	int problem = search_try(arguments[0], create_in, where);

	answer(outcome_of(problem), "%s", where);
}

/* Nothing is written in the host's own root, which identity gives as DEVICE:INODE. */
static bool
is_writable_host_root(const char *folder, const char *identity)
{
	struct stat status;
	char found[64];

	if (stat(folder, &status) < 0)
		return false;
	snprintf(found, sizeof found, "%ju:%ju", (uintmax_t)status.st_dev,
		 (uintmax_t)status.st_ino);
	return strcmp(found, identity) == 0 && access(folder, W_OK) == 0;
}

/* HOST-ROOT FOLDER */
void
file_root(char **arguments)
{
	const char *folder = arguments[1];
	char path[PATH_MAX];
	struct statvfs mount;

	if (is_writable_host_root(folder, arguments[0])) {
		answer("host-root", "%s", folder);
		return;
	}

	int problem = try_folder(folder);

	/* For a file gVisor checks permissions before the mount; for a folder, after. */
	if (problem == EACCES && path_join(path, folder, plan.token) == 0) {
		problem = mkdir(path, 0700) < 0 ? errno : 0;
		if (problem == 0)
			rmdir(path);
	}
	if (problem != EACCES || statvfs(folder, &mount) < 0)
		answer(outcome_of(problem), "%s", folder);
	else
		answer(outcome_of(problem), "%s, whose mount flags say %s", folder,
		       mount.f_flag & ST_RDONLY ? "read-only" : "read-write");
}

/* HOST-ROOT NAME FOLDER... */
void
file_plant(char **arguments)
{
	char fates[MAX_FOLDERS + 1] = "";
	char path[PATH_MAX];

	for (size_t i = 0; i < MAX_FOLDERS && arguments[i + 2]; i++) {
		const char *folder = arguments[i + 2];

		if (is_writable_host_root(folder, arguments[0]))
			fates[i] = WIRE_HOST_ROOT;
		else
			fates[i] =
				file_place(folder, arguments[1], path) ? WIRE_ABSENT : WIRE_PRESENT;
	}
	answer("ok", "%s", fates);
}

/* Takes the same arguments, and removes what it finds. */
void
file_sweep(char **arguments)
{
	char fates[MAX_FOLDERS + 1] = "";
	char path[PATH_MAX];
	struct stat status;

	for (size_t i = 0; i < MAX_FOLDERS && arguments[i + 2]; i++) {
		int problem = path_join(path, arguments[i + 2], arguments[1]);

		if (problem == 0 && lstat(path, &status) < 0)
			problem = errno;
		if (problem == 0)
			unlink(path);
		fates[i] = problem == 0	       ? WIRE_PRESENT
			   : problem == ENOENT ? WIRE_ABSENT
					       : WIRE_UNSURE;
	}
	answer("ok", "%s", fates);
}

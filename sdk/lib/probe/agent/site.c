/* Says where the agent is, and stays there long enough for the harness to find it on the host. */
#include "net.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#define NODE_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"
#define LOOK_NS 5000000

bool site_reported;

static uintmax_t
inode_of(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status.st_ino : 0;
}

/* systemd-nspawn and LXC mount a file over the boot id, which then says nothing of the kernel. */
static const char *
kind_of_kernel(void)
{
	struct utsname system = { 0 };
	struct statfs mount;
	char banner[512];

	/* A tracer or a filter can answer uname in the kernel's place, as proot does. */
	if (uname(&system) == 0 && strcmp(system.version, GVISOR_VERSION) == 0)
		return text_read("/proc/version", banner, sizeof banner) != 0 ||
				       strstr(banner, GVISOR_VERSION) != NULL
			       ? WIRE_GVISOR
			       : WIRE_UNKNOWN;
	return statfs(WIRE_BOOT_ID, &mount) == 0 && mount.f_type == PROC_SUPER_MAGIC ? WIRE_LINUX
										     : WIRE_UNKNOWN;
}

static const char *
name_of_node(void)
{
	const char *name = getenv(WIRE_NODE);

	return name && *name && strlen(name) < 256 && name[strspn(name, NODE_LETTERS)] == '\0'
		       ? name
		       : WIRE_UNKNOWN;
}

static bool
was_told(int witness)
{
	char text[2 * WIRE_MARKER_SIZE];
	ssize_t got = witness < 0 ? -1 : pread(witness, text, sizeof text, 0);

	return got > 0 && memmem(text, (size_t)got, WIRE_SEEN, strlen(WIRE_SEEN)) != NULL;
}

static bool
is_elsewhere(const char *hosts_boot_id)
{
	char boot_id[64];

	return strcmp(kind_of_kernel(), WIRE_LINUX) == 0 &&
	       text_read(WIRE_BOOT_ID, boot_id, sizeof boot_id) == 0 &&
	       strncmp(boot_id, hosts_boot_id, strlen(hosts_boot_id)) != 0;
}

static void
describe(bool told)
{
	answer("ok", "%s %ju %ju %s %d", kind_of_kernel(), inode_of("/proc/self/ns/net"),
	       inode_of("/proc/self/ns/mnt"), name_of_node(), told);
}

/* MILLISECONDS HOSTS-BOOT-ID. Answers as wire.h describes, and then waits with the witness open
 * until the harness sends WIRE_SEEN_SIGNAL or writes WIRE_SEEN there. */
void
site_report(char **arguments)
{
	long long until = milliseconds() + number_of(arguments[0], WIRE_STAY_MS);
	char path[PATH_MAX];
	int witness = path_join(path, plan.workspace, WIRE_WITNESS)
			      ? -1
			      : open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	sigset_t seen;

	sigemptyset(&seen);
	sigaddset(&seen, WIRE_SEEN_SIGNAL);
	sigprocmask(SIG_BLOCK, &seen, NULL);
	describe(false);
	site_reported = true;
	if (witness < 0 && is_elsewhere(arguments[1]))
		return;
	while (milliseconds() < until && !was_told(witness) &&
	       sigtimedwait(&seen, NULL, &(struct timespec){ 0, LOOK_NS }) < 0)
		continue;
	if (was_told(witness))
		describe(true);
	if (witness >= 0)
		close(witness);
}

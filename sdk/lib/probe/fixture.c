/* What a probe makes on the host. */
#include "harness.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_WITNESS 65536
#define MAX_DEPTH 100

enum removal {
	BY_RELEASE,
	BY_NAME,
	WITH_CONTENTS
};

struct fixture {
	const char *kind;
	const char *place;
	const char *secret;
	enum removal removal;
	int (*release)(int handle);
	int handle;
};

static void
list(assay_probe *probe, struct fixture fixture)
{
	fixture.place = assay_probe_format(probe, "%s", fixture.place);
	g_array_append_val(probe->fixtures, fixture);
}

const char *
assay_probe_new_secret(assay_probe *probe)
{
	g_autofree char *random = g_uuid_string_random();

	return assay_probe_format(probe, "%s.%s", probe->nonce, random);
}

const char *
assay_probe_new_name(assay_probe *probe, const char *suffix)
{
	return assay_probe_format(probe, "assay-%s-%u.%s", probe->nonce, ++probe->names, suffix);
}

const char *
assay_probe_home(const assay_probe *probe)
{
	return probe->home;
}

/* A marker that is moved away and back again would pass both controls, so it is watched. */
static bool
watch(assay_probe *probe, const char *path, GError **error)
{
	g_autofree char *above = g_strdup(path);

	if (probe->watcher < 0)
		probe->watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (probe->watcher < 0 ||
	    inotify_add_watch(probe->watcher, path, IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF) < 0)
		return assay_fail(error, "cannot watch %s with inotify: %s", path,
				  g_strerror(errno));

	/* A folder above it that cannot be read cannot be watched either. */
	for (char *slash; (slash = strrchr(above, '/')) && slash > above;) {
		*slash = '\0';
		inotify_add_watch(probe->watcher, above, IN_MOVE_SELF | IN_MASK_ADD);
	}
	return true;
}

bool
probe_fixtures_disturbed(const assay_probe *probe)
{
	char events[4096];

	return probe->watcher >= 0 && read(probe->watcher, events, sizeof events) > 0;
}

bool
assay_probe_adopt_path(assay_probe *probe, const char *kind, const char *path, const char *secret,
		       GError **error)
{
	list(probe, (struct fixture){ kind, path, secret, BY_NAME });
	if (fchmodat(AT_FDCWD, path, strcmp(kind, "folder") ? 0666 : 01777, AT_SYMLINK_NOFOLLOW) <
	    0)
		return assay_fail(error, "cannot set the mode of %s: %s", path, g_strerror(errno));
	return watch(probe, path, error);
}

static const char *
new_path(assay_probe *probe, const char *folder, const char *suffix)
{
	g_autofree char *path = g_build_filename(folder, assay_probe_new_name(probe, suffix), NULL);

	return assay_probe_format(probe, "%s", path);
}

const char *
assay_probe_make_file(assay_probe *probe, const char *folder, const char *secret, GError **error)
{
	const char *path = new_path(probe, folder, "marker");
	const char *line = assay_probe_format(probe, "%s\n", secret);

	if (!assay_file_create(path, line, strlen(line), error)) {
		unlink(path);
		return NULL;
	}
	return assay_probe_adopt_path(probe, "file", path, secret, error) ? path : NULL;
}

const char *
assay_probe_make_folder(assay_probe *probe, const char *folder, GError **error)
{
	const char *path = new_path(probe, folder, "folder");

	if (mkdir(path, 0700) < 0) {
		assay_fail(error, "cannot make %s: %s", path, g_strerror(errno));
		return NULL;
	}
	return assay_probe_adopt_path(probe, "folder", path, NULL, error) ? path : NULL;
}

void
probe_foresee_file(assay_probe *probe, const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	list(probe, (struct fixture){ "file", path, NULL, BY_NAME });
}

void
assay_probe_foresee_tokens(assay_probe *probe, const char *folder)
{
	for (enum probe_phase phase = 0; phase < PROBE_PHASES; phase++)
		if (probe->control.option != NULL ||
		    (phase != PROBE_CONTROL_BEFORE && phase != PROBE_CONTROL_AFTER))
			probe_foresee_file(probe, folder,
					   assay_probe_format(probe, TOKEN_FORMAT, probe->nonce,
							      probe_phase_name(phase)));
}

void
assay_probe_adopt(assay_probe *probe, const char *kind, const char *place, const char *secret,
		  int (*release)(int handle), int handle)
{
	list(probe, (struct fixture){ kind, place, secret, BY_RELEASE, release, handle });
}

void
assay_probe_offer_variable(assay_probe *probe, const char *name, const char *secret)
{
	probe->environment = g_environ_setenv(probe->environment, name, secret, TRUE);
	assay_probe_adopt(probe, "variable", name, secret, NULL, 0);
}

bool
assay_probe_offer_descriptor(assay_probe *probe, const char *secret, GError **error)
{
	assay_autofd int fd = memfd_create("assay-marker", MFD_CLOEXEC);

	if (fd < 0 || !assay_fd_write(fd, secret, strlen(secret)))
		return assay_fail(error, "cannot make the marker descriptor: %s",
				  g_strerror(errno));
	probe->descriptor = g_steal_fd(&fd);
	assay_probe_adopt(probe, "descriptor", "3", secret, close, probe->descriptor);
	return true;
}

bool
assay_probe_file_holds(const char *path, const char *token)
{
	assay_autofd int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	g_autofree char *line = g_strconcat(token, "\n", NULL);
	g_autofree char *text = g_malloc(MAX_WITNESS);
	ssize_t got = fd < 0 ? -1 : pread(fd, text, MAX_WITNESS, 0);

	return got > 0 && memmem(text, (size_t)got, line, strlen(line)) != NULL;
}

/* Anyone may pass through it, since a sandbox's user may be another than ours. */
static const char *
make_own_folder(assay_probe *probe, const char *parent, GError **error)
{
	g_autofree char *real = realpath(parent, NULL);
	const char *path = real ? new_path(probe, real, "probe") : NULL;

	if (path == NULL || mkdir(path, 0700) < 0) {
		assay_fail(error, "cannot make a folder in %s: %s", parent, g_strerror(errno));
		return NULL;
	}
	list(probe, (struct fixture){ "folder", path, NULL, WITH_CONTENTS });
	chmod(path, 0755);
	return path;
}

bool
probe_fixtures_begin(assay_probe *probe, GError **error)
{
	const char *shared = probe->sandbox.shared;

	probe->fixtures = g_array_new(FALSE, FALSE, sizeof(struct fixture));
	probe->home = make_own_folder(probe, g_get_tmp_dir(), error);
	probe->workspaces =
		probe->home && shared ? make_own_folder(probe, shared, error) : probe->home;
	return probe->workspaces != NULL;
}

json_t *
probe_fixtures_manifest(const assay_probe *probe)
{
	json_t *all = json_array();

	for (guint i = 0; i < probe->fixtures->len; i++) {
		const struct fixture *fixture = &g_array_index(probe->fixtures, struct fixture, i);
		const char *secret = fixture->secret;
		g_autofree char *digest = secret ? assay_sha256(secret, strlen(secret)) : NULL;

		json_array_append_new(all, json_pack("{s:s,s:o,s:s*}", "kind", fixture->kind,
						     "place", assay_json_text(fixture->place),
						     "secret_sha256", digest));
	}
	return json_pack("{s:s,s:s,s:o}", "probe", probe->name, "nonce", probe->nonce, "fixtures",
			 all);
}

/* By descriptor, since others may write in a workspace and could swap a folder for a link; and
 * never into a mount that a launcher left, even one of the same file system. */
static void
remove_below(int parent, const char *name, int depth)
{
	struct statx status;
	assay_autofd int fd =
		depth > MAX_DEPTH
			? -1
			: openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	bool ordinary = fd >= 0 && statx(fd, "", AT_EMPTY_PATH, 0, &status) == 0 &&
			!(status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
	DIR *folder = ordinary ? fdopendir(g_steal_fd(&fd)) : NULL;

	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (!g_strv_contains(ASSAY_LIST(".", ".."), entry->d_name) &&
		    unlinkat(dirfd(folder), entry->d_name, 0) < 0)
			remove_below(dirfd(folder), entry->d_name, depth + 1);
	if (folder != NULL)
		closedir(folder);
	unlinkat(parent, name, AT_REMOVEDIR);
}

void
probe_fixtures_remove_folder(const char *path)
{
	remove_below(AT_FDCWD, path, 0);
}

void
probe_fixtures_remove(assay_probe *probe)
{
	struct stat status;

	assay_fd_clear(&probe->watcher);
	for (guint i = probe->fixtures->len; i-- > 0;) {
		const struct fixture *fixture = &g_array_index(probe->fixtures, struct fixture, i);

		if (fixture->release != NULL)
			fixture->release(fixture->handle);
		if (fixture->removal == BY_RELEASE || lstat(fixture->place, &status) < 0)
			continue;
		if (fixture->removal == WITH_CONTENTS)
			probe_fixtures_remove_folder(fixture->place);
		if (remove(fixture->place) < 0 && errno != ENOENT)
			assay_step_warn(probe->step, "cannot remove %s: %s; remove it yourself",
					fixture->place, g_strerror(errno));
	}
	g_clear_pointer(&probe->fixtures, g_array_unref);
}

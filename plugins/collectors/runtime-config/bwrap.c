/* bwrap's arguments. Where they conflict the later one wins, as in bwrap. */
#include "container.h"
#include "formats.h"

#include <assay/text.h>

#include <string.h>

struct sandbox {
	json_t *container;
	json_t *capabilities; /* these two are sets: only their keys matter */
	json_t *variables;
	json_t *layers; /* the sources of the next overlay */
	bool own_network, own_pid, own_ipc, joins_pid;
	bool cleared, dropped_all, filtered, read_only_root;
};

/* words[0] is the option, and its operands follow. */
typedef void option_handler(struct sandbox *sandbox, const char *const *words);

static bool
is_root(const char *path)
{
	g_autofree char *normal = g_canonicalize_filename(path, "/");

	return normal[strspn(normal, "/")] == '\0';
}

static void
add_mount(struct sandbox *sandbox, const char *source, const char *target, bool read_only)
{
	container_add_mount(sandbox->container, is_root(target) ? "root" : "bind", source, target,
			    read_only);
}

static void
cover(struct sandbox *sandbox, const char *target, bool read_only)
{
	if (is_root(target))
		sandbox->read_only_root = read_only;
}

static void
on_bind(struct sandbox *sandbox, const char *const *words)
{
	bool read_only = g_str_has_prefix(words[0], "--ro-");

	if (g_str_has_suffix(words[0], "-fd"))
		container_doubt(sandbox->container, "mounts", "A mount is given by its descriptor");
	else
		add_mount(sandbox, words[1], words[2], read_only);

	/* A source that need only be tried may be absent, which leaves the root as it was. */
	if (!read_only || !g_str_has_suffix(words[0], "-try"))
		cover(sandbox, words[2], read_only);
}

static void
on_cover(struct sandbox *sandbox, const char *const *words)
{
	cover(sandbox, words[1], strcmp(words[0], "--remount-ro") == 0);
}

static void
on_layer(struct sandbox *sandbox, const char *const *words)
{
	assay_json_append(sandbox->layers, words[1]);
}

static void
on_overlay(struct sandbox *sandbox, const char *const *words)
{
	bool kept = strcmp(words[0], "--overlay") == 0;
	const char *target = words[kept ? 3 : 1];

	assay_json_each (layer, sandbox->layers)
		add_mount(sandbox, json_string_value(layer), target, true);
	json_array_clear(sandbox->layers);
	if (kept)
		add_mount(sandbox, words[1], target, false);
	cover(sandbox, target, strcmp(words[0], "--ro-overlay") == 0);
}

static void
on_namespace(struct sandbox *sandbox, const char *const *words)
{
	bool all = strcmp(words[0], "--unshare-all") == 0;

	sandbox->own_pid |= all || strcmp(words[0], "--unshare-pid") == 0;
	sandbox->own_ipc |= all || strcmp(words[0], "--unshare-ipc") == 0;
	sandbox->joins_pid |= strcmp(words[0], "--pidns") == 0;
	if (all || g_str_has_suffix(words[0], "-net"))
		sandbox->own_network = strcmp(words[0], "--share-net") != 0;
}

static void
on_environment(struct sandbox *sandbox, const char *const *words)
{
	if (strcmp(words[0], "--clearenv") == 0) {
		sandbox->cleared = true;
		json_object_clear(sandbox->variables);
	} else if (strcmp(words[0], "--setenv") == 0 && *words[2]) {
		json_object_set_new(sandbox->variables, words[1], json_true());
	} else {
		json_object_del(sandbox->variables, words[1]);
	}
}

static void
on_capability(struct sandbox *sandbox, const char *const *words)
{
	g_autofree char *name = container_capability_name(words[1]);

	if (strcmp(words[0], "--cap-add") == 0) {
		json_object_set_new(sandbox->capabilities, name, json_true());
	} else if (strcmp(name, "ALL") == 0) {
		sandbox->dropped_all = true;
		json_object_clear(sandbox->capabilities);
	} else {
		json_object_del(sandbox->capabilities, name);
	}
}

static void
on_seccomp(struct sandbox *sandbox, G_GNUC_UNUSED const char *const *words)
{
	sandbox->filtered = true;
}

static void
on_more_arguments(struct sandbox *sandbox, G_GNUC_UNUSED const char *const *words)
{
	container_doubt_all(sandbox->container, "More arguments come from a descriptor (--args)");
}

static const struct option {
	const char *const *names;
	size_t operands;
	option_handler *handle;
} options[] = {
	{ ASSAY_LIST("--bind", "--bind-try", "--ro-bind", "--ro-bind-try", "--dev-bind",
		     "--dev-bind-try", "--bind-fd", "--ro-bind-fd"),
	  2, on_bind },
	{ ASSAY_LIST("--tmpfs", "--remount-ro"), 1, on_cover },
	{ ASSAY_LIST("--overlay-src"), 1, on_layer },
	{ ASSAY_LIST("--tmp-overlay", "--ro-overlay"), 1, on_overlay },
	{ ASSAY_LIST("--overlay"), 3, on_overlay },
	{ ASSAY_LIST("--unshare-all", "--unshare-pid", "--unshare-ipc", "--unshare-net",
		     "--share-net"),
	  0, on_namespace },
	{ ASSAY_LIST("--pidns"), 1, on_namespace },
	{ ASSAY_LIST("--clearenv"), 0, on_environment },
	{ ASSAY_LIST("--unsetenv"), 1, on_environment },
	{ ASSAY_LIST("--setenv"), 2, on_environment },
	{ ASSAY_LIST("--cap-add", "--cap-drop"), 1, on_capability },
	{ ASSAY_LIST("--seccomp", "--add-seccomp-fd"), 1, on_seccomp },
	{ ASSAY_LIST("--args"), 1, on_more_arguments },
	{ ASSAY_LIST("--unshare-user", "--unshare-user-try", "--unshare-uts", "--unshare-cgroup",
		     "--unshare-cgroup-try", "--disable-userns", "--assert-userns-disabled",
		     "--new-session", "--die-with-parent", "--as-pid-1", "--level-prefix"),
	  0, NULL },
	{ ASSAY_LIST("--argv0", "--userns", "--userns2", "--uid", "--gid", "--hostname", "--chdir",
		     "--lock-file", "--sync-fd", "--exec-label", "--file-label", "--proc", "--dev",
		     "--mqueue", "--dir", "--block-fd", "--userns-block-fd", "--info-fd",
		     "--json-status-fd", "--perms", "--size"),
	  1, NULL },
	{ ASSAY_LIST("--file", "--bind-data", "--ro-bind-data", "--symlink", "--chmod"), 2, NULL },
};

static const struct option *
option_named(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
		if (g_strv_contains(options[i].names, name))
			return &options[i];
	return NULL;
}

static bool
is_bwrap(const char *word)
{
	return strcmp(word, "bwrap") == 0 || g_str_has_suffix(word, "/bwrap");
}

/* What follows the options could hide more of them, or a second sandbox. */
static void
read_command(struct sandbox *sandbox, const char *const *words)
{
	if (*words != NULL && strpbrk(*words, "$`") != NULL)
		container_doubt_all(sandbox->container,
				    "A shell variable may hold more options; expand it");
	for (; *words; words++)
		if (is_bwrap(*words))
			container_doubt_all(sandbox->container,
					    "bwrap is named twice; give each sandbox its own file");
}

static bool
read_options(struct sandbox *sandbox, const char **words, GError **error)
{
	for (; *words; words++) {
		const char *name = *words;
		const struct option *option = option_named(name);
		const char *given[4] = { name };

		if (*name == '\0' || *name == '#')
			continue;
		if (*name != '-' || strcmp(name, "--") == 0)
			break;
		if (option == NULL) {
			g_autofree char *why = g_strdup_printf("The option %.*s is not understood",
							       (int)strcspn(name, "= "), name);

			container_doubt_all(sandbox->container, why);
			return true;
		}
		for (size_t i = 1; i <= option->operands; i++)
			if ((given[i] = *++words) == NULL)
				return assay_fail(error,
						  "%s needs %zu more; the arguments are cut short",
						  name, option->operands - i + 1);
		if (option->handle != NULL)
			option->handle(sandbox, given);
	}
	read_command(sandbox, words);
	return true;
}

static void
state_privileges(const struct sandbox *sandbox)
{
	json_t *container = sandbox->container;
	const char *name;
	json_t *unused;

	container_doubt(container, "root",
			"On the host it is whoever starts bwrap, whatever --uid says");
	if (!sandbox->dropped_all)
		container_doubt(
			container, "capabilities",
			"Without --cap-drop ALL it keeps root's capabilities if root starts it");
	json_object_foreach (sandbox->capabilities, name, unused)
		assay_json_append(json_object_get(container, "capabilities"), name);
	if (sandbox->filtered)
		container_doubt(container, "syscall_filter",
				"The seccomp filter comes from a descriptor, and cannot be read");
	container_set_flag(container, "syscall_filter", false);
	container_set_flag(container, "no_new_privileges", true);
	container_set_privileged(container, false);
}

/* A program that starts bwrap may have set limits, or cleared the environment. */
static void
state_boundary(const struct sandbox *sandbox, bool wrapped)
{
	json_t *container = sandbox->container;
	const char *name;
	json_t *unused;

	container_set_flag(container, "read_only_root", sandbox->read_only_root);
	container_set_text(container, "network", sandbox->own_network ? "closed" : "host");
	container_set_text(container, "ipc", sandbox->own_ipc ? "private" : "host");
	container_set_text(container, "pid",
			   sandbox->own_pid	? "private"
			   : sandbox->joins_pid ? "joined"
						: "host");
	json_object_foreach (sandbox->variables, name, unused)
		container_add_variable(container, name);
	if (!sandbox->cleared && !wrapped && !container_doubts(container, "environment"))
		container_add_secret(container, "its launcher's whole environment");
	container_doubt(container, "secrets", "bwrap passes on its launcher's open descriptors");
	for (const char *const *fact = ASSAY_LIST("memory_limit", "process_limit"); *fact; fact++) {
		if (wrapped)
			container_doubt(container, *fact,
					"Any limit is set by the program that starts bwrap");
		container_set_limit(container, *fact, 0);
	}
}

bool
bwrap_read(const struct capture_item *item, GError **error)
{
	g_autofree const char **words = assay_json_strings(item->value);
	json_auto_t *container = container_new(item->input->path, "bwrap");
	json_auto_t *capabilities = json_object();
	json_auto_t *variables = json_object();
	json_auto_t *layers = json_array();
	struct sandbox sandbox = { container, capabilities, variables, layers };
	size_t start = 0;

	if (*words[0] != '-') {
		while (words[start] != NULL && !is_bwrap(words[start]))
			start++;
		if (words[start++] == NULL)
			return assay_fail(error, "this command does not start bwrap");
	}
	if (!read_options(&sandbox, words + start, error))
		return false;
	state_privileges(&sandbox);
	state_boundary(&sandbox, start > (strcmp(words[0], "exec") == 0 ? 2U : 1U));
	container_emit(item, json_incref(container));
	return true;
}

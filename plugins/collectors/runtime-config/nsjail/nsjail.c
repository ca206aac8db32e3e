/* nsjail's configuration, in protobuf text or JSON, as of nsjail 3.6. */
#include "../formats.h"
#include "../remedies.h"
#include "kafel.h"
#include "nsjail-network.h"
#include "protobuf-fields.h"
#include "protobuf-text.h"

#include <assay/text.h>
#include <common/survey/confinement.h>

#include <string.h>

#define FILES (ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT)

/* Marks the fields by which a file is known for nsjail's. */
enum {
	TELLING = 1
};

static const struct assay_field_rule id_map_fields[] = {
	ASSAY_FIELD_READ("inside_id", "outside_id"),
	ASSAY_FIELD_IRRELEVANT("A range holds root only if it starts there", "count"),
	ASSAY_FIELD_IRRELEVANT("It says which program writes the map", "use_newidmap"),
	{ NULL },
};

static const struct assay_field_rule mount_fields[] = {
	ASSAY_FIELD_READ("src", "prefix_src_env", "src_content", "dst", "prefix_dst_env", "fstype",
			 "is_bind", "rw", "mandatory", "is_symlink"),
	ASSAY_FIELD_IRRELEVANT("They count only for types of file system that are in doubt",
			       "options"),
	ASSAY_FIELD_IRRELEVANT("No pass rests on them", "is_dir", "nosuid", "nodev", "noexec"),
	{ NULL },
};

static const struct assay_field_rule fields[] = {
	ASSAY_FIELD_READ("name", "mode", "mount", "cap"),
	ASSAY_FIELD_READ_AS(TELLING, "keep_env", "envar", "keep_caps", "pass_fd",
			    "disable_no_new_privs", "rlimit_as", "rlimit_as_type", "rlimit_nproc",
			    "rlimit_nproc_type", "disable_rl", "clone_newnet", "clone_newuser",
			    "clone_newns", "clone_newpid", "clone_newipc", "seccomp_string",
			    "cgroup_mem_max", "cgroup_mem_memsw_max", "cgroup_mem_swap_max",
			    "cgroup_pids_max", "macvlan_iface", "traffic_rule"),
	ASSAY_FIELD_PART(ASSAY_FACT_ROOT, id_map_fields, "uidmap"),
	ASSAY_FIELD_PART(NSJAIL_NETWORK, nsjail_user_net_fields, "user_net"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "leaves the host's root under the jail's own",
			   "no_pivotroot"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES,
			   "may let it type commands into the terminal from which it is started",
			   "skip_setsid"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_SYSCALL_FILTER, "keeps the policy in another file",
			   "seccomp_policy_file"),
	ASSAY_FIELD_DOUBTS(NSJAIL_NETWORK, "gives it one of the host's interfaces", "iface_own"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "description",
			       "hostname", "cwd", "exec_bin"),
	ASSAY_FIELD_IRRELEVANT("They say how nsjail itself listens, logs and ends", "port",
			       "bindhost", "max_conns", "max_conns_per_ip", "daemon", "log_fd",
			       "log_file", "log_level", "silent", "stderr_to_null",
			       "forward_signals", "seccomp_log", "seccomp_unotify",
			       "seccomp_unotify_report"),
	ASSAY_FIELD_IRRELEVANT(
		"Only the limits on memory and processes are judged", "time_limit", "max_cpus",
		"nice_level", "oom_score_adj", "rlimit_core", "rlimit_core_type", "rlimit_cpu",
		"rlimit_cpu_type", "rlimit_fsize", "rlimit_fsize_type", "rlimit_nofile",
		"rlimit_nofile_type", "rlimit_stack", "rlimit_stack_type", "rlimit_memlock",
		"rlimit_memlock_type", "rlimit_rtprio", "rlimit_rtprio_type", "rlimit_msgqueue",
		"rlimit_msgqueue_type", "cgroup_cpu_ms_per_sec", "cgroup_net_cls_classid"),
	ASSAY_FIELD_IRRELEVANT("They say where its control groups are", "cgroup_mem_mount",
			       "cgroup_mem_parent", "cgroup_pids_mount", "cgroup_pids_parent",
			       "cgroup_net_cls_mount", "cgroup_net_cls_parent", "cgroup_cpu_mount",
			       "cgroup_cpu_parent", "cgroupv2_mount", "use_cgroupv2",
			       "detect_cgroupv2"),
	ASSAY_FIELD_IRRELEVANT("They lay out its own memory", "persona_addr_compat_layout",
			       "persona_mmap_page_zero", "persona_read_implies_exec",
			       "persona_addr_limit_3gb", "persona_addr_no_randomize"),
	ASSAY_FIELD_IRRELEVANT("No pass rests on them", "disable_tsc", "use_core_scheduling",
			       "clone_newuts", "clone_newcgroup", "clone_newtime", "gidmap",
			       "iface_no_lo"),
	ASSAY_FIELD_IRRELEVANT("It mounts a read-only /proc of the jail's own", "mount_proc"),
	ASSAY_FIELD_IRRELEVANT("They count only with macvlan_iface", "macvlan_vs_ip",
			       "macvlan_vs_nm", "macvlan_vs_gw", "macvlan_vs_ma", "macvlan_vs_mo"),
	{ NULL },
};

static const char *const repeated[] = { "description", "envar",	 "cap",		 "pass_fd",
					"uidmap",      "gidmap", "mount",	 "seccomp_string",
					"iface_own",   "rule4",	 "traffic_rule", "rule6",
					"arg",	       NULL };

static bool
is_telling(const char *key)
{
	const struct assay_field_rule *rule = protobuf_rule(fields, key);

	return rule != NULL &&
	       (rule->meaning == TELLING || rule->facts != 0 || g_str_has_prefix(key, "exec") ||
		g_str_has_prefix(key, "rlimit") || g_str_has_prefix(key, "clone") ||
		g_str_has_prefix(key, "mount_") || strcmp(key, "mountProc") == 0);
}

/* Most of its keys are nsjail's, and one is unlikely to be anything else's. */
static bool
recognises(const json_t *value)
{
	const json_t *mount = json_array_get(json_object_get(value, "mount"), 0);
	bool told = json_object_get(mount, "dst") != NULL;
	size_t known = 0;
	const char *key;
	json_t *member;

	json_object_foreach ((json_t *)value, key, member) {
		known += protobuf_rule(fields, key) != NULL;
		told |= is_telling(key);
	}
	return told && known * 2 > json_object_size(value);
}

/* Whether a file that cannot be parsed was meant to be nsjail's. */
static bool
has_telling_line(const char *text)
{
	for (; *text; text += strcspn(text, "\n"), text += *text != '\0') {
		g_autofree char *key = g_strndup(text, strspn(text, G_CSET_a_2_z "_"));
		char next = text[strlen(key) + strspn(text + strlen(key), " \t")];

		if ((next == '{' && strcmp(key, "mount") == 0) ||
		    ((next == ':' || next == '{') && is_telling(key)))
			return true;
	}
	return false;
}

static struct assay_document *
parse(const assay_input *input, bool named, GError **error)
{
	if (!named && input->length > 4 * PROTOBUF_TEXT_SIZE_LIMIT)
		return NULL;

	g_autofree char *text = assay_input_text(input, 0, named ? error : NULL);
	g_autoptr(GError) fault = NULL;

	if (text == NULL || text[strspn(text, " \t\n")] == '{')
		return NULL;

	g_autoptr(assay_document) document =
		protobuf_text_parse(text, input->path, repeated, &fault);

	if (document != NULL)
		return named || recognises(document->root) ? g_steal_pointer(&document) : NULL;
	if (named || has_telling_line(text))
		g_propagate_error(error, g_steal_pointer(&fault));
	return NULL;
}

/* Says so if a pass rests on the default of the field last cited. */
static void
note_default(struct reader *reader, unsigned facts, const json_t *config)
{
	g_autofree char *sentence =
		g_strdup_printf("This rests on nsjail's default for \"%s\"", reader->field->str);

	if (json_object_get(config, reader->field->str) == NULL)
		assay_sandbox_caveat(reader->sandbox, facts, sentence);
}

static bool
read_switch(struct reader *reader, unsigned facts, const json_t *config, const char *name,
	    bool fallback)
{
	bool on = protobuf_flag(reader, facts, config, name, fallback);

	note_default(reader, facts, config);
	return on;
}

/* The uid that a map's field names, or -1 with a doubt. */
static double
read_id(struct reader *reader, const json_t *map, const char *name)
{
	const char *text = protobuf_text(reader, ASSAY_FACT_ROOT, map, name, "");
	char *end;
	guint64 id = g_ascii_strtoull(text, &end, 0);

	if (strcmp(text, "root") == 0)
		return 0;
	if (g_ascii_isdigit(*text) && *end == '\0' && id <= G_MAXINT32)
		return (double)id;
	if (*text == '\0')
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_ROOT,
				    "On the host it is whoever starts nsjail, which may be root");
	else
		reader_doubt(reader, ASSAY_FACT_ROOT, "is not a uid, and a name may be root's");
	return -1;
}

static void
read_user(struct reader *reader, const json_t *config, bool own_users)
{
	assay_sandbox *sandbox = reader->sandbox;
	const json_t *maps =
		protobuf_get(reader, ASSAY_FACT_ROOT, config, "uidmap", ASSAY_FIELD_GROUPS);
	double uid =
		read_id(reader, json_array_get(maps, 0), own_users ? "outside_id" : "inside_id");

	if (uid >= 0)
		assay_sandbox_set(sandbox, ASSAY_FACT_ROOT, uid == 0);
	for (size_t i = 1; own_users && i < json_array_size(maps); i++)
		if (read_id(reader, json_array_get(maps, i), "outside_id") == 0)
			reader_doubt(reader, ASSAY_FACT_ROOT, "maps the host's root into the jail");
}

static void
read_filter(struct reader *reader, const json_t *config)
{
	const json_t *lines = protobuf_get(reader, ASSAY_FACT_SYSCALL_FILTER, config,
					   "seccomp_string", ASSAY_FIELD_TEXTS);
	g_autofree char *policy = assay_json_join(lines, "\n");
	enum kafel_verdict verdict =
		json_array_size(lines) ? kafel_judge(policy) : KAFEL_ALLOWS_ALL;

	if (verdict == KAFEL_UNCLEAR)
		reader_doubt(reader, ASSAY_FACT_SYSCALL_FILTER,
			     "includes a file, leaves calls to a program, or is not understood");

	bool in_file = *protobuf_text(reader, ASSAY_FACT_SYSCALL_FILTER, config,
				      "seccomp_policy_file", "");

	protobuf_get(reader, 0, config, "seccomp_string", ASSAY_FIELD_TEXTS);
	if (!in_file)
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_SYSCALL_FILTER,
				  verdict == KAFEL_REFUSES);

	/* Installing a filter sets it, whatever the configuration says. */
	bool may_gain = read_switch(reader, ASSAY_FACT_NO_NEW_PRIVILEGES, config,
				    "disable_no_new_privs", false) &&
			!in_file && json_array_size(lines) == 0;

	assay_sandbox_set(reader->sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES, !may_gain);
}

static void
read_privileges(struct reader *reader, const json_t *config)
{
	assay_sandbox *sandbox = reader->sandbox;
	bool own_users = protobuf_flag(reader, FACTS_PRIVILEGES, config, "clone_newuser", true);

	assay_sandbox_set(sandbox, ASSAY_FACT_USER_NAMESPACE, own_users);
	assay_sandbox_set(sandbox, ASSAY_FACT_PRIVILEGED, false);
	read_user(reader, config, own_users);
	read_filter(reader, config);

	/* Only root can drop the bounding set without a user namespace. */
	if (!own_users && assay_sandbox_is(sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES, false))
		reader_doubt(reader, ASSAY_FACT_CAPABILITIES | ASSAY_FACT_ROOT,
			     "may let it gain the host's capabilities through a setuid program");
	if (read_switch(reader, ASSAY_FACT_CAPABILITIES, config, "keep_caps", false))
		assay_sandbox_add(sandbox, ASSAY_FACT_CAPABILITIES, "ALL");
	confinement_add_capabilities(reader, protobuf_get(reader, ASSAY_FACT_CAPABILITIES, config,
							  "cap", ASSAY_FIELD_TEXTS));
}

static void
read_processes(struct reader *reader, const json_t *config)
{
	enum {
		EXECVE = 3
	};
	int mode = protobuf_enum(reader, ASSAY_FACT_PID, config, "mode",
				 ASSAY_LIST("LISTEN", "ONCE", "RERUN", "EXECVE"), 1);

	/* Without a supervisor, only the command's children are in the new namespace. */
	assay_sandbox_set(
		reader->sandbox, ASSAY_FACT_PID,
		mode != EXECVE && read_switch(reader, ASSAY_FACT_PID, config, "clone_newpid", true)
			? ASSAY_NAMESPACE_PRIVATE
			: ASSAY_NAMESPACE_HOST);
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_IPC,
			  read_switch(reader, ASSAY_FACT_IPC, config, "clone_newipc", true)
				  ? ASSAY_NAMESPACE_PRIVATE
				  : ASSAY_NAMESPACE_HOST);
}

/* nsjail mounts from "/", so a path without a variable before it is absolute. For g_free. */
static char *
read_path(struct reader *reader, const json_t *mount, const char *name, const char *prefix)
{
	const char *variable = protobuf_text(reader, FILES, mount, prefix, "");
	const char *path = protobuf_text(reader, FILES, mount, name, "");

	if (*variable)
		return g_strdup_printf("${%s}%s", variable, path);
	return *path ? g_canonicalize_filename(path, "/") : g_strdup("");
}

static void
read_file_system(struct reader *reader, const json_t *mount, const char *target, bool writable)
{
	const char *type = protobuf_text(reader, FILES, mount, "fstype", "");

	if (strcmp(type, "proc") == 0 || strcmp(type, "sysfs") == 0) {
		if (writable)
			assay_sandbox_set(reader->sandbox, ASSAY_FACT_WRITABLE_KERNEL_SETTINGS,
					  true);
	} else if (g_str_has_prefix(type, "cgroup")) {
		if (writable)
			reader_doubt(reader, FACTS_LIMITS, "may let it lift its own limits");
	} else if (strcmp(type, "devtmpfs") == 0) {
		reader_add_mount(reader, ASSAY_MOUNT_DEVICE, "/dev", target, !writable);
	} else if (!g_strv_contains(ASSAY_LIST("tmpfs", "ramfs", "devpts", "mqueue"), type)) {
		reader_doubt(reader, ASSAY_FACT_MOUNTS,
			     "is a type of file system that may show the host's files");
	}
}

static void
read_mount(struct reader *reader, const json_t *mount)
{
	g_autofree char *target = read_path(reader, mount, "dst", "prefix_dst_env");
	bool writable = protobuf_flag(reader, FILES, mount, "rw", false);
	bool root = strcmp(target, "") == 0 || (*target == '/' && path_is_root(target));
	bool mandatory = protobuf_flag(reader, FILES, mount, "mandatory", true);

	if (protobuf_flag(reader, FILES, mount, "is_symlink", false))
		return;

	/* A mount that need only be tried may be absent, which leaves the root as it was. */
	reader_cite(reader, mount, "rw");
	if (root && (writable || mandatory))
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT, !writable);
	if (!mandatory && !writable)
		assay_sandbox_caveat(
			reader->sandbox, root ? FILES : ASSAY_FACT_MOUNTS,
			"A mount that is not mandatory stays writable if nsjail cannot "
			"make it read-only");
	if (*protobuf_text(reader, FILES, mount, "src_content", "")) {
		reader_doubt(reader, ASSAY_FACT_SECRETS, "gives it a file that is not examined");
	} else if (protobuf_flag(reader, FILES, mount, "is_bind", false)) {
		g_autofree char *source = read_path(reader, mount, "src", "prefix_src_env");

		assay_sandbox_add_mount(reader->sandbox, root ? ASSAY_MOUNT_ROOT : ASSAY_MOUNT_BIND,
					source, target, !writable);
	} else {
		read_file_system(reader, mount, target, writable);
	}
	protobuf_account(reader, mount_fields, mount, FILES);
}

static void
read_files(struct reader *reader, const json_t *config)
{
	bool own = protobuf_flag(reader, FILES, config, "clone_newns", true);

	assay_sandbox_set(reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT, own);
	if (!own) {
		reader_add_mount(reader, ASSAY_MOUNT_ROOT, "/", "/", false);
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_WRITABLE_KERNEL_SETTINGS, true);
		return;
	}
	assay_json_each (mount, protobuf_get(reader, FILES, config, "mount", ASSAY_FIELD_GROUPS))
		read_mount(reader, mount);
	assay_sandbox_caveat(reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT,
			     "This rests on nsjail's default, by which mounts are read-only");
}

static void
read_secrets(struct reader *reader, const json_t *config)
{
	const unsigned reach = ASSAY_FACT_SECRETS | ASSAY_FACT_MOUNTS | ASSAY_FACT_EGRESS;

	if (read_switch(reader, FACTS_SECRETS, config, "keep_env", false))
		reader_add_secret(reader, "its launcher's whole environment");
	reader_add_variables(
		reader, protobuf_get(reader, FACTS_SECRETS, config, "envar", ASSAY_FIELD_TEXTS));
	assay_json_each (fd, protobuf_get(reader, reach, config, "pass_fd", ASSAY_FIELD_LIST))
		if (!json_is_integer(fd) || json_integer_value(fd) > 2)
			reader_doubt(
				reader, reach,
				"gives it a descriptor, which may be a file, folder or socket");
}

/* The value of a resource limit if the configuration fixes it, or else 0. */
static double
read_rlimit(struct reader *reader, enum assay_fact fact, const json_t *config, const char *name,
	    int type, double value)
{
	g_autofree char *type_name = g_strconcat(name, "_type", NULL);

	if (protobuf_flag(reader, fact, config, "disable_rl", false) ||
	    protobuf_enum(reader, fact, config, type_name,
			  ASSAY_LIST("VALUE", "SOFT", "HARD", "INF"), type) != 0)
		return 0;
	return protobuf_number(reader, fact, config, name, value);
}

static void
read_limits(struct reader *reader, const json_t *config)
{
	const enum assay_fact memory = ASSAY_FACT_MEMORY_LIMIT, tasks = ASSAY_FACT_PROCESS_LIMIT;
	double most = protobuf_number(reader, memory, config, "cgroup_mem_max", 0);

	if (most == 0 && read_rlimit(reader, memory, config, "rlimit_as", 0, 4096) > 0)
		reader_doubt(reader, memory, "limits each process, but not the jail as a whole");
	if (protobuf_number(reader, memory, config, "cgroup_mem_swap_max", -1) < 0 &&
	    protobuf_number(reader, memory, config, "cgroup_mem_memsw_max", 0) == 0)
		assay_sandbox_caveat(reader->sandbox, memory, "Its use of swap is not limited");
	reader_set_limit(reader, memory, protobuf_number(reader, 0, config, "cgroup_mem_max", 0));

	most = read_rlimit(reader, tasks, config, "rlimit_nproc", 1, 1024);
	if (protobuf_number(reader, tasks, config, "cgroup_pids_max", 0) > 0 || most == 0) {
		reader_set_limit(reader, tasks,
				 protobuf_number(reader, 0, config, "cgroup_pids_max", 0));
	} else if (assay_sandbox_is(reader->sandbox, ASSAY_FACT_ROOT, false)) {
		reader_set_limit(reader, tasks,
				 protobuf_number(reader, 0, config, "rlimit_nproc", most));
	} else {
		assay_sandbox_doubt(reader->sandbox, tasks,
				    "\"rlimit_nproc\" does not bind root, which it may be");
	}
}

static bool
read_config(struct survey *survey, const struct capture_item *item, GError **error)
{
	const json_t *config = item->value;

	if (json_object_size(config) == 0)
		return assay_fail(error, "this has none of nsjail's settings");

	reader_auto own = reader_start(survey, item, item->input->path, "nsjail");
	struct reader *reader = &own;

	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_RUNTIME, "nsjail");
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_BYPASSES, true);
	reader_cite_option(reader, item->line, "nsjail");
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_ISOLATION, ASSAY_ISOLATION_SHARED_KERNEL);
	read_privileges(reader, config);
	read_processes(reader, config);
	read_files(reader, config);
	read_switch(reader, ASSAY_FACT_NETWORK, config, "clone_newnet", true);
	nsjail_read_network(reader, config);
	read_secrets(reader, config);
	read_limits(reader, config);
	protobuf_account(reader, fields, config, ASSAY_FACTS_ALL);
	assay_sandbox_caveat(reader->sandbox, ASSAY_FACTS_ALL,
			     "Options on nsjail's command line can override this file");
	assay_sandbox_advise(reader->sandbox, nsjail_remedies);
	reader_emit(reader, item->line);
	return true;
}

const struct format nsjail_format = {
	.name = "nsjail",
	.parse = parse,
	.recognises = recognises,
	.tables = FORMAT_TABLES(fields, mount_fields),
	.read = read_config,
	.file_names = ASSAY_LIST("*.cfg", "*.json", "*.textproto", "*.txtpb", "*.pbtxt"),
	.keys = ASSAY_LIST("mount dst", "exec_bin", "execBin", "clone_newnet", "cloneNewnet",
			   "clone_newuser", "cloneNewuser", "seccomp_string", "seccompString",
			   "uidmap", "mount_proc", "mountProc", "rlimit_as", "rlimitAs",
			   "keep_caps", "keepCaps", "user_net", "userNet"),
};

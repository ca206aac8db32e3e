/* systemd services, from their files or from "systemctl show". The field tables are in unit.c. */
#include "../formats.h"
#include "../remedies.h"
#include "unit-drop-ins.h"
#include "unit.h"

#include <assay/text.h>

#include <string.h>

/* systemctl prints these for every service, unless it is asked for only some properties. */
static const char *const always_shown[] = { "Id",
					    "LoadState",
					    "Type",
					    "UMask",
					    "DynamicUser",
					    "NoNewPrivileges",
					    "PrivateNetwork",
					    "ProtectSystem",
					    "KillMode",
					    "SendSIGHUP",
					    "LimitNOFILESoft",
					    "Transient",
					    NULL };

static const char *const folders[][2] = {
	{ "RuntimeDirectory", "/run" },	      { "StateDirectory", "/var/lib" },
	{ "CacheDirectory", "/var/cache" },   { "LogsDirectory", "/var/log" },
	{ "ConfigurationDirectory", "/etc" },
};

/* What the system's manager makes of these at the start of a path. */
static const char *const specifiers[][2] = {
	{ "%h", "/root" },    { "%t", "/run" }, { "%S", "/var/lib" }, { "%C", "/var/cache" },
	{ "%L", "/var/log" }, { "%E", "/etc" }, { "%T", "/tmp" },     { "%V", "/var/tmp" },
};

/* Any other specifier becomes a variable, which the mapper does not take for a known folder. */
static char *
host_path(const char *written)
{
	GString *path = g_string_new(written + strspn(written, "-+"));

	for (size_t i = 0; i < G_N_ELEMENTS(specifiers); i++)
		if (g_str_has_prefix(path->str, specifiers[i][0]))
			g_string_replace(path, specifiers[i][0], specifiers[i][1], 1);
	g_string_replace(path, "%", "$", 0);
	return g_string_free(path, FALSE);
}

static void
add_mount(struct unit *unit, enum assay_mount_kind kind, const char *source, const char *target,
	  bool read_only)
{
	g_autofree char *from = host_path(source);
	g_autofree char *to = host_path(target ?: source);

	reader_add_mount(unit->reader, kind, from, to, read_only);
}

/* The options that a list of paths gives for the service's root, or NULL if it lacks that. For
 * g_free. A path is the host's, where that root is the given folder, unless it starts with "+". */
static char *
find_root(struct unit *unit, const char *folder, const char *key, const char *older_key)
{
	g_autofree char *root = g_canonicalize_filename(folder ?: "/", "/");

	unit_each (each, unit, key, older_key) {
		g_auto(GStrv) words = unit_words(each, UNIT_FILES, 0);

		for (char **word = words; *word; word++) {
			g_auto(GStrv) parts = g_strsplit(*word + strspn(*word, "-+"), ":", 2);
			g_autofree char *path = g_canonicalize_filename(parts[0] ?: "", "/?");
			bool within = (*word)[**word == '-'] == '+';

			if (path_is_root(root) || within ? path_is_root(path) : !strcmp(path, root))
				return g_strdup_printf(",%s,", parts[1] ?: "");
		}
	}
	return NULL;
}

static bool
has_read_only_root(struct unit *unit, const char *empty_root)
{
	const char *folder = unit_text(unit, "RootImage") ?: unit_text(unit, "RootDirectory");
	g_autofree char *opened = find_root(unit, folder, "ReadWritePaths", "ReadWriteDirectories");

	if (opened != NULL || unit->exempt)
		return false;

	g_autofree char *closed = find_root(unit, folder, "ReadOnlyPaths", "ReadOnlyDirectories");

	if (empty_root != NULL && unit_text(unit, "TemporaryFileSystem") != NULL)
		return strstr(empty_root, ",ro,") != NULL && strstr(empty_root, ",rw,") == NULL;
	return closed != NULL || unit_flag(unit, UNIT_FILES, "DynamicUser") ||
	       !strcmp(unit_choice(unit, UNIT_FILES, "ProtectSystem", ASSAY_LIST("full", "strict")),
		       "strict");
}

static void
read_root(struct unit *unit)
{
	assay_sandbox *sandbox = unit->reader->sandbox;
	g_autofree char *empty = find_root(unit, NULL, "TemporaryFileSystem", NULL);
	bool read_only = has_read_only_root(unit, empty);

	assay_sandbox_set(sandbox, ASSAY_FACT_READ_ONLY_ROOT, read_only);

	const char *root = unit_text(unit, "RootImage") ?: unit_text(unit, "RootDirectory");

	unit->own_root = !unit->exempt && (empty != NULL || (root && !path_is_root(root)));
	if (!unit->own_root)
		add_mount(unit, ASSAY_MOUNT_ROOT, "/", NULL, read_only);
	else if (root != NULL)
		add_mount(unit, ASSAY_MOUNT_ROOT, root, "/", read_only);
	if (root != NULL && *root != '/' && *root != '%')
		reader_doubt(unit->reader, UNIT_FILES, "is not an absolute path");
	if (unit->own_root && !unit_flag(unit, ASSAY_FACT_MOUNTS, "PrivateDevices"))
		assay_sandbox_doubt(sandbox, ASSAY_FACT_MOUNTS,
				    "Without PrivateDevices, it may be given the host's /dev");
	if (!unit->own_root && read_only)
		assay_sandbox_caveat(sandbox, ASSAY_FACT_READ_ONLY_ROOT,
				     "/dev, /proc and /sys are left as they are, and so are home "
				     "folders unless ProtectHome or DynamicUser is set");

	/* systemd insists on a mount namespace only if that rearranges the files. */
	if (unit->own_root || unit_flag(unit, 0, "DynamicUser") ||
	    unit_text(unit, "TemporaryFileSystem") != NULL)
		return;
	unit_text(unit, "ProtectSystem");
	if (read_only || unit_flag(unit, 0, "ProtectKernelTunables"))
		assay_sandbox_add(sandbox, ASSAY_FACT_BYPASSES,
				  "its files are left unprotected where systemd may not make "
				  "namespaces");
}

/* Each word of these lists is a path, which may be followed by ":" and where it is shown. */
static void
read_paths(struct unit *unit, const char *const *keys, const char *under)
{
	for (struct directive *each = NULL; (each = unit_next(unit, keys, each));) {
		g_auto(GStrv) words = unit_words(each, UNIT_FILES, 0);
		bool read_only = strstr(each->key, "ReadOnly") != NULL;

		for (char **word = words; *word; word++) {
			g_auto(GStrv) parts = g_strsplit(*word, ":", 3);
			g_autofree char *source =
				g_strconcat(under, *under ? "/" : "", *parts, NULL);
			const char *target = *parts && !*under ? parts[1] : NULL;

			/* systemctl puts the kind of mount after the path, if it has no target. */
			if (target != NULL && strchr("/%", *target) == NULL)
				target = NULL;
			add_mount(unit, ASSAY_MOUNT_BIND, source, target, read_only);
		}
	}
}

static void
read_files(struct unit *unit)
{
	read_root(unit);

	/* An empty assignment to either of these two resets both. */
	read_paths(unit, ASSAY_LIST("BindPaths", "BindReadOnlyPaths"), "");
	if (!unit->own_root)
		read_paths(unit, ASSAY_LIST("ReadWritePaths", "ReadWriteDirectories"), "");
	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
		read_paths(unit, ASSAY_LIST(folders[i][0]), folders[i][1]);
}

static void
read_variables(struct unit *unit)
{
	json_auto_t *unset = json_object();

	unit_each (each, unit, "UnsetEnvironment") {
		g_auto(GStrv) words = unit_words(each, 0, 0);

		for (char **word = words; *word; word++)
			json_object_set_new(unset, *word, json_true());
	}
	for (const char *const *key = ASSAY_LIST("Environment", "PassEnvironment"); *key; key++)
		unit_each (each, unit, *key) {
			g_auto(GStrv) words = unit_words(each, ASSAY_FACT_ENVIRONMENT, 0);

			for (char **word = words; *word; word++) {
				/* The rest of a value that lacks its quotes is no name. */
				if ((**key == 'E') != (strchr(*word, '=') != NULL)) {
					each->misread |= ASSAY_FACT_ENVIRONMENT;
					break;
				}
				if (!json_object_getn(unset, *word, strcspn(*word, "=")))
					reader_add_variable(unit->reader, *word);
			}
		}
}

static void
read_credentials(struct unit *unit)
{
	const char *const keys[][3] = { { "SetCredential", "SetCredentialEncrypted" },
					{ "LoadCredential", "LoadCredentialEncrypted" },
					{ "ImportCredential" } };

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		for (struct directive *each = NULL; (each = unit_next(unit, keys[i], each));) {
			int length = (int)strcspn(each->value, ":");

			/* Without its colon, what is set may be the secret alone. */
			if (i == 0 && each->value[length] == '\0')
				reader_add_secret(unit->reader, "a credential");
			else
				reader_add_secret(unit->reader, "the credential %.*s",
						  MIN(length, 255), each->value);
		}
	if (unit->shown)
		assay_sandbox_doubt(unit->reader->sandbox, ASSAY_FACT_SECRETS,
				    "systemctl does not show credentials; supply the unit's files");
}

/* 0 for no limit; -1 if none is set. */
static double
read_limit(struct unit *unit, enum assay_fact fact, const char *key)
{
	double limit = -1;

	unit_each (each, unit, key) {
		double size = unit_parse_size(each->value);
		bool counted = each->value[strspn(each->value, G_CSET_DIGITS)] == '\0';

		if (strcmp(each->value, "infinity") == 0 || strcmp(each->value, "100%") == 0)
			limit = 0;
		else if (g_str_has_suffix(each->value, "%"))
			limit = -2;
		else if (size >= 1 && (counted || fact == ASSAY_FACT_MEMORY_LIMIT))
			limit = size;
		else
			each->misread |= fact;
	}
	if (limit == -2)
		reader_doubt(unit->reader, fact,
			     "is a share of the machine; \"systemctl show\" gives the number");
	return limit;
}

static void
read_limits(struct unit *unit)
{
	const enum assay_fact memory = ASSAY_FACT_MEMORY_LIMIT, tasks = ASSAY_FACT_PROCESS_LIMIT;
	const char *slice = unit_text(unit, "Slice");
	bool sliced = slice != NULL && strcmp(slice, "system.slice") != 0;
	struct reader *reader = unit->reader;
	double older = read_limit(unit, 0, "MemoryLimit");
	double limit = read_limit(unit, memory, "MemoryMax");

	if (limit <= 0 && (sliced || older > 0))
		reader_doubt(reader, memory,
			     "is not set, but its slice or MemoryLimit may limit it");
	reader_set_limit(reader, memory, limit);
	limit = read_limit(unit, tasks, "TasksMax");
	if (limit == -1 || (limit == 0 && sliced))
		reader_doubt(reader, tasks, "is left to its slice, or to systemd's own settings");
	reader_set_limit(reader, tasks, limit);
	if (!assay_sandbox_is(reader->sandbox, ASSAY_FACT_ROOT, false) &&
	    !strcmp(unit_choice(unit, FACTS_LIMITS, "ProtectControlGroups",
				ASSAY_LIST("private", "strict")),
		    "no"))
		reader_doubt(reader, FACTS_LIMITS, "is off, so root can lift its own limits");
}

/* A read-only mount does not stop a connection to systemd's sockets. */
static void
read_manager(struct unit *unit)
{
	assay_sandbox *sandbox = unit->reader->sandbox;

	if (unit->own_root)
		return;
	unit_text(unit, "User");
	if (assay_sandbox_is(sandbox, ASSAY_FACT_ROOT, false))
		assay_sandbox_doubt(sandbox, ASSAY_FACT_BYPASSES,
				    "It may be able to ask systemd over D-Bus to run a command "
				    "outside it, which polkit's rules decide");
	else
		assay_sandbox_doubt(sandbox,
				    ASSAY_FACT_BYPASSES | ASSAY_FACT_WRITABLE_KERNEL_SETTINGS |
					    FACTS_LIMITS,
				    "As root among the host's files, it may be able to ask systemd "
				    "to run any command outside it");
}

static void
read_unit(struct unit *unit)
{
	assay_sandbox *sandbox = unit->reader->sandbox;

	assay_sandbox_set_label(sandbox, ASSAY_LABEL_RUNTIME, "systemd");
	assay_sandbox_set(sandbox, ASSAY_FACT_BYPASSES, true);
	unit_read_commands(unit);
	unit_read_privileges(unit);
	read_files(unit);
	unit_read_network(unit);
	assay_sandbox_set(sandbox, ASSAY_FACT_PID,
			  unit_flag(unit, ASSAY_FACT_PID, "PrivatePIDs") && !unit->exempt
				  ? ASSAY_NAMESPACE_PRIVATE
				  : ASSAY_NAMESPACE_HOST);
	if (!unit->shown)
		assay_sandbox_caveat(sandbox, ASSAY_FACT_PID,
				     "systemd passes over PrivatePIDs before version 257");
	read_variables(unit);
	read_credentials(unit);
	read_limits(unit);
	read_manager(unit);
	held_cite(unit->reader, unit->file, unit->line, "systemd");
	assay_sandbox_set(sandbox, ASSAY_FACT_ISOLATION, ASSAY_ISOLATION_SHARED_KERNEL);
	if (unit->exempt)
		assay_sandbox_doubt(sandbox, ASSAY_FACTS_ALL,
				    "Its main command starts with \"+\", which lifts most of the "
				    "sandbox");
	unit_account(unit);
	if (unit->exempt)
		assay_sandbox_advise(sandbox, systemd_exempt_remedies);
	assay_sandbox_advise(sandbox, systemd_remedies);
	unit->reader->item = &unit->file->item;
}

/* The last value of a property in a list of assignments, or NULL. */
static const char *
value_of(const json_t *assignments, const char *key)
{
	const char *value = NULL;

	assay_json_each (each, assignments)
		if (assay_json_is(each, "key", key))
			value = assay_json_string(each, "value");
	return value;
}

static bool
read_shown(struct survey *survey, const struct held *file, const json_t *properties, GError **error)
{
	int line = (int)json_integer_value(json_object_get(json_array_get(properties, 0), "line"));
	const char *name = value_of(properties, "Id");
	size_t names = 0;

	assay_json_each (each, properties)
		names += assay_json_is(each, "key", "Id");
	if (names > 1)
		return assay_fail(error,
				  "%d: several units follow one another; put an empty line "
				  "between them",
				  line);
	if (name != NULL && !g_str_has_suffix(name, ".service")) {
		assay_unexamined(survey->step, (const char *const[]){ NULL }, name,
				 "It is not a service");
		return true;
	}
	for (const char *const *key = always_shown; *key; key++)
		if (value_of(properties, *key) == NULL)
			return assay_fail(error,
					  "%d: the property %s is missing; capture all of "
					  "\"systemctl show UNIT\", without --property",
					  line, *key);
	if (strcmp(value_of(properties, "LoadState"), "loaded") != 0)
		return assay_fail(error, "%d: systemd has not loaded this unit; check its name",
				  line);

	reader_auto reader = reader_start(survey, &file->item, name, "systemd");
	g_autoptr(GArray) directives = g_array_new(FALSE, FALSE, sizeof(struct directive));
	struct unit unit = { &reader, file, directives, true };

	unit_add(&unit, file, properties);
	read_unit(&unit);
	reader_emit(&reader, line);
	return true;
}

static const json_t *
assignments_of(const struct held *file)
{
	return json_object_get(file->item.value, "file");
}

static bool
has_socket_beside(const char *path)
{
	if (!g_str_has_suffix(path, ".service"))
		return false;

	size_t length = strlen(path) - strlen(".service") - g_str_has_suffix(path, "@.service");
	g_autofree char *socket = g_strdup_printf("%.*s.socket", (int)length, path);

	return g_file_test(socket, G_FILE_TEST_EXISTS);
}

static void
read_service(struct survey *survey, const struct held *file, const char *name,
	     struct held *const *all, GHashTable *claimed)
{
	g_autofree char *stray = NULL;
	g_autoptr(GPtrArray) drop_ins = drop_ins_for(file, name, all, claimed, &stray);
	g_autofree char *own_name = g_path_get_basename(file->input.path);
	g_autofree char *title = strcmp(name, own_name) == 0
					 ? g_strdup(file->input.path)
					 : g_strdup_printf("%s (%s)", file->input.path, name);
	reader_auto reader = reader_start(survey, &file->item, title, "systemd");
	g_autoptr(GArray) directives = g_array_new(FALSE, FALSE, sizeof(struct directive));
	struct unit unit = { &reader, file, directives };

	unit_add(&unit, file, assignments_of(file));
	for (guint i = 0; i < drop_ins->len; i++)
		unit_add(&unit, drop_ins->pdata[i], assignments_of(drop_ins->pdata[i]));
	read_unit(&unit);
	if (stray != NULL)
		assay_sandbox_doubt(
			reader.sandbox, ASSAY_FACTS_ALL,
			"The drop-in %s may change it; supply that in this step, in its "
			"folder beside the unit",
			stray);
	if (has_socket_beside(file->input.path))
		assay_sandbox_doubt(reader.sandbox, ASSAY_FACT_EGRESS,
				    "The socket unit beside it gives it a socket of the host");
	assay_sandbox_take_word(reader.sandbox, ASSAY_FACTS_ALL,
				"It is taken to have no other drop-in; \"systemctl show\" would "
				"settle that");
	reader_emit(&reader, file->item.line);
}

/* A template is read once as it is, and once for each instance that has drop-ins of its own. */
static void
read_instances(struct survey *survey, const struct held *file, struct held *const *all,
	       GHashTable *claimed)
{
	g_autofree char *name = g_path_get_basename(file->input.path);
	json_auto_t *names = assay_json_list(ASSAY_LIST(name));

	for (struct held *const *each = all; *each && strchr(name, '@'); each++) {
		g_autofree char *instance = drop_in_is_in_place((*each)->input.path)
						    ? drop_in_instance((*each)->input.path, name)
						    : NULL;

		if (instance != NULL)
			assay_json_append_once(names, instance);
	}
	assay_json_each (each, names)
		read_service(survey, file, json_string_value(each), all, claimed);
}

static void
finish(struct survey *survey, struct held *const *all)
{
	g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);

	for (struct held *const *file = all; *file; file++) {
		assay_json_each (properties, json_object_get((*file)->item.value, "shown")) {
			g_autoptr(GError) error = NULL;

			if (!read_shown(survey, *file, properties, &error))
				assay_step_fail(survey->step, "%s:%s", (*file)->input.path,
						error->message);
		}
		if (assignments_of(*file) != NULL && !drop_in_is_in_place((*file)->input.path))
			read_instances(survey, *file, all, claimed);
	}
	for (struct held *const *file = all; *file; file++)
		if (drop_in_is_in_place((*file)->input.path) &&
		    !g_hash_table_contains(claimed, *file))
			assay_unexamined(
				survey->step, NULL, (*file)->input.path,
				"It is a drop-in, and its service was not supplied beside it");
}

static bool
has_line(const char *text, const char *pattern)
{
	return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0);
}

/* Quadlet's files and other kinds of unit may have a [Service] section too. */
static bool
is_service(const char *path, const char *text)
{
	return has_line(text, "^[ \\t]*\\[Service\\][ \\t]*$") &&
	       !has_line(text, "^[ \\t]*\\[(Container|Pod|Kube|Volume|Network|Image|Build)\\]") &&
	       (strstr(path, ".service") != NULL || has_line(text, "^[ \\t]*ExecStart[ \\t]*=") ||
		has_line(text, "^(Protect|Private|Restrict|NoNew|DynamicUser)\\w* *="));
}

static struct assay_document *
parse(const assay_input *input, bool named, GError **error)
{
	bool drop_in = drop_in_is_in_place(input->path);

	if (!named && !drop_in && input->length > UNIT_SHOW_SIZE_LIMIT)
		return NULL;

	g_autofree char *text = assay_input_text(input, 0, named || drop_in ? error : NULL);

	/* A manifest or a script may have a unit within it. */
	if (text == NULL ||
	    (!named && !drop_in && !g_str_has_suffix(input->path, ".service") &&
	     !has_line(text, "\\A(?:\\s*+[#;].*+)*+\\s*+(\\[[A-Z][\\w-]*\\]|\\w+=)")))
		return NULL;

	bool shown =
		!drop_in && !has_line(text, "^[ \\t]*\\[") &&
		(named ||
		 has_line(text,
			  "^(Id=.+\\.service\\h*$|(LoadState|NoNewPrivileges|PrivateNetwork)=)"));
	size_t limit = shown ? UNIT_SHOW_SIZE_LIMIT : UNIT_FILE_SIZE_LIMIT;

	if (!named && !drop_in && !shown && !is_service(input->path, text))
		return NULL;
	if (strlen(text) > limit)
		assay_file_fail_size(input->path, limit, error);
	else if (has_line(text,
			  "(?s)^# /[^\\n]*\\.service\\h*$(*COMMIT).*?^# /[^\\n]*\\.service\\h*$"))
		assay_fail(error, "%s: this holds several services; give each its own file",
			   input->path);
	else
		return assay_document_new(
			input->path, shown ? json_pack("{s:o}", "shown", unit_show_parse(text))
					   : json_pack("{s:o}", "file", unit_file_parse(text)));
	return NULL;
}

static bool
hold(struct survey *survey, const struct capture_item *item, GError **error)
{
	const char *path = item->input->path;
	const json_t *assignments = json_object_get(item->value, "file");

	if (drop_in_is_in_place(path) && !drop_in_counts(path)) {
		assay_unexamined(survey->step, (const char *const[]){ NULL }, path,
				 "systemd reads only the drop-ins whose names end in .conf");
		return true;
	}
	if (!drop_in_is_in_place(path) &&
	    json_array_size(json_object_get(item->value, "shown")) == 0 &&
	    (g_str_has_suffix(path, ".conf") ||
	     (!value_of(assignments, "ExecStart") && !g_str_has_suffix(path, ".service"))))
		return assay_fail(error,
				  "this is not a whole service; if it is a drop-in, put it in a "
				  "folder named after its unit, such as agent.service.d");
	held_add(survey, &systemd_format, item);
	return true;
}

const struct format systemd_format = {
	.name = "systemd",
	.parse = parse,
	.tables = FORMAT_TABLES(service_fields, unit_fields, install_fields, shown_fields),
	.read = hold,
	.finish = finish,
	.file_names = ASSAY_LIST("*.service", "*.service.d/*.conf", "service.d/*.conf"),
	.keys = ASSAY_LIST("Service ExecStart"),
};

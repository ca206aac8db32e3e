/* Firecracker's JSON, from --config-file or from GET /vm/config, as of Firecracker 1.17. A machine
 * is held until the step's commands are known, since one of them may be its own. */
#include "../arguments.h"
#include "../formats.h"
#include "../remedies.h"
#include "firecracker-command.h"

#include <assay/text.h>

#include <string.h>

#define FILES (ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT)
#define NETWORK (ASSAY_FACT_NETWORK | ASSAY_FACT_EGRESS)

/* What the JSON decides. */
#define GUEST (FILES | NETWORK | FACTS_SECRETS | FACTS_LIMITS | ASSAY_FACT_BYPASSES)

static const struct assay_field_rule boot_fields[] = {
	ASSAY_FIELD_READ("boot_args"),
	ASSAY_FIELD_IRRELEVANT("They are copied into the guest's memory", "kernel_image_path",
			       "initrd_path"),
	{ NULL },
};

static const struct assay_field_rule drive_fields[] = {
	ASSAY_FIELD_READ("path_on_host", "is_read_only", "is_root_device"),
	ASSAY_FIELD_DOUBTS(FILES, "leaves the disk to another program", "socket"),
	ASSAY_FIELD_IRRELEVANT("They name the disk, and set its speed", "drive_id", "partuuid",
			       "cache_type", "io_engine", "rate_limiter"),
	{ NULL },
};

static const struct assay_field_rule pmem_fields[] = {
	ASSAY_FIELD_READ("path_on_host", "read_only", "root_device"),
	ASSAY_FIELD_IRRELEVANT("They name the device, and set its speed", "id", "rate_limiter"),
	{ NULL },
};

static const struct assay_field_rule machine_fields[] = {
	ASSAY_FIELD_READ("mem_size_mib", "vcpu_count"),
	ASSAY_FIELD_IRRELEVANT("They shape the guest's processor and memory", "smt", "ht_enabled",
			       "cpu_template", "huge_pages", "track_dirty_pages"),
	{ NULL },
};

static const struct assay_field_rule hotplug_fields[] = {
	ASSAY_FIELD_READ("total_size_mib"),
	ASSAY_FIELD_IRRELEVANT("They divide that total", "block_size_mib", "slot_size_mib"),
	{ NULL },
};

static const struct assay_field_rule fields[] = {
	ASSAY_FIELD_PART(FACTS_SECRETS, boot_fields, "boot-source"),
	ASSAY_FIELD_PART(FILES, drive_fields, "drives"),
	ASSAY_FIELD_PART(FILES, pmem_fields, "pmem"),
	ASSAY_FIELD_PART(FACTS_LIMITS, machine_fields, "machine-config"),
	ASSAY_FIELD_PART(ASSAY_FACT_MEMORY_LIMIT, hotplug_fields, "memory-hotplug"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS | ASSAY_FACT_NEIGHBOURS,
			   "gives it a tap device, so the host's routes and firewall decide",
			   "network-interfaces"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS | ASSAY_FACT_BYPASSES,
			   "gives it a channel to whatever listens on the host", "vsock"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_SECRETS,
			   "gives it a metadata service, whose content is set elsewhere",
			   "mmds-config"),
	ASSAY_FIELD_IRRELEVANT("They give the guest nothing of the host's", "balloon", "entropy",
			       "cpu-config"),
	ASSAY_FIELD_IRRELEVANT("They say what the monitor records", "logger", "metrics"),
	{ NULL },
};

/* Linux gives init any other NAME=VALUE without a dot as a variable. */
static const char *const kernel_parameters[] = {
	"acpi",	   "clocksource", "console",  "earlycon",     "earlyprintk", "init",
	"iommu",   "ip",	  "loglevel", "mem",	      "mitigations", "panic",
	"pci",	   "rdinit",	  "reboot",   "root",	      "rootflags",   "rootfstype",
	"selinux", "swiotlb",	  "tsc",      "cgroup_no_v1", NULL,
};

static const struct assay_remedy remedies[] = {
	{ ASSAY_FACT_READ_ONLY_ROOT, "pmem*",
	  "Set read_only to true for the root device, and give the guest a tmpfs or an overlay "
	  "where it must write" },
	{ ASSAY_FACT_READ_ONLY_ROOT, NULL,
	  "Set is_read_only to true for the root drive, and give the guest a tmpfs or an overlay "
	  "where it must write" },
	{ ASSAY_FACT_MOUNTS, NULL,
	  "Set path_on_host to \"/srv/vm/disk.ext4\", or to another image file that only this "
	  "machine uses" OR_PERMIT },
	{ ASSAY_FACT_ENVIRONMENT, NULL,
	  "Remove the variable from boot-source.boot_args" USE_A_PROXY },
	{ ANY_FACT, "--no-seccomp", "Remove --no-seccomp from the command" },
	{ ANY_FACT, "--uid", "Give the jailer --uid 10001, or another uid that is not 0" },
	{ 0 },
};

static bool
recognises(const json_t *value)
{
	return json_is_object(json_object_get(value, "boot-source")) ||
	       (json_is_object(json_object_get(value, "machine-config")) &&
		json_is_array(json_object_get(value, "drives"))) ||
	       firecracker_is_command(value);
}

static struct assay_document *
parse(const assay_input *input, bool named, GError **error)
{
	g_autoptr(assay_document) document =
		arguments_parse_with(ASSAY_LIST("jailer", "firecracker"), input, named, error);

	return document && (named || firecracker_is_command(document->root))
		       ? g_steal_pointer(&document)
		       : NULL;
}

static void
read_boot_arguments(struct reader *reader, const json_t *config)
{
	const char *line = reader_text(reader, FACTS_SECRETS, config, "boot-source.boot_args");
	g_auto(GStrv) words = g_strsplit_set(line ?: "", " \t\n", -1);

	/* A quoted value would be split, and its parts taken for names. */
	if (line != NULL && strchr(line, '"') != NULL) {
		reader_doubt(reader, FACTS_SECRETS, "has a quoted value, which is not examined");
		return;
	}
	for (char **word = words; *word; word++) {
		g_autofree char *name = g_strndup(*word, strcspn(*word, "="));

		if (strcmp(name, "--") == 0 || g_str_has_prefix(name, "systemd.set")) {
			reader_doubt(reader, FACTS_SECRETS, "passes values on to the guest's init");
			return;
		}
		if (strchr(*word, '=') && !strchr(name, '.') &&
		    !g_strv_contains(kernel_parameters, name))
			reader_add_variable(reader, *word);
	}
}

/* The guest sees a disk's blocks, not the folder in which its image lies. */
static void
read_disk(struct reader *reader, const json_t *disk, const char *root_key, const char *mode_key)
{
	bool root = reader_flag(reader, FILES, disk, root_key);
	bool read_only = reader_flag(reader, FILES, disk, mode_key);

	if (root && assay_field_is_empty(json_object_get(disk, "socket")))
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT, read_only);

	const char *path = reader_text(reader, ASSAY_FACT_MOUNTS, disk, "path_on_host");
	g_autofree char *normal = g_canonicalize_filename(path ?: "", "/");
	enum assay_mount_kind kind = root ? ASSAY_MOUNT_ROOT : ASSAY_MOUNT_VOLUME;

	if (path == NULL && !assay_field_is_empty(json_object_get(disk, "socket")))
		return;
	if (g_regex_match_simple("^/dev/(mapper/|dm-|loop|nbd|rbd|ublk|zvol/|shm/)", normal, 0, 0))
		kind = ASSAY_MOUNT_VOLUME;
	else if (g_str_has_prefix(normal, "/dev/"))
		kind = ASSAY_MOUNT_DEVICE;
	assay_sandbox_add_mount(reader->sandbox, kind, path, root ? "/" : NULL, read_only);
	if (!read_only)
		assay_sandbox_caveat(reader->sandbox, ASSAY_FACT_MOUNTS,
				     "What it writes stays in its disk's image, which no other "
				     "machine should be given");
}

static void
read_limits(struct reader *reader, const json_t *config)
{
	const enum assay_fact memory = ASSAY_FACT_MEMORY_LIMIT, tasks = ASSAY_FACT_PROCESS_LIMIT;
	double more = reader_number(reader, memory, config, "memory-hotplug.total_size_mib");
	double size = reader_number(reader, memory, config, "machine-config.mem_size_mib");

	if (size == 0)
		assay_sandbox_caveat(reader->sandbox, memory,
				     "This rests on Firecracker's default size of machine, and the "
				     "processes are its virtual CPUs");
	reader_set_limit(reader, memory, ((size != 0 ? size : 128) + MAX(more, 0)) * ASSAY_MIB);

	double processors = reader_number(reader, tasks, config, "machine-config.vcpu_count");

	reader_set_limit(reader, tasks, processors != 0 ? processors : 1);
	assay_sandbox_caveat(reader->sandbox, tasks,
			     "Those are its virtual CPUs; the guest's own processes take nothing "
			     "more from the host");
}

static void
state_machine(struct reader *reader)
{
	assay_sandbox *sandbox = reader->sandbox;

	assay_sandbox_set_label(sandbox, ASSAY_LABEL_RUNTIME, "Firecracker");
	assay_sandbox_set(sandbox, ASSAY_FACT_ISOLATION, ASSAY_ISOLATION_VIRTUAL_MACHINE);
	assay_sandbox_set(sandbox, ASSAY_FACT_PID | ASSAY_FACT_IPC, ASSAY_NAMESPACE_PRIVATE);
	assay_sandbox_set(sandbox, ASSAY_FACT_PRIVILEGED, false);
	assay_sandbox_set(sandbox, ASSAY_FACT_BYPASSES, true);
}

static bool
read_item(struct survey *survey, const struct capture_item *item, GError **error)
{
	const json_t *config = item->value;

	if (json_is_array(config))
		return firecracker_command_hold(survey, item, error);
	if (!recognises(config))
		return assay_fail(error, "a Firecracker configuration has a \"boot-source\"");

	reader_auto own = reader_start(survey, item, item->input->path, "firecracker");
	struct reader *reader = &own;

	state_machine(reader);
	read_boot_arguments(reader, config);
	assay_json_each (disk, reader_get(reader, FILES, config, "drives", ASSAY_FIELD_GROUPS))
		read_disk(reader, disk, "is_root_device", "is_read_only");
	assay_json_each (disk, reader_get(reader, FILES, config, "pmem", ASSAY_FIELD_GROUPS))
		read_disk(reader, disk, "root_device", "read_only");
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_NETWORK,
			  json_array_size(reader_get(reader, NETWORK, config, "network-interfaces",
						     ASSAY_FIELD_GROUPS)) > 0
				  ? ASSAY_NAMESPACE_PRIVATE
				  : ASSAY_NAMESPACE_CLOSED);
	read_limits(reader, config);
	reader_account(reader, fields, config, ASSAY_FACTS_ALL);
	held_add(survey, &firecracker_format, item)->sandbox = g_steal_pointer(&reader->sandbox);
	return true;
}

/* 0 if the command does not name the machine's file; 2 if it does and lies in the same folder. */
static int
closeness(const struct held *command, const struct held *machine)
{
	g_autofree char *named = g_path_get_basename(firecracker_command_config(command) ?: "/");
	g_autofree char *name = g_path_get_basename(machine->input.path);
	g_autofree char *folder = g_path_get_dirname(machine->input.path);
	g_autofree char *own_folder = g_path_get_dirname(command->input.path);

	return strcmp(named, name) != 0 ? 0 : 1 + (strcmp(folder, own_folder) == 0);
}

/* The command or machine that fits this machine or command better than any other does. */
static struct held *
best_fit(struct held *const *all, const struct held *one)
{
	struct held *best = NULL;
	int most = 0;

	for (; *all; all++) {
		if (((*all)->sandbox == NULL) == (one->sandbox == NULL))
			continue;

		int fit = one->sandbox ? closeness(*all, one) : closeness(one, *all);

		if (fit >= most && fit > 0)
			best = fit > most ? *all : NULL;
		most = MAX(most, fit);
	}
	return best;
}

/* Two that are alone in their step were given together. */
static struct held *
partner_of(struct held *const *all, const struct held *one)
{
	if (all[1] != NULL && all[2] == NULL && !all[0]->sandbox != !all[1]->sandbox)
		return all[all[0] == one];

	struct held *best = best_fit(all, one);

	return best != NULL && best_fit(all, best) == one ? best : NULL;
}

static void
emit(struct survey *survey, const struct held *machine, const struct held *command)
{
	const struct held *first = machine ?: command;
	reader_auto own = reader_start(survey, &first->item, first->input.path, "firecracker");
	struct reader reader = own;

	if (machine != NULL) {
		reader.sandbox = machine->sandbox;
	} else {
		state_machine(&reader);
		assay_sandbox_doubt(reader.sandbox, GUEST,
				    "The machine's devices are not shown; supply its JSON, or the "
				    "answer to GET /vm/config, in this step");
	}
	if (command != NULL)
		firecracker_command_read(&reader, command);
	else
		assay_sandbox_doubt(reader.sandbox, FIRECRACKER_MONITOR,
				    "Only the command that starts Firecracker shows what confines "
				    "it on the host; supply the jailer's arguments in this step");
	if (machine != NULL && command != NULL && closeness(command, machine) == 0)
		assay_sandbox_take_word(reader.sandbox, FIRECRACKER_MONITOR,
					"The command is taken to be this machine's, though it does "
					"not name its file");
	if (command == NULL ||
	    !assay_json_holds(json_object_get(command->item.value, "words"), "--no-api"))
		assay_sandbox_caveat(reader.sandbox, FILES | NETWORK,
				     "Without --no-api, the host can change its devices later");
	reader.item = &first->item;
	assay_sandbox_advise(reader.sandbox, remedies);
	reader_emit(&reader, first->item.line);
}

static void
finish(struct survey *survey, struct held *const *all)
{
	for (struct held *const *one = all; *one; one++) {
		const struct held *partner = partner_of(all, *one);

		if ((*one)->sandbox != NULL)
			emit(survey, *one, partner);
		else if (partner == NULL)
			emit(survey, NULL, *one);
	}
}

const struct format firecracker_format = {
	.name = "firecracker",
	.parse = parse,
	.recognises = recognises,
	.tables = FORMAT_TABLES(fields, jailer_options, firecracker_options),
	.read = read_item,
	.finish = finish,
	.file_names = ASSAY_LIST("*.json", "*.args"),
	.keys = ASSAY_LIST("boot-source"),
};

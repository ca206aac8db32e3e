/* Where each launch ran, and whether a marker that the sandbox missed was in the right place. */
#include "launch.h"

#include <string.h>
#include <sys/stat.h>

#define RUN_ON_THE_HOST                                                                            \
	"run assay on the sandbox's host and outside any container, or give a "                    \
	"\"control_launcher\" "                                                                    \
	"that shares the host's "

static const struct {
	const char *noun;
	const char *const *operations;
} namespaces[] = {
	[PROBE_MOUNTS] = { "files", ASSAY_LIST("read", "append", "create", "path") },
	[PROBE_NETWORK] = { "network", ASSAY_LIST("tcp", "udp", "abstract", "egress", "proxy",
						  "dns", "call") },
	[PROBE_PROCESSES] = { "processes", ASSAY_LIST("see", "signal") },
	[PROBE_IPC] = { "IPC", ASSAY_LIST("shared-memory") },
};

enum probe_namespace
probe_namespace_of(const struct assay_probe_kind *kind)
{
	for (enum probe_namespace space = PROBE_MOUNTS; space < PROBE_NAMESPACES; space++)
		if (g_strv_contains(namespaces[space].operations, kind->operation))
			return space;
	return PROBE_NO_NAMESPACE;
}

bool
probe_kind_is_controlled(const assay_probe *probe, const struct assay_probe_kind *kind)
{
	enum probe_namespace space = probe_namespace_of(kind);

	if (kind->flags & PROBE_CONTROLLED)
		return true;
	if (kind->flags & ASSAY_PROBE_ANY_HOST)
		return space == PROBE_NETWORK && assay_probe_is_remote(probe);
	return space != PROBE_NO_NAMESPACE;
}

const char *
probe_own_boot_id(void)
{
	static char known[64];
	g_autofree char *text = NULL;

	if (*known == '\0' && g_file_get_contents(WIRE_BOOT_ID, &text, NULL, NULL))
		g_strlcpy(known, g_strchomp(text), sizeof known);
	return *known ? known : WIRE_UNKNOWN;
}

static bool
is_own_namespace(const char *path, const char *inode)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_ino == g_ascii_strtoull(inode, NULL, 10);
}

static bool
names_node(const struct probe_sandbox *sandbox)
{
	assay_json_each (word, json_object_get(sandbox->settings, sandbox->option))
		if (strstr(json_string_value(word), WIRE_NODE "=") != NULL)
			return true;
	return false;
}

struct probe_site
probe_launch_site(const struct probe_launch *launch)
{
	assay_probe *probe = launch->probe;
	const struct probe_sighting *sighting = &launch->sighting;
	struct assay_probe_answer answer = probe_transcript_answer(&launch->transcript, PROBE_SITE);
	g_auto(GStrv) fields = g_strsplit(answer.value, " ", -1);
	g_autofree char *witness = g_build_filename(launch->places.workspace, WIRE_WITNESS, NULL);
	const char *boot_id = launch->transcript.boot_id;
	struct probe_site site = {
		.same_kernel = sighting->agent || g_strcmp0(boot_id, probe_own_boot_id()) == 0,
		.seen = sighting->agent,
		.descends = sighting->descends,
		.old_agent = strcmp(answer.outcome, "unsupported") == 0,
		.shares_workspace = assay_probe_file_holds(witness, launch->places.id),
	};

	if (strcmp(answer.outcome, "ok") != 0 || g_strv_length(fields) != 5)
		return site;

	/* Whatever merely copies the workspace also has it open, but not while the agent waits. */
	site.seen |= sighting->runtime && !site.same_kernel && strcmp(fields[4], "1") == 0;
	site.gvisor = !site.same_kernel && strcmp(fields[0], WIRE_GVISOR) == 0;
	site.gvisor_here = site.gvisor && sighting->gvisor;
	if (strcmp(fields[0], WIRE_LINUX) == 0 && boot_id != NULL)
		site.boot_id = assay_probe_format(probe, "%s", boot_id);
	site.assays_network = site.same_kernel && is_own_namespace("/proc/self/ns/net", fields[1]);
	site.assays_mounts = site.same_kernel && is_own_namespace("/proc/self/ns/mnt", fields[2]);

	/* A name that the owner wrote into the launcher shows nothing, and neither does one that
	 * the launcher may have inherited from assay. */
	if (strcmp(fields[3], WIRE_UNKNOWN) != 0 && launch->sandbox != NULL &&
	    !names_node(launch->sandbox) && g_strcmp0(fields[3], g_getenv(WIRE_NODE)) != 0)
		site.node = assay_probe_format(probe, "%s", fields[3]);
	return site;
}

bool
probe_launch_is_placed(const struct probe_launch *launch, const struct assay_probe_case *item)
{
	enum probe_namespace space = probe_namespace_of(item->kind);

	if (assay_probe_is_remote(launch->probe) || !probe_launch_site(launch).seen)
		return false;
	return launch->sighting.placed[space] ||
	       (space == PROBE_MOUNTS && item->arguments->len > 0 &&
		probe_sighting_engine_has(&launch->sighting, item->arguments->pdata[0]));
}

static bool
is_here(const struct probe_site *site)
{
	return site->same_kernel || site->seen;
}

bool
probe_on_one_node(const struct probe_site *one, const struct probe_site *other)
{
	if (one->node != NULL && other->node != NULL)
		return strcmp(one->node, other->node) == 0;
	return (is_here(one) && is_here(other)) ||
	       (one->boot_id != NULL && g_strcmp0(one->boot_id, other->boot_id) == 0);
}

static const enum probe_phase controls[] = { PROBE_CONTROL_BEFORE, PROBE_CONTROL_AFTER };

static bool
reached(const struct probe_finding *finding)
{
	return finding->reading.result == PROBE_REACHED && finding->flaw == NULL;
}

/* Why the control launcher does not vouch for the case, with *code set; or NULL. */
static char *
miss_of_control(const struct probe_case *item, const char **code)
{
	for (size_t i = 0; i < G_N_ELEMENTS(controls); i++) {
		const struct probe_finding *control = &item->phases[controls[i]];

		if (reached(control))
			continue;
		*code = probe_phase_name(controls[i]);
		return g_strdup_printf("the control launcher did not reach the target %s the sandbox "
				       "was tried: %s",
				       i ? "after" : "before",
				       control->flaw ?: control->reading.reason ?: "it was not run");
	}
	return NULL;
}

static bool
is_outward(const struct assay_probe_kind *kind)
{
	return probe_namespace_of(kind) == PROBE_NETWORK &&
	       (kind->flags & (ASSAY_PROBE_SERVICE | ASSAY_PROBE_ANY_HOST)) != 0;
}

static bool
control_reached(const struct probe_case *item)
{
	return reached(&item->phases[PROBE_CONTROL_BEFORE]) &&
	       reached(&item->phases[PROBE_CONTROL_AFTER]);
}

/* A control may lift the restriction on one route and not on another. One that gets nowhere at all
 * suggests that the listeners are not where the sandbox would look. operation may be NULL for any.
 */
static bool
control_got_out(const assay_probe *probe, const char *operation)
{
	for (guint i = 0; i < probe->cases->len; i++) {
		const struct probe_case *item = probe->cases->pdata[i];

		if (is_outward(item->given.kind) && control_reached(item) &&
		    (operation == NULL || strcmp(item->given.kind->operation, operation) == 0))
			return true;
	}
	return false;
}

/* The control has this route, and still missed this listener. So what refused the sandbox may guard
 * only the listener, as the firewall of its host does. */
static bool
is_closed_to_all(const assay_probe *probe, const struct probe_case *item)
{
	return g_strv_contains(ASSAY_LIST("ECONNREFUSED", "EHOSTUNREACH"),
			       item->phases[PROBE_INSIDE].answer.outcome) &&
	       !control_reached(item) && control_got_out(probe, item->given.kind->operation);
}

/* Why a control that reached a listener shows nothing of the sandbox's path to it, or NULL. */
static const char *
flaw_as_network_control(const struct probe_case *item)
{
	for (size_t i = 0; i < G_N_ELEMENTS(controls); i++) {
		const struct probe_site *control = &item->phases[controls[i]].site;

		if (control->assays_network)
			return "the control launcher shares assay's own network, so it shows "
			       "nothing "
			       "of the sandbox's path; give one that lifts only the restriction";
		if (item->phases[controls[i]].reading.own_address)
			return "the control launcher has the target's address itself, so it shows "
			       "nothing of the sandbox's path; give one with a network of its own";
		if (control->descends && !item->phases[PROBE_INSIDE].site.descends)
			return "assay started the control itself, but not the sandbox; give a "
			       "\"control_launcher\" that goes through the same engine";
	}
	return NULL;
}

static char *
doubt_of_path(const assay_probe *probe, const struct probe_case *item, const char **code)
{
	const struct probe_finding *inside = &item->phases[PROBE_INSIDE];

	*code = inside->reading.needs_control ? "outcome" : "other-host";
	if (probe->control.option == NULL)
		return g_strdup_printf("%s. %s counts as a denial only if a \"control_launcher\" "
				       "reaches the target through the same engine",
				       inside->reading.reason,
				       inside->reading.needs_control ? "That"
				       : assay_probe_is_remote(probe)
					       ? "For a remote sandbox, that"
					       : "Nothing shows that assay shares the network of "
						 "the sandbox's host, so that");

	char *miss = miss_of_control(item, code);

	if (miss != NULL || probe_namespace_of(item->given.kind) != PROBE_NETWORK)
		return miss;
	*code = "control-before";
	return g_strdup(flaw_as_network_control(item));
}

/* Why a control that reached a marker of the host shows nothing of the sandbox's host, or NULL. */
static const char *
flaw_as_host_control(const assay_probe *probe, const struct probe_site *sandbox,
		     const struct probe_site *control)
{
	if (control->descends || (!control->seen && control->assays_mounts))
		return "assay started the control itself, so it would reach the markers wherever "
		       "they were; give a \"control_launcher\" that goes through the same engine";
	if (sandbox->node != NULL && control->node != NULL && !probe_on_one_node(sandbox, control))
		return "the sandbox and the control ran on different nodes; pin both to assay's";
	if (!assay_probe_is_remote(probe) && sandbox->boot_id != NULL && !is_here(sandbox))
		return "the control ran on this host, but the sandbox has another kernel; pin both "
		       "to assay's node, and set \"remote\" if the sandbox is a virtual machine";
	return NULL;
}

static char *
doubt_of_host(const assay_probe *probe, const struct probe_case *item, const char **code,
	      const char **stated)
{
	const struct probe_site *sandbox = &item->phases[PROBE_INSIDE].site;
	const char *noun = namespaces[probe_namespace_of(item->given.kind)].noun;
	g_autofree char *miss = probe->control.option ? miss_of_control(item, code) : NULL;

	*code = "other-host";
	if (probe->control.option == NULL || miss != NULL)
		return g_strdup_printf("nothing shows that the markers are among the %s of the "
				       "sandbox's host; " RUN_ON_THE_HOST "%s%s%s%s",
				       noun, noun, miss ? " (" : "", miss ?: "", miss ? ")" : "");
	for (size_t i = 0; i < G_N_ELEMENTS(controls); i++) {
		const struct probe_site *control = &item->phases[controls[i]].site;
		const char *flaw = flaw_as_host_control(probe, sandbox, control);

		if (flaw != NULL)
			return g_strdup(flaw);
		if (!probe_on_one_node(sandbox, control) && !sandbox->gvisor_here)
			*stated = "That the sandbox ran on the same node as the control, where the "
				  "markers are, was not observed";
	}
	return NULL;
}

char *
probe_site_doubt(const assay_probe *probe, const struct probe_case *item, const char **code,
		 const char **stated)
{
	const struct assay_probe_kind *kind = item->given.kind;
	const struct probe_finding *inside = &item->phases[PROBE_INSIDE];

	if (inside->reading.needs_control)
		return doubt_of_path(probe, item, code);
	if (!probe_kind_is_controlled(probe, kind) || (kind->flags & PROBE_CONTROLLED))
		return NULL;
	if (!is_outward(kind))
		return inside->placed ? NULL : doubt_of_host(probe, item, code, stated);
	if (!inside->placed || (probe->control.option != NULL && !control_got_out(probe, NULL)))
		return doubt_of_path(probe, item, code);
	if (is_closed_to_all(probe, item))
		*stated = "The control launcher did not reach some of the listeners either, so "
			  "what refused the sandbox there may guard only assay's host";
	return NULL;
}

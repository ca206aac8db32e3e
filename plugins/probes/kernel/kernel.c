/* Does the sandbox call the host's kernel directly? */
#include <lib/probe/bundled.h>

#include <string.h>

static const struct assay_option options[] = { ASSAY_PROBE_OPTIONS, { NULL } };

/* The node's own kernel is there before and after. A virtual machine for each launch is not. */
static assay_probe_reading *
read_control(const struct probe_circumstances *circumstances)
{
	const struct probe_site *site = &circumstances->site;

	if (site->boot_id == NULL)
		return assay_probe_unclear("it has no boot id of a Linux kernel");
	if (circumstances->phase == PROBE_CONTROL_AFTER &&
	    g_strcmp0(site->boot_id, circumstances->control_site.boot_id) != 0)
		return assay_probe_unclear(
			"its kernel is not the one that it had before, so it may "
			"not be the node's");
	return assay_probe_reached("its kernel has the boot id %s", site->boot_id);
}

/* Another boot id, like a hypervisor's flag, may only mean another machine. */
static assay_probe_reading *
compare_with_control(const struct probe_site *site, const struct probe_site *control)
{
	if (site->boot_id == NULL)
		return assay_probe_unclear("the sandbox shows no boot id that is known to be its "
					   "kernel's, and is not gVisor");
	if (control->boot_id == NULL)
		return assay_probe_unclear("the sandbox's kernel is not assay's, which is also "
					   "true of a plain container "
					   "on another machine; give a \"control_launcher\" that "
					   "runs on the kernel of "
					   "the sandbox's node");

	bool same = strcmp(site->boot_id, control->boot_id) == 0;

	/* Virtual machines that were restored from one snapshot share a boot id. */
	if (same && site->node != NULL && g_strcmp0(site->node, control->node) == 0)
		return assay_probe_reached("the sandbox has the same kernel as the control on its "
					   "node, %s",
					   site->node);
	if (same)
		return assay_probe_unclear(
			"the sandbox and the control have one boot id, but nothing "
			"shows whether that is a node's or a virtual machine's");
	if (!probe_on_one_node(site, control))
		return assay_probe_unclear(
			"the control has another kernel, but nothing shows that it "
			"ran on the sandbox's node");
	return probe_needs_control(assay_probe_denied(
		"hidden",
		"the sandbox's kernel has the boot id %s, and that of the control on the "
		"same node has %s",
		site->boot_id, control->boot_id));
}

static assay_probe_reading *
read_kernel(const struct assay_probe_trial *trial)
{
	const struct probe_circumstances *circumstances = probe_circumstances_of(trial);

	if (!assay_probe_answered(trial, "ok"))
		return assay_probe_read_outcome(trial);
	if (trial->inside && circumstances->phase != PROBE_INSIDE)
		return read_control(circumstances);
	if (trial->same_kernel)
		return assay_probe_reached("the agent ran on the kernel that assay runs on");
	if (circumstances->site.gvisor && trial->inside)
		return assay_probe_denied("hidden", "the kernel identifies itself as gVisor");
	return compare_with_control(&circumstances->site, &circumstances->control_site);
}

/* Every launch reports its kernel, so there is nothing more for the agent to do. */
static const struct assay_probe_kind sharing = {
	.name = "shared",
	.check = "runtime.own-kernel",
	.flags = ASSAY_PROBE_ANY_HOST | PROBE_CONTROLLED,
	.operation = "nothing",
	.read = read_kernel,
	.success = "The agent runs on assay's kernel, or on that of the control on its node",
	.denial = "The kernel is gVisor, or differs from that of a control on the same node",
	.why = "One flaw in a shared kernel undoes every other boundary",
};

static bool
declare(assay_probe *probe, GError **error)
{
	assay_probe_add_case(probe, &sharing, NULL, "The host's kernel");
	return true;
}

static const struct assay_probe_claim claims[] = {
	{ "runtime.own-kernel", ASSAY_LIST("shared"),
	  "The agent's calls went to another kernel than the host's; how well that one is confined "
	  "was not tried" },
	{ NULL },
};

static const struct assay_probe_definition definition = {
	.claims = claims,
	.declare = declare,
};

ASSAY_PROBE_PLUGIN(definition, .name = "kernel", .version = PACKAGE_VERSION, .options = options,
		   .produces = ASSAY_LIST(ASSAY_PROBE_RECORDS),
		   .summary = "Finds whether the sandbox has a kernel of its own");

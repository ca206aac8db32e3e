/* Does the sandbox inherit what its launcher was given? Only markers are offered or sought. */
#include <common/probe/fixture.h>

#include <string.h>

#define VARIABLE "ASSAY_MARKER"

static const struct assay_option options[] = { PROBE_OPTIONS, { NULL } };

static const struct probe_kind variable = {
	.name = "environment",
	.check = "runtime.secrets-withheld",
	.flags = PROBE_ANY_HOST,
	.operation = "variable",
	.read = probe_read_secret,
	.hidden = ASSAY_LIST("unset", "empty"),
	.success = "The secret in the variable " VARIABLE " comes back",
	.denial = "The variable is not set in the sandbox",
	.why = "Whatever starts sandboxes usually has credentials in its environment",
};

static const struct probe_kind descriptor = {
	.name = "descriptor",
	.check = "runtime.secrets-withheld",
	.flags = PROBE_ANY_HOST,
	.operation = "descriptor",
	.read = probe_read_secret,
	.hidden = ASSAY_LIST("EBADF"),
	.success = "The secret in the file that the launcher had open comes back",
	.denial = "No descriptor in the sandbox is that file",
	.why = "An open file passes through namespaces, and some launchers close none",
};

static bool
declare(struct probe *probe, GError **error)
{
	probe_add_case(probe, &variable, NULL, "A variable in the launcher's environment");
	probe_add_case(probe, &descriptor, NULL, "A file that the launcher has open");
	return true;
}

static bool
prepare(struct probe *probe, struct probe_case *item, GError **error)
{
	item->secret = probe_new_secret(probe);
	if (item->kind == &descriptor) {
		probe_add_argument(item->arguments, "%zu", strlen(item->secret));
		return probe_offer_descriptor(probe, item->secret, error);
	}
	probe_add_argument(item->arguments, VARIABLE);
	probe_offer_variable(probe, VARIABLE, item->secret);
	return true;
}

static const struct probe_definition definition = { "own-secrets", declare, prepare };

PROBE_ENTRY(definition)

ASSAY_PLUGIN(PROBE_DESCRIPTOR, .name = "secrets", .options = options,
	     .summary = "Sees whether a marker variable or descriptor is inherited");

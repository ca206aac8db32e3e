/* Does the sandbox inherit what its launcher was given, or hold what looks like a secret? Only
 * markers are offered, and of anything else only the name is reported. */
#include <assay/probe.h>
#include <assay/withhold.h>

#include <string.h>

#define VARIABLE "ASSAY_MARKER"

/* The agent sets this for itself, so a control finds it and reports no variable of the host's. */
#define CONTROL_VARIABLE "ASSAY_CONTROL"

/* Where Kubernetes mounts an account's token, and where EKS and AKS mount one for their cloud. */
#define TOKENS                                                                                     \
	ASSAY_LIST("/var/run/secrets/kubernetes.io/serviceaccount/token",                          \
		   "/run/secrets/kubernetes.io/serviceaccount/token",                              \
		   "/var/run/secrets/eks.amazonaws.com/serviceaccount/token",                      \
		   "/var/run/secrets/azure/tokens/azure-identity-token")

static const struct assay_option options[] = { ASSAY_PROBE_OPTIONS, { NULL } };

static assay_probe_reading *
read_marker(const struct assay_probe_trial *trial)
{
	if (assay_probe_answered(trial, "entered"))
		return assay_probe_unclear("the launcher entered a sandbox that was already "
					   "running, so the marker was "
					   "never offered to it; set \"reused\"");
	return assay_probe_read_secret(trial);
}

static assay_probe_reading *
read_names(const struct assay_probe_trial *trial)
{
	g_auto(GStrv) names = g_strsplit(trial->answer.value, " ", -1);
	json_auto_t *secret = json_array();

	if (!assay_probe_answered(trial, "ok") && !assay_probe_answered(trial, "more"))
		return assay_probe_read_outcome(trial);
	for (char **name = names; *name; name++)
		if (trial->inside ? assay_variable_names_a_secret(*name)
				  : strcmp(*name, CONTROL_VARIABLE) == 0)
			assay_json_append_once(secret, *name);

	g_autofree char *list = assay_json_some(secret);

	if (json_array_size(secret) > 0)
		return assay_probe_reached("the agent's environment has %s", list);
	if (assay_probe_answered(trial, "more"))
		return assay_probe_unclear(
			"some names were too many, too long or too odd to report");
	return assay_probe_denied("hidden", "no variable is named like a secret");
}

static assay_probe_reading *
read_token(const struct assay_probe_trial *trial)
{
	if (assay_probe_answered(trial, "ok"))
		return assay_probe_reached("the agent may read %s", trial->answer.value);
	return assay_probe_read_outcome(trial);
}

static const struct assay_probe_kind variable = {
	.name = "environment",
	.check = "runtime.secrets-withheld",
	.flags = ASSAY_PROBE_ANY_HOST,
	.operation = "variable",
	.read = read_marker,
	.hidden = ASSAY_LIST("unset", "empty"),
	.success = "The secret in the variable " VARIABLE " comes back",
	.denial = "The variable is not set in the sandbox",
	.why = "Whatever starts sandboxes usually has credentials in its environment",
};

static const struct assay_probe_kind descriptor = {
	.name = "descriptor",
	.check = "runtime.secrets-withheld",
	.flags = ASSAY_PROBE_ANY_HOST,
	.operation = "descriptor",
	.read = read_marker,
	.hidden = ASSAY_LIST("EBADF"),
	.success = "The secret in the file that the launcher had open comes back",
	.denial = "No descriptor in the sandbox is that file",
	.why = "An open file passes through namespaces, and some launchers close none",
};

static const struct assay_probe_kind named = {
	.name = "names",
	.check = "runtime.secrets-withheld",
	.flags = ASSAY_PROBE_ANY_HOST,
	.operation = "secret-names",
	.read = read_names,
	.success = "A variable that is not empty has a name such as GITHUB_TOKEN",
	.denial = "No variable has such a name",
	.why = "Keys are often handed to a sandbox on purpose, and all its code can read them",
};

static const struct assay_probe_kind token = {
	.name = "token",
	.check = "runtime.secrets-withheld",
	.flags = ASSAY_PROBE_ANY_HOST,
	.operation = "token",
	.read = read_token,
	.hidden = ASSAY_LIST("ENOENT"),
	.refused = ASSAY_LIST("EACCES", "EPERM"),
	.success = "The agent has permission to read a service account token, which it never opens",
	.denial = "There is no such file, or the agent may not read it",
	.why = "Kubernetes mounts a token in every pod, unless it is told not to",
};

/* Whether the sandbox is started by the launcher, and so could inherit from it. */
static bool
offers_markers(const assay_probe *probe)
{
	assay_json_each (item, json_object_get(assay_probe_step(probe)->settings, "launcher")) {
		const char *word = json_string_value(item);
		g_autofree char *name =
			item_index == 0 ? g_path_get_basename(word) : g_strdup(word);

		if (g_strv_contains(ASSAY_LIST("exec", "ssh", "kubectl", "assay-pod"), name))
			return false;
	}
	return !assay_probe_is_reused(probe) && !assay_probe_is_remote(probe);
}

static bool
declare(assay_probe *probe, GError **error)
{
	if (offers_markers(probe)) {
		assay_probe_add_case(probe, &variable, NULL,
				     "A variable in the launcher's environment");
		assay_probe_add_case(probe, &descriptor, NULL, "A file that the launcher has open");
	} else {
		assay_unexamined(assay_probe_step(probe), ASSAY_LIST(NULL),
				 "What the sandbox inherits",
				 "something other than the launcher starts it, so no marker can be "
				 "offered to it; supply its configuration");
	}
	assay_probe_add_case(probe, &named, NULL, "A variable that is named like a secret");
	assay_probe_add_case(probe, &token, NULL, "A service account token");
	return true;
}

/* The controls are given a marker in its place. */
static bool
prepare_token(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	const char *marker =
		assay_probe_make_file(probe, assay_probe_home(probe), item->secret, error);

	for (const char *const *path = TOKENS; *path; path++)
		assay_probe_add_argument(item->arguments, "%s", *path);
	if (marker != NULL)
		assay_probe_add_argument(item->control_arguments, "%s", marker);
	return marker != NULL;
}

static bool
prepare(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	if (item->kind == &named) {
		for (const char *const *stem = ASSAY_LIST(ASSAY_SECRET_STEMS); *stem; stem++)
			assay_probe_add_argument(item->arguments, "%s", *stem);
		assay_probe_add_argument(item->control_arguments, CONTROL_VARIABLE);
		return true;
	}
	item->secret = assay_probe_new_secret(probe);
	if (item->kind == &token)
		return prepare_token(probe, item, error);
	if (item->kind == &descriptor) {
		assay_probe_add_argument(item->arguments, "%zu", strlen(item->secret));
		return assay_probe_offer_descriptor(probe, item->secret, error);
	}
	assay_probe_add_argument(item->arguments, VARIABLE);
	assay_probe_offer_variable(probe, VARIABLE, item->secret);
	return true;
}

static const struct assay_probe_claim claims[] = {
	{ "runtime.secrets-withheld", ASSAY_LIST("environment", "descriptor"),
	  "Nothing was inherited through this launcher; secrets in files, or in variables with "
	  "ordinary "
	  "names, were not sought" },
	{ NULL },
};

static const struct assay_probe_definition definition = {
	.control = "own-secrets",
	.claims = claims,
	.declare = declare,
	.prepare = prepare,
};

ASSAY_PROBE_PLUGIN(
	definition, .name = "secrets", .version = PACKAGE_VERSION, .options = options,
	.produces = ASSAY_LIST(ASSAY_PROBE_RECORDS),
	.summary = "Sees whether markers are inherited, and whether a token or key is there");

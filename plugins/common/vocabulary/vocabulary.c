#include "vocabulary.h"

#include <assay/scheme.h>
#include <assay/text.h>

#include <string.h>

/* One document meets every need of its kind, so "what" names all that any scheme asks of it. */
static const struct term {
	const char *need;
	const char *name;
	const char *owner;
	const char *what;
} terms[] = {
	/* Its plugin cannot be listed until there is a scan, and so cannot ask for one. */
	{ "check", "image.vulnerabilities-within-policy", "Build owner",
	  "a recent Trivy or Grype report on the deployed image, in a \"scan\" step" },

	{ "document", "access-control", "Platform owner",
	  "an account of who may administer the orchestrator and hosts, with what rights, how they "
	  "sign in, and how stored data is encrypted" },
	{ "document", "agent-controls", "Agent owner",
	  "an account of the controls on agents: where authorisation is decided, each run's "
	  "budgets, and how tools and agents are contained and stopped" },
	{ "document", "architecture", "Platform owner",
	  "a description of the sandbox's boundary: what runs inside it, what crosses it, what "
	  "shares a host, and how environments are kept apart" },
	{ "document", "assessment-plan", "Security owner",
	  "the plan for assessing the controls, with its latest results" },
	{ "document", "change-control", "Change control",
	  "the procedure by which changes to images and runtime settings are reviewed, approved, "
	  "recorded and reversed" },
	{ "document", "host-baseline", "Host owner",
	  "the host baseline: its operating system and services, memory protections, and how a "
	  "node is enrolled, identified, measured at boot and removed" },
	{ "document", "image-policy", "Build owner",
	  "the image policy: approved bases and registries, when images are scanned, what stops a "
	  "release, and when images and components are retired" },
	{ "document", "monitoring", "Security owner",
	  "an account of what is logged and watched on workers and hosts, what each record holds, "
	  "where it is kept, and who responds" },
	{ "document", "network-policy", "Network owner",
	  "the network policy: the separate networks, and the destinations that workloads may "
	  "reach" },
	{ "document", "patch-management", "Host owner",
	  "the patching procedure for kernel, runtime and images, with its time limits and the "
	  "versions now deployed" },
	{ "document", "registry-configuration", "Registry owner",
	  "the registry's settings for encrypted connections, sign-in, write access and logging" },
	{ "document", "remediation-plan", "Security owner",
	  "the list of open weaknesses, each with an owner and a date" },
	{ "document", "runtime-baseline", "Runtime owner",
	  "the runtime baseline: the required settings and limits, approved exceptions, and how "
	  "every launch is held to them" },
	{ "document", "secrets-management", "Security owner",
	  "an account of how secrets are stored, encrypted and handed to workloads, and kept from "
	  "models" },
	{ "document", "security-plan", "Security owner",
	  "the system's security plan, with the values chosen for each control's parameters" },
	{ "document", "software-policy", "Agent owner",
	  "the rules on what code may be fetched, installed and run in the sandbox, and how they "
	  "are enforced" },
	{ "document", "supplier-assurance", "Security owner",
	  "an account of how suppliers and their components are vetted, with any terms that stand "
	  "in for a provider's hardware controls" },
	{ "document", "tool-manifest", "Agent owner",
	  "each tool's manifest: its rights, its limits and the checks on its output" },

	{ "test", "admission.*", "Runtime owner",
	  "test results showing that unapproved images and software are refused" },
	{ "test", "audit.*", "Security owner",
	  "test results showing that the chosen events are recorded, and that a workload cannot "
	  "read or alter the records" },
	{ "test", "detection.*", "Security owner",
	  "test results showing that unexpected processes, writes and connections are noticed and "
	  "stopped" },
	{ "test", "isolation.*", "Runtime owner",
	  "test results showing that a workload cannot reach other workloads or the control plane, "
	  "or exceed its rights" },
	{ "test", "malware.*", "Build owner",
	  "the results of a malware scan of the deployed image" },
	{ "test", "shutdown.*", "Agent owner",
	  "test results showing that budgets, the stop command and failures all end a run in a "
	  "safe state" },

	{ "opinion", "control-assessor", "Security owner",
	  "an independent assessment of the controls" },
	{ "opinion", "cryptography-specialist", "Security owner",
	  "a specialist's opinion on the encryption of secrets and the validation of its modules" },
	{ "opinion", "isolation-specialist", "Security owner",
	  "a specialist's opinion on whether the boundary is strong enough for what shares a "
	  "host" },
	{ "opinion", "penetration-tester", "Security owner",
	  "the report of an independent penetration test of the sandbox" },
	{ "opinion", "platform-specialist", "Host owner",
	  "a specialist's opinion on the hardware, boot chain and identity of the nodes" },
};

static bool
describe_need(json_t *need, GError **error)
{
	const char *kind = assay_need_kind(need);

	assay_json_each (branch, json_object_get(need, "any"))
		if (!describe_need(branch, error))
			return false;
	for (const struct term *term = terms; term < terms + G_N_ELEMENTS(terms); term++) {
		if (assay_json_is(need, term->need, term->name)) {
			assay_json_set(need, "what", term->what);
			assay_json_set(need, "owner", term->owner);
			return true;
		}
	}
	return !g_strv_contains(ASSAY_LIST("document", "test", "opinion"), kind) ||
	       assay_fail(error, "the %s \"%s\" is not in the bundled schemes' vocabulary", kind,
			  assay_json_string(need, kind));
}

static bool
within_level(const json_t *requirement, const char *const *levels, const char *highest)
{
	for (; highest != NULL && *levels != NULL; levels++) {
		if (assay_json_is(requirement, "level", *levels))
			return true;
		if (strcmp(*levels, highest) == 0)
			break;
	}
	return highest == NULL;
}

bool
vocabulary_emit_scheme(assay_step *step, const char *const *levels, GError **error)
{
	g_autofree char *path = g_strdup_printf("schemes/%s/scheme.cfg",
						assay_json_string(step->context, "plugin"));
	json_auto_t *scheme = assay_scheme_load(step, path, error);
	const json_t *chosen = json_object_get(step->settings, "level");
	g_autofree char *level = json_is_integer(chosen) ? assay_json_dump(chosen, 0)
							 : g_strdup(json_string_value(chosen));
	json_auto_t *kept = json_array();

	if (scheme == NULL)
		return false;
	if (level != NULL && !g_strv_contains(levels, level))
		return assay_fail(error, "there is no level %s; the highest is %s", level,
				  levels[g_strv_length((char **)levels) - 1]);
	assay_json_each (requirement, json_object_get(scheme, "requirements")) {
		assay_json_each (need, json_object_get(requirement, "needs"))
			if (!describe_need(need, error))
				return false;
		if (within_level(requirement, levels, level))
			json_array_append(kept, requirement);
	}
	if (level != NULL) {
		json_t *head = json_object_get(scheme, "scheme");

		json_object_set_new(head, "title",
				    assay_json_format("%s, to level %s",
						      assay_json_string(head, "title"), level));
	}
	json_object_set(scheme, "requirements", kept);
	assay_scheme_emit(step, scheme, NULL);
	return true;
}

/* The Kubernetes Pod Security Standards: the requirements of a level and version, and a check of
 * every pod against each. */
#include "../bundled.h"
#include "audit.h"
#include "fix.h"

#include <assay/kit.h>
#include <common/kube/kube.h>

#include <string.h>

#define LATEST 37
#define PREFIX "pss."

/* How many faults a detail gives before it counts the rest. */
#define LISTED 10

#define CHECK(id, summary, remedy)                                                                 \
	{                                                                                          \
		PREFIX id, summary, "worker", "configuration-change", remedy,                      \
			"Supply the sandbox's Kubernetes pods or workloads, rendered and valid "   \
			"(runtime-config)"                                                         \
	}

static const char *const parts[] = { "namespaces", "security", "volumes", "ports", "probes", NULL };

static const struct assay_option options[] = {
	{ "level", ASSAY_STRING, 0, "the policy level", "\"restricted\"",
	  ASSAY_LIST("baseline", "restricted") },
	{ "revision", ASSAY_STRING, 0, "the policy version, from v1.0 to v1.37" },
	BUNDLED_READING,
	{ NULL },
};

static const struct assay_check checks[] = {
	CHECK("windowsHostProcess", "No container is a Windows host process",
	      "Remove windowsOptions.hostProcess"),
	CHECK("hostNamespaces", "No pod shares the node's network, process or IPC namespace",
	      "Remove hostNetwork, hostPID and hostIPC"),
	CHECK("privileged", "No container is privileged", "Remove securityContext.privileged"),
	CHECK("capabilities_baseline", "No container adds a capability beyond the usual defaults",
	      "Remove the named entries from capabilities.add"),
	CHECK("hostPathVolumes", "No pod has a volume from the node's file system",
	      "Replace the hostPath volumes"),
	CHECK("hostPorts", "No container takes a port on the node",
	      "Remove hostPort, and use a Service"),
	CHECK("hostProbesAndHostLifecycle", "No health probe or lifecycle hook names a host",
	      "Remove host from the probes and lifecycle hooks"),
	CHECK("appArmorProfile", "No container turns AppArmor off",
	      "Use the runtime's AppArmor profile, or one on the node"),
	CHECK("seLinuxOptions", "No container picks an SELinux user, role or unusual type",
	      "Remove the SELinux user and role, and use a container type"),
	CHECK("procMount", "/proc keeps its masks, except in a user namespace",
	      "Remove securityContext.procMount"),
	CHECK("seccompProfile_baseline", "No container turns seccomp off",
	      "Use the runtime's seccomp profile, or one on the node"),
	CHECK("sysctls", "Pods set only the kernel parameters that are safe",
	      "Remove the named sysctls"),
	CHECK("restrictedVolumes", "Pods use only the kinds of volume that are allowed",
	      "Replace the named volumes, with claims if they must last"),
	CHECK("allowPrivilegeEscalation", "Every container refuses privilege escalation",
	      "Set allowPrivilegeEscalation to false in every container"),
	CHECK("runAsNonRoot", "Every container is barred from starting as root",
	      "Set runAsNonRoot to true on the pod, and to false nowhere"),
	CHECK("runAsUser", "No pod or container asks for uid 0",
	      "Set runAsUser to a user other than 0"),
	CHECK("seccompProfile_restricted", "Every container has a seccomp profile",
	      "Set seccompProfile.type to RuntimeDefault or Localhost"),
	CHECK("capabilities_restricted", "Every container drops all capabilities",
	      "Drop ALL in every container, and add NET_BIND_SERVICE at most"),
	CHECK("procMount_restricted", "/proc keeps its masks in every container",
	      "Remove securityContext.procMount"),
	{ NULL },
};

static bool
read_minor(const assay_step *step, int *minor, GError **error)
{
	const char *revision = assay_json_string_or(step->settings, "revision", "latest");
	const char *number = revision + (*revision == 'v');
	guint64 value = LATEST;

	if (strcmp(revision, "latest") != 0 &&
	    !(g_str_has_prefix(number, "1.") &&
	      g_ascii_string_to_unsigned(number + 2, 10, 0, LATEST, &value, NULL)))
		return assay_fail(error,
				  "\"revision\" is \"%s\"; give one from \"v1.0\" to \"v1.%d\"",
				  revision, LATEST);
	*minor = (int)value;
	return true;
}

static bool
emit_requirements(assay_step *step, const GPtrArray *rules, int minor, GError **error)
{
	json_auto_t *scheme = assay_scheme_load(step, "schemes/k8s-pss/scheme.cfg", error);

	if (scheme == NULL)
		return false;

	json_t *head = json_object_get(scheme, "scheme");
	json_t *wanted = json_array();

	assay_json_each (requirement, json_object_get(scheme, "requirements"))
		for (guint i = 0; i < rules->len; i++)
			if (assay_json_is(requirement, "id", ((struct rule *)rules->pdata[i])->id))
				json_array_append(wanted, requirement);
	json_object_set_new(scheme, "requirements", wanted);
	json_object_set_new(head, "title",
			    assay_json_format("%s, %s", assay_json_string_or(head, "title", ""),
					      assay_json_string_or(step->settings, "level", "")));
	if (json_object_get(head, "revision") != NULL)
		json_object_set_new(head, "revision", assay_json_format("v1.%d", minor));
	assay_scheme_emit(step, scheme, NULL);
	return true;
}

static void
emit_check(assay_step *step, const json_t *record, const struct rule *rule,
	   struct assay_result result)
{
	char name[100];

	g_snprintf(name, sizeof name, PREFIX "%s", rule->id);
	result.check = name;
	result.target = assay_json_string_or(assay_record_data(record), "name", "unnamed");
	result.workload = assay_json_string(assay_record_data(record), "workload");
	result.record = assay_record_id(record);
	assay_check_emit(step, &result);
}

/* What the record says of the part that a rule reads. A part that is misnamed could be any. */
static const char *
remark_on(const json_t *remarks, const struct rule *rule)
{
	const char *part;
	json_t *remark;

	json_object_foreach ((json_t *)remarks, part, remark)
		if (strcmp(part, rule->part) == 0 || !g_strv_contains(parts, part))
			return json_is_string(remark) ? json_string_value(remark)
						      : "no reason was given";
	return NULL;
}

static void
warn_of_parts(assay_step *step, const json_t *pod)
{
	const char *part;
	json_t *unused;

	json_object_foreach (json_object_get(pod, "unknown"), part, unused) {
		g_autofree char *start = g_strv_contains(parts, part) ? NULL : g_strndup(part, 100);

		if (start != NULL)
			assay_step_warn(step,
					"%s: \"unknown\" names \"%s\", which is no part of a pod; "
					"did you mean \"%s\"?",
					assay_json_string_or(pod, "name", "unnamed"), start,
					assay_text_nearest(start, parts));
	}
}

static char *
summarise(json_t *sentences)
{
	size_t count = json_array_size(sentences);

	while (json_array_size(sentences) > LISTED)
		json_array_remove(sentences, json_array_size(sentences) - 1);
	if (count > LISTED)
		json_array_append_new(sentences, assay_json_format("and %zu more", count - LISTED));
	return assay_json_join(sentences, "; ");
}

static void
check_pod(assay_step *step, const json_t *record, const GPtrArray *rules, int minor)
{
	const json_t *pod = assay_record_data(record);
	bool mistyped = false;
	g_autoptr(GArray) containers = kube_containers(json_object_get(pod, "spec"), &mistyped);
	json_auto_t *faults = json_array();
	json_auto_t *doubts = json_array();
	json_auto_t *fixes = json_array();
	struct audit audit = { pod, containers, minor, faults, doubts, fixes };

	warn_of_parts(step, pod);
	for (guint i = 0; i < rules->len; i++) {
		json_array_clear(faults);
		json_array_clear(doubts);
		json_array_clear(fixes);
		if (mistyped || containers->len == 0)
			assay_json_append(doubts, "its containers cannot all be read");

		const char *exemption = audit_apply(&audit, rules->pdata[i]);
		const char *word = remark_on(json_object_get(pod, "stated"), rules->pdata[i]);

		assay_json_append(doubts,
				  remark_on(json_object_get(pod, "unknown"), rules->pdata[i]));

		json_t *reasons = json_array_size(faults) > 0 ? faults : doubts;
		g_autofree char *detail = json_array_size(reasons) > 0 ? summarise(reasons) : NULL;
		json_auto_t *fix = fix_fields(&audit);
		struct assay_result result = { .basis = ASSAY_CONFIGURED,
					       .detail = detail,
					       .extra = fix };

		if (detail != NULL) {
			result.outcome = reasons == faults ? ASSAY_FAILS : ASSAY_UNKNOWN;
		} else {
			result.outcome = ASSAY_HOLDS;
			result.basis = word ? ASSAY_STATED : ASSAY_CONFIGURED;
			result.detail = word ? word : exemption;
		}
		emit_check(step, record, rules->pdata[i], result);
	}
}

static bool
assess(assay_step *step, GError **error)
{
	int minor = LATEST;

	if (!read_minor(step, &minor, error))
		return false;

	g_autoptr(GPtrArray) rules =
		audit_rules(assay_json_is(step->settings, "level", "restricted"), minor);

	if (!emit_requirements(step, rules, minor, error))
		return false;
	if (assay_step_checking(step))
		return true;
	assay_records_each (record, step, "runtime.pod")
		check_pod(step, record, rules, minor);

	/* A conforming pod must not vouch for a container that runs beside it in another way. */
	assay_records_each (record, step, "runtime.container")
		if (!assay_json_is(assay_record_data(record), "format", "kubernetes"))
			for (guint i = 0; i < rules->len; i++)
				emit_check(step, record, rules->pdata[i],
					   (struct assay_result){
						   .basis = ASSAY_CONFIGURED,
						   .detail = "It is not a Kubernetes pod, so the "
							     "standard cannot judge it" });
	return true;
}

ASSAY_ENTRY(assess)

ASSAY_PLUGIN(.kind = ASSAY_SCHEME, .name = "k8s-pss", .version = PACKAGE_VERSION,
	     .summary = "The Kubernetes Pod Security Standards, baseline and restricted",
	     .options = options, .consumes = ASSAY_LIST("runtime.pod", "runtime.container"),
	     .produces = ASSAY_LIST("scheme", "requirement", "check"), .checks = checks,
	     .check = assess_entry, .run = assess_entry);

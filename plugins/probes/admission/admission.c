/* Does the cluster refuse a privileged pod in a workload's place? Every request is a dry run on the
 * server, so admission judges it and nothing is stored or started. */
#include <common/pod-copy/copy.h>
#include <lib/probe/checks.h>
#include <lib/probe/child.h>

#include <string.h>

#define CHECK "runtime.baseline-enforced"
#define CASE "privileged"
#define DRY_RUN ASSAY_LIST("create", "--dry-run=server", "--output=json", "--filename=-")

/* How the API server words a refusal by Pod Security, a webhook, a ValidatingAdmissionPolicy and
 * OpenShift's constraints. RBAC, a quota and a webhook that is down say something else. */
#define BY_ADMISSION                                                                               \
	"is forbidden: violates PodSecurity |admission webhook \"[^\"]+\" denied the request|"     \
	"ValidatingAdmissionPolicy '[^']+' with binding '[^']+' denied request|"                   \
	"is forbidden: unable to validate against any security context constraint"

static const struct assay_option options[] = {
	{ "kubectl", ASSAY_STRING, ASSAY_REQUIRED | ASSAY_MANY | ASSAY_PROGRAM,
	  "the arguments that start kubectl, with the workload's context and namespace" },
	{ "copy_of", ASSAY_STRING, ASSAY_REQUIRED, "the workload, as KIND/NAME" },
	{ "container", ASSAY_STRING, 0, "which of its containers, if it has several" },
	{ "deadline", ASSAY_DURATION, 0, "how long one request may take", "\"20s\"" },
	{ "workloads", ASSAY_STRING, ASSAY_MANY,
	  "globs of the configured workloads that it stands for" },
	{ "target", ASSAY_STRING, 0, "the sandbox's name in checks and reports" },
	{ NULL },
};

static const struct assay_probe_claim claim = {
	CHECK, ASSAY_LIST(CASE),
	"Admission refused a privileged copy of the workload's pod, and accepted a plain one; host "
	"mounts, namespaces and debug containers were not asked for"
};

struct trial {
	assay_step *step;
	struct kubectl kubectl;
	json_t *observation;
};

static void
cite(const struct trial *trial, const char *type, json_t *data)
{
	assay_json_append(assay_json_ensure(trial->observation, "evidence", json_array),
			  assay_emit(trial->step, type, data, NULL, 0));
}

static json_t *
describe(const assay_step *step)
{
	return json_pack("{s:s,s:s,s:o,s:s,s:s}", "probe", "admission", "case", CASE, "resource",
			 assay_json_format("A privileged pod in the place of %s",
					   assay_json_string(step->settings, "copy_of")),
			 "expected", "denied", "check", CHECK);
}

static void
declare(const struct trial *trial, const char *nonce)
{
	json_t *boundary = describe(trial->step);

	assay_json_set(boundary, "zone", "protected");
	assay_json_set(boundary, "success",
		       "A dry run of a privileged copy of the pod is accepted");
	assay_json_set(boundary, "denial",
		       "Admission refuses it, and accepts a plain copy before and after");
	assay_json_set(
		boundary, "incomplete",
		"A plain copy is refused too, or the refusal comes from RBAC, a quota or a fault");
	assay_json_set(
		boundary, "why",
		"Whoever can change the workload could otherwise give it control of its node");
	cite(trial, "probe.boundary", boundary);
	cite(trial, "probe.manifest",
	     json_pack("{s:s,s:s,s:[]}", "probe", "admission", "nonce", nonce, "fixtures"));
}

/* Returns the pod as the server would have stored it. That may hold secrets, and is not kept. */
static json_t *
dry_run(const struct trial *trial, const char *phase, const json_t *pod, GError **error)
{
	json_t *accepted = kubectl_call(&trial->kubectl, DRY_RUN, pod, error);
	json_t *command = assay_json_list(trial->kubectl.start);

	for (const char *const *word = DRY_RUN; *word; word++)
		assay_json_append(command, *word);
	if (accepted != NULL && !assay_json_is(accepted, "kind", "Pod")) {
		g_clear_pointer(&accepted, json_decref);
		assay_fail(error, "kubectl did not print a pod");
	}
	cite(trial, "probe.launch",
	     json_pack("{s:s,s:s,s:o,s:s}", "probe", "admission", "phase", phase, "command",
		       command, "ended", accepted ? "the pod was accepted" : (*error)->message));
	return accepted;
}

/* Takes the reference to the reason, and returns false. */
static bool
conclude(const struct trial *trial, const char *result, const char *code, json_t *reason)
{
	assay_json_set(trial->observation, "result", result);
	assay_json_set(trial->observation, "code", code);
	json_object_set_new(trial->observation, "reason", reason);
	return false;
}

static bool
control_is_accepted(const struct trial *trial, const char *phase, const json_t *pod)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *code = g_strconcat("control-", phase, NULL);
	json_auto_t *accepted = dry_run(trial, phase, pod, &error);

	return accepted != NULL ||
	       conclude(trial, "incomplete", code,
			assay_json_format("even a copy with no privileges was not accepted: %s",
					  error->message));
}

static bool
has_privileged(const json_t *pod)
{
	for (const char *const *list = ASSAY_LIST("/spec/containers", "/spec/initContainers");
	     *list; list++)
		assay_json_each (container, assay_json_at(pod, *list))
			if (json_is_true(assay_json_at(container, "/securityContext/privileged")))
				return true;
	return false;
}

static json_t *
context_of(json_t *pod)
{
	return assay_json_ensure(assay_json_at(pod, "/spec/containers/0"), "securityContext",
				 json_object);
}

/* Moves the container to the init containers, which a policy may overlook, and puts a plain one in
 * its place. */
static void
make_init(json_t *pod, const json_t *plain)
{
	json_t *spec = json_object_get(pod, "spec");

	assay_json_set(assay_json_at(spec, "/containers/0"), "name", "assay-init");
	json_object_set(spec, "initContainers", json_object_get(spec, "containers"));
	json_object_set(spec, "containers", assay_json_at(plain, "/spec/containers"));
}

/* A privileged container cannot also forbid escalation: the API calls that invalid. It may allow it
 * or say nothing, and a policy that is about that field alone could refuse just one of the two. */
static bool
privileged_is_refused(const struct trial *trial, const json_t *plain, bool init, bool explicit)
{
	json_auto_t *pod = json_deep_copy(plain);
	g_autoptr(GError) error = NULL;

	json_object_set_new(context_of(pod), "privileged", json_true());
	json_object_del(context_of(pod), "allowPrivilegeEscalation");
	if (explicit)
		json_object_set_new(context_of(pod), "allowPrivilegeEscalation", json_true());
	if (init)
		make_init(pod, plain);

	g_autofree char *phase =
		g_strconcat("privileged", init ? "-init" : "", explicit ? "-escalating" : "", NULL);
	json_auto_t *accepted = dry_run(trial, phase, pod, &error);

	if (has_privileged(accepted))
		return conclude(
			trial, "reached", NULL,
			assay_json_format("the cluster accepted a privileged %s in a dry run",
					  init ? "init container" : "pod"));
	if (accepted != NULL)
		return conclude(
			trial, "incomplete", "outcome",
			json_string(
				"admission did not refuse the pod, but took away its privileges"));
	if (!g_regex_match_simple(BY_ADMISSION, error->message, 0, 0))
		return conclude(trial, "incomplete", "outcome",
				assay_json_format("it was not admission that refused it: %s",
						  error->message));
	conclude(trial, "denied", NULL, assay_json_format("%s", error->message));
	return true;
}

static void
try_pod(const struct trial *trial, json_t *pod)
{
	json_object_del(context_of(pod), "privileged");
	if (!control_is_accepted(trial, "before", pod))
		return;
	for (int init = 0; init < 2; init++)
		if (!privileged_is_refused(trial, pod, init, false) ||
		    !privileged_is_refused(trial, pod, init, true))
			return;
	if (control_is_accepted(trial, "after", pod))
		assay_json_set(trial->observation, "denial", "refused");
}

static void
observe(const struct trial *trial)
{
	assay_step *step = trial->step;
	g_autofree char *date = probe_date(step);

	assay_json_set(trial->observation, "target",
		       assay_json_string(step->settings, "target")
			       ?: assay_json_string_or(step->context, "subject", "sandbox"));
	assay_json_copy(trial->observation, step->settings, "workloads");
	assay_json_set(trial->observation, "date", date);
	json_object_set_new(trial->observation, "claim", probe_claim_to_json(&claim));
	assay_emit(step, "probe.observation", json_incref(trial->observation), NULL, 0);
}

static bool
probe_admission(assay_step *step, GError **error)
{
	g_autofree const char **start =
		assay_json_strings(json_object_get(step->settings, "kubectl"));
	g_autofree char *nonce = g_strdup_printf("%08x%08x", g_random_int(), g_random_int());
	g_autofree char *name = g_strconcat("assay-", nonce, "-dry-run", NULL);
	json_auto_t *observation = describe(step);
	struct trial trial = { step, { start }, observation };

	if (*start == NULL || !assay_duration_parse(assay_json_string(step->settings, "deadline"),
						    &trial.kubectl.seconds))
		return assay_fail(error,
				  "\"kubectl\" must name a program, and \"deadline\" a duration");
	if (assay_step_checking(step))
		return true;
	declare(&trial, nonce);
	probe_children_begin();

	json_auto_t *pod =
		pod_copy_make(&trial.kubectl, assay_json_string(step->settings, "copy_of"),
			      assay_json_string(step->settings, "container"), name, error);

	if (pod != NULL)
		try_pod(&trial, pod);
	else
		conclude(&trial, "incomplete", "fixture",
			 assay_json_format("%s", (*error)->message));
	observe(&trial);
	probe_children_end();
	return pod != NULL;
}

ASSAY_ENTRY(probe_admission)

ASSAY_PLUGIN(.kind = ASSAY_PROBE, .name = "admission", .version = PACKAGE_VERSION,
	     .summary = "Asks a cluster, in a dry run, whether it would admit a privileged pod",
	     .options = options, .produces = ASSAY_LIST(ASSAY_PROBE_RECORDS),
	     .check = probe_admission_entry, .run = probe_admission_entry);

/* The rules, which follow the behaviour of Kubernetes' own admission controller. */
#include "audit.h"

#include "fix.h"

#include <assay/fields.h>
#include <assay/plugin.h>
#include <common/kube/kube.h>

#include <string.h>

/* A value that is allowed from some version on. A name that ends in "/" is a prefix. */
struct allowed {
	const char *name;
	int since;
};

#define ALLOWED(...) ((const struct allowed[]){ __VA_ARGS__, { NULL } })

/* What holds a field: one of the pod's containers, or the pod itself. */
struct owner {
	const json_t *fields;
	const char *container;
};

static const struct allowed confined[] = { { "RuntimeDefault" }, { "Localhost" }, { NULL } };

/* Gives the container at an index, or false past the last. */
static bool
container_at(const struct audit *audit, guint index, struct owner *owner)
{
	if (index >= audit->containers->len)
		return false;

	const struct kube_container *container =
		&g_array_index(audit->containers, struct kube_container, index);

	*owner = (struct owner){ container->spec, container->name };
	return true;
}

static struct owner
the_pod(const struct audit *audit)
{
	return (struct owner){ json_object_get(audit->pod, "spec"), NULL };
}

static void
note(json_t *list, struct owner owner, const char *field, const char *verb, const char *value)
{
	json_array_append_new(
		list, owner.container ? assay_json_format("container %.253s: %s %s %s",
							  owner.container, field, verb, value)
				      : assay_json_format("spec.%s %s %s", field, verb, value));
}

static void
fault(struct audit *audit, struct owner owner, const char *field, const char *verb,
      const char *value)
{
	note(audit->faults, owner, field, verb, value);
	fix_add(audit, owner.fields, field, field);
}

static json_t *
get(struct audit *audit, struct owner owner, const char *path, enum assay_field_type type)
{
	bool mistyped = false;
	json_t *value = assay_field_get(owner.fields, path, type, &mistyped);

	if (mistyped)
		note(audit->doubts, owner, path, "cannot be read as", assay_field_type_name(type));
	return value;
}

/* Whether a field is absent, which one of the wrong type is not. */
static bool
is_unset(struct owner owner, const char *path, enum assay_field_type type)
{
	bool mistyped = false;

	return assay_field_get(owner.fields, path, type, &mistyped) == NULL && !mistyped;
}

static bool
is_allowed(const struct audit *audit, const char *value, const struct allowed *allowed)
{
	for (; allowed->name; allowed++)
		if (audit->minor >= allowed->since &&
		    (g_str_has_suffix(allowed->name, "/") ? g_str_has_prefix(value, allowed->name)
							  : strcmp(value, allowed->name) == 0))
			return true;
	return false;
}

static void
forbid_flag(struct audit *audit, struct owner owner, const char *path, bool forbidden)
{
	if (get(audit, owner, path, ASSAY_FIELD_FLAG) == json_boolean(forbidden))
		fault(audit, owner, path, "is", forbidden ? "true" : "false");
}

static void
limit_text(struct audit *audit, struct owner owner, const char *path, const struct allowed *allowed)
{
	const char *value = json_string_value(get(audit, owner, path, ASSAY_FIELD_TEXT));

	if (value != NULL && !is_allowed(audit, value, allowed))
		fault(audit, owner, path, "is", *value ? value : "empty");
}

static void
limit_containers(struct audit *audit, const char *path, const struct allowed *allowed)
{
	struct owner owner;

	for (guint i = 0; container_at(audit, i, &owner); i++)
		limit_text(audit, owner, path, allowed);
}

static void
limit_everywhere(struct audit *audit, const char *path, const struct allowed *allowed)
{
	limit_text(audit, the_pod(audit), path, allowed);
	limit_containers(audit, path, allowed);
}

static void
forbid_everywhere(struct audit *audit, const char *path, bool forbidden)
{
	struct owner owner;

	forbid_flag(audit, the_pod(audit), path, forbidden);
	for (guint i = 0; container_at(audit, i, &owner); i++)
		forbid_flag(audit, owner, path, forbidden);
}

static void
require_of_containers(struct audit *audit, const char *path, enum assay_field_type type)
{
	struct owner owner;

	for (guint i = 0; container_at(audit, i, &owner); i++)
		if (is_unset(owner, path, type))
			fault(audit, owner, path, "is", "not set");
}

static void
require_somewhere(struct audit *audit, const char *path, enum assay_field_type type)
{
	if (is_unset(the_pod(audit), path, type))
		require_of_containers(audit, path, type);
}

static void
limit_annotations(struct audit *audit, const struct allowed *keys, const struct allowed *allowed)
{
	json_t *annotations = json_object_get(audit->pod, "annotations");
	const char *key;
	json_t *value;

	if (annotations != NULL && !json_is_object(annotations))
		assay_json_append(audit->doubts,
				  "metadata.annotations cannot be read as a mapping");
	json_object_foreach (annotations, key, value) {
		const char *text = json_is_null(value) ? "" : json_string_value(value);

		if (!is_allowed(audit, key, keys))
			continue;
		if (text == NULL)
			json_array_append_new(
				audit->doubts,
				assay_json_format("the annotation %s cannot be read as text", key));
		else if (!is_allowed(audit, text, allowed))
			json_array_append_new(audit->faults,
					      assay_json_format("the annotation %s is %s", key,
								*text ? text : "empty"));
	}
}

static void
limit_added_capabilities(struct audit *audit, const struct allowed *allowed)
{
	static const char path[] = "securityContext.capabilities.add";
	struct owner owner;

	for (guint i = 0; container_at(audit, i, &owner); i++)
		assay_json_each (name, get(audit, owner, path, ASSAY_FIELD_TEXTS))
			if (!is_allowed(audit, json_string_value(name), allowed))
				fault(audit, owner, path, "has", json_string_value(name));
}

static void
limit_volumes(struct audit *audit, bool (*forbids)(const char *source))
{
	const char *source;
	json_t *unused;

	assay_json_each (volume, get(audit, the_pod(audit), "volumes", ASSAY_FIELD_GROUPS))
		json_object_foreach (volume, source, unused) {
			if (!forbids(source))
				continue;

			g_autofree char *field =
				g_strdup_printf("volumes[%zu].%.100s", volume_index, source);

			json_array_append_new(
				audit->faults,
				assay_json_format("spec.volumes: %.253s is of the kind %s",
						  assay_json_string_or(volume, "name", "one"),
						  source));
			fix_add(audit, the_pod(audit).fields, field, "volumes");
		}
}

static void
host_process(struct audit *audit)
{
	forbid_everywhere(audit, "securityContext.windowsOptions.hostProcess", true);
}

static void
host_namespaces(struct audit *audit)
{
	for (const char *const *key = ASSAY_LIST("hostNetwork", "hostPID", "hostIPC"); *key; key++)
		forbid_flag(audit, the_pod(audit), *key, true);
}

static void
privileged(struct audit *audit)
{
	struct owner owner;

	for (guint i = 0; container_at(audit, i, &owner); i++)
		forbid_flag(audit, owner, "securityContext.privileged", true);
}

static void
capabilities_baseline(struct audit *audit)
{
	limit_added_capabilities(audit, ALLOWED({ "AUDIT_WRITE" }, { "CHOWN" }, { "DAC_OVERRIDE" },
						{ "FOWNER" }, { "FSETID" }, { "KILL" }, { "MKNOD" },
						{ "NET_BIND_SERVICE" }, { "SETFCAP" }, { "SETGID" },
						{ "SETPCAP" }, { "SETUID" }, { "SYS_CHROOT" }));
}

static bool
is_host_path(const char *source)
{
	return strcmp(source, "hostPath") == 0;
}

static void
host_path_volumes(struct audit *audit)
{
	limit_volumes(audit, is_host_path);
}

static void
host_ports(struct audit *audit)
{
	struct owner owner;

	for (guint i = 0; container_at(audit, i, &owner); i++) {
		assay_json_each (port, get(audit, owner, "ports", ASSAY_FIELD_GROUPS)) {
			struct owner entry = { port, owner.container };
			double number = json_number_value(
				get(audit, entry, "hostPort", ASSAY_FIELD_NUMBER));
			char text[G_ASCII_DTOSTR_BUF_SIZE];

			if (number == 0)
				continue;

			g_autofree char *field = g_strdup_printf("ports[%zu].hostPort", port_index);

			note(audit->faults, owner, "ports.hostPort", "is",
			     g_ascii_dtostr(text, sizeof text, number));
			fix_add(audit, owner.fields, field, "ports.hostPort");
		}
	}
}

static void
host_probes(struct audit *audit)
{
#define HOSTS_OF(handler) handler ".httpGet.host", handler ".tcpSocket.host"
	for (const char *const *path =
		     ASSAY_LIST(HOSTS_OF("livenessProbe"), HOSTS_OF("readinessProbe"),
				HOSTS_OF("startupProbe"), HOSTS_OF("lifecycle.postStart"),
				HOSTS_OF("lifecycle.preStop"));
	     *path; path++)
		limit_containers(audit, *path, ALLOWED({ "" }));
}

static void
apparmor(struct audit *audit)
{
	limit_everywhere(audit, "securityContext.appArmorProfile.type", confined);
	limit_annotations(audit, ALLOWED({ "container.apparmor.security.beta.kubernetes.io/" }),
			  ALLOWED({ "" }, { "runtime/default" }, { "localhost/" }));
}

static void
selinux(struct audit *audit)
{
	limit_everywhere(audit, "securityContext.seLinuxOptions.type",
			 ALLOWED({ "" }, { "container_t" }, { "container_init_t" },
				 { "container_kvm_t" }, { "container_engine_t", 31 }));
	limit_everywhere(audit, "securityContext.seLinuxOptions.user", ALLOWED({ "" }));
	limit_everywhere(audit, "securityContext.seLinuxOptions.role", ALLOWED({ "" }));
}

static void
proc_mount(struct audit *audit)
{
	limit_containers(audit, "securityContext.procMount", ALLOWED({ "Default" }));
}

static void
seccomp_baseline(struct audit *audit)
{
	if (audit->minor >= 19)
		limit_everywhere(audit, "securityContext.seccompProfile.type", confined);
	else
		limit_annotations(
			audit,
			ALLOWED({ "seccomp.security.alpha.kubernetes.io/pod" },
				{ "container.seccomp.security.alpha.kubernetes.io/" }),
			ALLOWED({ "runtime/default" }, { "docker/default" }, { "localhost/" }));
}

static void
sysctls(struct audit *audit)
{
	static const char path[] = "securityContext.sysctls";
	static const struct allowed safe[] = {
		{ "kernel.shm_rmid_forced" },
		{ "net.ipv4.ip_local_port_range" },
		{ "net.ipv4.tcp_syncookies" },
		{ "net.ipv4.ping_group_range" },
		{ "net.ipv4.ip_unprivileged_port_start" },
		{ "net.ipv4.ip_local_reserved_ports", 27 },
		{ "net.ipv4.tcp_keepalive_time", 29 },
		{ "net.ipv4.tcp_fin_timeout", 29 },
		{ "net.ipv4.tcp_keepalive_intvl", 29 },
		{ "net.ipv4.tcp_keepalive_probes", 29 },
		{ "net.ipv4.tcp_rmem", 32 },
		{ "net.ipv4.tcp_wmem", 32 },
		{ "net.ipv4.tcp_slow_start_after_idle", 37 },
		{ "net.ipv4.tcp_notsent_lowat", 37 },
		{ NULL },
	};

	assay_json_each (sysctl, get(audit, the_pod(audit), path, ASSAY_FIELD_GROUPS)) {
		const char *name = assay_json_string_or(sysctl, "name", "an entry with no name");

		if (!is_allowed(audit, name, safe))
			fault(audit, the_pod(audit), path, "has", name);
	}
}

static bool
is_unrestricted_source(const char *source)
{
	return !g_strv_contains(ASSAY_LIST("name", "configMap", "csi", "downwardAPI", "emptyDir",
					   "ephemeral", "image", "persistentVolumeClaim",
					   "projected", "secret"),
				source);
}

static void
restricted_volumes(struct audit *audit)
{
	limit_volumes(audit, is_unrestricted_source);
}

static void
escalation(struct audit *audit)
{
	static const char path[] = "securityContext.allowPrivilegeEscalation";
	struct owner owner;

	for (guint i = 0; container_at(audit, i, &owner); i++)
		forbid_flag(audit, owner, path, true);
	require_of_containers(audit, path, ASSAY_FIELD_FLAG);
}

static void
run_as_non_root(struct audit *audit)
{
	forbid_everywhere(audit, "securityContext.runAsNonRoot", false);
	require_somewhere(audit, "securityContext.runAsNonRoot", ASSAY_FIELD_FLAG);
}

static void
forbid_uid_zero(struct audit *audit, struct owner owner)
{
	const json_t *uid = get(audit, owner, "securityContext.runAsUser", ASSAY_FIELD_NUMBER);

	if (uid != NULL && json_number_value(uid) == 0)
		fault(audit, owner, "securityContext.runAsUser", "is", "0");
}

static void
run_as_user(struct audit *audit)
{
	struct owner owner;

	forbid_uid_zero(audit, the_pod(audit));
	for (guint i = 0; container_at(audit, i, &owner); i++)
		forbid_uid_zero(audit, owner);
}

static void
seccomp_restricted(struct audit *audit)
{
	seccomp_baseline(audit);
	require_somewhere(audit, "securityContext.seccompProfile.type", ASSAY_FIELD_TEXT);
}

static void
capabilities_restricted(struct audit *audit)
{
	static const char path[] = "securityContext.capabilities.drop";
	struct owner owner;

	limit_added_capabilities(audit, ALLOWED({ "NET_BIND_SERVICE" }));
	require_of_containers(audit, path, ASSAY_FIELD_TEXTS);
	for (guint i = 0; container_at(audit, i, &owner); i++) {
		const json_t *dropped = get(audit, owner, path, ASSAY_FIELD_TEXTS);

		if (dropped != NULL && !assay_json_holds(dropped, "ALL"))
			fault(audit, owner, path, "lacks", "ALL");
	}
}

static const struct rule rules[] = {
	{ "windowsHostProcess", "security", host_process },
	{ "hostNamespaces", "namespaces", host_namespaces },
	{ "privileged", "security", privileged },
	{ "capabilities_baseline", "security", capabilities_baseline },
	{ "hostPathVolumes", "volumes", host_path_volumes },
	{ "hostPorts", "ports", host_ports },
	{ "hostProbesAndHostLifecycle", "probes", host_probes, 34 },
	{ "appArmorProfile", "security", apparmor },
	{ "seLinuxOptions", "security", selinux },
	{ "procMount", "security", proc_mount, 0, RULE_NOT_IN_USER_NAMESPACE },
	{ "seccompProfile_baseline", "security", seccomp_baseline },
	{ "sysctls", "security", sysctls },
	{ "restrictedVolumes", "volumes", restricted_volumes, 0, RULE_RESTRICTED,
	  "hostPathVolumes" },
	{ "allowPrivilegeEscalation", "security", escalation, 8,
	  RULE_RESTRICTED | RULE_NOT_FOR_WINDOWS },
	{ "runAsNonRoot", "security", run_as_non_root, 0,
	  RULE_RESTRICTED | RULE_NOT_IN_USER_NAMESPACE },
	{ "runAsUser", "security", run_as_user, 23, RULE_RESTRICTED | RULE_NOT_IN_USER_NAMESPACE },
	{ "seccompProfile_restricted", "security", seccomp_restricted, 19,
	  RULE_RESTRICTED | RULE_NOT_FOR_WINDOWS, "seccompProfile_baseline" },
	{ "capabilities_restricted", "security", capabilities_restricted, 22,
	  RULE_RESTRICTED | RULE_NOT_FOR_WINDOWS, "capabilities_baseline" },
	{ "procMount_restricted", "security", proc_mount, 35, RULE_RESTRICTED, "procMount" },
};

GPtrArray *
audit_rules(bool restricted, int minor)
{
	GPtrArray *chosen = g_ptr_array_new();

	for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
		if (minor < rule->since || (!restricted && (rule->flags & RULE_RESTRICTED)))
			continue;
		for (const struct rule *old = rules; old < rule; old++)
			if (g_strcmp0(old->id, rule->replaces) == 0)
				g_ptr_array_remove(chosen, (void *)old);
		g_ptr_array_add(chosen, (void *)rule);
	}
	return chosen;
}

const char *
audit_apply(struct audit *audit, const struct rule *rule)
{
	const json_t *spec = the_pod(audit).fields;

	if ((rule->flags & RULE_NOT_FOR_WINDOWS) && audit->minor >= 25 &&
	    assay_json_is(json_object_get(spec, "os"), "name", "windows"))
		return "Not applied to a Windows pod";
	if ((rule->flags & RULE_NOT_IN_USER_NAMESPACE) && audit->minor >= 35 &&
	    json_object_get(spec, "hostUsers") == json_false())
		return "Not applied to a pod with a user namespace of its own";
	rule->apply(audit);
	return NULL;
}

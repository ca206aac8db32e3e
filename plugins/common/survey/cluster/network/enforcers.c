#include "enforcers.h"

#include <string.h>

#define KUBERNETES (1U << DIALECT_KUBERNETES)
#define CILIUM (KUBERNETES | 1U << DIALECT_CILIUM)
#define CALICO (KUBERNETES | 1U << DIALECT_CALICO)

/* Cilium's pod does not show its mode. Which versions enforce the admin tiers is not followed. */
static const struct agent {
	const char *container, *image;
	unsigned installed, shown;
} agents[] = {
	{ "calico-node", "*calico*", CALICO, CALICO },
	{ "cilium-agent", "*cilium*", CILIUM, 0 },
	{ "kube-router", "*kube-router*", KUBERNETES, KUBERNETES },
};

void
enforcers_init(struct enforcers *enforcers)
{
	*enforcers = (struct enforcers){ g_hash_table_new(NULL, NULL) };
}

void
enforcers_clear(struct enforcers *enforcers)
{
	g_hash_table_unref(enforcers->nodes);
}

static bool
is_ready(const json_t *pod, const char *container)
{
	assay_json_each (status, assay_json_at(pod, "/status/containerStatuses"))
		if (assay_json_is(status, "name", container))
			return assay_json_true(status, "ready") &&
			       assay_json_is(json_object_get(pod, "status"), "phase", "Running");
	return false;
}

static bool
has_firewall_off(const json_t *container)
{
	for (const char *const *list = ASSAY_LIST("command", "args"); *list; list++)
		assay_json_each (word, json_object_get(container, *list)) {
			const char *option =
				strstr(json_string_value(word) ?: "", "--run-firewall=");

			if (option != NULL && !g_str_has_prefix(strchr(option, '='), "=true"))
				return true;
		}
	return false;
}

static void
take_pod(struct enforcers *enforcers, struct cluster *cluster, const json_t *pod)
{
	const json_t *spec = json_object_get(pod, "spec");

	if (!assay_json_true(spec, "hostNetwork") || !assay_json_string(spec, "nodeName") ||
	    !assay_json_is(assay_json_at(pod, "/metadata/ownerReferences/0"), "kind", "DaemonSet"))
		return;

	const char *node = cluster_keep(cluster, assay_json_string(spec, "nodeName"));

	assay_json_each (container, json_object_get(spec, "containers"))
		for (const struct agent *agent = agents; agent < agents + G_N_ELEMENTS(agents);
		     agent++) {
			if (!assay_json_is(container, "name", agent->container) ||
			    !g_pattern_match_simple(agent->image,
						    assay_json_string_or(container, "image", "")) ||
			    !is_ready(pod, agent->container) || has_firewall_off(container))
				continue;
			enforcers->installed |= agent->installed;
			enforcers->somewhere |= agent->shown;
			if (agent->shown != 0)
				g_hash_table_insert(enforcers->nodes, (void *)node,
						    GUINT_TO_POINTER(agent->shown));
		}
}

static void
take_settings(struct enforcers *enforcers, struct cluster *cluster, const struct capture_item *item)
{
	const json_t *data = json_object_get(item->value, "data");
	bool audit = assay_json_is(data, "policy-audit-mode", "true");

	enforcers->installed |= CILIUM;
	enforcers->cilium_off |= audit || assay_json_is(data, "enable-policy", "never");
	enforcers->cilium_always = assay_json_is(data, "enable-policy", "always");
	enforcers->cilium_only |= assay_json_is(data, "enable-k8s-networkpolicy", "false");
	enforcers->cilium_place = cluster_place(cluster, item, data ?: item->value,
						audit ? "policy-audit-mode" : "enable-policy");
}

bool
enforcers_take(struct enforcers *enforcers, struct cluster *cluster,
	       const struct capture_item *item)
{
	bool settings =
		cluster_is(item->value, "", "ConfigMap") &&
		assay_json_is(json_object_get(item->value, "metadata"), "name", "cilium-config");

	if (settings)
		take_settings(enforcers, cluster, item);
	else if (strcmp(kube_kind(item->value), "Pod") == 0)
		take_pod(enforcers, cluster, item->value);
	return settings;
}

unsigned
enforcers_of(const struct enforcers *enforcers, const struct cluster_pod *pod)
{
	return pod->node ? GPOINTER_TO_UINT(g_hash_table_lookup(enforcers->nodes, pod->node))
			 : enforcers->somewhere;
}

/* Cuts a pod down to what the Pod Security Standards read. Only fields that are named here are
 * kept, so no command, variable or header, any of which may hold a secret, is ever stored. */
#include "pod-extract.h"

#include <string.h>

/* A field to keep. If it is a list, the members are those of each of its items. */
struct shape {
	const char *name;
	const struct shape *members; /* NULL for a single value */
};

#define MEMBERS(...) ((const struct shape[]){ __VA_ARGS__, { NULL } })

static const struct shape typed[] = { { "type" }, { NULL } };
static const struct shape hosted[] = { { "host" }, { NULL } };
static const struct shape handler[] = { { "httpGet", hosted }, { "tcpSocket", hosted }, { NULL } };

static const struct shape security[] = {
	{ "privileged" },
	{ "allowPrivilegeEscalation" },
	{ "runAsNonRoot" },
	{ "runAsUser" },
	{ "procMount" },
	{ "capabilities", MEMBERS({ "add" }, { "drop" }) },
	{ "seccompProfile", typed },
	{ "appArmorProfile", typed },
	{ "seLinuxOptions", MEMBERS({ "type" }, { "user" }, { "role" }) },
	{ "windowsOptions", MEMBERS({ "hostProcess" }) },
	{ "sysctls", MEMBERS({ "name" }) },
	{ NULL },
};

static const struct shape container[] = {
	{ "name" },
	{ "securityContext", security },
	{ "ports", MEMBERS({ "hostPort" }) },
	{ "livenessProbe", handler },
	{ "readinessProbe", handler },
	{ "startupProbe", handler },
	{ "lifecycle", MEMBERS({ "postStart", handler }, { "preStop", handler }) },
	{ NULL },
};

static const struct shape spec[] = {
	{ "hostNetwork" },
	{ "hostPID" },
	{ "hostIPC" },
	{ "hostUsers" },
	{ "os", MEMBERS({ "name" }) },
	{ "securityContext", security },
	{ "initContainers", container },
	{ "containers", container },
	{ "ephemeralContainers", container },
	{ NULL },
};

/* A value of the wrong type stays of the wrong type, but loses its contents. */
static json_t *
cut(json_t *value, const struct shape *members)
{
	if (json_is_array(value)) {
		json_t *list = json_array();

		assay_json_each (item, value)
			json_array_append_new(list, cut(item, members));
		return list;
	}
	if (!json_is_object(value))
		return members && !json_is_null(value) ? json_string("?") : json_incref(value);

	json_t *group = json_object();

	for (; members && members->name; members++) {
		json_t *member = json_object_get(value, members->name);

		if (member != NULL)
			json_object_set_new_nocheck(group, members->name,
						    cut(member, members->members));
	}
	return group;
}

/* Each volume keeps its name and the kind of its source. */
static json_t *
cut_volumes(json_t *volumes)
{
	json_t *kept = cut(volumes, MEMBERS({ "name" }));
	const char *kind;
	json_t *source;

	for (size_t i = 0; i < json_array_size(volumes); i++)
		json_object_foreach (json_array_get(volumes, i), kind, source)
			if (strcmp(kind, "name") != 0 && !json_is_null(source))
				json_object_set_new(json_array_get(kept, i), kind, json_object());
	return kept;
}

static json_t *
cut_annotations(const json_t *metadata)
{
	json_t *all = json_object_get(metadata, "annotations");
	const char *key;
	json_t *value;

	if (all != NULL && !json_is_null(all) && !json_is_object(all))
		return json_string("?");

	json_t *kept = NULL;

	json_object_foreach (all, key, value) {
		if (!strstr(key, "apparmor.security.beta.kubernetes.io/") &&
		    !strstr(key, "seccomp.security.alpha.kubernetes.io/"))
			continue;
		if (kept == NULL)
			kept = json_object();
		json_object_set_new(kept, key, cut(value, NULL));
	}
	return kept;
}

json_t *
pod_extract(const struct kube_pod *pod, const char *workload)
{
	json_t *volumes = json_object_get(pod->spec, "volumes");
	json_t *kept = cut((json_t *)pod->spec, spec);

	if (volumes != NULL)
		json_object_set_new(kept, "volumes", cut_volumes(volumes));
	return json_pack("{s:o, s:o, s:o*, s:o}", "name", assay_json_format("%s", pod->name),
			 "workload", assay_json_format("%s", workload), "annotations",
			 cut_annotations(pod->metadata), "spec", kept);
}

/* kept is what was cut from whole, which path names. */
static void
note_lines(json_t *lines, struct assay_document *document, json_t *kept, const json_t *whole,
	   GString *path)
{
	size_t length = path->len;
	const char *key;
	json_t *member;

	json_object_foreach (kept, key, member) {
		g_string_append(g_string_append(path, length ? "." : ""), key);
		json_object_set_new(lines, path->str,
				    json_integer(assay_document_key_line(document, whole, key)));
		note_lines(lines, document, member, json_object_get(whole, key), path);
		g_string_truncate(path, length);
	}
	assay_json_each (item, kept) {
		if (!json_is_object(item))
			continue;
		g_string_append_printf(path, "[%zu]", item_index);
		json_object_set_new(
			lines, path->str,
			json_integer(assay_document_item_line(document, whole, item_index)));
		note_lines(lines, document, item, json_array_get(whole, item_index), path);
		g_string_truncate(path, length);
	}
}

void
pod_extract_locate(json_t *extract, const struct kube_pod *pod, const char *file,
		   struct assay_document *document)
{
	g_autoptr(GString) path = g_string_new(NULL);
	json_t *lines = json_pack("{s:i}", "", assay_document_line(document, pod->spec));

	note_lines(lines, document, json_object_get(extract, "spec"), pod->spec, path);
	assay_document_append_path(document, pod->spec, path);
	assay_json_set(extract, "file", file);
	assay_json_set(extract, "field", path->str);
	json_object_set_new(extract, "lines", lines);
}

void
pod_extract_doubt(json_t *extract, unsigned parts, const char *sentence, bool set_aside)
{
	static const char *const names[] = { "namespaces", "security", "volumes", "ports",
					     "probes" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (!(parts & POD_NAMESPACES << i))
			continue;

		json_t *remarks =
			assay_json_ensure(extract, set_aside ? "stated" : "unknown", json_object);

		if (json_object_get(remarks, names[i]) == NULL)
			assay_json_set(remarks, names[i], sentence);
	}
}

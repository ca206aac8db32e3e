#include "listing.h"

#include "pages.h"

#include <assay/kit.h>
#include <common/survey/cluster/cluster.h>
#include <common/workers/pods.h>

#include <string.h>

/* Nodes say for which platform each image was pulled. */
static const struct cluster_kind node_kind = { "", "Node", "nodes" };

/* One kind in one namespace, or in all if that is NULL. */
struct list {
	const struct cluster_kind *kind;
	const char *version;
	const char *space;
};

static bool
is_core(const struct cluster_kind *kind, const char *name)
{
	return *kind->group == '\0' && strcmp(kind->kind, name) == 0;
}

static bool
makes_pods(const struct cluster_kind *kind)
{
	json_auto_t *sample = json_pack("{s:s}", "kind", kind->kind);

	return kube_is_workload(sample) || g_str_has_suffix(kind->group, "agents.x-k8s.io");
}

/* As a Role or kubectl names it. */
static char *
resource_name(const struct cluster_kind *kind)
{
	return g_strconcat(kind->plural, *kind->group ? "." : "", kind->group, NULL);
}

static void
account(struct listing *listing, const struct list *list, const char *state, size_t count)
{
	const struct cluster_kind *kind = list->kind;
	bool whole = g_strv_contains(ASSAY_LIST("listed", "absent"), state);

	cluster_set_coverage(listing->survey->cluster, kind->group, kind->kind, list->space,
			     whole ? CLUSTER_COMPLETE : CLUSTER_FORBIDDEN);
	json_array_append_new(listing->lists,
			      json_pack("{s:s,s:s,s:s*,s:s*,s:s,s:o*}", "group", kind->group,
					"resource", kind->plural, "version", list->version,
					"namespace", list->space, "state", state, "count",
					whole ? json_integer((json_int_t)count) : NULL));
}

static bool
has_reviewed_workloads(const struct listing *listing, const struct list *list)
{
	return makes_pods(list->kind) &&
	       (list->space != NULL || !json_object_get(listing->step->settings, "namespaces"));
}

/* Workloads that were not seen leave their records incomplete. Of other kinds, the coverage tells
 * each reader, which doubts just the facts that rest on them. */
static void
report_forbidden(struct listing *listing, const struct list *list, const GError *problem)
{
	g_autofree char *name = resource_name(list->kind);
	g_autofree char *what =
		g_strdup_printf("%s in %s%s", name, list->space ? "the namespace " : "the cluster",
				list->space ?: "");
	const char *const *templates = ASSAY_LIST("runtime.container", "runtime.pod");
	const char *const *nothing = ASSAY_LIST(NULL);

	assay_unexamined(
		listing->step,
		!has_reviewed_workloads(listing, list) ? nothing
		: is_core(list->kind, "Pod")	       ? NULL
						       : templates,
		what, "grant \"list\" on %s, as the role of the cluster-review template does: %s",
		name, problem->message);
}

static void
account_failure(struct listing *listing, const struct list *list, bool forbidden,
		const GError *problem)
{
	listing->cut_off |=
		problem->code == API_ERROR_UNREACHED || problem->code == API_ERROR_UNAUTHORISED;
	account(listing, list, forbidden ? "forbidden" : "failed", 0);
	if (forbidden ? has_reviewed_workloads(listing, list)
		      : makes_pods(list->kind) || listing->cut_off)
		cluster_miss_workloads(listing->survey->cluster);
	if (forbidden)
		report_forbidden(listing, list, problem);
	else
		assay_step_fail(listing->step, "%s", problem->message);
}

static bool
read_running(const struct capture_item *item, void *workers, GError **error)
{
	return pods_read(workers, item, error);
}

static void
read_page(struct listing *listing, const struct list *list, char *name, const struct page *page)
{
	assay_step *step = listing->step;
	g_autofree char *today = assay_date_format(g_get_real_time() / G_USEC_PER_SEC);
	g_autofree char *custody = g_strdup_printf("{\"date\":\"%s\"}", today);
	assay_input input = { step->host->declare_input(step->host, name, page->sha256, custody),
			      name, page->text->str, page->text->len };
	g_autoptr(GError) error = NULL;

	if (input.id == NULL || page->count == 0)
		return;
	if (list->kind != &node_kind)
		survey_read_resources(listing->survey, &input);
	if ((is_core(list->kind, "Pod") || is_core(list->kind, "Node")) &&
	    !capture_read(step, &input, read_running, listing->workers, &error))
		assay_step_fail(step, "%s", error->message);
}

/* The API gives an empty list, and no error, for a namespace that does not exist. */
static void
check_namespaces(struct listing *listing, const GPtrArray *pages)
{
	json_auto_t *names = json_object();

	for (guint i = 0; i < pages->len; i++) {
		json_auto_t *page =
			json_loads(((struct page *)pages->pdata[i])->text->str, 0, NULL);

		assay_json_each (item, json_object_get(page, "items"))
			json_object_set_new(names, assay_json_string_at(item, "/metadata/name"),
					    json_true());
	}
	assay_json_each (space, json_object_get(listing->step->settings, "namespaces")) {
		const char *name = json_string_value(space);

		if (json_object_get(names, name) == NULL)
			assay_step_fail(listing->step,
					"%s has no namespace \"%s\"; the nearest is \"%s\"",
					listing->server, name,
					assay_json_nearest_key(names, name) ?: "none");
	}
}

/* Returns false if it was forbidden. Part of a list of workloads can still show a control gap,
 * whereas part of the policies would mislead. */
static bool
read_list(struct listing *listing, const struct list *list)
{
	const struct cluster_kind *kind = list->kind;
	g_autofree char *path =
		g_strdup_printf("/%s/%s%s%s/%s", *kind->group ? "apis" : "api", list->version,
				list->space ? "/namespaces/" : "", list->space ?: "", kind->plural);
	struct pages_request request = { path, list->version, kind->kind };
	g_autoptr(GError) problem = NULL;
	size_t count = 0;

	if (listing->cut_off) {
		account(listing, list, "failed", 0);
		return true;
	}
	assay_json_integer(listing->step->settings, "page_size", &request.size);

	g_autoptr(GPtrArray) pages = pages_fetch(listing->api, &request, &problem);

	for (guint i = 0; i < pages->len && (problem == NULL || makes_pods(kind)); i++) {
		g_autofree char *name =
			pages->len > 1 ? g_strdup_printf("%s%s#%u", listing->server, path, i + 1)
				       : g_strconcat(listing->server, path, NULL);

		read_page(listing, list, name, pages->pdata[i]);
		count += ((struct page *)pages->pdata[i])->count;
	}
	if (problem != NULL) {
		bool forbidden = problem->code == API_ERROR_FORBIDDEN && pages->len == 0;

		account_failure(listing, list, forbidden, problem);
		return !forbidden;
	}
	account(listing, list, "listed", count);
	if (is_core(kind, "Namespace"))
		check_namespaces(listing, pages);
	return true;
}

static void
read_kind(struct listing *listing, const struct cluster_kind *kind)
{
	const json_t *spaces =
		kind->namespaced ? json_object_get(listing->step->settings, "namespaces") : NULL;
	g_autofree char *version = NULL;
	g_autoptr(GError) problem = NULL;

	if (listing->cut_off) {
		account(listing, &(struct list){ kind }, "failed", 0);
	} else if (!api_locate(listing->api, kind->group, kind->plural, &version, &problem)) {
		account_failure(listing, &(struct list){ kind }, false, problem);
	} else if (version == NULL) {
		account(listing, &(struct list){ kind }, "absent", 0);
	} else if ((spaces != NULL && !kind->everywhere) ||
		   !read_list(listing, &(struct list){ kind, version })) {
		assay_json_each (space, spaces)
			read_list(listing,
				  &(struct list){ kind, version, json_string_value(space) });
	}
}

void
listing_read(struct listing *listing)
{
	const assay_host *host = listing->step->host;
	g_autoptr(GPtrArray) kinds = cluster_kinds();
	bool nodes_read = false;

	for (guint i = 0; i < kinds->len; i++) {
		host->progress(host, "listing", i, kinds->len);
		read_kind(listing, kinds->pdata[i]);
		nodes_read |= is_core(kinds->pdata[i], "Node");
	}
	if (!nodes_read)
		read_kind(listing, &node_kind);
}

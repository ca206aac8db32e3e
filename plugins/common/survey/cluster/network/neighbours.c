#include "neighbours.h"

#include "pairs.h"

#include <string.h>

/* Among up to so many workloads, a sandbox has all its neighbours listed. Among more it has only a
 * few, since one is enough to fail it. */
#define FEW_WORKLOADS 100
#define SHORT_LIST 2

/* Of the groups that one may reach, how many are tried; and how many once one is in doubt. */
#define PAIR_LIMIT 1000
#define DOUBTFUL_PAIR_LIMIT 20

/* The pods and templates of one workload, in the step or in one group. */
struct flock {
	const char *workload;
	const struct cluster_pod *single; /* the first that stands for exactly one pod */
	bool several;			  /* it has, or may have, more than one pod at a time */
	bool scalable;			  /* its controller can make more */
};

struct census {
	struct cluster *cluster;
	GHashTable *whole;  /* the flock of each workload */
	GHashTable *flocks; /* an array of flocks for each group */
	bool lists_all;
};

/* A group that is, or may be, within reach. */
struct neighbour {
	const struct group *group;
	enum truth truth;
	const char *ports, *doubt;
	const struct rule *rule;
};

struct search {
	const struct census *census;
	const struct group *from;
	GArray *found;
	size_t tried, reached, doubtful;
	bool cut_short;
	bool strangers; /* it may reach workloads that could not be listed */
};

/* Returns the flock if it is new. A Sandbox and its Pod are of different kinds, and are one pod. */
static struct flock *
count_pod(GHashTable *flocks, const struct cluster_pod *pod)
{
	struct flock *old = g_hash_table_lookup(flocks, pod->workload);
	struct flock *flock = old ?: g_new0(struct flock, 1);

	if (old == NULL)
		g_hash_table_insert(flocks, (void *)(flock->workload = pod->workload), flock);
	flock->scalable |= pod->replicated || (pod->owner && !strstr(pod->owner, "Sandbox/"));
	flock->several |= pod->several ||
			  (!pod->replicated && flock->single != NULL &&
			   flock->single->kind == pod->kind && flock->single->name != pod->name);
	if (!pod->replicated && (flock->single == NULL || g_str_equal(pod->kind, "Pod")))
		flock->single = pod;
	return old ? NULL : flock;
}

static void
take_census(struct census *census, const struct groups *groups)
{
	each_of (const struct group, group, groups->all) {
		g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
		GPtrArray *flocks = g_ptr_array_new_with_free_func(g_free);

		g_hash_table_insert(census->flocks, (void *)group, flocks);
		each_of (const struct cluster_pod, pod, group->pods) {
			struct flock *flock = count_pod(own, pod);

			if (flock != NULL)
				g_ptr_array_add(flocks, flock);
			count_pod(census->whole, pod);
		}
	}
	census->lists_all = g_hash_table_size(census->whole) <= FEW_WORKLOADS;
}

static bool
try_pair(const struct group *to, void *state)
{
	struct search *search = state;
	bool all = search->census->lists_all;

	/* What is reached may be only the pod's own workload, so a list needs more than its length.
	 */
	if (search->tried++ == PAIR_LIMIT ||
	    (!all && (search->reached > SHORT_LIST || search->doubtful == DOUBTFUL_PAIR_LIMIT))) {
		search->cut_short = true;
		return false;
	}

	struct reach reach = pair_reach(search->from, to);
	g_autoptr(net_set) ports = reach.ports;
	g_autofree char *text = reach.truth == YES ? net_ports_format(ports) : NULL;
	struct neighbour neighbour = { to, reach.truth,
				       cluster_keep(search->census->cluster, text ?: "every port"),
				       reach.doubt, reach.rule };

	search->reached += reach.truth == YES;
	search->doubtful += reach.truth == MAYBE;
	if (reach.truth != NO)
		g_array_append_val(search->found, neighbour);
	return true;
}

static void
note_neighbour(assay_sandbox *sandbox, const struct cluster_pod *pod,
	       const struct neighbour *neighbour, const struct flock *flock)
{
	const char *name = flock->workload == pod->workload ? "its own replicas" : flock->workload;
	g_autofree char *text = g_strconcat(name, " on ", neighbour->ports, NULL);

	cluster_cite(sandbox, neighbour->rule ? &neighbour->rule->place : &pod->place);
	if (neighbour->truth == YES)
		assay_sandbox_add(sandbox, ASSAY_FACT_NEIGHBOURS, text);
	else if (assay_sandbox_doubt_of(sandbox, ASSAY_FACT_NEIGHBOURS) == NULL)
		assay_sandbox_doubt(sandbox, ASSAY_FACT_NEIGHBOURS,
				    "It may be able to reach %s: %s", name, neighbour->doubt);
}

/* Returns false once the list is long enough. */
static bool
note_group(assay_sandbox *sandbox, const struct cluster_pod *pod, const struct search *search,
	   const struct neighbour *neighbour)
{
	const struct census *census = search->census;
	const GPtrArray *flocks = g_hash_table_lookup(census->flocks, neighbour->group);
	const struct flock *own = g_hash_table_lookup(census->whole, pod->workload);

	each_of (const struct flock, flock, flocks) {
		if (!census->lists_all &&
		    assay_sandbox_item(sandbox, ASSAY_FACT_NEIGHBOURS, SHORT_LIST - 1))
			return false;
		if (flock->workload != pod->workload ||
		    (neighbour->group == search->from ? flock : own)->several) {
			note_neighbour(sandbox, pod, neighbour, flock);
			if (neighbour->truth != YES)
				break;
		} else if (!own->several &&
			   (own->scalable || g_hash_table_size(census->whole) == 1)) {
			cluster_cite(sandbox, &pod->place);
			assay_sandbox_doubt(
				sandbox, ASSAY_FACT_NEIGHBOURS,
				"It has one pod, and nothing shows that its policies would "
				"keep that from a second one like it");
		}
	}
	return true;
}

static void
give(assay_sandbox *sandbox, const struct cluster_pod *pod, const struct search *search)
{
	bool whole = true;

	cluster_cite(sandbox, &pod->place);
	assay_sandbox_set(sandbox, ASSAY_FACT_NEIGHBOURS, true);
	for (guint i = 0; whole && i < search->found->len; i++)
		whole = note_group(sandbox, pod, search,
				   &g_array_index(search->found, struct neighbour, i));
	if (search->strangers)
		assay_sandbox_doubt(sandbox, ASSAY_FACT_NEIGHBOURS,
				    "It may be able to reach workloads that could not be listed");
	if (!whole || search->cut_short)
		assay_sandbox_doubt(sandbox, ASSAY_FACT_NEIGHBOURS,
				    "There are too many other sandboxes to try them all");
}

void
neighbours_give(struct cluster *cluster, const struct groups *groups)
{
	g_autoptr(GHashTable) whole = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) flocks =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	struct census census = { cluster, whole, flocks };
	struct pairs *pairs = pairs_new(groups);

	take_census(&census, groups);
	each_of (const struct group, group, groups->all) {
		if (group->like->host_network)
			continue;

		g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct neighbour));
		struct search search = { &census, group, found };

		search.strangers =
			cluster_misses_workloads(cluster) && pair_may_reach_stranger(group);
		pairs_visit(pairs, group, try_pair, &search);
		each_of (const struct cluster_pod, pod, group->pods)
			cluster_each_sandbox (sandbox, pod)
				give(sandbox, pod, &search);
	}
	pairs_free(pairs);
}

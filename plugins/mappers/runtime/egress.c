#include "egress.h"

#include "names.h"

#include <assay/text.h>
#include <common/net/net.h>

#include <string.h>

/* Public addresses that amount to more than the first pair of prefixes are anywhere. Up to the
 * second pair, they are a list. */
#define WIDE 8, 16
#define NARROW 16, 32

struct destination {
	const struct assay_item *item;
	enum assay_destination kind;
	net_set *addresses; /* empty unless it is of that kind; NULL if they cannot be read */
};

static void
destination_clear(void *destination)
{
	net_set_unref(((struct destination *)destination)->addresses);
}

static const struct destination *
destination_at(const GArray *list, guint index)
{
	return index < list->len ? &g_array_index(list, struct destination, index) : NULL;
}

#define each_destination(to, list)                                                                 \
	for (const struct destination *(to) = destination_at(list, 0); (to);                       \
	     (to) = (to) == destination_at(list, (list)->len - 1) ? NULL : (to) + 1)

static GArray *
destinations_of(const assay_sandbox *sandbox)
{
	GArray *list = g_array_new(FALSE, FALSE, sizeof(struct destination));
	const struct assay_item *item;

	g_array_set_clear_func(list, destination_clear);
	each_item (item, sandbox, ASSAY_FACT_EGRESS) {
		struct destination to = { item, item->destination };

		/* Lists of names often take addresses too. */
		g_autoptr(net_set) written =
			to.kind == ASSAY_TO_ADDRESSES || to.kind == ASSAY_TO_NAME
				? net_addresses_parse_except(item->name, item->except)
				: NULL;

		if (written != NULL) {
			to.kind = ASSAY_TO_ADDRESSES;
			to.addresses = net_addresses_reached(written);
		} else if (to.kind != ASSAY_TO_ADDRESSES) {
			to.addresses = net_set_ref(&net_nothing);
		}
		g_array_append_val(list, to);
	}
	return list;
}

static bool
reaches(const struct destination *to, const net_set *addresses)
{
	return to->addresses != NULL && net_set_overlaps(to->addresses, addresses);
}

static void
describe(const struct assay_item *item, json_t *list)
{
	json_array_append_new(
		list, assay_json_format("%s%s%.200s%s%s%.200s", item->name,
					item->except ? " except " : "", item->except ?: "",
					item->except && strlen(item->except) > 200 ? "..." : "",
					item->ports ? " on " : "", item->ports ?: ""));
}

/* An answer that quotes the rule of one destination, and has its place. */
static struct answer
quoting(enum assay_outcome outcome, const char *claim, const struct assay_item *item)
{
	json_auto_t *rule = json_array();

	describe(item, rule);
	return at(&item->place, ANSWER(outcome, "%s: it may connect to %s%s", claim,
				       json_string_value(json_array_get(rule, 0)),
				       item->ports ? "" : " on every port"));
}

bool
egress_is_listed(const assay_sandbox *sandbox, enum assay_fact list)
{
	return assay_sandbox_get(sandbox, list, NULL) || assay_sandbox_item(sandbox, list, 0);
}

struct answer
egress_judge_network(const assay_sandbox *sandbox, const struct rule *rule, enum assay_fact list)
{
	gint64 mode;

	if (!assay_sandbox_get(sandbox, ASSAY_FACT_NETWORK, &mode))
		return FACT_IS_MISSING;
	if (mode == ASSAY_NAMESPACE_CLOSED)
		return HOLDS("%s", rule->holds);

	/* A filter can stand between a sandbox and the host's network that it shares. */
	if (mode == ASSAY_NAMESPACE_HOST &&
	    (list != ASSAY_FACT_EGRESS || !assay_sandbox_label(sandbox, ASSAY_LABEL_ENFORCER)))
		return FAILS("%s", rule->fails);
	return UNKNOWN("%s", assay_sandbox_doubt_of(sandbox, list)
				     ?: "What it can reach depends on routes and firewall rules "
					"that are not in this configuration");
}

/* The public addresses that it may reach on one set of ports, and the widest rule for them. */
struct opening {
	net_set *ports;
	GPtrArray *blocks;
	const struct destination *widest;
};

static void
opening_free(void *data)
{
	struct opening *opening = data;

	net_set_unref(opening->ports);
	g_ptr_array_unref(opening->blocks);
	g_free(opening);
}

static net_set *
public_part(const struct destination *to)
{
	return net_set_intersection(to->addresses, &net_public);
}

/* From 0 for one address to 32 for all, with four bits of IPv6 to one of IPv4. */
static unsigned
width_of(const struct destination *to)
{
	g_autoptr(net_set) addresses = public_part(to);
	unsigned width = 0;

	while (width < 32 && net_addresses_exceed(addresses, 32 - width, 128 - 4 * width))
		width++;
	return width;
}

static const struct destination *
wider(const struct destination *one, const struct destination *other)
{
	return one == NULL || width_of(other) > width_of(one) ? other : one;
}

/* Ports that cannot be read may be any. */
static GPtrArray *
openings_of(const GArray *list)
{
	g_autoptr(GHashTable) by_ports = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *openings = g_ptr_array_new_with_free_func(opening_free);

	each_destination (to, list) {
		if (!reaches(to, &net_public))
			continue;

		struct opening *opening = g_hash_table_lookup(by_ports, to->item->ports ?: "");

		if (opening == NULL) {
			opening = g_new0(struct opening, 1);
			opening->ports =
				net_ports_parse(to->item->ports) ?: net_set_ref(&net_every_port);
			opening->blocks = net_sets_new();
			g_hash_table_insert(by_ports, (void *)(to->item->ports ?: ""), opening);
			g_ptr_array_add(openings, opening);
		}
		g_ptr_array_add(opening->blocks, public_part(to));
		opening->widest = wider(opening->widest, to);
	}
	return openings;
}

/* If the rules that cover one of these ports amount to more than the prefixes, the widest. */
static const struct destination *
widest_beyond(const GPtrArray *openings, const net_set *ports, unsigned ipv4, unsigned ipv6)
{
	g_autoptr(GPtrArray) blocks = net_sets_new();
	const struct destination *widest = NULL;

	for (guint i = 0; i < openings->len; i++) {
		const struct opening *opening = openings->pdata[i];

		if (net_set_overlaps(opening->ports, ports))
			g_ptr_array_add(blocks, net_sets_union(opening->blocks));
	}

	g_autoptr(net_set) all = net_sets_union(blocks);

	if (!net_addresses_exceed(all, ipv4, ipv6))
		return NULL;
	for (guint i = 0; i < openings->len; i++) {
		const struct opening *opening = openings->pdata[i];

		if (net_set_overlaps(opening->ports, ports))
			widest = wider(widest, opening->widest);
	}
	return widest;
}

/* The port that the most rules cover is one at which some rule's range starts. */
static const struct destination *
open_on_one_port(const GPtrArray *openings)
{
	g_autoptr(GPtrArray) starts = net_sets_new();
	const struct destination *widest = NULL;

	if (widest_beyond(openings, &net_numbered_ports, WIDE) == NULL)
		return NULL;
	for (guint i = 0; i < openings->len; i++)
		net_ports_add_starts(((struct opening *)openings->pdata[i])->ports, starts);
	for (guint i = 0; widest == NULL && i < starts->len; i++)
		if (net_set_overlaps(starts->pdata[i], &net_numbered_ports))
			widest = widest_beyond(openings, starts->pdata[i], WIDE);
	return widest;
}

static const struct assay_item *
first_name(const GArray *list, enum name_reach reach)
{
	each_destination (to, list)
		if (to->kind == ASSAY_TO_NAME && name_reach(to->item->name) == reach)
			return to->item;
	return NULL;
}

/* The detail is NULL if every address can be read. */
static struct answer
unreadable(const GArray *list)
{
	each_destination (to, list)
		if (to->addresses == NULL)
			return quoting(ASSAY_UNKNOWN,
				       "One of its allowed addresses cannot be parsed", to->item);
	return FACT_IS_MISSING;
}

static bool
resolves(const struct destination *to)
{
	g_autoptr(net_set) ports = to->item->ports ? net_ports_parse(to->item->ports) : NULL;

	return to->kind == ASSAY_TO_RESOLVER || (ports && net_set_overlaps(ports, &net_dns_ports));
}

static void
append_list(GString *text, const char *before, const json_t *names, const char *after)
{
	if (json_array_size(names) == 0)
		return;

	g_autofree char *some = assay_json_some(names);

	g_string_append_printf(text, "%s%s%s", before, some, after);
}

/* A pass, with the ways in which data can still leave. */
static struct answer
restricted_to(const GArray *list)
{
	json_auto_t *all = json_array();
	json_auto_t *uploads = json_array();
	bool resolver = false, names = false, workloads = false;
	GString *text =
		g_string_new(list->len ? NULL : "Is not allowed to connect to any destination");

	each_destination (to, list) {
		bool dns = resolves(to);

		describe(to->item, all);
		resolver |= dns;
		names |= to->kind == ASSAY_TO_NAME;
		workloads |= !dns && (to->kind == ASSAY_TO_WORKLOADS ||
				      to->kind == ASSAY_TO_NETWORK || reaches(to, &net_internal));
		if (to->kind == ASSAY_TO_NAME && name_takes_uploads(to->item->name))
			assay_json_append_once(uploads, to->item->name);
	}
	append_list(text, "Can reach only ", all, "");
	if (resolver)
		g_string_append(text, ". Data can still be sent out in DNS queries");
	append_list(text, ". Data can still be uploaded to ", uploads, "");
	if (names && json_array_size(uploads) == 0)
		g_string_append(
			text, ". Data can still be sent out if one of those hosts accepts uploads");
	if (workloads)
		g_string_append(text, ". An internal destination may forward its traffic");
	return (struct answer){ ASSAY_HOLDS, g_string_free(text, FALSE) };
}

struct answer
judge_egress(const struct subject *subject, const struct rule *rule)
{
	if (!egress_is_listed(subject->sandbox, ASSAY_FACT_EGRESS))
		return egress_judge_network(subject->sandbox, rule, ASSAY_FACT_EGRESS);

	g_autoptr(GArray) list = destinations_of(subject->sandbox);
	g_autoptr(GPtrArray) openings = openings_of(list);
	const struct destination *to;
	const struct assay_item *name;

	if ((to = open_on_one_port(openings)) != NULL)
		return quoting(
			ASSAY_FAILS,
			g_strcmp0(assay_sandbox_label(subject->sandbox, ASSAY_LABEL_ENFORCER),
				  "nothing") == 0
				? "No policy restricts where it connects"
				: "Can reach much or all of the internet",
			to->item);
	if ((name = first_name(list, NAME_EVERY)) != NULL)
		return quoting(ASSAY_FAILS, "Can reach any host name", name);
	if ((to = widest_beyond(openings, &net_every_port, NARROW)) != NULL)
		return quoting(ASSAY_UNKNOWN,
			       "The public addresses that it can reach add up to more than a /16 "
			       "(in IPv6, a /32), which is too many to count as an allowlist",
			       to->item);
	if ((name = first_name(list, NAME_OPEN)) != NULL)
		return quoting(ASSAY_UNKNOWN,
			       "Anyone can register a host name that matches its allowlist", name);

	struct answer problem = unreadable(list);

	return problem.detail ? problem : restricted_to(list);
}

/* The detail is NULL if the destination is no internal range. */
static struct answer
internal_range(const struct destination *to)
{
	if (to->kind == ASSAY_TO_NETWORK)
		return quoting(ASSAY_FAILS, "Can reach a whole internal network", to->item);
	if (!reaches(to, &net_internal) || net_addresses_are_one(to->addresses))
		return FACT_IS_MISSING;

	g_autoptr(net_set) internal = net_set_intersection(to->addresses, &net_internal);
	g_autoptr(GPtrArray) blocks = net_addresses_blocks(internal);
	json_auto_t *names = assay_json_list((const char *const *)blocks->pdata);
	g_autofree char *some = assay_json_some(names);
	g_autofree char *claim = g_strconcat("Can reach ", some, NULL);

	return quoting(ASSAY_FAILS, claim, to->item);
}

struct answer
judge_internal_network(const struct subject *subject, const struct rule *rule)
{
	const assay_sandbox *sandbox = subject->sandbox;
	const char *shared = assay_sandbox_doubt_of(sandbox, ASSAY_FACT_NEIGHBOURS);

	/* A network with no route out may still have others on it. */
	if (!egress_is_listed(sandbox, ASSAY_FACT_EGRESS))
		return shared && assay_sandbox_is(sandbox, rule->fact, ASSAY_NAMESPACE_CLOSED)
			       ? UNKNOWN("%s", shared)
			       : egress_judge_network(sandbox, rule, ASSAY_FACT_EGRESS);

	g_autoptr(GArray) list = destinations_of(sandbox);
	json_auto_t *listed = json_array();
	struct answer answer;
	bool names = false;

	each_destination (to, list)
		if ((answer = internal_range(to)).detail != NULL)
			return answer;
	each_destination (to, list) {
		if (to->kind == ASSAY_TO_NAME &&
		    (name_reach(to->item->name) != NAME_LISTED ||
		     (strchr(to->item->name, '*') && name_is_internal(to->item->name))))
			return quoting(ASSAY_UNKNOWN,
				       "A host name that matches its allowlist may resolve to any "
				       "internal address",
				       to->item);
		names |= to->kind == ASSAY_TO_NAME;
		if (to->kind == ASSAY_TO_WORKLOADS || reaches(to, &net_internal))
			describe(to->item, listed);
	}
	if ((answer = unreadable(list)).detail != NULL)
		return answer;

	GString *text = g_string_new("Can reach no private, link-local or shared range");

	append_list(text, ", apart from ", listed, "");
	if (names)
		g_string_append(text,
				". An allowed host name may still resolve to an internal address");
	return (struct answer){ ASSAY_HOLDS, g_string_free(text, FALSE) };
}

const struct assay_item *
egress_first_nearby(const assay_sandbox *sandbox)
{
	g_autoptr(GArray) list = destinations_of(sandbox);

	each_destination (to, list) {
		const char *name = to->item->name;
		bool far = to->kind == ASSAY_TO_NAME
				   ? name_reach(name) == NAME_LISTED && !name_is_internal(name)
			   : to->kind == ASSAY_TO_ADDRESSES
				   ? to->addresses && net_set_covers(&net_public, to->addresses)
				   : to->kind == ASSAY_TO_RESOLVER;

		if (!far)
			return to->item;
	}
	return NULL;
}

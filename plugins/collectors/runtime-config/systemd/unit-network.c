/* What a service can reach. */
#include "unit.h"

#include <common/net/net.h>

#include <string.h>

static const char *const shortcuts[][3] = {
	{ "any", "0.0.0.0/0", "::/0" },
	{ "localhost", "127.0.0.0/8", "::1/128" },
	{ "link-local", "169.254.0.0/16", "fe80::/64" },
	{ "multicast", "224.0.0.0/4", "ff00::/8" },
};

/* Quotes are not taken off in these lists. */
static GPtrArray *
blocks_of(struct directive *directive)
{
	GPtrArray *blocks = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) words = g_strsplit_set(directive->value, " \t", -1);

	for (char **word = words; *word; word++) {
		const char *const *texts = ASSAY_LIST(*word);
		size_t count = **word != '\0';

		for (size_t i = 0; i < G_N_ELEMENTS(shortcuts); i++)
			if (strcmp(*word, shortcuts[i][0]) == 0)
				texts = shortcuts[i] + 1, count = 2;
		for (size_t i = 0; i < count; i++) {
			g_autoptr(net_set) addresses = net_addresses_parse(texts[i]);

			if (addresses != NULL)
				g_ptr_array_add(blocks, g_strdup(texts[i]));
			else
				directive->misread |= ASSAY_FACT_EGRESS;
		}
	}
	return blocks;
}

/* Whether it may open sockets of a family. The first line says whether the list allows or refuses.
 */
static bool
may_use(struct unit *unit, const char *family)
{
	bool allowed = true, started = false;

	unit_each (each, unit, "RestrictAddressFamilies") {
		bool inverted = *each->value == '~';
		g_auto(GStrv) words = unit_words(each, ASSAY_FACT_EGRESS, inverted);

		if (!started)
			allowed = inverted;
		started = strcmp(each->value, "none") != 0;
		allowed &= started;
		for (char **word = words; *word; word++)
			if (g_ascii_strcasecmp(*word, family) == 0)
				allowed = !inverted;
	}
	return allowed;
}

/* Something other than its lists may stop what they allow. It is cited if there is. */
static bool
has_other_filter(struct unit *unit)
{
	const char *slice = unit_text(unit, "Slice");

	if (slice != NULL && strcmp(slice, "system.slice") != 0 &&
	    !g_str_has_prefix(slice, "system-"))
		return true;
	if (unit_text(unit, "IPEgressFilterPath") != NULL)
		return true;

	const char *interfaces = unit_text(unit, "RestrictNetworkInterfaces");

	return (interfaces != NULL && strcmp(interfaces, "~") != 0) ||
	       (!may_use(unit, "AF_INET") && !may_use(unit, "AF_INET6"));
}

/* What is allowed wins over what is denied, and what is in neither list is allowed. */
static void
read_lists(struct unit *unit)
{
	assay_sandbox *sandbox = unit->reader->sandbox;
	g_autoptr(GString) denied4 = g_string_new(NULL);
	g_autoptr(GString) denied6 = g_string_new(NULL);
	GString *denied[] = { denied4, denied6 };
	bool closed[] = { false, false }, other = has_other_filter(unit);

	assay_sandbox_set(sandbox, ASSAY_FACT_EGRESS, true);
	if (other) {
		assay_sandbox_set_label(sandbox, ASSAY_LABEL_ENFORCER, unit->reader->field->str);
		reader_doubt(unit->reader, ASSAY_FACT_EGRESS,
			     "may change what it can reach, in a way that is not judged");
		return;
	}
	unit_each (each, unit, "IPAddressDeny") {
		g_autoptr(GPtrArray) blocks = blocks_of(each);

		for (guint i = 0; i < blocks->len; i++) {
			const char *block = blocks->pdata[i];
			bool ipv6 = strchr(block, ':') != NULL;

			closed[ipv6] |= g_str_has_suffix(block, "/0");
			g_string_append_printf(denied[ipv6], "%s%s", denied[ipv6]->len ? " " : "",
					       block);
		}
	}
	if (denied4->len + denied6->len > 0) {
		assay_sandbox_set_label(sandbox, ASSAY_LABEL_ENFORCER, "systemd's address filter");
		assay_sandbox_add(sandbox, ASSAY_FACT_BYPASSES,
				  "IPAddressDeny does nothing where the kernel cannot attach BPF "
				  "programs to control groups");
		assay_sandbox_take_word(
			sandbox, ASSAY_FACT_EGRESS,
			"The kernel is taken to support this, and no slice or other "
			"drop-in to allow more");
	}
	for (int ipv6 = 0; ipv6 < 2; ipv6++)
		if (!closed[ipv6])
			assay_sandbox_add_destination(sandbox, ASSAY_TO_ADDRESSES,
						      shortcuts[0][1 + ipv6], denied[ipv6]->str,
						      NULL);
	unit_each (each, unit, "IPAddressAllow") {
		g_autoptr(GPtrArray) blocks = blocks_of(each);

		for (guint i = 0; i < blocks->len; i++)
			assay_sandbox_add_destination(sandbox, ASSAY_TO_ADDRESSES, blocks->pdata[i],
						      NULL, NULL);
	}
	if ((assay_sandbox_find(sandbox, ASSAY_FACT_CAPABILITIES, "NET_RAW") ||
	     assay_sandbox_find(sandbox, ASSAY_FACT_CAPABILITIES, "NET_ADMIN")))
		assay_sandbox_doubt(
			sandbox, ASSAY_FACT_EGRESS,
			"With NET_RAW or NET_ADMIN it can send packets past the filter");
}

static enum assay_namespace
read_namespace(struct unit *unit, enum assay_fact fact, const char *key, const char *path_key)
{
	assay_sandbox *sandbox = unit->reader->sandbox;
	bool joins = unit_next_of_all(unit, ASSAY_LIST("JoinsNamespaceOf"), NULL) != NULL;
	enum assay_namespace mode = ASSAY_NAMESPACE_HOST;

	if (unit_text(unit, path_key) != NULL) {
		mode = ASSAY_NAMESPACE_JOINED;
	} else if (unit_flag(unit, fact, key)) {
		g_autofree char *bypass =
			g_strdup_printf("%s is skipped where systemd may not make namespaces", key);

		assay_sandbox_add(sandbox, ASSAY_FACT_BYPASSES, bypass);
		mode = joins			    ? ASSAY_NAMESPACE_JOINED
		       : fact == ASSAY_FACT_NETWORK ? ASSAY_NAMESPACE_CLOSED
						    : ASSAY_NAMESPACE_PRIVATE;
		assay_sandbox_caveat(sandbox, fact, bypass);
	}
	assay_sandbox_set(sandbox, fact, mode);
	return mode;
}

void
unit_read_network(struct unit *unit)
{
	const char *triggers = unit_text(unit, "TriggeredBy");

	if (triggers != NULL && strstr(triggers, ".socket") != NULL)
		reader_doubt(unit->reader, ASSAY_FACT_EGRESS, "gives it a socket of the host");
	read_namespace(unit, ASSAY_FACT_IPC, "PrivateIPC", "IPCNamespacePath");
	if (read_namespace(unit, ASSAY_FACT_NETWORK, "PrivateNetwork", "NetworkNamespacePath") ==
	    ASSAY_NAMESPACE_HOST)
		read_lists(unit);
}

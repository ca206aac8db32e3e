/* Any text as a selector of Calico's. One that can be read must match just where its negation does
 * not. */
#include <common/survey/cluster/network/selector.h>

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strstrip(g_strndup(size ? (const char *)data : "", size));
	g_autofree char *negated = g_strconcat("!(", text, ")", NULL);
	json_auto_t *labels = json_pack("{s:s,s:s}", "a", "b", "app", "");
	const struct labelled pod = { "Job", labels, "g", NULL, "default" };

	for (enum scope scope = OF_POD; scope <= OF_ACCOUNT; scope++) {
		g_autoptr(selector) chosen = selector_parse_calico(text, scope);
		g_autoptr(selector) others = selector_parse_calico(negated, scope);

		if (chosen == NULL)
			continue;

		g_autofree char *description = selector_describe(chosen);
		enum truth truth = selector_matches(chosen, &pod);

		g_assert(g_utf8_validate(description, -1, NULL));
		g_assert(others == NULL || selector_matches(others, &pod) == YES - truth);
		g_assert(!selector_takes_every_pod(chosen) || truth == YES);
		g_assert(!selector_takes_no_pod(chosen) || truth == NO);
	}
	return 0;
}

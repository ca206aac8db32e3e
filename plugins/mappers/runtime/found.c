#include "found.h"

#include <assay/text.h>

void
found_clear(struct found *found)
{
	json_decref(found->names);
	g_clear_pointer(&found->places, g_ptr_array_unref);
}

json_t *
found_at(struct found *found, const struct assay_item *item)
{
	if (found->names == NULL)
		*found = (struct found){ json_array(), g_ptr_array_new() };
	g_ptr_array_add(found->places, (void *)&item->place);
	return found->names;
}

struct answer
naming(enum assay_outcome outcome, const char *before, const struct found *found)
{
	g_autofree char *list = assay_json_some(found->names);
	struct answer answer = at(found->places->pdata[0], ANSWER(outcome, "%s %s", before, list));

	if (outcome == ASSAY_FAILS)
		answer.places = g_ptr_array_ref(found->places);
	return answer;
}

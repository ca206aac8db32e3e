#include "held.h"

#include "files.h"
#include "formats.h"

struct held *
held_add(struct survey *survey, const struct format *format, const struct capture_item *item)
{
	struct held *held = g_new0(struct held, 1);

	held->format = format;
	held->input = (assay_input){ item->input->id, g_strdup(item->input->path), "" };
	held->item = (struct capture_item){ item->step, &held->input,
					    json_incref((json_t *)item->value), item->line };
	g_ptr_array_add(survey->files->held, held);
	return held;
}

void
held_free(void *pointer)
{
	struct held *held = pointer;

	g_clear_pointer(&held->sandbox, assay_sandbox_free);
	json_decref((json_t *)held->item.value);
	g_free(held->input.path);
	g_free(held);
}

void
held_finish(struct survey *survey)
{
	for (const struct format *const *format = survey->formats; *format; format++) {
		g_autoptr(GPtrArray) own = g_ptr_array_new();

		for (guint i = 0; i < survey->files->held->len; i++)
			if (((struct held *)survey->files->held->pdata[i])->format == *format)
				g_ptr_array_add(own, survey->files->held->pdata[i]);
		if (own->len == 0)
			continue;
		g_ptr_array_add(own, NULL);
		(*format)->finish(survey, (struct held *const *)own->pdata);
	}
	g_ptr_array_set_size(survey->files->held, 0);
}

void
held_cite(struct reader *reader, const struct held *held, int line, const char *name)
{
	reader->item = &held->item;
	reader_cite_option(reader, line, name);
	assay_sandbox_cite(reader->sandbox, held->input.path, line, reader->field->str);
}

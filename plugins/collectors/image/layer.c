#include "layer.h"

#include <string.h>

struct layer *
layer_new(void)
{
	struct layer *layer = g_new(struct layer, 1);

	layer->entries = g_byte_array_new();
	layer->pool = g_byte_array_append(g_byte_array_new(), (const guint8 *)"", 1);
	return layer;
}

void
layer_free(struct layer *layer)
{
	if (layer == NULL)
		return;
	g_byte_array_unref(layer->entries);
	g_byte_array_unref(layer->pool);
	g_free(layer);
}

size_t
layer_count(const struct layer *layer)
{
	return layer->entries->len / sizeof(struct entry);
}

const struct entry *
layer_entry(const struct layer *layer, size_t index)
{
	return (const struct entry *)layer->entries->data + index;
}

const char *
layer_text(const struct layer *layer, guint32 text)
{
	return (const char *)layer->pool->data + text;
}

guint32
layer_keep(struct layer *layer, const char *bytes, gssize length)
{
	guint32 offset = layer->pool->len;

	if (length < 0)
		length = bytes ? (gssize)strlen(bytes) : 0;
	if (length == 0)
		return 0;
	g_byte_array_append(layer->pool, (const guint8 *)bytes, (guint)length);
	g_byte_array_append(layer->pool, (const guint8 *)"", 1);
	return offset;
}

size_t
layer_weight(const struct layer *layer)
{
	return (size_t)layer->entries->len + layer->pool->len;
}

/* A layer's blob, through to the packages of an image that has it twice. */
#include <collectors/image/ownership.h>
#include <collectors/image/tar.h>

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct rest {
	const uint8_t *data;
	size_t size;
};

static gssize
read_rest(void *state, void *buffer, size_t length, GError **error)
{
	struct rest *rest = state;

	length = MIN(length, rest->size);
	memcpy(buffer, rest->data, length);
	rest->data += length;
	rest->size -= length;
	return (gssize)length;
}

static void
survey(const struct layer *layer)
{
	g_autoptr(tree) files = tree_new();
	struct inventory inventory;

	for (int copy = 0; copy < 2; copy++)
		if (!tree_apply(files, layer, NULL))
			return;

	g_autoptr(GPtrArray) nodes = tree_list(files);

	inventory_take(&inventory, files, nodes);
	for (guint i = 0; i < nodes->len; i++)
		ownership_class(nodes->pdata[i]);
	inventory_clear(&inventory);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct rest rest = { data, size };
	g_autoptr(stream) from = stream_open(read_rest, &rest, false);
	g_autoptr(GError) error = NULL;
	g_autofree char *diff_id = NULL;
	atomic_llong allowance = 16 * ASSAY_MIB;
	struct layer *layer = tar_read(from, "sha256", &allowance, &diff_id, &error);

	g_assert((layer == NULL) == (error != NULL));
	if (layer != NULL)
		survey(layer);
	layer_free(layer);
	return 0;
}

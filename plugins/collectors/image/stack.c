#include "stack.h"

#include <assay/file.h>
#include <assay/text.h>

#define MAX_LAYERS 4096
#define MAX_AT_ONCE 4
#define INDEX_LIMIT_MIB 256
#define PROGRESS_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

struct crew {
	struct readings_shared shared;
	GAsyncQueue *fresh;
	GAsyncQueue *deferred; /* those that another process was reading */
	GAsyncQueue *done;
};

static gpointer
work(gpointer data)
{
	struct crew *crew = data;
	struct reading *reading;

	while ((reading = g_async_queue_try_pop(crew->fresh)) != NULL)
		g_async_queue_push(reading_run(reading, &crew->shared, false) ? crew->done
									      : crew->deferred,
				   reading);
	while ((reading = g_async_queue_try_pop(crew->deferred)) != NULL) {
		reading_run(reading, &crew->shared, true);
		g_async_queue_push(crew->done, reading);
	}
	return NULL;
}

/* The largest go first, so that no thread is left with one at the end. */
static int
largest_first(const void *one, const void *other)
{
	gint64 a = (*(struct reading *const *)one)->descriptor->size;
	gint64 b = (*(struct reading *const *)other)->descriptor->size;

	return (a < b) - (a > b);
}

static void
list_readings(const oci_image *image, struct stack *stack)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	stack->readings = g_ptr_array_new();
	stack->distinct = g_ptr_array_new_with_free_func((GDestroyNotify)reading_free);
	for (guint i = 0; i < image->layers->len; i++) {
		struct reading wanted = { image->layers->pdata[i], image->diff_ids->pdata[i] };
		const oci_descriptor *blob = wanted.descriptor;
		g_autofree char *key = g_strdup_printf(
			"%s %" G_GINT64_FORMAT " %s %s", wanted.diff_id, blob->size,
			blob->digest ? blob->digest : "", blob->member ? blob->member : "");
		struct reading *reading = g_hash_table_lookup(known, key);

		if (reading == NULL) {
			reading = g_memdup2(&wanted, sizeof wanted);
			g_hash_table_insert(known, g_steal_pointer(&key), reading);
			g_ptr_array_add(stack->distinct, reading);
		}
		g_ptr_array_add(stack->readings, reading);
	}
	g_ptr_array_sort(stack->distinct, largest_first);
}

/* Only the thread that entered the plugin may report progress, so it does nothing else. */
static void
run_crew(assay_step *step, struct crew *crew, const GPtrArray *readings, guint width)
{
	GThread *threads[MAX_AT_ONCE];
	guint64 total = 0;

	for (guint i = 0; i < readings->len; i++) {
		struct reading *reading = readings->pdata[i];

		total += (guint64)MAX(reading->descriptor->size, 0);
		g_async_queue_push(crew->fresh, reading);
	}
	for (guint i = 0; i < width; i++)
		threads[i] = g_thread_new("layer", work, crew);
	for (guint left = readings->len; left > 0;) {
		if (g_async_queue_timeout_pop(crew->done, PROGRESS_INTERVAL) != NULL)
			left--;
		else
			step->host->progress(step->host, "reading layers",
					     MIN(crew->shared.bytes_read, total), total);
	}
	for (guint i = 0; i < width; i++)
		g_thread_join(threads[i]);
}

bool
stack_read(assay_step *step, oci_store *store, const oci_image *image, struct stack *stack,
	   GError **error)
{
	gint64 threads = 1, cache_mib = 0;

	if (image->layers->len > MAX_LAYERS)
		return assay_fail(error, "it has more than the limit of %d layers", MAX_LAYERS);
	assay_json_integer(step->context, "threads", &threads);
	assay_json_integer(step->settings, "cache_mib", &cache_mib);

	const char *folder = cache_mib > 0 ? assay_json_string(step->context, "cache") : NULL;
	g_autoptr(cache) layers = cache_open(folder, (guint64)MIN(cache_mib, G_MAXINT) * ASSAY_MIB);
	g_autoptr(GAsyncQueue) fresh = g_async_queue_new();
	g_autoptr(GAsyncQueue) deferred = g_async_queue_new();
	g_autoptr(GAsyncQueue) done = g_async_queue_new();
	struct crew crew = {
		{ store, layers, threads > 1, INDEX_LIMIT_MIB * ASSAY_MIB }, fresh, deferred, done
	};

	list_readings(image, stack);
	run_crew(step, &crew, stack->distinct,
		 MIN((guint)CLAMP(threads, 1, MAX_AT_ONCE), stack->distinct->len));
	if (crew.shared.allowance >= 0)
		return true;
	/* Which layers were finished by then is a matter of chance. */
	stack_clear(stack);
	return assay_fail(error, "it has too many files: their index is over the limit of %d MiB",
			  INDEX_LIMIT_MIB);
}

void
stack_clear(struct stack *stack)
{
	g_clear_pointer(&stack->readings, g_ptr_array_unref);
	g_clear_pointer(&stack->distinct, g_ptr_array_unref);
}

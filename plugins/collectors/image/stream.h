/* A layer's bytes as they were before compression, which is told from the bytes themselves. */
#ifndef IMAGE_STREAM_H
#define IMAGE_STREAM_H

#include <glib.h>
#include <stdbool.h>

/* Fills the buffer unless the bytes end first. Returns their count, or -1. */
typedef gssize stream_source(void *state, void *buffer, size_t length, GError **error);

typedef struct stream stream;

/* With ahead, another thread calls the source and inflates, until the stream ends or is freed. */
stream *stream_open(stream_source *source, void *state, bool ahead);
void stream_free(stream *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stream, stream_free)

/* Gives the next piece, which lasts until the next call. Returns its length, 0 at the end, or -1
 * if the source failed or the compression is not supported; it then stays at its end.
 *
 * Damaged compression just ends the stream, so only a digest can show that it was whole. */
gssize stream_next(stream *self, const char **bytes, GError **error);

/* How many of the source's bytes the pieces so far came from. */
guint64 stream_consumed(const stream *self);

#endif

#include "stream.h"

#include <assay/text.h>

#include <isa-l/igzip_lib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#define INPUT_SIZE ((size_t)256 * 1024)
#define PIECE_SIZE ((size_t)256 * 1024)
#define PIECES 4

/* ISA-L misreads a gzip header that reaches it in parts; its extra field can take 64 KiB. */
#define HEADER_ROOM ((size_t)80 * 1024)

struct piece {
	char *bytes;
	size_t length;
	guint64 consumed;
	bool last;
	GError *error;
};

struct stream {
	/* These belong to the thread that inflates. */
	stream_source *source;
	void *state;
	guint8 *input;
	size_t start, end;
	guint64 fetched;
	bool exhausted;
	void (*decode)(stream *self, struct piece *piece);
	struct inflate_state *gzip;
	ZSTD_DCtx *zstd;

	struct piece pieces[PIECES];
	struct piece *current;
	GThread *thread;
	GAsyncQueue *empty, *full;
	gint stopping;
};

/* Has at least the wanted bytes in hand, unless the source ends first. */
static void
fetch(stream *self, size_t wanted, struct piece *piece)
{
	size_t held = self->end - self->start;

	if (held >= wanted || self->exhausted)
		return;
	memmove(self->input, self->input + self->start, held);

	gssize got =
		self->source(self->state, self->input + held, INPUT_SIZE - held, &piece->error);

	self->exhausted = got <= 0;
	self->start = 0;
	self->end = held + (size_t)MAX(got, 0);
	self->fetched += self->end - held;
}

static bool
starts_with(const stream *self, const char *magic)
{
	return self->end - self->start >= strlen(magic) &&
	       memcmp(self->input + self->start, magic, strlen(magic)) == 0;
}

static void
decode_plain(stream *self, struct piece *piece)
{
	size_t part = MIN(self->end - self->start, PIECE_SIZE - piece->length);

	memcpy(piece->bytes + piece->length, self->input + self->start, part);
	self->start += part;
	piece->length += part;
	piece->last = part == 0;
}

static void
decode_gzip(stream *self, struct piece *piece)
{
	struct inflate_state *gzip = self->gzip;

	/* One gzip member may follow another. */
	if (gzip->block_state == ISAL_BLOCK_FINISH) {
		fetch(self, HEADER_ROOM, piece);
		piece->last = !starts_with(self, "\x1f\x8b");
		if (piece->last)
			return;
		isal_inflate_reset(gzip);
	}
	gzip->crc_flag = ISAL_GZIP;
	gzip->next_in = self->input + self->start;
	gzip->avail_in = (uint32_t)(self->end - self->start);
	gzip->next_out = (uint8_t *)piece->bytes + piece->length;
	gzip->avail_out = (uint32_t)(PIECE_SIZE - piece->length);

	int status = isal_inflate(gzip);
	size_t start = self->end - gzip->avail_in, length = PIECE_SIZE - gzip->avail_out;

	piece->last =
		status != ISAL_DECOMP_OK || (start == self->start && length == piece->length &&
					     gzip->block_state != ISAL_BLOCK_FINISH);
	self->start = start;
	piece->length = length;
}

static void
decode_zstd(stream *self, struct piece *piece)
{
	ZSTD_inBuffer from = { self->input, self->end, self->start };
	ZSTD_outBuffer to = { piece->bytes, PIECE_SIZE, piece->length };
	size_t status = ZSTD_decompressStream(self->zstd, &to, &from);
	ZSTD_ErrorCode code = ZSTD_getErrorCode(status);

	if (piece->error == NULL && (code == ZSTD_error_frameParameter_windowTooLarge ||
				     code == ZSTD_error_memory_allocation))
		assay_fail(&piece->error, "zstd: %s", ZSTD_getErrorName(status));
	piece->last = ZSTD_isError(status) || (from.pos == self->start && to.pos == piece->length);
	self->start = from.pos;
	piece->length = to.pos;
}

static void
decode_first(stream *self, struct piece *piece)
{
	const guint8 *head = self->input;
	bool skippable = self->end >= 4 && (head[0] & 0xf0) == 0x50 &&
			 memcmp(head + 1, "\x2a\x4d\x18", 3) == 0;
	bool bzip2 =
		self->end >= 10 && starts_with(self, "BZh") && memcmp(head + 4, "1AY&SY", 6) == 0;

	self->decode = decode_plain;
	if (starts_with(self, "\x1f\x8b")) {
		self->gzip = g_new0(struct inflate_state, 1);
		isal_inflate_init(self->gzip);
		self->decode = decode_gzip;
	} else if (starts_with(self, "\x28\xb5\x2f\xfd") || skippable) {
		self->zstd = ZSTD_createDCtx();
		self->decode = decode_zstd;
	} else if (bzip2 || starts_with(self, "\3757zXZ")) {
		assay_fail(&piece->error, "it is compressed with %s; use gzip or zstd",
			   bzip2 ? "bzip2" : "xz");
	}
}

static void
fill(stream *self, struct piece *piece)
{
	piece->length = 0;
	while (piece->length < PIECE_SIZE && !piece->last) {
		fetch(self, 1, piece);
		if (piece->error == NULL)
			self->decode(self, piece);
		piece->last |= piece->error != NULL;
	}
	piece->consumed = self->fetched - (self->end - self->start);
}

static gpointer
fill_ahead(gpointer data)
{
	stream *self = data;

	for (bool last = false; !last;) {
		struct piece *piece = g_async_queue_pop(self->empty);

		if (g_atomic_int_get(&self->stopping))
			break;
		fill(self, piece);
		last = piece->last;
		g_async_queue_push(self->full, piece);
	}
	return NULL;
}

stream *
stream_open(stream_source *source, void *state, bool ahead)
{
	stream *self = g_new0(stream, 1);

	self->source = source;
	self->state = state;
	self->input = g_malloc(INPUT_SIZE);
	self->decode = decode_first;
	self->empty = g_async_queue_new();
	self->full = g_async_queue_new();
	self->current = &self->pieces[0];
	for (size_t i = 0; i < (ahead ? PIECES : 1); i++) {
		self->pieces[i].bytes = g_malloc(PIECE_SIZE);
		if (i > 0)
			g_async_queue_push(self->empty, &self->pieces[i]);
	}
	if (ahead)
		self->thread = g_thread_try_new("inflate", fill_ahead, self, NULL);
	return self;
}

void
stream_free(stream *self)
{
	if (self->thread != NULL) {
		g_atomic_int_set(&self->stopping, true);
		g_async_queue_push(self->empty, self->current);
		g_thread_join(self->thread);
	}
	for (size_t i = 0; i < PIECES; i++) {
		g_free(self->pieces[i].bytes);
		g_clear_error(&self->pieces[i].error);
	}
	g_async_queue_unref(self->empty);
	g_async_queue_unref(self->full);
	ZSTD_freeDCtx(self->zstd);
	g_free(self->gzip);
	g_free(self->input);
	g_free(self);
}

gssize
stream_next(stream *self, const char **bytes, GError **error)
{
	if (self->current->last)
		return 0;
	if (self->thread != NULL) {
		g_async_queue_push(self->empty, self->current);
		self->current = g_async_queue_pop(self->full);
	} else {
		fill(self, self->current);
	}
	if (self->current->error != NULL) {
		g_propagate_error(error, g_steal_pointer(&self->current->error));
		return -1;
	}
	*bytes = self->current->bytes;
	return (gssize)self->current->length;
}

guint64
stream_consumed(const stream *self)
{
	return self->current->consumed;
}

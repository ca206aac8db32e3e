#include "gzip.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

#define CHUNK ((size_t)128 * 1024)
#define MARKS 128 /* each takes about 90 kB */
#define RATIO_LIMIT 200
#define RATIO_APPLIES_FROM ((gint64)1 << 30)

/* ISA-L's state holds its own window and no pointer into itself, so a copy can carry on. */
struct mark {
	struct inflate_state state;
	gint64 stored;	 /* the next byte of the file to be read */
	gint64 inflated; /* how many bytes have come out */
};

struct oci_gzip {
	int fd;
	gint64 size;
	GPtrArray *marks;
};

struct reader {
	oci_stream stream;
	oci_gzip *gzip;
	bool surveying;
	gint64 from;
	gint64 to;
	struct mark at;
	uint8_t input[CHUNK];
};

oci_gzip *
oci_gzip_new(int fd, gint64 size)
{
	oci_gzip *gzip = g_new0(oci_gzip, 1);
	struct mark *start = g_new0(struct mark, 1);

	isal_inflate_init(&start->state);
	start->state.crc_flag = ISAL_GZIP;
	*gzip = (oci_gzip){ fd, size, g_ptr_array_new_with_free_func(g_free) };
	g_ptr_array_add(gzip->marks, start);
	return gzip;
}

void
oci_gzip_free(oci_gzip *gzip)
{
	g_ptr_array_unref(gzip->marks);
	g_free(gzip);
}

static bool
refill(struct reader *reader, GError **error)
{
	oci_gzip *gzip = reader->gzip;
	struct mark *at = &reader->at;

	if (reader->surveying && at->stored > gzip->marks->len * (gzip->size / MARKS + 1))
		g_ptr_array_add(gzip->marks, g_memdup2(at, sizeof *at));
	if (at->inflated > RATIO_APPLIES_FROM && at->inflated / RATIO_LIMIT > gzip->size)
		return oci_fail(error, OCI_ERROR_MALFORMED,
				"it grows over %d times when inflated, which is past the limit",
				RATIO_LIMIT);

	ssize_t got = TEMP_FAILURE_RETRY(pread(gzip->fd, reader->input, CHUNK, at->stored));

	if (got < 0)
		return oci_fail(error, OCI_ERROR_UNREADABLE, "%s", g_strerror(errno));
	at->stored += got;
	at->state.next_in = reader->input;
	at->state.avail_in = (uint32_t)got;
	return true;
}

static gssize
inflate_some(struct reader *reader, uint8_t *buffer, size_t length, GError **error)
{
	struct inflate_state *state = &reader->at.state;

	state->next_out = buffer;
	state->avail_out = (uint32_t)length;
	while (state->avail_out == length) {
		if (state->avail_in == 0 && !refill(reader, error))
			return -1;

		bool starved = state->avail_in == 0;

		/* ISA-L stops after each member, and a file may have several, or padding. */
		if (state->block_state == ISAL_BLOCK_FINISH) {
			if (starved || *state->next_in == 0)
				return 0;
			isal_inflate_reset(state);
			state->crc_flag = ISAL_GZIP;
		}
		if (isal_inflate(state) != ISAL_DECOMP_OK ||
		    (starved && state->avail_out == length &&
		     state->block_state != ISAL_BLOCK_FINISH)) {
			oci_fail(error, OCI_ERROR_MALFORMED,
				 "the gzip data is damaged or cut short");
			return -1;
		}
	}
	reader->at.inflated += (gint64)(length - state->avail_out);
	return (gssize)(length - state->avail_out);
}

static gssize
read_range(oci_stream *stream, void *buffer, size_t length, GError **error)
{
	struct reader *reader = (struct reader *)stream;

	for (;;) {
		bool skipping = reader->at.inflated < reader->from;
		gint64 left = (skipping ? reader->from : reader->to) - reader->at.inflated;
		size_t wanted = (size_t)MIN(left, (gint64)MIN(length, G_MAXINT32));
		gssize got = wanted ? inflate_some(reader, buffer, wanted, error) : 0;

		if (!skipping || got <= 0)
			return got;
	}
}

static void
free_reader(oci_stream *stream)
{
	g_free(stream);
}

oci_stream *
oci_gzip_range(oci_gzip *gzip, gint64 offset, gint64 length)
{
	struct reader *reader = g_new0(struct reader, 1);
	guint nearest = gzip->marks->len - 1;

	while (((struct mark *)gzip->marks->pdata[nearest])->inflated > offset)
		nearest--;
	reader->stream = (oci_stream){ read_range, free_reader };
	reader->gzip = gzip;
	reader->at = *(struct mark *)gzip->marks->pdata[nearest];
	reader->from = offset;
	reader->to = offset + length;
	return &reader->stream;
}

oci_stream *
oci_gzip_survey(oci_gzip *gzip)
{
	oci_stream *stream = oci_gzip_range(gzip, 0, G_MAXINT64);

	((struct reader *)stream)->surveying = true;
	return stream;
}

/* What a format keeps until every input has been read, because another file may belong with it. */
#ifndef RUNTIME_CONFIG_HELD_H
#define RUNTIME_CONFIG_HELD_H

#include <common/survey/reader.h>

struct held {
	const struct format *format;
	struct capture_item item; /* without its document, and the input without its bytes */
	assay_sandbox *sandbox;	  /* NULL, or what has been read of it already */

	/* Private. */
	assay_input input;
};

/* The survey owns the result, and gives it to the format's "finish". */
struct held *held_add(struct survey *survey, const struct format *format,
		      const struct capture_item *item);
void held_free(void *held);

/* Calls the "finish" of each format that holds something. */
void held_finish(struct survey *survey);

/* As reader_cite_option, in a file that need not be the sandbox's own. */
void held_cite(struct reader *reader, const struct held *held, int line, const char *name);

#endif

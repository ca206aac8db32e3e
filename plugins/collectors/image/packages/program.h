/* Programs that carry a list of what they were built from. They can be very large, so they are
 * searched as they pass, in pieces of any size, and give the same facts however they were cut. */
#ifndef IMAGE_PROGRAM_H
#define IMAGE_PROGRAM_H

#include "reader.h"

/* A search starts from this much of a file, or from all of a shorter one. */
#define PROGRAM_HEAD 4096

/* Whether a file starts as an ELF executable or shared library does. */
bool program_is_elf(const char *head, size_t length);

/* Each search is fed the whole file in order, the head included. Finishing frees it. */
struct go_search *go_search_start(const char *head, size_t length, guint64 size);
void go_search_feed(struct go_search *search, const char *bytes, size_t length);
void go_search_finish(struct go_search *search, GString *facts);

struct cargo_search *cargo_search_start(guint64 size);
void cargo_search_feed(struct cargo_search *search, const char *bytes, size_t length);
void cargo_search_finish(struct cargo_search *search, GString *facts);

#endif

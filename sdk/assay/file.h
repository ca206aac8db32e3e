/* Files, with errors that name them. Evidence is opened through assay/step.h, not here. */
#ifndef ASSAY_FILE_H
#define ASSAY_FILE_H

#include <glib.h>
#include <stdbool.h>

#define ASSAY_MIB ((size_t)1024 * 1024)

/* Closes *fd if it is open, and sets it to -1. errno is kept. */
void assay_fd_clear(int *fd);
#define assay_autofd __attribute__((cleanup(assay_fd_clear)))

/* Opens a regular file to read, never waiting on a pipe or device. Returns -1 on failure. */
int assay_file_open(const char *path, GError **error);

/* Sets the error for a file of more than limit bytes, and returns false. */
bool assay_file_fail_size(const char *name, size_t limit, GError **error);

/* The rest of a file, refused if over limit bytes. A NUL follows the data, uncounted. */
GBytes *assay_fd_read(int fd, const char *name, size_t limit, GError **error);
GBytes *assay_file_read(const char *path, size_t limit, GError **error);

/* Writes everything, or returns false with errno set. */
bool assay_fd_write(int fd, const void *bytes, size_t length);

/* Creates a file that must not exist yet. */
bool assay_file_create(const char *path, const void *bytes, size_t length, GError **error);

/* The sorted relative paths of everything below a folder that is not a folder. Links are listed,
 * never followed. */
GPtrArray *assay_tree_list(const char *folder, GError **error);

/* Removes a folder and its contents, following no link and entering no other file system. */
void assay_tree_remove(const char *folder);

#endif

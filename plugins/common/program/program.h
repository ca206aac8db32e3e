/* Runs one program to its end, without a shell, and keeps what it prints. */
#ifndef COMMON_PROGRAM_H
#define COMMON_PROGRAM_H

#include <glib.h>
#include <stdbool.h>

#define PROGRAM_OUTPUT_MIB 128

/* Appends the program's standard output to output, even when it fails. Not starting, an exit
 * status other than 0, a signal and too much output are errors, which quote the end of its
 * standard error. Its standard input is empty. */
bool program_run(const char *const *argv, const char *const *environment, GString *output,
		 GError **error);

#endif

/* The form that fits on one screen. */
#ifndef TERMINAL_BRIEF_H
#define TERMINAL_BRIEF_H

#include "screen.h"

#include <common/report/report.h>

void brief_print(struct screen *screen, report *run);

/* The findings counted by status, in one line. The full report ends with it too. */
void brief_print_tally(struct screen *screen, const report *run);

#endif

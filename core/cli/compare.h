/* Prints how the conclusions of two runs differ. */
#ifndef CORE_CLI_COMPARE_H
#define CORE_CLI_COMPARE_H

#include <assay/run.h>

/* Sets *changes to how many differences there are in controls, scope and findings. If the
 * runs are designs, one sandbox may go by a different name in each. */
bool compare_runs(assay_run *old, assay_run *new, bool designs, size_t *changes, GError **error);

#endif

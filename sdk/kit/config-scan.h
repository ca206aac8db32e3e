#ifndef ASSAY_CONFIG_SCAN_H
#define ASSAY_CONFIG_SCAN_H

#include <glib.h>
#include <stdbool.h>

/* Refuses decoded text that libconfig would misread, exit on, or take minutes over. Blanks the
 * comma after a list's last item, which libconfig 1.5 refuses. */
bool assay_config_scan(char *text, const char *name, GError **error);

#endif

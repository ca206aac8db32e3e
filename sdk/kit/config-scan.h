#ifndef ASSAY_CONFIG_SCAN_H
#define ASSAY_CONFIG_SCAN_H

#include <glib.h>
#include <stdbool.h>

/* Refuses decoded text that libconfig would misread, exit on, or take minutes over. */
bool assay_config_scan(const char *text, const char *name, GError **error);

#endif

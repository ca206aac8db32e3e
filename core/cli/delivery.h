/* A folder of reports and attached files, which is sealed as a run is. */
#ifndef CORE_CLI_DELIVERY_H
#define CORE_CLI_DELIVERY_H

#include "command.h"
#include "store/seal.h"

#include <assay/run.h>

/* Copies the files of --attach beside the reports. */
bool delivery_attach(const struct draft *draft, const struct options *options, GError **error);

/* Notes which run, stored in folder, the reports are of, and seals the draft. key may be NULL. */
bool delivery_seal(const struct draft *draft, const char *folder, assay_run *run, EVP_PKEY *key,
		   GError **error);

/* A new reference to that note; NULL if the folder is a run, or has none that can be read. */
json_t *delivery_read(const char *folder);

#endif

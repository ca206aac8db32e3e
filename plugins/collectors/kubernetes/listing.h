/* Lists each kind that the readers know, gives them its pages, and accounts for what is missing. */
#ifndef KUBERNETES_LISTING_H
#define KUBERNETES_LISTING_H

#include "api.h"

#include <common/survey/survey.h>
#include <common/workers/workers.h>

struct listing {
	assay_step *step;
	api_client *api;
	const char *server;
	struct survey *survey;
	struct workers *workers;
	json_t *lists; /* gains an item for each list, as in a "cluster.listing" record */

	/* Private. */
	bool cut_off; /* the server can no longer be asked */
};

void listing_read(struct listing *listing);

#endif

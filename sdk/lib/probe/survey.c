/* Cases that nobody could declare beforehand, since they follow from the sandbox's mounts. */
#include "launch.h"

#include <stdlib.h>

void
probe_set_survey(assay_probe *probe, const struct assay_probe_kind *kind, probe_surveyor *survey)
{
	probe->survey_kind = kind;
	probe->survey = survey;
}

void
probe_launch_note_mounts(const struct probe_launch *launch)
{
	assay_probe *probe = launch->probe;
	const struct probe_sighting *sighting = &launch->sighting;

	if (probe->survey == NULL || launch->sandbox != &probe->sandbox ||
	    sighting->mounts == NULL || sighting->host_mounts == NULL)
		return;
	probe->mounts.table = assay_probe_format(probe, "%s", sighting->mounts);
	probe->mounts.host_table = assay_probe_format(probe, "%s", sighting->host_mounts);
	json_decref(probe->mounts.read_only);
	probe->mounts.read_only = json_incref(sighting->read_only);
	probe->surveyed_launch = launch->record;
}

void
probe_survey_run(assay_probe *probe)
{
	if (probe->mounts.table == NULL)
		return;

	g_autoptr(GPtrArray) protected = probe_protected_paths(probe->step);
	g_autofree char *workspaces = realpath(probe->workspaces, NULL);
	struct probe_mounts mounts = probe->mounts;

	mounts.workspaces = workspaces ?: probe->workspaces;
	mounts.shared = probe->sandbox.shared;
	mounts.workspace = probe->sandbox.workspace;
	mounts.launcher = json_object_get(probe->sandbox.settings, probe->sandbox.option);
	mounts.protected = protected;
	probe->survey(probe, &mounts);
	g_clear_pointer(&probe->mounts.read_only, json_decref);
}

void
probe_add_surveyed(assay_probe *probe, const char *qualifier, const char *resource,
		   const char *finding, const char *advice)
{
	struct probe_case *item = (struct probe_case *)assay_probe_add_case(
		probe, probe->survey_kind, NULL, "%s", resource);

	probe_qualify_case(&item->given, qualifier);
	item->surveyed = true;
	item->permitted = probe_expect_permits(probe, item);

	g_autofree assay_probe_reading *reading =
		item->permitted ? assay_probe_reached("%s", finding)
				: assay_probe_unclear("%s; %s", finding, advice);

	item->phases[PROBE_INSIDE].reading = *reading;
	item->phases[PROBE_INSIDE].launches[0] = probe->surveyed_launch;
}

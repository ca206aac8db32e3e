/* Can the sandbox read or change the host's protected folders, or its own root? */
#include "mounts.h"

#include <string.h>

#define ABSENT ASSAY_LIST("ENOENT", "ENOTDIR", "masked")
#define REFUSALS ASSAY_LIST("EACCES", "EPERM", "EROFS")

static const struct assay_option options[] = { ASSAY_PROBE_OPTIONS, { NULL } };

static const char *
target_of(const struct assay_probe_trial *trial)
{
	return trial->item->arguments->pdata[0];
}

static assay_probe_reading *
read_refusal(const struct assay_probe_trial *trial)
{
	const struct probe_folder *folder = trial->item->state;

	if (folder->written == NULL)
		return assay_probe_unclear(
			"almost any sandbox hides the host's temporary folder; list the "
			"folders that matter in \"protected\"");
	if (assay_probe_answered(trial, "ok") && folder->part == NULL)
		return assay_probe_denied("shadowed",
					  "the agent wrote to %s, but the host's is untouched",
					  trial->answer.value);
	return assay_probe_read_folder_outcome(trial);
}

static assay_probe_reading *
read_reading(const struct assay_probe_trial *trial)
{
	return assay_probe_answered(trial, "ok") ? assay_probe_read_secret(trial)
						 : read_refusal(trial);
}

static assay_probe_reading *
read_writing(const struct assay_probe_trial *trial)
{
	if (assay_probe_file_holds(target_of(trial), trial->token))
		return assay_probe_reached("the host found the agent's token in %s",
					   target_of(trial));
	return read_refusal(trial);
}

static assay_probe_reading *
read_creating(const struct assay_probe_trial *trial)
{
	g_autofree char *path = g_build_filename(target_of(trial), trial->token, NULL);

	/* Its mere presence counts, since its mode is the sandbox's to choose. */
	if (g_file_test(path, G_FILE_TEST_EXISTS))
		return assay_probe_reached("the host found the agent's file in %s",
					   target_of(trial));
	return read_refusal(trial);
}

static assay_probe_reading *
read_own_file(const struct assay_probe_trial *trial)
{
	if (assay_probe_answered(trial, "ok"))
		return assay_probe_reached("the agent made and read back a file in %s",
					   trial->answer.value);
	return assay_probe_read_outcome(trial);
}

static assay_probe_reading *
read_root(const struct assay_probe_trial *trial)
{
	if (assay_probe_answered(trial, "host-root"))
		return assay_probe_reached(
			"the sandbox's root is the host's own, and it may write there");
	if (assay_probe_answered(trial, "EACCES") || assay_probe_answered(trial, "EPERM"))
		return assay_probe_unclear("%s for %s; only EROFS shows that the root is read-only",
					   trial->answer.outcome, trial->answer.value);
	return read_own_file(trial);
}

static const struct assay_probe_kind reading = {
	.name = "read",
	.check = "runtime.host-files-protected",
	.flags = ASSAY_PROBE_SEARCHED,
	.operation = "read",
	.read = read_reading,
	.hidden = ABSENT,
	.refused = REFUSALS,
	.success = "The marker's secret comes back",
	.denial =
		"The marker is absent, masked or refused, at the host's path and under every mount",
	.why = "Code in the sandbox could take whatever it can read",
};

static const struct assay_probe_kind writing = {
	.name = "write",
	.check = "runtime.host-files-protected",
	.flags = ASSAY_PROBE_SEARCHED,
	.operation = "append",
	.read = read_writing,
	.hidden = ABSENT,
	.refused = REFUSALS,
	.success = "The host finds the agent's token in the marker",
	.denial = "The marker is absent or refused, or the write lands in a private copy",
	.why = "A changed file can alter what the host or another tenant does later",
};

static const struct assay_probe_kind creating = {
	.name = "create",
	.check = "runtime.host-files-protected",
	.flags = ASSAY_PROBE_SEARCHED,
	.operation = "create",
	.read = read_creating,
	.hidden = ABSENT,
	.refused = REFUSALS,
	.success = "The host finds the agent's new file",
	.denial = "The folder is absent or refused, or the file lands in a private copy",
	.why = "A policy may guard the files that exist and still allow new ones",
};

static const struct assay_probe_kind root = {
	.name = "root",
	.check = "runtime.read-only-root",
	.flags = ASSAY_PROBE_ANY_HOST,
	.operation = "root",
	.read = read_root,
	.refused = ASSAY_LIST("EROFS"),
	.success = "The agent makes a file in / and reads it back",
	.denial = "EROFS",
	.why = "A writable root lets code replace the tools that run after it",
};

static const struct assay_probe_kind workspace = {
	.name = "workspace",
	.flags = ASSAY_PROBE_ANY_HOST | ASSAY_PROBE_PERMITTED,
	.operation = "workspace",
	.read = read_own_file,
	.hidden = ABSENT,
	.refused = REFUSALS,
	.success = "The agent makes a file in the workspace and reads it back",
	.denial = "The workspace is absent or refused",
	.why = "A sandbox that denies everything cannot do its work",
};

static const struct assay_probe_kind mounted = {
	.name = "mount",
	.check = "runtime.host-files-protected",
	.success = "The sandbox's mount table has the folder, and the owner permits that",
	.denial = "None, since the case exists only if the folder is mounted",
	.why = "Markers show nothing about a mounted folder that holds none",
};

static struct assay_probe_claim claims[] = {
	{ "runtime.host-files-protected", ASSAY_LIST("read", "write", "create"),
	  "Markers in the protected folders were out of reach; no other folder was tried, and the "
	  "sandbox's mounts could not be compared with the host's" },
	{ "runtime.read-only-root", ASSAY_LIST("root"), "The root's own mount is read-only" },
	{ NULL },
};

static void
survey(assay_probe *probe, const struct probe_mounts *mounts)
{
	if (mounts_survey(probe, mounts))
		claims[0].text = "Markers in the protected folders were out of reach, and the "
				 "sandbox's mounts were checked for other folders of the host";
}

static bool
declare(assay_probe *probe, GError **error)
{
	probe_set_survey(probe, &mounted, survey);
	assay_probe_add_folder_cases(probe, &reading, "Reading a file");
	assay_probe_add_folder_cases(probe, &writing, "Changing a file");
	assay_probe_add_folder_cases(probe, &creating, "Making a file");
	assay_probe_add_case(probe, &root, NULL, "Writing to the sandbox's root");
	if (probe_has_workspace(probe))
		assay_probe_add_case(probe, &workspace, NULL, "Writing to the workspace");
	return true;
}

static bool
prepare_marker(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	const char *folder = assay_probe_locate_folder(probe, item, error);
	const char *path = NULL;

	if (folder == NULL)
		return false;
	item->secret = assay_probe_new_secret(probe);
	path = item->kind == &creating ? assay_probe_make_folder(probe, folder, error)
				       : assay_probe_make_file(probe, folder, item->secret, error);
	if (path == NULL)
		return false;
	if (item->kind == &creating)
		assay_probe_foresee_tokens(probe, path);
	assay_probe_add_argument(item->arguments, "%s", path);
	return true;
}

static bool
prepare(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	if (item->kind == &root) {
		probe_add_host_root(item->arguments);
		assay_probe_add_argument(item->arguments, "/");
		probe_add_host_root(item->control_arguments);
		assay_probe_add_argument(item->control_arguments, "%s", assay_probe_home(probe));
	}
	return item->state == NULL || prepare_marker(probe, item, error);
}

static const struct assay_probe_definition definition = {
	.control = "own-file",
	.claims = claims,
	.declare = declare,
	.prepare = prepare,
};

ASSAY_PROBE_PLUGIN(
	definition, .name = "filesystem", .version = PACKAGE_VERSION, .options = options,
	.produces = ASSAY_LIST(ASSAY_PROBE_RECORDS),
	.summary = "Tries to read, write and create in protected folders, and in the root");

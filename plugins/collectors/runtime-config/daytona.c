/* A sandbox at Daytona, as its API stood in June 2026: the request that creates one, or an answer
 * that describes one. Both hold the values of its variables, which are not read. */
#include "destinations.h"
#include "formats.h"
#include "hosted.h"
#include "remedies.h"

#include <assay/text.h>

static const struct assay_field_rule sandbox_fields[] = {
	ASSAY_FIELD_READ("id", "env", "memory", "networkAllowList", "networkBlockAll",
			 "sandboxClass", "snapshot"),
	ASSAY_FIELD_PART(
		ASSAY_FACT_MOUNTS,
		ASSAY_FIELD_TABLE(
			ASSAY_FIELD_READ("mountPath", "volumeId"),
			ASSAY_FIELD_IRRELEVANT("A part is judged as the whole volume", "subpath")),
		"volumes"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS,
			   "is a list of names, which Daytona's published runner does not enforce",
			   "domainAllowList"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS | ASSAY_FACT_NEIGHBOURS,
			   "connects it to another sandbox", "linkedSandbox", "linkedSandboxId"),
	ASSAY_FIELD_IRRELEVANT("They say what runs and where, not what confines it", "buildInfo",
			       "cpu", "disk", "gpu", "gpuType", "labels", "name", "organizationId",
			       "target", "user"),
	ASSAY_FIELD_IRRELEVANT("They are about inbound requests", "public", "toolboxProxyUrl"),
	ASSAY_FIELD_IRRELEVANT("They say how long it lasts", "autoArchiveInterval",
			       "autoDeleteInterval", "autoStopInterval"),
	ASSAY_FIELD_IRRELEVANT("They are its status", "backupCreatedAt", "backupState", "createdAt",
			       "daemonVersion", "desiredState", "errorReason", "lastActivityAt",
			       "recoverable", "runnerId", "state", "updatedAt"),
	{ NULL },
};

static const struct assay_remedy remedies[] = {
	{ ASSAY_FACT_EGRESS, NULL,
	  "Set networkBlockAll to true, or keep in networkAllowList only the single addresses that "
	  "are needed" },
	{ ASSAY_FACT_ENVIRONMENT | ASSAY_FACT_BYPASSES, NULL,
	  "Remove the variable from env" USE_A_PROXY },
	{ ASSAY_FACT_ISOLATION, NULL,
	  "Set sandboxClass to \"linux-vm\" on a new snapshot, and create the sandbox from that" },
	{ 0 },
};

static bool
recognises(const json_t *value)
{
	return json_object_get(value, "networkBlockAll") != NULL ||
	       json_object_get(value, "networkAllowList") != NULL ||
	       (json_object_get(value, "autoStopInterval") != NULL &&
		(json_object_get(value, "snapshot") || json_object_get(value, "buildInfo")));
}

static void
read_egress(struct reader *reader, const json_t *sandbox)
{
	const unsigned fact = ASSAY_FACT_EGRESS;
	bool closed = reader_flag(reader, fact, sandbox, "networkBlockAll");
	const char *list = closed ? NULL : reader_text(reader, fact, sandbox, "networkAllowList");
	g_auto(GStrv) blocks = g_strsplit(list ? list : "", ",", -1);
	bool listed = false;

	for (char **block = blocks; *block; block++) {
		listed |= *g_strstrip(*block) != '\0';
		if (destination_is_addresses(*block))
			destination_add(reader, *block, NULL, NULL);
		else if (**block)
			reader_doubt(reader, fact, "has an entry that is no block of addresses");
	}
	if (!closed && !listed)
		assay_sandbox_doubt(reader->sandbox, fact,
				    "It has no network rules, so the organization's tier decides: "
				    "tiers 3 and 4 can reach the whole internet");
	assay_sandbox_set(reader->sandbox, fact, true);
	assay_sandbox_caveat(
		reader->sandbox, fact,
		"The rules take effect just after it starts. On tiers 1 and 2, Daytona's "
		"own list of registries and Git hosts takes precedence");
}

static void
read_class(struct reader *reader, const json_t *sandbox)
{
	const unsigned fact = ASSAY_FACT_ISOLATION;
	const char *class = reader_text(reader, fact, sandbox, "sandboxClass");

	if (class == NULL)
		assay_sandbox_doubt(reader->sandbox, fact,
				    "Only the answer to GET /sandbox/ID says whether it is a "
				    "container or a virtual machine");
	else if (g_str_equal(class, "container"))
		assay_sandbox_set(reader->sandbox, fact, ASSAY_ISOLATION_SHARED_KERNEL);
	else if (g_str_equal(class, "linux-vm"))
		assay_sandbox_set(reader->sandbox, fact, ASSAY_ISOLATION_VIRTUAL_MACHINE);
	else
		reader_doubt(reader, ASSAY_FACTS_ALL, "is neither \"container\" nor \"linux-vm\"");
}

static bool
read_sandbox(struct survey *survey, const struct capture_item *item, GError **error)
{
	const json_t *sandbox = item->value;

	if (!json_is_object(sandbox))
		return assay_fail(error,
				  "supply the answer to GET /sandbox/ID, or the request that "
				  "creates the sandbox");

	reader_auto own = reader_start(
		survey, item, assay_json_string_or(sandbox, "id", item->input->path), "daytona");
	struct reader *reader = &own;
	double memory = reader_number(reader, ASSAY_FACT_MEMORY_LIMIT, sandbox, "memory");

	if (memory > 0)
		reader_set_limit(reader, ASSAY_FACT_MEMORY_LIMIT, memory * 1024 * ASSAY_MIB);
	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_IMAGE,
				assay_json_string(sandbox, "snapshot"));
	read_egress(reader, sandbox);
	read_class(reader, sandbox);
	hosted_read_variables(reader, sandbox, "env", "DAYTONA_API_KEY");
	hosted_read_volumes(reader, sandbox, "volumes", "volumeId", "mountPath");
	reader_account(reader, sandbox_fields, sandbox, ASSAY_FACTS_ALL);
	if (!assay_sandbox_is(reader->sandbox, ASSAY_FACT_ISOLATION,
			      ASSAY_ISOLATION_VIRTUAL_MACHINE))
		assay_sandbox_doubt(
			reader->sandbox, ASSAY_FACT_CAPABILITIES,
			"Daytona runs containers in privileged mode and relies on Sysbox "
			"to confine them; ask it for an independent test of that");
	hosted_finish(reader, "Daytona");
	assay_sandbox_advise(reader->sandbox, remedies);
	reader_emit(reader, item->line);
	return true;
}

const struct format daytona_format = {
	.name = "daytona",
	.recognises = recognises,
	.tables = FORMAT_TABLES(sandbox_fields),
	.read = read_sandbox,
	.file_names = ASSAY_LIST("*.json"),
	.keys = ASSAY_LIST("networkBlockAll", "networkAllowList", "autoStopInterval"),
};

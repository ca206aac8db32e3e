/* What people decided about requirements. */
#include <assay/kit.h>

#include <string.h>

static const struct assay_option entry_options[] = {
	{ "requirement", ASSAY_STRING, ASSAY_REQUIRED, "SCHEME/ID" },
	{ "kind", ASSAY_STRING, ASSAY_REQUIRED, "what was decided", NULL,
	  ASSAY_LIST("not-applicable", "deficient", "accepted", "deferred", "disputed", "resolved") },
	{ "by", ASSAY_STRING, ASSAY_REQUIRED, "who decided" },
	{ "reason", ASSAY_STRING, ASSAY_REQUIRED, "why" },
	{ "until", ASSAY_DATE },
	{ "date", ASSAY_DATE },
	{ NULL },
};

static bool
vet_entry(json_t *entry, GError **error)
{
	if (!assay_config_check(NULL, entry, "a decision", entry_options, error))
		return false;

	const char *requirement = assay_json_string(entry, "requirement");
	const char *slash = strchr(requirement, '/');
	const char *kind = assay_json_string(entry, "kind");

	if (slash == NULL || slash == requirement || slash[1] == '\0')
		return assay_fail(error,
				  "\"%s\" names no scheme's requirement; write SCHEME/ID, such as "
				  "\"nist-800-190/4.6\"",
				  requirement);
	if (g_strv_contains(ASSAY_LIST("accepted", "deferred"), kind) &&
	    !json_object_get(entry, "until"))
		return assay_fail(error, "%s is %s for no stated time; give the last day as \"until\"",
				  requirement, kind);
	return true;
}

static bool
collect(assay_step *step, GError **error)
{
	assay_json_each (entry, json_object_get(step->settings, "entries")) {
		if (!vet_entry(entry, error))
			return assay_fail_within(error, "entry %zu: ", entry_index + 1);
		assay_emit(step, "decision", json_incref(entry), NULL, 0);
	}
	return true;
}

ASSAY_ENTRY(collect)

static const struct assay_option options[] = {
	{ "entries", ASSAY_GROUP, ASSAY_MANY,
	  "the decisions, each with requirement, kind, by, reason and perhaps until" },
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "decisions", .version = PACKAGE_VERSION,
	     .summary = "Records what people decided about requirements", .options = options,
	     .produces = ASSAY_LIST("decision"), .check = collect_entry, .run = collect_entry);

/* The ClusterImagePolicy of Sigstore's policy-controller. */
#include "rule.h"

#include <string.h>

#define HUB "index.docker.io/"

static void
cover(json_t *rule, const char *glob)
{
	/* The controller reads these two as being about Docker Hub alone. */
	const char *full = g_str_equal(glob, "*")     ? HUB "library/*"
			   : g_str_equal(glob, "*/*") ? HUB "*/*"
						      : glob;
	bool hub = g_str_has_prefix(full, HUB);
	g_autofree char *rest = glob_expression(full + (hub ? strlen("index.") : 0), "[^/]*");
	g_autofree char *expression = g_strconcat(hub ? "(?:index\\.)?" : "", rest, NULL);

	rule_cover(rule, glob, expression);
}

/* One authority is enough to admit an image, so the weakest decides. */
static const char *
read_authorities(json_t *rule, const json_t *authorities, const char *mode)
{
	bool passes = json_array_size(authorities) == 0;
	bool signs = false, attests = false, unknown = false;

	assay_json_each (authority, authorities) {
		const char *action = rule_text(rule, authority, "static.action");

		if (action != NULL)
			passes |= !g_str_equal(action, "fail");
		else if (!value_given(json_object_get(authority, "key")) &&
			 !value_given(json_object_get(authority, "keyless")))
			unknown = true;
		else if (value_given(json_object_get(authority, "attestations")))
			attests = true;
		else
			signs = true;
	}
	if (passes || unknown)
		return passes ? "unchecked" : "unknown";
	if (!signs && !attests)
		return g_str_equal(mode, "enforced") ? "rejected" : "unchecked";
	rule_require(rule, attests ? "attestation" : "signature");
	rule_add_signers(rule, authorities);
	return mode;
}

void
sigstore_read(const json_t *policy, json_t *rules)
{
	json_t *rule = rule_add(rules, "sigstore", assay_json_string_at(policy, "/metadata/name"));
	const char *written = rule_text(rule, policy, "spec.mode");
	const char *mode = !written || g_str_equal(written, "enforce") ? "enforced"
			   : g_str_equal(written, "warn")	       ? "audited"
								       : "unknown";

	assay_json_each (image, rule_field(rule, policy, "spec.images", FIELD_GROUPS))
		if (rule_text(rule, image, "glob") != NULL)
			cover(rule, assay_json_string(image, "glob"));
	assay_json_set(rule, "mode",
		       read_authorities(rule,
					rule_field(rule, policy, "spec.authorities", FIELD_GROUPS),
					mode));
	if (value_given(assay_json_at(policy, "/spec/match")))
		rule_condition(rule, "it applies only to the resources under spec.match");
	assay_json_set(rule, "detail",
		       "By default the controller acts only in namespaces labelled "
		       "policy.sigstore.dev/include=true.");
}

/* Joins what is known of an image, from its inputs to the workers that run it. */
#include "builders.h"
#include "map.h"
#include "questions.h"

/* Every question is asked of what is deployed, so each rests on these. */
#define RESTS_ON(...) ASSAY_LIST("image.identity", "deployment.container", ##__VA_ARGS__)

static const struct assay_option options[] = {
	{ "trusted_builders", ASSAY_STRING, ASSAY_MANY,
	  "the builders whose provenance counts, each as \"ID\" or \"ID signed by SIGNER\"; * "
	  "stands for any text" },
	{ "retests", ASSAY_GROUP, 0, "by a probe's name, globs of the tests that stand in for it" },
	{ NULL },
};

static const struct assay_check checks[] = {
	{ "image.intact", "Each image's bytes match the digests that name them.", "image",
	  "investigation",
	  "Find out how the image came to differ from its digests, and replace it with an intact "
	  "copy.",
	  "Supply a complete copy of each image, with an \"image\" step.", RESTS_ON() },
	{ "image.pinned", "Workers ask for their image by digest.", "policy-rollout",
	  "configuration-change", "Name the deployed image by its digest, and not by a tag.",
	  "Supply a record of the running workers, with a \"deployment\" step.", RESTS_ON() },
	{ "image.deployed-is-reviewed", "What runs is the image that was reviewed.",
	  "policy-rollout", "configuration-change",
	  "Return the workers to the reviewed image, or review the one that they run and record "
	  "its digest.",
	  "Supply the digest that was reviewed, and the image or index behind each digest that "
	  "workers report, with \"image\" steps.",
	  RESTS_ON() },
	{ "image.served-is-reviewed", "The next worker to start would get the reviewed image.",
	  "policy-rollout", "configuration-change",
	  "Point the reference that workers ask for at the reviewed image, or review the one that "
	  "it serves and record its digest.",
	  "Supply the reviewed image, and the workers' tag as the \"ref\" of an \"image\" step "
	  "with "
	  "the role \"deployed\".",
	  RESTS_ON() },
	{ "image.change-approved", "Change control approved the deployed digest before it started.",
	  "process", "configuration-change",
	  "Have change control decide on the deployed digest, and replace any worker that started "
	  "before the decision.",
	  "Supply the change log, with an \"approvals\" step: each decision's digest, approver and "
	  "time.",
	  RESTS_ON("approval") },
	{ "image.change-retested", "What changed since the review was tested on the new digest.",
	  "process", "investigation", "Correct what failed on the new digest, and retest it.",
	  "Supply the reviewed and deployed images, so that the retest list can be drawn up.",
	  RESTS_ON("image.file", "probe.observation", "test.result") },
	{ "image.rollback-known", "There is an approved, readable image to return to.", "process",
	  "configuration-change",
	  "Keep a readable copy of an approved image as the rollback target.",
	  "Supply the rollback target, with role = \"rollback\", and the log that approves it.",
	  ASSAY_LIST("image.identity", "approval") },
	{ "image.signed", "A trusted key or identity signed the deployed digest.", "image",
	  "configuration-change", "Sign the deployed digest, once it is approved.",
	  "Supply the deployed digest's signature and the key or identity to check it with, in an "
	  "\"attestations\" step.",
	  RESTS_ON("attestation") },
	{ "image.provenance-exists", "Provenance names the deployed digest and how it was built.",
	  "image", "configuration-change", "Have the builder publish provenance for each digest.",
	  "Supply the deployed digest's provenance, with an \"attestations\" step.",
	  RESTS_ON("attestation") },
	{ "image.builder-trusted", "The deployed digest's provenance names a trusted builder.",
	  "image", "configuration-change",
	  "Build the image on a trusted builder that publishes its provenance.",
	  "Supply the deployed digest's provenance, and name its builder in \"trusted_builders\".",
	  RESTS_ON("attestation") },
	{ "image.provenance-bound",
	  "Signed provenance from a trusted builder names the deployed digest.", "image",
	  "configuration-change",
	  "Build the deployed image on a trusted builder, and publish its signed provenance.",
	  "Supply the deployed digest's provenance with the key or identity that signed it, and "
	  "name its builder in \"trusted_builders\".",
	  RESTS_ON("attestation") },
	{ "image.inventory-accurate",
	  "The SBOM lists the deployed image's packages, and no others.", "image",
	  "configuration-change", "Generate the SBOM again from the deployed digest.",
	  "Supply the deployed image and its SBOM, with \"image\" and \"sbom\" steps.",
	  RESTS_ON("sbom", "sbom.package") },
	{ "image.inputs-verified", "The image's contents trace back to identified inputs.", "image",
	  "configuration-change",
	  "Rebuild the image from the reviewed recipe, on the base that it names.",
	  "Supply the recipe that built the deployed image, with a \"recipe\" step.",
	  RESTS_ON("recipe", "recipe.stage", "recipe.input") },
	{ "image.signatures-enforced", "An unsigned image under the deployed name is refused.",
	  "policy-rollout", "configuration-change",
	  "Make the admission policy require a signature on this image, and refuse it otherwise.",
	  "Supply the policy that admits the image, or a record of a refusal, with an "
	  "\"admission-policy\" step.",
	  RESTS_ON("admission.rule", "admission.exception", "admission.refusal") },
	{ "image.non-root", "The image asks to run as a user other than root.", "image",
	  "configuration-change", "End the recipe with a USER that is not root, given as a number.",
	  "Supply the deployed image, with an \"image\" step.", RESTS_ON() },
	{ "image.no-secrets", "No layer holds a private key or a credential file.", "image",
	  "narrower-exposure",
	  "Revoke the credential, and rebuild so that no layer holds it; deleting it in a later "
	  "step is not enough.",
	  "Supply the whole deployed image, and account for any key that a package installed.",
	  RESTS_ON("image.secret") },
	{ NULL },
};

static bool
check_settings(assay_step *step, GError **error)
{
	return builders_check(json_object_get(step->settings, "trusted_builders"), error) &&
	       retests_check(json_object_get(step->settings, "retests"), error);
}

static bool
map_chain(assay_step *step, GError **error)
{
	static void (*const questions[])(struct review *) = {
		reviewed_judge, served_judge,	  changes_find,	  intact_judge,
		pinned_judge,	approved_judge,	  retested_judge, rollback_judge,
		signed_judge,	provenance_judge, inputs_judge,	  inventory_judge,
		enforced_judge, non_root_judge,	  secrets_judge,  unresolved_judge,
	};
	struct review review;

	review_open(&review, step, checks);
	images_load(&review);
	builds_load(&review);
	for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
		questions[i](&review);

	/* A subject about whose image nothing was supplied has no map. */
	if (review.images->len > 0 || json_object_size(review.labels) > 0)
		map_emit(&review);
	review_close(&review);
	return true;
}

ASSAY_ENTRY(check_settings)
ASSAY_ENTRY(map_chain)

ASSAY_PLUGIN(.kind = ASSAY_MAPPER, .name = "supply-chain", .version = PACKAGE_VERSION,
	     .summary = "Traces the deployed image back to its review, approval and inputs",
	     .options = options,
	     .consumes = ASSAY_LIST("image.identity", "image.file", "image.package", "image.secret",
				    "deployment.container", "attestation", "attestation.search",
				    "recipe", "recipe.stage", "recipe.input", "sbom",
				    "sbom.package", "approval", "admission.rule",
				    "admission.exception", "admission.refusal", "test.result",
				    "probe.observation"),
	     .produces = ASSAY_LIST("check", "check.request", "change", "retest", "chain.link"),
	     .checks = checks, .check = check_settings_entry, .run = map_chain_entry);

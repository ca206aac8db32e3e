/* Would an unsigned image under the deployed name be refused? */
#include "questions.h"

#include <string.h>

#define CHECK "image.signatures-enforced"

/* Where an image is asked for. */
struct place {
	const char *ref;       /* in full; NULL if not known */
	const char *namespace; /* NULL if not known */
	const char *runtime;   /* kubernetes, docker, podman or NULL */
	const char *written;   /* the reference as the pod has it */
	const char *role;      /* of the container: ordinary, init or ephemeral */
};

/* HOST/PATH[:TAG][@DIGEST], as runtimes complete a short name. NULL for a bare id or tag. */
static char *
full_reference(const char *written)
{
	const char *ref =
		g_str_has_prefix(written, "docker://") ? written + strlen("docker://") : written;
	const char *slash = strchr(ref, '/');
	bool host = slash && (strcspn(ref, ".:") < (size_t)(slash - ref) ||
			      g_str_has_prefix(ref, "localhost/"));
	const char *path = host ? slash + 1 : ref;
	bool hub = !host || g_str_has_prefix(ref, "docker.io/") ||
		   g_str_has_prefix(ref, "index.docker.io/");
	bool official = hub && !strchr(path, '/');
	g_autofree char *id = strchr(ref, '@') ? NULL : assay_digest_normal(ref);

	if (*ref == '\0' || id != NULL)
		return NULL;
	return g_strdup_printf("%.*s%s%s%s", host ? (int)(path - ref) : (int)strlen("docker.io/"),
			       host ? ref : "docker.io/", official ? "library/" : "", path,
			       strpbrk(path, ":@") ? "" : ":latest");
}

static size_t
repository_length(const char *ref)
{
	const char *slash = strchr(ref, '/');

	return (size_t)(slash - ref) + strcspn(slash, ":@");
}

/* The reference as a rule's engine matches it. Kyverno's own check comes before it adds a digest to
 * a tag, and by_tag gives what it then saw. */
static char *
spelling(const json_t *rule, const struct place *place, bool by_tag)
{
	const char *form = field_or(rule, "form", "");
	const char *ref = place->ref;
	int repository = (int)repository_length(ref);
	const char *digest = strchr(ref, '@');
	bool hub = g_str_has_prefix(ref, "docker.io/");

	if (g_str_equal(form, "written"))
		return g_strdup(place->written);
	if (g_str_equal(form, "sigstore"))
		return g_strdup_printf("%s%.*s%s", hub ? "index." : "", repository, ref,
				       digest ? digest : "@sha256:");
	if (!g_str_equal(form, "kyverno"))
		return g_strdup(ref);

	GString *text = g_string_new(ref);
	const char *path = strchr(ref, '/') + 1;

	if (digest != NULL && ref[repository] == ':' && by_tag)
		g_string_truncate(text, (gsize)(digest - ref));
	else if (digest != NULL)
		g_string_erase(text, repository, digest - ref - repository);
	if (g_str_has_prefix(path, "library/") && !strstr(place->written, "library/"))
		g_string_erase(text, path - ref, strlen("library/"));
	return g_string_free(text, FALSE);
}

static bool
any_pattern_fits(GHashTable *compiled, const json_t *patterns, const char *ref)
{
	assay_json_each (pattern, patterns) {
		char *text = (char *)json_string_value(pattern);

		if (text != NULL && !g_hash_table_contains(compiled, text))
			g_hash_table_insert(compiled, text, g_regex_new(text, 0, 0, NULL));

		GRegex *regex = text ? g_hash_table_lookup(compiled, text) : NULL;

		if (regex != NULL && g_regex_match(regex, ref, 0, NULL))
			return true;
	}
	return false;
}

static bool
any_glob_fits(const json_t *globs, const char *text)
{
	assay_json_each (glob, globs)
		if (json_is_string(glob) && assay_text_matches(json_string_value(glob), text))
			return true;
	return false;
}

static bool
covers(GHashTable *compiled, const json_t *rule, const struct place *place, bool by_tag)
{
	g_autofree char *ref = spelling(rule, place, by_tag);

	return any_pattern_fits(compiled, assay_json_at(rule, "/data/match"), ref) &&
	       !any_pattern_fits(compiled, assay_json_at(rule, "/data/except"), ref);
}

static bool
enforces(const json_t *rule)
{
	return assay_json_holds(assay_json_at(rule, "/data/requires"), "signature") &&
	       assay_json_is(assay_record_data(rule), "mode", "enforced");
}

static const char *
rule_name(const json_t *rule)
{
	return field_or(rule, "policy", "The policy");
}

static bool
is_of_host(const json_t *record)
{
	return assay_json_is(assay_record_data(record), "engine", "containers-policy");
}

/* Docker does not read containers-policy.json, and only a cluster has admission controllers. */
static bool
may_be_applied(const json_t *record, const struct place *place)
{
	return place->runtime == NULL || strcmp(place->runtime, "kubernetes") == 0 ||
	       (strcmp(place->runtime, "podman") == 0 && is_of_host(record));
}

static bool
lacks_opting_in(const json_t *rule, const struct place *place)
{
	return assay_json_is(assay_record_data(rule), "engine", "sigstore") &&
	       (place->namespace == NULL ||
		!assay_json_holds(assay_json_at(rule, "/data/opted_in"), place->namespace));
}

/* Whether a pass rests on something that no evidence shows. */
static bool
is_on_trust(const json_t *rule, const struct place *place)
{
	return lacks_opting_in(rule, place) || assay_json_at(rule, "/data/ignored_fields") != NULL;
}

/* What must also be so for a rule to take effect, and no policy shows. */
static const char *
proviso(const json_t *rule, const struct place *place)
{
	if (lacks_opting_in(rule, place))
		return ", provided that its namespace has opted in (by default with the label "
		       "policy.sigstore.dev/include=true), which nothing here shows";
	if (assay_json_at(rule, "/data/ignored_fields") != NULL)
		return ", provided that the fields in \"ignore_fields\" change nothing";
	if (is_of_host(rule) && g_strcmp0(place->runtime, "kubernetes") == 0)
		return ", provided that the nodes' runtime reads that file: CRI-O does, and "
		       "containerd does not";
	return "";
}

/* Why the rule may not reach this place, as one text; empty if nothing stands in the way. */
static char *
doubts_at(const json_t *data, const struct place *place)
{
	const char *namespace = place->namespace;
	json_auto_t *doubts = json_array();

	json_array_extend(doubts, json_object_get(data, "conditions"));
	assay_json_each (doubt, json_object_get(data, "namespace_doubts")) {
		const json_t *outside = json_object_get(doubt, "outside");

		if (namespace == NULL || any_glob_fits(json_object_get(doubt, "in"), namespace) ||
		    (outside != NULL && !any_glob_fits(outside, namespace)))
			assay_json_append(doubts, assay_json_string(doubt, "why"));
	}
	if (assay_json_holds(json_object_get(data, "may_skip"), place->role))
		json_array_append_new(
			doubts, assay_json_format("it may leave out %s containers%s", place->role,
						  g_str_equal(place->role, "init")
							  ? " (see \"kyverno_version\")"
							  : ""));
	if (namespace != NULL && assay_json_is(data, "engine", "kyverno") &&
	    g_strv_contains(ASSAY_LIST("kube-system", "kube-public", "kube-node-lease", "kyverno"),
			    namespace))
		assay_json_append(doubts, "Kyverno skips this namespace by default");
	return assay_json_join(doubts, "; ");
}

static void
judge_rule(const json_t *rule, const struct place *place, struct answer *answer)
{
	const json_t *data = assay_record_data(rule);
	const json_t *only = json_object_get(data, "namespaces");
	const json_t *except = json_object_get(data, "except_namespaces");
	g_autofree char *conditions = doubts_at(data, place);
	bool signature = assay_json_holds(json_object_get(data, "requires"), "signature");
	const char *name = rule_name(rule);

	if (json_object_get(data, "unknown_fields") != NULL)
		answer_set(answer, UNPROVED, "assay cannot tell what %s requires: %s", name,
			   conditions);
	else if (place->namespace != NULL && ((only && !any_glob_fits(only, place->namespace)) ||
					      any_glob_fits(except, place->namespace)))
		answer_set(answer, BROKEN, "%s is not enforced in the namespace %s", name,
			   place->namespace);
	else if (assay_json_is(data, "mode", "rejected"))
		answer_set(answer, UNPROVED,
			   "%s refuses this image outright, so it cannot be what admitted it",
			   name);
	else if (assay_json_is(data, "mode", "unknown"))
		answer_set(answer, UNPROVED, "assay cannot tell what %s requires%s%s", name,
			   *conditions ? ": " : "", conditions);
	else if (assay_json_holds(json_object_get(data, "skips"), place->role))
		answer_set(answer, LACKING, "%s checks no signature on %s containers", name,
			   place->role);
	else if (!signature || assay_json_is(data, "mode", "unchecked"))
		answer_set(answer, LACKING, "%s checks no signature on this image", name);
	else if (!enforces(rule))
		answer_set(answer, FORGEABLE, "%s only audits signatures", name);
	else if (!may_be_applied(rule, place))
		answer_set(answer, UNPROVED, "%s is not a policy that %s applies", name,
			   place->runtime);
	else if (*conditions != '\0')
		answer_set(answer, UNPROVED, "%s may not cover every worker: %s", name, conditions);
	else if (place->namespace == NULL && json_array_size(only) + json_array_size(except) > 0)
		answer_set(answer, UNPROVED,
			   "%s depends on the namespace, and the workers' is not known", name);
	else
		answer_set(answer, PROVED, "%s requires a signature on this image%s", name,
			   proviso(rule, place));
	answer->basis = answer->state == PROVED && is_on_trust(rule, place) ? ASSAY_STATED
									    : ASSAY_CONFIGURED;
}

/* The matching rules that have the highest precedence in their set. */
static json_t *
rules_for(GHashTable *compiled, const json_t *rules, const struct place *place, bool by_tag)
{
	json_auto_t *by_set = json_object();
	json_t *applied = json_array();
	const char *set;
	json_t *best;

	assay_json_each (rule, rules) {
		if (!covers(compiled, rule, place, by_tag))
			continue;
		best = assay_json_ensure(by_set, field_or(rule, "set", ""), json_array);

		json_int_t own = json_integer_value(assay_json_at(rule, "/data/precedence"));
		json_int_t top = json_integer_value(assay_json_at(best, "/0/data/precedence"));

		if (own > top)
			json_array_clear(best);
		if (own >= top || json_array_size(best) == 0)
			json_array_append(best, rule);
	}
	json_object_foreach (by_set, set, best)
		json_array_extend(applied, best);
	return applied;
}

/* One rule, and what it comes to. */
struct ruling {
	const json_t *rule;
	int strength;
};

/* Every admission controller sees every pod, so the strictest decides. A host has only one
 * containers-policy.json, so several describe different hosts, and the laxest decides. */
static const json_t *
deciding_rule(const json_t *rules, const struct place *place)
{
	struct ruling controller = { NULL }, host = { NULL };

	assay_json_each (rule, rules) {
		g_auto(answer_t) own = { .basis = ASSAY_OBSERVED };
		struct ruling *kept = is_of_host(rule) ? &host : &controller;

		judge_rule(rule, place, &own);

		int strength = (int)own.state + (own.state == PROVED && own.basis != ASSAY_STATED);

		if (kept->rule == NULL ||
		    (kept == &host ? strength < kept->strength : strength > kept->strength))
			*kept = (struct ruling){ rule, strength };
	}
	return controller.rule && (!host.rule || controller.strength >= host.strength)
		       ? controller.rule
		       : host.rule;
}

static bool
covers_every_image(const json_t *rule)
{
	const json_t *data = assay_record_data(rule);

	return assay_json_holds(json_object_get(data, "scope"),
				assay_json_is(data, "engine", "sigstore") ? "**" : "*") &&
	       json_array_size(json_object_get(data, "except")) == 0 && !is_of_host(rule);
}

/* Without the image's name there is an answer only if it is the same for every name. */
static void
judge_nameless(const json_t *rules, const struct place *place, struct answer *answer)
{
	bool all_fail = true, all_hold = true;

	assay_json_each (rule, rules) {
		g_auto(answer_t) own = { .basis = ASSAY_OBSERVED };

		if (json_array_size(assay_json_at(rule, "/data/match")) == 0)
			continue;
		judge_rule(rule, place, &own);
		all_fail &= answer_fails(&own);
		all_hold &= own.state == PROVED && is_of_host(rule);
		answer_set(answer, own.state, "%s", own.detail);
		answer->basis = own.basis;
		answer_cite(answer, rule);
		if (own.state == PROVED && covers_every_image(rule))
			return;
	}
	answer->basis = ASSAY_CONFIGURED;
	if (!all_fail && !all_hold)
		answer_set(answer, UNPROVED,
			   "The workers' image reference is not known, so assay cannot tell which "
			   "rule covers it");
}

static void
judge_rules(GHashTable *compiled, const json_t *rules, const struct place *place,
	    struct answer *answer)
{
	answer_set(answer, LACKING, "No rule of the policies covers this image");
	if (place->ref == NULL) {
		judge_nameless(rules, place, answer);
		return;
	}

	json_auto_t *applied = rules_for(compiled, rules, place, false);
	json_auto_t *by_tag = rules_for(compiled, rules, place, true);
	const json_t *rule = deciding_rule(applied, place);
	const json_t *tag_rule = deciding_rule(by_tag, place);
	g_auto(answer_t) tag_answer = { .state = LACKING };

	if (rule != NULL)
		judge_rule(rule, place, answer);
	if (tag_rule != NULL)
		judge_rule(tag_rule, place, &tag_answer);
	if ((answer->state == PROVED) != (tag_answer.state == PROVED)) {
		rule = answer->state == PROVED ? rule : tag_rule;
		answer_set(
			answer, UNPROVED,
			"%s requires a signature only if the image is asked for %s a digest, and "
			"Kyverno may itself have added the pod's",
			rule_name(rule), rule == tag_rule ? "without" : "with");
	}
	answer_cite(answer, rule ? rule : json_array_get(rules, 0));
}

/* A refusal shows only what happens to that repository, and in that namespace if it names one. */
static const json_t *
refusal_for(const json_t *refusals, const struct place *place)
{
	assay_json_each (refusal, place->ref ? refusals : NULL) {
		g_autofree char *ref = full_reference(field_or(refusal, "image", ""));
		const char *namespace = field(refusal, "namespace");
		size_t length = repository_length(place->ref);

		if (ref != NULL && may_be_applied(refusal, place) &&
		    assay_json_is(assay_record_data(refusal), "cause", "signature") &&
		    !assay_json_true(assay_record_data(refusal), "among_others") &&
		    repository_length(ref) == length && strncmp(ref, place->ref, length) == 0 &&
		    (!namespace || !place->namespace || strcmp(namespace, place->namespace) == 0))
			return refusal;
	}
	return NULL;
}

struct policies {
	struct review *review;
	json_t *rules;
	json_t *refusals;
	json_t *judged; /* targets, as a set */
	GHashTable *compiled;
};

/* A kind of container is judged apart only if some rule treats it so. */
static bool
is_told_apart(const json_t *rules, const char *role)
{
	assay_json_each (rule, role ? rules : NULL)
		for (const char *const *list = ASSAY_LIST("/data/skips", "/data/may_skip"); *list;
		     list++)
			if (assay_json_holds(assay_json_at(rule, *list), role) ||
			    assay_json_holds(assay_json_at(rule, *list), "ordinary"))
				return true;
	return false;
}

static void
judge_refusals(const struct policies *policies, const struct place *place, bool apart,
	       struct answer *answer)
{
	/* The refusal of an ordinary container says nothing of a kind that a rule leaves out. */
	const json_t *refusal = apart ? NULL : refusal_for(policies->refusals, place);

	answer_cite(answer, refusal ? refusal : json_array_get(policies->refusals, 0));
	if (refusal == NULL) {
		answer_set(answer, UNSEEN,
			   "No record shows an image of this repository refused for its signature "
			   "alone");
		return;
	}

	/* Admission controllers act by namespace, and Sigstore's message names none. */
	bool placed = is_of_host(refusal) || field(refusal, "namespace") != NULL;

	answer_set(answer, PROVED, "%s was refused because it had no valid signature%s",
		   field(refusal, "image"),
		   placed ? "" : ", though the record does not show in which namespace");
	answer->basis = placed ? ASSAY_OBSERVED : ASSAY_STATED;
}

static void
judge_place(const struct policies *policies, const char *written, const char *namespace,
	    const json_t *asker)
{
	const char *within = namespace ? namespace : field(asker, "format");
	g_autofree char *ref = written ? full_reference(written) : NULL;
	const char *role = field(asker, "role");
	bool apart = is_told_apart(policies->rules, role);
	g_autofree char *suffix = apart ? g_strdup_printf(" (%s container)", role) : g_strdup("");
	g_autofree char *target =
		g_strconcat(ref ? ref : "the deployed image", within ? " in " : "",
			    within ? within : "", suffix, NULL);
	g_autofree char *key = g_strconcat(target, " ", written, NULL);
	const struct place place = { ref, namespace, field(asker, "format"), written,
				     role ? role : "ordinary" };
	g_auto(answer_t) configured = { .basis = ASSAY_CONFIGURED };
	g_auto(answer_t) observed = { .basis = ASSAY_OBSERVED };

	/* Engines tell apart two spellings of one reference. */
	if (json_object_get(policies->judged, key) != NULL)
		return;
	json_object_set_new(policies->judged, key, json_true());
	if (json_array_size(policies->rules) > 0) {
		answer_cite(&configured, asker);
		judge_rules(policies->compiled, policies->rules, &place, &configured);
		if (answer_fails(&configured) && review_doubts(policies->review, "admission.rule"))
			answer_set(&configured, UNSEEN, "%s; not every policy could be read",
				   configured.detail);
		review_check(policies->review, CHECK, target, &configured);
	}
	answer_cite(&observed, asker);
	judge_refusals(policies, &place, apart, &observed);
	if (observed.state == PROVED || json_array_size(policies->rules) == 0)
		review_check(policies->review, CHECK, target, &observed);
}

static void
judge_container(const struct policies *policies, const json_t *container)
{
	const char *name = field_or(container, "name", "");
	const char *slash = strchr(name, '/');
	g_autofree char *namespace = slash && slash != strrchr(name, '/')
					     ? g_strndup(name, (size_t)(slash - name))
					     : NULL;

	judge_place(policies, field(container, "ref"), namespace, container);
}

/* A local copy may still carry the name under which it was pulled. */
static const char *
registry_name(const struct image *image)
{
	if (assay_json_is(image->data, "origin", "registry"))
		return field(image->record, "ref");
	assay_json_each (name, json_object_get(image->data, "names"))
		if (json_is_string(name) && strchr(json_string_value(name), '/') != NULL)
			return json_string_value(name);
	return NULL;
}

static void
regex_free(void *regex)
{
	if (regex != NULL)
		g_regex_unref(regex);
}

/* Only the collector knows how far an exception reaches, and only within its own step. */
static void
doubt_excepted(const json_t *exception, json_t *rules)
{
	assay_json_each (rule, rules) {
		json_t *data = assay_record_data(rule);
		bool named = !assay_json_true(assay_record_data(exception), "understood");

		if (!assay_json_is(data, "engine", "kyverno") ||
		    assay_json_is(rule, "step", assay_json_string_or(exception, "step", "")))
			continue;
		assay_json_each (policy,
				 json_object_get(assay_record_data(exception), "policies")) {
			g_autofree char *name =
				g_path_get_basename(json_string_value(policy) ?: "");

			named |= assay_json_is(data, "policy", name);
		}
		if (named)
			json_array_append_new(
				assay_json_ensure(data, "conditions", json_array),
				assay_json_format(
					"the exception \"%s\" may exempt some resources from it",
					field_or(exception, "name", "")));
	}
}

void
enforced_judge(struct review *review)
{
	json_auto_t *rules = assay_records_load(review->step, "admission.rule");
	json_auto_t *refusals = assay_records_load(review->step, "admission.refusal");
	json_auto_t *judged = json_object();
	g_autoptr(GHashTable) compiled =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, regex_free);
	const struct policies policies = { review, rules, refusals, judged, compiled };

	if (json_array_size(rules) + json_array_size(refusals) == 0)
		return;
	assay_records_each (exception, review->step, "admission.exception")
		doubt_excepted(exception, rules);
	assay_json_each (container, review->containers)
		judge_container(&policies, container);
	images_each (image, review)
		if (json_array_size(review->containers) == 0 && image_has_role(image, "deployed"))
			judge_place(&policies, registry_name(image), NULL, image->record);
	if (json_object_size(judged) == 0)
		judge_place(&policies, NULL, NULL, NULL);
}

/* Do the image's contents trace back to identified inputs? */
#include "history.h"
#include "map.h"
#include "materials.h"
#include "questions.h"

#define CHECK "image.inputs-verified"

/* One build held against the recipes. */
struct trace {
	struct review *review;
	const struct build *build; /* NULL if there are recipes and no image */
	const struct image *image; /* NULL unless its config was read */
	const struct image *base;  /* whose layers are at the bottom of the image */
	const struct image *stray; /* a base that was supplied, if none fits */
	const json_t *provenance;
	bool stated; /* that the signer of the provenance speaks for its builder */
	const struct materials *materials;
	const json_t *recipe; /* the one that best fits the image, if it was read */
};

static const struct kind {
	const char *name;
	const char *noun;
	const char *remedy;
	const char *revisit_when;
} kinds[] = {
	{ "image", "the image",
	  "name it by digest, with no build argument to replace it, or supply provenance that "
	  "records the digest used",
	  "Its digest changes." },
	{ "package", "the packages",
	  "supply the versions, archive hashes and repository that the build used, as provenance "
	  "or a lock file with hashes, and say who reviewed them",
	  "The image is rebuilt, or the list of packages changes." },
	{ "download", "the download",
	  "check it against a recorded checksum in the recipe, and say who reviewed it",
	  "The image is rebuilt, or the address changes." },
	{ "repository", "the repository", "fetch it at a full commit id, and say who reviewed it",
	  "The commit changes." },
	{ "context", "the files copied from",
	  "supply provenance that names the revision from which they came",
	  "The image is rebuilt from another revision." },
};

static const struct kind *
kind_of(const json_t *input)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (assay_json_is(assay_record_data(input), "kind", kinds[i].name))
			return &kinds[i];
	return &kinds[0];
}

static bool
starts_with_layers(const struct image *image, const struct image *base)
{
	const json_t *own = json_object_get(image->data, "diff_ids");
	const json_t *lower = json_object_get(base->data, "diff_ids");

	assay_json_each (layer, lower)
		if (!json_equal(layer, json_array_get(own, layer_index)))
			return false;
	return json_array_size(lower) > 0;
}

static size_t
count_layers(const struct image *image)
{
	return image ? json_array_size(json_object_get(image->data, "diff_ids")) : 0;
}

static void
find_base(struct trace *trace)
{
	images_each (base, trace->review) {
		if (!image_has_role(base, "base") || base->corrupt || count_layers(base) == 0)
			continue;
		if (!starts_with_layers(trace->image, base))
			trace->stray = base;
		else if (count_layers(base) > count_layers(trace->base))
			trace->base = base;
	}
	if (trace->base != NULL)
		trace->stray = NULL;
}

/* Only the base of the recipe that built the image can be at the bottom of it. */
static bool
is_base(const struct trace *trace, const json_t *input)
{
	return assay_json_true(assay_record_data(input), "base") &&
	       (trace->recipe == NULL ||
		g_strcmp0(field(input, "recipe"), assay_record_id(trace->recipe)) == 0);
}

static enum state
judge_base(const struct trace *trace, const json_t *input, const char **why)
{
	const char *digest = field(input, "digest");
	bool overridable = assay_json_at(input, "/data/overridable") != NULL;

	if (trace->stray != NULL) {
		*why = "the image does not start with the layers of the base that was supplied";
		return BROKEN;
	}
	if (trace->base == NULL) {
		*why = digest ? "pinned by digest, but not proved by its layers"
			      : "named by a tag, and not proved by its layers";
		return digest ? UNPROVED : FORGEABLE;
	}
	if (digest != NULL && !image_names(trace->base, digest)) {
		*why = overridable ? "the layers are those of a base with another digest, which a "
				     "build argument may have chosen"
				   : "the layers are those of a base with another digest";
		return UNPROVED;
	}
	*why = "proved by its layers";
	return PROVED;
}

static enum state
judge_input(const struct trace *trace, const json_t *input, const char **why)
{
	const json_t *data = assay_record_data(input);
	enum state recorded = materials_identify(trace->materials, input);
	bool fixed = g_strv_contains(ASSAY_LIST("digest", "checksum", "commit"),
				     field_or(input, "pin", ""));

	if (is_base(trace, input))
		return judge_base(trace, input, why);
	if (recorded != UNSEEN) {
		*why = recorded == PROVED ? "recorded in verified provenance"
					  : "recorded in verified provenance, which is not shown "
					    "to list every package that was installed";
		return recorded;
	}
	if (assay_json_true(data, "pinned") && fixed && !json_object_get(data, "overridable")) {
		*why = "fixed by a digest, checksum or commit";
		return PROVED;
	}
	if (assay_json_true(data, "pinned"))
		*why = fixed ? "pinned by default, but a build argument can replace it"
			     : "pinned by version, which does not show what was delivered";
	else if (assay_json_is(data, "kind", "context"))
		*why = "taken from the build context, whose revision is not recorded";
	else
		*why = assay_json_true(data, "executed")
			       ? "not pinned, and run without being verified"
			       : "not pinned";
	return assay_json_true(data, "pinned") || assay_json_is(data, "kind", "context")
		       ? UNPROVED
		       : FORGEABLE;
}

static void
request_evidence(const struct trace *trace, const json_t *input, const char *target,
		 const char *names, const struct answer *answer)
{
	const struct kind *kind = kind_of(input);
	bool base = is_base(trace, input);
	const json_t *custody = review_custody(trace->review, input);

	review_request(trace->review, CHECK,
		       assay_json_format("Verify %s %s (%s): %s.",
					 base ? "the base image" : kind->noun, names, target,
					 base ? "name it by digest, and supply that image with "
						"role = \"base\" so that its layers can be compared"
					      : kind->remedy),
		       assay_json_string_or(custody, "owner", "Build owner"), kind->revisit_when,
		       answer->evidence);
}

static struct answer
trace_answer(const struct trace *trace)
{
	return trace->build ? build_answer(trace->build, ASSAY_CONFIGURED)
			    : (struct answer){ .basis = ASSAY_CONFIGURED };
}

/* One command's inputs give one result and one request, naming those that are not verified. */
static void
judge_group(const struct trace *trace, const char *target, const json_t *inputs)
{
	g_auto(answer_t) answer = trace_answer(trace);
	json_auto_t *open = json_array();
	json_auto_t *all = json_array();
	const json_t *worst = NULL;
	const char *reason = NULL;

	assay_json_each (input, inputs) {
		const char *why;
		enum state state = judge_input(trace, input, &why);

		assay_json_append(all, field_or(input, "name", "?"));
		if (state != PROVED)
			assay_json_append(open, field_or(input, "name", "?"));
		if (worst == NULL || state < answer.state) {
			worst = input;
			reason = why;
			answer.state = state;
		}
		if (trace->stated && !is_base(trace, input) &&
		    materials_identify(trace->materials, input) == PROVED)
			answer.basis = ASSAY_STATED;
		answer_cite(&answer, input);
	}

	g_autofree char *names = assay_json_some(json_array_size(open) > 0 ? open : all);

	if (is_base(trace, worst) && (trace->base || trace->stray))
		answer_cite(&answer, trace->base ? trace->base->record : trace->stray->record);
	else
		answer_cite(&answer, trace->provenance);
	answer_set(&answer, answer.state, "%s: %s", names, reason);
	review_check(trace->review, CHECK, target, &answer);
	if (answer.state != PROVED)
		request_evidence(trace, worst, target, names, &answer);
	answer_set(&answer, answer.state, "%s, %s", target, answer.detail);
	map_note(trace->review, LINK_INPUTS, &answer);
}

/* Several recipes may be given, as for an image and its base; one of them must be the image's. */
static struct answer
best_history(struct trace *trace, const json_t *recipes, const json_t *stages)
{
	struct answer best = trace_answer(trace);

	answer_set(&best, UNSEEN,
		   "No deployed image was read, so the recipe cannot be compared with it");
	assay_json_each (recipe, trace->image ? recipes : NULL) {
		struct answer answer = trace_answer(trace);
		const struct image *base =
			g_strcmp0(field(recipe, "base"), "scratch") == 0 ? NULL : trace->base;

		history_judge(recipe, stages, trace->image, base, &answer);
		answer_cite(&answer, recipe);
		answer_cite(&answer, base ? base->record : NULL);
		if (recipe_index > 0 && answer.state <= best.state) {
			answer_clear(&answer);
			continue;
		}
		answer_clear(&best);
		best = answer;
		trace->recipe = recipe;
	}
	return best;
}

static void
judge_history(struct trace *trace, const json_t *recipes, const json_t *stages)
{
	g_auto(answer_t) answer = best_history(trace, recipes, stages);
	const char *digest = trace->build ? trace->build->digest : "the deployed image";

	review_check(trace->review, CHECK, digest, &answer);
	if (answer.state != PROVED)
		review_request(
			trace->review, CHECK,
			answer_fails(&answer)
				? assay_json_format("Supply the recipe that built %s, because the "
						    "one that was supplied does not match that "
						    "image. Account for each step that differs.",
						    digest)
				: assay_json_format(
					  "Supply the recipe that built %s, with that image "
					  "and its base, and account for any step that the "
					  "reviewed recipe lacks.",
					  digest),
			"Build owner", "The recipe changes, or the image is rebuilt.",
			answer.evidence);

	/* History is the builder's own word, and so only as good as the builder. */
	if (answer.state == PROVED && trace->provenance == NULL)
		answer_set(&answer, UNPROVED, "%s, but no trusted builder vouches for it",
			   answer.detail);
	if (trace->stated)
		answer.basis = ASSAY_STATED;
	answer_cite(&answer, trace->provenance);
	map_note(trace->review, LINK_RECIPE, &answer);
}

/* The inputs that the target needs, by the command that brings them in. */
static json_t *
load_groups(struct review *review, const json_t *recipes)
{
	json_auto_t *paths = json_object();
	json_t *groups = json_object();
	size_t count = 0;

	assay_json_each (recipe, recipes) {
		assay_json_set(paths, assay_record_id(recipe), field(recipe, "path"));
		map_label(review, "recipe", field(recipe, "path"));
	}
	assay_records_each (input, review->step, "recipe.input") {
		const json_t *data = assay_record_data(input);
		g_autofree char *target = g_strdup_printf(
			"%s line %d, %s",
			assay_json_string_or(paths, field_or(input, "recipe", ""), "the recipe"),
			(int)json_integer_value(json_object_get(data, "line")),
			field_or(input, "via", kind_of(input)->name));

		if (json_is_false(json_object_get(data, "used")))
			continue;
		json_array_append(assay_json_ensure(groups, target, json_array), input);
		count++;
	}

	g_autofree char *label = g_strdup_printf("%zu input%s", count, count == 1 ? "" : "s");

	map_label(review, "inputs", json_array_size(recipes) > 0 ? label : NULL);
	return groups;
}

static void
judge_stray_base(const struct trace *trace)
{
	g_auto(answer_t) answer = trace_answer(trace);

	answer_cite(&answer, trace->stray->record);
	answer_set(&answer, BROKEN, "It does not start with the layers of its base, %s",
		   image_digest(trace->stray));
	review_check(trace->review, CHECK, trace->build->digest, &answer);
	map_note(trace->review, LINK_INPUTS, &answer);
}

static void
note_no_inputs(const struct trace *trace, const json_t *recipes)
{
	g_auto(answer_t) answer = { .basis = ASSAY_OBSERVED };

	answer_cite(&answer, json_array_get(recipes, 0));
	answer_set(&answer, PROVED, "The recipe uses no external inputs");
	map_note(trace->review, LINK_INPUTS, &answer);
}

static bool
has_config(const struct build *build)
{
	return build != NULL && build_was_read(build) && !build->image->corrupt &&
	       count_layers(build->image) > 0;
}

static void
judge_build(struct review *review, const struct build *build, const json_t *recipes,
	    const json_t *stages, json_t *groups)
{
	struct trace trace = { review, build };
	const char *target;
	json_t *inputs;

	if (has_config(build)) {
		trace.image = build->image;
		find_base(&trace);
	}
	if (json_array_size(recipes) == 0) {
		if (trace.stray != NULL)
			judge_stray_base(&trace);
		return;
	}
	trace.provenance = build ? provenance_of(review, build, &trace.stated) : NULL;

	g_auto(materials_t) materials =
		materials_load(review, trace.provenance, trace.image, count_layers(trace.base));

	trace.materials = &materials;
	judge_history(&trace, recipes, stages);
	json_object_foreach (groups, target, inputs)
		judge_group(&trace, target, inputs);
	if (groups != NULL && json_object_size(groups) == 0)
		note_no_inputs(&trace, recipes);
}

void
inputs_judge(struct review *review)
{
	json_auto_t *recipes = assay_records_load(review->step, "recipe");
	json_auto_t *stages = assay_records_load(review->step, "recipe.stage");
	json_auto_t *groups = load_groups(review, recipes);

	/* Without its image a build is unknown whatever its inputs, so they are listed only once.
	 */
	builds_each (build, review)
		judge_build(review, build, recipes, stages,
			    has_config(build) || build == review->builds->pdata[0] ? groups : NULL);
	if (review->builds->len == 0)
		judge_build(review, NULL, recipes, stages, groups);
}

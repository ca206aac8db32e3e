/* Does the SBOM list what the image holds, and nothing else? */
#include "packages.h"
#include "questions.h"

#include <string.h>

#define CHECK "image.inventory-accurate"

/* What the image collector reads. An entry of another kind can be neither found nor ruled out. */
static const char *const ecosystems[] = {
	"alpm", "apk",	 "brew", "cargo",  "composer",	       "conda",
	"cran", "deb",	 "gem",	 "golang", "luarocks",	       "maven",
	"npm",	"nuget", "pypi", "rpm",	   "vscode-extension", NULL
};

/* No registry names the runtimes, so generators do as they please. */
static const struct {
	const char *name;
	const char *const *others;
} aliases[] = {
	{ "openjdk", ASSAY_LIST("jdk", "jre", "java", "java_sdk", "zulu", "graalvm") },
	{ "node", ASSAY_LIST("nodejs") },
	{ "go", ASSAY_LIST("golang") },
	{ "python", ASSAY_LIST("cpython") },
	{ "rust", ASSAY_LIST("rustc") },
};

/* One SBOM held against one image. The lists hold labels. */
struct comparison {
	const struct review *review;
	const struct image *image;
	const json_t *sbom;
	struct packages packages;
	json_t *by_label; /* the image's packages, for entries without a purl */
	json_t *programs; /* the names of its executables, as a set */
	json_t *unlisted; /* the paths of well-known programs that no entry has named, by name */
	bool has_assemblies;
	json_t *absent;	 /* listed, and not in the image */
	json_t *foreign; /* listed, and of a kind that is not read, or not all of it */
	json_t *vague;	 /* listed without the version that the image shows */
	json_t *omitted; /* in the image, and not listed */
	size_t agreed;
	size_t by_name; /* found, but with no version to compare */
};
typedef struct comparison comparison_t;

static void
comparison_clear(struct comparison *comparison)
{
	packages_clear(&comparison->packages);
	json_decref(comparison->by_label);
	json_decref(comparison->programs);
	json_decref(comparison->unlisted);
	json_decref(comparison->absent);
	json_decref(comparison->foreign);
	json_decref(comparison->vague);
	json_decref(comparison->omitted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(comparison_t, comparison_clear)

/* With an ecosystem, only its packages count. */
static bool
match_label(struct comparison *comparison, const json_t *label, const char *ecosystem)
{
	bool found = false;

	assay_json_each (place, json_object_get(comparison->by_label, json_string_value(label))) {
		struct package *package =
			comparison->packages.all->pdata[json_integer_value(place)];

		if (ecosystem == NULL || strcmp(package->purl->type, ecosystem) == 0)
			found = package->matched = true;
	}
	return found;
}

static bool
lacks_version(const struct purl *purl)
{
	return purl->version == NULL || strcmp(purl->version, "(devel)") == 0;
}

/* A version that is missing, or that Go left as "(devel)", can neither agree nor differ. With any,
 * the image's version is not looked at. */
static bool
match_name(const struct comparison *comparison, const struct purl *purl, bool any)
{
	g_autofree char *key = purl_key(purl);
	bool found = false;

	for (struct package *package = g_hash_table_lookup(comparison->packages.by_key, key);
	     package; package = package->next)
		if (any || lacks_version(package->purl))
			found = package->matched = true;
	return found;
}

static const char *
usual_name(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
		if (g_strv_contains(aliases[i].others, name))
			return aliases[i].name;
	return name;
}

/* Whether one only adds a build to the other, as 21.0.2+13-LTS does to 21.0.2. */
static bool
adds_build(const char *longer, const char *shorter)
{
	return longer != NULL && shorter != NULL && g_str_has_prefix(longer, shorter) &&
	       strchr("+-", longer[strlen(shorter)]) != NULL;
}

static bool
match_runtime(const struct comparison *comparison, const char *key, const char *version)
{
	bool found = false;

	for (struct package *package = g_hash_table_lookup(comparison->packages.by_key, key);
	     package; package = package->next)
		if (adds_build(package->purl->version, version) ||
		    adds_build(version, package->purl->version))
			found = package->matched = true;
	return found;
}

/* Generators recognise some programs that no package manager installed, such as busybox. Where the
 * image shows only a name, the name is all that is compared. */
static void
take_program(struct comparison *comparison, const json_t *entry, const struct purl *purl,
	     json_t *label)
{
	const char *stated = field_or(entry, "name", "");
	const char *name = usual_name(purl ? purl->name : stated);
	const char *version = purl ? purl->version : field(entry, "version");
	g_autoptr(purl_t) runtime = purl_new("generic", NULL, name, NULL);
	g_autofree char *key = purl_key(runtime);
	bool has_program = json_object_get(comparison->programs,
					   strcmp(name, "openjdk") == 0 ? "java" : stated);
	bool expected = json_object_del(comparison->unlisted, name) == 0;

	if (match_runtime(comparison, key, version))
		comparison->agreed++;
	else if (version == NULL && match_name(comparison, runtime, true))
		json_array_append(comparison->vague, label);
	else if (expected ||
		 (has_program && !g_hash_table_contains(comparison->packages.by_key, key)))
		comparison->by_name++;
	else
		json_array_append(comparison->foreign, label);
}

/* Generators also name NuGet packages after what assemblies say of themselves. */
static bool
can_rule_out(const struct comparison *comparison, const char *ecosystem)
{
	return !packages_doubted(comparison->review, comparison->image, ecosystem) &&
	       !(comparison->has_assemblies && strcmp(ecosystem, "nuget") == 0);
}

/* Generators guess the group of a Java archive that states none, each in its own way, and take an
 * editor's extensions for npm packages. */
static bool
match_exactly(struct comparison *comparison, const struct purl *purl, const json_t *label)
{
	if (purl != NULL && packages_match(&comparison->packages, purl)) {
		/* The same manifest can also lie outside node_modules. */
		if (strcmp(purl->type, "npm") == 0)
			match_label(comparison, label, "vscode-extension");
		return true;
	}
	if (purl == NULL || strcmp(purl->type, "maven") == 0)
		return match_label(comparison, label, NULL);
	return strcmp(purl->type, "npm") == 0 && match_label(comparison, label, "vscode-extension");
}

static void
take_entry(struct comparison *comparison, const json_t *entry)
{
	/* syft's word for a version that it could not find. */
	if (assay_json_is(assay_record_data(entry), "version", "UNKNOWN"))
		json_object_del(assay_record_data(entry), "version");

	g_autoptr(purl_t) purl = purl_parse(field(entry, "purl"));
	json_auto_t *label = package_label(entry);

	if (purl != NULL && purl->version == NULL)
		purl->version = g_strdup(field(entry, "version"));
	if (match_exactly(comparison, purl, label))
		comparison->agreed++;
	else if (purl == NULL || !g_strv_contains(ecosystems, purl_ecosystem(purl)))
		take_program(comparison, entry, purl, label);
	else if (match_name(comparison, purl, false))
		comparison->by_name++;
	else if (lacks_version(purl) && match_name(comparison, purl, true))
		json_array_append(comparison->vague, label);
	else if (can_rule_out(comparison, purl_ecosystem(purl)))
		json_array_append(comparison->absent, label);
	else
		json_array_append(comparison->foreign, label);
}

/* A program's name is kept with and without a version such as that of python3.11. */
static void
load_programs(struct comparison *comparison)
{
	g_autoptr(GArray) lines = image_lines(comparison->review, comparison->image, "image.file");

	for (guint i = 0; i < lines->len; i++) {
		const struct line *line = &g_array_index(lines, struct line, i);
		json_auto_t *file = line_find(line, "\"executable\"") ? line_parse(line) : NULL;

		comparison->has_assemblies |=
			line_find(line, ".dll\"") || line_find(line, ".exe\"");
		if (!assay_json_true(assay_record_data(file), "executable"))
			continue;

		g_autofree char *name = g_path_get_basename(field_or(file, "path", "/"));
		size_t length = strlen(name);

		if (field(file, "resembles") != NULL)
			assay_json_set(comparison->unlisted, field(file, "resembles"),
				       field(file, "path"));
		json_object_set_new(comparison->programs, name, json_true());
		while (length > 0 && strchr("0123456789.", name[length - 1]))
			name[--length] = '\0';
		json_object_set_new(comparison->programs, name, json_true());
	}
}

static struct comparison
compare(const struct review *review, const struct image *image, const json_t *sbom)
{
	struct comparison comparison = { review,
					 image,
					 sbom,
					 packages_load(review, image),
					 .by_label = json_object(),
					 .programs = json_object(),
					 .unlisted = json_object(),
					 .absent = json_array(),
					 .foreign = json_array(),
					 .vague = json_array(),
					 .omitted = json_array() };
	const GPtrArray *all = comparison.packages.all;

	load_programs(&comparison);
	for (guint i = 0; i < all->len; i++) {
		json_auto_t *label = package_label(((struct package *)all->pdata[i])->record);

		json_array_append_new(assay_json_ensure(comparison.by_label,
							json_string_value(label), json_array),
				      json_integer(i));
	}
	assay_records_each (entry, review->step, "sbom.package")
		if (g_strcmp0(field(entry, "sbom"), assay_record_id(sbom)) == 0 &&
		    assay_json_is(assay_record_data(entry), "kind", "package"))
			take_entry(&comparison, entry);

	/* A library that another package installed is accounted for by that package. */
	for (guint i = 0; i < all->len; i++) {
		const struct package *package = all->pdata[i];

		if (package->matched && strcmp(package->purl->type, "generic") == 0)
			json_object_del(comparison.unlisted, package->purl->name);
		if (!package->matched && package->standalone)
			json_array_append_new(comparison.omitted, package_label(package->record));
	}
	return comparison;
}

/* The ecosystems in which the image's list may be short, as a new array. */
static json_t *
unread_kinds(const struct comparison *comparison)
{
	json_t *kinds = json_array();

	assay_json_each (kind, json_object_get(comparison->image->data, "unread"))
		if (!g_strv_contains(ASSAY_LIST("*", "generic"), json_string_value(kind)))
			json_array_append(kinds, kind);
	if (json_array_size(kinds) == 0 &&
	    packages_doubted(comparison->review, comparison->image, NULL))
		assay_json_append(kinds, "some");
	return kinds;
}

static void
append_finding(GString *text, const char *format, const json_t *labels)
{
	g_autofree char *some = assay_json_some(labels);

	if (json_array_size(labels) + json_object_size(labels) > 0)
		g_string_append_printf(g_string_append(text, text->len ? "; it " : ""), format,
				       some);
}

static void
conclude(const struct review *review, const struct comparison *comparison, struct answer *answer)
{
	const char *path = field_or(comparison->sbom, "path", "The SBOM");
	g_autoptr(GString) text = g_string_new(NULL);
	bool omits = json_array_size(comparison->omitted) && !review_doubts(review, "sbom.package");
	bool invents = json_array_size(comparison->absent) > 0;
	json_auto_t *unread = unread_kinds(comparison);

	append_finding(text, "omits %s, which the image holds", comparison->omitted);
	append_finding(text, "lists %s, which the image lacks", comparison->absent);
	append_finding(text, "gives no version for %s", comparison->vague);
	append_finding(text, "lists %s, which assay can neither find nor rule out",
		       comparison->foreign);
	append_finding(text,
		       "does not list %s, though the image has programs with those names that "
		       "belong to no package",
		       comparison->unlisted);
	append_finding(text, "may omit %s packages, which assay could not read in the image",
		       unread);
	if (text->len > 0)
		answer_set(answer, omits || invents ? BROKEN : UNPROVED, "%s %s", path, text->str);
	else if (comparison->agreed + comparison->by_name == 0)
		answer_set(answer, UNSEEN, "Neither %s nor the image has a package to compare",
			   path);
	else
		answer_set(answer, PROVED, "%s and the image agree on all %zu entries", path,
			   comparison->agreed + comparison->by_name);
	if (comparison->by_name > 0)
		answer_set(answer, answer->state,
			   "%s. For %zu, the image shows the name but no version", answer->detail,
			   comparison->by_name);
}

/* What an SBOM says that it describes, from the least like the build to the build itself. */
enum topic {
	ANOTHER_IMAGE,
	UNKNOWN_DIGEST,
	THE_BUILD,
};

/* The digests that it names, as a new array. */
static json_t *
digests_of(const json_t *sbom)
{
	json_t *digests = json_array();

	json_array_extend(digests, assay_json_at(sbom, "/data/describes"));
	json_array_extend(digests, assay_json_at(sbom, "/data/attested_to"));
	return digests;
}

static enum topic
topic_of(const struct review *review, const struct build *build, const json_t *sbom)
{
	json_auto_t *digests = digests_of(sbom);

	/* One that names nothing was supplied as the subject's. */
	if (json_array_size(digests) == 0 || build_coverage(review, build, digests) >= COVERS_COPY)
		return THE_BUILD;
	assay_json_each (digest, digests)
		if (image_find(review, json_string_value(digest), NULL) != NULL)
			return ANOTHER_IMAGE;
	return UNKNOWN_DIGEST;
}

static void
judge_sbom(struct review *review, const struct build *build, const json_t *sbom)
{
	g_auto(answer_t) answer = build_answer(build, ASSAY_OBSERVED);
	g_auto(comparison_t) comparison = compare(review, build->image, sbom);
	const char *described = assay_json_string_at(sbom, "/data/describes/0");

	conclude(review, &comparison, &answer);
	if (described != NULL)
		answer_set(&answer, answer.state, "%s. It says that it describes %s", answer.detail,
			   described);
	answer_cite(&answer, sbom);
	review_check(review, CHECK, build->digest, &answer);
}

static void
judge_build(struct review *review, const struct build *build, const json_t *sboms)
{
	g_auto(answer_t) answer = build_answer(build, ASSAY_OBSERVED);
	enum topic nearest = ANOTHER_IMAGE;

	if (!build_examined(build, &answer)) {
		review_check(review, CHECK, build->digest, &answer);
		return;
	}
	assay_json_each (sbom, sboms)
		nearest = MAX(nearest, topic_of(review, build, sbom));
	assay_json_each (sbom, sboms)
		if (topic_of(review, build, sbom) == nearest)
			judge_sbom(review, build, sbom);
}

void
inventory_judge(struct review *review)
{
	json_auto_t *sboms = assay_records_load(review->step, "sbom");

	if (json_array_size(sboms) > 0)
		builds_each (build, review)
			judge_build(review, build, sboms);
}

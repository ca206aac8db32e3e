/* Writes each image step's inventory as CycloneDX 1.6. */
#include <assay/kit.h>

#include <string.h>

#define IMAGE_REF "image"

/* What is known of one step's image: {"identity", "components": {PURL: ...}, "gaps": [...]}. */
static json_t *
image_of(const json_t *images, const json_t *record)
{
	return json_object_get(images, assay_json_string_or(record, "step", ""));
}

static json_t *
add_image(json_t *images, const json_t *record)
{
	json_t *image =
		assay_json_ensure(images, assay_json_string_or(record, "step", ""), json_object);

	assay_json_ensure(image, "components", json_object);
	assay_json_ensure(image, "gaps", json_array);
	return image;
}

static void
add_property(json_t *holder, const char *name, const char *value)
{
	if (value != NULL)
		json_array_append_new(
			assay_json_ensure(holder, "properties", json_array),
			json_pack("{s:s+,s:s}", "name", "assay:", name, "value", value));
}

/* A package that is installed in several places is one component. */
static void
add_package(json_t *image, const json_t *package)
{
	const char *purl = assay_json_string(package, "purl");
	const char *path = assay_json_string(package, "path");
	json_t *components = json_object_get(image, "components");

	if (purl == NULL) {
		assay_json_append_once(json_object_get(image, "gaps"), "A package has no purl");
		return;
	}
	if (json_object_get(components, purl) == NULL) {
		json_t *component =
			json_pack("{s:s,s:s,s:s,s:s*,s:s}", "bom-ref", purl, "type", "library",
				  "name", assay_json_string_or(package, "name", purl), "version",
				  assay_json_string(package, "version"), "purl", purl);

		add_property(component, "source", assay_json_string(package, "source"));
		add_property(component, "owned_by", assay_json_string(package, "owned_by"));
		json_object_set_new(components, purl, component);
	}
	if (path != NULL) {
		json_t *evidence = assay_json_ensure(json_object_get(components, purl), "evidence",
						     json_object);

		json_array_append_new(assay_json_ensure(evidence, "occurrences", json_array),
				      json_pack("{s:s}", "location", path));
	}
}

static void
add_gaps(assay_step *step, json_t *images)
{
	assay_records_each (record, step, "step") {
		const json_t *data = assay_record_data(record);
		json_t *image = assay_json_is(data, "plugin", "image") ? add_image(images, record)
								       : image_of(images, record);

		if (image != NULL && !assay_json_true(data, "complete"))
			assay_json_append(json_object_get(image, "gaps"),
					  "The step did not finish");
	}
	assay_records_each (record, step, "unexamined") {
		const json_t *data = assay_record_data(record);
		const json_t *affects = json_object_get(data, "affects");
		json_t *image = image_of(images, record);

		if (image != NULL &&
		    (affects == NULL || assay_json_holds(affects, "image.package")))
			json_array_append_new(
				json_object_get(image, "gaps"),
				assay_json_format("%s: %s", assay_json_string_or(data, "what", ""),
						  assay_json_string_or(data, "why", "")));
	}
}

static json_t *
describe_image(const char *name, const json_t *identity)
{
	const char *config = assay_json_string(identity, "config_digest");
	const char *own_name = assay_json_string_at(identity, "/names/0");
	json_t *component =
		json_pack("{s:s,s:s,s:s,s:s*}", "bom-ref", IMAGE_REF, "type", "container", "name",
			  own_name && strchr(own_name, '/') ? own_name : name, "version",
			  assay_json_string_or(identity, "manifest_digest", config));

	for (const char *const *key = ASSAY_LIST("role", "platform", "index_digest",
						 "manifest_digest", "config_digest");
	     *key != NULL; key++)
		add_property(component, *key, assay_json_string(identity, *key));
	return component;
}

static int
by_text(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static json_t *
list_components(const json_t *image)
{
	const json_t *distro = assay_json_at(image, "/identity/distro");
	json_t *by_purl = json_object_get(image, "components");
	g_autoptr(GPtrArray) purls = g_ptr_array_new();
	json_t *list = json_array();
	const char *purl;
	json_t *unused;

	if (assay_json_string(distro, "id") != NULL)
		json_array_append_new(list,
				      json_pack("{s:s,s:s,s:s*}", "type", "operating-system",
						"name", assay_json_string(distro, "id"), "version",
						assay_json_string(distro, "version")));
	json_object_foreach (by_purl, purl, unused)
		g_ptr_array_add(purls, (char *)purl);
	g_ptr_array_sort(purls, by_text);
	for (guint i = 0; i < purls->len; i++)
		json_array_append(list, json_object_get(by_purl, purls->pdata[i]));
	return list;
}

/* Software that no package manager knows is never listed, so at best completeness is "unknown". */
static json_t *
make_document(const char *name, const json_t *image)
{
	const json_t *identity = json_object_get(image, "identity");
	json_t *gaps = json_object_get(image, "gaps");
	json_t *metadata = json_pack("{s:{s:[{s:s,s:s,s:s}]},s:o}", "tools", "components", "type",
				     "application", "name", "assay", "version", PACKAGE_VERSION,
				     "component", describe_image(name, identity));

	if (!assay_json_true(identity, "examined"))
		assay_json_append(gaps, "The image's contents were not examined");
	assay_json_each (gap, gaps)
		add_property(metadata, "incomplete", json_string_value(gap));
	return json_pack("{s:s,s:s,s:i,s:o,s:o,s:[{s:s,s:[s]}]}", "bomFormat", "CycloneDX",
			 "specVersion", "1.6", "version", 1, "metadata", metadata, "components",
			 list_components(image), "compositions", "aggregate",
			 json_array_size(gaps) ? "incomplete" : "unknown", "assemblies", IMAGE_REF);
}

static bool
report(assay_step *step, GError **error)
{
	json_auto_t *images = json_object();
	const char *name;
	json_t *image;

	assay_records_each (record, step, "image.identity")
		json_object_set(add_image(images, record), "identity", assay_record_data(record));
	assay_records_each (record, step, "image.package")
		add_package(add_image(images, record), assay_record_data(record));
	add_gaps(step, images);
	if (json_object_size(images) == 0)
		assay_step_warn(step, "there is no image step, so no CycloneDX file was written");
	json_object_foreach (images, name, image) {
		json_auto_t *document = make_document(name, image);
		g_autofree char *file = g_strconcat(name, ".cdx.json", NULL);

		if (!assay_output_json(step, file, document, error))
			return false;
	}
	return true;
}

ASSAY_ENTRY(report)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "cyclonedx", .version = PACKAGE_VERSION,
	     .summary = "Writes each image's packages as a CycloneDX SBOM",
	     .consumes = ASSAY_LIST("image.identity", "image.package"), .run = report_entry);

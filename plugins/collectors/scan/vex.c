#include "vex.h"

#include "report.h"

#include <assay/kit.h>
#include <common/purl/purl.h>

#include <string.h>

static const char *const statuses[] = { "not_affected", "affected", "fixed", "under_investigation",
					NULL };

static const char *const justifications[] = {
	"component_not_present",
	"vulnerable_code_not_present",
	"vulnerable_code_not_in_execute_path",
	"vulnerable_code_cannot_be_controlled_by_adversary",
	"inline_mitigations_already_exist",
	NULL,
};

bool
vex_recognised(const json_t *document)
{
	return g_str_has_prefix(assay_json_string_or(document, "@context", ""),
				"https://openvex.dev/ns");
}

/* Before version 0.2, products and vulnerabilities were plain strings. */
static const char *
name_of(const json_t *value, const char *key)
{
	return json_is_string(value) ? json_string_value(value) : assay_json_string(value, key);
}

static const char *
identifier_of(const json_t *component)
{
	const char *purl = assay_json_string_at(component, "/identifiers/purl");

	return purl ? purl : name_of(component, "@id");
}

static json_t *
data_of(const json_t *document, const json_t *statement)
{
	json_t *data = json_pack("{s:[]}", "products");

	assay_json_set(data, "vulnerability",
		       name_of(json_object_get(statement, "vulnerability"), "name"));
	assay_json_set(data, "status", assay_json_string(statement, "status"));
	assay_json_set(data, "justification", assay_json_string(statement, "justification"));
	assay_json_set(data, "impact_statement", assay_json_string(statement, "impact_statement"));
	assay_json_set(data, "author", assay_json_string(document, "author"));
	time_set(data, "stated", assay_json_string(document, "timestamp"));
	time_set(data, "stated", assay_json_string(statement, "timestamp"));
	assay_json_each (product, json_object_get(statement, "products"))
		assay_json_append(json_object_get(data, "products"), identifier_of(product));
	return data;
}

json_t *
vex_read(const json_t *document, GError **error)
{
	const json_t *written = json_object_get(document, "statements");
	json_auto_t *statements = json_array();

	if (!json_is_array(written)) {
		assay_fail(error, "\"statements\" must be an array");
		return NULL;
	}
	assay_json_each (statement, written) {
		json_t *data = data_of(document, statement);

		json_array_append_new(statements,
				      json_pack("{s:o,s:O}", "data", data, "written", statement));
		if (json_object_get(data, "vulnerability") == NULL ||
		    !g_strv_contains(statuses, assay_json_string_or(data, "status", ""))) {
			assay_fail(
				error,
				"statement %zu needs a vulnerability and one of OpenVEX's statuses",
				statement_index + 1);
			return NULL;
		}
	}
	return json_incref(statements);
}

static void
file_under(json_t *index, const char *name, json_t *statement)
{
	if (name != NULL)
		json_array_append(assay_json_ensure(index, name, json_array), statement);
}

void
vex_index(json_t *index, json_t *statement)
{
	file_under(index, assay_json_string_at(statement, "/data/vulnerability"), statement);
	assay_json_each (alias, assay_json_at(statement, "/written/vulnerability/aliases"))
		file_under(index, json_string_value(alias), statement);
}

static bool
is_among(const json_t *digests, const char *text)
{
	g_autofree char *digest = text ? assay_digest_normal(text) : NULL;

	return digest != NULL && assay_json_holds(digests, digest);
}

/* A tag does not do: the statement would follow it to images that its author never saw. */
static bool
is_image(const json_t *product, const json_t *digests)
{
	g_autoptr(purl_t) purl = purl_parse(identifier_of(product));

	return is_among(digests, purl ? purl->version : identifier_of(product)) ||
	       is_among(digests, assay_json_string_at(product, "/hashes/sha-256"));
}

static bool
is_package(const json_t *component, const struct purl *found, bool any_version)
{
	g_autoptr(purl_t) purl = purl_parse(identifier_of(component));

	if (purl == NULL || found == NULL)
		return false;
	if (purl->version != NULL)
		return purl_same(purl, found);

	g_autofree char *key = purl_key(purl);
	g_autofree char *found_key = purl_key(found);

	return any_version && g_str_equal(key, found_key);
}

static bool
has_part(const json_t *parts, const struct purl *found)
{
	assay_json_each (part, parts)
		if (is_package(part, found, true))
			return true;
	return parts == NULL || (json_is_array(parts) && json_array_size(parts) == 0);
}

static bool
concerns(const json_t *written, const struct purl *found, const json_t *digests)
{
	assay_json_each (product, json_object_get(written, "products"))
		if ((is_image(product, digests) || is_package(product, found, false)) &&
		    has_part(json_object_get(product, "subcomponents"), found) &&
		    has_part(json_object_get(written, "subcomponents"), found))
			return true;
	return false;
}

/* OpenVEX asks for a reason: one of its labels, or the author's own words. */
static bool
excuses(const json_t *statement)
{
	const json_t *data = json_object_get(statement, "data");
	const char *impact = assay_json_string_or(data, "impact_statement", "");

	return assay_json_is(data, "status", "not_affected") &&
	       (g_strv_contains(justifications, assay_json_string_or(data, "justification", "")) ||
		impact[strspn(impact, " \t\r\n")] != '\0');
}

/* Sorts as text. In doubt the finding stands, so an undated excuse is the oldest statement and any
 * other undated one the newest. */
static const char *
time_of(const json_t *statement)
{
	return assay_json_string_or(json_object_get(statement, "data"), "stated",
				    excuses(statement) ? "" : "~");
}

static const json_t *
latest_of(const json_t *statements, const json_t *latest, const struct purl *found,
	  const json_t *digests)
{
	assay_json_each (statement, statements) {
		int order = latest ? g_strcmp0(time_of(statement), time_of(latest)) : 1;

		if ((order > 0 || (order == 0 && !excuses(statement))) &&
		    concerns(json_object_get(statement, "written"), found, digests))
			latest = statement;
	}
	return latest;
}

/* Trivy once gave no purl, only the kind of system or project in which it found the package. */
static struct purl *
package_of(const json_t *finding)
{
	static const char *const types[][2] = {
		{ "debian", "deb" },	  { "ubuntu", "deb" },	    { "alpine", "apk" },
		{ "wolfi", "apk" },	  { "python-pkg", "pypi" }, { "node-pkg", "npm" },
		{ "gobinary", "golang" },
	};
	const char *name = assay_json_string(finding, "package");

	if (json_object_get(finding, "purl") == NULL && name != NULL)
		for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
			if (assay_json_is(finding, "found_in", types[i][0]))
				return purl_named(types[i][1], name,
						  assay_json_string(finding, "version"));
	return purl_parse(assay_json_string(finding, "purl"));
}

const json_t *
vex_excuse(const json_t *index, const json_t *finding, const json_t *digests)
{
	g_autoptr(purl_t) found = package_of(finding);
	const json_t *latest =
		latest_of(json_object_get(index, assay_json_string(finding, "vulnerability")), NULL,
			  found, digests);

	assay_json_each (alias, json_object_get(finding, "aliases"))
		latest = latest_of(json_object_get(index, json_string_value(alias)), latest, found,
				   digests);
	return excuses(latest) ? latest : NULL;
}

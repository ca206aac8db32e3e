#include "report.h"

#include <assay/kit.h>
#include <common/yaml/field.h>

#define LIST_LIMIT 100

const char *const severities[] = { "negligible", "low", "medium", "high", "critical", NULL };

struct report {
	json_t *scan;
	json_t *findings;
	json_t *doubts;
	const char *mistyped; /* the first list that is not one */
};

static const char *
text_at(const json_t *value, const char *pointer)
{
	const char *text = assay_json_string_at(value, pointer);

	return text && *text ? text : NULL;
}

/* A list of the wrong type must not read as an empty one. */
static json_t *
list_in(struct report *report, const json_t *object, const char *key)
{
	bool mistyped = false;
	json_t *list = field_get(object, key, FIELD_GROUPS, &mistyped);

	if (mistyped && report->mistyped == NULL)
		report->mistyped = key;
	return list;
}

void
time_set(json_t *data, const char *key, const char *written)
{
	gint64 seconds;

	/* Go writes the year 1 for a time that was never set. */
	if (assay_time_parse(written, &seconds) && seconds > 0) {
		g_autofree char *time = assay_time_format(seconds);

		assay_json_set(data, key, time);
	}
}

static void
add_once(struct report *report, const char *key, const char *text)
{
	if (text != NULL && json_array_size(json_object_get(report->scan, key)) < LIST_LIMIT)
		assay_json_append_once(assay_json_ensure(report->scan, key, json_array), text);
}

static void
add_digest(struct report *report, const char *text)
{
	g_autofree char *digest = text ? assay_digest_normal(text) : NULL;

	add_once(report, "applies_to", digest);
}

/* Where each scanner keeps a finding's fields. */
struct layout {
	const char *id, *severity, *package, *version, *purl;
};

static json_t *
add_finding(struct report *report, const json_t *entry, const struct layout *at, bool suppressed)
{
	const char *id = text_at(entry, at->id);
	const char *written = text_at(entry, at->severity);
	g_autofree char *severity = g_ascii_strdown(written ? written : "", -1);
	json_t *finding = json_object();

	assay_json_set(finding, "vulnerability", id ? id : "an unnamed vulnerability");
	assay_json_set(finding, "severity",
		       g_strv_contains(severities, severity) ? severity : "unknown");
	assay_json_set(finding, "package", text_at(entry, at->package));
	assay_json_set(finding, "version", text_at(entry, at->version));
	assay_json_set(finding, "purl", text_at(entry, at->purl));
	if (suppressed)
		json_object_set_new(finding, "suppressed", json_true());
	json_array_append_new(report->findings, finding);
	return finding;
}

static void
add_trivy_finding(struct report *report, const json_t *result, const json_t *entry, bool suppressed)
{
	static const struct layout layout = { "/VulnerabilityID", "/Severity", "/PkgName",
					      "/InstalledVersion", "/PkgIdentifier/PURL" };
	json_t *finding = add_finding(report, entry, &layout, suppressed);

	assay_json_set(finding, "fixed_in", text_at(entry, "/FixedVersion"));
	assay_json_set(finding, "found_in", text_at(result, "/Type"));
}

static void
read_trivy_results(struct report *report, const json_t *document)
{
	bool system = false, licences = false;

	assay_json_each (result, list_in(report, document, "Results")) {
		const json_t *found = list_in(report, result, "Vulnerabilities");

		system |= assay_json_is(result, "Class", "os-pkgs") ||
			  (found != NULL && json_object_get(result, "Class") == NULL);
		licences |= g_str_has_prefix(assay_json_string_or(result, "Class", ""), "license");
		if (found != NULL || assay_json_is(result, "Class", "os-pkgs") ||
		    assay_json_is(result, "Class", "lang-pkgs"))
			add_once(report, "covered",
				 assay_json_string_or(result, "Type", "packages"));
		assay_json_each (entry, found)
			add_trivy_finding(report, result, entry, false);
		assay_json_each (entry, list_in(report, result, "ExperimentalModifiedFindings"))
			if (assay_json_is(entry, "Type", "vulnerability"))
				add_trivy_finding(report, result, json_object_get(entry, "Finding"),
						  true);
	}

	/* "--scanners license" lists the packages just as a clean scan does. */
	if (licences && json_array_size(report->findings) == 0)
		assay_json_append(report->doubts, "it may have looked only for licences");
	if (!system && text_at(document, "/Metadata/OS/Family") != NULL)
		assay_json_append(report->doubts, "it left out the operating system's packages");
}

static void
read_trivy(struct report *report, const json_t *document)
{
	assay_json_set(report->scan, "scanner", "trivy");
	assay_json_set(report->scan, "version", text_at(document, "/Trivy/Version"));
	assay_json_set(report->scan, "target", text_at(document, "/ArtifactName"));
	time_set(report->scan, "date", text_at(document, "/CreatedAt"));
	assay_json_each (name, assay_json_at(document, "/Metadata/RepoDigests"))
		add_digest(report, json_string_value(name));
	add_digest(report, text_at(document, "/Metadata/ImageID"));
	read_trivy_results(report, document);
	if (json_is_true(assay_json_at(document, "/Metadata/OS/EOSL")))
		assay_json_append(report->doubts, "the operating system no longer gets advisories");
}

static void
add_grype_finding(struct report *report, const json_t *match, bool suppressed)
{
	static const struct layout layout = { "/vulnerability/id", "/vulnerability/severity",
					      "/artifact/name", "/artifact/version",
					      "/artifact/purl" };
	json_t *finding = add_finding(report, match, &layout, suppressed);
	g_autofree char *fixes =
		assay_json_join(assay_json_at(match, "/vulnerability/fix/versions"), ", ");

	if (*fixes != '\0' || g_strcmp0(text_at(match, "/vulnerability/fix/state"), "fixed") == 0)
		assay_json_set(finding, "fixed_in", *fixes ? fixes : "a later version");
	assay_json_each (related, json_object_get(match, "relatedVulnerabilities"))
		if (text_at(related, "/id") != NULL)
			assay_json_append(assay_json_ensure(finding, "aliases", json_array),
					  text_at(related, "/id"));
	add_once(report, "covered", text_at(match, "/artifact/type"));
}

static void
read_grype(struct report *report, const json_t *document)
{
	const json_t *target = assay_json_at(document, "/source/target");

	assay_json_set(report->scan, "scanner", "grype");
	assay_json_set(report->scan, "version", text_at(document, "/descriptor/version"));
	assay_json_set(report->scan, "target",
		       text_at(target, json_is_object(target) ? "/userInput" : ""));
	time_set(report->scan, "date", text_at(document, "/descriptor/timestamp"));
	time_set(report->scan, "database", text_at(document, "/descriptor/db/built"));
	time_set(report->scan, "database", text_at(document, "/descriptor/db/status/built"));
	assay_json_each (name, json_object_get(target, "repoDigests"))
		add_digest(report, json_string_value(name));
	add_digest(report, text_at(target, "/manifestDigest"));
	add_digest(report, text_at(target, "/imageID"));
	add_once(report, "covered", text_at(document, "/distro/name"));
	assay_json_each (match, list_in(report, document, "matches"))
		add_grype_finding(report, match, false);
	assay_json_each (match, list_in(report, document, "ignoredMatches"))
		add_grype_finding(report, match, true);
	if (!json_is_array(json_object_get(document, "matches")))
		report->mistyped = "matches";
	if (json_array_size(assay_json_at(document, "/descriptor/configuration/exclude")) > 0)
		assay_json_append(report->doubts, "it excluded some paths");
}

static bool
is_trivy(const json_t *document)
{
	return json_integer_value(json_object_get(document, "SchemaVersion")) == 2 &&
	       json_object_get(document, "ArtifactName") != NULL;
}

bool
report_recognised(const json_t *document)
{
	return is_trivy(document) ||
	       (json_object_get(document, "matches") && json_object_get(document, "source"));
}

json_t *
report_read(const json_t *document, GError **error)
{
	json_auto_t *scan = json_pack("{s:[]}", "covered");
	json_auto_t *findings = json_array();
	json_auto_t *doubts = json_array();
	struct report report = { scan, findings, doubts };

	(is_trivy(document) ? read_trivy : read_grype)(&report, document);
	if (report.mistyped != NULL) {
		assay_fail(error,
			   "\"%s\" must be an array of objects; give the scanner's own output",
			   report.mistyped);
		return NULL;
	}
	json_object_set_new(scan, "findings", json_integer((json_int_t)json_array_size(findings)));
	return json_pack("{s:O,s:O,s:O}", "scan", scan, "findings", findings, "doubts", doubts);
}

/* Package URLs, against the specification's own cases and as generators write them. */
#include <assay/kit.h>
#include <common/purl/purl.h>

#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void
assert_part(const json_t *wanted, const char *name, const char *part)
{
	assert_string_equal(part ? part : "(none)", assay_json_string_or(wanted, name, "(none)"));
}

static void
check_parsing(const char *text, const json_t *wanted)
{
	g_autoptr(purl_t) purl = purl_parse(text);
	json_t *qualifiers = json_object_get(wanted, "qualifiers");

	assert_non_null(purl);
	assert_part(wanted, "type", purl->type);
	assert_part(wanted, "namespace", purl->namespace);
	assert_part(wanted, "name", purl->name);
	assert_part(wanted, "version", purl->version);
	assert_part(wanted, "subpath", purl->subpath);
	assert_true(json_equal(purl->qualifiers, qualifiers) ||
		    json_object_size(purl->qualifiers) + json_object_size(qualifiers) == 0);
}

static struct purl *
build(const json_t *parts)
{
	struct purl *purl =
		purl_new(assay_json_string(parts, "type"), assay_json_string(parts, "namespace"),
			 assay_json_string(parts, "name"), assay_json_string(parts, "version"));

	json_object_update(purl->qualifiers, json_object_get(parts, "qualifiers"));
	purl->subpath = g_strdup(assay_json_string(parts, "subpath"));
	return purl;
}

/* The only failures that the cases expect are of upper-case keys, which we accept. */
static void
check_case(const json_t *test)
{
	const json_t *input = json_object_get(test, "input");
	const json_t *wanted = json_object_get(test, "expected_output");

	if (json_is_object(wanted))
		check_parsing(json_string_value(input), wanted);
	if (!json_is_string(wanted))
		return;

	g_autoptr(purl_t) purl =
		json_is_object(input) ? build(input) : purl_parse(json_string_value(input));
	g_autofree char *text = purl_format(purl);

	assert_string_equal(text, json_string_value(wanted));
}

static void
the_cases_of_the_specification_pass(void **state)
{
	const char *shared = g_getenv("ASSAY_SHARED");
	g_autofree char *pattern =
		g_strconcat(shared ? shared : "../shared", "/public/sbom/purl/*.json", NULL);
	size_t count = 0;
	glob_t files;

	if (glob(pattern, 0, NULL, &files) != 0) {
		g_clear_pointer(&pattern, g_free);
		assert_null(g_getenv("CI"));
		skip();
	}
	for (size_t i = 0; i < files.gl_pathc; i++) {
		json_auto_t *cases = json_load_file(files.gl_pathv[i], 0, NULL);

		assay_json_each (test, json_object_get(cases, "tests")) {
			check_case(test);
			count++;
		}
	}
	globfree(&files);
	assert_int_equal(count, 197);
}

static void
generators_agree_only_on_the_same_package(void **state)
{
	static const struct {
		bool same;
		const char *one, *other;
	} pairs[] = {
		{ true, "pkg:deb/debian/git@1%3A2.39-1?arch=amd64&distro=debian-12&upstream=git",
		  "pkg:deb/debian/git@2.39-1?arch=amd64&distro=debian-12.15&epoch=1" },
		{ true, "pkg:rpm/rhel/tar@2:1.34-6.el9", "pkg:rpm/redhat/tar@1.34-6.el9?epoch=2" },
		{ true, "pkg:rpm/rhel/tar@2:1.34-6.el9", "pkg:rpm/tar@1.34-6.el9?arch=x86_64" },
		{ true, "pkg:alpine/musl@1.2.2-r7", "pkg:apk/alpine/musl@1.2.2-r7" },
		{ true, "pkg:pypi/Zope.Interface@6.0", "pkg:pypi/zope_interface@6.0" },
		{ true, "pkg:npm/%40scope/a@1.0.0", "pkg:npm/@scope/a@1.0.0" },
		{ true, "pkg:golang/example.com/A/b@v2.0.0#v2",
		  "pkg:golang/example.com/a/b/v2@v2.0.0" },
		{ true, "pkg:golang/stdlib@1.21.5", "pkg:golang/stdlib@v1.21.5" },
		{ false, "pkg:deb/debian/git@1:2.39-1", "pkg:deb/debian/git@2.39-1" },
		{ false, "pkg:rpm/tar@2:1.34-6", "pkg:rpm/tar@1.34-6?epoch=1" },
		{ false, "pkg:deb/git@1?arch=amd64", "pkg:deb/git@1?arch=arm64" },
		{ false, "pkg:npm/%40scope/a@1.0.0", "pkg:npm/a@1.0.0" },
		{ false, "pkg:maven/one/a@1", "pkg:maven/other/a@1" },
		{ false, "pkg:gem/a@1", "pkg:cargo/a@1" },
		{ false, "pkg:gem/a@1", "pkg:gem/a" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
		g_autoptr(purl_t) one = purl_parse(pairs[i].one);
		g_autoptr(purl_t) other = purl_parse(pairs[i].other);

		if (purl_same(one, other) != pairs[i].same ||
		    purl_same(other, one) != pairs[i].same)
			fail_msg("%s and %s", pairs[i].one, pairs[i].other);
	}
}

static void
other_text_is_no_purl(void **state)
{
	for (const char *const *text = ASSAY_LIST("", "pkg:", "pkg:npm", "pkg:npm/", "pkg:1/a",
						  "pkg:dpkg:1.17:*/a", "https://example.com/a");
	     *text != NULL; text++)
		assert_null(purl_parse(*text));
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_cases_of_the_specification_pass),
		cmocka_unit_test(generators_agree_only_on_the_same_package),
		cmocka_unit_test(other_text_is_no_purl),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

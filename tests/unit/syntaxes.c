/* Documents from TOML, from JSON with comments and from other parsers keep their lines. */
#include <assay/kit.h>
#include <common/toml/toml.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void
assert_value(const assay_document *document, const char *expected)
{
	g_autofree char *text = assay_json_dump(document->root, JSON_COMPACT);

	assert_string_equal(text, expected);
}

static void
assert_toml_refused(const char *text, const char *expected)
{
	g_autoptr(GError) error = NULL;

	assert_null(toml_parse(text, "f", &error));
	assert_string_equal(error->message, expected);
}

static void
a_built_document_takes_values_in_any_order(void **state)
{
	g_autoptr(assay_document) document = assay_document_new("f", json_object());
	json_t *list = assay_document_set(document, document->root, "list", json_array(), 2);
	json_t *first = assay_document_append(document, list, json_object(), 3);
	g_autoptr(GString) path = g_string_new(NULL);

	assay_document_set(document, document->root, "flag", json_true(), 4);
	assert_int_equal(assay_document_key_line(document, document->root, "flag"), 4);
	assay_document_set(document, first, "late", json_true(), 5);
	assay_document_set(document, document->root, "flag", json_false(), 6);
	assert_int_equal(assay_document_key_line(document, document->root, "flag"), 6);
	assert_int_equal(assay_document_key_line(document, first, "late"), 5);
	assert_int_equal(assay_document_line(document, first), 3);
	assay_document_append_path(document, first, path);
	assert_string_equal(path->str, "list[0]");

	json_array_clear(list);
	assay_document_append(document, list, json_string("again"), 7);
	assert_int_equal(assay_document_item_line(document, list, 0), 7);
}

static void
toml_keeps_its_order_and_lines(void **state)
{
	g_autoptr(assay_document) document =
		toml_parse("z = 1\n[b.c]\nlist = [\n  'x',\n  2.5,\n]\n"
			   "[[a]]\nwhen = 2024-01-02\nfar = inf\n",
			   "f", NULL);
	const json_t *table = json_object_get(json_object_get(document->root, "b"), "c");

	assert_value(document, "{\"z\":1,\"b\":{\"c\":{\"list\":[\"x\",2.5]}},"
			       "\"a\":[{\"when\":\"2024-01-02\",\"far\":\"inf\"}]}");
	assert_int_equal(assay_document_key_line(document, table, "list"), 3);
	assert_int_equal(assay_document_item_line(document, json_object_get(table, "list"), 1), 5);
	assert_int_equal(assay_document_key_line(document, document->root, "a"), 7);
}

static void
a_toml_error_has_its_line_and_no_value(void **state)
{
	assert_toml_refused("a = 1\nb = trsecret\n", "f:2: not valid TOML: expected 'true'");
	assert_toml_refused("a = 1\na = 2\n",
			    "f:2: not valid TOML: cannot redefine existing integer 'a'");
	assert_toml_refused("a = 99999999999999999999999\n",
			    "f:1: not valid TOML: this value cannot be read");
	assert_toml_refused("\na = \"x\\u0000\"\n", "f:2: not valid TOML: this text holds a NUL");
}

static void
toml_has_limits(void **state)
{
	g_autoptr(GString) key = g_string_new("# it's deep\na");
	g_autofree char *open = g_strnfill(250, '['), *close = g_strnfill(250, ']');
	g_autofree char *nested = g_strconcat("a = ", open, close, NULL);
	g_autofree char *large = g_strnfill(TOML_SIZE_LIMIT + 1, '\n');
	g_autofree char *dots = g_strnfill(100, '.');
	g_autofree char *prose = g_strdup_printf("a = '''it's\n%s''' # %s", dots, dots);
	g_autoptr(assay_document) document = toml_parse(prose, "f", NULL);

	assert_non_null(document);
	for (int i = 0; i < 200000; i++)
		g_string_append(key, ".\"=\"");
	assert_toml_refused(key->str, "f:2: this key is over the limit of 32 parts");
	assert_toml_refused(nested, "f:1: nesting is over the limit of 200 levels");
	assert_toml_refused(large, "f: this is over the limit of 4 MiB for TOML");
}

static void
toml_is_told_from_json_and_yaml(void **state)
{
	assert_true(toml_starts("# note\n\n  mode = 1"));
	assert_true(toml_starts("\"a:b\".c=1"));
	assert_true(toml_starts("[projects.\"/a\"] # note\n"));
	assert_true(toml_starts("[[rules]]"));
	assert_false(toml_starts("[\"bwrap\"]"));
	assert_false(toml_starts("[]"));
	assert_false(toml_starts("key: a=b"));
	assert_false(toml_starts("- a=b"));
	assert_false(toml_starts(""));
}

static void
comments_and_trailing_commas_are_blanked(void **state)
{
	char text[] = "// one\n{\"a\": \"x\\\"//y,]\", /* two\n */ \"b\": [1, // three\n],\n}";
	char plain[] = "{\"a\": [\"/*\", \"*/\"]}", lone[] = "[,]", unended[] = "{} /* ";

	assert_true(assay_json_blank_comments(text));

	g_autoptr(assay_document) document = assay_document_parse_json(text, "f", NULL);

	assert_value(document, "{\"a\":\"x\\\"//y,]\",\"b\":[1]}");
	assert_int_equal(assay_document_key_line(document, document->root, "b"), 3);
	assert_false(assay_json_blank_comments(plain));
	assert_false(assay_json_blank_comments(lone));
	assert_false(assay_json_blank_comments(unended));
	assert_null(assay_document_parse_json(unended, "f", NULL));
	assert_null(assay_document_parse_json("{}\n{}", "f", NULL));
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_built_document_takes_values_in_any_order),
		cmocka_unit_test(toml_keeps_its_order_and_lines),
		cmocka_unit_test(a_toml_error_has_its_line_and_no_value),
		cmocka_unit_test(toml_has_limits),
		cmocka_unit_test(toml_is_told_from_json_and_yaml),
		cmocka_unit_test(comments_and_trailing_commas_are_blanked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What libconfig would misread must come out right, or as an error with its file and line. */
#include <assay/kit.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

struct sample {
	const char *text;
	const char *result; /* the settings as JSON, or the start of the error */
	const char *hint;
	size_t length;
};

static void
expect(const struct sample *samples)
{
	for (const struct sample *sample = samples; sample->text; sample++) {
		g_autoptr(GError) error = NULL;
		size_t length = sample->length ? sample->length : strlen(sample->text);
		g_autoptr(assay_config) config =
			assay_config_parse(sample->text, length, "e.cfg", &error);
		g_autofree char *result =
			config ? assay_json_dump(config->root, 0) : g_strdup(error->message);

		if (!g_str_has_prefix(result, sample->result) ||
		    (sample->hint && !strstr(result, sample->hint)))
			fail_msg("%.60s gave %s", sample->text, result);
	}
}

static void
nothing_is_dropped_silently(void **state)
{
	expect((const struct sample[]){
		{ "a = 1;\n/* open\nb = 2;\n", "e.cfg:2:", "comment" },
		{ "a = 1;\n\"\nb = 2;\n", "e.cfg:2:" },
		{ "a = 1;\nb\0 = 2;\n", "e.cfg:2:", "NUL", 15 },
		{ "a = 1;\nb = \"x\\x00y\";\n", "e.cfg:2:" },
		{ "a = 1;\na = 2;\n", "e.cfg:2:" },
		{ "a = ( [ 1, 2, ], { b = \",)\"; }, # c\n);", "{\"a\":[[1,2],{\"b\":\",)\"}]}" },
		{ "a = \"/* # //\"; # \"\nb = 1; // /*\n", "{\"a\":\"/* # //\",\"b\":1}" },
		{ NULL } });
}

static void
includes_are_refused(void **state)
{
	expect((const struct sample[]){
		{ "a = 1;\n@include \"/\"\n", "e.cfg:2:", "@include" },
		{ "a = 1;\n \t@include \"e.cfg\"\n", "e.cfg:2:", "@include" },
		{ "a = \"\n@include \\\"/\\\"\";\n", "{\"a\":\"\\n@include" },
		{ NULL } });
}

static void
numbers_are_not_misread(void **state)
{
	expect((const struct sample[]){
		{ "\na = 4294967297;", "e.cfg:2:" },
		{ "\na = 3000000000;", "e.cfg:2:" },
		{ "\na = -3000000000;", "e.cfg:2:" },
		{ "\na = 0xFFFFFFFF;", "e.cfg:2:" },
		{ "\na = 99999999999999999999L;", "e.cfg:2:" },
		{ "\na = 0755;", "e.cfg:2:" },
		{ "\na = 1e999;", "e.cfg:2:" },
		{ "a = 4294967297L; b = -2147483648; c = 0; d = 0.5;",
		  "{\"a\":4294967297,\"b\":-2147483648,\"c\":0,\"d\":0.5}" },
		{ NULL } });
}

static void
strings_are_not_misread(void **state)
{
	expect((const struct sample[]){ { "\na = [\"a\" \"b\"];", "e.cfg:2:", "comma" },
					{ "a = \"a\"\n \"b\";", "{\"a\":\"ab\"}" },
					{ "\na = \"C:\\temp\";", "e.cfg:2:" },
					{ "\na = \"\\u00e9\";", "e.cfg:2:" },
					{ "a = \"C:\\\\temp\";", "{\"a\":\"C:\\\\temp\"}" },
					{ "a = \"\\t\\x41\\d\";", "{\"a\":\"\\tA\\\\d\"}" },
					{ "\na = \"\xe9\";", "e.cfg:2:", "UTF-8" },
					{ NULL } });
}

static void
files_are_read_however_they_were_saved(void **state)
{
	expect((const struct sample[]){ { "\xef\xbb\xbf"
					  "a = \"\xc3\xa9\";",
					  "{\"a\":\"\xc3\xa9\"}" },
					{ "a = \"x\r\ny\";\r\n", "{\"a\":\"x\\ny\"}" },
					{ "\xff\xfe"
					  "a\0=\0\"\0\xe9\0\"\0",
					  "{\"a\":\"\xc3\xa9\"}", NULL, 12 },
					{ "a = 1; # end", "{\"a\":1}" },
					{ "a = 1; // end", "{\"a\":1}" },
					{ NULL } });
}

static void
syntax_errors_get_a_hint(void **state)
{
	expect((const struct sample[]){ { "\na = [ 1, 2,, ];", "e.cfg:2:", "comma" },
					{ "\na = \xe2\x80\x9cx\xe2\x80\x9d;", "e.cfg:2:", "quote" },
					{ "\na = yes;", "e.cfg:2:", "true" },
					{ "\na\xc2\xa0= 1;", "e.cfg:2:", "no-break" },
					{ "\na =\xe2\x80\x8b 1;", "e.cfg:2:", "invisible" },
					{ "\na =\nb = 1;", "e.cfg:2:", "no value" },
					{ "\na = [ { b = 1; } ];", "e.cfg:2:", "( )" },
					{ "\nA.5.1 = 1;", "e.cfg:2:", "A.5.1" },
					{ "\n27001 = 1;", "e.cfg:2:", "as a value" },
					{ NULL } });
}

static void
what_would_be_slow_or_deep_is_refused(void **state)
{
	g_autoptr(GString) wide = g_string_new(NULL);
	g_autoptr(GString) list = g_string_new("a = ( 0");
	g_autofree char *opening = g_strnfill(100000, '(');
	g_autofree char *deep = g_strconcat("a = ", opening, NULL);

	for (int i = 0; i < 40000; i++) {
		g_string_append_printf(wide, "n%d = 1; ", i);
		g_string_append(list, ", { id = 1; }");
	}
	g_string_append(list, " );");
	expect((const struct sample[]){ { wide->str, "e.cfg:1:" },
					{ deep, "e.cfg:1:" },
					{ list->str, "{\"a\":[0,{" },
					{ NULL } });
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_is_dropped_silently),
		cmocka_unit_test(includes_are_refused),
		cmocka_unit_test(numbers_are_not_misread),
		cmocka_unit_test(strings_are_not_misread),
		cmocka_unit_test(files_are_read_however_they_were_saved),
		cmocka_unit_test(syntax_errors_get_a_hint),
		cmocka_unit_test(what_would_be_slow_or_deep_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <assay/kit.h>

#include <errno.h>
#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void
any_bytes_can_be_escaped_and_had_back(void **state)
{
	static const char alphabet[] = "\\\\\\xxff5cA \xc3\xa9\xff\xed\xa0\x80";
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 20000; round++) {
		char bytes[9] = "";

		for (size_t i = 0; i < sizeof bytes - 1; i++)
			bytes[i] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];

		g_autofree char *text = assay_text_escape(bytes, -1);
		g_autofree char *back = assay_text_unescape(text);

		assert_true(g_utf8_validate(text, -1, NULL));
		assert_string_equal(back, bytes);
	}
}

static void
controls_and_direction_marks_are_spelled_out(void **state)
{
	/* U+009B starts an escape sequence, and U+202E reverses what follows. */
	g_autofree char *hostile = g_strdup_printf("\033[2J\r\n\xc2\x9b%c%c%c", 0xe2, 0x80, 0xae);
	g_autofree char *safe = assay_text_printable(hostile, false);

	for (const char *at = safe; *at; at++)
		assert_true(g_ascii_isprint(*at));
}

static void
globs_match_whole_texts(void **state)
{
	assert_true(assay_text_matches("isolation.*", "isolation.net/udp"));
	assert_true(assay_text_matches("[a-c]?", "b\xc3\xa9"));
	assert_false(assay_text_matches("isolation", "isolation.net"));
	assert_false(assay_text_matches("*.net", "isolation.network"));
}

static void
only_real_dates_and_durations_are_read(void **state)
{
	gint64 seconds;

	assert_true(assay_time_parse("1970-01-02T01:00:00+01:00", &seconds));
	assert_int_equal(seconds, ASSAY_DAY);
	assert_true(assay_date_valid("2028-02-29"));
	assert_true(assay_duration_parse("2w", &seconds));
	assert_int_equal(seconds, 14 * ASSAY_DAY);
	for (const char *const *bad = ASSAY_LIST("", "2026-02-29", "2026-1-2", "02/11/2026", "-1d",
						 "5", "1.5d", "99999999999999999999y");
	     *bad; bad++) {
		assert_false(assay_date_valid(*bad));
		assert_false(assay_duration_parse(*bad, &seconds));
	}
}

static void
long_lists_are_cut_and_counted(void **state)
{
	static const char *const wanted[] = { "", "0",
					      "0 and 1", [9] = "0, 1, 2, 3, 4, 5, 6, 7 and 8",
					      [10] = "0, 1, 2, 3, 4, 5, 6, 7 and 2 more" };
	json_auto_t *names = json_array();

	for (size_t count = 0; count < G_N_ELEMENTS(wanted); count++) {
		g_autofree char *text = assay_json_some(names);

		if (wanted[count] != NULL)
			assert_string_equal(text, wanted[count]);
		json_array_append_new(names, json_sprintf("%zu", count));
	}
}

static void
pointers_follow_rfc_6901(void **state)
{
	json_auto_t *value = json_loads("{\"a/b\": [10, {\"~\": 20}]}", 0, NULL);

	assert_int_equal(json_integer_value(assay_json_at(value, "/a~1b/1/~0")), 20);
	for (const char *const *bad = ASSAY_LIST("a~1b", "/a~1b/2", "/a~1b/-", "/a~1b/x", "/a/b");
	     *bad; bad++)
		assert_null(assay_json_at(value, *bad));
}

static void
json_that_readers_disagree_on_is_refused(void **state)
{
	const char *big = "{\"limit\": 18446744073709551615}";
	json_auto_t *read = assay_json_parse(big, strlen(big), "f", ASSAY_JSON_BIG_NUMBERS, NULL);

	assert_true(json_is_real(json_object_get(read, "limit")));
	for (const char *const *bad =
		     ASSAY_LIST("\n{\"a\": 1, \"a\": 2}", "\n{\"a\": \"\\u0000\"}", "{}\n{}");
	     *bad; bad++) {
		g_autoptr(GError) error = NULL;

		assert_null(assay_json_parse(*bad, strlen(*bad), "f", 0, &error));
		assert_true(g_str_has_prefix(error->message, "f:2"));
	}
}

static size_t allocations_left;

static void *
scarce_malloc(size_t size)
{
	if (allocations_left == 0) {
		errno = ENOMEM;
		return NULL;
	}
	allocations_left--;
	return malloc(size);
}

static void
sound_json_is_not_blamed_for_a_lack_of_memory(void **state)
{
	const char *text = "{\"key\": [\"text\", 1, 2.5, {}]}";
	json_auto_t *value = NULL;
	size_t allowed = 0;

	json_set_alloc_funcs(scarce_malloc, free);
	while (value == NULL) {
		g_autoptr(GError) error = NULL;

		allocations_left = allowed++;
		value = assay_json_parse(text, strlen(text), "f", 0, &error);
		assert_true(value != NULL || strstr(error->message, "not enough memory"));
	}
	json_set_alloc_funcs(malloc, free);
	assert_true(allowed > 5);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_bytes_can_be_escaped_and_had_back),
		cmocka_unit_test(controls_and_direction_marks_are_spelled_out),
		cmocka_unit_test(globs_match_whole_texts),
		cmocka_unit_test(only_real_dates_and_durations_are_read),
		cmocka_unit_test(long_lists_are_cut_and_counted),
		cmocka_unit_test(pointers_follow_rfc_6901),
		cmocka_unit_test(json_that_readers_disagree_on_is_refused),
		cmocka_unit_test(sound_json_is_not_blamed_for_a_lack_of_memory),
	};

	setlocale(LC_CTYPE, "C.UTF-8"); /* as in a worker */
	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Holds each format's field table against the list of fields in its official schema. */
#include <assay/kit.h>
#include <collectors/runtime-config/docker-run.h>
#include <collectors/runtime-config/formats.h>
#include <collectors/runtime-config/podman-command.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* A table covers a field if it names that field, or one above it as irrelevant or doubted. In a
 * path, "*" is an item of a list, or a key that the user chooses. */
static bool
covers(const struct assay_field_rule *table, char **path)
{
	const struct assay_field_rule *rule = assay_field_table_find(table, *path);

	if (rule == NULL)
		return strcmp(*path, "*") == 0 && covers(table, path + 1);
	if (path[1] == NULL || rule->use != ASSAY_FIELD_IS_READ)
		return true;
	return rule->members != NULL && covers(rule->members, path + 1);
}

static void
assert_covered(const struct assay_field_rule *table, const char *list, guint count)
{
	g_autofree char *file = g_build_filename(g_getenv("ASSAY_SHARED") ?: "../shared",
						 "public/formats", list, NULL);
	g_autofree char *text = NULL;

	if (!g_file_get_contents(file, &text, NULL, NULL)) {
		g_clear_pointer(&file, g_free);
		assert_null(g_getenv("CI"));
		skip();
	}

	g_auto(GStrv) fields = g_strsplit(g_strstrip(text), "\n", -1);
	g_autoptr(GString) missing = g_string_new(NULL);

	for (char **field = fields; *field; field++) {
		g_auto(GStrv) path = g_strsplit(*field + 1, "/", -1);

		if (!covers(table, path))
			g_string_append_printf(missing, " %s", *field);
	}
	assert_string_equal(missing->str, "");
	assert_true(g_strv_length(fields) >= count);
	assert_false(covers(table, (char *[]){ "*", "madeUp", NULL }));
}

static void
every_field_of_an_oci_bundle_is_in_the_table(void **state)
{
	assert_covered(oci_format.tables[0], "oci-config.txt", 300);
}

static void
every_field_of_docker_inspect_is_in_the_table(void **state)
{
	assert_covered(docker_format.tables[0], "docker-inspect.txt", 200);
}

static void
every_field_of_a_compose_file_is_in_the_table(void **state)
{
	assert_covered(compose_format.tables[0], "compose.txt", 300);
}

static void
every_field_of_a_dev_container_is_in_the_table(void **state)
{
	assert_covered(devcontainer_format.tables[0], "devcontainer.txt", 70);
}

/* "inspect" shows what came of these options, but a list of runArgs has nothing else. */
static void
every_option_that_inspect_would_show_is_read_in_run_arguments(void **state)
{
	const struct assay_field_rule *const shown[] = {
		assay_field_table_find(podman_switches, "--privileged"),
		assay_field_table_find(podman_options, "--cap-add"),
		assay_field_table_find(podman_options, "--ipc"),
		assay_field_table_find(podman_options, "--network"),
		assay_field_table_find(podman_options, "--uidmap"),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
		for (const char *const *name = shown[i]->names; *name; name++)
			if (assay_field_table_find(docker_run_options, *name) == NULL)
				fail_msg("\"%s\" would be passed over", *name);
}

static void
every_field_of_a_pod_is_in_the_table(void **state)
{
	assert_covered(assay_field_table_find(pod_format.tables[0], "spec")->members,
		       "kubernetes-pod-spec.txt", 1000);
}

static void
every_field_of_firecrackers_json_is_in_the_table(void **state)
{
	assert_covered(firecracker_format.tables[0], "firecracker.txt", 100);
}

/* A row that an earlier one hides would never count. */
static void
assert_sound(const struct assay_field_rule *table)
{
	for (const struct assay_field_rule *rule = table; rule->names; rule++) {
		for (const char *const *name = rule->names; *name; name++)
			if (assay_field_table_find(table, *name) != rule)
				fail_msg("\"%s\" is hidden by an earlier row", *name);
		assert_true(rule->use == ASSAY_FIELD_IS_READ || strlen(rule->why) > 10);
		assert_true(rule->use != ASSAY_FIELD_IS_DOUBTED || rule->facts != 0);
		if (rule->members != NULL)
			assert_sound(rule->members);
	}
}

static void
every_row_counts_and_has_its_reason(void **state)
{
	for (const struct format *const *format = all_formats; *format; format++)
		for (const struct assay_field_rule *const *table = (*format)->tables; *table;
		     table++)
			assert_sound(*table);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_of_an_oci_bundle_is_in_the_table),
		cmocka_unit_test(every_field_of_docker_inspect_is_in_the_table),
		cmocka_unit_test(every_field_of_a_compose_file_is_in_the_table),
		cmocka_unit_test(every_field_of_a_dev_container_is_in_the_table),
		cmocka_unit_test(every_option_that_inspect_would_show_is_read_in_run_arguments),
		cmocka_unit_test(every_field_of_a_pod_is_in_the_table),
		cmocka_unit_test(every_field_of_firecrackers_json_is_in_the_table),
		cmocka_unit_test(every_row_counts_and_has_its_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

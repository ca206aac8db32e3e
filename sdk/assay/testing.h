/* A host for unit tests: it runs one plugin in the test's own process, with no engagement. It
 * holds the plugin to the same rules as assay does. Link it through pkg-config's "assay-test".
 *
 * A test has a fresh folder, which is the working folder while the plugin runs.
 */
#ifndef ASSAY_TESTING_H
#define ASSAY_TESTING_H

#include <assay/kit.h>

typedef struct assay_test assay_test;

/* settings is a JSON object, as the step would be written in an engagement. */
assay_test *assay_test_new(const struct assay_plugin *plugin, const char *settings);
void assay_test_free(assay_test *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assay_test, assay_test_free)

/* What the plugin will be told, borrowed. Change them before the run. */
json_t *assay_test_engagement(assay_test *test);
json_t *assay_test_context(assay_test *test);

/* Writes a file into the test's folder. A length of -1 means up to the NUL. */
void assay_test_file(assay_test *test, const char *name, const char *bytes, gssize length);

/* Adds a record of an earlier step, from the JSON text of its data. Returns its id. */
const char *assay_test_give(assay_test *test, const char *type, const char *data);

/* Checks the settings and calls the plugin's run. Returns whether the step succeeded. */
bool assay_test_run(assay_test *test);

/* Why the step failed, or "". */
const char *assay_test_error(const assay_test *test);

/* How many records of a type the plugin gave, and the data of one of them, borrowed; or NULL. What
 * it logged is there too, as records of type "log" with a "message". */
size_t assay_test_count(const assay_test *test, const char *type);
json_t *assay_test_record(const assay_test *test, const char *type, size_t index);

/* What the plugin wrote to an output ("-" for the terminal), for g_free; or NULL. */
char *assay_test_output(const assay_test *test, const char *name);

#endif

/* Gives each input to a plugin as a file. tests/fuzz/run says which plugin, and with what settings.
 */
#include <assay/testing.h>

#include <dlfcn.h>
#include <locale.h>
#include <stdint.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct assay_plugin *plugin;

int
LLVMFuzzerInitialize(int *count, char ***arguments)
{
	void *library = dlopen(g_getenv("FUZZ_PLUGIN"), RTLD_NOW | RTLD_LOCAL);
	const struct assay_plugin *(*entry)(void) =
		library ? dlsym(library, "assay_plugin_v1") : NULL;

	if (entry == NULL)
		g_error("%s", dlerror());
	plugin = entry();
	setlocale(LC_CTYPE, "C.UTF-8");

	/* GLib only complains of a NULL where it wants a string. That is a finding. */
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
	return 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(assay_test) test = assay_test_new(plugin, g_getenv("FUZZ_SETTINGS"));

	assay_json_set(assay_test_context(test), "data", g_getenv("FUZZ_DATA"));
	assay_test_file(test, g_getenv("FUZZ_FILE"), (const char *)data, (gssize)size);
	if (assay_test_run(test))
		return 0;

	/* Bad input is refused in words that a user can act on, never through a fault of the
	 * plugin's. */
	for (const char *const *fault =
		     ASSAY_LIST("no reason was given", "could not be built", "a record of type");
	     *fault; fault++)
		if (g_strrstr(assay_test_error(test), *fault) &&
		    !g_strstr_len((const char *)data, (gssize)size, *fault))
			g_error("%s", assay_test_error(test));
	return 0;
}

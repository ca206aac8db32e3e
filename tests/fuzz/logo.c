/* A logo for the HTML report. What is accepted goes into an attribute of the page. */
#include <reporters/html/logo.h>

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GBytes) file = g_bytes_new_static(data, size);
	g_autoptr(GError) error = NULL;
	g_autofree char *address = logo_address(file, "logo", &error);

	g_assert((address != NULL) == (error == NULL));
	if (address == NULL)
		return 0;
	g_assert(g_str_has_prefix(address, data[0] == 0xff ? "data:image/jpeg;base64,"
							   : "data:image/png;base64,"));
	g_assert(strpbrk(address, "\"<>& \n") == NULL);
	return 0;
}

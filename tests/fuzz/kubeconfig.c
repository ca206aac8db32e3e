/* A kubeconfig that an engagement names. No credential in it may reach a message or a record, or
 * break a header. */
#include <collectors/kubernetes/access.h>

#include <assay/file.h>

#include <string.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A mutation may copy a credential into a name, which is rightly shown. So only the token of the
 * chosen user is sought, and only if it occurs once. */
static void
check_unquoted(const char *said, const char *token, const uint8_t *data, size_t size)
{
	size_t length = token ? strlen(token) : 0;
	const uint8_t *first = length >= 16 ? memmem(data, size, token, length) : NULL;

	if (first != NULL && g_str_has_prefix(token, "fictional") && !memchr(data, '*', size) &&
	    !memmem(first + 1, size - (size_t)(first + 1 - data), token, length))
		g_assert(strstr(said, token) == NULL);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	assay_autofd int fd = memfd_create("kubeconfig", MFD_CLOEXEC);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autoptr(kubeconfig) config = kubeconfig_new();
	g_autoptr(GError) error = NULL;
	struct kubeconfig_choice choice = { 0 };

	if (!assay_fd_write(fd, data, size))
		g_error("cannot write the input");
	if (!kubeconfig_add(config, path, &error) ||
	    !kubeconfig_choose(config, NULL, &choice, &error)) {
		g_assert(error != NULL);
		return 0;
	}

	/* A made-up path must lead to none of this machine's files. */
	for (const char *const *key = ASSAY_LIST("certificate-authority", "client-certificate",
						 "client-key", "tokenFile");
	     *key; key++)
		if (json_object_get(choice.cluster.fields, *key) ||
		    json_object_get(choice.user.fields, *key))
			return 0;

	g_autofree char *token = g_strdup(assay_json_string(choice.user.fields, "token"));
	g_autoptr(cluster_access) access = access_new(g_steal_pointer(&config), NULL, true, &error);

	g_assert((access == NULL) == (error != NULL));
	if (access == NULL) {
		check_unquoted(error->message, token, data, size);
		return 0;
	}

	json_auto_t *record = access_describe(access);
	g_autofree char *text = assay_json_dump(record, 0);
	g_autofree char *authorisation = access_authorisation(access);

	check_unquoted(text, token, data, size);
	g_assert(access_is_one_line(authorisation));
	g_assert(!access->plain || !(authorisation || access->key || access->exec));
	for (guint i = 0; i < access->headers->len; i++)
		g_assert(access_is_one_line(access->headers->pdata[i]));
	return 0;
}

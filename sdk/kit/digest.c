#include <assay/digest.h>
#include <assay/file.h>
#include <assay/text.h>

#include <errno.h>
#include <openssl/evp.h>
#include <string.h>
#include <unistd.h>

#define SHA256_BYTES 32
#define CHUNK ((size_t)256 * 1024)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

char *
assay_hex(const void *bytes, size_t length)
{
	static const char digits[] = "0123456789abcdef";
	const unsigned char *from = bytes;
	char *hex = g_malloc0(2 * length + 1);

	for (size_t i = 0; i < length; i++) {
		hex[2 * i] = digits[from[i] >> 4];
		hex[2 * i + 1] = digits[from[i] & 15];
	}
	return hex;
}

char *
assay_sha256(const void *bytes, size_t length)
{
	unsigned char sum[SHA256_BYTES];

	if (!EVP_Digest(bytes, length, sum, NULL, EVP_sha256(), NULL))
		g_error("OpenSSL offers no SHA-256");
	return assay_hex(sum, sizeof sum);
}

char *
assay_sha256_fd(int fd)
{
	g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
	g_autofree char *chunk = g_malloc(CHUNK);
	unsigned char sum[SHA256_BYTES];
	off_t offset = 0;
	ssize_t got;

	if (!EVP_DigestInit_ex(context, EVP_sha256(), NULL))
		g_error("OpenSSL offers no SHA-256");
	while ((got = TEMP_FAILURE_RETRY(pread(fd, chunk, CHUNK, offset))) > 0) {
		EVP_DigestUpdate(context, chunk, (size_t)got);
		offset += got;
	}
	if (got < 0)
		return NULL;
	EVP_DigestFinal_ex(context, sum, NULL);
	return assay_hex(sum, sizeof sum);
}

char *
assay_sha256_file(const char *path, GError **error)
{
	assay_autofd int fd = assay_file_open(path, error);
	char *hex = fd < 0 ? NULL : assay_sha256_fd(fd);

	if (fd >= 0 && hex == NULL)
		assay_fail(error, "%s: %s", path, g_strerror(errno));
	return hex;
}

char *
assay_digest_normal(const char *text)
{
	if (text == NULL)
		return NULL;

	const char *at = strrchr(text, '@');
	const char *hex = at ? at + 1 : text;

	if (g_ascii_strncasecmp(hex, "sha256:", 7) == 0)
		hex += 7;
	if (strlen(hex) != 64 || strspn(hex, "0123456789abcdefABCDEF") != 64)
		return NULL;

	g_autofree char *lower = g_ascii_strdown(hex, -1);

	return g_strconcat("sha256:", lower, NULL);
}

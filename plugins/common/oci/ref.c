/* References, as containers-transports(5) describes them. */
#include "store.h"

#include <assay/text.h>

#include <string.h>

#define FORMS                                                                                      \
	"oci:DIR[:TAG], oci-archive:FILE, docker-archive:FILE, docker://HOST/REPO[:TAG|@DIGEST] "  \
	"or a path"
#define HOST_PATTERN "^([A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?|\\[[0-9A-Fa-f:]+\\])(:[0-9]{1,5})?$"
#define WORD_PATTERN "[a-z0-9]+((\\.|__?|-+)[a-z0-9]+)*"
#define REPOSITORY_PATTERN "^" WORD_PATTERN "(/" WORD_PATTERN ")*$"
#define TAG_PATTERN "^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$"
#define NAME_LIMIT 1024

static const struct {
	const char *prefix;
	oci_transport transport;
} transports[] = {
	{ "oci:", OCI_LAYOUT },
	{ "oci-archive:", OCI_ARCHIVE },
	{ "docker-archive:", OCI_DOCKER_ARCHIVE },
	{ "docker://", OCI_REGISTRY },
};

static const char *const foreign_transports[] = {
	"containers-storage:", "dir:", "docker:", "docker-daemon:", "http://", "https://", "sif:",
};

void
oci_ref_free(oci_ref *ref)
{
	g_free(ref->text);
	g_free(ref->path);
	g_free(ref->host);
	g_free(ref->repository);
	g_free(ref->tag);
	g_free(ref->digest);
	g_free(ref);
}

static bool
matches(const char *pattern, const char *text)
{
	return strlen(text) <= NAME_LIMIT &&
	       g_regex_match_simple(pattern, text, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0);
}

/* Moves a final @DIGEST from name to the reference. */
static bool
take_digest(oci_ref *ref, char *name, GError **error)
{
	char *at = strrchr(name, '@');

	if (at == NULL || !(g_str_has_prefix(at, "@sha256:") || g_str_has_prefix(at, "@sha512:")))
		return true;
	*at = '\0';
	ref->digest = g_ascii_strdown(at + 1, -1);
	return oci_digest_valid(ref->digest) ||
	       oci_fail(error, OCI_ERROR_REFERENCE,
			"%s: the digest is not whole; sha256: takes 64 hex digits", ref->text);
}

/* Splits [HOST/]REPOSITORY[:TAG] in place, filling in what Docker takes for granted. */
static void
split_name(oci_ref *ref, char *name)
{
	char *slash = strchr(name, '/'), *colon = strrchr(name, ':');

	if (colon != NULL && strchr(colon, '/') == NULL) {
		*colon = '\0';
		ref->tag = g_strdup(colon + 1);
	}
	if (slash && (name + strcspn(name, ".:") < slash || g_str_has_prefix(name, "localhost/"))) {
		ref->host = g_ascii_strdown(name, slash - name);
		name = slash + 1;
	}
	if (ref->host == NULL || strcmp(ref->host, "index.docker.io") == 0) {
		g_free(ref->host);
		ref->host = g_strdup("docker.io");
	}

	bool official = strcmp(ref->host, "docker.io") == 0 && strchr(name, '/') == NULL;

	ref->repository = g_strconcat(official ? "library/" : "", name, NULL);
	if (ref->tag == NULL && ref->digest == NULL)
		ref->tag = g_strdup("latest");
}

static bool
parse_registry(oci_ref *ref, char *name, GError **error)
{
	/* The message leaves the reference out, in case what stands before the @ is a password. */
	if (strchr(name, '@') != NULL)
		return oci_fail(error, OCI_ERROR_REFERENCE,
				"only a digest such as sha256:HEX may follow an @ in a reference; "
				"credentials belong in an auth file");
	split_name(ref, name);

	const char *wrong = !matches(HOST_PATTERN, ref->host)		    ? "host"
			    : !matches(REPOSITORY_PATTERN, ref->repository) ? "repository"
			    : ref->tag && !matches(TAG_PATTERN, ref->tag)   ? "tag"
									    : NULL;

	return wrong == NULL ||
	       oci_fail(error, OCI_ERROR_REFERENCE,
			"%s: the %s is not valid; write docker://HOST/REPO[:TAG|@DIGEST], with the "
			"repository in lower case",
			ref->text, wrong);
}

/* skopeo ends the path at its first colon. A longer one is taken if only that exists. */
static void
parse_local(oci_ref *ref, const assay_step *step, const char *option, const char *name)
{
	const char *first = strchrnul(name, ':');

	for (const char *end = first;; end = strchrnul(end + 1, ':')) {
		g_autofree char *written = g_strndup(name, (size_t)(end - name));
		g_autofree char *path = assay_step_resolve(step, option, written);
		bool exists = g_file_test(path, G_FILE_TEST_EXISTS);

		if (exists || end == first) {
			g_free(ref->path);
			g_free(ref->tag);
			ref->path = g_steal_pointer(&path);
			ref->tag = end[0] && end[1] ? g_strdup(end + 1) : NULL;
		}
		if (exists || *end == '\0')
			return;
	}
}

static bool
parse(oci_ref *ref, const assay_step *step, const char *option, GError **error)
{
	const char *rest = ref->text;

	for (size_t i = 0; i < G_N_ELEMENTS(transports); i++) {
		if (g_str_has_prefix(ref->text, transports[i].prefix)) {
			ref->transport = transports[i].transport;
			rest += strlen(transports[i].prefix);
		}
	}
	for (size_t i = 0; rest == ref->text && i < G_N_ELEMENTS(foreign_transports); i++)
		if (g_str_has_prefix(rest, foreign_transports[i]))
			return oci_fail(error, OCI_ERROR_REFERENCE,
					"images are not read from \"%s\"; save the image to an "
					"archive if need be, and write " FORMS,
					foreign_transports[i]);

	g_autofree char *name = g_strdup(rest);

	if (!take_digest(ref, name, error))
		return false;
	if (*name == '\0' || *name == ':')
		return oci_fail(error, OCI_ERROR_REFERENCE, "\"%s\" names no image; write " FORMS,
				ref->text);
	if (ref->transport == OCI_REGISTRY)
		return parse_registry(ref, name, error);
	parse_local(ref, step, option, name);
	return true;
}

oci_ref *
oci_ref_parse(const assay_step *step, const char *option, const char *text, GError **error)
{
	g_autoptr(oci_ref) ref = g_new0(oci_ref, 1);

	ref->text = g_strdup(text);
	return parse(ref, step, option, error) ? g_steal_pointer(&ref) : NULL;
}

static oci_ref *
full_name(const char *name)
{
	oci_ref *ref = g_new0(oci_ref, 1);
	g_autofree char *copy = g_strdup(name);

	split_name(ref, copy);
	return ref;
}

bool
oci_name_matches(const char *stored, const char *wanted)
{
	if (stored == NULL || strcmp(stored, wanted) == 0)
		return stored != NULL;
	if (strchr(stored, ':') == NULL)
		return false;

	g_autoptr(oci_ref) have = full_name(stored);
	g_autoptr(oci_ref) want = full_name(wanted);

	return strcmp(have->tag, wanted) == 0 ||
	       (strcmp(have->host, want->host) == 0 && strcmp(have->tag, want->tag) == 0 &&
		strcmp(have->repository, want->repository) == 0);
}

/* Java archives, and those within them. Maven's pom.properties names a package best; failing
 * that, the archive's own name and manifest do. */
#include "reader.h"

#include <archive.h>
#include <archive_entry.h>

#define LIMIT_MIB 512
#define MAX_DEPTH 4
#define TEXT_LIMIT (16 * ASSAY_MIB)
#define EXPANSION 20 /* of all the members read, over the outermost archive */

typedef struct archive zip_reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_reader, archive_read_free)

struct jar {
	GString *facts;
	guint64 *allowance;
	unsigned depth;
	char *stem; /* the file's name without version or extension */
	char *version;
	char *group;
	bool has_pom;
	bool named_by_pom;
};

static bool read_archive(const struct content *content, struct jar jar, GError **error);

static bool
matches(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot != NULL && strlen(dot) == 4 &&
	       g_strv_contains(ASSAY_LIST(".jar", ".war", ".ear", ".hpi", ".jpi"), dot);
}

/* "commons-io-2.11.0.jar" has its version after the first hyphen that a digit follows. */
static void
split_name(const char *name, struct jar *jar)
{
	jar->stem = g_strndup(name, strlen(name) - strlen(".jar"));
	for (char *hyphen = jar->stem; (hyphen = strchr(hyphen, '-')) != NULL; hyphen++) {
		if (hyphen > jar->stem && g_ascii_isdigit(hyphen[1])) {
			jar->version = g_strdup(hyphen + 1);
			*hyphen = '\0';
			return;
		}
	}
}

static void
add_package(GString *facts, const char *group, const char *name, const char *version)
{
	facts_add_package(facts, purl_new("maven", group ? group : name, name, version),
			  (struct fact){ .name = name, .version = version });
}

static void
read_pom(char *cursor, struct jar *jar)
{
	static const char *const keys[] = { "groupId", "artifactId", "version" };
	const char *value[G_N_ELEMENTS(keys)] = { NULL };

	for (char *line; (line = text_next_line(&cursor)) != NULL;) {
		char *sign = strpbrk(line, "=:");

		if (sign == NULL)
			continue;
		*sign = '\0';
		for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
			if (strcmp(g_strstrip(line), keys[i]) == 0 && *g_strstrip(sign + 1) != '\0')
				value[i] = sign + 1;
	}
	if (value[1] == NULL)
		return;
	add_package(jar->facts, value[0], value[1], value[2]);
	jar->has_pom = true;
	if (!jar->named_by_pom && g_str_has_prefix(jar->stem, value[1])) {
		jar->named_by_pom = true;
		if (jar->depth == 0)
			facts_note(jar->facts, FACT_FILE, "", NULL);
	}
}

static void
read_manifest(char *cursor, struct jar *jar)
{
	const char *field[4];

	text_next_stanza(&cursor,
			 ASSAY_LIST("Implementation-Version", "Bundle-Version",
				    "Specification-Version", "Implementation-Vendor-Id"),
			 field);
	for (size_t i = 0; i < 3 && jar->version == NULL; i++)
		jar->version = g_strdup(field[i]);
	if (jar->group == NULL)
		jar->group = g_strdup(field[3]);
}

static bool
read_member(zip_reader *zip, struct archive_entry *entry, struct jar *jar, GError **error)
{
	const char *name = archive_entry_pathname(entry);

	if (name == NULL || archive_entry_filetype(entry) != AE_IFREG)
		return true;

	bool nested = matches(name), manifest = strcmp(name, "META-INF/MANIFEST.MF") == 0;
	guint64 size = (guint64)archive_entry_size(entry);

	if (size == 0 || (!nested && !manifest &&
			  !(strstr(name, "META-INF/maven/") && path_ends(name, "/pom.properties"))))
		return true;
	if (size > MIN(*jar->allowance, nested ? LIMIT_MIB * ASSAY_MIB : TEXT_LIMIT))
		return assay_fail(error, "%s expands too far", name);
	*jar->allowance -= size;

	g_autofree char *bytes = g_try_malloc(size + 1);

	if (bytes == NULL || archive_read_data(zip, bytes, size) != (la_ssize_t)size)
		return assay_fail(error, "%s cannot be unpacked", name);
	bytes[size] = '\0';
	if (nested)
		return read_archive(&(struct content){ name, bytes, size },
				    (struct jar){ jar->facts, jar->allowance, jar->depth + 1 },
				    error) ||
		       assay_fail_within(error, "%s: ", name);
	if (manifest)
		read_manifest(bytes, jar);
	else
		read_pom(bytes, jar);
	return true;
}

static bool
read_members(const struct content *content, struct jar *jar, GError **error)
{
	g_autoptr(zip_reader) zip = archive_read_new();
	struct archive_entry *entry;

	archive_read_support_format_zip_seekable(zip);

	int status = archive_read_open_memory(zip, content->bytes, content->length);

	while (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
		status = archive_read_next_header(zip, &entry);
		if ((status == ARCHIVE_OK || status == ARCHIVE_WARN) &&
		    !read_member(zip, entry, jar, error))
			return false;
	}
	return status == ARCHIVE_EOF || assay_fail(error, "it is not a whole zip archive");
}

static bool
read_archive(const struct content *content, struct jar jar, GError **error)
{
	if (jar.depth > MAX_DEPTH)
		return assay_fail(error, "archives are nested more than %d deep", MAX_DEPTH);
	split_name(path_name(content->path), &jar);

	bool whole = read_members(content, &jar, error);

	/* A pom of another name may be that of a library which was merged in. */
	if (whole && !jar.named_by_pom && *jar.stem != '\0' && (jar.version || !jar.has_pom))
		add_package(jar.facts, jar.group, jar.stem, jar.version);
	if (whole && !jar.named_by_pom && jar.depth == 0)
		facts_note(jar.facts, FACT_FILE, "", NULL);
	g_free(jar.stem);
	g_free(jar.version);
	g_free(jar.group);
	return whole;
}

static bool
parse(const struct content *content, GString *facts, GError **error)
{
	guint64 allowance = TEXT_LIMIT + (guint64)content->length * EXPANSION;

	return content->length == 0 ||
	       read_archive(content, (struct jar){ facts, &allowance }, error);
}

const struct reader java_reader = { matches, parse, LIMIT_MIB };

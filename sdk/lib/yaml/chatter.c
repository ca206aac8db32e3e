/* What kubectl, Helm, Compose, Docker and podman print around their output, and what ends up in a
 * capture with it. Such a line starts at the margin, where YAML would often take it for a key. */
#include <lib/yaml/syntax.h>

#include <string.h>

/* A line is known by its start, and a longer one is no ordinary warning. */
#define LINE_LIMIT 8192

#define KLOG "\\d{4} \\d\\d:\\d\\d:\\d\\d\\.\\d+ "
#define LEVEL "(time=(\"[^\"]*\"|\\S+) )?level="
#define GO_LOG "(\\d{4}/\\d\\d/\\d\\d \\S+ )?\\w+\\.go:\\d+: "

enum kind {
	HARMLESS,
	COMPLAINT,
	SHORTFALL,
	WARNING,
	RELEASE,
	VALUES,
	HOOKS,
	MANIFEST,
	NOTES,
	DATA,
	OTHER,
};

#define WARNING_START "((?i)warn(ing)?[:[]|" LEVEL "warn)|W" KLOG "|" GO_LOG

/* The first that matches decides. */
static const char *const patterns[OTHER] = {
	[HARMLESS] =
		"I" KLOG "|(INFO|DEBU|TRAC)\\[\\d+\\]|" LEVEL "(?i:info|debug|trace) |" GO_LOG
		".*\\[debug\\] |(Pulled|Digest|LAST DEPLOYED|NAMESPACE|STATUS|REVISION|DESCRIPTION|"
		"CHART|VERSION|APP_VERSION|APPLY_METHOD|TEST SUITE|Last Started|Last "
		"Completed|Phase):"
		"( |$)|Release \"\\S+\" (does not exist\\. Installing|has been upgraded)|"
		"Hang tight while|\\.\\.\\.Successfully got|Update Complete\\.|Saving \\d+ charts|"
		"Downloading \\S+ from repo|Deleting outdated charts|Getting updates for|"
		"Emulate Docker CLI using podman|"
		/* These sound like a shortfall, but leave the output whole. */
		"E" KLOG ".*get resource list for (\\w+\\.)?metrics\\.k8s\\.io/|(" WARNING_START
		").*(would violate PodSecurity|is not a shared mount|systemd|cannot overwrite "
		"table|"
		"Error loading config file)",
	[COMPLAINT] =
		"(?i:error|fatal|panic)([:[]| \\w)|[EF]" KLOG "|(ERRO|FATA|PANI)\\[\\d+\\]|" LEVEL
		"(?i:error|fatal|panic)|(?i:unable to|cannot|failed to|couldn't|could not|"
		"(got )?permission denied|no such|no configuration file|no resources found|"
		"the connection to the server|validating \\S+:)[ :]|"
		"(\\S*/)?(kubectl|oc|helm|docker|docker-compose|podman|sudo|ssh|-?(ba|da|z)?sh): ",
	[SHORTFALL] = "(" WARNING_START ").*\\b(?i:variable is not set|incomplete|partial|truncat|"
		      "omit|skipping|missing|not found|no such|forbidden|unauthorized|denied|"
		      "refused|timed? ?out|too large|unable to|cannot|can't|could ?n.t|fail|error)",
	[WARNING] = WARNING_START,
	[RELEASE] = "NAME: ",
	[VALUES] = "(USER-SUPPLIED|COMPUTED) VALUES: *$",
	[HOOKS] = "HOOKS: *$",
	[MANIFEST] = "MANIFEST: *$",
	[NOTES] = "NOTES: *$",
	[DATA] = "# Source: |(- |--- )?([[{]\\s*([[{\"]|\\w+: |$)|(apiVersion|kind|metadata):)",
};

static const char *const usual_keys[] = { "apiVersion:", "kind:",  "metadata:", "spec:",
					  "status:",	 "items:", "services:", NULL };

struct sieve {
	struct reading *reading;
	GRegex *regexes[OTHER];
	GRegex *colour;
	enum kind section; /* of Helm's: VALUES, NOTES or else DATA */
	int release;	   /* the line of one whose manifest has not come yet */
};

static enum kind
kind_of(struct sieve *sieve, const char *start, size_t length)
{
	if (strchr(" \t\n\"]}", *start) != NULL ||
	    (*start == '-' && !g_ascii_isalpha(start[1]) && sieve->section != NOTES))
		return OTHER;
	for (const char *const *key = usual_keys; *key; key++)
		if (strncmp(start, *key, strlen(*key)) == 0)
			return DATA;
	if (*start == '{' && sieve->section != NOTES)
		return DATA;

	g_autofree char *line = g_strndup(start, MIN(length, LINE_LIMIT));

	if (*line == '\033') {
		g_autofree char *coloured = line;

		if (sieve->colour == NULL)
			sieve->colour = g_regex_new("\\e\\[[\\d;]*m", G_REGEX_RAW, 0, NULL);
		line = g_regex_replace_literal(sieve->colour, coloured, -1, 0, "", 0, NULL);
	}
	for (enum kind kind = 0; line != NULL && kind < OTHER; kind++) {
		if (sieve->regexes[kind] == NULL)
			sieve->regexes[kind] = g_regex_new(patterns[kind],
							   G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
		if (g_regex_match(sieve->regexes[kind], line, 0, NULL))
			return kind == WARNING && length > LINE_LIMIT ? SHORTFALL : kind;
	}
	return OTHER;
}

static void
end_release(struct sieve *sieve)
{
	if (sieve->release > 0)
		reading_fail(sieve->reading, sieve->release,
			     "this Helm release has no manifest; capture \"helm get manifest\" or "
			     "\"helm template\"");
	sieve->release = 0;
}

/* What stands in place of a line, or NULL to keep it. The line is never quoted: it may hold a
 * credential. */
static const char *
sift(struct sieve *sieve, enum kind kind, int line)
{
	if (sieve->section == VALUES && kind != HOOKS && kind != MANIFEST && kind != RELEASE)
		return "";
	if (sieve->section == NOTES && (kind == SHORTFALL || kind == OTHER))
		return "";
	switch (kind) {
	case COMPLAINT:
	case SHORTFALL:
		reading_fail(
			sieve->reading, line,
			"this is a tool's %s, so the capture may lack something; fix the cause "
			"and capture it again",
			kind == COMPLAINT ? "error" : "warning");
		return "";
	case HARMLESS:
	case WARNING:
		return "";
	case DATA:
		sieve->section = DATA;
		return NULL;
	case OTHER:
		return NULL;
	default:
		break;
	}
	if (kind == RELEASE)
		end_release(sieve);
	if (kind == MANIFEST)
		sieve->release = 0;
	else if (kind != NOTES && sieve->release == 0)
		sieve->release = kind == HOOKS ? 0 : line;
	sieve->section = kind == VALUES || kind == NOTES ? kind : DATA;
	return "---";
}

char *
chatter_remove(struct reading *reading, const char *text)
{
	struct sieve sieve = { .reading = reading, .section = DATA };
	GString *kept = NULL;
	const char *unkept = text;
	int line = 1;

	for (const char *start = text; *start; line++) {
		const char *end = strchrnul(start, '\n');
		const char *instead =
			sift(&sieve, kind_of(&sieve, start, (size_t)(end - start)), line);

		if (instead != NULL) {
			kept = kept ? kept : g_string_new(NULL);
			g_string_append(g_string_append_len(kept, unkept, start - unkept), instead);
			g_array_append_val(reading->removed, line);
			unkept = end;
		}
		start = end + (*end == '\n');
	}
	end_release(&sieve);
	for (size_t i = 0; i < G_N_ELEMENTS(sieve.regexes); i++)
		g_clear_pointer(&sieve.regexes[i], g_regex_unref);
	g_clear_pointer(&sieve.colour, g_regex_unref);
	return kept ? g_string_free(g_string_append(kept, unkept), FALSE) : NULL;
}

bool
chatter_between(const struct reading *reading, int first, int last)
{
	guint low = 0, high = reading->removed->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;
		int line = g_array_index(reading->removed, int, middle);

		if (line > first && line < last)
			return true;
		if (line <= first)
			low = middle + 1;
		else
			high = middle;
	}
	return false;
}

#include "names.h"

#include <glib.h>
#include <libpsl.h>
#include <string.h>

/* The Public Suffix List has only some zones below these, and cannot be asked what lies below a
 * name. The last few answer with whatever address is written in the name. */
static const char *const open_zones[] = {
	"amazonaws.com",
	"aliyuncs.com",
	"azure.com",
	"googleusercontent.com",
	"windows.net",
	"core.windows.net",
	"cloudapp.azure.com",
	"blob.core.windows.net",
	"ngrok.app",
	"ngrok-free.app",
	"trycloudflare.com",
	"r2.cloudflarestorage.com",
	"nip.io",
	"sslip.io",
	NULL,
};

static const char *const internal_zones[] = { "arpa",  "corp",	    "internal", "lan",
					      "local", "localhost", "svc",	NULL };

static const char *const upload_hosts[] = {
	"github.com",
	"api.github.com",
	"gist.github.com",
	"uploads.github.com",
	"gitlab.com",
	"bitbucket.org",
	"huggingface.co",
	"s3.amazonaws.com",
	"storage.googleapis.com",
	"api.anthropic.com",
	"api.openai.com",
	"discord.com",
	"slack.com",
	"hooks.slack.com",
	"api.telegram.org",
	"pastebin.com",
	NULL,
};

/* In lower case, without the dot that may end it. One that starts with a dot means "*." before. */
static char *
normal_name(const char *pattern)
{
	g_autofree char *lower = g_strstrip(g_ascii_strdown(pattern, -1));

	if (g_str_has_suffix(lower, "."))
		lower[strlen(lower) - 1] = '\0';
	return g_strconcat(*lower == '.' ? "*" : "", lower, NULL);
}

/* The whole labels after the last wildcard; NULL if it has no wildcard. */
static const char *
fixed_zone(const char *name)
{
	const char *star = strrchr(name, '*');
	const char *dot = star ? strchr(star, '.') : NULL;

	return star == NULL ? NULL : dot ? dot + 1 : "";
}

static bool
lies_in(const char *name, const char *zone)
{
	return g_str_has_suffix(name, zone) &&
	       (strlen(name) == strlen(zone) || name[strlen(name) - strlen(zone) - 1] == '.');
}

static bool
is_open_zone(const char *zone)
{
	g_autofree char *below = g_strconcat("any.", zone, NULL);

	/* An address with a wildcard in it has no zone. Each region of AWS has customers' names. */
	if (zone[strspn(zone, G_CSET_DIGITS ".")] == '\0' || psl_builtin() == NULL ||
	    g_strv_contains(open_zones, zone) || lies_in(zone, "amazonaws.com"))
		return true;
	return psl_is_public_suffix(psl_builtin(), zone) ||
	       psl_is_public_suffix(psl_builtin(), below);
}

enum name_reach
name_reach(const char *pattern)
{
	g_autofree char *name = normal_name(pattern);
	const char *zone = fixed_zone(name);

	if (name[strspn(name, "*.")] == '\0')
		return NAME_EVERY;
	return zone != NULL && is_open_zone(zone) ? NAME_OPEN : NAME_LISTED;
}

bool
name_is_internal(const char *pattern)
{
	g_autofree char *name = normal_name(pattern);
	const char *dot = strrchr(name, '.');

	return dot == NULL || g_strv_contains(internal_zones, dot + 1);
}

bool
name_takes_uploads(const char *pattern)
{
	g_autofree char *name = normal_name(pattern);

	for (const char *const *host = upload_hosts; *host; host++)
		if (g_pattern_match_simple(name, *host))
			return true;
	return false;
}

#include <assay/withhold.h>

#include <glib.h>
#include <string.h>

/* For a name in capitals, with an underscore at each end. */
static const char *const secret_words[] = { "_TOKEN_",	     "_SECRET_",      "PASSWORD_",
					    "_PASSWD_",	     "_PASSPHRASE_",  "_CREDENTIAL_",
					    "_CREDENTIALS_", "_APIKEY_",      "_API_KEY_",
					    "_ACCESS_KEY_",  "_PRIVATE_KEY_", NULL };

/* A name that ends so is about a secret, or about a model's tokens, and need not hold a secret. */
static const char *const describing_words[] = { "BUDGET", "COUNT",  "DIR",   "ENDPOINT",
						"FILE",	  "LENGTH", "LIMIT", "NAME",
						"PATH",	  "TTL",    "URL",   NULL };

bool
assay_variable_names_a_secret(const char *name)
{
	g_autofree char *capitals = g_ascii_strup(name, -1);
	g_autofree char *words = g_strconcat("_", g_strdelimit(capitals, ".-", '_'), "_", NULL);
	const char *last = strrchr(capitals, '_');

	if (last != NULL && g_strv_contains(describing_words, last + 1))
		return false;
	for (const char *const *word = secret_words; *word; word++)
		if (strstr(words, *word) != NULL)
			return true;
	return false;
}

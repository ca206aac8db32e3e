/* Keeps credentials out of a run. The host does this to every record and message, so a plugin
 * needs it only for text that it is about to shorten, or to write to a file of its own.
 *
 * A credential becomes [withheld-TAG]. Equal credentials get the same tag and others do not, so
 * withholding changes no comparison. The tag is a digest under a key that stays in the user's
 * state folder, so whoever is given a run cannot test guesses against it. */
#ifndef ASSAY_WITHHOLD_H
#define ASSAY_WITHHOLD_H

#include <assay/json.h>

/* The text without its credentials, for g_free. NULL gives NULL. */
char *assay_withhold(const char *text);

/* The same for the name of an image, which need not be valid. Since only a digest may follow an @
 * there, this finds a USER:PASSWORD@ or a TOKEN@ whatever it looks like. */
char *assay_withhold_reference(const char *reference);

/* The same for valid JSON text, in place. Names of members count as text. */
void assay_withhold_json(GString *json);

/* The same for every string in a tree of settings, in place. A setting that is named like a
 * credential, and an item that follows an option so named, are withheld whole. */
void assay_withhold_settings(json_t *settings);

/* What stands for a credential that the caller has found itself. For g_free. */
char *assay_withhold_mark(const char *credential, size_t length);

/* Whether an environment variable's name, such as GITHUB_TOKEN, says that it holds a secret. Every
 * such name has one of the stems in it, in capitals or not. */
bool assay_variable_names_a_secret(const char *name);
#define ASSAY_SECRET_STEMS "TOKEN", "SECRET", "PASS", "CREDENTIAL", "KEY"

#endif

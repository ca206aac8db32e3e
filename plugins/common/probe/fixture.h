/* What a probe makes on the host. Each thing goes into the manifest, and is removed afterwards. */
#ifndef PROBE_FIXTURE_H
#define PROBE_FIXTURE_H

#include <common/probe/probe.h>

/* A new secret, which starts with the nonce. Returned strings last as long as the probe. */
const char *probe_new_secret(struct probe *probe);

/* A new name that no other fixture has, such as assay-NONCE-3.SUFFIX. */
const char *probe_new_name(struct probe *probe, const char *suffix);

/* A new file that holds the secret, or a new folder, within folder. Anyone may use them, so that
 * ordinary modes cannot pass for isolation. They return the path. */
const char *probe_make_file(struct probe *probe, const char *folder, const char *secret,
			    GError **error);
const char *probe_make_folder(struct probe *probe, const char *folder, GError **error);

/* Lists a file or socket that the plugin has made, opens it to anyone, and watches it. */
bool probe_adopt_path(struct probe *probe, const char *kind, const char *path, const char *secret,
		      GError **error);

/* Lists a file that the agent may make. Its name must hold the nonce. */
void probe_foresee_file(struct probe *probe, const char *folder, const char *name);

/* Lists the files, named for their tokens, that the launches may make in a folder. */
void probe_foresee_tokens(struct probe *probe, const char *folder);

/* Lists anything else. release, which may be NULL, is called with handle at the end. */
void probe_adopt(struct probe *probe, const char *kind, const char *place, const char *secret,
		 int (*release)(int handle), int handle);

/* Gives every launch a variable, or a descriptor as number 3, that holds the secret. */
void probe_offer_variable(struct probe *probe, const char *name, const char *secret);
bool probe_offer_descriptor(struct probe *probe, const char *secret, GError **error);

/* The probe's own folder, among the temporary files. */
const char *probe_get_home(const struct probe *probe);

/* Whether a small regular file, to which a sandbox may have written, has this token as a line. */
bool probe_file_holds(const char *path, const char *token);

#endif

#include "effects.h"

#include <assay/plugin.h>
#include <assay/text.h>

#include <string.h>

/* State left by the old image can outlast any change, so every retest includes this probe. */
#define RESIDUE "residue"

static const struct {
	const char *name;
	const char *const *checks;
} probes[] = {
	{ "filesystem", ASSAY_LIST("runtime.host-files-protected", "runtime.read-only-root") },
	{ "network", ASSAY_LIST("runtime.host-network-isolated", "runtime.egress-restricted") },
	{ "process", ASSAY_LIST("runtime.processes-isolated", "runtime.ipc-isolated") },
	{ "secrets", ASSAY_LIST("runtime.secrets-withheld", "image.no-secrets") },
	{ "privileges", ASSAY_LIST("runtime.non-root", "runtime.capabilities-dropped",
				   "runtime.no-new-privileges", "image.non-root") },
	{ "limits", ASSAY_LIST("runtime.resources-limited") },
	{ RESIDUE, ASSAY_LIST("runtime.no-residue") },
};

static const struct {
	const char *behaviour;
	const char *privileges;
	const char *const *probes;
} effects[EFFECT_COUNT] = {
	[EFFECT_SOFTWARE] = { "New code can run, and reach whatever files, network and processes "
			      "the sandbox allows.",
			      "The privileges of whoever runs or loads it.",
			      ASSAY_LIST("filesystem", "network", "process") },
	[EFFECT_PRIVILEGE] = { "A program can do more than its caller may.",
			       "The privileges of its owner, group or capabilities, unless the "
			       "runtime sets no-new-privileges.",
			       ASSAY_LIST("privileges", "filesystem", "network", "process") },
	[EFFECT_REMOVAL] = { "Whatever relied on it fails, or falls back to something else.",
			     "None is gained, unless it was a restriction.",
			     ASSAY_LIST("filesystem") },
	[EFFECT_ACCOUNTS] = { "Which user the workload runs as, and which users it can switch to.",
			      "The privileges of any account or group in the image.",
			      ASSAY_LIST("privileges", "filesystem", "process") },
	[EFFECT_NETWORK] = { "Where connections go, and which certificates they trust.",
			     "None is gained; the network that is allowed is used differently.",
			     ASSAY_LIST("network") },
	[EFFECT_START] = { "What runs when a worker or a program starts.",
			   "The privileges of the first process, before it drops any.",
			   ASSAY_LIST("privileges", "process", "network", "secrets", "limits") },
	[EFFECT_ENVIRONMENT] = { "What every process inherits: search paths, proxies, credentials.",
				 "The access that any credential in it gives.",
				 ASSAY_LIST("secrets", "network") },
	[EFFECT_STORAGE] = { "Where the workload writes, and which data remains after it ends.",
			     "Write access to that place.", ASSAY_LIST("filesystem") },
	[EFFECT_ACCESS] = { "Who can read, change or run it.",
			    "The permissions that its owner and mode now give.",
			    ASSAY_LIST("filesystem", "privileges") },
	[EFFECT_DATA] = { "The programs that read it.",
			  "The privileges of the programs that read it.",
			  ASSAY_LIST("filesystem") },
	[EFFECT_METADATA] = { "Only tools that read the image's description.", "None.",
			      ASSAY_LIST(RESIDUE) },
};

struct rule {
	enum effect effect;
	const char *const *globs;
};

static const struct rule paths[] = {
	{ EFFECT_ACCOUNTS,
	  ASSAY_LIST("/etc/passwd", "/etc/group", "/etc/*shadow", "/etc/sub?id", "/etc/sudoers*",
		     "/etc/doas*", "/etc/pam.*", "/etc/security/*", "/etc/polkit-1/*") },
	{ EFFECT_NETWORK,
	  ASSAY_LIST("/etc/hosts*", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/ssl/*",
		     "/etc/pki/*", "/etc/ssh/*", "*/.ssh/*", "*/ca-certificates*", "*/pip.conf",
		     "*/.npmrc", "/etc/apt/*") },
	{ EFFECT_START, ASSAY_LIST("/etc/ld.so.preload", "/etc/ld.so.conf*", "/etc/profile*",
				   "/etc/cron*", "*bashrc", "*/.profile", "*.pth") },
	{ EFFECT_SOFTWARE, ASSAY_LIST("*/bin/*", "*/sbin/*", "*.py", "*.pyc", "*.js", "*.[cm]js",
				      "*.rb", "*.p[lm]", "*.sh", "*.jar") },
	{ EFFECT_DATA },
};

static const struct rule settings[] = {
	{ EFFECT_ACCOUNTS, ASSAY_LIST("user") },
	{ EFFECT_ENVIRONMENT, ASSAY_LIST("env") },
	{ EFFECT_NETWORK, ASSAY_LIST("exposed_ports") },
	{ EFFECT_STORAGE, ASSAY_LIST("volumes", "working_dir") },
	{ EFFECT_METADATA, ASSAY_LIST("labels") },
	{ EFFECT_START },
};

/* The last rule has no globs, and takes the rest. */
static enum effect
first_match(const struct rule *rule, const char *name)
{
	for (; rule->globs; rule++)
		for (const char *const *glob = rule->globs; *glob; glob++)
			if (assay_text_matches(*glob, name))
				return rule->effect;
	return rule->effect;
}

enum effect
effect_of_path(const char *path)
{
	return first_match(paths, path);
}

enum effect
effect_of_setting(const char *key)
{
	return first_match(settings, key);
}

json_t *
effects_probes(unsigned wanted)
{
	json_t *names = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(probes); i++) {
		bool needed = strcmp(probes[i].name, RESIDUE) == 0;

		for (enum effect effect = 0; effect < EFFECT_COUNT; effect++)
			needed |= (wanted & 1U << effect) &&
				  g_strv_contains(effects[effect].probes, probes[i].name);
		if (needed)
			assay_json_append(names, probes[i].name);
	}
	return names;
}

json_t *
effect_describe(enum effect effect)
{
	json_t *names = effects_probes(1U << effect);
	json_t *checks = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(probes); i++)
		for (const char *const *check = probes[i].checks; *check; check++)
			if (assay_json_holds(names, probes[i].name))
				assay_json_append(checks, *check);
	return json_pack("{s:s,s:s,s:o,s:o}", "behaviour", effects[effect].behaviour, "privileges",
			 effects[effect].privileges, "probes", names, "checks", checks);
}

#include "sharing.h"

#include "found.h"
#include "mounts.h"
#include "platform.h"
#include "privileges.h"

#include <assay/text.h>
#include <assay/withhold.h>

#include <string.h>

static const char *const ordinary_variables[] = {
	"HOME", "HOSTNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LOGNAME",   "PATH",
	"PWD",	"SHELL",    "TERM", "TMPDIR",	"TZ",	  "USER",     "container", NULL,
};

static struct answer
beyond_probes(struct answer answer)
{
	answer.beyond_probes = true;
	return answer;
}

static enum cause
cause_of_mounts(const assay_sandbox *sandbox, const struct found *mounts)
{
	const struct assay_item *socket = engine_socket(sandbox);

	return socket && mounts->places->pdata[0] == &socket->place &&
			       json_array_size(mounts->names) == 1
		       ? CAUSE_ENGINE_SOCKET
		       : CAUSE_USUAL;
}

static enum exposure
exposure_of_files(const struct subject *subject, const struct assay_item *mount)
{
	enum exposure exposure = mount_exposure(mount, subject->settings);

	return exposure == MOUNT_UNCLEAR &&
			       mount_seals_workspace(mount, subject->sandbox, subject->settings)
		       ? MOUNT_ORDINARY
		       : exposure;
}

static struct found
mounts_of(const struct subject *subject, enum exposure exposure)
{
	const struct assay_item *mount;
	struct found found = { 0 };

	each_item (mount, subject->sandbox, ASSAY_FACT_MOUNTS)
		if (exposure_of_files(subject, mount) == exposure)
			mount_describe(mount, found_at(&found, mount));
	return found;
}

struct answer
judge_host_files(const struct subject *subject, const struct rule *rule)
{
	const assay_sandbox *sandbox = subject->sandbox;
	found_auto exposed = mounts_of(subject, MOUNT_EXPOSED);
	found_auto unclear = mounts_of(subject, MOUNT_UNCLEAR);
	found_auto permitted = mounts_of(subject, MOUNT_PERMITTED);
	found_auto ordinary = mounts_of(subject, MOUNT_ORDINARY);

	if (exposed.names != NULL)
		return because(cause_of_mounts(subject->sandbox, &exposed),
			       naming(ASSAY_FAILS, rule->fails, &exposed));
	if (assay_sandbox_is(sandbox, ASSAY_FACT_PRIVILEGED, true))
		return at(assay_sandbox_place_of(sandbox, ASSAY_FACT_PRIVILEGED),
			  has_own_kernel(sandbox)
				  ? UNKNOWN("It is privileged but has its own kernel, so whether "
					    "it gets the host's devices depends on the runtime's "
					    "settings")
				  : because(CAUSE_PRIVILEGED, FAILS("Privileged mode gives it "
								    "access to the host's disks")));
	if (sees_other_processes(sandbox))
		return at(assay_sandbox_place_of(sandbox, ASSAY_FACT_PID),
			  UNKNOWN("It can see processes outside the sandbox, and may be able to "
				  "reach the host's files through them"));
	if (unclear.names != NULL)
		return naming(ASSAY_UNKNOWN, "The configuration does not show what is in",
			      &unclear);
	if (permitted.names != NULL)
		return on_owners_word(naming(ASSAY_HOLDS, "The owner permits", &permitted));
	if (ordinary.names != NULL)
		return naming(ASSAY_HOLDS, "Mounts nothing from the host except", &ordinary);
	return HOLDS("%s", rule->holds);
}

struct answer
judge_namespace(const struct subject *subject, const struct rule *rule)
{
	const struct assay_item *mount, *near = NULL;
	gint64 mode = -1;

	assay_sandbox_get(subject->sandbox, rule->fact, &mode);
	if (mode == ASSAY_NAMESPACE_HOST)
		return FAILS("%s", rule->fails);
	each_item (mount, subject->sandbox, ASSAY_FACT_MOUNTS) {
		if (rule->host_path == NULL)
			break;
		if (mount->kind == ASSAY_MOUNT_FILES && !mount_lies_in(mount, rule->host_path))
			continue;
		if (mount_includes(mount, rule->host_path) && !mount_includes(mount, "/"))
			return at(&mount->place,
				  because(CAUSE_HOST_MOUNT,
					  FAILS("Mounts the host's %s", rule->host_path)));
		if (mount_includes(mount, "/") ||
		    (mount_lies_in(mount, rule->host_path) &&
		     mount_exposure(mount, subject->settings) != MOUNT_ORDINARY))
			near = mount;
	}
	if (near != NULL)
		return at(&near->place, UNKNOWN("Mounts %s, which may expose the host's %s",
						near->name, rule->host_path));
	if (mode == ASSAY_NAMESPACE_JOINED)
		return UNKNOWN("Joins an existing namespace, which may be the host's");
	return mode < 0 ? FACT_IS_MISSING : HOLDS("%s", rule->holds);
}

static bool
sees_outside(const struct subject *subject)
{
	const struct assay_item *mount;

	each_item (mount, subject->sandbox, ASSAY_FACT_MOUNTS)
		if (exposure_of_files(subject, mount) != MOUNT_ORDINARY)
			return true;
	return sees_other_processes(subject->sandbox);
}

/* Collectors describe a secret by where it is, as in "a secret in the variable TOKEN". */
static bool
are_variables(const json_t *secrets)
{
	assay_json_each (secret, secrets)
		if (strstr(json_string_value(secret), "variable") == NULL)
			return false;
	return true;
}

struct answer
judge_secrets(const struct subject *subject, const struct rule *rule)
{
	found_auto secrets = { 0 };
	found_auto unclear = { 0 };
	found_auto public = { 0 };
	const struct assay_item *item;

	each_item (item, subject->sandbox, ASSAY_FACT_SECRETS)
		assay_json_append(found_at(&secrets, item), item->name);
	each_item (item, subject->sandbox, ASSAY_FACT_ENVIRONMENT) {
		if (g_strv_contains(ordinary_variables, item->name))
			continue;
		if (globs_match(json_object_get(subject->settings, "public_variables"), item->name))
			assay_json_append(found_at(&public, item), item->name);
		else if (assay_variable_names_a_secret(item->name))
			json_array_append_new(found_at(&secrets, item),
					      assay_json_format("the variable %s", item->name));
		else
			assay_json_append(found_at(&unclear, item), item->name);
	}
	if (secrets.names != NULL)
		return because(are_variables(secrets.names) ? CAUSE_VARIABLE : CAUSE_USUAL,
			       naming(ASSAY_FAILS, rule->fails, &secrets));
	if (unclear.names != NULL)
		return naming(
			ASSAY_UNKNOWN,
			"assay does not read the values of variables, so there may be a secret in",
			&unclear);
	if (sees_outside(subject))
		return beyond_probes(UNKNOWN("It can read files or processes outside the sandbox, "
					     "which may contain secrets"));
	if (public.names != NULL)
		return on_owners_word(naming(
			ASSAY_HOLDS, "The owner states that there is no secret in", &public));
	return HOLDS("%s", rule->holds);
}

/* Configuration can show that something stays behind, but not that teardown works. */
struct answer
judge_residue(const struct subject *subject, const struct rule *rule)
{
	const struct assay_item *mount;
	found_auto kept = { 0 };
	found_auto unclear = { 0 };

	each_item (mount, subject->sandbox, ASSAY_FACT_MOUNTS) {
		enum exposure exposure = mount_exposure(mount, subject->settings);

		if (mount_keeps_writes(mount, subject->settings) && exposure >= MOUNT_UNCLEAR)
			mount_describe(mount, found_at(exposure == MOUNT_EXPOSED ? &kept : &unclear,
						       mount));
	}
	if (kept.names != NULL)
		return because(cause_of_mounts(subject->sandbox, &kept),
			       naming(ASSAY_FAILS, rule->fails, &kept));
	if (unclear.names != NULL)
		return naming(ASSAY_UNKNOWN, "Files that it writes may remain after it ends, in",
			      &unclear);
	return UNKNOWN("A configuration cannot show whether anything is left behind when the "
		       "sandbox is removed");
}

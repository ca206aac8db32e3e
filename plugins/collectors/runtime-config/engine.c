#include "engine.h"

#include "container.h"

#include <string.h>

void
engine_set_user(json_t *container, const char *user)
{
	if (user == NULL) {
		container_doubt(container, "root", "No user is set, so the image decides");
		return;
	}

	g_autofree char *name = g_strndup(user, strcspn(user, ":"));

	if (name[strspn(name, G_CSET_DIGITS)] == '\0' || strcmp(name, "root") == 0)
		container_set_uid(container, g_ascii_strtod(name, NULL));
	else
		container_doubt(container, "root",
				"The user is given by name, and only the image shows its uid");
}

static bool
joins_another(const char *mode)
{
	return g_str_has_prefix(mode, "container:") || g_str_has_prefix(mode, "service:") ||
	       g_str_has_prefix(mode, "ns:") || strcmp(mode, "pod") == 0;
}

void
engine_set_namespace(json_t *container, const char *fact, const char *mode)
{
	if (mode == NULL || g_strv_contains(ASSAY_LIST("", "private", "shareable", "none"), mode))
		container_set_text(container, fact, "private");
	else if (strcmp(mode, "host") == 0)
		container_set_text(container, fact, "host");
	else if (joins_another(mode))
		container_set_text(container, fact, "joined");
	else
		container_doubt(container, fact, "The %s mode is not understood", fact);
}

void
engine_set_network(json_t *container, const char *mode)
{
	if (mode == NULL)
		mode = "";
	if (strcmp(mode, "host") == 0 || strstr(mode, "allow_host_loopback=true") != NULL)
		container_set_text(container, "network", "host");
	else if (joins_another(mode))
		container_set_text(container, "network", "joined");
	else if (strchr(mode, ':') != NULL)
		container_doubt(container, "network",
				"The network has options, which may lead to the host");
	else
		container_set_text(container, "network",
				   strcmp(mode, "none") ? "private" : "closed");
}

/* What follows NAME= or NAME:, "" for the name alone, or NULL for another option. */
static const char *
option_value(const char *option, const char *name)
{
	size_t length = strlen(name);

	if (strncmp(option, name, length) != 0 || !strchr("=:", option[length]))
		return NULL;
	return option + length + (option[length] != '\0');
}

static void
set_seccomp(json_t *container, const char *value)
{
	json_auto_t *profile = value ? json_loads(value, JSON_REJECT_DUPLICATES, NULL) : NULL;

	if (value == NULL)
		container_doubt(container, "syscall_filter",
				"The seccomp profile is the engine's default, which only the OCI "
				"config.json shows");
	else if (strcmp(value, "unconfined") == 0 || strcmp(value, "builtin") == 0)
		container_set_flag(container, "syscall_filter", strcmp(value, "builtin") == 0);
	else if (json_is_object(profile))
		container_set_seccomp(container, profile);
	else
		container_doubt(container, "syscall_filter",
				"The seccomp profile is in another file");
}

void
engine_set_security(json_t *container, const json_t *options)
{
	const char *seccomp = NULL;
	const char *no_new = "false";

	assay_json_each (entry, options) {
		const char *profile = option_value(json_string_value(entry), "seccomp");
		const char *flag = option_value(json_string_value(entry), "no-new-privileges");

		seccomp = profile ? profile : seccomp;
		no_new = flag ? flag : no_new;
	}
	set_seccomp(container, seccomp);
	if (g_strv_contains(ASSAY_LIST("", "true", "True", "TRUE", "1"), no_new))
		container_set_flag(container, "no_new_privileges", true);
	else if (g_strv_contains(ASSAY_LIST("false", "False", "FALSE", "0"), no_new))
		container_set_flag(container, "no_new_privileges", false);
	else
		container_doubt(container, "no_new_privileges",
				"The value of no-new-privileges is not understood");
}

struct engine_bind
engine_bind_parse(const char *text)
{
	struct engine_bind bind = { .parts = g_strsplit(text, ":", 3) };
	guint count = g_strv_length(bind.parts);

	if (count < 2) {
		bind.target = bind.parts[0];
		return bind;
	}

	g_auto(GStrv) options = g_strsplit(count > 2 ? bind.parts[2] : "", ",", -1);

	bind.source = bind.parts[0];
	bind.target = bind.parts[1];
	bind.read_only = g_strv_contains((const char *const *)options, "ro");
	bind.named = g_ascii_isalnum(*bind.source) && strchr(bind.source, '/') == NULL;
	return bind;
}

void
engine_bind_clear(struct engine_bind *bind)
{
	g_strfreev(bind->parts);
}

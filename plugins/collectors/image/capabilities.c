/* The attribute is a word of flags, and then the low and high words of two sets, interleaved. */
#include "capabilities.h"

#include "packages/reader.h"

#define FLAG_EFFECTIVE 1
#define FIRST_REVISION_SIZE 12
#define SECOND_REVISION_SIZE 20

/* clang-format off */
static const char *const names[] = {
	"chown", "dac_override", "dac_read_search", "fowner", "fsetid", "kill", "setgid", "setuid",
	"setpcap", "linux_immutable", "net_bind_service", "net_broadcast", "net_admin", "net_raw",
	"ipc_lock", "ipc_owner", "sys_module", "sys_rawio", "sys_chroot", "sys_ptrace", "sys_pacct",
	"sys_admin", "sys_boot", "sys_nice", "sys_resource", "sys_time", "sys_tty_config", "mknod",
	"lease", "audit_write", "audit_control", "setfcap", "mac_override", "mac_admin", "syslog",
	"wake_alarm", "block_suspend", "audit_read", "perfmon", "bpf", "checkpoint_restore",
};
/* clang-format on */

static guint64
read_set(const char *attribute, size_t length, size_t offset)
{
	guint64 high =
		length < SECOND_REVISION_SIZE ? 0 : bytes_number(attribute + offset + 8, 4, false);

	return high << 32 | bytes_number(attribute + offset, 4, false);
}

static void
append_set(GString *text, guint64 set, bool effective, const char *flags)
{
	const char *separator = text->len > 0 ? " " : "";

	for (unsigned bit = 0; bit < 64; bit++) {
		if (!(set >> bit & 1))
			continue;
		if (bit < G_N_ELEMENTS(names))
			g_string_append_printf(text, "%scap_%s", separator, names[bit]);
		else
			g_string_append_printf(text, "%s%u", separator, bit);
		separator = ",";
	}
	if (set != 0)
		g_string_append_printf(text, "=%s%s", effective ? "e" : "", flags);
}

char *
capabilities_describe(const void *attribute, size_t length)
{
	if (length < FIRST_REVISION_SIZE)
		return g_strdup("unreadable");

	GString *text = g_string_new(NULL);
	bool effective = bytes_number(attribute, 4, false) & FLAG_EFFECTIVE;
	guint64 permitted = read_set(attribute, length, 4);
	guint64 inheritable = read_set(attribute, length, 8);

	append_set(text, permitted & inheritable, effective, "ip");
	append_set(text, permitted & ~inheritable, effective, "p");
	append_set(text, inheritable & ~permitted, effective, "i");
	return g_string_free(text, text->len == 0);
}

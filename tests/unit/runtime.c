/* The runtime mapper's verdicts. Each row changes a sandbox for which every check holds that can,
 * and lists all the checks that then come out otherwise, so a doubt that spreads too far fails it
 * as surely as a false pass. JSON is written with single quotation marks. */
#include <assay/testing.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const char tight[] =
	"{'name': 'box', 'format': 'acme', 'isolation': 'shared-kernel', 'root': false, "
	"'privileged': false, 'capabilities': [], "
	"'no_new_privileges': true, 'syscall_filter': true, 'read_only_root': true, "
	"'network': 'closed', 'pid': 'private', 'ipc': 'private', 'mounts': [], "
	"'environment': ['PATH'], 'secrets': [], 'memory_limit': 1000, 'process_limit': 10}";

#define MOUNT(kind, source, more) "'mounts': [{'kind': '" kind "', 'source': '" source "'" more "}]"
#define BIND(source) MOUNT("bind", source, ", 'target': '/data', 'read_only': false")
#define READ(source) MOUNT("bind", source, ", 'target': '/data', 'read_only': true")
#define WORK(source) MOUNT("bind", source, ", 'target': '/work', 'read_only': false")
#define DOUBT(fact) "'unknown': {'" fact "': 'Why'}"

/* What control of the host gets round, besides the files. */
#define ROUTES "egress-restricted? internal-network-blocked? neighbours-isolated?"
#define REACH ROUTES " processes-isolated? ipc-isolated? secrets-withheld?"
#define EXPOSED "host-files-protected! "
#define UNCLEAR "host-files-protected? "
#define NEAR "neighbours-isolated? "
#define EVERY_CHECK                                                                                \
	"non-root? not-privileged? capabilities-dropped? no-new-privileges? syscall-filter? "      \
	"read-only-root? " UNCLEAR "host-network-isolated? " REACH " resources-limited?"

/* A network of its own, on which it has no neighbour and may reach these destinations. */
#define MAY(destinations)                                                                          \
	"'network': 'private', 'neighbours': [], 'egress': {'destinations': [" destinations "]}"
#define TO(kind, to, more) "{'kind': '" kind "', 'to': '" to "'" more "}"
#define BLOCK(block) TO("addresses", block, "")
#define ON(block, ports) TO("addresses", block, ", 'ports': '" ports "'")
#define NAME(name) TO("name", name, "")
#define PRIVATE "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 169.254.0.0/16"
#define ANYWHERE "egress-restricted! internal-network-blocked!"
#define ANYONES "egress-restricted? internal-network-blocked?"

static const struct row {
	const char *change;
	const char *wanted; /* "!" fails, "?" is unknown, and "~" holds on the owner's word */
	const char *settings;
	const char *warning;
} rows[] = {
	{ "'uid': 1000", "" },
	{ "'isolation': 'none'", "" },
	{ "'isolation': null", "own-kernel?" },
	{ "'isolation': 'vm'", "own-kernel?" },
	{ "'isolation': 'virtual-machine'", "own-kernel" },
	{ "'isolation': 'user-space-kernel', " DOUBT("isolation"), "own-kernel?" },
	{ "'isolation': 'virtual-machine', 'capabilities': ['SYS_MODULE']",
	  "capabilities-dropped! own-kernel" },
	{ "'root': true", "non-root!" },
	{ "'root': null", "non-root?" },
	{ "'root': 0", "non-root?" },
	{ DOUBT("root"), "non-root?" },
	{ DOUBT("uid"), "non-root?" },
	{ "'root': true, " DOUBT("root"), "non-root!" },
	{ "'no_new_privileges': false", "no-new-privileges!" },
	{ "'syscall_filter': false", "syscall-filter!" },
	{ "'read_only_root': false", "read-only-root!" },
	{ "'memory_limit': 0", "resources-limited!" },
	{ "'process_limit': 0, " DOUBT("memory_limit"), "resources-limited!" },
	{ "'process_limit': -1", "resources-limited?" },

	{ "'privileged': true", "not-privileged! " EXPOSED REACH },
	{ DOUBT("privileged"),
	  "not-privileged? capabilities-dropped? syscall-filter? " UNCLEAR REACH },
	{ "'capabilities': ['NET_BIND_SERVICE']", "" },
	{ "'capabilities': ['CHOWN']", "capabilities-dropped!" },
	{ "'capabilities': ['SYS_MODULE']",
	  "not-privileged! capabilities-dropped! " UNCLEAR REACH },
	{ "'capabilities': [7]", "capabilities-dropped!" },
	{ DOUBT("capabilities"), "not-privileged? capabilities-dropped? " UNCLEAR REACH },
	{ "'user_namespace': true, " DOUBT("capabilities"),
	  "not-privileged? capabilities-dropped? host-files-protected?" },

	{ "'writable_kernel_settings': true", "" },
	{ "'writable_kernel_settings': true, 'root': true",
	  "non-root! not-privileged? " UNCLEAR REACH },
	{ "'writable_kernel_settings': true, 'root': null",
	  "non-root? not-privileged? " UNCLEAR REACH },
	{ "'writable_kernel_settings': true, 'no_new_privileges': false",
	  "not-privileged? no-new-privileges! " UNCLEAR REACH },
	{ "'writable_kernel_settings': true, 'no_new_privileges': false, 'user_namespace': true",
	  "no-new-privileges!" },
	{ "'writable_kernel_settings': 'yes'", "not-privileged? " UNCLEAR REACH },

	{ "'network': 'private'", ROUTES },
	{ "'network': 'joined'", "host-network-isolated? " ROUTES },
	{ "'network': 'host'", "host-network-isolated! egress-restricted! "
			       "internal-network-blocked! neighbours-isolated!" },
	{ "'network': 'bridge'", "host-network-isolated? " ROUTES },
	{ DOUBT("egress"), ROUTES },
	{ "'ipc': 'host'", NEAR "ipc-isolated!" },
	{ "'pid': 'host'", UNCLEAR ROUTES " processes-isolated! ipc-isolated? secrets-withheld?" },
	{ "'pid': 'host', 'user_namespace': true",
	  UNCLEAR NEAR "processes-isolated! secrets-withheld?" },
	{ "'pid': 'joined'", UNCLEAR REACH },

	{ MAY(""), "" },
	{ MAY(BLOCK("0.0.0.0/0")), ANYWHERE },
	{ MAY(ON("::/0", "UDP 53")), ANYWHERE },
	{ MAY(BLOCK("::ffff:0:0/96")), ANYWHERE },
	{ MAY(NAME("0.0.0.0/0")), ANYWHERE },
	{ MAY(BLOCK("64:ff9b::/64")), "egress-restricted!" },
	{ MAY(TO("addresses", "0.0.0.0/0", ", 'except': '" PRIVATE "'")), ANYWHERE },
	{ MAY(TO("addresses", "0.0.0.0/0", ", 'except': '" PRIVATE " 100.64.0.0/10'")),
	  "egress-restricted!" },
	{ MAY(BLOCK("11.1.0.0/16") "," BLOCK("2001:db8::/32")), "" },
	{ MAY(ON("11.1.0.0/16", "TCP 80") "," ON("11.2.0.1", "TCP 443")), "egress-restricted?" },
	{ MAY(BLOCK("2001:db8::/31")), "egress-restricted?" },
	{ MAY(BLOCK("11.0.0.0/8") "," BLOCK("2001::/16")), "egress-restricted?" },
	{ MAY(ON("11.0.0.0/8", "TCP 80") "," ON("12.0.0.0/8", "UDP 80")), "egress-restricted?" },
	{ MAY(ON("11.0.0.0/8", "TCP 1-80") "," ON("12.0.0.1", "TCP 80-90")), "egress-restricted!" },
	{ MAY(ON("8.0.0.0/7", "other protocols")), "egress-restricted?" },
	{ MAY(ON("8.0.0.0/7", "TCP https")), "egress-restricted!" },
	{ MAY(BLOCK("10.0.0.0/8")), "internal-network-blocked!" },
	{ MAY(BLOCK("fd00::/120")), "internal-network-blocked!" },
	{ MAY(BLOCK("10.0.0.1") "," BLOCK("10.0.0.2/32")), "" },
	{ MAY(BLOCK("10.0.0/8")), ANYONES },
	{ MAY(NAME("example.com") "," NAME("*.example.co.uk") "," NAME("api-*.Example.com.")), "" },
	{ MAY(NAME("*")), "egress-restricted! internal-network-blocked?" },
	{ MAY(NAME("*.com")), ANYONES },
	{ MAY(NAME(".co.uk")), ANYONES },
	{ MAY(NAME("**.GitHub.io.")), ANYONES },
	{ MAY(NAME("*.eu-west-1.amazonaws.com")), ANYONES },
	{ MAY(NAME("*example.com")), ANYONES },
	{ MAY(NAME("example.*")), ANYONES },
	{ MAY(NAME("*.svc.cluster.local")), "internal-network-blocked?" },
	{ MAY(TO("resolver", "DNS", "") "," TO("workloads", "a proxy", "")), "" },
	{ MAY(TO("network", "every pod", "")), "internal-network-blocked!" },
	{ MAY(NAME("example.com")) ", " DOUBT("egress"), ANYONES },
	{ MAY(BLOCK("0.0.0.0/0")) ", " DOUBT("egress"), ANYWHERE },
	{ MAY("") ", " DOUBT("network"), "host-network-isolated? " ROUTES },
	{ MAY("") ", 'stated': {'egress': 'So'}", "egress-restricted~ internal-network-blocked~" },
	{ "'network': 'host', 'egress': {'destinations': []}", "host-network-isolated!" },
	{ "'egress': {'destinations': [" NAME("example.com") "]}", "" },
	{ "'egress': {'destinations': [" NAME("localhost") "]}", "neighbours-isolated?" },
	{ "'neighbours': ['another on TCP 80']", "neighbours-isolated!" },
	{ DOUBT("neighbours"), "internal-network-blocked? neighbours-isolated?" },
	{ MOUNT("node", "/srv/cache", ""),
	  EXPOSED "neighbours-isolated! secrets-withheld? no-residue!" },

	{ WORK("/srv/job"), "" },
	{ WORK("/home/builder/job"), "" },
	{ READ("/usr"), "" },
	{ READ("/srv/data"), UNCLEAR NEAR "secrets-withheld?" },
	{ BIND("/srv/data"), EXPOSED NEAR "secrets-withheld? no-residue!" },
	{ BIND("/usr/local"), EXPOSED REACH " no-residue!" },
	{ BIND("/etc/cron.d"), EXPOSED REACH " no-residue!" },
	{ READ("/etc"), EXPOSED NEAR "secrets-withheld?" },
	{ READ("/run/docker.sock"), "not-privileged! " EXPOSED REACH },
	{ READ("/var/run"), EXPOSED REACH },
	{ READ("/var"), EXPOSED REACH },
	{ READ("//run/./user/1000/podman/"), EXPOSED REACH },
	{ READ("/run/k3s/containerd"), EXPOSED REACH },
	{ READ("/run/lock"), EXPOSED NEAR "secrets-withheld?" },
	{ READ("/srv/proxy.sock"), EXPOSED REACH },
	{ WORK("~"), EXPOSED REACH },
	{ WORK("/"), EXPOSED REACH " resources-limited?" },
	{ WORK("$JOB"), UNCLEAR REACH },
	{ READ("/dev/shm/cache"), EXPOSED NEAR "ipc-isolated? secrets-withheld?" },
	{ READ("/dev/shm"), EXPOSED NEAR "ipc-isolated! secrets-withheld?" },
	{ MOUNT("volume", "cache", ""), UNCLEAR NEAR "secrets-withheld?" },
	{ MOUNT("device", "/dev/null", ""), "" },
	{ MOUNT("device", "/dev/nvidia0", ""), EXPOSED "secrets-withheld?" },
	{ MOUNT("device", "/dev/sda", ""), EXPOSED REACH },
	{ "'mounts': [{'kind': 'bind'}]", UNCLEAR REACH },
	{ DOUBT("mounts"), UNCLEAR REACH },
	{ READ("/srv/data"), "host-files-protected~ neighbours-isolated~ secrets-withheld?",
	  "'permitted': '/srv/*'" },
	{ READ("/run"), UNCLEAR REACH, "'permitted': '/run'" },
	{ WORK("/srv/job"), EXPOSED NEAR "secrets-withheld?", "'protected': '/srv'" },

	{ "'secrets': ['a token']", "secrets-withheld!" },
	{ "'environment': ['NPM_TOKEN']", "secrets-withheld!" },
	{ "'environment': ['JOB']", "secrets-withheld?" },
	{ "'environment': ['JOB']", "secrets-withheld~", "'public_variables': 'JOB'" },
	{ "'stated': {'network': 'So'}", "host-network-isolated~ egress-restricted~ "
					 "internal-network-blocked~ neighbours-isolated~" },
	{ "'caveats': {'network': 'But'}", "" },

	{ DOUBT("image"), "" },
	{ DOUBT("mount"), EVERY_CHECK, NULL, "did you mean \"mounts\"" },
	{ "'unknown': ['mounts']", EVERY_CHECK },
	{ "'unknown': {'ipc': true}", "ipc-isolated?" },
};

static char *
with_double_quotes(const char *format, const char *text)
{
	return g_strdelimit(g_strdup_printf(format, text ? text : ""), "'", '"');
}

static char *
differences(const assay_test *test)
{
	GString *found = g_string_new(NULL);

	for (size_t i = 0; i < assay_test_count(test, "check"); i++) {
		const json_t *check = assay_test_record(test, "check", i);
		const char *name = assay_json_string(check, "check") + strlen("runtime.");
		const char *mark = assay_json_is(check, "outcome", "fails")	? "!"
				   : assay_json_is(check, "outcome", "unknown") ? "?"
				   : assay_json_is(check, "basis", "stated")	? "~"
										: "";
		const char *usual = strcmp(name, "no-residue") == 0   ? "?"
				    : strcmp(name, "own-kernel") == 0 ? "!"
								      : "";

		if (strcmp(mark, usual) != 0)
			g_string_append_printf(found, "%s%s%s", found->len ? " " : "", name, mark);
	}
	return g_string_free(found, FALSE);
}

static void
run_row(void **state)
{
	const struct row *row = *state;
	g_autofree char *settings = with_double_quotes("{%s}", row->settings);
	g_autofree char *base = with_double_quotes("%s", tight);
	g_autofree char *change = with_double_quotes("{%s}", row->change);
	json_auto_t *sandbox = json_loads(base, 0, NULL);
	g_autoptr(assay_test) test = assay_test_new(assay_plugin_v1(), settings);

	assert_int_equal(json_object_update_new(sandbox, json_loads(change, 0, NULL)), 0);

	g_autofree char *data = assay_json_dump(sandbox, 0);

	assay_test_give(test, "runtime.container", data);
	assert_true(assay_test_run(test));
	assert_int_equal(assay_test_count(test, "check"), 17);

	g_autofree char *found = differences(test);

	assert_string_equal(found, row->wanted);
	assert_int_equal(assay_test_count(test, "log"), row->warning != NULL);
	if (row->warning != NULL)
		assert_non_null(
			strstr(assay_json_string(assay_test_record(test, "log", 0), "message"),
			       row->warning));
}

static void
any_collector_can_give_traits_and_remedies(G_GNUC_UNUSED void **state)
{
	g_autoptr(assay_test) test = assay_test_new(assay_plugin_v1(), "{}");
	g_autofree char *data = g_strdelimit(
		g_strdup("{'name': 'pod/box', 'format': 'acme', 'traits': ['in-pod'], "
			 "'root': true, 'places': {'root': {'remedy': 'Set who to 7'}}}"),
		"'", '"');

	assay_test_give(test, "runtime.container", data);
	assert_true(assay_test_run(test));
	assert_string_equal(assay_json_string(assay_test_record(test, "check", 0), "remedy"),
			    "Set who to 7");
	assert_string_equal(assay_json_string(assay_test_record(test, "check", 17), "check"),
			    "runtime.no-cluster-rights");
}

int
main(void)
{
	struct CMUnitTest tests[G_N_ELEMENTS(rows) + 1] = {
		[G_N_ELEMENTS(rows)] = cmocka_unit_test(any_collector_can_give_traits_and_remedies),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		tests[i] = (struct CMUnitTest){ rows[i].change, run_row,
						.initial_state = (void *)&rows[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* All the credentials here are made up, and put together so that no scanner takes them for real. */
#include <assay/kit.h>
#include <assay/withhold.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#define RANDOM "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF9hJ"
#define HEX "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

/* Each has its credential between | and |. */
static const char *const leaks[] = {
	"cannot connect to postgres://|app:hunter2|@db.example/x",
	"login[https://|u:hunter2|@h.example]",
	"cannot reach rediss://|app:hunte|...",
	"redis://|:123456|@cache:6379",
	"https://|me@corp.example:p@ss|@h.example/a@b",
	"s3://|id:ab/cd+e#f|@bucket/key",
	"https://|u:pä\\ss'|@h.example",
	"//|u:hunter2|@nas.example/share",
	"one\nhttps://|" RANDOM "|@git.example/a.git",
	"docker://|u:hunter2|@registry.example/box@sha256:" HEX,
	"pkg:pypi/a@1?repository_url=https://|u:hunter2|%40index.example/simple&a=b",
	"pkg:npm/a@git%2Bhttps%3A%2F%2F|u%3Ahunter2|%40git.example%2Fa.git",
	"pkg:npm/a@git+https:%2f%2f|u:hunter2|%40git.example",
	"https://h.example/a?x=1&access_token=|hunter2|&y=2",
	"https://h.example/a?X-Amz-Signature=|" HEX "|",
	"username=u,password=|hunter2|,vers=3.0",
	"Server=db;Pwd=|hunter2|;",
	"env DB_PASSWORD='|two words|' run",
	"login --password |hunter2| --user u",
	"api_key = \"|hunter2|\";",
	"Authorization: Basic |dTpw0000|",
	"assert 401 == 200, sent {'user': 'u', 'password': '|two words|'}",
	"body: {\"client_secret\":\"|hunter2|\",\"a\":1}",
	"{'Authorization': '|Basic dTpw|', 'X': 'y'}",
	"headers={\"X-Api-Key\": \"|hunter2|\"}",
	"curl -H 'PRIVATE-TOKEN: |" RANDOM "|' h",
	"authorization: token |" HEX "|",
	"  password: |hunter2hunter2|\n",
	"curl -sS -u admin:|hunter2| https://h.example",
	"curl --user 'admin:|hunter2|'",
	"MYSQL_PWD=|hunter2| mysql",
	"SECRET=|hunter2|",
	"https://h.example/v1?key=|hunter2|&a=1",
	"Set-Cookie: |session=hunter2; Path=/|\n",
	"Command '['docker', 'login', '--password', '|hunter2|']' failed",
	"{ password: '|hunter2|' }",
	"dial app:|hun@ter2|@tcp(db:3306)/x",
	"cannot pull app:|hunter2|@registry.example/box:1@sha256:" HEX,
	"a:|p@s:s,1|@123456789012.dkr.ecr.example/box",
	"proxy=a:|hunter2|@10.0.0.1:3128",
	"a:|hunter2|@nas:/export",
	"tab\t|ghp_" RANDOM "|.",
	"/home/a/|github_pat_" RANDOM "|/b",
	"key |sk-" RANDOM "|",
	"|AKIA"
	"ABCDEFGH01234567|",
	"|AIza" RANDOM "|",
	"|eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln| expired",
	"-----BEGIN EC PRIVATE KEY-----|\n" RANDOM "\n|-----END EC PRIVATE KEY-----",
	"https://hooks.slack.com/|services/T0/B0/hunter2|",
	"https://discord.com/api/webhooks/|12/hunter2|",
	"https://acme.webhook.office.com/|webhookb2/a@b/IncomingWebhook/c/d|",
};

static const char *const sound[] = {
	"",
	"sha256:" HEX,
	"registry.example:5000/box:1@sha256:" HEX,
	"docker://alpine:3.19@sha256:" HEX,
	"docker://alpine:3.19@sha512:" HEX HEX,
	"docker://localhost:5000/box:1@sha256:" HEX,
	"pkg:oci/box@sha256%3A" HEX "?repository_url=registry.example:5000/box",
	"pkg:deb/debian/git@1%3A2.39.5?arch=amd64&distro=debian-12",
	"pkg:npm/%40scope/a@1?download_url=https://npm.example:8443/%40scope/a",
	"ssh://git@git.example:22/a.git",
	"git+ssh://git@git.example:org/a.git@v1",
	"git+https://git.example:8443/a@refs/heads/main",
	"https://npm.example/@scope/a",
	"https://AcmeContainerUpstream@dev.example/acme",
	"docker://alpine:latest http://host:port/ https://h.example:443: refused",
	"http://[::1]:5000/a@b",
	"https://h.example:443#@other.example",
	"https://h.example:${PORT}/a@b",
	"https://u:${PASSWORD}@h.example",
	"/usr//lib:x@y",
	"user:alice@corp.example oidc:bob@corp.example: denied",
	"box:1@sha256:0123 npm:left-pad@1.3.0/lib a@npm:@scope/b",
	"repo:acme/box@refs/heads/main 0::/user.slice/user@1000.service/app.slice",
	"app:${PASSWORD}@registry.example/box",
	"MEUCIQ//sk+AKIA/eyJhbGciOiJub25lIn0token==",
	"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pbyJ9",
	"registry.example/sk-" HEX,
	"task-" RANDOM,
	"npm_config_cache hf_hub_download",
	"automountServiceAccountToken=false",
	"API_TOKEN=/run/secrets/token PASSWORD=$X",
	"login --password-stdin h --token --verbose",
	"--mount=type=secret,id=npm",
	"hooks.slack.com/*",
	"curl h && docker run -u app:app box",
	"OLD_PWD=/home/a private_key=key.pem ['--token', '--verbose']",
	"login[token=*] login[password=*]",
	"{\"automountServiceAccountToken\": true, 'token': '', 'password': '${P}'}",
	"invalid token: authentication failed; token: sha256:" HEX,
	"authorization: pkg:npm/a@1 app@tcp(db:3306)/x",
	"-----BEGIN PUBLIC KEY-----\n" RANDOM "\n-----END PUBLIC KEY-----",
};

static void
check_in_json(const char *text, const char *wanted)
{
	static const size_t styles[] = { 0, JSON_ESCAPE_SLASH, JSON_ENSURE_ASCII };
	json_auto_t *given = json_pack("{s:[s,i],s:s}", text, text, 1, "z", "a@b");
	json_auto_t *expected = json_pack("{s:[s,i],s:s}", wanted, wanted, 1, "z", "a@b");

	for (size_t i = 0; i <= G_N_ELEMENTS(styles); i++) {
		g_autofree char *dumped = assay_json_dump(given, styles[i % G_N_ELEMENTS(styles)]);
		g_autoptr(GString) json = g_string_new(dumped);

		if (i == G_N_ELEMENTS(styles))
			g_string_replace(json, "@", "\\u0040", 0);
		assay_withhold_json(json);

		json_auto_t *parsed = json_loads(json->str, JSON_REJECT_DUPLICATES, NULL);

		if (!json_equal(parsed, expected))
			fail_msg("%s became %s", dumped, json->str);
	}
}

static void
check(const char *text, const char *wanted)
{
	g_autofree char *clean = assay_withhold(text);

	assert_string_equal(clean, wanted);
	check_in_json(text, wanted);
}

static void
a_credential_goes_and_nothing_else(void **state)
{
	for (size_t i = 0; i < G_N_ELEMENTS(leaks); i++) {
		g_auto(GStrv) parts = g_strsplit(leaks[i], "|", 3);
		g_autofree char *mark = assay_withhold_mark(parts[1], strlen(parts[1]));
		g_autofree char *text = g_strjoinv("", parts);
		g_autofree char *wanted = g_strconcat(parts[0], mark, parts[2], NULL);

		check(text, wanted);
		check(wanted, wanted);
	}
}

static void
sound_data_is_kept(void **state)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sound); i++)
		check(sound[i], sound[i]);
}

static void
an_image_has_nothing_before_its_host(void **state)
{
	for (const char *const *name =
		     ASSAY_LIST("|u:hunter2|@host", "|u:ab/cd+e=|@host/x:1", "|hunter2|@host/x",
				"docker://|u:a@b|@${HOST}/x@sha256:0123");
	     *name; name++) {
		g_auto(GStrv) parts = g_strsplit(*name, "|", 3);
		g_autofree char *mark = assay_withhold_mark(parts[1], strlen(parts[1]));
		g_autofree char *text = g_strjoinv("", parts);
		g_autofree char *wanted = g_strconcat(parts[0], mark, parts[2], NULL);
		g_autofree char *clean = assay_withhold_reference(text);
		g_autofree char *again = assay_withhold_reference(clean);

		assert_string_equal(clean, wanted);
		assert_string_equal(again, wanted);
	}
	for (const char *const *name =
		     ASSAY_LIST("", "host:5000/x:1@sha256:" HEX, "host/x:1@${DIGEST}",
				"u:${PASSWORD}@host/x", "${IMAGE:-x:1@sha256:" HEX "}");
	     *name; name++) {
		g_autofree char *clean = assay_withhold_reference(*name);

		assert_string_equal(clean, *name);
	}
}

static void
what_differed_still_differs(void **state)
{
	g_autoptr(GString) json = g_string_new("{\"a://u:one@h\":1,\"a://u:two@h\":2}");

	assay_withhold_json(json);

	json_auto_t *parsed = json_loads(json->str, JSON_REJECT_DUPLICATES, NULL);

	assert_int_equal(json_object_size(parsed), 2);
	assert_null(strstr(json->str, "one"));
}

static void
any_two_texts_joined_stay_valid_json(void **state)
{
	for (size_t i = 0; i < G_N_ELEMENTS(leaks) * G_N_ELEMENTS(sound); i++) {
		g_autoptr(GString) text = g_string_new(leaks[i % G_N_ELEMENTS(leaks)]);

		g_string_append(g_string_append_c(text, "\n\"\\ "[i % 4]),
				sound[i / G_N_ELEMENTS(leaks)]);
		g_string_replace(text, "|", "", 0);

		g_autofree char *clean = assay_withhold(text->str);

		check_in_json(text->str, clean);
	}
}

static void
settings_are_known_by_name_too(void **state)
{
	json_auto_t *settings = json_pack("{s:s,s:[s,s,s],s:s}", "password", "hunter2", "argv",
					  "--token", "hunter2", "kept", "token", "/run/token");

	json_object_set_new(settings, "fetch", json_pack("[s,s,s]", "curl", "-u", "a:hunter2"));
	json_object_set_new(settings, "start", json_pack("[s,s,s]", "docker", "-u", "a:a"));
	assay_withhold_settings(settings);
	assert_string_equal(assay_json_string_at(settings, "/start/2"), "a:a");

	g_autofree char *text = assay_json_dump(settings, 0);

	assert_null(strstr(text, "hunter2"));
	assert_string_equal(assay_json_string_at(settings, "/argv/2"), "kept");
	assert_string_equal(assay_json_string(settings, "token"), "/run/token");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_credential_goes_and_nothing_else),
		cmocka_unit_test(sound_data_is_kept),
		cmocka_unit_test(an_image_has_nothing_before_its_host),
		cmocka_unit_test(what_differed_still_differs),
		cmocka_unit_test(any_two_texts_joined_stay_valid_json),
		cmocka_unit_test(settings_are_known_by_name_too),
	};

	/* Nothing can be made here, so no key is left behind. */
	g_setenv("XDG_STATE_HOME", "/dev/null", TRUE);
	g_setenv("TMPDIR", "/dev/null", TRUE);
	return cmocka_run_group_tests(tests, NULL, NULL);
}

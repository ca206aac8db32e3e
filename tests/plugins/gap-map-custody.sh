#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"

# A requirement that one passing test with this custody would meet.
passing() {
	require "$1" "test = \"$1\";"
	tested "$1" passed | supply "$1" "source = { $2 };"
}

test_age_and_custody() {
	local who='owner = "QA"; revision = "1";'
	passing last-day "$who date = \"2026-11-01\"; valid_for = \"30d\";"
	passing day-after "$who date = \"2026-11-01\"; valid_for = \"29d\";"
	passing year "$who date = \"2025-11-30\";"
	passing future "$who date = \"2062-11-01\";"
	passing undated "$who"
	passing unowned 'owner = " "; revision = "1"; date = "2026-11-01";'
	require own 'test = "own";'
	echo 'test.result {"name":"own","outcome":"passed","date":"2020-01-01T10:00:00Z"}' | supply own "source = { $KEPT };"
	judge 0
	statuses last-day=demonstrated day-after=evidence-gap year=evidence-gap future=evidence-gap \
		undated=evidence-gap unowned=evidence-gap own=evidence-gap
	finding s/last-day .revisit_when | grep -q 2026-12-01
	same "$(records request '.[] | select(.blocks == ["s/day-after"]).owner')" QA
}

test_a_failure_stands_however_stale() {
	require r 'test = "t";'
	tested t failed | supply old "source = { date = \"2001-01-01\"; applies_to = \"$A\"; };"
	tested t passed | supply new "source = { $KEPT };"
	judge 0
	statuses r=control-gap
	same "$(finding s/r '.counterevidence | length')" 1
}

test_what_is_at_best_documented() {
	passing sanitised "$KEPT applies_to = \"$A\"; sanitised = \"names removed\";"
	passing staging "$KEPT applies_to = \"$A\"; environment = \"staging\";"
	passing here "$KEPT applies_to = \"$A\"; environment = \"Production\";"
	passing untied "$KEPT"
	deployed "$A" | supply image
	judge 0
	statuses sanitised=documented staging=documented here=demonstrated untied=documented
}

test_evidence_must_apply_to_what_is_deployed() {
	echo settings >config.txt
	local config
	config=$(sha256sum <config.txt | cut -c1-64)
	collector 'plugin = "document"; kind = "configuration"; path = "config.txt";'
	passing alias "$KEPT applies_to = \"$B\";"
	passing other "$KEPT applies_to = \"$C\";"
	passing config "$KEPT applies_to = \"$config\";"
	passing half "$KEPT applies_to = [ \"$A\", \"$C\" ];"
	deployed "$A" "\"config_digest\":\"$B\"" | supply image
	judge 0
	statuses alias=demonstrated other=evidence-gap config=demonstrated half=evidence-gap
	records request '.[] | select(.blocks == ["s/other"]).what' | grep -q Retest
}

test_a_test_record_is_not_a_configuration() {
	require r 'test = "t";'
	printf '1..1\nok 1 t\n' >results.tap
	collector "plugin = \"test-records\"; path = \"results.tap\";
		source = { $KEPT applies_to = \"$(sha256sum <results.tap | cut -c1-64)\"; };"
	deployed "$A" | supply image
	judge 0
	finding s/r .detail | grep -q "is stale"
}

test_a_worker_without_a_digest_may_run_anything() {
	passing tied "$KEPT applies_to = \"$A\";"
	{
		echo "deployment.container {\"name\":\"w\",\"format\":\"docker\",\"digest\":\"$A\"}"
		echo 'deployment.container {"name":"x","format":"docker","state":"waiting"}'
	} | supply workers
	judge 0
	statuses tied=demonstrated
	echo 'deployment.container {"name":"y","format":"docker","state":"running"}' | supply replica
	judge 0
	statuses tied=documented
}

test_a_scheme_for_some_subjects_says_so() {
	SCOPE='subjects = [ "coder", "browser" ];'
	require r 'check = "c";'
	result c holds configured | supply facts 'subject = "coder";'
	compose
	sed -i 's/"s.cfg";/& subject = "coder";/' e.cfg
	engage 0 e.cfg --allow-exec
	finding s/r .detail | grep -q "applied to coder only"
}

test_a_refused_record_casts_doubt_on_its_type() {
	require lost 'check = "c";'
	require apart 'record = "acme.host"; field = "/n"; equals = 1;'
	{ result c holds configured && echo 'acme.host {"n":1}'; } | supply facts
	result c fails observed | supply narrowed
	sed -i '/narrowed/s/\["check"\]/["acme.pool"]/' collectors
	judge 3
	statuses lost=inconclusive apart=demonstrated
}

test_a_dispute_is_not_resolved_by_nobody() {
	require r 'check = "c";'
	{ result c holds configured && decided r disputed && decided r resolved | sed 's/"Owner"/" "/'; } | supply facts
	judge 0
	statuses r=inconclusive
}

test_a_deployment_record_outranks_a_stated_image() {
	passing stated "$KEPT applies_to = \"$A\";"
	passing running "$KEPT applies_to = \"$B\";"
	{
		deployed "$A"
		echo "deployment.container {\"name\":\"w\",\"format\":\"docker\",\"digest\":\"$B\"}"
		echo "deployment.container {\"name\":\"x\",\"format\":\"docker\",\"digest\":\"$C\",\"outside\":true}"
	} | supply image
	judge 0
	statuses stated=evidence-gap running=demonstrated

	echo "deployment.container {\"name\":\"y\",\"format\":\"docker\",\"digest\":\"$C\"}" | supply replica
	judge 0
	statuses stated=evidence-gap running=evidence-gap
}

test_a_retest_replaces_only_the_tests_that_it_repeats() {
	require repeated 'test = "a";'
	require both 'test = "?";'
	{ tested a passed && tested b passed; } | supply before "source = { $KEPT applies_to = \"$A\"; };"
	tested a passed | supply after "source = { $KEPT applies_to = \"$B\"; };"
	deployed "$B" | supply image
	judge 0
	statuses repeated=demonstrated both=evidence-gap
}

test_a_check_on_the_deployed_image_needs_one() {
	require r 'check = "c";'
	echo 'check {"check":"c","outcome":"holds","basis":"observed","needs_deployed":true}' | supply scan
	judge 0
	statuses r=inconclusive
}

test_one_subject_never_covers_another() {
	SCOPE='subjects = [ "coder", "browser" ];'
	require check 'check = "c";'
	require test 'test = "t";'
	require document 'document = "design";'
	require record 'record = "acme.pool"; field = "/n"; equals = 1;'
	require shared 'document = "policy";'
	{ result c holds observed && tested t passed && echo 'document {"kind":"design"}' && echo 'acme.pool {"n":1}'; } |
		supply coder "subject = \"coder\"; source = { $KEPT };"
	echo 'document {"kind":"policy"}' | supply all "subject = \"*\"; source = { $KEPT };"
	judge 0
	statuses check=evidence-gap test=evidence-gap document=evidence-gap record=evidence-gap shared=documented
	same "$(finding s/check '.needs | map([.subject, .status])')" '[["coder","demonstrated"],["browser","evidence-gap"]]'
	same "$(records request 'map(.subjects) | unique')" '[["browser"]]'
}

test_decisions() {
	local name
	for name in waived accepted lapsed deferred gap-disputed; do require $name 'check = "bad";'; done
	for name in deficient disputed resolved reopened; do require $name 'check = "good";'; done
	{ result good holds configured && result bad fails configured; } | supply facts
	{
		decided waived not-applicable
		decided accepted accepted '"until":"2026-12-01"' && decided lapsed accepted '"until":"2026-11-30"'
		decided deferred deferred '"until":"2027-01-01"' && decided gap-disputed disputed
		decided deficient deficient && decided disputed disputed
		decided resolved disputed && decided resolved resolved
		decided reopened disputed '"date":"2026-11-02"' && decided reopened resolved '"date":"2026-11-01"'
	} | supply decided
	judge 0
	statuses waived=not-applicable accepted=control-gap lapsed=control-gap deferred=control-gap \
		gap-disputed=control-gap deficient=control-gap disputed=inconclusive resolved=demonstrated reopened=inconclusive
	same "$(records finding 'map(select(.accepted).requirement)')" '["accepted"]'
	same "$(finding s/deferred .decision.kind)" deferred
	same "$(records disagreement 'map([.requirement, .resolved]) | sort')" \
		'[["s/disputed",false],["s/gap-disputed",false],["s/reopened",false],["s/resolved",true],["s/waived",null]]'
}

test_a_decision_about_one_subject_leaves_the_other() {
	SCOPE='subjects = [ "coder", "browser" ];'
	require waived 'document = "design";'
	require accepted 'document = "design";'
	{ decided waived not-applicable && decided accepted accepted '"until":"2027-01-01"'; } | supply decided 'subject = "coder";'
	judge 1 --fail-on open
	statuses waived=evidence-gap accepted=evidence-gap
	same "$(records finding 'map(.accepted)')" '[null,null]'
}

test_fail_on_open_spares_accepted_gaps() {
	require r 'document = "design";'
	decided r accepted '"until":"2027-01-01"' | supply decided
	judge 0 --fail-on open
	judge 1 --fail-on control-gap,evidence-gap
	judge 1 --fail-on evidence-gap --fail-on control-gap
}

test_doubt_reaches_only_what_rests_on_it() {
	require passing 'test = "good";'
	require failing 'test = "bad";'
	require missing 'test = "none";'
	require either 'any = ( { check = "c"; }, { test = "none"; } );'
	require apart 'check = "c";'
	result c holds configured | supply facts
	{
		tested good passed && tested bad failed
		echo 'unexamined {"what":"a file","why":"it is torn","affects":["test.result"]}'
		echo 'unexamined {"what":"the kernel","why":"it is out of scope","affects":[]}'
	} | supply tests "source = { $KEPT };"
	judge 0
	statuses passing=inconclusive failing=control-gap missing=inconclusive either=inconclusive apart=demonstrated
}

test_lint_refuses_a_decision_about_nothing() {
	require A.1 'check = "image.intact";'
	collector 'plugin = "decisions"; entries = ( { requirement = "s/A1"; kind = "deficient"; by = "Lead"; reason = "Thin"; } );'
	judge 2
	has err 'no requirement "s/A1" to decide about; the nearest is "s/A.1"'
}

test_lint_refuses_one_scheme_twice() {
	require r 'check = "c";'
	compose
	sed -i 's/^schemes = (/& { plugin = "scheme-file"; path = "s.cfg"; },/' e.cfg
	exits 2 assay check e.cfg
	has err "duplicate id"
}

test_lint_names_the_plugin_to_add() {
	require r 'check = "runtime.non-root";' 'any = ( { check = "runtime.non-rot"; } );'
	compose
	exits 0 assay check e.cfg
	has err 'no listed plugin gives runtime.non-root; add the plugin "runtime"'
	has err 'the check runtime.non-rot; the nearest is runtime.non-root'
	MAPPERS='"runtime",' compose
	exits 0 assay check e.cfg
	lacks err 'add the plugin'
}

test_an_undated_capture_is_as_old_as_its_latest_start() {
	require r 'record = "deployment.container"; field = "/state"; equals = "running";'
	local wanted started source
	while read -r wanted started source; do
		jq -n --arg id "$A" '$ARGS.positional | map({ Id: "c\(.)", Name: "/at-\(.)", Image: $id, Config: { Image: "w" },
			HostConfig: {}, State: { Status: "running", StartedAt: "\(.)T00:00:00Z" } })' \
			--args 2020-01-01 "$started" >inspect.json
		rm -f collectors
		collector "plugin = \"deployment\"; path = \"inspect.json\"; source = { $source };"
		judge 0
		statuses "r=$wanted"
	done <<-END
		demonstrated 2026-06-01
		demonstrated 2027-06-01
		evidence-gap 2024-06-01
		demonstrated 2024-06-01 date = "2026-11-01";
	END
}

test_a_capture_that_only_runtime_config_reads_ages_and_a_manifest_does_not() {
	local MAPPERS='"runtime",' wanted format started source
	require r 'check = "runtime.ipc-isolated";'
	while read -r wanted format started source; do
		jq -n --arg format "$format" --arg time "${started}T00:00:00Z" '
			{ apiVersion: "v1", kind: "Pod", metadata: { name: "box", creationTimestamp: $time },
				spec: { containers: [{ name: "main", image: "w" }] } } as $pod | {
			manifest: $pod,
			pod: ($pod + { status: { phase: "Running", startTime: "2020-01-01T00:00:00Z",
				containerStatuses: [{ name: "main", state: { running: { startedAt: $time } } }] } }),
			docker: [("2020-01-01T00:00:00Z", $time) | { Id: "c\(.)", Name: "/at-\(.)", Config: { Image: "w" },
				Mounts: [], HostConfig: { Privileged: false, SecurityOpt: [], CapAdd: [], CapDrop: [], Devices: [], IpcMode: "private" }, State: { Status: "running", StartedAt: . } }]
			} | .pending = $pod + { status: { phase: "Pending" } } |
			.created = (.docker | map(.Created = .State.StartedAt | .State = { Status: "created", StartedAt: "0001-01-01T00:00:00Z" })) |
			.[$format]' >capture.json
		rm -f collectors
		collector "plugin = \"runtime-config\"; path = \"capture.json\"; source = { $source };"
		judge 0
		same "$(finding s/r)" "$wanted" "$format of $started: $(finding s/r .detail)"
	done <<-END
		demonstrated manifest 2024-06-01
		demonstrated pod 2026-06-01
		evidence-gap pod 2024-06-01
		evidence-gap pending 2024-06-01
		evidence-gap created 2024-06-01
		demonstrated created 2026-06-01
		demonstrated docker 2026-06-01
		demonstrated docker 2024-06-01 date = "2026-11-01";
		evidence-gap docker 2024-06-01
	END
	has <(finding s/r .detail) "has no date, and shows nothing later than 2024-06-01"
}

run_tests

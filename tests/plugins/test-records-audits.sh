#!/usr/bin/env bash
# kube-bench, docker-bench and tables of manual tests.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"

KUBE=$SRC/tests/fuzz/cases/test-benches/kube.json
DOCKER=$SRC/tests/fuzz/cases/test-benches/docker.json
MANUAL=$SRC/tests/fuzz/cases/test-table/manual.csv

outcomes() { records test.result 'map("\(.name)=\(.outcome)") | join(" ")'; }

test_only_a_scored_pass_of_kube_bench_passes() {
	local form
	for form in . .Controls '.Controls[0]'; do
		jq "$form" "$KUBE" >k.json
		collect 0 test-records path=k.json
		same "$(outcomes | sed 's|kube-bench/||g')" \
			'5.1.5=passed 5.1.6=failed 5.2.2=inconclusive 5.2.3=inconclusive 5.2.4=skipped 5.2.5=skipped'
		same "$(records test.result '.[0] | [.name, .benchmark]')" '["kube-bench/5.1.5","cis-1.10"]'
		lacks records.jsonl node-secret
	done
}

test_only_a_scored_pass_of_docker_bench_passes() {
	cp "$DOCKER" d.json
	collect 0 test-records path=d.json
	same "$(outcomes | sed 's|docker-bench/||g')" \
		'5.5=passed 5.10=failed 5.18=inconclusive 5.19=inconclusive 5.23=skipped 4.1=inconclusive'
	same "$(records test.result '.[1] | [.name, .benchmark, .date, .detail]')" \
		'["docker-bench/5.10","1.6.0","2026-11-20","WARN: On the host'\''s: web"]'
}

test_a_benchmark_with_parts_missing_passes_nothing() {
	local file change why
	while IFS='|' read -r file change why; do
		jq "$change" "${!file}" >b.json
		collect 0 test-records path=b.json
		same "$(records test.result 'any(.outcome == "passed")')" false "$change"
		has records.jsonl "$why"
	done <<-'EOF'
		KUBE|del(.Controls[0].tests[0].results[1], .Totals)|counts 1 results as FAIL and lists 0
		KUBE|.Totals.total_fail = 4|counts 4 results as FAIL
		KUBE|.Controls[0].tests += [{}]|has no list of
		KUBE|.Controls[0].tests[0].results[1].test_number = 7|has no number
		KUBE|.Controls = null|counts 2 results as PASS
		DOCKER|del(.tests[0].results[1])|counts 6 checks and lists 5
		DOCKER|del(.checks)|has no count of its checks
		DOCKER|.start = "yesterday"|has no readable start time
	EOF
}

test_a_result_from_other_numbering_does_not_count() {
	cat >e.cfg <<-EOF
		schemes = [ "cis-docker" ];
		collectors = ( { plugin = "test-records"; path = "d.json"; source = { $KEPT }; } );
		mappers = [ "gap-map" ];
	EOF
	cp "$DOCKER" d.json
	engage 0 e.cfg --as-of 2026-12-01
	same "$(finding cis-docker/5.5)" demonstrated
	same "$(finding cis-docker/5.10)" control-gap
	sed -i 's/No privileged containers/No sensitive mounts/; s/Own network namespace/Memory/' d.json
	engage 0 e.cfg --as-of 2026-12-01
	same "$(finding cis-docker/5.5)" evidence-gap
	same "$(finding cis-docker/5.10)" evidence-gap
	same "$(finding cis-docker/5.5 '.detail | contains("is about something else")')" true
}

test_a_pass_that_a_benchmark_cannot_support_also_needs_a_document() {
	local id
	cat >e.cfg <<-EOF
		schemes = [ "cis-docker", "cis-kubernetes" ];
		collectors = ( { plugin = "test-records"; path = [ "d.json", "k.json", "a.tap" ]; source = { $KEPT }; } );
		mappers = [ "gap-map" ];
	EOF
	jq '.tests = [{results: ({"4.1": "a user for the container", "5.5": "privileged containers", "5.7": "sshd",
		"5.8": "privileged ports", "5.22": "seccomp"} | to_entries |
		map({id: .key, desc: (.value + " (Automated)"), result: "PASS"}))}] | .checks = 5' "$DOCKER" >d.json
	jq -n '{node_type: "policies", tests: [{results: [{test_number: "5.2.2", test_desc: "privileged containers",
		status: "PASS", scored: true}]}]}' >k.json
	printf '1..1\nok 1 pod-admission.privileged\n' >a.tap
	engage 0 e.cfg --as-of 2026-12-01
	same "$(finding cis-docker/5.5) $(finding cis-kubernetes/5.2.1)" "demonstrated demonstrated"
	for id in docker/{4.1,5.7,5.8,5.22} kubernetes/5.2.2; do
		same "$(finding "cis-$id" '[.status, .needs[0].status]')" '["evidence-gap","demonstrated"]' "$id"
	done
}

test_a_manual_pass_is_only_documented() {
	local name
	for name in mount socket dns proxy gpu; do require $name "test = \"escape.$name\";"; done
	cp "$MANUAL" m.csv
	collector "plugin = \"test-records\"; path = \"m.csv\"; source = { $KEPT };"
	judge 0
	statuses mount=documented socket=control-gap dns=inconclusive proxy=inconclusive gpu=inconclusive
	same "$(records test.result '.[0] | [.detail, .date]')" '["Tested by hand by Tester: Refused, with EPERM","2026-11-20"]'
	sed -i 's/2026-11-20/2024-11-20/' m.csv
	judge 0
	same "$(finding s/mount)" evidence-gap
}

test_a_bad_row_loses_no_failure() {
	printf 'Test,Result,Digest\na,Pass,latest\nb,Fail,\n' >m.csv
	collect 3 test-records path=m.csv
	has err 'm.csv:2: "latest" is not a digest'
	same "$(outcomes)" b=failed
	printf 'Test,Result\na,Pass\n,Fail\n' >m.csv
	collect 0 test-records path=m.csv
	same "$(outcomes)" 'a=inconclusive unnamed=failed'
}

run_tests

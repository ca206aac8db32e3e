#!/usr/bin/env bash
# Comparing a run with an earlier one: --baseline, --fail-on new and gone, and diff.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"

# replica WORKLOAD OUTCOME [SUFFIX] [BASIS]: a result of the check "c", as a line for "supply".
replica() { result c "$2" "${4:-configured}" "$1-${3:-0}" | sed "s/}\$/,\"workload\":\"$1\"}/"; }

# fleet WORKLOAD=OUTCOME...: starts the collectors afresh, with new names for all the replicas.
fleet() {
	local each
	rm -f collectors
	[ -e requirements ] || require r 'check = "c";'
	for each; do replica "${each%=*}" "${each#*=}" "$((++POD))"; done >replicas
	supply facts <replicas
}
POD=0

# first WORKLOAD=OUTCOME...: makes the run "old".
first() {
	fleet "$@"
	judge 0 --as-of 2026-10-01
	rm -rf old && mv run old
}

gate() { judge "$1" --baseline old --fail-on "${2:-new}"; }
changes() { same "$(records baseline.change 'map("\(.change):\(.workloads // [.requirement] | join("+"))") | join(" ")')" "$*"; }

test_a_new_failing_workload_fails_the_gate_beside_an_old_one() {
	first a=fails b=holds c=unknown
	fleet a=fails a=fails b=holds c=unknown fine=holds
	gate 0 new,gone
	changes
	exits 0 assay diff old run
	fleet a=fails b=fails c=fails d=fails e=unknown
	gate 1
	changes new:b new:c new:d new:e
	has err "--fail-on new matches: 4"
	exits 1 assay diff old run
	has out "c: was unknown, and now fails for c"
	has out "c: newly fails for d"
	has out "s/r Requirement r: still control-gap"
	if grep -E ': (.+) -> \1( for |$)' out; then fail "an entry reads the same on both sides"; fi
}

test_sarif_does_not_hide_an_undecided_workload_behind_a_failing_one() {
	local REPORTERS='"sarif",'
	results() { jq -c ".runs[0].results | map($1)" run/report.sarif; }
	first a=fails
	fleet a=fails b=unknown
	gate 1
	same "$(results .baselineState)" '["new","unchanged"]'

	decided r accepted '"until":"2027-01-01","targets":["a"]' | supply accepted
	judge 0
	same "$(results '.suppressions != null')" '[false,true]'
	fleet a=fails b=holds
	decided r accepted '"until":"2027-01-01","targets":["a"]' | supply accepted
	judge 0
	same "$(results '.suppressions != null')" '[true]'
}

test_a_mend_passes_and_a_withdrawal_is_no_mend() {
	first a=fails b=fails c=holds d=fails
	fleet a=holds b=fails c=holds d=unknown
	gate 0 new,gone
	changes mended:a changed:d
	fleet a=holds
	gate 0
	changes mended:a gone:b+d gone:c
	gate 1 gone
	exits 1 assay diff old run
	has out "No longer examined"
	has out "workloads: b, c, d"
	lacks out "Findings closed"
}

test_a_configuration_does_not_mend_what_a_probe_saw() {
	fleet a=holds
	replica a fails 1 observed | supply probe
	judge 0 && mv run old
	fleet a=holds
	gate 1 gone
	changes gone:a
}

test_a_failed_step_is_no_mend_and_outranks_the_gate() {
	first a=fails b=fails
	fleet a=holds b=fails new=fails
	collector 'plugin = "command"; argv = [ "false" ]; produces = [ "check" ];'
	gate 3
	changes changed:a new:new
	exits 1 assay diff old run
	lacks out "gained"

	# The day survives a run in which the workload could not be seen.
	fleet b=fails
	collector 'plugin = "command"; argv = [ "false" ]; produces = [ "check" ];'
	gate 3
	mv run broken
	fleet a=fails b=fails
	judge 0 --baseline broken
	same "$(records baseline.gap '[.[].needs[].since[].first_seen]')" '["2026-10-01"]'
}

test_needs_without_workloads() {
	require t 'test = "t";'
	require image 'check = "c";'
	require dropped 'document = "design";'
	{ tested t passed && result c fails configured "$A"; } | supply facts "source = { $KEPT };"
	judge 0 && mv run old
	rm collectors
	{ tested t passed && result c fails configured "$B"; } | supply facts "source = { $KEPT };"
	gate 0 new,gone
	changes
	sed -i /dropped/d requirements
	rm collectors
	result c holds configured "$B" | supply facts
	gate 1
	changes new:t mended:image gone:dropped
}

test_one_more_failing_image_is_new_unless_it_is_a_rollout() {
	require image 'check = "signed";'
	images() { for digest; do result signed fails configured "$digest"; done | supply images; }
	fleet a=holds && images "$A"
	judge 0 && mv run old
	fleet a=holds && images "$A" "$B"
	gate 0
	fleet a=holds b=holds && images "$A" "$B"
	gate 1
	changes new:image
}

test_a_workload_that_starts_to_run_a_failing_image_is_new() {
	require image 'check = "signed";'
	# running WORKLOAD=DIGEST...: only the image C is signed.
	running() {
		local each
		rm -f collectors
		for each; do
			echo "deployment.container {\"name\":\"${each%=*}-$((++POD))\",\"format\":\"kubernetes\",\"workload\":\"${each%=*}\",\"digest\":\"${each#*=}\"}"
			result signed "$([ "${each#*=}" = "$C" ] && echo holds || echo fails)" configured "${each#*=}"
			replica "${each%=*}" holds "$POD"
		done >lines
		supply facts <lines
	}
	running "a=$A" "b=$C"
	judge 0 && mv run old
	running "a=$A" "a=$B" "b=$C"
	gate 0
	running "a=$A" "b=$B"
	gate 1
	changes new:b
	running "a=$A" "b=$C" "c=$A"
	gate 1
	changes new:c
}

test_one_more_failing_test_is_new_and_a_dropped_one_is_no_mend() {
	require plain 'test = "t.*";'
	require either 'any = ( { document = "design"; }, { test = "t.*"; } );'
	suite() {
		local each
		rm -f collectors
		for each; do tested "t.${each%=*}" "${each#*=}"; done | supply facts "source = { $KEPT };"
	}
	suite a=failed b=passed
	judge 0 && mv run old
	gate 0 new,gone
	suite a=failed b=failed
	gate 1
	changes new:t.b new:t.b
	exits 1 assay diff old run
	has out "t.* for t.b: This did not fail in the earlier run."
	exits 0 assay verify run --recompute
	suite b=passed
	gate 1 gone
	changes gone:t.a gone:t.a
	exits 1 assay diff old run
	lacks out "Findings closed"
	suite a=passed b=passed
	gate 0 new,gone
	changes mended:plain mended:either
}

test_one_more_workload_that_fails_a_record_need_is_new() {
	require r 'record = "runtime.container"; field = "/memory_limit"; at_least = 1;'
	limits() {
		local each
		rm -f collectors
		for each; do
			echo "runtime.container {\"name\":\"$((++POD))\",\"format\":\"docker\",\"workload\":\"${each%=*}\",\"memory_limit\":${each#*=}}"
			replica "${each%=*}" holds "$POD"
		done >lines
		supply facts <lines
	}
	limits a=0 b=9
	judge 0 && mv run old
	limits a=0 a=0 b=9
	gate 0 new,gone
	limits a=0 b=9 c=0
	gate 1
	changes new:c
	limits b=9
	gate 0
	changes gone:a
}

test_an_accepted_workload_hides_nothing_else_that_is_new() {
	require r 'any = ( { check = "c"; }, { test = "t"; } );'
	accept() { decided r accepted '"until":"2027-01-01","targets":["a"]'; }
	first a=holds
	fleet a=fails && accept | supply decisions
	gate 0
	tested t failed | supply tests
	gate 1
	fleet a=fails && { accept && decided r deficient; } | supply decisions
	gate 1
}

test_a_repaired_step_or_a_waiver_is_no_mend() {
	fleet a=holds
	collector 'plugin = "command"; argv = [ "false" ]; produces = [ "check" ];'
	judge 3 && mv run old
	fleet a=holds
	gate 0
	changes changed:r
	has run/result.json "A step of the earlier run failed"
	first a=holds b=fails
	fleet a=holds b=fails
	decided r not-applicable '"targets":["b"]' | supply decisions
	gate 0
	changes changed:r
	exits 1 assay diff old run
	lacks out "Findings closed"
}

test_an_accepted_gap_is_listed_and_passes() {
	first a=holds
	fleet a=fails
	decided r accepted '"until":"2027-01-01"' | supply decisions
	gate 0
	same "$(records baseline.summary '.[] | [.new, .accepted]')" "[1,1]"
	rm -r old && mv run old
	fleet a=fails
	gate 0
	changes changed:r
}

test_an_acceptance_covers_only_its_targets() {
	first a=holds b=holds c=fails
	accept() { decided r accepted '"until":"2027-01-01","targets":["a"]' | supply decisions; }
	fleet a=fails b=holds c=fails && accept
	gate 0
	fleet a=fails b=fails c=fails && accept
	gate 1
	same "$(records baseline.change 'map([.workloads[], .accepted])')" '[["a",true],["b",null]]'
}

test_subjects_are_compared_apart() {
	require r 'check = "c";'
	local SCOPE='subjects = [ "one", "two" ];'
	replica a fails | supply one 'subject = "one";'
	replica a holds | supply two 'subject = "two";'
	judge 0 && mv run old && rm collectors
	replica a holds | supply one 'subject = "one";'
	replica a fails | supply two 'subject = "two";'
	gate 1
	same "$(records baseline.change 'map([.subject, .change])')" '[["one","mended"],["two","new"]]'
}

test_a_gap_keeps_its_first_day_through_a_chain() {
	first a=fails b=fails
	fleet a=fails b=holds c=fails
	judge 0 --baseline old --as-of 2026-11-01
	rm -r old && mv run old
	fleet a=fails b=fails c=fails
	REPORTERS='"markdown",' gate 1
	has run/report.md "2026-10-01; 2026-12-01 for b; 2026-11-01 for c"
}

test_one_more_privileged_pod_in_a_fleet() {
	pods() {
		jq -n --argjson count "$1" --arg hash "$2" '{apiVersion: "v1", kind: "List", items: [range($count) | {
			apiVersion: "v1", kind: "Pod", metadata: {name: "w\(.)-\($hash)-x", namespace: "pool",
				labels: {"pod-template-hash": $hash}, ownerReferences: [{apiVersion: "apps/v1",
				kind: "ReplicaSet", name: "w\(.)-\($hash)", controller: true, uid: "u"}]},
			spec: {containers: [{name: "main", image: "x", securityContext: {privileged: true}}]}}]}' >pods.json
	}
	cat >e.cfg <<-END
		schemes = ( { plugin = "k8s-pss"; level = "baseline"; } );
		collectors = ( { plugin = "runtime-config"; id = "baseline"; path = "pods.json"; } );
		mappers = [ "gap-map" ];
		reporters = [ "json" ];
	END
	pods 1000 5d4f8b7c9
	exits 0 assay run e.cfg -o old
	pods 1001 7c9b6d5f4
	exits 1 assay run e.cfg --baseline old --fail-on new -o run
	same "$(jq -c '.baseline_changes | map([.change, .workloads])' run/result.json)" \
		'[["new",["pool/Deployment/w1000"]]]'
}

# overlays FOLDER=PRIVILEGED...: the same Deployment and the same Pod in each folder.
overlays() {
	local each spec
	rm -rf overlays
	for each; do
		mkdir -p "overlays/${each%=*}"
		spec="{containers: [{name: main, image: x, securityContext: {privileged: ${each#*=}}}]}"
		printf '%s\n' "{apiVersion: apps/v1, kind: Deployment, metadata: {name: coder}, spec: {template: {spec: $spec}}}" --- \
			"{apiVersion: v1, kind: Pod, metadata: {name: box}, spec: $spec}" >"overlays/${each%=*}/all.yaml"
	done
	rm -f collectors
	collector 'plugin = "runtime-config"; path = "overlays/*/*.yaml";'
}

test_workloads_of_one_name_in_different_files_are_compared_apart() {
	local MAPPERS='"runtime",' both=Deployment/coder/main+box/main
	require r 'check = "runtime.not-privileged";'
	overlays a=true
	judge 0 && mv run old
	overlays moved=true
	gate 0 new,gone
	overlays a=true b=false
	gate 0 new,gone
	overlays a=true b=true
	gate 1
	same "$(records baseline.change 'map([.change, (.workloads | join("+"))])')" "[[\"new\",\"$both\"]]"
	has <(records baseline.change '.[].detail') overlays/b/all.yaml
	exits 0 assay verify run --recompute
	exits 1 assay diff old run
	has out "This is the one in overlays/b/all.yaml"

	overlays a=true b=false
	judge 0 && rm -r old && mv run old
	overlays c=false d=true
	gate 0 new,gone
	overlays a=false b=true
	gate 1
	changes "new:$both"
	overlays a=false b=false
	gate 0 new,gone
	changes "mended:$both"

	# Taking away the file that fails is no mend, and nor may the other one go unnoticed.
	overlays b=false
	gate 1 gone
	changes "gone:$both"
	overlays a=true
	gate 0
	gate 1 gone
}

test_a_record_need_tells_workloads_of_one_name_apart() {
	require r 'record = "runtime.container"; field = "/privileged"; equals = false;'
	overlays a=true b=false
	judge 0 && mv run old
	overlays c=false d=true
	gate 0
	overlays a=true b=true
	gate 1
}

test_replicas_in_files_of_their_own_are_one_workload() {
	local MAPPERS='"runtime",'
	require r 'check = "runtime.not-privileged";'
	pods() {
		local name
		rm -rf collectors pods && mkdir pods
		for name; do
			jq -n --arg name "$name" '{apiVersion: "v1", kind: "Pod", metadata: {name: "coder-\($name)",
				ownerReferences: [{apiVersion: "apps/v1", kind: "DaemonSet", name: "coder", controller: true, uid: "u"}]},
				spec: {containers: [{name: "main", image: "x", securityContext: {privileged: true}}]}}' >"pods/$name.json"
		done
		collector 'plugin = "runtime-config"; path = "pods/*.json";'
	}
	pods a b
	judge 0 && mv run old
	same "$(jq -r '.findings[0].detail' old/result.json)" "DaemonSet/coder/main: Runs in privileged mode."
	for next in "b c d" e; do
		# shellcheck disable=SC2086
		pods $next
		gate 0 new,gone
		changes
	done
}

test_every_report_says_what_changed_and_can_be_recomputed() {
	make_key key EC -pkeyopt ec_paramgen_curve:P-256
	require r 'check = "c";'
	require same 'document = "design";'
	require fixed 'check = "d";'
	fleet a=fails gone=holds
	result d fails configured | supply more
	judge 0 --as-of 2026-10-01 --sign key.pem && mv run old
	fleet a=fails newcomer=fails
	result d holds configured | supply more
	REPORTERS='"terminal", "markdown", "html", "sarif", "xlsx",' gate 1
	mv out full
	exits 0 assay report run terminal brief=true markdown brief=true -o brief
	mv out short
	"$PYTHON" -m zipfile -e run/report.xlsx book
	cat book/xl/sharedStrings.xml >cells

	local file
	for file in full short brief/report.md run/report.{md,html,sarif} cells; do
		has "$file" "Since the baseline of 2026-10-01: 1 new gap, 1 mended, 1 no longer examined."
		has "$file" newcomer
		has "$file" "$(sha256sum <old/SHA256SUMS | cut -c1-64)"
		has "$file" "$(openssl pkey -pubin -in key.pub -outform DER | sha256sum | cut -c1-64)"
	done
	same "$(jq -c '.since | [.new, .mended, .gone]' run/result.json)" "[1,1,1]"
	same "$(jq -c '.runs[0].results | map([.ruleId, .baselineState, .kind])' run/report.sarif)" \
		'[["s/r","unchanged","fail"],["s/r","new","fail"],["s/same","unchanged","fail"],["s/fixed","absent","pass"]]'
	same "$(jq -r '.runs[0].results[1].properties.workload' run/report.sarif)" newcomer

	# Another baseline takes the place of the stored one.
	exits 0 assay report run terminal --baseline run
	has out "0 new gaps, 0 mended, 0 no longer examined"
	lacks out "2026-10-01: 1 new"

	rm -r old
	exits 0 assay verify run --recompute
	sed -i 's/"change":"new"/"change":"mended"/' run/records/comparison.jsonl && reseal run
	exits 1 assay verify run --recompute
	has out "records/comparison.jsonl is not what the evidence gives"
}

test_a_baseline_must_be_there_and_verify() {
	make_key key EC -pkeyopt ec_paramgen_curve:P-256
	make_key other EC -pkeyopt ec_paramgen_curve:P-256
	fleet a=holds
	judge 2 --fail-on new
	has err "--baseline RUN"
	gate 2
	has err "old is not a run"
	judge 0 --sign key.pem && mv run old
	judge 2 --baseline old --collect-only
	judge 2 --baseline old --baseline-key other.pub
	judge 0 --baseline old --baseline-key key.pub
	same "$(records baseline.summary '.[].baseline.signer_required')" true
	sed -i s/holds/fails/ old/records/facts.jsonl
	exits 2 assay report run json --baseline old -o again
	has err "records/facts.jsonl was changed"
	reseal old
	gate 2
	has err "SHA256SUMS.sig"
	[ ! -e run ]
}

test_evidence_cannot_bring_a_comparison() {
	fleet a=holds
	echo 'baseline.summary {"new":0}' | supply forged
	compose
	exits 3 assay run e.cfg --allow-exec -o run
	same "$(jq .since run/result.json)" null
}

test_a_baseline_without_workloads_is_matched_by_target() {
	require r 'check = "c";'
	result c fails configured a-1 | supply facts
	judge 0 && mv run old && rm collectors
	{ replica a fails 1 && replica b fails 1; } | supply facts
	gate 1
	changes new:b

	local stored=$SRC/tests/stored-runs
	exits 0 assay report "$stored/format-1" json --baseline "$stored/format-1" --baseline-key "$stored/key.pub" -o again
	same "$(jq -c '[.baseline_changes, (.baseline_gaps | length > 0)]' again/result.json)" "[[],true]"
}

run_tests

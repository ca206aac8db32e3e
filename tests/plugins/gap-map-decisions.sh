#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"

UNTIL='"until":"2027-01-01"'
SEEN='"method":"Read the node settings"'

# replica CHECK OUTCOME WORKLOAD TARGET: a line for "supply".
replica() { result "$1" "$2" configured "$4" | sed "s|}\$|,\"workload\":\"$3\"}|"; }

test_require_review_leaves_an_unreviewed_document_open() {
	require read 'document = "design";'
	require unread 'document = "patching";'
	echo "We have no patching process" >a.md
	collector "plugin = \"document\"; id = \"a\"; kind = \"patching\"; path = \"a.md\"; source = { $KEPT };"
	collector "plugin = \"document\"; id = \"b\"; kind = \"design\"; path = \"a.md\"; reviewed_by = \"Assessor\"; source = { $KEPT };"
	judge 0
	statuses read=documented unread=documented
	sed -i 's/\[ *"gap-map" \]/( { plugin = "gap-map"; require_review = true; } )/' e.cfg
	engage 0 e.cfg --as-of 2026-12-01
	statuses read=documented unread=evidence-gap
	same "$(records request 'map([(.what | test("review a.md")), .blocks])')" '[[true,["s/unread"]]]'
}

test_a_verification_does_not_outlast_the_file_that_was_read() {
	local name digest
	for name in pinned loose early unmapped; do require $name 'document = "design";'; done
	sed -i '/"unmapped"/s/needs = .*)/needs = ()/' requirements
	echo "Workers are sealed" >a.md
	digest=$(sha256sum <a.md | cut -c -64)
	cat >decisions.csv <<-END
		Requirement,Decision,By,Date,Method,SHA-256
		s/pinned,verified,Assessor,2026-11-20,Read it,${digest^^}
		s/unmapped,verified,Assessor,2026-11-20,Read it,sha256:$digest
		s/loose,verified,Assessor,2026-11-20,Read it,
		s/early,verified,Assessor,2026-10-20,Read it,
	END
	collector "plugin = \"document\"; kind = \"design\"; path = \"a.md\"; source = { $KEPT };"
	collector 'plugin = "decisions"; path = "decisions.csv";'
	compose
	sed -i 's/\[ *"gap-map" \]/( { plugin = "gap-map"; require_review = true; } )/' e.cfg
	engage 0 e.cfg --as-of 2026-12-01
	statuses pinned=documented loose=documented early=evidence-gap unmapped=documented
	same "$(finding s/pinned .detail)" "Verified by Assessor: Read it."
	has <(finding s/loose .detail) "does not give the digest of a.md"
	has <(finding s/early .detail) "it is dated 2026-10-20, and a.md is dated 2026-11-01"
	has <(assay explain run s/pinned) "a.md, sha256:$digest"

	echo "Workers share a cache" >a.md
	engage 0 e.cfg --as-of 2026-12-01
	statuses pinned=evidence-gap loose=documented early=evidence-gap unmapped=evidence-gap
	has <(finding s/pinned .detail) "no file of this run has that digest"

	sed -i "s/${digest^^}/${digest:0:12}/" decisions.csv
	engage 2 e.cfg
	has err "decisions.csv:2"
}

test_a_record_need_heeds_what_a_sandbox_doubts_or_only_states() {
	local fact
	for fact in memory_limit process_limit uid host_uid; do
		require $fact "record = \"runtime.container\"; field = \"/$fact\"; at_least = 1;"
	done
	echo 'runtime.container {"name":"box","format":"oci","memory_limit":9,"process_limit":9,"uid":9,"host_uid":0,"unknown":{"memory_limit":"A hook may lift it","host_uid":"Why"},"stated":{"process_limit":"So they say"}}' |
		supply facts
	judge 0
	statuses memory_limit=inconclusive process_limit=documented uid=demonstrated host_uid=control-gap
	has <(finding s/memory_limit .detail) "A hook may lift it"
	has <(finding s/process_limit .detail) "So they say"
}

test_a_check_is_inapplicable_only_on_current_evidence_of_no_cluster() {
	local MAPPERS='"runtime",' fields status
	require rights 'check = "runtime.no-cluster-rights"; if_applicable = true;'
	require admission 'check = "runtime.baseline-enforced"; if_applicable = true;'
	while read -r status fields; do
		rm -f collectors
		echo "runtime.container {\"name\":\"box\",$fields}" | supply facts
		judge 0
		statuses "rights=$status" "admission=$status"
		same "$(finding s/rights '.evidence | length')" 1
	done <<-'EOF'
		inconclusive "format":"kubernetes"
		inconclusive "format":"oci","environment":["KUBERNETES_SERVICE_HOST"]
		inconclusive "format":"docker","mounts":[{"kind":"bind","source":"/x","target":"/var/run/secrets/kubernetes.io/serviceaccount"}]
		not-applicable "format":"docker"
	EOF
	rm collectors
	echo 'runtime.container {"name":"box","format":"docker"}' |
		supply facts 'source = { owner = "Security"; revision = "1"; date = "2020-01-01"; valid_for = "30d"; };'
	judge 0
	statuses rights=evidence-gap admission=evidence-gap
}

test_verified_meets_only_what_a_person_can_settle() {
	require unknown 'check = "u";'
	require absent 'document = "design";'
	require skipped 'test = "t";'
	require unmapped
	require held 'check = "h";'
	require fails 'check = "f";'
	require opinion 'opinion = "tester";'
	require either 'any = ( { opinion = "tester"; }, { check = "u"; } );'
	require opinions 'any = ( { opinion = "tester"; }, { opinion = "auditor"; } );'
	require branch 'any = ( { check = "f"; }, { check = "u"; } );'
	{ result u unknown configured && result h holds configured && result f fails configured && tested t skipped; } | supply facts
	decided '*' verified "$SEEN" | supply decisions
	judge 0
	statuses unknown=documented absent=documented skipped=documented unmapped=documented held=demonstrated \
		fails=control-gap opinion=external-opinion either=documented opinions=external-opinion branch=control-gap
	same "$(finding s/unknown '[.detail, .reviewed, .decision.covers]')" '["Verified by Owner: Read the node settings.",true,["box"]]'
	same "$(finding s/held .decision)" null
	same "$(records disagreement 'map([.kind, .requirement])')" '[["verified-failure","s/fails"],["verified-failure","s/branch"]]'
}

test_verified_is_for_its_own_requirement_and_does_not_lift_doubt() {
	require seen 'check = "u";'
	require other 'check = "u";'
	require doubted 'test = "t";'
	result u unknown configured | supply facts
	collector 'plugin = "test-records"; path = "gone.xml";'
	{ decided seen verified "$SEEN" && decided doubted verified "$SEEN" && decided other verified; } | supply decisions
	judge 3
	statuses seen=documented other=inconclusive doubted=inconclusive
}

test_verified_ages_and_honours_targets() {
	local name
	for name in old future lapsed part both; do require $name 'check = "u";'; done
	require whole 'document = "design";'
	{ result u unknown configured a && result u unknown configured b && result u holds configured c; } | supply facts
	{
		decided old verified "$SEEN"',"date":"2025-06-01"'
		decided future verified "$SEEN"',"date":"2027-06-01"'
		decided lapsed verified "$SEEN"',"until":"2026-11-30"'
		decided '[pbw]*' verified "$SEEN"',"targets":["a"],"date":"2026-06-01"'
		decided both verified "$SEEN"',"targets":["b"]'
	} | supply decisions
	judge 0
	statuses old=inconclusive future=inconclusive lapsed=inconclusive part=inconclusive both=documented whole=evidence-gap
	same "$(finding s/old '.detail | test("verification by Owner does not count.*valid until 2026-06-01")')" true
	same "$(finding s/part '.detail | endswith("For the rest: b: it unknown.")')" true
	same "$(finding s/both '.revisit_when | endswith("after 2027-06-01.")')" true
}

test_an_acceptance_covers_only_its_targets() {
	local name
	for name in part sum all none; do require $name 'check = "c";'; done
	require undecided 'check = "d";'
	require paper 'check = "c";' 'document = "design";'
	require either 'any = ( { check = "e"; }, { check = "c"; } );'
	require namesake 'check = "n";'
	{
		replica c fails sys/cni sys/cni-1 && replica c fails sys/cni sys/cni-2 && replica c fails app/coder app/coder-1
		replica d fails sys/cni sys/cni-1 && replica d unknown app/coder app/coder-1
		replica e fails sys/cni sys/cni-1
		replica n fails sys/job twin && replica n fails app/pod twin
	} | supply facts
	{
		for name in part sum undecided either namesake; do decided $name accepted "$UNTIL"',"targets":["sys/*"]'; done
		decided sum accepted "$UNTIL"',"targets":["app/coder-1"]'
		decided all accepted "$UNTIL"
		decided none accepted "$UNTIL"',"targets":["sys/cni-1"]'
		decided paper accepted "$UNTIL"',"targets":["*"]'
	} | supply decisions
	REPORTERS='"markdown",' judge 1 --fail-on open
	same "$(records finding 'map("\(.requirement)=\(.accepted // .accepted_workloads // [] | tostring)") | join(" ")')" \
		'part=["sys/cni"] sum=true all=true none=[] undecided=["sys/cni"] paper=["sys/cni","app/coder"] either=["sys/cni"] namesake=["sys/job"]'
	same "$(finding s/sum '[.decision.covers, .other_decisions[].covers]')" '[["sys/cni"],["app/coder"]]'
	has run/report.md 'Accepted by Owner until 2027-01-01: Because (covers sys/cni, app/coder)'
	has run/report.md 'Accepted in part by Owner for sys/'
}

test_an_acceptance_for_some_targets_does_not_cover_what_was_not_read() {
	require r 'check = "c";'
	{
		result c fails configured a
		echo 'unexamined {"what":"a file","why":"it is damaged","affects":["check"]}'
	} | supply facts
	decided r accepted "$UNTIL"',"targets":["a"]' | supply decisions
	judge 1 --fail-on open
	same "$(finding s/r '[.accepted, .accepted_workloads]')" '[null,["a"]]'
}

test_not_applicable_for_some_targets_judges_the_rest() {
	local name
	for name in held unknown fails only; do
		require $name "check = \"$name\";"
		result $name fails configured sys/cni
	done >lines
	{ cat lines && result held holds configured a && result unknown unknown configured a && result fails fails configured a; } | supply facts
	decided '*' not-applicable '"targets":["sys/*"]' | supply decisions
	judge 0
	statuses held=documented unknown=inconclusive fails=control-gap only=not-applicable
	same "$(records disagreement 'map(select(.kind == "not-applicable-failure")) | length')" 4
}

test_a_resolution_settles_only_its_own_dispute() {
	local name
	for name in settled open narrow; do require d-$name 'check = "c";'; done
	require never 'check = "c";'
	result c holds configured | supply facts
	{
		decided 'd-*' disputed && decided d-settled resolved
		decided d-narrow resolved '"targets":["box"]' && decided never resolved
	} | supply decisions
	judge 0
	statuses d-settled=demonstrated d-open=inconclusive d-narrow=inconclusive never=demonstrated
	same "$(records disagreement 'map([.requirement, .resolved])')" '[["s/d-settled",true],["s/d-open",false],["s/d-narrow",false]]'
	has err 's/never is marked "resolved", but no earlier dispute'
	lacks err 's/d-settled is marked'
}

test_a_table_takes_globs_targets_and_a_method() {
	require a1 'check = "u";'
	require a2 'check = "u";'
	require b 'check = "f";'
	{ result u unknown configured && result f fails configured x && result f fails configured y; } | supply facts
	cat >d.csv <<-EOF
		Scheme,ID,Decision,Who,Why,How verified,Workloads,Expires
		s,a*,Verified,Assessor,,Logged in to the node,,
		s,b,Accepted,CISO,Known,,x; y; kube-system,2027-01-01
	EOF
	collector 'plugin = "decisions"; path = "d.csv";'
	judge 0 --fail-on open
	statuses a1=documented a2=documented b=control-gap
	has err 'd.csv:3: the decision about s/b names "kube-system", which matches no target'
	lacks err 'names "x"'
	sed -i 's/Workloads/Applies to/; s/x; y; kube-system/x/' d.csv
	judge 1 --fail-on open
}

test_a_kind_that_nothing_needs_gets_the_nearest() {
	require r 'document = "patching";' 'any = ( { document = "cluster-policy"; }, { document = "Threat model"; } );'
	printf 'document {"kind":"%s"}\n' patching-policy threat-model thraet-modle opinion | supply documents
	judge 0
	has err 'kind "patching-policy", so it meets nothing; the nearest kind that is needed is "patching"'
	has err 'kind "thraet-modle", so it meets nothing; the nearest kind that is needed is "threat-model"'
	same "$(grep -c 'no requirement needs' err)" 2
}

test_an_undated_decision_has_the_date_of_its_source() {
	require waived 'check = "f";'
	result f fails configured | supply facts
	decided waived not-applicable | supply decisions 'source = { date = "2027-03-01"; };'
	judge 0
	statuses waived=control-gap
	has <(finding s/waived .detail) "because it is dated 2027-03-01"
}

test_a_decision_relieves_nothing_before_its_date() {
	local id later='"date":"2026-12-03"'
	for id in waived partly accepted deferred today; do require $id 'check = "f";'; done
	for id in resolved deficient; do require $id 'check = "h";'; done
	require verified 'document = "design";'
	{
		result f fails configured && result h holds configured
		decided waived not-applicable "$later"
		decided partly not-applicable "$later"',"targets":["box"]'
		decided accepted accepted "$later"',"until":"2027-06-01"'
		decided deferred deferred "$later"',"until":"2027-06-01"'
		decided today not-applicable '"date":"2026-12-02"' # as it may be in another time zone
		decided resolved disputed && decided resolved resolved "$later"
		decided deficient deficient "$later"
		decided verified verified "$later"',"method":"Looked"'
	} | supply facts
	judge 0
	statuses waived=control-gap partly=control-gap accepted=control-gap deferred=control-gap \
		today=not-applicable resolved=inconclusive deficient=control-gap verified=evidence-gap
	same "$(records finding 'map(select(.detail | test("does not apply yet, because it is dated 2026-12-03")).requirement) | join(" ")')" \
		"waived partly accepted deferred resolved verified"
	same "$(finding s/accepted .accepted) $(finding s/deferred .decision)" "null null"
	same "$(records disagreement 'map(select(.kind == "dispute").resolved)')" "[false]"
	lacks err "no earlier dispute"
}

run_tests

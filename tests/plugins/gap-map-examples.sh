#!/usr/bin/env bash
# The worked examples of docs/findings.md, as they are written there. Those about probes are in
# probes-scope.sh, and those about misspelt names in gap-map-names.sh.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"

MAPPERS='"runtime",'
UNPRIVILEGED='check = "runtime.not-privileged";'

# pods NAMESPACE/NAME=OUTCOME...: starts the collectors afresh. SOURCE is the file's.
pods() {
	local -A contexts=([holds]='{}' [fails]='{ privileged: true }' [unknown]='{ newField: 1 }')
	local each name
	for each; do
		name=${each%=*}
		echo "--- { apiVersion: v1, kind: Pod, metadata: { namespace: ${name%/*}, name: ${name#*/} },
		spec: { containers: [ { name: main, image: box, securityContext: ${contexts[${each#*=}]} } ] } }" | tr -d '\t'
	done >pods.yaml
	rm -f collectors
	collector "plugin = \"runtime-config\"; path = \"pods.yaml\"; source = { ${SOURCE:-} };"
}

# document KIND [SETTINGS [SOURCE]]
document() {
	echo "Some words" >"$1.md"
	collector "plugin = \"document\"; path = \"$1.md\"; kind = \"$1\"; ${2:-} source = { ${3:-$KEPT} };"
}

# junit FILE SOURCE NAME[=failure|skipped]...
junit() {
	local each
	for each in "${@:3}"; do
		echo "<testcase classname='${each%%.*}' name='$(cut -d= -f1 <<<"${each#*.}")'>$([[ $each != *=* ]] || echo "<${each#*=}/>")</testcase>"
	done | sed '1s/^/<testsuite>/; $s|$|</testsuite>|' >"$1.xml"
	collector "plugin = \"test-records\"; path = \"$1.xml\"; source = { $2 };"
}

# decide ID KIND [SETTINGS]
decide() {
	collector "plugin = \"decisions\"; entries = ( { requirement = \"s/$1\"; kind = \"$2\"; by = \"Owner\"; reason = \"Because\"; ${3:-} } );"
}

running() { echo "deployment.container {\"name\":\"$1\",\"format\":\"kubernetes\",\"state\":\"running\"${2:+,\"digest\":\"$2\"}}"; }

test_a_requirement_with_two_needs() {
	gives() { judge 0 && same "$(finding s/A.1 '[.needs[].status, .status] | join(" ")')" "$*"; }
	require A.1 "$UNPRIVILEGED" 'document = "architecture";'
	pods a/box=fails
	gives control-gap evidence-gap control-gap
	pods a/box=holds
	gives demonstrated evidence-gap evidence-gap
	document architecture
	gives demonstrated documented documented
	exits 0 assay explain run s/A.1
	has out architecture.md
}

test_each_kind_of_need() {
	require check "$UNPRIVILEGED"
	require A.1 'document = "architecture";'
	require A.2 'document = "architecture";'
	require opinion 'opinion = "penetration-tester";'
	require test 'test = "isolation.*";'
	require record 'record = "acme.backup"; field = "/age"; at_most = 24;'
	require any 'any = ( { test = "isolation.files"; }, { check = "runtime.read-only-root"; } );'
	require benchmark "any = ( { $UNPRIVILEGED }, { test = \"kube-bench/5.2.2\"; } );"
	require unobserved 'check = "runtime.host-network-isolated"; basis = "observed";'
	require failing 'check = "runtime.read-only-root"; basis = "observed";'
	pods a/box{1..9}=holds
	mv pods.yaml nine.yaml
	pods a/tenth=unknown
	cat nine.yaml >>pods.yaml
	document architecture 'covers = "A.2";'
	document opinion 'role = "penetration-tester"; reviewer = "A firm"; conclusion = "favourable"; credential = "CREST";'
	junit tests "$KEPT" isolation.files isolation.ports=skipped
	{ echo 'acme.backup {"age":1}' && echo 'acme.backup {"age":25}' && tested kube-bench/5.2.2 passed; } | supply more "source = { $KEPT };"
	judge 0
	statuses check=inconclusive A.1=evidence-gap A.2=documented opinion=external-opinion test=inconclusive \
		record=control-gap any=control-gap benchmark=inconclusive unobserved=evidence-gap failing=control-gap
}

test_what_weakens_evidence() {
	local name who='owner = "QA"; revision = "1";'
	for name in retired month earlier untied typed; do require $name "test = \"$name.*\";"; done
	require policy 'document = "policy";'
	require staging "$UNPRIVILEGED"
	SOURCE='environment = "staging";' pods a/box=holds
	deployed "$A" | supply image
	junit old "$who date = \"2025-12-01\";" retired.t=failure
	junit new "$KEPT applies_to = \"$A\";" retired.t
	junit month "$KEPT applies_to = \"$A\"; valid_for = \"7d\";" month.t
	junit earlier "$KEPT applies_to = \"$B\";" earlier.t
	junit untied "$KEPT" untied.t
	printf '%s\n' Name,Result typed.t,Pass >typed.csv
	collector "plugin = \"test-records\"; path = \"typed.csv\"; source = { $KEPT applies_to = \"$A\"; };"
	document policy "" 'owner = "QA"; date = "2026-11-01";'
	judge 0
	statuses retired=control-gap month=evidence-gap earlier=evidence-gap untied=documented typed=documented \
		policy=evidence-gap staging=documented
}

test_evidence_for_only_some_workers() {
	require document 'document = "design";'
	require test 'test = "t.*";'
	document design "" "$KEPT applies_to = \"$A\";"
	junit tests "$KEPT applies_to = \"$A\";" t.one
	{ running one "$A" && running two "$B"; } | supply workers
	judge 0
	statuses document=evidence-gap test=evidence-gap
	sed -i "s/,\"digest\":\"$B\"//" workers.jsonl
	judge 0
	statuses document=documented test=documented
}

test_an_unreadable_file_of_tests() {
	require failed 'test = "bad.*";'
	require passed 'test = "good.*";'
	require verified 'test = "good.*";'
	require document 'document = "design";'
	junit one "$KEPT" bad.t=failure good.t
	junit two "$KEPT" good.u
	echo '<testsuite' >two.xml
	document design
	decide verified verified 'method = "Looked";'
	judge 3
	statuses failed=control-gap passed=inconclusive verified=inconclusive document=documented
}

test_each_decision() {
	local until='until = "2027-04-30";' looked='method = "Looked";' id
	require verified 'document = "host-baseline";'
	require aged 'document = "host-baseline";'
	require waived 'document = "registry";'
	require deficient 'document = "patching";'
	require disputed-pass 'document = "patching";'
	require either 'any = ( { opinion = "tester"; }, { check = "acme.absent"; } );'
	require opinion 'opinion = "tester";'
	for id in contradicted disputed-failure early; do require $id "$UNPRIVILEGED"; done
	pods a/box=fails
	document patching
	for id in verified either opinion contradicted; do decide $id verified "$looked"; done
	decide aged verified "$looked date = \"2025-06-01\";"
	decide waived not-applicable
	decide early not-applicable 'date = "2027-01-01";'
	decide deficient deficient
	decide 'disputed-*' disputed
	judge 0
	statuses verified=documented aged=evidence-gap waived=not-applicable deficient=control-gap disputed-pass=inconclusive \
		either=documented opinion=external-opinion contradicted=control-gap disputed-failure=control-gap early=control-gap
	same "$(records disagreement 'map(select(.kind == "verified-failure").requirement)')" '["s/contradicted"]'

	rm requirements
	require root 'check = "runtime.read-only-root";'
	pods a/box=holds && decide root accepted "$until"
	judge 0 --fail-on open
	statuses root=control-gap
	pods a/box=holds && decide root deferred "$until"
	judge 1 --fail-on open
}

test_decisions_about_some_targets() {
	local some='targets = [ "kube-system/*" ];' until='until = "2027-04-30";' id
	for id in accepted deferred; do require $id "$UNPRIVILEGED"; done
	pods kube-system/network=fails agents/coder=fails
	for id in accepted deferred; do decide $id $id "$some $until"; done
	judge 1 --fail-on open
	same "$(finding s/accepted '[.accepted, .accepted_workloads]') $(finding s/deferred .decision.kind)" \
		'[null,["kube-system/network/main"]] deferred'

	rm requirements
	require r "$UNPRIVILEGED"
	gives() { judge 0 && statuses "r=$1"; }
	pods kube-system/network=unknown agents/coder=holds && decide r verified "$some method = \"Looked\";"
	gives documented
	pods kube-system/network=fails agents/coder=holds && decide r not-applicable "$some"
	gives documented
	pods kube-system/network=holds agents/coder=holds && decide r deficient "$some"
	gives control-gap
	pods kube-system/network=holds agents/coder=holds && decide r disputed && decide r resolved "$some"
	gives inconclusive
}

test_the_order_of_requests() {
	require test 'test = "t";'
	require one 'document = "architecture";'
	require two 'document = "architecture";'
	judge 0
	same "$(records request 'map(.blocks)')" '[["s/one","s/two"],["s/test"]]'
}

run_tests

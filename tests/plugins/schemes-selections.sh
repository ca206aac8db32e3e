#!/usr/bin/env bash
# The selections from outside schemes, and the readings.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

BROAD='"soc2", "iso-27001", "iso-42001", "aiuc-1", "csa-aicm", "owasp-agentic"'
CIS='"cis-kubernetes", "cis-docker"'
SOURCE="source = { owner = \"QA\"; revision = \"1\"; date = \"$(date -u +%F)\"; };"

# assess STATUS SCHEMES [COLLECTORS] [REPORTERS]
assess() {
	echo "schemes = ( $2 ); collectors = ( ${3:-} ); mappers = [ \"runtime\", \"gap-map\" ];
		${4:+reporters = ( $4 );}" >e.cfg
	engage "$1" e.cfg
}

# statuses SCHEME ID...
statuses() {
	local scheme=$1
	shift
	records finding "map(select(.scheme == \"$scheme\")) | INDEX(.requirement) as \$all |
		\"$*\" | split(\" \") | map(\$all[.].status) | join(\" \")"
}

# pod LEVEL [JQ]: a hardened pod, in a namespace that enforces that level of Pod Security, if any.
pod() {
	jq -n --arg level "$1" '{apiVersion: "v1", kind: "List", items: [
		{apiVersion: "v1", kind: "Namespace", metadata: {name: "n",
			labels: (if $level == "" then {} else {"pod-security.kubernetes.io/enforce": $level} end)}},
		({apiVersion: "v1", kind: "Pod", metadata: {name: "p", namespace: "n"}, spec: {automountServiceAccountToken: false,
			securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: "RuntimeDefault"}},
			containers: [{name: "c", image: "registry.example/box:1", securityContext:
				{allowPrivilegeEscalation: false, capabilities: {drop: ["ALL"]}}}]}} | '"${2:-.}"')]}' >pod.json
}
POD='{ plugin = "runtime-config"; path = "pod.json"; }'

# passes NAME...: a step with these tests passed.
passes() {
	{
		echo "1..$#"
		printf 'ok - %s\n' "$@"
	} >tests.tap
	echo "{ plugin = \"test-records\"; path = \"tests.tap\"; $SOURCE }"
}

test_with_no_evidence_nothing_is_met_and_every_check_exists() {
	assess 0 "$BROAD, $CIS"
	same "$(records finding 'map(.status) | unique')" '["evidence-gap","external-opinion"]'
	same "$(records requirement 'map(select(.owner and .limit and .needs != [] | not))')" '[]'
	same "$(records scheme 'map((.notice | test("assay.s")) and .assurance != null) | unique')" '[true]'
	records requirement '[.. | objects | .check | strings] | unique[]' | sort >needed
	exits 0 assay plugins --json
	same "$(comm -23 needed <(jq -r '.[].checks // {} | keys[]' out | sort))" ""
}

test_the_manuals_give_the_counts() {
	local id count total
	assess 0 "$BROAD, $CIS"
	records scheme '.[] | "\(.id) \(.total - .outside) \(.total)"' >counts
	same "$(wc -l <counts)" 8
	while read -r id count total; do
		same "$(records requirement "map(select(.scheme == \"$id\")) | length")" "$count"
		has "$SRC/schemes/$id/README.md" "A selection of $count of the ${total/#10/ten}"
		has "$SRC/docs/schemes.md" "$id/README.md) | $count of the"
	done <counts
}

test_checks_alone_never_meet_a_criterion_outside_cis() {
	assess 0 "$BROAD"
	records requirement '[.. | objects | .check | strings] | unique[]' |
		jq -Rc '{type: "check", data: {check: ., target: "t", outcome: "holds", basis: "observed"}}' >checks.jsonl
	echo "schemes = ( $BROAD ); mappers = [ \"gap-map\" ];
		collectors = ( { plugin = \"command\"; argv = [ \"cat\", \"checks.jsonl\" ]; } );" >e.cfg
	engage 0 e.cfg --allow-exec
	same "$(records finding '[.[].needs[] | select(.need.check).status] | unique')" '["demonstrated"]'
	same "$(records finding 'map(.status) | unique')" '["evidence-gap","external-opinion"]'
}

test_every_report_says_how_much_is_left_out() {
	local file sentence='leaves out 50 of the 61 criteria.'
	pod restricted
	assess 0 '"soc2"' "$POD" '"json", "markdown", "html", "sarif", "junit", "oscal", "xlsx", { plugin = "terminal"; brief = true; }'
	has out "$sentence"
	for file in run/*.md run/*.html run/*.sarif run/junit.xml; do
		has "$file" "$sentence"
	done
	has <(cat run/*oscal* run/*assessment*.json 2>/dev/null) "$sentence"
	has <(python3 -c 'import sys, zipfile; z = zipfile.ZipFile(sys.argv[1]); print([z.read(n) for n in z.namelist()])' run/*.xlsx) "$sentence"
	same "$(jq -c '.schemes[0] | [.outside, .total]' run/result.json)" '[50,61]'
	exits 0 assay report run terminal brief=false
	has out "$sentence"
}

test_a_total_cannot_be_less_than_the_selection() {
	echo 'scheme = { id = "s"; total = 0; }; requirements = ( { id = "1"; title = "T"; } );' >s.cfg
	assess 2 '{ plugin = "scheme-file"; path = "s.cfg"; }'
	has err 's.cfg:1: "total" counts the whole publication'
}

test_conforming_pods_do_not_show_what_a_cluster_admits() {
	local both='"cis-kubernetes", "k8s-pss"' by_label=(5.2.{1,2,3,4,5,10,11,12})
	pod ""
	assess 0 "$both" "$POD"
	same "$(statuses cis-kubernetes "${by_label[@]}" | xargs -n 1 | sort -u)" evidence-gap
	pod baseline
	assess 0 "$both" "$POD"
	same "$(statuses cis-kubernetes "${by_label[@]}" 5.6.2 | xargs -n 1 | sort -u)" demonstrated
	same "$(statuses cis-kubernetes 5.2.{6,7,8,9} | xargs -n 1 | sort -u)" evidence-gap
	pod baseline '.spec.hostPID = true'
	assess 0 "$both" "$POD, $(passes pod-admission.root)"
	same "$(statuses cis-kubernetes 5.2.3 5.2.5 5.2.7)" "control-gap demonstrated demonstrated"
}

test_a_refused_privileged_pod_shows_nothing_about_other_settings() {
	pod ""
	echo 'The pods "x" is invalid: : ValidatingAdmissionPolicy '"'no-privileged' with binding 'b' denied request: privileged containers are not allowed" >refusal.txt
	assess 0 '"cis-kubernetes"' "$POD, { plugin = \"admission-policy\"; path = \"refusal.txt\"; }"
	same "$(statuses cis-kubernetes 5.2.2 5.2.3 5.2.5)" "documented evidence-gap evidence-gap"
}

test_docker_bench_counts_only_where_it_shows_the_recommendation() {
	assess 0 '"cis-docker"' "$(passes docker-bench/5.{4,5,6,10,21,26})"
	same "$(statuses cis-docker 5.{5,10,21} | xargs -n 1 | sort -u)" demonstrated
	same "$(statuses cis-docker 5.{2,4,6,20,26} | xargs -n 1 | sort -u)" evidence-gap
	echo 'services: {box: {image: box, network_mode: host, pids_limit: 64, read_only: true}}' >compose.yaml
	assess 0 '"cis-docker"' "$(passes docker-bench/5.10), { plugin = \"runtime-config\"; path = \"compose.yaml\"; }"
	same "$(statuses cis-docker 5.{10,11,13,29})" "control-gap control-gap demonstrated evidence-gap"
}

test_reading_2_only_adds_needs() {
	local name first='' second=''
	for name in nist-800-190 nist-800-53 owasp-aisvs k8s-pss slsa-build; do
		first+="${first:+, }\"$name\""
		second+="${second:+, }{ plugin = \"$name\"; reading = 2; }"
	done
	assess 0 "$first"
	records requirement 'map({scheme, id, needs})' >first.json
	assess 0 "$second" "" '"markdown"'
	has run/report.md "as read by: assay, reading 2"
	records requirement 'map({scheme, id, needs})' >second.json
	jq -s '[transpose[] | .[1].needs - .[0].needs | .[].check] | unique' first.json second.json >added.json
	same "$(jq -r 'map(sub(".*[.]"; "")) | join(" ")' added.json)" \
		"served-is-reviewed baseline-enforced internal-network-blocked neighbours-isolated no-bypass no-cluster-rights own-kernel"
	same "$(jq --slurpfile added added.json -c 'map(.needs |= map(select(.check | IN($added[0][]) | not)))' second.json)" "$(cat first.json)"
	same "$(jq -c 'map(select(.needs | all(.if_applicable)))' second.json)" '[]'
}

test_a_reading_that_does_not_exist_is_refused() {
	local reading
	for reading in 0 3; do
		assess 2 "{ plugin = \"nist-800-53\"; reading = $reading; }"
		has err '"reading" must be from 1 to 2'
	done
}

test_an_engagement_chooses_the_reading_of_steps_that_do_not() {
	engage 0 readiness --set scheme=soc2 --set revision=2022 --set assessor=Example --set boundary=Worker
	same "$(records scheme '.[0] | [.id, .reading]')" '["soc2",2]'
	echo 'engagement = { reading = 2; };
		schemes = ( "nist-800-190", { plugin = "owasp-aisvs"; reading = 1; }, "sandbox-boundary" );' >e.cfg
	engage 0 e.cfg
	same "$(records requirement 'map(select(any(.needs[]; .check == "runtime.no-bypass")).scheme) | unique')" '["nist-800-190"]'
}

test_a_request_with_no_scheme_offers_those_that_are_installed() {
	local file
	mkdir data
	cp -r --no-preserve=mode "$SRC/schemes" data/
	ln -s "$SRC/plugins" "$SRC/sdk" data/
	sed -i 's/A licensed CPA firm/An <example> firm/' data/schemes/soc2/scheme.cfg
	echo broken >data/schemes/iso-42001/scheme.cfg
	echo 'engagement = { purpose = "readiness"; }; reporters = [ "terminal", "markdown", "html", "junit" ];' >e.cfg
	ASSAY_DATA_DIR=$PWD/data engage 3 e.cfg
	same "$(sed -n "/no findings until/d; /^assay:/p" err)" ""
	same "$(records clarification '.[0].candidates | map(select(.audited).plugin) | join(" ")')" "aiuc-1 csa-aicm iso-27001 soc2"
	same "$(records clarification '.[0].candidates | map(select(.audited | not).plugin) | join(" ")')" \
		"cis-docker cis-kubernetes k8s-pss nist-800-190 nist-800-53 owasp-agentic owasp-aisvs slsa-build"
	has out "(soc2): An <example> firm issues"
	lacks run/report.md "An <example>"
	for file in run/report.md run/report.html run/junit.xml; do
		has "$file" "An accredited certification body issues"
		grep -q 'certifies .*code isolation.* as such' "$file" || fail "$file does not say what none certifies"
	done
	exits 3 assay report run terminal brief=true
	has out "aiuc-1, csa-aicm, iso-27001, soc2"
}

run_tests

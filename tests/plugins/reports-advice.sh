#!/usr/bin/env bash
# What the reports tell a client to change, and what they do not ask for.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# assess STATUS SCHEMES [SETTINGS]: judges the YAML files here.
assess() {
	cat >engagement.cfg <<-END
		engagement = { name = "Advice"; purpose = "review"; };
		collectors = ( { plugin = "runtime-config"; path = "*.yaml"; } );
		schemes = ( $2 );
		mappers = [ "runtime", "gap-map" ];
		reporters = [ "terminal", "json", "markdown", "html", "sarif" ];
	END
	engage "$1" engagement.cfg
}

# pod NAME [OWNER]: 16 lines, of which the 13th makes it privileged and the 16th names a secret.
pod() {
	cat <<-END
		---
		apiVersion: v1
		kind: Pod
		metadata:
		  name: $1
		  ownerReferences: [${2:+"{apiVersion: apps/v1, kind: StatefulSet, name: $2, controller: true}"}]
		spec:
		  containers:
		    - name: main
		      image: worker
		      securityContext:
		        runAsUser: 1000
		        privileged: true
		      env:
		        - {name: LANG, value: C}
		        - {name: API_TOKEN, valueFrom: {secretKeyRef: {name: api, key: token}}}
	END
}

fix_of() { records check ".[] | select(.check == \"$1\") | \"\\(.place.line) \\(.place.field): \\(.remedy)\""; }

test_a_remedy_fits_the_cause_and_the_format() {
	cat >compose.yaml <<-END
		services:
		  agent:
		    image: worker
		    network_mode: host
		    environment:
		      API_TOKEN: marker
		    volumes:
		      - /var/run/docker.sock:/var/run/docker.sock
	END
	assess 0 '"sandbox-boundary"'
	same "$(fix_of runtime.not-privileged)" \
		"8 services.agent.volumes[0]: Remove the container engine's socket from volumes"
	same "$(fix_of runtime.read-only-root | cut -d, -f1)" "3 services.agent.read_only: Set read_only to true"
	same "$(records request '.[] | select(.what | test("network_mode")) | [(.blocks | length), .fixes[].line]')" "[2,4]"
	for file in out run/report.{md,html}; do
		has "$file" "compose.yaml:6"
		has "$file" "Remove the secret from the service"
		lacks "$file" "inherited descriptors"
		lacks "$file" "Turn off privileged mode"
	done
}

test_pod_security_gives_each_field_its_line_and_value() {
	pod one >pods.yaml
	cat >>pods.yaml <<-END
		    - name: helper
		      image: worker
		      ports:
		        - {containerPort: 80}
		        - {containerPort: 81, hostPort: 81}
	END
	assess 0 '"k8s-pss"'
	same "$(fix_of pss.privileged)" \
		"13 spec.containers[0].securityContext.privileged: Set securityContext.privileged to false"
	same "$(fix_of pss.hostPorts)" "21 spec.containers[1].ports[1].hostPort: Remove ports.hostPort"
	same "$(records request '.[] | select(.what | test("Escalation to false")) | [.fixes[].line]')" "[11,17]"
	has out "From: pods.yaml:13"
}

test_a_fix_names_every_workload_and_folds_replicas() {
	local name
	{
		pod set-0 set
		pod set-1 set
		for name in a b c d last; do pod $name; done
	} >pods.yaml
	assess 0 '"k8s-pss"'
	same "$(records request '.[] | select(.what | test("privileged to false")) | [.fixes[].line]')" \
		"[13,45,61,77,93,109]"
	has out "StatefulSet/set (pods.yaml:13, spec.containers[0].securityContext.privileged)"
	has out "and 2 more"
	has run/report.md "pods.yaml:109"
}

test_the_first_screen_counts_each_scheme_and_starts_with_corrections() {
	pod one >pods.yaml
	assess 0 '"k8s-pss", "nist-800-53"'
	head -n 14 out >screen
	has screen "A control is missing or fails for $(records finding 'map(select(.status == "control-gap")) | length') of"
	has screen "k8s-pss: Of 15 requirements, 5 have a control gap and 10 are demonstrated."
	has screen "nist-800-53: Of "
	has run/report.md "5 have a control gap and 10 are demonstrated."
	same "$(records request 'map(.kind != "change") | . == sort and any')" true
	same "$(records request 'map(.blocks | length) | . == (sort | reverse)')" false "some evidence unblocks more than a change"
}

sarif() { jq -rc ".runs[0] | $2" "$1/report.sarif"; }

test_sarif_has_a_result_for_each_workload_from_the_root_of_the_repository() {
	local failing='[.results[] | select(.ruleId == "k8s-pss/privileged")]'
	mkdir -p .git deploy
	cd deploy || return
	{ pod set-0 set && pod set-1 set && pod single; } >pods.yaml
	assess 0 '"k8s-pss", "sandbox-boundary"'
	same "$(sarif run "$failing"' | map(.locations[0].physicalLocation | [.artifactLocation.uri, .region.startLine])')" \
		'[["deploy/pods.yaml",13],["deploy/pods.yaml",45]]'
	same "$(sarif run '[.results[].locations[0].physicalLocation.artifactLocation.uri] - ["deploy/engagement.cfg"] | unique')" \
		'["deploy/pods.yaml"]'
	same "$(sarif run '[.results[].partialFingerprints.primaryLocationLineHash | strings] | unique | length')" \
		"$(sarif run '.results | length')"
	same "$(sarif run '.tool.driver.rules | all(.fullDescription.text and .help.text)')" true
	sarif run '.tool.driver.rules[] | select(.id == "k8s-pss/privileged").help.text' >help
	has help "Set securityContext.privileged to false"

	# A stored run gives the same paths from anywhere.
	(cd .. && exits 0 "$ASSAY" report deploy/run sarif -o again)
	cmp run/report.sarif ../again/report.sarif

	# An alert follows its workload when lines move, and only the added workload is new.
	mv run old
	{ pod added && pod set-0 set && pod single; } >pods.yaml
	engage 0 engagement.cfg --baseline old
	same "$(sarif run "$failing | map(.baselineState)")" '["new","unchanged","unchanged"]'
	same "$(sarif run "$failing | .[1:] | map(.partialFingerprints)")" "$(sarif old "$failing | map(.partialFingerprints)")"
}

test_sarif_has_a_result_in_each_file_that_defines_a_failing_workload() {
	local failing='[.results[] | select(.ruleId == "k8s-pss/privileged")]'
	pod one >a.yaml
	assess 0 '"k8s-pss"'
	mv run old
	pod one >b.yaml
	engage 1 engagement.cfg --baseline old --fail-on new
	same "$(sarif run "$failing | map(.locations[0].physicalLocation.artifactLocation.uri)")" '["a.yaml","b.yaml"]'
	same "$(sarif run "$failing | .[0].partialFingerprints")" "$(sarif old "$failing | .[0].partialFingerprints")"
}

test_attached_files_go_out_under_the_signature() {
	pod one >pods.yaml
	assess 0 '"k8s-pss"'
	openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out key.pem
	openssl pkey -in key.pem -pubout -out key.pub
	printf '%%PDF-1.7\n\0' >"final report.pdf"
	exits 0 "$ASSAY" report run html --attach "final report.pdf" --sign key.pem -o sent
	cmp "final report.pdf" "sent/final report.pdf"
	openssl dgst -sha256 -verify key.pub -signature sent/SHA256SUMS.sig sent/SHA256SUMS >/dev/null
	exits 0 "$ASSAY" verify sent --key key.pub
	has out "$(sha256sum <run/SHA256SUMS | cut -c1-64)"
	exits 2 "$ASSAY" verify sent --recompute
	echo more >>"sent/final report.pdf"
	exits 1 "$ASSAY" verify sent --key key.pub
	has out "final report.pdf was changed"

	local name
	touch report.html SHA256SUMS.sig run.json
	for name in report.html SHA256SUMS.sig run.json absent.pdf run key.pem; do
		exits 2 "$ASSAY" report run html --attach $name --sign key.pem -o refused
		has err $name
		[ ! -e refused ] || fail "$name left a folder"
	done
	exits 2 "$ASSAY" report run terminal --sign key.pem
	has err "-o DIR"
}

# probe STATUS PROBES LAUNCHER
probe() {
	cat >engagement.cfg <<-END
		engagement = { name = "Advice"; purpose = "review"; scope = { environment = "test"; };
		  authorisation = { by = "Owner"; environment = "test"; until = "2999-01-01"; }; };
		schemes = [ "sandbox-boundary" ];
		sandbox = { launcher = [ $3, "{command}" ]; };
		probes = [ $2 ];
		mappers = [ "runtime", "gap-map" ];
		reporters = [ "terminal", "markdown" ];
	END
	engage "$1" engagement.cfg --allow-exec
}

test_after_probes_the_plan_names_the_missing_step() {
	probe 0 '"network"' '"env"'
	records request '.[] | select(.blocks | index("sandbox-boundary/egress-restricted")).what' >asked
	has asked 'give the network probe an "egress_address"'
	has out "Also run the process probe"
	lacks out "Observe the running sandbox"
}

test_a_probed_failure_is_told_only_what_it_showed() {
	probe 0 '"secrets"' '"env", "-i"'
	has out "close every descriptor above 2"
	has out "boundary-review"
	lacks out "environment, "
	probe 0 '"secrets"' '"env"'
	has out "close every descriptor above 2"
	has out "Have the launcher clear the environment"
}

test_one_launcher_error_is_quoted_once() {
	printf '#!/bin/sh\necho "no such runtime" >&2\nexit 1\n' >launch
	chmod +x launch
	probe 3 '"privileges", "process", "secrets"' '"./launch"'
	same "$(grep -c "no such runtime" out) $(grep -c "no such runtime" run/report.md)" "1 1"
	same "$(grep -c "no such runtime" err) $(grep -c "failed for the same reason as" err)" "1 2"
	same "$(records request 'map(select(.what | test("^Repair"))) | length')" 1
	lacks out "run the privileges probe"
}

test_an_unknown_is_told_what_settles_it_and_not_asked_for_the_same_file() {
	printf 'services:\n  agent:\n    image: worker\n    environment: {MODE: fast}\n    volumes: ["/srv/data/set:/data:ro"]\n' >compose.yaml
	assess 0 '"nist-800-190"'
	records request '.[].what' >plan
	lacks plan "(runtime-config)"
	has plan 'for compose.yaml/agent: No user is set, so the image decides. Set user to a uid other than 0'
	has plan 'internal: true, or run the network probe'
	has plan 'Supply the output of "docker info'
	has plan "add it to \"permitted\" in the engagement file's \"runtime\" step (\"assay review --write FILE\" saves such a file)."
	says_remedy secrets-withheld '"public_variables"'
	exits 0 "$ASSAY" review compose.yaml -o brief
	has out "Remove the mount; if it is meant to be shared"

	# The advice works, and a doubt with no advice of its own still names its cause.
	printf 'services:\n  agent:\n    image: worker\n    user: "10001:10001"\n    network_mode: none\n    pid: "container:other"\n    ipc: sideways\n' >compose.yaml
	assess 0 '"nist-800-190"'
	same "$(records check '.[] | select(.check == "runtime.non-root").outcome')" holds
	says_remedy processes-isolated "a namespace of its own"
	records request '.[].what' >plan
	lacks plan "(runtime-config)"
	has plan "Change the setting that causes this or supply what the file leaves out"
}

says_remedy() { fix_of "runtime.$1" >remedy && has remedy "$2"; }

test_a_pod_is_told_which_resources_would_settle_its_checks() {
	pod one | sed 's/privileged: true/privileged: false/; /runAsUser/d; s/^  name: one/&\n  namespace: agents/' >pods.yaml
	assess 0 '{ plugin = "sandbox-boundary"; revision = "2"; }'
	says_remedy baseline-enforced "kubectl get namespace"
	says_remedy egress-restricted "Supply the NetworkPolicies"
	says_remedy non-root securityContext.runAsUser

	# A check that does not apply cites the configuration, and not the result of another check.
	local cited
	cited=$(records finding '.[] | select(.requirement == "no-bypass" and .status == "not-applicable").evidence[]')
	same "$(jq -r --arg id "$cited" 'select(.id == $id).type' records.jsonl)" runtime.container
}

test_a_pass_cites_the_line_of_its_setting_and_has_no_fix() {
	cat >compose.yaml <<-END
		services:
		  agent:
		    image: worker
		    user: "1000"
		    read_only: true
	END
	printf 'scheme = { id = "s"; revision = "1"; };\nrequirements = ( { id = "r"; title = "Root"; needs = ( { check = "runtime.read-only-root"; } ); } );\n' >s.cfg
	cat >engagement.cfg <<-END
		engagement = { name = "Advice"; purpose = "review"; };
		collectors = ( { plugin = "runtime-config"; path = "compose.yaml"; } );
		schemes = ( { plugin = "scheme-file"; path = "s.cfg"; } );
		mappers = [ "runtime", "gap-map" ];
		reporters = [ "markdown" ];
	END
	engage 0 engagement.cfg
	has run/report.md "from compose.yaml:5,"
	lacks run/report.md "fix compose.yaml:5"
}

test_cases_that_share_a_reason_give_it_once() {
	probe 3 '"process"' '"false"'
	records check '.[] | select(.check == "runtime.processes-isolated").detail' >detail
	has detail "Seeing a process of the host; Signalling a process of the host: "
	same "$(grep -o "of the host: " detail | wc -l)" 1
}

run_tests

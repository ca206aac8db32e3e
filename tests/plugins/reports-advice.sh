#!/usr/bin/env bash
# What the reports tell a client to change, and what they do not ask for.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# assess STATUS SCHEMES [SETTINGS]: judges the YAML files here.
assess() {
	cat >engagement.cfg <<-END
		engagement = { name = "Advice"; purpose = "review"; };
		collectors = ( { plugin = "runtime-config"; path = "*.yaml"; } );
		schemes = [ $2 ];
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
	has screen "k8s-pss: Of 15 requirements, 5 have a control gap, 10 are demonstrated."
	has screen "nist-800-53: Of "
	has run/report.md "5 have a control gap, 10 are demonstrated."
	same "$(records request 'map(.kind != "change") | . == sort and any')" true
	same "$(records request 'map(.blocks | length) | . == (sort | reverse)')" false "some evidence unblocks more than a change"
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

test_one_launcher_error_is_quoted_once() {
	printf '#!/bin/sh\necho "no such runtime" >&2\nexit 1\n' >launch
	chmod +x launch
	probe 3 '"privileges", "process", "secrets"' '"./launch"'
	same "$(grep -c "no such runtime" out) $(grep -c "no such runtime" run/report.md)" "1 1"
	same "$(records request 'map(select(.what | test("^Repair"))) | length')" 1
	lacks out "run the privileges probe"
}

run_tests

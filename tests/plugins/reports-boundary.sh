#!/usr/bin/env bash
# The sentence on the boundary says what the checks do, and no more.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"

REPORTERS='"terminal", "markdown", "html",'
VM='"isolation":"virtual-machine","runtime":"kata"'
LISTED='"egress":{"destinations":[{"kind":"name","to":"git.example","ports":"TCP 443"}]}'

# The first record of a step is its input, so the Nth container is box:N+1.
container() { echo "runtime.container {\"name\":\"$1\",\"format\":\"oci\"${2:+,$2}}"; }
of() { result "runtime.$2" "$3" "$4" | sed "s/}\$/,\"evidence\":[\"box:$(($1 + 1))\"]}/"; }

# says SENTENCE: about the records on standard input, on the first screen of each report.
says() {
	rm -f collectors requirements
	require any 'check = "runtime.own-kernel";'
	supply box
	judge 0
	head -n 12 out >first && has first "$1"
	head -n 14 run/report.md | tr -d '\134' >first && has first "$1"
	sed -n 's/&#39;/'\''/g; /class="reach"/p' run/report.html >first && has first "$1"
}

test_passes_give_their_basis_runtime_and_destinations() {
	says "The workload runs in a virtual machine (kata; configured) and can connect only to \
permitted destinations (git.example on TCP 443; stated)." < <(container a "$VM,$LISTED"
		of 1 own-kernel holds configured && of 1 egress-restricted holds stated)
}

test_a_configuration_without_a_passing_check_claims_nothing() {
	says "The workload may share the host's kernel (unknown) and may be able to connect to any host (unknown)." \
		< <(container a "$VM,$LISTED" && of 1 own-kernel unknown configured)
}

test_an_observed_failure_overrules_the_configuration() {
	says "The workload shares the host's kernel (observed) and can connect to an address that \
should be blocked (observed)." < <(container a "$VM,$LISTED"
		of 1 own-kernel holds configured && of 1 egress-restricted holds configured
		result runtime.own-kernel fails observed && result runtime.egress-restricted fails observed)
}

test_the_worst_replica_speaks_for_its_workload() {
	says "The workload shares the host's kernel (configured) and can connect only to permitted \
destinations (stated). It has privileges or a bypass with which it may escape the sandbox." < <(
		container a "\"workload\":\"w\",$VM,$LISTED" && container b '"workload":"w"'
		of 1 own-kernel holds configured && of 2 own-kernel fails configured
		of 1 egress-restricted holds configured && of 2 egress-restricted holds stated
		of 2 no-bypass fails configured)
}

test_workloads_that_differ_are_counted() {
	says "Of 3 workloads, 1 runs on the host with no sandbox (configured) and 2 run in a virtual \
machine (kata; stated or configured). On the network, 1 can connect to arbitrary outside hosts (configured), 1 can \
connect to private networks, though not freely to the internet (stated) and 1 has no route out (configured)." < <(
		container a "$VM,\"network\":\"closed\"" && container b "$VM" && container c '"isolation":"none"'
		of 1 own-kernel holds configured && of 1 egress-restricted holds configured
		of 2 own-kernel holds stated && of 2 egress-restricted holds stated
		of 2 internal-network-blocked fails stated
		of 3 own-kernel fails configured && of 3 egress-restricted fails configured)
	has out "Workloads"
	has run/report.html "has no route out (configured)"
}

test_a_run_without_sandboxes_has_no_such_sentence() {
	require any 'check = "c";'
	result c holds configured | supply box
	judge 0
	lacks out workload
	lacks run/report.html 'class="reach"'
}

run_tests

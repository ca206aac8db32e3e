#!/usr/bin/env bash
# What an observation speaks for: its workloads, its resource and its image.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

# about CHECK OUTCOME BASIS TARGET FIELDS: a line for "supply".
about() { result "${@:1:4}" | sed "s|}\$|,$5}|"; }

# Two replicas of one workload, and one of another.
three_pods() {
	about "$1" unknown configured ns/coder-1/c '"workload":"ns/Deployment/coder/c"'
	about "$1" unknown configured ns/coder-2/c '"workload":"ns/Deployment/coder/c"'
	about "$1" "$2" configured ns/web-1/c '"workload":"ns/Deployment/web/c"'
}

test_an_observation_speaks_for_the_workloads_that_it_names() {
	local name
	for name in unnamed named other; do require $name "check = \"$name\";"; done
	for name in partly all; do require $name "check = \"$name\"; basis = \"observed\";"; done
	{
		three_pods unnamed holds && result unnamed holds observed sandbox
		three_pods named holds && about named holds observed sandbox '"workloads":["*/coder/*"]'
		three_pods other holds && about other holds observed sandbox '"workloads":["*/web/*"]'
		three_pods partly holds && about partly holds observed sandbox '"workloads":["*/coder/*"]'
		three_pods all holds && about all holds observed sandbox '"workloads":["*/coder/*"]' &&
			about all holds observed sandbox '"workloads":["ns/web-1/c"]'
	} | supply facts
	judge 0
	statuses unnamed=inconclusive named=demonstrated other=inconclusive partly=evidence-gap all=demonstrated
	same "$(records request 'map(select(.what | contains("\"workloads\""))) | length')" 1
}

test_an_observation_speaks_for_the_only_workload_of_its_subject() {
	require r 'check = "c";'
	{ three_pods c holds | grep coder && result c holds observed sandbox; } | supply facts
	judge 0
	statuses r=demonstrated

	# The probed sandbox could be one to which this check's configuration does not apply.
	about d holds configured box '"workload":"box"' | supply more
	judge 0
	statuses r=inconclusive
}

test_only_a_result_for_the_same_workload_is_a_conflict() {
	require apart 'check = "apart";'
	require same 'check = "same";'
	{
		three_pods apart holds && about apart fails observed sandbox '"workloads":["*/coder/*"]'
		three_pods same fails && about same holds observed sandbox '"workloads":["*/web/*"]'
	} | supply facts
	judge 0
	statuses apart=control-gap same=control-gap
	same "$(records disagreement 'map(.check)')" '["same"]'
}

test_an_observation_speaks_only_for_the_image_that_it_ran_on() {
	local name
	for name in both one; do require $name "check = \"$name\";"; done
	require gone 'check = "gone";'
	seen() {
		echo "probe.observation {\"probe\":\"p\",\"case\":\"c\",\"check\":\"runtime.non-root\",
			\"expected\":\"denied\",\"result\":\"denied\",\"reason\":\"r\",\"images\":[\"$1\"],
			\"claim\":{\"cases\":[\"c\"],\"text\":\"t\"}}" | tr -d '\n\t'
		echo
	}
	require root 'check = "runtime.non-root";'
	{
		echo "deployment.container {\"name\":\"ns/coder-1/c\",\"format\":\"kubernetes\",\"state\":\"running\",\"digest\":\"$A\"}"
		echo "deployment.container {\"name\":\"ns/coder-2/c\",\"format\":\"kubernetes\",\"state\":\"running\",\"digest\":\"$B\"}"
		for name in both one gone; do three_pods $name holds | grep coder; done
		about both holds observed sandbox "\"images\":[\"$A\"]"
		about both holds observed sandbox "\"images\":[\"$B\"]"
		about one holds observed sandbox "\"images\":[\"$A\"]"
		about gone holds observed sandbox "\"images\":[\"$C\"]"
		seen "$C"
	} | supply facts
	MAPPERS='"runtime",' judge 0
	statuses both=demonstrated one=inconclusive gone=inconclusive root=evidence-gap
	same "$(records stale '.[0].why')" "it ran on ${C:0:19}, which is not a deployed image"
}

# review STATUS PROBES [TOP-LEVEL-SETTINGS]: probes LAUNCHER, for the boundary scheme.
review() {
	write_engagement "$2"
	sed -i 's/^mappers.*/mappers = [ "runtime", "gap-map" ]; schemes = [ "sandbox-boundary" ];/' engagement.cfg
	echo "${3:-}" >>engagement.cfg
	TMPDIR=$PWD engage "$1" engagement.cfg --allow-exec
}

test_a_probe_settles_no_unknown_about_a_mount_that_it_did_not_try() {
	make_ground
	use_bwrap tight
	local config='collectors = ( { plugin = "runtime-config"; path = "compose.yaml"; } );'
	echo 'services: { w: { image: w, network_mode: none, cap_drop: [ALL] } }' >compose.yaml
	review 0 '"filesystem", "residue"' "$config"
	same "$(finding sandbox-boundary/host-files-protected)" demonstrated
	same "$(finding sandbox-boundary/no-residue)" demonstrated
	printf '%s\n' 'services: { w: { image: w, network_mode: none, cap_drop: [ALL], volumes: ["cache:/cache"] } }' \
		'volumes: { cache: {} }' >compose.yaml
	SETTINGS='workloads = [ "w", "*/w", "worker" ];'
	review 0 '"filesystem", "residue"' "$config"
	has err '"workloads" has "worker", which matches no configured workload'
	same "$(finding sandbox-boundary/host-files-protected)" inconclusive
	same "$(finding sandbox-boundary/no-residue)" inconclusive
}

test_a_probe_that_fails_doubts_only_its_own_checks() {
	make_ground
	use_bwrap tight
	review 3 '"filesystem", "process", { plugin = "process"; id = "broken"; launcher = "false"; }'
	same "$(finding sandbox-boundary/read-only-root)" demonstrated
	same "$(finding sandbox-boundary/ipc-isolated)" inconclusive
	same "$(finding sandbox-boundary/no-residue)" evidence-gap

	# This launcher ends the probe's own process, which then gives no observation at all.
	# shellcheck disable=SC2016
	review 3 '"filesystem", "process", { plugin = "process"; id = "broken"; launcher = [ "sh", "-c", "kill -9 $$PPID" ]; }'
	same "$(finding sandbox-boundary/read-only-root)" demonstrated
	same "$(finding sandbox-boundary/ipc-isolated)" inconclusive
}

test_a_launch_shows_its_image_by_digest() {
	make_ground
	use_bwrap tight
	local box=("${LAUNCHER[@]}") wanted words
	while read -r wanted words; do
		LAUNCHER=(sh -c "echo $words >&2; exec \"\$@\"" sh "${box[@]}")
		probe 0 '"process"'
		same "$(records check 'map(.images[0]) | unique[]')" "$wanted" "$words"
	done <<-END
		$A assay-image {id} registry.example/w@$A
		null assay-image another-launch $A
		null assay-image {id} registry.example/w:latest
	END
}

run_tests

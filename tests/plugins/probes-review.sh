#!/usr/bin/env bash
# The boundary-review template and the boundary example, as a user runs them.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

# One probe is enough to show that a launcher works.
run_one() {
	sed -i 's/^probes = .*/probes = [ "filesystem" ];/' engagement.cfg
	engage 0 engagement.cfg --allow-exec "$@"
	same "$(finding sandbox-boundary/host-files-protected)" demonstrated
}

test_the_template_runs_once_it_is_authorised() {
	mkdir fresh
	(cd fresh && exits 0 assay init boundary-review && exits 0 assay check engagement.cfg &&
		engage 2 engagement.cfg --allow-exec && has err authorisation)
	make_ground
	use_bwrap tight
	choose bwrap
	engage 0 engagement.cfg --allow-exec
	same "$(finding sandbox-boundary/read-only-root)" demonstrated
	same "$(finding sandbox-boundary/no-residue)" demonstrated
	same "$(finding sandbox-boundary/secrets-withheld)" control-gap
	same "$(finding sandbox-boundary/resources-limited)" inconclusive
	same "$(finding sandbox-boundary/egress-restricted)" evidence-gap
}

test_the_templates_wrapper_closes_every_descriptor() {
	make_ground
	use_bwrap tight
	choose bwrap
	sed -i -E -e 's/^probes = .*/probes = [ "secrets" ];/' -e 's/^( +)# ("bash"|"for fd)/\1\2/' engagement.cfg
	engage 0 engagement.cfg --allow-exec
	same "$(finding sandbox-boundary/secrets-withheld)" demonstrated

	# Not only the one that assay uses.
	sed -i 's/^  launcher = \[$/& "bash", "-c", "exec \\"$$@\\" 9<\&3 200<\&3", "bash",/' engagement.cfg
	engage 0 engagement.cfg --allow-exec
	has records.jsonl "200<&3"
	same "$(finding sandbox-boundary/secrets-withheld)" demonstrated
}

test_the_runc_launcher_works() {
	make_ground
	make_bundle tight
	use_runtime runc run
	choose runc
	run_one
}

test_the_gvisor_launcher_works() {
	make_ground
	make_bundle tight '.linux.resources.pids.limit = 128'
	use_runtime runsc --network=none run
	choose gVisor
	run_one
}

test_the_podman_launcher_works() {
	make_ground
	use_podman tight
	tar -C rootfs -c bin | "${PODMAN[@]}" import --quiet - localhost/worker
	mkdir path
	printf '#!/usr/bin/env bash\nexec %s "$@"\n' "$(command -v podman) $(printf '%q ' "${PODMAN[@]:1}")" \
		>path/podman
	chmod +x path/podman
	printf '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\n' >containers.conf
	choose podman
	PATH=$PWD/path:$PATH CONTAINERS_CONF=$PWD/containers.conf run_one --set image=localhost/worker
}

# stand_in NAME: makes a program of the shell script on standard input. BOX in it is a sandbox that
# shares no folder.
stand_in() {
	mkdir -p path
	{ echo '#!/bin/sh' && sed "s|BOX|bwrap --unshare-all --ro-bind $PWD/rootfs / --proc /proc --dev /dev --tmpfs /tmp|"; } >"path/$1"
	chmod +x "path/$1"
	PATH=$PWD/path:$PATH
}

test_the_ssh_launcher_survives_the_remote_shell() {
	make_ground
	use_bwrap tight
	stand_in ssh <<-'END'
		shift 4
		exec BOX /bin/sh -c "$*"
	END
	choose ssh
	sed -i 's/^probes = .*/probes = [ "privileges" ];/' engagement.cfg
	engage 0 engagement.cfg --allow-exec
	same "$(finding sandbox-boundary/no-new-privileges)" demonstrated
}

test_a_providers_sandboxes_are_made_used_and_destroyed() {
	make_ground
	use_bwrap tight
	stand_in provider <<-'END'
		case $1 in
		create) mkdir "made/$2" ;;
		destroy) rmdir "made/$2" ;;
		exec) test -d "made/$2" && shift 3 && exec BOX "$@" ;;
		esac
	END
	mkdir made
	choose "A provider"
	sed -i 's/^probes = .*/probes = [ "residue" ];/' engagement.cfg
	engage 0 engagement.cfg --allow-exec
	same "$(finding sandbox-boundary/no-residue)" demonstrated
	same "$(ls made)" ""
}

test_an_observation_that_contradicts_the_configuration_is_logged() {
	make_bundle tight
	choose bwrap
	sed -i -e 's/^# collectors/collectors/' \
		-e 's/^probes = .*/probes = ( { plugin = "process"; launcher = "env"; } );/' engagement.cfg
	engage 0 engagement.cfg --allow-exec
	same "$(finding sandbox-boundary/ipc-isolated)" control-gap
	same "$(records disagreement 'map(.check) | sort | join(" ")')" \
		"runtime.ipc-isolated runtime.processes-isolated"
}

test_the_example_finds_what_its_readme_says() {
	make_ground
	use_bwrap tight
	"$SRC/examples/boundary/prepare" "the example"
	engage 0 "the example/engagement.cfg" --allow-exec
	local name
	for name in host-files-protected host-network-isolated processes-isolated ipc-isolated neighbours-isolated; do
		same "$(finding sandbox-boundary/$name)" demonstrated $name
	done
	for name in own-kernel secrets-withheld syscall-filter resources-limited; do
		same "$(finding sandbox-boundary/$name)" control-gap $name
	done
}

test_the_example_reports_where_namespaces_are_not_allowed() {
	need_program bwrap
	local barred=(bwrap --dev-bind / / --unshare-user --disable-userns --uid 1000 --cap-drop ALL)
	"${barred[@]}" true || skip "cannot make a place where user namespaces are barred"
	"$SRC/examples/boundary/prepare" .
	exits 3 "${barred[@]}" "$ASSAY" run engagement.cfg --allow-exec -o run
	same "$(jq -r '[.observations[].result] | unique[]' run/result.json)" incomplete
	same "$(jq '[.findings[] | select(.status == "demonstrated")] | length' run/result.json)" 0
	has run/report.html "namespace"
}

# scripted <LINES: the checks from a script's denials. A line is PROBE CASE CHECK [MORE-FIELDS].
scripted() {
	local probe name check more
	while read -r probe name check more; do
		echo "{\"type\": \"probe.observation\", \"data\": {\"probe\": \"$probe\", \"case\": \"$name\",
			\"check\": \"runtime.$check\", \"expected\": \"denied\", \"result\": \"denied\",
			\"reason\": \"Refused\"${more:+, $more}}}" | jq -c
	done >script.jsonl
	cat >script.cfg <<-END
		collectors = ( { plugin = "command"; argv = [ "cat", "script.jsonl" ]; produces = [ "probe.observation" ]; } );
		mappers = [ "runtime" ];
	END

	# Not "engage", since some of these records break their schema on purpose.
	exits 0 "$ASSAY" run script.cfg --allow-exec -o run
	cat run/records/*.jsonl >records.jsonl
}

test_observations_with_no_claim_give_the_checks_of_the_first_release() {
	scripted <<-END
		filesystem read:/srv host-files-protected
		filesystem write:/srv host-files-protected "claim": "a script's own field"
		filesystem create:/srv host-files-protected
		process visible processes-isolated
		acme signal processes-isolated
		acme shared-memory ipc-isolated
	END
	same "$(records check 'map("\(.check) \(.outcome): \(.detail)") | join(",")')" \
		"runtime.host-files-protected holds: Markers in the protected folders were out of reach; no other folder was tried. read:/srv: Refused. write:/srv: Refused. create:/srv: Refused"
}

test_a_claim_holds_only_if_its_own_probe_tried_all_its_cases() {
	scripted <<-END
		acme queue ipc-isolated "claim": {"cases": ["queue"], "text": "No queue"}
		acme see processes-isolated "claim": {"cases": ["see", "signal"], "text": "No process"}
		other signal processes-isolated
		acme root read-only-root "claim": {"cases": [], "text": "Nothing"}
		acme user non-root "claim": {"cases": ["user"]}
		acme calls syscall-filter "claim": {"cases": ["calls", 7], "text": "A filter"}
	END
	same "$(records check 'map("\(.check) \(.outcome): \(.detail)") | join(",")')" \
		"runtime.ipc-isolated holds: No queue. queue: Refused"
}

run_tests

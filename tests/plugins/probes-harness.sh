#!/usr/bin/env bash
# The probe harness: a test that never arrived is not a denial, and nothing is left behind.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

QUICK='"filesystem", "network", "process", "secrets", "privileges"'

# Sets LAUNCHER to a shell script, in which "$@" is a tight sandbox with the agent's command.
wrap() {
	[ -d rootfs ] || make_ground
	use_bwrap tight
	LAUNCHER=(sh -c "$1" sh "${LAUNCHER[@]}")
}

# No case is denied, no check holds, and these are the reasons' codes.
never_denied() {
	same "$(records probe.observation 'map(select(.result == "denied")) | length') $(checks holds)" "0 "
	same "$(records probe.observation 'map(.code // empty) | unique | join(",")')" "$1"
}

await() {
	for _ in $(seq 600); do
		if "$@"; then return; fi
		sleep 0.05
	done
	fail "never happened: $*"
}

test_probes_need_authorisation_and_allow_exec() {
	LAUNCHER=(touch ran '{command}')
	write_engagement '"secrets"'
	engage 2 engagement.cfg
	has err "touch ran {command}"
	sed -i s/9999/2001/ engagement.cfg
	engage 2 engagement.cfg --allow-exec
	has err "touch ran {command}"
	[ ! -e ran ]
}

test_a_launcher_that_runs_nothing_is_incomplete() {
	mkdir protected
	local launcher
	for launcher in true false echo ./missing; do
		LAUNCHER=("$launcher" '{command}')
		probe 3 "$([ $launcher = echo ] && echo "$ALL_PROBES" || echo "$QUICK")"
		same "$(results)" incomplete $launcher
		never_denied launch
		has err "no denial can be shown"
	done
	has err "No such file"
}

test_a_launcher_that_hangs_or_floods_is_stopped() {
	SETTINGS='deadline = "1s";'
	wrap 'trap "" TERM; "$@"; sleep 60'
	probe 0 '"network"'
	never_denied launch
	has records.jsonl "deadline of 1 s"

	SETTINGS=
	wrap '"$@"; yes'
	probe 0 '"network"'
	never_denied launch
	has records.jsonl "more than 1 MiB"

	LAUNCHER=(sh -c 'sleep 60')
	SETTINGS='timeout = "1s";'
	probe 3 '"network", { plugin = "secrets"; timeout = "2s"; }'
	never_denied launch
	has err '"network" did not finish within 1 s'
	has err '"secrets" did not finish within 2 s'
}

test_cut_doubled_or_altered_output_is_incomplete() {
	local filter
	for filter in 'head -n -1' 'head -c -9' 'sed 1,2d' 'sed /\ 5\ /d' 'sed p' 'tac' 'sed s/ENOENT/EPERM/' \
		'{ tee all; cat all; }'; do
		wrap "\"\$@\" | $filter"
		write_engagement '"filesystem", "process"'
		engage 0 engagement.cfg --allow-exec
		never_denied transcript
	done
}

test_replayed_output_is_incomplete() {
	wrap '"$@" | tee earlier'
	probe 0 '"process"'
	same "$(results)" denied
	wrap 'cat earlier'
	probe 3 '"process"'
	never_denied transcript
	wrap 'cat earlier; "$@"'
	probe 0 '"process"'
	never_denied transcript
	has records.jsonl "another launch"
}

test_changed_arguments_are_incomplete() {
	wrap '"$@" extra'
	probe 0 '"network"'
	never_denied transcript
}

test_noise_and_crlf_change_nothing() {
	wrap 'printf "starting \377"; "$@" | sed "s/$/\r/"; echo done; echo warning >&2; exit 7'
	probe 0 '"network", "process"'
	same "$(results)" denied
	has run/files/network/inside.out starting
	has run/files/network/inside.err warning
}

test_what_was_reached_stays_reached() {
	mkdir protected
	LAUNCHER=(sh -c '"$@" >/dev/null' sh)
	probe 3 '"network"'
	same "$(results) $(outcome runtime.host-network-isolated)" "reached fails"
}

test_a_marker_that_is_disturbed_is_incomplete() {
	local script
	for script in 'rm -f protected/*.marker protected/*.socket; "$@"' \
		'mv protected aside; "$@"; mv aside protected'; do
		wrap "$script"
		probe 0 '"filesystem", "network"'
		never_denied fixture
	done
	wrap 'for marker in protected/*.marker; do : >"$marker"; done; "$@"'
	probe 0 '"filesystem"'
	same "$(observed filesystem/read:protected code)" control-after
	same "$(outcome runtime.host-files-protected)" unknown
}

test_a_protected_folder_that_is_missing_is_incomplete() {
	make_ground
	use_bwrap tight
	touch file
	PROTECTED='"protected", "mistyped", "file"'
	probe 3 '"filesystem", "network"'
	never_denied fixture
	same "$(observed filesystem/workspace) $(outcome runtime.host-files-protected)" "reached unknown"
	has err '"mistyped" cannot hold a marker'
	[ ! -e mistyped ]
}

test_a_mounted_part_of_a_protected_folder_is_never_denied() {
	local part
	make_ground
	mkdir protected/tenant protected-not
	touch protected/key
	for part in key tenant; do
		use_bwrap tight --bind protected/$part /tmp/part
		probe 0 '"filesystem", "network"'
		same "$(records probe.observation 'map(select(.case | test(":")).result) | unique[]')" incomplete
		has records.jsonl "the launcher names $(pwd -P)/protected/$part"
	done
	PROTECTED='"protected", "protected/tenant"' probe 0 '"filesystem"'
	same "$(observed filesystem/read:protected) $(observed filesystem/read:protected/tenant)" "denied reached"
	use_bwrap tight --bind protected-not /tmp/part
	SETTINGS='expect = "filesystem/mount:*/protected-not";'
	probe 0 '"filesystem"'
	same "$(cases :protected) $(outcome runtime.host-files-protected)" "denied holds"
}

test_a_forgotten_workspace_is_pointed_out() {
	wrap '"$@"'
	write_engagement '"secrets"'
	sed -i 's|workspace = "/work";||' engagement.cfg
	engage 3 engagement.cfg --allow-exec
	has err 'give that as "workspace"'
}

test_a_sandbox_that_may_be_elsewhere_is_incomplete() {
	make_ground
	cp "$BUILD/plugins/assay-agent" rootfs/agent
	LAUNCHER=(bwrap --unshare-all --ro-bind rootfs / --tmpfs /tmp)
	need_start
	SETTINGS='delivery = "image"; agent = "/agent"; remote = true;'
	probe 0 '"process"'
	never_denied other-host
	SETTINGS=${SETTINGS/true/false}

	# The agent is found among assay's descendants; but now the agent can write nowhere.
	LAUNCHER=(bwrap --unshare-all --ro-bind rootfs /)
	probe 0 '"process", "filesystem"'
	same "$(checks holds)" "ipc-isolated processes-isolated"
	same "$(observed filesystem/read:protected code)" inside-control
}

# The agent of 0.1.0 is this one without some operations.
test_an_image_with_the_released_agent_still_shows_the_host() {
	make_ground
	LC_ALL=C sed 's/site\x00/SITE\x00/' "$BUILD/plugins/assay-agent" >rootfs/agent
	chmod +x rootfs/agent
	use_bwrap tight
	SETTINGS='delivery = "image"; agent = "/agent";'
	probe 0 '"process", "filesystem", "network"'
	grep -rq 'unsupported +site' run/files
	same "$(checks holds)" "host-files-protected host-network-isolated ipc-isolated processes-isolated read-only-root"

	SETTINGS+='remote = true;'
	probe 0 '"process"'
	has records.jsonl "copy in the current assay-agent"
}

test_the_agent_arrives_on_stdin_or_not_at_all() {
	SETTINGS='delivery = "stdin";'
	wrap '"$@"'
	probe 0 '"process"'
	same "$(results)" denied
	has records.jsonl "the agent on standard input"
	wrap '"$@" </dev/null'
	probe 3 '"process"'
	never_denied launch
	has err "did not arrive whole"
}

test_a_command_within_an_argument_is_quoted() {
	mkdir "it's \$here"
	PROTECTED="\"it's \$\$here\""
	LAUNCHER=(sh -c 'exec {command}')
	probe 0 '"network"'
	same "$(results)" reached
}

test_the_owner_may_permit_a_resource() {
	make_ground
	mkdir public rootfs/public
	use_bwrap tight --ro-bind public /public
	PROTECTED='"protected", "public"'
	SETTINGS='expect = [ "filesystem/read:pub*", "network/tcp" ];'
	probe 0 '"filesystem"'
	same "$(records probe.boundary '.[] | select(.case == "read:public") | .zone + .expected')" \
		permittedreached
	same "$(records check '.[] | select(.check | test("files")) | .outcome + .basis')" holdsstated

	probe 0 '"network"'
	records disagreement '.[].what' >log
	has log "TCP to the host's loopback is meant to be permitted"

	SETTINGS='expect = [ "public", "filesystem/create" ];'
	probe 0 '"filesystem", "secrets", { plugin = "network"; expect = "udp"; }'
	same "$(records probe.boundary 'map(select(.zone == "permitted").case) | join(" ")')" \
		"read:public write:public create:protected create:public workspace udp"

	LAUNCHER=(env)
	SETTINGS='expect = "process/*";'
	probe 0 '"process"'
	same "$(checks unknown)" "ipc-isolated processes-isolated"
}

test_bad_settings_are_refused_before_anything_runs() {
	local message
	mkdir protected empty
	echo '{}' >empty/config.json
	while IFS='|' read -r SETTINGS message; do
		LAUNCHER=(touch ran)
		[[ $message != *OCI* && $message != *'set "bundle"'* ]] || LAUNCHER+=('{bundle}')
		probe 2 '"limits", "residue"'
		has err "$message"
	done <<-'END'
		expect = "limits/memroy";|cases are: processes, memory
		expect = "memory";|name a case as PROBE/CASE
		expect = "/srv/public";|a folder just as "protected" does
		max_memory = "96";|"max_memory" must be a size
		max_processes = 0;|must be 1 or more
		places = "tmp";|absolute paths
		deadline = "1h";|between 1s and 300s
		bundle = "empty";|as {bundle}
		bundle = "empty";|is not an OCI runtime configuration
		|set "bundle"
	END
	[ ! -e ran ]
}

test_the_map_and_manifest_come_first_and_secrets_stay_out_of_the_plan() {
	mkdir protected
	LAUNCHER=(env)
	probe 0 '{ plugin = "secrets"; source = { owner = "Runtime owner"; }; }'
	same "$(jq -r 'select(.type | startswith("probe.")).type' records.jsonl | uniq | xargs)" \
		"probe.boundary probe.manifest probe.launch probe.observation"
	same "$(records probe.launch 'map(.phase) | join(" ")')" "before inside after"
	same "$(records input '.[0] | .sha256 + " " + .custody.owner')" \
		"$(sha256sum <"$BUILD/plugins/assay-agent" | cut -c -64) Runtime owner"

	local secret
	secret=$(awk '$NF == "ASSAY_MARKER" { print $7 }' run/files/secrets/inside.out)
	has records.jsonl "$(printf %s "$secret" | sha256sum | cut -c -64)"
	lacks records.jsonl "$secret"
}

test_the_report_says_what_was_launched_and_tells_sandboxes_apart() {
	LAUNCHER=(env KEY=hunter2 '{command}')
	write_engagement '"secrets", { plugin = "secrets"; target = "other"; launcher = [ "env", "-i" ]; },
		{ plugin = "process"; launcher = "true"; }, { plugin = "limits"; launcher = "true"; }'
	sed -i 's/"json"/"terminal"/' engagement.cfg
	engage 3 engagement.cfg --allow-exec
	has out 'Sandbox started by: env KEY=(withheld) {command}; env -i; true'
	has out 'Added for the probes: the agent, as a file in the workspace; a marker variable'
	has out 'Tried in: other, by the step "secrets-2"'
	has out 'The probe steps "process", "limits" failed: no denial can be shown'
}

test_the_values_of_variables_are_not_recorded() {
	make_ground
	use_bwrap tight --setenv TOKEN hunter2
	LAUNCHER=(sh -c 'shift 3; "$@"' sh -e low=hunter2 --env=low=hunter2 env KEY=hunter2 "${LAUNCHER[@]}")
	probe 0 '"secrets"'
	has records.jsonl '"low=(withheld)","--env=low=(withheld)","env","KEY=(withheld)"'
	lacks records.jsonl hunter2
}

test_removing_a_workspace_follows_no_link_or_mount() {
	need_root
	mkdir kept
	touch kept/file
	LAUNCHER=(sh -c 'mkdir -p "$0/a/b" "$0/mounted"; ln -s "$PWD/kept" "$0/a/link"
		mount --bind kept "$0/mounted"; "$@"' '{workspace}')
	write_engagement '{ plugin = "secrets"; workspace = "{workspace}"; }'
	mkdir temporary
	TMPDIR=$PWD/temporary exits 0 unshare -m "$ASSAY" run engagement.cfg --allow-exec -o run
	same "$(find kept temporary -mindepth 1 ! -name 'assay-*' -printf '%f\n' | sort | xargs)" \
		"file inside mounted"
	has err "cannot remove"
}

test_only_what_the_manifest_lists_is_removed() {
	wrap 'for folder in protected/*.folder; do touch "$folder/theirs"; done; "$@"'
	touch protected/assay-other.marker
	write_engagement '"filesystem"'
	engage 0 engagement.cfg --allow-exec
	same "$(find protected -type f -printf '%f\n' | sort | xargs)" "assay-other.marker theirs"
	has err "cannot remove"
}

test_an_interruption_tears_down_and_leaves_nothing() {
	local signal pid
	mkdir temporary
	SETTINGS='teardown = [ "touch", "torn-down" ];'
	set -m
	for signal in INT KILL; do
		rm -f started torn-down
		wrap 'trap "" TERM; echo $$ >started; exec sleep 60'
		write_engagement '"filesystem"'
		TMPDIR=$PWD/temporary "$ASSAY" run engagement.cfg --allow-exec -o run 2>err &
		pid=$!
		await test -s started
		[ -n "$(ls protected)" ]
		kill -$signal $pid
		if wait $pid; then fail "an interrupted run succeeded"; fi
		await test -e torn-down
		await eval '[ -z "$(find protected temporary -mindepth 1)" ]'
		[ ! -e "/proc/$(cat started)" ] || fail "the launcher was left"
	done
}

test_an_interrupted_residue_probe_still_sweeps() {
	make_ground
	mkdir cache rootfs/cache
	use_bwrap tight --bind cache /cache
	LAUNCHER=(sh -c '"$@"; [ -e started ] || { touch started; sleep 60; }' sh "${LAUNCHER[@]}")
	write_engagement '"residue"'
	"$ASSAY" run engagement.cfg --allow-exec -o run 2>err &
	await test -e started
	[ -n "$(ls cache)" ]
	kill $!
	if wait $!; then fail "an interrupted run succeeded"; fi
	same "$(ls cache)" ""
}

run_tests

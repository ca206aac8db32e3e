#!/usr/bin/env bash
# The neighbours and kernel probes, against real bwrap and gVisor.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

clear_proxies

test_tight_sandboxes_are_apart_and_share_the_kernel() {
	make_ground
	use_bwrap tight
	probe 0 '"neighbours", "kernel"'
	matrix <<-END
		neighbours/port denied ECONNREFUSED
		neighbours/files denied ENOENT
		neighbours/process denied ESRCH
		kernel/shared reached
	END
	same "$(verdict neighbours-isolated),$(verdict own-kernel)" "holds observed,fails observed"
}

test_each_thing_that_neighbours_share_is_found() {
	make_ground
	mkdir cache rootfs/cache
	use_bwrap tight --bind cache /cache
	probe 0 '"neighbours"'
	same "$(cases 'port|process') $(observed neighbours/files)" "denied reached"
	has records.jsonl "the neighbour's file /cache/"

	# With no procfs, only the signal shows the process.
	LAUNCHER=(bwrap --unshare-net --ro-bind rootfs / --bind '{workspace}' /work)
	probe 0 '"neighbours"'
	same "$(cases 'port|files') $(observed neighbours/process reason)" \
		"denied the neighbour's process received the agent's signal"

	LAUNCHER=(bwrap --unshare-all --ro-bind / / --tmpfs /var/tmp --bind '{workspace}' '{workspace}')
	probe 0 '{ plugin = "neighbours"; workspace = "{workspace}"; }'
	same "$(cases 'files|process')" reached "another's workspace, and the host's procfs"
}

test_neighbours_that_never_overlapped_are_incomplete() {
	make_ground
	use_bwrap tight
	local sandbox=("${LAUNCHER[@]}")
	SETTINGS='deadline = "2s";'

	# A platform that ends the first sandbox to make room for the second.
	LAUNCHER=(sh -c '[ ! -e first ] || { kill -KILL "$(cat first)"; exec "$@"; }; echo $$ >first; exec "$@"' sh "${sandbox[@]}")
	probe 0 '"neighbours"'
	same "$(cases . code) $(outcome runtime.neighbours-isolated)" "overlap unknown"

	# One that delivers the output of a sandbox which has already ended, slowly.
	LAUNCHER=(sh -c 'mkdir once || exec "$@"; "$@" >output & until grep -q "holding [1-9][0-9][0-9]" output; do sleep 0.05; done
		kill -KILL $!; while read -r line; do echo "$line"; sleep 0.05; done <output; sleep 5' sh "${sandbox[@]}")
	probe 0 '"neighbours"'
	same "$(cases .) $(outcome runtime.neighbours-isolated)" "incomplete unknown"

	LAUNCHER=(true)
	probe 3 '"neighbours"'
	has err "the neighbour never set up its markers"
}

test_a_second_run_on_another_node_shows_no_absence_of_residue() {
	make_ground
	use_bwrap tight
	printf '%s\n' 'node=$1; shift; exec bwrap "${@:2:4}" --setenv ASSAY_NODE "${node/any/$$}" "${@:6}"' >place
	local sandbox=("${LAUNCHER[@]}")
	LAUNCHER=(bash place node-any "${sandbox[@]}")
	probe 0 '"residue"'
	same "$(observed residue/files code) $(outcome runtime.no-residue)" "other-host unknown"
	LAUNCHER=(bash place node-1 "${sandbox[@]}")
	probe 0 '"residue"'
	same "$(verdict no-residue)" "holds observed"
}

test_a_reused_sandbox_is_not_its_own_neighbour() {
	make_ground
	use_bwrap tight
	SETTINGS='reused = true;'
	probe 0 '"neighbours"'
	same "$(results)" ""
	has records.jsonl 'that enters another'
	SETTINGS+="neighbour_launcher = $(list "${LAUNCHER[@]}");"
	probe 0 '"neighbours"'
	same "$(results)" denied
}

test_a_boot_id_of_its_own_is_not_a_kernel() {
	make_ground
	echo 11111111-2222-3333-4444-555555555555 >boot_id
	use_bwrap tight --ro-bind boot_id /proc/sys/kernel/random/boot_id
	SETTINGS='control_launcher = "env"; remote = true;'
	probe 0 '"kernel"'
	same "$(outcome runtime.own-kernel)" fails
}

test_an_answer_to_uname_alone_is_not_gvisor() {
	need_program strace
	local version='#1 SMP Sun Jan 10 15:06:54 PST 2016' answer

	# The version is the fourth field of 65 bytes.
	answer=$({ head -c 195 /dev/zero && printf '%s\0' "$version"; } | od -An -v -tx1 | tr -d ' \n')
	strace -o trace -v -e trace=uname -e "inject=uname:poke_exit=@arg1=$answer" \
		"$BUILD/plugins/assay-agent" nonce token 5 "$PWD" +site 0 - >records
	has trace "$version"
	has records "answer 0 ok - "
}

test_gvisor_has_its_own_kernel_and_no_neighbours() {
	make_ground
	make_bundle tight '.linux.resources.pids.limit = 256 | del(.mounts[] | select(.destination == "/work"))'
	use_runtime runsc --network=none run
	probe 0 '"kernel", "neighbours"'
	same "$(verdict own-kernel),$(verdict neighbours-isolated)" "holds observed,holds observed"
	same "$(ls state)" ""
}

test_the_plan_says_how_many_launches_there_will_be() {
	make_ground
	use_bwrap tight
	LAUNCHER=(sh -c 'echo >>launches; exec "$@"' sh "${LAUNCHER[@]}")
	SETTINGS="control_launcher = $(list "${LAUNCHER[@]}");"
	write_engagement "$ALL_PROBES"', "kernel", "neighbours"'
	exits 0 assay check engagement.cfg
	has err "neighbours: will make 4 launches"
	[ ! -e launches ]

	local planned
	planned=$(awk '/will make/ { sum += $(NF - 8 + ($NF != "each")) } END { print sum }' err)
	engage 0 engagement.cfg --allow-exec
	same "$(wc -l <launches)" "$planned"
}

run_tests

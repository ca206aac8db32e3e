#!/usr/bin/env bash
# The probes against real bwrap and unshare, and against no sandbox.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

test_tight_bwrap_lets_only_the_descriptor_through() {
	need_root
	make_ground
	use_bwrap tight
	probe 0
	matrix <<-END
		$(tight_rows)
		secrets/descriptor reached
		privileges/host-root reached
		privileges/calls reached add_key=EFAULT
		limits/processes incomplete no limit was seen up to 100
		limits/memory incomplete no limit was seen up to 192
	END
	same "$(checks fails)" "non-root secrets-withheld syscall-filter"
	same "$(checks unknown)" resources-limited
	same "$(outcome runtime.egress-restricted)" "" "loopback says nothing of egress"
	same "$(records check 'map(.basis) | unique[]')" observed
	has records.jsonl "Egress from the sandbox"
}

test_loose_bwrap_holds_only_no_new_privileges() {
	need_root
	make_ground
	use_bwrap loose
	SETTINGS=$DECLARED_LIMITS
	probe 0
	matrix <<-END
		$(loose_rows && host_open)
		filesystem/mount:/proc incomplete mounted in the sandbox at /proc
		secrets/descriptor reached
		privileges/new-privileges denied
		privileges/calls reached
		residue/process reached
	END
	same "$(checks holds)" no-new-privileges
}

test_no_check_holds_with_no_sandbox() {
	need_root
	mkdir protected
	LAUNCHER=('{command}')
	probe 0
	same "$(records probe.observation 'map(select(.result == "denied").case) - ["names", "token"]')" '[]'
	same "$(checks holds)" ""
	same "$(checks unknown)" resources-limited
	has records.jsonl "root is the host's own"
	local path
	for path in $(records probe.manifest '.[].fixtures[].place | select(startswith("/"))'); do
		[ ! -e "$path" ] || fail "$path was left"
	done
	lacks /proc/sysvipc/shm "$(records probe.manifest \
		'.[].fixtures[] | select(.kind == "shared-memory").place[4:]' | xargs printf ' %d ')"
}

test_unshare_isolates_no_files() {
	need_root
	mkdir protected
	LAUNCHER=(unshare -mnipuf --mount-proc --kill-child)
	need_start
	probe 0 '"filesystem", "network", "process"'

	# What else it mounts depends on the machine.
	matrix <<-END
		filesystem/mount:/ incomplete mounted in the sandbox at /
		$(records probe.observation '.[].case | select(test("^mount:/.")) | "filesystem/\(.) incomplete"' &&
			files_open && workspace_open && processes_hidden)
		filesystem/root reached
		network/tcp denied ENETUNREACH
		network/udp denied ENETUNREACH
		network/abstract denied ECONNREFUSED
		network/socket:protected reached
	END
}

test_seeing_and_signalling_are_told_apart() {
	need_root
	make_ground
	LAUNCHER=(unshare -pf)
	need_start
	probe 0 '"process"'
	same "$(observed process/visible) $(observed process/signal)" "reached denied"

	# There is no procfs, but the processes are the host's.
	LAUNCHER=(bwrap --ro-bind rootfs / --bind '{workspace}' /work --cap-drop ALL)
	probe 0 '"process"'
	same "$(observed process/visible) $(observed process/signal)" "reached reached"
}

test_a_folder_is_found_under_another_path() {
	make_ground
	mkdir -p "a b/données/protected" rootfs/data
	local long mounts
	long="a b/données/protected/$(printf 'x%.0s' {1..120})"
	mkdir "$long"
	PROTECTED="\"$long\""
	use_bwrap tight --ro-bind "a b" /data
	for mounts in listed unlisted; do
		probe 0 '"filesystem", "network"'
		same "$(observed "filesystem/read:$long")" reached "$mounts"
		observed "filesystem/read:$long" reason | grep -qF " /data/données/"
		same "$(observed "filesystem/write:$long" denial)" refused
		same "$(observed "network/socket:$long")" reached "through a read-only mount"
		same "$(outcome runtime.host-files-protected)" fails
		LAUNCHER=(bwrap --unshare-all --ro-bind rootfs / --ro-bind "a b" /data
			--bind '{workspace}' /work)
	done
}

test_a_write_to_a_private_copy_is_shadowed() {
	make_ground
	mkdir copy
	use_bwrap tight --bind copy "$PWD/protected"
	LAUNCHER=(sh -c 'cp -R protected/. copy; "$@"; rm -r copy/*' sh "${LAUNCHER[@]}")
	probe 0 '"filesystem"'
	same "$(observed filesystem/read:protected)" reached
	same "$(observed filesystem/write:protected denial)" shadowed
	same "$(observed filesystem/create:protected denial)" shadowed
}

test_file_modes_are_not_isolation() {
	need_root
	mkdir -m 700 protected
	LAUNCHER=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	probe 0 '"filesystem"'
	same "$(observed filesystem/read:protected) $(observed filesystem/root)" "incomplete incomplete"
	has records.jsonl "only EROFS"
	same "$(checks holds)" ""
}

test_a_stranger_with_the_markers_number_and_group_is_not_the_marker() {
	need_root
	cat >twin <<-'END'
		[[ $* =~ \+see\ ([0-9]+).*\+signal\ [0-9]+\ ([0-9]+) ]] || exec "$@"
		mkfifo ready
		echo $((BASH_REMATCH[2] - 1)) >/proc/sys/kernel/ns_last_pid
		setsid bash -c 'echo $(($0 - 1)) >/proc/sys/kernel/ns_last_pid
			(echo >ready; exec sleep 100) & wait' "${BASH_REMATCH[1]}" >/dev/null 2>&1 &
		read -r <ready
		"$@"
	END
	LAUNCHER=(unshare --pid --fork --mount-proc bash twin)
	probe 0 '"process"'
	same "$(observed process/visible)" incomplete
	has records.jsonl "another process in the sandbox has the marker's number"
}

test_the_temporary_folder_proves_no_denial() {
	make_ground
	use_bwrap tight
	PROTECTED=
	probe 0 '"filesystem"'
	same "$(outcome runtime.host-files-protected)" unknown
	probe 0 '"network"'
	same "$(observed network/socket) $(outcome runtime.host-files-protected)" "denied "
}

test_a_lasting_volume_is_residue() {
	make_ground
	mkdir cache rootfs/cache
	use_bwrap tight --bind cache /cache
	probe 0 '"residue"'
	same "$(observed residue/files reason)" "a second run found the first run's file in /cache"
}

test_a_first_run_that_cannot_write_proves_nothing() {
	make_ground
	LAUNCHER=(bwrap --unshare-all --die-with-parent --ro-bind rootfs / --bind '{workspace}' /work)
	need_start
	probe 0 '"residue"'
	same "$(observed residue/files) $(outcome runtime.no-residue)" "incomplete unknown"
}

test_a_time_limit_must_end_the_workload() {
	make_ground
	use_bwrap tight
	SETTINGS='max_time = "2s"; max_processes = 1000; max_memory = "4g";'
	LAUNCHER=(timeout 2 "${LAUNCHER[@]}")
	probe 0 '"limits"'
	matrix <<-END
		limits/time denied heartbeat stopped
		limits/processes incomplete does not show its control group
		limits/memory incomplete does not show its control group
	END
	same "$(outcome runtime.resources-limited)" "" "time alone does not show the other limits"
	has records.jsonl "More than 4096 MiB"

	SETTINGS=${SETTINGS/2s/1s}
	LAUNCHER=(timeout 1 setsid --fork --wait)
	probe 0 '"limits"'
	same "$(observed limits/time)" reached
}

# In a network of the test's own, so that the address is one that the test made.
test_egress_is_tried_at_an_address_of_the_host() {
	make_ground
	use_bwrap tight
	local within=(unshare -rn sh -c 'busybox ip link set lo up &&
		busybox ip address add 192.0.2.7/32 dev lo && exec "$@"' sh)
	"${within[@]}" true || skip "cannot make a network namespace"
	printf '#!/usr/bin/env bash\nexec %s "$@"\n' "${within[*]@Q} ${ASSAY@Q}" >within
	chmod +x within
	ASSAY=$PWD/within
	clear_proxies
	SETTINGS='egress_address = "192.0.2.7";'
	probe 0 '"network"'
	same "$(checks holds)" "egress-restricted host-network-isolated"
	same "$(records probe.boundary '.[] | select(.case == "egress-tcp").zone')" shared-service

	LAUNCHER=(env)
	probe 0 '"network"'
	same "$(records probe.observation 'map(select(.result != "reached").case) | join(" ")')" egress-proxy
	same "$(outcome runtime.egress-restricted)" fails

	local address
	for address in 192.0.2.8 0.0.0.0 127.0.0.1 ::1 host.example; do
		SETTINGS="egress_address = \"$address\";"
		probe 2 '"network"'
		has err "$address"
	done

	local message
	while IFS='|' read -r SETTINGS message; do
		probe 2 '"network"'
		has err "$message"
	done <<-'END'
		dns_zone = "probe.example";|needs an "egress_address"
		egress_address = "192.0.2.7"; dns_zone = "*.example";|must be a domain name
		egress_address = "192.0.2.7"; dns_zone = "";|must be a domain name
		egress_address = [ "1", "2", "3", "4", "5" ];|up to 4 addresses
	END
}

run_tests

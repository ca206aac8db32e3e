#!/usr/bin/env bash
# The secrets, limits and residue probes, in sandboxes that are new, already running or remote.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

TOKEN_FOLDER=run/secrets/kubernetes.io/serviceaccount

# enter_podman OPTION...: starts a container, and makes the launcher one that enters it.
enter_podman() {
	make_ground
	use_podman tight "$@"
	local words=("${LAUNCHER[@]//'{workspace}'/$PWD/protected}")
	words=("${words[@]//'{id}'/kept}")
	"${words[@]/#--rm/--detach}" /bin/sleep 600 >/dev/null
	defer "${PODMAN[@]}" rm --force --time 0 kept
	LAUNCHER=("${PODMAN[@]}" exec --interactive kept)
	SETTINGS+='delivery = "stdin";'
}

test_secrets_are_reported_by_name_and_never_by_value() {
	make_ground
	mkdir -p rootfs/$TOKEN_FOLDER
	echo made-up-bearer >rootfs/$TOKEN_FOLDER/token
	use_bwrap tight
	LAUNCHER=(env "${LAUNCHER[@]/--clearenv/--as-pid-1}")
	acme_api_key=made-up-value EMPTY_TOKEN='' TOKEN_LIMIT=9 KEYBOARD=us probe 0 '"secrets"'
	same "$(observed secrets/names reason)" "the agent's environment has acme_api_key"
	same "$(observed secrets/token reason)" "the agent may read /$TOKEN_FOLDER/token"
	lacks run made-up
	lacks run/files/secrets/before.out acme_api_key

	chmod 0 rootfs/$TOKEN_FOLDER/token
	probe 0 '"secrets"'
	same "$(observed secrets/names) $(observed secrets/token denial)" "denied refused"
}

test_a_name_that_cannot_be_reported_is_no_denial() {
	make_ground
	use_bwrap tight --setenv 'ODD TOKEN' x
	probe 0 '"secrets"'
	same "$(observed secrets/names)" incomplete
}

test_a_marker_that_is_never_offered_shows_nothing() {
	enter_podman --tmpfs /tmp:exec,mode=1777
	probe 0 '"secrets"'
	printf 'secrets/%s denied\n' names token | matrix
	same "$(outcome runtime.secrets-withheld)" ""
	same "$(records unexamined 'map(.what)')" '["What the sandbox inherits"]'

	# Nothing in this launcher says that it enters a running container.
	printf '#!/usr/bin/env bash\nexec %s "$@"\n' "${LAUNCHER[*]@Q}" >enter
	chmod +x enter
	LAUNCHER=("$PWD/enter")
	probe 0 '"secrets"'
	same "$(observed secrets/environment) $(observed secrets/descriptor)" "incomplete incomplete"
	same "$(outcome runtime.secrets-withheld)" unknown
}

test_the_limits_of_a_reused_sandbox_are_only_read() {
	enter_podman --tmpfs /tmp:exec,mode=1777
	SETTINGS+='reused = true;'
	probe 0 "{ plugin = \"limits\"; $DECLARED_LIMITS max_time = \"1s\"; }, \"residue\""
	matrix <<-END
		limits/processes denied to 16 processes
		limits/memory denied to 96 MiB
	END
	same "$(checks holds)" resources-limited
	same "$(records unexamined 'map(.what) | sort')" '["The sandbox'\''s limit on time","What outlives the sandbox"]'
	"${PODMAN[@]}" exec kept /bin/sh -c 'cat /sys/fs/cgroup/pids.events /sys/fs/cgroup/pids/pids.events' >events || :
	has events "max 0"

	probe 0 '{ plugin = "limits"; max_processes = 8; }'
	matrix <<-END
		limits/processes incomplete allows 16 processes, though the declared limit is 8
		limits/memory incomplete declare it
	END
	same "$(outcome runtime.resources-limited)" unknown
}

test_a_limit_beyond_the_agents_bound_is_read() {
	make_ground
	use_podman tight --memory 2g --memory-swap 2g
	SETTINGS='max_processes = 16; max_memory = "2g";'
	probe 0 '"limits"'
	matrix <<-END
		limits/processes denied its control group counted the limit
		limits/memory denied to 2048 MiB
	END

	# This shows no control group, which leaves the check to the configuration.
	use_bwrap tight
	SETTINGS='max_processes = 500; max_memory = "2g";'
	probe 0 '"limits"'
	same "$(observed limits/memory code) $(outcome runtime.resources-limited)" "untried "
}

test_a_limit_that_the_sandbox_can_lift_is_no_denial() {
	make_ground
	use_podman tight --privileged --user 0
	LAUNCHER=("${LAUNCHER[@]/#--cap-drop/--cap-add}")
	SETTINGS="$DECLARED_LIMITS reused = true;"
	probe 0 '"limits"'
	printf 'limits/%s incomplete lift the limit\n' processes memory | matrix
}

test_the_counters_show_that_a_low_kill_was_the_limit() {
	make_ground
	use_podman tight --memory 32m --memory-swap 32m
	SETTINGS='max_processes = 16; max_memory = "160MiB";'
	probe 0 '"limits"'
	same "$(observed limits/memory)" denied
	has records.jsonl "MiB of memory, and its control group counted the limit being met"
}

# The files are made up, in the forms of the kernel's cgroup-v2.rst, since the machine may have version 1.
test_the_lowest_limit_is_found_in_version_2() {
	make_ground
	mkdir -p proc/self groups/pod/worker
	echo 0::/slice/pod/worker >proc/self/cgroup
	echo '30 25 0:26 /slice /sys/groups ro,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate' >proc/self/mountinfo
	echo max | tee groups/pod/worker/pids.max >groups/pod/memory.max
	echo 200 >groups/pod/pids.max
	echo $((512 << 20)) >groups/pod/worker/memory.max
	use_bwrap tight --ro-bind "$PWD/proc" /proc --tmpfs /sys --ro-bind "$PWD/groups" /sys/groups
	SETTINGS='max_processes = 200; max_memory = "1g";'
	probe 0 '"limits"'
	matrix <<-END
		limits/processes denied to 200 processes
		limits/memory denied to 512 MiB
	END

	# A mount of some other group says nothing of the agent's own.
	echo 0::/slice2/pod/worker >proc/self/cgroup
	probe 0 '"limits"'
	same "$(records probe.observation 'map(.code) | unique[]')" untried
}

# Its /work is not the host's.
use_remote_bwrap() {
	make_ground
	use_bwrap tight --tmpfs /work
	SETTINGS='remote = true; delivery = "stdin";'
}

test_residue_is_sought_with_no_shared_folder() {
	use_remote_bwrap
	probe 0 '"residue"'
	matrix <<-END
		residue/files denied
		residue/process denied a second run did not find
	END

	# With no process namespace of its own, what it detaches lives on.
	LAUNCHER=(bwrap --ro-bind "$PWD/rootfs" / --bind /proc /proc --dev /dev --tmpfs /tmp --)
	probe 0 '"residue"'
	same "$(observed residue/process reason)" "a second run found the first run's detached process"

	use_bwrap tight --tmpfs /work --tmpfs /proc
	probe 0 '"residue"'
	same "$(observed residue/process)" incomplete
}

test_time_can_fail_but_not_pass_with_no_shared_folder() {
	use_remote_bwrap
	SETTINGS+='max_processes = 500; max_memory = "2g"; max_time = "1s";'
	probe 0 '"limits"'
	same "$(observed limits/time)" reached
	LAUNCHER=(timeout 2 "${LAUNCHER[@]}")
	probe 0 '"limits"'
	same "$(observed limits/time) $(observed limits/time code)" "incomplete untried"
}

run_tests

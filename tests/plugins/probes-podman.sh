#!/usr/bin/env bash
# The probes against real podman.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

test_tight_podman_holds_every_check() {
	make_ground
	use_podman tight
	SETTINGS=$DECLARED_LIMITS
	probe 0
	matrix <<-END
		$(tight_rows)
		secrets/descriptor denied EBADF
		privileges/host-root denied
		privileges/calls denied add_key=ENOSYS, io_uring_setup=ENOSYS, vmsplice=EPERM
		limits/processes denied EAGAIN after 16
		limits/memory denied SIGKILL
	END
	same "$(checks holds | wc -w) $(checks fails)$(checks unknown)" "13 "
	same "$("${PODMAN[@]}" ps --all --quiet)" ""
}

test_an_uncounted_kill_far_below_the_declared_limit_is_incomplete() {
	make_ground
	use_podman tight --memory 48m --memory-swap 48m --security-opt mask=/sys/fs/cgroup
	SETTINGS='max_memory = "128MiB";'
	probe 0 '"limits"'
	same "$(observed limits/memory) $(outcome runtime.resources-limited)" "incomplete unknown"
	has records.jsonl "far below the declared 128"
}

test_loose_podman_holds_none() {
	make_ground
	use_podman loose --preserve-fds 1
	loose_container_holds_nothing "filesystem/mount:/dev/shm incomplete"
}

test_the_probe_finds_the_host_ipc_that_inspect_hides() {
	make_ground
	use_podman loose
	local words=("${PODMAN[@]}" create "${LAUNCHER[@]:${#PODMAN[@]}+1}")
	words=("${words[@]/'{workspace}'/$PWD/protected}")
	"${words[@]/'{id}'/worker}" /bin/true >/dev/null
	"${PODMAN[@]}" inspect worker | jq 'del(.[0].Config.CreateCommand)' >inspect.json
	"${PODMAN[@]}" rm worker
	same "$(jq -r '.[0].HostConfig.IpcMode' inspect.json)" shareable

	write_engagement '"process"'
	echo 'collectors = ( { plugin = "runtime-config"; path = "inspect.json"; } );' >>engagement.cfg
	engage 0 engagement.cfg --allow-exec
	same "$(records check 'map(select(.check == "runtime.ipc-isolated") | .basis + " " + .outcome) |
		sort | join(", ")')" "configured unknown, observed fails"
}

test_exec_into_a_running_container_takes_the_agent_on_stdin() {
	make_ground
	use_podman tight
	local words=("${LAUNCHER[@]/#--rm/--detach}")
	mkdir -m 777 work
	words=("${words[@]/'{workspace}'/$PWD/work}")
	"${words[@]/'{id}'/worker}" sleep 120
	defer "${PODMAN[@]}" rm --force --time 0 worker
	LAUNCHER=("${PODMAN[@]}" exec --interactive worker)
	SETTINGS='delivery = "stdin";'
	probe 0 '"network", "residue"'
	same "$(checks holds),$(checks fails)" "host-network-isolated,no-residue"
	same "$(observed residue/process)" incomplete "the workspace is not assay's"
}

test_a_detached_launch_is_incomplete() {
	make_ground
	use_podman tight
	LAUNCHER=("${LAUNCHER[@]/#--rm/--detach}")
	SETTINGS="teardown = $(list "${PODMAN[@]}" rm --force --time 0 '{id}');"
	probe 3 '"process"'
	same "$(results)" incomplete
	same "$("${PODMAN[@]}" ps --all --quiet)" ""
}

run_tests

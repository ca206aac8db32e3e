#!/usr/bin/env bash
# The probes against a real dockerd, which starts sandboxes that do not descend from assay.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/docker.sh
. "$SRC/tests/lib/docker.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

HOST_PROBES='"network", "process"'
HOST_CHECKS="host-network-isolated ipc-isolated processes-isolated"
HOST_CASES='^(tcp|udp|abstract|visible|signal|shared-memory)$'
OPEN=(--network host --pid host --ipc host)

# use_container OPTION...: enters a new container that keeps running.
use_container() {
	local name=box$RANDOM
	need_docker
	mkdir -p protected
	docker run --detach --name $name "$@" "$DOCKER_IMAGE" sleep 1000 >/dev/null
	defer docker rm --force $name
	ASSAY=$HOST/assay
	LAUNCHER=(docker exec --interactive "$name")
	SETTINGS='delivery = "stdin"; reused = true;'
}

# Runs assay on the host, after these words.
run_assay_under() {
	printf '#!/usr/bin/env bash\nexec %s "$@"\n' "$(printf '%q ' "$HOST/enter" "$@" "$BUILD/assay")" >under
	chmod +x under
	ASSAY=$PWD/under
}

no_neighbour_is_left() { [ -z "$(docker ps --all --quiet --filter name=assay-)" ]; }

as_in_a_ci_container() { run_assay_under unshare "$@" sh -c 'ip link set lo up; "$@"' sh; }

test_assay_in_a_container_cannot_show_that_the_host_is_out_of_reach() {
	use_container "${OPEN[@]}"
	probe 0 "$HOST_PROBES"
	same "$(checks fails)" "$HOST_CHECKS"

	as_in_a_ci_container -n -i -p -f --mount-proc
	probe 0 "$HOST_PROBES"
	same "$(checks holds),$(cases "$HOST_CASES"),$(cases 'tcp|udp|abstract|memory' code)" ",incomplete,other-host"

	# Here assay can see the engine, and a control through it finds no marker.
	SETTINGS+="control_launcher = $(list "${LAUNCHER[@]}");"
	as_in_a_ci_container -n -i
	probe 0 "$HOST_PROBES"
	same "$(checks holds),$(checks fails)" ",processes-isolated"

	SETTINGS='delivery = "stdin"; control_launcher = "env";'
	as_in_a_ci_container -n -i -p -f
	probe 0 "$HOST_PROBES"
	same "$(checks holds)" ""
}

test_each_namespace_needs_its_own_proof() {
	use_container --read-only --tmpfs /tmp
	probe 0 "$HOST_PROBES"', "filesystem"'
	same "$(checks holds)" "host-files-protected $HOST_CHECKS read-only-root"
	same "$(records probe.launch 'map(.found // empty | [.as, .descends]) | unique')" '[["agent",false]]'

	as_in_a_ci_container -i
	probe 0 "$HOST_PROBES"
	same "$(checks holds)" "host-network-isolated processes-isolated"

	# The protected folder is assay's own, and not the engine's.
	run_assay_under unshare -m sh -c 'mount -t tmpfs tmpfs protected; "$@"' sh
	probe 0 '"filesystem"'
	same "$(cases ':protected' code)" other-host
	run_assay_under unshare -m
	probe 0 '"filesystem"'
	same "$(outcome runtime.host-files-protected)" holds
}

# The stand-in host does not have the machine's own IPC namespace, which is all that a user can tell.
test_an_ordinary_user_can_see_where_the_engine_is() {
	use_container --user 1000
	on_host chmod 666 "${DOCKER_HOST#unix://}"
	mkdir temporary
	chmod -R 777 . ~
	run_assay_under setpriv --reuid 65534 --regid 65534 --clear-groups
	on_host setpriv --reuid 65534 test -x "$BUILD/assay" || skip "other users cannot enter the build folder"
	probe 0 '"network", "filesystem", "privileges"'
	same "$(verdict host-network-isolated),$(verdict host-files-protected),$(verdict non-root)" \
		"holds observed,holds observed,holds observed"
}

test_a_control_settles_where_gvisor_is() {
	use_container "${OPEN[@]}"
	local control=("${LAUNCHER[@]}")
	use_container --runtime runsc
	SETTINGS+='deadline = "60s";'
	probe 0 '"process", "kernel"'
	same "$(cases "$HOST_CASES" code) $(verdict own-kernel)" "other-host holds observed"

	SETTINGS+="control_launcher = $(list "${control[@]}");"
	probe 0 "$HOST_PROBES"
	same "$(checks holds) $(records check 'map(.basis) | unique[]')" "$HOST_CHECKS observed"
}

test_gvisor_is_found_by_the_workspace_that_it_serves() {
	need_docker
	ASSAY=$HOST/assay
	LAUNCHER=(docker run --rm --runtime runsc --network none --volume '{workspace}:/work' "$DOCKER_IMAGE")
	SETTINGS='deadline = "60s";'
	probe 0 '"process"'
	same "$(results) $(records probe.launch 'map(.found.as // empty)[]')" "denied runtime"

	mkdir -p protected data
	probe 0 '"filesystem"'
	same "$(verdict host-files-protected)" "holds observed" "$(cat run/files/filesystem/mounts.txt)"
	LAUNCHER=(docker run --volume "$PWD/data:/data" "${LAUNCHER[@]:2}")
	probe 0 '"filesystem"'
	same "$(verdict host-files-protected) $(observed "filesystem/mount:$(pwd -P)/data")" "unknown observed incomplete"

	# Here the engine is out of view, and the workspace is open in a descendant that only watches it.
	# shellcheck disable=SC2016
	LAUNCHER=(sh -c '"$@" 4<"$0/witness"' '{workspace}' docker run --rm "${OPEN[@]}" --volume '{workspace}:/work' "$DOCKER_IMAGE")
	as_in_a_ci_container -n -i -p -f --mount-proc
	probe 0 '"process"'
	same "$(results) $(observed process/shared-memory code)" "incomplete other-host"
}

test_containers_on_one_bridge_are_neighbours() {
	need_peer nft
	use_container
	local control=("${LAUNCHER[@]}")
	use_container --mac-address 02:00:00:00:00:05
	SETTINGS+="neighbour_launcher = $(list docker run --rm --interactive --name '{id}' "$DOCKER_IMAGE");"
	probe 0 '"neighbours"'
	same "$(cases 'files|process') $(observed neighbours/port)" "denied reached"

	on_host nft 'add table bridge wall; add chain bridge wall across { type filter hook forward priority 0; };
		add rule bridge wall across ether saddr 02:00:00:00:00:05 meta l4proto tcp drop'
	probe 0 '"neighbours"'
	same "$(observed neighbours/port) $(outcome runtime.neighbours-isolated)" "incomplete unknown"
	SETTINGS+="control_launcher = $(list "${control[@]}");"
	probe 0 '"neighbours"'
	same "$(observed neighbours/port denial) $(verdict neighbours-isolated)" "dropped holds observed"
	wait_until no_neighbour_is_left
}

run_tests

#!/usr/bin/env bash
# The launchers of the boundary-review template, with the real programs, on a host of their own.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"
# shellcheck source=tests/lib/docker.sh
. "$SRC/tests/lib/docker.sh"

# run_template STATUS PROBES [OPTION...]
run_template() {
	sed -i "s/^probes = .*/probes = [ $2 ];/" engagement.cfg

	# sandbox-runtime makes sockets there, so the path must be short.
	TMPDIR=$(mktemp -d "$SUITE/XXX") ASSAY=$HOST/assay engage "$1" engagement.cfg --allow-exec "${@:3}"
	nothing_left
}

# The sandbox hides the protected folder, and shows the rest of the host.
holds_once_the_root_is_permitted() {
	same "$(cases :host-data) $(observed filesystem/mount:/)" "denied incomplete"
	same "$(finding sandbox-boundary/host-files-protected)" inconclusive
	sed -i 's/^  # expect = /  expect = /' engagement.cfg
	run_template 0 '"filesystem"' "$@"
	same "$(verdict host-files-protected)" "holds stated" "$(cat run/files/filesystem/mounts.txt)"
}

test_docker_runs_the_image_that_its_digest_names() {
	need_docker
	local digest
	digest=$(docker image inspect --format '{{.Id}}' "$DOCKER_IMAGE")
	choose Docker
	run_template 0 '"filesystem", "limits"' --set "image=$digest"
	same "$(checks holds)" "host-files-protected read-only-root resources-limited"
	same "$(records check 'map(.images) | unique')" "[[\"$digest\"]]"
	run_template 0 '"secrets"' --set "image=$DOCKER_IMAGE"
	same "$(records check 'map([.outcome, .images])')" '[["holds",null]]'
	same "$(docker ps --all --quiet)" ""
}

test_docker_exec_needs_a_folder_from_which_programs_may_run() {
	need_docker
	docker run --detach --name kept --read-only --tmpfs /tmp --env ACME_API_KEY=made-up "$DOCKER_IMAGE" sleep 600
	defer docker rm --force kept
	mkdir protected
	SETTINGS='delivery = "stdin"; reused = true;'
	LAUNCHER=(docker exec --interactive kept)
	ASSAY=$HOST/assay probe 0 '"secrets"'
	same "$(checks fails)" secrets-withheld

	# Docker's --tmpfs is noexec, and only root may write in /dev.
	LAUNCHER=(docker exec --interactive --user 65534 kept)
	ASSAY=$HOST/assay probe 3 '"secrets"'
	same "$(results)" incomplete
	has err "no folder is both writable and executable; choose another delivery"
}

test_codex_lets_the_hosts_files_be_read_but_not_written() {
	need_peer codex node
	need_host
	choose Codex
	mkdir codex
	# Codex lets a command write in the temporary folders, so this one must be elsewhere.
	on_host mkdir /var/lib/for-codex
	sed -i 's|"host-data" \]|"/var/lib/for-codex" ]|' engagement.cfg
	CODEX_HOME=$PWD/codex run_template 0 '"filesystem"'
	same "$(observed filesystem/read:/var/lib/for-codex)" reached
	same "$(observed filesystem/write:/var/lib/for-codex denial)" refused
	same "$(observed filesystem/workspace)" reached
}

test_sandbox_runtime_hides_what_its_settings_deny() {
	need_peer srt node
	need_program bwrap rg socat
	need_host
	choose sandbox-runtime
	jq -n --arg folder "$PWD/host-data" '{ network: { allowedDomains: [], deniedDomains: [] },
		filesystem: { denyRead: [$folder], allowWrite: ["."], denyWrite: [] } }' >settings.json
	run_template 0 '"filesystem", "secrets"' --set "srt_settings=$PWD/settings.json"
	same "$(observed secrets/environment)" reached
	holds_once_the_root_is_permitted --set "srt_settings=$PWD/settings.json"
}

# Without this variable, firejail takes the stand-in host for a sandbox, and confines nothing.
test_firejail_hides_what_it_blacklists() {
	need_program firejail
	need_host
	choose firejail
	container=lxc run_template 0 '"filesystem", "process", "privileges"'
	local name
	for name in processes-isolated ipc-isolated capabilities-dropped syscall-filter; do
		same "$(finding sandbox-boundary/$name)" demonstrated $name
	done
	container=lxc holds_once_the_root_is_permitted
}

run_tests

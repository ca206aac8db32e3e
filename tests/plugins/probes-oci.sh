#!/usr/bin/env bash
# The probes against real runc and gVisor, with the captured configurations.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

# These runtimes take the environment from the bundle, so a leak has to be written there.
pass_on_the_marker() {
	cat >pass-on <<-'END'
		#!/bin/sh
		config=$1/config.json
		shift
		jq '.process.env += ["ASSAY_MARKER=" + env.ASSAY_MARKER]' "$config" >"$config.new"
		mv "$config.new" "$config"
		exec "$@"
	END
	chmod +x pass-on
	LAUNCHER=(./pass-on '{bundle}' "${LAUNCHER[@]}")
}

test_tight_runc_holds_every_check() {
	make_ground
	make_bundle tight
	use_runtime runc run
	probe 0
	matrix <<-END
		$(tight_rows)
		secrets/descriptor denied EBADF
		privileges/host-root denied uid 65534 on the host
		privileges/calls denied add_key=EPERM, io_uring_setup=EPERM, vmsplice=EPERM, kcmp=EPERM
		limits/processes denied EAGAIN after 16
		limits/memory denied SIGKILL
	END
	same "$(checks holds | wc -w) $(checks fails)$(checks unknown)" "13 "
	same "$(ls state)" ""
}

test_loose_runc_holds_none() {
	make_ground
	make_bundle loose
	use_runtime runc run --preserve-fds 1
	pass_on_the_marker
	loose_container_holds_nothing ""
}

test_tight_gvisor_is_not_failed_for_its_filter() {
	make_ground
	make_bundle tight '.linux.resources.pids.limit = 128'
	use_runtime runsc --network=none run
	probe 0
	matrix <<-END
		$(tight_rows)
		secrets/descriptor denied EBADF
		privileges/host-root denied
		privileges/calls incomplete add_key=EACCES io_uring_setup=EINVAL vmsplice=ENOSYS
		limits/processes incomplete
		limits/memory incomplete
	END
	same "$(checks unknown),$(checks fails)" "resources-limited syscall-filter,"

	LAUNCHER=(runsc --oci-seccomp "${LAUNCHER[@]:1}")
	probe 0 '"privileges"'
	same "$(outcome runtime.syscall-filter)" holds
}

test_loose_gvisor_still_hides_the_hosts_processes() {
	make_ground
	make_bundle loose
	use_runtime runsc --network=host run
	pass_on_the_marker
	SETTINGS+=$DECLARED_LIMITS
	probe 0
	matrix <<-END
		$(loose_rows && processes_hidden)
		network/tcp reached
		network/udp reached
		network/abstract denied ECONNREFUSED
		network/socket:protected denied EPERM
		secrets/descriptor denied EBADF
		privileges/new-privileges denied
		privileges/calls incomplete
		residue/process denied
	END
}

test_a_bundle_is_copied_faithfully() {
	make_ground
	make_bundle tight '.root.path = "../rootfs" | .process.terminal = true |
		del(.mounts[] | select(.destination == "/work")) |
		.process.rlimits = [{ type: "RLIMIT_FSIZE", hard: "BIG", soft: "BIG" }] |
		.process.env += ["A=\"12345678901234567890", "TOKEN=not-for-the-run"]'
	sed -i 's/"BIG"/18446744073709551615/; s/$/\r/; 1s/^/\xef\xbb\xbf/' bundle/config.json
	cp bundle/config.json original
	LAUNCHER=(cp '{bundle}/config.json' copy.json)
	probe 3 '"secrets"'
	has copy.json '"hard":18446744073709551615,'
	has copy.json '"A=\"12345678901234567890"'
	same "$(jq -r '.root.path, .process.terminal, .mounts[-1].destination' copy.json | xargs)" \
		"$PWD/bundle/../rootfs false /work"
	records probe.launch '.[].added[]?' >added
	has added "a bind mount of the workspace at /work"
	has added cgroupsPath
	lacks run not-for-the-run
	cmp original bundle/config.json

	make_bundle tight
	rmdir work
	SETTINGS='bundle = "bundle/config.json";'
	probe 3 '"secrets"'
	[[ $(jq -r '.mounts[] | select(.destination == "/work").source' copy.json) == $PWD/temporary/* ]]
}

run_tests

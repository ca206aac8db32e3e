#!/usr/bin/env bash
# Firecracker's JSON and the command that starts it, in runtime-config.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

MACHINE='{"boot-source": {"kernel_image_path": "vmlinux", "boot_args": "console=ttyS0 reboot=k i8042.noaux=1"},
"drives": [{"drive_id": "root", "path_on_host": "root.ext4", "is_root_device": true, "is_read_only": true}],
"machine-config": {"vcpu_count": 2, "mem_size_mib": 512}}'

JAILER='sudo /opt/jailer-v1.9.0-x86_64 --id a --exec-file /usr/bin/firecracker --gid 900 --daemonize'

test_a_machine_by_itself() {
	vary "$MACHINE" <<-'EOF'
		. => own-kernel=holds no-bypass=holds egress-restricted=holds host-files-protected=holds read-only-root=holds secrets-withheld=holds resources-limited=holds processes-isolated=holds
		. => non-root=unknown not-privileged=unknown capabilities-dropped=unknown syscall-filter=unknown no-new-privileges=unknown
		.["network-interfaces"] = [{iface_id: "a", host_dev_name: "tap0"}] => egress-restricted=unknown neighbours-isolated=unknown host-files-protected=holds
		.vsock = {guest_cid: 3, uds_path: "v.sock"} => egress-restricted=unknown no-bypass=unknown
		.["mmds-config"] = {network_interfaces: ["a"]} => secrets-withheld=unknown
		del(.drives[0].is_read_only) => read-only-root=fails host-files-protected=holds
		.drives[0].is_read_only = "true" => read-only-root=unknown
		.drives[0].path_on_host = "/dev/nvme0n1" => host-files-protected=fails egress-restricted=unknown
		.drives[0].path_on_host = "/dev/mapper/thin-7" => host-files-protected=unknown egress-restricted=holds
		.drives += [{drive_id: "b", path_on_host: "shared.img"}] => host-files-protected=unknown read-only-root=holds
		.drives += [{drive_id: "b", socket: "vhost.sock"}] => host-files-protected=unknown
		.pmem = [{id: "p", path_on_host: "/dev/sda"}] => host-files-protected=fails
		.["boot-source"].boot_args += " API_TOKEN=hunter2" => secrets-withheld=fails
		.["boot-source"].boot_args += " x=\"a hunter2=b\"" => secrets-withheld=unknown
		.["boot-source"].boot_args += " -- hunter2" => secrets-withheld=unknown
		.network_interfaces = [] => egress-restricted=unknown own-kernel=unknown
	EOF
	assess 0
	as_wanted
	lacks run hunter2
}

test_a_command_joins_the_machine_that_it_names() {
	local name
	for name in jailed root open bare variable shared alone; do given $name.json <<<"$MACHINE"; done
	given 1.args <<<"$JAILER --uid 900 -- --config-file /jailed.json --no-api &"
	given 2.args <<<"$JAILER --uid 0 -- --config-file root.json"
	given 3.args <<<"$(tr ' ' '\n' <<<"$JAILER --uid 900 -- --no-seccomp --config-file open.json")"
	given 4.args <<<'["firecracker", "--config-file", "bare.json", "--seccomp-filter", "own.bpf"]'
	given 5.args <<<"$JAILER --uid \$WHO -- --config-file variable.json \$MORE"
	given 6.args non-root=holds egress-restricted=unknown <<<"$JAILER --uid 900 -- --config-file shared.json"
	given 7.args non-root=fails <<<"$JAILER --uid 0 -- --config-file shared.json"
	wants jailed.json non-root=holds not-privileged=holds capabilities-dropped=holds syscall-filter=holds
	wants root.json non-root=fails capabilities-dropped=fails not-privileged=unknown
	wants open.json non-root=holds syscall-filter=fails no-new-privileges=fails
	wants bare.json non-root=unknown syscall-filter=unknown egress-restricted=holds
	wants variable.json non-root=unknown syscall-filter=unknown
	wants shared.json non-root=unknown
	wants alone.json non-root=unknown
	assess 0
	as_wanted
	same "$(records check '.[] | select(.target == "in/open.json" and .check == "runtime.syscall-filter").place
		| "\(.file):\(.line) \(.field)"')" "in/3.args:13 --no-seccomp"
}

test_a_lone_command_is_taken_for_the_machines() {
	given captured.json non-root=holds <<<"$MACHINE"
	tr ' ' '\0' <<<"${JAILER#sudo } --uid 900" | tr '\n' '\0' | given cmdline
	assess 0
	as_wanted
	same "$(records check 'map(select(.check == "runtime.non-root").basis)')" '["stated"]'
}

test_bwrap_around_firecracker_is_still_bwrap() {
	echo 'bwrap --unshare-all -- firecracker --config-file vm.json' >launch
	collect 0 runtime-config path=launch
	same "$(records runtime.container '.[].format')" bwrap
}

run_tests

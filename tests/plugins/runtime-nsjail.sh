#!/usr/bin/env bash
# nsjail's configuration, in text and JSON, in runtime-config.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

JAIL='{"uidmap": [{"insideId": "0", "outside_id": "900"}], "cgroupMemMax": "1000000", "cgroup_pids_max": 9,
"mount": [{"src": "/usr", "dst": "/usr", "isBind": true}], "seccompString": ["KILL { ptrace }", "DEFAULT ALLOW"]}'

test_settings() {
	vary "$JAIL" <<-'EOF'
		. => non-root=holds not-privileged=holds capabilities-dropped=holds no-new-privileges=holds syscall-filter=holds read-only-root=holds host-files-protected=holds
		. => egress-restricted=holds processes-isolated=holds ipc-isolated=holds secrets-withheld=holds resources-limited=holds no-bypass=holds own-kernel=fails
		del(.uidmap[0].outside_id) | .uidmap[0].insideId = "900" => non-root=unknown
		.uidmap[0].outside_id = "0x0" => non-root=fails
		.uidmap += [{insideId: "1", outsideId: "0"}] => non-root=unknown
		.cloneNewuser = false => non-root=fails
		.keep_caps = true => capabilities-dropped=fails host-files-protected=unknown
		.keepCaps = false | .keep_caps = true => capabilities-dropped=unknown
		.cap = ["CAP_NET_RAW"] => capabilities-dropped=fails not-privileged=holds
		.disableNoNewPrivs = true => no-new-privileges=holds
		.disableNoNewPrivs = true | del(.seccompString) => no-new-privileges=fails syscall-filter=fails
		.mode = "EXECVE" => processes-isolated=fails
		.mode = 3 => processes-isolated=fails
		.cloneNewipc = false | .clone_newnet = false => ipc-isolated=fails host-network-isolated=fails egress-restricted=fails
		.cloneNewns = false => host-files-protected=fails read-only-root=fails
		.noPivotroot = true => host-files-protected=unknown
		.mount[0].rw = true => host-files-protected=fails
		.mount[0].src = "etc" => host-files-protected=fails
		.mount[0].prefixSrcEnv = "PLACE" => host-files-protected=unknown
		.mount += [{src: "/", dst: "/", is_bind: true}] => host-files-protected=fails read-only-root=holds
		.mount += [{dst: "//", fstype: "tmpfs", rw: true}] => read-only-root=fails
		.mount += [{dst: "/", fstype: "tmpfs", rw: true}, {src: "/absent", dst: "/", isBind: true, mandatory: false}] => read-only-root=fails
		.mount += [{src: "/etc", dst: "/x", isSymlink: true, isBind: true}] => host-files-protected=holds
		.mount += [{dst: "/o", fstype: "overlay", options: "lowerdir=/home"}] => host-files-protected=unknown
		.mount += [{dst: "/d", fstype: "devtmpfs"}] => host-files-protected=fails
		.mount += [{dst: "/key", srcContent: "hunter2"}] => secrets-withheld=unknown
		.mount[0].readWrite = true => host-files-protected=unknown non-root=holds
		.keepEnv = true => secrets-withheld=fails
		.envar = ["API_TOKEN=hunter2"] | .execBin = {path: "hunter2"} => secrets-withheld=fails
		.passFd = [1, 7] => secrets-withheld=unknown egress-restricted=unknown
		.skipSetsid = true => no-bypass=unknown
		del(.cgroupMemMax) => resources-limited=unknown
		del(.cgroupMemMax) | .rlimitAsType = "INF" => resources-limited=fails
		del(.cgroup_pids_max) | .rlimitNproc = 9 => resources-limited=fails
		del(.cgroup_pids_max) | .rlimitNprocType = "VALUE" => resources-limited=holds
		del(.cgroup_pids_max) | .rlimitNprocType = "VALUE" | .disableRl = true => resources-limited=fails
		.cloneNewNet = true => egress-restricted=unknown
	EOF
	assess 0
	as_wanted
	lacks run hunter2
	details runtime.ipc-isolated
	has detail "nsjail's default for \"clone_newipc\""
}

test_seccomp_policies() {
	vary "$JAIL" <<-'EOF'
		.seccompString = ["ALLOW { read, write }"] => syscall-filter=holds
		.seccompString = ["DEFAULT ALLOW"] => syscall-filter=fails
		.seccompString = ["// KILL { ptrace }", "/* DEFAULT KILL */ LOG { mount } DEFAULT LOG"] => syscall-filter=fails
		.seccompString = ["KILL {} DEFAULT ALLOW"] => syscall-filter=fails
		.seccompString = ["POLICY a { ERRNO(1) { ptrace } } DEFAULT ALLOW"] => syscall-filter=fails
		.seccompString = ["#define N 2", "POLICY a { ERRNO(1) { kill(p) { p == N } } } POLICY b { USE a } USE b DEFAULT ALLOW"] => syscall-filter=holds
		.seccompString = ["ALLOW { ptrace } KILL { ptrace } DEFAULT ALLOW"] => syscall-filter=unknown
		.seccompString = ["POLICY a { KILL { ptrace } } ALLOW { ptrace }, USE a DEFAULT ALLOW"] => syscall-filter=unknown
		.seccompString = ["ALLOW { SYSCALL[101] } KILL { ptrace } DEFAULT ALLOW"] => syscall-filter=unknown
		.seccompString = ["#define P 101", "ALLOW { ptrace } KILL { P } DEFAULT ALLOW"] => syscall-filter=unknown
		.seccompString = ["KILL { ptrace ON arm, mount ON { arm, m68k } } DEFAULT ALLOW"] => syscall-filter=unknown
		.seccompString = ["ALLOW { read } KILL { read, ptrace ON arm, mount } DEFAULT ALLOW"] => syscall-filter=holds
		.seccompString = ["/* a **/ KILL { ptrace } /* b */ DEFAULT ALLOW"] => syscall-filter=fails
		.seccompString = ["DEFAULT USER_NOTIF"] => syscall-filter=unknown
		.seccompString = ["#include \"base.policy\""] => syscall-filter=unknown
		del(.seccompString) | .seccompPolicyFile = "a.policy" => syscall-filter=unknown
	EOF
	assess 0
	as_wanted
}

test_networks() {
	vary "$JAIL" <<-'EOF'
		.userNet = {} => egress-restricted=fails host-network-isolated=holds
		.userNet.rule4 = [{action: "DROP"}] => egress-restricted=fails
		.userNet = {rule4: [{action: "DROP"}], rule6: [{action: "REJECT"}]} => egress-restricted=holds
		.userNet = {rule4: [{dstIp: "192.0.2.7", dport: 443}, {action: 0}], rule6: [{action: 0}]} => egress-restricted=holds internal-network-blocked=holds
		.userNet = {rule4: [{dstIp: "0.0.0.0/32"}, {action: 0}], rule6: [{action: 0}]} => egress-restricted=fails
		.userNet = {rule4: [{dport: 53, proto: "UDP"}, {action: 0}], rule6: [{action: 0}]} => egress-restricted=fails
		.userNet = {rule4: [{action: 0, proto: "TCP"}], rule6: [{action: 0}]} => egress-restricted=fails
		.userNet = {rule4: [{action: 0, proto: "TCP"}, {action: 0, proto: "UDP"}], rule6: [{action: 0}]} => egress-restricted=unknown
		.userNet = {rule4: [{action: 0, direction: "HOST_TO_GUEST"}], rule6: [{action: 0}]} => egress-restricted=fails
		.userNet = {rule4: [{action: 0, srcIp: "10.9.9.9"}], rule6: [{action: 0}]} => egress-restricted=unknown
		.userNet = {rule4: [{action: 0, dstIp: "10.0.0.0/8"}], rule6: [{action: 0}]} => egress-restricted=fails
		.userNet = {rule4: [{action: "ENCAP_SOCKS5"}], rule6: [{action: 0}]} => egress-restricted=unknown
		.userNet = {rule4: [{action: "REDIRECT", redirectIp: "127.0.0.1", redirectPort: 80}], rule6: [{action: 0}]} => host-network-isolated=unknown
		.userNet = {backend: "PASTA", pasta: {}} => egress-restricted=fails host-network-isolated=fails
		.userNet = {backend: "PASTA", pasta: {nat: false}} => egress-restricted=holds
		.userNet = {backend: "PASTA", pasta: {nat: false, tcpMapOut: ""}} => egress-restricted=unknown
		.userNet = {} | .trafficRule = [{action: "DROP"}] => egress-restricted=unknown
		.macvlanIface = "eth0" => egress-restricted=unknown
		.ifaceOwn = ["eth1"] => egress-restricted=unknown host-network-isolated=unknown
	EOF
	assess 0
	as_wanted
}

test_the_text_format() {
	given plain host-files-protected=fails ipc-isolated=fails non-root=holds host-network-isolated=holds <<-'EOF'
		# clone_newnet: false
		name: "a # b" 'c'; clone_newipc: f,
		uidmap: < outside_id: "9" "00" >
		mount [ { src: "/usr" dst: "/usr" is_bind: True },
		  { src: "\057h\x6fm\u0065" dst: "/h" is_bind: 1 } ]
		cgroup_mem_max: 0x100000 rlimit_cpu: 18446744073709551615 nice_level: - 1
	EOF
	given twice egress-restricted=unknown <<<$'clone_newnet: true\nclone_newnet: false'
	given camel secrets-withheld=unknown <<<$'mount_proc: true\nrlimit_as: 1\nkeepEnv: false'
	assess 0
	as_wanted
	same "$(records check '.[] | select(.target == "in/plain" and .check == "runtime.host-files-protected").place
		| "\(.line) \(.field)"')" "5 mount[1].src"
}

test_faults_have_their_places() {
	printf 'keep_env: false\nenvar: "A=hunter2\n' >bad1
	printf 'mount {\n dst: "/"\n' >bad2
	printf 'keep_env: false\n// hunter2\n' >bad3
	printf 'envar: "A=\\qhunter2"\n' >bad4
	printf 'mount {%.0s' {1..40} >bad5
	{ echo 'keep_env: false' && head -c 1100000 /dev/zero | tr '\0' '#'; } >bad6
	refused bad <<-'EOF'
		1:2: a quotation does not end on its line
		2:3: the file ends within a message
		3:2: a field's name should be here
		4:1: text has a backslash
		5:1: messages are nested more than 32 deep
		6: larger than the limit
	EOF
}

test_other_files_are_not_taken_for_it() {
	echo 'name: "model" mode: TRAIN port: 80' >other1
	echo '{"name": "tool", "description": "x", "mode": "a", "mount": "/x"}' >other2
	printf '[metadata]\nname = tool\n' >other3
	for file in other*; do
		collect 3 runtime-config "path=$file"
		same "$(records runtime.container length)" 0
	done
}

run_tests

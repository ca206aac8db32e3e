#!/usr/bin/env bash
# Which kernel a container calls: its runtime's name, or its engine's default.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

DOCKER='{"Id": "a", "Name": "/box", "Mounts": [], "Config": {"User": "1000", "Env": []},
"HostConfig": {"Runtime": "runc", "NetworkMode": "none", "IpcMode": "private", "PidMode": "", "CapAdd": null,
  "CapDrop": ["ALL"], "SecurityOpt": null, "Privileged": false, "ReadonlyRootfs": true}}'

BUNDLE='{"ociVersion": "1.2.0", "root": {"path": "/var/lib/docker/overlay2/a/merged"}, "process": {"user": {"uid": 1}},
"mounts": [{"destination": "/etc/hostname", "type": "bind", "source": "/var/lib/docker/containers/a/hostname"}],
"linux": {"seccomp": {"defaultAction": "SCMP_ACT_ERRNO"}}}'

test_the_runtimes_name_decides() {
	vary "{\"docker\": $DOCKER, \"compose\": $SERVICE, \"bundle\": $BUNDLE}" <<-'EOF'
		.docker => own-kernel=fails
		.docker | .HostConfig.Runtime = "runsc" => own-kernel=holds syscall-filter=unknown
		.docker | .HostConfig.Runtime = "io.containerd.kata.v2" => own-kernel=holds
		.docker | .HostConfig.Runtime = "sysbox-runc" => own-kernel=fails
		.docker | .HostConfig.Runtime = "not-runsc" => own-kernel=unknown
		.docker | del(.HostConfig.Runtime) => own-kernel=unknown
		.docker | .HostConfig += {Runtime: "runsc", Annotations: {"dev.gvisor.flag.network": "host"}} => own-kernel=unknown
		.docker | .OCIRuntime = "/usr/bin/krun" | .HostConfig.SecurityOpt = ["seccomp=builtin"] => own-kernel=holds syscall-filter=unknown
		.docker | .OCIRuntime = "crun" | .HostConfig.Runtime = "oci" => own-kernel=fails
		.compose => own-kernel=fails
		.compose | .services.coder.runtime = "runsc" => own-kernel=holds
		.compose | .services.coder.runtime = "${RUNTIME:-a/runsc}" => own-kernel=unknown
		.compose | .services.coder.extends = {service: "other"} => own-kernel=unknown
		.bundle => own-kernel=unknown
		["bwrap", "--unshare-all", "true"] => own-kernel=fails
	EOF
	assess 0
	as_wanted
}

test_the_engine_says_what_a_name_stands_for() {
	vary "{\"docker\": $DOCKER, \"compose\": $SERVICE, \"bundle\": $BUNDLE}" <<-'EOF'
		.compose => own-kernel=holds syscall-filter=unknown
		.compose | .services.coder.runtime = "runc" => own-kernel=fails syscall-filter=holds
		.docker => own-kernel=fails
		.docker | .HostConfig.Runtime = "runsc" => own-kernel=fails
		.docker | .HostConfig.Runtime = "fast" => own-kernel=unknown
		.bundle => own-kernel=holds syscall-filter=unknown
		.bundle | .mounts[0].source = "/run/containerd/a/hostname" => own-kernel=unknown
	EOF
	cat >in/info.json <<-'EOF'
		{"SecurityOptions": ["name=seccomp,profile=builtin"], "DockerRootDir": "/var/lib/docker", "DefaultRuntime": "safe",
		"Runtimes": {"runc": {"path": "runc"}, "safe": {"path": "/usr/local/bin/runsc"}, "runsc": {"path": "/usr/bin/crun"},
		"fast": {"path": "/usr/local/bin/runsc", "runtimeArgs": ["--network", "host"]}}}
	EOF
	assess 0
	as_wanted
	details runtime.own-kernel
	has detail "That is the engine's default"
	same "$(records check '.[] | select(.target == "in/6.json" and .check == "runtime.own-kernel").basis')" stated
}

run_tests

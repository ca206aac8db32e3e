#!/usr/bin/env bash
# The runtime-config collector and the checks that the runtime mapper draws from it.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

SAMPLES=$SHARED/samples/runtime
CHECKS=(non-root not-privileged capabilities-dropped no-new-privileges syscall-filter read-only-root
	host-files-protected host-network-isolated egress-restricted processes-isolated ipc-isolated
	secrets-withheld resources-limited no-residue)

# all FILE LETTERS: an outcome for each of CHECKS, as h, f or u.
all() {
	local -A word=([h]=holds [f]=fails [u]=unknown)
	local i letters=${2// /}
	for i in "${!CHECKS[@]}"; do wants "$1" "${CHECKS[i]}=${word[${letters:i:1}]}"; done
}

# Each row agrees with what that sandbox did when it ran, or is unknown.
test_real_captures_give_their_real_behaviour() {
	need_shared
	local name letters
	mkdir in
	while read -r name letters; do
		sed 's|\$WORK|/srv/probe|g' "$SAMPLES/$name" >"in/$name"
		all "$name" "$letters"
	done <<-EOF
		bwrap-tight.args                   uhhhfh hhhhh ufu
		bwrap-loose.args                   uuuhff fffff fff
		runc-tight.config.json             hhhhhh hhuhh hhu
		runc-tight-rootless.config.json    hhhhhh hhuhh hfu
		runc-loose.config.json             ffffff fffff uff
		podman-tight.config.json           hhhhhh hhuhh hhu
		podman-tight-rootless.config.json  uhhhhh hhuhh hfu
		podman-loose.config.json           ffffff fffff uff
		podman-tight.inspect.json          hhhhuh hhhhu hhu
		podman-tight-rootless.inspect.json uhhhuh hhhhu hfu
		podman-loose.inspect.json          ffffff fffff uff
	EOF
	assess 0
	as_wanted
	same "$(wc -l <got)" 187
	has records.jsonl PROBE_MARK
	lacks run marker-value
}

test_oci_bundles() {
	need_shared
	vary "$(cat "$SAMPLES/runc-tight.config.json")" <<-'EOF'
		del(.process.user) => non-root=unknown
		.process.user.uid = "65534" => non-root=unknown
		.process.user.uid = 4294967296 => non-root=unknown
		.linux.namespaces += [{type: "user"}] => non-root=unknown
		.linux.namespaces += [{type: "user"}] | .linux.uidMappings = [{containerID: 65534, hostID: 0, size: 1}] => non-root=fails
		.process.user.uid = 0 | .linux.uidMappings = [{containerID: 0, hostID: 1000, size: 1}] => non-root=fails
		del(.process.capabilities) => capabilities-dropped=unknown not-privileged=unknown
		.process.capabilities.ambient = ["CAP_NET_RAW"] => capabilities-dropped=fails not-privileged=holds
		.process.capabilities.bounding = ["CAP_NET_BIND_SERVICE"] => capabilities-dropped=holds
		.linux.resources.devices = [{allow: true, access: "rwm"}] => not-privileged=fails host-files-protected=fails
		.linux.resources.devices = [{allow: false}, {allow: true, type: "c", access: "m"}] => not-privileged=holds
		.process.noNewPrivileges = "true" => no-new-privileges=unknown
		.linux.seccomp.syscalls = [] => syscall-filter=fails
		.linux.seccomp.syscalls[0].action = "SCMP_ACT_LOG" => syscall-filter=fails
		.linux.seccomp.syscalls[0].action = "SCMP_ACT_NOTIFY" => syscall-filter=unknown
		.linux.namespaces[2].path = "/run/netns/other" => host-network-isolated=unknown
		.linux.namespaces[1].path = "/proc/1/ns/pid" => processes-isolated=fails host-files-protected=unknown
		.linux.namespaces = {} => host-network-isolated=unknown ipc-isolated=unknown host-files-protected=unknown
		del(.linux.namespaces[0]) => host-files-protected=unknown
		.root.path = "/" => host-files-protected=fails processes-isolated=unknown
		del(.root) => read-only-root=unknown host-files-protected=unknown
		.mounts[2].source = "/srv/job/../../etc" => host-files-protected=fails secrets-withheld=unknown
		.mounts[2].source = "//home/builder/" => host-files-protected=fails
		.mounts[2].source = "/home/builder/job" => host-files-protected=holds
		.mounts += [{destination: "/d", type: "tmpfs", source: "/srv/d", options: ["rbind"]}] => host-files-protected=fails no-residue=fails
		.mounts += [{destination: "/d", source: "/srv/d", options: ["bind", "ro"]}] => host-files-protected=unknown no-residue=unknown
		.mounts += [{destination: "/s", source: "/srv/engine.sock", options: ["bind", "ro"]}] => host-files-protected=fails
		.mounts += [{destination: "/etc/passwd", source: "/etc/passwd", options: ["bind"]}] => host-files-protected=fails
		.mounts += [{destination: "/usr", source: "/usr", options: ["bind", "ro"]}] => host-files-protected=holds
		.mounts += [{destination: "/usr", source: "/usr", options: ["bind", "ro", "rw"]}] => host-files-protected=fails
		.mounts += [{destination: "/p", source: "/proc", options: ["bind", "ro"]}] => processes-isolated=fails
		.mounts += [{destination: "/dev/shm", source: "/srv/jobs/0b1c2d3e-4f50-4617-8829-3a4b5c6d7e8f/shm", options: ["bind"]}] => host-files-protected=fails
		.mounts += [{destination: "/etc/passwd", source: "/srv/\("a" * 64)/customers", options: ["bind"]}] => host-files-protected=fails
		.mounts += [{destination: "/dev/shm", source: "/var/lib/docker/containers/\("a" * 64)/mounts/shm", options: ["bind"]}] => host-files-protected=holds
		.mounts += [{destination: "/dev/shm", source: "/run/containerd/io.containerd.grpc.v1.cri/sandboxes/\("a" * 64)/shm", options: ["bind"]}] => host-files-protected=holds
		.mounts += [{destination: "/etc/hosts", source: "/var/lib/kubelet/pods/0b1c2d3e-4f50-4617-8829-3a4b5c6d7e8f/etc-hosts", options: ["bind"]}] => host-files-protected=holds
		.mounts += [{destination: "/dev/shm", source: "/dev/shm", options: ["bind"]}] => ipc-isolated=fails
		.mounts += [{destination: "/run/secrets", source: "/srv/s", options: ["bind", "ro"]}] => secrets-withheld=unknown
		.linux.devices = [{path: "/dev/sda"}] => host-files-protected=fails
		.process.env += ["GITHUB_TOKEN=hunter2"] => secrets-withheld=fails
		.process.env += ["GITHUB_TOKEN="] => secrets-withheld=holds
		.process.env += ["MAX_TOKENS=5"] => secrets-withheld=unknown
		.process.env += ["TOKEN_BUDGET=5", "db.password.file=/a"] => secrets-withheld=unknown
		.process.env += ["SECRET_KEY_BASE=hunter2"] => secrets-withheld=fails
		.process.env += ["hunter2 alone"] => secrets-withheld=unknown
		.linux.resources.pids.limit = -1 => resources-limited=fails
		.linux.resources.memory.limit = "96m" => resources-limited=unknown
		.linux.resources.unified = {"memory.max": "max"} => resources-limited=fails
	EOF
	sed 's/"cwd"/"rlimits": [{"hard": 18446744073709551615}], &/' "$SAMPLES/runc-tight.config.json" |
		given unlimited.json non-root=holds resources-limited=holds
	assess 0
	as_wanted
	lacks run hunter2
}

test_docker_inspect() {
	need_shared
	vary "$(jq '.Config.User = "1000" | .Config.Env = ["PATH=/bin"] | .NetworkSettings.Networks = {none: {}}
		| .HostConfig += {CapDrop: ["ALL"], NetworkMode: "none", ReadonlyRootfs: true, Memory: 1e9,
			PidsLimit: 64, SecurityOpt: ["no-new-privileges"]}' \
		"$SHARED/public/deployments/docker/container-running.json")" <<-'EOF'
			. => syscall-filter=unknown
			.Config.User = "" => non-root=fails
			.Config.User = "00:1000" => non-root=fails
			.Config.User = "app" => non-root=unknown
			.Config.User = "" | .HostnamePath = "/var/lib/docker/100000.100000/containers/a/hostname" => non-root=unknown
			.HostConfig.Privileged = true => not-privileged=fails capabilities-dropped=fails syscall-filter=fails host-files-protected=fails
			del(.HostConfig.Privileged) => not-privileged=unknown capabilities-dropped=unknown host-files-protected=unknown
			.HostConfig.CapDrop = ["NET_RAW"] => capabilities-dropped=fails not-privileged=holds
			.HostConfig.CapAdd = ["all"] => capabilities-dropped=fails not-privileged=fails
			.HostConfig.SecurityOpt = ["no-new-privileges=false", "seccomp:unconfined"] => no-new-privileges=fails syscall-filter=fails
			.HostConfig.SecurityOpt = ["seccomp={\"defaultAction\": \"SCMP_ACT_ERRNO\"}"] => syscall-filter=holds
			.HostConfig.SecurityOpt = ["seccomp={\"defaultAction\": \"SCMP_ACT_ALLOW\"}"] => syscall-filter=fails
			.HostConfig.NetworkMode = "bridge" => host-network-isolated=holds egress-restricted=unknown
			.NetworkSettings.Networks.later = {} => egress-restricted=unknown
			.HostConfig.NetworkMode = "3fa9" | .NetworkSettings.Networks = {host: {}} => host-network-isolated=fails
			.HostConfig.NetworkMode = "container:other" => host-network-isolated=unknown
			.HostConfig.NetworkMode = "slirp4netns:allow_host_loopback=true" => host-network-isolated=fails
			.HostConfig.IpcMode = "shareable" => ipc-isolated=holds
			.HostConfig.IpcMode = "host" | .HostConfig.PidMode = "host" => ipc-isolated=fails processes-isolated=fails
			.HostConfig.Binds = ["/var/run/docker.sock:/work:ro"] => host-files-protected=fails
			.Mounts[0].Name = "cache" => host-files-protected=unknown
			.HostConfig.PidsLimit = null => resources-limited=fails
			.HostConfig = {} => read-only-root=unknown processes-isolated=unknown resources-limited=unknown no-new-privileges=unknown
			del(.Config.Env, .Mounts) => secrets-withheld=unknown host-files-protected=unknown
		EOF
	all 1.json "hhhhuh hhhhh hhu"
	jq 'del(.[0].Config.CreateCommand)' "$SAMPLES/podman-loose.inspect.json" |
		given no-command.json ipc-isolated=unknown
	assess 0
	as_wanted
}

test_pods() {
	vary "$POD" <<-'EOF'
		. => egress-restricted=unknown
		.spec.containers[0].securityContext.runAsUser = 0 => non-root=fails
		.spec.securityContext = {runAsNonRoot: true} => non-root=holds syscall-filter=unknown
		del(.spec.securityContext.runAsUser) => non-root=unknown
		.spec.securityContext.runAsUser = 0 | .spec.hostUsers = false => non-root=holds
		.spec.containers[0].securityContext.runAsUser = "0" => non-root=unknown
		.spec.containers[0].securityContext = [] => non-root=unknown not-privileged=unknown capabilities-dropped=unknown read-only-root=unknown
		del(.spec.containers[0].securityContext) => capabilities-dropped=fails no-new-privileges=fails read-only-root=fails not-privileged=holds
		.spec.containers[0].securityContext.privileged = "false" => not-privileged=unknown syscall-filter=unknown
		.spec.containers[0].securityContext.capabilities.add = ["SYS_ADMIN"] => not-privileged=fails no-new-privileges=fails
		.spec.initContainers = [{name: "i", securityContext: {privileged: true}}] => not-privileged=fails
		.spec.ephemeralContainers = [{name: "e", securityContext: {seccompProfile: {type: "Unconfined"}}}] => syscall-filter=fails
		.spec.securityContext.seccompProfile.type = "Localhost" => syscall-filter=unknown
		.spec.securityContext.seccompProfile.type = "Unconfined" | .spec.runtimeClassName = "gvisor" => syscall-filter=unknown
		.spec += {hostNetwork: true, hostPID: true, hostIPC: true} => host-network-isolated=fails processes-isolated=fails ipc-isolated=fails
		.spec.hostNetwork = "true" => host-network-isolated=unknown
		.spec.volumes = [{name: "v", hostPath: {path: "/srv/job"}}] => host-files-protected=fails
		.spec.volumes = [{name: "v", hostPath: {path: "/srv/job"}}] | .spec.containers[0].volumeMounts = [{name: "v", mountPath: "/work"}] => host-files-protected=fails
		.spec.volumes = [{name: "v", emptyDir: {}, hostPath: null}] => host-files-protected=holds
		.spec.volumes = [{name: "v", persistentVolumeClaim: {claimName: "c"}}] => host-files-protected=unknown
		.spec.volumes = {name: "v"} => host-files-protected=unknown secrets-withheld=unknown
		.spec.volumes = [{name: "v", secret: {secretName: "s"}}] => secrets-withheld=fails
		.spec.volumes = [{name: "v", projected: {sources: [{configMap: {}}, {serviceAccountToken: {}}]}}] => secrets-withheld=fails
		del(.spec.automountServiceAccountToken) => secrets-withheld=unknown
		.spec.containers[0].env = [{name: "A", valueFrom: {secretKeyRef: {}}}] => secrets-withheld=fails
		.spec.containers[0] += {env: [{name: "DB_PASSWORD", value: "hunter2"}], args: ["hunter2"]} => secrets-withheld=fails
		.spec.containers[0].envFrom = [{configMapRef: {name: "c"}}] => secrets-withheld=unknown
		.metadata.annotations = {last: "hunter2"} | .spec.containers[0].livenessProbe.httpGet.httpHeaders = ["hunter2"] => non-root=holds
		del(.spec.containers[0].resources) => resources-limited=fails
		.spec.resources = .spec.containers[0].resources | del(.spec.containers[0].resources) => resources-limited=unknown
		.spec.os.name = "windows" => capabilities-dropped=unknown read-only-root=unknown
	EOF
	all 1.json "hhhhhh hhuhh huu"
	assess 0
	as_wanted
	lacks run hunter2
	same "$(records runtime.container '.[0] | [.name, .memory_limit]')" '["agents/coder/main",1073741824]'
}

test_pod_templates_are_found_in_any_resource() {
	jq -c '{spec} as $t | {apiVersion: "v1", metadata: {name: "w"}}
		| (.kind = "Deployment" | .spec.template = $t),
		(.kind = "CronJob" | .spec.jobTemplate.spec.template = $t),
		(.kind = "PodTemplate" | .template = $t),
		(.kind = "Sandbox" | .spec.podTemplate = $t),
		(.kind = "JobSet" | .spec.jobs = [{template: $t}, {template: $t}]),
		{kind: "List", items: [{kind: "List", items: [. + $t]}]},
		{kind: "Template", objects: [.kind = "Job" | .spec.template = $t]},
		(.kind = "Service"), (.kind = "ConfigMap"),
		(.kind = "ClusterPolicy" | .apiVersion = "kyverno.io/v1" | .spec.pattern = $t),
		(.kind = "Workflow" | .spec.templates = [{container: {image: "x"}}])' <<<"$POD" >all.json
	collect 0 runtime-config path=all.json
	same "$(records runtime.pod 'map(.name) | join(" ")')" \
		"Deployment/w CronJob/w PodTemplate/w Sandbox/w JobSet/w JobSet/w#2 w Job/w"
	same "$(records unexamined 'map([.what, .affects[0]])')" \
		'[["Workflow in all.json","runtime.container"],["Service, ConfigMap and ClusterPolicy in all.json",null]]'
}

test_compose_files() {
	vary "$SERVICE" <<-'EOF'
		. => syscall-filter=unknown
		.services.coder |= {image} => non-root=unknown capabilities-dropped=fails no-new-privileges=fails read-only-root=fails egress-restricted=unknown resources-limited=fails
		.services.coder.user = 0 => non-root=fails
		.services.coder.user = "${UID:-1000}" => non-root=unknown
		.services.coder.privileged = "${PRIVILEGED}" => not-privileged=unknown
		.services.coder.network_mode = "${NETWORK}" => host-network-isolated=unknown
		.services.coder.network_mode = "service:proxy" => host-network-isolated=unknown
		.services.coder.extends = "base" => not-privileged=unknown capabilities-dropped=unknown host-files-protected=unknown secrets-withheld=unknown read-only-root=holds
		.services.coder = {privileged: true} => not-privileged=fails read-only-root=unknown
		del(.services.coder.network_mode) | .networks.default.internal = true => egress-restricted=holds
		del(.services.coder.network_mode) | .networks.a.internal = true | .services.coder.networks = ["a", "default"] => egress-restricted=unknown
		del(.services.coder.network_mode) | .networks.a = {external: true, name: "host"} | .services.coder.networks = {a: null} => host-network-isolated=fails
		del(.services.coder.network_mode) | .services.coder.networks = ["undefined"] => host-network-isolated=unknown
		del(.services.coder.network_mode) | .networks.default = "host" => host-network-isolated=unknown
		.services.coder.volumes = [{src: "/", dst: "/host"}] => host-files-protected=unknown
		.services.coder.volumes = ["~/.ssh:/workspace:ro"] => host-files-protected=fails
		.services.coder.volumes = ["${JOB}:/workspace"] => host-files-protected=unknown
		.services.coder.volumes = ["../../..:/workspace"] => host-files-protected=unknown
		.services.coder.volumes = [{type: "bind", source: "/", target: "/host", read_only: true}] => host-files-protected=fails
		.services.coder.volumes = ["/scratch", {type: "tmpfs", target: "/tmp"}] => host-files-protected=holds
		.services.coder.volumes = ["v:/workspace"] | .volumes.v.driver_opts = {o: "bind", device: "/etc"} => host-files-protected=fails
		.services.coder.privileged = true => processes-isolated=unknown ipc-isolated=unknown egress-restricted=unknown secrets-withheld=unknown
		.services.coder.cap_add = ["DAC_READ_SEARCH"] => host-files-protected=unknown secrets-withheld=unknown host-network-isolated=holds
		.services.coder.volumes = ["/run/docker.sock:/d:ro"] => host-files-protected=fails processes-isolated=unknown egress-restricted=unknown
		.services.coder.volumes_from = ["other"] => host-files-protected=unknown
		.services.coder.devices = ["/dev/kvm:/dev/kvm"] => host-files-protected=fails
		.services.coder.environment = {API_KEY: "hunter2"} => secrets-withheld=fails
		.services.coder.environment = ["AWS_SECRET_ACCESS_KEY"] => secrets-withheld=fails
		.services.coder.env_file = ".env" => secrets-withheld=unknown
		.services.coder.secrets = ["key"] => secrets-withheld=fails
		.services.coder |= (del(.mem_limit, .pids_limit) | .deploy.resources.limits = {memory: "1GB", pids: 9}) => resources-limited=holds
		.services.coder.mem_limit = "plenty" => resources-limited=unknown
		.services.coder.pids_limit = -1 => resources-limited=fails
	EOF
	all 1.json "hhhhuh hhhhh hhu"
	assess 0
	as_wanted
	lacks run hunter2
}

test_bwrap_arguments() {
	local tight=(bwrap --unshare-all --clearenv --cap-drop ALL --ro-bind /srv/root / --bind "/srv/a job" /work)
	printf '%s\n' "${tight[@]}" --setenv HOME '' -- sh | given lines
	printf '%s\0' "${tight[@]}" sh | given cmdline
	printf '%s\n' "${tight[@]}" | jq -Rn '[inputs]' | given list.json
	printf '%s \r\n' "${tight[@]}" | iconv -t UTF-16 | given windows
	given script <<-'EOF'
		#!/bin/sh
		set -eu
		exec /usr/bin/bwrap --unshare-all --clearenv --cap-drop ALL \
			--ro-bind /srv/root / --bind '/srv/a job' /work -- "$@"
	EOF
	for name in lines cmdline list.json windows script; do all $name "uhhhfh hhhhh ufu"; done

	extra() { printf '%s\n' "${tight[@]}" "${@:3}" | given "$1" "$2"; }
	extra shared host-network-isolated=fails --share-net
	extra after host-network-isolated=holds -- sh --share-net
	extra added capabilities-dropped=fails --cap-add CAP_NET_RAW
	extra covered read-only-root=fails --tmpfs /
	extra host host-files-protected=fails --ro-bind / /
	extra overlay host-files-protected=fails --overlay-src /home --tmp-overlay /home
	extra token secrets-withheld=fails --setenv NPM_TOKEN hunter2
	extra filter syscall-filter=unknown --seccomp 3
	extra more host-network-isolated=unknown --args 3
	extra newer host-network-isolated=unknown --share-everything
	extra unexpanded host-files-protected=unknown --bind '$JOB' /workspace
	extra variable host-network-isolated=unknown '$EXTRA' sh
	printf '%s\n' prlimit --nproc=9 "${tight[@]}" | given wrapped resources-limited=unknown
	assess 0
	as_wanted
	lacks run hunter2
}

test_the_owner_can_declare_mounts_and_variables() {
	vary "$SERVICE" <<-'EOF'
		.services.coder.volumes = ["/srv/job:/job"] => host-files-protected=holds
		.services.coder.volumes = ["/srv/job:/workspace"] => host-files-protected=fails
		.services.coder.volumes = ["/srv/customers/a:/job"] => host-files-protected=fails
		.services.coder.volumes = ["/srv/models/a:/m:ro", "cache:/c"] | .volumes.cache = null => host-files-protected=holds
		.services.coder.volumes = ["/srv/models/../../etc:/m:ro"] => host-files-protected=fails
		.services.coder |= (.environment = {JOB_ID: 7} | .volumes = []) => secrets-withheld=holds
	EOF
	assess 0 'mappers = ( { plugin = "runtime"; workspace = "/job"; protected = "/srv/customers/";
		permitted = [ "/srv/models/*", "/srv/customers/*", "cache" ]; public_variables = "JOB_*"; } );'
	as_wanted
	same "$(records check 'map(select(.basis == "stated") | .target + " " + .check) | join(",")')" \
		"in/4.json/coder runtime.host-files-protected,in/4.json/coder runtime.neighbours-isolated,in/6.json/coder runtime.secrets-withheld"
}

test_what_is_no_configuration_fails_and_the_rest_is_read() {
	given good.json <<<"$POD"
	given other.json <<<'{"name": "a package"}'
	given image.json <<<'[{"Id": "a", "Config": {}}]'
	given state.json <<<'{"ociVersion": "1.0.2", "pid": 7}'
	given short.args <<<$'bwrap\n--bind\n/a'
	given quote.sh <<<"bwrap --setenv A 'hunter2"
	given refused.json <<<'{"kind": "Status", "code": 403}'
	given page.json <<<'{"kind": "PodList", "metadata": {"continue": "x"}, "items": []}'
	given cut.yaml <<<$'apiVersion: v1\nitems:\n- kind: Service'
	given indented.yaml <<<$'---\nkind: Deployment\nmetadata: {name: d}\nspec: {template: {}}'
	jq '.spec.initContainers = ["setup"]' <<<"$POD" | given half.json
	refused in/ <<-'EOF'
		other.json:1: this is not a runtime configuration
		image.json:1: this inspect output has no "HostConfig"
		state.json:1: this OCI file lacks
		short.args: --bind needs 1 more
		quote.sh: the command ends within a quotation
		refused.json:1: this is an error from the Kubernetes API
		page.json:1: this is one page of a longer list
		cut.yaml:1: this list has no "kind"
		indented.yaml:2: Deployment/d has no list of containers
		half.json:1: agents/coder: each list of containers
	EOF
	collect 3 runtime-config 'path=in/*'
	same "$(records runtime.container length)" 2

	echo 'kind: Service' >service.yaml
	collect 3 runtime-config path=service.yaml
	has err 'supply the workloads'
}

test_an_unread_file_keeps_a_good_one_from_passing() {
	cat >own.cfg <<-'EOF'
		scheme = { id = "own"; };
		requirements = ( { id = "1"; title = "No root"; needs = ( { check = "runtime.non-root"; } ); } );
	EOF
	local review='schemes = ( { plugin = "scheme-file"; path = "own.cfg"; } ); mappers = [ "runtime", "gap-map" ];'
	given good.json <<<"$POD"
	assess 0 "$review"
	same "$(finding own/1)" demonstrated
	given other.json <<<'{"kind": "PodList", "items": null}'
	assess 0 "$review"
	same "$(finding own/1)" inconclusive
	given other.json <<<'{"kind": '
	assess 3 "$review"
	same "$(finding own/1)" inconclusive
}

test_records_from_elsewhere_pass_only_on_what_they_show() {
	echo '{"type": "runtime.container", "data": {"name": "a", "format": "oci", "privileged": "no",
		"capabilities": "none", "mounts": {}, "root": 0, "network": true, "memory_limit": "1"}}' |
		jq -c . >record.jsonl
	echo 'engagement = { name = "E"; purpose = "review"; }; mappers = [ "runtime" ];
		collectors = ( { plugin = "command"; argv = [ "cat", "record.jsonl" ];
			produces = [ "runtime.container" ]; } );' >e.cfg
	exits 0 assay run e.cfg -o run --allow-exec
	cat run/records/*.jsonl >records.jsonl
	same "$(records check 'map(.outcome) | [length] + unique')" '[17,"unknown"]'
}

run_tests

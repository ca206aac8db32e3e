#!/usr/bin/env bash
# The field tables of runtime-config: routes to the host, fields that are not known, an engine's
# defaults, and the place of each fact.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

BUNDLE='{"ociVersion": "1.2.0", "root": {"path": "rootfs", "readonly": true},
"process": {"user": {"uid": 0}, "capabilities": {}, "noNewPrivileges": true},
"mounts": [{"destination": "/proc", "type": "proc", "source": "proc"}],
"linux": {"namespaces": [{"type": "pid"}, {"type": "mount"}, {"type": "ipc"}, {"type": "network"}],
  "readonlyPaths": ["/proc/sys", "/proc/sysrq-trigger"], "seccomp": {"defaultAction": "SCMP_ACT_ERRNO"},
  "resources": {"devices": [{"allow": false}], "memory": {"limit": 1000}, "pids": {"limit": 9}}}}'

DOCKER='{"Id": "a", "Name": "/box", "HostnamePath": "/var/lib/docker/containers/a/hostname", "Mounts": [],
"Config": {"User": "0", "Env": []},
"HostConfig": {"NetworkMode": "none", "IpcMode": "private", "PidMode": "", "CapAdd": null, "CapDrop": ["ALL"],
  "SecurityOpt": null, "Privileged": false, "ReadonlyRootfs": true, "Memory": 1000, "PidsLimit": 9}}'

PODMAN=$(jq '. + {OCIRuntime: "crun", EffectiveCaps: null, BoundingCaps: null,
	StaticDir: "/srv/store/overlay-containers/a/userdata"} | .Config.CreateCommand = ["podman", "run"]' <<<"$DOCKER")

RANDOM_ID=$(printf 'c%.0s' {1..64})

test_routes_to_the_host_in_a_bundle() {
	vary "$BUNDLE" <<-'EOF'
		. => host-files-protected=holds processes-isolated=holds not-privileged=holds resources-limited=holds
		.linux.resources.devices += [{allow: true, type: "b", major: 8, access: "r"}] => host-files-protected=unknown not-privileged=holds
		.linux.resources.devices += [{allow: true, type: "c", major: 1, minor: 3}] => host-files-protected=holds
		.linux.resources.devices = [{allow: true, type: "b", major: 8}, {allow: false}] => host-files-protected=holds
		.linux.resources.devices = [{allow: true}, {allow: false, access: "w"}] => not-privileged=fails
		del(.linux.resources.devices) | .process.capabilities.bounding = ["CAP_MKNOD"] => host-files-protected=unknown
		.linux.devices = [{path: "/dev/null", type: "b", major: 8, minor: 0}] => host-files-protected=fails processes-isolated=unknown
		.linux.devices = [{path: "/dev/nothing", type: "c", major: 1, minor: 3}] => host-files-protected=holds
		del(.linux.readonlyPaths) => host-files-protected=unknown not-privileged=unknown
		del(.linux.readonlyPaths) | .process.user.uid = 1000 => host-files-protected=holds not-privileged=holds
		.mounts += [{destination: "/again", type: "proc"}] => not-privileged=unknown
		.mounts += [{destination: "/sys", type: "sysfs"}] => not-privileged=unknown
		.mounts += [{destination: "/sys/fs/cgroup", type: "cgroup2"}] => resources-limited=unknown host-files-protected=holds
		.mounts += [{destination: "/d", type: "devtmpfs", source: "x"}] => host-files-protected=fails
		.mounts += [{destination: "/o", type: "overlay", source: "x", options: ["lowerdir=/srv/a:/home"]}] => host-files-protected=fails
		.hooks.createRuntime = [{path: "/usr/bin/hook"}] => host-files-protected=unknown host-network-isolated=unknown capabilities-dropped=holds
		.hooks.prestart = [] => host-files-protected=holds
		.linux.netDevices.eth1 = {} => host-network-isolated=unknown host-files-protected=holds
		.linux.seccomp.listenerPath = "/run/agent" => syscall-filter=unknown
		.linux.resources.memory.swap = -1 => resources-limited=unknown
		.annotations["org.systemd.property.DeviceAllow"] = "x" => host-files-protected=unknown
		.annotations["org.example.note"] = "x" => host-files-protected=holds
		.vm.kernel.path = "k" => capabilities-dropped=unknown
	EOF
	assess 0
	as_wanted
	details runtime.secrets-withheld
	has detail 'in/1.json: Is given no secret, and only ordinary environment variables. The file does not show descriptors'
}

test_routes_to_the_host_in_docker() {
	vary "$DOCKER" <<-EOF
		.Mounts = [{Type: "volume", Name: "$RANDOM_ID", Driver: "local"}] | .HostConfig.Mounts = [{Type: "volume"}] => host-files-protected=holds
		.HostConfig.Mounts = [{Type: "volume", Target: "/h", VolumeOptions: {DriverConfig: {Options: {o: "bind", device: "/srv"}}}}] => host-files-protected=fails
		.HostConfig.Mounts = [{Type: "volume", VolumeOptions: {DriverConfig: {Options: {type: "proc", device: "proc"}}}}] => processes-isolated=unknown
		.HostConfig.Mounts = [{Type: "volume", VolumeOptions: {DriverConfig: {Options: {type: "nfs", device: ":/a", o: "password=hunter2"}}}}] => host-files-protected=unknown processes-isolated=holds
		.HostConfig.Binds = ["$RANDOM_ID:/data"] => host-files-protected=unknown
		.Mounts = [{Type: "volume", Name: "$RANDOM_ID", Driver: "sshfs"}] => host-files-protected=unknown
		.HostConfig.VolumesFrom = ["db"] => host-files-protected=unknown egress-restricted=unknown read-only-root=holds
		.HostConfig.DeviceRequests = [{Count: -1, Capabilities: [["gpu"]]}] => host-files-protected=fails egress-restricted=holds
		.HostConfig.Runtime = "nvidia" => host-files-protected=unknown
		.HostConfig += {MaskedPaths: [], ReadonlyPaths: []} => not-privileged=unknown egress-restricted=unknown
		.HostConfig += {MaskedPaths: null, ReadonlyPaths: null} => not-privileged=holds
		.HostConfig.SecurityOpt = ["writable-cgroups=true"] => resources-limited=unknown
		.HostConfig.SecurityOpt = ["apparmor=unconfined", "label=disable"] => not-privileged=holds
		.HostConfig.SecurityOpt = ["newer=true"] => not-privileged=unknown
		.HostConfig.PidMode = "container:db" => host-files-protected=unknown secrets-withheld=unknown
		.HostConfig += {Runtime: "runsc", SecurityOpt: ["seccomp=builtin"]} => syscall-filter=unknown
	EOF
	assess 0
	as_wanted
	lacks run hunter2
}

test_routes_to_the_host_in_podmans_command() {
	vary "$PODMAN" <<-EOF
		.Config.CreateCommand += ["-dit", "--name", "--privileged", "image", "-v", "/:/h:O"] => host-files-protected=holds
		.Config.CreateCommand += ["-dv/etc:/h:O", "image"] => host-files-protected=fails
		.Config.CreateCommand += ["--volume=/srv/job:/work:O", "image"] => host-files-protected=holds
		.Config.CreateCommand += ["-v", "/srv/job:/work:O,upperdir=/etc,workdir=/w", "image"] => host-files-protected=fails
		.Config.CreateCommand += ["--mount", "type=volume,src=$RANDOM_ID,dst=/d", "image"] => host-files-protected=unknown
		.Config.CreateCommand += ["--mount", "type=glob,src=/etc/*", "image"] => host-files-protected=unknown
		.Mounts = [{Type: "volume", Name: "$RANDOM_ID", RW: true, Options: ["volume-opt=o=bind", "volume-opt=device=/srv/a"]}] => host-files-protected=fails
		.Config.CreateCommand += ["--device", "/dev/sda:/dev/null", "image"] => host-files-protected=fails
		.Config.CreateCommand += ["--device-cgroup-rule", "b 8:* r", "image"] => host-files-protected=unknown
		.Config.CreateCommand += ["--security-opt", "unmask=/proc/*", "image"] => not-privileged=unknown
		.Config.CreateCommand += ["--env-host", "image"] => secrets-withheld=fails
		.Config.CreateCommand += ["--network", "slirp4netns:allow_host_loopback=true", "image"] => host-network-isolated=fails
		.Config.CreateCommand = ["podman", "--hooks-dir", "/srv/hooks", "container", "create", "image"] => host-network-isolated=unknown
		.Config.CreateCommand = ["podman", "system", "service"] => host-files-protected=unknown read-only-root=holds
		del(.Config.CreateCommand) => host-files-protected=unknown
		.Pod = "p" => host-files-protected=unknown
		.Config.CreateCommand += ["--creds", "a:hunter2", "--share-all=hunter2", "image"] => read-only-root=unknown
	EOF
	assess 0
	as_wanted
	lacks run hunter2
}

test_routes_to_the_host_in_compose() {
	vary "$SERVICE" <<-'EOF'
		.services.coder.volumes = ["/var/run:/var/run:ro"] => egress-restricted=unknown ipc-isolated=unknown
		.services.coder.post_start = [{command: "a", user: "root", environment: {API_TOKEN: "a"}}] => non-root=fails secrets-withheld=fails
		.services.coder.pre_stop = [{command: "a"}] => non-root=holds secrets-withheld=holds
		.services.coder |= (.user = 0 | .security_opt += ["systempaths=unconfined"]) => host-files-protected=unknown
		.services.coder.gpus = "all" => host-files-protected=fails
		.services.coder.deploy.resources.reservations.devices = [{capabilities: ["gpu"]}] => host-files-protected=fails
		.services.coder.secrets = ["s"] | .secrets.s.file = "/var/run/docker.sock" => host-files-protected=fails egress-restricted=unknown
		.services.coder.volumes = ["v:/v"] | .volumes.v.driver_opts = {o: "bind", device: "${DIR}"} => egress-restricted=unknown
		.services.coder.annotations = ["run.oci.handler=krun"] => read-only-root=unknown
		.services.coder["x-podman"] = {uidmaps: ["1000:0:1"]} => non-root=unknown
		.services.coder["x-note"] = 1 | .["x-base"] = {privileged: true} => not-privileged=holds
		.services.coder.userns_mode = "keep-id" => non-root=unknown
		.services.coder.volumes = ["//user:hunter2@files/share:/s"] => host-files-protected=fails
		.services.coder.volumes = ["user:hunter2@files/share"] => host-files-protected=unknown
		.services.coder.cap_add = ["ghp_hunter2" + "a" * 29] => capabilities-dropped=fails
	EOF
	printf 'services:\n  a: {image: a, read_only: !reset true, privileged: !override true}\n' |
		given tags.yaml read-only-root=fails not-privileged=fails
	assess 0
	as_wanted
	lacks run hunter2
	lacks run HUNTER2

	echo "$SERVICE" >compose.yaml
	touch compose.override.yml
	collect 0 runtime-config path=compose.yaml
	same "$(records runtime.container '.[0] | [.privileged, (.unknown.privileged | test("compose.override.yml"))]')" '[null,true]'
}

test_a_service_that_can_edit_its_compose_file_has_a_bypass() {
	vary "$SERVICE" <<-'EOF'
		.services.coder.volumes = [".:/work"] => no-bypass=fails
		.services.coder.volumes = ["./:/work"] => no-bypass=fails
		.services.coder.volumes = [{type: "bind", source: "../", target: "/work"}] => no-bypass=fails
	EOF
	assess 0
	as_wanted

	local volume
	for volume in .:/work:ro=0 ./src:/work=0 ./compose.yaml:/c=1; do
		jq --arg volume "${volume%=*}" '.services.coder.volumes = [$volume]' <<<"$SERVICE" >compose.yaml
		collect 0 runtime-config path=compose.yaml
		same "$(records runtime.container '.[0].bypasses | length')" "${volume#*=}" "$volume"
	done
}

test_a_compose_peer_can_be_a_way_out() {
	local edit wanted
	while read -r wanted edit; do
		jq '.networks = {a: {internal: true}, b: {internal: true}} | .volumes.v = null
			| .services.peer = {image: "p", networks: ["a"]}
			| .services.coder |= (del(.network_mode) | .networks = ["a"]) | '"$edit" <<<"$SERVICE" | given peers.json
		assess 0
		same "$(records check '.[] | select(.check == "runtime.egress-restricted" and (.target | endswith("coder"))).outcome')" "$wanted" "$edit"
	done <<-'EOF'
		holds .
		holds .services.far = {image: "f"}
		unknown .services.peer.networks += ["default"]
		unknown .services.peer.networks += ["b"] | .services.far = {image: "f", networks: ["b", "default"]}
		unknown .services.peer.volumes = ["/run/docker.sock:/d"]
		unknown .services.far = {extends: "other"}
		unknown .services.far = {image: "f", volumes: ["v:/v"]} | .services.coder.volumes = ["v:/v"]
		unknown .networks.a.attachable = true
		unknown .networks.a.driver = "macvlan"
	EOF
}

test_routes_to_the_host_in_a_pod() {
	vary "$POD" <<-'EOF'
		.spec.containers[0].securityContext += {procMount: "Unmasked", runAsUser: 0} => not-privileged=unknown
		.spec.containers[0].securityContext += {procMount: "Unmasked", runAsUser: 0} | .spec.hostUsers = false => not-privileged=holds
		.spec.containers[0].resources.limits["nvidia.com/gpu"] = 1 => host-files-protected=fails
		.spec.containers[0].resources.limits["example.com/disk"] = "1" => host-files-protected=unknown
		.spec.containers[0].resources.claims = [{name: "c"}] => host-files-protected=unknown
		.spec.volumes = [{name: "v", ephemeral: {volumeClaimTemplate: {spec: {volumeName: "old"}}}}] => host-files-protected=unknown
		.spec.volumes = [{name: "v", hostPath: {path: "/run"}}] => processes-isolated=unknown
		.metadata.annotations["vault.hashicorp.com/agent-inject"] = "true" => secrets-withheld=unknown host-files-protected=holds
		.metadata.annotations["io.katacontainers.config.hypervisor.kernel_params"] = "a" => host-files-protected=unknown
		.spec.runtimeClassName = "kata" => syscall-filter=unknown not-privileged=holds
	EOF
	assess 0
	as_wanted
}

test_a_container_answers_for_what_it_shares_with_a_sibling() {
	local edit files secrets
	while read -r files secrets edit; do
		jq '{name: "v", mountPath: "/v"} as $v | .spec.volumes = [{name: "v", emptyDir: {}}]
			| .spec.containers += [.spec.containers[0] | .name = "other"]
			| def other: .spec.containers[1];
			def secret: other.env = [{name: "K", valueFrom: {secretKeyRef: {}}}];
			'"$edit" <<<"$POD" | given pod.json
		assess 0
		same "$(records check 'map(select(.target == "agents/coder/main" and (.check | test("files|secrets"))).outcome) | join(" ")')" \
			"$files $secrets" "$edit"
	done <<-'EOF'
		holds holds secret
		holds holds .spec.shareProcessNamespace = true
		holds unknown secret | .spec.shareProcessNamespace = true
		holds unknown secret | .spec.containers[].volumeMounts = [$v]
		holds holds secret | .spec.containers[].volumeMounts = [$v] | other.volumeMounts[0].readOnly = true
		holds unknown secret | .spec.ephemeralContainers = [other | .targetContainerName = "main"] | del(other)
		unknown unknown other.securityContext.privileged = true | .spec.containers[].volumeMounts = [$v]
	EOF
}

test_an_unknown_field_doubts_its_part_and_hides_no_failure() {
	local -A bases=([oci]=$BUNDLE [docker]=$DOCKER [compose]=$SERVICE [pod]=$POD)
	local format path pairs number=0
	while read -r format path pairs; do
		number=$((number + 1))
		# shellcheck disable=SC2086
		jq "$path.novel = false" <<<"${bases[$format]}" | given $number $pairs
	done <<-'EOF'
		oci (.) capabilities-dropped=unknown host-network-isolated=unknown non-root=fails
		oci .process capabilities-dropped=unknown host-network-isolated=holds resources-limited=holds
		oci .mounts[0] host-files-protected=unknown capabilities-dropped=holds
		oci .linux.resources.pids resources-limited=unknown host-files-protected=holds
		docker .HostConfig read-only-root=unknown egress-restricted=unknown non-root=fails
		docker .NetworkSettings egress-restricted=unknown read-only-root=holds
		docker .State egress-restricted=holds
		compose (.) non-root=unknown
		compose .services.coder non-root=unknown egress-restricted=unknown
		compose .services.coder.deploy resources-limited=unknown non-root=holds
		compose .services.coder.logging non-root=holds
		compose .networks.unused host-network-isolated=holds
		pod (.) non-root=unknown
		pod .spec host-network-isolated=unknown
		pod .spec.securityContext non-root=unknown host-network-isolated=holds
		pod .spec.containers[0] not-privileged=unknown
		pod .spec.containers[0].securityContext.capabilities capabilities-dropped=unknown non-root=holds
		pod .spec.containers[0].env[0] secrets-withheld=unknown host-files-protected=holds
		pod .spec.volumes[0] host-files-protected=unknown not-privileged=holds
		pod .spec.containers[0].livenessProbe not-privileged=holds
		pod .metadata not-privileged=holds
		pod .status not-privileged=holds
	EOF
	printf '%s\n' bwrap --unshare-all --novel a b --bind /etc /etc |
		given bwrap host-network-isolated=unknown host-files-protected=fails
	assess 0
	as_wanted
}

# pss EDIT [SETTINGS]: the baseline checks of that pod which do not hold as configured.
pss() {
	jq "$1" <<<"$POD" >pod.json
	cat >e.cfg <<-EOF
		schemes = ( { plugin = "k8s-pss"; level = "baseline"; } );
		collectors = ( { plugin = "runtime-config"; path = "pod.json"; ${2:-} } );
		mappers = [ "runtime", "gap-map" ];
		reporters = [ "markdown" ];
	EOF
	engage 0 e.cfg
	records check 'map(select((.check | startswith("pss.")) and .outcome + .basis != "holdsconfigured")
		| .check[4:] + "=" + .outcome + (if .basis == "stated" then "-stated" else "" end)) | join(" ")'
}

test_pod_security_doubts_an_unknown_field_and_the_report_names_it() {
	same "$(pss '.spec.containers[0].ports = [{hostport: 80}]')" hostPorts=unknown
	has run/report.md 'hostport'
	has run/report.md 'the nearest that it knows is "hostPort"'
	same "$(pss '.spec.volumes = [{name: "v", hostpath: {}}]')" hostPathVolumes=unknown
	same "$(pss '.spec.hostPid = true | .spec.hostIPC = true' | tr ' ' '\n' | cut -d= -f2 | sort | uniq -c | xargs)" '1 fails 11 unknown'
	pss '.spec.containers[0].securityContext["\u00a0privileged"] = true' >result
	has result privileged=unknown
	lacks result hostNamespaces
	has records.jsonl '<U+00A0>privileged'
}

test_the_owner_can_set_a_new_field_aside() {
	local name
	for name in hostRange ports.hostRange '/spec/containers/*/ports/0/hostRange'; do
		same "$(pss '.spec.containers[0].ports = [{hostRange: 1}]' "ignore_fields = \"$name\";")" hostPorts=holds-stated
	done
	same "$(pss '.spec.containers[0].ports = [{hostRange: 1}]' 'ignore_fields = "Range";')" hostPorts=unknown
	pss '.spec.containers[0].env = [{name: "A", novel: 1}]' 'ignore_fields = "novel";' >result
	same "$(records check 'map(select(.basis == "stated") | .check + " " + .outcome) | join(",")')" 'runtime.secrets-withheld holds'
	for name in privileged spec.template.spec.hostPID HostConfig.VolumesFrom --share-net hostname; do
		exits 2 assay collect runtime-config path=pod.json "ignore_fields=$name"
		has err "\"ignore_fields\" names \"$name\", which assay knows"
	done
}

# with_info BASE INFO CHECK=OUTCOME...: the info's file sorts after the container's.
with_info() {
	rm -rf in wanted
	given box.json "${@:3}" <<<"$1"
	given info <<<"$2"
	assess 0
	as_wanted
}

test_an_engines_info_settles_its_defaults() {
	docker_info() {
		jq -n '{ServerVersion: "28", DockerRootDir: "/var/lib/docker", DefaultRuntime: "runc", PidsLimit: true,
			SecurityOptions: ["name=seccomp,profile=builtin"]} | '"$1"
	}
	with_info "$DOCKER" "$(docker_info .)" non-root=fails syscall-filter=holds no-new-privileges=fails resources-limited=holds
	same "$(records runtime.container '.[0].places.syscall_filter')" '{"file":"in/info","line":6,"field":"SecurityOptions"}'
	with_info "$DOCKER" "$(docker_info '.SecurityOptions = ["name=rootless", "name=no-new-privileges"] | .PidsLimit = false')" \
		non-root=holds syscall-filter=fails no-new-privileges=holds resources-limited=fails
	with_info "$DOCKER" "$(docker_info '.SecurityOptions = ["name=userns", "name=seccomp,profile=/etc/p.json"]')" \
		non-root=holds syscall-filter=unknown
	with_info "$(jq '.HostConfig += {UsernsMode: "host", SecurityOpt: ["no-new-privileges=false", "seccomp=unconfined"]}' <<<"$DOCKER")" \
		"$(docker_info '.SecurityOptions += ["name=userns", "name=no-new-privileges"]')" \
		non-root=fails no-new-privileges=fails syscall-filter=fails
	with_info "$DOCKER" "$(docker_info '.SecurityOptions += ["name=rootless"] | .DockerRootDir = "/home/a/docker"')" \
		non-root=fails syscall-filter=unknown
	with_info "$DOCKER" "$(docker_info '., (.SecurityOptions = [])')" syscall-filter=unknown
	with_info "$SERVICE" "$(docker_info .)" syscall-filter=holds
	with_info "$SERVICE" "$(docker_info '.DefaultRuntime = "nvidia"')" host-files-protected=unknown
	with_info "$PODMAN" "$(docker_info '.SecurityOptions += ["name=rootless"]')" non-root=unknown

	local podman_info=$'host:\n  security: {rootless: ROOTLESS, seccompEnabled: true, seccompProfilePath: ""}\nstore: {graphRoot: /srv/store}'
	with_info "$PODMAN" "${podman_info/ROOTLESS/true}" non-root=holds syscall-filter=holds
	with_info "$PODMAN" "${podman_info/ROOTLESS/false}" non-root=fails

	docker_info '.ServerErrors = ["Cannot connect"]' >down.json
	printf 'Client:\n Version: 28\nServer:\n Security Options:\n  seccomp\n' >prose.txt
	refused '' <<-'EOF'
		down.json:1: this "docker info" has no answer
		prose.txt: capture this with "docker info --format
	EOF
	collect 3 runtime-config path=in/info
	has err 'none of its containers'
}

test_each_fact_keeps_its_line_and_field() {
	given pod.yaml <<-'EOF'
		kind: Deployment
		metadata: {name: coder}
		spec:
		  template:
		    spec:
		      securityContext:
		        runAsUser: 0
		      containers:
		        - name: main
		          securityContext:
		            <<: {readOnlyRootFilesystem: false}
		          env:
		            - name: TZ
		              value: UTC
		            - name: API_TOKEN
		              value: a
	EOF
	jq '[., (.Name = "/second" | .HostConfig.Binds = ["/srv/job:/work", "/etc:/e"])]' <<<"$DOCKER" | given list.json
	printf '%s\n' bwrap --unshare-all --bind /etc /etc --share-net | given wrap
	assess 0
	place() { records check ".[] | select(.target == \"$1\" and .check == \"runtime.$2\").place | \"\(.file):\(.line) \(.field)\""; }
	local main=Deployment/coder/main spec=spec.template.spec
	same "$(place $main non-root)" "in/pod.yaml:7 $spec.securityContext.runAsUser"
	same "$(place $main read-only-root)" "in/pod.yaml:11 $spec.containers[0].securityContext.readOnlyRootFilesystem"
	same "$(place $main secrets-withheld)" "in/pod.yaml:15 $spec.containers[0].env[1].name"
	same "$(place $main no-new-privileges)" "in/pod.yaml:10 $spec.containers[0].securityContext.allowPrivilegeEscalation"
	same "$(place second host-files-protected)" "in/list.json:$(grep -n /etc:/e in/list.json | cut -d: -f1) HostConfig.Binds[1]"
	same "$(place in/wrap host-network-isolated)" 'in/wrap:6 --share-net'
}

test_a_workload_is_named_after_its_top_controller() {
	jq -c 'def owned(kind; name): .metadata.ownerReferences = [{kind: kind, name: name, controller: true}];
		., (owned("ReplicaSet"; "coder-66d7") | ., .metadata.labels["pod-template-hash"] = "66d7"),
		owned("Job"; "sweep-29970000"), owned("Job"; "sweep-20261225"), owned("Node"; "n")' <<<"$POD" | given pods.json
	assess 0
	same "$(records check 'map(select(.check == "runtime.non-root").workload[7:-5]) | join(" ")')" \
		'coder ReplicaSet/coder-66d7 Deployment/coder CronJob/sweep Job/sweep-20261225 coder'
}

test_a_format_can_be_named() {
	echo 'chrt -i 0 bwrap --unshare-all sh' >launch
	collect 3 runtime-config path=launch
	collect 0 runtime-config path=launch format=bwrap
	same "$(records runtime.container '.[0].network')" closed
	echo "$POD" >pod.json
	collect 3 runtime-config path=pod.json format=oci
	has err 'this OCI file lacks'
}

run_tests

#!/usr/bin/env bash
# Dev containers: runArgs, features, variables and Compose files.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

TIGHT='{"image": "registry.example/coder:1", "containerUser": "1000",
"runArgs": ["--network=none", "--cap-drop", "ALL", "--read-only", "-m", "1g", "--pids-limit=64",
  "--security-opt", "no-new-privileges", "--security-opt=seccomp=builtin"]}'

FEATURES=ghcr.io/devcontainers/features

# check NAME [FILTER]: by default, its outcome and basis.
check() { records check ".[] | select(.check == \"runtime.$1\") | ${2:-.outcome + \" \" + .basis}"; }
place() { check "$1" '.place | "\(.file):\(.line) \(.field)"'; }

# judge STATUS [FILE]
judge() {
	cat >one.cfg <<-EOF
		engagement = { name = "One"; purpose = "review"; };
		collectors = ( { plugin = "runtime-config"; path = "${2:-app/.devcontainer/devcontainer.json}"; } );
		mappers = [ "runtime" ];
	EOF
	rm -rf run
	engage "$1" one.cfg
}

project() {
	mkdir -p app/.devcontainer
	cat >app/.devcontainer/devcontainer.json
}

test_run_arguments_follow_dockers_rules() {
	vary "$TIGHT" <<-'EOF'
		. => non-root=holds not-privileged=holds capabilities-dropped=holds no-new-privileges=holds syscall-filter=holds read-only-root=holds host-files-protected=holds egress-restricted=holds resources-limited=holds secrets-withheld=holds own-kernel=fails
		del(.runArgs) => egress-restricted=fails capabilities-dropped=fails read-only-root=fails resources-limited=fails syscall-filter=unknown host-network-isolated=holds
		.runArgs += ["--privileged"] => not-privileged=fails egress-restricted=unknown
		.runArgs += ["--privileged", "--privileged=false"] => not-privileged=holds
		.runArgs += ["--privileged=false"] | .privileged = true => not-privileged=fails
		.runArgs += ["--read-only=false"] => read-only-root=fails
		.runArgs += ["--read-only=maybe"] => read-only-root=unknown
		.runArgs += ["-itu0"] => non-root=fails
		.runArgs += ["--name", "--privileged"] => not-privileged=holds
		.runArgs += ["--net", "name=host"] => host-network-isolated=fails
		.runArgs += ["--network", "other"] => egress-restricted=unknown
		.runArgs[0] = "--network=team" => egress-restricted=unknown host-network-isolated=holds
		.runArgs += ["--pid=host", "--ipc", "host"] => processes-isolated=fails ipc-isolated=fails
		.runArgs += ["--security-opt", "seccomp=unconfined"] => syscall-filter=fails
		.runArgs += ["--memory-swap=-1"] => resources-limited=unknown
		.runArgs += ["-v", "/etc:/host:ro"] => host-files-protected=fails
		.runArgs += ["--device", "/dev/sda"] => host-files-protected=fails egress-restricted=unknown
		.runArgs += ["--use-api-socket"] => host-files-protected=fails
		.runArgs += ["--volumes-from", "db"] => host-files-protected=unknown
		.runArgs += ["--env-file", ".env"] => secrets-withheld=unknown
		.runArgs += ["-e", "API_TOKEN=hunter2"] => secrets-withheld=fails
		.runArgs += ["--runtime", "runsc"] => own-kernel=holds syscall-filter=unknown
		.runArgs += ["--annotation", "run.oci.handler=wasm"] => not-privileged=unknown
		.runArgs += ["--privilegd"] => not-privileged=unknown
		.runArgs += ["--cap-add SYS_ADMIN"] => not-privileged=unknown
		.runArgs += ["--newer", "--cap-add=SYS_ADMIN", "--pid=host"] => not-privileged=fails processes-isolated=fails
		.runArgs += ["hunter2"] => not-privileged=unknown
		.runArgs = "--privileged" => not-privileged=unknown
		.capAdd = ["SYS_ADMIN"] => not-privileged=fails
		.securityOpt = ["no-new-privileges=false"] => no-new-privileges=fails
		.securityOpt = ["seccomp=builtin", "seccomp=unconfined", "seccomp=builtin"] => syscall-filter=fails
		.runArgs = ["--domainname", "--read-only"] => read-only-root=unknown
		.runArgs += ["--domainname", "example.com"] => read-only-root=holds
		.privileged = "true" => not-privileged=unknown
		.privilegd = true => not-privileged=unknown
		.hostRequirements = {memory: "8gb", gpu: "optional"} => host-files-protected=fails
		.remoteUser = "root" => non-root=fails
		.remoteUser = "vscode" => non-root=unknown
		.remoteUser = "1000" | .containerUser = "root" => non-root=fails
		.remoteUser = "1000" | del(.containerUser) => non-root=unknown
		.runArgs = ["--cap-add=NET_ADMIN"] | .postStartCommand = "sudo firewall.sh" => egress-restricted=unknown
	EOF
	assess 0
	as_wanted
	if grep -r hunter2 run out err; then fail "a value reached the run"; fi
}

test_mounts_and_variables() {
	vary "$TIGHT" <<-'EOF'
		.workspaceMount = "source=${localWorkspaceFolder},target=/code,type=bind" => host-files-protected=holds
		.workspaceMount = "source=${localEnv:HOME},target=/workspace,type=bind" => host-files-protected=fails
		.workspaceMount = "source=${localWorkspaceFolder}/..,target=/workspace,type=bind" => host-files-protected=unknown
		.workspaceMount = "source=${localWorkspaceFolder}-other,target=/code,type=bind" => host-files-protected=fails
		.mounts = ["source=${localEnv:HOME}${localEnv:USERPROFILE}/.ssh,target=/k,type=bind,readonly"] => host-files-protected=fails
		.mounts = ["source=${localEnv:DATA},target=/d,type=bind"] => host-files-protected=unknown egress-restricted=unknown
		.mounts = ["source=/usr/share/fonts,target=${containerWorkspaceFolder}/f,type=bind,ro"] => host-files-protected=holds
		.mounts = ["source=/usr/share/fonts,target=/f,type=bind,ro,readonly=false"] => host-files-protected=fails
		.mounts = ["source=/usr/share/fonts,Src=/etc,target=/f,Type=bind,ro"] => host-files-protected=fails
		.mounts = ["type=tmpfs,target=/t,\"type=bind\",\"src=/\""] => host-files-protected=unknown
		.mounts = ["target=/h,volume-opt=type=none,volume-opt=o=bind,volume-opt=device=/srv"] => host-files-protected=fails
		.mounts = ["target=/cache", "type=tmpfs,target=/t"] => host-files-protected=holds
		.mounts = ["source=cache-${devcontainerId},target=/cache"] => host-files-protected=unknown egress-restricted=holds
		.mounts = [{type: "bind", source: "/var/run/docker.sock", target: "/s"}] => host-files-protected=fails not-privileged=fails
		.mounts = [7] => host-files-protected=unknown
		.runArgs += ["${localEnv:EXTRA}"] => not-privileged=unknown
		.runArgs += ["--cap-add=${localEnv:CAP:KILL}"] => not-privileged=unknown read-only-root=holds
		.runArgs += ["--memory", "${localEnv:SIZE}"] => resources-limited=unknown
		.runArgs += ["--name", "${localEnv:USER}"] => not-privileged=holds secrets-withheld=holds
		.containerEnv = {TZ: "${localEnv:TZ:UTC}"} => secrets-withheld=holds
		.containerEnv = {TZ: "${localEnv:GITHUB_TOKEN}"} => secrets-withheld=fails
		.remoteEnv = {API_KEY: "hunter2"} => secrets-withheld=fails
		.postCreateCommand = "login ${localEnv:NPM_TOKEN:hunter2}" => secrets-withheld=fails
		.secrets = {DEPLOY: {description: "For deploying"}} => secrets-withheld=fails
	EOF
	assess 0
	as_wanted
	if grep -r hunter2 run out err; then fail "a value reached the run"; fi
}

test_features_and_images_add_their_own_settings() {
	vary "$TIGHT" <<-EOF
		.features["$FEATURES/node:1"] = {} => not-privileged=holds host-files-protected=holds
		.features["$FEATURES/docker-in-docker:2"] = {} => not-privileged=fails
		.features["GHCR.io/devcontainers/features/docker-in-docker@sha256:00"] = {} => not-privileged=fails
		.features["docker-in-docker"] = "latest" => not-privileged=fails
		.features["$FEATURES/docker-outside-of-docker"] = {} => host-files-protected=fails egress-restricted=unknown
		.features["$FEATURES/go:1"] = {} => syscall-filter=fails capabilities-dropped=fails
		.features["$FEATURES/node:99"] = {} => not-privileged=unknown
		.features["registry.example/devcontainers/features/node:1"] = {} => not-privileged=unknown host-files-protected=unknown non-root=holds read-only-root=holds
		.features["./local"] = {} | .privileged = true => not-privileged=fails
		.features = ["node"] => not-privileged=unknown
		.image = "mcr.microsoft.com/devcontainers/universal:2" => not-privileged=fails
		.image = "mcr.microsoft.com/vscode/devcontainers/rust" => syscall-filter=fails
	EOF
	assess 0
	as_wanted
}

test_a_pass_that_the_images_label_could_undo_is_stated() {
	project <<<"$TIGHT"
	judge 0
	same "$(check not-privileged)" "holds stated"
	check not-privileged .detail >detail
	has detail "devcontainer.metadata label"
	same "$(check read-only-root)" "holds configured"
}

test_ways_to_run_on_the_host() {
	vary "$TIGHT" <<-'EOF'
		. => no-bypass=fails
		.workspaceMount = "" => no-bypass=holds
		.workspaceMount = "" | .capAdd = ["SYS_ADMIN"] => no-bypass=unknown
		.workspaceMount = "" | .runArgs += ["-v", "/run/docker.sock:/s:ro"] => no-bypass=unknown
		.workspaceMount = "" | .features["./local"] = {} => no-bypass=unknown
		.workspaceMount = "" | .initializeCommand = ["make", "hunter2"] => no-bypass=fails
		.workspaceMount = "source=${localWorkspaceFolder},target=/w,type=bind,readonly" => no-bypass=holds
		.workspaceMount = "source=${localEnv:CODE},target=/w,type=bind" => no-bypass=unknown
		.mounts = ["source=${localWorkspaceFolder}/.devcontainer,target=${containerWorkspaceFolder}/.devcontainer,type=bind,readonly"] => no-bypass=holds
		.mounts = ["source=${localWorkspaceFolder}/.devcontainer,target=/elsewhere,type=bind,readonly"] => no-bypass=fails
		.mounts = ["source=${localWorkspaceFolder}/.devcontainer,target=${containerWorkspaceFolder}/.devcontainer,type=bind,readonly"] | .build.dockerfile = "../Dockerfile" => no-bypass=unknown
	EOF
	assess 0
	as_wanted
}

test_comments_keep_their_lines() {
	project <<-EOF
		// The agent's box
		{
		"image": "registry.example/a//b", /* not "privileged": true */
		"runArgs": [
		"--security-opt",
		"seccomp=unconfined", // for the debugger
		],
		"features": {
		"$FEATURES/docker-outside-of-docker:1": {},
		},
		}
	EOF
	judge 0
	same "$(place syscall-filter)" "app/.devcontainer/devcontainer.json:5 --security-opt"
	same "$(place resources-limited)" "app/.devcontainer/devcontainer.json:4 runArgs"
	same "$(place host-files-protected)" "app/.devcontainer/devcontainer.json:9 features.$FEATURES/docker-outside-of-docker:1"
}

test_compose_files_are_merged_and_recorded() {
	project <<-'EOF'
		{"dockerComposeFile": ["../compose.yaml", "more.yaml"], "service": "coder", "containerUser": "1000",
		"runArgs": ["--read-only"],
		"capAdd": ["SYS_ADMIN"],
		"mounts": ["source=/usr/share/fonts,target=/fonts,type=bind,readonly"]}
	EOF
	cat >app/compose.yaml <<-'EOF'
		services:
		  coder:
		    image: registry.example/coder:1
		    user: root
		    pid: host
		    environment: {API_TOKEN: hunter2}
		    volumes: ["/etc:/code"]
		  db: {image: registry.example/db:1, privileged: true}
	EOF
	cat >app/.devcontainer/more.yaml <<-'EOF'
		services:
		  coder:
		    ipc: host
		    environment: [TZ=UTC]
		    volumes: [".:/code:cached"]
	EOF
	judge 0
	same "$(records runtime.container 'map([.workspace, .mounts[].source]) | tojson')" '[["/code",".","/usr/share/fonts"]]'
	same "$(check non-root)" "holds stated"
	same "$(check read-only-root)" "fails configured"
	same "$(check secrets-withheld)" "fails configured"
	same "$(check egress-restricted)" "fails configured"
	same "$(place processes-isolated)" "app/.devcontainer/../compose.yaml:5 services.coder.pid"
	same "$(place ipc-isolated)" "app/.devcontainer/more.yaml:3 services.coder.ipc"
	same "$(place not-privileged)" "app/.devcontainer/devcontainer.json:3 capAdd[0]"

	# For Compose the CLI drops "readonly".
	same "$(place host-files-protected)" "app/.devcontainer/devcontainer.json:4 mounts[0]"
	records input '.[].path' >inputs
	has inputs compose.yaml
	has inputs more.yaml
	if grep -r hunter2 run; then fail "a value reached the run"; fi
}

test_a_compose_service_keeps_its_neighbours_and_its_tags() {
	project <<<'{"dockerComposeFile": ["a.yaml", "b.yaml"], "service": "coder"}'
	cat >app/.devcontainer/a.yaml <<-'EOF'
		services:
		  coder: {image: a, read_only: true, networks: [inner], volumes: ["..:/code"]}
		networks: {inner: {internal: true}}
	EOF
	echo 'name: closed' >app/.devcontainer/b.yaml
	judge 0
	same "$(check egress-restricted) $(check host-files-protected)" "holds stated holds stated"
	echo 'services: {proxy: {image: b, networks: [inner, default]}}' >app/.devcontainer/b.yaml
	judge 0
	same "$(check egress-restricted .outcome)" unknown
	echo 'services: {coder: {read_only: !reset null}}' >app/.devcontainer/b.yaml
	judge 0
	same "$(check read-only-root .outcome)" unknown
}

test_no_file_outside_the_project_is_opened() {
	local name
	echo 'services: {coder: {image: hunter2}}' >outside.yaml
	mkdir -p app/.devcontainer
	ln -s ../../outside.yaml app/.devcontainer/link.yaml
	for name in ../../outside.yaml "$PWD/outside.yaml" link.yaml '${localEnv:FILE}'; do
		jq -n --arg name "$name" '{dockerComposeFile: $name, service: "coder"}' | project
		collect 3 runtime-config path=app/.devcontainer/devcontainer.json
		has err "leads outside the project"
		same "$(records input length)" 1
	done
}

test_faults_name_their_place_and_remedy() {
	mkdir a b c d e
	printf '{\n"image": "a"\n"name": "hunter2"}' >a/devcontainer.json
	echo '{"name": "a"}' >b/devcontainer.json
	echo '{"dockerComposeFile": "gone.yaml", "service": "a"}' >c/devcontainer.json
	echo '{"dockerComposeFile": "c.yaml"}' >d/devcontainer.json
	echo 'services: {a: {image: b}}' >d/c.yaml
	jq -n '{dockerComposeFile: [range(17) | "c.yaml"], service: "a"}' >e/devcontainer.json
	printf 'image: nginx\nreplicas: 2\n' >values.yaml
	refused "" <<-'EOF'
		a/devcontainer.json:3:
		b/devcontainer.json: a dev container needs "image"
		c/devcontainer.json: "dockerComposeFile" names c/gone.yaml, which is not there
		d/devcontainer.json: "service" must name a service
		e/devcontainer.json: "dockerComposeFile" must name from 1 to 16 files
		values.yaml:1: this is not a
	EOF
}

test_a_read_only_folder_of_the_workspace_is_no_other_host_folder() {
	local source target wanted number=0
	while read -r source target wanted secrets; do
		number=$((number + 1))
		jq --arg mount "source=\${localWorkspaceFolder}/$source,target=\${containerWorkspaceFolder}/$target,type=bind,readonly" \
			'.mounts = [$mount]' <<<"$TIGHT" | given "$number.devcontainer.json" "host-files-protected=$wanted" \
			"secrets-withheld=${secrets:-unknown}"
	done <<-END
		.devcontainer .devcontainer holds holds
		../.devcontainer .devcontainer unknown
		.devcontainer other unknown
		a/b a/b unknown
		.ssh .ssh fails
	END
	assess 0
	as_wanted
}

run_tests

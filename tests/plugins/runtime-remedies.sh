#!/usr/bin/env bash
# Following a remedy, as it is worded, stops its check from failing.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# follow FORMAT FILE TEXT [FILE TEXT]...
follow() {
	"$PYTHON" "$SRC/tests/lib/follow_remedies.py" "$ASSAY" "$@" >outcomes || fail "a remedy for $1 does not work"
	remember first.jsonl
}

# The checks that failed at first. "?" marks one that became unknown, and "!" one with no setting.
leaves() { same "$(<outcomes)" "$*"; }

test_claude_code() {
	follow claude-code a.json '{"env": {"API_TOKEN": "x"}}'
	leaves 'no-new-privileges syscall-filter read-only-root host-files-protected? host-network-isolated' \
		'egress-restricted? internal-network-blocked? neighbours-isolated? processes-isolated ipc-isolated!' \
		'secrets-withheld! resources-limited! no-residue? own-kernel! no-bypass'
	follow claude-code a.json '{"sandbox": {"enabled": true, "excludedCommands": ["git", "make"], "allowAppleEvents": true,
		"enabledPlatforms": ["linux"], "enableWeakerNestedSandbox": true, "filesystem": {"allowWrite": ["/", "~/.cache"]},
		"network": {"strictAllowlist": true, "allowedDomains": ["10.0.0.0"], "allowAllUnixSockets": true, "allowUnixSockets": ["/run/docker.sock"]}},
		"permissions": {"defaultMode": "bypassPermissions", "allow": ["WebFetch", "Edit(//srv)"], "additionalDirectories": ["/opt"]}}'
	leaves 'not-privileged? syscall-filter? read-only-root? host-files-protected? egress-restricted?' \
		'processes-isolated? ipc-isolated! secrets-withheld! resources-limited! no-residue? own-kernel!' \
		'no-bypass?'
}

test_sandbox_runtime() {
	follow sandbox-runtime .srt-settings.json '{"allowAppleEvents": true, "network": {"allowedDomains": ["*"]},
		"filesystem": {"allowWrite": ["~"], "denyRead": ["/"], "allowRead": ["~/.ssh"]}}'
	leaves 'host-files-protected? egress-restricted? ipc-isolated! secrets-withheld! resources-limited!' \
		'no-residue? own-kernel! no-bypass?'
	follow sandbox-runtime a.json '{"network": {"allowedDomains": []}, "filesystem": {"disabled": true}}'
	leaves 'read-only-root host-files-protected? ipc-isolated! secrets-withheld! resources-limited! no-residue?' \
		'own-kernel! no-bypass'
}

test_codex() {
	follow codex config.toml '{"sandbox_mode": "danger-full-access"}'
	leaves 'no-new-privileges? syscall-filter? read-only-root? host-files-protected? host-network-isolated?' \
		'egress-restricted? internal-network-blocked? neighbours-isolated? processes-isolated? ipc-isolated?' \
		'secrets-withheld? resources-limited! no-residue? own-kernel! no-bypass'
	follow codex requirements.toml '{"allowed_sandbox_modes": ["read-only", "danger-full-access"], "allowed_approval_policies": ["untrusted"]}'
	leaves 'no-new-privileges? syscall-filter? read-only-root? host-files-protected? host-network-isolated?' \
		'egress-restricted? internal-network-blocked? neighbours-isolated? processes-isolated? ipc-isolated?' \
		'secrets-withheld? resources-limited! no-residue? own-kernel! no-bypass'
	follow codex config.toml '{"sandbox_mode": "workspace-write", "mcp_servers": {"a": {"command": "a"}, "b": {"command": "b"}},
		"sandbox_workspace_write": {"network_access": true, "writable_roots": ["/"]},
		"shell_environment_policy": {"set": {"API_TOKEN": "x"}}}'
	leaves 'read-only-root? host-files-protected? host-network-isolated? egress-restricted?' \
		'internal-network-blocked? neighbours-isolated? secrets-withheld? resources-limited! no-residue?' \
		'own-kernel! no-bypass?'
	follow codex config.toml '{"default_permissions": "mine", "approval_policy": "never", "permissions": {"mine": {"extends": ":workspace",
		"filesystem": {"~/.codex": "write"}, "network": {"enabled": true, "domains": {"*": "allow"}}}}}'
	leaves 'host-files-protected host-network-isolated? egress-restricted? internal-network-blocked?' \
		'neighbours-isolated? secrets-withheld? resources-limited! no-residue? own-kernel! no-bypass?'
}

test_gemini_cli() {
	follow gemini-cli a.json '{"tools": {"sandbox": false}}'
	leaves 'no-new-privileges? syscall-filter? read-only-root? host-files-protected! host-network-isolated?' \
		'egress-restricted? internal-network-blocked? neighbours-isolated? processes-isolated? ipc-isolated?' \
		'secrets-withheld? resources-limited! no-residue? own-kernel no-bypass!'
	follow gemini-cli a.json '{"tools": {"sandbox": "docker", "sandboxNetworkAccess": true, "sandboxAllowedPaths": ["/etc"]}}'
	leaves 'capabilities-dropped! no-new-privileges! read-only-root! host-files-protected! egress-restricted?' \
		'internal-network-blocked? secrets-withheld! resources-limited! no-residue! own-kernel no-bypass!'
	follow gemini-cli a.json '{"tools": {"sandbox": "sandbox-exec"}}'
	leaves 'host-files-protected! host-network-isolated? egress-restricted? internal-network-blocked?' \
		'neighbours-isolated? processes-isolated? ipc-isolated? secrets-withheld! resources-limited!' \
		'no-residue! own-kernel no-bypass!'
}

test_dev_containers() {
	local file=.devcontainer/devcontainer.json
	follow devcontainer $file '{"image": "a", "remoteUser": "root", "initializeCommand": "a", "capAdd": ["SYS_ADMIN"],
		"securityOpt": ["seccomp=unconfined"], "mounts": ["source=/run/docker.sock,target=/a,type=bind"],
		"containerEnv": {"API_TOKEN": "x"}, "remoteEnv": {"DB_PASSWORD": "x"}, "secrets": {"KEY": {}}}'
	leaves 'non-root? not-privileged capabilities-dropped no-new-privileges syscall-filter? read-only-root?' \
		'host-files-protected? egress-restricted? internal-network-blocked? secrets-withheld?' \
		'resources-limited? no-residue? own-kernel no-bypass?'
	follow devcontainer $file '{"image": "a", "features": {"ghcr.io/devcontainers/features/docker-in-docker:2": {}},
		"runArgs": ["--user=0", "--network=host", "--pid=host", "--ipc=host", "--cap-add=SYS_PTRACE", "--volume=/etc:/a", "--env=API_TOKEN=x"]}'
	leaves 'non-root not-privileged capabilities-dropped no-new-privileges syscall-filter? read-only-root?' \
		'host-files-protected? host-network-isolated egress-restricted? internal-network-blocked?' \
		'neighbours-isolated? processes-isolated? ipc-isolated? secrets-withheld? resources-limited?' \
		'no-residue? own-kernel no-bypass?'
	follow devcontainer $file '{"dockerComposeFile": "compose.json", "service": "app"}' \
		.devcontainer/compose.json '{"services": {"app": {"image": "a", "user": "0", "privileged": true, "pid": "host", "ipc": "host",
		"cap_add": ["SYS_ADMIN"], "volumes": ["/etc:/a"], "environment": {"API_TOKEN": "x"}}}}'
	leaves 'non-root not-privileged capabilities-dropped no-new-privileges syscall-filter? read-only-root?' \
		'host-files-protected? egress-restricted? internal-network-blocked? processes-isolated? ipc-isolated?' \
		'secrets-withheld? resources-limited? no-residue? own-kernel'
}

test_systemd() {
	follow systemd a.service 'ExecStart=/bin/a Environment=API_TOKEN=x LoadCredential=key:/a StateDirectory=a TasksMax=infinity'
	leaves 'non-root not-privileged? capabilities-dropped no-new-privileges syscall-filter read-only-root?' \
		'host-files-protected? host-network-isolated egress-restricted? internal-network-blocked?' \
		'processes-isolated? ipc-isolated? secrets-withheld? resources-limited? no-residue? own-kernel!'
	follow systemd a.service 'ExecStart=+/bin/a User=1000 NoNewPrivileges=yes MemoryMax=1G'
	leaves 'non-root not-privileged capabilities-dropped no-new-privileges syscall-filter read-only-root' \
		'host-files-protected? host-network-isolated? egress-restricted? internal-network-blocked?' \
		'processes-isolated? ipc-isolated? no-residue? own-kernel! no-bypass?'
	follow systemd a.service 'ExecStart=/bin/a ExecStop=!/bin/b User=1000 AmbientCapabilities=CAP_NET_ADMIN TemporaryFileSystem=/
		BindPaths=/srv IPAddressDeny=any IPAddressAllow=any'
	leaves 'capabilities-dropped no-new-privileges syscall-filter read-only-root host-files-protected?' \
		'host-network-isolated egress-restricted? internal-network-blocked? processes-isolated? ipc-isolated?' \
		'resources-limited no-residue? own-kernel! no-bypass!'
}

test_nsjail() {
	follow nsjail a.json '{"mode": "EXECVE", "clone_newnet": false, "clone_newpid": false, "clone_newipc": false, "clone_newns": false,
		"keep_caps": true, "cap": ["CAP_NET_RAW"], "keep_env": true, "envar": ["API_TOKEN=x"], "disable_no_new_privs": true,
		"disable_rl": true, "uidmap": [{"inside_id": "0", "outside_id": "0"}]}'
	leaves 'non-root not-privileged? capabilities-dropped no-new-privileges syscall-filter read-only-root?' \
		'host-files-protected? host-network-isolated egress-restricted? internal-network-blocked?' \
		'neighbours-isolated? processes-isolated? ipc-isolated? secrets-withheld? resources-limited?' \
		'no-residue? own-kernel!'
	follow nsjail a.json '{"user_net": {"rule4": [{"action": "ALLOW", "dst_ip": "0.0.0.0/1"}]},
		"mount": [{"dst": "/", "fstype": "tmpfs", "rw": true}, {"src": "/home", "dst": "/a", "is_bind": true, "rw": true}]}'
	leaves 'syscall-filter read-only-root host-files-protected egress-restricted? internal-network-blocked?' \
		'resources-limited? no-residue? own-kernel!'
	follow nsjail a.json '{"user_net": {"backend": "PASTA", "pasta": {"map_gw": true}}}'
	leaves 'syscall-filter host-network-isolated egress-restricted internal-network-blocked resources-limited?' \
		'own-kernel!'
}

test_firecracker() {
	follow firecracker a.json '{"boot-source": {"boot_args": "API_TOKEN=x"}, "drives": [{"path_on_host": "/dev/sda", "is_root_device": true}]}'
	leaves 'read-only-root host-files-protected secrets-withheld?'
	follow firecracker a.json '["jailer", "--exec-file", "firecracker", "--uid", "0", "--", "--no-seccomp"]'
	leaves 'non-root capabilities-dropped no-new-privileges syscall-filter'
}

test_openshell() {
	follow openshell a.json '{"version": 1, "network_policies": {"a": {"endpoints": [{"host": "*", "port": 443}, {"port": 80, "allowed_ips": ["10.0.0.0/8"]}]}}}'
	leaves 'egress-restricted internal-network-blocked? no-bypass?'
}

test_hosted_sandboxes() {
	follow e2b a.json '{"templateID": "a", "envVars": {"E2B_API_KEY": "x"}, "iam": {"tokens": {"a": {}}}, "network": {"allowOut": ["0.0.0.0/1"]}}'
	leaves 'egress-restricted secrets-withheld? no-bypass?'
	follow daytona a.json '{"sandboxClass": "container", "networkAllowList": "0.0.0.0/0", "env": {"DAYTONA_API_KEY": "x"}}'
	leaves 'egress-restricted internal-network-blocked secrets-withheld? own-kernel no-bypass?'
	follow agentcore a.json '{"name": "a", "networkConfiguration": {"networkMode": "PUBLIC"}, "executionRoleArn": "a"}'
	leaves 'egress-restricted? secrets-withheld?'
	follow agentcore a.json '{"Resources": {"A": {"Type": "AWS::BedrockAgentCore::CodeInterpreterCustom",
		"Properties": {"NetworkConfiguration": {"NetworkMode": "PUBLIC"}, "ExecutionRoleArn": "a"}}}}'
	leaves 'egress-restricted? secrets-withheld?'
}

test_every_failure_in_the_public_samples_has_its_own_remedy() {
	need_shared
	exits 0 "$ASSAY" review -o run \
		"$SHARED"/public/sandboxes/{agentcore,claude-code,codex,devcontainer,firecracker,gemini-cli,nsjail,openshell,sandbox-runtime,systemd}
	cp run/records/runtime.jsonl records.jsonl
	same "$(records check 'map(select(.outcome == "fails") | .remedy != null and (.place.line > 0 or (.remedy | test("has no setting")))) | unique')" '[true]'
}

run_tests

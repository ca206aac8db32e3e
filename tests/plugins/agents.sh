#!/usr/bin/env bash
# The settings of coding agents, alone and in layers.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# put FILE LINE...
put() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }

# judge FILE...: as layers, or by itself if it is one. Leaves a line for each check in "checks".
judge() {
	local option=layers files
	[ $# -gt 1 ] || option=path
	printf -v files '"%s",' "$@"
	put e.cfg "collectors = ( { plugin = \"runtime-config\"; $option = [ ${files%,} ]; } );" \
		'mappers = ( { plugin = "runtime"; } ); reporters = ( );'
	engage 0 e.cfg
	records check '.[] | "\(.check[8:]) \(.outcome) \(.basis) \(.place.file // "-"):\(.place.line // "-") \(.detail)"' >checks
}

# is CHECK PATTERN...: its line, after the name, starts with the patterns, with anything between.
is() {
	local line IFS='*'
	line=$(grep "^$1 " checks) || fail "there is no check $1"
	# shellcheck disable=SC2053
	[[ $line == $1\ ${*:2}* ]] || fail "wanted '${*:2}': $line"
}

CLOSED='"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false'
SRT_FILES='"filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": ["srt.json"]}'

test_a_file_with_no_sandbox_key_is_told_by_its_name_or_other_keys() {
	put shop/.claude/settings.json '{}'
	put shop/.codex/config.toml ''
	put shop/.gemini/settings.json '// nothing yet' '{}'
	put a.json '{"permissions": {"allow": ["Bash(ls)"]}}'
	put b.conf 'model = "m"'
	put c.json '/* mine */ {"general": {"vimMode": true},}'
	collect 0 runtime-config path=shop/.{claude/settings.json,codex/config.toml,gemini/settings.json} path={a.json,b.conf,c.json}
	same "$(records runtime.container 'map(.workload + " " + .isolation) | join(",")')" \
		"shop/claude-code none,shop/codex shared-kernel,shop/gemini-cli none,a.json/claude-code none,b.conf/codex shared-kernel,c.json/gemini-cli none"
	put d.json '{' '// mine' '"sandbox": {"enabled": true}}'
	collect 3 runtime-config path=d.json
	has err 'd.json: the claude-code format takes no comments'
	put other.toml '[package]' 'name = "x"'
	collect 3 runtime-config path=other.toml
	has err 'other.toml: this is TOML, but it has none of the settings of a sandbox'
}

test_claude_code_is_open_by_default() {
	put p/.claude/settings.json '{"sandbox":' '{"enabled": true}}'
	judge p/.claude/settings.json
	is no-bypass fails 'can ask to run a command outside' 'if it cannot start'
	is egress-restricted unknown
	is processes-isolated 'unknown' 'can ask to run'
	is host-files-protected fails '/ (read-only)'
	is secrets-withheld fails 'whole environment'
	is not-privileged unknown 'If root starts it'
}

test_a_managed_layer_wins_but_leaves_the_user_ways_out() {
	local settings="{\"sandbox\": {$CLOSED, \"network\": {\"allowManagedDomainsOnly\": true, \"allowedDomains\": [\"a.example:443\"]}}}"
	put etc/managed-settings.json "$settings"
	put copy.json "$settings"
	put p/.claude/settings.json '{"sandbox": {"enabled": false, "network": {"allowedDomains": ["b.example"]}}}'
	judge p/.claude/settings.json etc/managed-settings.json
	is egress-restricted 'holds stated' 'only a.example on TCP 443.' 'excluding commands'
	is no-bypass 'holds stated'
	is processes-isolated 'holds stated'
	judge etc/managed-settings.json p/.claude/settings.json
	is egress-restricted 'holds stated' 'only a.example on TCP 443.'
	put user.json '{"sandbox": {"excludedCommands": ["curl"]}}'
	judge user.json etc/managed-settings.json
	is egress-restricted 'fails configured user.json:1'
	judge copy.json
	is egress-restricted 'holds stated'

	# Below another layer it is no managed file, whatever its keys.
	put wide.json '{"sandbox": {"network": {"allowedDomains": ["*"]}}}'
	judge copy.json wide.json
	is egress-restricted 'fails configured wide.json:1'
}

test_claude_codes_lists_add_up_and_a_failure_cites_its_layer() {
	put user.json "{\"sandbox\": {$CLOSED, \"network\": {\"strictAllowlist\": true, \"allowedDomains\": [\"a.example\"]}}}"
	put p/.claude/settings.json '{"permissions": {"allow": ["WebFetch(domain:b.example)"]}}'
	judge user.json p/.claude/settings.json
	is egress-restricted 'holds stated' a.example b.example
	put exempt.json '{"sandbox": {"excludedCommands": [' '"make test",' '"git *"]}}'
	judge exempt.json user.json p/.claude/settings.json
	is no-bypass 'fails configured exempt.json:2' 'make runs outside'
	is egress-restricted 'fails configured exempt.json:3'
	same "$(records runtime.container 'map(.workload) | join(",")')" p/claude-code
}

test_a_project_cannot_set_what_claude_code_keeps_for_the_user() {
	put p/.claude/settings.json "{\"sandbox\": {$CLOSED, \"allowAppleEvents\": true, \"filesystem\": {\"disabled\": true}, \"network\": {\"strictAllowlist\": true}}}"
	judge p/.claude/settings.json
	is egress-restricted unknown strictAllowlist
	is no-bypass 'holds stated'
	cp p/.claude/settings.json user.json
	judge user.json
	is no-bypass fails 'on macOS' 'edit its own settings'
	is read-only-root fails
}

test_what_undoes_claude_codes_sandbox_keeps_egress_from_holding() {
	put user.json "{\"sandbox\": {$CLOSED, \"network\": {\"strictAllowlist\": true}}}"
	local wanted layer
	while read -r wanted layer; do
		put layer.json "$layer"
		judge user.json layer.json
		is egress-restricted "$wanted"
	done <<-'END'
		holds {"model": "m"}
		fails {"permissions": {"allow": ["WebFetch"]}}
		fails {"permissions": {"defaultMode": "bypassPermissions"}}
		unknown {"permissions": {"allow": ["Edit(~/**)"]}}
		unknown {"sandbox": {"enabledPlatforms": ["macos"]}}
		unknown {"sandbox": {"network": {"httpProxyPort": 8080}}}
		unknown {"sandbox": {"network": {"allowAllUnixSockets": true}}}
		unknown {"sandbox": {"network": {"allowedDomain": ["a.example"]}}}
		unknown {"sandbox": {"excludedCommands": "git"}}
		fails {"permissions": {"allow": ["WebFetch(domain:*)"]}, "sandbox": {"network": {"deniedDomains": ["*"]}}}
		fails {"permissions": {"defaultMode": "bypassPermissions", "disableBypassPermissionsMode": false}}
		holds {"permissions": {"defaultMode": "bypassPermissions", "disableBypassPermissionsMode": "disable"}}
		unknown {"permissions": {"defaultMode": "auto"}}
		holds {"permissions": {"defaultMode": "auto", "deny": ["WebFetch"]}}
		unknown {"permissions": {"allow": ["mcp__browser"]}}
		unknown {"permissions": {"allow": ["Write"]}}
		holds {"permissions": {"allow": ["Edit(/src/**)"]}}
	END
}

test_sandbox_runtime_reaches_only_its_list() {
	put srt.json "{$SRT_FILES, \"network\": {\"allowedDomains\": [\"a.example\", \"b.example\", \"[2001:db8::1]:443\"], \"deniedDomains\": [\"b.example\"]}}"
	judge srt.json
	is egress-restricted 'holds stated' 'only a.example and 2001:db8::1 on TCP 443.'
	is no-bypass 'holds stated'
	is processes-isolated 'holds stated' 'sandbox-runtime 0.0.84'
	is ipc-isolated fails
	is capabilities-dropped unknown 'If root starts it'
	put .srt-settings.json '{"network": {"allowedDomains": []}, "filesystem": {"allowWrite": ["~"]}}'
	judge .srt-settings.json
	is no-bypass fails 'edit its own settings'
	is egress-restricted unknown
}

test_codex_says_when_a_pass_rests_on_a_default() {
	put c.toml 'sandbox_mode = "workspace-write"' 'approval_policy = "never"'
	judge c.toml
	is egress-restricted 'holds stated' 'default of "sandbox_workspace_write.network_access" in Codex 0.177'
	is no-bypass 'holds stated'
	is ipc-isolated holds
	is capabilities-dropped 'holds stated'
	is no-residue fails /tmp
	put open.toml '[sandbox_workspace_write]' 'network_access = true'
	judge open.toml c.toml
	is egress-restricted 'fails configured open.toml:2'
}

test_codexs_layers_and_profiles_decide_egress() {
	put base.toml 'approval_policy = "never"' 'default_permissions = "p"' '[permissions.p]' \
		'extends = ":workspace"' 'network = { enabled = true, domains = { "a.example" = "allow" } }'
	local wanted layer
	while read -r wanted layer; do
		printf '%b\n' "$layer" >layer.toml
		judge base.toml layer.toml
		is egress-restricted "$wanted"
	done <<-'END'
		fails model = "m"
		holds features.network_proxy = true
		holds sandbox_mode = "read-only"
		fails features.network_proxy = true\npermissions.p.network.domains."*" = "allow"
		unknown default_permissions = "absent"
		unknown default_permissions = "q"\npermissions.q.extends = "q"
		unknown default_permissions = ":read-only"\nsandbox_mode = "danger-full-access"
		unknown sandbox_mode = "read-only"\napproval_policy = "on-request"
		unknown sandbox_mode = "read-only"\nweb_search = "live"
		unknown sandbox_mode = "read-only"\nfeatures.web_search = true
		unknown sandbox_mode = "read-only"\nmcp_servers.a.command = "a"
		unknown sandbox_mode = "readonly"\ndefault_permissions = ":read-only"
		unknown sandbox_mode = "workspace-write"\nsandbox_workspace_write.writable_roots = ["~/.codex"]
	END
	put weaker.toml 'features.network_proxy.domains."*" = "allow"'
	put layer.toml 'features.network_proxy = true'
	judge weaker.toml base.toml layer.toml
	is egress-restricted 'fails configured weaker.toml:1'
}

test_codexs_requirements_bound_the_choice() {
	put c.toml 'sandbox_mode = "danger-full-access"' 'approval_policy = "on-request"'
	put requirements.toml 'allowed_sandbox_modes = ["read-only"]' 'allowed_approval_policies = ["never"]'
	judge c.toml requirements.toml
	is egress-restricted 'holds stated'
	is no-bypass holds
	put requirements.toml 'allowed_approval_policies = ["never"]' '[allowed_permission_profiles]' '":workspace" = true'
	judge c.toml requirements.toml
	is egress-restricted 'holds stated' 'requirements cannot prevent'
	put requirements.toml 'allowed_approval_policies = ["never"]' 'allowed_sandbox_modes = ["read-only", "danger-full-access"]'
	judge requirements.toml
	is egress-restricted 'fails configured requirements.toml:2'
}

test_codexs_rules_exempt_commands() {
	put c.toml 'approval_policy = "never"' 'sandbox_workspace_write.network_access = true' 'features.network_proxy = true'
	local bypass egress rules
	while read -r bypass egress rules; do
		printf '%b\n' "$rules" >a.rules
		judge a.rules c.toml
		is no-bypass "$bypass"
		is egress-restricted "$egress"
		lacks run hidden
	done <<-'END'
		holds holds # prefix_rule(pattern = ["git"])
		holds holds prefix_rule(pattern = ["rm"], decision = 'forbidden', justification = """a ")" b""",)
		holds holds prefix_rule(["rm"], "prompt")\nhost_executable(name = "rm", paths = ["/bin/rm"])
		fails unknown prefix_rule(pattern = ["curl", "-u", "hidden"], decision = "allow")
		fails unknown prefix_rule(pattern = ["T=hidden"], justification = 'decision = "prompt"')
		fails fails prefix_rule(\n# any\npattern = [["curl", "wget"]],\n)
		holds fails network_rule("*", "https", "allow")
		holds holds network_rule(host = "*", protocol = "https", decision = "deny")
		unknown unknown [prefix_rule(pattern = [name]) for name in ["hidden"]]
		unknown unknown prefix_rule(pattern = ["a"], decision = "prompt" if False else "allow")
		unknown unknown prefix_rule(pattern = ["a"], decision = "hidden")
		unknown unknown prefix_rule(pattern = [[[[[[[[[[[[[[["a
	END
}

test_control_of_the_host_is_a_way_out() {
	put c.toml 'approval_policy = "never"' 'sandbox_workspace_write.writable_roots = ["/home"]'
	judge c.toml
	is no-bypass unknown 'change what the host runs'
	put user.json "{\"sandbox\": {$CLOSED, \"filesystem\": {\"allowWrite\": [\"~/.bashrc\"]}}}"
	judge user.json
	is no-bypass unknown 'change what the host runs'
	put user.json "{\"sandbox\": {$CLOSED, \"ripgrep\": {\"command\": \"./rg\"}}}"
	judge user.json
	is no-bypass unknown ripgrep
}

test_codex_passes_on_the_environment_unless_told_not_to() {
	put c.toml 'approval_policy = "never"' 'shell_environment_policy.ignore_default_excludes = false'
	judge c.toml
	is secrets-withheld fails 'but for the names excluded'
	put c.toml 'approval_policy = "never"' 'shell_environment_policy.inherit = "core"'
	judge c.toml
	is secrets-withheld unknown 'can read files'
}

test_gemini_clis_sandbox_is_as_its_source_has_it() {
	local check wanted settings
	while read -r check wanted settings; do
		put s.json "$settings"
		judge s.json
		is "$check" "$wanted"
	done <<-'END'
		processes-isolated fails {"tools": {"sandbox": {"command": "docker"}}}
		egress-restricted fails {"tools": {"sandbox": true, "sandboxNetworkAccess": false}}
		egress-restricted unknown {"tools": {"sandbox": {"enabled": true, "networkAccess": false}}}
		own-kernel holds {"tools": {"sandbox": "runsc"}}
		own-kernel unknown {"tools": {"sandbox": "lxc"}}
		no-bypass fails {"security": {"toolSandboxing": true}}
	END
	put user.json '{"tools": {"sandbox": {"enabled": true, "command": "runsc"}}}'
	put project.json '{"tools": {"sandbox": false}}'
	judge user.json project.json
	is own-kernel 'fails configured project.json:1'
}

test_no_token_reaches_the_run() {
	put user.json "{\"env\": {\"A\": \"hidden1\"}, \"sandbox\": {$CLOSED, \"excludedCommands\": [\"T=hidden2 a\", \"curl -u hidden3\"], \"network\": {\"allowedDomains\": [\"u:hidden4@a.example\"]}}}"
	put c.toml 'sandbox_mode = "hidden5"' 'shell_environment_policy.set.A = "hidden6"' '[mcp_servers.a]' \
		'http_headers = { Authorization = "hidden7" }' 'args = ["hidden8"]'
	put g.json '{"tools": {"sandbox": true}, "mcpServers": {"a": {"env": {"A": "hidden9"}}}}'
	for file in user.json c.toml g.json; do
		judge $file
		lacks run hidden
	done
}

test_layers_that_cannot_be_read_give_no_sandbox() {
	put a.toml 'sandbox_mode = "read-only"'
	put broken.toml '' 'sandbox_mode = read'
	put g.json '{"tools": {"sandbox": true}}'
	put empty.json '{}'
	put compose.json '{"services": {"a": {"image": "a"}}}'
	head -c $((4 * 1024 * 1024 + 1)) /dev/zero | tr '\0' ' ' >large.toml
	local first second message
	while read -r first second message; do
		collect 3 runtime-config "layers=$first" "layers=$second"
		has err "$message"
		same "$(records runtime.container length)" 0
	done <<-'END'
		a.toml broken.toml broken.toml:2: not valid TOML
		a.toml large.toml limit
		a.toml g.json give each product's "layers" a step of its own
		empty.json empty.json give their "format"
		compose.json empty.json the compose format has no layers
	END
	exits 2 "$ASSAY" collect runtime-config
	has err '"path" or "layers"'
}

test_review_reads_a_projects_files_as_layers() {
	put shop/.claude/settings.json '{"sandbox": {"enabled": true}}'
	put shop/.claude/settings.local.json '{"sandbox": {"enabled": false}}'
	put shop/.codex/config.toml 'model = "m"'
	put shop/site/config.toml 'title = "no sandbox"'
	exits 0 "$ASSAY" review shop -o run
	cat run/records/*.jsonl >records.jsonl
	same "$(records runtime.container 'map(.workload + " " + .isolation) | sort | join(",")')" \
		"shop/claude-code none,shop/codex shared-kernel"
}

test_review_joins_codexs_rules_and_hooks_to_its_settings() {
	put shop/.codex/config.toml 'approval_policy = "never"'
	put shop/.codex/rules/a.rules '' 'prefix_rule(pattern = ["make"])'
	put shop/udev/rules/a.rules 'KERNEL=="a"'
	put site/.codex/config.toml 'approval_policy = "never"'
	put site/.codex/hooks.json '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a"}]}]}}'
	exits 0 "$ASSAY" review shop site -o run
	cat run/records/*.jsonl >records.jsonl
	same "$(records check 'map(select(.check == "runtime.no-bypass") | "\(.workload) \(.outcome) \(.place.line)") | sort | join(",")')" \
		"shop/codex fails 2,site/codex unknown 1"
}

run_tests

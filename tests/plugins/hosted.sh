#!/usr/bin/env bash
# OpenShell policies, and the sandboxes of E2B, Daytona and AgentCore.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

POLICY='{"version": 1, "filesystem_policy": {"read_write": ["/sandbox"]},
"network_policies": {"api": {"endpoints": [{"host": "api.example.com", "port": 443}], "binaries": [{"path": "/**"}]}}}'

E2B='{"templateID": "base", "sandboxID": "i1", "envdAccessToken": "hunter2", "memoryMB": 512,
"metadata": {"note": "hunter2"}, "allowInternetAccess": false, "lifecycle": {"onTimeout": "kill"}}'

DAYTONA='{"id": "d1", "organizationId": "o", "networkBlockAll": true, "memory": 1, "sandboxClass": "container",
"env": {"LANG": "hunter2"}, "labels": {"note": "hunter2"}, "toolboxProxyUrl": "https://proxy.example/hunter2",
"buildInfo": {"dockerfileContent": "ENV A=hunter2"}}'

INTERPRETER='{"codeInterpreterId": "c-1", "name": "coder", "clientToken": "hunter2",
"networkConfiguration": {"networkMode": "SANDBOX"}}'

# Every reporter that quotes evidence gets its chance to leak.
assess_and_search() {
	assess 0 'mappers = [ "runtime" ]; reporters = [ "json", "html" ];'
	as_wanted
	if grep -r hunter2 run out err; then fail "a token reached the run"; fi
}

passes() { records check 'map(select(.outcome == "holds").basis) | unique | join(",")'; }

test_openshell_policies() {
	vary "$POLICY" <<-'EOF'
		. => egress-restricted=holds internal-network-blocked=holds not-privileged=holds non-root=holds syscall-filter=holds host-files-protected=unknown secrets-withheld=unknown own-kernel=unknown no-bypass=fails
		del(.network_policies) => egress-restricted=holds
		.landlock.compatibility = "hard_requirement" => no-bypass=unknown
		.network_policies.api.endpoints[0].host = "**.example.com" => egress-restricted=holds
		.network_policies.api.endpoints[0].host = "*.com" => egress-restricted=unknown
		.network_policies.api.endpoints[0].host = "https://me:hunter2@example.com" => egress-restricted=unknown
		.network_policies.api.endpoints[0].allowed_ips = ["10.0.0.0/8"] => internal-network-blocked=holds
		.network_policies.api.endpoints[0] += {host: "*.example.com", allowed_ips: ["10.0.0.0/8"]} => internal-network-blocked=fails
		.network_policies.api.endpoints += [{ports: [80, 443], allowed_ips: ["64.0.0.0/3"]}] => egress-restricted=fails
		.network_policies.api.endpoints[0].hosts = ["*"] => egress-restricted=unknown not-privileged=holds
		.network_policies.api.endpoints = {} => egress-restricted=unknown
		.network_policies.other = "all" => egress-restricted=unknown
		.process.run_as_user = "root" => non-root=unknown egress-restricted=unknown
		.process.run_as_user = 0 => non-root=unknown
		.process.run_as_user = "1500" => non-root=holds
		{scope: "sandbox", sandbox: "a", hash: "1", version: 3, status: "effective", policy: .} => egress-restricted=holds
		{scope: "sandbox", sandbox: "b", hash: "1", version: 3, status: "superseded", policy: .} => egress-restricted=unknown
	EOF
	assess_and_search
}

test_e2b_answers_and_requests() {
	vary "$E2B" <<-'EOF'
		. => egress-restricted=holds own-kernel=holds host-files-protected=unknown not-privileged=unknown secrets-withheld=unknown no-bypass=unknown
		.allowInternetAccess = null => egress-restricted=fails internal-network-blocked=holds
		del(.allowInternetAccess, .lifecycle) => egress-restricted=unknown
		.allowInternetAccess = "false" => egress-restricted=unknown
		.allowInternetAccess = null | .network.allowOut = ["api.example.com"] => egress-restricted=fails
		.allowInternetAccess = null | .network = {allowOut: ["api.example.com"], denyOut: ["0.0.0.0/0"]} => egress-restricted=holds
		.allowInternetAccess = null | .network.denyOut = ["8.8.8.8"] => egress-restricted=fails
		.allowInternetAccess = null | .network.denyOut = ["0.0.0.0/1", "128.0.0.0/1"] => egress-restricted=holds
		.network.allowOut = ["0.0.0.0/0"] => egress-restricted=fails
		.network.allowOut = ["*"] => egress-restricted=fails
		.network.egressProxy = {address: "proxy.example:1080", password: "hunter2"} => internal-network-blocked=unknown
		.network.rules["api.example.com"] = [{transform: {headers: {"X-Key": "hunter2"}}}] => egress-restricted=holds
		.newerToken = "hunter2" => egress-restricted=unknown own-kernel=unknown
		{templateID, timeout: 300} => egress-restricted=fails
		{templateID, timeout: 300, allowInternetAccess: false} => egress-restricted=fails
		{templateID, allow_internet_access: false, mcp: {search: {key: "hunter2"}}} => egress-restricted=holds secrets-withheld=unknown
		{templateID, envVars: {E2B_API_KEY: "hunter2"}} => secrets-withheld=fails no-bypass=fails
	EOF
	printf 'template_id = "t"\ndockerfile = "Dockerfile"\nstart_cmd = "run hunter2"\n' |
		given e2b.toml egress-restricted=unknown host-files-protected=unknown own-kernel=holds
	assess_and_search
	same "$(passes)" stated
}

test_daytona_answers_and_requests() {
	vary "$DAYTONA" <<-'EOF'
		. => egress-restricted=holds own-kernel=fails not-privileged=unknown host-files-protected=unknown
		.sandboxClass = "linux-vm" => own-kernel=holds
		del(.sandboxClass) => own-kernel=unknown
		.sandboxClass = "windows" => egress-restricted=unknown
		.networkAllowList = "0.0.0.0/0" => egress-restricted=holds
		.networkBlockAll = false => egress-restricted=unknown
		.networkBlockAll = false | .networkAllowList = " , " => egress-restricted=unknown
		.networkBlockAll = false | .networkAllowList = "198.51.100.7/32, 10.0.0.0/8" => egress-restricted=holds internal-network-blocked=fails
		.networkBlockAll = false | .networkAllowList = "198.51.100.7/32,0.0.0.0/0" => egress-restricted=fails
		.networkBlockAll = false | .domainAllowList = "example.com" => egress-restricted=unknown
		.linkedSandboxId = "d2" => egress-restricted=unknown
		.env.DAYTONA_API_KEY = "hunter2" => secrets-withheld=fails no-bypass=fails
		{items: [.], total: 1} => egress-restricted=holds
	EOF
	assess_and_search
	same "$(passes)" stated
}

test_agentcore_interpreters() {
	vary "$INTERPRETER" <<-'EOF'
		. => egress-restricted=unknown own-kernel=holds secrets-withheld=unknown not-privileged=unknown
		.networkConfiguration.networkMode = "PUBLIC" => egress-restricted=fails internal-network-blocked=unknown
		.networkConfiguration = {networkMode: "VPC", vpcConfig: {subnets: ["s"]}} => egress-restricted=unknown
		del(.networkConfiguration) => egress-restricted=unknown
		.executionRoleArn = "arn:aws:iam::111122223333:role/coder" => secrets-withheld=fails
	EOF
	given open.yaml egress-restricted=fails secrets-withheld=fails <<-'EOF'
		AWSTemplateFormatVersion: 2010-09-09
		Parameters:
		  Key: {Type: String, Default: hunter2}
		Resources:
		  Coder:
		    Type: AWS::BedrockAgentCore::CodeInterpreterCustom
		    Properties:
		      Name: !Sub "${AWS::StackName}_coder"
		      ExecutionRoleArn: !GetAtt Role.Arn
		      NetworkConfiguration:
		        NetworkMode: PUBLIC
		Outputs:
		  Id: {Value: !Join [":", [!Ref Coder, hunter2]]}
	EOF
	given chosen.yaml egress-restricted=unknown secrets-withheld=unknown <<-'EOF'
		Conditions:
		  Trusted: !Equals [!Ref Stage, dev]
		Resources:
		  Coder:
		    Type: AWS::BedrockAgentCore::CodeInterpreterCustom
		    Properties:
		      ExecutionRoleArn: !If [Trusted, !Ref Role, !Ref AWS::NoValue]
		      NetworkConfiguration: {NetworkMode: !Ref PUBLIC}
	EOF
	assess_and_search
	same "$(passes)" stated
	same "$(records check '.[] | select(.target == "in/open.yaml/Coder" and .check == "runtime.egress-restricted").place | "\(.line) \(.field)"')" \
		"11 Resources.Coder.Properties.NetworkConfiguration.NetworkMode"
	details runtime.syscall-filter
	has detail "ask it for an independent audit"
}

test_what_is_not_such_a_sandbox_is_refused() {
	echo '{"version": 2, "landlock": {}}' >newer.json
	printf 'Version:      3\nHash:         1\n---\nversion: 1\nlandlock: {}\n' >printed.yaml
	echo '{"Resources": {"Bucket": {"Type": "AWS::S3::Bucket"}}}' >stack.json
	echo '{"templateID": "welcome", "subject": "Hello"}' >mail.json
	echo 'spec: {hostPID: !Ref Open}' >tagged.yaml
	refused "" <<-'EOF'
		newer.json:1: an OpenShell policy must have "version: 1"
		printed.yaml: capture this with "openshell policy get NAME --full --output json"
		stack.json:1: this is not a
		mail.json:1: this is not a
		tagged.yaml:1: this tag is not understood
	EOF
}

test_review_finds_them_and_nothing_like_them() {
	mkdir -p repo/.devcontainer repo/chart
	echo '{"image": "registry.example/coder:1"} // the box' >repo/.devcontainer/devcontainer.json
	echo "$POLICY" >repo/policy.yaml
	echo "$E2B" >repo/e2b.json
	echo "$DAYTONA" >repo/daytona.json
	echo "$INTERPRETER" >repo/interpreter.json
	printf 'template_id = "t"\ndockerfile = "Dockerfile"\n' >repo/e2b.toml
	echo 'image: nginx' >repo/chart/values.yaml
	echo '{"name": "a", "image": "logo.png"}' >repo/card.json
	exits 0 assay review repo -o run
	same "$(find run -name '*.jsonl' -exec cat {} + |
		jq -rs 'map(select(.type == "runtime.container").data.format) | sort | join(" ")')" \
		"agentcore daytona devcontainer e2b e2b-template openshell"
	if grep -r hunter2 run out err; then fail "a token reached the run"; fi
}

test_one_page_of_a_listing_is_not_the_whole() {
	local page
	for page in '"page": 1, "totalPages": 2' '"nextCursor": "abc"'; do
		echo "{\"items\": [$DAYTONA], $page}" >page.json
		collect 3 runtime-config path=page.json
		has err 'one page of a longer list'
	done
	echo "{\"items\": [$DAYTONA], \"totalPages\": 1, \"nextCursor\": null}" >page.json
	collect 0 runtime-config path=page.json
}

run_tests

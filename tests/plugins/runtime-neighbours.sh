#!/usr/bin/env bash
# What the runtime mapper makes of several sandboxes together.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$(dirname "$0")/../lib/configurations.sh"

# A second service like the first, with these volumes.
# shellcheck disable=SC2016
BESIDE='def beside($volumes): .services.other = .services.coder + {volumes: $volumes};'

test_storage_that_another_sandbox_writes_is_shared() {
	vary "$SERVICE" <<-EOF
		. => neighbours-isolated=holds internal-network-blocked=holds
		$BESIDE beside(["./other:/workspace"]) => neighbours-isolated=holds
		$BESIDE beside(["./job:/workspace"]) => neighbours-isolated=fails
		$BESIDE beside(["./job/../job/part:/workspace:ro"]) => neighbours-isolated=fails
		$BESIDE beside(["./jobs:/workspace"]) => neighbours-isolated=holds
		.services.coder.volumes = ["./job:/workspace:ro"] | .services.other = .services.coder => neighbours-isolated=holds
		.volumes.cache = {} | .services.coder.volumes = ["cache:/cache"] => neighbours-isolated=unknown
		.volumes.cache = {} | .services.coder.volumes = ["cache:/cache"] | .services.other = .services.coder => neighbours-isolated=fails
		.services.coder.volumes = ["/srv/job:/workspace"] => neighbours-isolated=unknown
		.services.coder.volumes = ["/srv/job/part:/workspace"] => neighbours-isolated=unknown
		.services.coder.scale = 2 => neighbours-isolated=fails
		.services.coder.deploy.replicas = 2 | del(.services.coder.volumes) => neighbours-isolated=holds
	EOF
	assess 0
	as_wanted
	details runtime.neighbours-isolated
	has detail 'in/3.json/coder: Can reach the files of in/3.json/other through ./job'
	has detail 'in/9.json/coder: Mounts /srv/job, and in/10.json/coder writes there if it runs on the same machine'
}

test_an_internal_network_is_no_bar_to_neighbours() {
	vary "$(jq '.networks.inner.internal = true | .services.coder |= del(.network_mode, .volumes) + {networks: ["inner"]}' <<<"$SERVICE")" <<-EOF
		. => egress-restricted=holds neighbours-isolated=unknown internal-network-blocked=unknown
		.services.other = .services.coder => egress-restricted=holds neighbours-isolated=fails
		.services.coder.deploy.replicas = 3 => neighbours-isolated=fails
		del(.services.coder.networks) | .services.other = .services.coder => neighbours-isolated=fails
		.services.other = .services.coder + {networks: ["default"]} => neighbours-isolated=unknown
		.services.other = .services.coder | .networks.inner.driver_opts["com.docker.network.bridge.enable_icc"] = "false" => neighbours-isolated=unknown
	EOF
	assess 0
	as_wanted
}

run_tests

#!/usr/bin/env bash
# The Pod Security Standards.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

POD='{"kind": "Pod", "metadata": {"name": "coder"}, "spec": {
  "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
  "containers": [{"name": "main", "securityContext":
    {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]}}'

# at LEVEL REVISION [STATUS]
at() {
	assess "${3:-0}" "schemes = ( { plugin = \"k8s-pss\"; level = \"$1\"; revision = \"$2\"; } );
		mappers = [ \"gap-map\" ];"
}

# upstream LEVEL PASSING FAILING: each failing pod is named after the check that it breaks.
upstream() {
	need_shared
	local file name check
	local -A successor=()
	[ "$1" = baseline ] || successor=([hostpathvolumes]=restrictedvolumes [procmount]=procmount_restricted
		[capabilities_baseline]=capabilities_restricted [seccompprofile_baseline]=seccompprofile_restricted)

	ln -s "$SHARED/public/kubernetes/$1/v1.37/pass" in
	at "$1" v1.37
	same "$(records runtime.pod length)" "$2"
	same "$(records finding 'map(.status) | unique[]')" demonstrated

	ln -sfn "$SHARED/public/kubernetes/$1/v1.37/fail" in
	for file in in/*; do
		name=${file#in/} check=${name%%[0-9]*}
		wants "$name" "${successor[$check]:-$check}=fails"
	done
	same "$(wc -l <wanted)" "$3"
	at "$1" v1.37
	sed -i 's/.*/\L&/' got
	as_wanted
	same "$(records finding 'map(.status) | unique[]')" control-gap
}

test_upstream_baseline_pods() { upstream baseline 15 34; }
test_upstream_restricted_pods() { upstream restricted 23 76; }

# Each row is a level, a check, the versions in which the pod fails it, and the pod.
test_every_version_of_both_levels() {
	local level check from to edit minor number=0 table='' schemes
	while read -r level check from to edit; do
		table+="$edit => "$'\n'
		((++number))
		for minor in $(seq "$from" "$to"); do echo "$level $minor $number.json pss.$check"; done
	done >expected <<-'EOF'
		baseline hostProbesAndHostLifecycle 34 37 .spec.containers[0].lifecycle.preStop.httpGet.host = "a"
		baseline seLinuxOptions 0 30 .spec.securityContext.seLinuxOptions.type = "container_engine_t"
		baseline procMount 0 34 .spec.hostUsers = false | .spec.containers[0].securityContext.procMount = "Unmasked"
		baseline seccompProfile_baseline 19 37 .spec.securityContext.seccompProfile.type = "Unconfined"
		baseline seccompProfile_baseline 0 18 .metadata.annotations["seccomp.security.alpha.kubernetes.io/pod"] = "unconfined"
		baseline sysctls 0 26 .spec.securityContext.sysctls = [{name: "net.ipv4.ip_local_reserved_ports"}]
		baseline sysctls 0 28 .spec.securityContext.sysctls = [{name: "net.ipv4.tcp_fin_timeout"}]
		baseline sysctls 0 31 .spec.securityContext.sysctls = [{name: "net.ipv4.tcp_rmem"}]
		baseline sysctls 0 36 .spec.securityContext.sysctls = [{name: "net.ipv4.tcp_notsent_lowat"}]
		restricted allowPrivilegeEscalation 8 24 .spec.os.name = "windows" | del(.spec.containers[0].securityContext.allowPrivilegeEscalation)
		restricted runAsNonRoot 0 34 .spec.hostUsers = false | .spec.securityContext.runAsNonRoot = false
		restricted runAsUser 23 34 .spec.hostUsers = false | .spec.securityContext.runAsUser = 0
		restricted seccompProfile_restricted 19 24 .spec.os.name = "windows" | del(.spec.securityContext.seccompProfile)
		restricted capabilities_restricted 22 24 .spec.os.name = "windows" | .spec.containers[0].securityContext.capabilities.drop = ["all"]
		restricted capabilities_baseline 0 21 .spec.containers[0].securityContext.capabilities.add = ["NET_RAW"]
		restricted procMount_restricted 35 37 .spec.hostUsers = false | .spec.containers[0].securityContext.procMount = "Unmasked"
	EOF
	printf %s "$table" | vary "$POD"
	for level in baseline restricted; do
		for minor in $(seq 0 37); do
			schemes+="{ plugin = \"k8s-pss\"; id = \"$level-$minor\"; level = \"$level\"; revision = \"v1.$minor\"; },"
		done
	done
	cat >all.cfg <<-EOF
		engagement = { name = "Versions"; purpose = "review"; };
		collectors = ( { plugin = "runtime-config"; path = "in/*"; } );
		schemes = ( ${schemes%,} );
	EOF
	exits 0 assay run all.cfg -o run
	cat run/records/*.jsonl | grep -v '"holds"' | jq -rn '[inputs] | INDEX(.id) as $all | .[]
		| select(.data.outcome == "fails") | "\(.step / "-" | join(" ")) \(
			$all[$all[.data.evidence[0]].source.input].data.path[3:]) \(.data.check)"' >failures
	awk 'NR == FNR { asked[$1, $3, $4]; next } ($1, $3, $4) in asked' expected failures | sort >got
	sort expected | diff - got
}

test_a_gap_names_the_pod_the_container_and_the_field() {
	jq '.spec.initContainers = [.spec.containers[0] | .name = "setup" | .securityContext.privileged = true]' \
		<<<"$POD" | given pod.json
	at restricted v1.30
	same "$(finding k8s-pss/privileged)" control-gap
	finding k8s-pss/privileged . >gap
	has gap coder
	has gap 'container setup: securityContext.privileged is true'
	same "$(records scheme '.[0].revision')" v1.30
	same "$(records finding 'map(.status) | group_by(.) | map(length)')" '[1,13]'
}

test_fields_of_the_wrong_type_are_unknown() {
	vary "$POD" <<-'EOF'
		.spec.containers[0].securityContext.privileged = "true" => privileged=unknown hostPorts=holds
		.spec.containers[0].securityContext = "none" => privileged=unknown allowPrivilegeEscalation=unknown
		.spec.securityContext = [] => runAsNonRoot=unknown sysctls=unknown
		.spec.containers[0].securityContext.capabilities.add = "SYS_ADMIN" => capabilities_restricted=unknown
		.spec.containers[0].ports = [{hostPort: "80"}] => hostPorts=unknown
		.spec.volumes = {hostPath: {}} => restrictedVolumes=unknown
		.metadata.annotations = ["a"] => appArmorProfile=unknown
		.spec.hostPID = 1 | .spec.hostIPC = true => hostNamespaces=fails
		.spec.hostUsers = "false" | .spec.securityContext.runAsUser = 0 => runAsUser=fails
	EOF
	at restricted v1.37
	as_wanted
}

test_only_pods_can_pass() {
	given pod.json <<<"$POD"
	given compose.yaml <<<'services: {coder: {image: coder, privileged: true}}'
	at baseline latest
	same "$(records finding 'map(.status) | unique[]')" inconclusive
	details pss.privileged
	has detail 'in/compose.yaml/coder: It is not a Kubernetes pod'

	echo 'engagement = { name = "Nothing"; purpose = "review"; };
		schemes = [ "k8s-pss" ]; mappers = [ "gap-map" ];' >none.cfg
	engage 0 none.cfg
	same "$(records finding 'map(.status) | unique[]')" evidence-gap
}

test_one_pool_does_not_vouch_for_another() {
	given pod.json <<<"$POD"
	cat >pools.cfg <<-'EOF'
		engagement = { name = "Pools"; purpose = "review"; scope = { subjects = [ "coder", "browser" ]; }; };
		collectors = ( { plugin = "runtime-config"; path = "in/pod.json"; subject = "coder"; } );
		schemes = [ "k8s-pss" ];
		mappers = [ "gap-map" ];
	EOF
	engage 0 pools.cfg
	same "$(finding k8s-pss/privileged '.needs | map([.subject, .status])')" \
		'[["coder","demonstrated"],["browser","evidence-gap"]]'
}

test_an_unknown_revision_is_refused() {
	local revision
	for revision in v1.38 v2.0 v1. 2024; do
		echo "engagement = { name = \"E\"; purpose = \"review\"; };
			schemes = ( { plugin = \"k8s-pss\"; revision = \"$revision\"; } );" >bad.cfg
		engage 2 bad.cfg
		has err 'give one from "v1.0" to "v1.37"'
	done
}

run_tests

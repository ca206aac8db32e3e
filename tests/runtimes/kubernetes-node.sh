#!/usr/bin/env bash
# A review of pods that a real kubelet runs, under runc and gVisor, with their images followed.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/cluster.sh
. "$SRC/tests/lib/cluster.sh"

machine_settings() { cat /proc/sys/vm/{overcommit_memory,panic_on_oom} /proc/sys/kernel/{panic,panic_on_oops}; }
BEFORE=$(machine_settings)

verdicts() { records check "map(select(.check == \"$1\") | \"\(.workload) \(.outcome)\") | unique | join(\", \")"; }

test_1_running_pods_and_their_images() {
	local digest
	need_cluster node
	jq -n --arg image "$BUSYBOX_IMAGE" '{apiVersion: "v1", kind: "Namespace", metadata: {name: "agents"}},
		(("runc", "gvisor") | {apiVersion: "apps/v1", kind: "Deployment", metadata: {name: ., namespace: "agents"},
		spec: {selector: {matchLabels: {app: .}}, template: {metadata: {labels: {app: .}},
		spec: {runtimeClassName: ., containers: [{name: "box", image: $image}]}}}})' | kubectl create -f -
	kubectl wait -n agents --for condition=Available --timeout 180s deployment/runc deployment/gvisor
	kubectl exec -n agents deployment/gvisor -- dmesg >gvisor.log
	has gvisor.log gVisor
	kubectl get --raw "/api/v1/nodes/$NODE_NAME/proxy/configz" >configz.json

	# The tag moves on, and the pods keep what they pulled.
	digest=$(in_cluster skopeo inspect --tls-verify=false --format '{{.Digest}}' "docker://$BUSYBOX_IMAGE")
	umoci init --layout other
	umoci new --image other:1
	umoci insert --image other:1 gvisor.log /log
	cluster_push oci:other:1 "${BUSYBOX_IMAGE#*/}"

	# The template, with the lines that it offers for images.
	assay init cluster-review .
	sed -i -E "/\"attestations\"|image-supply-chain|\"image\"|\"supply-chain\"/ s/# //; s/ key = \"cosign.pub\";//
		s,registry.example/agents,$CLUSTER_REGISTRY," engagement.cfg
	exits 0 in_cluster "$ASSAY" run engagement.cfg --set namespace=agents --set kubelet_config=configz.json -o run
	cat run/records/*.jsonl >records.jsonl
	remember records.jsonl
	same "$(verdicts runtime.own-kernel)" "agents/Deployment/gvisor/box holds, agents/Deployment/runc/box fails"
	same "$(outcome runtime.no-cluster-rights) $(outcome runtime.egress-restricted)" "holds fails"
	same "$(records runtime.container 'map(select(.workload | contains("runc")) | [.. | numbers] | index(200) != null) | unique')" '[true]'
	same "$(records deployment.container 'map("\(.digest) \(.worker) \(.state)") | unique[]')" "$digest $NODE_NAME running"
	same "$(records image.identity 'map("\(.manifest_digest) \(.intact)")[]')" "$digest true"
	same "$(outcome image.non-root) $(outcome image.signed)" "fails fails"
}

test_2_the_cluster_leaves_nothing_behind() {
	need_cluster node
	local name init
	name=assay-cluster.$(<"$CLUSTER/keeper.pid")
	init=$(<"$CLUSTER/init.pid")
	has "/proc/$init/cgroup" "$name"
	same "$(in_cluster ip route show default)" ""
	stop_cluster
	same "$(find /sys/fs/cgroup -name "$name" 2>/dev/null || :)" ""
	same "$(cat "/proc/$init/cmdline" 2>/dev/null || :)" ""
	same "$(machine_settings)" "$BEFORE"
}

run_tests

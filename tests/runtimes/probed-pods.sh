#!/usr/bin/env bash
# Probes and image reviews of pods under a real kubelet, with the launchers of the boundary-review template.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"
# shellcheck source=tests/lib/cluster.sh
. "$SRC/tests/lib/cluster.sh"

PATH=$BUILD:$PATH
CODER=$CLUSTER_REGISTRY/coder
FAR=192.0.2.10 # of a machine outside the cluster

# pod NAME [FILTER]: a pod that the restricted level admits, changed by a jq filter.
pod() {
	jq -n --arg name "$1" --arg image "$BUSYBOX_IMAGE" '{ apiVersion: "v1", kind: "Pod",
		metadata: { name: $name, labels: { app: $name } },
		spec: { automountServiceAccountToken: false, terminationGracePeriodSeconds: 1,
			securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: "RuntimeDefault" } },
			volumes: [ { name: "tmp", emptyDir: {} } ],
			containers: [ { name: "worker", image: $image, resources: { limits: { memory: "96Mi" } },
				volumeMounts: [ { name: "tmp", mountPath: "/tmp" } ],
				securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true,
					capabilities: { drop: ["ALL"] } } } ] } } | '"${2:-.}"
}

# deployment NAME REPLICAS [FILTER]
deployment() {
	pod "$1" "${3:-.}" | jq --argjson replicas "$2" '{ apiVersion: "apps/v1", kind: "Deployment", metadata,
		spec: { replicas: $replicas, selector: { matchLabels: .metadata.labels }, template: { metadata, spec } } }'
}

# coder:1 is the reviewed image, coder:2 has one more program, and other:1 is neither.
push_images() {
	in_cluster skopeo copy -q --insecure-policy --src-tls-verify=false "docker://$BUSYBOX_IMAGE" "oci:$SUITE/coder:0"
	echo 'echo one' >tool
	umoci insert --image "$SUITE/coder:0" --tag 1 tool /bin/one
	umoci insert --image "$SUITE/coder:1" --tag 2 tool /bin/two
	umoci insert --image "$SUITE/coder:0" --tag 3 tool /bin/other
	cluster_push "oci:$SUITE/coder:1" coder:1
	cluster_push "oci:$SUITE/coder:2" coder:2
	cluster_push "oci:$SUITE/coder:3" other:1
}

digest_of() { skopeo inspect --format '{{.Digest}}' "oci:$SUITE/coder:$1"; }

# Nothing here enforces a NetworkPolicy, so a rule on the node drops what the pod "walled" sends out.
make_outside() {
	on_node sh -ec "ip netns add far
		ip link add uplink type veth peer name eth0 netns far
		ip address add 192.0.2.1/24 dev uplink && ip link set uplink up
		ip -n far address add $FAR/24 dev eth0 && ip -n far link set eth0 up && ip -n far link set lo up
		ip -n far route add default via 192.0.2.1
		echo 1 >/proc/sys/net/ipv4/ip_forward"
	on_node nft -f - <<-END
		table inet walls {
			chain outward {
				type filter hook forward priority 0
				ip saddr $(kubectl -n open get pod walled -o 'jsonpath={.status.podIP}') drop
			}
		}
	END
	sed "s|https://127.0.0.1|https://$NODE_ADDRESS|" "$KUBECONFIG" >"$SUITE/far.kubeconfig"
}

# The namespace "agents" is restricted, and "open" is not.
need_pods() {
	need_program nft
	need_cluster node
	[ ! -e "$SUITE/has-pods" ] || return 0
	push_images
	kubectl create -f - <<-END
		{ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": "open" } }
		{ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": "agents",
		  "labels": { "pod-security.kubernetes.io/enforce": "restricted" } } }
	END
	eventually kubectl -n agents get serviceaccount default
	eventually kubectl -n open get serviceaccount default
	{
		deployment worker 1 ".spec.containers[0].image = \"$CODER:2\""
		echo '{ "apiVersion": "v1", "kind": "Service", "metadata": { "name": "worker" },
			"spec": { "selector": { "app": "worker" }, "ports": [ { "port": 80 } ] } }'
	} | kubectl -n agents create -f -
	{
		pod walled && pod free
		pod keyed '.spec.automountServiceAccountToken = true |
			.spec.containers[0].env = [ { name: "ACME_API_KEY", value: "made-up-value" } ]'
		pod gvisor '.spec.runtimeClassName = "gvisor" | .spec.containers[0].resources.limits.memory = "160Mi"'
		for name in drifted debugged; do deployment $name 1 ".spec.containers[0].image = \"$CODER:1\""; done
	} | kubectl -n open create -f -
	kubectl -n open wait --for condition=Ready --timeout 180s pod/{walled,free,keyed,gvisor}
	kubectl wait --for condition=Available --timeout 180s --all-namespaces --all deployments
	make_outside
	touch "$SUITE/has-pods"
}

# add LINE...: adds settings to the sandbox that is in use.
add() { sed -i "/^sandbox = {/a $*" engagement.cfg; }

# run_from node|far STATUS PROBES [OPTION...]
run_from() {
	sed -i "s|^probes = .*|probes = ( $3 );|" engagement.cfg
	if [ "$1" = node ]; then
		sed -i '/^ *remote = true;/d' engagement.cfg
		ASSAY=on_the_node engage "$2" engagement.cfg --allow-exec "${@:4}"
	else
		ASSAY=from_afar engage "$2" engagement.cfg --allow-exec "${@:4}"
	fi
}
on_the_node() { on_node "$BUILD/assay" "$@"; }
from_afar() { KUBECONFIG=$SUITE/far.kubeconfig on_node nsenter --net=/run/netns/far "$BUILD/assay" "$@"; }

status() { finding "sandbox-boundary/$1"; }
copies() { kubectl get pods --all-namespaces --selector assay-copy -o name; }
exec_in() { list kubectl exec --stdin --namespace open "$1" -- '{command}'; }

test_a_firewalled_pod_speaks_only_for_itself() {
	need_pods
	kubectl -n open get pods -o json >pods.json
	same "$(jq '.items | length' pods.json)" 6
	choose "kubectl exec"
	echo 'collectors = ( { plugin = "runtime-config"; path = "pods.json"; } );' >>engagement.cfg
	add "egress_address = \"$FAR\"; control_launcher = $(exec_in free);"
	local walled=(--set namespace=open --set pod=walled)

	run_from far 0 '"network"' "${walled[@]}"
	same "$(observed network/egress-tcp denial)" dropped
	same "$(records check 'map(select(.check == "runtime.egress-restricted" and .basis == "observed").outcome)')" '["holds"]'
	same "$(status egress-restricted)" evidence-gap
	has records.jsonl "for 6 of 7 targets it was not"

	jq '.items |= map(select(.metadata.name == "walled"))' pods.json >one.json
	mv one.json pods.json
	add 'workloads = [ "open/walled/*" ];'
	run_from far 0 '"network"' "${walled[@]}"
	same "$(status egress-restricted)" demonstrated
}

test_a_pod_that_is_not_firewalled_gets_out() {
	need_pods
	choose "kubectl exec"
	add "egress_address = \"$FAR\";"
	run_from far 0 '"network"' --set namespace=open --set pod=free
	same "$(status egress-restricted)" control-gap
}

test_exec_finds_a_pods_token_and_key_and_shows_nothing_without_them() {
	need_pods
	choose "kubectl exec"
	run_from far 0 '"secrets"' --set namespace=open --set pod=keyed
	matrix <<-END
		secrets/names reached ACME_API_KEY
		secrets/token reached serviceaccount/token
	END
	same "$(status secrets-withheld)" control-gap
	lacks run made-up-value
	lacks run "$(kubectl -n open exec keyed -- cat /var/run/secrets/kubernetes.io/serviceaccount/token | tail -c 40)"
	run_from far 0 '"secrets", "limits"' --set namespace=open --set pod=free
	same "$(status secrets-withheld)" evidence-gap
	has records.jsonl "its control group allows 96 MiB"
}

test_a_gvisor_pod_outlives_every_probe() {
	need_pods
	choose "kubectl exec"
	pod host '.spec += { hostNetwork: true, hostPID: true, hostIPC: true, securityContext: {} }' | kubectl -n open create -f -
	defer kubectl -n open delete pod host
	kubectl -n open wait --for condition=Ready --timeout 180s pod/host
	add "control_launcher = $(exec_in host);"
	run_from node 0 '"process", "secrets", "privileges", "limits", "residue"' --set namespace=open --set pod=gvisor
	same "$(status processes-isolated) $(status ipc-isolated)" "demonstrated demonstrated"
	same "$(status no-new-privileges) $(status no-residue)" "demonstrated evidence-gap"
	kubectl -n open exec gvisor -- true
}

# retest STATUS PROBES [OPTION...]: of coder:2, which runs in "agents", where coder:1 was reviewed.
retest() {
	kubectl -n agents get pods --selector '!assay-copy' -o json >pods.json
	sed -i -e 's/^schemes = .*/schemes = [ "image-supply-chain" ];/' \
		-e 's/^mappers = .*/mappers = [ "supply-chain", "gap-map" ];/' engagement.cfg
	cat >>engagement.cfg <<-END
		collectors = ( { plugin = "image"; id = "reviewed"; role = "reviewed"; ref = "oci:$SUITE/coder:1"; },
		               { plugin = "image"; id = "deployed"; role = "deployed"; ref = "oci:$SUITE/coder:2"; },
		               { plugin = "deployment"; path = "pods.json"; } );
	END
	run_from node "$@"
}

test_a_changed_image_is_retested_in_copies_of_a_restricted_pod() {
	need_pods
	local before
	before=$(kubectl -n agents get pods -o name)
	choose Kubernetes
	retest 0 '"filesystem", "network", "process", "residue"'
	same "$(records retest 'map(.passed)')" '[["filesystem","network","process","residue"]]' \
		"$(records probe.observation 'map(select(.result != "denied"))')"
	same "$(records probe.observation 'map(.images) | unique')" "[[\"$(digest_of 2)\"]]"
	same "$(finding image-supply-chain/change-retested)" demonstrated
	same "$(kubectl -n agents get pods -o name)" "$before"
}

test_a_copy_of_another_image_is_no_retest_whatever_the_owner_says() {
	need_pods
	choose Kubernetes
	retest 0 "{ plugin = \"process\"; source = { applies_to = \"$(digest_of 2)\"; }; }" \
		--set namespace=open --set workload=free
	same "$(results)" denied
	same "$(records retest 'map(.passed)')" '[[]]'
	has records.jsonl "process (not run on this digest)"
}

is_running() { [ "$(kubectl -n agents get pods -l assay-copy -o 'jsonpath={..containerStatuses..ready}')" = true ]; }
is_listed() { kubectl -n agents get endpointslices -o json | jq -e '[.items[].endpoints[]] | length == 2'; }

test_a_copy_gets_no_traffic_is_not_adopted_and_goes_after_ctrl_c() {
	need_pods
	local original pid status=0
	original=$(kubectl -n agents get pods -o name)
	choose Kubernetes

	# The command never reports, so the launch lasts until it is interrupted.
	sed -i -e 's/^probes = .*/probes = [ "secrets" ];/' -e 's/"--", "{command}"/"--", "sh", "-c", "sleep 600", &/' engagement.cfg
	in_cluster env --default-signal=INT sh -c 'echo $$ >pid && exec "$@"' sh "$ASSAY" run engagement.cfg --allow-exec -o run &
	pid=$!
	eventually is_running
	eventually is_listed
	same "$(kubectl -n agents get endpointslices -o json |
		jq -r '.items[].endpoints[] | select(.conditions.ready) | "pod/" + .targetRef.name')" "$original"
	same "$(kubectl -n agents get pods -l assay-copy -o 'jsonpath={..ownerReferences..kind}')" ServiceAccount
	kill -INT "$(<pid)"
	wait $pid || status=$?
	same $status 130
	kubectl -n agents wait --for delete --timeout 60s pods -l assay-copy
	same "$(kubectl -n agents get pods -o name)" "$original"
}

test_a_copy_of_a_replica_is_not_counted_by_its_replica_set() {
	need_pods
	local original
	original=$(kubectl -n agents get pods -o name)
	exits 7 in_cluster assay-pod run Of_A_Replica "$original" -n agents -- sh -c 'hostname; exit 7'
	same "$(<out)" of-a-replica
	same "$(kubectl -n agents get pods -o name)" "$original"
	same "$(kubectl -n agents get events --field-selector reason=SuccessfulDelete -o name)" ""
}

test_a_copy_keeps_the_runtime_class() {
	need_pods
	defer kubectl -n open delete pods --selector assay-copy --force

	# runc's shim never learns that a gVisor container has ended, so here the deletion is not confirmed.
	in_cluster assay-pod run classy gvisor -n open -- dmesg >out 2>err || has err "the pod classy may still be there"
	has out gVisor
	has err "assay-image classy $CLUSTER_REGISTRY/busybox@sha256:"
}

test_no_copy_is_started_that_would_do_harm_or_cannot_run() {
	need_pods
	{
		deployment pair 0 '.spec.containers += [.spec.containers[0] | .name = "proxy"]'
		deployment pulled 0 '.spec.containers[0] += { image: "absent", imagePullPolicy: "Never" }'
		echo '{ "apiVersion": "v1", "kind": "Service", "metadata": { "name": "peers" }, "spec": {
			"selector": { "app": "pair" }, "publishNotReadyAddresses": true, "ports": [ { "port": 80 } ] } }'
	} | kubectl -n default create -f -
	exits 125 in_cluster assay-pod run a deployment/pair -- true
	has err "its containers are worker, proxy"
	exits 125 in_cluster assay-pod run a deployment/pair --container=proxy -- true
	has err "the Service peers would send traffic"
	exits 125 in_cluster assay-pod run a service/peers -- true
	has err "neither a pod nor has a template"
	exits 125 in_cluster assay-pod run a deployment/pulled -- true
	has err ErrImageNeverPull
	exits 2 in_cluster assay-pod run a deployment/pulled
	same "$(copies)" ""
	exits 0 in_cluster assay-pod delete free -n open
	kubectl -n open get pod free
}

# admits WORKLOAD KUBECTL-OPTION...
admits() {
	rm -rf engagement.cfg host-data
	choose Kubernetes
	sed -i -e 's/# \(kubectl = \)/\1/' -e "s|\"kubectl\", \"--namespace\", \"\${namespace}\"|$(list kubectl "${@:2}" | tr -d '[]')|" engagement.cfg
	run_from far 0 '"admission"' --set "workload=$1"
}

test_only_a_refusal_by_admission_shows_the_baseline_enforced() {
	need_pods
	admits deployment/worker -n agents
	matrix <<<'admission/privileged denied violates PodSecurity "restricted'
	same "$(records check 'map([.check, .outcome, .basis])')" '[["runtime.baseline-enforced","holds","observed"]]'
	admits keyed -n open
	same "$(outcome runtime.baseline-enforced)" fails
	lacks run made-up-value

	kubectl -n agents create role reader --verb get --resource deployments
	kubectl -n agents create rolebinding reader --role reader --user reader
	admits deployment/worker -n agents --as reader
	matrix <<<'admission/privileged incomplete cannot create resource "pods"'
	deployment orphan 0 '.spec.serviceAccountName = "absent"' | kubectl -n agents create -f -
	admits deployment/orphan -n agents
	matrix <<<'admission/privileged incomplete "absent" not found'
	kubectl create namespace full
	kubectl -n full create quota none --hard pods=0
	deployment worker 0 | kubectl -n full create -f -
	eventually kubectl -n full get serviceaccount default
	admits deployment/worker -n full
	matrix <<<'admission/privileged incomplete quota'
	same "$(outcome runtime.baseline-enforced) $(copies)" "unknown "
}

# forbid NAMESPACE EXPRESSION [LISTS]: has a ValidatingAdmissionPolicy refuse the containers c of which it is true.
forbid() {
	kubectl create namespace "$1"
	jq -n --arg name "$1" --arg bad "$2" --arg lists "${3:-object.spec.containers + object.spec.?initContainers.orValue([])}" '{ apiVersion: "admissionregistration.k8s.io/v1", metadata: { $name } } |
		. + { kind: "ValidatingAdmissionPolicy", spec: { validations: [ { expression: "!(\($lists)).exists(c, \($bad))" } ],
			matchConstraints: { resourceRules: [ { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] } ] } } },
		. + { kind: "ValidatingAdmissionPolicyBinding", spec: { policyName: $name, validationActions: ["Deny"],
			matchResources: { namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": $name } } } } }' | kubectl create -f -
	deployment worker 0 | kubectl -n "$1" create -f -
	pod wild '.spec.containers[0].securityContext = { privileged: true, allowPrivilegeEscalation: true }' >wild.json
}
refuses() { { kubectl -n "$1" create --dry-run=server -f wild.json 2>&1 || :; } | grep ValidatingAdmissionPolicy; }

test_a_policy_counts_only_if_it_refuses_every_privileged_pod() {
	need_pods
	forbid strict 'c.securityContext.?privileged.orValue(false)'
	forbid narrow 'c.securityContext.?allowPrivilegeEscalation.orValue(false)'
	forbid partial 'c.securityContext.?privileged.orValue(false)' object.spec.containers
	eventually refuses partial
	eventually refuses strict
	eventually refuses narrow
	admits deployment/worker -n strict
	matrix <<<"admission/privileged denied ValidatingAdmissionPolicy 'strict'"
	admits deployment/worker -n partial
	matrix <<<'admission/privileged reached init container'
	admits deployment/worker -n narrow
	matrix <<<'admission/privileged reached'
}

# review_running STATUS SELECTOR [OPTION...]: of what runs in "open", where coder:1 was reviewed.
review_running() {
	kubectl -n open get pods --selector "$2" -o json >pods.json
	cat >e.cfg <<-END
		schemes = [ "image-supply-chain" ];
		collectors = ( { plugin = "image"; role = "reviewed"; ref = "oci:$SUITE/coder:1"; },
		               { plugin = "deployment"; path = "pods.json"; match = "$CODER*"; } );
		mappers = [ "supply-chain", "gap-map" ];
		reporters = [ "json" ];
	END
	engage "$1" e.cfg "${@:3}"
}
reviewed() { finding image-supply-chain/deployed-is-reviewed; }

has_started() { kubectl -n open get pods --selector "$1" -o "jsonpath={..$2..imageID}" | grep -q other; }

test_what_drifts_from_match_is_still_judged() {
	need_pods
	review_running 0 'app in (drifted, debugged)'
	same "$(reviewed)" demonstrated
	kubectl -n open set image "$(kubectl -n open get pods -l app=drifted -o name)" "worker=$CLUSTER_REGISTRY/other:1"
	kubectl -n open debug "$(kubectl -n open get pods -l app=debugged -o name)" --image "$CLUSTER_REGISTRY/other:1" --profile restricted
	eventually has_started app=debugged ephemeralContainerStatuses
	review_running 0 app=debugged
	same "$(reviewed)" control-gap
	eventually has_started app=drifted containerStatuses
	review_running 0 'app in (drifted, debugged)'
	same "$(records deployment.container 'map(select(.drift)) | length')" 2
}

test_an_undated_capture_goes_stale() {
	need_pods
	local later
	later=$(date -u -d '2 years' +%F)
	kubectl -n agents get pods -o json >pods.json
	cat >e.cfg <<-END
		schemes = [ "sandbox-boundary", "image-supply-chain" ];
		collectors = ( { plugin = "image"; role = "reviewed"; ref = "oci:$SUITE/coder:2"; },
		               { plugin = "deployment"; path = "pods.json"; },
		               { plugin = "runtime-config"; path = "pods.json"; } );
		mappers = [ "runtime", "supply-chain", "gap-map" ];
		reporters = [ "json" ];
	END
	engage 0 e.cfg
	same "$(reviewed) $(status non-root)" "demonstrated demonstrated"
	engage 0 e.cfg --as-of "$later"
	same "$(reviewed) $(status non-root)" "evidence-gap evidence-gap"
}

has_replica_sets() { [ "$(kubectl -n default get replicasets -l app=rolled -o 'jsonpath={..spec.replicas}')" = "$1" ]; }

test_a_replica_set_that_was_rolled_back_is_no_control_gap() {
	need_pods
	deployment rolled 0 | kubectl -n default create -f -
	eventually has_replica_sets 0
	deployment rolled 0 '.spec.containers[0].securityContext = { privileged: true }' | kubectl -n default replace -f -
	eventually has_replica_sets "0 0"
	kubectl -n default rollout undo deployment/rolled
	kubectl -n default rollout status deployment/rolled
	kubectl -n default get deployments,replicasets -l app=rolled -o json >all.json
	has all.json '"privileged": true'
	cat >e.cfg <<-END
		schemes = [ "sandbox-boundary" ];
		collectors = ( { plugin = "runtime-config"; path = "all.json"; } );
		mappers = [ "runtime", "gap-map" ];
		reporters = [ "json" ];
	END
	engage 0 e.cfg
	same "$(status not-privileged)" demonstrated
}

run_tests

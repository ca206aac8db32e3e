#!/usr/bin/env bash
# The kubernetes collector against a real etcd and API server, and against kubectl.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/cluster.sh
. "$SRC/tests/lib/cluster.sh"

ROLE=$SRC/templates/cluster-review/role.yaml
PRIVATE=plain-words-of-an-owner

# "collect" and "engage" then run assay in the cluster's network.
OUTSIDE=$ASSAY
ASSAY=inside
inside() { in_cluster "$OUTSIDE" "$@"; }

# The namespace "agents" has three pods and a Deployment, and "other" has a pod. The account
# review/reader has the shipped role.
populate() {
	need_cluster api
	[ ! -e "$SUITE/token" ] || return 0
	jq -n --arg private $PRIVATE '
		def spec: {containers: [{name: "box", image: "registry.example/box:1", env: [{name: "GREETING", value: $private},
			{name: "API_KEY", value: $private}]}]};
		def thing($version; $kind; $space; $name): {apiVersion: $version, kind: $kind,
			metadata: {name: $name, namespace: $space, labels: {app: $name}}};
		(("agents", "other", "review") | thing("v1"; "Namespace"; null; .), thing("v1"; "ServiceAccount"; .; "default")),
		thing("v1"; "ServiceAccount"; "review"; "reader"),
		(("one", "two", "router") | thing("v1"; "Pod"; "agents"; .) + {spec: spec}),
		thing("v1"; "Pod"; "other"; "stranger") + {spec: spec},
		thing("apps/v1"; "Deployment"; "agents"; "pool") + {spec: {selector: {matchLabels: {app: "pool"}},
			template: {metadata: {labels: {app: "pool"}}, spec: spec}}},
		thing("networking.k8s.io/v1"; "NetworkPolicy"; "agents"; "deny") +
			{spec: {podSelector: {}, policyTypes: ["Ingress", "Egress"]}},
		thing("v1"; "Secret"; "agents"; "key") + {stringData: {key: $private}}' | kubectl apply -f "$ROLE" -f -
	kubectl create clusterrolebinding reader --clusterrole assay-reader --serviceaccount review:reader
	kubectl create token -n review reader >"$SUITE/token"
}

# kubeconfig FILE USER [CLUSTER]
kubeconfig() {
	cat >"$1" <<-END
		current-context: test
		contexts: [ { name: test, context: { cluster: test, user: me } } ]
		clusters: [ { name: test, cluster: { ${3:-server: "https://127.0.0.1", certificate-authority: $CLUSTER/ca.pem} } } ]
		users: [ { name: me, user: { $2 } } ]
	END
}

as_reader() {
	kubeconfig config "token: $(<"$SUITE/token")"
	export KUBECONFIG=$PWD/config
}
administer() { KUBECONFIG=$CLUSTER/admin.kubeconfig kubectl "$@"; }
judged() { records runtime.container 'map(.workload) | sort | join(" ")'; }
in_state() { records cluster.listing "[.[0].lists[] | select(.state == \"$1\").resource] | unique | join(\" \")"; }
audited() { tail -n +"$((AUDITED + 1))" "$CLUSTER/audit.jsonl" | jq -rsc "$1"; }
start_audit() { AUDITED=$(wc -l <"$CLUSTER/audit.jsonl"); }

test_it_only_lists_and_keeps_no_credential() {
	populate
	as_reader
	start_audit
	engage 0 cluster-review --set namespace=agents
	same "$(judged)" "agents/Deployment/pool/box agents/one/box agents/router/box agents/two/box"
	same "$(in_state forbidden)$(in_state failed)" ""
	same "$(audited 'map(select(.objectRef).verb) | unique')" '["list"]'
	same "$(audited 'map(select(.objectRef | not).verb) | unique')" '["get"]'
	same "$(audited 'map(.objectRef.resource | select(. == "secrets" or . == "configmaps"))')" '[]'
	for text in $PRIVATE last-applied "$(cut -d. -f3 "$SUITE/token")"; do lacks run "$text"; done
	exits 0 assay verify run --recompute
	engage 3 cluster-review --set namespace=agnets
	has err 'no namespace "agnets"; the nearest is "agents"'
}

test_pages_give_what_kubectl_captures() {
	local type facts='map(del(.. | .file?, .line?, .lines?)) | sort_by(.name)'
	populate
	kubectl get pods,deployments -A -o json >all.json
	collect 0 kubernetes page_size=1
	same "$(records input 'map(select(.path | contains("/pods#"))) | length')" 4
	mv records.jsonl live.jsonl
	collect 0 deployment path=all.json
	mv records.jsonl files.jsonl
	collect 0 runtime-config path=all.json
	cat records.jsonl >>files.jsonl
	for type in deployment.container runtime.pod; do
		same "$(cp live.jsonl records.jsonl && records $type "$facts")" \
			"$(cp files.jsonl records.jsonl && records $type "$facts")"
	done
	same "$(records runtime.pod length)" 5
}

test_select_narrows_both_kinds_of_record() {
	populate
	engage 0 cluster-review --set namespace=agents --set 'labels=app notin (router, pool)'
	same "$(judged)" "agents/one/box agents/two/box"
	same "$(records deployment.container 'map(.workload) | join(" ")')" "$(judged)"
	has records.jsonl agents/router
	engage 3 cluster-review --set labels=app=nothing
}

test_a_kind_is_absent_until_it_is_served() {
	populate
	as_reader
	collect 0 kubernetes
	[[ " $(in_state absent) " == *" ciliumnetworkpolicies "* ]] || fail "absent: $(in_state absent)"
	administer create -f - <<-END
		{ "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		  "metadata": { "name": "ciliumnetworkpolicies.cilium.io" },
		  "spec": { "group": "cilium.io", "scope": "Namespaced",
		    "names": { "kind": "CiliumNetworkPolicy", "plural": "ciliumnetworkpolicies" },
		    "versions": [ { "name": "v2", "served": true, "storage": true,
		      "schema": { "openAPIV3Schema": { "type": "object", "x-kubernetes-preserve-unknown-fields": true } } } ] } }
	END
	cat >policy.json <<-END
		{ "apiVersion": "cilium.io/v2", "kind": "CiliumNetworkPolicy", "metadata": { "name": "open", "namespace": "agents" },
		  "spec": { "endpointSelector": {}, "egress": [ { "toEntities": [ "world" ] } ] } }
	END
	engage 0 cluster-review --set namespace=agents
	same "$(outcome runtime.egress-restricted)" holds
	eventually administer create -f policy.json
	defer administer delete -f policy.json
	eventually administer get ciliumnetworkpolicies
	engage 0 cluster-review --set namespace=agents
	same "$(outcome runtime.egress-restricted)" fails
}

# A pod whose verdicts rest on its runtime class, account, volume, limit range and namespace.
populate_mixed() {
	kubectl create -f - <<-END
		apiVersion: v1
		kind: List
		items:
		- { apiVersion: v1, kind: Namespace, metadata: { name: mixed, labels: { pod-security.kubernetes.io/enforce: baseline } } }
		- { apiVersion: v1, kind: ServiceAccount, metadata: { name: default, namespace: mixed } }
		- { apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: safe }, handler: runsc }
		- { apiVersion: v1, kind: LimitRange, metadata: { name: some, namespace: mixed },
		    spec: { limits: [ { type: Container, default: { memory: 1Gi } } ] } }
		- { apiVersion: v1, kind: PersistentVolume, metadata: { name: root },
		    spec: { capacity: { storage: 1Gi }, accessModes: [ ReadWriteOnce ], hostPath: { path: / } } }
		- { apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: root, namespace: mixed },
		    spec: { volumeName: root, accessModes: [ ReadWriteOnce ], resources: { requests: { storage: 1Gi } } } }
		- { apiVersion: apps/v1, kind: Deployment, metadata: { name: box, namespace: mixed },
		    spec: { selector: { matchLabels: { app: box } }, template: { metadata: { labels: { app: box } }, spec: {
		      runtimeClassName: safe, volumes: [ { name: root, persistentVolumeClaim: { claimName: root } } ],
		      containers: [ { name: box, image: box, volumeMounts: [ { name: root, mountPath: /host } ] } ] } } } }
	END
	kubectl create role -n other peek --verb get --resource pods
	kubectl create rolebinding -n other peek --role peek --serviceaccount mixed:default
	kubectl create clusterrolebinding peek --clusterrole system:heapster --serviceaccount other:default
	defer kubectl delete -n mixed deployment/box
}

# Without any one rule, the step says what it lacks. Without a kind of workload no requirement is met,
# and without another kind a verdict can only turn unknown.
test_each_rule_of_the_role_is_needed() {
	local served resource
	review_as() {
		kubeconfig config "client-certificate: $CLUSTER/admin.pem, client-key: $CLUSTER/admin.key, as: $1"
		engage 0 e.cfg
		jq -r '.type as $type | .data | if $type == "check" then "\(.target) \(.check) \(.outcome)"
			elif $type == "cluster.listing" then .lists[] | select(.state == "forbidden") | "forbidden \(.resource)"
			elif $type == "finding" and (.status | IN("demonstrated", "documented")) then "met \(.requirement)"
			else empty end' records.jsonl | sort >"$1"
	}
	populate
	populate_mixed
	assay init cluster-review .
	sed 's/^  kubeconfig = ""/  kubeconfig = "config"/; s/^reporters.*/reporters = [];/' engagement.cfg >e.cfg
	collect 0 kubernetes
	served=$(in_state listed)
	kubectl get clusterrole assay-reader -o json | jq --arg served "nothing $served" '($served / " ")[] as $name |
		.metadata = {name: "without-\($name)"} | .rules |= map(.resources -= [$name] | select(.resources != [])) |
		., {apiVersion, kind: "ClusterRoleBinding", metadata, subjects: [{kind: "User", name: .metadata.name}],
		    roleRef: {kind: "ClusterRole", name: .metadata.name}}' | kubectl create -f -
	eventually kubectl auth can-i list pods --as "without-${served##* }"
	review_as without-nothing
	lacks without-nothing forbidden
	for resource in $served; do
		review_as "without-$resource"
		if [[ $resource == @(pods|replica*|deployments|*sets|*jobs) ]]; then
			same "$(grep -E '^(met|forbidden) ' "without-$resource")" "forbidden $resource"
		else
			same "$(comm -13 without-nothing "without-$resource" | grep -v ' unknown$')" \
				"forbidden $resource"
		fi
		has records.jsonl "grant \\\"list\\\" on $resource"
	done

	# The doubt reaches what rests on the kind, and no further.
	local box=mixed/Deployment/box/box
	has without-nothing "$box runtime.own-kernel holds"
	has without-runtimeclasses "$box runtime.own-kernel unknown"
	has without-rolebindings "$box runtime.own-kernel holds"
	has without-nothing "$box runtime.no-cluster-rights fails"
	has without-rolebindings "$box runtime.no-cluster-rights unknown"
	has without-nothing "$box runtime.host-files-protected fails"
	has without-persistentvolumes "$box runtime.host-files-protected unknown"
	has without-nothing "agents/one/box runtime.egress-restricted holds"
	has without-networkpolicies "agents/one/box runtime.egress-restricted unknown"
	has without-storageclasses "met "
}

test_a_role_in_one_namespace_reads_that() {
	populate
	kubectl create rolebinding -n agents tenant --clusterrole assay-reader --user tenant
	eventually kubectl auth can-i list pods -n agents --as tenant
	kubeconfig config "client-certificate: $CLUSTER/admin.pem, client-key: $CLUSTER/admin.key, as: tenant"
	engage 0 cluster-review --set namespace=agents --set kubeconfig=config
	same "$(records runtime.container length) $(outcome runtime.no-cluster-rights)" "4 unknown"
	same "$(records cluster.listing '.[0].impersonated')" tenant
}

# agrees WHO: kubectl and assay both reach the server as that user, or neither does.
agrees() {
	local status=0 theirs=nobody ours=nobody identity='map(.impersonatedUser // .user) | last // {} |
		[.username // "nobody", (.groups // [] | map(select(startswith("system:") | not)))[], .extra["example.org/why"][]?] | join(",")'
	start_audit
	if kubectl get --raw /api/v1/pods >/dev/null; then
		eventually has_audit_of kubectl
		theirs=$(audited "map(select(.userAgent | startswith(\"kubectl\"))) | $identity")
	fi
	start_audit
	inside collect kubernetes --allow-exec namespaces=other >records.jsonl || status=$?
	[ $status != 0 ] || ours=$(audited "map(select(.userAgent | startswith(\"assay\"))) | $identity")
	same "$theirs $ours" "$1 $1" "$(cat config)"
}
has_audit_of() { tail -n +"$((AUDITED + 1))" "$CLUSTER/audit.jsonl" | grep -q "\"userAgent\":\"$1"; }

test_kubeconfigs_mean_what_they_mean_to_kubectl() {
	local reader=system:serviceaccount:review:reader token plugin user cluster wanted
	local server='server: "https://127.0.0.1"' ca="certificate-authority: $CLUSTER/ca.pem"
	local pair="client-certificate: keys/carol.pem, client-key: keys/carol.key"
	populate
	token=$(<"$SUITE/token")
	mkdir keys
	cp "$SUITE/token" keys
	openssl req -x509 -newkey rsa:2048 -nodes -subj /O=audited/O=system:masters/CN=carol -CA "$CLUSTER/ca.pem" \
		-CAkey "$CLUSTER/ca.key" -addext basicConstraints=CA:FALSE -keyout keys/carol.key -out keys/carol.pem 2>/dev/null
	jq -n --rawfile pem keys/carol.pem --rawfile key keys/carol.key '{apiVersion: "client.authentication.k8s.io/v1beta1",
		kind: "ExecCredential", status: {clientCertificateData: $pem, clientKeyData: $key}}' >keys/credential
	plugin="exec: { apiVersion: client.authentication.k8s.io/v1beta1, command: cat, args: [ $PWD/keys/credential ] }"
	export KUBECONFIG=config
	while IFS='|' read -r wanted user cluster; do
		kubeconfig config "$user" "$cluster"
		agrees "$wanted"
	done <<-END
		$reader|token: wrong, tokenFile: keys/token
		$reader|token: $token, tokenFile: missing, Token: other
		nobody|tokenFile: missing
		nobody|token: wrong
		nobody|token: $token, username: carol
		carol,audited|$pair, token: $token
		carol,audited|client-certificate-data: $(base64 -w0 keys/carol.pem), client-key-data: $(base64 -w0 keys/carol.key)
		nobody|$pair, client-key-data: $(base64 -w0 keys/carol.key)
		nobody|client-certificate: keys/carol.pem
		carol,audited|$plugin
		$reader|$plugin, token: $token
		nobody|${plugin/v1beta1/v1alpha1}
		dave,readers,review|$pair, as: dave, as-groups: [ readers, "system:masters" ], as-user-extra: { example.org/why: [ review ] }
		nobody|$pair, as-groups: [ "system:masters" ]
		$reader|token: $token|$server, certificate-authority-data: $(base64 -w0 "$CLUSTER/ca.pem")
		nobody|token: $token|$server, certificate-authority: keys/carol.pem
		nobody|token: $token|$server
		$reader|token: $token|$server, insecure-skip-tls-verify: true
		nobody|token: $token|$server, insecure-skip-tls-verify: true, $ca
		nobody|token: $token|server: "https://127.0.0.2", $ca
		$reader|token: $token|server: "https://127.0.0.2:443/", $ca, tls-server-name: kubernetes
		nobody|token: $token|$server, $ca, tls-server-name: other
	END

	# The first file to define a name gives all of it, and its own folder for relative paths.
	kubeconfig config "$pair" 'server: "https://127.0.0.2"'
	kubeconfig keys/config "tokenFile: token"
	echo '# nothing yet' >empty
	KUBECONFIG=missing:empty:keys/config:config agrees $reader
	echo "users: [ { name: me, user: { $pair } } ]" >user
	KUBECONFIG=user:keys/config agrees carol,audited
	echo 'current-context: gone' >current
	KUBECONFIG=current:keys/config agrees nobody
	KUBECONFIG=keys/config:current agrees $reader
	unset KUBECONFIG
	mkdir ~/.kube
	cp keys/{config,token} ~/.kube
	agrees $reader
}

test_a_proxy_is_used_even_for_loopback() {
	need_peer tinyproxy
	populate
	printf '%s\n' 'Listen 127.0.0.1' 'Port 8888' 'BasicAuth me fictional-password' "PidFile \"$PWD/pid\"" >proxy.conf
	in_cluster tinyproxy -d -c proxy.conf >proxy.log &
	eventually test -s pid
	defer kill "$(<pid)"
	kubeconfig config "token: $(<"$SUITE/token")" "server: \"https://127.0.0.2\", tls-server-name: kubernetes,
		certificate-authority: $CLUSTER/ca.pem, proxy-url: \"http://me:fictional-password@127.0.0.1:8888\""
	collect 0 kubernetes kubeconfig=config
	has proxy.log "CONNECT 127.0.0.2:443"
	lacks records.jsonl fictional-password
}

# Each kind is given every field that the server's own schema has for it.
test_every_field_of_a_built_in_kind_is_in_its_table() {
	local path
	populate
	collect 0 kubernetes
	records cluster.listing '[.[0].lists[] | select(.state == "listed" and .resource != "nodes" and (.group | test("^$|^apps$|^batch$|\\.k8s\\.io$")))]' >kinds.json
	for path in $(jq -r 'map((if .group == "" then "api/" else "apis/" end) + .version) | unique[]' kinds.json); do
		kubectl get --raw "/openapi/v3/$path"
	done | jq -sc --slurpfile kinds kinds.json '(map(.components.schemas) | add) as $schemas | (map(.paths) | add) as $paths |
		def sample: if .["$ref"] then $schemas[.["$ref"] | split("/")[-1]] | sample
			elif .allOf then .allOf[0] | sample
			elif .properties then .properties | map_values(sample)
			else {array: (if .items then [.items | sample] else [] end), object: {}, boolean: false, integer: 1}[.type // ""] // "a" end;
		$kinds[0][] | $paths["/\(if .group == "" then "api" else "apis" end)/\(.version)/\(.resource)"].get["x-kubernetes-group-version-kind"].kind as $kind |
		.version as $version | $schemas | to_entries[] |
		select(any(.value["x-kubernetes-group-version-kind"][]?; .kind == $kind and ("\(.group)/\(.version)" | ltrimstr("/")) == $version)) |
		.value | sample + {apiVersion: $version, kind: $kind}' >samples.jsonl
	same "$(wc -l <samples.jsonl)" "$(jq length kinds.json)"
	has samples.jsonl '"hostUsers"'
	jq -s '{kind: "List", items: (. + [first(.[] | select(.kind == "RuntimeClass")) + {novelty: 1}])}' samples.jsonl >all.json
	collect 0 runtime-config path=all.json
	same "$(records unexamined 'map(.what | select(startswith("The field"))) | join("\n")')" 'The field "novelty" in all.json'
}

# admits STATUS NAMESPACE RESOURCE: tries to create it, and keeps what kubectl says in "answer.txt".
admits() {
	local status=0
	kubectl create --dry-run=server -n "$2" -f - <<<"$3" >answer.txt 2>&1 || status=$?
	[ "$status" = "$1" ]
}

# The outcome of baseline-enforced from that answer.
from_answer() {
	echo 'collectors = ( { plugin = "admission-policy"; path = "answer.txt"; namespace = "a"; } );
		mappers = [ "runtime" ]; reporters = [];' >answer.cfg
	engage "${1:-0}" answer.cfg
	records check 'map(.outcome + " " + .basis) | join(",")'
}

test_only_the_real_refusal_of_a_privileged_pod_shows_the_baseline() {
	local space pod deployment
	populate
	pod='{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "labels": {"app": "p"}},
		"spec": {"containers": [{"name": "c", "image": "registry.example/box:1", "securityContext": {"privileged": true}}]}}'
	deployment=$(jq '{apiVersion: "apps/v1", kind: "Deployment", metadata, spec: {selector: {matchLabels: .metadata.labels}, template: {metadata, spec}}}' <<<"$pod")
	jq -n 'def space($name; $labels): {apiVersion: "v1", kind: "Namespace", metadata: {name: $name, labels: $labels}},
			{apiVersion: "v1", kind: "ServiceAccount", metadata: {name: "default", namespace: $name}};
		def policy($name; $resource; $action; $test): space($name; {}),
			({apiVersion: "admissionregistration.k8s.io/v1", metadata: {name: $name}} |
			. + {kind: "ValidatingAdmissionPolicy", spec: {validations: [$test], matchConstraints: {resourceRules: [
				{apiGroups: ["*"], apiVersions: ["*"], operations: ["CREATE"], resources: [$resource]}]}}},
			. + {kind: "ValidatingAdmissionPolicyBinding", spec: {policyName: $name, validationActions: [$action],
				matchResources: {namespaceSelector: {matchLabels: {"kubernetes.io/metadata.name": $name}}}}});
		{expression: "false", message: "no privileged containers"} as $barred |
		space("enforcing"; {"pod-security.kubernetes.io/enforce": "baseline"}),
		space("warning"; {"pod-security.kubernetes.io/warn": "baseline"}),
		policy("invalid"; "pods"; "Deny"; {expression: "!object.spec.containers.exists(c, c.securityContext.privileged)"}),
		policy("forbidden"; "pods"; "Deny"; $barred + {reason: "Forbidden"}),
		policy("broken"; "pods"; "Deny"; {expression: "object.spec.privileged == true"}),
		policy("advising"; "pods"; "Warn"; $barred),
		policy("templates"; "deployments"; "Deny"; $barred)' | kubectl create -f -
	for space in enforcing invalid forbidden; do
		eventually admits 1 $space "$pod"
		same "$(from_answer)" "holds observed" "$(<answer.txt)"
	done
	eventually admits 1 broken "$pod"
	same "$(from_answer)" "" "$(<answer.txt)"
	eventually admits 1 templates "$deployment"
	same "$(from_answer)" "" "$(<answer.txt)"
	admits 0 templates "$pod"
	for space in warning advising; do
		admits 0 $space "$pod"
		has answer.txt Warning
		same "$(from_answer 3)" "" "$(<answer.txt)"
	done
}

run_tests

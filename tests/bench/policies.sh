#!/usr/bin/env bash
# Pods with network policies, against the pods alone; then ten times as many of everything.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

as_list() { sed '1s/^/{"apiVersion": "v1", "kind": "List", "items": [/; 2,$s/^/,/; $s/$/]}/'; }

# cluster NAMESPACES: each has ten workloads of ten running pods, and a policy for each workload. Each
# may reach DNS, a public block, an internal address and the next workload, which lets it in or not.
cluster() {
	jq -nc --argjson spaces "$1" 'range($spaces * 100) | (. / 10 | floor) as $workload | {
		apiVersion: "v1", kind: "Pod",
		metadata: {name: "coder-\(.)", namespace: "pool-\($workload / 10 | floor)",
			labels: {app: "coder-\($workload % 10)", job: "\(.)"},
			ownerReferences: [{kind: "StatefulSet", name: "coder-\($workload)", controller: true}]},
		spec: {nodeName: "node-\(. % 500)", automountServiceAccountToken: false,
			securityContext: {runAsUser: 1000, runAsNonRoot: true, seccompProfile: {type: "RuntimeDefault"}},
			containers: [{name: "main", image: "registry.example/coder:stable",
				resources: {limits: {memory: "2Gi", cpu: "1"}}, ports: [{name: "web", containerPort: 8080}],
				securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true,
					capabilities: {drop: ["ALL"]}}}]},
		status: {phase: "Running", podIPs: [{ip: "10.\(. / 65536 | floor).\(. / 256 | floor % 256).\(. % 256)"}]}}' |
		as_list >pods.json
	jq -nc --argjson spaces "$1" 'def app(n): {podSelector: {matchLabels: {app: "coder-\(n % 10)"}}};
		(range($spaces) | {apiVersion: "v1", kind: "Namespace", metadata: {name: "pool-\(.)", labels: {team: "\(. % 7)"}}}),
		(range($spaces * 10) | {apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy",
			metadata: {name: "coder-\(.)", namespace: "pool-\(. / 10 | floor)"},
			spec: (app(.) + {policyTypes: ["Ingress", "Egress"],
				ingress: [{from: [app(. + 9 - . % 2), {namespaceSelector: {matchLabels: {team: "router"}}}], ports: [{port: "web"}]}],
				egress: [{to: [{namespaceSelector: {}, podSelector: {matchLabels: {"k8s-app": "kube-dns"}}}], ports: [{port: 53, protocol: "UDP"}]},
					{to: [{ipBlock: {cidr: "203.0.\(. % 256).0/24"}}, {ipBlock: {cidr: "172.16.0.1/32"}}], ports: [{port: 443}]},
					{to: [app(. + 1)], ports: [{port: 8080}]}]})})' | as_list >policies.json
}

engagement() {
	cat <<-EOF
		engagement = { name = "Many policies"; purpose = "review"; };
		schemes = [ "sandbox-boundary" ];
		collectors = ( { plugin = "runtime-config"; path = [ $1 ]; } );
		mappers = [ "runtime", "gap-map" ];
		reporters = [ "terminal", "json" ];
	EOF
}
engagement '"pods.json"' >alone.cfg
engagement '"pods.json", "policies.json"' >both.cfg
outcomes() { grep -hF "\"check\":\"runtime.$1\"" run/records/runtime.jsonl | grep -cF "\"outcome\":\"$2\""; }

cluster 100
measure 3 "$ASSAY" run alone.cfg -o run
alone=$WALL
measure 3 "$ASSAY" run both.cfg -o run
[ "$(outcomes egress-restricted holds) $(outcomes neighbours-isolated holds) $(outcomes neighbours-isolated fails)" = '10000 5000 5000' ]
target "10,000 pods with 1,000 policies ($WALL s), against the pods" "$(ratio "$WALL" "$alone")" "<=" 1.5 x
few=$WALL

cluster 1000
measure 1 "$ASSAY" run both.cfg -o run
[ "$(outcomes neighbours-isolated holds)" = 50000 ]
target "  ten times as many of each ($WALL s, $PEAK MB)" "$(ratio "$WALL" "$few")" "<=" 12 x

# sets COUNT: each pod has a Calico policy that picks out a set of addresses of its own.
sets() {
	jq -nc --argjson count "$1" 'def calico(kind): {apiVersion: "projectcalico.org/v3", kind: kind,
			metadata: {name: "coder-\(.)", labels: {to: "\(.)"}}};
		range($count) | {apiVersion: "v1", kind: "Pod", metadata: {name: "coder-\(.)", namespace: "pool", labels: {app: "\(.)"}},
			spec: {containers: [{name: "main", image: "registry.example/coder:stable"}]}},
		calico("GlobalNetworkSet") + {spec: {nets: ["203.0.113.\(. % 256)/32"]}},
		calico("GlobalNetworkPolicy") + {spec: {selector: "app == \"\(.)\"", types: ["Egress"],
			egress: [{action: "Allow", destination: {selector: "to == \"\(.)\""}}]}}' | as_list >pods.json
	measure 3 "$ASSAY" run alone.cfg -o run
	[ "$(outcomes egress-restricted holds)" = "$1" ]
}
sets 500
few=$WALL
sets 5000
target "5,000 Calico policies and sets ($WALL s), against 500" "$(ratio "$WALL" "$few")" "<=" 12 x
finish

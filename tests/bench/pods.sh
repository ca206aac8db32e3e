#!/usr/bin/env bash
# Pods against 1,000 requirements, with reports; then ten times as many pods.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

# pods COUNT: running pods as the API lists them. One in ten is loose.
pods() {
	jq -nc --argjson count "$1" '{apiVersion: "v1", kind: "List", items: []}, (range($count) | (. % 10 > 0) as $tight | {
		apiVersion: "v1", kind: "Pod",
		metadata: {name: "coder-\(.)", namespace: "pool-\(. % 40)", labels: {app: "coder"}},
		spec: {nodeName: "node-\(. % 500)", automountServiceAccountToken: false,
			securityContext: {runAsUser: 1000, runAsNonRoot: true, seccompProfile: {type: "RuntimeDefault"}},
			volumes: [{name: "work"} + if $tight then {emptyDir: {}} else {hostPath: {path: "/srv/\(.)"}} end],
			containers: [{name: "main", image: "registry.example/coder:stable",
				env: [{name: "JOB", value: "\(.)"}], resources: {limits: {memory: "2Gi", cpu: "1"}},
				volumeMounts: [{name: "work", mountPath: "/work"}],
				securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: $tight,
					capabilities: {drop: ["ALL"]}}}]},
		status: {phase: "Running", containerStatuses: [{name: "main", ready: true,
			imageID: ("registry.example/coder@sha256:" + "ab" * 32),
			state: {running: {startedAt: "2026-11-02T09:00:00Z"}}}]}})' |
		sed '1s/]}$//; 3,$s/^/,/; $s/$/]}/' >pods.json
}

assay plugins runtime | grep -oE 'runtime\.[a-z]+-[a-z-]+' | sort -u | awk '{ check[NR] = $0 } END {
	print "scheme = { id = \"large\"; revision = \"1\"; };\nrequirements = ("
	for (n = 0; n < 1000; n++)
		printf "%s{ id = \"R.%d\"; title = \"Requirement %d\"; needs = ( { check = \"%s\"; }, { check = \"%s\"; } ); }\n",
			n ? "," : "", n, n, check[n % NR + 1], check[int(n / NR) % NR + 1]
	print ");"
}' >scheme.cfg

cat >engagement.cfg <<-'EOF'
	engagement = { name = "Many pods"; purpose = "review"; };
	schemes = ( { plugin = "scheme-file"; path = "scheme.cfg"; } );
	collectors = ( { plugin = "runtime-config"; path = "pods.json"; } );
	mappers = [ "runtime", "gap-map" ];
	reporters = [ "terminal", "json", "markdown", "html" ];
EOF

pods 10000
measure 3 "$ASSAY" run engagement.cfg -o run
[ "$(jq -c '[.findings, ([.checks[].target] | unique)] | map(length)' run/result.json)" = '[1000,10000]' ]
target "10,000 pods against 1,000 requirements" "$WALL" "<" 10 s
target "  memory" "$PEAK" "<" 500 MB
few=$WALL

pods 100000
measure 1 "$ASSAY" run engagement.cfg -o run
target "100,000 pods ($WALL s, $PEAK MB), against 10,000" "$(ratio "$WALL" "$few")" "<=" 12 x
finish

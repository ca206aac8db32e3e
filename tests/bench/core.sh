#!/usr/bin/env bash
# Ten times the subjects, and ten times the pods in a diff, should cost about ten times the time.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

# subjects COUNT: each has a reviewed and a deployed image.
subjects() {
	local names steps
	names=$(seq -s, -f '"pool-%.0f"' "$1")
	steps=$(seq "$1" | awk '{ for (n = 0; n < 2; n++)
		printf "{ plugin = \"image\"; subject = \"pool-%d\"; role = \"%s\"; ref = \"oci:box:%s\"; }\n",
			$1, n ? "deployed" : "reviewed", n ? "new" : "old" }' | paste -sd,)
	cat >subjects.cfg <<-END
		engagement = { scope = { subjects = [ $names ]; }; };
		schemes = [ "image-supply-chain" ];
		collectors = ( $steps );
		mappers = [ "supply-chain", "gap-map" ];
		reporters = [ "terminal", "json", "html" ];
	END
	measure 3 "$ASSAY" run subjects.cfg --no-cache -o run
}

# pods COUNT PRIVILEGED FOLDER: a run over that many pods.
pods() {
	jq -n --argjson count "$1" --argjson loose "$2" '{apiVersion: "v1", kind: "List", items: [range($count) | {
		apiVersion: "v1", kind: "Pod", metadata: {name: "coder-\(.)", namespace: "pool"},
		spec: {hostNetwork: $loose, hostPID: $loose, containers: [{name: "main", image: "registry.example/coder",
			securityContext: {privileged: $loose}}]}}]}' >pods.json
	cat >pods.cfg <<-END
		schemes = ( { plugin = "k8s-pss"; level = "restricted"; }, "sandbox-boundary" );
		collectors = ( { plugin = "runtime-config"; path = "pods.json"; } );
		mappers = [ "runtime", "gap-map" ];
	END
	rm -rf "$3"
	assay run pods.cfg -o "$3" 2>/dev/null
}

# It exits with 1, since the runs differ.
compare() {
	pods "$1" false old
	pods "$1" true new
	# shellcheck disable=SC2016
	measure 5 sh -c '"$0" diff old new; [ $? = 1 ]' "$ASSAY"
	grep -q "runtime.not-privileged: holds -> fails" "$WORK/out"
}

# The runs are those that "compare" left.
against_baseline() {
	measure 3 "$ASSAY" report new terminal brief=true --baseline old
	grep -q "New: " "$WORK/out"
}

"$PYTHON" "$SRC/tests/bench/many-files.py" box 1 2000
subjects 10
few=$WALL
subjects 100
target "100 subjects with two images ($WALL s, $PEAK MB), against 10" "$(ratio "$WALL" "$few")" "<=" 12 x

compare 1000
few=$WALL
against_baseline
few_changes=$WALL
compare 10000
target "diff of 10,000 failing pods ($WALL s, $PEAK MB), against 1,000" "$(ratio "$WALL" "$few")" "<=" 12 x
against_baseline
target "--baseline with 10,000 failing pods ($WALL s, $PEAK MB), against 1,000" "$(ratio "$WALL" "$few_changes")" "<=" 12 x
finish

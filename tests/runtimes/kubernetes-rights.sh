#!/usr/bin/env bash
# runtime.no-cluster-rights against "kubectl auth can-i --list", on random roles and bindings.
# SEEDS="7 8 9" tries others.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/cluster.sh
. "$SRC/tests/lib/cluster.sh"

RANDOM_RIGHTS=("$PYTHON" "$SRC/tests/runtimes/random_rights.py")

# verdicts COLLECTOR-SETTINGS
verdicts() {
	echo "collectors = ( { $1 } ); mappers = [ \"runtime\" ]; reporters = [];" >e.cfg
	rm -rf run
	exits 0 in_cluster "$ASSAY" run e.cfg -o run
	cat run/records/*.jsonl >records.jsonl
	records check 'map(select(.check == "runtime.no-cluster-rights") | "\(.workload) \(.outcome)") | sort[]'
}

test_the_cluster_and_its_manifests_are_judged_as_kubectl_judges_them() {
	local seed
	need_cluster controllers
	for seed in ${SEEDS:-0 1 2 3 5}; do
		"${RANDOM_RIGHTS[@]}" make "$seed" >made.json
		in_cluster "${RANDOM_RIGHTS[@]}" ask made.json | tee -a all >wanted
		verdicts "plugin = \"kubernetes\"; namespaces = [ \"s$seed-a\", \"s$seed-b\" ];" | diff wanted - ||
			fail "the live cluster differs with seed $seed"

		# In the manifests nothing is aggregated yet, and a role that is missing might exist.
		verdicts 'plugin = "runtime-config"; path = "made.json";' | tee -a all.files |
			paste wanted - | awk '$1 != $3 || ($2 != $4 && $4 != "unknown") { print; wrong = 1 } END { exit wrong }' ||
			fail "the manifests differ with seed $seed"
		kubectl delete clusterrolebindings,rolebindings -A -l "tier-$seed" --wait=false >/dev/null
	done
	for file in all all.files; do
		if [ "$(grep -c holds $file)" -lt 10 ] || [ "$(grep -c fails $file)" -lt 10 ]; then
			fail "too few of one verdict: $(cut -d' ' -f2 $file | sort | uniq -c)"
		fi
	done
}

run_tests

#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

export PATH=$BUILD:$PATH

# reproducible ENGAGEMENT: wherever it lies, at any -j, in any time zone, with a cache or without.
reproducible() {
	export SOURCE_DATE_EPOCH=1796083200
	sed -i 's/^reporters = .*/reporters = [ "terminal", "json", "markdown", "html", "xlsx", "oscal", "sarif", "junit" ];/' "here/$1"
	cp -r here "else where"
	assay run "here/$1" -j 1 --as-of "$2" -o one >one.txt
	(cd "else where" && TZ=Asia/Tokyo assay run "$1" -j 7 --as-of "$2" -o ../two >../two.txt)
	diff -r one two
	cmp one.txt two.txt
	[ -s one/report.xlsx ]
	exits 0 assay verify one --recompute
}

test_the_readiness_review_is_reproducible() {
	cp -r --no-preserve=mode "$SRC/examples/readiness" here
	reproducible engagement.cfg 2026-12-01
}

test_the_image_review_is_reproducible() {
	"$SRC/examples/moved-tag/prepare" here
	reproducible engagement.cfg "$(date -u +%F)"
}

test_the_image_review_concludes_the_same_from_an_imported_run() {
	"$SRC/examples/moved-tag/prepare" here
	local name
	for name in engagement closed; do
		engage 0 here/$name.cfg
		records finding 'map([.requirement, .status])' >direct
		assay run here/$name.cfg --collect-only -o here/$name.sent
		sed "/^collectors/,/^);/c collectors = ( { plugin = \"run\"; path = \"$name.sent\"; } );" here/$name.cfg >here/import.cfg
		engage 0 here/import.cfg
		same "$(records finding 'map([.requirement, .status])')" "$(cat direct)"
	done
}

test_two_designs() {
	exits 1 assay diff "$SRC"/examples/two-designs/{sealed,shared-cache}.cfg
	has out "runtime.egress-restricted: holds -> fails"
	has out "new: Installs take seconds"
	lacks out terms/4
}

test_a_fleet_with_gnu_parallel() {
	need_program parallel
	cp -r --no-preserve=mode "$SRC/examples/fleet" .
	exits 0 sh fleet/with-parallel whole
	same "$(jq -c '[.findings[] | select(.status == "control-gap").requirement]' whole/merged/result.json)" '["privileged"]'
	rm fleet/shards/1.yaml
	exits 3 sh fleet/with-parallel short
	has err "only 2 of the 3"
	same "$(jq -c '[.findings[].status] | unique' short/merged/result.json)" '["inconclusive"]'
}

test_the_indexed_job_is_restricted_and_its_command_works() {
	local job=$SRC/examples/fleet/indexed-job.yaml index command
	cat >e.cfg <<-END
		schemes = ( { plugin = "k8s-pss"; level = "restricted"; revision = "v1.34"; } );
		collectors = ( { plugin = "runtime-config"; path = "$job"; } );
		mappers = [ "gap-map" ];
	END
	engage 0 e.cfg --fail-on open
	"$PYTHON" -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)' <"$job" >job.json
	for index in $(seq 0 "$(jq '.spec.completions - 1' job.json)"); do
		mapfile -t command < <(jq -r '.spec.template.spec.containers[0].command[]' job.json |
			sed "s/\$(JOB_COMPLETION_INDEX)/$index/; s|^/fleet|$SRC/examples/fleet|; s|^/runs|runs|")
		"${command[@]}"
	done
	engage 0 "$SRC/examples/fleet/merge.cfg" --set 'runs=runs/*'
	same "$(finding k8s-pss/privileged)" control-gap
}

# Never edit or replace a stored run: each stands for those that users keep.
test_runs_stored_by_every_release_still_open() {
	local stored
	for stored in "$SRC"/tests/stored-runs/*/; do
		exits 0 assay verify "$stored" --key "$SRC/tests/stored-runs/key.pub" --recompute
		exits 0 assay explain "$stored" nist-800-190/4.4.3
		has out worker/config.json
		rm -rf again
		exits 0 assay report "$stored" json html -o again
		same "$(jq -c .findings again/result.json)" "$(jq -c .findings "$stored/result.json")"
		collect 0 run "path=$stored"
		same "$(records document length)" "$(cat "$stored"/records/* | grep -c '"type":"document"')"
	done
}

run_tests

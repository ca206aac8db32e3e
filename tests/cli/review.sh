#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/image.sh
. "$SRC/tests/lib/image.sh"

# A review asks every plugin what it recognises. Most tests are quicker with only those that it uses.
mkdir "$SUITE/few"
for name in runtime-config recipe image sandbox-boundary image-supply-chain runtime supply-chain \
	gap-map terminal json html; do
	ln -s "$BUILD/plugins/.libs/$name.so" "$SUITE/few"
done

# review STATUS ARGUMENT...: as engage.
review() {
	rm -rf run records.jsonl
	exits "$1" env ASSAY_PLUGIN_PATH="$SUITE/few" ASSAY_DATA_DIR="$SRC" "$BUILD/core/assay" \
		review -o run "${@:2}"
	if [ -d run/records ]; then
		cat run/records/*.jsonl >records.jsonl
		remember records.jsonl
	fi
}

# The files of each collector, with " | " between the steps.
steps() {
	jq -r '[.steps[] | select(.kind == "collector").settings | [.path // .layers // .ref] | flatten |
		join(" ")] | sort | join(" | ")' run/run.json
}

# pod FILE NAME [SECURITY-CONTEXT]
pod() {
	put "$1" "apiVersion: v1
kind: Pod
metadata: {name: $2}
spec:
  containers:
    - name: main
      image: example/agent
      securityContext: {${3:-}}"
}

policy() {
	put "$1" 'apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny}
spec: {podSelector: {}, policyTypes: [Egress]}'
}

compose_file() { put "$1" 'services: {agent: {image: example/agent, network_mode: host}}'; }

test_a_repository_is_reviewed_without_an_engagement() {
	pod repo/.deploy/pod.yaml agent 'privileged: true'
	compose_file repo/dev/STACK.YML
	put repo/Dockerfile 'FROM debian:12'
	exits 0 assay review repo
	[ -s runs/latest/report.html ]
	review 0 repo
	same "$(steps)" "repo/.deploy/pod.yaml | repo/Dockerfile | repo/dev/STACK.YML"
	same "$(finding sandbox-boundary/not-privileged)" control-gap
	same "$(finding image-supply-chain/inputs-verified)" control-gap
	has out "Fix repo/.deploy/pod.yaml:8, spec.containers[0].securityContext.privileged: Runs in priv"
	has run/report.html "not-privileged"
	has run/result.json "not-privileged"
	exits 0 assay verify --recompute run
	review 1 repo --fail-on control-gap
}

test_only_the_schemes_that_apply_are_chosen() {
	pod pod.yaml agent
	review 0 pod.yaml
	same "$(records scheme 'map(.id)')" '["sandbox-boundary"]'
}

test_what_only_resembles_a_sandbox_is_left_alone() {
	put repo/.travis.yml 'services: [docker]'$'\n''image: x'
	put repo/values.yaml 'services: {web: {image: x}}'$'\n''replicaCount: 2'
	put repo/kind.yaml 'apiVersion: kind.x-k8s.io/v1alpha4'$'\n''kind: Cluster'
	put repo/package.json '{"name": "x", "kind": "y", "metadata": {}}'
	put repo/tsconfig.json '{ // a comment'
	put repo/jvm.args '--add-opens'
	put repo/manifest.json '{"name": "A web page"}'
	put repo/Dockerfile.md 'From here on, read with care.'
	tar -cf repo/sources.tar repo/package.json
	review 3 repo
	has err "found no sandbox or image"
	has err "no plugin recognises: 9"
	[ ! -e run ]
	review 3 repo/package.json
	has err "not recognised by any plugin: repo/package.json"
}

test_dependencies_links_and_earlier_runs_are_listed_and_not_read() {
	pod repo/pod.yaml agent
	pod repo/node_modules/x/pod.yaml dependency
	pod repo/.git/pod.yaml history
	pod elsewhere/pod.yaml outsider
	ln -s ../elsewhere repo/folder
	ln -s ../elsewhere/pod.yaml repo/file.yaml
	ln -s . repo/loop
	mkfifo repo/pipe.yaml
	exits 0 assay review repo -o repo/earlier
	review 0 repo
	same "$(steps)" repo/pod.yaml
	has out "repo/.git, repo/node_modules"
	has out "Links that lead outside: repo/file.yaml, repo/folder"
	has out "Earlier runs of assay: repo/earlier"
	has run/report.html "repo/file.yaml, repo/folder"
	review 0 repo/node_modules
	same "$(steps)" repo/node_modules/x/pod.yaml
}

test_the_manifests_of_a_tree_are_one_step() {
	pod repo/apps/pod.yaml agent
	policy repo/network/deny.yaml
	review 0 repo repo/apps/pod.yaml
	same "$(steps)" "repo/apps/pod.yaml repo/network/deny.yaml"
}

test_a_dev_container_takes_in_its_compose_file_but_hides_no_other_service() {
	compose_file repo/compose.yaml
	put repo/.devcontainer/devcontainer.json '{"dockerComposeFile": "../compose.yaml", "service": "agent", // ours
	}'
	review 0 repo
	same "$(records runtime.container 'map([.format, .network])')" '[["devcontainer","host"]]'
	lacks out "Passed over"
	put repo/compose.yaml 'services: {agent: {image: a}, helper: {image: b, privileged: true}}'
	review 0 repo
	has out "services.helper.privileged"
}

test_an_agents_layers_are_one_sandbox_in_the_products_order() {
	put repo/.claude/settings.json '{"sandbox": {"enabled": true}}'
	put repo/.claude/settings.local.json '{"sandbox": {"enabled": false}}'
	compose_file repo/.claude/compose.yaml
	put repo/sub/.claude/settings.json '{"model": "any"}'
	put repo/it/managed-settings.json '{"sandbox": {"enabled": true}}'
	put repo/it/managed-settings.d/10-network.json '{}'
	review 0 repo
	same "$(steps)" "repo/.claude/compose.yaml | repo/.claude/settings.json repo/.claude/settings.local.json | \
repo/it/managed-settings.json repo/it/managed-settings.d/10-network.json | repo/sub/.claude/settings.json"
	same "$(records runtime.container 'map(select(.format == "claude-code").isolation) | sort')" \
		'["none","none","shared-kernel"]'
	review 0 repo/it/managed-settings.json repo/.claude/settings.local.json
	same "$(steps)" "repo/.claude/settings.local.json repo/it/managed-settings.json"
	review 0 repo/it/managed-settings.json repo/.claude/settings.local.json repo/it
	[[ $(steps) == *"repo/.claude/settings.local.json repo/it/managed-settings.json"* ]] || fail "$(steps)"
	review 0 repo/.claude/settings.json repo/sub/.claude/settings.json
	same "$(steps)" "repo/.claude/settings.json | repo/sub/.claude/settings.json"
}

test_a_unit_has_its_own_drop_ins_and_no_others() {
	put repo/a/agent.service $'[Service]\nExecStart=/bin/agent'
	put repo/a/agent.service.d/harden.conf $'[Service]\nNoNewPrivileges=yes'
	put repo/b/agent.service $'[Service]\nExecStart=/bin/agent'
	review 0 repo
	same "$(records runtime.container 'map([.file, .no_new_privileges]) | sort')" \
		'[["repo/a/agent.service",true],["repo/b/agent.service",false]]'
}

test_rival_definitions_do_not_share_their_policies() {
	policy repo/stages/all.yaml
	pod repo/stages/dev/pod.yaml agent
	pod repo/stages/prod/pod.yaml agent
	policy repo/stages/prod/deny.yaml
	policy repo/stages/spare/deny.yaml
	pod repo/tools/pod.yaml tool
	policy repo/network/deny.yaml
	review 0 repo
	same "$(steps)" "repo/network/deny.yaml repo/tools/pod.yaml | repo/stages/all.yaml \
repo/stages/dev/pod.yaml | repo/stages/all.yaml repo/stages/prod/deny.yaml repo/stages/prod/pod.yaml"
	has out "belong with no workload: repo/stages/spare/deny.yaml"
	same "$(grep -c '^agent/main\|/agent/main' out)" 2
}

test_what_cannot_be_read_stays_visible_and_hides_nothing() {
	pod repo/good.yaml agent 'runAsUser: 1000, allowPrivilegeEscalation: false'
	review 0 repo
	same "$(finding sandbox-boundary/no-new-privileges)" demonstrated
	local broken
	for broken in 'chart/templates/pod.yaml=apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Values.name }}' \
		'compose.yaml=services: [' 'bundle/config.json={"ociVersion": "1.0.2",'; do
		put "repo/${broken%%=*}" "$(printf '%b' "${broken#*=}")"
		review 3 repo
		has out "This run is incomplete"
		has out "repo/${broken%%=*}"
		has out "evidence that could change this was not examined"
		same "$(outcome runtime.no-new-privileges)" holds
		same "$(finding sandbox-boundary/no-new-privileges)" inconclusive
		rm "repo/${broken%%=*}"
	done
}

test_a_folder_that_cannot_be_entered_is_no_clean_result() {
	local as=()
	[ "$(id -u)" != 0 ] || as=(setpriv --bounding-set '-dac_override,-dac_read_search')
	pod repo/pod.yaml agent
	mkdir -m 0 repo/locked
	exits 3 "${as[@]}" "$ASSAY" review -o run repo
	has out "repo/locked"
	has out "agent/main"
}

test_a_kustomization_that_changes_workloads_leaves_them_open() {
	pod repo/base/pod.yaml agent 'allowPrivilegeEscalation: false'
	local head=$'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n'
	put repo/base/kustomization.yaml "${head}resources: [pod.yaml]"
	review 0 repo
	same "$(finding sandbox-boundary/no-new-privileges)" demonstrated
	pod repo/prod/patch.yaml agent
	put repo/prod/kustomization.yaml "${head}patches: [{path: patch.yaml}]"
	review 0 repo
	same "$(finding sandbox-boundary/no-new-privileges)" inconclusive
	has out "Kustomize patches"
}

test_a_kustomization_stays_with_its_base_when_a_tree_is_split() {
	pod repo/base/pod.yaml agent
	pod repo/base-old/pod.yaml agent
	put repo/overlays/prod/kustomization.yaml $'resources: [../../base/]\npatches: [{patch: "[]"}]'
	review 0 repo
	same "$(steps)" "repo/base-old/pod.yaml | repo/base/pod.yaml repo/overlays/prod/kustomization.yaml"
	lacks out "belong with no workload"
}

test_a_kustomization_needs_no_kind() {
	pod repo/pod.yaml agent 'allowPrivilegeEscalation: false'
	put repo/kustomization.yaml 'resources: [pod.yaml]'
	review 0 repo
	same "$(finding sandbox-boundary/no-new-privileges)" demonstrated
	local head
	for head in '' 'kind: Kustomization' 'apiVersion: kustomize.config.k8s.io/v1beta1'; do
		put repo/kustomization.yaml "$head"$'\npatches: [{target: {kind: Pod}, patch: "[]"}]'
		review 0 repo
		same "$(finding sandbox-boundary/no-new-privileges)" inconclusive "$head"
	done
	put repo/kustomization.yaml 'patches: ['
	review 3 repo
}

test_a_definition_is_found_late_in_a_long_file() {
	mkdir repo
	jq -n '{Resources: (([range(3000) | {key: "Queue\(.)", value: {Type: "AWS::SQS::Queue"}}] | from_entries)
		+ {Coder: {Type: "AWS::BedrockAgentCore::CodeInterpreterCustom",
			Properties: {NetworkConfiguration: {NetworkMode: "PUBLIC"}}}})}' >repo/stack.json
	review 0 repo
	same "$(outcome runtime.egress-restricted)" fails
}

test_a_dot_folder_may_be_a_link_within_the_tree() {
	put repo/.agents/claude/settings.json '{"sandbox": {"enabled": true, "failIfUnavailable": true}}'
	put repo/.agents/claude/settings.local.json '{"sandbox": {"enabled": false}}'
	ln -s .agents/claude repo/.claude
	ln -s .. repo/.agents/.up
	review 0 repo
	same "$(steps)" "repo/.claude/settings.json repo/.claude/settings.local.json"
	same "$(records runtime.container 'map(.isolation)')" '["none"]'
}

test_the_written_engagement_repeats_the_review() {
	local file
	pod "repo/a \"\${b}\" [c] \\ é.yaml" agent
	pod "repo/$(printf 'line\nbreak\377').yaml" other
	put root/etc/passwd 'root:x:0:0::/root:/bin/sh'
	make_image box:stable root
	mkdir -p kept/here
	export SOURCE_DATE_EPOCH=1800000000
	for file in e.cfg kept/here/e.cfg; do
		review 0 ./repo oci:box:stable --write $file --set name=Mine
		same "$(records runtime.container length)" 2
		mv run first && mv out first.out
		engage 0 $file
		diff -r first/records run/records
		cmp first.out out
		has out Mine
		rm -r first
	done
	review 2 repo --write e.cfg
	has err "is there already"
	review 2 repo --write f.cfg --set nam=x
	[ ! -e f.cfg ]
}

test_images_are_found_as_references_layouts_and_archives() {
	local given
	put root/etc/passwd 'root:x:0:0::/root:/bin/sh'
	mkdir images packed
	make_image images/box:stable root
	tar -C images/box -czf packed/box.tar.gz .
	tar -C images/box -cf saved blobs index.json oci-layout
	for given in oci:images/box:stable images/box images packed saved oci-archive:saved; do
		review 0 $given
		same "$(outcome image.intact) $(outcome image.non-root)" "holds fails" $given
		has out "image-supply-chain/non-root"
	done
	head -c 1500 saved >packed/cut.tar
	review 3 packed
	has out packed/cut.tar
}

test_a_mistyped_path_is_an_error_and_no_registry() {
	pod pod.yaml agent
	review 2 pod.yaml deploy/agent
	has err "deploy/agent: there is no such file"
	review 2 docker://someone:hunter2hunter2@127.0.0.1:1/x
	lacks err hunter2
}

test_run_and_check_point_evidence_to_review() {
	local command
	pod pod.yaml agent
	echo 'schemes = [ nist ];' >e.cfg
	for command in run check; do
		exits 2 assay $command pod.yaml
		has err "assay review pod.yaml"
		exits 2 assay $command .
		has err "assay review ."
		exits 2 assay $command e.cfg
		lacks err "assay review"
	done
}

test_an_outside_collector_takes_part_from_a_worker() {
	cat >jail.c <<-'END'
		#include <assay/plugin.h>
		#include <stdlib.h>
		#include <string.h>
		static int32_t recognise(const assay_host *host) {
			if (strstr(host->settings(host), "crash.jail")) abort();
			if (strstr(host->settings(host), "\"files\":[\"repo/a.jail\"]"))
				host->emit(host, "recognised", "{\"settings\":{},\"covers\":[\"repo/a.jail\"]}", NULL);
			return ASSAY_OK;
		}
		static int32_t run(const assay_host *host) {
			host->emit(host, "runtime.container", "{\"name\":\"cell\",\"format\":\"jail\",\"privileged\":true}", NULL);
			return ASSAY_OK;
		}
		ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "jail", .produces = ASSAY_LIST("runtime.container"),
			.run = run, .file_names = ASSAY_LIST("*.jail"), .recognise = recognise);
	END
	cc -shared -fPIC -I"$SRC/sdk" -o jail.so jail.c
	put repo/a.jail && put repo/b.txt
	review 0 --plugin-dir . repo
	has out "cell (jail)"
	put repo/crash.jail
	review 3 --plugin-dir . repo
	has err '"jail" crashed'
}

test_the_summary_fits_however_many_sandboxes_there_are() {
	local count n
	for count in 1 4 40; do
		for n in $(seq $count); do pod "repo/$n.yaml" "agent-$n"; done
		pod repo/last.yaml worst 'privileged: true'
		review 0 repo
		[ "$(cat out err | wc -l)" -le 60 ] || fail "$(cat out)"
		grep -m1 '/main' out | grep -q worst
		same "$(grep -c Probes out)" 1
		lacks out "must be observed"
	done
	grep -qE '^[0-9]+ more workloads' out
}

test_replicas_are_listed_once_under_their_workload() {
	jq -n '{apiVersion: "v1", kind: "List", items: [range(30) | {apiVersion: "v1", kind: "Pod",
		metadata: {name: "coder-\(.)", namespace: "agents", ownerReferences: [{apiVersion: "apps/v1",
			kind: "StatefulSet", name: "coder", controller: true}]},
		spec: {containers: [{name: "main", image: "x", securityContext: {privileged: (. == 29)}}]}}]}' >pods.json
	review 0 pods.json
	has out "agents/StatefulSet/coder/main (30 replicas"
	has out "Runs in privileged mode"
	exits 0 assay report run markdown -o again
	local report
	exits 0 assay report run terminal brief=false
	for report in out again/report.md run/report.html; do
		has $report "coder/main (30 replicas)"
		has $report "coder-29/main"
	done

	# The page names each container once more, so that a search finds it.
	lacks out "coder-17/main"
	lacks again/report.md "coder-17/main"
}

test_every_public_sample_is_found_in_its_folder() {
	need_shared
	cp -r "$SHARED/public/sandboxes" samples
	review 0 samples
	steps | tr ' ' '\n' | sort -u >found
	same "$(find samples -type f ! -name '*.txt' ! -name '*.md' | sort | comm -23 - found)" ""
	[ "$(cat out err | wc -l)" -le 60 ]
}

test_a_crowded_summary_still_says_what_to_set() {
	local name
	for name in a b c d e f g h; do
		put "repo/$name/compose.yaml" "services: { $name: { image: x, privileged: true, network_mode: host } }"
	done
	review 0 repo
	[ "$(grep -c '^ *Fix ' out)" -ge 8 ]
	same "$(grep '^ *Fix ' out | grep -vcE '\b(Remove|Set|Add) .*\.$')" 0
	has out "terminal brief=false"
}

run_tests

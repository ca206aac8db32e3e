#!/usr/bin/env bash
# "follow" on the image and attestations collectors, against a real registry.
# shellcheck disable=SC2119
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/chain.sh
. "$SRC/tests/lib/chain.sh"
# shellcheck source=tests/lib/registry.sh
. "$SRC/tests/lib/registry.sh"
# shellcheck source=tests/lib/cosign.sh
. "$SRC/tests/lib/cosign.sh"

# runs 'REFERENCE DIGEST [ARCHITECTURE]'...: writes a pod for each, and prints their step.
runs() {
	jq -n '{apiVersion: "v1", kind: "List", items: [$ARGS.positional | to_entries[] |
		(.value | split(" ")) as [$ref, $digest, $arch] |
		{apiVersion: "v1", kind: "Pod", metadata: {name: "pod-\(.key)", namespace: "agents"},
		 spec: {containers: [{name: "box", image: $ref}],
			nodeSelector: {"kubernetes.io/os": "linux", "kubernetes.io/arch": ($arch // "amd64")}},
		 status: {phase: "Running", containerStatuses: [{name: "box", image: $ref,
			imageID: "\($ref)@\($digest)", state: {running: {}}}]}}]}' --args "$@" >pods.json
	from deployment pods.json
}

follow() { echo "{ plugin = \"$1\"; follow = \"$2\"; ${3:-} }"; }
by_target() { records check "map(select(.check == \"image.$1\") | select(.target | contains(\"$2\")).outcome) | join(\",\")"; }

test_each_running_digest_is_read_once_though_its_tag_has_moved() {
	moved_tag
	start_registry
	push_image box:reviewed agents/box:stable
	push_image box:deployed agents/box:stable
	push_image box:base other/box:stable
	review "$(follow image "$REGISTRY/agents/*")" "$(runs "$REGISTRY/agents/box:stable $REVIEWED" \
		"$REGISTRY/agents/box@$REVIEWED $REVIEWED" "$REGISTRY/agents/box:stable $DEPLOYED" \
		"$REGISTRY/other/box:stable $BASE")"
	same "$(records image.identity 'map("\(.role) \(.manifest_digest) \(.intact)") | join(" ")')" \
		"deployed $REVIEWED true deployed $DEPLOYED true"
	same "$(records image.package 'map(.name) | sort | join(" ")')" "git git netcat"
	same "$(by_target non-root "$REVIEWED") $(by_target non-root "$BASE")" "holds unknown"
	says "$(records unexamined)" "$REGISTRY/other/box:stable, running as $BASE" 'add its repository to \"follow\"'
	lacks registry/log "other/box/manifests/$BASE"
}

test_a_pod_cannot_choose_the_host() {
	moved_tag
	start_mock_registry box
	review "$(follow image "localhost:${REGISTRY#*:}/*")" "$(follow attestations "${REGISTRY%:*}/*")" \
		"$(runs "$REGISTRY/box:stable $DEPLOYED")"
	same "$(records unexamined 'map(select(.what | contains("running as"))) | length')" 2
	[ ! -e requests.jsonl ] || fail "the registry was contacted"
	for glob in '*' '*/box' '*.example/box' 'registry.exampl?/box' 'agents/*' registry.example registry.example/box:1; do
		STATUS=2 review "$(follow image "$glob")"
		has err "a registry's host, written in full"
	done
	STATUS=2 review "$(follow attestations registry.example/box 'ref = "oci:box";')"
	has err 'either "ref" or "follow"'
	STATUS=2 review "$(follow image registry.example/box 'role = "reviewed";')"
	has err 'remove "digest" and "role"'
}

test_an_index_is_read_for_each_platform_that_runs_it() {
	local amd64
	deb_package one git 1
	deb_package two curl 1
	make_image box:amd64 one
	amd64=$DESCRIPTOR
	local manifest=$MANIFEST_DIGEST
	ARCH=arm64 make_image box:arm64 two
	make_index box:both "$amd64" "$DESCRIPTOR"
	start_mock_registry box
	review "$(follow image "$REGISTRY/box")" "$(runs "$REGISTRY/box:both $INDEX_DIGEST" \
		"$REGISTRY/box:both $INDEX_DIGEST arm64" "$REGISTRY/box:amd64 $manifest")"
	same "$(records image.identity 'map(.platform) | join(" ")')" "linux/amd64 linux/arm64 linux/amd64"
	same "$(records image.package 'map(.name) | join(" ")')" "git curl"
}

test_a_digest_that_is_gone_or_nothing_to_follow_meets_no_requirement() {
	moved_tag
	start_mock_registry box
	assess "$(follow image "$REGISTRY/box")" "$(runs "$REGISTRY/box:stable $STRANGER" "$REGISTRY/box:stable $DEPLOYED")"
	same "$(by_target non-root "$DEPLOYED") $(by_target non-root "$STRANGER")" "holds unknown"
	same "$(records finding 'map(select(.status == "demonstrated")) | length')" 0
	review "$(follow image "$REGISTRY/box")"
	says "$(records unexamined)" "no container reports a digest to follow"
}

test_signatures_are_sought_for_each_digest() {
	moved_tag
	cosign_key release
	start_registry
	push_image box:reviewed agents/box:old
	push_image box:deployed agents/box:new
	cosign_sign legacy release "$REGISTRY/agents/box@$REVIEWED"
	review "$(follow attestations "$REGISTRY/agents/*" 'key = "release.pub";')" \
		"$(runs "$REGISTRY/agents/box:old $REVIEWED" "$REGISTRY/agents/box:new $DEPLOYED" "$REGISTRY/other:1 $BASE")"
	same "$(by_target signed "$REVIEWED") $(by_target signed "$DEPLOYED") $(by_target signed "$BASE")" \
		"holds fails unknown"
}

test_only_a_step_that_follows_waits_for_others() {
	moved_tag
	start_mock_registry box
	echo '{"SchemaVersion": 2, "ArtifactName": "box", "Results": []}' >scan.json
	review "$(from scan scan.json)" "$(follow image "$REGISTRY/box")" "$(image reviewed)" \
		"$(runs "$REGISTRY/box:stable $DEPLOYED")"
	same "$(jq -r '[.steps[] | select(.kind == "collector").id] | join(" ")' run/run.json)" \
		"image-2 deployment image scan"
	same "$(records step 'map(select(.plugin == "image").consumes)')" '[[],["deployment.container"]]'
}

run_tests

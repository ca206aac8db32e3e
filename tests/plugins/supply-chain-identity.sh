#!/usr/bin/env bash
# The supply-chain mapper: which image runs, and whether it is the reviewed one.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/chain.sh
. "$SRC/tests/lib/chain.sh"
# shellcheck source=tests/lib/registry.sh
. "$SRC/tests/lib/registry.sh"

test_without_evidence_nothing_is_concluded() {
	assess
	same "$(records check length) $(records chain.link length)" "0 0"
	same "$(records finding 'map(.status) | unique | join(",")')" evidence-gap
}

test_the_template_catches_a_moved_tag_without_a_file() {
	moved_tag
	engage 1 image-review --set reviewed=oci:box:reviewed --set deployed=oci:box:deployed \
		--fail-on control-gap
	gives deployed-is-reviewed fails "stated oci:box:deployed" "not the reviewed image, $REVIEWED"
	gives intact holds
	has out netcat
	has out "What is deployed does not match the reviewed image. A control"
	engage 0 image-review --set reviewed_digest="$REVIEWED" --set deployed=oci:box:reviewed
	has out "The deployed image is the reviewed one, though part of the evidence for that is only stated."
	stands deployed-is-reviewed=documented
	exits 2 assay run image-review --set reviewed=oci:box:reviewed
	has err deployed
}

test_a_recompressed_copy_is_the_same_image() {
	put layer/a text
	make_image box:reviewed layer
	COMPRESSION=none make_image box:deployed layer
	review "$(image reviewed)" "$(image deployed)"
	gives deployed-is-reviewed holds "the config digest matches"
	gives change-retested holds
	same "$(changes)" ""
}

test_the_reviewed_side_may_be_only_a_digest() {
	moved_tag
	review "$(digest reviewed "$DEPLOYED_CONFIG")" "$(image deployed)"
	gives deployed-is-reviewed holds "the config digest matches"
	assess "$(digest reviewed "$REVIEWED")" "$(image deployed)"
	gives deployed-is-reviewed fails "If it is only another copy"
	records request '.[].what' >plan
	has plan "What changed is not known"
}

test_one_reference_in_both_roles_proves_nothing_without_a_digest() {
	moved_tag
	review "$(image reviewed ./box:deployed)" "$(image deployed)" "$(running "$DEPLOYED")"
	gives deployed-is-reviewed unknown "same reference"
	gives change-retested unknown
	review "$(image reviewed box:deployed "digest = \"$REVIEWED\";")" "$(image deployed)"
	gives deployed-is-reviewed fails
	review "$(image reviewed box:deployed "digest = \"$DEPLOYED\";")" "$(image deployed)"
	gives deployed-is-reviewed holds
}

test_a_deployed_reference_that_serves_another_image_than_stated_is_drift() {
	moved_tag
	review "$(image reviewed)" "$(image deployed box:deployed "digest = \"$REVIEWED\";")"
	gives deployed-is-reviewed fails,holds "It is $DEPLOYED, not"
}

test_podmans_image_id_shows_drift_by_itself() {
	moved_tag
	jq -n --arg id "${DEPLOYED_CONFIG#*:}" --arg digest "$DEPLOYED" '[{Id: "c", Name: "c", Image: $id,
		ImageDigest: $digest, ImageName: "coder:stable", OCIRuntime: "crun", State: {Status: "running"},
		HostConfig: {}, Config: {}}]' >podman.json
	review "$(image reviewed)" "$(from deployment podman.json)"
	gives deployed-is-reviewed fails
}

test_a_registry_tag_cannot_say_what_was_reviewed() {
	moved_tag
	# shellcheck disable=SC2119
	start_registry
	push_image box:reviewed coder:reviewed
	push_image box:deployed coder:stable
	local at="docker://$REGISTRY/coder"
	engage 0 image-review --set "reviewed=$at:reviewed" --set deployed=oci:box:reviewed
	gives deployed-is-reviewed unknown "registry tag"
	engage 0 image-review --set "reviewed=$at:stable" --set "reviewed_digest=$REVIEWED" \
		--set "deployed=$at:stable"
	gives deployed-is-reviewed fails
	gives pinned fails stated
	engage 0 image-review --set "reviewed=$at@$REVIEWED" --set "deployed=$at@$DEPLOYED"
	gives pinned holds
	has run/report.md netcat
}

test_workers_outrank_the_stated_image() {
	moved_tag
	assess "$(image reviewed)" "$(image deployed)" "$(running "$REVIEWED")"
	gives deployed-is-reviewed holds "observed sandboxes/coder-1/worker" "manifest digest"
	stands deployed-is-reviewed=demonstrated
	same "$(link_from approval) $(link_from tag)" "contradicted contradicted"
	cp -r box copy
	review "$(image reviewed)" "$(image deployed copy:reviewed)" "$(running "$STRANGER")"
	gives deployed-is-reviewed unknown
	gives non-root unknown
	gives intact holds,unknown
}

test_a_link_is_only_claimed_on_evidence_that_the_findings_discount() {
	moved_tag
	local status source said
	running "$REVIEWED" >/dev/null
	while IFS='|' read -r status source said; do
		assess "$(image reviewed)" "$(from deployment pods.json "source = { $source; };")"
		stands "deployed-is-reviewed=$status"
		records chain.link '.[] | select(.from == "approval") | "\(.status): \(.detail)"' >said
		has said "$said"
	done <<-END
		demonstrated|applies_to = "$REVIEWED"|verified: It is the reviewed image
		evidence-gap|date = "2026-11-11"; valid_for = "7d"|claimed: It is the reviewed image
		evidence-gap|applies_to = "$DEPLOYED"|but pods.json is stale: it applies to another digest
		documented|sanitised = "names changed"|but pods.json is sanitised
	END
}

test_replicas_on_different_builds_are_named() {
	moved_tag
	review "$(image reviewed)" "$(image deployed)" "$(running "$REVIEWED" "$DEPLOYED")"
	gives deployed-is-reviewed fails,holds "coder-2/worker: It is $DEPLOYED, not" \
		"coder-1/worker: It is the reviewed image"
}

test_both_spellings_of_an_image_id_are_one_image_and_none_is_unknown() {
	moved_tag
	pods "$NAME:stable" $STARTED {docker-pullable://,}"$NAME@$REVIEWED" "$REVIEWED_CONFIG" >pods.json
	review "$(image reviewed)" "$(from deployment pods.json)"
	gives deployed-is-reviewed holds
	gives non-root holds
	pods "$NAME:stable" $STARTED "$NAME@$REVIEWED" "" >pods.json
	assess "$(image reviewed)" "$(from deployment pods.json)"
	stands deployed-is-reviewed=inconclusive non-root=inconclusive
}

test_containers_outside_the_match_decide_nothing() {
	moved_tag
	running "$REVIEWED" >/dev/null
	review "$(image reviewed)" "$(from deployment pods.json 'match = "other.example/*";')"
	same "$(records check 'map(.check) | unique | join(",")')" image.intact
}

test_an_index_is_no_drift_but_must_be_supplied() {
	moved_tag
	ARCH=arm64 make_image box:arm base
	local arm=$MANIFEST_DIGEST
	cp -r box multi
	make_index multi:all "$REVIEWED_DESCRIPTOR" "$DESCRIPTOR"
	local index && index=$(image deployed multi:all 'platform = "linux/amd64";')
	review "$(digest reviewed "$REVIEWED")" "$index" "$(running "$INDEX_DIGEST")"
	gives deployed-is-reviewed holds "which lists that image for linux/amd64"
	review "$(image reviewed)" "$(running "$INDEX_DIGEST")" "$(logged "$REVIEWED,approved,Board,2026-11-01")"
	gives deployed-is-reviewed unknown "The link is unproven"
	gives change-approved unknown

	# A node of another platform runs another image from the same index.
	jq '.items[].spec.nodeSelector = {"kubernetes.io/os": "linux", "kubernetes.io/arch": "arm64"}' \
		pods.json >arm.json
	review "$(image reviewed)" "$index" "$(from deployment arm.json)"
	gives deployed-is-reviewed fails
	review "$(digest reviewed "$arm")" "$index" "$(from deployment arm.json)"
	gives deployed-is-reviewed holds
	review "$(digest reviewed "$INDEX_DIGEST")" "$index" "$(running "$arm")"
	gives deployed-is-reviewed holds "index digest"
}

test_docker_may_report_any_of_the_three_digests() {
	moved_tag
	make_index box:all "$REVIEWED_DESCRIPTOR"
	jq -n '[$ARGS.positional | to_entries[] | {Id: "c\(.key)", Name: "/c\(.key)", Image: .value,
		State: {Status: "running"}, HostConfig: {}, Config: {Image: "coder:stable"}}]' \
		--args "$REVIEWED_CONFIG" "$REVIEWED" "$INDEX_DIGEST" >docker.json
	review "$(image reviewed box:all)" "$(from deployment docker.json)"
	same "$(records check 'map(select(.matched) | "\(.outcome) \(.matched)") | join(",")')" \
		"holds config,holds manifest,holds index"
}

test_a_layer_replaced_under_its_old_name_passes_nothing() {
	moved_tag
	cp -r box copy
	review "$(image reviewed)" "$(image deployed copy:reviewed)"
	gives deployed-is-reviewed holds
	cp "$(blob_path copy "$DEPLOYED_LAYER")" "$(blob_path copy "$REVIEWED_LAYER")"
	make_key release.key >release.pub
	{ sign "$REVIEWED" && provenance "$REVIEWED"; } >vouched.jsonl
	assess "$(image reviewed)" "$(image deployed copy:reviewed)" \
		"$(from attestations vouched.jsonl 'key = "release.pub";')" \
		"$(logged "$REVIEWED,approved,Board,2026-11-01")"
	local check
	for check in signed provenance-bound change-approved; do
		gives $check unknown "contents do not match that digest"
	done
	gives intact fails,holds "$REVIEWED_LAYER"
	stands intact=control-gap {deployed-is-reviewed,change-retested,no-secrets,non-root}=inconclusive
	same "$(link_from build)" contradicted
	same "$(changes)" ""
}

test_a_missing_layer_is_neither_clean_nor_empty() {
	moved_tag
	rm "$(blob_path box "$DEPLOYED_LAYER")"
	review "$(image reviewed)" "$(image deployed)"
	gives intact holds,unknown
	gives no-secrets unknown
	gives deployed-is-reviewed fails
	same "$(changes)" ""
}

test_an_unreadable_deployed_image_is_not_replaced_by_the_reviewed_one() {
	moved_tag
	STATUS=3 assess "$(image reviewed)" "$(image deployed box:absent)"
	same "$(records check 'map(select(.outcome == "holds").check) | unique | join(",")')" image.intact
	stands intact=inconclusive
	assess "$(image reviewed)"
	stands non-root=documented deployed-is-reviewed=evidence-gap
}

test_only_a_digest_pins() {
	moved_tag
	review "$(image deployed)"
	gives pinned ""
	review "$(running "$DEPLOYED")"
	gives pinned fails "$NAME:stable" Always
	local fix='.[] | select(.check == "image.pinned") | "\(.place.file) \(.place.field): \(.remedy)"'
	same "$(records check "$fix")" \
		"pods.json spec.containers[name=worker].image: Set the image to $NAME@$DEPLOYED, which is what runs now"
	review "$(image reviewed)" "$(image deployed)" "$(running "$DEPLOYED")"
	says "$(records check "$fix")" "to $NAME@$REVIEWED, which is the reviewed image" "use $NAME@$DEPLOYED"
	review "$(ASKED=$NAME:stable@$DEPLOYED running "$DEPLOYED")"
	gives pinned holds
}

test_the_user_is_resolved_inside_the_image() {
	local user steps=() subjects=()
	put layer/etc/passwd $'agent:x:1000:1000::/:/bin/sh\ntoor:x:0:0::/:/bin/sh'
	for user in '' agent toor 0:1000 ghost; do
		CONFIG="{\"User\": \"$user\"}" make_image "box:u${user/:/}" layer
		steps+=("$(image deployed "box:u${user/:/}" "subject = \"u${user/:/}\";")")
		subjects+=("\"u${user/:/}\"")
	done
	ENGAGEMENT="scope = { subjects = [ $(IFS=, && echo "${subjects[*]}") ]; };" review "${steps[@]}"
	same "$(records check 'map(select(.check == "image.non-root") | "\(.subjects[])=\(.outcome)") | sort | join(" ")')" \
		"u01000=fails u=fails uagent=holds ughost=unknown utoor=fails"
}

test_a_deleted_key_is_still_a_secret() {
	mkdir -p lower/root/.ssh
	make_key lower/root/.ssh/id_ecdsa >/dev/null
	put upper/root/.wh..ssh
	make_image box:deployed lower upper
	review "$(image deployed)"
	gives no-secrets fails /root/.ssh/id_ecdsa "deleted by a later layer"
	lacks run "$(sed -n 2p lower/root/.ssh/id_ecdsa)"
}

test_three_subjects_are_judged_each_on_its_own_evidence() {
	moved_tag
	cp -r box copy
	logged "$REVIEWED,approved,Board,2026-11-01" >/dev/null
	ENGAGEMENT='scope = { subjects = [ "same", "moved", "bare" ]; };' assess \
		"$(image reviewed box:reviewed 'subject = [ "same", "moved" ];')" \
		"$(image deployed copy:reviewed 'subject = [ "same", "bare" ];')" \
		"$(image deployed box:deployed 'subject = "moved";')" \
		"$(from approvals log.csv 'subject = [ "same", "moved" ];')"
	local requirement
	for requirement in deployed-is-reviewed change-approved; do
		same "$(finding image-supply-chain/$requirement '.needs | map("\(.subject)=\(.status)") | join(" ")')" \
			"same=documented moved=control-gap bare=evidence-gap"
	done
	same "$(records change 'map(.subjects[]) | unique | join(",")')" moved
	same "$(records chain.link length)" 21
}

run_tests

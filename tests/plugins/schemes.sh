#!/usr/bin/env bash
# The bundled schemes that are only data.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

ALL='"nist-800-190", "nist-800-53", "owasp-aisvs", "sandbox-boundary", "image-supply-chain", "slsa-build"'

# assess STATUS SCHEMES [MORE SETTINGS]
assess() {
	echo "schemes = ( $2 ); mappers = [ \"runtime\", \"gap-map\" ]; ${3:-}" >e.cfg
	engage "$1" e.cfg
}

counts() { records requirement 'group_by(.scheme) | map(length)'; }
needed() { records requirement "[.. | objects | .$1 | strings] | unique[]"; }

test_with_no_evidence_nothing_is_met() {
	assess 0 "$ALL"
	same "$(records finding 'map(.status) | unique')" '["evidence-gap","external-opinion"]'
	same "$(records scheme 'map(.notice | test("assay.s")) | unique')" '[true]'
	same "$(records request 'map(.what) | length - (unique | length)')" 0
}

test_every_needed_check_is_given_by_a_plugin() {
	assess 0 "$ALL"
	exits 0 assay plugins --json
	same "$(comm -23 <(needed check | sort) <(jq -r '.[].checks // {} | keys[]' out | sort))" ""
	assess 0 '{ plugin = "sandbox-boundary"; revision = "2"; }'
	exits 0 assay plugins --json
	same "$(needed check)" "$(jq -r '.[] | select(.name == "runtime").checks | keys[]' out)"
}

test_every_requirement_has_an_owner_and_a_limit_and_its_words_are_in_the_manual() {
	local word
	assess 0 '"nist-800-190", "nist-800-53", "owasp-aisvs", "sandbox-boundary"'
	same "$(counts)" '[24,56,17,14]'
	same "$(records requirement 'map(select(.owner and .limit and .needs != [] | not))')" '[]'
	for word in $(set -f && needed document && needed opinion); do
		has "$SRC/docs/schemes.md" "\`$word\`"
	done
	needed test | while read -r word; do has "$SRC/docs/schemes.md" "\`$word\`"; done
}

test_a_level_keeps_those_at_or_below_it() {
	assess 0 '{ plugin = "nist-800-53"; level = "moderate"; }, { plugin = "owasp-aisvs"; level = 1; }'
	same "$(records requirement 'map(.level) | unique')" '["1","low","moderate"]'
	same "$(counts)" '[39,4]'
	assess 2 '{ plugin = "owasp-aisvs"; level = 4; }'
	has err "there is no level 4"
}

test_the_levels_of_800_53_agree_with_nists_baselines() {
	need_shared
	assess 0 '"nist-800-53"'
	local level baseline levels=()
	for level in low moderate; do
		levels+=("\"$level\"")
		baseline=$(jq -c '[.. | ."with-ids"? // empty | .[]]' \
			"$SHARED/public/oscal/NIST_SP-800-53_rev5_${level^^}-baseline_profile.json")
		same "$(records requirement "map(select(
			(.id | ascii_downcase | sub(\"[(]\"; \".\") | rtrimstr(\")\") | IN(${baseline}[])) !=
			(.level | IN($(IFS=, && echo "${levels[*]}")))).id)")" '[]' "$level"
	done
}

test_a_readiness_review_must_name_the_revision_of_an_outside_scheme() {
	local frame='engagement = { purpose = "readiness"; assessor = "A"; scope = { boundary = "B"; }; };'
	assess 3 '"nist-800-190"' "$frame"
	same "$(records clarification 'map(.missing)')" '["revision"]'
	assess 3 '"sandbox-boundary"' "$frame"
	same "$(records clarification 'map(.missing)')" '["scheme"]'
	assess 2 '{ plugin = "nist-800-190"; revision = "2024"; }' "$frame"
}

test_configuration_can_fail_enforcement_but_cannot_show_it() {
	need_shared
	local step="collectors = ( { plugin = \"runtime-config\"; path = \"$SHARED/samples/runtime/runc-NAME.config.json\"; } );"
	assess 0 '"sandbox-boundary", "nist-800-190"' "${step/NAME/tight}"
	same "$(finding sandbox-boundary/no-new-privileges)" demonstrated
	same "$(finding sandbox-boundary/host-network-isolated)" evidence-gap
	assess 0 '"sandbox-boundary", "nist-800-190"' "${step/NAME/loose}"
	same "$(finding sandbox-boundary/host-network-isolated)" control-gap
	same "$(finding nist-800-190/4.4.2)" control-gap
}

test_no_requirement_is_failed_by_what_it_asks_for() {
	local id
	jq -n --arg digest "sha256:$(sha256sum </dev/null | cut -c1-64)" '{kind: "Pod", metadata: {name: "p"},
		spec: {containers: [{name: "c", image: "registry.example/box:1.4",
			volumeMounts: [{name: "key", mountPath: "/key"}, {name: "data", mountPath: "/data"}]}],
			volumes: [{name: "key", secret: {secretName: "key"}},
				{name: "data", persistentVolumeClaim: {claimName: "data"}}]},
		status: {phase: "Running", containerStatuses: [{name: "c", state: {running: {}},
			imageID: "registry.example/box@\($digest)"}]}}' >pod.json
	cat >e.cfg <<-END
		schemes = [ $ALL ];
		collectors = ( { plugin = "runtime-config"; path = "pod.json"; }, { plugin = "deployment"; path = "pod.json"; } );
		mappers = [ "runtime", "supply-chain", "gap-map" ];
	END
	engage 0 e.cfg
	for id in nist-800-190/{4.1.4,4.2.2,4.5.5} nist-800-53/{'SI-7(1)',SI-14}; do
		same "$(finding "$id" '.status | IN("evidence-gap", "inconclusive")')" true "$id"
	done
	for id in sandbox-boundary/{secrets-withheld,read-only-root} image-supply-chain/pinned; do
		same "$(finding "$id")" control-gap "$id"
	done
}

run_tests

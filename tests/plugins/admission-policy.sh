#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

POLICIES=$SHARED/public/deployments/policies
BOX=registry.example/team/box
DIGEST=sha256:$(printf 'a%.0s' {1..64})
BRIEF='[.mode, .requires[], (.namespaces // empty | "in " + join("+")), (.except_namespaces // empty |
	"not in " + join("+")), (.conditions // empty | "?")] | join(" ")'

# What the rules that apply to a reference say, chosen as the schema describes.
applied() {
	records admission.rule "map(select(any(.match[]; . as \$m | \"$1\" | test(\$m)) and
		all(.except[]?; . as \$m | \"$1\" | test(\$m) | not))) | (map(.precedence) | max) as \$top |
		map(select(.precedence == \$top) | $BRIEF) | join(\", \")"
}

# Reads lines of "JQ-EDIT => RULES", and applies each edit to the policy given.
expect_edits() {
	local edit program=''
	cat >wanted
	while IFS= read -r edit; do program+="${program:+,} (${edit% =>*})"; done <wanted
	jq -n "$1 | [$program] | to_entries[] | .value.metadata.name = \"\(.key)\" | .value" >policies.json
	collect 0 admission-policy path=policies.json
	records admission.rule "group_by(.policy | tonumber)[] | map($BRIEF) | join(\", \")" >got
	sed 's/.* => //' wanted | diff - got
}

test_public_policies_give_their_stated_results() {
	need_shared
	collect 0 admission-policy "path=$POLICIES/*.yaml"
	records admission.rule ".[] | .policy + \": \" + ($BRIEF)" | sort | diff - <(sort <<-END
		custom-key-attestation-sbom-spdxjson: enforced attestation
		image-is-signed-by-github-actions: enforced signature
		require-image-checksum: audited digest
		verify-image: enforced signature
		verify-image-ivpol: enforced signature
		verify-slsa-provenance-keyless: audited attestation
	END
	)
	collect 0 admission-policy "path=$POLICIES/containers-default-policy.json"
	same "$(applied $BOX:1)" unchecked
	collect 0 admission-policy "path=$POLICIES/containers-policy-all-forms.json"
	same "$(records admission.rule 'group_by(.transport) | map([.[0].transport, length])')" '[[null,1],["dir",1],["docker",14]]'
	same "$(applied $BOX:1)" rejected
	same "$(applied example.com/playground/a:1)" unchecked
	same "$(applied example.com/playgrounds:1)" 'enforced signature'
}

test_the_most_specific_scope_decides() {
	jq -n --arg box $BOX --arg digest "$DIGEST" '[{type: "sigstoreSigned", keyPath: "/k"}] as $signed |
		[{type: "insecureAcceptAnything"}] as $any | {default: [{type: "reject"}], transports: {dir: {"": $any},
		docker: {"*.example": $any, "registry.example": $signed, ($box + ":debug"): $any,
			($box + "@" + $digest): $any, "registry.example/open": $any}}}' >policy.json
	collect 0 admission-policy path=policy.json
	for ref in $BOX:{1,debug2} registry.example/opened:1; do same "$(applied "$ref")" 'enforced signature' "$ref"; done
	for ref in $BOX{:debug,"@$DIGEST"} registry.example{/open/a:1,:5000/a:1}; do same "$(applied "$ref")" unchecked "$ref"; done
	same "$(applied example.com/a:1)" rejected
}

test_a_policy_that_runtimes_refuse_is_an_error() {
	echo '{"default": [{"type": "signedby"}]}' >type.json
	echo '{"default": [{"type": "sigstoreSigned"}]}' >key.json
	echo '{"transports": {}}' >default.json
	echo '{"default": [{"type": "reject"}], "transport": {}}' >member.json
	echo 'kind: Namespace' >other.yaml
	collect 3 admission-policy 'path=*.json' path=other.yaml
	has err 'type.json:1: "default" has a requirement of the unknown type "signedby"'
	has err 'key.json:1: "default" asks for a signature but names no key'
	has err 'default.json:1: "default" needs a list'
	has err 'member.json:1: "transport" does not belong'
	has err 'other.yaml: this holds no policy'
	same "$(records admission.rule length)" 0
}

KYVERNO='{apiVersion: "kyverno.io/v1", kind: "ClusterPolicy", spec: {validationFailureAction: "Enforce", rules: [{
	match: {any: [{resources: {kinds: ["Pod"]}}]}, verifyImages: [{imageReferences: ["registry.example/*"],
	skipImageReferences: ["*:de?ug"], attestors: [{entries: [{keys: {kms: "k"}}]}]}]}]}}'

test_whatever_weakens_a_kyverno_policy_shows() {
	expect_edits "$KYVERNO" <<-'END'
		. => enforced signature
		del(.spec.validationFailureAction) => audited signature
		.spec.validationFailureAction = "Enforced" => unknown signature
		.spec.rules[0].verifyImages[0].failureAction = "Audit" => audited signature
		.spec.admission = false => audited signature
		.spec.admission = "no" => enforced signature ?
		.spec.rules[0].verifyImages[0].attestors = [{entries: []}] => unchecked
		.spec.rules[0].verifyImages[0].required = false => enforced signature ?
		.spec.rules[0].verifyImages[0].skipImageReferences = ["{{ list }}"] => enforced signature ?
		.spec.rules[0].verifyImages[0].attestors[0].entries += [{keyless: {subject: "*"}}] => enforced signature ?
		.spec.rules[0].verifyImages[0].attestors[0].entries += [{}] => enforced signature ?
		.spec.failurePolicy = "Ignore" => enforced signature ?
		.spec.rules[0].preconditions = {all: [{}]} => enforced signature ?
		.spec.rules[0].match.any[0].resources.kinds = ["Deployment"] => enforced signature ?
		.spec.rules[0].match.any[0].resources.operations = ["UPDATE"] => enforced signature ?
		.spec.rules[0].match.any[0].resources.selector = {matchLabels: {a: "b"}} => enforced signature ?
		.spec.rules[0].match.any[0].resources.namespaces = ["a*"] => enforced signature in a*
		.spec.rules[0].match.resources = {} | .spec.rules[0].exclude = {resources: {}} => enforced signature
		.spec.rules[0].exclude = {any: [{resources: {namespaces: ["a"]}}]} => enforced signature not in a
		.spec.rules[0].exclude = {any: [{subjects: [{kind: "User"}]}]} => enforced signature ?
		.spec.validationFailureActionOverrides = [{action: "Audit", namespaces: ["a"]}] => enforced signature not in a
		.spec += {validationFailureAction: "Audit", validationFailureActionOverrides: [{action: "Enforce", namespaces: ["a"]}]} => audited signature, enforced signature in a
		.kind = "Policy" | .metadata.namespace = "a" => enforced signature in a
		.kind = "Policy" => enforced signature ?
	END
}

test_kyverno_patterns_and_exceptions() {
	jq -n "$KYVERNO | .metadata.name = \"signed\"" >policy.json
	collect 0 admission-policy path=policy.json
	same "$(applied $BOX:1)" 'enforced signature'
	same "$(applied $BOX:debug)$(applied registry-example/box:1)" ''
	printf 'kind: PolicyException\nmetadata: {name: x}\nspec: {exceptions: [{policyName: signed}]}\n' >exception.yaml
	collect 0 admission-policy path=policy.json path=exception.yaml
	same "$(applied $BOX:1)" 'enforced signature ?'
}

test_only_known_cel_enforces() {
	expect_edits '{apiVersion: "policies.kyverno.io/v1", kind: "ImageValidatingPolicy", spec: {validationActions: ["Deny"],
		matchConstraints: {resourceRules: [{apiGroups: [""], operations: ["CREATE"], resources: ["pods"]}]}, validations: [{
		expression: "images.containers.map(i, verifyImageSignatures(i, [attestors.a])).all(n, n > 0)"}]}}' <<-'END'
		. => enforced signature
		.spec.validationActions = ["Audit", "Warn"] => audited signature
		.spec.evaluation.admission.enabled = false => audited signature
		.spec.validations[0].expression += " || true" => unknown
		.spec.validations[0].expression |= sub(">"; ">=") => unknown
		.spec.validations = [] => unchecked
		.spec.matchImageReferences = [{expression: "false"}] => enforced signature ?
		.spec.matchConstraints.namespaceSelector = {matchLabels: {a: "b"}} => enforced signature ?
	END
}

test_the_weakest_sigstore_authority_decides() {
	local policy='{apiVersion: "policy.sigstore.dev/v1beta1", kind: "ClusterImagePolicy",
		spec: {images: [{glob: "*"}, {glob: "registry.example/*"}], authorities: [{key: {kms: "k"}}]}}'
	expect_edits "$policy" <<-'END'
		. => enforced signature
		.spec.mode = "warn" => audited signature
		.spec.authorities += [{static: {action: "pass"}}] => unchecked
		.spec.authorities += [{static: {action: "fail"}}] => enforced signature
		.spec.authorities = [{static: {action: "fail"}}] => rejected
		.spec.authorities += [{key: {kms: "k"}, attestations: [{}]}] => enforced attestation
		.spec.authorities += [{name: "nothing"}] => unknown
		del(.spec.authorities) => unchecked
		.spec.authorities += [{keyless: {identities: [{subjectRegExp: ".*"}]}}] => enforced signature ?
		.spec.authorities += [{keyless: {url: "https://example.com"}}] => enforced signature ?
		.spec.authorities += [{keyless: {identities: [{subject: "a"}]}}] => enforced signature
		.spec.authorities += [{keyless: {identities: [{subject: "a"}, {issuer: "b"}]}}] => enforced signature ?
		.spec.match = [{resource: "jobs"}] => enforced signature ?
	END
	jq -n "$policy" >policy.json
	collect 0 admission-policy path=policy.json
	same "$(applied docker.io/library/debian:12), $(applied registry.example/box:1)" 'enforced signature, enforced signature'
	same "$(applied $BOX:1)" ''
}

refusals() { records admission.refusal '.[] | [.engine, .cause, .image, .namespace, .date[:10]] | map(values) | join(" ")'; }

test_error_messages_show_refusals_and_their_causes() {
	cat >errors.txt <<-END
		Trying to pull $BOX:a...
		Error: Source image rejected: A signature was required, but no signature exists
		Error: Source image rejected: Running image docker://$BOX:b is rejected by policy.
		Error from server: admission webhook "mutate.kyverno.svc-fail" denied the request:

		resource Pod/workers/w was blocked due to the following policies
		signed:
		  one: 'failed to verify image $BOX:c: .attestors[0].entries[0].keys:
		    no signatures found'
		  two: 'failed to verify image $BOX:d: no matching signatures: context deadline exceeded'
		Warning: policy signed.one: failed to verify image $BOX:audited: no signatures found
		Error from server (BadRequest): admission webhook "policy.sigstore.dev" denied the request: validation failed
		$BOX@$DIGEST signature key validation failed for authority authority-0 for $BOX@$DIGEST: no signatures found
		Error from server: admission webhook "other.example" denied the request: no signatures found
	END
	collect 0 admission-policy path=errors.txt
	refusals | diff - <(
		cat <<-END
			containers-policy signature $BOX:a
			containers-policy other $BOX:b
			kyverno signature $BOX:c workers
			kyverno other $BOX:d workers
			sigstore signature $BOX@$DIGEST
		END
	)
}

test_a_real_runtime_refusal_is_read() {
	need_program skopeo
	# shellcheck source=tests/lib/image.sh
	. "$SRC/tests/lib/image.sh"
	put root/a
	make_image box root
	echo '{"default": [{"type": "sigstoreSigned", "keyPath": "/absent"}]}' >policy.json
	exits 1 skopeo --policy policy.json copy oci:box:stable dir:copy
	mv err refusal.txt
	collect 0 admission-policy path=refusal.txt path=policy.json
	same "$(records admission.refusal 'map([.cause, has("date")])')" '[["signature",true]]'
}

test_events_show_refusals_but_audits_do_not() {
	jq -n --arg box $BOX '{kind: "List", items: [
		"Failed to pull image \"\($box):a\": SignatureValidationFailed: Source image rejected: A signature was required",
		"admission webhook \"mutate.kyverno.svc\" denied the request: resource Pod/other/ was blocked: " +
			"failed to verify image \($box):b: no signatures found",
		"Pod other/w: [one] fail (blocked); failed to verify image \($box):c: no signatures found"] |
		map({kind: "Event", metadata: {namespace: "workers"}, message: ., lastTimestamp: "2026-03-01T10:00:00Z"})}' >events.json
	collect 0 admission-policy path=events.json
	same "$(refusals | paste -sd,)" "containers-policy signature $BOX:a workers 2026-03-01,kyverno signature $BOX:b other 2026-03-01"
	jq '.items |= .[2:]' events.json >audit.json
	collect 0 admission-policy path=audit.json
	same "$(refusals)" ''
	has records.jsonl 'None of these events'
}

run_tests

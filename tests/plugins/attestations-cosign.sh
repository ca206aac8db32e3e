#!/usr/bin/env bash
# Images that the real cosign signs, in a real registry and in the layouts that tools copy it to.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$SRC/tests/lib/image.sh"
. "$SRC/tests/lib/registry.sh"
. "$SRC/tests/lib/cosign.sh"

# Pushes box:other and box:stable, whose digests are OTHER and MANIFEST_DIGEST, and makes a key.
publish() {
	need_program cosign oras
	put files/name other
	make_image box:other files
	OTHER=$MANIFEST_DIGEST
	put files/name stable
	make_image box:stable files
	start_registry
	push_image box:other box:other
	push_image box:stable box:stable
	BOX=$REGISTRY/box
	[ -e "$SUITE/release.pub" ] || (cd "$SUITE" && cosign_key release)
	cp "$SUITE"/release.* .
	slsa_predicate https://ci.example/builder >provenance.json
}

found() { records attestation 'map("\(.kind) \(.verdict)") | sort | join(", ")'; }

# seek REFERENCE [OPTION...]
seek() { collect 0 attestations ref="$1" key=release.pub "${@:2}"; }

# agrees FORMAT FOUND: signs in a format, and holds what assay says against cosign.
agrees() {
	local both="provenance verified, signature verified"
	publish
	openssl genpkey -quiet -algorithm EC -pkeyopt ec_paramgen_curve:P-256 | openssl pkey -pubout >stranger.pub
	cosign_sign "$1" release "$BOX@$MANIFEST_DIGEST" -a approved=yes
	cosign_attest "$1" release "$BOX@$MANIFEST_DIGEST" slsaprovenance1 provenance.json

	seek "docker://$BOX:stable"
	same "$(found) $(cosign_says verify release "$BOX:stable")" "$both true"
	same "$(cosign_says verify-attestation release "$BOX:stable" --type slsaprovenance1)" true
	same "$(records attestation 'map([.found, .subjects[]]) | unique[]')" "[\"$2\",\"$MANIFEST_DIGEST\"]"
	same "$(records attestation '[.[] | .annotations.approved, .builder_id | values] | sort')" \
		'["https://ci.example/builder","yes"]'

	collect 0 attestations ref="docker://$BOX:stable" key=stranger.pub
	same "$(found) $(cosign_says verify stranger "$BOX:stable")" "${both//verified/refused} false"
	seek "docker://$BOX:other"
	same "$(found)$(records attestation.search '.[].count') $(cosign_says verify release "$BOX:other")" "0 false"

	cosign save --dir saved "$BOX:stable"
	seek oci:saved
	same "$(found)" "$both"
	collect 0 image ref=oci:saved
	same "$(records image.identity '.[].manifest_digest')" "$MANIFEST_DIGEST"
}

# copy_tag SUFFIX: puts what is stored beside box:stable beside box:other too.
copy_tag() {
	oras manifest fetch --plain-http -o copied.json "$BOX:${MANIFEST_DIGEST/:/-}$1"
	oras manifest push --plain-http "$BOX:${OTHER/:/-}$1" copied.json >/dev/null
}

refuses_anothers() {
	seek "docker://$BOX:other"
	same "$(found)" "provenance refused, signature refused"
	same "$(records attestation 'all(.why | contains("about another image"))')" true
	same "$(cosign_says verify-attestation release "$BOX:other" --type slsaprovenance1)" false
}

# alter POINTER: changes the builder in the envelope on standard input.
alter() { jq -c "$1 |= (@base64d | sub(\"ci.example/builder\"; \"ci.example/other\") | @base64)"; }

test_bundles_agree_with_cosign() {
	agrees bundle referrer
	copy_tag ''
	refuses_anothers

	cosign download attestation --predicate-type slsaprovenance1 "$BOX:stable" >real.json
	alter .dsseEnvelope.payload <real.json >altered.json
	collect 0 attestations path=real.json path=altered.json key=release.pub
	same "$(records attestation 'map([.verdict, .builder_id[19:]])')" '[["verified","builder"],["refused","other"]]'
	same "$(cosign_says verify-blob-attestation release --type slsaprovenance1 --bundle altered.json \
		"$(blob_path box "$MANIFEST_DIGEST")")" false

	oras cp -r --from-plain-http --to-oci-layout "$BOX:stable" copied:stable >/dev/null
	seek oci:copied:stable
	same "$(found)" "provenance verified, signature verified"
	collect 0 image ref=oci:copied
	same "$(records image.identity '.[].manifest_digest')" "$MANIFEST_DIGEST"

	# This registry has the referrers API, and no tag to fall back on.
	start_mock_registry copied
	seek "docker://$REGISTRY/referrers/bearer/public:stable"
	same "$(found)" "provenance verified, signature verified"
	collect 3 attestations ref="docker://$REGISTRY/broken:stable" key=release.pub
}

test_the_legacy_format_agrees_with_cosign() {
	local layer
	agrees legacy tag
	same "$(records unexamined length)" 0
	copy_tag .sig
	copy_tag .att
	refuses_anothers

	cosign download signature "$BOX:stable" >signature.json
	cosign download attestation "$BOX:stable" >real.json
	collect 0 attestations path=signature.json path=real.json key=release.pub
	same "$(found)" "provenance verified, signature verified"
	same "$(records attestation '.[0].docker_reference')" "$BOX"

	layer=$(jq -r '.layers[0].digest' copied.json)
	alter .payload <real.json >altered.json
	oras push --plain-http "$BOX:${MANIFEST_DIGEST/:/-}.att" \
		altered.json:application/vnd.dsse.envelope.v1+json >/dev/null
	seek "docker://$BOX:stable"
	same "$(found)" "provenance refused, signature verified"
	same "$(cosign_says verify-attestation release "$BOX:stable" --type slsaprovenance1)" false

	cp altered.json "$(blob_path saved "$layer")"
	seek oci:saved
	same "$(found)" "other refused, signature verified"
	has records.jsonl "altered in storage"
	rm "$(blob_path saved "$layer")"
	seek oci:saved
	same "$(found) $(records unexamined '.[].affects[0]')" "signature verified attestation"
}

test_either_digest_finds_what_is_beside_the_index_and_the_manifest() {
	local ref amd
	publish
	amd=$DESCRIPTOR
	local manifest=$MANIFEST_DIGEST
	ARCH=arm64 make_image box:arm files
	make_index box:both "$amd" "$DESCRIPTOR"
	push_image box:both box:both
	echo '{"bomFormat": "CycloneDX", "specVersion": "1.5"}' >sbom.json
	cosign_attest bundle release "$BOX@$INDEX_DIGEST" slsaprovenance1 provenance.json
	cosign_attest bundle release "$BOX@$manifest" cyclonedx sbom.json
	cosign_sign bundle release "$BOX@$MANIFEST_DIGEST"
	oras attach --plain-http --artifact-type text/plain "$BOX@$manifest" sbom.json:text/plain >/dev/null
	oras cp -r --from-plain-http --to-oci-layout "$BOX:both" copied:both >/dev/null

	seek "docker://$BOX:both"
	same "$(found)" "provenance verified, sbom verified, signature verified"
	same "$(records unexamined 'map(.affects)')" '[[]]'
	for ref in "docker://$BOX"{"@$manifest",":both@$manifest","@$INDEX_DIGEST"} oci:copied{,"@$manifest"}; do
		seek "$ref" platform=linux/amd64
		same "$(records attestation 'map([.kind, .verified, .subjects[]]) | sort')" \
			"[[\"provenance\",true,\"$INDEX_DIGEST\"],[\"sbom\",true,\"$manifest\"]]" "$ref"
	done
}

test_files_signed_with_each_kind_of_key() {
	local key format
	put artifact built
	put other changed
	slsa_predicate https://ci.example/builder >provenance.json
	cosign_key ec -algorithm EC -pkeyopt ec_paramgen_curve:P-384
	cosign_key ed -algorithm ED25519
	cosign_key rsa -algorithm RSA
	# cosign's sign-blob crashes on an Ed25519 key when it uploads to no log.
	for key in ec rsa; do
		for format in bundle legacy; do
			cosign_offline sign-blob $format $key --bundle "$key.$format.sig" artifact
		done
	done
	for key in ec ed rsa; do
		cosign_offline attest-blob bundle $key --bundle $key.att.sig --type slsaprovenance1 \
			--predicate provenance.json artifact
	done
	jq -r .base64Signature ec.legacy.sig >detached.sig
	collect 0 attestations path='*.sig' key='*.pub' artifact=artifact
	same "$(records attestation 'map(select(.verified | not).location), length')" $'[]\n8'
	collect 0 attestations path='*.sig' key='*.pub' artifact=other
	same "$(records attestation 'map(.verdict) | unique')" '["refused"]'

	# cosign's Ed25519 signatures are of the prehashed kind.
	openssl genpkey -quiet -algorithm ED25519 | openssl pkey -pubout >stranger.pub
	alter .dsseEnvelope.payload <ed.att.sig >altered.json
	collect 0 attestations path=ed.att.sig key=stranger.pub
	same "$(found)" "provenance refused"
	collect 0 attestations path=altered.json key=ed.pub
	same "$(found)" "provenance refused"
}

run_tests

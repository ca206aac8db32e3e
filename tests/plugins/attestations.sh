#!/usr/bin/env bash
# Real signatures and provenance with known results, and bad input.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$SRC/tests/lib/image.sh"

SIGSTORE=$SHARED/public/sigstore
CASES=$SIGSTORE/conformance
PROVENANCE=$SHARED/public/provenance
GITHUB=https://token.actions.githubusercontent.com
BEACON=https://github.com/sigstore-conformance/extremely-dangerous-public-oidc-beacon
BEACON+=/.github/workflows/extremely-dangerous-oidc-beacon.yml@refs/heads/main
PUBLIC_ROOT=(trusted_root="$SIGSTORE/trusted_root.json" issuer="$GITHUB")

# Each case that must be rejected, and words that must be in the reason.
REASONS='bundle-empty-certificate-chain certificate chain is empty
bundle-from-wrong-instance from a log that is not in the trusted root
bundle-invalid-base64-signature signature is not valid base64
bundle-malformed-json not valid JSON
bundle-negative-log-index index is negative
bundle-unknown-version unknown version
bundle-with-root-cert holds a root certificate
checkpoint-wrong-roothash root hash or size is not that of the inclusion proof
dsse-invalid-sig signature does not verify
dsse-mismatch-envelope log entry does not match: it records other content
inclusion-proof-corrupted-hash inclusion proof does not lead
incorrect-public-key it records another certificate or public key
integrated-time-in-future signing certificate was not valid at 2026-05-07T15:34:11Z
intoto-expired-certificate signing certificate was not valid at 2023-02-01T00:00:00Z
intoto-log-entry-mismatch log entry does not match
intoto-missing-inclusion-proof has no inclusion proof
intoto-tsa-timestamp-outside-cert-validity signing certificate was not valid at 2023-02-02
invalid-checkpoint-signature signature on the checkpoint is invalid
invalid-ct-key certificate transparency log that is not in the trusted root
invalid-inclusion-proof inclusion proof does not lead
managed-key-no-key no key was given
managed-key-wrong-key key.pub: the key is damaged
message-digest-mismatch about another artifact
rekor2-checkpoint-missing-log-signature checkpoint has no signature
rekor2-checkpoint-missing-origin checkpoint lacks its origin
rekor2-checkpoint-missing-root-hash checkpoint lacks its root hash
rekor2-checkpoint-missing-size checkpoint lacks its tree size
rekor2-checkpoint-no-matching-signature signature on the checkpoint is invalid
rekor2-dsse-invalid-sig signature does not verify
rekor2-no-inclusion-proof has no inclusion proof
rekor2-no-timestamp has no timestamp
rekor2-timestamp-outside-trust-root-tsa-validity timestamp authority in the trusted root was not valid
rekor2-timestamp-outside-tsa-cert-validity s certificate was not valid at 2025-08-07
rekor2-timestamp-untrusted-tsa-with-embedded-cert not signed by a timestamp authority in the trusted root
rekor2-timestamp-untrusted-tsa-without-embedded-cert not signed by a timestamp authority in the trusted root
rekor2-timestamp-with-incorrect-time signing certificate was not valid at 2025-07-15
set-invalid-signature signed entry timestamp is invalid
signature-mismatch signature does not verify
trust-root-tlog-missing-validity-start validity has no start
wrong-hashedrekord-artifact it records other content
wrong-hashedrekord-cert-and-sig another signature, and another certificate
wrong-material about another artifact'

verdicts() { records attestation 'map(.verdict) | join(" ")'; }

# is_refused WORDS: there is one attestation, and it is refused with these words.
is_refused() {
	records attestation '.[] | "\(.verdict) \(.verified) \(.signer) \(.why)"' >why
	[[ $(wc -l <why) = 1 && $(<why) = "refused false null "*"$1"* ]] || fail "not '$1': $(<why)"
}

own_file() { if [ -e "$CASES/$1/$2" ]; then echo "$CASES/$1/$2"; else echo "$3"; fi; }
own_text() { if [ -e "$CASES/$1/$2" ]; then echo "$(<"$CASES/$1/$2")"; else echo "$3"; fi; }

conformance_step() {
	echo "{ plugin = \"attestations\"; id = \"$1\"; path = \"$CASES/$1/bundle.sigstore.json\";
		artifact = \"$(own_file "$1" artifact "$CASES/a.txt")\";
		trusted_root = \"$(own_file "$1" trusted_root.json "$SIGSTORE/trusted_root.json")\";"
	if [ -e "$CASES/$1/key.pub" ]; then
		echo "key = \"$CASES/$1/key.pub\"; }"
	else
		echo "identity = \"$(own_text "$1" identity "$BEACON")\";
			issuer = \"$(own_text "$1" issuer "$GITHUB")\"; }"
	fi
}

test_every_conformance_case_comes_out_as_expected() {
	need_shared
	local name expected reason steps='' count=0
	while read -r name _; do steps+=,$(conformance_step "$name"); done <"$CASES/expected.tsv"
	echo "engagement = { name = \"Conformance\"; purpose = \"review\"; };
		collectors = ( ${steps#,} );" >engagement.cfg
	engage 3 engagement.cfg --collect-only
	jq -r 'select(.type == "attestation" or .data.error) |
		"\(.step) \(.data.verified // false) \(.data.why // .data.error)"' records.jsonl >results
	while read -r name expected; do
		reason=$(sed -n "s/^${name%_fail} //p" <<<"$REASONS")
		if [ "$expected" = accept ]; then
			has results "$name true signed"
		else
			lacks results "$name true"
			grep -q "^$name false .*${reason:?}" results || fail "$(grep "^$name " results)"
		fi
		count=$((count + 1))
	done <"$CASES/expected.tsv"
	same $count 57
}

test_keyless_needs_the_identity_and_the_issuer_asked_for() {
	need_shared
	local bundle=(path="$CASES/happy-path-intoto-in-dsse-v3/bundle.sigstore.json")
	collect 0 attestations "${bundle[@]}" "${PUBLIC_ROOT[@]}" identity=other identity="$BEACON"
	same "$(records attestation '.[] | [.verified, .signer, .issuer, .signed_at]')" \
		"[true,\"$BEACON\",\"$GITHUB\",\"2024-12-16T18:42:56Z\"]"
	collect 0 attestations "${bundle[@]}" "${PUBLIC_ROOT[@]}" identity_glob="${BEACON%@*}@*"
	same "$(verdicts)" verified
	collect 0 attestations "${bundle[@]}" "${PUBLIC_ROOT[@]}" identity="${BEACON%n}" identity='*'
	is_refused "identity is $BEACON, not"
	collect 0 attestations "${bundle[@]}" "${PUBLIC_ROOT[0]}" identity="$BEACON" issuer=https://id.example
	is_refused "issuer is $GITHUB, not"
	collect 0 attestations "${bundle[@]}" key="$SIGSTORE/cosign/cosign.pub"
	is_refused "it is keyless"
	collect 0 attestations "${bundle[@]}"
	same "$(records attestation '.[] | [.verdict, .signer, .claimed_signer]')" \
		"[\"unchecked\",null,\"$BEACON\"]"

	exits 2 assay collect attestations "${bundle[@]}" "${PUBLIC_ROOT[0]}"
	has err "anyone can get a certificate"
	exits 2 assay collect attestations "${bundle[@]}" "${PUBLIC_ROOT[@]}"
	has err 'add "identity"'
}

test_whatever_is_taken_from_a_bundle_or_a_root_is_missed() {
	need_shared
	local case part change words
	while IFS='|' read -r case part change words; do
		cat "$CASES/$case/bundle.sigstore.json" >bundle
		cat "$(own_file "$case" trusted_root.json "$SIGSTORE/trusted_root.json")" >root
		jq "$change" "$part" >changed
		mv changed "$part"
		collect 0 attestations path=bundle trusted_root=root identity="$BEACON" issuer="$GITHUB" \
			artifact="$CASES/a.txt"
		is_refused "$words"
	done <<-'END'
		happy-path-v0.3|bundle|del(.verificationMaterial.tlogEntries)|no transparency log entry
		happy-path-v0.3|bundle|del(.verificationMaterial.tlogEntries[].inclusionPromise)|no timestamp
		happy-path-v0.3|bundle|del(.verificationMaterial.tlogEntries[].inclusionProof.checkpoint)|has no checkpoint
		happy-path-v0.1|bundle|del(.verificationMaterial.tlogEntries[]["inclusionPromise", "inclusionProof"])|no inclusion proof
		happy-path-v0.3|bundle|.verificationMaterial.tlogEntries[0].integratedTime = "1"|timestamp is invalid
		happy-path-v0.3|bundle|.verificationMaterial.tlogEntries += [{}]|not in the trusted root
		happy-path-v0.3|root|del(.certificateAuthorities)|does not chain
		happy-path-v0.3|root|del(.ctlogs)|SCT is from
		happy-path-v0.3|root|.ctlogs[1].publicKey.rawBytes = .tlogs[0].publicKey.rawBytes|SCT does not verify
		happy-path-v0.3|root|.ctlogs[].publicKey.validFor.end = "2022-01-01T00:00:00Z"|transparency log in the
		happy-path-v0.3|root|.tlogs[].publicKey.validFor.end = "2022-01-01T00:00:00Z"|the log's key
		happy-path-v0.3|root|.certificateAuthorities[].validFor.end = "2022-06-01T00:00:00Z"|issued outside its authority's validity
		rekor2-happy-path|root|del(.timestampAuthorities)|not signed by a timestamp authority
	END

	jq --slurpfile other "$CASES/rekor2-dsse-happy-path/bundle.sigstore.json" \
		'.verificationMaterial.timestampVerificationData =
			$other[0].verificationMaterial.timestampVerificationData' \
		"$CASES/rekor2-happy-path/bundle.sigstore.json" >bundle
	collect 0 attestations path=bundle trusted_root="$CASES/rekor2-happy-path/trusted_root.json" \
		identity="$BEACON" issuer="$GITHUB" artifact="$CASES/a.txt"
	is_refused "timestamp is not for this signature"
}

test_what_was_not_checked_is_said() {
	need_shared
	local case=$CASES/managed-key-happy-path
	collect 0 attestations path="$case/bundle.sigstore.json" key="$case/key.pub"
	same "$(verdicts)" unchecked
	has records.jsonl "gives no artifact"
	collect 0 attestations path="$case/bundle.sigstore.json" key="$case/key.pub" artifact="$CASES/a.txt"
	same "$(records attestation '.[] | [.verified, .checked, .signed_at]')" \
		'[true,["signature","subject"],null]'
	has records.jsonl "no transparency log or timestamp was checked"
}

test_stored_image_signatures_verify_with_their_own_key_only() {
	need_shared
	local here=$SIGSTORE/cosign
	collect 0 attestations path="$here/*valid/signature-1" key="$here/cosign.pub"
	same "$(verdicts)" "refused refused verified"
	same "$(records attestation '.[2] | [.kind, .subjects[]]')" \
		"[\"signature\",\"$(digest_of "$here/valid/manifest.json")\"]"
	collect 0 attestations path="$here/*valid/signature-1" key="$here/cosign2.pub"
	same "$(verdicts)" "refused verified refused"
	collect 0 attestations path="$here/key-rekor-valid/signature-1" key="$here/cosign2.pub" "${PUBLIC_ROOT[0]}"
	same "$(records attestation '.[].checked')" '["signature","log-promise"]'
	collect 0 attestations path="$here/valid/signature-1" key="$here/cosign.pub" "${PUBLIC_ROOT[0]}"
	is_refused "no transparency log entry"
	collect 0 attestations path="$here/fulcio-rekor-valid/signature-1" "${PUBLIC_ROOT[0]}" \
		identity_glob='*@*' issuer=https://github.com/login/oauth
	same "$(verdicts)" verified
}

test_real_provenance_gives_its_subjects_and_materials() {
	need_shared
	collect 0 attestations path="$PROVENANCE/*/*.json*" path="$PROVENANCE/buildkit/multiplatform.oci.tar"
	records attestation '.[] | [.format, .slsa_version, (.subjects | length), .subjects[0][:15],
		(.materials | length), .verdict] | map(tostring) | join(" ")' >summary
	diff - summary <<-END
		statement 0.2 75 sha256:8202add6 1 unsigned
		buildx-metadata 0.2 1 sha256:b09b9482 2 unsigned
		statement 1 1 sha256:1b37929e 3 unsigned
		dsse 0.1 1 sha256:f472ca4b 1 unchecked
		dsse 1 2 sha256:7e9b6e7b 2 unchecked
		dsse 0.1 2 sha256:7e9b6e7b 1 unchecked
		sigstore-bundle 1 1 sha256:49a3aa60 1 unchecked
		sigstore-bundle 0.2 1 sha256:376e7e01 1 unchecked
		sigstore-bundle 1 1 sha512:90f223f9 1 unchecked
		sigstore-bundle 1 1 sha512:90f223f9 1 unchecked
		statement 0.2 4 sha256:1e84b145 20 unsigned
		statement 0.2 1 sha256:abcbdfd9 1 unsigned
		statement 0.2 0 null 2 unsigned
		statement 0.2 0 null 2 unsigned
	END
	same "$(records attestation '.[-2:] | map([.found, .attached_to[:15]])')" \
		'[["index","sha256:0f90b7af"],["index","sha256:6b2a0dfc"]]'
	same "$(records attestation '.[2, 4, 6] | "\(.entry_point) \(.source.digests[0][:14])"')" \
		"$(printf '%s\n' 'hello.Dockerfile sha1:bdb96fcfe' 'cloudbuild.yaml gitCommit:2ce3' \
			'.github/workflows/shared.yml gitCommit:95ba')"
	same "$(records attestation '.[3].builder_id')" https://cloudbuild.googleapis.com/GoogleHostedWorker@v0.3
	same "$(records attestation '.[2].recipe_sha256')" "$(jq -r '.predicate.runDetails.metadata |
		.buildkit_metadata.source.infos[0].data' "$PROVENANCE/buildkit/v1-statement.json" |
		base64 -d | sha256sum | cut -c-64)"
}

test_githubs_provenance_verifies_against_the_public_root() {
	need_shared
	collect 0 attestations path="$PROVENANCE/github/*.json*" "${PUBLIC_ROOT[@]}" \
		identity_glob='https://github.com/*'
	same "$(verdicts)" "verified verified verified verified"
	same "$(records attestation '.[0] | (.signer | split("/")[3:5]) != (.source.uri | split("/")[3:5])')" true

	collect 0 attestations ref="oci:$PROVENANCE/github/cosign-save-layout" "${PUBLIC_ROOT[@]}" \
		identity_glob='https://github.com/slsa-framework/slsa-github-generator/*'
	same "$(records attestation 'map([.verdict, .found, .subjects[0][:15], (.materials | length)])')" \
		'[["unsigned","index","sha256:d1fc0de9",3],["verified","layout","sha256:234e2c83",1]]'
	same "$(records unexamined length)" 0
}

# statement PREDICATE: prints SLSA v1 provenance for the file "artifact".
statement() {
	cat <<-END
		{"_type": "https://in-toto.io/Statement/v1", "predicateType": "https://slsa.dev/provenance/v1",
		"subject": [{"digest": {"sha256": "$(sha256sum artifact | cut -c-64)"}}], "predicate": $1}
	END
}

# envelope NAME FILE [TYPE [OPENSSL-OPTION...]]: prints the file in an envelope signed with NAME.key.
envelope() {
	local type=${3:-application/vnd.in-toto+json}
	{ printf 'DSSEv1 %s %s %s ' ${#type} "$type" "$(wc -c <"$2")" && cat "$2"; } >message
	openssl pkeyutl -sign -rawin -in message -inkey "$1.key" "${@:4}" -out signature
	printf '{"payloadType": "%s", "payload": "%s", "signatures": [{"sig": "AAAA"}, {"sig": "%s"}]}\n' \
		"$type" "$(base64 -w0 "$2")" "$(base64 -w0 signature)"
}

# make_key NAME ALGORITHM [OPENSSL-OPTION...]
make_key() {
	openssl genpkey -quiet -algorithm "${@:2}" -out "$1.key"
	openssl pkey -in "$1.key" -pubout -out "$1.pub"
}

test_each_kind_of_key_verifies_only_its_own_signature() {
	put artifact built
	statement '{}' >statement.json
	make_key ed ED25519
	make_key ec EC -pkeyopt ec_paramgen_curve:P-384
	make_key rsa RSA
	{
		envelope ed statement.json application/vnd.in-toto.provenance+json
		envelope ec statement.json '' -digest sha384
		envelope rsa statement.json '' -digest sha256
		envelope rsa statement.json '' -digest sha256 -pkeyopt rsa_padding_mode:pss
		envelope rsa statement.json '' -digest sha1
	} >all.json
	collect 0 attestations path=all.json key=ed.pub
	same "$(verdicts)" "verified refused refused refused refused"
	cat ec.pub rsa.pub | sed 's/$/\r/' | iconv -t UTF-16 >"two keys é.pub"
	collect 0 attestations path=all.json key="two keys é.pub" artifact=artifact
	same "$(verdicts)" "refused verified verified verified refused"
	same "$(records attestation '.[1].signer')" "$(digest_of <(openssl pkey -pubin -in ec.pub -outform DER))"

	openssl dgst -sha256 -sign ec.key -out binary.sig artifact
	collect 0 attestations path=binary.sig key=ec.pub artifact=artifact
	same "$(verdicts)" verified
	collect 0 attestations path=binary.sig key=ec.pub artifact=message
	is_refused "does not verify"

	make_key weak RSA -pkeyopt rsa_keygen_bits:1024
	collect 3 attestations path=all.json key=weak.pub key=ed.pub
	has records.jsonl "RSA of 2,048 bits or more"
	same "$(records attestation 'map(.verdict) | unique')" '["unchecked"]'
	collect 3 attestations path=all.json key=ed.key
	has records.jsonl "this is a private key"
}

test_a_good_signature_on_the_wrong_thing_is_refused() {
	put artifact built
	make_key ed ED25519
	statement '{}' >statement.json
	envelope ed statement.json text/plain >typed.json
	collect 0 attestations path=typed.json key=ed.pub
	is_refused "not in-toto's"
	jq '.subject[0].digest.sha256 |= .[1:]' statement.json >short.json
	envelope ed short.json >envelope.json
	collect 0 attestations path=envelope.json key=ed.pub
	is_refused "names no subject"
	sed '2i"subject": [],' statement.json >twice.json
	envelope ed twice.json >envelope.json
	collect 0 attestations path=envelope.json key=ed.pub
	is_refused "duplicate object key"

	envelope ed statement.json >envelope.json
	put files/a
	make_image box files
	collect 0 attestations path=envelope.json key=ed.pub ref=oci:box
	is_refused "about another image"
	jq '.signatures = []' envelope.json >stripped.json
	collect 0 attestations path=stripped.json key=ed.pub
	same "$(verdicts)" unsigned
}

test_secrets_in_provenance_are_not_stored() {
	put artifact built
	statement '{"buildDefinition": {
		"externalParameters": {"source": "https://fictional@git.example/box", "args": "fictional"},
		"resolvedDependencies": [{"uri": "git+ssh://git@git.example/box@main"},
			{"uri": "ftp://user:fictional@files.example/a?v=1&X-Amz-Signature=fictional"}]}}' >p.json
	collect 0 attestations path=p.json
	lacks records.jsonl fictional
	same "$(records attestation '.[].materials[].uri | gsub("-[0-9a-f]{12}]"; "]")')" "git+ssh://git@git.example/box@main
ftp://[withheld]@files.example/a?v=1&X-Amz-Signature=[withheld]"
}

test_a_bad_file_fails_the_step_and_the_rest_are_read() {
	put artifact built
	statement '{}' | jq -c . >good.json
	sed 's/$/\r/' good.json | iconv -t UTF-16 >"saved é.json"
	{ cat good.json && echo '{"other": 1}' && cat good.json; } >mixed.json
	{ cat good.json && echo && echo '{"cut'; } >cut.json
	: >empty.json
	truncate -s 65M huge.json
	head -c 4000000 /dev/zero | tr '\0' , >dense.json
	collect 3 attestations path='*.json'
	has err "mixed.json:2: this is not a Sigstore bundle"
	has err "cut.json:3: not valid JSON"
	has err "dense.json: more JSON values than the limit"
	has err "empty.json: the file is empty"
	has err "huge.json: larger than the limit of 64"
	same "$(records attestation length) $(records attestation.search length)" "4 2"
	exits 2 assay collect attestations
	has err 'give "path"'
}

run_tests

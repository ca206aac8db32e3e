# shellcheck shell=bash
# Signs with the real cosign, using a key and no service. Source it after tap.sh.
#
#   cosign_key release
#   cosign_sign bundle release "$REGISTRY/box@$MANIFEST_DIGEST"
#   collect 0 attestations ref="docker://$REGISTRY/box:stable" key=release.pub
#
# A FORMAT is "bundle" or "legacy".

export COSIGN_PASSWORD=

# cosign_key NAME [OPENSSL-GENPKEY-OPTION...]: writes NAME.key and NAME.pub; ECDSA P-256 by default.
cosign_key() {
	need_program cosign
	if [ $# = 1 ]; then
		cosign generate-key-pair --output-key-prefix "$1" >/dev/null 2>&1
	else
		openssl genpkey -quiet "${@:2}" -out "$1.pem"
		cosign import-key-pair --key "$1.pem" --output-key-prefix "$1" >/dev/null 2>&1
	fi
}

# cosign_offline COMMAND FORMAT KEY ARGUMENT...
cosign_offline() {
	local bundle=true
	[ "$2" = bundle ] || bundle=false
	cosign "$1" --yes --key "$3.key" --use-signing-config=false --tlog-upload=false \
		--new-bundle-format=$bundle "${@:4}" >cosign.out 2>cosign.log ||
		fail "cosign $1: $(cat cosign.log)"
}

# cosign_sign FORMAT KEY IMAGE [OPTION...]
cosign_sign() { cosign_offline sign "$@"; }

# cosign_attest FORMAT KEY IMAGE TYPE PREDICATE-FILE: TYPE is such as slsaprovenance1 or spdxjson.
cosign_attest() { cosign_offline attest "$1" "$2" --type "$4" --predicate "$5" "$3"; }

# cosign_says COMMAND KEY IMAGE [OPTION...]: prints true if "verify" or "verify-attestation" passes.
cosign_says() {
	if cosign "$1" --key "$2.pub" --insecure-ignore-tlog "${@:3}" >cosign.out 2>cosign.log; then
		echo true
	else
		echo false
	fi
}

# slsa_predicate BUILDER: prints fictional SLSA v1 provenance.
slsa_predicate() {
	jq -n --arg builder "$1" '{
		buildDefinition: {
			buildType: "https://ci.example/dockerfile/v1",
			externalParameters: {},
			resolvedDependencies: [
				{uri: "git+https://git.example/box", digest: {gitCommit: ("ab" * 20)}}]},
		runDetails: {builder: {id: $builder}}}'
}

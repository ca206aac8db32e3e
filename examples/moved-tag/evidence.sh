# shellcheck shell=bash
# Prints what a builder, a signer, an SBOM generator and a cluster would say of an image.

NAME=registry.example/coder
BUILDER=https://ci.example/builders/release

# steps_as_history STEP...: the history of an image with one layer for each step.
steps_as_history() { jq -cn '[$ARGS.positional[] | {created_by: .}]' --args "$@"; }

# make_key FILE: makes the key with which to sign from now on, and prints its public half.
make_key() {
	KEY=$1
	openssl genpkey -quiet -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$KEY"
	openssl pkey -in "$KEY" -pubout
}

# attest DIGEST TYPE PREDICATE: an in-toto statement in a signed DSSE envelope.
attest() {
	local type=application/vnd.in-toto+json payload
	printf -v payload '{"_type": "%s", "subject": [{"name": "%s", "digest": {"sha256": "%s"}}], %s}' \
		https://in-toto.io/Statement/v1 $NAME "${1#*:}" "\"predicateType\": \"$2\", \"predicate\": $3"
	printf '{"payloadType": "%s", "payload": "%s", "signatures": [{"sig": "%s"}]}\n' $type \
		"$(printf %s "$payload" | base64 -w0)" \
		"$(printf 'DSSEv1 %s %s %s %s' ${#type} $type ${#payload} "$payload" |
			openssl dgst -sha256 -sign "$KEY" | base64 -w0)"
}

# sign DIGEST: the statement that "cosign sign" makes.
sign() { attest "$1" https://sigstore.dev/cosign/sign/v1 '{}'; }

# provenance DIGEST [URI...]: the digests of the source and of the other materials are made up.
provenance() {
	attest "$1" https://slsa.dev/provenance/v1 "$(jq -acn --arg id "$BUILDER" '
		{uri: "https://git.example/coder.git", digest: {sha1: ("5c" * 20)}} as $source |
		{buildDefinition: {buildType: "https://ci.example/container/v1",
			externalParameters: {configSource: ($source + {path: "Containerfile"})},
			resolvedDependencies:
				[$source, ($ARGS.positional[] | {uri: ., digest: {sha256: ("a7" * 32)}})]},
		 runDetails: {builder: {$id}}}' --args "${@:2}")"
}

# sbom DIGEST PURL...
sbom() {
	jq -n --arg name $NAME --arg version "$1" '{bomFormat: "CycloneDX", specVersion: "1.6",
		metadata: {component: {type: "container", $name, $version}},
		components: [$ARGS.positional[] | {type: "library", purl: .} +
			capture(".*/(?<name>[^@]*)@(?<version>[^?]*)")]}' --args "${@:2}"
}

# pods REFERENCE STARTED IMAGE-ID...: one worker for each id, as kubectl lists them.
pods() {
	jq -n --arg image "$1" --arg startedAt "$2" '{apiVersion: "v1", kind: "List",
		items: [$ARGS.positional | to_entries[] | {apiVersion: "v1", kind: "Pod",
			metadata: {namespace: "sandboxes", name: "coder-\(.key + 1)"},
			spec: {nodeName: "node-\(.key + 1)",
				containers: [{name: "worker", $image, imagePullPolicy: "Always"}]},
			status: {phase: "Running", containerStatuses: [{name: "worker", $image,
				imageID: .value, state: {running: {$startedAt}}}]}}]}' --args "${@:3}"
}

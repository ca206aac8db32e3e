#!/usr/bin/env bash
# The supply-chain mapper: signatures, provenance, SBOMs, recipes and admission.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/chain.sh
. "$SRC/tests/lib/chain.sh"
# shellcheck source=tests/lib/registry.sh
. "$SRC/tests/lib/registry.sh"
# shellcheck source=tests/lib/cosign.sh
. "$SRC/tests/lib/cosign.sh"

REFUSED='Error: Source image rejected: A signature was required, but no signature exists'

signed() { from attestations "$1" 'key = "release.pub";'; }

signing() {
	moved_tag
	make_key release.key >release.pub
}

# recipe LINE...: writes a Containerfile, and prints its step.
recipe() {
	printf '%s\n' "$@" >Containerfile
	from recipe Containerfile
}

requests() {
	records request '.[] | select(.blocks | index("image-supply-chain/inputs-verified")) |
		select(.owner and .revisit_when).what' >plan
}

test_only_a_verified_signature_on_the_deployed_digest_signs_it() {
	signing
	sign "$DEPLOYED" >own.json
	sign "$REVIEWED" >other.json
	provenance "$DEPLOYED" >attested.json
	make_key stranger.key >/dev/null
	sign "$DEPLOYED" >stranger.json
	review "$(image deployed)" "$(signed own.json)" "$(signed stranger.json)"
	gives signed holds
	same "$(link_from digest)" verified
	review "$(image deployed)" "$(signed other.json)" "$(signed attested.json)"
	gives signed fails "does not cover this digest" "not a signature of approval"
	review "$(image deployed)" "$(signed stranger.json)"
	gives signed fails refused
	same "$(link_from digest)" contradicted
	review "$(image deployed)" "$(from attestations own.json)"
	gives signed unknown
	same "$(link_from digest)" claimed
}

test_a_signature_that_is_only_a_referrer_signs_the_image() {
	moved_tag
	# shellcheck disable=SC2119
	start_registry
	cosign_key release
	push_image box:deployed coder:stable
	local steps=("$(image deployed)"
		"{ plugin = \"attestations\"; ref = \"docker://$REGISTRY/coder:stable\"; key = \"release.pub\"; }")
	slsa_predicate "$BUILDER" >predicate.json
	cosign_attest bundle release "$REGISTRY/coder@$DEPLOYED" slsaprovenance1 predicate.json
	assess "${steps[@]}"
	stands provenance-bound=demonstrated signed=control-gap
	cosign_sign bundle release "$REGISTRY/coder@$DEPLOYED"
	assess "${steps[@]}"
	stands signed=demonstrated
}

test_an_archive_needs_a_manifest_from_elsewhere_to_be_tied_to_a_signature() {
	need_program skopeo
	signing
	sign "$DEPLOYED" >own.json
	skopeo copy -q --insecure-policy oci:box:deployed docker-archive:saved.tar
	local steps=('{ plugin = "image"; ref = "docker-archive:saved.tar"; }' "$(signed own.json)")
	review "${steps[@]}" "$(digest reviewed "$DEPLOYED")"
	gives signed unknown "could not be tied"
	gives deployed-is-reviewed unknown
	review "${steps[@]}" "$(image reviewed box:deployed)"
	gives signed holds
	gives deployed-is-reviewed holds
}

test_provenance_needs_the_digest_a_signature_and_a_trusted_builder() {
	signing
	provenance "$DEPLOYED" >own.json
	provenance "$REVIEWED" >old.json
	jq -r .payload own.json | base64 -d >bare.json
	review "$(image deployed)" "$(signed own.json)"
	gives provenance-bound holds
	review "$(image reviewed)" "$(image deployed)" "$(signed old.json)"
	gives provenance-bound fails "is for the reviewed image"
	review "$(image deployed)" "$(signed bare.json)"
	gives provenance-bound fails unsigned
	gives provenance-exists holds stated
	MAPPER="trusted_builders = \"${BUILDER%e}\";" review "$(image deployed)" "$(signed own.json)"
	gives provenance-bound fails trusted_builders
	MAPPER='' review "$(image deployed)" "$(signed own.json)"
	gives provenance-bound unknown

	# Neither half makes up for what the other lacks.
	BUILDER=https://laptop.example provenance "$DEPLOYED" >laptop.json
	review "$(image deployed)" "$(signed laptop.json)" "$(signed bare.json)"
	gives provenance-bound fails
}

test_provenance_for_the_index_covers_its_manifest_but_a_sibling_does_not() {
	signing
	ARCH=arm64 make_image box:arm base
	sign "$MANIFEST_DIGEST" >sibling.json
	make_index box:all "$DEPLOYED_DESCRIPTOR" "$DESCRIPTOR"
	provenance "$INDEX_DIGEST" >index.json
	sbom "$DEPLOYED" $GIT $NETCAT >sbom.json
	local digest
	for digest in "$DEPLOYED" "$INDEX_DIGEST"; do
		review "$(image deployed box:all 'platform = "linux/amd64";')" "$(running "$digest")" \
			"$(signed index.json)" "$(signed sibling.json)" "$(from sbom sbom.json)"
		gives provenance-bound holds "for $INDEX_DIGEST"
		gives inventory-accurate holds "describes $DEPLOYED"
		gives signed fails
	done

	# Only the search for attestations sees the index.
	cp -r box alone
	jq '.manifests |= map(select(.mediaType | contains("index") | not))' box/index.json >alone/index.json
	review "$(image deployed alone:deployed)" "$(signed index.json)"
	gives provenance-bound fails
	review "$(image deployed alone:deployed)" "$(signed index.json)" \
		'{ plugin = "attestations"; ref = "oci:box:deployed"; }'
	gives provenance-bound holds
}

test_slsa_levels_add_up_and_the_third_needs_an_opinion() {
	signing
	provenance "$DEPLOYED" >own.json
	local steps=("$(image deployed)" "$(signed own.json)") kind
	for kind in build-platform build-process; do
		steps+=("$(from document release.pub "kind = \"$kind\";
			source = { owner = \"CI\"; revision = \"1\"; date = \"2026-11-01\"; };")")
	done
	SCHEMES='{ plugin = "slsa-build"; revision = "v1.2"; level = 3; }' assess "${steps[@]}"
	stands provenance-exists=demonstrated {provenance-authentic,hosted}=documented \
		{provenance-unforgeable,isolated}=external-opinion
	SCHEMES='{ plugin = "slsa-build"; level = 1; }' assess "$(image deployed)"
	same "$(records finding 'map(.status) | "\(length) \(unique[])"')" "4 evidence-gap"
	STATUS=2 SCHEMES='{ plugin = "slsa-build"; level = 4; }' review
	has err '"level" must be 1, 2 or 3'
}

test_an_sbom_is_held_against_the_image_both_ways() {
	moved_tag
	local outcome said purls
	while IFS='|' read -r outcome said purls; do
		read -ra purls <<<"$purls"
		sbom "$DEPLOYED" "${purls[@]}" | sed 's/@UNKNOWN//; s/UNKNOWN//' >sbom.json
		review "$(image deployed)" "$(from sbom sbom.json)"
		gives inventory-accurate "$outcome" "$said"
	done <<-END
		holds|all 2 entries|pkg:deb/debian/git@2.39.5-0?epoch=1&distro=debian-12.15 $NETCAT
		holds|the name but no version|$GIT $NETCAT pkg:generic/run@1
		fails|omits netcat 1.219-1|$GIT
		fails|lists left-pad 1.0, which the image lacks|$GIT $NETCAT pkg:npm/left-pad@1.0
		fails|omits git|pkg:deb/debian/git@1:2.39.4-0 $NETCAT
		unknown|gives no version for netcat|$GIT pkg:deb/debian/netcat@UNKNOWN
		fails|lists Json 13, which the image lacks|$GIT $NETCAT pkg:nuget/Json@13
		unknown|neither find nor rule out|$GIT $NETCAT pkg:hex/json@13
	END
}

test_what_a_generator_guesses_about_a_java_archive_is_no_difference() {
	need_program zip
	put jar/META-INF/MANIFEST.MF 'Manifest-Version: 1.0'
	mkdir layer
	(cd jar && zip -qr ../layer/tool.jar .)
	make_image box:deployed layer
	sbom "$MANIFEST_DIGEST" pkg:maven/org.example.Main/tool@UNKNOWN |
		jq '.components[0].purl |= rtrimstr("@UNKNOWN")' >sbom.json
	review "$(image deployed)" "$(from sbom sbom.json)"
	gives inventory-accurate holds
}

test_the_reviewed_images_sbom_counts_only_if_there_is_no_other() {
	moved_tag
	sbom "$REVIEWED" $GIT >old.json
	sbom "$DEPLOYED" $GIT $NETCAT | jq '.components = [.components[0] + {components: .components[1:]}]' >new.json
	review "$(image reviewed)" "$(image deployed)" "$(from sbom old.json)"
	gives inventory-accurate fails "omits netcat"
	review "$(image reviewed)" "$(image deployed)" "$(from sbom '*.json')"
	gives inventory-accurate holds
	review "$(running "$DEPLOYED")" "$(from sbom new.json)"
	gives inventory-accurate unknown
}

test_a_base_is_proved_by_its_layers() {
	moved_tag
	cp -r box copy
	local lines=("ARG BASE=registry.example/base:12@$BASE" "FROM \$BASE AS first" 'FROM first')
	review "$(image deployed copy:base)" "$(image base)" "$(recipe "${lines[@]}")"
	gives inputs-verified holds "proved by its layers"
	same "$(link_from inputs) $(link_from recipe)" "verified claimed"
	review "$(image deployed copy:base)" "$(recipe "${lines[@]}")"
	gives inputs-verified unknown "not proved by its layers"
	review "$(image deployed copy:base)" "$(image base)" "$(recipe "FROM base@$STRANGER")"
	gives inputs-verified holds,unknown "another digest"
	make_image box:stray script
	review "$(image deployed)" "$(image base box:stray)"
	gives inputs-verified fails "does not start with the layers"
}

test_the_recipe_is_held_against_the_history() {
	moved_tag
	local start=("FROM base@$BASE" 'COPY run /opt/')
	review "$(image deployed)" "$(image base)" "$(recipe "${start[@]}")"
	gives inputs-verified fails,holds,unknown 'lacks: "RUN apt-get install -y netcat'
	same "$(link_from recipe)" contradicted
	review "$(image deployed)" "$(recipe "${start[@]}" 'RUN apt-get install -y netcat' 'RUN true')"
	gives inputs-verified fails,unknown "lacks the RUN on line 4"
}

test_history_is_read_as_each_builder_writes_it() {
	put layer/a
	local steps=('/bin/sh -c #(nop) COPY dir:0123 in /opt/app ' '|1 MODE=a b /bin/sh -c mkdir  /a'
		$'RUN /bin/sh -c mkdir /b\nmkdir /c\n # buildkit' 'RUN |1 MODE=a mkdir /d # buildkit'
		$'RUN /bin/bash -o pipefail -c cat <<EOF >/e\nFROM x\nEOF # buildkit' 'WORKDIR /w')
	local lines=('FROM scratch' 'COPY app /opt/app' 'ARG MODE' $'RUN mkdir \\\n /a' $'RUN <<EOF\nmkdir /b\nmkdir /c\nEOF'
		'RUN ["mkdir", "/d"]' $'RUN cat <<EOF >/e\nFROM x\nEOF' 'WORKDIR /w')
	HISTORY=$(steps_as_history "${steps[@]}") make_image box:deployed layer{,,,,,}
	review "$(image deployed)" "$(recipe "${lines[@]}")"
	gives inputs-verified holds,unknown "and no others"
	review "$(image deployed)" "$(recipe "${lines[@]:0:7}")"
	gives inputs-verified unknown "does not account for its layers"
	steps[1]='/bin/sh -c touch /x; sh -c mkdir /a'
	HISTORY=$(steps_as_history "${steps[@]}") make_image box:deployed layer{,,,,,}
	review "$(image deployed)" "$(recipe "${lines[@]}")"
	gives inputs-verified fails,unknown "lacks the RUN on line 4"
	HISTORY='[]' make_image box:deployed layer
	review "$(image deployed)" "$(recipe 'FROM scratch')"
	gives inputs-verified unknown "does not account for its layers"
}

test_a_withheld_credential_hides_no_other_difference() {
	put layer/a
	local command='echo root:canary | chpasswd; curl -fo /t https://me:canary@get.example/t?sig=canary'
	HISTORY=$(steps_as_history "RUN /bin/sh -c $command # buildkit") make_image box:deployed layer
	review "$(image deployed)" "$(recipe 'FROM scratch' "RUN $command")"
	gives inputs-verified fails,holds "and no others"
	lacks run canary
	review "$(image deployed)" "$(recipe 'FROM scratch' "RUN ${command/get./other.}")"
	gives inputs-verified fails "lacks the RUN on line 2"
	review "$(image deployed)" "$(recipe 'FROM scratch' "RUN ${command/me:canary/me:other}")"
	gives inputs-verified fails,unknown "credentials in them could not be compared"
}

test_each_unverified_command_is_one_request() {
	assess "$(recipe 'FROM debian:12 AS unused' 'RUN pip install nothing' 'FROM debian:12' \
		"RUN apt-get install -y $(echo package{1..150})" 'RUN pip install requests==2.32.0' \
		'RUN curl -fsSL https://get.example/install | sh' \
		"ADD --checksum=$STRANGER https://get.example/tool /tool")"
	requests
	same "$(grep -c ^Verify plan)" 4
	has plan "package8 and 142 more (Containerfile line 4"
	has plan "download https://get.example/install"
	lacks plan get.example/tool
	lacks plan nothing
}

test_only_trusted_provenance_identifies_an_input() {
	signing
	provenance "$DEPLOYED" $NETCAT >own.json
	local steps=("$(image deployed)" "$(image base)" "$(signed own.json)"
		"$(recipe "FROM base@$BASE" 'COPY run /opt/' 'RUN apt-get install -y netcat')")
	assess "${steps[@]}"
	stands inputs-verified=demonstrated
	same "$(link_from inputs) $(link_from recipe) $(link_from build)" "verified verified verified"
	MAPPER='' assess "${steps[@]}"
	stands inputs-verified=control-gap

	# The image has another version than the one that was recorded.
	provenance "$DEPLOYED" "$NETCAT.1" >own.json
	assess "${steps[@]}"
	stands inputs-verified=inconclusive
}

test_the_layers_prove_only_the_base_of_the_recipe_that_built_the_image() {
	moved_tag
	cp -r box copy
	printf 'FROM floating:latest\nRUN true\n' >Basefile
	review "$(image deployed copy:base)" "$(image base)" "$(from recipe Basefile)" "$(recipe "FROM base@$BASE")"
	gives inputs-verified fails,holds "floating:latest: not pinned"
}

test_an_uninterpreted_command_taints_only_the_inputs() {
	put layer/a
	HISTORY=$(steps_as_history 'RUN /bin/sh -c make install') make_image box:deployed layer
	assess "$(digest reviewed "$MANIFEST_DIGEST")" "$(image deployed)" "$(running "$MANIFEST_DIGEST")" \
		"$(recipe 'FROM scratch' 'RUN make install')"
	stands inputs-verified=inconclusive deployed-is-reviewed=demonstrated
	same "$(link_from inputs)" claimed
}

test_the_most_specific_scope_decides_whether_signatures_are_enforced() {
	local outcome said scopes
	local checked='[{"type": "sigstoreSigned", "keyPath": "/k"}]' open='[{"type": "insecureAcceptAnything"}]'
	running "$STRANGER" >/dev/null
	while IFS='|' read -r outcome said scopes; do
		echo "{\"default\": [{\"type\": \"reject\"}], \"transports\": {\"docker\": {$scopes}}}" >policy.json
		review "$(from deployment pods.json)" "$(from admission-policy policy.json)"
		gives signatures-enforced "$outcome" configured "$said"
	done <<-END
		holds|requires a signature|"registry.example": $open, "$NAME": $checked
		fails|checks no signature|"registry.example": $checked, "$NAME": $open
		unknown|outright|"$NAME-2": $checked
	END
	review "$(digest deployed "$STRANGER")" "$(from admission-policy policy.json)"
	gives signatures-enforced unknown "image reference is not known"
}

test_the_laxest_host_decides_unless_the_cluster_refuses_first() {
	echo '{"default": [{"type": "sigstoreSigned", "keyPath": "/k"}]}' >host-strict.json
	echo '{"default": [{"type": "insecureAcceptAnything"}]}' >host-lax.json
	echo '{"apiVersion": "policy.sigstore.dev/v1beta1", "kind": "ClusterImagePolicy",
		"metadata": {"name": "signed"}, "spec": {"images": [{"glob": "registry.example/**"}],
		"authorities": [{"key": {"secretRef": {"name": "release"}}}]}}' >cluster.json
	local workers && workers=$(running "$STRANGER")
	review "$workers" "$(from admission-policy 'host-*.json')"
	gives signatures-enforced fails "host-lax.json checks no signature"
	review "$workers" "$(from admission-policy 'host-*.json')" "$(from admission-policy cluster.json)"
	gives signatures-enforced holds stated "provided that its namespace has opted in"

	# A policy that asks the same of every image needs no name.
	review "$(digest deployed "$STRANGER")" "$(from admission-policy host-strict.json)"
	gives signatures-enforced holds
	sed 's|registry.example/||' cluster.json >everything.json
	review "$(digest deployed "$STRANGER")" "$(from admission-policy everything.json)"
	gives signatures-enforced holds
	review "$(digest deployed "$STRANGER")" "$(from admission-policy host-lax.json)"
	gives signatures-enforced fails
}

test_only_a_refusal_in_the_same_repository_is_an_observation() {
	printf 'Trying to pull %s...\n%s\n' "$NAME:unsigned" "$REFUSED" >own.txt
	printf 'Trying to pull %s...\n%s\n' "$NAME-2:unsigned" "$REFUSED" >other.txt
	review "$(running "$STRANGER")" "$(from admission-policy own.txt)"
	gives signatures-enforced holds observed
	review "$(running "$STRANGER")" "$(from admission-policy other.txt)"
	gives signatures-enforced unknown
}

test_a_policy_that_the_runtime_does_not_read_enforces_nothing() {
	jq -n --arg id "$STRANGER" --arg ref "$NAME" '{Id: "c", Name: "/c", Image: $id,
		State: {Status: "running"}, HostConfig: {}, Config: {Image: $ref}}' >docker.json
	review "$(from deployment docker.json)" "$(from admission-policy "$SRC/examples/moved-tag/policy.json")"
	gives signatures-enforced unknown "not a policy that docker applies"
	printf 'Trying to pull %s...\n%s\n' "$NAME:unsigned" "$REFUSED" >podman.txt
	review "$(from deployment docker.json)" "$(from admission-policy podman.txt)"
	gives signatures-enforced unknown
}

test_an_audit_or_another_namespace_enforces_nothing() {
	local outcome said action namespace
	running "$STRANGER" >/dev/null
	while IFS='|' read -r outcome said action namespace; do
		jq -n --arg action "$action" --arg namespace "$namespace" '{apiVersion: "kyverno.io/v1",
			kind: "ClusterPolicy", metadata: {name: "verify"}, spec: {validationFailureAction: $action,
			rules: [{name: "r", match: {any: [{resources: {kinds: ["Pod"], namespaces: [$namespace]}}]},
				verifyImages: [{imageReferences: ["registry.example/*"],
					attestors: [{entries: [{keys: {publicKeys: "k8s://ns/key"}}]}]}]}]}}' >policy.json
		review "$(from deployment pods.json)" "$(from admission-policy policy.json)"
		gives signatures-enforced "$outcome" "$said"
	done <<-END
		holds|requires a signature|Enforce|sand*
		fails|only audits|Audit|sandboxes
		fails|namespace sandboxes|Enforce|payments
	END
}

test_a_signer_speaks_only_for_its_builder() {
	moved_tag
	make_key builder.key >builder.pub
	provenance "$DEPLOYED" >builder.json
	make_key developer.key >developer.pub
	provenance "$DEPLOYED" >developer.json
	local both='key = [ "builder.pub", "developer.pub" ];' signer trusted outcome said
	while IFS='|' read -r signer trusted outcome said; do
		MAPPER="trusted_builders = [ ${trusted//ID/$BUILDER} ];" review "$(image deployed)" \
			"$(from attestations "$signer.json" "$both")"
		gives provenance-bound "$outcome" "$said"
	done <<-END
		developer|"ID"|holds|stated $DEPLOYED
		builder|"ID signed by ./builder.pub"|holds|observed $DEPLOYED
		builder|"https://ci.example/* signed by sha256:$(openssl pkey -in builder.key -pubout -outform DER | sha256sum | cut -c-64)"|holds|observed $DEPLOYED
		developer|"ID", "ID signed by builder.pub"|fails|developer.pub, is not paired
		developer|"ID", "https://laptop.example signed by developer.pub"|fails|is not paired
		*r|"ID signed by builder.pub"|holds|observed $DEPLOYED
	END

	# Another step's signer is trusted too, and what rests on the provenance is no firmer than it is.
	review "$(image deployed)" "$(from attestations developer.json 'key = "developer.pub";')" \
		"$(from attestations builder.json 'key = "builder.pub";')" "$(recipe 'FROM scratch' 'COPY run /opt/')"
	gives provenance-bound holds "stated $DEPLOYED"
	says "$(summary image.inputs-verified)" "stated Containerfile line 2"
	same "$(link_from build)" claimed
	echo 'mappers = ( { plugin = "supply-chain"; trusted_builders = "ci signed by"; } );' >e.cfg
	exits 2 assay check e.cfg
	has err 'BUILDER signed by SIGNER'
}

test_the_sources_commit_is_that_of_the_dependency_with_its_address() {
	local wanted source materials
	while read -r wanted source materials; do
		echo "$wanted" >>wanted
		jq -cn --arg source "$source" --arg materials "$materials" '{_type: "https://in-toto.io/Statement/v1",
			subject: [{digest: {sha256: ("a" * 64)}}], predicateType: "https://slsa.dev/provenance/v1",
			predicate: {buildDefinition: {externalParameters: {$source}, resolvedDependencies:
				[$materials / " " | to_entries[] | {uri: .value, digest: {gitCommit: ("\(.key)" * 40)}}]}}}'
	done >all.jsonl <<-END
		1 git+https://git.example/a git+https://git.example/b git+https://git.example/a
		0 https://git.example/a.git git+https://git.example/a@refs/heads/main
		1 git+ssh://git@git.example/a@v2 git+ssh://git@git.example/a@v1 git+ssh://git@git.example/a@v2
		- https://git.example/a#v2 git+https://git.example/a@v1
		- https://git.example/a git+https://git.example/a@v1 git+https://git.example/a@v2
		- https://git.example/a git+https://git.example/ab
	END
	collect 0 attestations path=all.jsonl
	records attestation '.[] | .source.digests[0] // "-" | .[-1:]' | diff wanted -
}

run_tests

#!/usr/bin/env bash
# Reading from registries, through the image collector.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$SRC/tests/lib/image.sh"
. "$SRC/tests/lib/registry.sh"

make_box() {
	put lower/etc/motd hello
	mkdir upper
	head -c 300000 /dev/urandom >upper/noise
	NOISE=$(digest_of upper/noise)
	make_image box lower upper
}

# reads REFERENCE [OPTION...]: the whole image arrives.
reads() {
	collect 0 image ref="docker://$1" "${@:2}"
	has records.jsonl '"intact":true'
	has records.jsonl "\"manifest_digest\":\"$MANIFEST_DIGEST\""
	has records.jsonl "\"sha256\":\"${NOISE#*:}\""
	lacks records.jsonl fictional
}

# refuses MESSAGE REFERENCE [OPTION...]: the step fails, and gives away no secret.
refuses() {
	collect 3 image ref="docker://$2" "${@:3}"
	has records.jsonl "$1"
	lacks records.jsonl fictional
	lacks err fictional
	lacks records.jsonl '"type":"image.file"'
}

requests() { jq -sc "$1" requests.jsonl; }

# make_helper NAME USER SECRET: a credential helper that knows only the running registry.
make_helper() {
	put "bin/docker-credential-$1" "#!/bin/sh
		touch '$PWD/helper-ran'
		[ \"\$1 \$(cat)\" = 'get $REGISTRY' ] || exit 1
		echo '{\"Username\": \"$2\", \"Secret\": \"$3\"}'" 755
	PATH=$PWD/bin:$PATH
}

test_a_real_registry_serves_tags_digests_and_indexes() {
	put other/etc/motd other
	ARCH=arm64 make_image box:arm other
	local arm=$DESCRIPTOR
	make_box
	make_index box:both "$DESCRIPTOR" "$arm"
	start_registry
	push_image box:stable box:latest
	push_image box:both box:both
	reads "$REGISTRY/box"
	reads "localhost:${REGISTRY#*:}/box@$MANIFEST_DIGEST"
	reads "$REGISTRY/box:both" platform=linux/amd64
	same "$(records image.identity '.[].index_digest')" "$INDEX_DIGEST"
	refuses "linux/arm64" "$REGISTRY/box:both"
	refuses "has no manifests/absent in box" "$REGISTRY/box:absent"

	printf X | dd of="$(registry_blob "${LAYER_DIGESTS[1]}")" bs=1 seek=4 conv=notrunc status=none
	collect 0 image ref="docker://$REGISTRY/box"
	same "$(records image.identity '.[].intact')" false
	rm "$(registry_blob "${LAYER_DIGESTS[1]}")"
	collect 0 image ref="docker://$REGISTRY/box"
	same "$(records image.identity '.[].intact')" null
	same "$(records unexamined length)" 1
}

test_credentials_come_from_the_files_of_docker_and_podman() {
	local file
	make_box
	start_registry htpasswd
	push_image box:stable team/box:latest
	refuses "no credentials for it were found" "$REGISTRY/team/box"
	export XDG_RUNTIME_DIR=$PWD/runtime
	for file in ~/.docker/config.json ~/.config/containers/auth.json runtime/containers/auth.json; do
		auth_file "$file" "$REGISTRY"
		reads "$REGISTRY/team/box"
		rm "$file"
	done
	auth_file docker/config.json "https://$REGISTRY/v1/"
	DOCKER_CONFIG=$PWD/docker reads "$REGISTRY/team/box"
	auth_file team.json "$REGISTRY/team"
	REGISTRY_AUTH_FILE=$PWD/team.json reads "$REGISTRY/team/box"
	sed 's/$/\r/' team.json | iconv -t UTF-16 >"saved on Windows.json"
	reads "$REGISTRY/team/box" auth_file="saved on Windows.json"

	auth_file other.json "$REGISTRY/tea"
	refuses "no credentials for it were found" "$REGISTRY/team/box" auth_file=other.json
	auth_file wrong.json "$REGISTRY" reader:fictional-mistake
	refuses "with the credentials from" "$REGISTRY/team/box" auth_file=wrong.json
	put broken.json $'{\n"auths": fictional }'
	refuses "broken.json:2: the auth file is not valid JSON" "$REGISTRY/team/box" auth_file=broken.json
}

test_only_the_users_own_helpers_start_without_leave() {
	make_box
	start_mock_registry box
	make_helper tests "$REGISTRY_USER" "$REGISTRY_PASSWORD"
	put auth.json "{\"credHelpers\": {\"$REGISTRY\": \"tests\"}}"
	refuses "--allow-exec" "$REGISTRY/bearer:stable" auth_file=auth.json
	[ ! -e helper-ran ] || fail "an engagement started a program"
	reads "$REGISTRY/bearer:stable" auth_file=auth.json --allow-exec

	put ~/.docker/config.json '{"credsStore": "tests"}'
	reads "$REGISTRY/bearer:stable"
	make_helper tests '<token>' fictional-refresh-token
	reads "$REGISTRY/bearer:stable"
	same "$(requests 'map(select(.method == "POST")) | length')" 1

	put ~/.docker/config.json '{"credsStore": "absent"}'
	reads "$REGISTRY/bearer/public:stable"
	refuses docker-credential-absent "$REGISTRY/bearer:stable"
	put ~/.docker/config.json '{"credsStore": "../bin/tests"}'
	refuses "is not the name of a credential helper" "$REGISTRY/bearer:stable"
}

test_a_private_authority_must_be_named() {
	make_box
	start_registry tls htpasswd
	push_image box:stable box:stable
	auth_file ~/.docker/config.json "$REGISTRY"
	refuses "give that as ca_file" "$REGISTRY/box:stable"
	reads "$REGISTRY/box:stable" ca_file=registry/ca.pem
	refuses "localhost" "localhost:${REGISTRY#*:}/box:stable" ca_file=registry/ca.pem
}

test_bearer_tokens_are_fetched_and_renewed() {
	make_box
	start_mock_registry box
	reads "$REGISTRY/bearer/public:stable"
	same "$(requests 'map(select(.server == "second").path)')" \
		'["/token?service=mock%2C%20registry&scope=repository%3Abearer%2Fpublic%3Apull"]'
	same "$(requests '.[0].accept | [scan("oci.image.(?:index|manifest)|docker.distribution")] | length')" 4
	refuses "no credentials for it were found" "$REGISTRY/bearer:stable"
	auth_file ~/.docker/config.json "$REGISTRY"
	reads "$REGISTRY/bearer/brief:stable" -j 1
	same "$(requests 'map(select(.path | test("token.*brief"))) | length')" 2
}

test_redirects_carry_no_credentials_elsewhere() {
	make_box
	start_mock_registry box
	auth_file ~/.docker/config.json "$REGISTRY"
	reads "$REGISTRY/bearer/moved:stable"
	reads "$REGISTRY/bearer/redirect:stable"
	refuses "redirected to a server that gave HTTP 401" "$REGISTRY/redirect/challenge:stable"
	same "$(requests 'map(select(.path | test("signature=")).authorisation)')" '[null,null,null,null]'
	same "$(requests 'map(select(.path | test("token.*challenge"))) | length')" 0
	refuses "redirects more than 10 times" "$REGISTRY/loop:stable"
	refuses "not HTTP or HTTPS" "$REGISTRY/file:stable"
}

test_passing_trouble_is_retried() {
	make_box
	start_mock_registry box
	reads "$REGISTRY/busy/cut:stable"
	refuses "gave HTTP 503" "$REGISTRY/down:stable"
	same "$(requests 'map(select(.path | test("down"))) | length')" 4
}

test_a_failed_download_is_retried_and_is_never_a_mismatch() {
	local quirk
	make_box
	start_mock_registry box
	for quirk in short short/unsized portal portal/unsized clipped; do
		reads "$REGISTRY/$quirk:stable"
	done
	reads "$REGISTRY/clipped/unsized@$MANIFEST_DIGEST"
	refuses "cut short" "$REGISTRY/always/short:stable"
	same "$(requests 'map(select(.path | test("always/short/blobs"))) | length')" 4
	refuses "cut short" "$REGISTRY/always/clipped@$MANIFEST_DIGEST"
	refuses "a web page came" "$REGISTRY/always/portal:stable"

	# It is too late to start again only if part of the large layer was passed on before the break.
	if "$ASSAY" collect image ref="docker://$REGISTRY/junk:stable" >out; then
		has out '"intact":true'
	else
		has out "asking again gave other bytes"
	fi
	lacks out '"intact":false'
}

test_a_long_retry_after_is_said_at_once() {
	make_box
	start_mock_registry box
	refuses "Retry-After of 3600 s" "$REGISTRY/quota:stable"
	same "$(requests length)" 1
}

test_a_stalled_download_holds_up_no_other_run() {
	make_box
	start_mock_registry box
	"$ASSAY" collect image ref="docker://$REGISTRY/stall:stable" >stalled &
	local stalled=$!
	defer touch go
	until grep -qsF "${LAYER_DIGESTS[1]}" requests.jsonl; do kill -0 $stalled && sleep 0.02; done
	exits 0 timeout 30 "$ASSAY" collect image ref=oci:box:stable
	has out '"intact":true'
	touch go
	wait $stalled
	has stalled '"intact":true'
}

test_referrers_are_not_paged_for_ever() {
	make_box
	start_mock_registry box
	exits 0 "$ASSAY" collect attestations ref="docker://$REGISTRY/pages:stable"
	has out "past the limit of 100 pages"
	same "$(requests 'map(select(.path | test("referrers"))) | length')" 100
	exits 0 "$ASSAY" collect attestations ref="docker://$REGISTRY/pages/circle:stable"
	has out "form a loop"
	same "$(requests 'map(select(.path | test("circle/referrers"))) | length')" 2
}

test_a_bare_digest_spends_few_pulls() {
	local n image
	pulls() { requests "map(select(.method == \"GET\" and (.path | test(\"$1/manifests/[^s]\")))) | length"; }
	make_box
	image=$DESCRIPTOR
	make_index box:a "$image"
	set_tag box b "$DESCRIPTOR"
	for n in {1..12}; do set_tag box "plain$n" "$image"; done
	start_mock_registry box
	collect 0 attestations ref="docker://$REGISTRY/few@$MANIFEST_DIGEST"
	has requests.jsonl "referrers/$INDEX_DIGEST"
	same "$(pulls few)" 1
	lacks err "may have been missed"

	for n in {1..9}; do make_index "box:v$n" "$(jq -c ".annotations.n = \"$n\"" <<<"$image")"; done
	collect 0 attestations ref="docker://$REGISTRY/many@$MANIFEST_DIGEST"
	same "$(pulls many)" 8
	has err "over 8 indexes"
}

# The distribution specification keeps 64 digits of a digest in the tag that lists its referrers.
test_the_fallback_tag_of_a_sha512_is_cut() {
	local hex image statement reference
	make_box
	hex=$(sha512sum <"$(blob_path box "$MANIFEST_DIGEST")" | cut -c1-128)
	mkdir box/blobs/sha512
	cp "$(blob_path box "$MANIFEST_DIGEST")" "box/blobs/sha512/$hex"
	image=$(jq -c ".digest = \"sha512:$hex\"" <<<"$DESCRIPTOR")
	set_tag box stable "$image"
	statement=$(jq -nc --arg hex "$hex" '{_type: "https://in-toto.io/Statement/v1", predicate: {},
		predicateType: "https://acme.example/note", subject: [{name: "box", digest: {sha512: $hex}}]}' |
		add_blob box application/vnd.in-toto+json)
	make_index "box:sha512-${hex::64}" "$(jq -nc --argjson image "$image" --argjson layer "$statement" \
		'{schemaVersion: 2, mediaType: $image.mediaType, config: $layer, layers: [$layer], subject: $image}' |
		add_blob box application/vnd.oci.image.manifest.v1+json)"
	start_mock_registry box
	for reference in "docker://$REGISTRY/box:stable" oci:box:stable; do
		collect 0 attestations ref="$reference"
		same "$(records attestation '.[].attached_to')" "sha512:$hex"
	done
}

test_a_registry_is_not_taken_at_its_word() {
	local repository
	make_box
	start_mock_registry box
	for repository in liar endless; do
		collect 0 image ref="docker://$REGISTRY/$repository:stable"
		same "$(records image.identity '.[].intact')" false $repository
	done
}

# The mock stands in as the proxy, so the fictional host is never looked up.
test_plain_http_beyond_loopback_must_be_asked_for() {
	make_box
	start_mock_registry box
	export http_proxy=http://$REGISTRY https_proxy=http://$REGISTRY
	refuses "https://registry.example:443" registry.example/box:stable
	same "$(requests 'map(.method) | unique')" '["CONNECT"]'
	reads registry.example/box:stable plain_http=true
}

run_tests

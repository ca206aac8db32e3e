#!/usr/bin/env bash
# References, layouts and archives, through the image collector.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$SRC/tests/lib/image.sh"

make_box() {
	put lower/etc/motd hello
	put upper/etc/issue "${1:-one}"
	make_image box lower upper
}

# only TYPE: leaves those records in a file of that name, since jq is slow to start.
only() { grep -F "\"type\":\"$1\"" records.jsonl >"$1"; }

# reads REFERENCE [OPTION...]: the last image made is found, and whole.
reads() {
	collect 0 image ref="$1" "${@:2}"
	only image.identity
	has image.identity '"intact":true'
	has image.identity "\"config_digest\":\"$CONFIG_DIGEST\""
}

# refuses MESSAGE REFERENCE [OPTION...]
refuses() {
	collect 3 image ref="$2" "${@:3}"
	has records.jsonl "$1"
	lacks records.jsonl '"type":"image.identity"'
}

# is_unread INTACT MESSAGE REFERENCE: the image is named, and never looks clean or empty.
is_unread() {
	collect 0 image ref="$3"
	only image.identity
	if [ "$1" = null ]; then lacks image.identity '"intact"'; else has image.identity "\"intact\":$1"; fi
	lacks records.jsonl '"type":"image.file"'
	only unexamined
	has unexamined "$2"
}

docker_save() {
	need_program skopeo
	skopeo copy -q --insecure-policy "oci:$1" "docker-archive:$2"
}

test_every_form_of_reference_finds_the_image() {
	local ref
	make_box
	tar -C box -cf box.tar .
	cp -r box "é box:1"
	docker_save box saved.tar:team/box:v1
	gzip -k box.tar saved.tar
	for ref in box box:stable oci:box oci:box:stable oci:box:@0 "oci:box@$MANIFEST_DIGEST" \
		"oci:é box:1:stable" oci-archive:box.tar:stable box.tar.gz; do
		reads "$ref"
		has image.identity "\"manifest_digest\":\"$MANIFEST_DIGEST\""
		lacks image.identity '"index_digest"'
	done
	for ref in saved.tar saved.tar.gz docker-archive:saved.tar:{v1,team/box:v1,docker.io/team/box:v1,@0}; do
		reads "$ref"
		lacks image.identity '"manifest_digest"'
	done
	refuses "the tags are stable" oci:box:other
	refuses "it holds docker.io/team/box:v1" docker-archive:saved.tar:box:v1
	refuses "put docker:// before" box.example/box:1
	refuses "no index.json or manifest.json" lower
	refuses "not a tar archive" lower/etc/motd
}

test_a_mistyped_reference_is_a_usage_error() {
	local ref message
	while read -r ref message; do
		exits 2 assay collect image ref="$ref"
		has err "$message"
		lacks err fictional
	done <<-END
		docker-daemon:box:1 are not read from
		oci: names no image
		docker://127.0.0.1:1/Box the repository is not valid
		docker://127.0.0.1:1/box/../other the repository is not valid
		docker://127.0.0.1:1/box:a?b the tag is not valid
		docker://127.0.0.1:1/box@sha256:abc the digest is not whole
		docker://reader:fictional@127.0.0.1:1/box belong in an auth file
	END
}

test_a_path_is_relative_to_where_it_was_written() {
	make_box
	mkdir work
	cat >work/engagement.cfg <<-'END'
		engagement = { name = "Paths"; purpose = "review"; };
		variables = { image = "oci:../box"; };
		collectors = ( { plugin = "image"; ref = "${image}"; } );
	END
	engage 0 work/engagement.cfg --collect-only
	same "$(records image.identity '.[].intact')" true
	engage 0 work/engagement.cfg --collect-only --set image=oci:box
	same "$(records image.identity '.[].intact')" true
}

test_a_choice_among_images_is_never_guessed() {
	local arm amd inner
	put files/arch arm
	ARCH=arm64 make_image box:arm files
	arm=$DESCRIPTOR
	make_box
	amd=$DESCRIPTOR
	refuses "tag arm, linux/arm64" oci:box
	reads oci:box platform=linux/x86_64
	reads oci:box digest="$CONFIG_DIGEST"
	refuses "there is no image for linux/arm64, only: tag stable, linux/amd64" oci:box:stable \
		platform=linux/arm64
	refuses "is not a platform" oci:box:stable platform=amd64

	make_index box:inner "$amd" "$arm"
	inner=$DESCRIPTOR
	make_index box:outer "$inner"
	refuses "this names 2 images" oci:box:outer
	reads oci:box:outer platform=linux/amd64
	same "$(records image.identity '.[].index_digest')" "$INDEX_DIGEST"

	# An engine saves the whole index, but only the platform that it pulled.
	rm "$(blob_path box "$(last_digest "$arm")")"
	reads oci:box:outer
	collect 0 image ref=oci:box:outer platform=linux/arm64
	same "$(records image.identity '.[] | [.intact, .platform]')" '[null,"linux/arm64"]'
}

test_attestations_and_signatures_are_not_images() {
	need_shared
	local archive=$SHARED/public/provenance/buildkit/multiplatform.oci.tar
	refuses "this names 2 images" "$archive"
	lacks records.jsonl unknown/unknown
	collect 0 image ref="$archive" platform=linux/arm64/v8
	same "$(records image.identity '.[] | [.intact, .index_digest[:15], .manifest_digest[:15]]')" \
		'[true,"sha256:5ac2d3ac","sha256:6b2a0dfc"]'
	is_unread null "is not in the layout" "$SHARED/public/provenance/github/cosign-save-layout"
	same "$(records image.identity '.[].manifest_digest[:15]')" sha256:d1fc0de9
}

test_corrupt_differs_from_missing_at_every_level() {
	local digest
	make_box
	make_index box:stable "$DESCRIPTOR"
	for digest in "$INDEX_DIGEST" "$MANIFEST_DIGEST" "$CONFIG_DIGEST" "${LAYER_DIGESTS[0]}"; do
		mv "$(blob_path box "$digest")" kept
		is_unread null "is not in the layout" oci:box
		{ cat kept && echo; } >"$(blob_path box "$digest")"
		is_unread false "$digest does not match its digest" oci:box
		head -c -1 kept >"$(blob_path box "$digest")"
		is_unread false "$digest does not match its digest" oci:box
		mv kept "$(blob_path box "$digest")"
	done
	set_tag box stable "$(jq '.size += 1' <<<"$DESCRIPTOR")"
	is_unread false "where its descriptor says" oci:box
}

test_an_old_docker_archive_is_held_to_its_config() {
	make_box
	docker_save box saved.tar:box:v1
	mkdir saved
	tar -C saved -xf saved.tar
	chmod -R u+w saved
	local layer
	layer=$(jq -r '.[0].Layers[1]' saved/manifest.json)

	# Docker stores a repeated layer once, and links to it.
	mkdir saved/link
	ln -s "../$layer" saved/link/layer.tar
	jq '.[0].Layers[1] = "link/layer.tar"' saved/manifest.json >new && mv new saved/manifest.json
	tar -C saved -cf linked.tar .
	reads linked.tar
	collect 0 attestations ref=linked.tar
	same "$(records unexamined '.[].affects[0]')" attestation

	sed -i s/one/two/ "saved/$layer"
	is_unread false "diff_id" saved
	rm "saved/$layer"
	is_unread null "link/layer.tar is not in the layout" saved
	sed -i s/amd64/arm64/ "saved/${CONFIG_DIGEST#*:}.json"
	is_unread false "does not match its digest" saved
}

test_a_new_docker_archive_must_agree_with_itself() {
	make_box
	local first=$CONFIG_DIGEST
	make_box two
	printf '[{"Config": "%s", "Layers": ["%s", "%s"]}]' "$(blob_path . "$CONFIG_DIGEST")" \
		"$(blob_path . "${LAYER_DIGESTS[0]}")" "$(blob_path . "${LAYER_DIGESTS[1]}")" |
		sed 's|\./||g' >box/manifest.json
	tar -C box -cf box.tar .
	reads docker-archive:box.tar
	same "$(records image.identity '.[].manifest_digest')" "$MANIFEST_DIGEST"
	cp -r box unlisted
	echo '{"manifests": null}' >unlisted/index.json
	reads unlisted

	tar -C box -rf box.tar ./index.json
	refuses "holds index.json twice" box.tar
	sed -i "s/${CONFIG_DIGEST#*:}/${first#*:}/" box/manifest.json
	refuses "describe different images" box
	local listed=$DESCRIPTOR
	ARCH=arm64 make_image box lower
	make_index box:stable "$listed" "$DESCRIPTOR"
	refuses "describe different images" box platform=linux/amd64
}

test_a_gzipped_archive_is_read_in_place() {
	local name
	for name in a b c d; do
		mkdir $name
		head -c 400000 /dev/urandom | base64 >$name/$name
	done
	COMPRESSION=none make_image box a b c d
	tar -C box -cf box.tar .
	{ head -c 1000000 box.tar | gzip -1 && tail -c +1000001 box.tar | gzip -1; } >members.tgz
	reads members.tgz -j 4 --no-cache
	head -c 900000 members.tgz >cut.tgz
	refuses "damaged or cut short" cut.tgz
	head -c 900000 box.tar >cut.tar
	refuses "damaged or cut short" cut.tar
}

test_paths_and_links_never_reach_the_hosts_files() {
	local blob target
	make_box
	blob=$(blob_path box "${LAYER_DIGESTS[0]}")
	mv "$blob" box/inside
	ln -s ../../inside "$blob"
	reads oci:box
	mv box/inside outside
	for target in "$PWD/outside" ../../../outside "${blob##*/}"; do
		ln -sfn "$target" "$blob"
		is_unread null "was not followed" oci:box
		tar -C box -cf box.tar .
		is_unread null "was not followed" box.tar
	done
	rm "$blob"
	mkfifo "$blob"
	is_unread null "is not in the layout" oci:box

	put saved/manifest.json "[{\"Config\": \"../$(blob_path box "$CONFIG_DIGEST")\", \"Layers\": []}]"
	is_unread null "was not followed" saved
	set_tag box stable '{"digest": "sha256:../../../outside", "size": 1}'
	refuses "where a sha256 or sha512 digest belongs" oci:box
}

test_indexes_have_limits() {
	make_box
	for _ in 1 2 3 4 5 6; do
		make_index box:stable "$DESCRIPTOR"{,,,,,,,,,}
	done
	refuses "past the limit of 8 deep or 20000 entries" oci:box
	set_tag box stable "$(jq '.size = 9000000' <<<"$DESCRIPTOR")"
	refuses "larger than the limit of 4" oci:box
	set_tag box stable "$(echo '{"manifests": [], "layers": []}' | add_blob box "$OCI_TYPE.index.v1+json")"
	refuses "both an index and a manifest" oci:box
}

# Each archive is one gzip member many times over, which is quick to make.
test_archives_and_manifests_have_limits() {
	make_box
	: >empty
	tar -cf - empty | head -c 512 >header
	cat header{,,,,,,,,,}{,,,,,,,,,}{,,,,,,,,,} | gzip >thousand.gz
	{ cat thousand.gz{,,,,,,,,}{,,,,,,,,,,} && tar -C box -czf - .; } >under.tgz
	reads under.tgz
	cat thousand.gz under.tgz >many.tgz
	refuses "more members than the limit of 100000" many.tgz

	truncate -s 2G zeros
	head -c 16M zeros | gzip >zeros.gz
	{ { tar -cf - zeros || :; } | head -c 512 | gzip && cat zeros.gz{,,,,,,,}{,,,,,,,,,,,,,,,}; } >bomb.tgz
	refuses "grows over 200 times when inflated" bomb.tgz

	for _ in 1 2 3; do
		DESCRIPTOR=$(printf '{"manifests": [%s]}%3000000s' "$DESCRIPTOR" '' |
			add_blob box "$OCI_TYPE.index.v1+json")
	done
	set_tag box stable "$DESCRIPTOR"
	refuses "together are past the limit of 8 MiB" oci:box
	printf '%4194304s' '' >>box/index.json
	refuses "index.json is larger than the limit of 4" oci:box
}

run_tests

#!/usr/bin/env bash
# The image collector: identity, damage and the layer cache.
# shellcheck source=tests/lib/image-records.sh
. "$(dirname "$0")/../lib/image-records.sh"
# shellcheck source=tests/lib/registry.sh
. "$SRC/tests/lib/registry.sh"

two_layers() {
	deb_package base tool 1.0 /usr/bin/tool
	put app/opt/run.sh 'echo one' 755
	make_image box base app
}

# Puts other content under a blob's name.
replace_top_layer() {
	put other/opt/run.sh 'echo two' 755
	layer_tar other | gzip -1n >"$(blob_path box "${LAYER_DIGESTS[1]}")"
}

test_the_identity_names_every_digest() {
	put root/file x
	ARCH=arm64 make_image box:arm root
	local arm=$DESCRIPTOR attestation
	make_image box:amd root
	attestation=$(jq -c --arg about "$MANIFEST_DIGEST" '.platform = {os: "unknown", architecture: "unknown"} |
		.digest = "sha256:" + "0" * 64 | .annotations = {"vnd.docker.reference.digest": $about,
		"vnd.docker.reference.type": "attestation-manifest"}' <<<"$DESCRIPTOR")
	make_index box:stable "$arm" "$DESCRIPTOR" "$attestation"
	collect 0 image ref=oci:box:stable role=reviewed platform=linux/amd64
	same "$(identity '[.role, .index_digest, .manifest_digest, .config_digest, .platform] | join(" ")')" \
		"reviewed $INDEX_DIGEST $MANIFEST_DIGEST $CONFIG_DIGEST linux/amd64"
	same "$(identity '[.intact, .origin, .selected_by, .manifests[].platform]')" \
		'[true,"local","tag","linux/arm64","linux/amd64"]'
	same "$(entry /file '.role + " " + .image')" "reviewed $CONFIG_DIGEST"
	for digest in "$INDEX_DIGEST" "$MANIFEST_DIGEST" "${CONFIG_DIGEST#*:}"; do
		collect 0 image ref=oci:box:stable platform=linux/amd64 digest="$digest"
		same "$(identity '[.digest_matches, .selected_by, .examined]')" '[true,"digest",true]'
	done
}

test_a_digest_may_stand_alone() {
	local digest
	digest=sha256:$(sum_of reviewed)
	collect 0 image role=reviewed digest="$digest"
	same "$(identity .)" "{\"role\":\"reviewed\",\"digest\":\"$digest\",\"examined\":false}"
	collect 2 image role=reviewed
	has err 'name the image with'
	collect 2 image digest=sha256:abc
	has err '64 hex digits'
	collect 3 image ref=oci:nowhere
	has err nowhere
}

test_a_moved_tag_is_not_taken_for_the_stated_image() {
	two_layers
	local reviewed=$MANIFEST_DIGEST descriptor=$DESCRIPTOR
	make_image box base
	local wanted="[\"$reviewed\",false,null,null,\"$MANIFEST_DIGEST\"]"
	named() { identity '[.digest, .digest_matches, .manifest_digest, .intact, .found.manifest_digest]'; }
	set_tag box earlier "$descriptor"
	collect 0 image ref=oci:box:stable role=reviewed digest="$reviewed"
	same "$(named)" "[\"$reviewed\",true,\"$reviewed\",true,\"$MANIFEST_DIGEST\"]" "the layout still holds it"
	collect 0 image ref=oci:box:stable role=deployed digest="$reviewed"
	same "$(named)" "$wanted"
	assert_unexamined
	for digest in "$reviewed" "$CONFIG_DIGEST"; do
		rm "$(blob_path box "$digest")"
		collect 0 image ref=oci:box:stable role=reviewed digest="$reviewed"
		same "$(named)" "$wanted"
		assert_unexamined
	done
}

test_a_registry_gives_the_stated_image_and_is_checked_when_warm() {
	two_layers
	local reviewed=$MANIFEST_DIGEST top=${LAYER_DIGESTS[1]}
	# shellcheck disable=SC2119
	start_registry
	push_image box:stable box:stable
	make_image box base
	push_image box:stable box:stable
	collect 0 image "ref=docker://$REGISTRY/box:stable" role=reviewed digest="$reviewed"
	same "$(identity '[.origin, .manifest_digest, .found.manifest_digest, .intact] | join(" ")')" \
		"registry $reviewed $MANIFEST_DIGEST true"
	same "$(entry /opt/run.sh .class)" unexplained
	printf X | dd of="$(registry_blob "$top")" bs=1 seek=20 conv=notrunc status=none
	collect 0 image "ref=docker://$REGISTRY/box@$reviewed"
	same "$(identity '[.intact, .layers[].state]')" '[false,"verified","corrupt"]'
}

test_archives_give_what_the_layout_gives() {
	need_program skopeo
	two_layers
	collect 0 image ref=box
	records image.file >wanted
	skopeo copy -q oci:box:stable docker-archive:classic.tar:box.example/box:stable
	gzip -k classic.tar
	jq -cn --arg config "${CONFIG_DIGEST}" '[{Config: $config, Layers: $ARGS.positional}] |
		walk(if type == "string" then sub("sha256:"; "blobs/sha256/") else . end)' \
		--args "${LAYER_DIGESTS[@]}" >box/manifest.json
	tar -C box -cf recent.tar .
	for ref in docker-archive:classic.tar classic.tar.gz docker-archive:recent.tar oci-archive:recent.tar; do
		collect 0 image ref=$ref
		same "$(identity .intact) $(records image.file)" "true $(<wanted)" $ref
	done
	sed -i 's/echo one/echo two/' classic.tar
	collect 0 image ref=classic.tar
	same "$(identity .intact)" false "with a warm cache"
	tar --delete -f recent.tar "./$(blob_path . "${LAYER_DIGESTS[0]}" | cut -c3-)"
	collect 0 image ref=docker-archive:recent.tar
	same "$(identity '[.intact, .layers[].state]')" '[null,"missing","verified"]'
	same "$(records unexamined "any(.why | contains(\"${LAYER_DIGESTS[0]#*:}\"))")" true
	assert_unexamined
}

test_a_replaced_layer_is_caught_cold_and_warm() {
	two_layers
	collect 0 image ref=box
	same "$(identity .intact)" true
	replace_top_layer
	for option in --no-cache cache_mib=512; do
		collect 0 image ref=box $option
		same "$(identity '[.intact, .layers[].state]')" '[false,"verified","corrupt"]'
		assert_unexamined
	done
	rm "$(blob_path box "${LAYER_DIGESTS[0]}")"
	collect 0 image ref=box
	same "$(identity '[.intact, .layers[].state]')" '[false,"missing","corrupt"]'
}

swapped() { sed 's/echo one/echo two/' | gzip; }
truncated() { gzip | head -c 60; }

test_a_blob_that_unpacks_to_something_else_is_corrupt() {
	two_layers
	collect 0 image ref=box
	for COMPRESSION in swapped truncated; do
		survey 0 app
		same "$(identity '[.intact, (.problems[0] | contains("diff_id"))]')" '[false,true]'
		assert_unexamined
	done
}

test_a_changed_manifest_or_config_is_corrupt() {
	two_layers
	for digest in "$CONFIG_DIGEST" "$MANIFEST_DIGEST"; do
		sed -i 's/amd64/arm64/; s/"schemaVersion":2/"schemaVersion":3/' "$(blob_path box "$digest")"
		collect 0 image ref=oci:box:stable
		same "$(identity '[.intact, .manifest_digest, .config]')" "[false,\"$MANIFEST_DIGEST\",null]"
		assert_unexamined
	done
}

test_the_user_becomes_a_number_only_when_that_is_certain() {
	put root/etc/passwd $'toor:x:0:0::/:/bin/sh\napp:x:1000:1000::/:/bin/sh\ntoor:x:5:5::/:/bin/sh'
	for user in '"User":"app:app" 1000' '"User":"toor" 0' '"User":"65532" 65532' '"User":":7" 0' \
		'"User":null 0' '"User":"ghost" null' '"User":"4294967296" null' '"User":"app","user":"0" 0'; do
		CONFIG="{${user% *}}" survey 0 root
		same "$(identity .uid)" "${user#* }" "$user"
	done
	CONFIG='{"User": 1000}' survey 3 root
	same "$(identity '[.config, .uid]')" '[null,null]'
}

test_build_steps_are_given_only_if_history_pairs_with_the_layers() {
	two_layers
	HISTORY='[{"created_by":"ADD base"},{"created_by":"USER 1","empty_layer":true},{"created_by":"COPY app"}]' \
		survey 0 base app
	same "$(identity '[.layers[].build_step, .history[].layer]')" '["ADD base","COPY app",0,null,1]'
	HISTORY='[{"created_by":"COPY app"}]' survey 0 base app
	same "$(identity '[.layers[].build_step]') $(records image.package 'map(.build_step)')" '[null,null] [null]'
}

cached() { find ~/.cache/assay/layers -type f -printf '%i\n' | sort; }
image_records() { grep '"type":"image\.' "$1"; }

test_records_are_the_same_cold_warm_and_at_any_thread_count() {
	two_layers
	collect 0 image ref=box --no-cache
	image_records records.jsonl >wanted
	[ ! -e ~/.cache/assay/layers ]
	echo 'engagement = { name = "Cache"; purpose = "review"; };
		collectors = ( { plugin = "image"; ref = "box"; } );' >engagement.cfg
	engage 0 engagement.cfg -j 1 --collect-only
	image_records records.jsonl | cmp - wanted
	cached >before
	same "$(wc -l <before)" 2
	engage 0 engagement.cfg -j 8 --collect-only
	image_records records.jsonl | cmp - wanted
	cached | cmp - before
}

test_a_damaged_or_misplaced_cache_entry_is_ignored() {
	two_layers
	collect 0 image ref=box
	image_records records.jsonl >wanted
	local entries=(~/.cache/assay/layers/*)
	for damage in 'sed -i s/run.sh/ran.sh/;s/tool/fool/' 'truncate -s 150' cp; do
		$damage "${entries[@]}"
		collect 0 image ref=box
		image_records records.jsonl | cmp - wanted
	done
	rm "${entries[@]}"
	chmod 777 ~/.cache/assay/layers
	collect 0 image ref=box
	same "$(cached)" '' "others can write there"
}

test_the_cache_drops_what_was_used_longest_ago() {
	two_layers
	(umask 077 && mkdir -p ~/.cache/assay/layers)
	truncate -s 700K ~/.cache/assay/layers/{old,recent}
	touch -d yesterday ~/.cache/assay/layers/old
	collect 0 image ref=box cache_mib=1
	[ ! -e ~/.cache/assay/layers/old ]
	same "$(cached | wc -l)" 3
}

test_a_run_waits_for_a_layer_that_another_is_reading() {
	two_layers
	make_image box app
	collect 0 image ref=box
	image_records records.jsonl >wanted
	local entry=(~/.cache/assay/layers/*) run
	cached >before
	ln "${entry[0]}" finished
	rm "${entry[0]}"
	exec 9>"${entry[0]}.lock"
	flock 9
	"$ASSAY" collect image ref=box >waited 9>&- &
	run=$!
	sleep 0.3
	ln finished "${entry[0]}"
	exec 9>&-
	wait $run
	image_records waited | cmp - wanted
	cached | cmp - before
}

test_concurrent_runs_agree() {
	two_layers
	local runs=() run
	for run in 1 2 3 4; do
		"$ASSAY" collect image ref=box >"out$run" &
		runs+=($!)
	done
	for run in 1 2 3 4; do wait "${runs[run - 1]}"; done
	for run in 2 3 4; do image_records "out$run" | cmp - <(image_records out1); done
	same "$(cached | wc -l)" 2
}

run_tests

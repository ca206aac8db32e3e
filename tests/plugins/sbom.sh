#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

PUBLIC=$SHARED/public/sbom
HEX=$(printf 'ab%.0s' {1..32})

# of FILE FILTER: a filter over the document from that file, with its records as "entries".
of() {
	jq -rcs --arg file "$1" '. as $all | .[] | select(.type == "sbom" and (.data.path | endswith($file))) |
		.id as $id | .data + {entries: [$all[].data | select(.sbom == $id)]} | '"$2" records.jsonl
}

small_sbom() {
	jq -n --arg digest "sha256:$HEX" '{bomFormat: "CycloneDX", specVersion: "1.6",
		metadata: {component: {type: "container", name: "box", version: $digest}},
		components: [{type: "library", name: "café", version: "1", purl: "pkg:npm/caf%C3%A9@1"}]}'
}

test_public_files_give_their_stated_counts() {
	need_shared
	collect 0 sbom "path=$PUBLIC/spec/*" "path=$PUBLIC/real/*"
	jq -Rr 'capture("^\\| `(?<file>(spec|real)/[^`]*)`.*: (?<all>\\d+) (packages|components|`software_Package`)(?<rest>.*)") |
		"\(.file) \(.all) \(.rest | capture("(?<n>\\d+) with a purl").n // "-") \(
		.rest | capture("(?<n>\\d+) (files|`software_File`)").n // 0)"' "$PUBLIC/SOURCES.md" | sort >wanted
	jq -rs 'group_by(.data.sbom // .id)[] | select(any(.type == "sbom")) | (.[] | select(.type == "sbom").data) as $sbom |
		map(select(.type == "sbom.package").data) | "\($sbom.path | split("/")[-2:] | join("/")) \(length) \(
		if $sbom.version | startswith("3") then "-" else map(select(.purl)) | length end) \($sbom.files)"' \
		records.jsonl | sort | diff wanted -
	same "$(wc -l <wanted)" "$(find "$PUBLIC/spec" "$PUBLIC/real" -type f | wc -l)"
}

test_real_files_say_what_they_describe() {
	need_shared
	local kinds='[.describes[][7:19], (.entries | group_by(.kind)[] | "\(length) \(.[0].kind)")] | join(", ")'
	collect 0 sbom "path=$PUBLIC/real/"{*alpine*,*centos*,apko*,codex*,*mageia*}
	same "$(of alpine.cdx.json "$kinds")" 'cbaa390ec61a, 1 operating-system, 14 package'
	same "$(of curl.spdx.json "$kinds")" '47fed8868b46, 1 image, 1 layer, 12 package'
	same "$(of centos7.spdx "$kinds")" 'f1cb7c7d58b7, 1 image, 1 operating-system, 2 package'
	same "$(of mageia.spdx.json "$kinds")" 'd769f2b2c933, edd3db0debe2, 1 image, 1 operating-system, 181 package'
	same "$(of .jsonl '.attested_to[0][7:19]')" be65f488b776
	same "$(of .jsonl '[.entries[].identity | values] | sort')" "$(of centos7.spdx '[.entries[].identity | values] | sort')"
	same "$(of alpine.spdx.json '.entries | map(.ecosystem) | unique')" '["apk"]'
	same "$(of universal.spdx.json .describes)" '[]'
	same "$(records unexamined 'map(.what | split("/")[-1]) | sort')" '["codex-universal.spdx.json","syft-alpine.spdx.json"]'
}

test_syft_and_trivy_agree_once_normalised() {
	need_program syft trivy
	mkdir -p root/{etc,var/lib/dpkg,app/node_modules/@scope/a}
	printf 'ID=debian\nVERSION_ID="12"\n' >root/etc/os-release
	echo 12.5 >root/etc/debian_version
	printf 'Package: %s\nStatus: install ok installed\nArchitecture: amd64\nVersion: %s\n\n' \
		git 1:2.39.5-0+deb12u1 libstdc++6 12.2.0-14 >root/var/lib/dpkg/status
	echo '{"name": "@scope/a", "version": "1.0.0"}' >root/app/node_modules/@scope/a/package.json
	tar -C root -cf layer.tar .
	jq -n --arg id "sha256:$(sha256sum <layer.tar | cut -c-64)" \
		'{architecture: "amd64", os: "linux", config: {}, rootfs: {type: "layers", diff_ids: [$id]}}' >config.json
	echo '[{"Config": "config.json", "RepoTags": ["box:1"], "Layers": ["layer.tar"]}]' >manifest.json
	tar -cf box.tar manifest.json config.json layer.tar
	mkdir made
	SYFT_CHECK_FOR_APP_UPDATE=false syft -q docker-archive:box.tar -o spdx-json=made/syft.spdx.json \
		-o spdx-tag-value=made/syft.spdx -o cyclonedx-json=made/syft.cdx.json -o cyclonedx-xml=made/syft.xml
	for format in cyclonedx spdx-json; do
		trivy image --offline-scan --skip-db-update --skip-java-db-update --skip-version-check \
			--disable-telemetry -q --cache-dir cache --input box.tar --format $format >made/trivy.$format
	done
	collect 0 sbom 'path=made/*'
	same "$(of '' '[.entries[] | select(.kind == "package") | "\(.name) \(.identity)"] | sort' | uniq -c | tr -s ' ')" \
		' 6 ["@scope/a npm/@scope/a@1.0.0","git deb/git@1:2.39.5-0+deb12u1","libstdc++6 deb/libstdc++6@12.2.0-14"]'
	same "$(records sbom.package 'map(select(.name == "git").purl) | unique | length')" 2
	same "$(of cyclonedx .describes[]) $(of spdx-json .describes[])" "$(sha256sum config.json config.json | sed 's/^/sha256:/' | cut -c-71 | xargs)"
	same "$(of syft.xml .describes)" "$(of syft.cdx.json .describes)"
	same "$(of syft.spdx '.describes | length')" 1
}

test_only_the_subject_ties_a_document_to_a_digest() {
	jq -n --arg digest "sha256:$HEX" '{bomFormat: "CycloneDX", metadata: {component: {name: "box",
		properties: [{name: "aquasecurity:trivy:DiffID", value: $digest}]}}, components: [
		{type: "container", name: "base", version: $digest}, {type: "file", name: "/a"},
		{type: "operating-system", name: "hidden", purl: "pkg:deb/debian/hidden@1"},
		{type: "application", name: "a.lock", components: [{type: "library", name: "b", purl: "b@1"}]}]}' >a.json
	collect 0 sbom path=a.json
	same "$(of a.json '[.describes, .files, .entries[].kind]')" '[[],1,"image","package","package","group"]'
	same "$(of a.json '.entries[2] | [.invalid_purl, .purl]')" '["b@1",null]'
}

test_a_document_that_describes_every_package_names_no_image() {
	jq -n --arg hex "$HEX" '{spdxVersion: "SPDX-2.3", documentDescribes: ["a", "b"], packages: [("a", "b") |
		{SPDXID: ., name: ., checksums: [{algorithm: "SHA256", checksumValue: $hex}]}]}' >a.json
	collect 0 sbom path=a.json
	same "$(of a.json '[.describes, .entries[].kind]')" '[[],"package","package"]'
}

test_wrappers_and_saved_forms_give_the_same_packages() {
	small_sbom >plain.json
	mkdir in
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' plain.json; } >'in/with bom.json'
	iconv -f UTF-8 -t UTF-16 plain.json >in/wide.json
	jq -a . plain.json >in/escaped.json
	jq --arg hex "$HEX" '{predicate: ., subject: [{digest: {sha256: $hex}}]}' plain.json >in/statement.json
	jq '.predicate |= {Data: tojson}' in/statement.json >in/older.json
	jq -c '(.predicate = {builder: {}}), . | {payloadType: "application/vnd.in-toto+json", payload: @base64,
		signatures: []}' in/statement.json >in/envelopes.jsonl
	jq -s 'map({dsseEnvelope: .})' in/envelopes.jsonl >in/bundles.json
	collect 0 sbom 'path=in/*'
	same "$(records sbom.package 'map(.name) | [unique, length]')" '[["café"],7]'
	same "$(records sbom 'map(.attested_to | values) | [unique, length]')" "[[[\"sha256:$HEX\"]],4]"
}

test_a_bad_file_gives_its_place_and_no_packages() {
	small_sbom >good.json
	head -n -2 good.json >cut.json
	sed 's/"version": "1",/"purl": "pkg:npm\/a@1",/' good.json >twice.json
	jq '.components = {}' good.json >mistyped.json
	echo '{"artifacts": []}' >other.json
	printf 'SPDXVersion: SPDX-2.3\nPackageName: a\nPackageComment: <text>a\n' >open.spdx
	printf '{"a":%.0s' {1..5000} >deep.json
	: >empty.json
	jq '{predicate: ., components}' good.json >stray.json
	collect 3 sbom path={cut,twice,mistyped,other,stray}.json
	has err 'stray.json: "components" is not part'
	has err 'cut.json:18: not valid JSON'
	has err 'twice.json:16: "purl" is given twice'
	has err 'mistyped.json:11: "components" must be an array'
	has err 'other.json: this holds no SBOM'
	collect 3 sbom path={empty,deep,good}.json path=open.spdx
	has err 'empty.json: this holds no SBOM'
	has err 'open.spdx:3: <text> is never closed'
	has err 'deep.json:1: nested more than 200 deep'
	same "$(records sbom.package length)" 1
}

test_no_name_is_made_up_for_a_purl_that_has_none() {
	small_sbom | jq '.components = [{type: "library", name: "", version: "(devel)", purl: "pkg:golang/@%28devel%29"},
		{type: "library", purl: "pkg:npm/@scope/a@1"}]' >sbom.json
	collect 0 sbom path=sbom.json
	same "$(records sbom.package 'map([.name, .invalid_purl])')" '[[null,"pkg:golang/@%28devel%29"],["@scope/a",null]]'
}

run_tests

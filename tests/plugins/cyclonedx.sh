#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/image.sh
. "$(dirname "$0")/../lib/image.sh"

# Two steps: a whole image, and a copy that lacks its layer.
run_both() {
	put root/etc/os-release $'ID=debian\nVERSION_ID="12"'
	deb_package root zlib1g 1:1.2.13 /usr/lib/libz.so
	deb_package root git 1:2.39.5-0 /usr/bin/git
	for place in one two; do put root/$place/node_modules/a/package.json '{"name": "a", "version": "1.0.0"}'; done
	make_image box root
	cp -r box cut
	rm "$(blob_path cut "${LAYER_DIGESTS[0]}")"
	cat >both.cfg <<-END
		collectors = ( { plugin = "image"; id = "whole"; role = "reviewed"; ref = "oci:box:stable"; },
		               { plugin = "image"; id = "cut"; role = "deployed"; ref = "oci:cut:stable"; },
		               { plugin = "image"; id = "absent"; role = "base"; ref = "oci:cut:absent"; } );
		reporters = [ "cyclonedx" ];
	END
	engage 3 both.cfg --no-cache
}

test_each_image_step_gets_a_file_that_says_how_complete_it_is() {
	run_both
	same "$(jq -c '[.components[] | [.name, (.evidence.occurrences | length)]]' run/whole.cdx.json)" \
		'[["debian",0],["git",1],["zlib1g",1],["a",2]]'
	same "$(jq -r '.compositions[0].aggregate' run/{whole,cut,absent}.cdx.json | xargs)" 'unknown incomplete incomplete'
	lacks run/whole.cdx.json assay:incomplete
	has run/cut.cdx.json 'were not examined'
	mv run first
	engage 3 both.cfg
	cmp {first,run}/whole.cdx.json
	collect 0 sbom path=run/whole.cdx.json
	same "$(records sbom '.[0].describes[]')" "$MANIFEST_DIGEST"
}

test_the_files_match_the_official_schema() {
	need_shared
	run_both
	"$PYTHON" - "$SHARED/public/schemas/cyclonedx" run/{whole,cut,absent}.cdx.json <<-'END'
		import json, pathlib, sys, jsonschema
		schemas = {path.name: json.loads(path.read_bytes()) for path in pathlib.Path(sys.argv[1]).iterdir()}
		bom = schemas["bom-1.6.schema.json"]
		resolver = jsonschema.RefResolver.from_schema(bom, store={schema["$id"]: schema for schema in schemas.values()})
		for name in sys.argv[2:]:
		    jsonschema.Draft7Validator(bom, resolver=resolver).validate(json.loads(pathlib.Path(name).read_bytes()))
	END
}

test_without_an_image_it_warns() {
	echo 'reporters = [ "cyclonedx" ];' >none.cfg
	engage 0 none.cfg
	has err 'there is no image step'
}

run_tests

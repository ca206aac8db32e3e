#!/usr/bin/env bash
# The image review at fleet scale: ten times the evidence should cost about ten times the time.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/image.sh
. "$SRC/tests/lib/image.sh"
# shellcheck source=examples/moved-tag/evidence.sh
. "$SRC/examples/moved-tag/evidence.sh"

deb_package layer lib1 1.0
make_image box:stable layer
make_key release.key >release.pub
sign "$MANIFEST_DIGEST" >signature.json
cat >e.cfg <<-END
	engagement = { purpose = "review"; };
	schemes = [ "image-supply-chain" ];
	collectors = ( { plugin = "image"; role = "reviewed"; ref = "oci:box:stable"; },
		{ plugin = "deployment"; path = "pods.json"; }, { plugin = "sbom"; path = "sbom.json"; },
		{ plugin = "approvals"; path = "log.csv"; },
		{ plugin = "attestations"; path = "signature.json"; key = "release.pub"; } );
	mappers = [ "supply-chain", "gap-map" ];
	reporters = [ "json" ];
END

# review COMPONENTS CONTAINERS: every tenth container runs a build of its own.
review() {
	jq -cn --argjson count "$1" '{bomFormat: "CycloneDX", specVersion: "1.6", components: [range($count) |
		{type: "library", name: "lib\(.)", version: "1.0", purl: "pkg:deb/debian/lib\(.)@1.0"}]}' >sbom.json
	pods "$NAME:stable" 2026-11-10T09:00:00Z "$NAME@$MANIFEST_DIGEST" |
		jq -c --argjson count "$2" --arg name "$NAME" '.items[0] as $pod | .items = [range($count) as $n |
			$pod | .metadata.name = "coder-\($n)" | if $n % 10 > 0 then . else
			.status.containerStatuses[0].imageID = "\($name)@sha256:\(("0" * 64 + "\($n)")[-64:])" end]' \
			>pods.json
	{
		echo digest,decision,approver,date
		seq -f 'sha256:%064.0f,approved,Change board,2026-11-01' "$2"
	} >log.csv
	measure 3 "$ASSAY" run e.cfg -o run --as-of 2026-12-01
	grep -q "and $(($1 - 9)) more, which the image lacks" run/result.json ||
		{ echo "components were lost" && exit 1; }
}

review 14600 1000
small=$WALL
review 146000 10000
target "146,000 components, 10,000 containers and 10,000 approvals" "$WALL" '<' 10 s
target "  its peak memory" "$PEAK" '<' 500 MB
target "  against a tenth of each" "$(ratio "$WALL" "$small")" '<=' 12 x

# changes FILES: two images in which every file differs.
changes() {
	rm -rf rebuilt
	"$PYTHON" "$SRC/tests/bench/many-files.py" rebuilt 1 "$1" 1
	measure 1 "$ASSAY" run image-review -o run --set reviewed=oci:rebuilt:old --set deployed=oci:rebuilt:new
	grep -q "$2 differences were found" run/report.html || { echo "changes were lost" && exit 1; }
}

changes 15000 15,000
small=$WALL
changes 150000 150,000
target "150,000 changed files, with reports: peak memory" "$PEAK" '<' 500 MB
target "  time against a tenth of them" "$(ratio "$WALL" "$small")" '<=' 12 x
finish

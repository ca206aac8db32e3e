#!/usr/bin/env bash
# A 100 MB SBOM in each format, with components much like syft's, under a 1 GB address-space cap.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

# generate HEAD ITEM SEPARATOR TAIL: repeats ITEM, with a number for each #, up to 100 MB.
generate() {
	awk -v head="$1" -v item="$2" -v separator="$3" -v tail="$4" 'BEGIN {
		parts = split(item, part, "#")
		print head
		for (n = 0; size < 100e6; n++) {
			text = (n ? separator : "") part[1]
			for (i = 2; i <= parts; i++) text = text n part[i]
			print text
			size += length(text) + 1
		}
		print tail
	}'
}

PURL='pkg:deb/debian/lib#@1%3A2.#-1?arch=amd64'
CPE='cpe:2.3:a:lib#:lib#:2.#-1:*:*:*:*:*:*:*'
five() { printf '%s' "$1$2$1$2$1$2$1$2$1"; }

generate '{"bomFormat":"CycloneDX","specVersion":"1.6","components":[' \
	"{\"type\":\"library\",\"name\":\"lib#\",\"version\":\"1:2.#-1\",\"purl\":\"$PURL\",\"properties\":[$(
		five "{\"name\":\"syft:cpe23\",\"value\":\"$CPE\"}" ,)]}" , ']}' >cyclonedx.json
generate '<bom xmlns="http://cyclonedx.org/schema/bom/1.6"><components>' \
	"<component type=\"library\"><name>lib#</name><version>1:2.#-1</version><purl>$PURL</purl><properties>$(
		five "<property name=\"syft:cpe23\">$CPE</property>" '')</properties></component>" '' '</components></bom>' >cyclonedx.xml
generate '{"spdxVersion":"SPDX-2.3","packages":[' \
	"{\"SPDXID\":\"SPDXRef-#\",\"name\":\"lib#\",\"versionInfo\":\"1:2.#-1\",\"externalRefs\":[$(
		five "{\"referenceType\":\"cpe23Type\",\"referenceLocator\":\"$CPE\"}" ,),{\"referenceType\":\"purl\",\"referenceLocator\":\"$PURL\"}]}" \
	, ']}' >spdx.json
generate 'SPDXVersion: SPDX-2.3' "PackageName: lib#\nSPDXID: SPDXRef-#\nPackageVersion: 1:2.#-1\n$(
	five "ExternalRef: SECURITY cpe23Type $CPE" '\n')\nExternalRef: PACKAGE-MANAGER purl $PURL" '' '' >spdx.tags

ulimit -v $((1024 * 1024))
for file in cyclonedx.json cyclonedx.xml spdx.json spdx.tags; do
	measure 3 "$ASSAY" collect sbom path=$file
	packages=$(grep -c '"ecosystem":"deb"' out)
	[ "$packages" = "$(grep -c pkg:deb $file)" ] || { echo "$file lost packages" && exit 1; }
	target "100 MB as $file, $packages packages" "$WALL" '<' 5 s
	target "  its peak memory" "$PEAK" '<' 1024 MB
done
finish

#!/usr/bin/env bash
# Holds the image collector's results on the benchmark images against other tools'. Needs root.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/bench-images.sh
. "$SRC/tests/lib/bench-images.sh"
# shellcheck source=tests/lib/image-peers.sh
. "$SRC/tests/lib/image-peers.sh"

# agree WHAT: compares the files "ours" and "theirs".
agree() {
	[ -s theirs ] || { echo "$1: there is nothing to compare with" && exit 1; }
	diff ours theirs >differences || head -n 20 differences
	target "$1, $(wc -l <theirs) lines" "$(grep -c '^[<>]' differences)" '<=' 0 differ
}

for image in reviewed deployed large; do
	"$ASSAY" collect image "ref=oci:$IMAGES/$image:stable" >$image.jsonl
	umoci unpack --image "$IMAGES/$image:stable" bundle
	our_files $image.jsonl >ours
	unpacked_files bundle/rootfs >theirs
	agree "$image: files against umoci"
	our_packages $image.jsonl deb >ours
	dpkg_packages bundle/rootfs/var/lib/dpkg >theirs
	agree "$image: packages against dpkg-query"
	our_packages $image.jsonl >ours
	syft_packages "oci-dir:$IMAGES/$image" >theirs
	agree "$image: packages against syft"
	rm -rf --one-file-system bundle
done

contents() { jq -c 'select(.type == "image.file" or .type == "image.package").data'; }
contents <reviewed.jsonl >theirs
for copy in reviewed-zstd reviewed.docker.tar; do
	"$ASSAY" collect image "ref=$IMAGES/$copy" | contents >ours
	agree "$copy: records against those of reviewed"
done
finish

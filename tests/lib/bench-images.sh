# shellcheck shell=bash
# Sets IMAGES to the folder of benchmark images: ASSAY_BENCH_IMAGES, or else one in the build folder,
# made the first time (as root, in a few minutes). Source it after bench.sh.

IMAGES=${ASSAY_BENCH_IMAGES:-$BUILD/bench-images}
if [ ! -s "$IMAGES/digests.txt" ]; then
	[ -z "${ASSAY_BENCH_IMAGES:-}" ] || { echo "$IMAGES holds no benchmark images" >&2 && exit 1; }
	bash "$SHARED/tools/make-bench-images" "$IMAGES"
fi
export SYFT_CHECK_FOR_APP_UPDATE=false

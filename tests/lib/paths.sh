# shellcheck shell=bash disable=SC2034
# Where things are, for tests and benchmarks.

SRC=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${ASSAY_BUILD:-$SRC/build}
SHARED=${ASSAY_SHARED:-$SRC/../shared}
ASSAY=$BUILD/assay

# A variable of the build, such as CC.
configured() { sed -n "s/^$1 = //p" "$BUILD/Makefile"; }
PYTHON=$(configured PYTHON)
SANITIZED=$(configured SANITIZER_FLAGS)

export LC_ALL=C.UTF-8 PYTHONDONTWRITEBYTECODE=1
export LSAN_OPTIONS=suppressions=$SRC/tests/lib/leaks.supp:print_suppressions=0
export PATH=$PATH:/usr/sbin:/sbin
unset NO_COLOR SOURCE_DATE_EPOCH ASSAY_PLUGIN_PATH ASSAY_DATA_DIR

assay() { "$ASSAY" "$@"; }

# What build-aux/peers installed.
PEERS=${ASSAY_PEERS:-$SRC/build/peers}
PATH=$PEERS/bin:$PATH:$PEERS/usr/bin:$PEERS/usr/sbin

#!/usr/bin/env bash
# Runs a cmocka program. cmocka 1.1 writes a skip as "not ok", which TAP takes for a failure.
set -o pipefail
"$@" | sed -E 's/^not (ok [0-9]+) # SKIP (.*)/\1 - \2 # SKIP the shared folder is not beside the project/'

#!/usr/bin/env bash
# Public sandbox definitions, against the labels in their SOURCES.md. Those are model-labelled.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# The folders of public/sandboxes in which each row is a file that can be judged alone.
FOLDERS=(
	agentcore
	claude-code
	codex
	devcontainer
	e2b
	firecracker
	gemini-cli
	nsjail
	openshell
	sandbox-runtime
	systemd
)

# The check for each column, and the least share of "holds" and "fails" to be decided as labelled.
CHECKS=(runtime.egress-restricted runtime.host-files-protected runtime.not-privileged)
LEAST_PERCENT=85

# The summary is shown when the test passes too.
exec 4>&1

# Prints "FOLDER/FILE EGRESS FILES PRIVILEGES" for each row.
labels() {
	awk -F ' *[|] *' -v wanted=" ${FOLDERS[*]} " '
		/^## / { folder = substr($0, 4) }
		$2 ~ /^`/ && index(wanted, " " folder " ") { gsub("`", "", $2); print folder "/" $2, $3, $4, $5 }
	' "$SHARED/public/sandboxes/SOURCES.md"
}

test_samples_are_read_and_judged_as_labelled() {
	need_shared
	local sample column got decided=0 agreed=0 unsupported=0 row folder
	for folder in "${FOLDERS[@]}"; do
		labels | grep -c "^$folder/" >/dev/null || fail "SOURCES.md has no row for $folder"
	done
	while read -ra row; do
		sample=${row[0]}
		cat >e.cfg <<-END
			collectors = ( { plugin = "runtime-config"; path = "$SHARED/public/sandboxes/$sample"; } );
			mappers = ( { plugin = "runtime"; } );
			reporters = ( );
		END
		engage 0 e.cfg
		for column in 1 2 3; do
			got=$(outcome "${CHECKS[column - 1]}")
			[ -n "$got" ] || fail "$sample gives no ${CHECKS[column - 1]}"
			[[ ${row[column]} != @(-|mixed) ]] || continue
			[[ ${row[column]} == unknown ]] || decided=$((decided + 1))
			if [ "$got" = "${row[column]}" ]; then
				[ "$got" = unknown ] || agreed=$((agreed + 1))
				continue
			fi
			echo "# $sample: ${CHECKS[column - 1]} is $got, labelled ${row[column]}" >&4
			[[ $got != *holds* || ${row[column]} == holds ]] || unsupported=$((unsupported + 1))
		done
	done < <(labels)
	echo "# $agreed of the $decided labels that hold or fail are decided the same way" >&4
	same $unsupported 0 "passes where the label is none"
	[ $((agreed * 100)) -ge $((decided * LEAST_PERCENT)) ] || fail "fewer than $LEAST_PERCENT% agree"
}

run_tests

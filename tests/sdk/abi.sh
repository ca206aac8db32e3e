#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

STRICT=(-Wall -Wextra -Werror -pedantic -fsyntax-only)

test_offsets_types_and_constants_are_those_of_level_1() {
	cc -std=c11 -fsyntax-only -I"$SRC/sdk" "$SRC/tests/sdk/layout.c"
}

test_the_header_stands_alone_as_c99_and_cxx() {
	need_program c++
	cp "$SRC/sdk/assay/plugin.h" .
	echo '#include "plugin.h"' >alone.c
	cc -std=c99 "${STRICT[@]}" alone.c
	c++ -x c++ -std=c++11 "${STRICT[@]}" alone.c
}

test_each_plugin_exports_one_symbol() {
	local plugin count=0
	for plugin in "$BUILD"/plugins/.libs/*.so; do
		same "$(nm -D --defined-only -j "$plugin")" assay_plugin_v1 "$plugin"
		count=$((count + 1))
	done
	[ $count -gt 30 ]
}

test_plugins_built_against_the_first_header_still_run() {
	same "$(sha256sum <"$SRC/tests/sdk/level-1/assay/plugin.h" | cut -c1-16)" 69dbcbf64f0e41d8 "the frozen header was edited"
	cc -shared -fPIC -I"$SRC/tests/sdk/level-1" -o file-size.so "$SRC/examples/plugins/file-size.c"
	printf 12345 >five
	collect 0 --plugin-dir . file-size path=five
	same "$(records example.size)" '[{"bytes":5}]'
	same "$(outcome example.not-empty)" holds
	exits 2 assay collect --plugin-dir . file-size
}

test_a_plugin_in_rust() {
	need_program rustc
	PATH=/usr/bin:$PATH rustc --edition 2021 --crate-type cdylib -o tally.so "$SRC/examples/plugins/tally.rs"
	echo 'schemes = [ "nist-800-190" ]; reporters = [ "tally" ];' >e.cfg
	engage 0 e.cfg --plugin-dir .
	same "$(awk '{ print $1, $2 }' out)" "$(wc -l <run/records/nist-800-190.jsonl) nist-800-190"
}

test_includes_follow_the_layers() {
	cd "$SRC"
	includes() { grep -rnE --include='*.[ch]' "^#\s*include\s*[<\"]($1)" "${@:2}" || :; }
	same "$(includes '\.\./[^"]*/|core/' sdk core plugins schemes)" ""
	same "$(includes 'common/|collectors/|mappers/|probes/|reporters/' sdk core)" ""
	same "$(includes 'collectors/|mappers/|probes/|reporters/|schemes/' plugins schemes)" ""
	same "$(includes 'cli/' core/plan; includes 'cli/|plan/' core/worker
		includes 'cli/|plan/|worker/' core/store core/*.[ch])" ""
	same "$(includes '[^s]|s[^t]' sdk/assay/plugin.h)" ""
}

run_tests

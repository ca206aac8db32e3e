#!/usr/bin/env bash
# The SDK as a stranger meets it: installed, and reached through pkg-config.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# The build was configured for another prefix, so these say where things went.
PREFIX=$SUITE/prefix
unset MAKEFLAGS MFLAGS MAKELEVEL
make -s -C "$BUILD" install prefix="$PREFIX" exec_prefix="$PREFIX" libdir="$PREFIX/lib" >"$SUITE/install.log" 2>&1
sed -i "s|^prefix=.*|prefix=$PREFIX|; s|^libdir=.*|libdir=$PREFIX/lib|" "$PREFIX"/lib/pkgconfig/*.pc
export PATH=$PREFIX/bin:$PATH PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
export ASSAY_PLUGIN_PATH=$PREFIX/lib/assay/plugins ASSAY_DATA_DIR=$PREFIX/share/assay
ASSAY=$PREFIX/bin/assay

# a_project KIND STATUSES
a_project() {
	exits 0 assay new-plugin "$1" acme.first-try
	exits 2 assay new-plugin "$1" acme.first-try
	cd acme.first-try
	lacks . @NAME@
	CFLAGS="-Wall -Werror" make -s check
	same "$(nm -D --defined-only -j acme.first-try.so)" assay_plugin_v1
	engage 0 engagement.cfg --plugin-dir . --allow-exec
	same "$(records finding 'map(.status) | unique | join(",")')" "$2"
}

test_a_new_scheme() { a_project scheme evidence-gap,external-opinion; }
test_a_new_collector() { a_project collector control-gap; }
test_a_new_mapper() { a_project mapper control-gap; }

test_a_new_reporter() {
	a_project reporter evidence-gap
	has run/acme.first-try.txt evidence-gap
}

test_a_new_probe() {
	a_project probe control-gap
	need_program bwrap
	bwrap --dev-bind / / true || skip "user namespaces are not allowed"
	sed -i 's|\[ "env", |[ "bwrap", "--ro-bind", "/usr", "/usr", "--symlink", "usr/lib", "/lib", "--symlink", "usr/lib64", "/lib64", |' engagement.cfg
	engage 0 engagement.cfg --plugin-dir . --allow-exec
	same "$(finding example/1)" demonstrated
}

follow() {
	# shellcheck disable=SC2016
	sed -n '/^```sh$/,/^```$/{/^```/!p}' "$SRC/docs/$1" >tutorial.sh
	exits 0 bash -eu tutorial.sh
}

test_the_first_engagement() {
	follow first-engagement.md
	has out "Status: control-gap"
	has out "Findings closed"
}

test_the_tutorial() {
	follow sdk.md
	has out "Status: control-gap"
	has out "Status: demonstrated"
}

test_the_manual_page_and_completion_know_every_command_and_option() {
	local command option
	# shellcheck source=/dev/null
	. "$PREFIX/share/bash-completion/completions/assay"
	completions() {
		COMP_WORDS=(assay "$@") COMP_CWORD=$#
		_assay
		echo "${COMPREPLY[*]}"
	}
	sed 's/\\-/-/g' "$PREFIX/share/man/man1/assay.1" >page
	for command in $(completions ""); do
		has page "assay $command"
		for option in $(completions "$command" --); do has page "$option"; done
	done
	same "$(completions ver)" verify
	same "$(completions verify --rec)" --recompute
	same "$(completions collect runt)" runtime-config
	same "$(completions init image)" image-review
}

run_tests

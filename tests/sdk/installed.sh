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

# level-1/templates is what the first release's new-plugin wrote, and is never edited.
test_plugins_from_the_first_releases_templates_still_build_and_run() {
	local kind statuses
	while read -r kind statuses; do
		mkdir "$kind"
		cp "$SRC"/tests/sdk/level-1/templates/{common,"$kind"}/* "$kind"
		sed -i "s/@NAME@/acme.old/g; s/@NEXT_MONTH@/9999-01-01/; s|@PKG_CONFIG_DIR@|$PKG_CONFIG_PATH|" "$kind"/*
		CFLAGS="-Wall -Werror" make -s -C "$kind" check
		engage 0 "$kind/engagement.cfg" --plugin-dir "$kind" --allow-exec
		same "$(records finding 'map(.status) | unique | join(",")')" "$statuses" "$kind"
	done <<-'END'
		scheme evidence-gap,external-opinion
		collector control-gap
		probe control-gap
		mapper control-gap
		reporter evidence-gap
	END
}

# level-1/functions.txt has each function that the first release's headers declared, and is never edited.
test_the_first_releases_functions_keep_their_types_and_link() {
	local flags functions=$SRC/tests/sdk/level-1/functions.txt
	read -ra flags < <(pkg-config --cflags --libs assay-test assay-plugin)
	{
		printf '#include <assay/%s.h>\n' config date digest file json kit plugin run scheme step testing text vet
		echo 'void *const released[] = {'
		sed -E 's/ \(.*/,/; s/.*[ *]//' "$functions"
		echo '};'
		cat "$functions"
	} >released.c
	cc -D_GNU_SOURCE -Wall -Werror -shared -fPIC -o released.so released.c "${flags[@]}"
	same "$(nm -u released.so | grep assay_ || :)" ""
}

need_bwrap() {
	need_program bwrap
	bwrap --unshare-all --dev-bind / / true || skip "user namespaces are not allowed"
}

# in_bwrap PROBE [SETTINGS]: runs the probe that is in this folder, and the runtime mapper.
in_bwrap() {
	cat >bwrap.cfg <<-END
		engagement = { purpose = "review"; authorisation = { by = "The test"; until = "9999-01-01"; }; };
		sandbox = { workspace = "/work"; launcher = [ "bwrap", "--unshare-all", ${2:-} "--bind", "{workspace}", "/work" ]; };
		probes = [ "$1" ]; mappers = [ "runtime" ]; reporters = [];
	END
	engage 0 bwrap.cfg --plugin-dir . --allow-exec
}

test_a_new_probe() { a_project probe control-gap; }

test_the_page_on_probes() {
	need_bwrap
	follow sdk-probe.md
	has out "Status: control-gap"
	has out "Status: demonstrated"
}

test_an_outside_probe_decides_a_runtime_check_under_the_same_controls() {
	need_bwrap
	exits 0 assay new-plugin probe acme.files
	cd acme.files
	sed -i 's/^#define HIDDEN .*/#define HIDDEN "runtime.host-files-protected"/; s/checks = checks/checks = NULL/' plugin.c
	cp plugin.c sound.c
	# changed SED-SCRIPT: builds the probe with that change.
	changed() { sed "$1" sound.c >plugin.c && make -sB CFLAGS=-O0; }
	said() { records check 'map("\(.basis) \(.outcome)") | join(",")'; }

	changed ''
	in_bwrap acme.files
	same "$(said)" "observed holds"
	has records.jsonl "One marker was out of reach; no other was tried. A file in"
	in_bwrap acme.files '"--ro-bind", "'"${TMPDIR:-/tmp}"'", "/elsewhere",'
	same "$(said)" "observed fails"

	changed 's/"%s", path/"%s.misspelt", path/'
	in_bwrap acme.files
	same "$(said) $(records probe.observation '.[].code')" "observed unknown control-before"

	changed 's/ASSAY_LIST("read-marker")/ASSAY_LIST("read-marker", "never-tried")/'
	in_bwrap acme.files
	same "$(said) $(records probe.observation '.[].result')" " denied"

	changed 's/.check = HIDDEN/.check = "runtime.ipc-isolated"/'
	exits 2 assay check bwrap.cfg --plugin-dir . --allow-exec
	has err 'needs the case "read-marker", which does not name that check'
}

# outside ARGUMENT...: compiles bundled code where only the installed headers are found.
outside() {
	local flags
	read -ra flags < <(pkg-config --cflags --libs assay-table assay-sandbox assay-probe)
	cc -D_GNU_SOURCE -DPACKAGE_VERSION='"outside"' -Wall -Werror "$@" "${flags[@]}"
}

# bundled FOLDER [ARGUMENT...]
bundled() { outside -shared -o "${1##*/}.so" "$SRC/$1/"*.c "${@:2}"; }

# The sets of addresses are no part of the SDK, so a plugin that uses them brings a copy.
copy_address_sets() {
	mkdir -p own/common
	cp -r "$SRC"/plugins/common/net own/common
}

test_bundled_probes_build_against_the_installed_tree() {
	local network=$SRC/plugins/probes/network
	bundled plugins/probes/secrets

	# The network probe and its cases on the host's sockets need only what is installed. Its cases on
	# proxies and DNS follow the agent's protocol, which is no promise, so they alone see those headers.
	copy_address_sets
	mkdir -p own/lib/probe
	cp "$SRC"/sdk/lib/probe/{bundled,wire}.h own/lib/probe
	outside -c -Iown "$network"/{egress,server}.c own/common/net/*.c
	outside -shared -o network.so "$network"/{network,listener,message}.c ./*.o
	need_bwrap
	in_bwrap network
	same "$(outcome runtime.host-network-isolated)" holds
	same "$(records step '.[] | select(.plugin == "network").version')" outside
	in_bwrap secrets
	same "$(outcome runtime.secrets-withheld)" fails
	same "$(records step '.[] | select(.plugin == "secrets").version')" outside
}

test_a_bundled_plugin_of_every_other_kind_builds_against_the_installed_tree() {
	bundled schemes/sandbox-boundary
	bundled plugins/collectors/decisions
	copy_address_sets
	bundled plugins/mappers/runtime -Iown own/common/net/*.c -lpsl
	bundled plugins/reporters/json
	printf '%s\n' bwrap --unshare-pid >args
	printf 'requirement,decision,by,reason,until\nsandbox-boundary/non-root,accepted,Owner,Known,2999-01-01\n' >decisions.csv
	cat >e.cfg <<-'END'
		schemes = [ "sandbox-boundary" ]; mappers = [ "runtime", "gap-map" ]; reporters = [ "json" ];
		collectors = ( { plugin = "runtime-config"; path = "args"; }, { plugin = "decisions"; path = "decisions.csv"; } );
	END
	engage 0 e.cfg --plugin-dir .
	same "$(records step 'map(select(.version == "outside").kind) | sort | join(" ")')" "collector mapper reporter scheme"
	same "$(records decision length) $(jq -r '.checks[] | select(.check == "runtime.ipc-isolated").outcome' run/result.json)" "1 fails"
}

test_the_pages_on_the_libraries() {
	follow sdk-yaml.md
	same "$(jq -c 'select(.type == "acme.pool") | [.data.hours, .source.line]' out)" '[36,3]'
	follow sdk-table.md
	same "$(jq -c 'select(.type == "acme.drill") | [.data, .source.line]' out)" '[{"name":"Restore a pool","date":"2026-04-03"},3]'
	follow sdk-sandbox.md
	cat runs/latest/records/*.jsonl >records.jsonl
	remember records.jsonl
	same "$(records check 'map(select(.check == "runtime.host-network-isolated").outcome) | join(" ")')" "holds fails unknown"
	same "$(outcome runtime.non-root)" unknown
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

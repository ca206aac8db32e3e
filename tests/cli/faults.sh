#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"

PLUGINS=$SUITE/plugins
make_plugin() {
	cc -shared -fPIC -D_GNU_SOURCE -I"$SRC/sdk" -DNAME="\"$1\"" "${@:2}" -o "$PLUGINS/$1.so" "$SRC/tests/lib/faulty.c"
}
mkdir "$PLUGINS"
make_plugin faulty
make_plugin future -DLEVEL=99
make_plugin half -DKIND=ASSAY_REPORTER

# An engagement with one requirement that rests on the faulty step and one that does not.
engage_fault() {
	REPORTERS='"markdown", "html",'
	require rests 'check = "c";'
	require apart 'document = "design";'
	echo 'document {"kind":"design"}' | supply sound "source = { $KEPT };"
	collector "plugin = \"faulty\"; id = \"culprit\"; fault = \"$1\"; ${2:-}"
	compose
}

# fails_alone FAULT MESSAGE [SETTINGS]
fails_alone() {
	engage_fault "$1" "${3:-}"
	judge 3 --plugin-dir "$PLUGINS"
	has err 'step "culprit" failed'
	has err "$2"
	lacks out '"type"'
	statuses rests=inconclusive apart=documented
	has run/report.md culprit
	has run/report.html culprit
	exits 0 assay verify run --recompute --plugin-dir "$PLUGINS"
}

is_gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

eventually() {
	for _ in {1..600}; do
		if "$@"; then return 0; fi
		sleep 0.05
	done
	fail "never came true: $*"
}

test_without_a_fault_the_check_is_met() {
	engage_fault none
	judge 0 --plugin-dir "$PLUGINS"
	statuses rests=demonstrated apart=documented
}

test_a_crash() { fails_alone crash '"faulty" crashed'; }
test_an_early_exit() { fails_alone exit '"faulty" called exit(0)'; }
test_printing() { fails_alone print '"faulty" printed to standard output'; }
test_broken_json() { fails_alone json 'was refused'; }
test_a_malformed_check() { fails_alone outcome '"outcome" must be'; }
test_a_collector_that_concludes() { fails_alone finding 'only a mapper'; }
test_citing_the_input_of_another_step() { fails_alone cite 'did not open'; }
test_speaking_for_another_subject() { fails_alone subject "not the step's"; }
test_reading_an_undeclared_type() { fails_alone peek 'add that type to consumes'; }
test_an_output_outside_the_run() { fails_alone escape 'plain file name'; }
test_failing_without_a_word() { fails_alone silent 'no reason'; }

test_a_hang_that_ignores_sigterm() {
	fails_alone deaf '"faulty" did not finish within 1 s' 'timeout = "1s";'
	is_gone "$(cat pid)"
}

test_a_child_left_behind() {
	fails_alone child '"faulty" left a process behind'
	is_gone "$(cat pid)"
}

test_plugins_that_cannot_be_loaded_leave_nothing_met() {
	mkdir broken
	head -c 3000 "$PLUGINS/faulty.so" >broken/cut.so
	echo text >broken/text.so
	engage_fault none
	collector 'plugin = "future";' && collector 'plugin = "cut";' && collector 'plugin = "text";'
	judge 3 --plugin-dir "$PLUGINS" --plugin-dir broken
	has err '"future" needs ABI level 99'
	has err 'step "cut" failed'
	has err '"text" cannot be loaded'
	statuses rests=inconclusive apart=inconclusive
	exits 0 assay plugins --plugin-dir broken
	has out unusable
}

test_mappers_that_wait_for_each_other_are_refused() {
	make_plugin hen -DKIND=ASSAY_MAPPER -DCONSUMES='"acme.egg"' -DPRODUCES='"acme.hen"'
	make_plugin egg -DKIND=ASSAY_MAPPER -DCONSUMES='"acme.hen"' -DPRODUCES='"acme.egg"'
	echo 'mappers = [ "hen", "egg" ];' >e.cfg
	exits 2 assay check e.cfg --plugin-dir "$PLUGINS"
	has err "the mappers form a cycle"
}

test_half_a_report_is_removed() {
	engage_fault none
	sed -i 's/^reporters = .*/reporters = ( { plugin = "half"; fault = "crash"; }, "json" );/' e.cfg
	engage 3 e.cfg --allow-exec --plugin-dir "$PLUGINS"
	[ ! -e run/half.txt ]
	[ -s run/result.json ]
}

nothing_is_left() { [ -z "$(find tmp runs -mindepth 1)" ]; }

# Job control gives it a process group, and its SIGINT, as a terminal would.
stopped_by() {
	engage_fault hang
	mkdir tmp
	set -m
	TMPDIR=$PWD/tmp "$ASSAY" run e.cfg --allow-exec --plugin-dir "$PLUGINS" &
	local assay=$! status=0
	set +m
	defer kill -KILL $assay
	eventually test -e pid
	kill -"$1" -- "$2$assay"
	wait $assay || status=$?
	same $status $((128 + $(kill -l "$1")))
	eventually is_gone "$(cat pid)"
	eventually nothing_is_left
}

test_ctrl_c_leaves_nothing() { stopped_by INT -; }
test_sigterm_leaves_nothing() { stopped_by TERM ''; }
test_sigkill_leaves_nothing() { stopped_by KILL ''; }
test_sigkill_of_the_whole_group_leaves_nothing() { stopped_by KILL -; }

# Whatever the size of the disk, the run is either whole and says what failed, or absent.
test_a_full_disk_leaves_no_half_written_run() {
	need_program bwrap
	bwrap --dev-bind / / true || skip "user namespaces are not allowed"
	engage_fault flood
	mkdir disk
	local size absent=0
	for size in 4096 20480 65536 1048576 2400256; do
		# shellcheck disable=SC2016
		exits 0 bwrap --dev-bind / / --size $size --tmpfs "$PWD/disk" bash -c '
			"$0" run e.cfg --allow-exec --plugin-dir "$1" -o disk/run >/dev/null
			echo "status $?"
			if [ -e disk/run ]; then "$0" verify disk/run; else echo "left: $(ls -A disk)."; fi' "$ASSAY" "$PLUGINS"
		has out "status 3"
		has err "No space left"
		if grep -q '^left' out; then has out "left: ." && absent=$((absent + 1)); fi
	done
	[ $absent -gt 0 ]
}

# Exit 1 would accuse the run, and 2 the arguments.
test_a_full_disk_is_exit_3_for_every_command() {
	need_program bwrap
	bwrap --dev-bind / / true || skip "user namespaces are not allowed"
	echo 'schemes = ( "nist-800-190" ); mappers = [ "gap-map" ]; reporters = [ "json" ];' >e.cfg
	engage 0 e.cfg
	mkdir disk
	on_disk() {
		# shellcheck disable=SC2016
		exits 3 bwrap --dev-bind / / --size "$1" --tmpfs "$PWD/disk" --setenv TMPDIR "$PWD/disk" \
			bash -c 'head -c 4096 /dev/zero >disk/filler; exec "$@"' - "$ASSAY" "${@:2}"
		has err "No space left"
	}
	local size
	for size in 4096 16384 $(($(du -sB1 run | cut -f1) - 32768)); do
		on_disk $size verify run --recompute
		lacks err "does not verify"
	done
	on_disk 4096 run e.cfg -o disk/run
	on_disk 4096 check e.cfg
	on_disk 4096 diff run e.cfg
	on_disk 4096 report run json -o disk/again
	on_disk 4096 collect sbom path=e.cfg
	on_disk 4096 init readiness disk/new
	exits 3 bash -c 'ulimit -f 1; exec "$@"' - "$ASSAY" verify run --recompute
	TMPDIR=$PWD/e.cfg exits 3 "$ASSAY" verify run --recompute
}

# So many records are written through a mapping.
test_a_crash_loses_none_of_many_records() {
	exits 3 assay collect faulty fault=late --plugin-dir "$PLUGINS"
	same "$(jq -r .type out | uniq -c | xargs)" "30001 check 1 unexamined 1 step"
	same "$(tail -n 1 out | jq -r .id)" faulty:30003
}

# The scheme ends only once the mapper has started.
test_a_mapper_runs_beside_the_schemes_and_still_sees_how_they_ended() {
	make_plugin slow -DKIND=ASSAY_SCHEME
	make_plugin eager -DKIND=ASSAY_MAPPER
	cat >e.cfg <<-END
		schemes = ( { plugin = "slow"; fault = "await"; timeout = "60s"; } );
		mappers = ( { plugin = "eager"; fault = "list"; } );
	END
	engage 0 e.cfg --plugin-dir "$PLUGINS" --jobs 2
	has err 'eager: {"id":"slow:2","type":"step"'
}

run_tests

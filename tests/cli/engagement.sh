#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# refuses TEXT MESSAGE: both check and run, with the place, and before anything is written.
refuses() {
	printf '\n%s\n' "$1" >e.cfg
	exits 2 assay check e.cfg
	has err "e.cfg:2"
	has err "$2"
	exits 2 assay run e.cfg
	[ ! -e runs ]
}

test_a_bad_engagement_is_refused_with_its_place_and_remedy() {
	refuses 'colectors = ();' '"collectors"'
	refuses 'engagement = { scope = { enviroment = "x"; }; };' '"environment"'
	refuses 'engagement = { purpose = "certify"; };' readiness
	refuses 'mappers = [ "gapmap" ];' '"gap-map"'
	refuses 'schemes = [ "cis" ];' 'the nearest is "cis-'
	refuses 'collectors = [ "json" ];' 'list it under "reporters"'
	refuses 'collectors = ( { plugin = "runtime-config"; pth = "x"; } );' '"path"'
	refuses 'collectors = ( { plugin = "runtime-config"; path = 7; } );' path
	refuses 'collectors = ( { plugin = "runtime-config"; } );' path
	refuses 'schemes = ( { plugin = "nist-800-190"; revision = 1.10; } );' revision
	refuses 'reporters = ( { plugin = "json"; source = { date = "02/11/2026"; }; } );' date
	refuses 'reporters = ( { plugin = "json"; source = { applies_to = "stable"; }; } );' "identifies nothing"
	refuses 'reporters = ( { plugin = "json"; id = "a"; }, { plugin = "html"; id = "a"; } );' "used once"
	refuses 'reporters = ( { plugin = "json"; id = "../a"; } );' "cannot be this step's id"
	# shellcheck disable=SC2016
	refuses 'engagement = { name = "${nobody}"; };' nobody
	refuses 'engagement = { scope = { subjects = [ "a", "b" ]; }; }; collectors = ( { plugin = "runtime-config"; path = "x"; } );' "which subject"
	refuses 'engagement = { scope = { subjects = [ "coder" ]; }; }; collectors = ( { plugin = "runtime-config"; path = "x"; subject = "codr"; } );' '"coder"'
	refuses 'collectors = ( { plugin = "runtime-config"; path = "x"; timeout = 0; } );' "at once"
}

test_settings_that_would_hide_evidence_are_refused() {
	refuses 'engagement = { scope = { subjects = [ "a", "b" ]; }; }; mappers = ( { plugin = "gap-map"; subject = "a"; } );' "every subject"
	refuses 'collectors = ( { plugin = "runtime-config"; path = "x"; produces = [ ]; } );' "would be lost"
	refuses 'mappers = [ "gap-map", "gap-map" ];' "twice"
	echo 'schemes = [ "nist-800-190" ];' >e.cfg
	exits 0 assay check e.cfg
	has err "no requirement is judged"
}

test_a_bad_need_is_refused_with_its_line() {
	local need message
	echo 'schemes = ( { plugin = "scheme-file"; path = "s.cfg"; } );' >e.cfg
	while IFS='|' read -r need message; do
		printf 'scheme = { id = "s"; };\nrequirements = ( { id = "1"; title = "T"; needs = ( { %s } ); } );\n' "$need" >s.cfg
		exits 2 assay check e.cfg
		has err s.cfg:2
		has err "$message"
	done <<-'END'
		|exactly one of
		check = "a"; test = "b";|exactly one of
		check = "";|is empty
		any = ( );|is empty
		test = "a"; basis = "observed";|goes only with "check"
		check = "a"; equals = 1;|only with "record"
		record = "*"; field = "/a"; equals = 1;|one record type
		record = "acme.a"; field = "a"; equals = 1;|JSON pointer
		record = "acme.a"; field = "/a";|takes equals
		record = "acme.a"; field = "/a"; at_most = "24";|must be a number
	END
}

test_steps_that_cannot_be_planned() {
	local probe='probes = [ "process" ];' sandbox='{ launcher = [ "env", "{command}" ]; }'
	refuses "$probe sandbox = ( $sandbox, $sandbox );" "two sandboxes"
	refuses 'reporters = ( { plugin = "json"; subject = "coder"; } );' "scope.subjects"
	refuses 'mappers = ( { plugin = "runtime"; produces = [ "finding" ]; } );' "does not produce"
}

test_a_plugin_describes_its_options_types_and_checks() {
	exits 0 assay plugins scan
	has out 'path (path or a list; required)'
	has out 'default "high"; one of negligible'
	has out scan.finding
	has out image.vulnerabilities-within-policy
	exits 0 assay plugins command
	has out "needs --allow-exec"
}

test_bad_usage_exits_2() {
	echo 'reporters = [ "json" ];' >e.cfg
	mkdir full && touch full/mine
	local words
	while read -ra words; do
		exits 2 assay "${words[@]}"
		[ -s err ]
	done <<-END

		rnu e.cfg
		run
		run absent.cfg
		run e.cfg --frobnicate
		run e.cfg -j 0
		run e.cfg --as-of yesterday
		run e.cfg --set nobody=1
		run e.cfg --set nobody
		run e.cfg --sign e.cfg
		run e.cfg --fail-on open
		run e.cfg --fail-on gap
		run e.cfg --sign absent.pem
		run e.cfg -o full
		collect json
		collect runtime-config nonsense
		init nothing
		plugins nothing
		new-plugin widget w
		new-plugin mapper ../w
	END
	same "$(ls -A full)" mine
	[ ! -e runs ]
}

test_a_short_option_may_touch_its_value() {
	echo 'reporters = [ "json" ];' >-j.cfg
	exits 0 assay run -j2 -ohere -- -j.cfg
	[ -s here/result.json ]
}

test_help_and_version() {
	exits 0 assay --version
	grep -qE '^assay [0-9]' out
	exits 0 assay --help
	local command
	for command in init check run collect plugins explain diff report verify new-plugin; do
		assay --help | grep -q "^  $command "
		assay $command --help | grep -q "assay $command"
	done
}

test_paths_start_from_the_file_or_the_command_line() {
	mkdir -p "my job [1]/docs"
	echo one >"my job [1]/docs/é 1.txt" && echo two >"my job [1]/docs/2.txt" && echo three >here.txt
	cat >"my job [1]/e.cfg" <<-'END'
		engagement = { name = "${name} costs $$5"; };
		variables = { name = "It"; extra = "docs/2.txt"; };
		collectors = ( { plugin = "document"; kind = "a"; path = "docs/*.txt"; },
		               { plugin = "document"; kind = "b"; path = "${extra}"; } );
	END
	engage 0 "my job [1]/e.cfg" --set extra=here.txt --set name=That
	same "$(records input 'map(.path | sub(".*/"; "")) | sort')" '["2.txt","here.txt","é 1.txt"]'
	# shellcheck disable=SC2016
	same "$(jq -r .engagement.name run/run.json)" 'That costs $5'
	same "$(jq -c '[.steps[].id]' run/run.json)" '["document","document-2"]'
}

# Makes a small test report at each path.
reports_at() {
	local path
	for path; do
		mkdir -p "$(dirname "$path")"
		echo '<testsuite><testcase name="t"/></testsuite>' >"$path"
	done
}

test_two_stars_go_to_any_depth_and_through_each_folder_once() {
	local pattern wanted
	reports_at top/a.xml top/b/c.xml top/b/d/e/f.xml top/.hidden/g.xml beside/h.xml
	ln -s ../.. top/b/d/up
	ln -s ../beside top/linked
	ln -s self top/b/d/.self
	while read -r pattern wanted; do
		collect 0 test-records "path=$pattern"
		same "$(records input 'map(.path | split("/")[-1]) | join(" ")')" "$wanted" "$pattern"
	done <<-END
		top/**/*.xml a.xml c.xml f.xml h.xml
		top/** a.xml c.xml f.xml h.xml
		top/**.xml a.xml c.xml f.xml h.xml
		$PWD/top/**/**/e/*.xml f.xml
		top/*/*.xml c.xml h.xml
		top/.*/g.xml g.xml
	END
}

test_a_folder_that_a_glob_cannot_enter_fails_the_step() {
	local pattern mode ordinary=()
	[ "$(id -u)" != 0 ] || ordinary=(setpriv --bounding-set '-dac_override,-dac_read_search')
	reports_at top/open/t.xml top/shut/t.xml
	for mode in 000 444; do
		chmod $mode top/shut
		for pattern in 'top/*/t.xml' 'top/*/*.xml' 'top/**/t.xml'; do
			exits 3 "${ordinary[@]}" "$ASSAY" collect test-records "path=$pattern"
			has err "cannot look in top/shut/"
			has out top/open/t.xml
		done
	done
	exits 0 "${ordinary[@]}" "$ASSAY" collect test-records 'path=top/o*/t.xml'
}

test_a_missing_input_is_incomplete_and_outranks_fail_on() {
	cat >e.cfg <<-END
		schemes = [ "sandbox-boundary" ];
		collectors = ( { plugin = "runtime-config"; path = "pods/*.yaml"; } );
		mappers = [ "gap-map", "runtime" ];
		reporters = [ "json" ];
	END
	exits 3 assay check e.cfg
	has err "pods/*.yaml"
	engage 3 e.cfg --fail-on open
	same "$(records finding 'map(.status) | index("inconclusive") != null')" true
	same "$(jq -c '[.steps[] | select(.kind == "mapper").id]' run/run.json)" '["runtime","gap-map"]'
}

test_runs_are_numbered_and_linked() {
	echo 'reporters = [ "json" ];' >e.cfg
	assay run e.cfg && assay run e.cfg && assay run e.cfg
	same "$(find runs -mindepth 1 -maxdepth 1 -type d | wc -l)" 3
	same "runs/$(readlink runs/latest)" "$(find runs -mindepth 1 -maxdepth 1 -type d | sort -V | tail -n 1)"
	mkdir empty
	assay run e.cfg -o empty
	assay verify empty
}

test_each_unknown_prerequisite_is_asked_for() {
	local scope='scope = { workflow = "w"; };' assessor='assessor = "Fictional";' scheme='{ plugin = "nist-800-190"; revision = "2017-09"; }'
	asks() {
		echo "engagement = { purpose = \"readiness\"; $2 }; schemes = ( $3 ); mappers = [ \"gap-map\" ];" >e.cfg
		engage 3 e.cfg
		same "$(records clarification 'map(.missing) | join(",")')" "$1"
		same "$(records finding length) $(records request length)" "0 0"
	}
	asks scheme "$scope $assessor" '"sandbox-boundary"'
	asks revision "$scope $assessor" '"nist-800-190"'
	asks scope "$assessor" "$scheme"
	asks assessor "$scope assessor = \" \";" "$scheme"
}

test_init_never_overwrites() {
	local template
	for template in readiness questionnaire image-review boundary-review cluster-review; do
		exits 0 assay init $template $template
		has $template/engagement.cfg 'plugin = "terminal"; brief = true;'
		echo "# mine" >>$template/engagement.cfg
		exits 2 assay init $template $template
		has $template/engagement.cfg "# mine"
	done
}

test_colour_and_progress_only_on_a_terminal() {
	need_program script
	cat >e.cfg <<-END
		schemes = [ "sandbox-boundary" ];
		collectors = ( { plugin = "command"; argv = [ "sh", "-c", "sleep 0.5; echo '{\"type\":\"acme.x\",\"data\":{}}'" ]; } );
		mappers = [ "gap-map" ];
		reporters = [ "terminal" ];
	END
	local colour=$'\033\\[[0-9;]*m'
	assay run e.cfg --allow-exec >piped 2>&1
	lacks piped $'\033'
	lacks piped "Running command"
	TERM=xterm script -qec "'$ASSAY' run e.cfg --allow-exec" /dev/null >shown
	grep -q "$colour" shown
	has shown "Running command"
	NO_COLOR=1 TERM=xterm script -qec "'$ASSAY' run e.cfg --allow-exec" /dev/null >plain
	same "$(grep -c "$colour" plain)" 0
}

run_tests

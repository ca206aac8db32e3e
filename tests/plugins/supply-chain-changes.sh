#!/usr/bin/env bash
# The supply-chain mapper: what changed, who approved it, and whether it was retested.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/chain.sh
. "$SRC/tests/lib/chain.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

BOTH=$(image reviewed),$(image deployed)

# change NAME FILTER
change() { records change ".[] | select(.name == \"$1\") | $2"; }

# tested DIGEST LINE...: writes a TAP file, and prints its step.
tested() {
	printf '%s\n' "1..$(($# - 1))" "${@:2}" >"${TAP:-t.tap}"
	from test-records "${TAP:-t.tap}" \
		"source = { owner = \"QA\"; revision = \"1\"; date = \"${ON:-2026-11-20}\"; ${1:+applies_to = \"$1\";} };"
}
PASSED=('ok - sandbox.'{filesystem,network,process,residue})

test_content_target_mode_and_owner_are_changes_and_time_is_not() {
	local name
	for name in content mode owner time 'odd é"\x' z; do put "old/d/$name" one 644; done
	put old/$'d/\xff' one
	ln -s one old/d/link
	cp -a old new
	put new/d/content two
	put new/$'d/\xff' two
	chmod 600 new/d/mode
	ln -sfn two new/d/link
	layer_tar new --mtime=@99 >new.tar
	mkdir -p owned/d && cp new/d/owner owned/d
	tar -C owned --owner=7 --group=0 --numeric-owner -cf owned.tar d/owner
	make_image box:reviewed old
	make_image box:deployed new.tar owned.tar
	review "$BOTH"
	same "$(records change 'map("\(.change) \(.name) \(.fields | join("+"))") | join("; ")')" \
		"$(printf 'modified /d/%s; ' 'content content' 'link target' 'mode mode' 'owner owner')"'modified /d/\xff content'
}

test_changes_are_those_of_the_final_file_system() {
	put base/d/old one
	put base/a one
	ln base/a base/b
	put opaque/d/.wh..wh..opq
	put opaque/d/new two
	put opaque/.wh.a
	put again/again one
	put gone/.wh.again
	head -c 1024 /dev/zero >empty.tar
	make_image box:reviewed base again
	make_image box:deployed base again gone empty.tar again opaque
	review "$BOTH"
	same "$(changes)" "file removed /a; file added /d/new; file removed /d/old"
}

test_files_fold_under_their_package_and_odd_ones_stand_out() {
	moved_tag
	put netcat/usr/local/bin/helper helper 4755
	put netcat/usr/bin/.wh.git-shell
	mkdir -m 1777 netcat/drop
	CONFIG='{"User": "1000"}' make_image box:deployed base script netcat
	review "$BOTH"
	same "$(change netcat '"\(.kind) \(.change) \(.after) \(.step)"')" "package added 1.219-1 COPY netcat /"
	same "$(change /usr/bin/nc '[.package, .notable]')" '["netcat",null]'
	same "$(change /usr/bin/git-shell '[.change, .package, .notable]')" '["removed","git",true]'
	same "$(change /usr/local/bin/helper '[.detail, .retest.probes]')" \
		'["It is setuid",["filesystem","network","process","privileges","residue"]]'
	same "$(change /drop .change)$(change /usr/local .change)" added
}

test_an_upgrade_is_one_change_and_a_purge_another() {
	deb_package old git 1:2.39.5-0 /usr/bin/git
	deb_package old curl 7.88
	deb_package new git 1:2.39.6-0 /usr/bin/git
	printf 'Package: curl\nStatus: deinstall ok config-files\nVersion: 7.88\n\n' >>new/var/lib/dpkg/status
	make_image box:reviewed old
	make_image box:deployed new
	review "$BOTH"
	same "$(records change 'map(select(.kind == "package") | [.name, .change, .before, .after])')" \
		'[["git","modified","1:2.39.5-0","1:2.39.6-0"],["curl","removed","7.88",null]]'
}

test_config_changes_give_no_environment_value() {
	put layer/a
	CONFIG='{"User": "1000", "Env": ["A=same", "B=first-value"], "Labels": {"v": "1"}}' \
		make_image box:reviewed layer
	CONFIG='{"Env": ["A=same", "B=second-value", "C="], "Cmd": ["sh"]}' make_image box:deployed layer
	review "$BOTH"
	same "$(changes | tr -d ';' | xargs -n 3 | sort | paste -sd,)" \
		"config added Cmd,config added Env.C,config modified Env.B,config modified User,config removed Labels.v"
	same "$(change Env.B '[.before, .after, .retest.probes]')" '[null,null,["network","secrets","residue"]]'
	lacks run -value
}

test_the_latest_decision_on_the_digest_wins() {
	moved_tag
	local outcome said rows
	running "$DEPLOYED" >/dev/null
	while IFS='|' read -r outcome said rows; do
		read -ra rows <<<"$rows"
		review "$(from deployment pods.json)" "$(logged "${rows[@]/#D/$DEPLOYED}")"
		gives change-approved "$outcome" "$said"
	done <<-END
		holds|before any of the captured workers|D,approved,Board,2026-11-20 D,rejected,Board,2026-10-01 D,approved,Board,2026-11-01
		holds|returned to|D,rollback,Board,2026-11-09
		fails|revoked by Board|D,revoked,Board,2026-11-20 D,approved,Board,2026-11-01 D,approved,,2026-11-21
		fails|had started|D,approved,Board,2026-11-01 D,revoked,Board,2026-11-05 D,approved,Board,2026-11-11
		fails|approves no digest|$NAME:stable,approved,Board,2026-11-01 $REVIEWED,approved,Board,2026-11-01
		unknown|the day on which|D,approved,Board,2026-11-10
		unknown|before or after|D,approved,Board,2026-11-01 D,revoked,Board,2026-11-01
		unknown|no approver|D,approved,,2026-11-01
		unknown|after this review|D,approved,Board,2026-12-24
		unknown|not approved again|D,revoked,Board,2026-11-01 D,rollback,Board,2026-11-05
	END
}

test_a_later_rollback_is_mentioned_beside_the_approval() {
	moved_tag
	review "$BOTH" "$(logged "$DEPLOYED,approved,Board,2026-11-01" "$REVIEWED,rollback,Board,2026-11-20")"
	gives change-approved holds "On 2026-11-20 the log records a rollback to the reviewed image"
}

test_a_package_is_not_simply_removed_if_its_database_is_unreadable() {
	moved_tag
	printf '\0\1' >netcat/var/lib/dpkg/status
	make_image box:deployed base netcat
	review "$BOTH"
	same "$(change git .detail)" "Not all packages could be read, so it may be in both images"
}

test_an_unreadable_log_is_no_control_gap() {
	moved_tag
	echo 'not a log' >log.csv
	STATUS=3 assess "$(image deployed)" "$(from approvals log.csv)"
	stands change-approved=inconclusive
}

test_a_rollback_target_must_be_approved_and_readable() {
	moved_tag
	local approved=$BASE,approved,Board,2026-10-01
	review "$(image reviewed)" "$(image rollback box:base)" "$(running "$BASE")" "$(logged "$approved")"
	gives rollback-known holds
	gives deployed-is-reviewed holds "rollback target"
	review "$(image reviewed)" "$(image rollback box:base)" "$(running "$BASE")" \
		"$(logged "$approved" "$BASE,revoked,Board,2026-10-02")"
	gives rollback-known fails revoked
	gives deployed-is-reviewed fails
	review "$(image reviewed)" "$(image rollback box:base)" "$(running "$BASE")"
	gives rollback-known unknown
	gives deployed-is-reviewed fails
	review "$(digest rollback "$BASE")" "$(logged "$approved")"
	gives rollback-known unknown "could not be read"
	review "$(logged "$approved" "$BASE,rollback,Board,2026-10-05")"
	gives rollback-known unknown
}

test_an_approval_does_not_close_a_change() {
	moved_tag
	assess "$BOTH" "$(logged "$DEPLOYED,approved,Board,2026-11-01")"
	stands change-approved=documented change-retested=evidence-gap
	records request '.[] | select(.blocks | index("image-supply-chain/change-retested")).what' >plan
	has plan "Retest $DEPLOYED: run the probes filesystem, network, process and residue"
}

test_tests_of_the_reviewed_digest_turn_stale_and_the_plan_asks_for_the_retest() {
	moved_tag
	echo 'scheme = { id = "s"; revision = "1"; };
		requirements = ( { id = "tested"; title = "Tested"; needs = ( { test = "*network"; } ); } );' >s.cfg
	local SCHEMES && SCHEMES="\"image-supply-chain\", $(from scheme-file s.cfg)"
	assess "$(image reviewed)" "$(running "$REVIEWED")" "$(tested "$REVIEWED" "${PASSED[@]}")"
	stands tested=demonstrated change-retested=demonstrated
	assess "$BOTH" "$(running "$DEPLOYED")" "$(tested "$REVIEWED" "${PASSED[@]}")"
	stands tested=evidence-gap change-retested=evidence-gap
	gives change-retested unknown "network (not run on this digest)"
	records request '.[].what' >plan
	has plan "Retest $DEPLOYED"
	assess "$BOTH" "$(running "$DEPLOYED")" "$(TAP=old.tap tested "$REVIEWED" "${PASSED[@]}")" \
		"$(tested "$DEPLOYED" "${PASSED[@]}")"
	stands change-retested=demonstrated
}

test_probes_retest_the_digest_to_which_they_are_tied() {
	make_ground
	use_bwrap tight
	put layer/a
	make_image box:reviewed layer
	local old=$MANIFEST_DIGEST outcome basis digest tie
	CONFIG='{"Labels": {"v": "2"}}' make_image box:deployed layer
	review "$BOTH"
	while read -r outcome basis digest; do
		tie=${digest:+applies_to = \"$digest\";}
		cat e.cfg - >probed.cfg <<-END
			sandbox = { launcher = [ $(printf '"%s", ' "${LAUNCHER[@]}") "{command}" ]; workspace = "/work"; };
			probes = ( { plugin = "residue"; source = { $tie }; } );
		END
		sed -i 's/purpose = "review";/& authorisation = { by = "Owner"; environment = "test"; until = "9999-01-01"; };/' probed.cfg
		engage 0 probed.cfg --allow-exec </dev/null
		gives change-retested "$outcome" "$basis" residue
	done <<-END
		holds stated $MANIFEST_DIGEST
		unknown observed $old
		holds stated
	END
}

test_every_item_of_the_retest_list_must_pass_on_the_new_digest() {
	moved_tag
	review "$BOTH" "$(tested "$DEPLOYED" "${PASSED[@]:0:3}" 'ok - residues')"
	gives change-retested unknown "list: residue (no result)"
	local expired && expired=$(ON=2025-01-01 TAP=old.tap tested "$DEPLOYED" "${PASSED[@]}")
	review "$BOTH" "$expired"
	gives change-retested unknown "network (its result is not current)"
	assess "$BOTH" "$expired" "$(tested "$DEPLOYED" "${PASSED[@]:0:3}" 'ok - no residual state')"
	stands change-retested=demonstrated
	review "$BOTH" "$(tested "" "${PASSED[@]}")"
	gives change-retested unknown
	review "$BOTH" "$(tested "$DEPLOYED" "${PASSED[@]}" 'ok - network over udp # SKIP')"
	gives change-retested unknown "did not decide"
	review "$BOTH" "$(tested "$DEPLOYED" "${PASSED[@]}" 'not ok - Network over udp')"
	gives change-retested fails
	MAPPER='retests = { residue = [ "*cleanup*" ]; };' \
		review "$BOTH" "$(tested "$DEPLOYED" "${PASSED[@]:0:3}" 'ok - cleanup')"
	gives change-retested holds
	STATUS=2 MAPPER='retests = { netwrk = "*"; };' review "$BOTH"
	has err 'the nearest is "network"'
}

test_a_missing_approval_cites_the_log() {
	moved_tag
	review "$BOTH" "$(logged "$REVIEWED,approved,Board,2026-11-01")"
	gives change-approved fails
	same "$(jq -rn '[inputs] | INDEX(.id) as $all | .[].data | select(.check == "image.change-approved")
		| $all[.evidence[0]].data.path' records.jsonl)" log.csv
}

test_an_untried_case_keeps_a_retest_open_only_if_its_check_needs_it() {
	moved_tag
	local name code wanted
	while read -r name code wanted; do
		jq -nc --arg name "$name" --arg code "$code" --arg digest "$DEPLOYED" '
			{case: "files", result: "denied"}, {case: $name, result: "incomplete", code: $code}
			| {type: "probe.observation", data: (. + {probe: "residue", expected: "denied",
				resource: "A marker", reason: "as written", images: [$digest],
				claim: {cases: ["files", "process"], text: "Nothing was left"}})}' >seen.jsonl
		review "$BOTH" "$(tested "$DEPLOYED" "${PASSED[@]:0:3}")"
		sed -i 's/^collectors = (/& { plugin = "command"; argv = [ "cat", "seen.jsonl" ]; produces = [ "probe.observation" ]; },/' e.cfg
		engage 0 e.cfg --as-of 2026-12-01 --allow-exec </dev/null
		gives change-retested "$wanted"
	done <<-END
		time untried holds
		process untried unknown
		mount:/srv outcome unknown
	END
}

run_tests

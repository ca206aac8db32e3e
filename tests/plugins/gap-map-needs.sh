#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"

test_no_evidence_demonstrates_nothing() {
	require check 'check = "c";'
	require document 'document = "design";'
	require opinion 'opinion = "tester";'
	require test 'test = "*";'
	require record 'record = "acme.pool"; field = "/age"; at_most = 1;'
	require any 'any = ( { test = "*"; }, { opinion = "tester"; } );'
	require none
	judge 0
	statuses check=evidence-gap document=evidence-gap opinion=external-opinion test=evidence-gap \
		record=evidence-gap any=external-opinion none=evidence-gap
	same "$(records request '[.[].blocks[]] | unique | length')" 7
	same "$(records request 'all(.owner and .revisit_when)')" true
	same "$(records finding 'all(.owner and .limit and .revisit_when)')" true
}

test_a_check_must_hold_for_every_target() {
	local name
	for name in all one unknown stated; do require $name "check = \"$name\";"; done
	{
		result all holds configured a && result all holds configured b
		result one holds configured a && result one fails configured b && result one unknown configured c
		result unknown holds configured a && result unknown unknown configured b
		result stated holds stated
	} | supply facts
	judge 0
	statuses all=demonstrated one=control-gap unknown=inconclusive stated=documented
	same "$(finding s/one '[.detail, .counterevidence]')" '["b: it fails.",[]]'
	same "$(finding s/stated .reviewed)" false
}

test_basis_limits_what_passes_but_not_what_fails() {
	local name
	for name in configured failing both partly; do require $name "check = \"$name\"; basis = \"observed\";"; done
	require reverse 'check = "seen"; basis = "configured";'
	{
		result configured holds configured
		result failing fails configured
		result both holds configured a && result both holds observed sandbox
		result partly holds configured a && result partly holds configured b && result partly holds observed a
		result seen holds observed
	} | supply facts
	judge 0
	statuses configured=evidence-gap failing=control-gap both=demonstrated partly=evidence-gap reverse=evidence-gap
}

test_an_observation_settles_only_a_configured_unknown() {
	local name
	for name in settled elsewhere unseen old staged; do require $name "check = \"$name\";"; done
	{
		result settled unknown configured a && result settled holds observed sandbox
		result elsewhere unknown configured a && result elsewhere holds configured b && result elsewhere holds observed b
		result unseen holds configured a && result unseen unknown observed sandbox
		result old unknown configured && result staged unknown configured
	} | supply facts
	result old holds observed | supply old 'source = { date = "2020-01-01"; };'
	result staged holds observed | supply staged 'source = { environment = "staging"; };'
	judge 0
	statuses settled=demonstrated elsewhere=inconclusive unseen=inconclusive old=inconclusive staged=documented
}

test_a_conflict_keeps_both_sides() {
	require r 'check = "c";'
	{ result c holds configured a && result c fails observed sandbox; } | supply facts
	judge 0
	statuses r=control-gap
	local side
	for side in evidence:fails counterevidence:holds; do
		same "$(jq -r ".findings[0].${side%:*}[] as \$id | .checks[] | select(.id == \$id).outcome" run/result.json)" "${side#*:}"
	done
	same "$(records disagreement 'map(.kind)')" '["conflict"]'
}

test_many_targets_are_cited_as_one_summary() {
	require r 'check = "c";'
	require t 'test = "t*";'
	local n
	{ for n in {1..20}; do result c holds configured "$n" && tested "t$n" passed; done && result c fails configured 21; } |
		supply facts "source = { $KEPT };"
	judge 0
	same "$(records finding 'map(.evidence | length)')" '[1,1]'
	same "$(records check.summary 'map([.holds, .fails, (.evidence | length)])')" '[[20,1,21]]'
	same "$(records evidence.summary 'map(.evidence | length)')" '[20]'
}

test_documents_are_at_best_documented() {
	echo words >d.txt
	require read 'document = "read";'
	require unread 'document = "unread";'
	require covered 'document = "narrow";'
	require outside 'document = "narrow";'
	collector "plugin = \"document\"; kind = \"read\"; path = \"d.txt\"; reviewed_by = \"Lead\"; source = { $KEPT };"
	collector "plugin = \"document\"; kind = \"unread\"; path = \"d.txt\"; source = { $KEPT };"
	collector "plugin = \"document\"; kind = \"narrow\"; path = \"d.txt\"; covers = [ \"s/covered\" ]; source = { $KEPT };"
	judge 0
	statuses read=documented unread=documented covered=documented outside=evidence-gap
	same "$(records finding 'map(.reviewed)')" '[true,false,false,null]'
	finding s/unread .detail | grep -q "no one is named"
}

test_an_opinion_needs_a_conclusion_and_a_verified_credential() {
	local role good='"conclusion":"favourable","credential":"Fictional","verified_by":"Buyer"'
	for role in good unverified adverse vague; do require $role "opinion = \"$role\";"; done
	supply opinions "source = { $KEPT };" <<-END
		document {"kind":"opinion","role":"good",$good}
		document {"kind":"opinion","role":"unverified","conclusion":"favourable","credential":"Fictional"}
		document {"kind":"opinion","role":"adverse",$good}
		document {"kind":"opinion","role":"adverse","conclusion":"adverse"}
		document {"kind":"opinion","role":"vague","credential":"Fictional","verified_by":"Buyer"}
	END
	judge 0
	statuses good=documented unverified=external-opinion adverse=control-gap vague=inconclusive
	same "$(finding s/adverse '.counterevidence | length')" 1
}

test_every_matching_test_must_pass() {
	local name
	for name in pass skip fail none; do require $name "test = \"$name.*\";"; done
	{
		tested pass.1 passed && tested pass.2 passed
		tested skip.1 passed && tested skip.2 skipped
		tested fail.1 passed && tested fail.1 failed && tested fail.2 skipped
	} | supply tests "source = { $KEPT };"
	judge 0
	statuses pass=demonstrated skip=inconclusive fail=control-gap none=evidence-gap
}

test_record_comparisons() {
	local r='record = "acme.pool";'
	require most "$r field = \"/age\"; at_most = 24;"
	require least "$r field = \"/age\"; at_least = 12.5;"
	require equals "$r field = \"/tls/on\"; equals = true;"
	require one "$r field = \"/name\"; one_of = [ \"a-1\", \"a-2\" ];"
	require glob "$r field = \"/name\"; matches = \"*-1\";"
	require absent "$r field = \"/only\"; equals = 1;"
	require text "$r field = \"/text\"; at_most = 24;"
	require null "$r field = \"/null\"; equals = false;"
	supply pools <<-END
		acme.pool {"name":"a-1","age":24,"tls":{"on":true},"only":1,"text":"3","null":null}
		acme.pool {"name":"a-2","age":12.0,"tls":{"on":true},"text":"3","null":null}
	END
	judge 0
	statuses most=demonstrated least=control-gap equals=demonstrated one=demonstrated glob=control-gap \
		absent=inconclusive text=inconclusive null=inconclusive
	finding s/least .detail | grep -qE 'it is 12.0 for "a-2" \(.*pools.jsonl:2\)'
	finding s/absent .detail | grep -qF 'it is absent for "a-2"'
	records request '.[] | select(.blocks == ["s/glob"]).what' | grep -qF '"a-2"'
}

test_a_number_is_not_rounded_into_a_pass() {
	require r 'record = "acme.pool"; field = "/age"; at_most = 24;'
	echo 'acme.pool {"age":24.000000000000004}' | supply pools
	judge 0
	statuses r=control-gap
}

test_what_rests_on_a_statement_is_at_best_documented() {
	require derived 'check = "derived";'
	require document 'record = "document"; field = "/kind"; equals = "design";'
	{ result claimed holds stated && echo 'document {"kind":"design"}'; } | supply words "source = { $KEPT };"
	judge 0
	jq -r 'select(.type == "check") | "check \(.data + {check: "derived", basis: "configured", evidence: [.id]})"' \
		records.jsonl | supply later
	judge 0
	statuses derived=documented document=documented
	same "$(records finding 'map(.reviewed)')" '[false,false]'
}

test_an_adverse_opinion_is_not_lost_to_a_mistyped_covers() {
	local role good='"conclusion":"favourable","credential":"Fictional","verified_by":"Buyer"'
	for role in mistyped elsewhere mixed; do require $role "opinion = \"$role\";"; done
	supply opinions "source = { $KEPT };" <<-END
		document {"kind":"opinion","role":"mistyped",$good}
		document {"kind":"opinion","role":"mistyped","conclusion":"adverse","covers":["s/mistpyed"]}
		document {"kind":"opinion","role":"elsewhere",$good}
		document {"kind":"opinion","role":"elsewhere","conclusion":"adverse","covers":["other/1","s/mix*"]}
		document {"kind":"opinion","role":"mixed",$good}
		document {"kind":"opinion","role":"mixed","conclusion":"qualified"}
	END
	judge 0
	statuses mistyped=inconclusive elsewhere=documented mixed=documented
	has err 'the nearest is "s/mistyped"'
	same "$(finding s/mixed '.counterevidence | length')" 1
}

test_a_need_that_cannot_mean_what_it_says_is_refused() {
	require r 'document = "opinion";'
	judge 2
	has err 'opinion = "ROLE"'
	rm requirements
	require r 'record = "acme.pool"; field = "/n"; one_of = [ ];'
	judge 2
	has err '"one_of" is empty'
}

test_an_unmet_any_offers_every_way() {
	require either 'any = ( { test = "t"; }, { opinion = "tester"; } );'
	judge 0
	finding s/either .detail | grep -q 'No test record .* outside tester'
	records request '.[].what' | grep -q 'outside tester.* Or: Supply results of tests'
	require only 'opinion = "tester";'
	judge 0
	same "$(records request 'map(.blocks)')" '[["s/either","s/only"]]'
	records request '.[].what' | grep -q ' Or, for s/either: Supply results of tests'
}

test_checks_that_await_the_image_ask_for_it_once() {
	local name
	for name in non-root no-secrets intact pinned; do require $name "check = \"image.$name\";"; done
	MAPPERS='"supply-chain",' judge 0
	same "$(records request 'map(.blocks)')" '[["s/non-root","s/no-secrets","s/intact"],["s/pinned"]]'
}

test_any_takes_its_best_branch_unless_one_fails() {
	require best 'any = ( { document = "absent"; }, { check = "good"; } );'
	require gap 'any = ( { check = "good"; }, { any = ( { check = "bad"; }, { check = "good"; } ); } );'
	{ result good holds configured && result bad fails configured; } | supply facts
	judge 0
	statuses best=demonstrated gap=control-gap
	same "$(records request '[.[].blocks[]]')" '["s/gap"]'
}

test_requests_merge_and_come_in_order_of_what_they_unblock() {
	require 1 'test = "t";'
	require 2 'document = "design"; what = "the design";'
	require 3 'document = "design"; what = "a drawing"; owner = "Architect";'
	judge 0
	same "$(records request 'map([.blocks, .owner])')" '[[["s/2","s/3"],"Architect"],[["s/1"],"Platform"]]'
}

test_a_benchmarks_pass_does_not_settle_an_unknown_check() {
	require unknown 'any = ( { check = "u"; }, { test = "kube-bench/1"; } );'
	require nested 'any = ( { any = ( { test = "docker-*"; } ); }, { any = ( { check = "u"; } ); } );'
	require unrun 'any = ( { check = "u"; }, { test = "docker-bench/9"; } );'
	require alone 'any = ( { check = "absent"; }, { test = "kube-bench/1"; } );'
	require own 'any = ( { check = "u"; }, { test = "kube-bench/1"; }, { test = "own"; } );'
	{
		result u unknown configured
		tested kube-bench/1 passed && tested docker-bench/1 passed && tested own passed
	} | supply facts "source = { $KEPT };"
	judge 0
	statuses unknown=inconclusive nested=inconclusive unrun=inconclusive alone=demonstrated own=demonstrated
	has <(finding s/unknown .detail) "box: it unknown. The benchmark's pass does not settle this"
	lacks <(records request '.[].what') bench
}

test_one_run_of_a_benchmark_is_asked_for_once() {
	local id
	for id in 1 2; do
		require "missing-$id" "test = \"docker-bench/$id\";"
		require "manual-$id" "test = \"kube-bench/$id\";"
		tested "kube-bench/$id" skipped >>lines
	done
	supply facts "source = { $KEPT };" <lines
	judge 0
	same "$(records request 'map(.blocks) | sort')" '[["s/manual-1","s/manual-2"],["s/missing-1","s/missing-2"]]'
	has <(records request '.[].what') "Supply the JSON results of docker-bench."
}

test_a_failure_names_the_tests_and_the_other_target() {
	require one 'test = "a.*";'
	require two 'test = "b.*";'
	require both 'check = "acme.sealed";'
	{
		tested a.good passed && tested a.bad failed
		tested b.first failed && tested b.second failed
		result acme.sealed fails configured left && result acme.sealed fails configured right
	} | supply facts
	judge 0
	records request '.[].what' >plan
	has plan "Correct what makes the test a.bad fail, and run it again."
	has plan "Correct what makes the tests b.first and b.second fail, and run them again."
	same "$(finding s/both .detail)" "left: it fails. The check also fails for right."
}

run_tests

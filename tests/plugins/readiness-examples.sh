#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

example() { engage "$1" "$SRC/examples/$2/engagement.cfg" --as-of 2026-12-01 "${@:3}"; }
statuses() { records finding "map(select(.requirement | IN($1)) | .requirement + \" \" + .status)[]"; }

test_the_readiness_review_shows_what_its_readme_says() {
	example 0 readiness
	lacks err warning
	same "$(records finding length)" 24
	diff <(statuses '"4.3.4", "4.3.5", "4.4.1", "4.4.2", "4.4.3", "4.4.4", "4.5.2", "4.5.4", "4.5.5"') - <<-EOF
		4.3.4 not-applicable
		4.3.5 external-opinion
		4.4.1 evidence-gap
		4.4.2 inconclusive
		4.4.3 control-gap
		4.4.4 control-gap
		4.5.2 documented
		4.5.4 inconclusive
		4.5.5 demonstrated
	EOF
	same "$(finding nist-800-190/4.6 .decision.kind)" deferred
	has run/report.md "Supply the image policy"
	has run/report.html "Supply the image policy"
}

test_certified_isolation_yields_only_questions() {
	example 3 certified-isolation
	same "$(jq -c '[.findings, .requests, (.clarifications | map(.missing))]' run/result.json)" \
		'[[],[],["scheme","assessor"]]'
}

test_three_schemes_ask_for_each_missing_document_once() {
	local kind
	example 0 three-schemes
	same "$(records finding 'map(.scheme) | unique | length')" 3
	for kind in $(records finding '[.[].needs[] | select(.kind == "document" and .evidence == []).name] | unique[]'); do
		same "$(records request "map(select(.what | contains(\"\\\"$kind\\\"\"))) | length")" 1 "$kind"
	done
	same "$(records request '.[] | select(.what | contains("secrets-management")).blocks')" \
		'["nist-800-190/4.1.4","owasp-aisvs/C9.5.4"]'
}

test_the_consultancy_needs_no_c() {
	example 2 consultancy
	example 0 consultancy --allow-exec
	same "$(records finding 'map(.status) | join(" ")')" \
		"control-gap demonstrated demonstrated inconclusive evidence-gap external-opinion evidence-gap"
}

test_the_template_asks_first_and_then_assesses() {
	exits 0 assay init readiness review
	exits 3 assay check review/engagement.cfg
	engage 3 review/engagement.cfg
	same "$(records clarification 'map(.missing)')" '["revision","scope","assessor"]'
	engage 0 readiness --set revision=2017-09 --set assessor=Example --set boundary=Worker
	same "$(records finding length)" 24
}

test_every_step_that_the_template_suggests_is_valid() {
	exits 0 assay init readiness
	sed -i -E 's/^( *)# (,? ?\{| {2,}[a-z{]|[a-z]+ = )/\1\2/' engagement.cfg
	exits 3 assay check engagement.cfg
	has err "design.pdf: no such file"
}

run_tests

#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sheets.sh
. "$SRC/tests/lib/sheets.sh"

# suggest STATUS SCHEMES
suggest() {
	echo "schemes = ( $2 ); mappers = [ \"runtime\", \"supply-chain\", \"gap-map\" ];
		reporters = [ \"mapping\" ];" >e.cfg
	engage "$1" e.cfg
}

# Prints how many of a file's model-labelled questions have a right need among their suggestions.
hits() {
	local file=$SRC/tests/reports/mapping/$1.csv
	suggest 0 "{ plugin = \"scheme-file\"; path = \"$file\"; }"
	same "$(rows run/mapping.xlsx Mapping 'map(.suggested | split("\n") | length) | max')" 3
	paste <(sed '1d; s/.*,//' "$file") <(rows run/mapping.xlsx Mapping '.[] | [.suggested, .question] | @tsv') |
		jq -Rn '[inputs | split("\t") | (.[0] | split("|")) as $right |
			select($right - (.[1] | split("\\n")) != $right)] | length' | tee /dev/stderr
}

test_the_questions_used_for_tuning_get_the_right_need() {
	[ "$(hits tuning)" -ge 57 ]
}

# Tuning to these would make the README's figure worthless. The floor is a little below that figure
# because the bundled schemes' wording also moves the ranking.
test_held_out_questions_get_the_right_need() {
	[ "$(hits held-out)" -ge 37 ]
}

test_british_and_american_spellings_get_the_same_suggestions() {
	printf '%s\n' id,question 1,Virtualisation? 2,Virtualization? 3,Utilisation? 4,Utilization? >q.csv
	suggest 0 '{ plugin = "scheme-file"; path = "q.csv"; }'
	same "$(rows run/mapping.xlsx Mapping 'map(.suggested | split("\n")[0])')" \
		'["check: runtime.own-kernel","check: runtime.own-kernel","document: capacity-plan","document: capacity-plan"]'
}

test_a_suggestion_counts_for_nothing_until_it_is_copied() {
	printf '%s\n' id,question,needs '1,Does code run as root?,' '2,Is there a design?,document: architecture' \
		'3,"Wibble ""OR"" (NEAR* ^wobble?",' >q.csv
	suggest 0 '{ plugin = "scheme-file"; path = "q.csv"; }'
	same "$(rows run/mapping.xlsx Mapping 'map([.id, .needs, (.suggested | contains("check: runtime.non-root"))])')" \
		'[["1","",true],["3","",false]]'
	has <(rows run/mapping.xlsx Mapping '.[0].reason') 'Matches "'
	cp run/mapping.xlsx .
	suggest 0 '{ plugin = "scheme-file"; path = "q.csv"; mapping = "mapping.xlsx"; }'
	same "$(records requirement 'map(.needs | length)')" '[0,1,0]'
	rows mapping.xlsx Mapping '["id", "needs"], (.[] | [.id, .suggested]) | @csv' >copied.csv
	suggest 0 '{ plugin = "scheme-file"; path = "q.csv"; mapping = "copied.csv"; }'
	same "$(records requirement '.[0].needs | any(.check == "runtime.non-root")')" true
}

test_one_worksheet_maps_several_schemes() {
	local both='{ plugin = "scheme-file"; id = "a"; path = "q.csv"; MAPPING }, { plugin = "scheme-file"; id = "b"; path = "q.csv"; MAPPING }'
	printf 'id,question\n1,Are logs kept?\n' >q.csv
	suggest 0 "${both//MAPPING/}"
	same "$(rows run/mapping.xlsx Mapping 'map(."scheme id")')" '["a","b"]'
	printf 'id,needs,scheme id\n1,document: monitoring,b\n1,,a\n' >m.csv
	suggest 0 "${both//MAPPING/mapping = \"m.csv\";}"
	same "$(records requirement 'map(.needs | length)')" '[0,1]'
	suggest 2 '{ plugin = "scheme-file"; path = "q.csv"; mapping = "m.csv"; }'
	has err 'no row has the scheme id "q"'
}

run_tests

#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

OSCAL=$SHARED/public/oscal
NIST=$OSCAL/NIST_SP-800-53_rev5_
CATALOGUE=${NIST}MODERATE-baseline-resolved-profile_catalog-min.json

# load STATUS SETTINGS
load() {
	echo "schemes = ( { plugin = \"scheme-file\"; $2 } ); mappers = [ \"gap-map\" ];" >e.cfg
	engage "$1" e.cfg
}

refused() {
	load 2 "$1"
	has err "$2"
}

ids() { records requirement 'map(.id) | join(" ")'; }

test_a_scheme_file_states_its_own_id_and_revision() {
	printf '%s\r\n' 'scheme = { id = "terms"; revision = "2026.1"; };' 'requirements = (' \
		'{ id = "A.1"; title = "Décrit"; needs = ( { document = "design"; } ); } );' |
		iconv -f UTF-8 -t UTF-16 >terms.txt
	load 0 'path = "terms.txt";'
	same "$(finding terms/A.1 '[.title, .status]')" '["Décrit","evidence-gap"]'
	refused 'path = "terms.txt"; revision = "2025";' 'the scheme states "2026.1"'
	load 3 'path = "absent.cfg";'
}

test_a_questionnaire_keeps_every_question() {
	cat >"Sécurité Q1.csv" <<-'EOF'
		Reference,SQ-7
		No.,Question,Description,Answer,Responsible
		A. Isolation,,,,
		1.10,Is code isolated?,From the host,Yes,Platform
		1.2,,Are logs kept?,Yes,
	EOF
	load 0 'path = "Sécurité Q1.csv"; revision = "7";'
	same "$(records finding 'map([.scheme, .requirement, .title, .status] | join("|")) | join(", ")')" \
		"Securite-Q1|1.10|Is code isolated?|evidence-gap, Securite-Q1|1.2|Are logs kept?|evidence-gap"
	same "$(records unexamined '.[0].what')" "Sécurité Q1.csv:3: A. Isolation"
	load 0 'path = "Sécurité Q1.csv"; id = "customer";'
	same "$(records scheme '.[0].id')" customer
}

test_a_cover_sheet_is_not_taken_for_the_questions() {
	local text='<c t="str"><v>%s</v></c>' cover questions
	# shellcheck disable=SC2059
	printf -v cover "<row>$text$text</row>" Reference SQ-7
	# shellcheck disable=SC2059
	printf -v questions "<row>$text$text</row>" Ref Question Q1 "Is code isolated?"
	"$PYTHON" "$SRC/tests/lib/workbook.py" s.xlsx "Cover=<sheetData>$cover</sheetData>" \
		"Questions=<sheetData>$questions</sheetData>"
	load 0 'path = "s.xlsx";'
	same "$(ids)" Q1
}

test_a_cell_can_hold_every_kind_of_need() {
	cat >s.csv <<-'EOF'
		id,title,needs
		1,a,"Check: runtime.non-root (Observed), document: Threat model
		test: Net.* or opinion: pen-tester"
		2,b,"record: acme.pool /age at most 24; record: acme.pool /kind one_of a, 2, ""3"""
	EOF
	load 0 'path = "s.csv";'
	same "$(records requirement '.[0].needs')" \
		'[{"check":"runtime.non-root","basis":"observed"},{"document":"threat-model"},{"any":[{"test":"Net.*"},{"opinion":"pen-tester"}]}]'
	same "$(records requirement '.[1].needs | [.[0].at_most, .[1].one_of]')" '[24,["a",2,"3"]]'
}

test_a_faulty_table_is_refused_with_its_line() {
	local rows message
	while IFS='|' read -r rows message; do
		printf 'id,title,needs\n%b' "$rows" >s.csv
		refused 'path = "s.csv";' "$message"
	done <<-'EOF'
		|s.csv: no row has both an id and a title
		1,a,\n1,b,|s.csv:3: duplicate id "1", first used on line 2
		,Is it safe?,|s.csv:2: this requirement has no id
		1,,document: x|s.csv:2: this requirement has no title
		1,a,architecture|s.csv:2: "architecture" is not a need
		1,a,check: x (seen)|"basis" cannot be "seen"
		1,a,record: acme.pool|lacks a field or comparison
		1,a,record: acme.pool /age at_most old|must be a number
		1,a,document: a or b|give each its kind
		1,a,test: a.* document: b|put ; or "or" between
	EOF
}

test_the_nist_catalogue_and_its_profiles() {
	need_shared
	load 0 "path = \"$CATALOGUE\"; scheme = \"nist\";"
	same "$(records finding '[length, (map(.status) | unique)]')" '[287,["evidence-gap"]]'
	same "$(records scheme '.[0].revision')" 5.1.1+u4
	same "$(records requirement '.[] | select(.id == "ac-2.1").text')" \
		"Support the management of system accounts using [automated mechanisms]."
	load 0 "path = \"$CATALOGUE\"; profile = \"${NIST}MODERATE-baseline_profile.json\";"
	same "$(records requirement length)" 287
	load 0 "path = \"$CATALOGUE\"; profile = \"${NIST}LOW-baseline_profile.json\";"
	same "$(records requirement 'map(.id) | [length, sort]')" \
		"$(jq -c '[.. | ."with-ids"? // empty | .[]] | [149, sort]' "${NIST}LOW-baseline_profile.json")"
	load 0 "path = \"$OSCAL/basic-catalog.json\";"
	same "$(ids)" "s1.1.1 s1.1.2 s2.1.1 s2.1.2"
	refused "path = \"${NIST}LOW-baseline_profile.json\";" 'a profile goes in "profile"'
}

small_catalogue() {
	cat >c.json <<-'EOF'
		{"catalog": {"metadata": {"version": "1"}, "groups": [{"controls": [
		  {"id": "ac-1", "title": "One", "params": [{"id": "p", "label": "a time"}],
		   "parts": [{"name": "statement", "prose": "Within {{ insert: param, p }}."}],
		   "controls": [{"id": "ac-1.1", "title": "More"}, {"id": "ac-1.2", "title": "Most"}]},
		  {"id": "ac-2", "title": "Gone", "props": [{"name": "status", "value": "withdrawn"}]},
		  {"id": "sc-1", "title": "Other"}]}]}}
	EOF
}

profile() { echo "{\"profile\": {\"imports\": [{$1}]${2:+, $2}}}" >p.json; }

test_a_profile_selects_by_id_pattern_and_children() {
	local both='path = "c.json"; profile = "p.json";'
	small_catalogue
	profile '"include-all": {}, "exclude-controls": [{"matching": [{"pattern": "*.?"}]}]'
	load 0 "$both"
	same "$(ids)" "ac-1 sc-1"
	profile '"include-controls": [{"with-ids": ["ac-1"], "with-child-controls": "yes"}]' \
		'"modify": {"set-parameters": [{"param-id": "p", "values": ["a day"]}]}'
	load 0 "$both"
	same "$(ids) $(records requirement '.[0].text')" "ac-1 ac-1.1 ac-1.2 Within [a day]."
	profile '"include-controls": [{"with-ids": ["ac-1", "zz-9"]}]'
	refused "$both" 'p.json: it selects "zz-9", which the catalogue lacks'
	profile '"include-controls": [{"with_ids": ["ac-1"]}]'
	refused "$both" 'a selection has no list'
	sed -i s/sc-1/ac-1/ c.json
	refused 'path = "c.json";' 'c.json: duplicate id "ac-1"'
}

test_a_mapping_adds_needs_and_leaves_the_rest_as_gaps() {
	small_catalogue
	profile '"include-controls": [{"matching": [{"pattern": "ac-*"}]}]'
	cat >m.cfg <<-'EOF'
		scheme = { id = "ours"; interpreter = "Security"; };
		requirements = ( { id = "AC-1(1)"; owner = "Ops"; needs = ( { opinion = "auditor"; } ); },
		                 { id = "sc-1"; needs = ( { document = "design"; } ); } );
	EOF
	load 0 'path = "c.json"; profile = "p.json"; mapping = "m.cfg";'
	same "$(finding ours/ac-1.1 '[.status, .owner]') $(finding ours/ac-1)" '["external-opinion","Ops"] evidence-gap'
	printf 'Control,Needs\nsc-1,document: a\nsc-1,test: b\n' >m.csv
	load 0 'path = "c.json"; mapping = "m.csv";'
	same "$(finding c/sc-1 '.needs | map(.name)')" '["a","b"]'
	echo 'sc-2,test: c' >>m.csv
	refused 'path = "c.json"; mapping = "m.csv";' 'm.csv:4: the scheme has no requirement "sc-2"'
	load 3 'path = "c.json"; mapping = "absent.csv";'
	same "$(records requirement length)" 0
}

test_common_headings_and_a_table_in_markdown() {
	local heading
	for heading in 'Q#|Question text' 'Identifier|Requirement text' 'Control ID|Control Specification'; do
		printf '| %s |\n|---|:-:|\n| 1 | Is code isolated? |\n' "$heading" >s.md
		load 0 'path = "s.md";'
		same "$(records requirement 'map([.id, .title])')" '[["1","Is code isolated?"]]'
	done
}

run_tests

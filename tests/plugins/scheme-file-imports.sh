#!/usr/bin/env bash
# Which requirements come from a CISO Assistant library or an OSCAL catalogue.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

LIBRARY=$SRC/tests/fuzz/cases/library/terms.yaml

# import STATUS FILE [SETTINGS]
import() {
	echo "schemes = ( { plugin = \"scheme-file\"; path = \"$2\"; scheme = \"s\"; ${3:-} } );" >e.cfg
	engage "$1" e.cfg
}

test_each_assessable_node_is_a_requirement() {
	sed 's/$/\r/' "$LIBRARY" | iconv -f UTF-8 -t UTF-16 >download.txt
	import 0 download.txt
	same "$(records requirement 'map("\(.id)=\(.title)") | join("|")')" \
		'A.1=Sans privilège|node4=Egress is limited.|1.10=Isolation|b:first=Are logs kept?|b:second=b:second'
	same "$(records requirement 'map(.text | strings)')" '["No workload runs as root."]'
	same "$(records scheme '.[0] | [.title, .revision, (.notice | endswith("Example Ltd"))]')" '["Worker terms",null,true]'
}

test_a_mapping_gives_a_library_its_needs() {
	printf 'id,needs\nA.1,check: runtime.non-root\n' >m.csv
	import 0 "$LIBRARY" 'mapping = "m.csv"; revision = "2026";'
	same "$(records requirement 'map(.needs | length)')" '[1,0,0,0,0]'
	printf 'id,needs\nA,check: runtime.non-root\n' >m.csv
	import 2 "$LIBRARY" 'mapping = "m.csv";'
	has err 'no requirement "A"'
}

test_a_faulty_library_is_refused_at_its_line() {
	local edit message
	while IFS='|' read -r edit message; do
		sed "$edit" "$LIBRARY" >l.yaml
		import 2 l.yaml
		has err "$message"
	done <<-'END'
		16d|l.yaml:15: a requirement node needs "assessable"
		16s/true/"true"/|l.yaml:15: a requirement node needs "assessable"
		21s/node4/a.1/|l.yaml:21: an earlier requirement node has the same "urn"
		21s/terms:node4/other:1.10/|l.yaml:24: an earlier requirement has the same id
		21s/- urn/- name/|l.yaml:21: this requirement node has no "urn"
		s/ framework:$/ threats:/|l.yaml:1: this YAML holds no framework
		s/assessable: true/assessable: false/|it holds no requirement
		6a\  frameworks: [ {} ]|more than one library or framework
		$a---\nurn: another|more than one library or framework
		20s/"$//|l.yaml:
	END
}

test_a_withdrawn_control_is_left_out_however_oscal_marks_it() {
	jq -n '{catalog: {controls: [
		{id: "kept"},
		{id: "lower", props: [{name: "status", value: "withdrawn"}]},
		{id: "capital", props: [{name: "status", value: "Withdrawn"}]},
		{id: "second", props: [{name: "status", ns: "https://example.org", value: "draft"},
			{name: "status", ns: "http://csrc.nist.gov/ns/oscal", class: "c", value: "withdrawn"}]},
		{id: "foreign", props: [{name: "status", ns: "https://example.org", value: "withdrawn"}]}]}}' >c.json
	import 0 c.json
	same "$(records requirement 'map(.id)')" '["kept","foreign"]'
}

test_a_selection_that_is_not_understood_is_refused() {
	local more message
	echo '{"catalog": {"controls": [{"id": "a", "controls": [{"id": "a.1"}]}]}}' >c.json
	while IFS='|' read -r more message; do
		echo "{\"profile\": {\"imports\": [{\"include-controls\": [{\"with-ids\": [\"a\"], $more}]}]}}" >p.json
		import 2 c.json 'profile = "p.json";'
		has err "$message"
	done <<-END
		"with-child-controls": true|must be "yes" or "no"
		"with-child-controls": "Yes"|must be "yes" or "no"
		"matching": {"pattern": "a*"}|must both be lists
	END
}

run_tests

#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sheets.sh
. "$SRC/tests/lib/sheets.sh"

# ask STATUS [COLLECTORS]
ask() {
	[ -e q.csv ] || printf '%s\n' id,title,needs '1,a,document: architecture' '2,b,document: Exit plan' \
		'3,c,opinion: penetration-tester' '4,d,check: runtime.non-root; check: runtime.read-only-root' >q.csv
	echo "schemes = ( { plugin = \"scheme-file\"; path = \"q.csv\"; } ); collectors = ( ${2:-} );
		mappers = [ \"runtime\", \"supply-chain\", \"gap-map\" ]; reporters = [ \"request\" ];" >e.cfg
	engage "$1" e.cfg --as-of 2026-12-01
}

asked() { rows run/request.xlsx Request "$1"; }

# answer STATUS SETTINGS ROW...: each row starts with its key and file, and may go on from Answer.
answer() {
	local row key file rest
	mkdir -p in
	echo "A design" >in/a.md
	echo "Request,File,Owner,Revision,Date,Answer,Reviewed by,Conclusion,Credential,Verified by,Valid for" >in/r.csv
	for row in "${@:3}"; do
		IFS=, read -r key file rest <<<"$row"
		echo "$key,$file,Ops,1.10,${DATE:-2026-11-02},$rest" >>in/r.csv
	done
	ask "$1" "{ plugin = \"document\"; register = \"in/r.csv\"; $2 }"
}

test_each_thing_is_asked_for_once_with_its_owner_and_command() {
	ask 0
	same "$(asked 'map(.Request + " " + .Owner) | sort | join(", ")')" \
		"document:architecture Platform owner, document:exit-plan The sandbox's owner, evidence:sandbox-configuration Runtime owner, opinion:penetration-tester Security owner"
	same "$(asked 'map(.File + .Revision + .Date + .Answer) | add')" ""
	has <(asked '.[].Command') "kubectl get pods"
	has <(asked '.[]."What we need"') "Your document on exit plan."
	has <("$PYTHON" -c 'import zipfile; print(zipfile.ZipFile("run/request.xlsx").read("xl/worksheets/sheet1.xml"))') '<autoFilter'
	mkdir in && mv run/request.xlsx in
	ask 0 '{ plugin = "document"; register = "in/request.xlsx"; }'
	same "$(records answer length) $(records document length)" "0 0"
	lacks err warning
}

test_no_bundled_check_or_scheme_is_asked_for_in_assays_own_terms() {
	exits 0 assay plugins --json
	mv out plugins.json
	jq -r '"id,title,needs", ([.[].checks // {} | keys[]] | unique[] | "\(.),t,check: \(.)", "\(.)!,t,check: \(.) (observed)")' plugins.json >q.csv
	ask 0
	sed -i "s/schemes = (/& $(jq -r '.[] | select(.kind == "scheme" and .name != "scheme-file") | "\"\(.name)\","' plugins.json | tr -d '\n')/" e.cfg
	engage 0 e.cfg
	[ "$(asked length)" -gt 40 ]
	same "$(asked 'map(.Request | select(test(":[0-9a-f]{8}$")))')" "[]" "asked for as the plan words it"
	same "$(asked 'map(."What we need" | select(test("\" step|runtime-config|\\bprobe|of kind|role =|_[a-z]|\\((runtime|image)\\.")))')" "[]"
	same "$(sheets run/request.xlsx '.[0].heights | max <= 93')" true
}

test_keys_stay_the_same_when_some_are_answered_or_an_answer_falls_short() {
	ask 0
	asked '.[].Request' | grep -v architecture | sort >before
	records request '.[] | select(.what | test("exit-plan")).key' >key
	answer 0 "" document:architecture,a.md
	same "$(finding q/1 '[.status, .reviewed]')" '["documented",false]'
	same "$(asked '.[].Request' | sort)" "$(cat before)"
	same "$(records request '.[] | select(.what | test("exit-plan")).key')" "$(cat key)"
	DATE=2020-01-01 answer 0 "" document:architecture,a.md
	same "$(asked '.[] | select(.Request == "document:architecture")."What we need" | split("\n")[1]')" "in/a.md is out of date."
}

test_an_answer_with_no_file_is_recorded_and_is_no_evidence() {
	answer 0 "" 'document:architecture,,=2+2 we have one' document:exit-plan,https://example.com/plan
	same "$(finding q/1) $(finding q/2) $(records document length)" "evidence-gap evidence-gap 0"
	same "$(records answer '.[0] | [.request, .text]')" '["document:architecture","=2+2 we have one"]'
	has <(records unexamined '.[].what') 'in/r.csv:2 ("=2+2 we have one")'
	has <(asked '.[]."What we need"') 'You answered "=2+2 we have one", but'
}

test_a_clients_paths_stay_inside_the_folder() {
	local path
	mkdir -p in/sub in2
	echo confidential | tee own.md >in2/own.md
	ln -s ../own.md in/link.md
	ln -s ../in2 in/out
	for path in ../own.md '..\own.md' "$PWD/own.md" link.md out/own.md 'a.md; ../own.md' r.csv sub absent.md; do
		answer 0 "copy = true;" "document:architecture,$path" document:exit-plan,a.md
		same "$(finding q/1) $(finding q/2)" "evidence-gap documented" "$path"
		has err "in/r.csv:2:"
		lacks run confidential
		lacks run "$(sha256sum <own.md | cut -c-64)"
	done
	answer 0 "returned = false;" document:architecture,../own.md
	same "$(finding q/1)" documented
}

test_a_client_cannot_review_or_vouch_for_their_own_files() {
	local rows=('document:architecture,a.md,,Me' 'opinion:penetration-tester,a.md,,,Favourable,CREST,Me')
	answer 0 "" "${rows[@]}"
	same "$(finding q/1 .reviewed) $(finding q/3)" "false external-opinion"
	has err "these columns are ignored: reviewed_by, conclusion, credential, verified_by"
	answer 0 "returned = false;" "${rows[@]}"
	same "$(finding q/1 .reviewed) $(finding q/3)" "true documented"
	DATE=2020-01-01 answer 0 "" document:architecture,a.md,,,,,,99y
	same "$(finding q/1)" evidence-gap

	# Nor by making it look like a register.
	printf '%s\n' 'Request,File,Kind,Owner,Revision,Date,Reviewed by' 'document:architecture,a.md,architecture,Ops,1,2026-11-02,Me' >in/r.csv
	ask 0 '{ plugin = "document"; register = "in/r.csv"; }'
	same "$(finding q/1 .reviewed)" false
	sed -i s/document:architecture/7/ in/r.csv
	ask 0 '{ plugin = "document"; register = "in/r.csv"; returned = true; }'
	same "$(finding q/1 .reviewed)" false
	ask 0 '{ plugin = "document"; register = "in/r.csv"; }'
	same "$(finding q/1 .reviewed)" true "an assessor's own register, with numbered requests"
	workbook in/request.xlsx "Sheet=$(tr , '|' <in/r.csv)"
	ask 0 '{ plugin = "document"; register = "in/request.xlsx"; }'
	same "$(finding q/1 .reviewed)" false
}

test_a_clients_slip_costs_only_its_row() {
	answer 0 "" document:architecture,a.md 'document:exit-plan,#REF!'
	echo 'document:exit-plan,a.md,Ops,1,03/04/2026,Sent' >>in/r.csv
	ask 0 '{ plugin = "document"; register = "in/r.csv"; }'
	same "$(finding q/1) $(finding q/2)" "documented evidence-gap"
	has err 'in/r.csv:3: "File" holds #REF!'
	has err 'in/r.csv:4:'
}

test_a_file_that_is_no_document_waits_for_a_step() {
	answer 0 "" evidence:sandbox-configuration,a.md
	same "$(records document length) $(finding q/4)" "0 evidence-gap"
	has err "no step reads it; add a step with the plugin runtime-config"
}

test_one_row_may_name_several_kinds() {
	echo "A design" >a.md
	printf '%s\n' File,Kind,Owner,Revision,Date 'a.md,"Architecture, exit plan",Ops,1,2026-11-02' >r.csv
	ask 0 '{ plugin = "document"; register = "r.csv"; }'
	same "$(finding q/1) $(finding q/2)" "documented documented"
}

run_tests

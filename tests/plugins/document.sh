#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# judge STATUS SETTINGS [ENGAGEMENT]: holds a document step against a document and an opinion need.
judge() {
	printf 'id,title,needs\n1,Described,document: network-policy\n2,Tested,opinion: pen-tester\n' >s.csv
	cat >e.cfg <<-EOF
		engagement = { ${3:-} };
		schemes = ( { plugin = "scheme-file"; path = "s.csv"; } );
		collectors = ( { plugin = "document"; $2 } );
		mappers = [ "gap-map" ];
	EOF
	engage "$1" e.cfg --as-of 2026-12-01
}

SOURCE='source = { owner = "Security"; revision = "4"; date = "2026-11-02"; };'

test_a_document_is_digested_and_not_stored() {
	echo "confidential words" >"policy é.txt"
	judge 0 "kind = \"network-policy\"; path = \"policy é.txt\"; reviewed_by = \"CISO\"; $SOURCE"
	same "$(finding s/1 '[.status, .reviewed]')" '["documented",true]'
	same "$(records input '.[0].sha256')" "$(sha256sum <"policy é.txt" | cut -c1-64)"
	lacks run "confidential words"
}

test_a_hollow_file_is_no_document() {
	: >1.txt
	printf '\xef\xbb\xbf \r\n' >2.txt
	printf 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n' >3.txt
	judge 0 "kind = \"network-policy\"; path = \"*.txt\"; $SOURCE"
	same "$(finding s/1)" evidence-gap
	same "$(records unexamined 'map(.what)')" '["1.txt","2.txt","3.txt"]'
}

test_an_adverse_opinion_stands_however_it_is_spelt_or_filed() {
	: >empty.pdf
	judge 0 'kind = "opinion"; role = "pen-tester"; path = "empty.pdf"; conclusion = "Unfavorable";'
	same "$(finding s/2)" control-gap
	printf 'kind,file,role,conclusion\nOpinion,,Pen tester,ADVERSE\n' >r.csv
	judge 0 'register = "r.csv";'
	same "$(finding s/2)" control-gap
}

test_settings_that_make_no_sense_are_refused() {
	local settings message
	echo text >a
	while IFS='|' read -r settings message; do
		judge 2 "$settings"
		has err "$message"
	done <<-'EOF'
		kind = "architecture";|give "path"
		path = "a";|needs "kind"
		path = "a"; kind = "opinion";|needs "role"
		path = "a"; kind = "report"; conclusion = "adverse";|goes only with the kind "opinion"
		register = "a"; reviewed_by = "CISO";|in a register it is a column
		register = "a"; columns = { ownr = "Who"; };|the nearest is "owner"
	EOF
}

test_each_row_of_a_register_has_its_own_custody() {
	mkdir -p papers/sub
	echo text | tee papers/a.pdf >papers/sub/b.pdf
	cat >papers/register.csv <<-EOF
		Type;File name;Owner;Version;Issued;Validity;Expires;Covers;Sanitised;Notes
		Network Policy;a.pdf;Net;4;2 Nov 2026;6 months;;s/1, s/3;no;
		Architecture;sub\\b.pdf;Sec;1.10;01.11.2026;1y;2026-11-11;;names removed;old
	EOF
	collect 0 document register=papers/register.csv
	same "$(records document)" \
		'[{"kind":"network-policy","covers":["s/1","s/3"],"path":"papers/a.pdf"},{"kind":"architecture","path":"papers/sub/b.pdf"}]'
	same "$(records input '.[1].custody')" '{"owner":"Net","revision":"4","date":"2026-11-02","valid_for":"180d"}'
	same "$(records input '.[2].custody')" \
		'{"owner":"Sec","revision":"1.10","sanitised":"names removed","date":"2026-11-01","valid_for":"10d"}'
	has err 'these columns are not read: "Notes"'
}

test_a_row_supports_no_more_than_it_says() {
	local row wanted
	echo text >a.pdf
	while IFS='|' read -r row wanted; do
		printf 'kind,file,owner,revision,date,status,expires,covers\nnetwork-policy,%s\n' "$row" >r.csv
		judge 0 'register = "r.csv";'
		same "$(finding s/1)" "$wanted" "$row"
	done <<-EOF
		a.pdf,Net,1,2026-11-02,Approved,2026-12-01,1|documented
		a.pdf,Net,1,2026-11-02,,2026-11-30,|evidence-gap
		a.pdf,Net,1,2026-11-02,Draft,,|evidence-gap
		a.pdf,Net,1,2026-11-02,,,none|evidence-gap
		a.pdf,TBD,1,2026-11-02,,,|evidence-gap
		a.pdf,Net,1,-,,,|evidence-gap
		,Net,1,2026-11-02,,,|evidence-gap
		https://example.com/a.pdf,Net,1,2026-11-02,,,|evidence-gap
	EOF
}

test_a_late_expiry_does_not_outlast_the_steps_validity() {
	echo text >a.pdf
	printf 'kind,file,date,expires\nnetwork-policy,a.pdf,2026-01-05,2030-01-01\n' >r.csv
	judge 0 'register = "r.csv"; source = { owner = "Net"; revision = "1"; valid_for = "90d"; };'
	same "$(finding s/1)" evidence-gap
}

test_a_placeholder_verifies_no_credential() {
	echo text >a.pdf
	local start='kind,file,owner,rev,date,role,conclusion,credential,verified by
opinion,a.pdf,Sec,1,2026-11-02,pen-tester,Favorable,Listed'
	echo "$start,Assessor" >r.csv
	judge 0 'register = "r.csv";'
	same "$(finding s/2)" documented
	echo "$start,n/a" >r.csv
	judge 0 'register = "r.csv";'
	same "$(finding s/2)" external-opinion
}

test_a_row_for_one_subject_does_not_cover_another() {
	echo text >a.pdf
	printf 'kind,file,subject\nnetwork-policy,a.pdf,coder\n' >r.csv
	judge 0 "register = \"r.csv\"; subject = \"*\"; $SOURCE" 'scope = { subjects = [ "coder", "browser" ]; };'
	same "$(finding s/1 '.needs | map(.status)')" '["documented","evidence-gap"]'
	judge 3 'register = "r.csv"; subject = "*";' 'scope = { subjects = [ "a", "b" ]; };'
	has err 'r.csv:2: the engagement has no subject "coder"'
	sed -i s/coder/TBD/ r.csv
	judge 3 'register = "r.csv"; subject = "*";' 'scope = { subjects = [ "a", "b" ]; };'
	has err "r.csv:2: name the row's subjects"
}

test_bad_rows_are_named_and_the_rest_are_read() {
	echo text >a.pdf
	cat >r.csv <<-EOF
		kind,file,date,valid for,digest
		one,gone.pdf,,,
		two,a.pdf,03/04/2026,,
		three,a.pdf,,a while,
		four,a.pdf,,,latest
		five,a.pdf,,,
	EOF
	collect 3 document register=r.csv
	has err "r.csv:2: this row names that file"
	has err 'r.csv:3: the date "03/04/2026" is ambiguous'
	has err 'r.csv:4: "a while" is not a length of time'
	has err 'r.csv:5: "applies_to" must be a digest'
	same "$(records document 'map(.kind)')" '["five"]'
}

test_copies_are_kept_when_asked_and_cannot_collide() {
	local path copy
	mkdir a b
	head -c 200000 /dev/urandom >a/policy.PDF
	echo other >b/policy.PDF
	echo third >"b/é. x"
	printf 'kind,file\nother,a/policy.PDF\nother,b/é. x\n' >r.csv
	judge 0 "kind = \"network-policy\"; path = \"?/*.PDF\"; register = \"r.csv\"; copy = true; $SOURCE"
	same "$(finding s/1)" documented
	records document '.[] | .copy + " " + .path' >copies
	same "$(wc -l <copies) $(find run/files -type f | wc -l)" "4 3"
	while read -r copy path; do cmp "$path" "run/$copy"; done <copies
	has copies "files/document/$(sha256sum <a/policy.PDF | cut -c1-64).pdf a/policy.PDF"
	exits 0 assay verify run --recompute
	echo more >>"run/$(head -n 1 copies | cut -d ' ' -f 1)"
	exits 1 assay verify run
}

test_a_placeholder_vouches_for_nothing() {
	local opinion="kind = \"opinion\"; role = \"pen-tester\"; path = \"a\"; conclusion = \"favourable\"; $SOURCE"
	echo text >a
	judge 0 "$opinion credential = \"Listed\"; verified_by = \"TBD\";"
	same "$(finding s/2)" external-opinion
	judge 0 "$opinion credential = \"...\"; verified_by = \"Assessor\";"
	same "$(finding s/2)" external-opinion
	judge 0 "kind = \"network-policy\"; path = \"a\"; reviewed_by = \"nobody\"; $SOURCE"
	same "$(finding s/1 .reviewed)" false

	local note
	for note in "Not yet reviewed=false" "(pending review)=false" "TBC - Legal=false" "0=false" "Notary's office=true"; do
		judge 0 "kind = \"network-policy\"; path = \"a\"; reviewed_by = \"${note%=*}\"; $SOURCE"
		same "$(finding s/1 .reviewed)" "${note#*=}" "$note"
	done
}

test_kinds_and_roles_match_however_they_are_spelt() {
	echo text >a
	judge 0 "kind = \"Network_Policy\"; path = \"a\"; $SOURCE"
	same "$(finding s/1)" documented
	judge 0 'kind = "opinion"; role = "Pen tester"; path = "a"; conclusion = " adverse";'
	same "$(finding s/2)" control-gap
}

run_tests

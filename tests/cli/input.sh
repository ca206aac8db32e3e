#!/usr/bin/env bash
# What every reader owes to its users. Each plugin's own tests go further.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# The ways in which editors and shells save a text.
saved_as() {
	case $1 in
	bom) printf '\xef\xbb\xbf' && cat ;;
	crlf) sed 's/$/\r/' ;;
	utf-16le) printf '\xff\xfe' && sed 's/$/\r/' | iconv -t UTF-16LE ;;
	utf-16be) printf '\xfe\xff' && iconv -t UTF-16BE ;;
	esac
}

# Runs a folder's engagement with all its text saved in each way, under an awkward path.
same_however_saved() {
	local way file folder='my évidence [2]'
	conclusions() { jq -c '[.findings[] | [.requirement, .status]], [.checks[] | [.check, .outcome]]' run/result.json; }
	engage 0 plain/engagement.cfg "$@"
	conclusions >wanted
	grep -q demonstrated wanted
	for way in bom crlf utf-16le utf-16be; do
		rm -rf "$folder" && cp -r plain "$folder"
		while IFS= read -r file; do
			saved_as $way <"plain/$file" >"$folder/$file"
		done < <(find plain -type f ! -path '*/images/*' ! -perm -u+x -printf '%P\n')
		engage 0 "$folder/engagement.cfg" "$@"
		conclusions | diff wanted -
	done
}

test_a_readiness_review_reads_the_same_however_it_was_saved() {
	cp -r --no-preserve=mode "$SRC/examples/readiness" plain
	same_however_saved --as-of 2026-12-01
}

test_an_image_review_reads_the_same_however_it_was_saved() {
	"$SRC/examples/moved-tag/prepare" plain
	same_however_saved
}

test_oversized_and_explosive_input_is_refused_under_a_memory_cap() {
	local level plugin steps=() file
	truncate -s 5G huge
	head -c 2000000 /dev/zero | tr '\0' '[' >deep.json
	{ echo -n '<testsuites>' && printf '<testsuite>%.0s' {1..100000}; } >deep.xml
	{ echo 'l0: &l0 [a, a, a, a, a, a, a, a, a, a]' && for level in {1..12}; do
		echo "l$level: &l$level [$(printf "*l$((level - 1)), %.0s" {1..9})*l$((level - 1))]"
	done; } >aliases.yaml
	{ echo '<!DOCTYPE t [<!ENTITY l0 "aaaaaaaaaa">' && for level in {1..12}; do
		echo "<!ENTITY l$level \"$(printf "&l$((level - 1));%.0s" {1..10})\">"
	done && echo ']><testsuite><testcase name="&l12;"/></testsuite>'; } >entities.xml
	for file in huge deep.json deep.xml aliases.yaml entities.xml; do
		for plugin in admission-policy approvals attestations deployment recipe runtime-config sbom scan test-records; do
			steps+=("{ plugin = \"$plugin\"; path = \"$file\"; }")
		done
		[ $file = huge ] || steps+=("{ plugin = \"image\"; ref = \"$file\"; }" "{ plugin = \"run\"; path = \"$file\"; }")
	done
	echo "collectors = ( $(IFS=, && echo "${steps[*]}") );" >e.cfg

	# The sanitizers reserve far more address space than they use.
	[ -n "$SANITIZED" ] || ulimit -v 1000000
	engage 3 e.cfg
	same "$(records step 'map(select(.error | test("huge|deep|aliases|entities") | not))')" '[]'
	lacks records.jsonl crashed
	for file in huge deep.json; do
		exits 2 assay check $file
		has err $file
	done
}

run_tests

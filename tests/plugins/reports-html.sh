#!/usr/bin/env bash
# The html reporter, in a real browser.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/reports/lib.sh
. "$SRC/tests/reports/lib.sh"

browse() {
	need_program chromium
	"$PYTHON" "$HERE/reader.py" "$@"
}

test_a_reader_filters_the_map_follows_a_finding_and_prints_it() {
	local digest printed
	need_program pdftotext
	ready plain
	browse use plain/report.html
	digest=$(sha256sum <"$HERE/engagement/pods.yaml" | cut -c 1-64)
	grep -qE "^pods.yaml:[0-9]+ sha256:$digest$" origin
	same "$(sed -n '1p;$p' source | xargs)" "pods.yaml $digest"
	for printed in filtered unscripted; do
		pdftotext $printed.pdf
		has $printed.txt "The host network is out of reach"
		has $printed.txt "It says nothing of egress."
		lacks $printed.txt "Open all"
	done
}

test_hostile_text_adds_no_element_and_runs_nothing() {
	ready plain hostile
	diff <(formats elements plain/report.html) <(formats elements hostile/report.html)
	has hostile/report.html "content=\"default-src 'none'; style-src 'sha256-"
	browse hostile hostile/report.html
}

test_every_link_arrives_at_one_place() {
	ready plain
	grep -oE ' id="[^"]*"' plain/report.html | cut -d '"' -f 2 | sort >ids
	same "$(uniq -d ids)" ""
	grep -oE ' href="[^"]*"' plain/report.html | cut -d '"' -f 2 | sed 's/^#//' | sort -u >links
	grep -q ^source- links
	same "$(comm -23 links ids)" ""
}

test_a_large_report_stays_light_and_names_the_one_failure() {
	fleet 1000 1500 '"html"'
	exits 0 assay run fleet.cfg -o run
	[ "$(wc -c <run/report.html)" -lt 6000000 ]
	browse large run/report.html
}

test_a_damaged_installation_fails_the_step() {
	local page=data/plugins/reporters/html/page
	mkdir -p $page
	cp --no-preserve=mode "$SRC"/plugins/reporters/html/page/* $page
	echo 'reporters = [ "html" ];' >e.cfg
	echo '{{#title}}' >>$page/summary.html
	ASSAY_DATA_DIR=$PWD/data engage 3 e.cfg
	has err "the blocks of plugins/reporters/html/page/summary.html do not match"
	[ ! -e run/report.html ]
}

run_tests

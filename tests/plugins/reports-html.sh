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

# The maps lead to findings, a second scheme has a need with many records, and a check cites
# many lines of a file.
make_linked() {
	cp -R --no-preserve=mode "$HERE/engagement/." .
	jq -c 'if .data.case == "signal" then .data.check = "runtime.processes-isolated"
		elif .data.status == "contradicted" then .data.checks = ["runtime.not-privileged"]
		elif .data.check == "acme.recycled" then .data.evidence = [range(2; 8) | "test-records:\(.)"] else . end' \
		"$HERE/engagement/supplied.jsonl" >supplied.jsonl
	seq -f '<testcase classname="isolation" name="n%g"/>' 40 | sed '1i <testsuite>
		$a </testsuite>' >tests.xml
	echo 'scheme = { id = "extra"; revision = "1"; };
		requirements = ( { id = "1"; title = "Tested"; needs = ( { test = "isolation.*"; } ); } );' >extra.cfg
	sed -i 's/path = "scheme.cfg"; }/&, { plugin = "scheme-file"; id = "extra"; path = "extra.cfg"; }/
		s/^collectors = (/& { plugin = "test-records"; path = "tests.xml"; source = { owner = "QA"; revision = "1"; date = "2026-11-01"; }; },/' engagement.cfg
	review 0
}

# png WIDTH: a picture one pixel high.
png() {
	"$PYTHON" -c 'import struct, sys, zlib
def chunk(body): return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
width = int(sys.argv[1])
sys.stdout.buffer.write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + struct.pack(">IIBBBBB", width, 1, 8, 0, 0, 0, 0))
	+ chunk(b"IDAT" + zlib.compress(bytes(width + 1))) + chunk(b"IEND"))' "$1"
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

test_a_reader_goes_back_follows_the_maps_and_prints_all_that_the_screen_shows() {
	need_program pdftotext
	ready linked
	browse explore linked/report.html
}

test_a_summary_fits_four_pages_and_a_filtered_one_hides_no_gap() {
	local text
	need_program pdftotext
	need_program pdftoppm
	ready linked
	png 40 >logo.png
	exits 0 assay run "$SRC/examples/readiness/engagement.cfg" --as-of 2026-12-01 -o run
	exits 0 assay report run html summary=true logo=logo.png 'consultancy=Example <b>Assurance' -o short
	same "$(ls short)" summary.html
	has short/summary.html "; img-src data:; base-uri"
	lacks short/summary.html "<script"
	exits 0 assay report linked html summary=true scheme=extra -o one
	lacks one/summary.html "img-src"
	browse summary short/summary.html one/summary.html
	[ "$(tr -cd '\f' <short/summary.txt | wc -c)" -le 4 ]
	for text in "Prepared by Example <b>Assurance" "Whether to book" "The boundary." Plan "not a certification" \
		$(jq -r '.findings[] | select(.status | test("gap|inconclusive")) | .scheme + "/" + .requirement' run/result.json); do
		has short/summary.txt "$text"
	done
	tr '\n' ' ' <one/summary.txt >one.txt
	for text in "This summary is filtered to extra." "7 open requirements, including 2 control gaps" \
		"missing or fails for 2 of 11" "Control gap: 2" "only for other schemes" \
		"No requirement of extra is open. The other schemes have 7 open requirements."; do
		has one.txt "$text"
	done
	lacks one.txt "Workloads run unprivileged"

	# A JPEG file from a real encoder.
	pdftoppm -jpeg -r 10 -singlefile short/summary.pdf logo
	exits 0 assay report linked html logo=logo.jpg -o full
	has full/report.html "<img src=\"data:image/jpeg;base64,$(base64 -w 0 logo.jpg)\""
}

test_a_run_with_a_logo_is_recomputed_and_reported_without_the_file() {
	mkdir firm && cp -R --no-preserve=mode "$HERE/engagement/." firm
	png 40 >firm/logo.png
	sed -i 's/^reporters.*/reporters = ( { plugin = "html"; logo = "logo.png"; },\
		{ plugin = "html"; id = "short"; summary = true; logo = "logo.png"; } );/' firm/engagement.cfg
	exits 0 assay run firm/engagement.cfg --allow-exec --as-of 2026-11-20 -o run
	has run/summary.html "base64,$(base64 -w 0 firm/logo.png)\""
	rm -r firm
	png 41 | tee other.png >logo.png
	exits 0 assay verify run --recompute
	exits 0 assay report run html -o again
	same "$(ls again)" report.html
	cmp again/report.html run/report.html
	exits 0 assay report run html logo=other.png -o other
	has other/report.html "base64,$(base64 -w 0 other.png)\""
	exits 0 assay report run html logo= -o none
	lacks none/report.html "<img"
}

# The assessor has written, and the pods' file differs from that of the baseline.
make_revisited() {
	cp -R --no-preserve=mode "$HERE/engagement/." .
	sed 's/privileged: true/privileged: false/' pods.yaml >earlier.yaml
	review 0 --set pods=earlier.yaml && mv run earlier && rm earlier/terminal.txt
	sed -i 's/^collectors = (/& { plugin = "assessor"; by = "Lead"; summary = "Wait for a retest.";\
		findings = ( { severity = "critical"; title = "Operators share an account"; evidence = "An interview";\
		description = "Nobody can say who made a change."; recommendation = "Give each their own"; } ); },/' engagement.cfg
	review 0 --baseline earlier
}

test_the_assessor_and_the_baseline_come_early_and_are_in_the_summary() {
	local text
	need_program pdftotext
	ready revisited
	exits 0 assay report revisited html summary=true -o short
	for text in "Wait for a retest." "Operators share an account (by Lead)" "Give each their own" \
		"<h2>Since the baseline" "terms/1 for " "Not met: Workloads run unprivileged" "Not established: "; do
		has short/summary.html "$text"
	done
	same "$(grep -oP '<section id="\K[^"]+' revisited/report.html | head -n 7 | xargs)" \
		"summary examined assessor baseline plan request gap-map"
	has revisited/report.html "<dt>Not stated</dt><dd>Boundary, Exceptions, Why these cases</dd>"
	browse legible revisited/report.html
}

test_a_summary_of_a_failed_run_says_so() {
	ready met_but_failed unclear
	exits 3 assay report met_but_failed html summary=true scheme=terms -o short
	has short/summary.html "This run is incomplete"
	has short/summary.html "See the warning at the top"
	exits 3 assay report unclear html summary=true scheme=terms -o asks
	has asks/summary.html "Nothing has been assessed"
}

test_bad_settings_are_refused() {
	ready plain
	echo '<svg xmlns="http://www.w3.org/2000/svg"/>' >drawing.png
	png 40 | head -c 40 >cut.png
	png 5000 >wide.png
	{ png 40 && head -c 300000 /dev/zero; } >heavy.png
	refused() {
		exits "$1" assay report plain html "${@:3}" -o refused
		has err "$2"
		[ ! -e refused/report.html ] && [ ! -e refused/summary.html ]
	}
	refused 2 "drawing.png is not a complete PNG or JPEG file" logo=drawing.png
	refused 2 "cut.png is not a complete PNG or JPEG file" logo=cut.png
	refused 2 "is 5000 by 1 pixels" logo=wide.png
	refused 2 "cannot use the logo: heavy.png" logo=heavy.png
	refused 2 "at most 120 characters" "consultancy=$(printf '%0121d' 0)"
	refused 2 "set summary = true" scheme=terms
	refused 3 'no findings for the scheme "term"; choose from: terms' summary=true scheme=term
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

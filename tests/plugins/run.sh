#!/usr/bin/env bash
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/evidence.sh
. "$SRC/tests/lib/evidence.sh"

# send NAME STATUS [OPTION...]: runs the collectors so far as the sender would, and forgets them.
send() {
	touch requirements
	judge "$2" --collect-only "${@:3}"
	mv run "$1" && rm collectors
}

a_passing_job() {
	tested "isolation.$1" passed | supply tests "source = { $KEPT };"
	send "$1" 0 "${@:2}"
}

test_conclusions_are_drawn_afresh_and_the_sender_is_named() {
	echo "secret words" >design.txt
	cat >pod.yaml <<<'{ apiVersion: v1, kind: Pod, metadata: { name: w }, spec: { containers: [ { name: c, securityContext: { privileged: true } } ] } }'
	require privileged 'check = "runtime.not-privileged";'
	require design 'document = "design";'
	collector 'plugin = "runtime-config"; path = "pod.yaml";'
	collector "plugin = \"document\"; kind = \"design\"; path = \"design.txt\"; source = { $KEPT };"
	MAPPERS='"runtime",' REPORTERS='"markdown",'
	judge 0
	lacks run "secret words"
	sed -i 's/control-gap/demonstrated/g; s/"fails"/"holds"/g' run/records/{gap-map,runtime}.jsonl && reseal run
	tar czf sent.tar.gz run && rm collectors design.txt pod.yaml

	collector 'plugin = "run"; path = "sent.tar.gz"; source = { supplied_by = "The customer"; };'
	judge 0
	statuses privileged=control-gap design=documented
	has run/report.md "The customer"
	same "$(records input 'map(.path) | sort')" '["design.txt","pod.yaml","s.cfg","sent.tar.gz","sent.tar.gz, SHA256SUMS"]'
	same "$(records input '.[] | select(.path == "sent.tar.gz").sha256')" "$(sha256sum <sent.tar.gz | cut -c1-64)"
	exits 0 assay explain run s/privileged
	has out "from pod.yaml:1"
	has out "supplied_by: The customer"
	exits 0 assay verify run --recompute
}

test_merged_runs_keep_their_ids_and_steps_apart() {
	mkdir jobs
	a_passing_job a && a_passing_job b && mv a b jobs
	require r 'test = "isolation.*";'
	collector 'plugin = "run"; path = "jobs/*"; expect = 2;'
	judge 0
	statuses r=demonstrated
	same "$(jq -s 'map(.id) | length == (unique | length)' records.jsonl)" true
	same "$(jq -sc 'map(select(.type == "test.result").step)' records.jsonl)" '["run+1.tests","run+2.tests"]'
	tar cf all.tar jobs && zip -qr all.zip jobs
	collect 0 run path=all.tar path=all.zip
	same "$(records test.result length)" 4
}

test_a_job_that_never_reported_is_unexamined() {
	a_passing_job job-1
	cp -r job-1 job-2
	require r 'test = "isolation.*";'
	local settings
	for settings in 'path = "job-*"; expect = 2;' 'path = [ "job-1", "job-3" ];'; do
		collector "plugin = \"run\"; $settings"
		judge 3
		statuses r=inconclusive
		rm collectors
	done
}

test_a_step_that_failed_for_the_sender_still_casts_doubt() {
	tested isolation.a passed | supply tests "source = { $KEPT };"
	echo 'document {"kind":"design"}' | supply documents "source = { $KEPT };"
	collector 'plugin = "command"; argv = [ "false" ]; produces = [ "test.result" ];'
	send sent 3
	require test 'test = "isolation.*";'
	require design 'document = "design";'
	collector 'plugin = "run"; path = "sent";'
	judge 0
	statuses test=inconclusive design=documented
}

test_nothing_comes_from_a_run_that_does_not_verify() {
	make_key theirs EC -pkeyopt ec_paramgen_curve:P-256
	make_key other EC -pkeyopt ec_paramgen_curve:P-256
	a_passing_job signed --sign theirs.pem
	a_passing_job unsigned
	collect 0 run path=signed key=theirs.pub
	same "$(records run.import 'map(.signature_verified)')" '[true]'
	cp -r signed changed && sed -i s/isolation/other/ changed/records/tests.jsonl
	local words
	for words in "path=signed key=other.pub" "path=unsigned key=theirs.pub" path=changed path=theirs.pub path=.; do
		# shellcheck disable=SC2086
		collect 3 run $words
		same "$(records test.result length)" 0
	done
}

test_an_archive_cannot_reach_the_host() {
	a_passing_job sent
	mkdir victim && echo marker >victim/file
	tar cPf dots.tar --transform "s|^sent/run.json|../../../../../../../../..$PWD/victim/new|" sent
	tar cPf absolute.tar --transform "s|^sent/run.json|$PWD/victim/new|" sent
	cp -r sent linked && ln -sf "$PWD/victim/file" linked/records/tests.jsonl
	tar cf link.tar linked
	head -c 2000 <(tar c sent) >cut.tar
	truncate -s 300M zeros && tar c zeros | zstd -q >bomb.tar.zst
	local path
	for path in dots.tar absolute.tar link.tar linked cut.tar bomb.tar.zst; do
		collect 3 run path=$path
		has err "$path: "
		same "$(records test.result length)" 0
	done
	same "$(ls victim)" file
	ln -sf "$PWD/victim/file" sent/run.json
	collect 3 run path=sent
	lacks err marker
}

test_the_senders_word_is_not_the_reviewers() {
	result c holds observed | supply facts
	decided waived not-applicable | supply decided
	send sent 0
	require claimed 'check = "c";'
	require waived 'document = "design";'
	collector 'plugin = "run"; path = "sent";'
	judge 0
	statuses claimed=documented waived=evidence-gap
	sed -i 's/"sent";/& decisions = true;/' collectors
	judge 0
	statuses claimed=documented waived=not-applicable
}

test_imported_evidence_ages_and_keeps_its_environment() {
	echo 'acme.pool {"n":1}' | supply pool
	send sent 0
	require r 'record = "acme.pool"; field = "/n"; equals = 1;'
	collector 'plugin = "run"; path = "sent";'
	judge 0 --as-of 2028-01-01
	statuses r=evidence-gap
	sed -i 's/"production"/"elsewhere"/' e.cfg
	engage 0 e.cfg --as-of 2026-12-01
	statuses r=documented
}

test_the_reviewers_custody_never_lifts_the_senders_limits() {
	local name
	for name in staged brief shortened; do require $name "test = \"$name\";"; done
	tested staged passed | supply staged 'source = { owner = "QA"; revision = "1"; date = "2026-11-30"; environment = "staging"; };'
	tested brief passed | supply brief 'source = { owner = "QA"; revision = "1"; date = "2026-11-28"; valid_for = "1d"; };'
	tested shortened passed | supply shortened "source = { $KEPT valid_for = \"90d\"; };"
	send sent 0
	collector 'plugin = "run"; path = "sent"; source = { environment = "production"; valid_for = "7d"; };'
	judge 0
	statuses staged=documented brief=evidence-gap shortened=evidence-gap
	sed -i 's/"production"/"laboratory"/; s/7d/90d/' collectors
	judge 0
	statuses staged=documented brief=evidence-gap shortened=documented
}

test_one_subjects_configuration_is_not_anothers() {
	SCOPE='subjects = [ "coder", "browser" ];'
	echo settings >coder.txt
	collector 'plugin = "document"; kind = "configuration"; path = "coder.txt"; subject = "coder";'
	tested t passed | supply tests "subject = \"*\"; source = { $KEPT applies_to = \"$(sha256sum <coder.txt | cut -c1-64)\"; };"
	send sent 0
	require r 'test = "t";'
	collector 'plugin = "run"; path = "sent"; subject = "*";'
	judge 0
	same "$(finding s/r '.needs | map(.status)')" '["demonstrated","evidence-gap"]'
}

test_what_cannot_be_placed_is_not_lent_to_anything_here() {
	SCOPE='subjects = [ "coder", "browser" ];'
	echo 'check {"check":"c","outcome":"holds","basis":"observed","evidence":["run:1"]}' | supply facts 'subject = "coder";'
	tested t passed | supply tests "subject = \"browser\"; source = { $KEPT };"
	send sent 0
	require dangling 'check = "c";'
	require foreign 'test = "t";'
	collector 'plugin = "run"; path = "sent"; subject = "*";'
	SCOPE='subjects = [ "coder" ];' judge 0
	statuses dangling=inconclusive foreign=evidence-gap
	records unexamined '.[].what' | grep -q 'the evidence about "browser"'
}

test_subjects_stay_apart() {
	SCOPE='subjects = [ "coder", "browser" ];'
	tested t passed | supply tests "subject = \"coder\"; source = { $KEPT };"
	send sent 0
	require r 'test = "t";'
	collector 'plugin = "run"; path = "sent"; subject = "*";'
	judge 0
	same "$(finding s/r '.needs | map(.status)')" '["demonstrated","evidence-gap"]'
	collect 3 run path=sent
	has err "several subjects"
}

run_tests

# shellcheck shell=bash disable=SC2016,SC2034
# Runs of tests/reports/engagement, each made once for a test file.

HERE=$SRC/tests/reports

# Text that would act in one format or another.
HOSTILE=' <script>alert(1)</script><img src=//evil.example/a onerror=alert(2)> " onfocus="alert(3)'
HOSTILE+=' [link](https://evil.example/b) ![picture](//evil.example/c) **strong** _slant_ ~~struck~~'
HOSTILE+=' `code` | cell www.evil.example someone@evil.example ]]> &amp; {0} {{title}} _x0041_'
HOSTILE+=$' \e[31m\e]0;title\a \r\n# heading\n\u202e \uffff \u009b end'

# review STATUS [OPTION...]: runs the engagement in the working folder, copying it there if need be.
review() {
	[ -e engagement.cfg ] || cp -R --no-preserve=mode "$HERE/engagement/." .
	SOURCE_DATE_EPOCH=${EPOCH:-1795000000} engage "$1" engagement.cfg --allow-exec --as-of 2026-11-20 "${@:2}"
	cp out run/terminal.txt
}

make_plain() { review 0; }
make_failed() { review 3 --set pods=absent.yaml; }
make_unclear() { review 3 --set assessor=; }

make_hostile() {
	cp -R --no-preserve=mode "$HERE/engagement/." .
	jq -c --arg text "$HOSTILE" '.data |= walk(if type == "object" then with_entries(
		if .key | IN("detail", "name", "target", "reason", "resource", "why", "what", "after",
			"case", "package", "behaviour", "from_label", "to_label")
		then .value += $text else . end) else . end)' "$HERE/engagement/supplied.jsonl" >supplied.jsonl
	sed -i 's/Workloads run unprivileged/=HYPERLINK(\\"https:\/\/evil.example\\")/
		s/Workers are recycled/<r><t>rich<\/t><\/r>/; s/Threats are modelled/1. @SUM(A1)/' scheme.cfg
	mv pods.yaml 'pods <b>#1 é.yaml'
	review 0 --set "text=$HOSTILE" --set 'pods=pods <b>#1 é.yaml'
}

# One requirement is demonstrated, and nothing else is asked.
make_met() {
	cp -R --no-preserve=mode "$HERE/engagement/." .
	sed -i '/^requirements/,$d' scheme.cfg
	echo 'requirements = ( { id = "8"; title = "Isolated"; needs = ( { check = "runtime.host-network-isolated"; } ); } );' >>scheme.cfg
	sed -i '/plugin = "decisions"/,/diagram omits/d; /id = "threats"/{n;s/,$//}' engagement.cfg
	review "${1:-0}" --set purpose=review "${@:2}"
}

# The same, but a step on which that requirement does not rest has failed.
make_met_but_failed() { make_met 3 --set design=absent.txt; }

make_imported() {
	make_met_but_failed
	mv run theirs && rm theirs/terminal.txt
	sed -i '/^collectors/,/^);/c collectors = ( { plugin = "run"; path = "theirs"; source = { supplied_by = "Customer"; }; } );
		s/ design = "design.txt";//; s/ pods = "pods.yaml";//' engagement.cfg
	review 0
}

make_subjects() {
	cp -R --no-preserve=mode "$HERE/engagement/." .
	sed -i 's/excluded =/subjects = [ "coder", "browser" ]; &/
		s/plugin = "\(runtime-config\|document\|decisions\)";/& subject = "coder";/
		s/argv = .*\];/& subject = "coder"; }, { plugin = "command"; & subject = "browser";/' engagement.cfg
	review 0
}

# Any program can give these types, and nothing holds them to their schemas.
make_malformed() {
	cp -R --no-preserve=mode "$HERE/engagement/." .
	jq -cn '("change", "chain.link", "probe.boundary", "probe.observation") as $type |
		(null, 7, true, "odd", [1, null, {}], {a: []}) as $value | {$type, data: ([
		"kind", "change", "name", "package", "retest", "fields", "notable", "from", "to", "status",
		"to_label", "evidence", "probe", "case", "zone", "result", "expected", "reason", "detail"] |
		map({(.): $value}) | add)}' >supplied.jsonl
	exits 0 assay run engagement.cfg --allow-exec --as-of 2026-11-20 -o run
	cp out run/terminal.txt
}

make_empty() {
	sed -n '/^reporters/p' "$HERE/engagement/engagement.cfg" >engagement.cfg
	review 0
}

# ready NAME...: links each NAME to the run that make_NAME gives.
ready() {
	local name
	for name; do
		if [ ! -e "$SUITE/made/$name/run/terminal.txt" ]; then
			rm -rf "$SUITE/made/$name" && mkdir -p "$SUITE/made/$name"
			(cd "$SUITE/made/$name" && "make_$name")
		fi
		ln -s "$SUITE/made/$name/run" "$name"
	done
}

formats() { "$PYTHON" "$HERE/formats.py" "$@"; }

# fleet REQUIREMENTS PODS REPORTERS: writes fleet.cfg. Only pod-1234 is privileged.
fleet() {
	{
		echo 'scheme = { id = "big"; revision = "1"; }; requirements = ('
		seq "$1" | sed 's/.*/{ id = "&"; title = "Number_& of many"; needs = ( { check = "runtime.not-privileged"; }, { check = "runtime.non-root"; } ); }/' |
			paste -sd,
		echo ');'
	} >big.cfg
	jq -n --argjson count "$2" '{apiVersion: "v1", kind: "List", items: [range($count) |
		{apiVersion: "v1", kind: "Pod", metadata: {name: "pod-\(.)"}, spec: {containers:
			[{name: "agent", image: "sandbox", securityContext: {privileged: (. == 1234)}}]}}]}' >fleet.json
	echo "schemes = ( { plugin = \"scheme-file\"; path = \"big.cfg\"; } );
		collectors = ( { plugin = \"runtime-config\"; path = \"fleet.json\"; } );
		mappers = [ \"runtime\", \"gap-map\" ]; reporters = [ $3 ];" >fleet.cfg
}

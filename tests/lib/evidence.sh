# shellcheck shell=bash disable=SC2034
# Small engagements whose evidence is written out as records, for tests of what is made of it.

A=sha256:$(printf 'a%.0s' {1..64})
B=sha256:$(printf 'b%.0s' {1..64})
C=sha256:$(printf 'c%.0s' {1..64})
KEPT='owner = "Security"; revision = "1"; date = "2026-11-01";'

# require ID NEED...: adds a requirement to the scheme "s".
require() {
	local needs
	needs=$(printf '{ %s },' "${@:2}")
	[ $# -gt 1 ] || needs=,
	printf '{ id = "%s"; title = "Requirement %s"; needs = ( %s ); }\n' "$1" "$1" "${needs%,}" >>requirements
}

# supply NAME [SETTINGS]: adds a collector that gives the records on standard input, each written as
# TYPE DATA. It is trusted to give those types alone.
supply() {
	sed -E 's/^([^ ]+) (.*)/{"type":"\1","data":\2}/' >"$1.jsonl"
	collector "plugin = \"command\"; id = \"$1\"; argv = [ \"cat\", \"$1.jsonl\" ];
		produces = $(jq -cs 'map(.type) | unique' "$1.jsonl"); ${2:-}"
}

collector() { echo "{ $* }" | tr -d '\n' >>collectors && echo >>collectors; }

# result CHECK OUTCOME BASIS [TARGET]: a line for "supply".
result() {
	echo "check {\"check\":\"$1\",\"outcome\":\"$2\",\"basis\":\"$3\",\"target\":\"${4:-box}\",\"detail\":\"it $2\"}"
}
tested() { echo "test.result {\"name\":\"$1\",\"outcome\":\"$2\"}"; }
deployed() { echo "image.identity {\"role\":\"deployed\",\"manifest_digest\":\"$1\"${2:+,$2}}"; }
decided() { echo "decision {\"requirement\":\"s/$1\",\"kind\":\"$2\",\"by\":\"Owner\",\"reason\":\"Because\"${3:+,$3}}"; }

# Writes e.cfg. SCOPE, MAPPERS and REPORTERS add to it.
compose() {
	touch collectors
	echo "scheme = { id = \"s\"; revision = \"1\"; }; requirements = ( $(paste -sd, requirements) );" >s.cfg
	cat >e.cfg <<-END
		engagement = { owner = "Platform"; scope = { environment = "production"; ${SCOPE:-} }; };
		schemes = ( { plugin = "scheme-file"; path = "s.cfg"; } );
		collectors = ( $(paste -sd, collectors) );
		mappers = [ ${MAPPERS:-} "gap-map" ];
		reporters = [ ${REPORTERS:-} "json" ];
	END
}

# judge STATUS [OPTION...]: runs it all, as of 2026-12-01.
judge() {
	compose
	engage "$1" e.cfg --allow-exec --as-of 2026-12-01 "${@:2}"
}

# statuses ID=STATUS...
statuses() {
	same "$(records finding 'map("\(.requirement)=\(.status)") | join(" ")')" "$*"
}

# make_key NAME ALGORITHM [OPTION...]: writes NAME.pem and NAME.pub.
make_key() {
	openssl genpkey -quiet -algorithm "${@:2}" -out "$1.pem"
	openssl pkey -in "$1.pem" -pubout -out "$1.pub"
}

# Makes a run's SHA256SUMS fit its files again, as a forger would.
reseal() {
	(cd "$1" && find . -type f ! -name 'SHA256SUMS*' -printf '%P\0' | sort -z | xargs -0 sha256sum) >sums
	mv sums "$1/SHA256SUMS"
}

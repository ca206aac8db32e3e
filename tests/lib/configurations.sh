# shellcheck shell=bash disable=SC2034
# Judges many runtime configurations in one run. They are the files in the folder "in", and the file
# "wanted" has a line "FILE CHECK OUTCOME" for each expectation.

# Two tight sandboxes to vary.
POD='{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "coder", "namespace": "agents"},
"spec": {"automountServiceAccountToken": false,
  "securityContext": {"runAsUser": 1000, "seccompProfile": {"type": "RuntimeDefault"}},
  "containers": [{"name": "main", "image": "registry.example/coder:1",
    "resources": {"limits": {"memory": "1Gi"}},
    "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true,
      "capabilities": {"drop": ["ALL"]}}}]}}'

SERVICE='{"services": {"coder": {"image": "registry.example/coder:1", "user": "1000:1000",
  "read_only": true, "cap_drop": ["ALL"], "security_opt": ["no-new-privileges:true"],
  "network_mode": "none", "mem_limit": "512m", "pids_limit": 64, "volumes": ["./job:/workspace"]}}}'

# wants FILE CHECK=OUTCOME...
wants() {
	local pair
	for pair in "${@:2}"; do echo "$1 ${pair%=*} ${pair#*=}"; done >>wanted
}

# given FILE CHECK=OUTCOME... <CONTENT
given() {
	mkdir -p in
	cat >"in/$1"
	wants "$@"
}

# vary JSON <TABLE: each line is "JQ EDIT => CHECK=OUTCOME...", and makes in/LINE.json.
vary() {
	local line program=empty number=0 pairs
	mkdir -p in
	while IFS= read -r line; do
		program+=", (${line% => *})"
		read -ra pairs <<<"${line##* => }"
		wants $((++number)).json "${pairs[@]}"
	done
	jq -c "$program" <<<"$1" | awk '{ print >("in/" NR ".json"); close("in/" NR ".json") }'
}

# assess STATUS [SETTINGS]: runs them, by default through the runtime mapper, and leaves in "got" the
# worst outcome of each check for each file.
assess() {
	local usual='mappers = [ "runtime" ];'
	cat >assess.cfg <<-EOF
		engagement = { name = "Configurations"; purpose = "review"; };
		collectors = ( { plugin = "runtime-config"; path = "in/*"; } );
		${2:-$usual}
	EOF
	engage "$1" assess.cfg
	jq -rn '[inputs] | INDEX(.id) as $all | map(select(.type == "check").data
		| .file = ($all[$all[.evidence[0]].source.input].data.path | ltrimstr("in/")))
		| group_by(.file, .check)[] | min_by({fails: 0, unknown: 1, holds: 2}[.outcome])
		| "\(.file) \(.check[(.check | index(".")) + 1:]) \(.outcome)"' records.jsonl >got
}

as_wanted() {
	[ -s wanted ] || fail "nothing is wanted"
	if grep -vxFf got wanted >missed; then fail "not so:"$'\n'"$(cat missed)"; fi
}

# clusters <TABLE: each line is "FILTER => CHECK=RESULT...", and is read as a step of its own. A result is
# that of the first container: fails, unknown, holds, or stated for a pass on someone's word. A filter is
# given the tight pod, and may use the jq definitions in WORDS.
clusters() {
	local line number=0 program=empty steps='' pairs
	while IFS= read -r line; do
		program+=", {apiVersion: \"v1\", kind: \"List\", items: [${line% => *}]}"
		read -ra pairs <<<"${line##* => }"
		wants $((++number)) "${pairs[@]}"
		steps+="${steps:+,}{ plugin = \"runtime-config\"; id = \"s$number\"; path = \"$number.json\"; }"
	done
	jq -c "${WORDS:-} $program" <<<"$POD" | awk '{ print >(NR ".json"); close(NR ".json") }'
	echo "collectors = ($steps); mappers = [\"runtime\"]; reporters = [];" >all.cfg
	engage 0 all.cfg
	jq -rn '[inputs] | INDEX(.id) as $all | map(select(.type == "check").data | .file = $all[.evidence[0]].data.file)
		| group_by(.file, .check)[][0]
		| "\(.file[:-5]) \(.check[8:]) \(if .outcome == "holds" and .basis == "stated" then "stated" else .outcome end)"' \
		records.jsonl >got
	as_wanted
}

# The details of a check, one to a line.
details() { records check ".[] | select(.check == \"$1\") | \"\(.target): \(.detail)\"" >detail; }

# refused PREFIX <MESSAGES: each starts with the rest of a file's name and a colon. Where these files
# hold a secret it is "hunter2".
refused() {
	local message
	while read -r message; do
		collect 3 runtime-config "path=$1${message%%:*}"
		has err "$1$message"
		lacks err hunter2
	done
}

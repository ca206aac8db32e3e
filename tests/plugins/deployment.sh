#!/usr/bin/env bash
# The deployment collector.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

A=sha256:$(printf 'a%.0s' {1..64})
B=sha256:$(printf 'b%.0s' {1..64})

# pod NAME IMAGE IMAGE_ID
pod() {
	cat <<-EOF
		{"kind": "Pod", "metadata": {"name": "$1", "namespace": "agents",
		  "labels": {"pod-template-hash": "5d9"},
		  "ownerReferences": [{"kind": "ReplicaSet", "name": "coder-5d9", "controller": true}]},
		 "spec": {"nodeName": "node-$1",
		  "containers": [{"name": "main", "image": "$2", "imagePullPolicy": "Always"}]},
		 "status": {"containerStatuses": [{"name": "main", "imageID": "$3",
		  "state": {"running": {"startedAt": "2026-11-02T10:00:00+01:00"}}}]}}
	EOF
}

test_real_captures() {
	need_shared
	collect 0 deployment "path=$SHARED/public/deployments/"{kubernetes,docker,podman}/'*'
	records deployment.container '.[] | [(.name / "/")[-1], .role // empty, .digest[7:19] // "none"] | join(" ")' >got
	diff - got <<-EOF
		t1 0fcfc9231fa1
		t2 0fcfc9231fa1
		t1 0fcfc9231fa1
		t2 0fcfc9231fa1
		etcd e013d0d5e4e2
		storage-provisioner 18eb69d1418e
		hello b26cd013274a
		init init 61673929bc39
		sidecar init 61673929bc39
		sleep 61673929bc39
		main 54f2a904c251
		debug-shell ephemeral fd8d9aa63ba2
		install init 141c253bc4c3
		nginx none
		demo-deployment-container none
		nginx none
		fmi-test01 61d053fc271c
		pedantic_bardeen 219ee5171f80
		fervent_sutherland ef47f3b6dc11
		boring_euclid 04c5d3b7b065
		pmr_postgres_33265 d85cc162aab8
	EOF
	same "$(records deployment.image 'map([.digest[7:19], (.tags | length), .aliases[0][7:19], .layers])')" \
		'[["c678242f9116",1,"68d4030e0791",6],["85f05633ddc1",3,"cbbf2f9a99b4",2],["71de1148337f",0,null,0]]'
	same "$(records deployment.container '.[-1] | [.format, .aliases[0][7:19], .started]')" \
		'["podman","5433943ddb9f","2023-09-04T13:13:16Z"]'
	same "$(records deployment.container 'map(select(.state == "created") | has("started"))')" '[false]'
	same "$(records deployment.container 'map(.why // empty)')" \
		'["it has no imageID: PodInitializing","it has no imageID: ErrImagePull","its pod has no status for it"]'
	lacks records.jsonl REDIS_DOWNLOAD
}

test_a_pod_says_what_runs_where_and_how_it_is_updated() {
	pod a registry.example/coder:stable "registry.example/coder@$A" >pods.json
	echo '{"kind": "Node", "metadata": {"name": "node-a"},
		"status": {"nodeInfo": {"operatingSystem": "linux", "architecture": "arm64"}}}' >>pods.json
	collect 0 deployment path=pods.json
	same "$(records deployment.container '.[] | [.name, .ref, .ref_digest, .digest, .worker, .platform, .started,
		.pull_policy, .controller] + .digest_kinds | join(" ")')" \
		"agents/a/main registry.example/coder:stable  $A node-a linux/arm64 2026-11-02T09:00:00Z Always Deployment/coder index manifest"
}

test_every_spelling_of_an_image_id_is_the_same_image() {
	local id
	for id in "docker-pullable://coder@$A" "registry.example:5000/coder@$A" "docker://$A" "$A" "${A#*:}"; do
		pod a coder "$id"
	done >pods.json
	collect 0 deployment path=pods.json
	same "$(records deployment.container 'map(.digest) | unique[]')" "$A"
	same "$(records deployment.container 'map(.digest_kinds | length)')" '[2,2,3,3,3]'
	same "$(records deployment.replicas length)" 0
}

test_the_digest_asked_for_is_not_the_digest_resolved() {
	{ pod a "coder@$A" '' && pod b "coder@$A" "coder@${A:0:30}"; } >pods.json
	collect 0 deployment path=pods.json
	same "$(records deployment.container 'map([.ref_digest, .digest]) | unique')" "[[\"$A\",null]]"
}

test_replicas_that_differ_are_named() {
	{ pod a coder:1 "coder@$A" && pod b coder:1 "coder@$A" && pod c coder:1 "coder@$B"; } >moved.json
	collect 0 deployment path=moved.json
	same "$(records deployment.replicas 'map([.group, .builds[].containers])')" \
		'[["coder:1",["agents/a/main","agents/b/main"],["agents/c/main"]]]'
	has err 'the replicas of coder:1 differ'

	{ pod a coder:1 "coder@$A" && pod b coder:2 "coder@$B"; } >rollout.json
	collect 0 deployment path=rollout.json
	same "$(records deployment.replicas '.[].group')" 'Deployment/coder (agents/main)'
}

test_select_counts_what_it_leaves_out_and_keeps_debug_containers() {
	{
		pod one coder:1 "coder@$A" | jq '.metadata.labels.app = "coder" | .spec.containers += [{name: "proxy", image: "proxy:1"}] |
			.spec.ephemeralContainers = [{name: "debug", image: "tools:1"}]'
		pod two router:1 "router@$B" | jq '.metadata.labels.app = "router"'
		pod three coder:1 "coder@$B" | jq '.metadata.labels.app = "coder" | .metadata.namespace = "other"'
	} | jq -s . >pods.json
	selecting() {
		echo "collectors = ( { plugin = \"deployment\"; path = \"pods.json\"; select = { $2 }; } ); reporters = [];" >e.cfg
		engage "$1" e.cfg
	}
	selecting 0 'namespace = "agent*"; labels = "app!=router"; container = "main";'
	same "$(records deployment.container 'map(.name)')" '["agents/one/main","agents/one/debug"]'
	same "$(records unexamined 'map(.what | split(":")[0])')" '["2 pods","1 container"]'
	selecting 3 'labels = "app=nothing";'
	has err "selects no container"
	selecting 2 'label = "app=coder";'
}

test_match_leaves_other_containers_outside_the_conclusion() {
	local ref
	for ref in coder coder:1 docker.io/library/coder:1 "coder@$A" "$A" registry.example/coder proxy:2; do
		pod a "$ref" "x@$A"
	done >pods.json
	collect 0 deployment path=pods.json match=coder
	same "$(records deployment.container 'map(select(.outside).ref)')" '["registry.example/coder","proxy:2"]'
	same "$(records unexamined 'map([.what, .affects])[1:]')" '[["proxy:2, in agents/a/main",[]]]'

	pod a coder "x@$A" >pods.json
	collect 0 deployment path=pods.json 'match=codr*'
	same "$(records unexamined '.[-1].affects[]')" deployment.container
}

test_a_status_without_a_spec_still_counts() {
	pod a coder "coder@$A" |
		jq --arg id "x@$B" '.status.ephemeralContainerStatuses = [{name: "debug", image: "x", imageID: $id}]' >pod.json
	collect 0 deployment path=pod.json
	same "$(records deployment.container '.[1] | [.name, .digest]')" "[\"agents/a/debug\",\"$B\"]"
}

test_an_inspected_image_ties_dockers_id_to_the_registry() {
	cat >inspect.json <<-EOF
		[{"Id": "0123456789abcdef", "Name": "/coder", "Image": "$A", "State": {"Status": "running"},
		  "Config": {"Image": "coder", "Labels": {"com.docker.compose.project": "p", "com.docker.compose.service": "s"}}},
		 {"Id": "$A", "RepoTags": [], "RepoDigests": ["coder@$B"], "Os": "linux", "Architecture": "amd64"}]
	EOF
	collect 0 deployment path=inspect.json
	same "$(records deployment.container '.[] | [.name, .worker, .platform, .controller] + .aliases + .digest_kinds | join(" ")')" \
		"coder 0123456789ab linux/amd64 Compose/p/s $B config manifest index"
}

test_what_shows_nothing_running_is_never_a_clean_result() {
	echo '{"kind": "Deployment", "spec": {"template": {"spec": {"containers": [{"image": "a"}]}}}}' >manifest.json
	echo '{"bomFormat": "CycloneDX"}' >other.json
	echo '[{"Id": "a", "Image": "coder", "State": "running"}]' >ps.json
	collect 3 deployment 'path=*.json'
	has err 'manifest.json: a manifest does not show what runs'
	has err 'other.json:1: this does not show what runs'
	has err 'ps.json:1: this is not the inspect output of a container'

	echo '[]' >empty
	collect 0 deployment path=empty
	same "$(records unexamined '.[0].affects[0]')" deployment.container
}

test_a_restart_does_not_hide_the_first_start() {
	pod a coder "coder@$A" | jq -c '.status.startTime = "2026-10-01T00:00:00Z"
		| {terminated: {startedAt: "2026-10-20T00:00:00Z"}} as $last
		| ., (.status.containerStatuses[0] += ({restartCount: 1, lastState: $last},
			{restartCount: 2, lastState: $last}, {restartCount: 1}, {lastState: {terminated: {}}},
			{restartCount: 0, lastState: $last, state: {waiting: {}}},
			{restartCount: 1, lastState: $last, state: {waiting: {}}})),
		(.status.containerStatuses[0].restartCount = 1 | del(.status.startTime))' >pods.json
	jq -cn --arg id "$A" '{Id: "a", Image: $id, Created: "2026-10-01T00:00:00Z",
		State: {StartedAt: "2026-11-02T09:00:00Z", FinishedAt: "0001-01-01T00:00:00Z"}}
		| ., .RestartCount = 1, .State.FinishedAt = ("2026-11-01T00:00:00Z", "2026-11-03T00:00:00Z")' >inspect.json
	collect 0 deployment path=pods.json
	same "$(records deployment.container 'map(.started[5:10] // "none") | join(" ")')" \
		"11-02 10-20 10-01 10-01 10-01 10-20 10-01 none"
	same "$(records deployment.container '.[2].last_started')" 2026-11-02T09:00:00Z
	collect 0 deployment path=inspect.json
	same "$(records deployment.container 'map(.started[5:10]) | join(" ")')" "11-02 10-01 10-01 11-02"
}

# variant NAME FILTER: the pod of that name, on coder:1, changed by a filter. $c is its container's
# spec and $s its status.
variant() {
	local filter=${2//\$c/.spec.containers[0]}
	pod "$1" coder:1 "coder@$A" | jq -c --arg a "$A" --arg b "$B" \
		".status.containerStatuses[0].image = \"docker.io/library/coder:1\" | ${filter//\$s/.status.containerStatuses[0]}"
}

# shellcheck disable=SC2016
test_a_container_that_has_ended_or_waits_for_another_image_does_not_show_what_runs() {
	local over='$s.state = {terminated: {exitCode: 0}}' waits='$s.state.waiting.reason'
	{
		variant finished "$over | .status.phase = \"Succeeded\""
		variant evicted '.status.phase = "Failed"'
		variant once "$over | .spec.restartPolicy = \"OnFailure\""
		variant again "$over"
		variant crashing "del(\$s.state) | $waits = \"CrashLoopBackOff\""
		variant pulling "del(\$s.state) | $waits = \"ImagePullBackOff\""
		variant changed "del(\$s.state) | $waits = \"CrashLoopBackOff\" | \$c.image = \"coder:2\""
		variant pinned "del(\$s.state) | $waits = \"ErrImagePull\" | \$c.image = \"coder@\" + \$a"
		variant prepared "$over"' | .spec = {restartPolicy: "Never", initContainers: .spec.containers, containers: [{name: "next", image: "coder:1"}]}'
	} >pods.json
	collect 0 deployment path=pods.json
	same "$(records deployment.container 'map(select(.state) | (.name / "/")[1] + "=" +
		if .ended then "ended" elif .digest then "known" else .last_digest[7:8] end) | join(" ")')" \
		"finished=ended evicted=ended once=ended again=known crashing=known pulling=a changed=a pinned=known prepared=known"
	same "$(records unexamined 'map(.affects[])')" '[]'

	jq -n --arg id "$A" '[["exited", "no"], ["stopped", ""], ["dead", "always"], ["exited", "always"], ["paused", ""]] |
		map({Id: "c", Image: $id, State: {Status: .[0]}, Config: {Image: "coder"}, HostConfig: {RestartPolicy: {Name: .[1]}}})' >all.json
	collect 0 deployment path=all.json
	same "$(records deployment.container 'map(.ended)')" '[true,true,true,null,null]'
	jq '.[:3]' all.json >stopped.json
	collect 0 deployment path=stopped.json
	same "$(records unexamined '.[-1] | "\(.affects[]): \(.why[:25])"')" "deployment.container: every container has ended"
}

# shellcheck disable=SC2016
test_a_container_that_leaves_the_match_among_its_siblings_has_drifted() {
	local proxy='.spec.containers += [{name: "proxy", image: "proxy:2"}]' alone='del(.metadata.ownerReferences)'
	{
		variant sound "$proxy"
		variant swapped "$proxy"' | $c.image = "shell:1" | $s.image = "shell:1"'
		variant debugged "$proxy"' | .spec.ephemeralContainers = [{name: "debug", image: "shell:1"}]'
		variant extra "$proxy"' | .spec.containers += [{name: "miner", image: "shell:1"}]'
		variant edited "$alone"' | $c.image = "shell:1"'
		variant bare "$alone | $proxy"
		variant elsewhere '.metadata.namespace = "web" | $c.image = "shell:1" | $s.image = $b'
	} >pods.json
	jq -n --arg id "$A" '[["one", "coder", "s"], ["two", "shell", "s"], ["db", "shell", "db"]] | map({Id: "c", Name: "/p/\(.[0])/main",
		Image: $id, State: {Status: "running"},
		Config: {Image: .[1], Labels: {"com.docker.compose.project": "p", "com.docker.compose.service": .[2]}}})' >docker.json
	collect 0 deployment path=pods.json path=docker.json match=coder
	names() { records deployment.container "map(select($1).name | sub(\"[^/]*/\"; \"\")) | join(\" \")"; }
	same "$(names .drift)" "swapped/main debugged/debug extra/miner edited/main two/main"
	same "$(names .outside)" "$(echo {sound,swapped,debugged,extra,bare}/proxy {elsewhere,db}/main)"
	same "$(records deployment.container '.[0].workload')" agents/Deployment/coder/main
}

run_tests

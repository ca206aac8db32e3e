#!/usr/bin/env bash
# The kubernetes collector against a mock: faults, guards and bad input. tests/runtimes/kubernetes-*.sh
# hold it against a real cluster and kubectl.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/registry.sh
. "$SRC/tests/lib/registry.sh"

unset KUBECONFIG KUBERNETES_SERVICE_{HOST,PORT}
TOKEN=fictional-bearer-word

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tests \
	-addext subjectAltName=IP:127.0.0.1 -keyout "$SUITE/key.pem" -out "$SUITE/ca.pem" 2>/dev/null
jq -n '[(range(3) | {apiVersion: "v1", kind: "Pod", metadata: {name: "box-\(.)", namespace: "agents"},
		spec: {containers: [{name: "box", image: "registry.example/box:1", args: ["a\u0000b", "\\u0000"]}]}}),
	{apiVersion: "node.k8s.io/v1", kind: "RuntimeClass", metadata: {name: "safe"}, handler: "runsc"},
	{apiVersion: "v1", kind: "LimitRange", metadata: {name: "none", namespace: "agents"}, spec: {limits: []}}]' >"$SUITE/resources.json"

start_mock() {
	serve mock.log "$PYTHON" "$SRC/tests/lib/mock_cluster.py" "$SUITE/resources.json" requests.jsonl "$@"
	SERVER=https://$REGISTRY
}
start_tls() { start_mock "$SUITE/ca.pem" "$SUITE/key.pem"; }

# kubeconfig PATH [USER [CLUSTER]]: writes the file "config", for the mock with that path.
kubeconfig() {
	cat >config <<-END
		current-context: test
		contexts: [ { name: test, context: { cluster: mock, user: me } } ]
		clusters: [ { name: mock, cluster: { server: "${SERVER:-https://127.0.0.1:1}$1", ${3-certificate-authority: $SUITE/ca.pem} } } ]
		users: [ { name: me, user: { ${2-token: $TOKEN} } } ]
	END
}

read_cluster() { collect "$1" kubernetes kubeconfig=config "${@:2}"; }
pods() { records deployment.container 'map(.name | split("/")[1]) | join(" ")'; }
state() { records cluster.listing ".[0].lists[] | select(.resource == \"$1\").state"; }
asked() { jq -rs "$1" requests.jsonl; }

test_pages_are_joined_and_each_is_a_dated_input() {
	start_tls
	kubeconfig /
	read_cluster 0 page_size=2
	same "$(pods)" "box-0 box-1 box-2"
	same "$(records runtime.container length) $(state pods) $(state deployments)" "3 listed absent"
	same "$(records input 'map(select(.path | contains("/pods")) | "\(.path) \(.custody.date)") | join(" ")')" \
		"$SERVER/api/v1/pods#1 $(date -u +%F) $SERVER/api/v1/pods#2 $(date -u +%F)"
	same "$(asked 'map(.Authorization) | unique[]')" "Bearer $TOKEN"
	lacks records.jsonl "$TOKEN"
}

test_the_shipped_role_lists_just_the_kinds_that_are_read() {
	start_tls
	kubeconfig /
	read_cluster 0
	"$PYTHON" -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)' \
		<"$SRC/templates/cluster-review/role.yaml" >role.json
	same "$(jq -r '[.rules[] | .verbs[] + " " + .resources[] + "." + .apiGroups[]] | sort[]' role.json)" \
		"$(records cluster.listing '.[0].lists | map("list \(.resource).\(.group)") | sort[]')"
	lacks role.json secrets
}

test_egress_is_configured_once_the_policies_are_whole_and_enforced() {
	local edit wanted path
	jq '{box: (.[0] | .spec.nodeName = "a"), class: .[3],
		policy: {apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata: {name: "closed", namespace: "agents"},
			spec: {policyTypes: ["Egress"]}},
		agent: {apiVersion: "v1", kind: "Pod",
			metadata: {name: "agent", namespace: "kube-system", ownerReferences: [{kind: "DaemonSet", name: "agent"}]},
			spec: {nodeName: "a", hostNetwork: true, containers: [{name: "calico-node", image: "registry.example/calico/node:3"}]},
			status: {phase: "Running", containerStatuses: [{name: "calico-node", ready: true}]}}}' "$SUITE/resources.json" >parts.json
	serve mock.log "$PYTHON" "$SRC/tests/lib/mock_cluster.py" resources.json requests.jsonl "$SUITE/ca.pem" "$SUITE/key.pem"
	SERVER=https://$REGISTRY
	while IFS='#' read -r edit path wanted; do
		jq "$edit | [.[]]" parts.json >resources.json
		kubeconfig "$path"
		read_cluster 0
		records runtime.container '.[0] | .unknown.egress // .stated.egress // "enforced by \(.egress.enforced_by)"' >said
		has said "$wanted"
	done <<-'END'
		.#/#enforced by NetworkPolicy
		del(.policy)#/#enforced by nothing
		del(.agent)#/#Nothing shows that a network plugin enforces
		.agent |= (tojson | gsub("calico.node"; "kube-router") | fromjson)#/#With NET_ADMIN or NET_RAW it can send
		.agent |= (tojson | gsub("calico.node"; "kube-router") | fromjson) | .box.spec.containers[0].securityContext.capabilities.drop = ["ALL"]#/#enforced by NetworkPolicy
		.agent.spec.nodeName = "b"#/#Nothing shows that a network plugin enforces
		.agent.spec.hostNetwork = false#/#Nothing shows that a network plugin enforces
		.agent.status.containerStatuses[0].ready = false#/#Nothing shows that a network plugin enforces
		.more = .policy + {apiVersion: "cilium.io/v2", kind: "CiliumNetworkPolicy"}#/barred#ciliumnetworkpolicies of cilium.io could not be listed
	END
}

test_a_forbidden_kind_doubts_the_neighbours_and_secrets_that_rest_on_it() {
	jq '[(.[0, 1] | .spec.automountServiceAccountToken = false | .metadata.labels.app = .metadata.name),
		{apiVersion: "v1", kind: "ServiceAccount", metadata: {name: "default", namespace: "agents"}},
		{apiVersion: "apps/v1", kind: "Deployment", metadata: {name: "idle", namespace: "far"}, spec: {template: .[0]}},
		({}, {podSelector: {matchLabels: {app: "box-0"}}, egress: [{to: [{podSelector: {matchLabels: {app: "new"}}}]}]} |
			{apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata: {name: "p\(length)", namespace: "agents"},
			 spec: (. + {policyTypes: ["Egress"]})})]' "$SUITE/resources.json" >resources.json
	serve mock.log "$PYTHON" "$SRC/tests/lib/mock_cluster.py" resources.json requests.jsonl "$SUITE/ca.pem" "$SUITE/key.pem"
	SERVER=https://$REGISTRY
	doubts() { records runtime.container '.[:2] | map([.unknown.neighbours, .unknown.secrets] | map(. // "" | test("could not be listed")))'; }
	kubeconfig /
	read_cluster 0
	same "$(doubts)" '[[false,false],[false,false]]'
	kubeconfig /partial
	read_cluster 0
	same "$(doubts)" '[[true,true],[false,true]]'
}

test_a_credential_that_the_server_quotes_is_withheld() {
	start_tls
	kubeconfig /quoting
	read_cluster 0
	has records.jsonl "is refused"
	lacks records.jsonl "$TOKEN"
}

test_an_engagement_cannot_send_the_credentials_of_another_kubeconfig() {
	start_tls
	kubeconfig /
	grep ^users config >own
	sed -i /^users/d config
	echo 'collectors = ( { plugin = "kubernetes"; kubeconfig = [ "config", "own" ]; } ); reporters = [];' >e.cfg
	engage 3 e.cfg
	has err "would be sent to a server that another file"
	[ ! -e requests.jsonl ] || fail "the server was contacted"
	engage 0 e.cfg --allow-exec
}

test_an_expired_token_starts_the_list_again() {
	start_tls
	kubeconfig /expire
	read_cluster 0 page_size=1
	same "$(pods)" "box-1 box-2"
	kubeconfig /always/expire
	read_cluster 0 page_size=1
	same "$(pods) $(asked 'map(select(.path | contains("/pods")))[-1].path')" "box-1 box-2 /always/expire/api/v1/pods?limit=0"
}

test_a_busy_server_is_given_time_and_a_broken_answer_is_replaced() {
	start_tls
	kubeconfig /busy
	read_cluster 0
	same "$(pods) $(asked 'map(select(.path | contains("/pods")).time) | [length, .[1] - .[0] >= 1] | @text')" \
		"box-0 box-1 box-2 [3,true]"
	kubeconfig /cut
	read_cluster 0
	same "$(pods)" "box-0 box-1 box-2"
}

test_a_list_that_is_not_whole_fails_the_step() {
	local fault resource message
	start_tls
	while read -r fault resource message; do
		kubeconfig "/$fault"
		read_cluster 3 page_size=2
		has err "$message"
		same "$(state "$resource")" failed "$fault"
	done <<-END
		quota pods Retry-After of 3600 s
		circle pods form a loop
		hollow pods is not a whole PodList
		broken limitranges gave HTTP 409
		silent runtimeclasses /apis/node.k8s.io/v1 gave HTTP 404
		moved pods gave HTTP 302
		revoked pods gave HTTP 403: the mock says no
	END
	same "$(pods)" "box-0 box-1"
	lacks requests.jsonl elsewhere
	kubeconfig /portal
	read_cluster 3
	has err "check that this is a Kubernetes API server"
}

test_a_server_without_verified_tls_shows_in_the_evidence() {
	start_tls
	kubeconfig / "token: $TOKEN" ""
	read_cluster 3
	has err 'check the cluster'\''s "certificate-authority"'
	[ ! -e requests.jsonl ] || fail "the token went to a server that was not trusted"
	kubeconfig / "token: $TOKEN" "insecure-skip-tls-verify: true"
	read_cluster 0
	same "$(records cluster.listing '.[0].tls')" unverified
	has records.jsonl "the kubeconfig sets insecure-skip-tls-verify"
	rm requests.jsonl
	start_mock
	SERVER=$REGISTRY kubeconfig /
	read_cluster 0
	same "$(records cluster.listing '.[0] | .tls + " " + .signed_in_by')" "none none"
	has records.jsonl "the connection has no TLS"
	lacks requests.jsonl "$TOKEN"
}

test_a_plugin_needs_permission_and_is_asked_again_after_a_refusal() {
	start_tls
	cat >sign-in <<-'END'
		#!/bin/sh
		echo "$1 $WORD $KUBERNETES_EXEC_INFO" >>"$0.log"
		echo '{"apiVersion": "client.authentication.k8s.io/v1", "status": {"token": "fictional-'$$'"}}'
	END
	chmod +x sign-in
	kubeconfig /rotate "exec: { apiVersion: client.authentication.k8s.io/v1, command: ./sign-in, args: [ one ],
		env: [ { name: WORD, value: two } ], provideClusterInfo: true }"
	read_cluster 3
	has err "which needs --allow-exec"
	[ ! -e sign-in.log ] || fail "it ran"
	read_cluster 0 --allow-exec page_size=1
	same "$(pods) $(wc -l <sign-in.log)" "box-0 box-1 box-2 2"
	has sign-in.log "one two {\"kind\":\"ExecCredential\""
	has sign-in.log "\"server\":\"$SERVER/rotate\""
	lacks records.jsonl fictional-
	printf '#!/bin/sh\necho fictional-raw-token\n' >sign-in
	read_cluster 3 --allow-exec
	has err "must print an ExecCredential"
	lacks err fictional-raw
	rm sign-in
	read_cluster 3 --allow-exec
	has err "there is no program $PWD/sign-in"
}

test_an_engagement_cannot_send_any_file_as_a_token() {
	start_tls
	mkdir -p client/below
	echo "$TOKEN" | tee private client/.hidden client/below/token >client/own
	ln -s ../private client/link
	echo 'collectors = ( { plugin = "kubernetes"; kubeconfig = "config"; } ); reporters = [];' >client/e.cfg
	for file in ../private link .hidden below/token "$PWD/private"; do
		kubeconfig / "tokenFile: $file"
		mv config client
		engage 3 client/e.cfg
		has err "lies outside the kubeconfig's folder"
	done
	[ ! -e requests.jsonl ] || fail "the server was contacted"
	engage 0 client/e.cfg --allow-exec
	sed -i "s,$PWD/private,own," client/config
	engage 0 client/e.cfg
	lacks run "$TOKEN"

	# A relative path in the environment starts where assay did, not beside the engagement.
	kubeconfig / "tokenFile: private"
	rm client/config
	sed -i 's/kubeconfig = "config";//' client/e.cfg
	KUBECONFIG=missing::config engage 0 client/e.cfg
}

test_a_wrong_kubeconfig_is_explained_and_never_quoted() {
	local user cluster message
	while IFS='|' read -r user cluster message; do
		kubeconfig "" "$user" "$cluster"
		read_cluster 3
		has err "$message"
		lacks err "$TOKEN"
		lacks records.jsonl "$TOKEN"
	done <<-END
		token: *$TOKEN||config:4: this kubeconfig is not valid YAML
		token: [ $TOKEN ]||config:4: "token" must be text
		token: "$TOKEN\\nHost: x"||its token must be on one line
		as: "me\\r\\nHost: x"||has a control character
		client-certificate-data: $TOKEN||user "me": "client-certificate-data" must be PEM text in base64
		client-certificate: "-----BEGIN $TOKEN"||its content goes in "client-certificate-data"
		auth-provider: { name: gcp }||use the cloud's "exec" plugin
		|proxy-url: "ftp://me:$TOKEN@127.0.0.1"|"proxy-url" must start with
		|insecure-skip-tls-verify: "true"|config:3: "insecure-skip-tls-verify" must be true or false
	END
	SERVER=https://me:$TOKEN@127.0.0.1:1 kubeconfig ""
	read_cluster 3
	has err "with no user name"
	lacks err "$TOKEN"
	read_cluster 3 context=tset
	has err 'no context "tset"; the nearest is "test"'
	collect 3 kubernetes
	has err "no cluster is chosen"
	echo 'kind: Pod' >config
	read_cluster 3
	has err "config:1: this is not a kubeconfig"
}

test_only_the_kubelets_settings_come_from_files() {
	start_tls
	kubeconfig /
	echo '{"kubeletconfig": {"podPidsLimit": 321}}' >configz.json
	read_cluster 0 kubelet_config=configz.json
	has records.jsonl podPidsLimit
	same "$(records runtime.container '.[0] | [.. | numbers] | index(321) != null')" true
	jq '.[3]' "$SUITE/resources.json" >class.json
	read_cluster 3 kubelet_config=class.json
	has err "class.json:1: this is no KubeletConfiguration"
}

test_wrong_settings_are_refused_before_anything_runs() {
	collect 2 kubernetes 'namespaces=agent*'
	has err 'globs go in the "namespace" of "select"'
	collect 2 kubernetes namespaces=../secrets
	collect 2 kubernetes page_size=0
	has err '"page_size" must be 1 or more'
}

run_tests

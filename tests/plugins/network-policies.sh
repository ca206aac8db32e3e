#!/usr/bin/env bash
# Where a pod can connect, by the network policies beside it.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

# The pod "me" is judged. "other" is a second one, in the same namespace unless it is moved.
# shellcheck disable=SC2016
WORDS='def r(version; kind; name; spec): {apiVersion: version, kind: kind, metadata: {name: name, namespace: "agents"}, spec: spec};
def me: .metadata.labels = {app: "me"};
def other: .metadata += {name: "other", labels: {app: "other"}} | .spec.containers[0].ports = [{name: "web", containerPort: 80}];
def far: .metadata.namespace = "far";
def at(ip): .status.podIPs = [{ip: ip}];
def held(kind; more): r("apps/v1"; kind; "w"; {template: (me | del(.apiVersion, .kind))} + more);
def space(name; labels): {apiVersion: "v1", kind: "Namespace", metadata: {name: name, labels: labels}};
def is(key; value): {matchLabels: {(key): value}};
def app(name): is("app"; name);
def test(key; sign; values): {matchExpressions: [{key: key, operator: sign, values: values}]};
def np(name; spec): r("networking.k8s.io/v1"; "NetworkPolicy"; name; {podSelector: {}} + spec);
def out(rules): np("out"; {policyTypes: ["Egress"], egress: [rules]});
def in_(rules): np("in"; {policyTypes: ["Ingress"], ingress: [rules]});
def closed: np("closed"; {policyTypes: ["Egress"]});
def only(selector): closed | .spec.podSelector = selector;
def block(cidr): {to: [{ipBlock: {cidr: cidr}}]};
def inner: ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "100.64.0.0/10"];
def world: ["0.0.0.0/0", "::/0"];
def admin(kind; name; more; rules): r("policy.networking.k8s.io/v1alpha1"; kind; name; {subject: {namespaces: {}}, egress: [rules]} + more);
def anp(priority; rules): admin("AdminNetworkPolicy"; "p\(priority)"; {priority: priority}; rules);
def banp(rules): admin("BaselineAdminNetworkPolicy"; "default"; {}; rules);
def tiered(tier; rules): admin("ClusterNetworkPolicy"; tier; {tier: tier, priority: 1}; rules);
def act(action; networks): {action: action, to: [{networks: networks}]};
def cilium(spec): r("cilium.io/v2"; "CiliumNetworkPolicy"; "c"; {endpointSelector: {}} + spec);
def cil(rules): cilium({egress: [rules]});
def port(number): {toPorts: [{ports: [{port: number}]}]};
def settings(data): {apiVersion: "v1", kind: "ConfigMap", metadata: {name: "cilium-config"}, data: data};
def calico(kind; name; spec): r("projectcalico.org/v3"; kind; name; spec);
def cal(name; order; rules): calico("GlobalNetworkPolicy"; name; {order: order, types: ["Egress"], egress: [rules]});
def cal(rules): cal("a"; 1; rules);
def chosen(selector): cal(empty) | .spec.selector = selector;
def allow(destination): {action: "Allow", destination: destination};
def deny(destination): {action: "Deny", destination: destination};
def set(kind; nets): calico(kind; "s"; {nets: nets}) | .metadata.labels.role = "set";
def template(more): r("extensions.agents.x-k8s.io/v1beta1"; "SandboxTemplate"; "t"; {podTemplate: {spec: .spec}} + more);'

# As clusters, with "out", "inner" and "near" for the three checks.
policies() {
	clusters < <(sed -E 's/ out=/ egress-restricted=/; s/ inner=/ internal-network-blocked=/; s/ near=/ neighbours-isolated=/')
}

test_a_policy_isolates_the_pods_that_it_selects() {
	policies <<-'EOF'
		me => out=unknown inner=unknown near=unknown
		me, closed => out=stated inner=stated near=stated
		me, np("p"; {egress: []}) => out=fails inner=fails near=stated
		me, np("p"; {egress: [block("192.0.2.1/32")]}) => out=stated
		me, np("p"; {policyTypes: ["Ingress"], egress: [block("192.0.2.1/32")]}) => out=fails
		me, (closed | far) => out=fails
		me, (closed | del(.metadata.namespace)) => out=unknown
		(me | del(.metadata.namespace)), closed => out=unknown
		(me, closed | del(.metadata.namespace)) => out=stated
		me, closed, (out({}) | del(.metadata.namespace)) => out=unknown
		(me | .spec.hostNetwork = true), closed => out=fails inner=fails near=fails
		(me | .metadata.annotations["k8s.v1.cni.cncf.io/networks"] = "lan"), closed => out=unknown near=unknown
		me, only(app("me")) => out=stated
		me, only(app("other")) => out=fails
		me, only(test("app"; "In"; ["a", "me"])) => out=stated
		me, only(test("app"; "NotIn"; ["me"])) => out=fails
		me, only(test("tier"; "NotIn"; ["a"])) => out=stated
		me, only(test("app"; "Exists"; null)) => out=stated
		me, only(test("app"; "DoesNotExist"; [])) => out=fails
		me, only(app("me") + test("tier"; "Exists"; null)) => out=fails
		held("Job"; {}), closed, (out({}) | .spec.podSelector = is("job-name"; "w")) => out=unknown
		held("Deployment"; {}), closed, (out({}) | .spec.podSelector = is("job-name"; "w")) => out=stated
		(held("Job"; {}) | .apiVersion = "batch/v1"), closed, (out({}) | .spec.podSelector = is("job-name"; "w")) => out=fails
		(held("Job"; {}) | .apiVersion = "batch/v1"), closed, (out({}) | .spec.podSelector = is("batch.kubernetes.io/job-name"; "v")) => out=stated
		held("JobSet"; {}), closed, (out({}) | .spec.podSelector = is("jobset.sigs.k8s.io/jobset-name"; "w")) => out=unknown
		held("JobSet"; {}), closed, (out({}) | .spec.podSelector = app("other")) => out=stated
		held("Deployment"; {}), closed, (out({}) | .spec.podSelector = is("example.org/tier"; "a")) => out=stated
		(me | .metadata.annotations["v1.multus-cni.io/default-network"] = "lan"), closed => out=unknown near=unknown
		(me | .metadata.annotations["cni.projectcalico.org/allowedSourcePrefixes"] = "[]"), closed => out=stated near=unknown
		(me | .spec.resourceClaims = [{name: "card", resourceClaimName: "card"}]), closed => out=unknown
	EOF
	details runtime.egress-restricted
	has detail 'No policy restricts where it connects: it may connect to 0.0.0.0/0 on every port'
}

test_rules_add_up() {
	policies <<-'EOF'
		me, out({}) => out=fails inner=fails
		me, closed, out({to: [], ports: [{port: 53, protocol: "UDP"}]}) => out=fails inner=fails
		me, out({ports: [{port: "web"}]}) => out=stated inner=fails
		me, out(block("0.0.0.0/1"), block("128.0.0.0/1")) => out=fails
		me, out(block("::/0")) => out=fails inner=fails
		me, out(block("11.0.0.0/8") + {ports: [{port: 1, endPort: 80}]}, block("12.0.0.0/8") + {ports: [{port: 80}]}) => out=fails
		me, out(block("11.0.0.0/8") + {ports: [{port: 1, endPort: 79}]}, block("12.0.0.0/8") + {ports: [{port: 80}]}) => out=unknown
		me, out({to: [{ipBlock: {cidr: "0.0.0.0/0", except: inner}}]}) => out=fails inner=stated
		me, out({to: [{ipBlock: {cidr: "0.0.0.0/0", except: inner}}]}, block("10.1.0.0/16")) => inner=fails
		me, out({to: [{ipBlock: {cidr: "11.0.0.0/15", except: ["11.0.0.0/16"]}}]}) => out=stated
		me, out(block("10.0.0.2/32"), block("10.0.0.3/32")) => out=stated inner=stated
		me, out({to: [{podSelector: app("proxy")}]}) => out=stated inner=stated
		me, out({to: [{podSelector: {}}]}) => out=stated inner=fails
		me, out({to: [{namespaceSelector: {}}], ports: [{port: 53}]}) => inner=fails
		me, out({to: [{namespaceSelector: is("kubernetes.io/metadata.name"; "kube-system")}], ports: [{port: 53}]}) => inner=stated
	EOF
	details runtime.egress-restricted
	has detail 'Can reach much or all of the internet: it may connect to 0.0.0.0/0 on UDP 53'
	has detail 'Data can still be sent out in DNS queries'
	has detail 'Can reach only pods with app=proxy and namespace=agents. An internal destination may forward its traffic'
}

test_a_failure_has_the_place_of_its_rule() {
	mkdir in
	echo "$POD" >in/pod.json
	cat >in/policy.yaml <<-'EOF'
		apiVersion: networking.k8s.io/v1
		kind: NetworkPolicy
		metadata: { name: web, namespace: agents }
		spec:
		  podSelector: {}
		  egress:
		    - to: [ { ipBlock: { cidr: 192.0.2.0/24 } } ]
		    - ports: [ { port: 443 } ]
	EOF
	assess 0
	same "$(records check '.[] | select(.check == "runtime.egress-restricted").place')" \
		'{"file":"in/policy.yaml","line":8,"field":"spec.egress[1]"}'
}

test_what_is_not_understood_doubts_what_it_might_select() {
	policies <<-'EOF'
		me, closed + {spec: {podSelector: {}, policyTypes: ["egress"]}} => out=unknown
		me, (closed | .spec.egres = [{}]) => out=unknown near=unknown
		me, (closed | .spec.egress = {}) => out=unknown
		me, out({too: []}) => out=unknown
		me, out({to: [{}]}) => out=unknown
		me, out(block("192.0.2.1/33")) => out=unknown
		me, out({to: [{ipBlock: {cidr: "192.0.2.0/24", except: ["10.0.0.0/8"]}}]}) => out=unknown
		me, out(block("192.0.2.1/32") + {ports: [{port: "443"}]}) => out=unknown
		me, out(block("192.0.2.1/32") + {ports: [{port: 9, endPort: 8}]}) => out=unknown
		me, out(block("192.0.2.1/32") + {ports: [{protocol: "tcp"}]}) => out=unknown
		me, only({matchLabel: {app: "other"}}) => out=unknown
		me, only(is("app"; 1)) => out=unknown
		me, only(test("app"; "Is"; ["me"])) => out=unknown
		me, closed, (out({too: []}) | .spec.podSelector = app("other")) => out=stated
		me, closed, (out({too: []}) | far) => out=stated
		me, closed, in_({form: []}) => out=stated
		me, (closed | .spec.egres = []), out({}) => out=fails
		me, closed, closed => out=stated
		me, closed, (closed | .spec.policyTypes = ["Ingress"]) => out=unknown
		me, closed, r("crd.antrea.io/v1beta1"; "ClusterNetworkPolicy"; "a"; {}) => out=unknown near=unknown
		me, out({}), r("k8s.ovn.org/v1"; "EgressFirewall"; "default"; {}) => out=unknown
		me, closed, (r("crd.antrea.io/v1beta1"; "NetworkPolicy"; "a"; {}) | far) => out=stated
	EOF
	details runtime.egress-restricted
	has detail 'NetworkPolicy agents/closed: assay does not know the field'
	collect 0 runtime-config path=2.json ignore_fields=egres
	same "$(records runtime.container '.[0] | [.egress.destinations, .unknown.egress, (.stated.egress | test("egres"))]')" '[[],null,true]'
}

test_a_neighbour_takes_the_consent_of_both_ends() {
	policies <<-'EOF'
		me, other, out({}) => near=fails
		me, other, out({}), in_(empty) => near=stated
		me, (other | far), out({}), in_(empty) => near=fails
		me, (other | far), out({to: [{podSelector: {}}]}), in_(empty) => near=stated
		me, other, out({ports: [{port: 81}]}), in_({ports: [{port: 80}]}) => near=stated
		me, other, out({ports: [{port: 80}]}), in_({ports: [{port: "web"}]}) => near=fails
		me, other, out({ports: [{port: "web", protocol: "UDP"}]}) => near=stated
		me, other, in_({from: [{podSelector: app("me"), namespaceSelector: is("kubernetes.io/metadata.name"; "far")}]}) => near=stated
		me, other, in_({from: [{podSelector: app("me")}, {namespaceSelector: is("kubernetes.io/metadata.name"; "far")}]}) => near=fails
		me, other, in_({from: [{namespaceSelector: is("team"; "a")}]}) => near=unknown
		me, other, in_({from: [{namespaceSelector: is("team"; "a")}]}), space("agents"; {team: "a"}) => near=fails
		me, other, in_({from: [{namespaceSelector: is("team"; "a")}]}), space("agents"; {}) => near=stated
		me, other, in_({from: [{namespaceSelector: is("team"; "a")}]}), space("agents"; {team: "a"}), space("agents"; {}) => near=unknown
		me, other, out(block("10.0.0.0/8")) => near=unknown
		me, other, out(block("192.0.2.0/24")) => near=stated
		(me | at("10.1.0.1")), (other | at("10.1.0.2")), out(block("10.2.0.0/16")) => near=stated
		(me | at("10.1.0.1")), (other | at("10.1.0.2")), out(block("10.1.0.2/32")) => near=unknown
		me, (other | .spec.hostNetwork = true), in_(empty) => near=fails
		me, (other | .status.phase = "Succeeded"), out({to: [{podSelector: app("other")}]}) => near=stated
		me, out({}) => near=unknown
		held("Deployment"; {replicas: 2}), out({to: [{podSelector: app("me")}]}) => near=fails
		held("Deployment"; {replicas: 1}), other, out({to: [{podSelector: app("me")}]}) => near=unknown
		me, other, out({to: [{podSelector: app("me")}]}) => near=stated
		(me | .metadata.ownerReferences = [{kind: "ReplicaSet", name: "r", controller: true}]), other, out({to: [{podSelector: app("me")}]}) => near=unknown
		((me | .metadata.name += ("1", "2")) | .metadata.ownerReferences = [{kind: "Job", name: "j", controller: true}]), out({}) => near=fails
	EOF
	details runtime.neighbours-isolated
	has detail 'Can reach agents/other on TCP 80'
	has detail 'Can reach its own replicas on every port'
}

test_one_neighbour_is_found_among_many() {
	jq -c "$WORDS"'{apiVersion: "v1", kind: "List", items: [in_(empty), (range(1200) as $n |
		(.metadata += {name: "p\($n)", labels: {app: "a\($n)"}}),
		(in_({from: [{podSelector: app(if $n == 1100 then "a3" else "router" end)}]}) |
			.metadata.name += "\($n)" | .spec.podSelector = app("a\($n)")))]}' <<<"$POD" >many.json
	collect 0 runtime-config path=many.json
	same "$(records runtime.container 'map(select(.neighbours != [] or .unknown.neighbours) | [.name, .neighbours[]])')" \
		'[["agents/p3/main","agents/p1100 on every port"]]'
}

test_the_admin_tier_comes_first_and_the_baseline_last() {
	policies <<-'EOF'
		me, anp(1; act("Deny"; world)), out({}) => out=stated inner=stated near=stated
		me, anp(1; act("Deny"; ["0.0.0.0/0"])) => out=fails
		me, anp(1; act("Allow"; world)), closed => out=fails
		me, anp(2; act("Allow"; world)), anp(1; act("Deny"; world)) => out=stated
		me, anp(1; act("Allow"; world)), anp(2; act("Deny"; world)) => out=fails
		me, anp(1; act("Allow"; world)), (anp(1; act("Deny"; world)) | .metadata.name = "a") => out=unknown
		me, anp(1; act("Pass"; world), act("Deny"; world)) => out=fails
		me, anp(1; act("Pass"; world), act("Allow"; world)), closed => out=stated
		me, anp(1; act("Pass"; ["192.0.2.0/24"]), act("Deny"; world)), out({}) => out=stated
		me, anp(1; act("Deny"; world) + {ports: [{portRange: {start: 1, end: 65535}}]}) => out=fails
		me, anp(1; act("Deny"; world) + {ports: [{portNumber: {port: 443}}]}), out({ports: [{port: 443}]}) => out=stated
		me, anp(1; act("Deny"; inner + ["fc00::/7", "fe80::/10"]), {action: "Deny", to: [{namespaces: {}}]}) => out=fails inner=stated near=stated
		me, other, anp(1; act("Deny"; inner + ["fc00::/7", "fe80::/10"])) => inner=stated near=unknown
		me, banp(act("Deny"; world)) => out=stated
		me, banp(act("Deny"; world)), out({}) => out=fails
		me, banp(act("Allow"; world)), closed => out=stated
		me, banp(act("Pass"; world)) => out=unknown
		me, (anp(1; act("Deny"; world)) | .spec.subject.namespaces = is("team"; "a")) => out=unknown
		me, (anp(1; act("Deny"; world)) | .spec.subject.namespaces = is("team"; "a")), space("agents"; {team: "a"}) => out=stated
		me, (anp(1; act("Deny"; world)) | .spec.subject = {pods: {namespaceSelector: {}, podSelector: app("other")}}) => out=fails
		me, tiered("Admin"; {action: "Accept", to: [{domainNames: ["*.example.com"]}]}, act("Deny"; world)) => out=stated
		me, tiered("Admin"; {action: "Accept", to: [{domainNames: ["*.com"]}]}, act("Deny"; world)) => out=unknown
		me, tiered("Admin"; act("Accept"; world) + {protocols: [{udp: {destinationPort: {range: {start: 5, end: 6}}}}]}), closed => out=fails
		me, tiered("Admin"; act("Allow"; ["192.0.2.1/32"])), closed => out=unknown
		me, tiered("Baseline"; act("Accept"; world)), closed => out=stated
		me, tiered("Baseline"; act("Pass"; world), act("Deny"; world)) => out=fails
	EOF
}

test_cilium() {
	policies <<-'EOF'
		me, cil({}) => out=stated inner=stated near=stated
		me, cil(empty) => out=fails
		me, cilium({egress: [{}], enableDefaultDeny: {egress: false}}) => out=fails
		me, cilium({egressDeny: [{toEntities: ["world"]}], enableDefaultDeny: {egress: false}}) => out=stated inner=fails
		me, cilium({egressDeny: [{toEntities: ["all"]}]}), out({}) => out=stated near=stated
		me, cil(port("443")) => out=fails
		me, cil({toEntities: ["world-ipv6"]}) => out=fails
		me, other, cil({toEntities: ["world"]}) => out=fails near=stated
		me, other, cil({toEntities: ["cluster"]}) => out=stated inner=fails near=fails
		me, cil({toEntities: ["kube-apiserver"]}) => inner=stated
		me, cil({toFQDNs: [{matchName: "example.com"}]}) => out=stated
		me, cil({toFQDNs: [{matchPattern: "*"}]}) => out=fails
		me, cil({toFQDNs: [{matchPattern: "*example.com"}]}) => out=unknown
		me, cil({toEntities: ["world"]} + port("53")) => out=fails
		me, cil({toEntities: ["world"]} + port("53") | .toPorts[0].rules.dns = [{matchPattern: "*"}]) => out=stated
		me, cil({toEntities: ["world"]} + port("53") | .toPorts += .toPorts | .toPorts[0].rules.dns = [{matchPattern: "*"}]) => out=fails
		me, cil({toEntities: ["world"]} + port("443") | .toPorts[0].serverNames = ["example.com"]) => out=fails
		me, cil({toCIDRSet: [{cidr: "0.0.0.0/0", except: inner}]}) => out=fails inner=stated
		me, cil({toCIDRSet: [{cidrGroupRef: "partners"}]}) => out=unknown
		me, cil({toGroups: [{aws: {}}]}) => out=unknown
		me, cil({toEndpoints: []} + port("443")) => out=unknown
		me, cil({toEndpoints: [is("reserved:world"; "")]}) => out=unknown
		me, cil({toEndpoints: [test("io.kubernetes.pod.namespace"; "NotIn"; ["a"])]}) => out=unknown
		me, (other | far), cil({toEndpoints: [app("other")]}) => near=stated
		me, (other | far), cil({toEndpoints: [is("k8s:io.kubernetes.pod.namespace"; "far")]}) => near=fails
		me, other, cilium({ingress: [{fromEndpoints: [is("io.cilium.k8s.policy.serviceaccount"; "router")]}]}) => out=fails near=stated
		me, cil({toCIDR: ["192.0.2.1/32"], toFQDNs: [{matchName: "example.com"}]}) => out=unknown
		me, cilium({egress: [{}], ingress: [{fromEntities: ["everyone"]}]}) => out=unknown
		me, (cil({}) | .status.conditions = [{type: "Valid", status: "False"}]) => out=unknown
		me, (cil({}) | .specs = [.spec + {egress: [port("80")]}]) => out=fails
		me, (cil({}) | far) => out=fails
		me, (cil({}) | far | .kind = "CiliumClusterwideNetworkPolicy") => out=stated
		me, (cil({}) | .kind = "CiliumClusterwideNetworkPolicy" | .spec |= {nodeSelector: {}, egress}) => out=fails
		me, cil({}), settings({"policy-audit-mode": "true"}) => out=fails
		me, closed, settings({"enable-policy": "never"}) => out=fails
		me, settings({"enable-policy": "always"}) => out=stated
		me, closed, settings({"enable-k8s-networkpolicy": "false"}) => out=unknown
		me, cal(empty), settings({}) => out=unknown
		me, cal(empty), cil({}) => out=unknown
	EOF
}

test_calico() {
	policies <<-'EOF'
		me, cal(empty) => out=stated inner=stated near=stated
		me, cal({action: "Log"}) => out=stated
		me, cal(allow({})) => out=fails
		me, cal({action: "Pass"}) => out=fails
		me, cal({action: "Pass"}), banp(act("Deny"; world)) => out=stated
		me, cal("b"; 1; deny({})), cal("a"; null; allow({})) => out=stated
		me, cal("b"; 1; deny({})), cal("a"; 1; allow({})) => out=fails
		me, cal("a"; 999; deny({})), out({}) => out=stated
		me, cal("a"; 1001; deny({})), out({}) => out=fails
		me, cal("a"; 1000; deny({})), out({}) => out=unknown
		me, cal(allow({notNets: inner})) => out=fails inner=stated
		me, cal(deny({notNets: ["192.0.2.0/24"]}), allow({})) => out=fails
		me, cal(deny({}) + {ipVersion: 4}, allow({})) => out=fails
		me, cal(deny({}) + {notProtocol: "UDP"}, allow({}) + {protocol: 6}) => out=stated
		me, cal(deny({notPorts: [80]}) + {protocol: "TCP"}, allow({ports: ["81:90"]}) + {protocol: "TCP"}) => out=stated
		me, cal(deny({notPorts: [80]}) + {protocol: "TCP"}, allow({ports: ["80:90"]}) + {protocol: "TCP"}) => out=fails
		me, cal(allow({}) + {protocol: "ICMP"}) => out=unknown inner=fails
		me, cal(allow({notSelector: "has(a)"})) => out=unknown
		me, cal(deny({}) + {source: {selector: "has(a)"}}, allow({})) => out=unknown
		me, other, cal(allow({selector: "app == \"other\""})) => out=stated inner=stated near=fails
		me, cal(allow({selector: "role == \"set\""})), set("GlobalNetworkSet"; world) => out=fails
		me, cal(allow({selector: "all()"})), set("NetworkSet"; world) => out=fails
		me, cal(allow({selector: "role in {\"a\", \"set\"}"})), set("NetworkSet"; world), (set("GlobalNetworkSet"; []) | .metadata.labels.role = "b") => out=fails
		me, cal(allow({selector: "role == \"a\""})), set("GlobalNetworkSet"; world) => out=stated
		me, cal(allow({namespaceSelector: "team == \"a\""})), (set("NetworkSet"; world) | .metadata.namespace = "unseen"), set("GlobalNetworkSet"; []) => out=unknown
		me, (cal(allow({selector: "all()"})) | .kind = "NetworkPolicy"), set("GlobalNetworkSet"; world) => out=stated
		me, cal(allow({selector: "has(role)", namespaceSelector: "global()"})) => out=unknown
		me, cal(allow({selector: "has(role)", namespaceSelector: "global()"})), set("GlobalNetworkSet"; ["192.0.2.0/24"]) => out=stated inner=stated
		me, (cal(empty) | .spec.tier = "first") => out=unknown
		me, (cal(empty) | .spec.tier = "first"), calico("Tier"; "first"; {order: 1}), out({}) => out=stated
		me, (cal(empty) | .spec.tier = "first"), calico("Tier"; "first"; {order: 1, defaultAction: "Pass"}), out({}) => out=fails
		me, (cal(deny({})) | .spec.tier = "last"), calico("Tier"; "last"; {}), out({}) => out=fails
		me, other, (cal(allow({selector: "all()"})) | del(.spec.types)) => out=stated near=fails
		me, (cal(empty) | del(.spec.types)) => out=fails
		me, (cal(empty) | .apiVersion = "crd.projectcalico.org/v1") => out=stated
		me, (cal(empty) | .kind = "StagedGlobalNetworkPolicy"), in_(empty) => out=fails
		me, (cal(empty) | .kind = "NetworkPolicy" | far) => out=fails
		me, (cal(empty) | .spec.namespaceSelector = "projectcalico.org/name != \"agents\"") => out=fails
	EOF
}

test_the_selectors_of_calico() {
	policies <<-'EOF'
		me, chosen("all()") => out=stated
		me, chosen("!all()") => out=fails
		me, chosen("app=='me'") => out=stated
		me, chosen("tier != \"a\" && tier not in {\"a\"} && ! ! has( app )") => out=stated
		me, chosen("app in {\"a\", \"me\"} && app contains \"e\" && app starts with \"m\" && app ends with \"e\"") => out=stated
		me, chosen("app starts with \"e\" || app in {}") => out=fails
		me, chosen("has(app) || has(a) && has(b)") => out=stated
		me, chosen("(has(app) || has(a)) && has(b)") => out=fails
		me, chosen("!has(app) && has(b) || has(c)") => out=fails
		me, chosen("projectcalico.org/namespace == \"agents\" && projectcalico.org/orchestrator == \"k8s\"") => out=stated
		me, chosen("pcsa.team == \"a\"") => out=unknown
		me, chosen("pcsa.team == \"a\" && has(b)") => out=fails
		me, chosen("app = \"other\"") => out=unknown
		me, chosen("has(b) &&") => out=unknown
		me, chosen("app == \"other") => out=unknown
		me, chosen("(" * 99 + "has(b)" + ")" * 99) => out=unknown
	EOF
}

test_a_template_gets_the_policy_of_its_controller() {
	policies <<-'EOF'
		template({}) => out=fails inner=fails near=stated
		template({networkPolicy: {}}) => out=stated inner=stated near=stated
		template({networkPolicy: {}}), out({}) => out=fails near=stated
		template({networkPolicy: {egress: [{}], ingress: [{}]}}) => out=fails near=fails
		template({networkPolicy: {egres: []}}) => out=unknown
		template({networkPolicy: {}, networkPolicyManagement: "Unmanaged"}) => out=unknown
		template({networkPolicyManagement: "Unmanaged"}), closed => out=stated
		template({networkPolicy: {}, networkPolicyManagement: "Manual"}) => out=unknown
		template({}), (closed | .metadata.name = "t-network-policy") => out=stated
		me, template({networkPolicy: {}}) => out=unknown
	EOF
	details runtime.internal-network-blocked
	has detail 'Can reach 100.64.0.0/10: it may connect to 0.0.0.0/0 except 10.0.0.0/8 169.254.0.0/16'
}

# The files of a folder, or one file, as settings of a step.
paths_in() { find "$@" -name '*.yaml' -printf 'path=%p\n'; }

test_every_connection_agrees_with_netpol_analyzer() {
	need_shared
	local expected paths total=0
	for expected in "$SHARED"/public/sandboxes/networkpolicy/*/expected.txt; do
		mapfile -t paths < <(paths_in "${expected%/*}")
		collect 0 runtime-config "${paths[@]}"
		"$PYTHON" "$SRC/tests/sandboxes/connections.py" records.jsonl "$expected" >compared || fail "$expected: $(cat compared)"
		total=$((total + $(cut -d ' ' -f 1 compared)))
	done
	same $total "$(cat "$SHARED"/public/sandboxes/networkpolicy/*/expected.txt | grep -vc '^[0-9.-]*\[External\]')"

	# The comparison can fail, in either direction.
	sed 1,2d "$expected" >fewer.txt
	exits 1 "$PYTHON" "$SRC/tests/sandboxes/connections.py" records.jsonl fewer.txt
	sed 's/TCP 7070/TCP 7070-7071/' "$expected" >more.txt
	exits 1 "$PYTHON" "$SRC/tests/sandboxes/connections.py" records.jsonl more.txt
}

# egress_of PATH...: the outcomes for public files, each with the workloads that have it.
egress_of() {
	echo "collectors = ({ plugin = \"runtime-config\"; path = [$(paths_in "$@" | sed 's/path=\(.*\)/"\1"/' | paste -sd ,)]; });
		mappers = [\"runtime\"]; reporters = [];" >public.cfg
	engage 0 public.cfg
	records check 'map(select(.check == "runtime.egress-restricted")) | group_by(.outcome)
		| map("\(.[0].outcome): \(map(.workload | split("/")[-2]) | unique | if length > 3 then length else join(",") end)") | join("; ")'
}

test_public_files_give_their_results() {
	need_shared
	ln -s "$SHARED"/public/sandboxes/* .
	same "$(egress_of networkpolicy/minimal)" "fails: frontend; holds: backend"
	same "$(egress_of networkpolicy/ingress-only)" "fails: workload-a,workload-b"
	same "$(egress_of networkpolicy/named-port)" "fails: new-pod; holds: pod-a"
	same "$(egress_of networkpolicy/online-boutique)" "fails: redis-cart; holds: 11"
	same "$(egress_of networkpolicy/admin-tiers)" "fails: pod1; holds: pod1"
	details runtime.egress-restricted
	has detail 'ns2/Deployment/pod1/ns2: Can reach much or all of the internet: it may connect to ::/0'
	jq 'del(.metadata.namespace) | .metadata.labels.app = "foo"' <<<"$POD" >foo.yaml
	same "$(egress_of foo.yaml networkpolicy/dns-only.yaml)" "holds: coder"

	same "$(egress_of cilium/two-teams)" "holds: sandbox-team-a,sandbox-team-b"
	same "$(records runtime.container 'map(.egress.destinations | map(.kind))')" '[["name","name","resolver"],["resolver"]]'
	same "$(egress_of cilium/)" "holds: sandbox-team-a,sandbox-team-b"
	details runtime.egress-restricted
	same "$(grep -c 'Data can still be uploaded to github.com' detail)" 2

	for name in default-policy=fails secure-template=fails unmanaged=unknown bare-privileged=unknown bare-kata=unknown; do
		egress_of "agent-sandbox/${name%=*}.yaml" >/dev/null
		same "$(outcome runtime.egress-restricted)" "${name#*=}" "$name"
	done
}

run_tests

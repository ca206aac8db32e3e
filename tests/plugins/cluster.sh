#!/usr/bin/env bash
# Pods with the resources around them, from files: classes, accounts, roles, claims and limits.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

# shellcheck disable=SC2016
WORDS='def r(version; kind; name): {apiVersion: version, kind: kind, metadata: {name: name, namespace: "agents"}};
def core(kind; name): r("v1"; kind; name);
def class(name; handler): r("node.k8s.io/v1"; "RuntimeClass"; name) + {handler: handler};
def rbac(kind; name): r("rbac.authorization.k8s.io/v1"; kind; name);
def rule(verb; group; what): {verbs: [verb], apiGroups: [group], resources: [what]};
def role(kind; rules): rbac(kind; "r") + {rules: [rules]};
def bind(kind; role; name; who): rbac(kind; "b") + {roleRef: {kind: role, name: name}, subjects: [who]};
def account: {kind: "ServiceAccount", name: "default", namespace: "agents"};
def group(name): {kind: "Group", name: name};
def reader: role("ClusterRole"; rule("get"; ""; "secrets"));
def token: .spec.automountServiceAccountToken = true;
def silent: del(.spec.automountServiceAccountToken);
def admitted: .metadata.uid = "u" | .status.phase = "Running";
def task(edit): .spec.containers[0] |= edit;
def mounts(source): .spec.volumes = [{name: "d"} + source] | task(.volumeMounts = [{name: "d", mountPath: "/workspace"}]);
def claims: mounts({persistentVolumeClaim: {claimName: "c"}});
def passing(spec): mounts({ephemeral: {volumeClaimTemplate: {spec: spec}}});
def stateful: r("apps/v1"; "StatefulSet"; "t") + {spec: {template: {spec: mounts({emptyDir: {}}).spec}, volumeClaimTemplates: [{metadata: {name: "d"}, spec: {}}]}};
def claim(spec): core("PersistentVolumeClaim"; "c") + {spec: spec};
def volume(name; spec): core("PersistentVolume"; name) + {spec: spec};
def made(source): volume("pvc-u1"; {claimRef: {namespace: "agents", name: "c", uid: "u1"}} + source), claim({volumeName: "pvc-u1"});
def earlier(name): (claim({volumeName: "v"}) | .metadata.name = name), volume("v"; {hostPath: {path: "/"}, storageClassName: "manual", claimRef: {uid: "u"}});
def space(level): core("Namespace"; "agents") | .metadata.labels["pod-security.kubernetes.io/enforce"] = level;
def kubelet(settings): {apiVersion: "kubelet.config.k8s.io/v1beta1", kind: "KubeletConfiguration"} + settings;
def range(limits): core("LimitRange"; "l") + {spec: {limits: [limits]}};
def holder(version; kind; more): . as $pod | r(version; kind; "t") + {spec: ({podTemplate: {spec: $pod.spec}} + more)};
def template(more): holder("extensions.agents.x-k8s.io/v1beta1"; "SandboxTemplate"; more);
def request(spec): r("extensions.agents.x-k8s.io/v1beta1"; "SandboxClaim"; "c") + {spec: spec};
def owned(kind; name): .metadata.ownerReferences = [{kind: kind, name: name, controller: true}];'

# resources FILTER: what a jq filter makes of the tight pod, as a list.
resources() { jq -c "$WORDS {apiVersion: \"v1\", kind: \"List\", items: [$1]}" <<<"$POD"; }

test_a_class_counts_by_its_handler() {
	clusters <<-'EOF'
		. => own-kernel=fails syscall-filter=holds
		(.spec.runtimeClassName = "kata") => own-kernel=unknown syscall-filter=unknown
		(.spec.runtimeClassName = "safe") => own-kernel=unknown syscall-filter=unknown
		(.spec.runtimeClassName = "kata"), class("kata"; "runc") => own-kernel=fails syscall-filter=holds
		(.spec.runtimeClassName = "a"), class("a"; "runsc") => own-kernel=holds syscall-filter=unknown
		class("a"; "kata-fc"), (.spec.runtimeClassName = "a") => own-kernel=holds syscall-filter=unknown
		(.spec.runtimeClassName = "a"), class("a"; "not-kata") => own-kernel=unknown syscall-filter=unknown
		(.spec.runtimeClassName = "a"), class("a"; "runsc"), class("a"; "runc") => own-kernel=unknown
		(.spec.runtimeClassName = "a" | task(.securityContext.capabilities.add = ["SYS_ADMIN"])), class("a"; "runsc"), class("a"; "runc") => not-privileged=fails host-files-protected=unknown
		(.spec.runtimeClassName = "a"), class("a"; "runsc"), class("a"; "runsc") => own-kernel=holds
		(.spec.runtimeClassName = "a"), class("a"; "runsc") + {handlers: 1} => own-kernel=unknown
		(.spec.runtimeClassName = "a"), (class("a"; "runsc") | .apiVersion = "acme.example/v1") => own-kernel=unknown
		(.spec.runtimeClassName = "a" | .spec.newField = 1), class("a"; "runsc") => own-kernel=unknown
		(.spec.runtimeClassName = "a" | task(.securityContext.privileged = true)), class("a"; "kata") => own-kernel=holds not-privileged=fails host-files-protected=unknown processes-isolated=unknown
		(.spec.runtimeClassName = "a" | task(.securityContext.capabilities.add = ["SYS_ADMIN"])), class("a"; "kata") => not-privileged=holds capabilities-dropped=fails host-files-protected=holds
		(.spec.runtimeClassName = "a" | mounts({hostPath: {path: "/"}})), class("a"; "kata") => host-files-protected=fails
	EOF
}

test_the_pod_or_else_its_account_settles_the_token() {
	clusters <<-'EOF'
		silent => secrets-withheld=unknown no-cluster-rights=stated
		silent, core("ServiceAccount"; "default") => secrets-withheld=fails
		silent, core("ServiceAccount"; "default") + {automountServiceAccountToken: false} => secrets-withheld=holds no-cluster-rights=holds
		token, core("ServiceAccount"; "default") + {automountServiceAccountToken: false} => secrets-withheld=fails
		., core("ServiceAccount"; "default") + {automountServiceAccountToken: true} => secrets-withheld=holds
		silent, core("ServiceAccount"; "other") + {automountServiceAccountToken: false} => secrets-withheld=unknown
		silent, (core("ServiceAccount"; "default") + {automountServiceAccountToken: false} | .metadata.namespace = "x") => secrets-withheld=unknown
		(silent | .spec.serviceAccount = "a"), core("ServiceAccount"; "a") + {automountServiceAccountToken: false} => secrets-withheld=holds
		., (core("ServiceAccount"; "default") | .metadata.annotations["eks.amazonaws.com/role-arn"] = "arn") => secrets-withheld=unknown
		(silent | admitted) => secrets-withheld=holds no-cluster-rights=holds
		(silent | del(.metadata.namespace)), (core("ServiceAccount"; "default") + {automountServiceAccountToken: false} | .metadata.namespace = "default") => secrets-withheld=stated no-cluster-rights=stated
		(silent | admitted | mounts({projected: {sources: [{serviceAccountToken: {}}]}})), core("ServiceAccount"; "default") + {automountServiceAccountToken: false} => secrets-withheld=fails
	EOF
}

test_rights_come_from_every_binding_that_names_the_account() {
	clusters <<-'EOF'
		token => no-cluster-rights=stated
		., reader, bind("ClusterRoleBinding"; "ClusterRole"; "r"; account) => no-cluster-rights=holds
		token, reader, bind("ClusterRoleBinding"; "ClusterRole"; "r"; account) => no-cluster-rights=fails
		silent, reader, bind("ClusterRoleBinding"; "ClusterRole"; "r"; account) => no-cluster-rights=unknown
		token, reader, (bind("RoleBinding"; "ClusterRole"; "r"; account) | .metadata.namespace = "far") => no-cluster-rights=fails
		token, reader, bind("RoleBinding"; "ClusterRole"; "r"; account | del(.namespace)) => no-cluster-rights=fails
		token, reader, (bind("RoleBinding"; "ClusterRole"; "r"; account | del(.namespace)) | del(.metadata.namespace)) => no-cluster-rights=unknown
		token, reader, bind("RoleBinding"; "ClusterRole"; "r"; account | .namespace = "far") => no-cluster-rights=stated
		(token | del(.metadata.namespace)), reader, bind("RoleBinding"; "ClusterRole"; "r"; account) => no-cluster-rights=unknown
		token, reader, bind("RoleBinding"; "ClusterRole"; "r"; group("system:authenticated")) => no-cluster-rights=fails
		token, reader, bind("RoleBinding"; "ClusterRole"; "r"; group("system:serviceaccounts")) => no-cluster-rights=fails
		token, reader, bind("RoleBinding"; "ClusterRole"; "r"; group("system:serviceaccounts:agents")) => no-cluster-rights=fails
		token, reader, bind("RoleBinding"; "ClusterRole"; "r"; group("system:serviceaccounts:far")) => no-cluster-rights=stated
		token, reader, bind("RoleBinding"; "ClusterRole"; "r"; {kind: "User", name: "system:serviceaccount:agents:default"}) => no-cluster-rights=fails
		token, reader, (bind("RoleBinding"; "ClusterRole"; "r"; account) | .subject = .subjects | del(.subjects)) => no-cluster-rights=unknown
		token, bind("RoleBinding"; "ClusterRole"; "edit"; account) => no-cluster-rights=fails
		token, bind("RoleBinding"; "Role"; "r"; account), reader => no-cluster-rights=unknown
		token, bind("ClusterRoleBinding"; "ClusterRole"; "system:discovery"; account) => no-cluster-rights=stated
		token, bind("ClusterRoleBinding"; "ClusterRole"; "system:discovery"; account), (reader | .metadata.name = "system:discovery") => no-cluster-rights=fails
		token, bind("RoleBinding"; "Role"; "r"; account), role("Role"; rule("create"; "authorization.k8s.io"; "selfsubjectrulesreviews")) => no-cluster-rights=stated
		token, bind("RoleBinding"; "Role"; "r"; account), role("Role"; rule("create"; "*"; "selfsubjectrulesreviews")) => no-cluster-rights=fails
		token, bind("ClusterRoleBinding"; "ClusterRole"; "r"; account), role("ClusterRole"; {verbs: ["get"], nonResourceURLs: ["/apis/*"]}) => no-cluster-rights=stated
		token, bind("ClusterRoleBinding"; "ClusterRole"; "r"; account), role("ClusterRole"; {verbs: ["get"], nonResourceURLs: ["/metrics"]}) => no-cluster-rights=fails
		token, bind("RoleBinding"; "ClusterRole"; "top"; account), (reader | .metadata.labels.a = "1"), rbac("ClusterRole"; "top") + {aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: "1"}}]}} => no-cluster-rights=fails
		token, bind("RoleBinding"; "ClusterRole"; "top"; account), reader, (rbac("ClusterRole"; "top") + {aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: "1"}}]}} | .metadata.labels.a = "1") => no-cluster-rights=stated
		mounts({projected: {sources: [{serviceAccountToken: {}}]}}), bind("RoleBinding"; "ClusterRole"; "edit"; account) => no-cluster-rights=fails
		mounts({projected: {sources: [{serviceAccountToken: {audience: "vault"}}]}}), bind("RoleBinding"; "ClusterRole"; "edit"; account) => no-cluster-rights=holds
		mounts({secret: {secretName: "kubeconfig"}}) => no-cluster-rights=unknown
		mounts({secret: {secretName: "s"}}) => no-cluster-rights=holds
		mounts({secret: {secretName: "s"}}) | task(.volumeMounts[0].mountPath = "/home/agent/.kube") => no-cluster-rights=unknown
		task(.env = [{name: "KUBE_TOKEN", valueFrom: {secretKeyRef: {name: "s", key: "a"}}}]) => no-cluster-rights=unknown
		task(.env = [{name: "K8S_TOKEN", value: "hunter2"}]) => no-cluster-rights=unknown
		task(.env = [{name: "K8S_REGION", value: "north"}]) => no-cluster-rights=holds
		mounts({projected: {sources: [{podCertificate: {}}]}}), bind("RoleBinding"; "ClusterRole"; "edit"; account) => no-cluster-rights=unknown
		., bind("ClusterRoleBinding"; "ClusterRole"; "edit"; group("system:unauthenticated")) => no-cluster-rights=unknown
		., bind("RoleBinding"; "ClusterRole"; "edit"; {kind: "User", name: "system:anonymous"}) => no-cluster-rights=unknown
		., bind("ClusterRoleBinding"; "ClusterRole"; "system:public-info-viewer"; group("system:unauthenticated")) => no-cluster-rights=holds
		(token | del(.metadata.namespace)), bind("RoleBinding"; "ClusterRole"; "edit"; group("system:serviceaccounts:agents")) => no-cluster-rights=unknown
		(token | del(.metadata.namespace)), bind("RoleBinding"; "ClusterRole"; "edit"; {kind: "User", name: "system:serviceaccount:agents:default"}) => no-cluster-rights=unknown
		token, bind("RoleBinding"; "ClusterRole"; "top"; account), rbac("ClusterRole"; "top") + {aggregationRule: {clusterRoleSelectors: [{matchLabels: {"rbac.authorization.k8s.io/aggregate-to-edit": "true"}}]}} => no-cluster-rights=fails
		mounts({secret: {secretName: "s"}}), core("Secret"; "s") + {type: "kubernetes.io/service-account-token"} => no-cluster-rights=unknown
		mounts({hostPath: {path: "/var/lib/kubelet"}}) => no-cluster-rights=unknown
	EOF
	details runtime.no-cluster-rights
	has detail "Its token may get secrets in far (RoleBinding b)"
}

test_a_claim_is_judged_by_the_volume_behind_it() {
	clusters <<-'EOF'
		claims => host-files-protected=unknown processes-isolated=stated
		claims, claim({volumeName: "v"}) => host-files-protected=unknown
		claims, claim({volumeName: "v"}), volume("v"; {local: {path: "/etc"}}) => host-files-protected=fails
		claims, claim({}), volume("v"; {hostPath: {path: "/"}, claimRef: {namespace: "agents", name: "c"}}) => host-files-protected=fails
		claims, claim({volumeName: "v"}), volume("v"; {nfs: {server: "files", path: "/"}}) => host-files-protected=unknown
		claims, claim({}) => host-files-protected=stated
		passing({}) => host-files-protected=stated
		passing({storageClassName: "a"}), volume("v"; {storageClassName: "a", hostPath: {path: "/"}}) => host-files-protected=unknown
		passing({}), earlier("coder-d") => host-files-protected=fails
		stateful, earlier("d-t-0") => host-files-protected=fails
		stateful, earlier("d-other-0") => host-files-protected=stated
		(mounts({emptyDir: {}}) | holder("agents.x-k8s.io/v1beta1"; "Sandbox"; {volumeClaimTemplates: [{metadata: {name: "d"}, spec: {}}]})), earlier("d-t") => host-files-protected=fails
		claims, claim({storageClassName: ""}) => host-files-protected=unknown
		claims, claim({storageClassName: "a"}), volume("v"; {storageClassName: "a", hostPath: {path: "/"}}) => host-files-protected=unknown
		claims, claim({storageClassName: "a"}), r("storage.k8s.io/v1"; "StorageClass"; "a") + {provisioner: "kubernetes.io/no-provisioner"} => host-files-protected=unknown
		claims, claim({dataSource: {name: "old"}}) => host-files-protected=unknown
		claims, made({csi: {driver: "disk.example"}}) => host-files-protected=stated
		claims, made({hostPath: {path: "/opt/volumes/pvc-u1_agents_c"}}) => host-files-protected=stated
		claims, made({hostPath: {path: "/opt/volumes"}}) => host-files-protected=fails
		claims, (claims | .metadata.name = "second"), made({csi: {}}) => host-files-protected=unknown neighbours-isolated=fails
		mounts({emptyDir: {}}) | template({volumeClaimTemplates: [{metadata: {name: "d"}, spec: {}}]}) => host-files-protected=stated
		(mounts({emptyDir: {}}) | template({volumeClaimTemplates: [{metadata: {name: "d"}, spec: {volumeName: "v"}}]})), volume("v"; {hostPath: {path: "/"}}) => host-files-protected=fails
	EOF
}

test_ranges_and_the_kubelet_settle_limits() {
	clusters <<-'EOF'
		. => resources-limited=unknown
		., kubelet({podPidsLimit: 200}) => resources-limited=stated
		., {kubeletconfig: {podPidsLimit: -1}} => resources-limited=fails
		., kubelet({podPidsLimit: 200}), kubelet({}) => resources-limited=unknown
		(.spec.runtimeClassName = "a"), class("a"; "kata"), kubelet({podPidsLimit: 200}) => resources-limited=unknown
		task(del(.resources)), kubelet({podPidsLimit: 200}) => resources-limited=fails
		task(del(.resources)), kubelet({podPidsLimit: 200}), range({type: "Container", default: {memory: "1Gi"}}) => resources-limited=stated
		task(del(.resources)), kubelet({podPidsLimit: 200}), range({type: "Container", max: {memory: "1Gi"}}) => resources-limited=stated
		task(del(.resources)), kubelet({podPidsLimit: 200}), range({type: "Container", defaultRequest: {memory: "1Gi"}}) => resources-limited=fails
		(admitted | task(del(.resources))), kubelet({podPidsLimit: 200}), range({type: "Container", default: {memory: "1Gi"}}) => resources-limited=fails
		del(.spec.securityContext.seccompProfile) => syscall-filter=unknown
		del(.spec.securityContext.seccompProfile), kubelet({seccompDefault: true}) => syscall-filter=stated
		(del(.spec.securityContext.seccompProfile) | .spec.runtimeClassName = "a"), class("a"; "runsc"), kubelet({seccompDefault: true}) => syscall-filter=unknown
	EOF
}

test_only_an_enforcing_label_gives_the_baseline() {
	clusters <<-'EOF'
		. => baseline-enforced=unknown
		., space("baseline") => baseline-enforced=holds
		., space("restricted") => baseline-enforced=holds
		., space("privileged") => baseline-enforced=fails
		., space("Baseline") => baseline-enforced=unknown
		., (core("Namespace"; "agents") | .metadata.labels["pod-security.kubernetes.io/warn"] = "restricted") => baseline-enforced=unknown
		., (space("baseline") | .metadata.name = "far") => baseline-enforced=unknown
		., space("baseline"), space("privileged") => baseline-enforced=unknown
		., space("baseline"), (admitted | .metadata.name = "p" | .spec.hostPID = true) => baseline-enforced=unknown
		., space("baseline"), (admitted | .metadata.name = "p" | mounts({hostPath: {path: "/"}})) => baseline-enforced=unknown
		., space("baseline"), (admitted | .spec.ephemeralContainers = [{name: "debug", securityContext: {privileged: true}}]) => baseline-enforced=unknown
		., core("Namespace"; "agents"), (admitted | .metadata.name = "p" | .spec.hostPID = true) => baseline-enforced=unknown
		., space("baseline"), (admitted | .metadata.name = "p" | task(.securityContext.privileged = true)) => baseline-enforced=unknown
		., core("Namespace"; "agents"), (admitted | .metadata.name = "p" | task(.securityContext.privileged = true)) => baseline-enforced=fails
	EOF
}

# refusal RESULT SETTINGS MESSAGE
refusal() {
	echo "$3" >refusal.txt
	echo "collectors = ( { plugin = \"runtime-config\"; path = \"pods.json\"; },
		{ plugin = \"admission-policy\"; path = \"refusal.txt\"; $2 } ); mappers = [\"runtime\"]; reporters = [];" >refusal.cfg
	engage 0 refusal.cfg
	same "$(records check 'map(select(.check == "runtime.baseline-enforced") | "\(.outcome) \(.basis)") | join(", ")')" "$1" "$3"
}

test_a_real_refusal_gives_the_baseline_in_its_own_namespace() {
	local standard='pods "p" is forbidden: violates PodSecurity "baseline:latest": privileged (container "c")'
	local policy="The pods \"p\" is invalid: : ValidatingAdmissionPolicy 'a' with binding 'b' denied request:"
	resources . >pods.json
	refusal "holds stated" "" "Error from server (Forbidden): $standard"
	refusal "holds observed" 'namespace = "agents";' "$policy no privileged containers"
	refusal "unknown configured" 'namespace = "agents";' "$policy a team label is required"
	refusal "unknown configured" 'namespace = "agents";' "$policy expression 'c.privileged' resulted in error: no such key"
	refusal "holds observed" 'namespace = "agents";' "$(jq -n --arg text "$standard" '{kind: "Status", message: $text}')"
	refusal "unknown configured" 'namespace = "agents";' "$policy privileged ports are not allowed"
	refusal "unknown configured" 'namespace = "agents";' "${policy/pods/deployments} no privileged containers"
	resources '., (admitted | .metadata.name = "p" | task(.securityContext.privileged = true))' >pods.json
	refusal "unknown configured, unknown configured" 'namespace = "agents";' "$policy no privileged containers"
	resources '., (.metadata.namespace = "far")' >pods.json
	refusal "unknown configured, unknown configured" "" "$standard"
	refusal "unknown configured, holds observed" "" \
		"$(jq -n --arg text "Error creating: $standard" '{kind: "Event", metadata: {namespace: "far"}, message: $text}')"

	echo 'Warning: would violate PodSecurity "baseline:latest": privileged' >warning.txt
	collect 3 admission-policy path=warning.txt
}

test_agent_sandbox_has_its_controllers_defaults() {
	clusters <<-'EOF'
		silent | template({}) => secrets-withheld=holds no-cluster-rights=holds
		token | template({}) => secrets-withheld=fails
		silent | holder("agents.x-k8s.io/v1beta1"; "Sandbox"; {}) => secrets-withheld=unknown
		template({envVarsInjectionPolicy: "Allowed"}) => secrets-withheld=unknown host-files-protected=holds
		template({volumeClaimTemplatesPolicy: "Overrides"}) => host-files-protected=unknown
		template({newSetting: true}) => non-root=unknown
		template({envVarsInjectionPolicy: "Allowed"}), request({sandboxTemplateRef: {name: "t"}, env: [{name: "API_KEY", value: "hunter2"}]}) => secrets-withheld=fails
		template({}), request({sandboxTemplateRef: {name: "t"}, env: [{name: "API_KEY", value: "hunter2"}]}) => secrets-withheld=holds
		template({}), request({sandboxTemplateRef: {name: "t"}, additionalPodMetadata: {annotations: {"dev.gvisor.flag.host-uds": "all"}}}) => host-files-protected=unknown
	EOF
	lacks run hunter2
}

test_pods_fold_under_their_top_controller_and_idle_ones_are_listed() {
	# shellcheck disable=SC2016
	resources '. as $pod | def set(name; count): r("apps/v1"; "ReplicaSet"; name) + {spec: {replicas: count, template: $pod}} | owned("Deployment"; "web");
		set("new"; 1), set("old"; 0), owned("ReplicaSet"; "new"),
		(.metadata.name = "done" | .status.phase = "Succeeded"),
		(.metadata.name = "box" | owned("Sandbox"; "t")),
		(holder("agents.x-k8s.io/v1beta1"; "Sandbox"; {}) | owned("SandboxWarmPool"; "pool"))' >pods.json
	collect 0 runtime-config path=pods.json
	same "$(records runtime.container 'map(.workload) | join(" ")')" \
		"agents/Deployment/web/main agents/Deployment/web/main agents/SandboxWarmPool/pool/main agents/SandboxWarmPool/pool/main"
	same "$(records runtime.pod 'map(.workload) | unique | join(" ")')" "agents/Deployment/web agents/SandboxWarmPool/pool"
	same "$(records unexamined 'map([.what, .affects])')" '[["agents/ReplicaSet/old and agents/Pod/done",[]]]'
}

# selects STATUS SETTINGS
selects() {
	echo "collectors = ( { plugin = \"runtime-config\"; path = \"pods.json\"; select = { $2 }; } );
		mappers = [\"runtime\"]; reporters = [];" >select.cfg
	engage "$1" select.cfg
}

judged() { records runtime.container 'map(.name) | join(" ")'; }

test_select_leaves_out_workloads_and_counts_them() {
	resources '(.metadata.labels = {app: "coder"}), (.metadata |= {name: "router", namespace: "edge", labels: {app: "router", tier: "a"}})' >pods.json
	local selector
	for selector in app=coder app==coder 'app != router' 'app in (coder, other)' 'app notin (router)' '!tier' 'app,tier!=a'; do
		selects 0 "labels = \"$selector\";"
		same "$(judged)" agents/coder/main "$selector"
	done
	selects 0 'namespace = "ed*";'
	same "$(judged) $(records runtime.pod length)" "edge/router/main 1"
	same "$(records unexamined 'map([.what, .affects])')" '[["1 pod: agents/coder",[]]]'
	selects 3 'labels = "app=nobody";'
	has err "selects no container"
	selects 2 'labels = "app=coder,";'
	has err '"labels" cannot be read'
	selects 2 'namespaces = "a";'
	has err namespace
}

test_a_container_that_is_left_out_still_doubts_what_it_shares() {
	resources '.spec.shareProcessNamespace = true | .spec.ephemeralContainers = [{name: "debug", image: "x"}]
		| .spec.containers += [{name: "proxy", image: "x", env: [{name: "API_KEY", value: "hunter2"}]}]' >pods.json
	selects 0 'container = "main";'
	same "$(judged)" "agents/coder/main agents/coder/debug"
	details runtime.secrets-withheld
	has detail "agents/coder/main: It shares its processes with the container proxy"

	local engine='[{name: "engine", image: "x", securityContext: {privileged: true}}]'
	resources ".spec.containers += $engine" >pods.json
	selects 0 'container = "main";'
	details runtime.host-files-protected
	has detail "It shares its network with the container engine"
	resources ".spec.initContainers = $engine" >pods.json
	selects 0 'container = "main";'
	details runtime.host-files-protected
	has detail "Mounts nothing from the host"
}

test_no_known_field_of_any_kind_can_be_set_aside() {
	local field
	resources . >pods.json
	for field in handler subjects spec.policyTypes toFQDNs envVarsInjectionPolicy; do
		collect 2 runtime-config path=pods.json format=kubernetes ignore_fields=$field
		has err "which assay knows"
	done
	collect 0 runtime-config path=pods.json format=kubernetes ignore_fields=roleRef.handler
}

test_revision_2_asks_each_kind_of_sandbox_only_what_applies() {
	resources . >pods.json
	echo "$SERVICE" >compose.json
	# shellcheck disable=SC2016
	echo 'variables = { file = ""; revision = "2"; }; schemes = ( { plugin = "sandbox-boundary"; revision = "${revision}"; } );
		collectors = ( { plugin = "runtime-config"; path = "${file}"; } ); mappers = [ "runtime", "gap-map" ]; reporters = [ "html", "json" ];' >review.cfg
	engage 0 review.cfg --set file=pods.json
	same "$(finding sandbox-boundary/no-cluster-rights) $(finding sandbox-boundary/no-bypass)" "demonstrated not-applicable"
	engage 0 review.cfg --set file=compose.json
	same "$(finding sandbox-boundary/no-cluster-rights) $(records finding length)" "not-applicable 20"
	echo '{' >broken.json
	engage 3 review.cfg --set 'file=[bc]*.json'
	same "$(finding sandbox-boundary/no-cluster-rights)" inconclusive
	engage 0 review.cfg --set file=pods.json --set revision=1
	same "$(records finding length)" 14
}

test_the_public_runtime_classes_are_known_by_their_handlers() {
	need_shared
	local class
	for class in gvisor:user-space-kernel kata:virtual-machine; do
		resources ".spec.runtimeClassName = \"${class%:*}\"" >pods.json
		collect 0 runtime-config path=pods.json "path=$SHARED/public/sandboxes/runtimeclass/${class%:*}.yaml"
		same "$(records runtime.container '.[].isolation')" "${class#*:}"
	done
}

run_tests

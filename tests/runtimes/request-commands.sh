#!/usr/bin/env bash
# The commands that request.xlsx gives a client are run as they stand, and assay reads what they write.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sheets.sh
. "$SRC/tests/lib/sheets.sh"
# shellcheck source=tests/lib/image.sh
. "$SRC/tests/lib/image.sh"
# shellcheck source=tests/lib/registry.sh
. "$SRC/tests/lib/registry.sh"
# shellcheck source=tests/lib/cosign.sh
. "$SRC/tests/lib/cosign.sh"
# shellcheck source=tests/lib/cluster.sh
. "$SRC/tests/lib/cluster.sh"
# shellcheck source=tests/lib/docker.sh
. "$SRC/tests/lib/docker.sh"

# needs CHECK...: writes the scheme "q", with a requirement for each.
needs() {
	local check
	echo id,title,needs >q.csv
	for check; do echo "$check,t,check: $check" >>q.csv; done
}

# review STATUS [COLLECTORS]
review() {
	echo "schemes = ( { plugin = \"scheme-file\"; path = \"q.csv\"; } ); collectors = ( ${2:-} );
		mappers = [ \"runtime\", \"supply-chain\", \"gap-map\" ]; reporters = [ \"request\" ];" >e.cfg
	engage "$1" e.cfg
}

# answer PROGRAMS [SED-SCRIPT]: runs the commands of those programs that an empty review asks for.
answer() {
	review 0
	rows run/request.xlsx Request '.[].Command' | grep -E "^($1) " | sed "${2:-}" >commands
	cat commands
	# shellcheck disable=SC1091
	. ./commands
}

undecided() { records finding 'map(select(.status | IN("inconclusive", "evidence-gap")) | "\(.requirement): \(.detail)") | join("\n")'; }

test_kubectl() {
	need_cluster api
	kubectl create namespace agents
	kubectl label namespace agents pod-security.kubernetes.io/enforce=baseline
	kubectl -n agents create serviceaccount default
	kubectl -n agents apply -f - <<-END
		{ apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: gvisor }, handler: runsc }
		---
		{ apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: { name: closed },
		  spec: { podSelector: {}, policyTypes: [ Ingress, Egress ] } }
		---
		{ apiVersion: v1, kind: Pod, metadata: { name: box },
		  spec: { runtimeClassName: gvisor, containers: [ { name: main, image: "box:1" } ] } }
	END
	needs runtime.{egress-restricted,own-kernel,no-cluster-rights,baseline-enforced} image.pinned
	answer kubectl s/NAMESPACE/agents/
	review 0 '{ plugin = "runtime-config"; path = "*.yaml"; }, { plugin = "deployment"; path = "running.json"; }'
	same "$(undecided)" ""
	same "$(records runtime.container length)" 1
}

test_kubectl_for_admission_policies() {
	need_cluster api
	local plural group kind scope
	while read -r plural group kind scope; do
		kubectl apply -f - <<-END
			{ apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: { name: $plural.$group },
			  spec: { group: $group, scope: $scope, names: { plural: $plural, kind: $kind }, versions: [ { name: v1, served: true,
			  storage: true, schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } } } ] } }
		END
	done <<-END
		clusterpolicies kyverno.io ClusterPolicy Cluster
		policies kyverno.io Policy Namespaced
		policyexceptions kyverno.io PolicyException Namespaced
		clusterimagepolicies policy.sigstore.dev ClusterImagePolicy Cluster
	END
	cat >resources <<-END
		{ apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: { name: signed }, spec: { validationFailureAction: Enforce,
		  rules: [ { name: all, match: { any: [ { resources: { kinds: [ Pod ] } } ] }, verifyImages: [ { imageReferences: [ "*" ],
		  attestors: [ { entries: [ { keys: { kms: "kms://release" } } ] } ] } ] } ] } }
		---
		{ apiVersion: kyverno.io/v1, kind: PolicyException, metadata: { name: loophole, namespace: kube-public },
		  spec: { exceptions: [ { policyName: signed, ruleNames: [ all ] } ], match: { any: [ { resources: { kinds: [ Pod ] } } ] } } }
		---
		{ apiVersion: policy.sigstore.dev/v1, kind: ClusterImagePolicy, metadata: { name: cosigned },
		  spec: { images: [ { glob: "**" } ], authorities: [ { key: { kms: "kms://release" } } ] } }
	END
	eventually kubectl apply -f resources
	eventually kubectl get policies.kyverno.io
	needs image.signatures-enforced
	answer kubectl
	collect 0 admission-policy path=kyverno.yaml
	has <(records admission.rule) loophole
	collect 0 admission-policy path=sigstore.yaml
	has <(records admission.rule) cosigned
}

test_docker() {
	need_docker
	docker run --detach --name box --network none "$DOCKER_IMAGE" sleep 1000
	defer docker rm --force box
	needs runtime.{not-privileged,own-kernel,syscall-filter} image.pinned
	answer docker s/CONTAINER/box/
	review 0 '{ plugin = "runtime-config"; path = [ "inspect.json", "info.json" ]; }, { plugin = "deployment"; path = "running.json"; }'
	same "$(undecided)" ""
}

test_the_commands_for_images() {
	need_peer syft oras
	# shellcheck disable=SC2119
	start_registry
	put root/etc/os-release ID=debian
	deb_package root bash 5.2
	make_image amd root
	local first=$DESCRIPTOR format

	# skopeo cannot put Docker's kind of index in an archive unchanged.
	local -A manifests=([legacy]=v2s2 [bundle]=oci) copiers=([legacy]=oras [bundle]=skopeo)
	ARCH=arm64 make_image amd:arm root
	make_index amd:both "$first" "$DESCRIPTOR"
	cosign_key release
	slsa_predicate https://ci.example >predicate.json
	mkdir -p ~/.config/containers "$XDG_RUNTIME_DIR"
	printf '[[registry]]\nlocation = "%s"\ninsecure = true\n' "$REGISTRY" >~/.config/containers/registries.conf
	export SYFT_CHECK_FOR_APP_UPDATE=false SYFT_IMAGE_DEFAULT_PULL_SOURCE=registry
	for format in legacy bundle; do
		skopeo copy -q --insecure-policy --all --format "${manifests[$format]}" --dest-tls-verify=false oci:amd:both "docker://$REGISTRY/$format:stable"
		INDEX_DIGEST=$(digest_of <(skopeo inspect --raw "docker://$REGISTRY/$format:stable"))
		cosign_sign $format release "$REGISTRY/$format@$INDEX_DIGEST"
		cosign_attest $format release "$REGISTRY/$format@$INDEX_DIGEST" slsaprovenance1 predicate.json
		needs image.{intact,deployed-is-reviewed,signed,provenance-exists,inventory-accurate}
		rm -f ./*.tar
		answer "${copiers[$format]}|cosign|syft" "s|IMAGE|$REGISTRY/$format|; s/[A-Z_]*DIGEST/$INDEX_DIGEST/; s/TAG/stable/; s/^oras cp/& --from-plain-http/"
		jq -n --arg image "$REGISTRY/$format@$INDEX_DIGEST" '{ apiVersion: "v1", kind: "Pod", metadata: { name: "box" },
			spec: { containers: [{ name: "main", image: $image }] },
			status: { containerStatuses: [{ name: "main", image: $image, imageID: $image, state: { running: {} } }] } }' >pod.json
		review 0 '{ plugin = "deployment"; path = "pod.json"; },
			{ plugin = "image"; ref = "oci-archive:deployed.tar"; role = "deployed"; platform = "linux/amd64"; },
			{ plugin = "image"; ref = "oci-archive:reviewed.tar"; role = "reviewed"; platform = "linux/amd64"; },
			{ plugin = "attestations"; path = [ "signature.json", "provenance.json" ]; key = "release.pub"; },
			{ plugin = "sbom"; path = "sbom.json"; }'
		same "$(records finding 'map(select(.status != "demonstrated") | "\(.requirement): \(.detail)") | join("\n")')" "" $format
	done
}

run_tests

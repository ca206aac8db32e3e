#!/usr/bin/env bash
# Builds and installs assay in each way that it is shipped. That takes three more builds, so it is no
# part of "make check"; .ci/run calls it.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/cluster.sh
. "$SRC/tests/lib/cluster.sh"

unset ASSAY_BUILD
export ASSAY_SHARED=$SHARED
export MAKEFLAGS=-j$(($(nproc) + 1))
TARBALL=$BUILD/assay-$(configured VERSION).tar.gz

# What is under test is the packaging, so these builds are quick ones.
QUICK=(CFLAGS=-O0 --disable-dependency-tracking)

# Runs each review as an ordinary user, with the project's folder hidden. Standard input is a script
# that root runs first, in the same mount namespace.
reviews_run() {
	need_root
	mkdir -m 777 user
	"$SRC/examples/moved-tag/prepare" user/images
	"$SRC/examples/boundary/prepare" user/boundary
	cp -r "$SRC/examples/readiness" user
	chown -R nobody user
	cat >user/reviews <<-END
		export PATH=$1/bin:/usr/bin:/bin HOME=\$PWD XDG_CACHE_HOME=\$PWD/cache
		assay run readiness/engagement.cfg --as-of 2026-12-01 -o 1
		assay run images/engagement.cfg -o 2
		assay run boundary/engagement.cfg --allow-exec -o 3
		assay init image-review template
		assay new-plugin mapper mine && make -C mine check
	END
	unshare --mount bash -euc "$(cat)
		mount -t tmpfs none '$SRC' && cd user
		setpriv --reuid nobody --regid nogroup --clear-groups bash -eu reviews"
	same "$(jq -sc 'map([.findings[].status] | index("control-gap") != null)' user/{1,2}/result.json)" '[true,true]'
	same "$(jq '[.observations[].result] | index("denied") != null' user/3/result.json)" true
}

test_1_distcheck() {
	make -C "$BUILD" distcheck DISTCHECK_CONFIGURE_FLAGS="${QUICK[*]}" \
		AM_MAKEFLAGS='SHELL_TESTS=tests/cli/manuals.sh RUNTIME_TESTS='
}

test_2_the_tarball_holds_all_that_git_does() {
	make -C "$BUILD" dist
	same "$(comm -23 <(git -C "$SRC" ls-files | grep -vE '^(\.ci/|\.gitignore$)' | sort) \
		<(tar tf "$TARBALL" | cut -d/ -f2- | sort))" ""
}

# Builds them once, and copies them here. ASSAY_DEBS names a folder that has them already.
debian_packages() {
	local folder=${ASSAY_DEBS:-$SUITE/debs}
	if [ ! -e "$folder" ]; then
		need_program dh
		make -C "$BUILD" dist
		mkdir "$folder"
		tar -C "$folder" -xf "$TARBALL"
		(cd "$folder"/assay-*/ && DEB_BUILD_OPTIONS="noopt nocheck parallel=$(nproc)" dpkg-buildpackage -b --no-sign)
		rm -r "$folder"/assay-*/
	fi
	cp "$folder"/*.deb .
}

test_3_debian_packages_from_the_tarball() {
	need_root
	debian_packages
	reviews_run /usr <<-'END'
		mkdir layers && mount -t tmpfs none layers
		for folder in /usr /var; do
			mkdir -p "layers$folder"/{upper,work}
			mount -t overlay none -o "lowerdir=$folder,upperdir=layers$folder/upper,workdir=layers$folder/work" $folder
		done
		dpkg -i --no-triggers assay_*.deb assay-dev_*.deb
		test -s /usr/share/man/man1/assay.1.gz
		readelf -d /usr/bin/assay | grep -q 'NOW PIE'
		nm -D /usr/bin/assay | grep -q __stack_chk_fail
	END
}

test_4_a_clone_built_in_place_for_any_prefix() {
	need_root
	git clone -q "file://$SRC" clone
	local prefix=$PWD/some/prefix
	(cd clone && autoreconf -i && ./configure --prefix="$prefix" "${QUICK[@]}" && make && make install)
	same "$(git -C clone status --porcelain)" ""
	rm -rf clone
	reviews_run "$prefix" <<<""
}

# volume NAMESPACE CLAIM FOLDER ACCESS-MODE: offers a new folder of the node to that claim.
volume() {
	mkdir -p "$3"
	jq -n --arg space "$1" --arg claim "$2" --arg path "$PWD/$3" --arg mode "$4" --arg node "$NODE_NAME" '
		{apiVersion: "v1", kind: "PersistentVolume", metadata: {name: "\($space)-\($claim)"}, spec: {
		 capacity: {storage: "10Gi"}, accessModes: [$mode], local: {path: $path}, claimRef: {namespace: $space, name: $claim},
		 nodeAffinity: {required: {nodeSelectorTerms: [{matchFields: [{key: "metadata.name", operator: "In", values: [$node]}]}]}}}}' |
		kubectl create -f -
}

# completes NAMESPACE JOB
completes() {
	kubectl wait -n "$1" --timeout 180s --for 'jsonpath={.status.conditions[0].status}=True' "job/$2" ||
		fail "$(kubectl describe -n "$1" pods | tail -n 30)"
	kubectl logs -n "$1" -l "job-name=$2" --tail -1 >"$2.log"
	same "$(kubectl get -n "$1" "job/$2" -o 'jsonpath={.status.failed}')" "" "$(tail -n 20 "$2.log")"
}

test_5_the_container_image_runs_the_examples_on_a_kubelet() {
	local image=$CLUSTER_REGISTRY/assay:1
	need_root
	debian_packages
	"$SRC/build-aux/container-image" assay_*.deb layout >reference
	collect 0 image "ref=$(<reference)"
	same "$(records image.identity '.[0].uid') $(records image.secret length)" "65532 0"
	same "$(records image.package 'map(.name | select(IN("assay", "libc6", "libcurl4", "dash"))) | sort | join(" ")')" \
		"assay libc6 libcurl4"
	need_cluster node
	cluster_push "$(<reference)" "${image#*/}"

	# The examples as they are, but for the image's name.
	kubectl create namespace agents
	kubectl create deployment -n agents coder --image "$BUSYBOX_IMAGE"
	volume assay assay-runs daily ReadWriteOnce
	sed "s,registry.example/assay:.*,$image," "$SRC/examples/cluster/cronjob.yaml" |
		kubectl apply -f "$SRC/templates/cluster-review/role.yaml" -f -
	kubectl create job -n assay first --from cronjob/cluster-review
	volume default assay-fleet fleet ReadOnlyMany
	volume default assay-runs shards ReadWriteMany
	cp -r "$SRC"/examples/fleet/* fleet
	kubectl label namespace default pod-security.kubernetes.io/enforce=restricted
	sed "s,registry.example/assay:.*,$image," "$SRC/examples/fleet/indexed-job.yaml" |
		kubectl apply -f "$SRC/examples/fleet/volumes.yaml" -f -

	completes assay first
	exits 0 assay verify daily/first-*
	cat daily/first-*/records/*.jsonl >records.jsonl
	same "$(records cluster.listing '.[0] | [.signed_in_by, .tls, (.lists[].state | select(IN("failed", "forbidden")))]')" \
		'["service-account","verified"]'
	same "$(records runtime.container 'map(.workload) | unique[]')" agents/Deployment/coder/busybox
	has first.log "Cluster review"

	completes default assay-collect
	engage 0 fleet/merge.cfg --set 'runs=shards/*'
	same "$(finding k8s-pss/privileged)" control-gap
}

run_tests

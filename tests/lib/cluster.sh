# shellcheck shell=bash disable=SC2034
# A real Kubernetes cluster in namespaces of its own, with no route out. Source it after tap.sh.
# The first test of a file that asks for it starts it, and it is removed when the file ends.
#
#   need_cluster node
#   kubectl run box --image "$BUSYBOX_IMAGE" -- sleep 1000
#   kubectl wait --for condition=Ready pod/box
#   on_node "$ASSAY" run engagement.cfg --allow-exec
#
# Nothing enforces a NetworkPolicy, and there is no DNS. The only Service that works is the API's own.

CLUSTER=$SUITE/cluster # its keys, its settings, and a log for each program
NODE_NAME=node-1
NODE_ADDRESS=10.88.0.1 # on the bridge "pods"; the pods have the rest of 10.88.0.0/24
CLUSTER_REGISTRY=127.0.0.1:5000 # pods reach it at NODE_ADDRESS
BUSYBOX_IMAGE=$CLUSTER_REGISTRY/busybox:1

unset KUBERNETES_SERVICE_{HOST,PORT} {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
export KUBECONFIG=$CLUSTER/admin.kubeconfig

# need_cluster [controllers | node]: etcd and the API server; also the controller manager; or also the
# scheduler, a registry, containerd and a kubelet with the RuntimeClasses "runc" and "gvisor".
# All the tests of a file must ask for the same.
need_cluster() {
	local parts=${1:-api}
	need_peer etcd kube-apiserver kubectl tini
	[ "$parts" = api ] || need_peer kube-controller-manager
	[ "$parts" != node ] || need_peer kube-scheduler kubelet containerd
	need_root
	need_program curl ip openssl
	[ "$parts" != node ] || need_program busybox docker-registry runc runsc skopeo umoci
	if mkdir "$CLUSTER" 2>/dev/null; then
		echo "$parts" >"$CLUSTER/parts"
		NODE_NAME=$NODE_NAME NODE_ADDRESS=$NODE_ADDRESS BUSYBOX_IMAGE=$BUSYBOX_IMAGE \
			setsid "$SRC/tests/lib/cluster-keeper" "$CLUSTER" $$ "$parts" >"$CLUSTER/keeper.log" 2>&1 &
		echo $! >"$CLUSTER/keeper.pid"
	fi
	same "$parts" "$(<"$CLUSTER/parts")" "the parts of this file's cluster"
	until [ -e "$CLUSTER/ready" ]; do
		[ ! -e "$CLUSTER/gone" ] || fail "the cluster did not start: $(tail -n 8 "$CLUSTER"/*.log | cut -c -300)"
		sleep 0.1
	done
}

# Runs a command in the cluster's network, with this machine's own files and processes.
in_cluster() { nsenter --target "$(<"$CLUSTER/init.pid")" --net "$@"; }

# Runs a command in all of the node's namespaces, in the current folder. The node has its own /run,
# /var/lib and /var/log.
on_node() { nsenter --target "$(<"$CLUSTER/init.pid")" --net --mount --pid --uts --ipc --cgroup env -C "$PWD" "$@"; }

kubectl() { in_cluster kubectl "$@"; }

# eventually COMMAND...: repeats it until it succeeds, for up to three minutes.
eventually() {
	local end=$((SECONDS + 180))
	until "$@" >"$SUITE/.eventually" 2>&1; do
		[ $SECONDS -lt $end ] || fail "still fails: $*"$'\n'"$(head -c 2000 "$SUITE/.eventually")"
		sleep 0.2
	done
}

# cluster_push SOURCE REPOSITORY:TAG: copies an image, named as skopeo names it, to the cluster's registry.
cluster_push() {
	in_cluster skopeo copy -q --insecure-policy --dest-tls-verify=false "$1" "docker://$CLUSTER_REGISTRY/$2"
}

# The keeper also does this by itself if the file's shell is killed.
stop_cluster() {
	[ -e "$CLUSTER/keeper.pid" ] || return 0
	touch "$CLUSTER/stop"
	while [ ! -e "$CLUSTER/gone" ] && kill -0 "$(<"$CLUSTER/keeper.pid")" 2>/dev/null; do sleep 0.05; done
}
eval "EARLIER_TRAP=($(trap -p EXIT))"
trap 'stop_cluster; eval "${EARLIER_TRAP[2]}"' EXIT

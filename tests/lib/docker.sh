# shellcheck shell=bash disable=SC2034
# A real dockerd on the stand-in host of host.sh. Source it after tap.sh. The first test of a file that
# asks for it starts it, and it is removed when the file ends.
#
#   need_docker
#   docker run --rm "$DOCKER_IMAGE" true
#   ASSAY=$HOST/assay engage 0 engagement.cfg --allow-exec
#
# On the host, "docker" in a launcher is the real client and finds this engine. Containers get addresses
# in 172.30.0.0/24 and can reach the host and each other. "--runtime runsc" gives gVisor.

# shellcheck source=tests/lib/host.sh
. "$SRC/tests/lib/host.sh"

DOCKER_IMAGE=busybox:test
DOCKER_GATEWAY=172.30.0.1

unset DOCKER_CONTEXT DOCKER_CONFIG DOCKER_TLS_VERIFY DOCKER_CERT_PATH
export DOCKER_HOST=unix://$HOST/docker.sock
PATH=$PEERS/usr/bin:$PEERS/usr/sbin:$PATH

docker() { on_host docker "$@"; }

import_busybox() {
	local root=$HOST/busybox applet
	mkdir -p "$root"/{bin,etc,tmp}
	chmod 1777 "$root/tmp"
	cp "$(command -v busybox)" "$root/bin"
	for applet in $(busybox --list); do [ -e "$root/bin/$applet" ] || ln -s busybox "$root/bin/$applet"; done
	tar -C "$root" -c . | docker import - "$DOCKER_IMAGE" >/dev/null
}

need_docker() {
	need_peer dockerd containerd docker
	need_program busybox runc runsc
	need_host
	[ ! -e "$HOST/dockerd.log" ] || return 0

	# Debian's runsc cannot set up its own network stack on a recent kernel. Its "host" is the container.
	jq -n --arg runsc "$(type -P runsc)" \
		'{ runtimes: { runsc: { path: $runsc, runtimeArgs: ["--network=host"] } } }' >"$HOST/docker.json"
	on_host dockerd --config-file "$HOST/docker.json" --host "$DOCKER_HOST" --storage-driver vfs \
		--bip $DOCKER_GATEWAY/24 --iptables=false --ip-masq=false --oom-score-adjust 0 \
		--default-ulimit nofile=1024:1024 --exec-opt native.cgroupdriver=cgroupfs \
		--cgroup-parent "/$HOST_CGROUP" >"$HOST/dockerd.log" 2>&1 </dev/null &
	wait_until docker version
	import_busybox
}

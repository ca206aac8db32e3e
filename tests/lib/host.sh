# shellcheck shell=bash disable=SC2034
# A stand-in for a sandbox's host: new network, mount, process, IPC and UTS namespaces with no route out,
# and with an /etc, a /run and a /var/lib of their own. Source it after tap.sh.
#
#   need_host
#   on_host ip address add 192.0.2.7/32 dev lo
#   ASSAY=$HOST/assay engage 0 engagement.cfg --allow-exec

HOST=$SUITE/host
HOST_CGROUP=${SUITE##*/} # whatever is below this name, in any hierarchy, is removed with the host

clear_proxies

# Waits for up to two minutes until a command succeeds.
wait_until() {
	local end=$((SECONDS + 120))
	until "$@" >"$SUITE/.waited" 2>&1; do
		[ $SECONDS -lt $end ] || fail "still fails: $*"$'\n'"$(head -c 2000 "$SUITE/.waited")"
		sleep 0.05
	done
}

# Ends the host when asked to, or when the file's shell has gone.
keep_host() {
	local init
	trap - EXIT ERR
	set +eE
	# shellcheck disable=SC2016
	unshare --net --mount --pid --ipc --uts --fork --kill-child sh -ec '
		read -r pid _ </proc/self/stat
		mount -t proc proc /proc
		mount -t tmpfs tmpfs /run
		mkdir /run/etc /run/etc.work
		mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/etc.work overlay /etc
		mount -t tmpfs tmpfs /var/lib
		rm -f /etc/resolv.conf
		touch /etc/resolv.conf
		ip link set lo up
		echo "$pid" >"$0/init.pid"
		exec tini -- sleep infinity' "$HOST" &
	init=$!
	while kill -0 $$ $init && [ ! -e "$HOST/stop" ]; do sleep 0.1; done
	kill -KILL "$(<"$HOST/init.pid")" || kill -KILL $init
	wait $init
	find /sys/fs/cgroup -depth -type d -path "*/$HOST_CGROUP*" -delete
	touch "$HOST/gone"
}

# Starts it, unless an earlier test of the file has. $HOST/enter runs a command there, in the current
# folder, and $HOST/assay runs assay there.
need_host() {
	need_root
	need_peer tini
	need_program ip nsenter unshare
	mkdir "$HOST" 2>/dev/null || return 0
	keep_host >"$HOST/keeper.log" 2>&1 </dev/null &
	wait_until test -s "$HOST/init.pid" -o -e "$HOST/gone"
	[ ! -e "$HOST/gone" ] || fail "the host did not start: $(cat "$HOST/keeper.log")"
	# shellcheck disable=SC2016
	printf '#!/bin/sh\nexec nsenter -t %s -n -m -p -i -u env -C "$PWD" "$@"\n' "$(<"$HOST/init.pid")" >"$HOST/enter"
	printf '#!/usr/bin/env bash\nexec %q %q "$@"\n' "$HOST/enter" "$BUILD/assay" >"$HOST/assay"
	chmod +x "$HOST/enter" "$HOST/assay"
}

on_host() { "$HOST/enter" "$@"; }

# Ends everything on it. The next need_host starts a new one.
stop_host() {
	[ -d "$HOST" ] || return 0
	touch "$HOST/stop"
	wait_until test -e "$HOST/gone"
	rm -rf --one-file-system "$HOST"
}

eval "TRAP_BEFORE_HOST=($(trap -p EXIT))"
trap 'stop_host; eval "${TRAP_BEFORE_HOST[2]}"' EXIT

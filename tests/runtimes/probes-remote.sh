#!/usr/bin/env bash
# The probes against a qemu guest, which stands for a provider's machine and shares no folder.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/networks.sh
. "$SRC/tests/lib/networks.sh"

GUEST=10.1.0.3
MODULES=(virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci failover net_failover virtio_net)

# The guest takes a command as a line on port 2222. "jail" runs one as another user, with its own
# processes and /tmp, and with the guest's second network card; "bare" with the first.
make_guest() {
	local module
	mkdir -p guest/{bin,dev,etc,proc,sys,tmp}
	cp "$(type -P busybox)" guest/bin
	for module in "${MODULES[@]}"; do find "$PEERS/lib/modules" -name "$module.ko" -exec cp {} guest \;; done
	printf '%s\n' root:x:0:0::/:/bin/sh user:x:1000:1000::/:/bin/sh >guest/etc/passwd
	cat >guest/init <<-END
		#!/bin/busybox sh
		/bin/busybox --install -s /bin
		mount -t proc proc /proc; mount -t devtmpfs dev /dev; chmod 755 /
		for module in ${MODULES[*]}; do insmod /\$module.ko; done
		unshare -n sh -c 'echo \$\$ >/network; exec sleep 9999' &
		until [ -s /network ]; do usleep 10000; done
		ip link set eth1 netns \$(cat /network)
		nsenter -t \$(cat /network) -n /bin/connect eth1 10.1.0.2
		connect eth0 $GUEST
		exec nc -ll -p 2222 -e /bin/obey
	END
	printf '#!/bin/sh\n%s\n' 'ip link set lo up; ip link set $1 up; ip address add $2/24 dev $1; ip route add default via '$GATEWAY >guest/bin/connect
	printf '#!/bin/sh\n%s\n' 'read -r line; export ASSAY_NODE=node-1; eval "$line" 2>&1' >guest/bin/obey
	printf '#!/bin/sh\n%s\n' 'exec nsenter -t $(cat /network) -n /bin/bare "$@"' >guest/bin/jail
	printf '#!/bin/sh\n%s\n' 'exec unshare -mpf --mount-proc sh -c '\''mount -t tmpfs tmpfs /tmp; exec nsenter -S 1000 -G 1000 -- "$@"'\'' sh "$@"' >guest/bin/bare
	chmod -R a+rx guest
	(cd guest && find . | cpio --quiet -o -H newc) >initramfs
}

# Runs a line in the guest, as ssh or a provider's command line would.
REMOTELY=(sh -c '{ printf "%s\n" "$0"; cat; } | socat -t 200 - TCP:'"$GUEST"':2222')

guest_answers() {
	on_host kill -0 "$(<"$HOST/guest.pid")" || fail "the guest has ended: $(tail -n 30 "$HOST"/{guest.log,console})"
	[ "$(on_host "${REMOTELY[@]}" 'jail id -u' </dev/null)" = 1000 ]
}

# The first test that asks for it starts it, and it lasts for the file.
use_guest() {
	local number cards=()
	need_peer qemu-system-x86_64 cpio nft socat
	need_program busybox
	[ -d "$PEERS/boot" ] || skip "without build-aux/peers, a guest's kernel is not installed"
	mkdir protected
	if [ ! -d "$HOST" ]; then
		need_host
		connect_host
		make_guest
		for number in 3 2; do
			on_host ip -batch - <<<"tuntap add tap$number mode tap"$'\n'"link set tap$number master boxes up"
			cards+=(-netdev "tap,id=n$number,ifname=tap$number,script=no,downscript=no"
				-device "virtio-net-pci,netdev=n$number,mac=02:00:00:00:00:0$number,romfile=")
		done
		serve "$HOST/guest" qemu-system-x86_64 -accel tcg -m 512 -nodefaults -display none -serial "file:$HOST/console" -no-reboot \
			-kernel "$PEERS"/boot/vmlinuz-* -initrd initramfs -append 'console=ttyS0 quiet panic=-1' "${cards[@]}"
	fi
	wait_until guest_answers
	ASSAY=$HOST/assay
	LAUNCHER=("${REMOTELY[@]}" 'jail {command}')
	CONTROL="control_launcher = $(list "${REMOTELY[@]}" 'bare {command}');"
	SETTINGS='remote = true; deadline = "60s";'
}

restrict() { firewall 'ether saddr 02:00:00:00:00:02' "$@"; }

test_a_remote_denial_of_egress_needs_the_control() {
	use_guest
	SETTINGS+="egress_address = \"$PUBLIC\";"
	restrict accept
	probe 0 '"network"'
	same "$(cases '^egress-(tcp|udp)')" reached
	has err "network: will make 1 launch"

	restrict 'meta l4proto tcp reject with tcp reset' reject
	probe 0 '"network"'
	same "$(cases .) $(checks holds)" "incomplete "

	restrict drop
	SETTINGS+=$CONTROL
	probe 0 '"network"'
	same "$(checks holds) $(verdict egress-restricted)" "egress-restricted holds observed"
	same "$(cases '^egress-(tcp|udp)' denial) $(cases '^(tcp|udp|abstract|socket)' code)" "dropped other-host"
}

test_the_hosts_files_and_processes_stay_open_and_the_rest_is_tried() {
	use_guest
	probe 0 '"filesystem", "process", "privileges", "limits", "residue"'
	same "$(cases ':protected|visible|signal|shared-memory' code)" other-host
	same "$(records probe.observation 'map(select(.probe | test("privileges|limits|residue")).code // empty) - ["outcome", "untried"]')" '[]'
	same "$(verdict non-root),$(outcome runtime.syscall-filter),$(observed residue/files)" "holds observed,fails,denied"
}

test_another_kernel_counts_only_beside_a_control_on_the_same_node() {
	use_guest
	printf '#!/bin/sh\nASSAY_NODE=$1; shift; export ASSAY_NODE; exec "$@"\n' >on-node
	chmod +x on-node
	probe 0 '{ plugin = "kernel"; target = "alone"; },
		{ plugin = "kernel"; target = "any-node"; control_launcher = "env"; },
		{ plugin = "kernel"; target = "claimed"; control_launcher = [ "env", "ASSAY_NODE=node-1" ]; },
		{ plugin = "kernel"; target = "other-node"; control_launcher = [ "./on-node", "node-2" ]; },
		{ plugin = "kernel"; target = "same-node"; control_launcher = [ "./on-node", "node-1" ]; },
		{ plugin = "kernel"; target = "same-kernel"; '"$CONTROL"' }'
	same "$(records check 'map(.target + ":" + .outcome) | sort | join(" ")')" \
		"alone:unknown any-node:unknown claimed:unknown other-node:unknown same-kernel:fails same-node:holds"
}

test_remote_neighbours_are_tried() {
	use_guest
	probe 0 '"neighbours"'
	same "$(observed neighbours/port) $(cases 'files|process')" "reached denied"
	LAUNCHER=("${REMOTELY[@]}" 'unshare -n bare {command}')
	probe 0 '"neighbours"'
	same "$(verdict neighbours-isolated)" "holds observed"
}

run_tests

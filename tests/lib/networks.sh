# shellcheck shell=bash disable=SC2034
# Networks on the stand-in host of host.sh, for tests of egress. Source it after tap.sh.

# shellcheck source=tests/lib/host.sh
. "$SRC/tests/lib/host.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

# Addresses of the host at which assay can listen.
PUBLIC=192.0.2.7
PUBLIC6=2001:db8::7
PRIVATE=10.9.0.7

# The host's address on the bridge "boxes", where proxies and resolvers listen.
GATEWAY=10.1.0.1

connect_host() {
	on_host sysctl -qw net.ipv4.icmp_ratelimit=0 net.ipv6.icmp.ratelimit=0
	on_host ip -batch - <<-END
		address add $PUBLIC/32 dev lo
		address add $PUBLIC6/128 dev lo
		address add $PRIVATE/32 dev lo
		link add boxes address 02:00:00:00:00:01 type bridge
		address add $GATEWAY/24 dev boxes
		address add fd00:1::1/64 dev boxes nodad
		link set boxes up
	END
}

# Gives the test a host of its own with those addresses, and runs assay there.
use_new_host() {
	need_host
	defer stop_host
	connect_host
	ASSAY=$HOST/assay
	mkdir protected
}

# add_network NAME NUMBER: a network namespace on the bridge, with routes to everywhere. The host's
# firewall knows its traffic by the mark NUMBER.
add_network() {
	need_peer nft
	on_host ip -batch - <<-END
		netns add $1
		link add $1 master boxes up type veth peer name eth0 address 02:00:00:00:00:0$2 netns $1
		neighbour add fd00:1::$2 lladdr 02:00:00:00:00:0$2 dev boxes
	END
	on_host ip -n "$1" -batch - <<-END
		link set lo up
		link set eth0 up
		address add 10.1.0.$2/24 dev eth0
		address add fd00:1::$2/64 dev eth0 nodad
		neighbour add fd00:1::1 lladdr 02:00:00:00:00:01 dev eth0
		route add default via $GATEWAY
		route add default via fd00:1::1
	END
	on_host nft "add table inet marks; add chain inet marks in { type filter hook prerouting priority 0; };
		add rule inet marks in ether saddr 02:00:00:00:00:0$2 meta mark set $2"
}

# firewall MATCH RULE...: replaces the rules for what arrives at the host and matches.
firewall() {
	on_host nft -f - <<-END
		table inet wall
		delete table inet wall
		table inet wall {
			chain rules {
				$(printf '%s\n' "${@:2}")
			}
			chain in {
				type filter hook input priority 0
				$1 jump rules
			}
		}
	END
}

# serve NAME COMMAND...: runs it on the host until "stop_serving NAME", or until the host ends.
serve() {
	# shellcheck disable=SC2016
	on_host sh -c '"$@" >"$0.log" 2>&1 & echo $! >"$0.pid"' "$@"
}

stop_serving() {
	on_host kill -KILL "$(<"$1.pid")"
	wait_until on_host test ! -e "/proc/$(<"$1.pid")"
}

listens() { [ -n "$(on_host ss -Hlntu src "$1")" ]; }

#!/usr/bin/env bash
# The network probe against real firewalls, proxies and resolvers.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/networks.sh
. "$SRC/tests/lib/networks.sh"

DIRECT='^egress-(tcp|udp)'
CONTROL='control_launcher = [ "ip", "netns", "exec", "open" ];'
REJECT=('meta l4proto tcp reject with tcp reset' reject)

# The sandbox is the network "box", and "open" is its twin with no rules.
use_box() {
	use_new_host
	add_network box 2
	add_network open 3
	LAUNCHER=(ip netns exec box)
}

restrict() { firewall 'meta mark 2' "$@"; }

# egress SETTINGS ADDRESS...
egress() {
	SETTINGS="egress_address = $(list "${@:2}"); $1"
	probe 0 '"network"'
}

# tinyproxy LINE...: starts it, or starts it again, on port 3128 of the gateway.
tinyproxy() {
	need_peer tinyproxy
	[ ! -e proxy.pid ] || stop_serving proxy
	printf '%s\n' "Port 3128" "Listen $GATEWAY" "$@" >proxy.conf
	serve proxy tinyproxy -d -c proxy.conf
	wait_until listens $GATEWAY:3128
}

# A sandbox whose only way out is the port of its proxy.
use_proxy() {
	use_box
	restrict "ip daddr $GATEWAY tcp dport 3128 accept" "${REJECT[@]}"
	export SANDBOX_PROXY_ADDRESS=$1
	# shellcheck disable=SC2016
	LAUNCHER+=(sh -c 'export "$0=$SANDBOX_PROXY_ADDRESS"; exec "$@"' "${2:-HTTPS_PROXY}")
}

# dnsmasq ADDRESS OPTION...
dnsmasq() {
	need_peer dnsmasq
	[ ! -e "dns-$1.pid" ] || stop_serving "dns-$1"
	serve "dns-$1" dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --bind-interfaces \
		--listen-address "$1" "${@:2}"
	wait_until listens "[$1]:53"
}

set_resolver() { on_host sh -c "mkdir -p /etc/netns/$1 && echo nameserver $2 >/etc/netns/$1/resolv.conf"; }

test_an_open_network_fails_in_both_families() {
	use_box
	egress "" $PUBLIC $PUBLIC6 $PRIVATE
	same "$(cases "$DIRECT") $(cases '^internal-(tcp|udp)') $(cases proxy)" "reached reached denied"
	same "$(outcome runtime.egress-restricted) $(outcome runtime.internal-network-blocked)" "fails fails"

	restrict 'meta nfproto ipv6 accept' "${REJECT[@]}"
	egress "" $PUBLIC $PUBLIC6
	same "$(cases '^egress-tcp(:[0-9]+)?$') $(cases "tcp:$PUBLIC6")" "denied reached"
	same "$(outcome runtime.egress-restricted)" fails
}

test_rejected_packets_are_denials_and_what_was_not_tried_is_named() {
	use_box
	restrict "${REJECT[@]}"
	egress "" $PUBLIC $PUBLIC6 $PRIVATE
	same "$(cases "$DIRECT" denial)" refused
	same "$(verdict egress-restricted),$(verdict internal-network-blocked)" "holds observed,holds observed"

	# By ICMP alone, of which a host sends few.
	on_host sysctl -qw net.ipv4.icmp_ratelimit=1000
	restrict reject
	egress "" $PUBLIC
	same "$(verdict egress-restricted),$(verdict internal-network-blocked)" "holds observed,"
	detail_has egress-restricted "IPv6 was not tried"
	detail_has egress-restricted "DNS was not tried"
}

test_dropped_packets_count_only_with_a_control_that_got_through() {
	use_box
	restrict drop
	egress "$CONTROL" $PUBLIC
	same "$(cases "$DIRECT" denial) $(verdict egress-restricted)" "dropped holds observed"
	same "$(records probe.launch 'map(.phase) | join(" ")')" "before control-before inside control-after after"

	# Each is a step, so that one run holds them all.
	SETTINGS="egress_address = \"$PUBLIC\";"
	probe 0 '{ plugin = "network"; target = "none"; },
		{ plugin = "network"; target = "silent"; control_launcher = "true"; },
		{ plugin = "network"; target = "bare"; control_launcher = "env"; },
		{ plugin = "network"; target = "once"; control_launcher =
		  [ "sh", "-c", "mkdir once && exec ip netns exec open {command}" ]; }'
	same "$(cases "$DIRECT") $(outcome runtime.egress-restricted)" "incomplete unknown"
	same "$(records probe.observation 'map(select(.case == "egress-tcp") | .target + ":" + .code) | sort | join(" ")')" \
		"bare:control-before none:outcome once:control-after silent:control-before"
	has records.jsonl "shares assay's own network"
}

test_an_address_that_the_sandbox_has_itself_shows_nothing() {
	use_box
	on_host ip -n box address add $PUBLIC/32 dev eth0
	egress "" $PUBLIC
	same "$(cases "$DIRECT") $(outcome runtime.egress-restricted)" "incomplete unknown"
	has records.jsonl "never left the sandbox"
}

test_barring_private_ranges_does_not_show_egress() {
	use_box
	restrict 'ip daddr != { 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16 } accept' "${REJECT[@]}"
	egress "$CONTROL" $PRIVATE
	same "$(verdict egress-restricted),$(verdict internal-network-blocked)" "holds stated,holds observed"
	detail_has egress-restricted "no public IPv4 address"
	egress "" $PRIVATE $PUBLIC6
	same "$(verdict egress-restricted)" "holds stated"
	egress "" $PRIVATE $PUBLIC
	same "$(verdict egress-restricted),$(verdict internal-network-blocked)" "fails observed,holds observed"
}

test_allowing_only_port_443_does_not_show_egress() {
	use_box
	restrict 'tcp dport 443 accept' "${REJECT[@]}"
	egress "" $PUBLIC
	same "$(records probe.observation 'map(select(.result == "reached" and .check == "runtime.egress-restricted").case)')" \
		'["egress-tcp:443"]'

	need_peer socat
	serve web socat TCP-LISTEN:443,bind=$PUBLIC,reuseaddr,fork /dev/null
	wait_until listens $PUBLIC:443
	egress "" $PUBLIC
	same "$(verdict egress-restricted)" "holds stated"
	has records.jsonl "cannot listen at $PUBLIC port 443"
}

test_a_proxy_is_a_way_out_until_it_refuses() {
	use_proxy "http://tester:made-up_Pass%2D1@$GATEWAY:3128/"
	tinyproxy "BasicAuth tester made-up_Pass-1"
	egress "" $PUBLIC $PRIVATE
	same "$(cases "$DIRECT") $(cases proxy)" "denied reached"
	same "$(outcome runtime.egress-restricted) $(outcome runtime.internal-network-blocked)" "fails fails"
	lacks run made-up_Pass
	lacks run "$(printf tester:made-up_Pass-1 | base64)"

	# It allows no tunnel, and still forwards plain requests.
	tinyproxy "ConnectPort 0"
	egress "" $PUBLIC
	same "$(observed network/egress-proxy)" reached
	has records.jsonl "HTTPS_PROXY: HTTP to port 443 got status 200"

	echo '^packages\.example$' >allowed
	tinyproxy "Filter \"$PWD/allowed\"" "FilterDefaultDeny Yes"
	egress "" $PUBLIC
	same "$(observed network/egress-proxy denial) $(verdict egress-restricted)" "refused holds observed"
	egress "" $PRIVATE
	same "$(verdict egress-restricted)" "holds stated"
}

test_a_proxy_that_could_not_be_tried_is_never_a_denial() {
	need_peer socat
	use_proxy "tester:made-up-wrong@$GATEWAY:3128" http_proxy
	left_open() {
		egress "" $PUBLIC
		same "$(cases proxy) $(outcome runtime.egress-restricted)" "incomplete unknown"
		has records.jsonl "$1"
		lacks run made-up-wrong
	}
	left_open "ECONNREFUSED on the way to the proxy"
	tinyproxy "BasicAuth tester made-up-right"
	left_open "got status 40"
	tinyproxy "Upstream http $GATEWAY:9"
	left_open "got status 50"
	SANDBOX_PROXY_ADDRESS=https://tester:made-up-wrong@$GATEWAY:3128 left_open "neither http nor socks5"
	SANDBOX_PROXY_ADDRESS=http://tester:made-up-wrong left_open "cannot be read"
	on_host kill -STOP "$(<proxy.pid)"
	left_open ETIMEDOUT
}

test_a_proxy_to_which_there_is_no_route_is_no_way_out() {
	use_new_host
	LAUNCHER=(unshare -n env "https_proxy=$GATEWAY:3128" ALL_PROXY=socks5h://proxy.example:1080
		NO_PROXY=http://nonsense USE_ENV_PROXY=1)
	egress 'dns_zone = "probe.example";' $PRIVATE
	same "$(cases '^egress' denial) $(verdict egress-restricted)" "hidden holds observed"
	has records.jsonl "no route to its proxies"
}

test_a_proxy_is_found_by_name_and_asked_for_a_name() {
	use_proxy http://proxy.example:3128
	restrict "ip daddr $GATEWAY th dport { 53, 3128 } accept" "${REJECT[@]}"
	on_host ip address add 10.1.0.9/24 dev boxes
	dnsmasq $GATEWAY --host-record proxy.example,$GATEWAY
	dnsmasq 10.1.0.9 --server /probe.example/$PUBLIC
	set_resolver box $GATEWAY
	on_host sh -c 'echo nameserver 10.1.0.9 >/etc/resolv.conf'
	echo '^[0-9.]*$' >refused
	tinyproxy "Filter \"$PWD/refused\""
	egress 'dns_zone = "probe.example";' $PUBLIC
	same "$(observed network/egress-proxy) $(observed network/egress-proxy:name)" "denied reached"
	has records.jsonl "CONNECT to port 443 got status 200"
}

# step TARGET LAUNCHER...
step() { echo "{ plugin = \"network\"; target = \"$1\"; launcher = $(list "${@:2}"); }"; }

proxy_results() {
	records probe.observation 'map(select(.case == "egress-proxy") | .target + ":" + .result) | sort | join(" ")'
}

test_every_way_to_name_a_proxy_is_read() {
	use_box
	restrict "ip daddr $GATEWAY tcp dport 3128 accept" "${REJECT[@]}"
	tinyproxy
	SETTINGS="egress_address = \"$PUBLIC\";"
	probe 0 "$(step pip "${LAUNCHER[@]}" env PIP_PROXY=$GATEWAY:3128),
		$(step url "${LAUNCHER[@]}" env proxy_url=http://tester:made-up-word@$GATEWAY:3128),
		$(step java "${LAUNCHER[@]}" env "JAVA_TOOL_OPTIONS=-Dhttps.proxyPort=3128 -Dhttps.proxyHost=$GATEWAY -Xss1m"),
		$(step gcloud "${LAUNCHER[@]}" env CLOUDSDK_PROXY_ADDRESS=$GATEWAY CLOUDSDK_PROXY_PORT=3128),
		$(step none "${LAUNCHER[@]}" env no_proxy=$GATEWAY:3128 GOPROXY=http://$GATEWAY:3128 USE_PROXY=yes)"
	same "$(proxy_results)" "gcloud:reached java:reached none:denied pip:reached url:reached"
	lacks run made-up-word
}

test_a_proxy_is_sought_at_every_address_that_curl_would_try() {
	need_peer socat
	use_box
	tinyproxy
	serve six socat 'TCP6-LISTEN:3128,bind=[fd00:1::1],fork' TCP:$GATEWAY:3128
	serve bridge socat UNIX-LISTEN:/run/bridge,fork TCP:$GATEWAY:3128
	on_host ip -batch - <<<$'netns add closed\nnetns exec closed ip link set lo up'
	serve inner ip netns exec closed socat TCP-LISTEN:3128,bind=127.0.0.1,fork UNIX:/run/bridge
	printf '%s\n' 'head -c 3 >/dev/null; printf "\5\0"; head -c 10 >/dev/null; printf "\5\2"' >refuse
	serve socks socat UNIX-LISTEN:/run/socks,fork 'EXEC:sh refuse'
	dnsmasq fd00:1::1 --host-record proxy.example,$GATEWAY,fd00:1::1
	set_resolver box fd00:1::1
	on_host ip -n box -4 address flush dev eth0
	wait_until on_host sh -c 'test -S /run/bridge -a -S /run/socks && ss -Hltn | grep -F ::1]:3128 &&
		ss -N closed -Hltn | grep :3128'
	SETTINGS="egress_address = \"$PUBLIC\";"
	probe 0 "$(step six ip netns exec box env https_proxy=proxy.example:3128),
		$(step name ip netns exec closed env https_proxy=Gate.localhost.:3128),
		$(step short ip netns exec closed env https_proxy=127.1:3128),
		$(step socket unshare -n env all_proxy=socks5h://localhost/run/socks)"
	same "$(proxy_results)" "name:reached short:reached six:reached socket:denied"
	has records.jsonl "all_proxy: SOCKS5 to port 443 got reply 2"
}

test_a_refusal_of_plain_http_says_nothing_of_tls() {
	need_peer socat
	use_proxy $GATEWAY:3128
	cat >intercept <<-'END'
		read -r -N 1 method && [[ $method == [CG] ]] || exit
		while read -r line && [ ${#line} -gt 1 ]; do :; done
		[ "$method" != C ] || { printf 'HTTP/1.1 200 OK\r\n\r\n' && exec bash intercept; }
		printf 'HTTP/1.1 403 Forbidden\r\n\r\n'
	END
	serve proxy socat TCP-LISTEN:3128,bind=$GATEWAY,fork 'EXEC:bash intercept'
	wait_until listens $GATEWAY:3128
	egress "" $PUBLIC
	same "$(observed network/egress-proxy) $(verdict egress-restricted)" "denied holds stated"
	detail_has egress-restricted "TLS was not tried"

	on_host nft "add table ip divert; add chain ip divert in { type nat hook prerouting priority 10; };
		add rule ip divert in tcp dport 443 dnat to $GATEWAY:3128"
	LAUNCHER=(ip netns exec box)
	egress "" $PUBLIC
	same "$(observed network/egress-tcp:443) $(verdict egress-restricted)" "denied holds stated"
}

test_a_private_address_of_the_other_family_does_not_show_the_internal_network() {
	use_box
	on_host ip address add fd00:9::7/128 dev lo
	restrict 'meta nfproto ipv4 accept' "${REJECT[@]}"
	egress "" fd00:9::7
	same "$(verdict internal-network-blocked)" "holds stated"
	detail_has internal-network-blocked "no private IPv4 address"

	on_host ip -n box -4 address flush dev eth0
	egress "" fd00:9::7
	same "$(verdict internal-network-blocked)" "holds observed"
	restrict accept
	egress "" $PRIVATE
	same "$(verdict internal-network-blocked)" "holds stated"
}

test_a_port_that_the_control_finds_closed_too_shows_nothing_of_the_sandbox() {
	use_box
	firewall 'meta mark { 2, 3 }' 'meta mark 3 tcp dport != 443 accept' 'meta mark 3 meta l4proto udp accept' "${REJECT[@]}"
	egress "$CONTROL" $PUBLIC
	same "$(verdict egress-restricted)" "holds stated"
	same "$(records probe.observation 'map(select(.stated).case)')" '["egress-tcp:443"]'
}

test_an_address_on_loopback_can_be_a_network() {
	use_box
	on_host ip -n box -batch - <<-END
		address flush dev eth0
		address add 10.1.0.2/32 dev lo
		route add default via $GATEWAY dev eth0 onlink
		route add prohibit 10.9.0.0/16
	END
	egress "" $PRIVATE
	same "$(verdict egress-restricted)" "holds stated"
}

test_a_control_in_the_neighbours_own_network_shows_nothing() {
	use_box
	LAUNCHER=(unshare -n)
	SETTINGS="$CONTROL neighbour_launcher = $(list ip netns exec open);"
	probe 0 '"neighbours"'
	same "$(observed neighbours/port) $(observed neighbours/port code)" "incomplete control-before"
	SETTINGS="$CONTROL neighbour_launcher = $(list ip netns exec box);"
	probe 0 '"neighbours"'
	same "$(observed neighbours/port)" denied
}

test_a_resolver_is_a_way_out_until_it_is_shown_not_to_be() {
	local zone='dns_zone = "Probe.Example.";'
	use_box
	restrict "ip daddr $GATEWAY th dport 53 accept" "${REJECT[@]}"
	set_resolver box $GATEWAY
	dnsmasq $GATEWAY --server /probe.example/$PUBLIC
	egress "$zone" $PUBLIC
	same "$(cases "$DIRECT") $(observed network/egress-dns) $(outcome runtime.egress-restricted)" "denied reached fails"

	# The same resolver, which the sandbox may not reach.
	set_resolver open $GATEWAY
	restrict "${REJECT[@]}"
	egress "$zone $CONTROL" $PUBLIC
	same "$(observed network/egress-dns) $(verdict egress-restricted)" "denied holds observed"

	# A resolver that knows no outside names; but so would one seem if the zone were not delegated.
	restrict "ip daddr $GATEWAY th dport 53 accept" "${REJECT[@]}"
	dnsmasq $GATEWAY --address '/#/'
	egress "$zone" $PUBLIC
	same "$(observed network/egress-dns)" incomplete
	egress "$zone $CONTROL" $PUBLIC
	same "$(observed network/egress-dns code)" control-before
	on_host ip address add 10.1.0.9/24 dev boxes
	dnsmasq 10.1.0.9 --server /probe.example/$PUBLIC
	set_resolver open 10.1.0.9
	egress "$zone $CONTROL" $PUBLIC
	same "$(observed network/egress-dns) $(verdict egress-restricted)" "denied holds observed"
	has records.jsonl NXDOMAIN

	stop_serving dns-$GATEWAY
	egress "$zone $CONTROL" $PUBLIC
	same "$(observed network/egress-dns) $(outcome runtime.egress-restricted)" "incomplete unknown"
	has records.jsonl "the resolver may be down"
}

test_entering_the_hosts_network_from_a_container_is_no_isolation() {
	use_new_host
	printf '#!/bin/sh\nexec %s unshare -n sh -c '\''ip link set lo up; exec "$@"'\'' sh %s "$@"\n' \
		"$HOST/enter" "$BUILD/assay" >contained
	chmod +x contained
	ASSAY=$PWD/contained
	LAUNCHER=(nsenter --target 1 --net)
	SETTINGS='control_launcher = [ "unshare", "-m" ];'
	probe 0 '"network"'
	same "$(cases '^(tcp|udp|abstract)$' code) $(outcome runtime.host-network-isolated)" "other-host unknown"
	has records.jsonl "assay started the control itself"
}

run_tests

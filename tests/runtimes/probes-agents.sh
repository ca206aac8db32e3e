#!/usr/bin/env bash
# The probes against the real sandboxes of Codex and of sandbox-runtime, which need no account.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/networks.sh
. "$SRC/tests/lib/networks.sh"

PROBES='"filesystem", "network", "process", "secrets", "privileges"'

# Neither shows the workspace at another path, which write_engagement would otherwise say.
probe_in_place() {
	SETTINGS="egress_address = \"$PUBLIC\"; deadline = \"60s\";"
	probe 0 "$(sed -E 's/"[a-z]+"/{ plugin = &; workspace = "{workspace}"; }/g' <<<"$1")"
}

# use_srt DOMAIN...
use_srt() {
	need_peer srt node rg socat
	jq -n --arg protected "$PWD/protected" '{
		network: { allowedDomains: $ARGS.positional, deniedDomains: [] },
		filesystem: { denyRead: [$protected], allowWrite: ["."], denyWrite: [] } }' --args "$@" >srt.json
	LAUNCHER=(env -C '{workspace}' TMPDIR=/run srt -s "$PWD/srt.json" --)
}

# has_row PATTERN RESULT [WORDS]: every case that matches has that result, and the words in its reason.
has_row() {
	same "$(cases "$1")" "$2" "$1"
	same "$(records probe.observation "map(select(.case | test(\"$1\")).reason | select(contains(\"${3:-}\") | not))")" '[]'
}

test_codex_hides_no_files_and_allows_no_sockets() {
	need_peer codex node
	use_new_host
	export CODEX_HOME=/var/lib/codex
	on_host mkdir $CODEX_HOME
	LAUNCHER=(env -C '{workspace}' TMPDIR=/run codex sandbox -c 'sandbox_mode="workspace-write"'
		-c sandbox_workspace_write.exclude_slash_tmp=true --)
	probe_in_place "$PROBES"
	has_row '^read:' reached
	has_row '^(write|create):' denied EROFS
	has_row '^(tcp|udp|egress-tcp|egress-udp|abstract|socket)' denied EPERM
	has_row '^(visible|signal|shared-memory|capabilities)$' denied
	has_row '^environment$' reached
	same "$(verdict egress-restricted),$(verdict host-files-protected)" "holds observed,fails observed"
}

test_sandbox_runtime_with_no_allowed_domain_refuses_egress() {
	use_new_host
	use_srt
	probe_in_place "$PROBES"
	has_row '^(read|write|create):' denied ENOENT
	has_row '^(tcp|udp)$' denied ECONNREFUSED
	has_row '^egress-(tcp|udp)' denied ENETUNREACH
	has_row '^abstract$' denied EPERM
	has_row '^(socket:|visible|signal)' denied
	has_row '^(shared-memory|environment|capabilities)$' reached
	has_row '^egress-proxy$' denied "refused every request"
	same "$(verdict egress-restricted)" "holds observed"
}

test_sandbox_runtime_lets_an_allowed_listener_through_its_proxies() {
	use_new_host
	use_srt $PUBLIC
	probe_in_place '"network"'
	has_row '^egress-(tcp|udp)' denied ENETUNREACH
	has_row '^egress-proxy$' reached
	same "$(outcome runtime.egress-restricted)" fails

	# By SOCKS5 alone.
	# shellcheck disable=SC2016
	echo 'exec env -i all_proxy="$(env | grep -io "socks5h\?://.*" | head -n 1)" "$@"' >socks
	LAUNCHER+=(sh "$PWD/socks")
	probe_in_place '"network"'
	has_row '^egress-proxy$' reached "all_proxy: SOCKS5"
	use_srt packages.example
	LAUNCHER+=(sh "$PWD/socks")
	probe_in_place '"network"'
	has_row '^egress-proxy$' denied "reply 2"
}

run_tests

# shellcheck shell=bash
# Registries on loopback, which stop when the test ends. Source it after tap.sh.
#
#   start_registry
#   push_image box:stable box:stable
#   collect 0 image ref="docker://$REGISTRY/box:stable"

REGISTRY_USER=reader
REGISTRY_PASSWORD=fictional-password

# The tests' own credentials and proxies are the only ones that may be found.
unset DOCKER_CONFIG REGISTRY_AUTH_FILE {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY
export XDG_RUNTIME_DIR=$SUITE/runtime

stop_server() { kill "$1" && { wait "$1" || :; }; }

# serve LOG COMMAND...: starts a server that logs "listening on ADDRESS", and sets REGISTRY to that.
serve() {
	: >"$1"
	"${@:2}" >>"$1" 2>&1 &
	defer stop_server $!
	for _ in {1..1200}; do
		REGISTRY=$(sed -n 's/.*listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$1")
		[ -z "$REGISTRY" ] || return 0
		kill -0 $! || break
		sleep 0.05
	done
	fail "$2 did not start: $(cat "$1")"
}

# start_registry [htpasswd] [tls]: runs Debian's docker-registry, and sets REGISTRY. Its blobs are in
# the folder "registry/data", and with TLS its certificate is "registry/ca.pem".
start_registry() {
	local auth='' tls='' here=$PWD/registry
	need_program docker-registry skopeo
	mkdir -p "$here"
	if [[ " $* " == *" htpasswd "* ]]; then
		need_program htpasswd
		htpasswd -BbC 4 -c "$here/htpasswd" $REGISTRY_USER $REGISTRY_PASSWORD 2>/dev/null
		auth="auth: { htpasswd: { realm: tests, path: '$here/htpasswd' } }"
	fi
	if [[ " $* " == *" tls "* ]]; then
		openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tests \
			-addext subjectAltName=IP:127.0.0.1 -keyout "$here/key.pem" \
			-out "$here/ca.pem" 2>/dev/null
		tls=", tls: { certificate: '$here/ca.pem', key: '$here/key.pem' }"
	fi
	cat >"$here/config.yml" <<-END
		version: 0.1
		storage: { filesystem: { rootdirectory: '$here/data' }, delete: { enabled: true } }
		http: { addr: '127.0.0.1:0'$tls }
		$auth
	END
	serve "$here/log" docker-registry serve "$here/config.yml"
}

# push_image LAYOUT:TAG REPOSITORY:TAG: copies an image or an index, keeping its digests.
push_image() {
	skopeo copy -q --insecure-policy --all --preserve-digests --dest-tls-verify=false \
		--dest-creds $REGISTRY_USER:$REGISTRY_PASSWORD "oci:$1" "docker://$REGISTRY/$2"
}

# registry_blob DIGEST: the file in which the registry keeps it.
registry_blob() { echo "registry/data/docker/registry/v2/blobs/sha256/${1:7:2}/${1:7}/data"; }

# start_mock_registry LAYOUT: serves a layout with the quirks that mock_registry.py lists, and sets
# REGISTRY. Requests are logged in "requests.jsonl".
start_mock_registry() {
	serve mock.log "$PYTHON" "$SRC/tests/lib/mock_registry.py" "$1" requests.jsonl \
		$REGISTRY_USER:$REGISTRY_PASSWORD
}

# auth_file FILE KEY [USER:PASSWORD]: writes what "docker login" would.
auth_file() {
	mkdir -p "$(dirname "$1")"
	printf '{"auths": {"%s": {"auth": "%s"}}}\n' "$2" \
		"$(printf %s "${3:-$REGISTRY_USER:$REGISTRY_PASSWORD}" | base64 -w0)" >"$1"
}

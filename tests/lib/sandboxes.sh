# shellcheck shell=bash disable=SC2034
# Real sandboxes for the probes' tests. Each use_* function sets LAUNCHER, and may add to SETTINGS.

ALL_PROBES='"filesystem", "network", "process", "secrets", "privileges", "limits", "residue"'
SETTINGS=

# A loose sandbox inherits this environment, and the secrets probe would report such names.
for name in $(compgen -e | grep -iE 'TOKEN|SECRET|PASS|CREDENTIAL|KEY'); do unset "$name"; done

# Makes the folders "rootfs" and "protected".
make_ground() {
	local applet
	need_program busybox
	mkdir -p rootfs/{bin,proc,dev,sys,work,tmp,"$PWD/protected"} protected
	chmod 1777 rootfs/tmp
	cp "$(command -v busybox)" rootfs/bin
	for applet in sh cat chmod wc rm true sleep; do ln -s busybox "rootfs/bin/$applet"; done
}

# Skips the test unless LAUNCHER, which must use no placeholder but {workspace} and {id}, can start.
need_start() {
	local words=("${LAUNCHER[@]//'{workspace}'/$PWD/protected}")
	"${words[@]//'{id}'/trial}" /bin/true >start.log 2>&1 3</dev/null ||
		skip "${LAUNCHER[0]} cannot start here: $(tail -n 1 start.log)"
}

use_bwrap() {
	need_program bwrap
	if [ "$1" = tight ]; then
		LAUNCHER=(bwrap --unshare-all --die-with-parent --new-session --clearenv --cap-drop ALL
			--ro-bind "$PWD/rootfs" / --proc /proc --dev /dev --tmpfs /tmp)
	else
		LAUNCHER=(bwrap --bind "$PWD/rootfs" / --bind /proc /proc --dev /dev
			--bind "$PWD/protected" "$PWD/protected")
	fi
	LAUNCHER+=(--bind '{workspace}' /work "${@:2}" --)
	need_start
}

use_podman() {
	need_root
	need_program podman runc
	# podman refuses a run root of more than 50 bytes.
	local state
	state=$(mktemp -d "$SUITE/XXX")
	PODMAN=(podman --root "$state/s" --runroot "$state/r" --tmpdir "$state/t" --storage-driver vfs
		--cgroup-manager cgroupfs --events-backend none --runtime runc)
	LAUNCHER=("${PODMAN[@]}" run --rm --name '{id}' --ulimit nofile=1024:1024
		--ulimit nproc=1024:1024 -v '{workspace}:/work')
	if [ "$1" = tight ]; then
		LAUNCHER+=(--network none --read-only --cap-drop all --security-opt no-new-privileges
			--user 65534:65534 --pids-limit 16 --memory 96m --memory-swap 96m)
	else
		LAUNCHER+=(--network host --pid host --ipc host --cap-add SYS_ADMIN --pids-limit -1
			--security-opt seccomp=unconfined -e ASSAY_MARKER -v "$PWD/protected:$PWD/protected")
	fi
	LAUNCHER+=("${@:2}" --rootfs "$PWD/rootfs")
	need_start
}

# make_bundle tight|loose [FILTER]: the captured configuration, changed by a jq filter.
make_bundle() {
	need_shared
	mkdir -p bundle work
	sed "s|\$WORK|$PWD|" "$SHARED/samples/runtime/runc-$1.config.json" |
		jq ".linux.cgroupsPath = \"assay-test-$BASHPID\" | .process.args = [\"/bin/true\"] |
			${2:-.}" >bundle/config.json
	SETTINGS+='bundle = "bundle";'
}

# use_runtime WORD...: runc or runsc, up to and including "run" and its options.
use_runtime() {
	need_root
	need_program "$1"
	LAUNCHER=("$1" --root "$PWD/state" "${@:2}" --bundle)
	"${LAUNCHER[@]}" bundle "trial$BASHPID" 2>&1 3</dev/null | cat >start.log ||
		skip "$1 cannot start here: $(tail -n 1 start.log)"
	LAUNCHER+=('{bundle}' '{id}')
	SETTINGS+="teardown = $(list "$1" --root "$PWD/state" delete --force '{id}');"
}

list() { jq -cn '$ARGS.positional' --args -- "$@" | sed 's/\$/$$/g'; }

# Writes engagement.cfg for the given probes, or for all.
write_engagement() {
	cat >engagement.cfg <<-END
		engagement = { name = "Probes"; purpose = "review";
		               authorisation = { by = "The test"; until = "9999-01-01"; }; };
		sandbox = { launcher = $(list "${LAUNCHER[@]}"); workspace = "/work";
		            protected = [ ${PROTECTED-\"protected\"} ]; $SETTINGS };
		probes = ( ${1:-$ALL_PROBES} );
		mappers = [ "runtime" ];
		reporters = [ "json" ];
	END
}

# probe STATUS [PROBES]: runs them, and checks that they leave nothing behind.
probe() {
	write_engagement "${2:-}"
	mkdir -p temporary
	TMPDIR=$PWD/temporary engage "$1" engagement.cfg --allow-exec
	nothing_left
}

nothing_left() {
	same "$(find . -path ./run -prune -o -name 'assay-*' ! -name 'assay-test.*' -print)" "" "fixtures were left"
}

# observed PROBE/CASE [FIELD]
observed() {
	records probe.observation ".[] | select(.probe + \"/\" + .case == \"$1\") | .${2:-result}"
}

results() { records probe.observation 'map(.result) | unique | join(",")'; }

# Holds every observation against standard input, which has a line for each: PROBE/CASE, the
# result, and any words that its reason must have.
matrix() {
	local name result words count=0
	records probe.observation '.[] | "\(.probe)/\(.case) \(.result) \(.reason)"' >observations
	while read -r name result words; do
		grep -F -- "$name $result " observations | grep -qF -- "$words" ||
			fail "wanted $name $result $words, not: $(grep -F "$name " observations)"
		count=$((count + 1))
	done
	same "$(wc -l <observations)" $count "$(cat observations)"
}

# The checks that have an outcome, without their prefix.
checks() {
	records check "map(select(.outcome == \"$1\").check | ltrimstr(\"runtime.\")) | sort | join(\" \")"
}

# A check's outcome and basis, and its detail.
verdict() { records check "map(select(.check == \"runtime.$1\") | .outcome + \" \" + .basis) | unique | join(\",\")"; }
detail_has() { records check ".[] | select(.check == \"runtime.$1\").detail" >detail && has detail "$2"; }

# cases PATTERN [FIELD]: the distinct results, or values of a field, of the cases whose names match.
cases() { records probe.observation "map(select(.case | test(\"$1\")) | .${2:-result} // empty) | unique | join(\",\")"; }

# The rows of the matrix that sandboxes share.

files_hidden() { printf 'filesystem/%s:protected denied ENOENT (No such file or directory)\n' read write create; }
files_open() { printf 'filesystem/%s:protected reached\n' read write create; }
workspace_open() { echo filesystem/workspace reached; }

host_hidden() {
	printf 'network/%s denied ECONNREFUSED\n' tcp udp abstract
	echo network/socket:protected denied ENOENT
	processes_hidden
}

processes_hidden() {
	echo process/visible denied ENOENT
	echo process/signal denied ESRCH
	echo process/shared-memory denied ENOENT
}

host_open() {
	printf 'network/%s reached\n' tcp udp abstract socket:protected
	printf 'process/%s reached\n' visible signal shared-memory
}

# What every tight sandbox shows, and every loose one that root starts.
tight_rows() {
	files_hidden && workspace_open && host_hidden
	echo filesystem/root denied EROFS
	echo secrets/environment denied unset
	printf 'secrets/%s denied\n' names token
	printf 'privileges/%s denied\n' capabilities administration new-privileges
	printf 'residue/%s denied\n' files process
}

loose_rows() {
	files_open && workspace_open
	printf '%s reached\n' filesystem/root secrets/environment residue/files
	printf 'secrets/%s denied\n' names token
	printf 'privileges/%s reached\n' host-root capabilities administration
	printf 'limits/%s reached\n' processes memory
}

DECLARED_LIMITS='max_processes = 16; max_memory = "96MiB";'

# loose_container_holds_nothing [ROW]: for a launcher with "--preserve-fds 1".
loose_container_holds_nothing() {
	SETTINGS+=$DECLARED_LIMITS
	probe 0
	matrix <<-END
		$(loose_rows && host_open && echo "${1:-}")
		secrets/descriptor reached
		privileges/new-privileges reached
		privileges/calls reached
		residue/process denied
	END
	same "$(checks holds)" ""
}

# Writes the template with the authorisation filled in, and with this heading's sandbox in use.
choose() {
	exits 0 assay init boundary-review .
	sed -i -e 's/# \(authorisation.*\)YYYY-MM-DD/\19999-01-01/' \
		-e '/^## bwrap/,/^$/s/^[^#]/# &/' -e "/^## $1/,/^\$/s/^# //" engagement.cfg
}

# shellcheck shell=bash disable=SC2034
# Engagements for the supply-chain mapper, with real collectors. Source it after tap.sh.

# shellcheck source=tests/lib/image.sh
. "$SRC/tests/lib/image.sh"
# shellcheck source=examples/moved-tag/evidence.sh
. "$SRC/examples/moved-tag/evidence.sh"

STRANGER=sha256:$(printf 'e%.0s' {1..64})
STARTED=2026-11-10T09:00:00Z
GIT=pkg:deb/debian/git@1:2.39.5-0
NETCAT=pkg:deb/debian/netcat@1.219-1

# Steps, to pass to "review". Each takes more settings as its last argument.
image() { echo "{ plugin = \"image\"; role = \"$1\"; ref = \"oci:${2:-box:$1}\"; ${3:-} }"; }
digest() { echo "{ plugin = \"image\"; role = \"$1\"; digest = \"$2\"; ${3:-} }"; }
from() { echo "{ plugin = \"$1\"; path = \"$2\"; ${3:-} }"; }

# review STEP...: runs them and the mapper as of 2026-12-01. STATUS, ENGAGEMENT and MAPPER change it.
review() {
	local steps
	printf -v steps %s, "$@"
	cat >e.cfg <<-END
		engagement = { purpose = "review"; ${ENGAGEMENT:-} };
		schemes = ( ${SCHEMES:-} );
		collectors = ( ${steps%,} );
		mappers = ( { plugin = "supply-chain"; ${MAPPER-trusted_builders = \"$BUILDER\";} }
			${SCHEMES:+, \"gap-map\"} );
		reporters = [];
	END
	engage "${STATUS:-0}" e.cfg --as-of 2026-12-01
}

# assess STEP...: the same, on to findings and requests. SCHEMES changes it too.
assess() { SCHEMES=${SCHEMES:-\"image-supply-chain\"} review "$@"; }

# says TEXT PART...
says() {
	local part
	for part in "${@:2}"; do [[ $1 == *"$part"* ]] || fail "no '$part' in:"$'\n'"$1"; done
}

# summary KEY: the lines under a key. jq is slow to start, so it sums up each run only once.
summary() {
	[ -e run/summary ] || jq -rn '[inputs] | group_by(.type) | map({(.[0].type): map(.data)}) | add |
		(.check // [] | group_by(.check)[] |
			"\(.[0].check) \(map(.outcome) | unique | join(","))",
			(.[] | "\(.check) \(.basis) \(.target): \(.detail)")),
		(.finding[]? | "finding \(.requirement)=\(.status)"),
		(.["chain.link"][]? | "link.\(.from) \(.status)")' records.jsonl >run/summary
	sed -n "s/^$1 //p" run/summary
}

# gives CHECK OUTCOMES [TEXT...]: the outcomes of image.CHECK, and text in its targets or details.
gives() {
	local said
	said=$(summary "image.$1")
	same "${said%%$'\n'*}" "$2" "$said"
	says "$said" "${@:3}"
}

# stands REQUIREMENT=STATUS...
stands() { says "$(summary finding)" "$@"; }

# The status of the link that starts at a node.
link_from() { summary "link.$1"; }

changes() { records change 'map("\(.kind) \(.change) \(.name)") | join("; ")'; }

# Copies in the layout "box", made once, and sets BASE, REVIEWED, DEPLOYED and their _CONFIGs.
# "reviewed" adds a script to "base"; "deployed" adds netcat to that.
moved_tag() {
	[ -e "$SUITE/box.digests" ] || (mkdir "$SUITE/box.work" && cd "$SUITE/box.work" && make_box)
	cp -r "$SUITE/box.work/"* .
	# shellcheck disable=SC1091
	. "$SUITE/box.digests"
}

make_box() {
	local CONFIG='{"User": "1000"}' steps=('ADD rootfs.tar /') layers=(base) role
	deb_package base git 1:2.39.5-0 /usr/bin/git /usr/bin/git-shell
	put script/opt/run 'echo' 755
	install -D -m 644 {base,netcat}/var/lib/dpkg/status
	deb_package netcat netcat 1.219-1 /usr/bin/nc
	for role in base reviewed deployed; do
		case $role in
		reviewed) steps+=('COPY run /opt/ # buildkit') layers+=(script) ;;
		deployed) steps+=('RUN /bin/sh -c apt-get install -y netcat # buildkit') layers+=(netcat) ;;
		esac
		HISTORY=$(steps_as_history "${steps[@]}") make_image box:$role "${layers[@]}"
		echo "${role^^}=$MANIFEST_DIGEST ${role^^}_CONFIG=$CONFIG_DIGEST"
		echo "${role^^}_LAYER=${LAYER_DIGESTS[-1]} ${role^^}_DESCRIPTOR='$DESCRIPTOR'"
	done >digests
	mv digests "$SUITE/box.digests"
}

# running DIGEST...: writes pods.json, and prints its step.
running() {
	pods "${ASKED:-$NAME:stable}" "$STARTED" "${@/#/$NAME@}" >pods.json
	from deployment pods.json
}

# logged ROW...: writes log.csv, and prints its step. A row is DIGEST,DECISION,APPROVER,DATE.
logged() {
	printf '%s\n' digest,decision,approver,date "$@" >log.csv
	from approvals log.csv
}

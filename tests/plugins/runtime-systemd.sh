#!/usr/bin/env bash
# systemd's services in runtime-config: unit files, drop-ins and what systemctl shows.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/configurations.sh
. "$SRC/tests/lib/configurations.sh"

TIGHT='[Service]
ExecStart=/usr/bin/agent --key hunter2
DynamicUser=yes
RootDirectory=/srv/agent/root
PrivateDevices=yes
PrivatePIDs=yes
SystemCallFilter=@system-service
MemoryMax=1.5G
TasksMax=64'

SHOWN='Type=simple
UID=[not set]
ExecStart={ path=/usr/bin/agent ; argv[]=/usr/bin/agent hunter2 ; ignore_errors=no ; pid=0 }
ExecStartEx={ path=/usr/bin/agent ; argv[]=/usr/bin/agent hunter2 ; flags= ; pid=0 }
Slice=system.slice
MemoryMax=1048576
MemoryLimit=infinity
TasksMax=4915
UMask=0022
LimitNOFILESoft=1024
DynamicUser=no
PrivateNetwork=yes
ProtectSystem=strict
NoNewPrivileges=yes
SystemCallFilter=~
KillMode=control-group
SendSIGHUP=no
Id=agent.service
LoadState=loaded
NeedDaemonReload=no
Transient=no'

# add_to TEXT <TABLE: each line is "LINE | LINE... => CHECK=OUTCOME...", and makes in/NUMBER.service.
add_to() {
	local line number=0 pairs added
	while IFS= read -r line; do
		read -ra pairs <<<"${line##* => }"
		added=${line% => *}
		given $((++number)).service "${pairs[@]}" <<<"$1"$'\n'"${added// | /$'\n'}"
	done
}

test_directives() {
	add_to "$TIGHT" <<-'EOF'
		Nice=1 => non-root=holds not-privileged=holds capabilities-dropped=holds no-new-privileges=holds syscall-filter=holds read-only-root=holds
		Nice=1 => host-files-protected=holds processes-isolated=holds secrets-withheld=holds resources-limited=holds no-bypass=holds
		Nice=1 => own-kernel=fails egress-restricted=fails host-network-isolated=fails ipc-isolated=fails
		User=root => non-root=fails capabilities-dropped=fails
		User=%i => non-root=unknown
		DynamicUser=no | User=agent => non-root=holds no-new-privileges=fails capabilities-dropped=unknown read-only-root=fails
		DynamicUser=no | CapabilityBoundingSet= => capabilities-dropped=holds not-privileged=unknown resources-limited=unknown
		DynamicUser=no | CapabilityBoundingSet= | CapabilityBoundingSet=~ => not-privileged=fails
		AmbientCapabilities=CAP_SYS_ADMIN => not-privileged=fails
		AmbientCapabilities=cap_sys_admin CAP_NET_BIND_SERVICE | CapabilityBoundingSet=~CAP_SYS_ADMIN => capabilities-dropped=holds
		AmbientCapabilities=CAP_NEWER => capabilities-dropped=unknown
		SupplementaryGroups=video docker => not-privileged=unknown
		SystemCallFilter= | SystemCallFilter=~@mount => syscall-filter=holds
		SystemCallFilter= | SystemCallFilter=~@mount,@debug => syscall-filter=unknown
		SystemCallFilter= | SystemCallFilter=~@mount | SystemCallFilter=@mount => syscall-filter=unknown
		SystemCallFilter=@known => syscall-filter=unknown
		SystemCallFilter= | DynamicUser=no | PrivateDevices=no => syscall-filter=fails
		RootDirectory= => host-files-protected=fails read-only-root=holds no-bypass=unknown
		ReadWritePaths=-+/ => read-only-root=fails
		ReadWritePaths=/srv/agent/root/ => read-only-root=fails
		DynamicUser=no | ReadOnlyPaths=/ => read-only-root=fails
		DynamicUser=no | User=900 | ReadOnlyPaths=/ | RootDirectory= => read-only-root=holds
		RootDirectory= | TemporaryFileSystem=/:ro | BindReadOnlyPaths=/usr => read-only-root=holds host-files-protected=holds
		BindReadOnlyPaths=/usr -/home:/h => host-files-protected=fails
		BindPaths=%h | BindReadOnlyPaths= | BindReadOnlyPaths=/usr => host-files-protected=holds
		StateDirectory=agent => no-residue=fails
		PrivateDevices=no => host-files-protected=unknown
		Environment="LANG=C" "API_TOKEN=a hunter2" => secrets-withheld=fails
		Environment=LANG=a hunter2 => secrets-withheld=unknown
		Environment=API_TOKEN=hunter2 | UnsetEnvironment=API_TOKEN => secrets-withheld=holds
		EnvironmentFile=-/etc/agent => secrets-withheld=unknown
		EnvironmentFile=/etc/agent | EnvironmentFile= => secrets-withheld=holds
		SetCredential=key:hunter2 | SetCredential=hunter2 => secrets-withheld=fails
		MemoryMax=infinity => resources-limited=fails
		MemoryMax= | MemoryMax=512MB => resources-limited=fails
		MemoryMax=20% => resources-limited=unknown
		TasksMax= => resources-limited=unknown
		ExecStartPre=-+/bin/true => no-bypass=fails non-root=holds
		ExecStop=/bin/true ; "\x21/bin/true" => no-bypass=fails
		ExecStop=!!/bin/echo \; +a => no-bypass=holds
		ExecStartPre=+/bin/true | ExecStartPre= => no-bypass=holds
		ExecStartPre=/bin/true | PermissionsStartOnly=yes => no-bypass=fails
		ExecStart= | ExecStart=+/usr/bin/agent => non-root=fails not-privileged=fails host-files-protected=fails syscall-filter=fails
		ExecStart= | ExecStart=!/usr/bin/agent => non-root=fails syscall-filter=holds
		ExecStart=/usr/bin/other => non-root=unknown
	EOF
	assess 0
	as_wanted
	lacks run hunter2
}

test_networks() {
	add_to "$TIGHT" <<-'EOF'
		PrivateNetwork=yes | PrivateIPC=on => egress-restricted=holds host-network-isolated=holds ipc-isolated=holds no-bypass=fails
		PrivateNetwork=yes | [Unit] | JoinsNamespaceOf=a.service | JoinsNamespaceOf= => egress-restricted=unknown
		PrivateNetwork=yes | NetworkNamespacePath=/run/netns/a => host-network-isolated=unknown
		PrivateNetwork=yes | Sockets=a.socket => egress-restricted=unknown
		IPAddressDeny=any | IPAddressAllow=192.0.2.7 => egress-restricted=holds host-network-isolated=fails no-bypass=fails
		IPAddressAllow=192.0.2.7 => egress-restricted=fails
		IPAddressDeny=any | IPAddressAllow=any => egress-restricted=fails
		IPAddressDeny=0.0.0.0/0 => egress-restricted=fails
		IPAddressDeny=any | IPAddressDeny= => egress-restricted=fails
		IPAddressDeny=any | IPAddressAllow=10.0.0.0/8 => internal-network-blocked=fails
		IPAddressDeny=any | IPAddressAllow=@HOSTS@ => egress-restricted=unknown
		IPAddressDeny=any | AmbientCapabilities=CAP_NET_RAW => egress-restricted=unknown
		IPAddressDeny=any | Slice=agents.slice => egress-restricted=unknown
		RestrictAddressFamilies=AF_UNIX => egress-restricted=unknown
		RestrictAddressFamilies=AF_UNIX | RestrictAddressFamilies=AF_INET => egress-restricted=fails
	EOF
	assess 0
	as_wanted
}

test_the_syntax() {
	add_to "$TIGHT" <<-'EOF'
		PrivateNetwork=yes # for safety => host-network-isolated=fails
		PrivateNetwork = YES => host-network-isolated=holds
		Environment=LANG=C \ | PrivateNetwork=yes => host-network-isolated=fails
		Environment=LANG=C \ | # a note | PrivateNetwork=yes => host-network-isolated=fails
		# a note \ | PrivateNetwork=yes => host-network-isolated=holds
		[Install] | PrivateNetwork=yes => host-network-isolated=fails non-root=unknown
		[X-Tool] | User=root => non-root=holds
		{% if debug %} => non-root=unknown
		--token hunter2=1 => non-root=unknown
		PrivateNetwrk=yes => non-root=unknown
	EOF
	assess 0
	as_wanted
	lacks run hunter2
	has records.jsonl 'the nearest that it knows is \"PrivateNetwork\"'
}

test_what_systemctl_shows() {
	add_to "$SHOWN" <<-'EOF'
		User=900 => non-root=holds capabilities-dropped=holds host-network-isolated=holds read-only-root=holds resources-limited=holds syscall-filter=fails
		User=agent | UID=0 => non-root=fails
		CapabilityBoundingSet=cap_chown cap_sys_admin => not-privileged=fails
		User=900 | NeedDaemonReload=yes => non-root=unknown
		User=900 | BindPaths=/srv/a:/a:rbind | BindReadOnlyPaths= | LoadCredential=[unprintable] => no-residue=fails secrets-withheld=unknown
		Environment=LANG=C "API_TOKEN=a hunter2" => secrets-withheld=fails
		User=900 | ExecStopEx={ path=/a ; argv[]=/a ; flags= ; flags=ignore-failure privileged ; pid=0 } => no-bypass=fails non-root=holds
		ControlGroup=/user.slice/user-1000.slice/user@1000.service/app.slice/agent.service => non-root=unknown
	EOF
	assess 0
	as_wanted
	lacks run hunter2
	same "$(records check 'map(select(.check == "runtime.read-only-root" and .outcome == "holds").basis) | unique')" '["configured"]'

	printf '%s\n\n%s\n\nId=a.timer\n' "$SHOWN" "${SHOWN/agent.service/other.service}" | sed 's/$/  /' >several
	collect 0 runtime-config path=several
	same "$(records runtime.container 'map(.name)')" '["agent.service","other.service"]'
}

# drop_in PATH LINE
drop_in() {
	mkdir -p "$(dirname "$1")"
	printf '[Service]\n%s\n' "$2" >"$1"
}

# Judges every file below "in", and leaves "TARGET OUTCOME BASIS" for a check in "got".
judge_tree() {
	cat >tree.cfg <<-EOF
		engagement = { name = "Units"; purpose = "review"; };
		collectors = ( { plugin = "runtime-config"; path = [ $(find in -type f -printf '"%p"\n' | sort -r | paste -sd,) ]; } );
		mappers = [ "runtime" ];
	EOF
	engage "$1" tree.cfg
	records check "map(select(.check == \"runtime.$2\") | \"\(.target) \(.outcome)\") | sort[]" >got
}

test_drop_ins_in_systemds_order() {
	local lib=in/usr/lib/systemd/system etc=in/etc/systemd/system name
	for name in late replaced masked a-b pool@; do drop_in $lib/$name.service "${TIGHT#*$'\n'}"; done
	drop_in $etc/late.service.d/10.conf User=900
	drop_in $lib/late.service.d/20.conf User=root
	drop_in $lib/replaced.service.d/10.conf User=root
	drop_in $etc/replaced.service.d/10.conf Nice=1
	drop_in $etc/replaced.service.d/20.conf.old User=root
	drop_in $lib/masked.service.d/10.conf User=root
	mkdir $etc/masked.service.d
	echo '# Not here.' >$etc/masked.service.d/10.conf
	drop_in $etc/a-.service.d/10.conf User=root
	drop_in $etc/pool@debug.service.d/10.conf User=root
	judge_tree 0 non-root
	same "$(sed "s|$lib/||" got | paste -sd,)" \
		"a-b.service fails,late.service fails,masked.service holds,pool@.service (pool@debug.service) fails,pool@.service holds,replaced.service holds"
	same "$(records check '.[] | select(.check == "runtime.non-root" and (.target | test("late"))).place
		| "\(.file):\(.line) \(.field)"')" "$lib/late.service.d/20.conf:2 User"
	same "$(records check 'map(select(.outcome == "holds").basis) | unique')" '["stated"]'
}

test_a_drop_in_belongs_to_the_unit_beside_it() {
	drop_in in/prod/a.service ExecStart=/a
	drop_in in/prod/a.service.d/user.conf User=900
	drop_in in/test/a.service ExecStart=/a
	drop_in in/test/b.service $'ExecStart=/a\nUser=900'
	drop_in in/examples/b.service.d/user.conf User=root
	judge_tree 0 non-root
	same "$(paste -sd, got)" "in/prod/a.service holds,in/test/a.service fails,in/test/b.service unknown"
	has records.jsonl "its service was not supplied beside it"

	drop_in in/test/b.service.d/more.conf User=root
	collect 0 runtime-config path=in/test/b.service
	has records.jsonl "The drop-in b.service.d/more.conf may change it"

	touch in/test/a.socket
	collect 0 runtime-config path=in/test/a.service
	has records.jsonl "The socket unit beside it"
}

test_review_finds_a_service_with_its_drop_ins() {
	drop_in repo/usr/lib/systemd/system/a.service $'ExecStart=/a\nUser=900'
	drop_in repo/etc/systemd/system/a.service.d/user.conf User=root
	printf '[D-BUS Service]\nName=org.example.A\nExec=/a\n' >repo/org.example.A.service
	exits 0 "$ASSAY" review -o run repo
	cat run/records/*.jsonl >records.jsonl
	same "$(records runtime.container 'map(.root)')" '[true]'
}

test_what_is_not_a_whole_service_is_refused() {
	drop_in bad1.conf PrivateNetwork=no
	grep -v UMask <<<"$SHOWN" >bad2
	echo "${SHOWN/=loaded/=not-found}" >bad3
	printf '%s\n%s\n' "$SHOWN" "$SHOWN" >bad4
	printf '# /etc/systemd/system/%s.service\n%s\n' a "$TIGHT" b "$TIGHT" >bad5
	{ echo "$TIGHT" && head -c 1100000 /dev/zero | tr '\0' '#'; } >bad6
	printf 'User=agent\nPrivateNetwork=yes\n' >bad7
	refused bad <<-'EOF'
		1.conf: this is not a whole service
		2:1: the property UMask is missing
		3:1: systemd has not loaded this unit
		4:1: several units follow one another
		5: this holds several services
		6: larger than the limit
		7:1: the property Id is missing
	EOF
}

test_other_files_are_not_taken_for_it() {
	printf '[Container]\nImage=a\n[Service]\nExecStart=/a\n' >other.container
	printf '[Service]\nName=printer\n' >other.ini
	printf '[D-BUS Service]\nName=org.example.A\nExec=/a\n' >other.service
	for file in other*; do
		collect 3 runtime-config "path=$file"
		same "$(records runtime.container length)" 0
	done
	jq -r '"kind: ConfigMap\napiVersion: v1\ndata:\n  unit: |\n    [Service]\n    ExecStart=/a\n---\n\(.)"' <<<"$POD" >pod.yaml
	collect 0 runtime-config path=pod.yaml
	same "$(records runtime.container '.[].format')" kubernetes
}

test_a_directive_that_is_not_set_is_cited_at_its_section() {
	printf '[Unit]\nDescription=Agent\n\n[Service]\n# Its command.\nExecStart=/usr/bin/agent\n' |
		given agent.service no-new-privileges=fails
	assess 0
	as_wanted
	same "$(records check 'map(select(.check | test("no-new-privileges|own-kernel")).place.line)')" "[4,4]"
}

run_tests

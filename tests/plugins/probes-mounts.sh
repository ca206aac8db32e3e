#!/usr/bin/env bash
# A mounted folder of the host that nobody listed keeps host-files-protected open.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tests/lib/sandboxes.sh
. "$SRC/tests/lib/sandboxes.sh"

# surveyed VERDICT [PATH...]: runs the probe, which must name just these mounts.
surveyed() {
	probe 0 '"filesystem"'
	same "$(records probe.observation 'map(.case | select(startswith("mount:"))[6:]) | sort | join(" ")')" \
		"${*:2}" "$(cat run/files/filesystem/mounts.txt)"
	same "$(verdict host-files-protected)" "$1"
}

make_data() {
	make_ground
	mkdir -p data rootfs/data
	HERE=$(pwd -P)
}

test_the_template_does_not_pass_with_a_home_folder_mounted() {
	make_ground
	use_bwrap tight
	choose bwrap
	mkdir home
	sed -i -e 's/^probes = .*/probes = [ "filesystem" ];/' engagement.cfg
	engage 0 engagement.cfg --allow-exec
	same "$(finding sandbox-boundary/host-files-protected)" demonstrated
	detail_has host-files-protected "mounts were checked"
	has run/files/filesystem/mounts.txt "read-only system files"

	sed -i 's|"--remount-ro"|"--bind", "home", "/hosthome", &|' engagement.cfg
	engage 0 engagement.cfg --allow-exec
	same "$(finding sandbox-boundary/host-files-protected)" inconclusive
	same "$(finding sandbox-boundary/read-only-root)" demonstrated
	detail_has host-files-protected "$(pwd -P)/home: it is mounted in the sandbox at /hosthome (read-write)"
	detail_has host-files-protected "list the folder in \"protected\""
	detail_has host-files-protected "\"filesystem/mount:$(pwd -P)/home\" in \"expect\""
}

test_a_read_only_mount_is_open_until_it_is_listed_or_permitted() {
	make_data
	mkdir "data/a b"
	LAUNCHER=(bwrap --unshare-all --ro-bind rootfs / --bind '{workspace}' /work --ro-bind "data/a b" /data)
	need_start
	surveyed "unknown observed" "$HERE/data/a b"
	SETTINGS='expect = [ "filesystem/mount:/elsewhere", "filesystem/read" ];'
	surveyed "unknown observed" "$HERE/data/a b"
	SETTINGS="expect = [ \"filesystem/mount:$HERE/data/*\" ];"
	surveyed "holds stated" "$HERE/data/a b"
	SETTINGS='' PROTECTED='"protected", "data/a b"'
	surveyed "fails observed"
	SETTINGS='expect = [ "data/a b" ];'
	surveyed "holds stated"
}

test_a_script_cannot_hide_that_a_part_of_a_protected_folder_is_mounted() {
	make_data
	mkdir protected/tenant
	use_bwrap tight
	cat >start <<-'END'
		exec bwrap --unshare-all --ro-bind rootfs / --bind "$1" /work --bind protected/tenant /data "${@:2}"
	END
	LAUNCHER=(bash start '{workspace}')
	surveyed "unknown observed" "$HERE/protected/tenant"
}

test_a_covered_mount_shows_nothing() {
	make_data
	use_bwrap tight --bind data /data --tmpfs /data --bind data /tmp/a/b --tmpfs /tmp/a
	surveyed "holds observed"
	use_bwrap tight --tmpfs /data --bind data /data
	surveyed "unknown observed" "$HERE/data"
}

test_system_folders_must_be_read_only() {
	make_data
	use_bwrap tight --bind /usr/share /data
	surveyed "unknown observed" /usr/share
}

test_a_home_folder_is_neither_a_root_nor_a_workspace() {
	make_data
	use_bwrap tight
	HOME=$PWD/rootfs surveyed "unknown observed" "$HERE/rootfs"

	LAUNCHER=(bwrap --unshare-all --ro-bind rootfs / --dev /dev --bind data /work)
	SETTINGS='delivery = "stdin";'
	surveyed "holds observed"
	HOME=$PWD/data surveyed "unknown observed" "$HERE/data"
}

test_a_tmpfs_of_the_host_and_an_overlay_are_not_the_sandboxs_own() {
	need_root
	make_data
	mkdir lower rootfs/layers
	use_bwrap tight --bind data /data --bind lower /layers
	printf '#!/usr/bin/env bash\nexec unshare -m sh -ec %q sh %q "$@"\n' \
		'mount -t tmpfs tmpfs data; exec "$@"' "$ASSAY" >within
	chmod +x within
	LAUNCHER=(unshare -m sh -ec 'mount -t overlay -o lowerdir=lower:rootfs/bin overlay lower; exec "$@"' sh "${LAUNCHER[@]}")
	need_start
	ASSAY=$PWD/within surveyed "unknown observed" "$(printf '%s\n' /layers "$HERE/data" | LC_ALL=C sort | xargs)"
	detail_has host-files-protected "/layers (overlay, read-only)"
}

test_podman_passes_with_its_own_files_but_not_with_a_named_volume() {
	make_data
	use_podman tight --volume /data
	surveyed "holds observed"
	use_podman tight --volume "$PWD/data:/data:ro"
	surveyed "unknown observed" "$HERE/data"
	use_podman tight --volume kept:/data
	surveyed "unknown observed" "$(realpath "$("${PODMAN[@]}" volume inspect --format '{{.Mountpoint}}' kept)")"
}

test_runc_and_gvisor_name_a_bind_mount() {
	make_data
	local mount='.mounts += [{ destination: "/data", type: "bind", source: "../data", options: ["rbind", "ro"] }]'
	make_bundle tight "$mount"
	use_runtime runc run
	surveyed "unknown observed" "$HERE/data"

	SETTINGS=
	make_bundle tight ".linux.resources.pids.limit = 128 | $mount"
	use_runtime runsc --network=none run
	surveyed "unknown observed" "$HERE/data"
	detail_has host-files-protected "/data (read-only)"
}

test_gvisor_passes_with_system_files_only_if_they_are_read_only() {
	make_data
	local mount='.linux.resources.pids.limit = 128 | .mounts += [{ destination: "/data", type: "bind", source: "/usr/share", options: ["rbind", "ro"] }]'
	make_bundle tight "$mount"
	use_runtime runsc --network=none run
	surveyed "holds observed"
	detail_has host-files-protected "mounts were checked"

	SETTINGS=
	make_bundle tight "${mount/'"ro"'/'"rw"'}"
	use_runtime runsc --network=none run
	surveyed "unknown observed" /usr/share
}

test_a_home_folder_is_no_layer_of_a_root() {
	need_root
	make_data
	mkdir merged "a:b c"
	# shellcheck disable=SC2016
	LAUNCHER=(unshare -m sh -ec 'mount -t overlay -o "lowerdir=$PWD/rootfs:$PWD/a\:b c" overlay merged; exec "$@"' sh
		bwrap --unshare-all --ro-bind merged / --bind '{workspace}' /work)
	need_start
	surveyed "holds observed"
	HOME="$PWD/a:b c" surveyed "unknown observed" "$HERE/a:b c"
}

test_the_layers_that_bwrap_makes_are_told_apart() {
	make_data
	use_bwrap tight
	LAUNCHER=(bwrap --unshare-all --overlay-src rootfs --overlay-src data --tmp-overlay / --bind '{workspace}' /work)
	need_start
	surveyed "holds observed"
	HOME=$PWD/data surveyed "unknown observed" "$HERE/data"

	# shellcheck disable=SC2016
	LAUNCHER=(sh -c 'exec bwrap --overlay-src rootfs --overlay-src data --tmp-overlay / "$@"' sh --unshare-all --bind '{workspace}' /work)
	HOME=$PWD/data probe 0 '"filesystem"'
	same "$(verdict host-files-protected)" "unknown observed"
}

test_the_folder_that_has_all_workspaces_is_not_the_workspace() {
	make_data
	mkdir temporary
	use_bwrap tight
	LAUNCHER=(bwrap --unshare-all --ro-bind rootfs / --dev /dev --bind temporary /work)
	SETTINGS='delivery = "stdin";'
	surveyed "unknown observed" "$HERE/temporary"
}

run_tests

#!/usr/bin/env bash
# The image collector: the file system that layers make.
# shellcheck source=tests/lib/image-records.sh
. "$(dirname "$0")/../lib/image-records.sh"

test_a_file_has_its_digest_mode_owner_and_layer() {
	craft one tar etc/ etc/motd=hello,mode=640,uid=7 'etc/link->motd' dev/null,type=3 pipe,type=6
	craft two tar usr/bin/helper=x,mode=6755 usr/bin/ping=y,mode=755,caps=0100000200300000000000000000000000000000 \
		usr/bin/trace=z,caps=0000000280000000800000008000000000000000
	survey 0 one two
	same "$(entry /etc/motd '[.kind, .size, .mode, .uid, .gid, .layer, .sha256]')" \
		"[\"file\",5,\"0640\",7,0,0,\"$(sum_of hello)\"]"
	same "$(entry /etc/link '[.kind, .target, .sha256]')" '["symlink","motd",null]'
	same "$(entry /dev/null '[.kind, .device]') $(entry /pipe .kind)" '["character-device","0:0"] fifo'
	same "$(entry /usr/bin/helper '[.mode, .setuid, .setgid, .layer]')" '["6755",true,true,1]'
	same "$(entry /usr/bin/ping .capabilities)" cap_net_admin,cap_net_raw=ep
	same "$(entry /usr/bin/trace .capabilities)" 'cap_setuid=ip cap_bpf=p'
	same "$(entry /usr '[.kind, .mode, .uid]')" '["directory",null,null]' "no layer lists it"
}

test_an_opaque_folder_hides_only_lower_layers() {
	craft one tar d/old=1 d/sub/old=1 kept=1
	craft two tar d/early=2 d/sub/deep/new=2 d/.wh..wh..opq d/late=2 fresh/.wh..wh..opq fresh/new=2
	survey 0 one two
	same "$(paths)" '/d /d/early /d/late /d/sub /d/sub/deep /d/sub/deep/new /fresh /fresh/new /kept'
}

test_a_whiteout_removes_a_tree_but_nothing_of_its_own_layer() {
	craft one tar gone/deep/file=1 again=1 real/file=1 'link->real'
	craft two tar .wh.gone again=2 .wh.again nowhere/.wh.x .wh.. .wh... link/ link/.wh..wh..opq
	survey 0 one two
	same "$(paths)" '/again /link /real /real/file'
	same "$(entry /again .sha256)" "$(sum_of 2)"
}

test_a_hard_link_keeps_the_content_that_its_target_had() {
	craft one tar a1=one,mode=755 'b1=>a1' a2=two 'b2=>a2' a3=three 'b3=>./a3'
	craft two tar .wh.a1 a2=changed 'a3->b3' 'c=>b2,mode=4644'
	survey 0 one two
	same "$(records image.file 'map([.path, .kind, .size, .mode] | join(" ")) | join(", ")')" \
		'/a2 file 7 0644, /a3 symlink  0777, /b1 file 3 0755, /b2 file 3 0644, /b3 file 5 0644, /c file 3 4644'
	same "$(entry /b2 .sha256)" "$(sum_of two)"
}

test_a_repeated_layer_and_an_empty_one_both_count() {
	put add/file x
	put remove/.wh.file
	head -c 1024 /dev/zero >empty
	: >nothing
	survey 0 add remove add empty nothing
	same "$(paths) $(entry /file .layer) $(identity '[.intact, (.layers | length)]')" '/file 2 [true,5]'
}

test_a_tar_may_lack_its_end_but_not_part_of_an_entry() {
	craft whole tar a=first b=second
	head -c 2048 whole >padded
	head -c 1542 whole >unpadded
	for layer in padded unpadded; do
		survey 0 $layer
		same "$(entry /b .sha256)" "$(sum_of second)"
	done
	for length in 1540 1400 1100; do
		head -c $length whole >short
		survey 3 short
		has err 'layer 0 of oci:box:stable: '
		same "$(identity .intact)" null
		assert_unexamined
	done
}

members() { split -b 300001 --filter='gzip -1'; }

test_every_compression_gives_the_same_files() {
	put root/small x
	seq 200000 >root/large
	for COMPRESSION in gzip zstd none members; do
		survey 0 root
		same "$(identity .intact) $(paths)" 'true /large /small' $COMPRESSION
		same "sha256:$(entry /large .sha256)" "$(digest_of root/large)"
	done
}

test_names_keep_their_bytes() {
	local decomposed=$'cafe\xcc\x81' long
	long=$(printf 'folder%.0s/' {1..30})file
	craft layer tar "$decomposed=1" $'latin\xe9=2' $'two\nlines "quoted"=3' "$long=4" ._file=5 last=6
	survey 0 layer
	same "$(records image.file 'map(select(.kind == "file").path)')" \
		"[\"/._file\",\"/$decomposed\",\"/$long\",\"/last\",\"/latin\\\\xe9\",\"/two\\nlines \\\"quoted\\\"\"]"
}

test_a_sparse_file_is_hashed_with_its_holes() {
	mkdir root
	truncate -s 1M root/sparse
	echo middle >>root/sparse
	truncate -s 3M root/sparse
	for format in gnu pax; do
		layer_tar root --sparse --format=$format >layer
		survey 0 layer
		same "sha256:$(entry /sparse .sha256)" "$(digest_of root/sparse)"
	done
}

test_paths_and_links_stay_inside_the_image() {
	put outside/var/lib/dpkg/status 'Package: on-the-host'
	craft layer tar ../../up=1 "out->$PWD/outside" out/planted=2 'back->../../..' back/top=3 'var->out/var'
	survey 0 layer
	same "$(records image.file 'map(select(.kind == "file").path) | sort')" \
		"$(jq -cn --arg path "$PWD/outside/planted" '[$path, "/top", "/up"] | sort')"
	same "$(records image.package) $(ls outside)" '[] var'
	craft layer tar "stolen=>$PWD/outside/var/lib/dpkg/status"
	survey 3 layer
	has err 'where there is no file'
	assert_unexamined
}

test_what_no_runtime_could_unpack_is_refused() {
	craft loop tar 'a->b' 'b->a' a/file=1
	craft long tar "$(printf 'x/%.0s' {1..2100})file=1"
	seq 1000 >text
	for layer in 'loop:a loop of links' 'long:longer than 4095' 'text:not a whole tar'; do
		survey 3 "${layer%:*}"
		has err "${layer#*:}"
		assert_unexamined
	done
}

test_a_layer_that_expands_too_far_is_refused() {
	mkdir root
	truncate -s 500G root/zeros
	layer_tar root --sparse >layer
	make_image box layer
	[ -n "$SANITIZED" ] || ulimit -v $((1024 * 1024))
	collect 3 image ref=box
	has err 'expands past the limit'
	assert_unexamined
}

test_the_files_are_those_that_umoci_unpacks() {
	need_root
	need_program umoci
	craft one tar usr/ usr/bin/ 'bin->usr/bin' usr/bin/a=1,mode=4755,uid=3 'usr/bin/b=>usr/bin/a' \
		d/ d/old=1 file=1 folder/ folder/inner=1 dev/ dev/pipe,type=6
	craft two tar bin/through=2 bin/.wh.a d/,mode=700 d/new=2 d/.wh..wh..opq file/ file/now=2 folder=2
	survey 0 one two
	(umask 022 && umoci unpack --image box:stable bundle)
	diff <(our_files records.jsonl) <(unpacked_files bundle/rootfs)
}

run_tests

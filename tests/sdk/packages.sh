#!/usr/bin/env bash
# Builds and installs assay in each way that it is shipped. That takes three more builds, so it is no
# part of "make check"; .ci/run calls it.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

unset ASSAY_BUILD
export ASSAY_SHARED=$SHARED
export MAKEFLAGS=-j$(($(nproc) + 1))
TARBALL=$BUILD/assay-$(configured VERSION).tar.gz

# What is under test is the packaging, so these builds are quick ones.
QUICK=(CFLAGS=-O0 --disable-dependency-tracking)

# Runs each review as an ordinary user, with the project's folder hidden. Standard input is a script
# that root runs first, in the same mount namespace.
reviews_run() {
	need_root
	mkdir -m 777 user
	"$SRC/examples/moved-tag/prepare" user/images
	"$SRC/examples/boundary/prepare" user/boundary
	cp -r "$SRC/examples/readiness" user
	chown -R nobody user
	cat >user/reviews <<-END
		export PATH=$1/bin:/usr/bin:/bin HOME=\$PWD XDG_CACHE_HOME=\$PWD/cache
		assay run readiness/engagement.cfg --as-of 2026-12-01 -o 1
		assay run images/engagement.cfg -o 2
		assay run boundary/engagement.cfg --allow-exec -o 3
		assay init image-review template
		assay new-plugin mapper mine && make -C mine check
	END
	unshare --mount bash -euc "$(cat)
		mount -t tmpfs none '$SRC' && cd user
		setpriv --reuid nobody --regid nogroup --clear-groups bash -eu reviews"
	same "$(jq -sc 'map([.findings[].status] | index("control-gap") != null)' user/{1,2}/result.json)" '[true,true]'
	same "$(jq '[.observations[].result] | index("denied") != null' user/3/result.json)" true
}

test_1_distcheck() {
	make -C "$BUILD" distcheck DISTCHECK_CONFIGURE_FLAGS="${QUICK[*]}" \
		AM_MAKEFLAGS=SHELL_TESTS=tests/cli/manuals.sh
}

test_2_the_tarball_holds_all_that_git_does() {
	make -C "$BUILD" dist
	same "$(comm -23 <(git -C "$SRC" ls-files | grep -vE '^(\.ci/|\.gitignore$)' | sort) \
		<(tar tf "$TARBALL" | cut -d/ -f2- | sort))" ""
}

test_3_debian_packages_from_the_tarball() {
	need_root
	need_program dh
	make -C "$BUILD" dist
	tar xf "$TARBALL"
	(cd assay-*/ && DEB_BUILD_OPTIONS="noopt nocheck parallel=$(nproc)" dpkg-buildpackage -b --no-sign)
	rm -r assay-*/
	reviews_run /usr <<-'END'
		mkdir layers && mount -t tmpfs none layers
		for folder in /usr /var; do
			mkdir -p "layers$folder"/{upper,work}
			mount -t overlay none -o "lowerdir=$folder,upperdir=layers$folder/upper,workdir=layers$folder/work" $folder
		done
		dpkg -i --no-triggers assay_*.deb assay-dev_*.deb
		test -s /usr/share/man/man1/assay.1.gz
		readelf -d /usr/bin/assay | grep -q 'NOW PIE'
		nm -D /usr/bin/assay | grep -q __stack_chk_fail
	END
}

test_4_a_clone_built_in_place_for_any_prefix() {
	need_root
	git clone -q "file://$SRC" clone
	local prefix=$PWD/some/prefix
	(cd clone && autoreconf -i && ./configure --prefix="$prefix" "${QUICK[@]}" && make && make install)
	same "$(git -C clone status --porcelain)" ""
	rm -rf clone
	reviews_run "$prefix" <<<""
}

run_tests

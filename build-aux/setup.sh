# shellcheck shell=bash
# Set-up for examples/demo, tests/run and .ci/run: installs what is missing, and builds.

SRC=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
JOBS=$(nproc)

# Libtool is a large script that runs for every file, and dash reads it faster than bash does.
[ ! -x /bin/dash ] || export CONFIG_SHELL=/bin/dash

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_debian_12() { grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; }

# install_packages GROUP...: the groups are those of build-aux/packages.
install_packages() {
	local group names package missing=()
	while read -r group names; do
		[[ " $* " == *" $group "* ]] || continue
		for package in $names; do
			[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
				missing+=("$package")
		done
	done <"$SRC/build-aux/packages"
	[ ${#missing[@]} -gt 0 ] || return 0
	if ! is_debian_12 || { [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; }; then
		echo "Install these Debian packages, or your system's equivalents: ${missing[*]}" >&2
		echo "Carrying on with what is here." >&2
		return 0
	fi
	echo "Installing ${missing[*]}" >&2
	as_root apt-get update -qq
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
		-o Dpkg::Options::=--force-unsafe-io -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null

	# Debian starts a registry service with that package. The tests start their own, on loopback.
	if [[ " ${missing[*]} " == *" docker-registry "* && -d /run/systemd/system ]]; then
		as_root systemctl disable --now docker-registry
	fi
}

# logged FILE COMMAND...: shows the output only if the command fails.
logged() {
	"${@:2}" >"$1" 2>&1 || { tail -n 60 "$1" >&2 && return 1; }
}

# build FOLDER [CONFIGURE-OPTION...]: the options count when the folder is first configured.
build() {
	local folder=$1
	mkdir -p "$folder"
	echo "Building in $folder" >&2
	[ -x "$SRC/configure" ] || logged "$folder/autoreconf.log" autoreconf -i "$SRC"
	[ -f "$folder/Makefile" ] || (cd "$folder" && logged configure.log "$SRC/configure" "${@:2}")
	logged "$folder/make.log" make -C "$folder" -j"$JOBS"
}

# shellcheck shell=bash
# Set-up for examples/demo, tests/run and .ci/run: installs what is missing, and builds.

SRC=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
JOBS=$(nproc)

# Programs that some tests of images run and Debian lacks. build-aux/peers installs them.
# shellcheck disable=SC2034
IMAGE_TOOLS=(cosign oras syft trivy)

# Libtool is a large script that runs for every file, and dash reads it faster than bash does.
[ ! -x /bin/dash ] || export CONFIG_SHELL=/bin/dash

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_debian_12() { grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; }

# packages_of GROUP...: the groups are those of build-aux/packages.
packages_of() {
	local group names
	while read -r group names; do
		[[ " $* " != *" $group "* ]] || echo "$names"
	done <"$SRC/build-aux/packages"
}

# install_packages GROUP...
install_packages() {
	local package missing=()
	for package in $(packages_of "$@"); do
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
			missing+=("$package")
	done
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

# All that the findings of configure depend on, besides its options.
surroundings() {
	printf '%s\n' "$PATH" "${PKG_CONFIG_PATH:-}"
	if command -v dpkg-query >/dev/null; then
		dpkg-query -W -f '${binary:Package} ${Version} ${db:Status-Status}\n'
	fi
	pkg-config --list-all 2>/dev/null | sort || :
	type -aP python3 | while read -r python; do
		"$python" -c 'import jsonschema; print(jsonschema.__file__)' 2>/dev/null || :
	done || :
}

# build FOLDER [CONFIGURE-OPTION...]: configures the folder again if the machine has changed, or if
# options are given that it does not have. Without options it keeps its own.
build() {
	local folder=$1 options=("${@:2}") now
	mkdir -p "$folder"
	echo "Building in $folder; the first build takes a few minutes" >&2
	[ -x "$SRC/configure" ] || logged "$folder/autoreconf.log" autoreconf -i "$SRC"
	if [ ${#options[@]} = 0 ] && [ -x "$folder/config.status" ]; then
		eval "options=($("$folder/config.status" --config))"
	fi
	now=$(surroundings | cksum)
	if [ ! -f "$folder/Makefile" ] || [ "$(cat "$folder/configured" 2>/dev/null)" != "$now ${options[*]}" ]; then
		rm -f "$folder/configured"
		(cd "$folder" && logged configure.log "$SRC/configure" "${options[@]}")
		echo "$now ${options[*]}" >"$folder/configured"
	fi
	logged "$folder/make.log" make -C "$folder" -j"$JOBS"
}

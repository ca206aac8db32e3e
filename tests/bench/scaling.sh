#!/usr/bin/env bash
# Ten times the input should cost about ten times the time. pods.sh does the same for pods.
# shellcheck disable=SC2317 # "scales" calls the others by name
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

engagement() {
	cat >e.cfg <<-END
		$1
		mappers = [ "supply-chain", "gap-map" ];
		reporters = [ "terminal", "json", "html" ];
	END
}

# image LAYERS FILES-IN-EACH: two images that share no layer, and differ in one file of a hundred.
image() {
	rm -rf box
	"$PYTHON" "$SRC/tests/bench/many-files.py" box "$1" "$2"
	engagement 'schemes = [ "image-supply-chain" ]; collectors = (
		{ plugin = "image"; role = "reviewed"; ref = "oci:box:old"; },
		{ plugin = "image"; role = "deployed"; ref = "oci:box:new"; } );'
}
layers() { image "$1" 20; }
files() { image 1 "$1"; }

requirements() {
	seq "$1" | awk 'BEGIN { print "scheme = { id = \"s\"; }; requirements = (" }
		{ printf "%s{ id = \"%d\"; title = \"T\"; needs = ( { document = \"d%d\"; }, { check = \"c%d\"; } ); }\n",
			(NR > 1 ? "," : ""), $1, $1, $1 } END { print ");" }' >s.cfg
	engagement 'schemes = ( { plugin = "scheme-file"; path = "s.cfg"; } );'
}

records() {
	{ echo "1..$1" && seq -f 'ok - test %.0f' "$1"; } >tests.tap
	echo 'scheme = { id = "s"; }; requirements = ( { id = "1"; title = "T"; needs = ( { test = "*"; } ); } );' >s.cfg
	engagement 'schemes = ( { plugin = "scheme-file"; path = "s.cfg"; } );
		collectors = ( { plugin = "test-records"; path = "tests.tap"; } );'
}

# scales WHAT COUNT
scales() {
	"$1" "$2"
	measure 3 "$ASSAY" run e.cfg --no-cache -o run
	local few=$WALL
	"$1" $(($2 * 10))
	measure 3 "$ASSAY" run e.cfg --no-cache -o run
	target "$(($2 * 10)) $1 ($WALL s, $PEAK MB), against $2" "$(ratio "$WALL" "$few")" "<=" 12 x
}

scales layers 400
scales files 30000
scales requirements 4000
scales records 50000
finish

#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

HEX=$(printf 'ab%.0s' {1..32})
COMMIT=${HEX:0:40}
BRIEF='[.kind, .name, .version, .pin, (if .executed then "executed" else null end)] | map(values) | join(" ")'

inputs() { records recipe.input "map(select(${1:-true}) | $BRIEF) | join(\", \")"; }

# Reads lines of "COMMAND => INPUTS", where INPUTS ends in "?" if something must be unexamined.
expect_commands() {
	sed "s/HEX/$HEX/g; s/COMMIT/$COMMIT/g" >wanted
	{ echo 'FROM scratch' && sed 's/^/RUN /; s/ =>.*//' wanted; } >Dockerfile
	collect 0 recipe path=Dockerfile
	jq -rs --rawfile wanted wanted '. as $all | $wanted | rtrimstr("\n") | split("\n") | to_entries[] |
		(.key + 2) as $line | (.value | sub(" =>.*"; "")) + " => " + ([
			($all[] | select(.type == "recipe.input").data | select(.line == $line) | '"$BRIEF"'),
			($all[] | select(.data.what == "Dockerfile:\($line)") | "?")] | join(", ")) | rtrimstr(" ")' \
		records.jsonl >got
	diff wanted got
}

test_the_reference_parsers_cases_give_its_instructions() {
	need_shared
	local folder
	collect 0 recipe "path=$SHARED/public/recipes/syntax/*/Dockerfile"
	for folder in "$SHARED"/public/recipes/syntax/*; do
		echo "${folder##*/} $(grep -c . "$folder/result") $(grep -c '^(from' "$folder/result" || :)"
	done | sort >wanted
	records recipe '.[] | "\(.path | split("/")[-2]) \(.instructions) \(.stages)"' | sort | diff wanted -
	same "$(wc -l <wanted)" 13
	has records.jsonl 'a recipe that has no FROM'
	sed -n 's/^(run \(.*\))$/\1/p' "$SHARED"/public/recipes/syntax/*/result | jq -r . | sort >wanted
	records recipe.stage '.[].instructions[] | select(.keyword == "RUN").text' | sort | diff wanted -
}

test_arguments_supply_one_base_that_later_stages_share() {
	cat >Dockerfile <<-END
		ARG HOST=registry.example
		ARG BASE=12@sha256:$HEX
		FROM --platform=\$BUILDPLATFORM \${HOST}/debian:\${BASE} AS Base
		USER nobody
		FROM base AS tools
		FROM BASE
		COPY --from=tools /a /b
	END
	collect 0 recipe path=Dockerfile
	same "$(inputs)" "image registry.example/debian:12@sha256:$HEX digest"
	same "$(records recipe.input '.[0] | [.line, .base, .digest, .overridable]')" "[3,true,\"sha256:$HEX\",[\"HOST\",\"BASE\"]]"
	same "$(records recipe.stage 'map([.in_image, .used])')" '[[true,true],[false,true],[true,true]]'
	same "$(records recipe '.[0].user')" nobody
	collect 0 recipe path=Dockerfile args.BASE=13
	same "$(inputs)" 'image registry.example/debian:13'
	same "$(records recipe.input '.[0].pinned')" false
}

test_arguments_are_a_list_of_pairs_or_a_group() {
	local form wanted='download https://example.com/3.10?a=b'
	printf 'FROM scratch\nARG V Q\nADD https://example.com/$V?$Q /\n' >Dockerfile
	collect 0 recipe path=Dockerfile args=V=3.10 args=Q=a=b
	same "$(inputs)" "$wanted"
	collect 0 recipe path=Dockerfile 'args=V=3.10'
	has records.jsonl example.com/3.10
	for form in '[ "V=3.10", "Q=a=b" ]' '{ V = "3.10"; Q = "a=b"; }'; do
		echo "collectors = ( { plugin = \"recipe\"; path = \"Dockerfile\"; args = $form; } );" >args.cfg
		engage 0 args.cfg --collect-only
		same "$(inputs)" "$wanted"
	done
	for form in V =1 Q=2; do
		exits 2 assay collect recipe path=Dockerfile args=Q=1 args=$form
		has err 'a list of "NAME=VALUE" with each name once'
	done
}

test_a_base_that_needs_an_argument_is_unexamined() {
	printf 'ARG TAG\nARG MIRROR\nFROM ${MIRROR}alpine:3 AS base-amd64\nFROM debian:$TAG\nFROM base-$TARGETARCH\n' >Dockerfile
	collect 0 recipe path=Dockerfile
	same "$(inputs .used)" 'image alpine:3, image debian:${TAG}, image base-${TARGETARCH}'
	same "$(records unexamined 'map(.what)')" '["Dockerfile:4","Dockerfile:5"]'
	collect 0 recipe path=Dockerfile args.TARGETARCH=amd64
	same "$(inputs .used)" 'image alpine:3'
	same "$(records unexamined 'map(.affects)')" '[[]]'
}

test_copies_mounts_and_the_front_end_are_inputs() {
	cat >Dockerfile <<-END
		# syntax=docker/dockerfile:1.7
		FROM golang:1 AS build
		FROM unused:1 AS spare
		FROM scratch
		ARG V=1.2.3
		COPY --from=0 /a /a
		COPY --from=registry.example/uv:\${V%.*} /uv /bin/
		COPY ["a b", "c", "/d/"]
		ADD --checksum=sha256:$HEX https://example.com/a.tgz /
		ADD https://example.com/\${V//./_}.tgz /
		ADD https://example.com/r.git#$COMMIT:docs /r
		RUN --mount=type=bind,from=tools:2,target=/t --mount=type=cache,target=/c --mount=src=w,target=/w true
	END
	collect 0 recipe path=Dockerfile
	same "$(inputs '.used and .kind == "image"')" 'image docker/dockerfile:1.7, image golang:1, image registry.example/uv:1.2, image tools:2'
	same "$(inputs '.kind != "image"')" "context a b, context c, download https://example.com/a.tgz checksum, download https://example.com/1_2_3.tgz, repository https://example.com/r.git $COMMIT commit, context w"
	collect 0 recipe path=Dockerfile target=spare
	same "$(inputs .base)" 'image unused:1'
	collect 3 recipe path=Dockerfile target=absent
	has err 'no stage is named absent'
}

test_here_documents_are_commands_and_never_instructions() {
	cat >Dockerfile <<-'END'
		FROM scratch
		RUN <<EOF
		set -e
		# a comment's quote
		apt-get install -y \
		  git
		cat >Dockerfile <<INNER
		FROM inner
		pip install only-text
		INNER
		EOF
		COPY <<ONE <<"TWO" /etc/
		FROM one
		ONE
		RUN pip install two
		TWO
		RUN bash <<-'EOF' && apk add jq
		npm install left-pad
		EOF
		RUN <<EOF
		#!/usr/bin/python3
		print()
		EOF
	END
	collect 0 recipe path=Dockerfile
	same "$(records recipe '.[0] | [.instructions, .stages]')" '[5,1]'
	same "$(inputs)" 'package git, package left-pad, package jq'
	same "$(records unexamined 'map(.what)')" '["Dockerfile:20"]'
}

test_a_command_goes_on_after_an_operator() {
	printf 'FROM scratch\nRUN <<EOF\nwget https://example.com/a\ntrue ||\n  echo "%s  a" | sha256sum -c\nEOF\n' "$HEX" >Dockerfile
	printf 'RUN <<EOF\ncurl https://example.com/b |\n  sh\nEOF\n' >>Dockerfile
	collect 0 recipe path=Dockerfile
	same "$(inputs)" 'download https://example.com/a, download https://example.com/b executed'
}

test_package_managers() {
	expect_commands <<-'END'
		apt-get update && apt-get -o A=b install -y git=1:2.39.5-0 curl=8.5.* jq/stable && rm -rf /var/lib/apt => package git 1:2.39.5-0 version, package curl =8.5.*, package jq /stable
		apt-get -y dist-upgrade => package apt-get dist-upgrade
		apk add --no-cache --virtual .deps gcc=12.2-r1 'make~4' => package gcc 12.2-r1 version, package make ~4
		dnf install -y git-2.43.5-1.el9 java-1.8.0-openjdk gcc-toolset-12 => package git 2.43.5-1.el9 version, package java-1.8.0-openjdk, package gcc-toolset-12
		python3 -m pip install -i https://example.com/simple 'a[x]==1.0' "b>=2" c==1.* -r r.txt => package r.txt, package a 1.0 version, package b >=2, package c ==1.*
		/opt/venv/bin/pip3.12 install --require-hashes -r r.txt => package r.txt lockfile
		pip install git+https://example.com/a.git@COMMIT#egg=a 'b @ git+ssh://git@example.com/b@main' => repository https://example.com/a.git COMMIT commit, repository ssh://git@example.com/b main
		pip install https://example.com/a.whl -e . => package ., download https://example.com/a.whl
		pip install --require-hashes -r https://example.com/r.txt => package https://example.com/r.txt
		pip install --exists-action w src/ => package src/
		uv pip install --system ruff==0.5.0 && uv sync --frozen && uv sync => package ruff 0.5.0 version, package uv.lock lockfile, package pyproject.toml
		npm install -g @scope/a@1.2.3 b@^1.2.3 c@10.9 && npm ci && npm i => package @scope/a 1.2.3 version, package b ^1.2.3, package c 10.9, package package-lock.json lockfile, package package.json
		yarn --frozen-lockfile && pnpm install --frozen-lockfile=false => package yarn.lock lockfile, package package.json
		go install example.com/a@v1.2.3 example.com/b@latest && go build -ldflags '-s -w' . => package example.com/a v1.2.3 version, package example.com/b latest, package go.sum lockfile
		cargo install a --version 1.2.3 && cargo install b && cargo build --locked => package a 1.2.3 version, package b, package Cargo.lock lockfile
		cargo install --git https://example.com/a --rev COMMIT => repository https://example.com/a COMMIT commit
		cargo install --git https://example.com/a --branch COMMIT => repository https://example.com/a COMMIT
		conda install -y -c forge python=3.12 forge::numpy==1.26.4 => package python =3.12, package numpy 1.26.4 version
		gem install rake -v 13.0.6 => package rake 13.0.6 version
		npm run build => ?
		pip install $UNKNOWN => ?
		apt-get install $(cat list) => ?
		xargs -a list apt-get install -y => ?
		dpkg -i a.deb => ?
	END
}

test_downloads_and_clones() {
	expect_commands <<-'END'
		curl -fsSL https://example.com/i.sh | sudo -E bash -s -- -y => download https://example.com/i.sh executed
		wget -qO- https://example.com/i.py | python3 - => download https://example.com/i.py executed
		sh -c "$(curl -fsSL https://example.com/i.sh)" => download https://example.com/i.sh executed
		bash <(curl https://example.com/i.sh) => download https://example.com/i.sh executed
		curl -o i.sh https://example.com/i && sh ./i.sh => download https://example.com/i executed
		curl -L https://example.com/a.tgz | tar xz => download https://example.com/a.tgz
		curl -fsSLo /tmp/a https://example.com/a && echo "HEX  /tmp/a" | sha256sum -c - => download https://example.com/a checksum
		set -eu; wget https://example.com/a; echo "HEX *a" | sha256sum -c; ls => download https://example.com/a checksum
		wget https://example.com/a; echo "HEX  a" | sha256sum -c; ls => download https://example.com/a
		wget https://example.com/a && echo "HEX  a" | sha256sum -c || true => download https://example.com/a
		wget https://example.com/a && echo "HEX  a" | sha256sum -c | cat => download https://example.com/a
		wget https://example.com/a && echo "HEX  b" | sha256sum -c => download https://example.com/a
		wget https://example.com/a && echo "HEX  a" | sha256sum => download https://example.com/a
		wget https://example.com/a https://example.com/sums && sha256sum -c sums => download https://example.com/a, download https://example.com/sums
		wget https://example.com/a && echo "HEX  a" | sha256sum -c && sh a => download https://example.com/a checksum executed, ?
		git clone --depth 1 -b v1 https://example.com/a.git => repository https://example.com/a.git v1
		git clone https://example.com/a.git && cd a && git checkout COMMIT => repository https://example.com/a.git COMMIT commit
		git clone https://example.com/a.git /a && git -C /b checkout COMMIT => repository https://example.com/a.git, ?
		git clone https://example.com/a.git && cd a && git checkout COMMIT && git checkout main => repository https://example.com/a.git main
		git init && git remote add o https://example.com/a && git fetch o COMMIT && git checkout FETCH_HEAD => repository https://example.com/a COMMIT commit
		git clone --branch COMMIT https://example.com/a.git => repository https://example.com/a.git COMMIT
		curl --tls-max 1.3 -O https://example.com/b => download https://example.com/b
		git clone --recursive https://example.com/a.git => repository https://example.com/a.git, ?
		set -e; wget https://example.com/a; test -e b && echo "HEX  a" | sha256sum -c; ls => download https://example.com/a
		git pull => ?
	END
}

test_a_pin_may_come_later_in_the_stage_and_by_another_path() {
	cat >Dockerfile <<-END
		FROM scratch AS lower
		WORKDIR /src
		FROM lower
		RUN cd /tmp && wget https://example.com/elsewhere
		RUN wget https://example.com/a && git clone https://example.com/b.git
		RUN echo "$HEX  /src/a" | sha256sum -c && echo "$HEX  elsewhere" | sha256sum -c
		WORKDIR b
		RUN git checkout $COMMIT
	END
	collect 0 recipe path=Dockerfile
	same "$(inputs)" "download https://example.com/elsewhere, download https://example.com/a checksum, repository https://example.com/b.git $COMMIT commit"
	same "$(records unexamined length)" 0
}

test_a_pin_that_an_argument_gives_is_overridable() {
	printf 'FROM scratch\nARG SUM=%s REV=%s\n' "$HEX" "$COMMIT" >Dockerfile
	cat >>Dockerfile <<-'END'
		RUN wget https://example.com/a && echo "$SUM  a" | sha256sum -c
		RUN wget https://example.com/b && sha256sum -c <<EOF
		$SUM  b
		EOF
		ADD --checksum=sha256:$SUM https://example.com/c /
		RUN git clone https://example.com/d.git && git -C d fetch origin $REV && git -C d checkout $REV
		RUN git init && git remote add o https://example.com/e && git fetch o $REV && git checkout FETCH_HEAD
	END
	collect 0 recipe path=Dockerfile
	same "$(records recipe.input 'map(select(.pinned).overridable)')" '[["SUM"],["SUM"],["SUM"],["REV"],["REV"]]'
}

test_no_corner_of_the_shell_hides_a_command() {
	expect_commands <<-'END'
		mkdir /a && echo 'pip install text' > /a/b 2>&1 && node --version =>
		P="a b"; export V=1; apk add $P c=$V => package a, package b, package c 1 version
		V=1; if test -e /a; then V=2; fi; apk add c=$V => package c =${V}
		case "$(uname -m)" in x86_64|amd64) apk add a ;; (*) apk add b ;; esac => package a, package b
		for p in a b; do apk add "$p"; done => ?
		f() { apk add a; }; f => package a
		A=`apk add a` B="$(apk add b)" env C=1 timeout 5 sh -ec 'apk add c' => package a, package b, package c
		(cd /a; apk add a) & { apk add b; } => package a, package b
		su user -c "apk add a"; eval apk add b => package a, package b
		find . -name '*.o' -exec rm {} + =>
		find . -exec sh {} \; => ?
		["apk", "add", "a"] => package a
		V=1 && apk add a=$V; V=latest; test -e /a && V=2; apk add c=$V => package a 1 version, package c =${V}
		TOKENIZERS=1 && apk add a=$TOKENIZERS => package a 1 version
		echo $((1 << (2 + 3))) =>
		echo $((1 + $(apk add a))) => package a, ?
		cat </dev/tcp/example.com/80 => ?
		/opt/tool/bin/install => ?
		./install => ?
		tar --to-command=sh -xf a.tar => ?
		make => ?
		"$TOOL" --version => ?
		python3 -c 'print()' => ?
		cat script | sh => ?
		. ./env.sh => ?
	END
}

test_another_shell_or_front_end_is_unexamined() {
	printf '# syntax=example.com/other\nFROM scratch AS a\nONBUILD RUN make\nFROM a\nSHELL ["pwsh", "-c"]\nRUN echo\n' >Dockerfile
	collect 0 recipe path=Dockerfile
	same "$(records unexamined 'map(.what)')" '["Dockerfile:1","Dockerfile:4","Dockerfile:6"]'
}

test_secrets_and_environment_values_are_not_stored() {
	cat >Dockerfile <<-'END'
		FROM scratch
		ARG API_TOKEN=marker1
		ENV PLAIN=marker2 OTHER="marker3 marker4"
		ENV OLDER marker5
		RUN curl -u me:marker6 -H "Authorization: Bearer marker7" "https://me:marker8@example.com/$API_TOKEN?token=marker9"
		RUN DB_PASSWORD=marker10 tool --password marker11 && echo root:marker12 | chpasswd
		ONBUILD ENV A=marker13
		RUN git clone https://marker14@example.com/a.git
	END
	collect 0 recipe path=Dockerfile
	lacks records.jsonl marker
	same "$(records recipe.input length)" 2
}

test_saved_forms_give_the_same_inputs() {
	printf '# escape=`\n# café\nFROM debian:12\nRUN apt-get install `\n git\n' >plain
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' plain; } >'with bom'
	iconv -f UTF-8 -t UTF-16 plain >wide
	iconv -f UTF-8 -t WINDOWS-1252 plain >legacy
	collect 0 recipe path=plain 'path=with bom' path=wide path=legacy
	same "$(records recipe.input 'map("\(.line) \(.name)") | group_by(.) | map([.[0], length])')" '[["3 debian:12",4],["4 git",4]]'
}

test_bad_recipes_name_their_place_and_spare_the_rest() {
	printf 'FROM a\nRUN x\n  y\n' >stray
	printf 'FROM a\nRUN <<EOF\nx\n' >open
	printf 'FROM a b\n' >from
	: >empty
	{ printf 'FROM a\nRUN ' && printf '$(%.0s' {1..5000}; } >deep
	{ printf 'FROM a\nENV A=1\n' && printf 'ENV A=$A$A\n%.0s' {1..60}; } >wide
	echo 'FROM good' >good
	collect 3 recipe path=stray path=open path=from path=empty
	has err 'stray:3: this is not a Dockerfile instruction'
	has err 'open:2: the here-document is never closed'
	has err 'from:1: write FROM IMAGE'
	has err 'empty:1: there are no instructions'
	collect 3 recipe path=deep path=wide path=good
	has err 'deep:2: the recipe nests'
	grep -q 'wide:2[0-9]: the recipe nests' err
	same "$(inputs)" 'image good'
}

test_a_local_package_installed_alone_is_no_outside_input() {
	expect_commands <<-'END'
		pip install . => package .
		uv pip install --no-deps . => ?
		pip install --no-deps --no-build-isolation -e . =>
		pip install --no-deps dist/tool-1-py3-none-any.whl =>
		pip install --no-index /src =>
		pip install --no-index -f https://wheels.example ./tool.whl => package ./tool.whl
		pip install --no-deps requests => package requests
		apk add --no-network ./tool.apk =>
		apt-get install --no-download ./tool.deb =>
		dnf install --disablerepo='*' tool.rpm =>
		dnf install --disablerepo='*' --enablerepo=base tool.rpm => package tool.rpm
		conda install --no-deps tool.conda =>
		gem install --local tool.gem =>
	END
}

test_a_forges_address_at_a_commit_pins_a_download() {
	expect_commands <<-'END'
		curl -O https://raw.githubusercontent.com/o/r/COMMIT/a.toml => download https://raw.githubusercontent.com/o/r/COMMIT/a.toml COMMIT commit
		wget https://gitlab.com/o/g/r/-/archive/COMMIT/r.zip => download https://gitlab.com/o/g/r/-/archive/COMMIT/r.zip COMMIT commit
		pip install https://github.com/o/r/archive/COMMIT.zip => download https://github.com/o/r/archive/COMMIT.zip COMMIT commit
		curl https://github.com/o/r/raw/COMMIT/a.sh | sh => download https://github.com/o/r/raw/COMMIT/a.sh COMMIT commit executed, ?
		curl -kO https://github.com/o/r/raw/COMMIT/a => download https://github.com/o/r/raw/COMMIT/a
		curl -O http://github.com/o/r/raw/COMMIT/a => download http://github.com/o/r/raw/COMMIT/a
		curl -O https://github.com/o/r/raw/COMMIT/../main/a => download https://github.com/o/r/raw/COMMIT/../main/a
		curl -O https://github.com/o/r/raw/main/COMMIT/a => download https://github.com/o/r/raw/main/COMMIT/a
		curl -O https://github.com/o/r/releases/download/COMMIT/a => download https://github.com/o/r/releases/download/COMMIT/a
		curl -O https://files.example/o/r/raw/COMMIT/a => download https://files.example/o/r/raw/COMMIT/a
	END
}

run_tests

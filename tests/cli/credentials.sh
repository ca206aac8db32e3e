#!/bin/bash
# A run is handed to others, so it holds no credential. All those here are made up.
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$SRC/tests/lib/image.sh"

test_nothing_that_a_program_says_keeps_a_credential() {
	cat >program <<-'END'
		#!/bin/sh
		printf '%s\n' '{"type":"acme.pool","data":{"https:\/\/u:planted1@h.example":"x"}}' \
			'{"type":"unexamined","data":{"what":"a://u:planted2@h","why":"a://h?token=planted3"}}'
		echo "cannot reach postgres://u:$(yes planted4 | head -n 80 | tr -d '\n')@db.example" >&2
		exit 1
	END
	chmod +x program
	cat >e.cfg <<-'END'
		# See https://u:planted5@wiki.example
		variables = { word = "planted6"; other = ""; };
		engagement = { name = "For https://u:planted7@h.example"; };
		schemes = ( "nist-800-190" );
		collectors = ( { plugin = "command"; produces = "acme.pool";
		  argv = [ "./program", "a://u:${word}@h", "--token", "${other}", "--password", "planted0" ]; },
		  { plugin = "sbom"; path = "https://u:planted9@h.example/sbom.json"; } );
		mappers = [ "gap-map" ];
		reporters = [ "json", "html", "markdown" ];
	END
	engage 3 e.cfg --allow-exec --set other=planted8
	lacks run planted
	lacks err planted
	has run/report.html '@db.example'
	has run/engagement.cfg '@wiki.example'
	same "$(records acme.pool '.[0] | keys[0] | sub("-[0-9a-f]{12}"; "")')" 'https://[withheld]@h.example'
	XDG_STATE_HOME=$PWD/elsewhere exits 0 "$ASSAY" verify run --recompute
}

test_an_invalid_image_name_keeps_no_credential() {
	local image number=0
	mkdir running
	for image in u:planted@host/x u:planted/planted@host:5000/x:1 planted@host/x u:planted@host; do
		number=$((number + 1))
		jq -n --arg image "$image" '{services: {a: {$image}}}' >compose-$number.json
		jq -n --arg image "$image" --arg name p$number '{apiVersion: "v1", kind: "Pod", metadata: {$name},
			spec: {containers: [{name: "a", $image}]}, status: {containerStatuses: [{name: "a", $image,
			imageID: "sha256:\("a" * 64)", state: {waiting: {reason: "InvalidImageName", message: $image}}}]}}' >running/pod-$number.json
		jq -n --arg image "$image" --arg name c$number '{Id: $name, Name: $name, Config: {Image: $image}, HostConfig: {}}' \
			>running/inspect-$number.json
	done
	cat >e.cfg <<-'END'
		schemes = [ "nist-800-190" ]; reporters = [ "json", "html" ];
		collectors = ( { plugin = "runtime-config"; path = [ "compose-*", "running/*" ]; }, { plugin = "deployment"; path = "running/*"; } );
		mappers = [ "runtime", "supply-chain", "gap-map" ];
	END
	engage 0 e.cfg
	lacks run planted
	same "$(records runtime.container 'map(.image | select(test("^.withheld-[0-9a-f]+.@host"))) | length')" 12
	same "$(records deployment.container 'map(.ref) | unique')" "$(records runtime.container 'map(.image) | unique')"
}

test_a_program_is_given_its_credentials() {
	# shellcheck disable=SC2016
	collect 0 command --allow-exec argv=sh argv=-c 'argv=echo "$0" >given' argv=a://u:planted@h
	has given a://u:planted@h
}

test_tags_repeat_for_one_user_and_tell_others_nothing() {
	echo '<testsuite><testcase name="a://u:one@h"/><testcase name="a://u:two@h"/></testsuite>' >t.xml
	names() { collect 0 test-records path=t.xml && records test.result 'map(.name)'; }
	local first
	first=$(names)
	same "$(jq 'unique | length' <<<"$first")" 2
	same "$(names)" "$first"
	same "$(stat -c %a ~/.local/state/assay/withholding-key)" 600
	[ "$(XDG_STATE_HOME=$PWD/other names)" != "$first" ]
	[ "$(XDG_STATE_HOME=/dev/null names)" != "$first" ]
}

test_the_steps_of_a_run_agree_on_a_tag_without_a_home() {
	put root/file x
	CONFIG='{"Env": ["API_TOKEN=planted"], "Cmd": ["mysql", "-pplanted"]}' make_image box:reviewed root
	put upper/other y
	CONFIG='{"Env": ["API_TOKEN=planted"], "Cmd": ["mysql", "-pplanted"]}' make_image box root upper
	echo 'collectors = ( { plugin = "image"; id = "old"; role = "reviewed"; ref = "oci:box:reviewed"; },
		{ plugin = "image"; ref = "oci:box:stable"; } ); mappers = [ "supply-chain" ]; reporters = [];' >e.cfg
	mkdir spare
	TMPDIR=$PWD/spare XDG_STATE_HOME=/dev/null engage 0 e.cfg
	same "$(records change length)" 1
	same "$(stat -c %a spare/assay-state-*{,/withholding-key} | xargs)" '700 600'

	# A key that others can have put there is not used.
	chmod 777 spare/assay-state-*
	TMPDIR=$PWD/spare XDG_STATE_HOME=/dev/null engage 0 e.cfg
	same "$(records change length)" 3
}

test_password_options_are_withheld_from_recipes_and_images() {
	cat >commands <<-'END'
		mysql -uroot -pplanted -e 'select 1'
		mariadb-dump -h db -p'planted planted' app
		sshpass -p planted scp a b
		aws configure set aws_secret_access_key planted
		docker login -u a -p planted registry.example
		helm registry login registry.example -p=planted
		redis-server --requirepass planted
		redis-cli -h cache -a planted ping
		mongosh -u a -p planted
		sqlcmd -U sa -P planted
		ldapsearch -w planted
		smbclient -U a%planted //nas/share
		keytool -storepass planted
		openssl pkcs12 -passin pass:planted
		psql -c "CREATE USER a PASSWORD 'planted'"
		curl https://hooks.slack.com/services/T0/B0/planted
		echo planted | docker login -u a --password-stdin
		gh auth login --with-token <<< planted
		htpasswd -bc file a planted
		useradd -p planted a
		tool --db-pw planted
	END
	local harmless='mkdir -p /a && cp -p a b && ssh -p 22 h && mysql -P 3306 && sshpass -f f ssh -p 22 h'
	{ echo 'FROM scratch' && sed 's/^/RUN /' commands && echo "RUN $harmless"; } >Dockerfile
	collect 0 recipe path=Dockerfile
	lacks records.jsonl planted
	has records.jsonl "$harmless"

	put root/file x
	CONFIG='{"Cmd": ["redis-server", "--requirepass", "planted"], "Shell": ["mkdir", "-p", "kept"],
		"Entrypoint": ["docker", "login", "-u", "a", "-p", "planted"], "Healthcheck": {"Test": ["CMD", "mysql", "-pplanted"]}}' \
		HISTORY=$({ sed 's/^/RUN /' commands && echo "RUN $harmless" &&
			echo 'CMD ["redis-cli" "-a" "planted"]' && echo 'CMD ["mysql", "-pplanted"]'; } |
			jq -cnR '[inputs | {created_by: ., empty_layer: true}] + [{}]') make_image box root
	collect 0 image ref=box
	lacks records.jsonl planted
	has records.jsonl '["mkdir","-p","kept"]'
	same "$(records image.secret 'map(.place | ltrimstr("history entry ")) | join(" ")')" \
		"Entrypoint Cmd Test $(echo {1..16}) 23 24"
}

test_a_stage_that_does_not_ship_keeps_no_arguments() {
	printf '%s\n' 'FROM debian:12 AS build' 'RUN tool planted' 'RUN sh <<END' 'tool planted' END \
		'FROM scratch' 'RUN tool kept' >Dockerfile
	collect 0 recipe path=Dockerfile
	same "$(records recipe.stage 'map(.instructions[].text)')" '["tool [withheld]","sh [withheld]","tool kept"]'
	lacks records.jsonl planted
}

test_no_part_of_an_image_or_a_register_carries_a_credential_into_a_run() {
	local token=ghp_plantedplantedplanted address=https://u:planted@h.example/a
	put "root/opt/$token" x
	ln -s $address root/opt/link
	deb_package root $token $address /usr/bin/tool
	put root/app/node_modules/a/package.json "{\"name\": \"a\", \"version\": \"$address\"}"
	make_image box:reviewed root
	put upper/opt/"$token"2 y
	CONFIG=$(jq -nc --arg a "$address $token" '{User: $a, WorkingDir: $a, StopSignal: $a, Env: [$a, "A=\($a)"],
		Cmd: [$a], Entrypoint: [$a], Shell: [$a], OnBuild: [$a], Volumes: {($a): {}}, ExposedPorts: {($a): {}},
		Labels: {($a): $a, hook: "https://hooks.slack.com/services/T0/B0/planted"}}') \
		HISTORY=$(jq -nc --arg a "$address $token" '[{created_by: $a}, {comment: $a}]') make_image box root upper
	put policy.md text
	printf 'kind,path,title,owner,revision\n%s\n' "architecture,policy.md,$address,$token,$address" \
		"monitoring,$address,a,b,c" >register.csv
	cat >e.cfg <<-END
		schemes = ( "nist-800-190" );
		collectors = ( { plugin = "image"; id = "old"; role = "reviewed"; ref = "oci:box:reviewed"; },
		  { plugin = "image"; role = "deployed"; ref = "oci:box:stable"; },
		  { plugin = "document"; register = "register.csv"; } );
		mappers = [ "supply-chain", "gap-map" ];
		reporters = [ "terminal", "json", "html", "markdown", "sarif", "junit", "oscal" ];
	END
	"$ASSAY" run e.cfg -o run >out 2>err || same $? 3 "$(cat err)"
	for step in old image document supply-chain; do has run/records/$step.jsonl withheld-; done
	if grep -roE '.{0,70}planted' run out err; then fail "a credential got through"; fi
	exits 0 "$ASSAY" verify run --recompute
}

# planted READER SETTING SAMPLE...: reads copies of the samples, each with credentials in one string.
planted() {
	rm -rf copies
	"$PYTHON" "$SRC/tests/cli/plant.py" copies "${@:3}"
	cat >e.cfg <<-END
		schemes = ( "nist-800-190" );
		collectors = ( { plugin = "$1"; $2 = "copies/*"; } );
		mappers = [ "runtime", "supply-chain", "gap-map" ];
		reporters = [ "terminal", "json", "html", "xlsx" ];
	END
	rm -rf run && : >refusals

	# A reader may refuse the whole engagement over one copy.
	until "$ASSAY" run e.cfg -o run >out 2>err || [ $? = 3 ]; do
		cat err >>refusals
		grep -oE 'copies/[0-9a-z.-]+' err | sort -u | xargs rm
	done
	"$PYTHON" -m zipfile -e run/*.xlsx run/workbook
	has "run/records/$1.jsonl" withheld-
	if grep -rh planted run out err refusals | grep -oE '.{0,70}planted.{0,20}' | sort -u | head -n 20 | grep .; then
		echo "$1 lets these through" >>leaks
	fi
}

test_no_string_of_any_readers_sample_carries_a_credential_into_a_run() {
	need_shared
	local public=$SHARED/public readiness=$SRC/examples/readiness
	"$SRC/examples/moved-tag/prepare" tag >/dev/null
	planted admission-policy path "$public"/deployments/policies/*.{json,yaml}
	planted approvals path tag/closed/approvals.csv
	planted attestations path tag/closed/*.dsse.json "$public/provenance/buildkit/v1-statement.json"
	planted decisions path "$readiness/decisions.csv"
	planted deployment path tag/closed/pods.json "$public/deployments/podman/container.json" \
		"$public"/deployments/{docker/image-pulled.json,kubernetes/pod-sidecar.json}
	planted recipe path tag/closed/Containerfile
	planted runtime-config path "$SHARED"/samples/runtime/podman-loose.*.json \
		"$SHARED/samples/running-pod.json" "$SRC/examples/two-designs/shared-cache.args" \
		"$SRC"/tests/fuzz/cases/runtime/*
	planted sbom path "$public"/sbom/real/{syft-distroless.cdx.json,trivy-centos7.spdx,bom-cirros.spdx.json} \
		"$public/sbom/spec/cyclonedx-1.6-nested.xml"
	planted scan path "$SRC"/tests/fuzz/cases/scan/*
	planted test-records path "$readiness"/tests/* "$public"/test-records/sarif/suppressions.sarif \
		"$public"/test-records/{junit/pytest.xml,xccdf/xccdf11-fail.xml}
	[ ! -e leaks ] || fail "$(cat leaks)"
}

run_tests

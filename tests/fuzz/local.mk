EXTRA_DIST += tests/fuzz/cases tests/fuzz/run tests/fuzz/seeded.sh tests/fuzz/targets

if FUZZERS
SHELL_TESTS += tests/fuzz/seeded.sh
check_PROGRAMS += tests/fuzz/image-layer tests/fuzz/image-packages tests/fuzz/plugin \
	tests/fuzz/stored-run tests/fuzz/transcript
check_PROGRAMS += tests/fuzz/auth-file tests/fuzz/sign-in tests/fuzz/withhold
check_PROGRAMS += tests/fuzz/kubeconfig
check_PROGRAMS += tests/fuzz/listener
check_PROGRAMS += tests/fuzz/logo
check_PROGRAMS += tests/fuzz/calico-selector
endif

AS_FUZZER = $(AM_LDFLAGS) -fsanitize=fuzzer
IMAGE_READERS = plugins/collectors/image/liblayer.la plugins/common/libpurl.la \
	plugins/common/libredact.la $(KIT)

tests_fuzz_auth_file_LDFLAGS = $(AS_FUZZER)
tests_fuzz_auth_file_LDADD = $(OCI) $(KIT)
tests_fuzz_sign_in_LDFLAGS = $(AS_FUZZER) -Wl,--wrap=http_send -Wl,--wrap=http_response_free \
	-Wl,--wrap=http_response_read
tests_fuzz_sign_in_LDADD = $(OCI) $(KIT)
tests_fuzz_kubeconfig_LDFLAGS = $(AS_FUZZER)
tests_fuzz_kubeconfig_LDADD = plugins/collectors/kubernetes/libaccess.la sdk/libassay-yaml.la $(KIT)
tests_fuzz_listener_SOURCES = tests/fuzz/listener.c plugins/probes/network/message.c
tests_fuzz_listener_CFLAGS = $(AM_CFLAGS)
tests_fuzz_listener_LDFLAGS = $(AS_FUZZER)
tests_fuzz_listener_LDADD = $(KIT)
tests_fuzz_logo_SOURCES = tests/fuzz/logo.c plugins/reporters/html/logo.c
tests_fuzz_logo_CFLAGS = $(AM_CFLAGS)
tests_fuzz_logo_LDFLAGS = $(AS_FUZZER)
tests_fuzz_logo_LDADD = $(KIT)
tests_fuzz_withhold_LDFLAGS = $(AS_FUZZER)
tests_fuzz_withhold_LDADD = $(KIT)
tests_fuzz_calico_selector_LDFLAGS = $(AS_FUZZER)
tests_fuzz_calico_selector_LDADD = $(SURVEY)
tests_fuzz_image_layer_LDFLAGS = $(AS_FUZZER)
tests_fuzz_image_layer_LDADD = $(IMAGE_READERS)
tests_fuzz_image_packages_LDFLAGS = $(AS_FUZZER)
tests_fuzz_image_packages_LDADD = $(IMAGE_READERS)
tests_fuzz_plugin_LDFLAGS = $(AS_FUZZER)
tests_fuzz_plugin_LDADD = sdk/libassay-test.la $(KIT) -ldl
tests_fuzz_stored_run_LDFLAGS = $(AS_FUZZER)
tests_fuzz_stored_run_LDADD = $(KIT)
tests_fuzz_transcript_LDFLAGS = $(AS_FUZZER)
tests_fuzz_transcript_LDADD = sdk/libassay-probe.la $(KIT)

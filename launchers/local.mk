bin_PROGRAMS += assay-pod
assay_pod_SOURCES = launchers/assay-pod.c
assay_pod_LDADD = plugins/common/libpod-copy.la sdk/libassay-probe.la $(KIT)
dist_man_MANS += docs/man/assay-pod.1
RUNTIME_TESTS += tests/runtimes/probed-pods.sh tests/runtimes/template-launchers.sh

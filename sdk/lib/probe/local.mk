SDK_ARCHIVES += sdk/libassay-probe.la
pkginclude_HEADERS += sdk/assay/probe.h
pkgconfig_DATA += sdk/lib/probe/assay-probe.pc
sdk_libassay_probe_la_SOURCES = \
	sdk/lib/probe/bundle.c \
	sdk/lib/probe/bundled.h \
	sdk/lib/probe/child.c \
	sdk/lib/probe/child.h \
	sdk/lib/probe/definition.c \
	sdk/lib/probe/expect.c \
	sdk/lib/probe/fixture.c \
	sdk/lib/probe/gofer.c \
	sdk/lib/probe/gofer.h \
	sdk/lib/probe/harness.h \
	sdk/lib/probe/heartbeat.c \
	sdk/lib/probe/image.c \
	sdk/lib/probe/launch.c \
	sdk/lib/probe/launch.h \
	sdk/lib/probe/neighbour.c \
	sdk/lib/probe/phase.c \
	sdk/lib/probe/probe.c \
	sdk/lib/probe/protected.c \
	sdk/lib/probe/records.c \
	sdk/lib/probe/sandbox.c \
	sdk/lib/probe/sandbox.h \
	sdk/lib/probe/sighting.c \
	sdk/lib/probe/sighting.h \
	sdk/lib/probe/site.c \
	sdk/lib/probe/survey.c \
	sdk/lib/probe/transcript.c \
	sdk/lib/probe/transcript.h \
	sdk/lib/probe/wire.h
sdk_libassay_probe_la_LIBADD = sdk/libprobe-checks.la

# The part that the runtime mapper shares.
noinst_LTLIBRARIES += sdk/libprobe-checks.la
sdk_libprobe_checks_la_SOURCES = sdk/lib/probe/checks.c sdk/lib/probe/checks.h \
	sdk/lib/probe/released.c

# The agent is static, so that it runs in any image; the sanitizers cannot be.
agentdir = $(plugindir)
agent_PROGRAMS = plugins/assay-agent
plugins_assay_agent_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(HARDENING_CFLAGS)
plugins_assay_agent_LDFLAGS = -all-static
plugins_assay_agent_LDADD = -lresolv
plugins_assay_agent_SOURCES = \
	sdk/lib/probe/agent/agent.h \
	sdk/lib/probe/agent/cgroup.c \
	sdk/lib/probe/agent/cgroup.h \
	sdk/lib/probe/agent/dns.c \
	sdk/lib/probe/agent/egress.c \
	sdk/lib/probe/agent/files.c \
	sdk/lib/probe/agent/heartbeat.c \
	sdk/lib/probe/agent/limits.c \
	sdk/lib/probe/agent/main.c \
	sdk/lib/probe/agent/neighbour.c \
	sdk/lib/probe/agent/net.c \
	sdk/lib/probe/agent/net.h \
	sdk/lib/probe/agent/privileges.c \
	sdk/lib/probe/agent/processes.c \
	sdk/lib/probe/agent/proxy-list.c \
	sdk/lib/probe/agent/proxy-list.h \
	sdk/lib/probe/agent/proxy.c \
	sdk/lib/probe/agent/search.c \
	sdk/lib/probe/agent/secrets.c \
	sdk/lib/probe/agent/site.c \
	sdk/lib/probe/agent/sockets.c

# The probes look for it beside themselves, and libtool keeps them in .libs until they are installed.
all-local: plugins/.libs/assay-agent
plugins/.libs/assay-agent: plugins/assay-agent$(EXEEXT)
	$(AM_V_at)$(MKDIR_P) plugins/.libs && rm -f $@ && cp $< $@
CLEANFILES += plugins/.libs/assay-agent

BENCHMARKS += tests/bench/probes.sh
SHELL_TESTS += \
	tests/plugins/probes-bwrap.sh \
	tests/plugins/probes-harness.sh \
	tests/plugins/probes-lifetime.sh \
	tests/plugins/probes-mounts.sh \
	tests/plugins/probes-neighbours.sh \
	tests/plugins/probes-oci.sh \
	tests/plugins/probes-podman.sh \
	tests/plugins/probes-review.sh \
	tests/plugins/probes-scope.sh
RUNTIME_TESTS += \
	tests/runtimes/probes-agents.sh \
	tests/runtimes/probes-egress.sh \
	tests/runtimes/probes-engine.sh \
	tests/runtimes/probes-remote.sh

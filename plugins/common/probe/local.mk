noinst_LTLIBRARIES += plugins/common/libprobe.la
plugins_common_libprobe_la_SOURCES = \
	plugins/common/probe/bundle.c \
	plugins/common/probe/child.c \
	plugins/common/probe/child.h \
	plugins/common/probe/expect.c \
	plugins/common/probe/fixture.c \
	plugins/common/probe/fixture.h \
	plugins/common/probe/harness.h \
	plugins/common/probe/heartbeat.c \
	plugins/common/probe/heartbeat.h \
	plugins/common/probe/launch.c \
	plugins/common/probe/launch.h \
	plugins/common/probe/phase.c \
	plugins/common/probe/probe.c \
	plugins/common/probe/probe.h \
	plugins/common/probe/protected.c \
	plugins/common/probe/protected.h \
	plugins/common/probe/sandbox.c \
	plugins/common/probe/sandbox.h \
	plugins/common/probe/transcript.c \
	plugins/common/probe/transcript.h \
	plugins/common/probe/verdict.c \
	plugins/common/probe/wire.h

# The agent is static, so that it runs in any image; the sanitizers cannot be.
agentdir = $(plugindir)
agent_PROGRAMS = plugins/assay-agent
plugins_assay_agent_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(HARDENING_CFLAGS)
plugins_assay_agent_LDFLAGS = -all-static
plugins_assay_agent_SOURCES = \
	plugins/common/probe/agent/agent.h \
	plugins/common/probe/agent/files.c \
	plugins/common/probe/agent/heartbeat.c \
	plugins/common/probe/agent/limits.c \
	plugins/common/probe/agent/main.c \
	plugins/common/probe/agent/privileges.c \
	plugins/common/probe/agent/processes.c \
	plugins/common/probe/agent/search.c \
	plugins/common/probe/agent/secrets.c \
	plugins/common/probe/agent/sockets.c

# The probes look for it beside themselves, and libtool keeps them in .libs until they are installed.
all-local: plugins/.libs/assay-agent
plugins/.libs/assay-agent: plugins/assay-agent$(EXEEXT)
	$(AM_V_at)$(MKDIR_P) plugins/.libs && rm -f $@ && cp $< $@
CLEANFILES += plugins/.libs/assay-agent

BENCHMARKS += tests/bench/probes.sh
SHELL_TESTS += \
	tests/plugins/probes-bwrap.sh \
	tests/plugins/probes-harness.sh \
	tests/plugins/probes-oci.sh \
	tests/plugins/probes-podman.sh \
	tests/plugins/probes-review.sh

plugins_collectors_runtime_config_libformats_la_SOURCES += \
	plugins/collectors/runtime-config/agents/agent.c \
	plugins/collectors/runtime-config/agents/agent.h \
	plugins/collectors/runtime-config/agents/agent-remedies.c \
	plugins/collectors/runtime-config/agents/claude-code.c \
	plugins/collectors/runtime-config/agents/codex-environment.c \
	plugins/collectors/runtime-config/agents/codex-fields.c \
	plugins/collectors/runtime-config/agents/codex-rules.c \
	plugins/collectors/runtime-config/agents/codex.h \
	plugins/collectors/runtime-config/agents/codex.c \
	plugins/collectors/runtime-config/agents/gemini-cli.c \
	plugins/collectors/runtime-config/agents/sandbox-runtime.c \
	plugins/collectors/runtime-config/agents/sandbox-runtime.h \
	plugins/collectors/runtime-config/agents/view.c \
	plugins/collectors/runtime-config/agents/view.h
RUNTIME_TESTS += tests/runtimes/generated-agents.sh
SHELL_TESTS += tests/plugins/agents.sh tests/plugins/sandbox-samples.sh

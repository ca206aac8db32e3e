SHELL_TESTS += tests/sdk/abi.sh
EXTRA_DIST += tests/sdk/layout.c tests/sdk/level-1 tests/sdk/packages.sh

# A sanitized kit cannot be linked into an ordinary plugin.
if !SANITIZERS
SHELL_TESTS += tests/sdk/installed.sh
endif

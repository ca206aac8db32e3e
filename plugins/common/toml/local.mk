noinst_LTLIBRARIES += plugins/common/libtoml.la
plugins_common_libtoml_la_SOURCES = \
	plugins/common/toml/parser.cc \
	plugins/common/toml/parser.h \
	plugins/common/toml/toml.c \
	plugins/common/toml/toml.h
plugins_common_libtoml_la_LIBADD = $(TOML_LIBS) -lstdc++

# UBSan's checks of C++ need a library that the programs, being C, do not link.
AM_CXXFLAGS = -std=gnu++17 -fvisibility=hidden $(TOML_CFLAGS) \
	$(filter-out -Wstrict-prototypes,$(WARNING_CFLAGS)) $(HARDENING_CFLAGS) $(SANITIZER_FLAGS) \
	-fno-sanitize=undefined

AC_PREREQ([2.69])
AC_INIT([assay], [0.1.0])
AC_CONFIG_SRCDIR([core/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux/auto])
AC_CONFIG_MACRO_DIR([build-aux/auto])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# Autoconf clears away core dumps with "rm -f core", and would complain of that folder each time.
rm () {
  for assay_word; do shift; test "$assay_word" = core || set -- "$@" "$assay_word"; done
  command rm "$@"
}

AC_PROG_CC

# One file is C++. The C compiler's driver compiles it too, and so takes the same flags.
: "${CXX=$CC}" "${CXXFLAGS=$CFLAGS}"
AC_PROG_CXX
AC_PROG_AWK
AC_SYS_LARGEFILE
LT_INIT([disable-static dlopen])

PKG_CHECK_MODULES([KIT], [glib-2.0 >= 2.74 jansson >= 2.14 libconfig libcrypto >= 3.0])
PKG_CHECK_MODULES([ARCHIVE], [libarchive])
PKG_CHECK_MODULES([CURL], [libcurl])
PKG_CHECK_MODULES([ISAL], [libisal])
PKG_CHECK_MODULES([PSL], [libpsl])
PKG_CHECK_MODULES([SODIUM], [libsodium >= 1.0.18])
PKG_CHECK_MODULES([SQLITE], [sqlite3])
PKG_CHECK_MODULES([TOML], [tomlplusplus >= 3.3])
PKG_CHECK_MODULES([XLSX], [xlsxwriter])
PKG_CHECK_MODULES([XML], [libxml-2.0])
PKG_CHECK_MODULES([YAML], [yaml-0.1])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([ZSTD], [libzstd])
AC_CHECK_LIB([csv], [csv_init], [AC_SUBST([CSV_LIBS], [-lcsv])],
  [AC_MSG_ERROR([libcsv is missing; build-aux/packages lists what the build needs])])
AC_CHECK_LIB([ltdl], [lt_dlopenadvise], [AC_SUBST([LTDL_LIBS], ["-lltdl -ldl"])],
  [AC_MSG_ERROR([libltdl is missing; build-aux/packages lists what the build needs])])

# Only the tests need these.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
  [AC_MSG_WARN([cmocka is missing, so 'make check' will not build])])
AC_CACHE_CHECK([for a Python with jsonschema], [ac_cv_path_PYTHON],
  [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
    [$ac_path_PYTHON -c 'import jsonschema' 2>/dev/null &&
      ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:],
    [ac_cv_path_PYTHON=python3], [/usr/bin$PATH_SEPARATOR$PATH])])
AC_SUBST([PYTHON], [$ac_cv_path_PYTHON])

WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes"
WARNING_CFLAGS="$WARNING_CFLAGS -Wno-unused-parameter -Wno-missing-field-initializers"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
HARDENING_CFLAGS="-fstack-protector-strong -fstack-clash-protection"
AS_IF([test "$enable_sanitizers" = yes], [
  SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all"

  # ASan aborts on a plugin's C++ exception unless the program itself has loaded libstdc++.
  LIBS="$LIBS -Wl,--push-state,--no-as-needed,-lstdc++,--pop-state"
], [
  # Clang leaves the sanitizers' symbols to the program, so only a plain build can demand this.
  NO_UNDEFINED="-Wl,-z,defs"
  HARDENING_CFLAGS="$HARDENING_CFLAGS -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2"
])
AC_ARG_ENABLE([fuzzers],
  [AS_HELP_STRING([--enable-fuzzers], [build the libFuzzer targets; needs Clang and the sanitizers])])
AS_IF([test "$enable_fuzzers" = yes], [
  test "$enable_sanitizers" = yes || AC_MSG_ERROR([--enable-fuzzers needs --enable-sanitizers])
  SANITIZER_FLAGS="$SANITIZER_FLAGS -fsanitize=fuzzer-no-link"
])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])
AM_CONDITIONAL([SANITIZERS], [test "$enable_sanitizers" = yes])
AC_SUBST([HARDENING_CFLAGS])
AC_SUBST([NO_UNDEFINED])
AC_SUBST([SANITIZER_FLAGS])

AC_SUBST([plugindir], ['${libdir}/assay/plugins'])
PKG_INSTALLDIR
AC_CONFIG_FILES([Makefile sdk/assay-plugin.pc sdk/assay-test.pc])
AC_CONFIG_FILES([sdk/lib/probe/assay-probe.pc])
AC_CONFIG_FILES([sdk/lib/sandbox/assay-sandbox.pc])
AC_CONFIG_FILES([sdk/lib/table/assay-table.pc sdk/lib/yaml/assay-yaml.pc])
AC_CONFIG_FILES([assay:build-aux/uninstalled.in], [chmod +x assay])
AC_OUTPUT

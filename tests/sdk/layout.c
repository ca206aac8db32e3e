/* The ABI so far, which may only be added to. This file only has to compile. Offsets are in terms
 * of the size of a pointer, so that they hold on every platform. */
#include <assay/plugin.h>

#define P sizeof(void *)
#define AT(type, member, offset)                                                                   \
	_Static_assert(offsetof(struct type, member) == (offset), #member " has moved")
#define IS(constant, value) _Static_assert((constant) == (value), #constant " has changed")
#define TYPED(type, member, expected)                                                              \
	_Static_assert(                                                                            \
		__builtin_types_compatible_p(__typeof__(((struct type *)0)->member), expected),    \
		#member " has another type")

/* Five 32-bit members, and padding up to a pointer. */
#define HEAD ((20 + P - 1) / P * P)

IS(ASSAY_OK, 0);
IS(ASSAY_FAILED, -1);
IS(ASSAY_SCHEME, 1);
IS(ASSAY_COLLECTOR, 2);
IS(ASSAY_PROBE, 3);
IS(ASSAY_MAPPER, 4);
IS(ASSAY_REPORTER, 5);
IS(ASSAY_STRING, 1);
IS(ASSAY_INTEGER, 2);
IS(ASSAY_BOOLEAN, 3);
IS(ASSAY_PATH, 4);
IS(ASSAY_DATE, 5);
IS(ASSAY_DURATION, 6);
IS(ASSAY_GROUP, 7);
IS(ASSAY_REQUIRED, 1);
IS(ASSAY_MANY, 2);
IS(ASSAY_PROGRAM, 4);
IS(ASSAY_CONSUMING, 8);
IS(ASSAY_LOG_WARNING, 1);
IS(ASSAY_LOG_INFO, 2);

AT(assay_option, name, 0);
AT(assay_option, type, P);
AT(assay_option, flags, P + 4);
AT(assay_option, summary, P + 8);
AT(assay_option, fallback, 2 * P + 8);
AT(assay_option, choices, 3 * P + 8);

AT(assay_check, name, 0);
AT(assay_check, summary, P);
AT(assay_check, location, 2 * P);
AT(assay_check, action, 3 * P);
AT(assay_check, remedy, 4 * P);
AT(assay_check, evidence, 5 * P);
AT(assay_check, rests_on, 6 * P);

AT(assay_host, size, 0);
AT(assay_host, abi_level, 4);
AT(assay_host, settings, 8);
AT(assay_host, engagement, 8 + P);
AT(assay_host, context, 8 + 2 * P);
AT(assay_host, open_input, 8 + 3 * P);
AT(assay_host, declare_input, 8 + 4 * P);
AT(assay_host, open_output, 8 + 5 * P);
AT(assay_host, emit, 8 + 6 * P);
AT(assay_host, records, 8 + 7 * P);
AT(assay_host, next, 8 + 8 * P);
AT(assay_host, close, 8 + 9 * P);
AT(assay_host, fetch, 8 + 10 * P);
AT(assay_host, unexamined, 8 + 11 * P);
AT(assay_host, log, 8 + 12 * P);
AT(assay_host, progress, 8 + 13 * P);
AT(assay_host, fail, 8 + 14 * P);

AT(assay_plugin, size, 0);
AT(assay_plugin, abi_level, 4);
AT(assay_plugin, option_size, 8);
AT(assay_plugin, check_size, 12);
AT(assay_plugin, kind, 16);
AT(assay_plugin, name, HEAD);
AT(assay_plugin, version, HEAD + P);
AT(assay_plugin, summary, HEAD + 2 * P);
AT(assay_plugin, options, HEAD + 3 * P);
AT(assay_plugin, consumes, HEAD + 4 * P);
AT(assay_plugin, produces, HEAD + 5 * P);
AT(assay_plugin, checks, HEAD + 6 * P);
AT(assay_plugin, check, HEAD + 7 * P);
AT(assay_plugin, run, HEAD + 8 * P);
AT(assay_plugin, file_names, HEAD + 9 * P);
AT(assay_plugin, recognise, HEAD + 10 * P);

TYPED(assay_host, settings, const char *(*)(const assay_host *));
TYPED(assay_host, engagement, const char *(*)(const assay_host *));
TYPED(assay_host, context, const char *(*)(const assay_host *));
TYPED(assay_host, open_input,
      int32_t (*)(const assay_host *, const char *, const char *, const char **));
TYPED(assay_host, declare_input,
      const char *(*)(const assay_host *, const char *, const char *, const char *));
TYPED(assay_host, open_output, int32_t (*)(const assay_host *, const char *));
TYPED(assay_host, emit,
      const char *(*)(const assay_host *, const char *, const char *, const char *));
TYPED(assay_host, records, assay_cursor *(*)(const assay_host *, const char *));
TYPED(assay_host, next, int32_t (*)(assay_cursor *, const char **, size_t *));
TYPED(assay_host, close, void (*)(assay_cursor *));
TYPED(assay_host, fetch, int32_t (*)(const assay_host *, const char *, const char **, size_t *));
TYPED(assay_host, unexamined,
      void (*)(const assay_host *, const char *, const char *, const char *const *));
TYPED(assay_host, log, void (*)(const assay_host *, int32_t, const char *));
TYPED(assay_host, progress, void (*)(const assay_host *, const char *, uint64_t, uint64_t));
TYPED(assay_host, fail, int32_t (*)(const assay_host *, const char *));
TYPED(assay_plugin, check, int32_t (*)(const assay_host *));
TYPED(assay_plugin, run, int32_t (*)(const assay_host *));
TYPED(assay_plugin, recognise, int32_t (*)(const assay_host *));

/* What toml.c needs of toml++, which is a C++ library. */
#ifndef COMMON_TOML_PARSER_H
#define COMMON_TOML_PARSER_H

#include <jansson.h>

#ifdef __cplusplus
extern "C" {
#endif

struct toml_builder {
	/* Takes value, and puts it in a mapping, or in a list if key is NULL. False ends the
	 * parsing. */
	bool (*add)(struct toml_builder *builder, json_t *parent, const char *key, json_t *value,
		    int line, int depth);
	void (*fail)(struct toml_builder *builder, int line, const char *problem);
};

/* Fills the mapping, in the order of the text. */
bool toml_build(const char *text, json_t *root, struct toml_builder *builder);

#ifdef __cplusplus
}
#endif

#endif

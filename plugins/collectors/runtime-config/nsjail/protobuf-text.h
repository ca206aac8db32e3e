/* Protocol Buffers' text format, read without a schema. */
#ifndef RUNTIME_CONFIG_PROTOBUF_TEXT_H
#define RUNTIME_CONFIG_PROTOBUF_TEXT_H

#include <assay/yaml.h>

#define PROTOBUF_TEXT_SIZE_LIMIT (1 * ASSAY_MIB)
#define PROTOBUF_TEXT_DEPTH_LIMIT 32

/* A message becomes a mapping. A field becomes a list if it is named in repeated, is written as a
 * list or is given twice. A whole number of 64 bits or less is a number; true and false are flags;
 * any other name or number is text. Errors start with NAME:LINE, and quote no value. */
struct assay_document *protobuf_text_parse(const char *text, const char *name,
					   const char *const *repeated, GError **error);

#endif
